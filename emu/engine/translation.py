"""Looks at code as the engine translates it, which is where most of its quirks are caught."""

from __future__ import annotations

import ctypes

from emu.engine import effort, opcodes, repeats, unicorn
from emu.engine.core import Core
from emu.engine.cuts import Cuts
from emu.engine.flag_mends import FlagMends
from emu.engine.internals import TranslationFilter
from emu.engine.restarts import Restarts
from emu.engine.watchers import Watchers
from emu.engine.weaving.choice import Choice
from emu.listeners import Listeners
from emu.memory import GRAPHICS

_NEAR_THE_PLANES = range(GRAPHICS.start - opcodes.LONGEST_INSTRUCTION + 1, GRAPHICS.stop)
_MAY_START_A_QUIRK = opcodes.PREFIXES + bytes.fromhex("0F C0 C1 C8 D0 D1 D2 D3 E0 E1")
# The engine empties a full buffer with a long jump, which must not cross a Python callback.
_TRANSLATED_COST_LIMIT = unicorn.TRANSLATION_BUFFER // 2
_BLOCK_COST, _INSTRUCTION_COST = 1024, 768  # generous guesses at host bytes


class Translations:
    def __init__(self, core: Core, watchers: Watchers, choice: Choice) -> None:
        # Told where a block of code starts and ends, between its translation and its first run.
        self.on_new_code: Listeners[[int, int]] = Listeners()
        self.barred: set[int] = set()  # instructions that were not translated: a run halts there
        self.repeating: set[int] = set()  # blocks for `repeats`, of which listeners have been told
        self.has_spun = False  # at a JMP $
        self.has_written_msr = False
        self.slice_start = 0  # its address
        self._core = core
        self._watchers = watchers
        self._choice = choice
        self.flag_mends = FlagMends(core, watchers)
        self.cuts = Cuts(core)
        self._restarts = Restarts(core, watchers, self.cuts)
        self._suspects: list[tuple[int, bytes]] = []  # in the block in hand: address and code
        self._filter = TranslationFilter(core.engine, self._before_instruction)
        core.engine.add_hook(unicorn.ON_TRANSLATION, core.guard(self._on_translation))

    def _on_translation(self, pointer: ctypes._Pointer[unicorn.CodeBlock], _previous: int) -> None:
        """Look at each block between its translation and its first run."""
        block = pointer.contents
        start, end = block.address, block.address + block.size
        self.cuts.after_block(start)
        # Asked first, since a listener that sets a watch has the block forgotten.
        if self._choice.woven:
            is_restart = block.count == 1 and self._choice.woven.was_a_restart
            self._core.effort += effort.WOVEN_TRANSLATION * block.count
        else:
            is_restart = block.count == 1 and self._restarts.is_restart(start, block.size)
            self._core.effort += effort.PLAIN_TRANSLATION * block.count
        self._core.memory.mark_code(start, block.size)
        self._watchers.watch_segment_end(start, end)
        self.on_new_code.tell(start, end)
        if self._core.memory.ram[start:end] == repeats.JUMP_TO_ITSELF:
            self.has_spun = True
            self.repeating.add(start)
        elif self._core.memory.ram.startswith(repeats.EMPTY_MEMORY, start):
            self.repeating.add(start)
            self._core.end_slice()  # so that the next one can pass over it
        self._core.translated_cost += _BLOCK_COST + _INSTRUCTION_COST * block.count
        self._choice.pay_for(block.count)
        if self._core.hidden.protected_mode:
            self._core.forget_code(start, end)
            self._core.leave("protected mode")
        elif is_restart:
            # After an unaligned store has restarted, the write hooks are dead until the slice ends.
            self._core.end_slice()
            self._core.is_restarting = True
            self.flag_mends.before_restart()
            self._restarts.undo_first_start(start)
            self.cuts.add(start, end)
            self._core.progress.begun.value -= 1
            self._core.on_turned_back.tell(start)
            self._core.forget_code(start, end)  # so that the next restart shows itself too
            if self._core.is_stuck():
                self._core.leave("stuck")
        else:
            self._prepare(start, end)

    def _prepare(self, start: int, end: int) -> None:
        """A block that is no restart."""
        core = self._core
        suspects, self._suspects = self._suspects, []
        self._restarts.look_at(start, end, suspects)
        self.flag_mends.look_at(start, end, suspects)
        if self._watchers.arm(start, end):
            core.forget_code(start, end)
            core.leave("ran")
        elif core.translated_cost > _TRANSLATED_COST_LIMIT:
            core.forget_all_code()

    def _before_instruction(self, address: int) -> bool:
        """Returns whether to bar it from translation."""
        if self._choice.woven:
            self._choice.woven.before_instruction()
        elif self.cuts.is_due(address):
            return True
        memory, self._restarts.was_translated = self._core.memory, True
        if memory.adapter and address in _NEAR_THE_PLANES and address != self.slice_start:
            self.barred.add(address)  # code there is a fault, but only once the program gets there
            return True
        byte = memory.ram[address % memory.top]
        if byte in opcodes.PREFIXES:
            byte = memory.ram[(address + 1) % memory.top]
        return byte in _MAY_START_A_QUIRK and self.would_abort(address)

    def would_abort(self, address: int) -> bool:
        """Look at an instruction before its translation, which some would not survive."""
        code = self._core.code_at(address)
        self._suspects.append((address, code))
        if opcodes.WRMSR.match(code):
            self.has_written_msr = True
        if is_barred := opcodes.LOCKED_BIT_TEST.match(code):
            self.barred.add(address)
        return bool(is_barred)
