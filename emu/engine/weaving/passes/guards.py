"""Looks at the marks once, before an instruction begins, which then needs no branch of its own.

                                address = ds + bx
                                if a mark that matters now is on those bytes: goto turned_back
    address = ds + bx           address = ds + bx
    value = [address]   ->      value = ram[address]
    [address] = value + ax      ram[address] = value + ax

Such an instruction is quiet. Most never meet a mark; one that does is turned back by `counting.py`,
and from then on is woven by `accesses.py`, as are those whose addresses cannot be known beforehand.
One guard serves the next instructions too, as far as their addresses can be known by then.
"""

from __future__ import annotations

from collections.abc import Container
from functools import reduce

from emu.engine.weaving import layout
from emu.engine.weaving.block import ACCESSES, Block, Guard, Instruction, Op, Temp
from emu.engine.weaving.builder import Builder
from emu.engine.weaving.passes.accesses import access_ram, heeded, marks_on, size_of

_BRANCHES = "br", "set_label"  # how their names begin
_READS = "ld", "qemu_ld", "call"  # likewise, of those that need more than their inputs
_LONGEST_REHEARSAL = 64  # enough for PUSHA. A nested ENTER could run out of temporaries.


def guard_accesses(block: Block, meeting_marks: Container[int]) -> None:
    rehearsals: dict[Instruction, list[Op]] = {}  # by the instruction that they come before
    shared: list[Op] = []  # the latest, while others may join it
    changed: set[int] = set()  # since it was made
    for instruction in block.instructions:
        is_simple = instruction.accesses_memory and not (instruction.helpers or block.host.log)
        if is_simple and instruction.address not in meeting_marks:
            ops, registers = _rehearsal(instruction.ops)
            if 0 < len(ops) <= _LONGEST_REHEARSAL:
                if not shared or registers & changed or len(shared + ops) > _LONGEST_REHEARSAL:
                    shared, changed = rehearsals.setdefault(instruction, []), set()
                shared += ops
                _go_straight_to_ram(block, instruction)
        changed.update(output for op in instruction.ops for output in op.outputs)
        if not instruction.is_quiet:  # it may change the marks, or which of them matter
            shared = []
    for instruction, ops in rehearsals.items():
        instruction.guard = _guard(block, ops)


def _rehearsal(ops: list[Op]) -> tuple[list[Op], set[int]]:
    """The accesses with the ops that lead to their addresses, and the registers that those read.

    It is empty unless those ops can be run twice.
    """
    kept: list[Op] = []
    needed: set[int] = set()
    stored: dict[int, int] = {}  # sizes by address. A store heeds every mark that a load does.
    for op in reversed(ops):
        if not needed.isdisjoint(op.outputs):
            if op.name.startswith(_READS) or any(map(_lasts, op.outputs)):
                return [], set()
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
            return [], set()
    return kept[::-1], needed


def _lasts(temp: int) -> bool:
    return layout.Temp.from_address(temp).outlives_a_branch


def _guard(block: Block, rehearsal: list[Op]) -> Guard:
    code, turned_back = Builder(block), block.label()
    marks: dict[bool, list[Temp]] = {}  # by whether a store meets them
    for op in rehearsal:
        if op.name in ACCESSES:
            marks.setdefault(not op.outputs, []).append(marks_on(code, op))
        else:
            code.ops.append(op)
    found = [heeded(code, reduce(code.union, each), by_store) for by_store, each in marks.items()]
    code.jump_if(reduce(code.union, found), "!=", 0, turned_back)
    return Guard(code.ops, turned_back)


def _go_straight_to_ram(block: Block, instruction: Instruction) -> None:
    code = Builder(block)
    for op in instruction.ops:
        if op.name in ACCESSES:
            access_ram(code, op)
        else:
            code.ops.append(op)
    instruction.ops, instruction.accesses_memory = code.ops, False
