"""Answers every question about an instruction, so that no other code looks into its bytes.

    instruction  what one does: where it leads, and which registers, memory and flags it touches
    effects      the table behind that, by mnemonic
    decoding     from bytes to that, by way of `capstone`, whose 16-bit faults it mends
    spelling     from that to text

Every run imports this file, so the others are loaded by the first `decode`.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from emu.memory import linear

if TYPE_CHECKING:
    from realmode.analysis.instructions.instruction import DecodedInstruction

LONGEST = 15  # bytes
INT_SIZE = 2

_INT, _PUSH_CS, _FAR_JUMP = 0xCD, 0x0E, 0xEA
_NEAR_CALL, _FAR_CALL = 0xE8, 0x9A
_CALL_OPCODES = {3: b"\xe8\xff", 5: b"\x9a", 2: b"\xff", 4: b"\xff"}  # by size, likeliest first


class CallBefore(NamedTuple):
    size: int
    is_far: bool
    target: int | None  # linear, if it is a direct call


def decode(code: bytes | bytearray, offset: int = 0) -> DecodedInstruction:
    """The instruction that `code` begins with, if it stands at that offset in its segment."""
    from realmode.analysis.instructions import decoding

    return decoding.decode(bytes(code[:LONGEST]), offset & 0xFFFF)


def decode_at(ram: bytearray, segment: int, offset: int) -> DecodedInstruction:
    address = linear(segment, offset)
    return decode(ram[address : address + LONGEST], offset)


def decode_all(code: bytes, offset: int = 0) -> Iterator[DecodedInstruction]:
    done = 0
    while done < len(code):
        instruction = decode(code[done : done + LONGEST], offset + done)
        yield instruction
        done += instruction.size


def starts_far_jump(byte: int) -> bool:
    return byte == _FAR_JUMP


def may_be_direct_call(code: bytes) -> bool:
    """A quick look, which spares decoding most instructions."""
    return _NEAR_CALL in code or _FAR_CALL in code


def int_before(ram: bytes | bytearray, segment: int, offset: int) -> int | None:
    """The vector of the INT that ends at an address, if the bytes there could be one."""
    is_int = ram[linear(segment, offset - INT_SIZE)] == _INT
    return ram[linear(segment, offset - 1)] if is_int else None


def calls_before(ram: bytearray, segment: int, offset: int) -> Iterator[CallBefore]:
    """Each call that the bytes before an address could be, since code cannot be read backwards."""
    for size, opcodes in _CALL_OPCODES.items():
        if size > offset or ram[linear(segment, offset - size)] not in opcodes:
            continue
        call = decode_at(ram, segment, offset - size)
        if call.is_call and call.size == size:
            target = call.destination(segment)
            yield CallBefore(size, call.is_far, target)
            if call.target is not None and ram[linear(segment, offset - size - 1)] == _PUSH_CS:
                yield CallBefore(size, True, target)  # how linkers shorten a far call
