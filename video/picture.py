"""Everything that decides what the screen shows, read from the registers as plain values.

Two equal pictures render the same, so comparing them tells whether to draw again.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import Literal, NamedTuple

from video import vga
from video.planes import Planes
from video.super_vga import Shape, SuperVga

Kind = Literal[
    "text", "2 colours", "4 colours", "16 colours", "256 colours", "15 bits", "16 bits", "24 bits"
]

_CURSOR_BLINK, _TEXT_BLINK = 8, 16  # frames on, and then as many off
_WINDOW_SIZE = 0x8000
_EXTENDED_KINDS: dict[int, Kind] = {
    4: "16 colours",
    8: "256 colours",
    15: "15 bits",
    16: "16 bits",
    24: "24 bits",
}


class PictureLayout(NamedTuple):
    """An address counts what the adapter fetches at once: a character, or a few pixels."""

    kind: Kind
    width: int  # in pixels of the frame
    height: int
    row_height: int  # lines of the frame that share one row of addresses
    start: int
    pitch: int  # addresses from one row to the next
    first_scan: int  # lines of the top row that are scrolled off
    panning: int  # pixels that are scrolled off to the left
    split: int  # from this line on, the picture starts again at address 0
    split_panning: int


class MouseCursor(NamedTuple):
    """The mouse cursor. In text, each mask is one word for the cell at (x, y)."""

    x: int
    y: int
    keep: tuple[int, ...]
    invert: tuple[int, ...]


class Lettering(NamedTuple):
    """What text needs besides its characters."""

    fonts: tuple[bytes, bytes]  # for attributes with bit 3 clear, and set
    blinks: bool  # or else bit 7 of an attribute brightens the background
    blinked_off: bool
    underline: int
    cursor: tuple[int, int, int] | None  # its address, first line and last line


class Picture(NamedTuple):
    layout: PictureLayout
    memory: bytes
    colours: bytes  # red, green and blue, from 0 to 63, for each value of a pixel
    lettering: Lettering | None
    pointer: MouseCursor | None


def _kind(registers: vga.Vga) -> Kind:
    if not registers.attributes[vga.ATTRIBUTE_MODE] & 0x01:
        return "text"
    shifting = registers.graphics[vga.ACCESS_MODE]
    if shifting & 0x40:
        return "256 colours"
    if registers.graphics[vga.MEMORY_MAP] & 0x08:
        return "4 colours" if shifting & 0x20 else "2 colours"
    return "16 colours"


def _panning(registers: vga.Vga, kind: Kind) -> int:
    value = registers.attributes[vga.PANNING] & 15
    if value > 7:
        return 0
    if kind == "256 colours":
        return value // 2
    return value if registers.sequencer[vga.CLOCKING] & vga.EIGHT_DOTS else value + 1


def _extended_layout(extended: SuperVga, shape: Shape) -> PictureLayout:
    """Its memory is read from the first line that is shown, four bytes to an address."""
    start, panning = divmod(extended.origin[0], 32 // shape.depth)
    return PictureLayout(
        kind=_EXTENDED_KINDS[shape.bits],
        width=shape.width,
        height=shape.height,
        row_height=1,
        start=start,
        pitch=extended.pitch // 4,
        first_scan=0,
        panning=panning,
        split=shape.height,
        split_panning=0,
    )


def layout(registers: vga.Vga) -> PictureLayout:
    if shape := registers.extended.shape:
        return _extended_layout(registers.extended, shape)
    crtc, kind = registers.crtc, _kind(registers)
    row_height = (crtc[vga.LAST_SCAN] & 0x1F) + 1
    repeat = 2 if crtc[vga.LAST_SCAN] & vga.DOUBLE_SCAN else 1
    if kind in ("16 colours", "256 colours"):
        repeat, row_height = repeat * row_height, 1
    height = max(1, (registers.vertical(vga.VERTICAL_END) + 1) // repeat)
    panning = _panning(registers, kind)
    return PictureLayout(
        kind=kind,
        width=(crtc[vga.HORIZONTAL_END] + 1) * (4 if kind == "256 colours" else 8),
        height=height,
        row_height=row_height,
        start=registers.get_pair(vga.START) + (crtc[vga.FIRST_SCAN] >> 5 & 3),
        pitch=crtc[vga.PITCH] * 2,
        first_scan=(crtc[vga.FIRST_SCAN] & 0x1F) % row_height,
        panning=panning,
        split=min((registers.vertical(vga.LINE_COMPARE) + 1) // repeat, height),
        split_panning=0 if registers.attributes[vga.ATTRIBUTE_MODE] & 0x20 else panning,
    )


def _low_window(registers: vga.Vga, ram: bytearray) -> bytes:
    """The memory of text and CGA modes."""
    start = 0xB8000 if registers.output & vga.COLOUR_PORTS else 0xB0000
    return bytes(ram[start : start + _WINDOW_SIZE])


def _memory(registers: vga.Vga, planes: Planes, ram: bytearray, kind: Kind) -> bytes:
    extended = registers.extended
    if extended.shape:
        return extended.read(
            extended.origin[1] * extended.pitch, extended.shape.height * extended.pitch
        )
    if kind not in ("16 colours", "256 colours"):
        return _low_window(registers, ram)
    return bytes(ram[0xA0000:0xB0000] if registers.chained else planes.memory)


def _dac_entries(registers: vga.Vga, kind: Kind) -> Iterable[int]:
    attributes = registers.attributes
    if kind == "256 colours":
        return range(256)
    select = attributes[vga.COLOUR_SELECT] << 4
    selected = 0xF0 if attributes[vga.ATTRIBUTE_MODE] & vga.SMALL_PAGES else 0xC0
    enabled = attributes[vga.PLANE_ENABLE]
    return (attributes[value & enabled] & ~selected | select & selected for value in range(16))


def _colours(registers: vga.Vga, kind: Kind) -> bytes:
    starts = [(entry & registers.dac_mask) * 3 for entry in _dac_entries(registers, kind)]
    if registers.sequencer[vga.CLOCKING] & vga.SCREEN_OFF:
        return bytes(len(starts) * 3)
    return b"".join([registers.dac[start : start + 3] for start in starts])


def _lettering(registers: vga.Vga, planes: Planes, memory: bytes, frames: int) -> Lettering:
    crtc, select = registers.crtc, registers.sequencer[vga.FONT_SELECT]
    blinks = bool(registers.attributes[vga.ATTRIBUTE_MODE] & vga.BLINK)
    top, bottom = crtc[vga.CURSOR_TOP] & 0x3F, crtc[vga.CURSOR_BOTTOM] & 0x1F  # 20h hides it
    cursor_on = top <= bottom and not frames & _CURSOR_BLINK
    return Lettering(
        fonts=(
            planes.font(select & 3 | select >> 2 & 4),
            planes.font(select >> 2 & 3 | select >> 3 & 4),
        ),
        blinks=blinks,
        blinked_off=blinks and bool(frames & _TEXT_BLINK) and not memory[1::2].isascii(),
        underline=crtc[vga.UNDERLINE] & 0x1F,
        cursor=(registers.get_pair(vga.CURSOR), top, bottom) if cursor_on else None,
    )


def capture(
    registers: vga.Vga, planes: Planes, ram: bytearray, frames: int, pointer: MouseCursor | None
) -> Picture:
    """The picture when `frames` frames have passed. `ram` is the machine's first megabyte."""
    shape = layout(registers)
    memory = _memory(registers, planes, ram, shape.kind)
    return Picture(
        layout=shape,
        memory=memory,
        colours=_colours(registers, shape.kind),
        lettering=_lettering(registers, planes, memory, frames) if shape.kind == "text" else None,
        pointer=pointer,
    )


def visible_characters(registers: vga.Vga, ram: bytearray, plane: int = 0) -> list[bytes]:
    """The rows of a text screen. Plane 1 has their attributes."""
    shape = layout(registers)
    characters = _low_window(registers, ram)[plane::2]
    rows = []
    for line in range(0, max(1, shape.height - shape.row_height + 1), shape.row_height):
        start, below = (shape.start, line) if line < shape.split else (0, line - shape.split)
        address = (start + below // shape.row_height * shape.pitch) % len(characters)
        row = characters[address : address + shape.width // 8]
        rows.append(row + characters[: shape.width // 8 - len(row)])
    return rows
