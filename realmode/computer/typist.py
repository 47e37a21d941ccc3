"""Types `--keys` as a person would: each key is pressed once the program is ready for it."""

from __future__ import annotations

from collections import deque

from bios.bios import Bios
from bios.keymap import ALT, BREAK
from emu.clock import Turn
from emu.events import DeviceEvent, KeyEvent, MouseEvent
from emu.listeners import Listeners
from emu.machine import Machine
from emu.state import Device, State
from realmode.computer import keys

# In seconds.
_TAP = 0.002  # how long a key is down for a program that sat waiting for it
_HOLD = 0.08  # and for one that looks once a frame
_ALT_ALONE = 0.15  # before its key and after it, since menus watch for Alt by itself
_PAUSE = 0.05  # between two keys, so that a loop that empties the buffer ends
_PATIENCE = 5.0  # with a program that never asks, since it may read the buffer itself


class Typist(Device):
    """A step is `ready` once the one before is over. It is taken when the program asks."""

    STATE = ("releases", "ready_since", "asked", "hurry", "pointer", "under_alt")

    def __init__(self, machine: Machine, bios: Bios) -> None:
        self.steps: deque[keys.Step] = deque()
        self.releases: list[int] = []  # the scan codes that are down; 0 for the mouse's buttons
        self.ready_since: int | None = None
        self.asked = False  # the program has looked for input since the step was ready
        self.hurry = False  # and it sits waiting, so a tap will do
        self.pointer = [0, 0]
        self.under_alt: list[int] = []  # the key to press, once Alt has been down for a while
        # The program wants a key and there is none left. Told whether it waits.
        self.on_empty: Listeners[[bool]] = Listeners()
        self._machine = machine
        self._clock = machine.clock
        self._keyboard = bios.keyboard
        bios.keyboard.on_wanted.add(self._on_wanted)
        machine.keyboard.on_poll.add(lambda: self._on_wanted(False))
        bios.mouse.on_poll.add(self._on_mouse_poll)
        machine.clock.add_alarm("typist", self._act, Turn.TYPIST)
        machine.attach("typist", self)

    @property
    def idle(self) -> bool:
        """Whether everything has been typed and has arrived."""
        alarms = self._clock.alarms
        return not ("typist" in alarms or "input" in alarms or self._machine.keyboard.queue)

    def type(self, text: str) -> None:
        self.steps += keys.parse(text)
        if "typist" not in self._clock.alarms:
            self._get_ready()

    def _after(self, seconds: float) -> None:
        self._clock.set_alarm("typist", self._clock.now + self._clock.units(seconds) + 1)

    def _get_ready(self) -> None:
        if not self.steps:
            return
        self.ready_since, self.asked, self.hurry = self._clock.now, False, False
        self._after(0 if self.steps[0][0] in ("wait", "joystick") else _PAUSE)

    def _on_wanted(self, waiting: bool) -> None:
        if self.idle:
            self.on_empty.tell(waiting)
        if self.ready_since is not None:
            self.asked = True
            self.hurry = waiting and not self._machine.interrupts.is_hooked(0x09)
            if self.hurry:
                self._after(0)

    def _on_mouse_poll(self) -> None:
        if self.ready_since is not None and self.steps[0][0] != "key":
            self.asked = True

    def _act(self) -> None:
        if self.under_alt:
            self._machine.send(KeyEvent(self.under_alt.pop(), True))
            self._after(_HOLD)
        elif ALT in self.releases[1:]:
            self._machine.send(KeyEvent(self.releases.pop(0), False))
            self._after(_ALT_ALONE)
        elif self.ready_since is None:
            self._release()
            self._get_ready()
        elif self._is_due(self.steps[0], self._clock.now - self.ready_since):
            self.ready_since = None
            self._take(self.steps.popleft())
        else:
            self._after(_PAUSE)

    def _is_due(self, step: keys.Step, waited: int) -> bool:
        if self.asked or self._machine.interrupts.is_hooked(0x09):
            return True
        if step[:2] == ["key", BREAK] or step[0] == "joystick":
            return True
        return self._keyboard.empty and (
            step[0] == "wait" or waited >= self._clock.units(_PATIENCE)
        )

    def _take(self, step: keys.Step) -> None:
        kind, *values = step
        duration = _HOLD
        if kind == "wait":
            duration = values[0]
        elif kind == "mouse":
            self.pointer = values
            self._send_mouse(0)
        elif kind == "click":
            self._send_mouse(values[0])
            self.releases = [0]
        elif kind == "joystick":
            for name, value in zip(("x", "y", "buttons"), values, strict=True):
                self._machine.send(DeviceEvent("joystick", name, value))
        else:
            key, character, modifiers = values
            for modifier in modifiers:
                self._machine.send(KeyEvent(modifier, True))
            self.releases = [key, *modifiers]
            if ALT in modifiers:
                self.under_alt = [key]
            else:
                self._machine.send(KeyEvent(key, True, character))
            duration = _ALT_ALONE if ALT in self.releases else _TAP if self.hurry else _HOLD
        self._after(duration)

    def _release(self) -> None:
        for key in self.releases:
            if key:
                self._machine.send(KeyEvent(key, False))
            else:
                self._send_mouse(0)
        self.releases = []

    def _send_mouse(self, buttons: int) -> None:
        self._machine.send(MouseEvent(self.pointer[0], self.pointer[1], buttons))

    def save(self) -> State:
        return super().save() | {"steps": list(self.steps)}

    def restore(self, state: State) -> None:
        super().restore(state)
        self.steps = deque(state["steps"])
