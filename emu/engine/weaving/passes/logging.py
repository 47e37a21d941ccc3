"""While a trace is made, writes each instruction's row without calling Python.

    call the log's hook                 write the registers, address, size, count and bytes
    mov  [bx], ax               ->      mov  [bx], ax
                                        write the count, address, size and value

Before a helper, Python then catches up. The hook stays where an address is watched. The stores that
the engine does for us reach Python by a hook too.
"""

from __future__ import annotations

import ctypes
from collections.abc import Callable

from emu.engine.internals import SEGMENTS, Segment, X86State
from emu.engine.steplog import LoggedStep, LoggedStore
from emu.engine.weaving.block import Block, Instruction, Temp
from emu.engine.weaving.builder import Builder
from emu.engine.weaving.host import Variables
from emu.memory import Memory
from emu.registers import ALL

_WORD, _SLOT = 8, 4


def log_steps(block: Block, memory: Memory, needs_hook: Callable[[int], bool]) -> None:
    """The hook's ops come first, and end with the check whether it has stopped the run."""
    ends = [each.address for each in block.instructions[1:]] + [block.fields.pc + block.fields.size]
    for instruction, end in zip(block.instructions, ends, strict=True):
        calls = [at for at, op in enumerate(instruction.ops) if op.has_effects]
        checks = [at for at in calls if instruction.ops[at].constants[0] == block.exit_check]
        if checks and not needs_hook(instruction.address):
            code = Builder(block)
            _write_row(code, instruction, end - instruction.address, memory)
            instruction.helpers, instruction.is_logged = sum(at > checks[0] for at in calls), True
            if instruction.helpers:
                code.call(code.host.catch_up)
            instruction.ops[: checks[0] + 1] = code.ops


def _write_row(code: Builder, instruction: Instruction, size: int, memory: Memory) -> None:
    row = _take_row(code, Variables.next_step, LoggedStep)
    for slot, name in enumerate(ALL):
        value = _register(code, name, instruction.ip)
        code.store(row, value, LoggedStep.registers.offset + slot * _SLOT, _SLOT)
    _fill(code, row, LoggedStep, address=instruction.address, size=size)
    _fill(code, row, LoggedStep, number=code.load(code.host.begun))
    for offset in range(0, LoggedStep.code.size, _WORD):
        word = code.load(code.host.ram + instruction.address % memory.top, offset)
        code.store(row, word, LoggedStep.code.offset + offset)


def _register(code: Builder, name: str, ip: int) -> int:
    if name == "eip":
        return ip
    if name == "eflags":
        return code.call(code.host.read_flags, code.processor)
    if name in SEGMENTS:
        place = X86State.segs.offset + SEGMENTS.index(name) * ctypes.sizeof(Segment)
        return code.field(code.add(code.processor, place), Segment.selector)
    return code.register("r" + name[1:])


def log_store(code: Builder, address: Temp, size: int) -> None:
    """It has just been done."""
    row = _take_row(code, Variables.next_store, LoggedStore)
    value = code.load(code.add(address, code.host.ram), size=size)
    _fill(code, row, LoggedStore, step=code.load(code.host.begun), address=address, size=size)
    _fill(code, row, LoggedStore, value=value)


def _take_row(code: Builder, variable: object, kind: type[ctypes.Structure]) -> Temp:
    row = code.get(variable)
    code.set(variable, code.add(row, ctypes.sizeof(kind)))
    return row


def _fill(code: Builder, row: Temp, kind: type[ctypes.Structure], **values: int) -> None:
    for name, value in values.items():
        code.set_field(row, getattr(kind, name), value)
