"""Looks at the marks once, before an instruction begins, which then needs no branch of its own.

                                address = ds + bx
                                if a mark that matters now is on those bytes: goto turned_back
    address = ds + bx           address = ds + bx
    value = [address]   ->      value = ram[address]
    [address] = value + ax      ram[address] = value + ax

Such an instruction is quiet. Most never meet a mark; one that does is turned back by `counting.py`,
and from then on is woven by `accesses.py`, as are those whose addresses cannot be known beforehand.
One guard serves the next instructions too, as far as their addresses can be known by then.
So a row of PUSHes has one, which works out their addresses on a copy of SP.
"""

from __future__ import annotations

from collections.abc import Container, Iterable, Iterator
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
    first: Instruction | None = None  # the latest of those, while others may share its guard
    since: list[Op] = []  # from its start
    for instruction in block.instructions:
        since += instruction.ops
        is_simple = instruction.accesses_memory and not (instruction.helpers or block.host.log)
        if is_simple and instruction.address not in meeting_marks:
            if first and (shared := _rehearsal(since)):
                rehearsals[first] = shared
                _go_straight_to_ram(block, instruction)
            elif own := _rehearsal(instruction.ops):
                first, since, rehearsals[instruction] = instruction, [*instruction.ops], own
                _go_straight_to_ram(block, instruction)
        if not instruction.is_quiet:  # it may change the marks, or which of them matter
            first = None
    for instruction, ops in rehearsals.items():
        instruction.guard = _guard(block, _on_copies(block, ops))


def _rehearsal(ops: list[Op]) -> list[Op]:
    """The accesses, with the ops that lead to their addresses. Empty if those cannot run early."""
    kept: list[Op] = []
    needed: set[int] = set()
    stored: dict[int, int] = {}  # sizes by address. A store heeds every mark that a load does.
    for op in reversed(ops):
        if not needed.isdisjoint(op.outputs):
            if op.name.startswith(_READS):
                return []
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
            return []
    return kept[::-1] if len(kept) <= _LONGEST_REHEARSAL else []


def _on_copies(block: Block, rehearsal: list[Op]) -> Iterator[Op]:
    """The same ops, but a copy takes the place of each register that they change, such as SP."""
    copies: dict[int, int] = {}
    for op in rehearsal:
        inputs = [copies.get(temp, temp) for temp in op.inputs]
        for temp in () if op.name in ACCESSES else op.outputs:
            if (fields := layout.Temp.from_address(temp)).outlives_a_branch:
                copies[temp] = block.temp((temp, "copy"), fields.type)
        yield op._replace(outputs=[copies.get(temp, temp) for temp in op.outputs], inputs=inputs)


def _guard(block: Block, rehearsal: Iterable[Op]) -> Guard:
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
