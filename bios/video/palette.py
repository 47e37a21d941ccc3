"""INT 10h/0Bh and 10h: the attribute controller's colours, and the DAC behind them."""

from __future__ import annotations

from bios.video import cga, fields
from bios.video.colours import greyed
from bios.video.int10 import INT10
from bios.video.screen import BiosScreen
from emu.memory import linear
from video import vga


@INT10.function(0x0B)
def set_cga_colours(screen: BiosScreen) -> None:
    """BH=0 sets the background, which in text is the border. BH=1 chooses a palette."""
    regs, attributes = screen.regs, screen.vga.attributes
    setting = screen.ram[fields.CGA_COLOURS]
    if regs.bh == 0:
        setting = setting & 0xE0 | regs.bl & 0x1F
        attributes[vga.BORDER] = cga.colour_number(regs.bl)
        if not screen.is_text:
            attributes[0] = attributes[vga.BORDER]
    else:
        setting = setting | cga.CYAN_MAGENTA if regs.bl & 1 else setting & ~cga.CYAN_MAGENTA
    screen.memory.set8(fields.CGA_COLOURS, setting)
    if not screen.is_text:
        attributes[1:4] = cga.palette(setting)


@INT10.function(0x10, al=0x00)
def set_palette_register(screen: BiosScreen) -> None:
    regs = screen.regs
    if regs.bl < len(screen.vga.attributes):
        screen.vga.attributes[regs.bl] = regs.bh & 0x3F if regs.bl < 16 else regs.bh


@INT10.function(0x10, al=0x01)
def set_border_colour(screen: BiosScreen) -> None:
    screen.vga.attributes[vga.BORDER] = screen.regs.bh


@INT10.function(0x10, al=0x02)
def set_all_palette_registers(screen: BiosScreen) -> None:
    *colours, border = screen.memory.read(linear(screen.regs.es, screen.regs.dx), 17)
    screen.vga.attributes[:16] = (colour & 0x3F for colour in colours)
    screen.vga.attributes[vga.BORDER] = border


@INT10.function(0x10, al=0x03)
def choose_blinking_or_bright_backgrounds(screen: BiosScreen) -> None:
    attributes, blinks = screen.vga.attributes, screen.regs.bl
    if blinks < 2:
        vga.switch(attributes, vga.ATTRIBUTE_MODE, vga.BLINK, bool(blinks))
        screen.memory.set_bits(fields.CGA_MODE, cga.BLINKS, bool(blinks))


@INT10.function(0x10, al=0x07)
def get_palette_register(screen: BiosScreen) -> None:
    if screen.regs.bl < len(screen.vga.attributes):
        screen.regs.bh = screen.vga.attributes[screen.regs.bl]


@INT10.function(0x10, al=0x08)
def get_border_colour(screen: BiosScreen) -> None:
    screen.regs.bh = screen.vga.attributes[vga.BORDER]


@INT10.function(0x10, al=0x09)
def get_all_palette_registers(screen: BiosScreen) -> None:
    attributes = screen.vga.attributes
    colours = attributes[:16] + bytes((attributes[vga.BORDER],))
    screen.memory.write(linear(screen.regs.es, screen.regs.dx), colours)


@INT10.function(0x10, al=0x10)
def set_colour(screen: BiosScreen) -> None:
    regs = screen.regs
    screen.set_colours(regs.bl, bytes((regs.dh, regs.ch, regs.cl)))


@INT10.function(0x10, al=0x12)
def set_colours(screen: BiosScreen) -> None:
    regs = screen.regs
    screen.set_colours(regs.bl, screen.memory.read(linear(regs.es, regs.dx), min(regs.cx, 256) * 3))


@INT10.function(0x10, al=0x13)
def select_colour_page(screen: BiosScreen) -> None:
    regs, attributes = screen.regs, screen.vga.attributes
    if regs.bl == 0:
        vga.switch(attributes, vga.ATTRIBUTE_MODE, vga.SMALL_PAGES, bool(regs.bh & 1))
    else:
        are_small = attributes[vga.ATTRIBUTE_MODE] & vga.SMALL_PAGES
        attributes[vga.COLOUR_SELECT] = (regs.bh if are_small else regs.bh << 2) & 15


def _colours(screen: BiosScreen, count: int) -> bytes:
    return bytes(screen.vga.dac * 2)[screen.regs.bl * 3 :][: min(count, 256) * 3]


@INT10.function(0x10, al=0x15)
def get_colour(screen: BiosScreen) -> None:
    screen.regs.dh, screen.regs.ch, screen.regs.cl = _colours(screen, 1)


@INT10.function(0x10, al=0x17)
def get_colours(screen: BiosScreen) -> None:
    regs = screen.regs
    screen.memory.write(linear(regs.es, regs.dx), _colours(screen, regs.cx))


@INT10.function(0x10, al=0x18)
def set_colour_mask(screen: BiosScreen) -> None:
    screen.vga.dac_mask = screen.regs.bl


@INT10.function(0x10, al=0x19)
def get_colour_mask(screen: BiosScreen) -> None:
    screen.regs.bx = screen.vga.dac_mask


@INT10.function(0x10, al=0x1A)
def get_colour_page(screen: BiosScreen) -> None:
    regs, attributes = screen.regs, screen.vga.attributes
    regs.bl = bool(attributes[vga.ATTRIBUTE_MODE] & vga.SMALL_PAGES)
    regs.bh = (attributes[vga.COLOUR_SELECT] & 15) >> (0 if regs.bl else 2)


@INT10.function(0x10, al=0x1B)
def turn_colours_grey(screen: BiosScreen) -> None:
    screen.set_colours(screen.regs.bl, greyed(_colours(screen, screen.regs.cx)))
