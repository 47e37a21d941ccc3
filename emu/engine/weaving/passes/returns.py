"""Joins a block that ends in a near RET to the places where it is likely to go.

                                        IP = pop
    IP = pop                    ->      if IP == after_a_call: go on at after_a_call
    look for the block at IP            if IP == after_another: go on at after_another
                                        look for the block at IP

That search takes longer than a small procedure does. The calls are found by their bytes, which may
be data or lead elsewhere. A wrong guess costs only its comparison.
"""

from __future__ import annotations

import re

from emu.engine.pages import PAGE
from emu.engine.weaving.block import Block
from emu.engine.weaving.builder import Builder
from emu.memory import Memory

_NEAR_RETURNS = b"\xc2", b"\xc3"
_CALL, _CALL_SIZE = re.compile(rb"\xE8(?=(..))", re.DOTALL), 3
_EXITS = 2  # of a block
_SEARCH = ["call", "goto_ptr", "exit_tb"]  # the ops with which the translator ends a RET


def chain_return(block: Block, memory: Memory) -> None:
    last = block.instructions[-1]
    is_return = memory.ram.startswith(_NEAR_RETURNS, last.address % memory.top)
    search = len(last.ops) - len(_SEARCH)
    if not is_return or block.is_special or [op.name for op in last.ops[search:]] != _SEARCH:
        return
    code = Builder(block)
    for exit_number, ip in enumerate(_likely_returns(block, memory)[:_EXITS]):
        code.go_on_if_at(ip, exit_number)
    last.ops[search:search] = code.ops


def _likely_returns(block: Block, memory: Memory) -> list[int]:
    """The IPs after the page's calls of the last procedure that begins before the RET."""
    here, page = block.instructions[-1].ip, block.fields.pc // PAGE * PAGE
    returns: dict[int, list[int]] = {}  # by the procedure's IP
    start = page % memory.top
    for call in _CALL.finditer(memory.ram[start : start + PAGE]):
        following = page + call.start() + _CALL_SIZE - block.fields.cs_base
        target = following + int.from_bytes(call[1], "little") & 0xFFFF
        if target <= here and following >= 0 and block.can_go_on_at(following):
            returns.setdefault(target, []).append(following)
    return sorted(returns[max(returns)], key=lambda ip: abs(ip - here)) if returns else []
