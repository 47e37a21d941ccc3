"""Counts instructions, and stops after exactly as many as the slice may run.

A block is cut into stretches. Each ends with an instruction that is not quiet, so the count is
right wherever anything can ask for it.

                                begun += 2; if begun > limit: goto too_long
    inc  ax                     inc  ax
    mov  [bx], ax       ->      mov  [bx], ax
                                begun += 1; if begun > limit: goto too_long
    jmp  again                  jmp  again
                            too_long:
                                take the stretch's length off again; store its IP and rule
                                if begun == limit: begun += 1, and stop, as plain counting does
                                ask for a block of limit - begun instructions, and leave

The engine translates that shorter block once, and keeps it beside the whole one.
"""

from __future__ import annotations

import ctypes
from collections.abc import Iterator

from emu.engine.weaving import layout
from emu.engine.weaving.block import Block, Instruction
from emu.engine.weaving.builder import Builder


def count(block: Block) -> None:
    exits, too_long = Builder(block), block.label()
    length = exits.local("length")
    for stretch in stretches(block):
        first, code, label = stretch[0], Builder(block), block.label()
        begun = code.add(code.load(code.host.begun), len(stretch))
        code.store(code.host.begun, begun)
        code.jump_if(code.load(code.host.limit), "<", begun, label)
        first.ops[:0] = code.ops

        exits.place(label)
        exits.store_ip(first.ip)
        exits.store_rule(first.rule)
        exits.assign(length, len(stretch))
        exits.jump(too_long)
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
    code.assign(left, code.subtract(code.load(code.host.limit), begun))
    code.jump_if(left, "<=", 0, stop)

    cpu = ctypes.addressof(code.block.context.cpu)
    code.set_field(cpu, layout.CpuState.cflags_next_tb, code.add(left, layout.OUR_TAG))
    code.leave()

    code.place(stop)
    code.store(code.host.begun, code.add(code.load(code.host.begun), 1))
    code.call(code.host.stop, code.host.engine)
    code.leave()
