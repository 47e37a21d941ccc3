"""Applies the passes to each block, and answers when woven code calls Python.

Unicorn has no hook between a block's translation and its compiling. But at that moment it files the
block in a hash table of each hook on blocks. So we add such a hook, and replace the hash function.
"""

from __future__ import annotations

import ctypes
from collections.abc import Callable
from ctypes import CFUNCTYPE, c_int, c_uint64
from functools import partial

from emu.engine import unicorn
from emu.engine.calls import Offer
from emu.engine.core import Core
from emu.engine.steplog import StepLog
from emu.engine.watchers import Watchers
from emu.engine.weaving import layout
from emu.engine.weaving.backlog import CallQueue
from emu.engine.weaving.block import Block
from emu.engine.weaving.host import CODE, EVERY_BYTE, NOT_RAM, SERVED, Host, Variables, address_of
from emu.engine.weaving.passes.accesses import access_directly
from emu.engine.weaving.passes.bit_tests import cut_before_bit_test
from emu.engine.weaving.passes.calls import queue_calls
from emu.engine.weaving.passes.chaining import chain
from emu.engine.weaving.passes.counting import count
from emu.engine.weaving.passes.guards import guard_accesses
from emu.engine.weaving.passes.logging import log_steps
from emu.engine.weaving.passes.planes import change_settings
from emu.engine.weaving.passes.returns import chain_return
from emu.engine.weaving.passes.state import store_state
from emu.engine.weaving.passes.tallying import tally_runs, tally_ways
from emu.engine.weaving.planar import LentPlanes
from emu.memory import GRAPHICS, SIZE

# A longer block would be slow to weave again for each exact stop, and could run out of temporaries.
_LONGEST_BLOCK = 24
_EVERYWHERE, _NOWHERE = (1, 0), (1 << 40, 1 << 40)  # as the range of a hook
_PROBE = b"\x9c\xf4"  # PUSHF, which calls the helper that reads the flags; HLT
_HASH = 2  # any that the table does not reserve


class Weaver:
    def __init__(self, core: Core, watchers: Watchers) -> None:
        self.was_a_restart = False  # the last block: it repeats a store that hit its own block
        self._core = core
        self._watchers = watchers
        self._memory = memory = core.memory
        self._variables = variables = Variables()
        self._queue = CallQueue(variables)
        self.wants_an_offer = self._queue.wants_an_offer
        self._planes = LentPlanes(core, variables)
        self._marks = bytearray(SIZE + 8)
        self._served: set[range] = set()
        self._meeting_marks: set[int] = set()  # the instructions that have met one
        self._has_had_planes = False
        self._mark(range(memory.top, len(self._marks)), NOT_RAM | SERVED)
        self._callbacks: list[object] = []  # C holds them only by address
        self._block: Block | None = None  # likewise
        self._buffer_start = 1 << 64
        self._context: layout.Context | None = None

        begun, limit = map(ctypes.addressof, (core.progress.begun, core.progress.limit))
        self._fields = layout.engine_fields(begun)
        self._count_hook = layout.Hook.from_address(self._fields.count_hook)
        self._host = Host(
            engine=core.engine.handle.value or 0,
            begun=begun,
            limit=limit,
            base=ctypes.addressof(core.progress.base),
            ram=address_of(memory.ram),
            marks=address_of(self._marks),
            variables=ctypes.addressof(variables),
            planar_ports=address_of(self._planes.ports),
            changes=ctypes.addressof(self._planes.changes),
            stop=unicorn.STOP_FUNCTION,
            catch_up=self._callback(self.catch_up),
            before_marked=self._callback(self._before_marked, 3),
            turn_back=self._callback(self._turn_back, 2),
            take_planes=self._callback(self._take_planes),
            learn_change=self._callback(self._learn_change, 2),
        )
        self._hook = self._add_hook()
        self._translate_probe()

    def _callback(self, function: Callable[..., object], arguments: int = 0) -> int:
        def guarded(*values: int) -> int:
            try:
                function(*values)
            except BaseException as error:
                self._core.abandon(error)
            return _HASH

        self._callbacks.append(pointer := CFUNCTYPE(c_int, *[c_uint64] * arguments)(guarded))
        return ctypes.cast(pointer, ctypes.c_void_p).value or 0

    def _add_hook(self) -> layout.Hook:
        on_block = self._core.guard(self._on_unwoven_block)
        hook = layout.Hook.from_address(
            self._core.engine.add_hook(unicorn.ON_BLOCK, on_block, *_NOWHERE)
        )
        table = layout.HashTable.from_address(hook.hooked_regions)
        table.hash_func = self._callback(self._on_translated)
        table.key_equal_func = self._callback(lambda: None)  # all are equal, so it stays small
        return hook

    def _translate_probe(self) -> None:
        """The first block shows where the translator keeps its state. It is never run."""
        ram, engine, size = self._memory.ram, self._core.engine, len(_PROBE)
        original, ram[:size] = ram[:size], _PROBE
        self._apply_hooks(woven=True)
        try:
            engine.forget_blocks(0, size)
            engine.block_at(0)
        finally:
            self._apply_hooks(woven=False)
            ram[:size] = original
            engine.forget_blocks(0, size)
        if not (self._context and self._context.cpu.cflags_next_tb == layout.NO_REQUEST):
            raise unicorn.EngineError("the translator's state was not found")

    def _apply_hooks(self, woven: bool) -> None:
        self._hook.begin, self._hook.end = _EVERYWHERE if woven else _NOWHERE
        self._count_hook.begin, self._count_hook.end = _NOWHERE if woven else _EVERYWHERE

    def switch(self, on: bool, log: StepLog | None = None) -> None:
        """Between two slices. With a `log`, woven code writes that too."""
        assert self._context
        core = self._core
        self._apply_hooks(on)
        self._context.cpu.cflags_next_tb = layout.NO_REQUEST
        core.engine.forget_all_blocks()
        core.translated_cost = 0
        core.hidden.is_woven = on
        self._host = self._host._replace(log=log)
        if self._block:  # or else nothing has been woven yet
            self._unmark(range(self._memory.top), CODE)
        self.mark_graphics()
        self._heed(0)

    def begin_slice(self, count: int) -> int:
        """Returns how long it may be."""
        core, log = self._core, self._host.log
        if not log:
            return count
        log.cursor.executed, core.progress.base.value = core.executed, core.clock.base
        return min(count, log.make_room())

    def before_instruction(self) -> None:
        """It is about to be translated. The translator is told that its list is filling up."""
        assert self._context
        progress = self._core.progress
        # What follows the slice's last instruction may never run: after an exit, it is often data.
        longest = _LONGEST_BLOCK if progress.begun.value < progress.limit.value else 1
        self._context.head.nb_ops += layout.MOST_OPS // longest
        if self._variables.is_ahead:
            self.catch_up()  # what is waiting might write these very bytes

    def _on_translated(self) -> None:
        if self._context is None:
            self._context = layout.Context(self._fields.tcg_ctx)
        if not self._host.read_flags:
            ops = Block(self._context, self._host, self._memory).instructions[0].ops
            pushf = next(op for op in reversed(ops) if op.name == "call" and op.outputs)
            self._host = self._host._replace(read_flags=pushf.constants[0])
        elif self._core.hidden.is_woven and not (self._block and self._block.is_written):
            self._block = Block(self._context, self._host, self._memory)
            self._weave(self._block)

    def _weave(self, block: Block) -> None:
        memory, fields = self._memory, block.fields
        cut_before_bit_test(block, memory)
        if block.host.log:
            log_steps(block, memory, self._watchers.needs_hook)
        if tally := self._watchers.tally:
            tally_ways(block, memory, tally)
        chain(block)
        chain_return(block, memory)
        queue_calls(block, memory)
        change_settings(block, memory)
        guard_accesses(block, self._meeting_marks)
        store_state(block)
        access_directly(block, self._meeting_marks if self._has_had_planes else ())
        if tally:
            tally_runs(block, tally)
        count(block)
        for address in range(fields.pc, fields.pc + fields.size):
            self._marks[address % memory.top] |= CODE
        self.was_a_restart = fields.cflags & (layout.LENGTH_BITS | layout.OUR_TAG) == 1
        self._buffer_start = min(self._buffer_start, block.address)  # blocks lie among their code
        self._core.translated_cost = block.address - self._buffer_start
        block.write()

    def _on_unwoven_block(self, address: int, _size: int) -> None:
        """An error or a signal has got in the way of weaving it, so it would not be counted."""
        self._core.later(lambda: self._core.forget_code(address, address + 1))
        self._core.leave("ran")

    def mark_graphics(self) -> None:
        self._planes.follow_adapter()
        adapter = self._memory.adapter
        if adapter and adapter.planar and not self._has_had_planes:
            self._has_had_planes = True
            self._meeting_marks.clear()  # so that each is woven again, for the planes too
        if adapter:
            self._mark(GRAPHICS, NOT_RAM)
        else:
            self._unmark(GRAPHICS, NOT_RAM)

    def _mark(self, place: range, bits: int) -> None:
        self._change_marks(place, bytes(mark | bits for mark in range(256)))

    def _unmark(self, place: range, bits: int) -> None:
        self._change_marks(place, bytes(mark & ~bits for mark in range(256)))

    def _change_marks(self, place: range, table: bytes) -> None:
        part = slice(place.start, place.stop)
        self._marks[part] = self._marks[part].translate(table)

    def _heed(self, more: int) -> None:
        variables = self._variables
        variables.loads_heed = (NOT_RAM | more) * EVERY_BYTE
        variables.stores_heed = (NOT_RAM | CODE | more) * EVERY_BYTE
        variables.is_ahead = bool(more)

    def queue(self, offer: Offer, vector: int, cost: int) -> None:
        """From a service: take more calls like this one without coming back to Python."""
        for place in offer.concerns:
            if place not in self._served:
                self._served.add(place)
                self._mark(place, SERVED)
        self._queue.open(offer, vector, self._core.regs, cost)
        self._heed(SERVED)

    def catch_up(self) -> None:
        """Deal with what woven code has left for Python. Until then, nothing else may happen."""
        variables = self._variables
        if variables.is_ahead:
            self._heed(0)
            self._core.clock.base += variables.charged
            variables.charged = 0
            self._planes.take_back()
            if self._queue.offer:
                self._queue.close()

    def _take_planes(self) -> None:
        self.catch_up()
        self._variables.is_ahead = True
        self._planes.lend()

    def _learn_change(self, key: int, place: int) -> None:
        self.catch_up()
        self._variables.is_ahead = True
        self._planes.learn(key, place)

    def _turn_back(self, instruction: int, not_run: int) -> None:
        progress = self._core.progress
        progress.limit.value = progress.begun.value - not_run
        self._weave_for_marks(instruction)

    def _weave_for_marks(self, instruction: int) -> None:
        self._meeting_marks.add(instruction)
        self._core.later(partial(self._core.forget_code, instruction, instruction + 1))

    def _before_marked(self, instruction: int, address: int, stored: int) -> None:
        """A store to code takes effect after this instruction, so the slice can end there."""
        self.catch_up()
        core, top, marks = self._core, self._memory.top, self._marks
        if self._has_had_planes and instruction not in self._meeting_marks:
            self._weave_for_marks(instruction)  # it lacks only the way to the planes
        for place in range(address, min(address + stored, SIZE)):
            if marks[place % top] & CODE:
                marks[place % top] &= ~CODE
                core.later(partial(core.forget_byte, place % top))
