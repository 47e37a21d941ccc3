"""Counts instructions, and stops after exactly as many as the slice may run.

A block is cut into stretches. Each ends with an instruction that is not quiet, so the count is
right wherever anything can ask for it.

                                begun += 2; if begun > limit: goto too_long
    inc  ax                     inc  ax
    out  dx, al         ->      out  dx, al
                                begun += 1; if begun > limit: goto too_long
    jmp  again                  jmp  again
                            too_long:
                                take the stretch's length off again; store its IP and rule
                                if begun == limit: begun += 1, and stop, as plain counting does
                                ask for a block of limit - begun instructions, and leave

The engine translates that shorter block once, and keeps it beside the whole one.

An instruction that its guard turns back leaves in the same way, with the rest of its stretch.
Python is told first, and ends the slice before it.
"""

from __future__ import annotations

import ctypes
from collections.abc import Iterator

from emu.engine.internals import X86State
from emu.engine.weaving import layout
from emu.engine.weaving.block import Block, Instruction
from emu.engine.weaving.builder import Builder


def count(block: Block) -> None:
    exits, too_long, marked = Builder(block), block.label(), block.label()
    length = exits.local("length")

    def add_exit(label: layout.Label, not_run: list[Instruction], then: layout.Label) -> None:
        exits.place(label)
        exits.store_ip(not_run[0].ip)
        exits.store_rule(not_run[0].rule)
        exits.assign(length, len(not_run))
        exits.jump(then)

    for stretch in stretches(block):
        for index, instruction in enumerate(stretch):
            if guard := instruction.guard:
                instruction.ops[:0] = guard.ops
                add_exit(guard.turned_back, stretch[index:], marked)
        code, label = Builder(block), block.label()
        begun = code.add(code.load(code.host.begun), len(stretch))
        code.store(code.host.begun, begun)
        code.jump_if(code.limit(), "<", begun, label)
        stretch[0].ops[:0] = code.ops
        add_exit(label, stretch, too_long)
    exits.place(marked)
    if marked.refs:
        address = exits.add(exits.field(exits.processor, X86State.eip), block.fields.cs_base)
        exits.call(exits.host.turn_back, address, length)
    exits.place(too_long)
    _run_what_fits(exits, length)
    block.instructions[-1].ops += exits.ops


def stretches(block: Block) -> Iterator[list[Instruction]]:
    """An instruction that was barred from translation is an empty one at the end, and no count."""
    stretch: list[Instruction] = []
    for instruction in block.instructions:
        if instruction.address < block.fields.pc + block.fields.size:
            stretch.append(instruction)
        if stretch and (not instruction.is_quiet or instruction is block.instructions[-1]):
            yield stretch
            stretch = []


def _run_what_fits(code: Builder, length: int) -> None:
    stop, left = code.block.label(), code.local("left")
    begun = code.subtract(code.load(code.host.begun), length)
    code.store(code.host.begun, begun)
    code.assign(left, code.subtract(code.limit(), begun))
    code.jump_if(left, "<=", 0, stop)

    cpu = ctypes.addressof(code.block.context.cpu)
    code.set_field(cpu, layout.CpuState.cflags_next_tb, code.add(left, layout.OUR_TAG))
    code.leave()

    code.place(stop)
    code.store(code.host.begun, code.add(code.load(code.host.begun), 1))
    code.call(code.host.stop, code.host.engine)
    code.leave()
