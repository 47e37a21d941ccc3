"""Notices an instruction that the engine starts again, and undoes what its first start stored.

That happens when an instruction stores into the block that is running. The engine gives the block
up, and translates the instruction alone. It would then be counted twice.
"""

from __future__ import annotations

from collections.abc import Iterator

from emu.engine import opcodes, split_stores
from emu.engine.core import Core
from emu.engine.cuts import Cuts
from emu.engine.unicorn import CodeBlock
from emu.engine.watchers import Watchers
from emu.memory import GRAPHICS, linear

_JUMP_TO_NEXT = b"\xeb\x00"
_STACK_BYTES = 0x10000 + split_stores.MOST_BYTES


class Restarts:
    def __init__(self, core: Core, watchers: Watchers, cuts: Cuts) -> None:
        self.was_translated = False  # the block that was last asked for
        self._core = core
        self._watchers = watchers
        self._cuts = cuts
        self._blocks: dict[int, tuple[bytes, bytes]] = {}  # by start: the bytes before, and its own
        self._watched_enters: set[int] = set()
        self._before_enter = -1, 0, b""  # its number, and the stack's address and bytes
        core.on_all_code_forgotten.add(self._blocks.clear)

    def look_at(self, start: int, end: int, suspects: list[tuple[int, bytes]]) -> None:
        """An ordinary block has been translated. `suspects` are addresses in it, with code."""
        ram = self._core.memory.ram
        self._blocks.pop(start, None)
        self._blocks[start] = (
            bytes(ram[start - split_stores.MOST_BYTES : start]),
            bytes(ram[start:end]),
        )
        for address, code in suspects:
            if address not in self._watched_enters and opcodes.NESTED_ENTER.match(code):
                self._watched_enters.add(address)
                self._watchers.mend(address, self._note_stack)

    def _note_stack(self, _address: int, _size: int) -> None:
        """A nested ENTER copies words, and could copy one that its first start has written."""
        core = self._core
        if not core.hidden.is_woven:
            base = core.load_registers().ss << 4
            stack = bytes(core.memory.ram[base : base + _STACK_BYTES])
            self._before_enter = core.executed + core.progress.begun.value, base, stack

    def is_restart(self, address: int, size: int) -> bool:
        """Whether the block in hand, of one instruction, is one.

        Such a block is filed apart from ordinary ones. So put another instruction at its address
        and ask for the ordinary block: if that is the one in hand, it comes back unchanged.
        """
        memory = self._core.memory
        if address in GRAPHICS and memory.adapter:
            return False
        ram, place = memory.ram, address % memory.top
        decoy = _JUMP_TO_NEXT if size == 1 else bytes([opcodes.HLT])
        original = ram[place : place + len(decoy)]
        ram[place : place + len(decoy)] = decoy
        ordinary = self._block_at(address)
        ram[place : place + len(decoy)] = original
        if (ordinary.count, ordinary.size) != (1, size):
            return True
        # A CALL or a REP ends a block, so it may have had an ordinary one to itself already.
        known = self._blocks.get(address)
        if not (
            known and known[1] == ram[address : address + size] and self._core.progress.begun.value
        ):
            return False
        target = self._target_of_call_or_rep(address)
        if target.start < address:  # then the store is given up before it reaches the instruction
            target = range(target.start, min(target.stop, address))
        starts = [*self._blocks_hit(address, target)]
        return address not in starts and any(map(self._is_gone, starts))

    def _target_of_call_or_rep(self, address: int) -> range:
        regs = self._core.load_registers()
        code = self._core.code_at(address)
        size = 4 if opcodes.WIDE_OPERAND in opcodes.split_prefixes(code)[0] else 2
        if opcodes.NEAR_CALL.match(code):
            first = linear(regs.ss, regs.sp - size)
        elif opcodes.FAR_CALL.match(code):
            first, size = linear(regs.ss, regs.sp - 2 * size), 2 * size
        elif (rep := opcodes.REPEATED_STORE.match(code)) and regs.cx:
            first, size = linear(regs.es, regs.di), size if rep[0][-1] & 1 else 1
        else:
            return range(0)
        return range(first, first + size)

    def undo_first_start(self, address: int) -> None:
        core, ram = self._core, self._core.memory.ram
        number, base, stack = self._before_enter
        if number == core.executed + core.progress.begun.value:
            ram[base : base + len(stack)] = stack
        code = core.code_at(address)
        word = split_stores.changed_word(core, code)
        start = next(self._blocks_hit(address, word), None)
        if start is not None and word.start < start < core.memory.top:
            bytes_before = self._blocks[start][0][word.start - start :]
            # If it is still there, the store hit an older block that begins sooner.
            if self.was_translated if start == address else self._is_gone(start):
                ram[word.start : start] = split_stores.first_part(core, code, word, bytes_before)
        self._blocks.pop(address, None)  # the engine is about to forget it

    def _blocks_hit(self, address: int, target: range) -> Iterator[int]:
        """The starts of those that hold the instruction and some of the target, newest first."""
        ram = self._core.memory.ram
        for start, (_, code) in reversed(self._blocks.items()) if target else ():
            holds_both = start <= address and max(address, target.start) < start + len(code)
            if holds_both and start < target.stop and ram.startswith(code, start):
                yield start

    def _is_gone(self, start: int) -> bool:
        """Whether the engine has dropped that block. Afterwards it has."""
        self._block_at(start)
        self._core.forget_code(start, start + 1)
        del self._blocks[start]
        return self.was_translated

    def _block_at(self, address: int) -> CodeBlock:
        self.was_translated = False
        block = self._core.engine.block_at(address)
        self._cuts.after_block(address)
        return block
