"""Macros as calls. One instruction has several lines: a macro's use, and a line of its body.

A *depth* chooses among them. At 0 it is the line outside every macro.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from asm.program import Location
from emu.memory import linear
from realmode.analysis.callstack import Frame
from realmode.analysis.flow import successors
from realmode.analysis.instructions.instruction import DecodedInstruction
from realmode.debugger.code import Code, Lines


class Call(NamedTuple):
    """A row in the list of calls: a routine, or a macro that is used in one."""

    name: str
    location: Location | None
    frame: int  # the routine's index among the frames


def shared(one: Lines, other: Lines) -> int:
    """At how many depths two instructions have the same line."""
    pairs = enumerate(zip(one, other, strict=False))
    return next((depth for depth, (a, b) in pairs if a != b), min(len(one), len(other)))


def depth_at(code: Code, address: int, came_from: Lines = ()) -> int:
    """The outermost line that begins here, unless the run came from further inside."""
    lines = code.lines_at(address)
    entered = max(shared(lines, code.lines_at(address - 1)), shared(lines, came_from))
    return max(0, min(entered, len(lines) - 1))


def calls(code: Code, frames: list[Frame], shown: Lines) -> list[Call]:
    """Innermost first, from the `shown` lines. A macro is named by the statement that uses it."""
    rows = []
    for index, frame in enumerate(frames):
        lines = code.lines_at(linear(frame.segment, frame.offset)) if index else shown
        for use, line in zip(lines[-2::-1], lines[:0:-1], strict=True):
            rows.append(Call(" ".join(use.statement.split()), line, index))
        rows.append(Call(frame.name, lines[0] if lines else frame.location, index))
    return rows


class Expansion:
    """The code of one use of a macro: that around `address` which has all of `lines`."""

    def __init__(self, code: Code, address: int, lines: Lines) -> None:
        self._code, self._lines = code, lines
        self.instructions: dict[int, DecodedInstruction] = {}  # by address, in order
        self._following: dict[int, list[int]] = {}
        source = code.source
        while address - 1 in self and (span := source.span_at(address - 1)):
            address = source.address_of(span)
        self.start = address
        self._data: list[int] = []  # which may be instructions that were written as bytes
        while address in self and (span := source.span_at(address)):
            segment, end = source.segment_of(span), source.address_of(span) + span.size
            if not span.is_code:
                self._data.append(address)
            while span.is_code and address < end:
                instruction = code.decode(address, address - (segment << 4))
                self.instructions[address] = instruction
                self._following[address] = [at.address for at in successors(instruction, segment)]
                address += instruction.size
            address = end
        self._end = address

    def __contains__(self, address: int) -> bool:
        return self._code.lines_at(address)[: len(self._lines)] == self._lines

    def where(self, holds: Callable[[int], bool]) -> list[int]:
        return [*filter(holds, self.instructions)]

    @property
    def exits(self) -> set[int]:
        """Where the run can come out, and the instructions whose way on only the run shows."""
        beyond = {to for each in self._following.values() for to in each if to not in self}
        after_calls = map(self._code.after, self.where(self._code.is_call))
        unknown = self.where(lambda address: not self._following[address])
        beyond.update(each for each in after_calls if each not in self)
        return {*beyond, self._end, *unknown, *self._data}

    def jumps_to(self, target: int) -> list[int]:
        return self.where(lambda address: target in self._following[address])
