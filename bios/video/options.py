"""INT 10h/12h, 1Ah and 1Bh: the adapter's options, and the ways to find out that it is a VGA."""

from __future__ import annotations

import struct

from bios.video import fields
from bios.video.int10 import INT10
from bios.video.screen import BiosScreen
from emu.editions import Feature
from emu.memory import linear
from video import vga

_COLOUR_VGA = 0x08
_MEMORY_256K = 3
_SCALES_CURSOR = 0x10  # in the state that function 1Bh gives
_FIRST_MAKERS_OPTION = 0x40  # from here on they ask whether the card is of a certain make
# By AL: the bits for 200, 350 and 400 lines, and the EGA switch setting that goes with them.
_SCAN_LINES = {0: (fields.LINES_200, 0x08), 1: (0, 0x09), 2: (fields.LINES_400, 0x09)}
# By BL: the field and the bit that AL=1 sets.
_SWITCHED_OFF = {
    0x31: (fields.OPTIONS, fields.KEEP_PALETTE),
    0x34: (fields.CONTROL, fields.LITERAL_CURSOR),
}
# Modes 0 to 7 and 0Dh to 13h; three heights of text; fonts; what the BIOS can do.
_ABILITIES = bytes.fromhex("FFE00F 00000000 07 0802 FF0C 0000 00 00")


@INT10.function(0x12)
def get_or_set_option(screen: BiosScreen) -> None:
    regs = screen.regs
    if regs.bl == 0x10:
        regs.bh, regs.bl = screen.ram[fields.CRTC_PORT] == 0xB4, _MEMORY_256K
        regs.ch, regs.cl = divmod(screen.ram[fields.SWITCHES], 16)
    elif _set_option(screen, regs.bl, regs.al):
        regs.al = 0x12
    elif regs.bl < _FIRST_MAKERS_OPTION:
        screen.machine.report(f"INT 10h/12h (option {regs.bl:02X}h) is not supported", "service")


def _set_option(screen: BiosScreen, option: int, value: int) -> bool:
    if option == 0x30 and value in _SCAN_LINES:
        lines, switches = _SCAN_LINES[value]
        screen.memory.set_bits(fields.OPTIONS, fields.LINES_200 | fields.LINES_400, False)
        screen.memory.set_bits(fields.OPTIONS, lines, True)
        screen.memory.set8(fields.SWITCHES, switches)
    elif option in _SWITCHED_OFF:
        screen.memory.set_bits(*_SWITCHED_OFF[option], bool(value))
    elif option == 0x33:
        screen.memory.set_bits(fields.OPTIONS, fields.GREY, not value)
    elif option == 0x36:
        vga.switch(screen.vga.sequencer, vga.CLOCKING, vga.SCREEN_OFF, bool(value))
    else:
        # Choosing the card's print screen routine, or enabling its memory, changes nothing here.
        return screen.machine.has(Feature.VIDEO_OPTIONS) and (
            option == 0x20 or (option, value) == (0x32, 0)
        )
    return True


@INT10.function(0x1A, al=0x00)
def get_display_combination(screen: BiosScreen) -> None:
    screen.regs.ax, screen.regs.bx = 0x1A, _COLOUR_VGA


@INT10.function(0x1B)
def get_video_state(screen: BiosScreen) -> None:
    regs, ram, mode = screen.regs, screen.ram, screen.surface.mode
    if regs.bx:
        return
    screen.memory.write(linear(fields.ROM_SEGMENT, fields.ROM_ABILITIES), _ABILITIES)
    lines = screen.vga.vertical(vga.VERTICAL_END) + 1 if screen.is_text else mode.height
    blinks = screen.vga.attributes[vga.ATTRIBUTE_MODE] & vga.BLINK
    scaled_cursor = 0 if ram[fields.CONTROL] & fields.LITERAL_CURSOR else _SCALES_CURSOR
    state = struct.pack(
        "<HH30sBHBxHBBxxB3xB14x",
        fields.ROM_ABILITIES,
        fields.ROM_SEGMENT,
        ram[fields.MODE : fields.CGA_COLOURS + 1],
        screen.rows & 0xFF,
        screen.memory.get16(fields.CHARACTER_HEIGHT),
        _COLOUR_VGA,
        mode.colours & 0xFFFF,
        mode.pages,
        {200: 0, 350: 1, 480: 3}.get(lines, 2),
        ram[fields.OPTIONS] & 0x0F | scaled_cursor | blinks << 2,
        _MEMORY_256K,
    )
    screen.memory.write(linear(regs.es, regs.di), state)
    regs.al = 0x1B
