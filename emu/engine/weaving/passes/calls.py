"""Notes a call of a service in a queue and goes on, where the service has offered that.

                        if this call is not like the one on offer: goto by_python
                        if the queue is full, or this DL is not on offer: goto by_python
    int  21h    ->      add AX, BX, CX and DX to the queue; charge for it; AX = the answer
                        go on at the next instruction
                    by_python:
                        if Python is behind: let it catch up
                        int  21h

Every other instruction with a helper lets Python catch up too, since it may look at anything.
"""

from __future__ import annotations

import ctypes

from emu.engine.calls import QueuedCall
from emu.engine.weaving.block import Block, Instruction
from emu.engine.weaving.builder import Builder
from emu.engine.weaving.host import KEEPS_AX, NOT_QUEUED, Variables
from emu.engine.weaving.layout import Label
from emu.memory import Memory

_INT, _INT_SIZE = 0xCD, 2
_ANSWER_SIZE = Variables.answers.size // 256


def queue_calls(block: Block, memory: Memory) -> None:
    for instruction in block.instructions:
        if not instruction.helpers:
            continue
        code, is_level = Builder(block), block.label()
        if (vector := _vector(block, instruction, memory)) is not None:
            by_python = block.label()
            _queue(code, vector, by_python)
            code.go_on_at(instruction.ip + _INT_SIZE)
            code.place(by_python)
        code.jump_if(code.get(Variables.is_ahead), "==", 0, is_level)
        code.call(code.host.catch_up)
        code.place(is_level)
        instruction.ops[:0] = code.ops


def _vector(block: Block, instruction: Instruction, memory: Memory) -> int | None:
    """Of an INT that nothing watches."""
    if block.is_special or instruction.helpers > 1 or instruction.is_logged:
        return None
    if not block.can_go_on_at(instruction.ip + _INT_SIZE):
        return None
    opcode, vector = memory.read(instruction.address, _INT_SIZE)
    return vector if opcode == _INT else None


def _queue(code: Builder, vector: int, by_python: Label) -> None:
    call, answer, rax = code.local("call"), code.local("answer"), code.register("rax")
    code.jump_if(code.get(Variables.vector), "!=", vector, by_python)
    code.assign(call, 0)
    for name in "ax", "bx", "cx", "dx":  # the whole row fits in one temporary
        word, shift = code.mask(code.register("r" + name), 0xFFFF), getattr(QueuedCall, name).offset
        code.assign(call, code.add(call, code.compute("shl_i64", word, 8 * shift)))
    same = code.mask(call, code.get(Variables.same))
    code.jump_if(same, "!=", code.get(Variables.call), by_python)
    code.jump_if(code.get(Variables.next_call), "==", code.get(Variables.end_of_calls), by_python)
    place = code.compute("mul_i64", code.mask(code.register("rdx"), 0xFF), _ANSWER_SIZE)
    answers = code.host.variables + Variables.answers.offset
    code.assign(answer, code.load(code.add(place, answers), size=_ANSWER_SIZE))
    code.jump_if(answer, "==", NOT_QUEUED, by_python)

    row = code.get(Variables.next_call)
    code.store(row, call)
    code.set(Variables.next_call, code.add(row, ctypes.sizeof(QueuedCall)))
    code.charge(code.get(Variables.call_cost))
    answered = code.add(code.mask(rax, ~0xFFFF), answer)
    code.assign(rax, code.choose(answer, "==", KEEPS_AX, rax, answered))
