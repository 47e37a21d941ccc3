"""Gives a new build the keys and clicks that an old one got, each at the same point of its work.

An edit shifts the time, so each input has a cue, from how the program listened when it came:

    waiting   in DOS or the BIOS: when it waits again, and no sooner than before
    looking   once a frame: after as many looks, and as far into that frame
    neither   at the same time, moved by as much as the last cue was

With no edit, each of them is the very same moment.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable
from typing import NamedTuple

from bios.data_area import KEY_HEAD
from emu.clock import NEVER
from emu.events import Event, KeyEvent, MouseEvent
from emu.listeners import Listeners
from emu.state import Device
from emu.stops import Stop
from realmode.computer.computer import Computer
from realmode.debugger.timeline import Timeline

_SHORTEST_FRAME = 0.002  # seconds; looks that come faster are a wait, and their number is chance
_FEWEST_LOOKS = 3  # since the skipped rounds of a wait can pass for a frame
_HOLD = 0.1  # seconds
_PATIENCE = 10  # seconds, with a cue that does not come


class Looks(Device):
    """How the program has listened to its user. Times are in units."""

    STATE = ("count", "runs", "last", "frame", "_by_place", "_waiting_with")

    def __init__(self, computer: Computer) -> None:
        self.count = 0  # of looks in a row that came a frame apart
        self.runs = 0  # how many such rows have begun
        self.last = self.frame = 0
        self.on_look: Listeners[[]] = Listeners()
        self._by_place: dict[int, int] = {}  # when each instruction last looked
        self._waiting_with = -1  # the head of the key buffer, which moves when a key is taken
        self._machine, self._keyboard = computer.machine, computer.bios.keyboard
        self._shortest = computer.machine.clock.units(_SHORTEST_FRAME)
        computer.bios.keyboard.on_wanted.add(self._note)
        computer.machine.keyboard.on_poll.add(self._note)
        computer.bios.mouse.on_poll.add(self._note)

    def _note(self, is_waiting: bool = False) -> None:
        machine = self._machine
        self.last = now = machine.clock.now
        place = machine.regs.ip if machine.interrupts.serving is not None else -1
        self.frame, self._by_place[place] = now - self._by_place.get(place, 0), now
        self._waiting_with = machine.memory.ram[KEY_HEAD] if is_waiting else -1
        self.count = 0 if is_waiting or self.frame < self._shortest else self.count + 1
        self.runs += self.count == _FEWEST_LOOKS
        for listener in self.on_look:
            listener()

    @property
    def is_waiting(self) -> bool:
        return self._keyboard.empty and self._machine.memory.ram[KEY_HEAD] == self._waiting_with


class CuedInput(NamedTuple):
    """Times are in seconds, as the next build may run at another pace."""

    what: Event | str  # a string is as for --keys
    time: float
    was_awaited: bool = False
    looks: int = 0  # if those are its cue
    is_new_run: bool = False  # of looks, since the input before
    into_frame: float = 0  # as a share of the frame before


class SameInput:
    """Notes what the user gives one run, and says when that of an earlier run is due."""

    def __init__(self, computer: Computer, timeline: Timeline) -> None:
        self.pending: deque[CuedInput] = deque()
        self.has_lost_step = False  # a cue never came
        self._given: list[tuple[int, int, CuedInput]] = []  # with its time, and `runs` then
        self._timeline, self._machine = timeline, computer.machine
        self._clock = computer.machine.clock
        self._looks = looks = Looks(computer)
        self._shift = 0  # how much later than the earlier run this one is
        self._cued_for: int | None = None  # the next input's time, once its look has come
        looks.on_look.add(self._on_look)
        timeline.carry("looks", looks)
        timeline.on_act.add(self._drop_future)

    @property
    def last_time(self) -> int:
        """When the program last looked for input, or was given any."""
        return max(self._looks.last, self._given[-1][0] if self._given else 0)

    @property
    def _is_new_run(self) -> bool:
        return self._looks.runs > (self._given[-1][1] if self._given else 0)

    def note(self, what: Event | str) -> None:
        looks, now = self._looks, self._timeline.now
        cued = CuedInput(what, now / self._clock.rate, looks.is_waiting)
        if looks.count >= _FEWEST_LOOKS and now - looks.last <= 2 * looks.frame:
            share = (now - looks.last) / looks.frame
            cued = cued._replace(looks=looks.count, is_new_run=self._is_new_run, into_frame=share)
        self._given.append((now, looks.runs, cued))

    def _drop_future(self) -> None:
        while self._given and self._given[-1][0] > self._timeline.now:
            self._given.pop()

    def so_far(self) -> list[CuedInput]:
        """Up to the present; or all, if the present is before the first, as after a restart."""
        past = [cued for time, _, cued in self._given if time <= self._timeline.now]
        if 0 < len(past) < len(self._given):
            return past
        return [*(cued for _, _, cued in self._given), *self.pending]

    def play(self, inputs: Iterable[CuedInput]) -> None:
        """Whatever is still held down at their end is let go."""
        self.pending = deque(inputs)
        releases: dict[object, Event] = {}
        for each in self.pending:
            match each.what:
                case KeyEvent(code, True):
                    releases[code] = KeyEvent(code, False)
                case KeyEvent(code):
                    releases.pop(code, None)
                case MouseEvent(x, y, buttons) if buttons:
                    releases["mouse"] = MouseEvent(x, y, 0)
                case MouseEvent():
                    releases.pop("mouse", None)
        end = self.pending[-1].time + _HOLD if self.pending else 0
        self.pending += [CuedInput(each, end) for each in releases.values()]

    def _on_look(self) -> None:
        if self.pending and not self._timeline.is_replaying:
            cued, looks = self.pending[0], self._looks
            has_come = self._cued_for is None and self._has_look_come(cued)
            is_overdue = self._cued_for is not None and looks.count > cued.looks
            if is_overdue:
                self._cued_for = self._timeline.now
            if has_come or is_overdue or (cued.was_awaited and looks.is_waiting):
                self._machine.stop(Stop("pause"))

    def _has_look_come(self, cued: CuedInput) -> bool:
        return 0 < cued.looks <= self._looks.count and (self._is_new_run or not cued.is_new_run)

    def _needs_cue(self, cued: CuedInput) -> bool:
        return bool(cued.looks) or (cued.was_awaited and not self._looks.is_waiting)

    def _planned(self, cued: CuedInput) -> int:
        return self._clock.units(cued.time) + self._shift

    @property
    def due(self) -> int:
        """The time of the next input, unless a cue comes first."""
        if not self.pending or self._timeline.in_the_past:
            return NEVER
        cued, looks = self.pending[0], self._looks
        if self._cued_for is None and self._has_look_come(cued):
            self._cued_for = looks.last + round(cued.into_frame * looks.frame)
        if self._cued_for is not None:
            return self._cued_for
        return self._planned(cued) + self._clock.units(_PATIENCE if self._needs_cue(cued) else 0)

    def take(self) -> Event | str | None:
        """The next input, if it is due."""
        if self.due > self._timeline.now:
            return None
        cued = self.pending.popleft()
        late = self._timeline.now - self._planned(cued)
        if self._cued_for is None and self._needs_cue(cued):
            self.has_lost_step = True
            # The program listens in another way now, so the rest go by the time.
            self.pending = deque(CuedInput(each.what, each.time) for each in self.pending)
        self._shift, self._cued_for = self._shift + late, None
        return cued.what
