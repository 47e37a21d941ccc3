"""The tables of DOS's interrupts, and the way that its functions report failure."""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps

from dos.dos import Dos
from dos.errors import INVALID_FUNCTION, DosError
from emu.registers import CARRY
from emu.services import Services

_FUNCTIONS_WITH_CARRY = range(0x38, 0x6D)
_RARER_MODULES = [
    f"dos.services.{name}"
    for name in ("control_blocks", "country", "directories", "disks", "handles", "system")
]


def fail(dos: Dos, code: int) -> None:
    dos.regs.ax = dos.last_error = code
    dos.regs.set_flag(CARRY, True)


def sets_carry(service: Callable[[Dos], None]) -> Callable[[Dos], None]:
    """For a function that answers with the carry flag, and after a DosError with its code."""

    @wraps(service)
    def guarded(dos: Dos) -> None:
        dos.regs.set_flag(CARRY, False)
        try:
            service(dos)
        except DosError as error:
            fail(dos, error.code)

    return guarded


def _refuse(dos: Dos) -> None:
    if dos.regs.ah in _FUNCTIONS_WITH_CARRY:
        fail(dos, INVALID_FUNCTION)
    else:
        dos.regs.al = 0


def _lack_sectors(dos: Dos) -> None:
    """These two leave the caller's flags on the stack, which it then pops."""
    dos.machine.interrupts.push(dos.regs.flags)
    dos.regs.ax = 0x8002  # the drive is not ready
    dos.regs.set_flag(CARRY, True)


INT20: Services[Dos] = Services(0x20, "end the program", selector=None)
INT21: Services[Dos] = Services(
    0x21,
    "DOS",
    absent={
        0x03: "read the serial port",
        0x04: "write to the serial port",
        0x05: "write to the printer",
        0x1F: "get the drive parameter block",
        0x32: "get a drive parameter block",
        0x44: "device control",
        0x4B: "load a program",
        0x53: "make a drive parameter block",
        0x5C: "lock part of a file",
        0x5D: "file sharing",
        0x5E: "network",
        0x5F: "network redirection",
        0x65: "extended country information",
        0x69: "disk serial number",
        0x71: "Windows 95 long file names",
        0x73: "FAT32",
    },
    refuse=_refuse,
    more_in=_RARER_MODULES,
)
INT21.probes(
    *(0x3303, 0x3304, 0x3701, 0x3703, 0x6301, 0x6302),  # settings that DOS 5 has no use for
    *(0x4402, 0x4403, 0x4404, 0x4405, 0x440C, 0x4410, 0x4411),  # what else a device can do
    *(0x33FC, 0x33FF, 0x4412, 0x4451, 0x4452),  # FreeDOS, DR DOS and Concurrent DOS
    *(0x5C, 0x5E02, 0x5E03, 0x5F00, 0x5F02, 0x5F05),  # SHARE and a network
    *(0x70, 0x71, 0x72, 0x73),  # Windows 95
    *(0xB6, 0xDC, 0xE3, 0xE4, 0xEA, 0xEE, 0xEF),  # NetWare and DoubleDOS
)
INT22: Services[Dos] = Services(0x22, "return to the parent", selector=None)
INT23: Services[Dos] = Services(0x23, "Ctrl-C", selector=None)
INT24: Services[Dos] = Services(0x24, "critical error", selector=None)
INT25: Services[Dos] = Services(0x25, "absolute disk read", selector=None, refuse=_lack_sectors)
INT26: Services[Dos] = Services(0x26, "absolute disk write", selector=None, refuse=_lack_sectors)
INT27: Services[Dos] = Services(0x27, "stay resident", selector=None)
INT29: Services[Dos] = Services(0x29, "fast console output", selector=None)
INT2F: Services[Dos] = Services(0x2F, "multiplex", more_in=_RARER_MODULES)
ALL = (INT20, INT21, INT22, INT23, INT24, INT25, INT26, INT27, INT29, INT2F)
