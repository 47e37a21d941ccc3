"""What the BIOS draws on, and its form in text modes. `pixels.py` has the graphics modes."""

from abc import ABC, abstractmethod
from typing import NamedTuple

from bios.video import fields
from bios.video.modes import Mode
from emu.engine.cpu import Calls
from emu.memory import Memory

_BLANK_CELLS = [bytes((0x20, colour)) for colour in range(256)]


class Area(NamedTuple):
    """A rectangle of cells on a page. `right` and `bottom` lie just outside it."""

    page: int
    left: int
    top: int
    right: int
    bottom: int


class Surface(ABC):
    """Video memory as characters and pixels. No position, however wild, leads outside it."""

    def __init__(self, memory: Memory, mode: Mode) -> None:
        self.memory = memory
        self.ram = memory.ram
        self.view = memory.view
        self.mode = mode
        self.address = mode.address
        # Text from a cursor beyond the right edge runs on through memory, as with IBM's BIOS.
        self.overhangs = True

    @abstractmethod
    def put_characters(
        self, page: int, column: int, row: int, code: int, colour: int | None, count: int
    ) -> None:
        """In text, a colour of None keeps the attribute that is there."""

    @abstractmethod
    def type_character(self, page: int, column: int, row: int, code: int, colour: int) -> None:
        """Draw a character as the teletype does, which in text keeps the cell's attribute."""

    def type_run(self, page: int, column: int, row: int, codes: bytes, colour: int) -> None:
        """`type_character` for several that fit in the row."""
        for place, code in enumerate(codes, column):
            self.type_character(page, place, row, code, colour)

    @abstractmethod
    def get_character(self, page: int, column: int, row: int) -> int:
        """The character in the low byte, and its attribute in the high one."""

    @abstractmethod
    def put_pixel(self, page: int, x: int, y: int, colour: int) -> None: ...

    def put_pixels(self, calls: Calls) -> None:
        """Serve queued calls of INT 10h/0Ch."""
        for pixel in zip(calls.bh, calls.cx, calls.dx, calls.al, strict=True):
            self.put_pixel(*pixel)

    @abstractmethod
    def get_pixel(self, page: int, x: int, y: int) -> int: ...

    @abstractmethod
    def scroll(self, area: Area, up: int, colour: int) -> None:
        """Move an area up, or down if `up` is negative, and blank the rows left behind."""

    def feed(self, page: int, column: int, row: int) -> int:
        """Scroll by a row for the teletype, whose cursor stays on the last. Returns that row."""
        if columns := self.ram[fields.COLUMNS]:
            self.scroll(Area(page, 0, 0, columns, row + 1), 1, self._fill(page, column, row))
        return row

    def _fill(self, page: int, column: int, row: int) -> int:
        return 0


class Text(Surface):
    """The geometry is read from the data area each time, because programs change it there."""

    def _cell(self, page: int, column: int, row: int) -> int:
        ram = self.ram
        offset = (row * ram[fields.COLUMNS] + column) * 2
        if page:
            offset += page * (ram[fields.PAGE_SIZE] | ram[fields.PAGE_SIZE + 1] << 8)
        return self.address + (offset & 0x7FFE)

    def _room(self, cell: int) -> int:
        return self.address + 0x8000 - cell

    def put_characters(
        self, page: int, column: int, row: int, code: int, colour: int | None, count: int
    ) -> None:
        cell = self._cell(page, column, row)
        count = min(count, self._room(cell) // 2)
        if colour is None:
            cells = self.ram[cell : cell + count * 2]
            cells[::2] = bytes((code,)) * count
            self.memory.write(cell, cells)
        else:
            self.memory.write(cell, bytes((code, colour)) * count)

    def type_character(self, page: int, column: int, row: int, code: int, colour: int) -> None:
        self.memory.set8(self._cell(page, column, row), code)

    def type_run(self, page: int, column: int, row: int, codes: bytes, colour: int) -> None:
        start, memory = self._cell(page, column, row), self.memory
        end = start + 2 * len(codes)
        if end <= self.address + 0x8000 and not (memory.on_write or memory.has_stray_code):
            self.ram[start:end:2] = codes
        else:
            super().type_run(page, column, row, codes, colour)

    def get_character(self, page: int, column: int, row: int) -> int:
        cell = self._cell(page, column, row)
        return self.ram[cell] | self.ram[cell + 1] << 8

    def put_pixel(self, page: int, x: int, y: int, colour: int) -> None:
        """Text has no pixels, and a real BIOS ignores the call too."""

    def get_pixel(self, page: int, x: int, y: int) -> int:
        return 0

    def _fill(self, page: int, column: int, row: int) -> int:
        """A new row takes the colour under the cursor."""
        return self.get_character(page, column, row) >> 8

    def feed(self, page: int, column: int, row: int) -> int:
        """The usual case is spelt out, which prints lines half as fast again."""
        view, start, pitch = self.view, self.address, self.ram[fields.COLUMNS] * 2
        last, end = start + row * pitch, start + (row + 1) * pitch
        is_usual = not page and 2 * column < pitch and end <= start + 0x8000
        if not is_usual or self.memory.on_write or self.memory.has_stray_code:
            return super().feed(page, column, row)
        blank = _BLANK_CELLS[view[last + 2 * column + 1]] * (pitch >> 1)
        view[start:last] = view[start + pitch : end]
        view[last:end] = blank
        return row

    def scroll(self, area: Area, up: int, colour: int) -> None:
        page, left, top, right, bottom = area
        start, pitch = self._cell(page, left, top), self.ram[fields.COLUMNS] * 2
        blank = bytes((0x20, colour)) * (right - left)
        if len(blank) == pitch:
            old, blanks = self.ram[start : start + (bottom - top) * pitch], blank * abs(up)
            new = old[len(blanks) :] + blanks if up > 0 else blanks + old[: -len(blanks)]
            self.memory.write(start, new[: self._room(start)])
            return
        starts = range(start, start + (bottom - top) * pitch, pitch)
        rows = [bytes(self.ram[each : each + len(blank)]) for each in starts]
        for each, cells in zip(starts, shifted(rows, up, blank), strict=True):
            self.memory.write(each, cells[: max(0, self._room(each))])


def shifted(lines: list[bytes], up: int, blank: bytes) -> list[bytes]:
    return lines[up:] + [blank] * up if up > 0 else [blank] * -up + lines[:up]


def shows_nothing(cells: bytearray) -> bool:
    """Whether text is all spaces on black."""
    return not cells[::2].strip(b" \0") and not cells[1::2].strip(bytes(range(0x10)))
