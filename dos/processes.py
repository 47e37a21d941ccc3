"""Starting and ending programs. What belongs to one is in its program segment prefix (PSP)."""

from __future__ import annotations

import struct
from collections.abc import Callable

from dos import layout, names
from dos.arena import FREE, Arena
from dos.errors import INVALID_ENVIRONMENT, NOT_ENOUGH_MEMORY, DosError
from dos.executable import Executable, paragraphs
from dos.files import Files
from emu import rom
from emu.editions import Feature
from emu.listeners import Listeners
from emu.machine import Machine
from emu.memory import linear
from emu.registers import CARRY, INTERRUPT
from emu.state import Device
from emu.stops import Stop

NORMAL, BY_CTRL_C, RESIDENT = 0, 1, 3
LONGEST_TAIL = 126
_VARIABLES = b"COMSPEC=C:\\COMMAND.COM\0PATH=C:\\\0PROMPT=$P$G\0"
_BLASTER = b"BLASTER=A220 I7 D1 T3\0"

_EXIT_VECTORS, _EXIT_VECTORS_SIZE = 0x22 * 4, 12
_PSP_PARAGRAPHS = layout.PSP_SIZE >> 4
_LEAST_ENVIRONMENT, _LONGEST_ENVIRONMENT = 0x10, 0x8000  # paragraphs; bytes
_KEPT_FOR_THE_PARENT = ("ax", "bx", "cx", "dx", "si", "di", "bp", "ds", "es", "flags")
_FRAME = "<10H"


class Start:
    """A loaded program, and where it begins."""

    def __init__(self, psp: int, base: int, entry: tuple[int, int], stack: tuple[int, int]) -> None:
        self.psp, self.base, self.entry, self.stack = psp, base, entry, stack
        self.bad_drives = 0  # for AX: FFh in each half whose FCB names a drive that is not there


def fcbs_from(tail: bytes) -> list[bytes]:
    """The first two arguments, as the command interpreter hands them over."""
    words = tail.translate(bytes.maketrans(b",;=", b"   ")).split()
    return [
        names.parse_into_fcb(word, b"\0" + names.BLANK_FCB_NAME)[0]
        for word in (*words, b"", b"")[:2]
    ]


class Processes(Device):
    STATE = ("current", "top", "result", "transfer_area")

    def __init__(
        self, machine: Machine, arena: Arena, files: Files, version: Callable[[], tuple[int, int]]
    ) -> None:
        self.top = 0  # the program whose end is the end of the run
        self.result = 0  # how the last program ended in the high byte, and its return code
        self.transfer_area = [layout.SHELL, layout.PSP_TAIL]
        self.on_end: Listeners[[]] = Listeners()
        self._machine = machine
        self._memory = machine.memory
        self._regs = machine.regs
        self._arena = arena
        self._files = files
        self._version = version

    @property
    def current(self) -> int:
        """The segment of the running program's PSP."""
        return self._files.psp

    @current.setter
    def current(self, psp: int) -> None:
        self._files.psp = psp

    def make_shell(self) -> None:
        self.switch_to(layout.SHELL)
        self.make_prefix(layout.SHELL, layout.SHELL_END, layout.SHELL_ENVIRONMENT)
        variables = _VARIABLES
        if self._machine.has(Feature.SOUND_CARDS):
            variables += _BLASTER
        self._memory.write(layout.SHELL_ENVIRONMENT << 4, variables + b"\0")
        stack = linear(layout.SHELL, layout.PSP_STACK)
        self._memory.set_pointer(stack, layout.SHELL_END - 0x10, 0)
        self._arena.set_name(layout.SHELL, b"COMMAND")
        self._files.open_standard_handles()

    def switch_to(self, psp: int) -> None:
        self.current = psp
        self.transfer_area = [psp, layout.PSP_TAIL]

    def word(self, offset: int) -> int:
        return self._memory.get16(linear(self.current, offset))

    def make_prefix(self, psp: int, memory_end: int, environment: int) -> None:
        """A child of the current process, with no handles yet."""
        prefix = bytearray(layout.PSP_SIZE)
        prefix[:2] = layout.PSP_START
        prefix[layout.PSP_DISPATCHER : layout.PSP_DISPATCHER + 3] = b"\xcd\x21\xcb"
        prefix[layout.PSP_TAIL + 1] = ord("\r")
        struct.pack_into("<H", prefix, layout.PSP_MEMORY_END, memory_end)
        # Programs that came from CP/M read the room in their segment here.
        room = min(memory_end - psp << 4, 0xFEF0) & 0xFFFF
        struct.pack_into("<H", prefix, layout.PSP_CPM_CALL + 1, room)
        if self._machine.has(Feature.FULL_PSP):
            # That word is also the offset of their far call to DOS.
            segment = linear(rom.SEGMENT, layout.CPM_ENTRY) - room >> 4
            struct.pack_into("<BHH", prefix, layout.PSP_CPM_CALL, 0x9A, room, segment)
            struct.pack_into("<i", prefix, layout.PSP_PREVIOUS, -1)
            struct.pack_into("<BB", prefix, layout.PSP_VERSION, *self._version())
        struct.pack_into("<H", prefix, layout.PSP_PARENT, self.current)
        struct.pack_into("<H", prefix, layout.PSP_ENVIRONMENT, environment)
        self._memory.write(psp << 4, prefix)
        self.note_exit_vectors(psp)
        self._files.make_handle_table(psp)

    def note_exit_vectors(self, psp: int) -> None:
        vectors = self._memory.read(_EXIT_VECTORS, _EXIT_VECTORS_SIZE)
        self._memory.write(linear(psp, layout.PSP_VECTORS), vectors)

    def load(
        self, program: Executable, tail: bytes, fcbs: list[bytes], environment: int = 0
    ) -> Start:
        """Put a program in memory as a child of the current process, and make it current."""
        arena = self._arena
        environment = self._copy_environment(environment, program.name)
        try:
            psp, size = self._allocate(program)
        except DosError:
            arena.give(environment, FREE)
            raise
        arena.give(environment, psp)
        arena.give(psp, psp)
        arena.set_name(psp, names.encode(program.name.rpartition("\\")[2].partition(".")[0]))
        self.make_prefix(psp, psp + size, environment)
        self._files.pass_on_handles(psp)
        start = self._place(program, psp, size)
        self._memory.write(linear(psp, layout.PSP_TAIL), bytes((len(tail),)) + tail + b"\r")
        for index, fcb in enumerate(fcbs):
            self._memory.write(linear(psp, layout.PSP_FCBS[index]), fcb)
            if fcb[0] not in (0, names.DRIVE_NUMBER):
                start.bad_drives |= 0xFF << 8 * index
        self.switch_to(psp)
        return start

    def _copy_environment(self, segment: int, program_path: str) -> int:
        segment = segment or self.word(layout.PSP_ENVIRONMENT)
        whole = self._memory.read(segment << 4, _LONGEST_ENVIRONMENT) if segment else b"\0\0"
        variables, found, _ = whole.partition(b"\0\0")
        if not found:
            raise DosError(INVALID_ENVIRONMENT)
        block = variables + b"\0\0\1\0" + names.encode(program_path) + b"\0"
        size = max(paragraphs(len(block)), _LEAST_ENVIRONMENT)
        copy = self._arena.allocate(size, self.current or layout.SHELL)
        self._memory.write(copy << 4, block)
        return copy

    def _allocate(self, program: Executable) -> tuple[int, int]:
        arena = self._arena
        least = _PSP_PARAGRAPHS + program.size + program.least_extra
        most = _PSP_PARAGRAPHS + program.size + (program.most_extra or 0xFFFF)
        size = min(max(least, most), arena.largest())
        if size < least:
            raise DosError(NOT_ENOUGH_MEMORY)
        return arena.allocate(size, self.current), size

    def _place(self, program: Executable, psp: int, size: int) -> Start:
        base = psp + _PSP_PARAGRAPHS
        if program.least_extra == program.most_extra == 0:  # the linker's /HIGH
            base = psp + size - program.size
        self._memory.write(base << 4, program.relocated(base))
        if program.is_exe:
            (cs, ip), (ss, sp) = program.entry, program.stack
            return Start(psp, base, (base + cs & 0xFFFF, ip), (base + ss & 0xFFFF, sp))
        top_of_stack = min(size << 4, 0x10000) - 2
        self._memory.set16(linear(psp, top_of_stack), 0)
        return Start(psp, psp, (psp, layout.PSP_SIZE), (psp, top_of_stack))

    def enter(self, start: Start) -> None:
        """Set the registers as MS-DOS 5 leaves them; small programs rely on every one."""
        regs = self._regs
        regs.jump(*start.entry)
        regs.ss, regs.esp = start.stack
        regs.eax = regs.ebx = start.bad_drives
        regs.ecx, regs.ebp, regs.esi, regs.edi = 0x00FF, 0x091C, regs.ip, regs.sp
        regs.edx = regs.ds = regs.es = start.psp
        regs.fs = regs.gs = 0
        regs.eflags = INTERRUPT | 2

    def suspend(self) -> None:
        """Keep the caller's registers under its stack, for when its child ends."""
        regs = self._regs
        frame = struct.pack(_FRAME, *(getattr(regs, name) for name in _KEPT_FOR_THE_PARENT))
        offset = regs.sp - len(frame) & 0xFFFF
        self._memory.write(linear(regs.ss, offset), frame)
        self._memory.set_pointer(linear(self.current, layout.PSP_STACK), regs.ss, offset)

    def _resume(self) -> None:
        regs = self._regs
        regs.ss, offset = self._memory.get_pointer(linear(self.current, layout.PSP_STACK))
        frame = self._memory.read(linear(regs.ss, offset), struct.calcsize(_FRAME))
        for name, value in zip(_KEPT_FOR_THE_PARENT, struct.unpack(_FRAME, frame), strict=True):
            setattr(regs, name, value)
        regs.sp = offset + len(frame)
        regs.flags = regs.flags & ~CARRY | 2
        regs.jump(*self._machine.interrupts.get_vector(0x22))

    def end(self, code: int, how: int = NORMAL) -> None:
        """End the current process. After the top one, the registers stay as they are."""
        psp = self.current
        self.result = how << 8 | code
        self.on_end.tell()
        returns_to_rom = self.word(layout.PSP_VECTORS + 2) == rom.SEGMENT
        is_top = psp in (self.top, layout.SHELL) or (
            returns_to_rom and self.word(layout.PSP_PARENT) == layout.SHELL
        )
        parent = layout.SHELL if is_top else self.word(layout.PSP_PARENT)
        if how != RESIDENT and psp != parent:
            self._files.close_all()
            try:
                self._arena.free_all_of(psp)
            except DosError:
                if not is_top:
                    self._machine.stop(Stop("fault", "the chain of memory blocks was overwritten"))
        if is_top:
            self.switch_to(layout.SHELL)
            interrupted = Stop("break", "stopped by Ctrl+C")
            self._machine.stop(interrupted if how == BY_CTRL_C else Stop("exit", code=code))
        else:
            vectors = self._memory.read(linear(psp, layout.PSP_VECTORS), _EXIT_VECTORS_SIZE)
            self._memory.write(_EXIT_VECTORS, vectors)
            self.switch_to(parent)
            self._resume()
