"""Undoes the first part of a store that the engine gave up half way, before it is done again.

The engine writes an unaligned word a byte at a time. So if the word begins just before the running
block, its first byte has been written by then, and an INC would change that byte twice.
"""

from __future__ import annotations

from emu.engine import opcodes
from emu.engine.core import Core
from emu.memory import linear
from emu.registers import CARRY, Registers

MOST_BYTES = 3  # of a doubleword

_Names = tuple[str, ...]
_REGISTERS: _Names = "eax", "ecx", "edx", "ebx", "esp", "ebp", "esi", "edi"
_BASES = ("bx", "si"), ("bx", "di"), ("bp", "si"), ("bp", "di"), ("si",), ("di",), ("bp",), ("bx",)
_SEGMENTS = {0x26: "es", 0x2E: "cs", 0x36: "ss", 0x3E: "ds", 0x64: "fs", 0x65: "gs"}
_WIDE_ADDRESS = 0x67
_BIT_BY_REGISTER = b"\x0f\xab", b"\x0f\xb3", b"\x0f\xbb"  # BTS, BTR, BTC reach past their operand


def changed_word(core: Core, code: bytes) -> range:
    """The unaligned word or doubleword that an instruction reads and writes back, if any."""
    prefixes, rest = opcodes.split_prefixes(code)
    if not (form := opcodes.CHANGES_A_WORD.match(rest)):
        return range(0)
    regs, size = core.load_registers(), 4 if opcodes.WIDE_OPERAND in prefixes else 2
    address, _ = _operand(regs, prefixes, rest[form.end() - 1 :])
    if rest.startswith(_BIT_BY_REGISTER):
        bit = getattr(regs, _REGISTERS[rest[2] >> 3 & 7]).to_bytes(4, "little")[:size]
        address += int.from_bytes(bit, "little", signed=True) // (8 * size) * size
    return range(address, address + size if address % size else address)


def first_part(core: Core, code: bytes, word: range, when_translated: bytes) -> bytes:
    """The bytes of the `word` that lie before the block, as they were before the instruction."""
    prefixes, rest = opcodes.split_prefixes(code)
    done, regs = len(when_translated), core.regs
    stored = int.from_bytes(core.memory.ram[word.start : word.start + done], "little")
    _, immediate = _operand(regs, prefixes, rest[1:])
    before = _inverse(regs, rest[0], rest[1] >> 3 & 7, immediate, stored)
    if before is None:
        return when_translated  # right unless another store has changed them since
    return (before % (1 << 8 * done)).to_bytes(done, "little")


def _operand(regs: Registers, prefixes: bytes, code: bytes) -> tuple[int, bytes]:
    """The address that a ModRM byte names, and the bytes after it."""
    mode, field, code, offset = code[0] >> 6, code[0] & 7, code[1:], 0
    if _WIDE_ADDRESS in prefixes:
        if field == 4:  # a byte follows, with the scale, the index and the base
            scale, index, field, code = code[0] >> 6, code[0] >> 3 & 7, code[0] & 7, code[1:]
            offset = 0 if index == 4 else getattr(regs, _REGISTERS[index]) << scale
        width, bases = 4, _REGISTERS[field : field + 1]
    else:
        width, bases = 2, _BASES[field]
    if mode == 0 and bases in (("bp",), ("ebp",)):
        mode, bases = 2, ()
    size = width if mode == 2 else mode
    offset += int.from_bytes(code[:size], "little", signed=True)
    offset += sum(getattr(regs, name) for name in bases)
    usual = "ss" if {"bp", "ebp", "esp"}.intersection(bases) else "ds"
    segment = [usual, *filter(None, map(_SEGMENTS.get, prefixes))][-1]
    return linear(getattr(regs, segment), 0) + offset % (1 << 8 * width), code[size:]


def _inverse(regs: Registers, opcode: int, field: int, immediate: bytes, stored: int) -> int | None:
    """The low bytes before the instruction, if they follow from those after it."""
    if opcode == 0xFF:
        return stored + 1 if field else stored - 1  # DEC, INC
    if opcode == 0xF7:
        return ~stored if field == 2 else -stored  # NOT, NEG
    if opcode < 0x38 and opcode != 0x0F:
        operation, source = opcode >> 3, getattr(regs, _REGISTERS[field])
    elif opcode in (0x81, 0x83):
        operation = field
        source = int.from_bytes(immediate[: 1 if opcode == 0x83 else 4], "little", signed=True)
    else:
        return None
    carry = regs.flags & CARRY
    # ADD, OR, ADC, SBB, AND, SUB. To repeat an OR or an AND does no harm.
    changes = -source, 0, -source - carry, source + carry, 0, source
    return int(stored + changes[operation] if operation < len(changes) else stored ^ source)
