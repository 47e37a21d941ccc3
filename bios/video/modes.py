"""The standard modes, as IBM's VGA sets its registers for them, and VESA's."""

from typing import Literal, NamedTuple

from video import vga
from video.super_vga import Shape

Storage = Literal["text", "cga", "planar", "linear"]
Palette = Literal["cga", "ega", "mono", "vga"]


class Mode(NamedTuple):
    storage: Storage
    width: int
    height: int
    character_height: int
    colours: int
    pages: int
    page_size: int
    palette: Palette
    attributes: str  # the sixteen colour registers
    extended: Shape | None = None  # for a VESA mode

    @property
    def address(self) -> int:
        if self.storage in ("planar", "linear"):
            return 0xA0000
        return 0xB0000 if self.palette == "mono" else 0xB8000


_EGA = "00 01 02 03 04 05 14 07 38 39 3A 3B 3C 3D 3E 3F"
_CGA = "00 01 02 03 04 05 06 07 10 11 12 13 14 15 16 17"
_CYAN_MAGENTA = "00 13 15 17 02 04 06 07 10 11 12 13 14 15 16 17"
_MONO_TEXT = "00 08 08 08 08 08 08 08 10 18 18 18 18 18 18 18"
_MONO_GRAPHICS = "00 08 00 00 18 18 00 00 00 08 00 00 00 18 00 00"

MODES = {
    **dict.fromkeys((0, 1), Mode("text", 320, 400, 16, 16, 8, 0x800, "ega", _EGA)),
    **dict.fromkeys((2, 3), Mode("text", 640, 400, 16, 16, 8, 0x1000, "ega", _EGA)),
    **dict.fromkeys((4, 5), Mode("cga", 320, 200, 8, 4, 1, 0x4000, "cga", _CYAN_MAGENTA)),
    0x06: Mode("cga", 640, 200, 8, 2, 1, 0x4000, "cga", "00" + "17" * 15),
    0x07: Mode("text", 640, 400, 16, 0, 8, 0x1000, "mono", _MONO_TEXT),
    0x0D: Mode("planar", 320, 200, 8, 16, 8, 0x2000, "cga", _CGA),
    0x0E: Mode("planar", 640, 200, 8, 16, 4, 0x4000, "cga", _CGA),
    0x0F: Mode("planar", 640, 350, 14, 0, 2, 0x8000, "mono", _MONO_GRAPHICS),
    0x10: Mode("planar", 640, 350, 14, 16, 2, 0x8000, "ega", _EGA),
    0x11: Mode("planar", 640, 480, 16, 2, 1, 0xA000, "ega", "00" + "3F" * 15),
    0x12: Mode("planar", 640, 480, 16, 16, 1, 0xA000, "ega", _EGA),
    0x13: Mode("linear", 320, 200, 8, 256, 1, 0x2000, "vga", bytes(range(16)).hex()),
}

# By the bits of colour in a pixel, then by VESA's number.
_VESA_SIZES = {
    4: {0x102: (800, 600), 0x104: (1024, 768), 0x106: (1280, 1024)},
    8: {0x100: (640, 400), 0x101: (640, 480), 0x103: (800, 600), 0x105: (1024, 768),
        0x107: (1280, 1024)},
    15: {0x10D: (320, 200), 0x110: (640, 480), 0x113: (800, 600), 0x116: (1024, 768)},
    16: {0x10E: (320, 200), 0x111: (640, 480), 0x114: (800, 600), 0x117: (1024, 768)},
    24: {0x10F: (320, 200), 0x112: (640, 480), 0x115: (800, 600)},
}  # fmt: skip
MODES |= {
    number: MODES[0x12 if bits == 4 else 0x13]._replace(
        width=width,
        height=height,
        character_height=8 if height == 200 else 16,
        colours=1 << bits,
        extended=Shape(width, height, bits),
    )
    for bits, sizes in _VESA_SIZES.items()
    for number, (width, height) in sizes.items()
}
# As in DOSBox, a VESA mode also has a number of seven bits: its own less this. That gives 102h
# the 6Ah that VESA allows it.
SHORT_NUMBER = 0x98

# CRTC registers 0 to 5: for graphics and for text, at the full dot clock and at half of it.
_HORIZONTAL = (("5F4F50825480", "2D2728902B80"), ("5F4F50825581", "2D2728902BA0"))
# By scan lines: the polarities in the output register, then CRTC registers 6, 7, 10h to 12h,
# 15h and 16h.
_VERTICAL = {350: "A0 BF1F 83855D 63BA", 400: "60 BF1F 9C8E8F 96B9", 480: "E0 0B3E EA8CDF E704"}
# Sequencer registers 2 to 4, graphics registers 5 and 6, attribute registers 10h to 13h, and
# CRTC registers 14h and 17h.
_BY_STORAGE = {
    "text": "030002 100E 0C000F08 1FA3",
    "cga": "030002 300F 01000300 00A2",
    "planar": "0F0006 0005 01000F00 00E3",
    "linear": "0F000E 4005 41000F00 40A3",
}
_EXCEPTIONS = {
    0x06: "010006 000D 01000100 00C2",
    0x07: "030002 100A 0E000F08 0FA3",
    0x0F: "0F0006 0005 0B000500 0FE3",
    0x10: "0F0006 0005 01000F00 0FE3",
    0x11: "0F0006 0005 01000F00 00C3",
}


def long_number(number: int) -> int:
    """VESA's own number for a mode, where it is given by its short one."""
    return number + SHORT_NUMBER if 0x100 - SHORT_NUMBER <= number < 0x80 else number


def program(registers: vga.Vga, number: int, mode: Mode) -> None:
    """Set every register but the DAC's. A VESA mode has the timing of 400 or 480 lines."""
    if mode.extended:
        mode = mode._replace(width=640, height=400 if mode.height <= 400 else 480)
    sequencer, graphics, attributes, crtc = (
        bytes.fromhex(part) for part in _EXCEPTIONS.get(number, _BY_STORAGE[mode.storage]).split()
    )
    nine_dots = mode.storage == "text" and mode.height == 400
    half_clock = mode.width == 320 and mode.storage != "linear"
    clocking = (vga.HALF_CLOCK if half_clock else 0) | (0 if nine_dots else vga.EIGHT_DOTS)
    registers.sequencer[:] = bytes((3, clocking)) + sequencer
    registers.graphics[:] = bytes(5) + graphics + b"\x0f\xff"
    registers.attributes[:] = bytes.fromhex(mode.attributes) + attributes + b"\0"
    registers.awaits_data = False
    registers.dac_mask = 0xFF
    polarities = _program_crtc(registers.crtc, mode, half_clock)
    registers.crtc[vga.UNDERLINE], registers.crtc[vga.CRTC_MODE] = crtc
    registers.output = polarities | vga.MEMORY_ON | (vga.FAST_CLOCK if nine_dots else 0)
    if mode.palette != "mono":
        registers.output |= vga.COLOUR_PORTS


def _program_crtc(crtc: bytearray, mode: Mode, half_clock: bool) -> int:
    vertical = bytes.fromhex(_VERTICAL[400 if mode.height == 200 else mode.height])
    crtc[:] = bytes(len(crtc))
    crtc[:6] = bytes.fromhex(_HORIZONTAL[mode.storage == "text"][half_clock])
    crtc[6:8], crtc[0x10:0x13], crtc[0x15:0x17] = vertical[1:3], vertical[3:6], vertical[6:]
    row_height = {"text": mode.character_height, "planar": 1}.get(mode.storage, 2)
    doubled = mode.height == 200 and mode.storage != "linear"
    crtc[vga.LAST_SCAN] = (vga.DOUBLE_SCAN if doubled else 0) | vga.LINE_COMPARE_9 | row_height - 1
    crtc[vga.PITCH] = 0x14 if half_clock else 0x28
    crtc[vga.LINE_COMPARE] = 0xFF
    return vertical[0]
