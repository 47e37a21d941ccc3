"""Where QEMU and its SeaBIOS differ from IBM's PC, in ways that a boot disk shows or counts on.

Each was measured on QEMU 7.2. The rest ask the screen's `as_in_qemu`: a tab is a character like any
other, a row that scrolls in is grey on black, VESA's modes scroll too, and in graphics no text is
drawn beyond the right edge.
"""

from __future__ import annotations

import struct
from functools import partial

from bios.bios import Bios
from bios.disk import HARD_DISK, Floppy
from bios.system import INT15 as IBM_INT15
from bios.system import System, succeed
from bios.video import cga, drawing
from bios.video.int10 import INT10 as IBM_INT10
from bios.video.screen import BiosScreen
from bios.video.teletype import Teletype
from emu.machine import Machine
from emu.memory import GRAPHICS, linear
from emu.registers import CARRY
from emu.services import Services
from emu.stops import Stop
from video import vga

_DOS_VECTORS = range(0x20, 0x40)
_STACK = 0x6F00
_POWER_PORTS = 0x604, 0xB004, 0x4004  # ACPI's control word in QEMU, Bochs and VirtualBox
_SLEEP = 0x20  # the bit of its high byte that acts
_POWER_OFF = 3
_USABLE = 1  # in the memory map


def imitate(bios: Bios, floppy: Floppy, as_hard_disk: bool) -> None:
    """Call it when the boot sector is about to run."""
    machine, screen = floppy.machine, bios.video

    def set_registers() -> None:
        machine.regs.ax, machine.regs.sp = 0xAA55, _STACK
        machine.regs.dl = HARD_DISK if as_hard_disk else 0

    set_registers()
    floppy.on_boot.add(set_registers)
    floppy.is_hard_too = floppy.has_extensions = as_hard_disk
    screen.as_in_qemu = True
    _stop_blinking(screen)
    screen.on_mode_set.add(partial(_stop_blinking, screen))
    machine.interrupts.install(INT10, screen)
    for vector in _DOS_VECTORS:
        table: Services[Machine] = Services(vector, "DOS", selector=None)
        table.function()(_do_nothing)
        machine.interrupts.install(table, machine)


def add_late_services(system: System) -> None:
    """What every emulator and late PC has: ways to switch off, and to ask about A20 and memory."""
    machine = system.machine

    def sleep(value: int) -> None:
        if value & _SLEEP:
            machine.stop(Stop("exit"))

    machine.interrupts.install(INT15, system)
    for port in _POWER_PORTS:
        machine.ports.add(port, "power control")
        machine.ports.add(port + 1, "power control", write=sleep)


def _stop_blinking(screen: BiosScreen) -> None:
    """Bit 7 of an attribute always brightens the background."""
    vga.switch(screen.vga.attributes, vga.ATTRIBUTE_MODE, vga.BLINK, False)


def _do_nothing(machine: Machine) -> None:
    machine.report("a boot disk has no DOS or mouse driver, so their interrupts do nothing")


INT10, INT15 = IBM_INT10.copy(), IBM_INT15.copy()


@INT10.function(0x00)
def set_mode(screen: Teletype) -> None:
    regs, mode = screen.regs, screen.regs.al & 0x7F
    drawing.set_mode(screen)
    regs.al = 0x20 if mode > 7 else 0x3F if mode == 6 else 0x30


@INT10.function(0x0B)
def set_cga_colours(screen: Teletype) -> None:
    """In every mode, it sets colour 0 and changes one bit of colours 1 to 3."""
    regs, attributes = screen.regs, screen.vga.attributes
    if regs.bh == 0:
        attributes[0] = cga.colour_number(regs.bl)
    if regs.bh < 2:
        bit = 1 if regs.bh else cga.BRIGHT
        attributes[1:4] = (colour & ~bit | regs.bl & bit for colour in attributes[1:4])


@INT10.function(0x10, al=0x03)
def choose_blinking_or_bright_backgrounds(screen: Teletype) -> None:
    """Nothing ever blinks."""


@INT15.function(0x24, al=0x02)
def get_a20(system: System) -> None:
    system.regs.al = system.a20
    succeed(system)


@INT15.function(0x24, al=0x03)
def get_ways_to_switch_a20(system: System) -> None:
    system.regs.bx = 3  # the keyboard controller, and port 92h
    succeed(system)


@INT15.function(0x53)
def manage_power(system: System) -> None:
    """All but switching off only prepares for that."""
    regs = system.regs
    regs.set_flag(CARRY, False)
    if regs.al == 0:
        regs.ax, regs.bx, regs.cx = 0x0102, 0x504D, 3  # version 1.2, "PM", for 16 and 32 bits
    elif (regs.al, regs.cx) == (7, _POWER_OFF):
        system.machine.stop(Stop("exit"))


@INT15.function(0xE8)
def get_memory_map(system: System) -> None:
    regs = system.regs
    system.machine.report("this PC has no extended memory, though QEMU has")
    regs.set_flag(CARRY, regs.al not in (0x01, 0x20))
    if regs.al == 0x01:
        regs.ax = regs.bx = regs.cx = regs.dx = 0
    elif regs.al == 0x20:
        entry = struct.pack("<QQI", 0, GRAPHICS.start, _USABLE)
        system.machine.memory.write(linear(regs.es, regs.di), entry)
        regs.eax, regs.ebx, regs.ecx = regs.edx, 0, len(entry)
