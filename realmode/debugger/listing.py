"""A disassembly with what is known of each row: its name, its source line and its marks."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from emu.memory import linear
from realmode.analysis.instructions import INT_SIZE, int_before
from realmode.debugger.breakpoints import Breakpoint
from realmode.debugger.code import DisassemblyRow, Line
from realmode.debugger.session import Debugger


class Listed(NamedTuple):
    row: DisassemblyRow
    name: str  # of what starts here
    line: Line | None
    source: str  # the line's number and text, at its first row
    is_next: bool
    breakpoint: Breakpoint | None

    @property
    def place(self) -> str:
        return f"{self.row.segment:04X}:{self.row.offset:04X}"


def next_place(debugger: Debugger) -> tuple[int, int]:
    """Once the program has ended itself, the instruction that did it."""
    segment, offset = debugger.frames()[0][:2]
    ending = debugger.timeline.ending
    if ending and ending.is_own_ending:  # the frame is then at that instruction's last byte
        ram = debugger.computer.machine.memory.ram
        if int_before(ram, segment, offset + 1) is not None:
            offset += 1 - INT_SIZE
    return segment, offset


def find(debugger: Debugger, text: str) -> tuple[int, int]:
    """A number alone is an offset in the code that is running."""
    value = debugger.evaluate(text)
    return value.place[:2] if value.place else (next_place(debugger)[0], value.number & 0xFFFF)


def rows_from(debugger: Debugger, segment: int, offset: int, start: int = 0) -> Iterator[Listed]:
    """To the end of the segment. No row hides the next instruction, or the one at `start`."""
    code, source, here = debugger.code, debugger.computer.source, linear(*next_place(debugger))
    stops = {
        address: each
        for each in debugger.breakpoints
        if each.kind == "code"
        for address in each.addresses_in(source)
    }
    while offset <= 0xFFFF:
        row = code.listed(segment, offset)
        if 0 < here - row.address < len(row.data) or 0 < start - offset < len(row.data):
            row = code.rows_before(segment, offset + 1, 1)[0]
        symbol, line, text = source.symbol_starting_at(row.address), code.line_at(row.address), ""
        if line and line[0] in code.files and code.starts_line(row.address):
            text = f"{line[1]}: {' '.join(code.files[line[0]][line[1] - 1].split())}"
        name = symbol.name if symbol else ""
        yield Listed(row, name, line, text, row.address == here, stops.get(row.address))
        offset += len(row.data)
