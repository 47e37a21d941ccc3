"""The engine with its registers and its running slice: what the parts of the processor share."""

from __future__ import annotations

import ctypes
from collections.abc import Callable
from typing import Any, Literal

from emu.engine import opcodes, unicorn
from emu.engine.internals import HiddenState, Progress
from emu.engine.pages import Pages
from emu.engine.steplog import Timed
from emu.listeners import Listeners
from emu.memory import SIZE, Memory, linear
from emu.registers import ALL, ALWAYS_SET, GENERAL, Registers

Outcome = Literal[
    "ran", "halted", "stopped", "invalid opcode", "bad address", "protected mode", "stuck"
]

_GENERAL_BYTES = 4 * len(GENERAL)
_MOST_FALSE_STARTS = 1000  # of one instruction. Each page that it touches costs one.


class Core:
    """`regs` is a copy of the engine's registers, which is moved both ways in single calls."""

    clock: Timed
    write_port: Callable[[int, int, int], None]

    def __init__(self, memory: Memory) -> None:
        self.memory = memory
        self.regs = Registers()
        self.executed = 0  # instructions finished in earlier slices
        self.effort = 0  # see `effort.py`
        self.engine = engine = unicorn.Engine()
        self._pages = Pages(
            engine, memory, self.abandon, lambda: self.progress.begun.value == 1, self._must_go_on
        )
        self.forget_code = self._pages.forget_code
        self.progress = Progress(engine, memory.ram)
        self.hidden = HiddenState(engine)
        self.translated_cost = 0  # a guess at the host bytes of all translated code
        self.on_all_code_forgotten: Listeners[[]] = Listeners()
        # Told the address of an instruction that was begun, and is to begin again.
        self.on_turned_back: Listeners[[int]] = Listeners()
        memory.on_code_changed = self.forget_code

        self.slots = (ctypes.c_char * ctypes.sizeof(self.regs)).from_buffer(self.regs)
        slots = ctypes.addressof(self.regs)
        self.read_registers = engine.register_transfer(ALL, slots, write=False)
        self._write_registers = engine.register_transfer(ALL, slots, write=True)
        self._write_general = engine.register_transfer(GENERAL, slots, write=True)
        self.in_engine = b""  # `regs` as the engine has them
        self.regs.flags = ALWAYS_SET

        self.is_restarting = False  # in the last instruction of the slice
        self._false_starts = 0, 0  # the number of an instruction, and how many it has had
        self._outcome: Outcome | None = None
        self._error: BaseException | None = None
        self._chores: list[Callable[[], object]] = []  # what is unsafe while the engine runs

    def close(self) -> None:
        """Whoever holds `progress` must not be left pointing into the freed engine."""
        self.progress.begun, self.progress.limit = ctypes.c_size_t(), ctypes.c_size_t()
        self.memory.on_code_changed = lambda start, end: None
        self.engine.close()

    def _must_go_on(self) -> bool:
        """To start such an instruction again would repeat its stores. It can go on with no harm."""
        if self.is_restarting:
            return True  # it is alone in its block, and may have overwritten its own bytes
        place = linear(*self.position()) % self.memory.top
        if is_in_parts := bool(opcodes.STORES_IN_PARTS.match(self.memory.ram, place)):
            self.hidden.repair_flags()
        return is_in_parts

    def guard(self, function: Callable[..., Any]) -> Callable[..., Any]:
        """Adapt `function` to a C callback, in which an exception would be lost."""

        def callback(*arguments: Any) -> Any:
            try:
                return function(*arguments[1:-1])
            except BaseException as error:
                self.abandon(error)
                return 0

        return callback

    def abandon(self, error: BaseException) -> None:
        """End the slice, and have `run` raise the error that a callback met."""
        self._error = self._error or error
        self.end_slice()

    def load_registers(self) -> Registers:
        self.read_registers()
        self.in_engine = self.slots.raw
        return self.regs

    def position(self) -> tuple[int, int]:
        """Return CS and IP, also from a port or a watcher. This brings `regs` up to date."""
        stale = self.progress.begun.value and self.slots.raw == self.in_engine
        regs = self.load_registers() if stale else self.regs
        return regs.cs, regs.ip

    def code_at(self, address: int) -> bytes:
        """As many bytes as an instruction can have."""
        ram, top = self.memory.ram, self.memory.top
        code = bytes(ram[address : min(top, address + opcodes.LONGEST_INSTRUCTION)])
        wrapped = max(0, address - top)
        return code + ram[wrapped : wrapped + opcodes.LONGEST_INSTRUCTION - len(code)]

    def store_registers(self) -> None:
        wanted = self.slots.raw
        if wanted[_GENERAL_BYTES:] != self.in_engine[_GENERAL_BYTES:]:
            self._write_registers()
        elif wanted != self.in_engine:
            self._write_general()  # writing IP would make the engine start its loop anew
        self.in_engine = wanted

    def end_slice(self) -> None:
        """Make `run` return once the current instruction is done. Safe in a signal handler."""
        self.progress.limit.value = min(self.progress.limit.value, self.progress.begun.value)

    def take_back(self, size: int) -> None:
        """Cancel the INT that is running, and end the slice as if it had not begun."""
        self.regs.ip -= size
        self.progress.begun.value -= 1
        self.on_turned_back.tell((self.regs.cs << 4) + self.regs.ip)
        self.end_slice()

    def leave(self, outcome: Outcome) -> None:
        """End the slice before the next instruction begins."""
        self._outcome = outcome
        self.engine.stop()

    def is_stuck(self) -> bool:
        """Count a start that came to nothing, and say whether this instruction has had too many."""
        number, starts = self._false_starts
        current = self.executed + self.progress.begun.value
        starts = starts + 1 if number == current else 1
        self._false_starts = current, starts % _MOST_FALSE_STARTS
        return starts == _MOST_FALSE_STARTS

    def later(self, chore: Callable[[], object]) -> None:
        """Have something done between this slice and the next."""
        self._chores.append(chore)
        self.end_slice()

    def forget_byte(self, address: int) -> None:
        """Forget the code at an address, and at the one that wraps round to it."""
        for place in range(address, SIZE, self.memory.top):
            self.forget_code(place, place + 1)

    def forget_all_code(self) -> None:
        self.translated_cost = 0
        self.later(self.engine.forget_all_blocks)
        self.later(self.on_all_code_forgotten.tell)
