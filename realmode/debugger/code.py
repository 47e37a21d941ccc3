"""The program as instructions and as source lines."""

from __future__ import annotations

import os
from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from asm.program import Assembly, Location
from asm.sources import canonical
from emu.memory import linear
from realmode.analysis.instructions import LONGEST, decode
from realmode.analysis.instructions.instruction import INVALID, DecodedInstruction
from realmode.analysis.instructions.spelling import number, spell
from realmode.analysis.sourcemap import SourceMap, expansions
from realmode.computer.computer import Computer
from realmode.debugger.places import peek
from realmode.errors import UsageError

_LONGEST_CALL = 8

Line = tuple[str, int]
Lines = tuple[Location, ...]


class DisassemblyRow(NamedTuple):
    segment: int
    offset: int
    data: bytes
    text: str

    @property
    def address(self) -> int:
        return linear(self.segment, self.offset)


class Code:
    """It knows the lines of every program of the launch, and the addresses of those in memory."""

    def __init__(self, computer: Computer) -> None:
        self._computer = computer
        self.files: dict[str, tuple[str, ...]] = {}
        self.paths: dict[str, Path] = {}  # of those files
        self._unloaded: list[SourceMap] = []
        for program in computer.batch.programs:
            self.add(program.assembly)

    def add(self, assembly: Assembly | None) -> None:
        if assembly and all(each.assembly is not assembly for each in self._unloaded):
            self.files |= assembly.sources
            self.paths |= {file: canonical(file) for file, _ in assembly.sources}
            self._unloaded.append(SourceMap(assembly))

    @property
    def source(self) -> SourceMap:
        return self._computer.source

    def decode(self, address: int, offset: int = 0) -> DecodedInstruction:
        return decode(peek(self._computer, address, LONGEST), offset)

    def is_call(self, address: int) -> bool:
        return self.decode(address).flow in ("call", "interrupt")

    def calls_returning_to(self, address: int) -> list[int]:
        """The addresses of the calls that could return to this one."""
        end = address
        while (span := self.source.span_at(end - 1)) and not span.is_code:
            end = self.source.address_of(span)
        starts = range(end - _LONGEST_CALL, end)
        return [at for at in starts if self.is_call(at) and at + self.decode(at).size == end]

    def repeats(self, address: int) -> bool:
        return self.decode(address).repeats

    def after(self, address: int) -> int:
        """Where the run goes on after a call. A routine may skip data that follows its call."""
        following = address + self.decode(address).size
        beyond = following
        while (span := self.source.span_at(beyond)) and not span.is_code:
            beyond = self.source.address_of(span) + span.size
        return beyond if span and not self.repeats(address) else following

    def line_at(self, address: int) -> Line | None:
        return self.source.file_and_line(address)

    def lines_at(self, address: int) -> Lines:
        """A line, and those of the macros that it uses there. Built-in macros stay closed."""
        if (span := self.source.span_at(address)) is None:
            return ()
        outer, *inner = reversed([*expansions(span.location)])
        return outer, *takewhile(lambda line: line.file in self.files, inner)

    def starts_line(self, address: int) -> bool:
        lines = self.lines_at(address)
        return not lines or lines != self.lines_at(address - 1)

    def find_file(self, name: str) -> str:
        """One of the program's sources, by its path or by its name alone."""
        for spelling in _canonical, str.lower:
            for file in self.files:
                if spelling(name) in (spelling(file), os.path.basename(file).lower()):
                    return file
        raise UsageError(f"{name} is not one of the program's source files")

    def find_line(self, file: str, line: int) -> tuple[int, list[int]]:
        """The first line with code from this one on, and the addresses that it has now."""
        lines = (each for source in self._unloaded for each in source.lines.get(file, ()))
        found = min((each for each in lines if each >= line), default=None)
        if found is None:
            raise UsageError(f"there is no code at line {line} or after it")
        return found, self.source.lines.get(file, {}).get(found, [])

    def listed(self, segment: int, offset: int) -> DisassemblyRow:
        address = linear(segment, offset)
        instruction, span = self.decode(address, offset), self.source.span_at(address)
        is_running = address == linear(*self._computer.position())
        if instruction.mnemonic == INVALID or (span and not span.is_code and not is_running):
            data = peek(self._computer, address, 1)
            return DisassemblyRow(segment, offset, data, f"db {number(data[0])}")
        target = instruction.destination(segment)
        name = None if target is None else self.source.name_of(target)
        text = spell(instruction, nasm=self.source.is_nasm, target=name or "")
        return DisassemblyRow(segment, offset, instruction.code, text)

    def rows_from(self, segment: int, offset: int) -> Iterator[DisassemblyRow]:
        """The rows run on to the end of the segment."""
        while offset <= 0xFFFF:
            row = self.listed(segment, offset)
            yield row
            offset += len(row.data)

    def rows_before(self, segment: int, offset: int, count: int) -> list[DisassemblyRow]:
        """Up to `count` rows. Instructions cannot be read backwards, so decoding starts early."""
        earliest = max(0, offset - 6 * count - LONGEST)
        source = self.source
        starts = {span.offset for span in source.all_spans if source.segment_of(span) == segment}
        rows: list[DisassemblyRow] = []
        while earliest < offset:
            row = self.listed(segment, earliest)
            inside = range(earliest + 1, earliest + len(row.data))
            if offset in inside or not starts.isdisjoint(inside):
                text = f"db {number(row.data[0])}"
                row = row._replace(data=row.data[:1], text=text)
            rows.append(row)
            earliest += len(row.data)
        return rows[max(0, len(rows) - count) :]


def _canonical(path: str) -> str:
    try:
        return str(canonical(path))
    except ValueError:  # a null character
        return path
