"""Typed places in memory: their bytes, their parts and their text."""

from __future__ import annotations

from typing import NamedTuple

from asm.model import TYPES
from asm.program import Symbol
from emu.memory import linear
from realmode.analysis import values
from realmode.analysis.sourcemap import SourceMap
from realmode.computer.computer import Computer

TYPE_SIZES = {name: each.size for name, each in TYPES.items() if not each.is_code}
_MOST_STRUCTURES = 4


def peek(computer: Computer, address: int, size: int) -> bytes:
    """Read memory, and put back the VGA's latches, which a read of video memory loads."""
    planes = computer.bios.video.card.planes
    latches = planes.latches
    data = computer.machine.memory.read(address, size)
    planes.latches = latches
    return data


def scalar(type: str) -> Symbol:
    """A nameless variable, to stand for its type."""
    return Symbol("", "variable", 0, 0, type, TYPE_SIZES[type], TYPE_SIZES[type], None)


class Place(NamedTuple):
    segment: int
    offset: int
    shape: Symbol  # only its type, sizes and fields count

    @classmethod
    def of(cls, symbol: Symbol, source: SourceMap) -> Place:
        shape = symbol if symbol.kind == "variable" else scalar("word")
        return cls(source.segment_of(symbol), symbol.offset, shape)

    def __str__(self) -> str:
        return f"{self.segment:04X}:{self.offset:04X}"

    @property
    def address(self) -> int:
        return linear(self.segment, self.offset)

    @property
    def size(self) -> int:
        return self.shape.size or self.width

    @property
    def addresses(self) -> range:
        return range(self.address, self.address + self.size)

    @property
    def width(self) -> int:
        return self.shape.element_size or 1

    @property
    def length(self) -> int:
        return -(-self.size // self.width)

    def moved(self, distance: int) -> Place:
        """One element, so many bytes further on."""
        shape = self.shape._replace(size=self.width)
        return Place(self.segment, self.offset + distance & 0xFFFF, shape)

    def field(self, field: Symbol) -> Place:
        return Place(self.segment, self.offset + field.offset & 0xFFFF, field)

    @property
    def part_count(self) -> int:
        return self.length if self.length > 1 else len(self.shape.fields)

    def part(self, index: int) -> tuple[str, Place]:
        """An array's element, named by its offset as the source would; or a structure's field."""
        if self.length > 1:
            return f"[{index * self.width}]", self.moved(index * self.width)
        return self.shape.fields[index].name, self.field(self.shape.fields[index])

    def read(self, computer: Computer) -> bytes:
        return peek(computer, self.address, self.size)

    def show(self, computer: Computer) -> str:
        """On one line, so only the start of a long array."""
        shown = min(
            self.length, _MOST_STRUCTURES if self.shape.fields else values.MOST_ELEMENTS_SHOWN
        )
        more = " ..." if shown < self.length else ""
        if self.shape.fields and self.length > 1:
            return ", ".join(self.part(at)[1].show(computer) for at in range(shown)) + more
        if self.shape.fields:
            fields = map(self.part, range(self.part_count))
            return "{" + ", ".join(f"{name}: {it.show(computer)}" for name, it in fields) + "}"
        data = peek(computer, self.address, min(self.size, (shown + 1) * self.width))
        if self.width == 1 < self.length and values.is_text(data[:shown]):
            return values.as_text(data[:shown]) + more
        return values.show(self.shape, data, values.DEBUGGER_VARIABLE)


def variable_name_at(source: SourceMap, address: int) -> str | None:
    """Such as "table+2". None outside the variables, as on a stack that follows them."""
    symbol = source.symbol_at(address)
    if symbol and symbol.kind == "variable" and address in Place.of(symbol, source).addresses:
        return source.name_of(address)
    return None


def segment_for(computer: Computer, address: int) -> int:
    """The segment in which the program would see a linear address."""
    regs = computer.machine.regs
    if span := computer.source.span_at(address):
        return computer.source.segment_of(span)
    near = (each for each in (regs.cs, regs.ds, regs.ss) if 0 <= address - (each << 4) <= 0xFFFF)
    return next(near, min(address >> 16 << 12, 0xFFFF))
