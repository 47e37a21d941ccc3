"""What came into a machine from outside, and when. Every replay is a playing of this log."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import NamedTuple

from dos.journal import Entries
from emu.clock import Turn
from emu.events import Event
from emu.listeners import Listeners
from emu.machine import Machine
from emu.state import State

_ALARM = "input log"


class Input(NamedTuple):
    time: int
    executed: int
    what: Event | Callable[[], object]  # or a change that a debugger's user made

    @classmethod
    def of(cls, machine: Machine, event: Event) -> Input:
        """For a listener of `on_input`."""
        return cls(machine.inputs_due, machine.cpu.instruction_number, event)


class Stretch(NamedTuple):
    """A snapshot, and what came in from outside after it."""

    state: State
    executed: int
    inputs: list[Input]
    answers: Entries

    @classmethod
    def from_now(cls, machine: Machine) -> Stretch:
        return cls(machine.save(), machine.cpu.executed, [], {})


class InputLog:
    """A machine has one at most. `position` is how many of the inputs have taken effect."""

    def __init__(
        self, machine: Machine, inputs: Iterable[Input] = (), turn: Turn = Turn.REPLAY
    ) -> None:
        self.inputs = list(inputs)
        self.position = 0
        self.on_play: Listeners[[Input]] = Listeners()
        self._machine = machine
        machine.clock.add_alarm(_ALARM, self._play_next, turn)

    def add(self, change: Callable[[], object]) -> None:
        """Make a change now. It takes the place of all that was still to be played."""
        change()
        machine = self._machine
        self.inputs[self.position :] = [Input(machine.clock.now, machine.cpu.executed, change)]
        self.play_from(len(self.inputs))

    def play_from(self, position: int) -> None:
        """Have each input from there on take effect as the machine comes to its time."""
        self.position = position
        if position < len(self.inputs):
            self._machine.clock.set_alarm(_ALARM, self.inputs[position].time)
        else:
            self._machine.clock.cancel_alarm(_ALARM)

    def _play_next(self) -> None:
        due = self.inputs[self.position]
        self.on_play.tell(due)
        if callable(due.what):
            due.what()
        else:
            self._machine.apply(due.what)
        self.play_from(self.position + 1)
