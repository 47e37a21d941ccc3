"""Keeps enough of a run to repeat its beginning and its end."""

from __future__ import annotations

from abc import ABC, abstractmethod

from emu.clock import Turn
from emu.events import Event
from realmode.computer.computer import Computer
from realmode.history.inputs import Input, Stretch

_INSTRUCTIONS_APART = 5_000_000  # between two snapshots
_MOST_BYTES, _MOST_INPUTS = 4 << 20, 20_000  # after one snapshot
_LONGEST_STRAY = 20_000  # instructions outside the source, before the fault
_ALARM, _BEGIN_ALARM = "recent past", "recent past begins"


class KnownPast(ABC):
    """What can be run again of the latest program."""

    def __init__(self, computer: Computer) -> None:
        self._computer = computer
        self._machine = computer.machine

    @property
    def is_whole(self) -> bool:
        """Whether it goes back to where the program was loaded."""
        return True

    @property
    @abstractmethod
    def start(self) -> int | None:
        """The count of instructions at which it begins, if there is any."""

    @abstractmethod
    def since(self, executed: int) -> Stretch:
        """All that is held from the last snapshot before that instruction on, as one stretch."""

    def last_line_run(self) -> int | None:
        """The address of the source's latest instruction."""
        from realmode.history.rerun import LastLineWatcher, rerun

        if self.start is None:
            return None
        end, until = self._machine.cpu.executed, self._machine.clock.now + 1
        with rerun(self._computer, self.since(end - _LONGEST_STRAY)) as again:
            machine = again.computer.machine
            again.run(until, end - _LONGEST_STRAY)
            in_service = self._machine.pic.master.in_service
            last = LastLineWatcher(machine, self._computer.source, in_service)
            again.run(until, end)
            if machine.cpu.executed == end:
                return last.address
        return None


class RecentPast(KnownPast):
    """Holds the first stretch of the latest program and its last two, however long it goes on.

    Whoever changes the machine by hand must `begin` again.
    """

    def __init__(self, computer: Computer) -> None:
        super().__init__(computer)
        self.stretches: list[Stretch] = []
        machine = computer.machine
        self._journal = computer.dos.journal
        computer.reporter.line_finders.append(self.last_line_run)
        computer.on_start.add(self._on_start)
        machine.on_input.add(self._on_input)
        machine.interrupts.on_irq.add(self._on_irq)
        machine.clock.add_alarm(_ALARM, self._add_stretch, Turn.OBSERVER)
        machine.clock.add_alarm(_BEGIN_ALARM, self.begin, Turn.OBSERVER)
        if computer.program:
            self._on_start()

    def _on_start(self) -> None:
        """The prompt loads a program from within an instruction, so the snapshot has to wait."""
        self.end()
        self._machine.clock.set_alarm(_BEGIN_ALARM, self._machine.clock.now)

    def begin(self) -> None:
        self.end()
        self._add_stretch()

    def end(self) -> None:
        self._machine.clock.cancel_alarm(_BEGIN_ALARM)
        self.stretches, self._journal.entries, self._journal.room = [], {}, 0

    def _add_stretch(self) -> None:
        del self.stretches[1:-1]  # first, so that the next snapshot can reuse the memory
        self.stretches.append(stretch := Stretch.from_now(self._machine))
        self._journal.entries, self._journal.room = stretch.answers, _MOST_BYTES

    def _on_input(self, event: Event) -> None:
        if self.stretches and len(self.stretches[-1].inputs) < _MOST_INPUTS:
            self.stretches[-1].inputs.append(Input.of(self._machine, event))

    def _on_irq(self) -> None:
        """A stretch that has grown long ends at an IRQ, as soon as that has been entered."""
        machine = self._machine
        if self.stretches:
            last = self.stretches[-1]
            is_long = machine.cpu.executed - last.executed >= _INSTRUCTIONS_APART
            if is_long or len(last.inputs) > _MOST_INPUTS // 2:
                machine.clock.set_alarm(_ALARM, machine.clock.now)

    @property
    def start(self) -> int | None:
        return self.stretches[0].executed if self.stretches else None

    def since(self, executed: int) -> Stretch:
        earlier = sum(each.executed <= executed for each in self.stretches)
        first, *rest = self.stretches[max(earlier - 1, 0) :]
        inputs = [each for stretch in (first, *rest) for each in stretch.inputs]
        answers = {at: each for stretch in (first, *rest) for at, each in stretch.answers.items()}
        return first._replace(inputs=inputs, answers=answers)
