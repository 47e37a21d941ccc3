"""Memory blocks, and loading, running and ending programs."""

from __future__ import annotations

from dos import layout
from dos.arena import FREE, LAST_FIT
from dos.dos import Dos
from dos.errors import (
    INVALID_FORMAT,
    INVALID_FUNCTION,
    NOT_ENOUGH_MEMORY,
    DosError,
    LoadError,
)
from dos.executable import LARGEST_FILE, Executable, paragraphs
from dos.processes import BY_CTRL_C, LONGEST_TAIL, RESIDENT, Start
from dos.services.tables import INT20, INT21, INT22, INT23, INT24, INT27, sets_carry
from emu import rom
from emu.editions import Feature
from emu.memory import linear
from emu.stops import Stop

_LEAST_RESIDENT = 6  # paragraphs
_FAIL = 3
_LAST_CPM_FUNCTION, _NULL_FUNCTION = 0x24, 0x18
_SOON = 15  # instructions
# Offsets in the parameter block of function 4Bh.
_ENVIRONMENT, _TAIL, _FCBS, _STACK, _ENTRY = 0x00, 0x02, (0x06, 0x0A), 0x0E, 0x12


@INT20.function()
@INT21.function(0x00)
def end_program(dos: Dos) -> None:
    """DOS takes CS for the prefix here, and DEBUG relies on it."""
    if dos.memory.read(dos.regs.cs << 4, 2) == layout.PSP_START:
        dos.processes.current = dos.regs.cs
    _end(dos, 0)


@INT21.function(0x4C)
def end_with_return_code(dos: Dos) -> None:
    _end(dos, dos.regs.al)


def _end(dos: Dos, code: int) -> None:
    if dos.version_asked:
        instruction, time = dos.version_asked
        if instructions_so_far(dos) - instruction < _SOON and dos.console.last_message > time:
            major, minor = dos.version
            dos.machine.report(
                f"the program ended as soon as it learnt that this is DOS {major}.{minor:02};"
                " --dos-version gives it another"
            )
    dos.processes.end(code)


def instructions_so_far(dos: Dos) -> int:
    return dos.machine.cpu.instruction_number


@INT22.function()
def end_the_run(dos: Dos) -> None:
    dos.machine.stop(Stop("exit", code=dos.processes.result & 0xFF))


@INT23.function()
def end_by_ctrl_c(dos: Dos) -> None:
    dos.processes.end(0, BY_CTRL_C)


@INT24.function()
def fail_the_call(dos: Dos) -> None:
    dos.regs.al = _FAIL


@INT21.function(0x31)
def stay_resident(dos: Dos) -> None:
    _keep(dos, dos.regs.dx, dos.regs.al)


@INT27.function()
def keep_bytes_resident(dos: Dos) -> None:
    _keep(dos, paragraphs(dos.regs.dx), 0)


def _keep(dos: Dos, size: int, code: int) -> None:
    psp = dos.processes.current
    try:
        size = dos.arena.resize(psp, max(size, _LEAST_RESIDENT))
    except DosError:
        dos.processes.end(code)
    else:
        dos.memory.set16(linear(psp, layout.PSP_MEMORY_END), psp + size)
        dos.processes.end(code, RESIDENT)


@INT21.function(0x4D)
@sets_carry
def get_return_code(dos: Dos) -> None:
    dos.regs.ax, dos.processes.result = dos.processes.result, 0


@INT21.function(0x48)
@sets_carry
def allocate_memory(dos: Dos) -> None:
    regs = dos.regs
    try:
        regs.ax = dos.arena.allocate(regs.bx, dos.processes.current)
    except DosError:
        regs.bx = dos.arena.largest()
        raise


@INT21.function(0x49)
@sets_carry
def free_memory(dos: Dos) -> None:
    dos.arena.give(dos.regs.es, FREE)


@INT21.function(0x4A)
@sets_carry
def resize_memory(dos: Dos) -> None:
    regs = dos.regs
    wanted, regs.bx = regs.bx, dos.arena.resize(regs.es, regs.bx)
    if regs.bx < wanted:
        raise DosError(NOT_ENOUGH_MEMORY)
    dos.arena.give(regs.es, dos.processes.current)
    regs.ax = regs.es


@INT21.function(0x58)
@sets_carry
def allocation_strategy(dos: Dos) -> None:
    regs = dos.regs
    if regs.al == 0:
        regs.ax = dos.arena.strategy
    elif regs.al == 1 and regs.bx & ~0xC0 <= LAST_FIT:
        dos.arena.strategy = regs.bx
    elif regs.al == 2:
        regs.al = 0  # no upper memory is linked
    else:
        raise DosError(INVALID_FUNCTION)


def _read_program(dos: Dos) -> Executable:
    drive, path = dos.drive, dos.path_at(dos.regs.ds, dos.regs.dx)
    data = drive.read_all(path, LARGEST_FILE)
    try:
        return Executable(data, drive.full_name(path))
    except LoadError as error:
        dos.machine.report(str(error))
        raise DosError(INVALID_FORMAT) from None


def _load_child(dos: Dos) -> Start:
    regs, memory = dos.regs, dos.memory
    program, block = _read_program(dos), linear(regs.es, regs.bx)
    tail = linear(*memory.get_pointer(block + _TAIL))
    dos.processes.suspend()
    start = dos.processes.load(
        program,
        memory.read(tail + 1, min(memory.get8(tail), LONGEST_TAIL)),
        [memory.read(linear(*memory.get_pointer(block + each)), 12) for each in _FCBS],
        memory.get16(block + _ENVIRONMENT),
    )
    dos.machine.interrupts.set_vector(0x22, regs.cs, regs.ip)
    dos.processes.note_exit_vectors(start.psp)
    return start


@INT21.function(0x4B, al=0x00)
@sets_carry
def run_program(dos: Dos) -> None:
    dos.processes.enter(_load_child(dos))


@INT21.function(0x4B, al=0x01)
@sets_carry
def load_program(dos: Dos) -> None:
    start, block = _load_child(dos), linear(dos.regs.es, dos.regs.bx)
    ss, sp = start.stack
    dos.memory.set16(linear(ss, sp - 2), start.bad_drives)  # for the debugger to pop into AX
    dos.memory.set_pointer(block + _STACK, ss, sp - 2)
    dos.memory.set_pointer(block + _ENTRY, *start.entry)


@INT21.function(0x4B, al=0x03)
@sets_carry
def load_overlay(dos: Dos) -> None:
    relocation, segment = dos.memory.get_pointer(linear(dos.regs.es, dos.regs.bx))
    dos.memory.write(segment << 4, _read_program(dos).relocated(relocation))
    if dos.machine.has(Feature.OVERLAY_CLEARS_AX):
        dos.regs.ax = 0  # undocumented


@INT21.function(0x4B, al=0x05)
@sets_carry
def announce_a_program_loaded_by_hand(dos: Dos) -> None:
    """DOS wants to know only for SETVER and the A20 gate."""
    dos.regs.ax = 0


def install_cpm_entry(dos: Dos) -> None:
    """CALL 5, with the function in CL, comes here by way of the far call in the prefix."""
    regs, interrupts = dos.regs, dos.machine.interrupts

    def translate() -> None:
        _, segment, offset = interrupts.pop(), interrupts.pop(), interrupts.pop()
        interrupts.push(segment, offset)
        regs.ah = regs.cl if regs.cl <= _LAST_CPM_FUNCTION else _NULL_FUNCTION

    onwards = b"\xea" + (rom.SEGMENT << 16 | layout.CPM_ENTRY + 5).to_bytes(4, "little")  # JMP FAR
    dos.machine.rom.place(layout.CPM_ENTRY, onwards, translate, b"\xcd\x21\xcb")  # INT 21h, RETF


@INT21.function(0x26)
def copy_program_prefix(dos: Dos) -> None:
    psp, memory = dos.regs.dx, dos.memory
    memory.write(psp << 4, memory.read(dos.processes.current << 4, layout.PSP_SIZE))
    dos.processes.note_exit_vectors(psp)
    dos.files.make_handle_table(psp)
    dos.files.pass_on_handles(psp)


@INT21.function(0x55)
def make_child_prefix(dos: Dos) -> None:
    psp, processes = dos.regs.dx, dos.processes
    copy_program_prefix(dos)
    dos.memory.set16(linear(psp, layout.PSP_MEMORY_END), dos.regs.si)
    dos.memory.set16(linear(psp, layout.PSP_PARENT), processes.current)
    processes.suspend()
    processes.current = psp


@INT21.function(0x50)
def set_current_process(dos: Dos) -> None:
    dos.processes.current = dos.regs.bx


@INT21.function(0x51, 0x62)
def get_current_process(dos: Dos) -> None:
    dos.regs.bx = dos.processes.current
