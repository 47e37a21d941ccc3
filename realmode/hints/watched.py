"""The program that the hints examine, with the ways to word and give a hint about it."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection
from itertools import groupby
from operator import eq
from typing import TYPE_CHECKING

from asm.program import Symbol, printable
from emu.memory import linear
from emu.stops import Stop
from realmode.messages import Message, in_words

if TYPE_CHECKING:
    from realmode.computer.computer import Computer

_MOST_OF_A_KIND = 3
_MOST_CALLERS_SHOWN = 6
_LONGEST_QUOTE = 60
_SAMPLE = 16  # bytes
_DERAIL_A_LOOP = "divide", "loop"  # kinds of hint

Entered = dict[int, tuple[int, int, int]]
"""By vector: the address of the program's handler, and the time and moment when it last began."""


class GivenHints:
    """What has been said about one program, so that neither a loop nor a replay says it again."""

    def __init__(self, say: Callable[[Message], object]) -> None:
        self.say = say
        self.places: dict[str, set[int]] = {}  # by kind
        self.astray = False  # it has left its code, and whatever follows is a consequence

    def has(self, kind: str, address: int) -> bool:
        return address in self.places.get(kind, ())

    def explain_loop(self, addresses: Collection[int]) -> bool:
        """Whether one of them names a cause among these instructions, of which the rest follows."""
        return any(at in addresses for kind in _DERAIL_A_LOOP for at in self.places.get(kind, ()))


class WatchedProgram:
    """Memory is read from `ram`, since a read through a video adapter would load its latches."""

    def __init__(self, computer: Computer, given: GivenHints) -> None:
        self.computer = computer
        self.machine = computer.machine
        self.regs = computer.machine.regs
        self.ram = computer.machine.memory.ram
        self.source = computer.source
        self.given = given
        assembly = computer.program.assembly if computer.program else None
        self.format = assembly.format if assembly else None
        self.psp = self.source.psp
        self.first_vectors = bytes(self.ram[:0x400])
        self._first_sp = self.regs.sp

    def ended_well(self, stop: Stop) -> bool:
        """A quick look, so that most runs need no closer one."""
        return (
            stop.reason in ("exit", "starved")
            and self.ram.startswith(self.first_vectors)
            and not (self.machine.notices or self.ds_is_unloaded or self.ended_by_accident(stop))
        )

    @property
    def ds_is_unloaded(self) -> bool:
        return self.format == "exe" and self.regs.ds == self.psp

    def ended_by_accident(self, stop: Stop) -> bool:
        """A lost program often finds the INT 20h in its PSP, but not with the stack in order."""
        regs = self.computer.reporter.registers
        if stop.reason != "exit" or not self.format or self.is_code(linear(regs.cs, regs.ip - 1)):
            return False
        after_a_return = self._first_sp + 2 if self.format == "com" else self._first_sp
        return regs.sp != after_a_return & 0xFFFF

    def hint(self, kind: str, address: int, text: str, most: int = _MOST_OF_A_KIND) -> None:
        """Say something of the instruction at a linear address, and how the program got here."""
        self.remark(kind, address, text, most, self._callers)

    def remark(
        self,
        kind: str,
        address: int,
        text: str,
        most: int = _MOST_OF_A_KIND,
        more_lines: Callable[[], list[str]] = list,
        moment: int | None = None,
    ) -> None:
        """A hint for which the present call stack does not matter."""
        places = self.given.places.setdefault(kind, set())
        if address not in places and len(places) < most and not self.given.astray:
            places.add(address)
            place = self.computer.reporter.place(*self._split(address))
            details = tuple(map(printable, more_lines()))
            moment = self.computer.reporter.moment if moment is None else moment
            self.given.say(Message("hint", printable(text), place, kind, details, moment))

    def _callers(self) -> list[str]:
        from realmode.analysis import callstack

        frames = callstack.frames(self.machine, self.source)
        if len(frames) < 2:
            return []
        lines = [f"    in {frames[0].name}"]
        for (name, segment, offset), same in groupby(
            (frame.name, frame.segment, frame.offset) for frame in frames[1:]
        ):
            times = " (again and again)" if len(list(same)) > 1 else ""
            routine = "" if name == self.source.name else f"{name} at "  # the place has that name
            place = in_words(self.computer.reporter.place(segment, offset))
            lines.append(f"    from {routine}{place}{times}")
        if len(lines) > _MOST_CALLERS_SHOWN:
            lines[_MOST_CALLERS_SHOWN - 1 : -1] = ["    ..."]
        return lines

    def _split(self, address: int) -> tuple[int, int]:
        for segment in self.regs.cs, self.source.base:
            if 0 <= address - (segment << 4) <= 0xFFFF:
                return segment, address - (segment << 4)
        return divmod(address, 16)

    def line(self, address: int) -> str:
        """Such as "line 12", with the file if it is not the program's main one."""
        location, program = self.source.line_of(address), self.computer.program
        if location is None:
            return "{:04X}:{:04X}".format(*self._split(address))
        is_main = program is not None and location.file == str(program.path)
        file = "" if is_main else f" of {os.path.basename(location.file)}"
        return f"line {location.line}{file}"

    def quote(self, address: int) -> str:
        """Such as "`push ax` at line 12"."""
        location = self.source.line_of(address)
        if location is None:
            return f"the instruction at {self.line(address)}"
        words = location.statement.split()
        words = words[1:] if len(words) > 1 and words[0].endswith(":") else words
        return f"`{' '.join(words)[:_LONGEST_QUOTE]}` at {self.line(address)}"

    def word(self, segment: int, offset: int) -> int:
        return self.ram[linear(segment, offset)] | self.ram[linear(segment, offset + 1)] << 8

    def is_code(self, address: int) -> bool:
        span = self.source.span_at(address)
        return span is not None and span.is_code

    def as_written(self, address: int, most: int) -> bytes:
        """The source's bytes from there on, as far as they are all code or all data."""
        source, is_code, found = self.source, self.is_code(address), b""
        while len(found) < most:
            span = source.span_at(address + len(found))
            if span is None or span.is_code != is_code:
                break
            start = address + len(found) - source.address_of(span)
            size = min(span.size - start, most - len(found))
            found += span.data[start : start + size].ljust(size, b"\0")
        return found

    def holds_source(self, address: int) -> bool:
        """Not where a program has moved other code, or put a buffer. A patch does not count."""
        written = self.as_written(address, _SAMPLE)
        same = sum(map(eq, written, self.ram[address : address + _SAMPLE]))
        return 0 < len(written) <= 2 * same

    def is_alias(self, variable: Symbol) -> bool:
        """Whether it only names an address, as `buffer EQU start + 100` does, and has no size."""
        span = self.source.span_at(address := self.source.address_of(variable))
        return span is None or span.is_code or self.source.address_of(span) != address

    def variable_at(self, address: int) -> Symbol | None:
        symbol = self.source.symbol_at(address)
        if symbol and symbol.kind == "variable" and address < self.end_of(symbol):
            return symbol
        return None

    def end_of(self, symbol: Symbol) -> int:
        return self.source.address_of(symbol) + symbol.size

    def occupant(self, address: int) -> str | None:
        """What a store there would damage."""
        if variable := self.variable_at(address):
            return f"`{variable.name}`"
        is_code = self.is_code(address) and self.holds_source(address)
        return f"the code at {self.line(address)}" if is_code else None

    def unloaded(self, register: str, address: int, variable: Symbol) -> None:
        """The one hint that both a service and an instruction can give rise to."""
        segments = [
            symbol.name
            for symbol in self.source.symbols
            if symbol.kind == "segment" and symbol.segment == variable.segment
        ]
        simplified = not segments or self.source.find("_DATA") or self.source.find("@data")
        name = "@data" if simplified else segments[0]
        self.hint(
            f"{register} not loaded",
            address,
            f"{register.upper()} has not been pointed at the data, so this does not reach"
            f" `{variable.name}`. First do `mov ax, {name}` and `mov {register}, ax`.",
            most=1,
        )


def counted(number: int, noun: str) -> str:
    return f"1 {noun}" if number == 1 else f"{number:,} {noun}s"
