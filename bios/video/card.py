"""The VGA, plugged into a machine's ports, memory and clock."""

from __future__ import annotations

from bios.video.planar import PlanarTables
from bios.video.status import StatusPort
from emu.clock import Turn
from emu.machine import Machine
from emu.memory import GRAPHICS, GraphicsAdapter
from emu.state import Device, State
from video import vga
from video.planes import Planes
from video.super_vga import Shape

_WORTH_A_BURST = 32  # elements; leaving the processor and coming back costs about as much


class VgaCard(Device):
    """Text, CGA and mode 13h memory are the machine's own RAM. Only the planes are kept apart."""

    def __init__(self, machine: Machine) -> None:
        self.registers = registers = vga.Vga(self._sequencer_changed, self._graphics_changed)
        self.planes = Planes(registers.sequencer, registers.graphics)
        self._machine = machine
        self._tables = PlanarTables(machine, registers, self.planes, _WORTH_A_BURST)
        self._was_chained = False
        self.planes.on_long_run = self._consider_burst
        machine.clock.add_alarm("burst", self._burst, Turn.BURST)
        status = StatusPort(machine, registers)
        for port, (name, read, write) in registers.ports().items():
            machine.ports.add(port, f"VGA {name}", read, write)
        for port in 0x3BA, 0x3DA:
            machine.ports.add(port, "VGA status: retrace", status.read, registers.write_feature)
        machine.attach("vga", self)
        machine.attach("retrace", status)

    def _consider_burst(self) -> None:
        machine = self._machine
        machine.cpu.position()  # brings the registers up to date
        if machine.regs.cx >= _WORTH_A_BURST:
            machine.clock.set_alarm("burst", machine.clock.now)

    def _burst(self) -> None:
        from bios.video.bursts import continue_instruction

        continue_instruction(self._machine, self.planes, self._machine.clock.next_interrupt)

    def _sequencer_changed(self, index: int) -> None:
        self.planes.rule = None
        if index == vga.MEMORY_MODE:
            self.remap()

    def _graphics_changed(self, index: int) -> None:
        self.planes.rule = None
        if index == vga.MEMORY_MAP:
            self.remap()

    def remap(self) -> None:
        """Put at A000:0000 what the registers now ask for, and carry the picture over."""
        memory, chained = self._machine.memory, self.registers.chained
        if self._was_chained and not chained:
            self.planes.store_chained_view(bytes(memory.ram[GRAPHICS.start : GRAPHICS.stop]))
        self._plug_in()
        if chained and not self._was_chained:
            memory.write(GRAPHICS.start, self.planes.chained_view())
        self._was_chained = chained

    def _plug_in(self) -> None:
        self.planes.rule = None
        planes, clock = self.planes, self._machine.clock
        cost = clock.costs.planar_store
        adapter = GraphicsAdapter(planes.read, planes.write, clock.charge, cost, self._tables)
        self._machine.cpu.map_graphics(adapter if self.registers.planar else None)

    def extend(self, shape: Shape) -> None:
        """Show a Super VGA's picture. The registers are those of mode 12h or 13h by now."""
        self.registers.extended.enter(shape, self._window(shape))
        self.forget_code()

    def _window(self, shape: Shape) -> memoryview:
        if shape.bits == 4:
            return memoryview(self.planes.memory)
        return self._machine.memory.view[GRAPHICS.start : GRAPHICS.stop]

    def select_bank(self, bank: int) -> None:
        self.registers.extended.switch_to(bank)
        self.forget_code()

    def forget_code(self) -> None:
        """Drop code translated from the window, where a program that went astray may be running."""
        memory = self._machine.memory
        if memory.has_stray_code:
            memory.on_code_changed(GRAPHICS.start, GRAPHICS.stop)

    def save(self) -> State:
        return {
            "registers": self.registers.save(),
            "planes": self.planes.save(),
            "extended": self.registers.extended.save(),
        }

    def restore(self, state: State) -> None:
        self.registers.restore(state["registers"])
        self.planes.restore(state["planes"])
        extended = self.registers.extended
        extended.restore(state["extended"])
        if extended.shape:
            extended.window = self._window(extended.shape)
        self._was_chained = self.registers.chained
        self._plug_in()
