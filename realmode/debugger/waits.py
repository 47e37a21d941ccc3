"""Leaves the waits for a key out of the count of instructions, so that a slider is not all wait."""

from __future__ import annotations

from bisect import bisect_right
from typing import NamedTuple

from bios.data_area import KEY_HEAD
from realmode.computer.computer import Computer
from realmode.debugger.timeline import Timeline

_LONGEST_LOOP = 4  # instructions; one that asks for a key has no room to look at anything else


class _Wait(NamedTuple):
    first: int  # counts of instructions
    last: int
    position: int


class Waits:
    """A *position* is a count of the program's instructions that leaves them out."""

    def __init__(self, computer: Computer, timeline: Timeline) -> None:
        self._machine, self._editor = computer.machine, computer.dos.console.editor
        self._timeline = timeline
        self._waits = [_Wait(0, timeline.executed, 0)]
        self._asked: tuple[int, ...] = ()  # where, and with which keys taken, at the last question
        self._asked_at = 0
        computer.bios.keyboard.on_wanted.add(self._on_wanted)
        timeline.on_act.add(self._drop_future)

    def _on_wanted(self, is_blocked: bool) -> None:
        if self._timeline.is_replaying:
            return
        machine, last = self._machine, self._waits[-1]
        before, then = self._asked, self._asked_at
        self._asked = asked = machine.regs.cs, machine.regs.ip, machine.memory.ram[KEY_HEAD]
        self._asked_at = now = machine.cpu.instruction_number
        if is_blocked:
            is_in_a_line = self._editor.active and self._editor.text and asked[:2] == before[:2]
            goes_on = asked == before or is_in_a_line
        else:
            goes_on = asked == before and (last.last == then or now - then <= _LONGEST_LOOP)
        if not goes_on or machine.interrupts.has_hardware_handler():
            return
        if last.last == then:
            self._waits[-1] = _Wait(last.first, now, last.position)
        else:
            self._waits.append(_Wait(then, now, self.position_of(then)))

    def _drop_future(self) -> None:
        now = self._timeline.executed
        if self._asked_at > now:
            del self._waits[bisect_right(self._waits, now, key=lambda each: each.first) :]
            self._waits[-1] = self._waits[-1]._replace(last=min(self._waits[-1].last, now))
            self._asked, self._asked_at = (), now

    def _latest(self, executed: int) -> _Wait:
        return self._waits[bisect_right(self._waits, executed, key=lambda each: each.first) - 1]

    def start_of(self, executed: int) -> int:
        """Of the wait that this count lies in; or else the count itself."""
        wait = self._latest(executed)
        return wait.first if executed <= wait.last else executed

    def position_of(self, executed: int) -> int:
        wait = self._latest(executed)
        return wait.position + max(0, executed - wait.last)

    def count_at(self, position: int) -> int:
        """Where a wait lies, its end."""
        wait = self._waits[bisect_right(self._waits, position, key=lambda each: each.position) - 1]
        return wait.last + position - wait.position
