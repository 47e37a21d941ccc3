"""INT 10h/1Ch and 4F04h: the video state, kept in a program's buffer while it uses the screen."""

import struct
from collections.abc import Callable
from typing import NamedTuple

from bios.video import fields, vesa
from bios.video.int10 import INT10
from bios.video.modes import MODES
from bios.video.screen import BiosScreen
from emu.memory import linear
from video.super_vga import MEMORY_SIZE

_BLOCK = 64  # bytes; a program is told sizes in blocks
# The mode; the output, sequencer, graphics, CRTC and attribute registers; a Super VGA's bank,
# pitch and origin.
_REGISTERS = struct.Struct("<HB5s9s25s21sBIHH")
_FIELDS = (
    range(fields.MODE, fields.CGA_COLOURS + 1),
    range(fields.LAST_ROW, fields.OPTIONS + 1),
    range(fields.UPPER_FONT_VECTOR * 4, fields.UPPER_FONT_VECTOR * 4 + 4),
    range(fields.FONT_VECTOR * 4, fields.FONT_VECTOR * 4 + 4),
)
_FIELD_ADDRESSES = [address for run in _FIELDS for address in run]


def _save_registers(screen: BiosScreen) -> bytes:
    vga, extended = screen.vga, screen.vga.extended
    banks = map(bytes, (vga.sequencer, vga.graphics, vga.crtc, vga.attributes))
    beyond = extended.bank, extended.pitch, *extended.origin
    return _REGISTERS.pack(screen.mode, vga.output, *banks, *beyond)


def _restore_registers(screen: BiosScreen, data: bytes) -> None:
    number, output, *banks, bank, pitch, x, y = _REGISTERS.unpack(data)
    if number not in MODES:
        return  # the buffer was never filled
    vga, extended = screen.vga, screen.vga.extended
    screen.adopt_mode(number, MODES[number], clear=False)
    vga.output, (vga.sequencer[:], vga.graphics[:], vga.crtc[:], vga.attributes[:]) = output, banks
    screen.card.remap()
    if shape := extended.shape:
        screen.card.select_bank(bank % extended.banks)
        if extended.pitch <= pitch <= MEMORY_SIZE // (y + shape.height) and not pitch % shape.depth:
            extended.pitch, extended.origin = pitch, (x, y)


def _save_fields(screen: BiosScreen) -> bytes:
    return bytes(screen.ram[address] for address in _FIELD_ADDRESSES)


def _restore_fields(screen: BiosScreen, data: bytes) -> None:
    for address, value in zip(_FIELD_ADDRESSES, data, strict=True):
        screen.memory.set8(address, value)


def _save_colours(screen: BiosScreen) -> bytes:
    return bytes((screen.vga.dac_mask, *screen.vga.dac))


def _restore_colours(screen: BiosScreen, data: bytes) -> None:
    screen.vga.dac_mask, *levels = data
    screen.vga.dac[:] = (level & 0x3F for level in levels)


class _Part(NamedTuple):
    bits: int  # the bits of CX that ask for this part
    save: Callable[[BiosScreen], bytes]
    restore: Callable[[BiosScreen, bytes], None]


_PARTS = (
    _Part(0x09, _save_registers, _restore_registers),
    _Part(0x02, _save_fields, _restore_fields),
    _Part(0x04, _save_colours, _restore_colours),
)


def _carry_out(screen: BiosScreen, request: int) -> bool:
    """Tell the size, save or restore. The buffer is at ES:BX."""
    regs = screen.regs
    saved = {part: part.save(screen) for part in _PARTS if regs.cx & part.bits}
    whole, place = b"".join(saved.values()), linear(regs.es, regs.bx)
    if request == 0:
        regs.bx = -(-len(whole) // _BLOCK)
    elif request == 1:
        screen.memory.write(place, whole)
    elif request == 2:
        for part, now in saved.items():
            part.restore(screen, screen.memory.read(place, len(now)))
            place += len(now)
    return request < 3


@INT10.function(0x1C)
def save_or_restore_video_state(screen: BiosScreen) -> None:
    if _carry_out(screen, screen.regs.al):
        screen.regs.al = 0x1C


@vesa.function(0x04)
def save_or_restore_vesa_state(screen: BiosScreen) -> bool:
    return _carry_out(screen, screen.regs.dl)
