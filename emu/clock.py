"""Counted time. One instruction is one unit, and the host's clock is never consulted.

In a real PC every chip runs at once. Here a chip does nothing until a program touches its ports,
and then works out its state from the time. For what must happen unasked, such as the timer's next
interrupt, it sets an alarm. The processor runs up to the first alarm, and that rings between two
instructions. So the same program takes the same course on every host.
"""

from __future__ import annotations

from collections.abc import Callable
from datetime import datetime, timedelta
from enum import IntEnum, auto

from emu.costs import Costs
from emu.engine.cpu import Progress
from emu.state import Device, State

DEFAULT_RATE = 3_000_000
DEFAULT_START = datetime(2000, 1, 1)
NEVER = 1 << 62


class Turn(IntEnum):
    """The order of alarms that are due at one time. Recordings replay only if it stays."""

    BELL = auto()
    BURST = auto()  # finishes an instruction
    OBSERVER = auto()
    INPUT = auto()
    REPLAY = auto()
    INTERRUPT = auto()
    KEYBOARD = auto()
    TIMER = auto()
    DEVICE = auto()  # any other, in the order in which they were added
    TYPIST = auto()
    WAKE = auto()
    DEBUGGER = auto()  # its user acts on a machine in which nothing more is due


# Their alarms are no part of the machine, so a snapshot leaves them out.
_OUTSIDERS = Turn.OBSERVER, Turn.REPLAY, Turn.DEBUGGER


class Clock(Device):
    """The time, exact even in the middle of a slice, and named alarms that go off at a time."""

    STATE = ("rate", "start", "base", "alarms", "as_in_dosbox")

    def __init__(self, progress: Progress, rate: int, start: datetime, knows_qemu: bool) -> None:
        self.rate = rate  # units in a second
        self._knows_qemu = knows_qemu
        self.choose_costs(as_in_dosbox=False)
        self.asking = 0  # how much of all that was charged went on calls that changed nothing
        self.start = start.isoformat()
        self.base = 0  # the time, less the instructions of the running slice
        self.alarms: dict[str, int] = {}
        self.next_alarm = NEVER
        self._interrupting: set[str] = set()  # the names of the alarms that can interrupt
        self._handlers: dict[str, Callable[[], None]] = {}
        self._ranks: dict[str, tuple[Turn, int]] = {}
        self._progress = progress

    def choose_costs(self, as_in_dosbox: bool) -> None:
        self.as_in_dosbox = as_in_dosbox
        self.costs = Costs(self.rate, as_in_dosbox, self._knows_qemu)

    @property
    def now(self) -> int:
        return self.base + self._progress.begun.value

    @property
    def date(self) -> datetime:
        elapsed = timedelta(microseconds=self.cycles(1_000_000))
        return datetime.fromisoformat(self.start) + elapsed

    def units(self, seconds: float) -> int:
        return round(seconds * self.rate)

    def cycles(self, frequency: int) -> int:
        """How many cycles an oscillator of `frequency` hertz has made so far."""
        return self.now * frequency // self.rate

    def time_of(self, cycle: int, frequency: int) -> int:
        """The first time at which that oscillator has made so many cycles."""
        return -(-cycle * self.rate // frequency)

    def charge(self, units: int) -> None:
        """Let time pass for work that is done in Python. The running slice ends as much sooner."""
        progress = self._progress
        self.base = progress.base.value = self.base + units
        limit, begun = progress.limit.value - units, progress.begun.value
        progress.limit.value = limit if limit > begun else begun

    def charge_poll(self) -> None:
        """Charge for a question that programs ask in a loop."""
        self.charge(self.costs.poll)

    def add_alarm(
        self,
        name: str,
        handler: Callable[[], None],
        turn: Turn = Turn.DEVICE,
        *,
        interrupts: bool = False,
    ) -> None:
        """Say what happens when the alarm of that name rings, and whether it can interrupt."""
        self._handlers[name], self._ranks[name] = handler, (turn, len(self._ranks))
        if interrupts:
            self._interrupting.add(name)

    @property
    def next_interrupt(self) -> int:
        """The time of the first alarm that can interrupt the program."""
        first = NEVER
        for name, time in self.alarms.items():
            if time < first and name in self._interrupting:
                first = time
        return first

    def set_alarm(self, name: str, time: int) -> None:
        """Have the handler called between two instructions, at `time` or as soon after."""
        is_moved = name in self.alarms
        self.alarms[name] = time
        if is_moved:
            self._find_next_alarm()
        elif time < self.next_alarm:
            self.next_alarm = time
        if begun := self._progress.begun.value:  # the running slice must end in time
            limit = self._progress.limit
            limit.value = max(begun, min(limit.value, time - self.base))

    def cancel_alarm(self, name: str) -> None:
        if self.alarms.pop(name, None) is not None:
            self._find_next_alarm()

    def ring_due_alarms(self) -> None:
        while self.next_alarm <= self.base:
            alarms, ranks, first = self.alarms, self._ranks, ""
            for name, time in alarms.items():
                if time == self.next_alarm and (not first or ranks[name] < ranks[first]):
                    first = name
            del alarms[first]
            self._find_next_alarm()
            self._handlers[first]()

    def _find_next_alarm(self) -> None:
        self.next_alarm = min(self.alarms.values()) if self.alarms else NEVER

    def save(self) -> State:
        own = (name for name in self.alarms if self._ranks[name][0] not in _OUTSIDERS)
        return super().save() | {"alarms": {name: self.alarms[name] for name in own}}

    def restore(self, state: State) -> None:
        """An alarm of a device that this machine lacks is dropped."""
        before = self.rate, self.as_in_dosbox
        super().restore(state)
        if before != (self.rate, self.as_in_dosbox):
            self.choose_costs(self.as_in_dosbox)
        self.alarms = {name: time for name, time in self.alarms.items() if name in self._ranks}
        self._find_next_alarm()
