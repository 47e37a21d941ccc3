"""While a trace is made, writes each instruction's row without calling Python.

    call the log's hook                 write the registers, address, size, number and time
    mov  [bx], ax               ->      mov  [bx], ax
                                        write the step, address, size and value

The hook stays where an address is watched, and for an invalid opcode. The stores that the engine
does for us reach Python by a hook too.
"""

from __future__ import annotations

import ctypes
from collections.abc import Callable
from typing import Any

from emu.engine.internals import SEGMENTS, Segment, X86State
from emu.engine.steplog import ADDRESSES, Cursor, LoggedStep, LoggedStore
from emu.engine.weaving.block import Block, Instruction, Temp
from emu.engine.weaving.builder import Builder
from emu.memory import Memory
from emu.registers import ALL

_WORD, _SLOT = 8, 4
_NO_SIZE = 0xF1F1F1F1  # what the hook is told of an invalid opcode


def log_steps(block: Block, memory: Memory, needs_hook: Callable[[int], bool]) -> None:
    """The hook's ops come first, and end with the check whether it has stopped the run."""
    ends = [each.address for each in block.instructions[1:]] + [block.fields.pc + block.fields.size]
    for instruction, end in zip(block.instructions, ends, strict=True):
        calls = [at for at, op in enumerate(instruction.ops) if op.has_effects]
        checks = [at for at in calls if instruction.ops[at].constants[0] == block.exit_check]
        is_invalid = any(
            op.name == "movi_i32" and op.constants[0] % 2**32 == _NO_SIZE for op in instruction.ops
        )
        if checks and not is_invalid and not needs_hook(instruction.address):
            code = Builder(block)
            _write_row(code, instruction, end - instruction.address, memory)
            instruction.helpers, instruction.is_logged = sum(at > checks[0] for at in calls), True
            instruction.ops[: checks[0] + 1] = code.ops


def _write_row(code: Builder, instruction: Instruction, size: int, memory: Memory) -> None:
    """An instruction that the engine starts again leaves a row that is not counted."""
    assert code.host.log
    cursor = ctypes.addressof(code.host.log.cursor)
    index, begun = code.field(cursor, Cursor.steps), code.load(code.host.begun)
    number = code.add(begun, code.field(cursor, Cursor.executed))
    moment = code.add(code.compute("mul_i64", number, ADDRESSES), instruction.address)
    steps = code.choose(moment, "==", code.field(cursor, Cursor.last), index, code.add(index, 1))
    _fill(code, cursor, Cursor, steps=steps, last=moment)
    row = _row(code, code.host.log.steps, index)
    _fill(code, row, LoggedStep, number=number, time=code.add(begun, code.load(code.host.base)))
    for slot, name in enumerate(ALL):
        value = _register(code, name, instruction.ip)
        code.store(row, value, LoggedStep.registers.offset + slot * _SLOT, _SLOT)
    _fill(code, row, LoggedStep, address=instruction.address, size=size)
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
        return code.load(code.processor, place + Segment.selector.offset, Segment.selector.size)
    return code.register("r" + name[1:])


def log_store(code: Builder, address: Temp, size: int) -> None:
    """It has just been done."""
    assert code.host.log
    cursor = ctypes.addressof(code.host.log.cursor)
    index, step = (
        code.field(cursor, Cursor.stores),
        code.subtract(code.field(cursor, Cursor.steps), 1),
    )
    _fill(code, cursor, Cursor, stores=code.add(index, 1))
    row = _row(code, code.host.log.stores, index)
    value = code.load(code.add(address, code.host.ram), size=size)
    _fill(code, row, LoggedStore, step=step, address=address, size=size, value=value)


def _row(code: Builder, rows: ctypes.Array[Any], index: Temp) -> Temp:
    return code.add(code.compute("mul_i64", index, ctypes.sizeof(rows[0])), ctypes.addressof(rows))


def _fill(code: Builder, row: int, kind: type[ctypes.Structure], **values: int) -> None:
    for name, value in values.items():
        code.set_field(row, getattr(kind, name), value)
