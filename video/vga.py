"""The registers of a VGA, and the ports that reach them. A video mode is a set of their values.

    3C0h       the attribute controller: which of the palette's colours the sixteen are
    3C2h       the output register: the clock, and whether the next ports are at 3Dxh or 3Bxh
    3C4h 3C5h  the sequencer: which planes of memory a store reaches
    3C7h-3C9h  the palette, or DAC: the red, green and blue of 256 colours
    3CEh 3CFh  the graphics controller: how a store is mixed with what the planes hold
    3D4h 3D5h  the CRT controller: the picture's size, where in memory it starts, and the cursor
    3DAh       the status, with the retrace

Of a pair of ports, the first takes a register's number and the second its value.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from video.super_vga import SuperVga

# The sequencer's registers.
CLOCKING, MAP_MASK, FONT_SELECT, MEMORY_MODE = 1, 2, 3, 4
# The graphics controller's.
SET_RESET, ENABLE_SET_RESET, COLOUR_COMPARE, ROTATE, READ_MAP = 0, 1, 2, 3, 4
ACCESS_MODE, MEMORY_MAP, COLOUR_CARE, BIT_MASK = 5, 6, 7, 8
# The attribute controller's, after its sixteen colours.
ATTRIBUTE_MODE, BORDER, PLANE_ENABLE, PANNING, COLOUR_SELECT = 0x10, 0x11, 0x12, 0x13, 0x14
# The CRT controller's. START and CURSOR are pairs, high byte first.
HORIZONTAL_TOTAL, HORIZONTAL_END, VERTICAL_TOTAL, OVERFLOW, FIRST_SCAN = 0, 1, 6, 7, 8
LAST_SCAN, CURSOR_TOP, CURSOR_BOTTOM, START, CURSOR = 0x09, 0x0A, 0x0B, 0x0C, 0x0E
RETRACE_START, RETRACE_END, VERTICAL_END, PITCH, UNDERLINE = 0x10, 0x11, 0x12, 0x13, 0x14
CRTC_MODE, LINE_COMPARE = 0x17, 0x18

COLOUR_PORTS, MEMORY_ON, FAST_CLOCK = 0x01, 0x02, 0x04  # in the output register
EIGHT_DOTS, HALF_CLOCK, SCREEN_OFF = 0x01, 0x08, 0x20  # in CLOCKING
BLINK, SMALL_PAGES = 0x08, 0x80  # in ATTRIBUTE_MODE; the DAC is then 16 pages of 16, not 4 of 64
LINE_COMPARE_9, DOUBLE_SCAN = 0x40, 0x80  # in LAST_SCAN
_PROTECT = 0x80  # in RETRACE_END
_DAC_SIZE = 256 * 3

PortHandlers = tuple[str, Callable[[], int] | None, Callable[[int], None] | None]


def switch(registers: bytearray, index: int, bits: int, on: bool) -> None:
    """Set or clear some bits of a register."""
    registers[index] = registers[index] | bits if on else registers[index] & ~bits


class Bank:
    """Registers behind an index port and a data port."""

    def __init__(self, size: int, changed: Callable[[int], None]) -> None:
        self.values = bytearray(size)
        self.index = 0
        self._changed = changed

    def select(self, index: int) -> None:
        self.index = index

    def read(self) -> int:
        return self.values[self.index] if self.index < len(self.values) else 0

    def write(self, value: int) -> None:
        if self.index < len(self.values):
            self.values[self.index] = value
            self._changed(self.index)


class Vga:
    """The two callbacks are told the index of each register that a program writes."""

    _NUMBERS = (
        "output",
        "feature",
        "dac_mask",
        "dac_place",
        "dac_reading",
        "awaits_data",
        "attributes_written",
    )

    def __init__(
        self, on_sequencer: Callable[[int], None], on_graphics: Callable[[int], None]
    ) -> None:
        self.banks = {
            "sequencer": Bank(5, on_sequencer),
            "graphics": Bank(9, on_graphics),
            "crtc": Bank(0x19, lambda index: None),
            "attributes": Bank(0x15, lambda index: None),
        }
        self.sequencer, self.graphics, self.crtc, self.attributes = (
            bank.values for bank in self.banks.values()
        )
        self.extended = SuperVga()
        self.output = 0  # the miscellaneous output register
        self.feature = 0
        self.awaits_data = False  # port 3C0h takes an index and a value in turn
        # Whether port 3C0h was written since the status port was last read. If so, the next read
        # may only be meant to reset `awaits_data`.
        self.attributes_written = False
        self.dac = bytearray(_DAC_SIZE)  # red, green and blue, of six bits each
        self.dac_mask = 0xFF
        self.dac_place = 0
        self.dac_reading = False

    @property
    def chained(self) -> bool:
        """Whether consecutive addresses go to consecutive planes, as in mode 13h."""
        return bool(self.sequencer[MEMORY_MODE] & 0x08)

    @property
    def planar(self) -> bool:
        """Whether the processor reaches the four planes side by side at A000:0000."""
        return not self.graphics[MEMORY_MAP] & 0x08 and not self.chained

    def get_pair(self, index: int) -> int:
        return self.crtc[index] << 8 | self.crtc[index + 1]

    def set_pair(self, index: int, value: int) -> None:
        self.crtc[index] = value >> 8 & 0xFF
        self.crtc[index + 1] = value & 0xFF

    def vertical(self, index: int) -> int:
        """A count of scan lines, whose ninth and tenth bits lie in other registers."""
        crtc = self.crtc
        if index == LINE_COMPARE:
            ninth, tenth = crtc[OVERFLOW] & 0x10, crtc[LAST_SCAN] & LINE_COMPARE_9
            return crtc[index] | ninth << 4 | tenth << 3
        high = crtc[OVERFLOW] >> (VERTICAL_TOTAL, VERTICAL_END, RETRACE_START).index(index)
        return crtc[index] | (high & 0x01) << 8 | (high & 0x20) << 4

    def ports(self) -> dict[int, PortHandlers]:
        """Every port but the status, which belongs to the beam."""
        sequencer, graphics, crtc, attributes = self.banks.values()
        ports: dict[int, PortHandlers] = {
            0x3C0: ("attribute controller", self._read_attribute_index, self._write_attribute),
            0x3C1: ("attribute controller: data", attributes.read, None),
            0x3C2: ("miscellaneous output", lambda: 0x70, self._write_output),
            0x3C4: ("sequencer: index", lambda: sequencer.index, sequencer.select),
            0x3C5: ("sequencer: data", sequencer.read, sequencer.write),
            0x3C6: ("palette: mask", lambda: self.dac_mask, self._write_dac_mask),
            0x3C7: ("palette: colour to read", self._read_dac_state, self._begin_reading),
            0x3C8: ("palette: colour to write", self._next_colour, self._begin_writing),
            0x3C9: ("palette: data", self._read_dac, self._write_dac),
            0x3CA: ("feature control", lambda: self.feature, None),
            0x3CC: ("miscellaneous output, to read", lambda: self.output, None),
            0x3CE: ("graphics controller: index", lambda: graphics.index, graphics.select),
            0x3CF: ("graphics controller: data", graphics.read, graphics.write),
        }
        for port in 0x3B4, 0x3D4:
            ports[port] = "CRT controller: index", lambda: crtc.index, crtc.select
            ports[port + 1] = "CRT controller: data", crtc.read, self._write_crtc
        return ports

    def write_feature(self, value: int) -> None:
        self.feature = value

    def _write_output(self, value: int) -> None:
        self.output = value

    def _write_crtc(self, value: int) -> None:
        bank = self.banks["crtc"]
        if bank.index > OVERFLOW or not self.crtc[RETRACE_END] & _PROTECT:
            bank.write(value)
        elif bank.index == OVERFLOW:  # the line compare's bit is never protected
            bank.write(self.crtc[OVERFLOW] & ~0x10 | value & 0x10)

    def _read_attribute_index(self) -> int:
        return self.banks["attributes"].index | 0x20

    def _write_attribute(self, value: int) -> None:
        bank = self.banks["attributes"]
        if self.awaits_data:
            bank.write(value & 0x3F if bank.index < ATTRIBUTE_MODE else value)
        else:
            bank.select(value & 0x1F)
        self.awaits_data, self.attributes_written = not self.awaits_data, True

    def _write_dac_mask(self, value: int) -> None:
        self.dac_mask = value

    def _next_colour(self) -> int:
        return self.dac_place // 3 + self.dac_reading

    def _read_dac_state(self) -> int:
        return 3 if self.dac_reading else 0

    def _begin_reading(self, colour: int) -> None:
        self.dac_place, self.dac_reading = colour * 3, True

    def _begin_writing(self, colour: int) -> None:
        self.dac_place, self.dac_reading = colour * 3, False

    def _read_dac(self) -> int:
        value = self.dac[self.dac_place]
        self.dac_place = (self.dac_place + 1) % _DAC_SIZE
        return value

    def _write_dac(self, value: int) -> None:
        self.dac[self.dac_place] = value & 0x3F
        self.dac_place = (self.dac_place + 1) % _DAC_SIZE

    def save(self) -> dict[str, Any]:
        return {
            **{name: [bank.index, bytes(bank.values)] for name, bank in self.banks.items()},
            **{name: getattr(self, name) for name in self._NUMBERS},
            "dac": bytes(self.dac),
        }

    def restore(self, state: dict[str, Any]) -> None:
        for name, bank in self.banks.items():
            bank.index, bank.values[:] = state[name]
        for name in self._NUMBERS:
            setattr(self, name, state[name])
        self.dac[:] = state["dac"]
