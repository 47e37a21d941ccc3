"""Does in one go an instruction that would be run over and over, unless something watches it.

JMP $, with which boot sectors end, changes nothing however often it runs. And empty memory, where a
program that has gone astray ends up, is ADD [BX+SI], AL again and again.
"""

from __future__ import annotations

import re

from emu.engine.core import Core
from emu.engine.watchers import Watchers
from emu.memory import GRAPHICS, linear
from emu.registers import TRAP

JUMP_TO_ITSELF = b"\xeb\xfe"
EMPTY_MEMORY = bytes(32)
_ADD_SIZE = 2


def pass_over(core: Core, watchers: Watchers, count: int) -> int:
    """Do some of the next `count` instructions, and return how many. The last is left to run."""
    regs, ram = core.regs, core.memory.ram
    address = (regs.cs << 4) + regs.ip
    if not ram.startswith((JUMP_TO_ITSELF, EMPTY_MEMORY), address) or regs.flags & TRAP:
        return 0
    if address >= core.memory.top or (address in GRAPHICS and core.memory.adapter):
        return 0
    if ram[address]:
        return count - 1 if watchers.first_seen(address, address + 1) > address else 0
    return _add_repeatedly(core, watchers, address, count)


def _add_repeatedly(core: Core, watchers: Watchers, address: int, count: int) -> int:
    regs, memory = core.regs, core.memory
    target = linear(regs.ds, regs.bx + regs.si) % memory.top
    if watchers.see_stores or (target in GRAPHICS and memory.adapter):
        return 0
    # Up to the end of the segment, or to the first byte that is not sure to be zero in its turn.
    ends = [address + _ADD_SIZE * count, (regs.cs << 4) + 0x10000, memory.top, GRAPHICS.start]
    ends += [target + 1 if target == address else target] if regs.al else []
    zeros = re.compile(b"\0*").match(memory.ram, address, min(end for end in ends if end > address))
    assert zeros
    adds = max(0, (watchers.first_seen(address, zeros.end()) - address) // _ADD_SIZE - 1)
    if adds and regs.al:
        memory.ram[target] = memory.ram[target] + adds * regs.al & 0xFF
        core.forget_byte(target)
    regs.ip += _ADD_SIZE * adds
    return adds
