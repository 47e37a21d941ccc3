"""Joins a block to the next where the translator does not: after LOOP and JCXZ, and after a cut.

    IP = cx ? again : next              IP = cx ? again : next
    leave                       ->      if IP == again: go on at again
                                        go on at next

To leave is to return to the engine's loop, which takes longer than most blocks do.
"""

from __future__ import annotations

from itertools import pairwise

from emu.engine.internals import X86State
from emu.engine.weaving.block import Block, Op
from emu.engine.weaving.builder import Builder


def chain(block: Block) -> None:
    last = block.instructions[-1]
    exits = [index for index, op in enumerate(last.ops) if op.name in ("exit_tb", "goto_ptr")]
    if block.is_special or last.helpers or not exits:
        return
    ops = last.ops[: exits[0]]
    leaves = last.ops[exits[0]].name == "exit_tb" and not last.ops[exits[0]].constants[0]
    targets = _targets(block, ops)
    if not (leaves and 0 < len(targets) <= 2 and all(map(block.can_go_on_at, targets))):
        return
    code = Builder(block)
    if len(targets) == 2:
        code.go_on_if_at(targets[1], 1)
    code.go_on_at(targets[0])
    last.ops = ops + code.ops


def _targets(block: Block, ops: list[Op]) -> list[int]:
    """The constants that are stored in IP. None count if a segment or a hidden flag is changed."""
    targets = []
    for before, op in pairwise([Op(""), *ops]):
        if op.name.startswith("st") and op.inputs[1] == block.globals["env"]:
            is_constant = before.name == "movi_i64" and before.outputs[0] == op.inputs[0]
            if op.constants[0] != X86State.eip.offset or not is_constant:
                return []
            targets.append(before.constants[0])
    return targets
