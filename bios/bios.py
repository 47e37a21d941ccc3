"""The parts of the BIOS, installed in a machine."""

from __future__ import annotations

from bios import timer
from bios.alarm import AlarmClock
from bios.break_key import BreakKey
from bios.keyboard import Keyboard
from bios.mouse import INT33, Mouse
from bios.printer import PrinterServices
from bios.ps2_mouse import Ps2Mouse
from bios.serial import Serial
from bios.system import System
from bios.video import Video
from bios.video.card import VgaCard
from emu.editions import Feature
from emu.machine import Machine


class Bios:
    def __init__(self, machine: Machine, card: VgaCard) -> None:
        self.system = System(machine)
        self.printer = PrinterServices(machine)
        if machine.has(Feature.SERIAL_PORTS):
            Serial(machine)
        timer.install(machine)
        self.keyboard = Keyboard(machine)
        BreakKey(machine)
        self.video = Video(machine, card, self.system)
        self.mouse = Mouse(machine, self.video)
        machine.interrupts.install(INT33, self.mouse)
        if machine.has(Feature.ALARM_CLOCK):
            AlarmClock(machine)
        if machine.has(Feature.PS2_MOUSE):
            Ps2Mouse(machine, self.video)
