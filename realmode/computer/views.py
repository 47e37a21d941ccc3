"""The public views of a PC: `pc.regs`, `pc.mem` and `pc.screen`."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from asm.program import Symbol
from emu import registers
from emu.memory import MEGABYTE, linear
from emu.registers import FLAG_BITS
from realmode.analysis import values
from realmode.analysis.registers import BITS, SEGMENTS
from realmode.analysis.sourcemap import SourceMap
from realmode.computer import buffers
from realmode.computer.cells import Cells, ScreenCell
from realmode.computer.computer import Computer
from realmode.computer.procedures import data_segment
from realmode.errors import UsageError
from realmode.files import check_outputs, write_whole

Place = str | int | tuple[int, int]
"""A symbol ("Table", "Table+4"), a linear address, or a segment and an offset, as a pair or in
hexadecimal ("B800:0000", "DS:0200")."""

_FAR_PLACE = re.compile(r"([c-gs]s|[0-9a-f]{1,5})h?:([0-9a-f]{1,5})h?", re.I)
PLACE = re.compile(rf"{_FAR_PLACE.pattern}|(?:[^\W\d]|[.@$?])[\w.@$?]*(?: *\+ *[0-9]+)?", re.I)
FLAGS = {name.replace("if", "if_"): bit for name, bit in FLAG_BITS.items()}


def fitted(value: int, bits: int, what: str) -> int:
    """`value` as an unsigned number, if it fits signed or unsigned."""
    if not isinstance(value, int) or not -(1 << bits - 1) <= value < 1 << bits:
        raise UsageError(f"{value!r} does not fit in {what}, which has {bits} bits")
    return value & (1 << bits) - 1


def packed(numbers: Sequence[int], width: int, what: str) -> bytes:
    return b"".join(fitted(each, 8 * width, what).to_bytes(width, "little") for each in numbers)


class NamedAddress(int):
    """An offset or a segment that was asked for by name. A trace knows that it may move."""

    symbol: Symbol
    is_segment: bool

    @classmethod
    def of(cls, symbol: Symbol, value: int, is_segment: bool = False) -> NamedAddress:
        address = cls(value)
        address.symbol, address.is_segment = symbol, is_segment
        return address

    def __add__(self, distance: int) -> int:
        total = super().__add__(distance)
        if type(distance) is not int:
            return total
        return self.of(self.symbol, total, self.is_segment)

    __radd__ = __add__

    def __sub__(self, distance: int) -> int:
        return self + -distance if type(distance) is int else super().__sub__(distance)


class Registers:
    """`ax`, `al`, `eax`, `ds`, `ip`, `flags` and so on; and the flags `cf`, `zf` ... `if_`."""

    _current: Callable[[], registers.Registers]
    _on_set: Callable[[str, int], None]

    def __init__(
        self,
        current: Callable[[], registers.Registers],
        on_set: Callable[[str, int], None] = lambda *_: None,
    ) -> None:
        self.__dict__.update(_current=current, _on_set=on_set)

    def copy(self) -> Registers:
        """The values as they are now. The PC does not change them, nor they the PC."""
        copied = registers.Registers.from_buffer_copy(self._current())
        return Registers(lambda: copied)

    __copy__ = copy

    def __deepcopy__(self, _memo: object) -> Registers:
        return self.copy()

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Registers):
            return NotImplemented
        return all(getattr(self, name) == getattr(other, name) for name in BITS)

    def __getattr__(self, name: str) -> int:
        if name in FLAGS:
            return bool(self._current().flags & FLAGS[name])
        if name in BITS:
            return int(getattr(self._current(), name))
        raise AttributeError(f"there is no register {name!r}")

    def __setattr__(self, name: str, value: int) -> None:
        if name in FLAGS:
            self._current().set_flag(FLAGS[name], bool(value))
        elif name in BITS:
            setattr(self._current(), name, fitted(value, BITS[name], name.upper()))
            self._on_set(name, value)
        else:
            raise AttributeError(f"there is no register {name!r}")

    def __repr__(self) -> str:
        return " ".join(values.register_lines(self._current()))


def registers_of(computer: Computer) -> Registers:
    """Setting CS or IP also wakes the processor from a HLT."""

    def on_set(name: str, value: int) -> None:
        setattr(computer.machine.regs, name, getattr(computer.reporter.registers, name))
        if name in ("cs", "ip"):
            computer.machine.interrupts.halted = False
        computer.on_edit.tell(name, value)

    return Registers(lambda: computer.reporter.registers, on_set)


def name_in(place: Place) -> str:
    """The symbol of "Table+4". Other kinds of place have none."""
    is_named = isinstance(place, str) and not _FAR_PLACE.fullmatch(place)
    return str(place).partition("+")[0].strip() if is_named else ""


def located(source: SourceMap, place: str) -> tuple[Symbol, int]:
    name, plus, distance = (part.strip() for part in place.partition("+"))
    symbol = source.symbol(name)
    if symbol.kind == "constant":
        raise UsageError(f"{symbol.name} is a constant, and has no address")
    if plus and not (distance.isdecimal() and len(distance) < 8):
        raise UsageError(f"{place!r} should be a name and a decimal number, as in 'table+4'")
    return symbol, int(distance or 0)


class Memory:
    """Memory by symbol or by address. `mem["name"]` is a variable's value, by its type."""

    def __init__(self, computer: Computer) -> None:
        self._computer = computer
        self._memory = computer.machine.memory
        self._buffers: dict[str, Symbol] = {}

    def address(self, place: Place) -> int:
        """The linear address of a place."""
        if isinstance(place, tuple):
            return linear(fitted(place[0], 16, "a segment"), fitted(place[1], 16, "an offset"))
        if isinstance(place, int):
            if not 0 <= place < MEGABYTE:
                raise UsageError(f"address {place:#x} is outside the first megabyte")
            return place
        if match := _FAR_PLACE.fullmatch(place):
            return self.address((self._segment(match[1].lower()), int(match[2], 16)))
        symbol, distance = self._located(place)
        return self._computer.source.address_of(symbol) + distance

    def _segment(self, text: str) -> int:
        if text == "ds":
            return data_segment(self._computer)
        return getattr(self._computer.machine.regs, text) if text in SEGMENTS else int(text, 16)

    def _located(self, place: str) -> tuple[Symbol, int]:
        return located(self._computer.source, place)

    def offset(self, name: str) -> int:
        """What OFFSET gives for "Table" or "Table+4"."""
        symbol, distance = self._located(name)
        return NamedAddress.of(symbol, fitted(symbol.offset + distance, 16, "an offset"))

    def segment(self, name: str) -> int:
        """What SEG gives."""
        symbol = self._located(name)[0]
        return NamedAddress.of(symbol, self._computer.source.segment_of(symbol), is_segment=True)

    def value_for(self, register: str, value: int | str) -> int:
        """A name stands for its offset, or in a segment register for its segment."""
        if not isinstance(value, str):
            return value
        if BITS.get(register) == 8 and len(value) == 1:
            return ord(value.encode("cp437", "replace"))
        symbol = self._computer.source.find(value)
        if symbol and symbol.kind == "constant":
            return symbol.offset
        is_segment = register in SEGMENTS or (symbol and symbol.kind == "segment")
        return self.segment(value) if is_segment else self.offset(value)

    def add_buffer(self, name: str, content: bytes | Sequence[int], width: int = 1) -> int:
        """Put data of the test's own in the data segment, as a variable. Returns its offset.

        `width` is the bytes in an element. A second buffer of a name replaces the first.
        """
        if width not in buffers.TYPES:
            raise UsageError("the width of a buffer's elements must be 1, 2 or 4")
        data = bytes(content) if isinstance(content, bytes) else packed(content, width, name)
        old = self._buffers.pop(name, None)
        symbol = buffers.place(self._computer, name, len(data), width, [*self._buffers.values()])
        self._computer.source.add(symbol, old)
        self._buffers[name] = symbol
        self.write(name, data)
        self._tell_addresses(name, content, width)
        return NamedAddress.of(symbol, symbol.offset)

    def _tell_addresses(self, name: str, elements: Sequence[int], width: int) -> None:
        for index, value in enumerate(elements):
            if isinstance(value, NamedAddress) and width > 1:
                self._computer.on_edit.tell(self.address(name) + index * width, value)

    def read(self, place: Place, size: int | None = None) -> bytes:
        """Without a size, a whole variable."""
        address = self.address(place)
        if size is None:
            symbol = self._computer.source.find(place) if isinstance(place, str) else None
            if symbol is None:
                raise UsageError(f"say how many bytes to read at {place!r}")
            size = symbol.size
        if not 0 <= size <= MEGABYTE:
            raise UsageError(f"cannot read {size} bytes")
        return self._memory.read(address, size)

    def write(self, place: Place, data: bytes) -> None:
        self._memory.write(self.address(place), bytes(data))

    def __getitem__(self, name: str) -> Any:
        symbol = self._computer.source.symbol(name)
        if symbol.kind == "constant":
            return symbol.offset
        return values.value_of(symbol, self.read(name))

    def __setitem__(self, name: str, value: int | bytes | list[int]) -> None:
        symbol = self._computer.source.symbol(name)
        width = symbol.element_size or 1
        elements = value if isinstance(value, list | bytes) else [value]
        data = value if isinstance(value, bytes) else packed(elements, width, name)
        if len(data) > symbol.size:
            raise UsageError(f"{symbol.name} has room for {symbol.size} bytes, not {len(data)}")
        self.write(name, data)
        self._tell_addresses(name, elements, width)


class Screen:
    def __init__(self, computer: Computer) -> None:
        self._computer = computer
        self._video = computer.bios.video

    @property
    def rows(self) -> list[str]:
        """Every row, at its full width."""
        return self._video.text()

    @property
    def text(self) -> str:
        """The rows, without the blanks at their ends and the blank rows at the bottom."""
        return "\n".join(row.rstrip() for row in self.rows).rstrip()

    @property
    def cursor(self) -> tuple[int, int]:
        """The column and the row, from 0."""
        return self._video.cursor

    @property
    def mode(self) -> int:
        return self._video.mode

    @property
    def size(self) -> tuple[int, int]:
        """The width and the height in pixels."""
        return self._video.frame_size

    def cell(self, row: int, column: int) -> ScreenCell:
        """Its character and colours. Both count from 0."""
        return Cells(self._computer).at(row, column)

    def _require_on_screen(self, x: int, y: int) -> None:
        width, height = self.size
        if not (0 <= x < width and 0 <= y < height):
            raise UsageError(f"({x}, {y}) is off the screen, which is {width}x{height}")

    def pixel_value(self, x: int, y: int) -> int:
        """The colour's number, as INT 10h/0Dh gives it."""
        if self._video.is_text:
            raise UsageError(f"the screen is in text mode {self.mode}, which has no pixel values")
        self._require_on_screen(x, y)
        return self._video.surface.get_pixel(self._video.page, x, y)

    def pixel(self, x: int, y: int) -> tuple[int, int, int]:
        """Red, green and blue, from 0 to 255."""
        self._require_on_screen(x, y)
        red, green, blue = map(int, self._video.frame()[y, x])
        return red, green, blue

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the picture as a PNG file."""
        from video import png

        check_outputs([Path(path)], self._computer.files_read)
        write_whole(Path(path), png.encode(self._video.frame()))

    def __str__(self) -> str:
        return self.text
