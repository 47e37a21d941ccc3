"""Looks at the marks once, before an instruction begins, which then needs no branch of its own.

                                address = ds + bx
                                if a mark that matters now is on those bytes: goto turned_back
    address = ds + bx           address = ds + bx
    value = [address]   ->      value = ram[address]
    [address] = value + ax      ram[address] = value + ax

Such an instruction is quiet. Most never meet a mark; one that does is turned back by `counting.py`,
and from then on is woven by `accesses.py`, as are those whose addresses cannot be known beforehand.
"""

from __future__ import annotations

from collections.abc import Container

from emu.engine.weaving import layout
from emu.engine.weaving.block import ACCESSES, Block, Guard, Instruction, Op
from emu.engine.weaving.builder import Builder
from emu.engine.weaving.passes.accesses import access_ram, heeded_marks, size_of

_BRANCHES = "br", "set_label"  # how their names begin
_READS = "ld", "qemu_ld", "call"  # likewise, of those that need more than their inputs
_LONGEST_REHEARSAL = 64  # enough for PUSHA. A nested ENTER could run out of temporaries.


def guard_accesses(block: Block, meeting_marks: Container[int]) -> None:
    for instruction in block.instructions:
        is_simple = instruction.accesses_memory and not (instruction.helpers or block.host.log)
        if not is_simple or instruction.address in meeting_marks:
            continue
        rehearsal = _rehearsal(instruction.ops)
        if rehearsal and len(rehearsal) <= _LONGEST_REHEARSAL:
            instruction.guard = _guard(block, rehearsal)
            _go_straight_to_ram(block, instruction)


def _rehearsal(ops: list[Op]) -> list[Op] | None:
    """The accesses, with the ops that lead to their addresses, if those can do no harm."""
    kept: list[Op] = []
    needed: set[int] = set()
    stored: dict[int, int] = {}  # sizes by address. A store heeds every mark that a load does.
    for op in reversed(ops):
        if not needed.isdisjoint(op.outputs):
            if op.name.startswith(_READS) or any(map(_lasts, op.outputs)):
                return None
            for output in op.outputs:
                needed.discard(output)
                stored.pop(output, None)
            needed.update(op.inputs)
            kept.append(op)
        elif op.name in ACCESSES and stored.get(address := op.inputs[-1], 0) < size_of(op):
            if not op.outputs:
                stored[address] = size_of(op)
            needed.add(address)
            kept.append(op)
        elif kept and op.name.startswith(_BRANCHES):
            return None
    return kept[::-1]


def _lasts(temp: int) -> bool:
    return layout.Temp.from_address(temp).outlives_a_branch


def _guard(block: Block, rehearsal: list[Op]) -> Guard:
    code, turned_back, found = Builder(block), block.label(), None
    for op in rehearsal:
        if op.name in ACCESSES:
            marks = heeded_marks(code, op)
            found = code.compute("or_i64", found, marks) if found else marks
        else:
            code.ops.append(op)
    assert found
    code.jump_if(found, "!=", 0, turned_back)
    return Guard(code.ops, turned_back)


def _go_straight_to_ram(block: Block, instruction: Instruction) -> None:
    code = Builder(block)
    for op in instruction.ops:
        if op.name in ACCESSES:
            access_ram(code, op)
        else:
            code.ops.append(op)
    instruction.ops, instruction.accesses_memory = code.ops, False
