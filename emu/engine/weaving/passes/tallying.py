"""While there is a tally, adds to its counters: one for each stretch, and one for a jump's way.

                                runs[of these two] += 1
    dec  cx                     dec  cx
    jnz  again          ->      jnz  again
                                not_taken[of the jump] += 1

The stretches are those of `counting.py`, which leaves before these ops if one does not fit. A
guard may leave too, so each begins a new counter.
"""

from __future__ import annotations

import ctypes
from itertools import pairwise

from emu.engine import opcodes
from emu.engine.internals import X86State
from emu.engine.tally import Tally
from emu.engine.weaving.block import Block, Op
from emu.engine.weaving.builder import Builder
from emu.engine.weaving.passes.counting import stretches
from emu.memory import Memory


def tally_runs(block: Block, tally: Tally) -> None:
    for stretch in stretches(block):
        starts = [index for index, each in enumerate(stretch) if each.guard or not index]
        for start, end in pairwise([*starts, len(stretch)]):
            addresses = tuple(each.address for each in stretch[start:end])
            stretch[start].ops[:0] = _increment(block, tally.runs[addresses])


def tally_ways(block: Block, memory: Memory, tally: Tally) -> None:
    """Each way out of a jump stores its IP, with two ops: a constant, and the store."""
    jump = block.instructions[-1]
    if not opcodes.CONDITIONAL_JUMP.match(memory.ram, jump.address % memory.top):
        return
    following = block.fields.pc + block.fields.size - block.fields.cs_base
    for index, op in reversed(list(enumerate(jump.ops))):
        if _stores_ip(block, op) and jump.ops[index - 1].constants[0] == following:
            # What follows a `goto_tb` is passed over, once the engine has joined the blocks.
            start = index - 2 if index > 1 and jump.ops[index - 2].name == "goto_tb" else index - 1
            jump.ops[start:start] = _increment(block, tally.not_taken[jump.address])


def _stores_ip(block: Block, op: Op) -> bool:
    is_to_processor = op.name.startswith("st") and op.inputs[1] == block.globals["env"]
    return is_to_processor and op.constants[0] == X86State.eip.offset


def _increment(block: Block, counter: ctypes.c_int64) -> list[Op]:
    code, address = Builder(block), ctypes.addressof(counter)
    code.store(address, code.add(code.load(address), 1))
    return code.ops
