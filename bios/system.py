"""What the processor's own interrupts do when no program handles them, and INT 11h, 12h and 15h."""

from __future__ import annotations

from bios.data_area import EQUIPMENT, MEMORY_KILOBYTES, WAIT_FLAG_POINTER, WAIT_IS_ACTIVE
from emu import rom
from emu.chips.joystick import FULL_TILT, Joystick
from emu.chips.pic import EOI
from emu.clock import NEVER, Turn
from emu.editions import Feature
from emu.interrupts import INT_SIZE
from emu.listeners import Listeners
from emu.machine import Machine
from emu.memory import MEGABYTE, linear
from emu.registers import CARRY, INTERRUPT
from emu.services import Services
from emu.state import Device
from emu.stops import Stop

# Where the routines lie in ROM.
RESET_OFFSET = 0xFFF0
_RETURN_OFFSET, _END_IRQ_OFFSET, _END_SLAVE_IRQ_OFFSET = 0x1080, 0x1090, 0x10A0
_SLEEP_OFFSET, _AWAKE_OFFSET = 0x10C0, 0x10C2  # before and after an STI and a HLT
_IGNORED_VECTORS = (0x01, 0x02, 0x04, 0x1B, 0x1C, 0x4A)
_IBMS_ENTRY_POINTS = {0x08: 0xFEA5, 0x09: 0xE987, 0x10: 0xF065, 0x16: 0xE82E, 0x1A: 0xFE6E}
_JUMP_FAR = b"\xea"
_END_IRQ = bytes.fromhex("50 B020 E620 58 CF")  # PUSH AX, end of interrupt, POP AX, IRET
END_SLAVE_IRQ = bytes.fromhex("50 B020 E6A0 E620 58 CF")
_EQUIPMENT = 0x0027  # 80x25 colour, a mouse, a coprocessor and one floppy drive
_GAME_PORT = 0x1000  # in the equipment
_MODEL_AT = 0xFC
_CONFIGURATION_OFFSET = 0xE6F5
# Its length, the model and its revision. Then: two interrupt controllers, a clock, a call of
# INT 15h/4Fh for each key, and INT 16h/09h.
_CONFIGURATION = bytes((8, 0, _MODEL_AT, 0, 1, 0x70, 0x40, 0, 0, 0))
_BUSY, _UNSUPPORTED_FUNCTION = 0x80, 0x86
# DOSBox counts a wait down at the calendar clock's ticks, by so many microseconds for each.
_DOSBOX_WAIT_RATE, _DOSBOX_WAIT_STEP = 1024, 997
_FAST_RESET, _FAST_A20 = 0x01, 0x02  # at port 92h


class System(Device):
    def __init__(self, machine: Machine) -> None:
        self.machine = machine
        self.regs = machine.regs
        self.handlers_outlive_faults = False
        self.on_breakpoint: Listeners[[]] = Listeners()
        interrupts = machine.interrupts
        machine.memory.set16(EQUIPMENT, _EQUIPMENT)
        machine.memory.set16(MEMORY_KILOBYTES, 640)
        machine.rom.place(RESET_OFFSET, b"\xcd\x19\xeb\xfe\x0001/01/92\0", bytes((_MODEL_AT,)))
        for vector in _IGNORED_VECTORS:
            interrupts.install_code(vector, _RETURN_OFFSET, rom.IRET)
        for vector in (0x0A, 0x0B, 0x0E, 0x0F):
            interrupts.install_code(vector, _END_IRQ_OFFSET, _END_IRQ)
        for vector in range(0x70, 0x78):
            interrupts.install_code(vector, _END_SLAVE_IRQ_OFFSET, END_SLAVE_IRQ)
        for table in INT00, INT03, INT05, INT06, INT0C, INT0D, INT11, INT12, INT15:
            interrupts.install(table, self)
        # STI, HLT, then a look at the time. The end of the wait lies on the guest's stack.
        machine.rom.place(_SLEEP_OFFSET, b"\xfb\xf4", self._wake_or_sleep_on)
        machine.clock.add_alarm("wait", self._wake, Turn.WAKE)
        machine.attach("system", self)
        if machine.has(Feature.GAME_PORT):
            machine.memory.set16(EQUIPMENT, _EQUIPMENT | _GAME_PORT)
        if machine.has(Feature.SYSTEM_SERVICES):
            machine.rom.place(_CONFIGURATION_OFFSET, _CONFIGURATION)
            machine.clock.add_alarm("event", self._end_event_wait, interrupts=True)
        if machine.has(Feature.CONTROLLER_COMMANDS):
            machine.keyboard.board = self
            machine.ports.add(0x92, "system control", self._read_control, self._write_control)
            machine.clock.add_alarm("reset", self._jump_to_reset)

    @property
    def a20(self) -> bool:
        return self.machine.memory.top > MEGABYTE

    def switch_a20(self, on: bool) -> None:
        """The line is wired when the PC is made."""
        if on != self.a20:
            self.machine.report(f"switching A20 {'on' if on else 'off'} is not supported")

    def reset_processor(self) -> None:
        self.machine.clock.set_alarm("reset", self.machine.clock.now)

    def _jump_to_reset(self) -> None:
        self.regs.jump(rom.SEGMENT, RESET_OFFSET)
        self.machine.interrupts.halted = False

    def _read_control(self) -> int:
        return _FAST_A20 if self.a20 else 0

    def _write_control(self, value: int) -> None:
        self.switch_a20(bool(value & _FAST_A20))
        if value & _FAST_RESET:
            self.reset_processor()

    def reset(self) -> None:
        self.machine.clock.cancel_alarm("wait")
        if self.machine.has(Feature.SYSTEM_SERVICES):
            self.cancel_event_wait()

    def cancel_event_wait(self) -> None:
        self.machine.clock.cancel_alarm("event")
        self.machine.memory.set8(WAIT_IS_ACTIVE, 0)

    def _end_event_wait(self) -> None:
        memory = self.machine.memory
        memory.set_bits(linear(*memory.get_pointer(WAIT_FLAG_POINTER)), 0x80, True)
        memory.set8(WAIT_IS_ACTIVE, 0)

    def fault(self, message: str) -> None:
        """A BIOS returns to the instruction for ever, so its author may see only handlers work."""
        machine, regs = self.machine, self.regs
        goes_on = self.handlers_outlive_faults and regs.flags & INTERRUPT
        if goes_on and machine.interrupts.has_hardware_handler():
            regs.ip += INT_SIZE  # a service's report names the instruction before
            machine.report(f"{message}, so from here on only the interrupt handlers run")
            self.sleep_until(NEVER)
        else:
            machine.stop(Stop("fault", message))

    def time_after(self, microseconds: int) -> int:
        clock = self.machine.clock
        if clock.as_in_dosbox and microseconds:
            ticks = -(-microseconds // _DOSBOX_WAIT_STEP)
            return clock.time_of(clock.cycles(_DOSBOX_WAIT_RATE) + ticks, _DOSBOX_WAIT_RATE)
        return clock.now + microseconds * clock.rate // 1_000_000

    def sleep_until(self, time: int) -> None:
        """Have the running service return at `time`, and take interrupts until then."""
        interrupts = self.machine.interrupts
        interrupts.call_far(rom.SEGMENT, _AWAKE_OFFSET)
        interrupts.push(*(time >> shift & 0xFFFF for shift in (48, 32, 16, 0)))

    def _wake_or_sleep_on(self) -> None:
        regs, clock = self.regs, self.machine.clock
        time = int.from_bytes(self.machine.memory.read(linear(regs.ss, regs.sp), 8), "little")
        if clock.now >= time:
            regs.sp += 8
            self.machine.interrupts.return_from_interrupt()
        else:
            regs.ip = _SLEEP_OFFSET
            clock.set_alarm("wait", max(time, clock.now + 2))  # not before the HLT

    def _wake(self) -> None:
        regs, interrupts = self.regs, self.machine.interrupts
        if (regs.cs, regs.ip) == (rom.SEGMENT, _AWAKE_OFFSET):
            interrupts.halted = False
        elif regs.cs == rom.SEGMENT and regs.ip in (_SLEEP_OFFSET, _SLEEP_OFFSET + 1):
            regs.ip = _AWAKE_OFFSET


def add_ibms_entry_points(machine: Machine) -> None:
    """Every BIOS has kept its handlers where IBM's first had them, and programs call them there."""
    for vector, offset in _IBMS_ENTRY_POINTS.items():
        machine.rom.place(offset, _JUMP_FAR + machine.memory.read(vector * 4, 4))


def _fault(vector: int, message: str) -> Services[System]:
    def stop_with_a_fault(system: System) -> None:
        if not _was_an_irq(system.machine, vector):
            system.fault(message)

    table: Services[System] = Services(vector, message, selector=None)
    table.function()(stop_with_a_fault)
    return table


def _was_an_irq(machine: Machine, vector: int) -> bool:
    """IRQ 4 and 5 share their vectors with two faults. If it was the IRQ, send its EOI."""
    if vector < 8 or not machine.has(Feature.SERIAL_PORTS):
        return False
    if machine.pic.master.in_service >> vector - 8 & 1:
        machine.pic.master.write_command(EOI)
        return True
    return machine.interrupts.is_hooked(vector)  # by a handler that ended it and chained here


INT00 = _fault(0x00, "divide error")
INT06 = _fault(0x06, "invalid opcode")
INT0C = _fault(0x0C, "stack fault")
INT0D = _fault(0x0D, "general protection fault")
INT03: Services[System] = Services(0x03, "breakpoint", selector=None)
INT05: Services[System] = Services(0x05, "BOUND range exceeded", selector=None)
INT11: Services[System] = Services(0x11, "equipment", selector=None)
INT12: Services[System] = Services(0x12, "memory size", selector=None)


@INT03.function()
def break_into_the_debugger(system: System) -> None:
    system.on_breakpoint.tell()


@INT05.function()
def stop_at_a_failed_bound(system: System) -> None:
    """A PC would print the screen and come back to the same BOUND, for ever."""
    machine, regs = system.machine, system.regs
    if machine.memory.read(linear(regs.cs, regs.ip - 2), 2) == b"\xcd\x05":
        machine.report("INT 05h (print screen) is not supported", "service")
    else:
        system.fault("BOUND found an index out of range")


@INT11.function()
def get_equipment(system: System) -> None:
    system.regs.ax = system.machine.memory.get16(EQUIPMENT)


@INT12.function()
def get_memory_size(system: System) -> None:
    system.regs.ax = system.machine.memory.get16(MEMORY_KILOBYTES)


def succeed(system: System) -> None:
    system.regs.ah = 0
    system.regs.set_flag(CARRY, False)


def _refuse(system: System) -> None:
    system.regs.ah = _UNSUPPORTED_FUNCTION
    system.regs.set_flag(CARRY, True)


INT15: Services[System] = Services(
    0x15,
    "system",
    absent={
        0x24: "the A20 gate",
        0x53: "power management",
        0x83: "set a flag after a wait",
        0x84: "the joystick",
        0x87: "copy extended memory",
        0x89: "protected mode",
        0xC0: "get the configuration",
        0xC2: "the PS/2 mouse",
        0xE8: "get the memory map",
    },
    refuse=_refuse,
)
# TopView; the A20 gate's state; an outside event; power management; more memory, in
# three ways; the extended data area; an EISA bus.
INT15.probes(0x1022, 0x2402, 0x2403, 0x41, 0x5300, 0x8A, 0xC7, 0xE8, 0xC1, 0xD8)


@INT15.function(0x24, al=0x00)
@INT15.function(0x24, al=0x01)
def switch_a20(system: System) -> None:
    system.switch_a20(bool(system.regs.al))
    if system.a20 == bool(system.regs.al):
        succeed(system)
    else:
        _refuse(system)


@INT15.function(0x4F)
def let_a_key_through(system: System) -> None:
    system.regs.set_flag(CARRY, True)


@INT15.function(0x80, 0x81, 0x82, 0x85, 0x90, 0x91)
def ignore_a_hook_for_multitasking(system: System) -> None:
    succeed(system)


@INT15.function(0x83)
def set_a_flag_after_a_wait(system: System) -> None:
    regs, machine = system.regs, system.machine
    regs.set_flag(CARRY, False)
    if regs.al == 1:
        system.cancel_event_wait()
    elif machine.memory.ram[WAIT_IS_ACTIVE] & 1:
        regs.ah = _BUSY
        regs.set_flag(CARRY, True)
    else:
        machine.memory.set_pointer(WAIT_FLAG_POINTER, regs.es, regs.bx)
        machine.memory.set8(WAIT_IS_ACTIVE, 1)
        machine.clock.set_alarm("event", system.time_after(regs.cx << 16 | regs.dx))


@INT15.function(0x84)
def read_joystick(system: System) -> None:
    """As in DOSBox, an axis goes from 1 to 255, and the carry flag says that there is no stick."""
    regs, joystick = system.regs, system.machine.devices["joystick"]
    assert isinstance(joystick, Joystick)
    regs.set_flag(CARRY, not joystick.plugged_in)
    system.machine.clock.charge_poll()
    if regs.dx == 0:
        regs.ax = joystick.read() & 0xF0
    elif regs.dx == 1:
        places = (0 if tilt is None else 128 + 127 * tilt // FULL_TILT for tilt in joystick.tilts)
        regs.ax, regs.bx, regs.cx, regs.dx = places
    else:
        _refuse(system)


@INT15.function(0x86)
def wait(system: System) -> None:
    regs = system.regs
    regs.set_flag(CARRY, False)
    system.sleep_until(system.time_after(regs.cx << 16 | regs.dx))


@INT15.function(0x88)
def get_extended_memory_size(system: System) -> None:
    system.regs.ax = 0
    system.regs.set_flag(CARRY, False)


@INT15.function(0xC0)
def get_configuration(system: System) -> None:
    regs = system.regs
    regs.ah, regs.es, regs.bx = 0, rom.SEGMENT, _CONFIGURATION_OFFSET
    regs.set_flag(CARRY, False)
