"""Reaches the VGA's planes without calling Python, by tables that Python has worked out.

An instruction gets this once it has met a mark, in a run with planes. Where the tables cannot be
had, or a store would begin a long run, it goes on the slow way.

    value = [address]       ->      latches = cells[offset]; value = the bits that match
    [address] = value       ->      each bit = the latch's ? if_set[value] : if_clear[value]
                                    cells[offset] = those bits, in the open planes

An OUT to one of the planes' ports leads from one setting to another. Python does it the first time.

    out  dx, ax             ->      if this setting and this OUT are in the table of changes:
                                        take the setting and the cost from there
                                    else: let Python do it, and add it to the table
"""

from __future__ import annotations

import ctypes

from emu.engine.weaving.block import Block, Instruction, Temp
from emu.engine.weaving.builder import Builder
from emu.engine.weaving.host import Variables
from emu.engine.weaving.layout import Label
from emu.engine.weaving.planar import (
    HASH_FACTOR,
    HASH_SHIFT,
    PORT_SHIFT,
    SIZE_SHIFT,
    Change,
    Setting,
)
from emu.memory import GRAPHICS, Memory

_CELL = 4  # bytes, one of each plane
_OUT_SIZES = {0xEE: 1, 0xEF: 2}  # by opcode


def load_from_planes(code: Builder, address: Temp, slow: Label) -> None:
    """Leaves the byte in `Variables.value`."""
    _require_window(code, address, 1, slow)
    setting = _require_setting(code, slow)
    latches = code.load(_cell(code, address), size=_CELL)
    code.set(Variables.latches, latches)
    wrong = code.compute("xor_i64", latches, code.field(setting, Setting.wanted))
    wrong = code.mask(wrong, code.field(setting, Setting.compared))
    for shift in 16, 8:
        wrong = code.union(wrong, code.compute("shr_i64", wrong, shift))
    code.set(Variables.value, code.compute("xor_i64", wrong, 0xFF))


def store_to_planes(code: Builder, address: Temp, size: int, slow: Label) -> None:
    """Takes the bytes from `Variables.value`."""
    _require_window(code, address, size, slow)
    setting, run = _require_setting(code, slow), code.local("run")
    offset = code.subtract(address, GRAPHICS.start)
    longer = code.add(code.get(Variables.run), size)
    code.assign(run, code.choose(offset, "==", code.get(Variables.run_end), longer, size - 1))
    beyond = code.subtract(run, code.get(Variables.long_run))
    counter = code.mask(code.register("rcx"), 0xFFFF)
    beyond = code.choose(counter, "<", code.get(Variables.long_count), size, beyond)
    code.jump_if(beyond, "below", size, slow)

    code.set(Variables.run, run)
    code.set(Variables.run_end, code.subtract(address, GRAPHICS.start - size))
    cells, latches = _cell(code, address), code.get(Variables.latches)
    for index in range(size):
        value = code.load(code.host.variables, Variables.value.offset + index, 1)
        row = code.add(code.compute("mul_i64", value, _CELL), setting)
        if_set = code.load(row, Setting.if_set.offset, _CELL)
        bits = _mix(code, latches, if_set, code.load(row, Setting.if_clear.offset, _CELL))
        old = code.load(cells, index * _CELL, _CELL)
        new = _mix(code, code.field(setting, Setting.open_planes), bits, old)
        code.store(cells, new, index * _CELL, _CELL)
    code.charge(code.compute("mul_i64", code.get(Variables.store_cost), size))


def _mix(code: Builder, choice: Temp, if_set: Temp, if_clear: Temp) -> Temp:
    """Each bit from one value or the other."""
    difference = code.mask(code.compute("xor_i64", if_set, if_clear), choice)
    return code.compute("xor_i64", if_clear, difference)


def _cell(code: Builder, address: Temp) -> Temp:
    place = code.compute("mul_i64", code.subtract(address, GRAPHICS.start), _CELL)
    return code.add(place, code.get(Variables.cells))


def _require_window(code: Builder, address: Temp, size: int, slow: Label) -> None:
    code.jump_if(len(GRAPHICS) - size, "below", code.subtract(address, GRAPHICS.start), slow)


def _require_setting(code: Builder, slow: Label) -> Temp:
    setting, is_known = code.local("setting"), code.block.label()
    code.assign(setting, code.get(Variables.setting))
    code.jump_if(setting, "!=", 0, is_known)
    code.call(code.host.take_planes)
    code.assign(setting, code.get(Variables.setting))
    code.jump_if(setting, "==", 0, slow)
    code.place(is_known)
    return setting


def change_settings(block: Block, memory: Memory) -> None:
    for instruction in block.instructions:
        size = _OUT_SIZES.get(memory.ram[instruction.address % memory.top])
        if size and instruction.helpers == 1 and block.is_in_ram and not block.host.log:
            _around_out(block, instruction, size)


def _around_out(block: Block, instruction: Instruction, size: int) -> None:
    code, ending = Builder(block), Builder(block)
    unknown, by_python, done = block.label(), block.label(), block.label()
    key, change, port = code.local("key"), code.local("change"), code.local("port")
    code.assign(port, code.mask(code.register("rdx"), 0xFFFF))
    code.jump_if(
        code.load(code.add(port, code.host.planar_ports), size=size), "!=", _all(size), by_python
    )
    setting = _require_setting(code, by_python)

    value = code.mask(code.register("rax"), (1 << 8 * size) - 1)
    out = code.add(code.add(value, code.compute("shl_i64", port, PORT_SHIFT)), size << SIZE_SHIFT)
    code.assign(key, code.add(out, code.field(setting, Setting.key)))
    index = code.compute("shr_i64", code.compute("mul_i64", key, HASH_FACTOR), HASH_SHIFT)
    place = code.compute("mul_i64", index, ctypes.sizeof(Change))
    code.assign(change, code.add(place, code.host.changes))
    code.jump_if(code.field(change, Change.key), "!=", key, unknown)
    code.set(Variables.setting, code.field(change, Change.setting))
    code.charge(code.field(change, Change.cost))
    code.jump(done)

    code.place(unknown)
    code.call(code.host.learn_change, key, change)
    code.jump(done)

    code.place(by_python)
    ending.place(done)
    end = max(index for index, op in enumerate(instruction.ops) if op.has_effects) + 1
    instruction.ops[:end] = code.ops + instruction.ops[:end] + ending.ops


def _all(size: int) -> int:
    """That many bytes of 1."""
    return int.from_bytes(b"\1" * size, "little")
