"""Vectors, the date and time, the version, settings and INT 2Fh."""

from __future__ import annotations

import struct

from bios.data_area import TICKS
from bios.timer import TICKS_PER_DAY
from dos import errors, layout, names
from dos.dos import Dos
from dos.services import disks
from dos.services.programs import instructions_so_far
from dos.services.tables import INT2F, INT21, sets_carry
from emu.editions import Feature
from emu.memory import linear

_HUNDREDTHS_PER_DAY = 8_640_000
_MICROSOFT = 0xFF

# An error's class, the action that is advised, and where it arose.
_OTHER_ERROR = (7, 4, 1)
_ERROR_DETAILS = {
    0: (0, 0, 0),
    errors.FILE_NOT_FOUND: (8, 3, 2),
    errors.PATH_NOT_FOUND: (8, 3, 2),
    errors.TOO_MANY_OPEN_FILES: (1, 4, 1),
    errors.ACCESS_DENIED: (3, 3, 2),
    errors.ARENA_DESTROYED: (7, 5, 5),
    errors.NOT_ENOUGH_MEMORY: (1, 4, 5),
    errors.INVALID_BLOCK: (7, 4, 5),
    errors.INVALID_ENVIRONMENT: (7, 4, 5),
    errors.INVALID_FORMAT: (9, 3, 1),
    errors.INVALID_DATA: (9, 4, 1),
    errors.INVALID_DRIVE: (8, 3, 2),
    errors.IS_CURRENT_DIRECTORY: (3, 3, 2),
    errors.NO_MORE_FILES: (8, 3, 2),
    errors.FILE_EXISTS: (12, 3, 2),
}


@INT21.function(0x25)
def set_vector(dos: Dos) -> None:
    dos.machine.interrupts.set_vector(dos.regs.al, dos.regs.ds, dos.regs.dx)


@INT21.function(0x35)
def get_vector(dos: Dos) -> None:
    dos.regs.es, dos.regs.bx = dos.machine.interrupts.get_vector(dos.regs.al)


@INT21.function(0x2A)
def get_date(dos: Dos) -> None:
    regs, date = dos.regs, dos.machine.cmos.date
    regs.cx, regs.dh, regs.dl, regs.al = date.year, date.month, date.day, date.isoweekday() % 7
    dos.machine.clock.charge(dos.machine.clock.costs.calendar_poll)


@INT21.function(0x2B)
def set_date(dos: Dos) -> None:
    regs = dos.regs
    valid = regs.cx >= 1980 and dos.machine.cmos.set_date(year=regs.cx, month=regs.dh, day=regs.dl)
    regs.al = 0 if valid else 0xFF


@INT21.function(0x2C)
def get_time(dos: Dos) -> None:
    regs = dos.regs
    ticks = dos.memory.get32(TICKS) % TICKS_PER_DAY
    seconds, regs.dl = divmod(ticks * _HUNDREDTHS_PER_DAY // TICKS_PER_DAY, 100)
    minutes, regs.dh = divmod(seconds, 60)
    regs.ch, regs.cl = divmod(minutes, 60)
    costs = dos.machine.clock.costs
    dos.machine.clock.charge(units := costs.poll + costs.dos_poll)
    dos.machine.interrupts.only_asked(units)


@INT21.function(0x2D)
def set_time(dos: Dos) -> None:
    regs = dos.regs
    valid = regs.dl < 100 and dos.machine.cmos.set_date(
        hour=regs.ch, minute=regs.cl, second=regs.dh
    )
    if valid:
        hundredths = ((regs.ch * 60 + regs.cl) * 60 + regs.dh) * 100 + regs.dl
        ticks = -(-hundredths * TICKS_PER_DAY // _HUNDREDTHS_PER_DAY)
        dos.memory.set32(TICKS, min(ticks, TICKS_PER_DAY - 1))
    regs.al = 0 if valid else 0xFF


@INT21.function(0x30)
def get_version(dos: Dos) -> None:
    regs = dos.regs
    regs.bh, regs.bl, regs.cx = 0 if regs.al == 1 else _MICROSOFT, 0, 0
    regs.al, regs.ah = dos.version
    dos.version_asked = [instructions_so_far(dos), dos.machine.clock.now]


@INT21.function(0x33, al=0x00)
def get_break_checking(dos: Dos) -> None:
    dos.regs.dl = dos.checks_break


@INT21.function(0x33, al=0x01)
def set_break_checking(dos: Dos) -> None:
    dos.checks_break = bool(dos.regs.dl & 1)


@INT21.function(0x33, al=0x02)
def swap_break_checking(dos: Dos) -> None:
    dos.regs.dl, dos.checks_break = dos.checks_break, bool(dos.regs.dl & 1)


@INT21.function(0x33, al=0x05)
def get_boot_drive(dos: Dos) -> None:
    dos.regs.dl = names.DRIVE_NUMBER


@INT21.function(0x33, al=0x06)
def get_true_version(dos: Dos) -> None:
    dos.regs.bl, dos.regs.bh = dos.version
    dos.regs.dx = 0


@INT21.function(0x2E)
def set_verify_flag(dos: Dos) -> None:
    dos.verifies = bool(dos.regs.al & 1)


@INT21.function(0x54)
def get_verify_flag(dos: Dos) -> None:
    dos.regs.al = dos.verifies


@INT21.function(0x34)
def get_busy_flag_address(dos: Dos) -> None:
    """The flag stays zero, because DOS can be called here at any time."""
    dos.regs.es, dos.regs.bx = layout.DATA, layout.BUSY_FLAG


@INT21.function(0x52)
def get_list_of_lists(dos: Dos) -> None:
    """The list leads to the memory blocks, the drive and NUL. It has no tables of files."""
    if dos.machine.has(Feature.LIST_OF_LISTS):
        disks.write_parameter_block(dos)
        start = struct.pack(
            "<HH3IH", layout.DRIVE_PARAMETERS, layout.DATA, *[disks.NOWHERE] * 3, disks.SECTOR
        )
        rest = struct.pack("<3IxxBB", *[disks.NOWHERE] * 3, names.DRIVE_NUMBER, disks.DRIVE_LETTERS)
        nul = struct.pack("<IH4x8s", disks.NOWHERE, 0x8004, b"NUL     ")
        dos.memory.write(linear(layout.DATA, layout.LIST_OF_LISTS), start + rest + nul)
    dos.regs.es, dos.regs.bx = layout.DATA, layout.LIST_OF_LISTS


@INT21.function(0x5D, al=0x06)
@sets_carry
def get_swappable_data(dos: Dos) -> None:
    """Our swappable area holds only the flags for a critical error and for being busy."""
    regs = dos.regs
    regs.ds, regs.si, regs.cx, regs.dx = layout.DATA, layout.BUSY_FLAG - 1, 2, 2


@INT21.function(0x5D, al=0x0A)
def set_extended_error(dos: Dos) -> None:
    dos.last_error = dos.memory.get16(linear(dos.regs.ds, dos.regs.dx))


@INT21.function(0x5E, al=0x00)
@sets_carry
def get_machine_name(dos: Dos) -> None:
    dos.memory.write(linear(dos.regs.ds, dos.regs.dx), b" " * 15 + b"\0")
    dos.regs.cx = 0  # it has none


@INT21.function(0x18, 0x1D, 0x1E, 0x20)
@INT21.function(0x61, 0x64, 0x6B)
def do_nothing(dos: Dos) -> None:
    """These are left over from CP/M, reserved or for device drivers."""
    dos.regs.al = 0


@INT21.function(0x37, al=0x00)
def get_switch_character(dos: Dos) -> None:
    dos.regs.dl = ord("/")


@INT21.function(0x37, al=0x02)
def get_device_availability(dos: Dos) -> None:
    dos.regs.dl = 0xFF  # a device's name needs no directory before it


@INT21.function(0x59)
def get_extended_error(dos: Dos) -> None:
    regs = dos.regs
    regs.ax = dos.last_error
    regs.bh, regs.bl, regs.ch = _ERROR_DETAILS.get(dos.last_error, _OTHER_ERROR)


# Function 0 asks whether the extension with that number is installed. The others ask after Windows,
# DPMI, a CD-ROM, a task switcher, a disk cache or compressor, KEYB and 4DOS.
INT2F.probes(*(number << 8 for number in range(1, 0x100) if number != 0x12))
INT2F.probes(
    0x160A, 0x1683, 0x1686, 0x1687, 0x150B, 0x4680, 0x4B02, 0x4A10, 0x4A11, 0x4A33, 0xAD80, 0xD44D
)


@INT2F.function(0x12, al=0x00)
def check_for_dos(dos: Dos) -> None:
    dos.regs.al = 0xFF


@INT2F.function(0x4A, al=0x01)
@INT2F.function(0x4A, al=0x02)
def find_no_high_memory(dos: Dos) -> None:
    dos.regs.bx, dos.regs.es, dos.regs.di = 0, 0xFFFF, 0xFFFF


@INT2F.function(0x16, al=0x80)
def give_up_the_time_slice(dos: Dos) -> None:
    dos.machine.interrupts.answer_poll()
