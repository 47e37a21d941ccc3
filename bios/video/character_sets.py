"""INT 10h/11h: the fonts of text modes, which set the number of rows, and of graphics modes."""

from __future__ import annotations

from bios.video import fields
from bios.video.int10 import INT10
from bios.video.screen import UNDERLINE_CURSOR, BiosScreen
from emu.memory import linear
from video import fonts, vga
from video.planes import GLYPH_SLOT

_ROM_HEIGHTS = {1: 14, 2: 8, 4: 16}  # by the low digit of AL
_GRAPHICS_HEIGHTS = {0x22: 14, 0x23: 8, 0x24: 16}
_GRAPHICS_ROWS = {1: 14, 2: 25, 3: 43}
_FIT_ROWS = 0x10  # in AL
_TABLES = {
    2: fields.ROM_FONTS[14],
    3: fields.ROM_FONTS[8],
    4: fields.ROM_FONTS[8] + 0x400,
    6: fields.ROM_FONTS[16],
}


def _load(screen: BiosScreen, first: int, glyphs: bytes, height: int) -> None:
    screen.card.planes.load_font(screen.regs.bl & 7, first, glyphs, height)
    if screen.regs.al & _FIT_ROWS and screen.is_text:
        _fit_rows(screen, height)


def _fit_rows(screen: BiosScreen, height: int) -> None:
    crtc, memory = screen.vga.crtc, screen.memory
    doubled = crtc[vga.LAST_SCAN] >> 7
    rows = max(1, min((screen.vga.vertical(vga.VERTICAL_END) + 1 >> doubled) // height, 256))
    crtc[vga.LAST_SCAN] = crtc[vga.LAST_SCAN] & 0xE0 | height - 1
    if screen.mode == 7:
        crtc[vga.UNDERLINE] = height - 1
    memory.set8(fields.LAST_ROW, rows - 1)
    memory.set16(fields.CHARACTER_HEIGHT, height)
    memory.set16(fields.PAGE_SIZE, rows * screen.columns * 2 + 0x100)
    screen.set_cursor_shape(UNDERLINE_CURSOR)


@INT10.function(0x11, al=0x00)
@INT10.function(0x11, al=0x10)
def load_user_font(screen: BiosScreen) -> None:
    regs = screen.regs
    if 0 < regs.bh <= GLYPH_SLOT and regs.dx < 256:
        glyphs = screen.memory.read(linear(regs.es, regs.bp), min(regs.cx, 256) * regs.bh)
        _load(screen, regs.dx, glyphs, regs.bh)


def load_rom_font(screen: BiosScreen) -> None:
    height = _ROM_HEIGHTS[screen.regs.al & 15]
    _load(screen, 0, fonts.load(height), height)


@INT10.function(0x11, al=0x03)
def select_fonts(screen: BiosScreen) -> None:
    screen.vga.sequencer[vga.FONT_SELECT] = screen.regs.bl


@INT10.function(0x11, al=0x20)
def set_upper_graphics_font(screen: BiosScreen) -> None:
    screen.machine.interrupts.set_vector(fields.UPPER_FONT_VECTOR, screen.regs.es, screen.regs.bp)


def _use_graphics_font(screen: BiosScreen, segment: int, offset: int, height: int) -> None:
    regs = screen.regs
    screen.machine.interrupts.set_vector(fields.FONT_VECTOR, segment, offset)
    screen.memory.set16(fields.CHARACTER_HEIGHT, height)
    rows = _GRAPHICS_ROWS.get(regs.bl, 25) if regs.bl else regs.dl
    screen.memory.set8(fields.LAST_ROW, rows - 1)


@INT10.function(0x11, al=0x21)
def use_user_graphics_font(screen: BiosScreen) -> None:
    _use_graphics_font(screen, screen.regs.es, screen.regs.bp, screen.regs.cx)


def use_rom_graphics_font(screen: BiosScreen) -> None:
    height = _GRAPHICS_HEIGHTS[screen.regs.al]
    _use_graphics_font(screen, fields.ROM_SEGMENT, fields.ROM_FONTS[height], height)


@INT10.function(0x11, al=0x30)
def get_font(screen: BiosScreen) -> None:
    regs = screen.regs
    if regs.bh < 2:
        vector = fields.FONT_VECTOR if regs.bh else fields.UPPER_FONT_VECTOR
        regs.es, regs.bp = screen.machine.interrupts.get_vector(vector)
    elif regs.bh < 8:
        regs.es, regs.bp = fields.ROM_SEGMENT, _TABLES.get(regs.bh, fields.ROM_NO_GLYPHS)
    regs.cx, regs.dl = screen.memory.get16(fields.CHARACTER_HEIGHT), screen.ram[fields.LAST_ROW]


for _al in _ROM_HEIGHTS:
    INT10.function(0x11, al=_al)(load_rom_font)
    INT10.function(0x11, al=_al | _FIT_ROWS)(load_rom_font)
for _al in _GRAPHICS_HEIGHTS:
    INT10.function(0x11, al=_al)(use_rom_graphics_font)
