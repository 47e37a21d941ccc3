"""What must be known of opcodes to mend the engine, which refuses some that old processors ran."""

import re
from collections.abc import Callable
from functools import cached_property, lru_cache
from typing import NamedTuple

LONGEST_INSTRUCTION = 15
WIDE_OPERAND = 0x66
HLT = 0xF4
_LOCK = 0xF0
PREFIXES = bytes.fromhex("26 2E 36 3E 64 65 66 67 F0 F2 F3")
_ANY_PREFIXES = b"[%s]*" % re.escape(PREFIXES)
_ALIASED_TEST = (0xF6, 0xF7)
_UNARY_GROUPS = {0xF6: (3,), 0xF7: (3,), 0xFE: (0, 1), 0xFF: (0, 1)}  # NEG; INC and DEC
_IMMEDIATES_AND_SHIFTS = bytes.fromhex("80 81 82 83 C0 C1 D0 D1")


class _Pattern:
    """It is compiled when it is first used, which for most is never."""

    def __init__(self, source: bytes, flags: int = 0) -> None:
        self._source, self._flags = source, flags

    @cached_property
    def match(self) -> Callable[..., re.Match[bytes] | None]:
        return re.compile(self._source, self._flags).match


def _in_memory(*fields: int) -> bytes:
    """A pattern for the ModRM bytes that name memory, and have one of these in their middle."""
    return b"[%s]" % re.escape(bytes(byte for byte in range(0xC0) if byte >> 3 & 7 in fields))


# LOCK before BT, BTS, BTR or BTC on a register. A 386 refuses it; the engine aborts the process.
LOCKED_BIT_TEST = _Pattern(
    _ANY_PREFIXES + rb"\xF0" + _ANY_PREFIXES + rb"\x0F[\xA3\xAB\xB3\xBB\xBA][\xC0-\xFF]"
)
BIT_TEST = _Pattern(_ANY_PREFIXES + rb"\x0F[\xA3\xAB\xB3\xBB\xBA]")
CONDITIONAL_JUMP = _Pattern(_ANY_PREFIXES + rb"([\x70-\x7F\xE0-\xE3]|\x0F[\x80-\x8F])")
CONDITIONAL_LOOP = _Pattern(_ANY_PREFIXES + rb"[\xE0\xE1].", re.DOTALL)
REPEATED_COMPARISON = _Pattern(
    _ANY_PREFIXES + rb"[\xF2\xF3]" + _ANY_PREFIXES + rb"[\xA6\xA7\xAE\xAF]"
)
REPEATED_STORE = _Pattern(
    _ANY_PREFIXES + rb"[\xF2\xF3]" + _ANY_PREFIXES + rb"[\x6C\x6D\xA4\xA5\xAA\xAB]"
)
NEAR_CALL = _Pattern(_ANY_PREFIXES + rb"(\xE8|\xFF([\xD0-\xD7]|" + _in_memory(2) + rb"))")
FAR_CALL = _Pattern(_ANY_PREFIXES + rb"(\x9A|\xFF" + _in_memory(3) + rb")")
NESTED_ENTER = _Pattern(_ANY_PREFIXES + rb"\xC8..[^\x00\x01]", re.DOTALL)
ROTATION_THROUGH_CARRY = _Pattern(_ANY_PREFIXES + rb"[\xC0\xC1\xD0-\xD3]" + _in_memory(2, 3))
# PUSHA, ENTER, far CALL and those of the x87.
STORES_IN_PARTS = _Pattern(
    _ANY_PREFIXES + rb"([\x60\xC8\x9A\xD8-\xDF]|\xFF" + _in_memory(3) + rb")"
)
# Those that read a word in memory and write it back, up to their ModRM byte.
CHANGES_A_WORD = _Pattern(
    rb"([\x01\x09\x11\x19\x21\x29\x31\x81\x83\x87\xC1\xD1\xD3]"
    rb"|\x0F[\xA4\xA5\xAB-\xAD\xB1\xB3\xBA\xBB\xC1])%s|\xF7%s|\xFF%s"
    % (_in_memory(*range(8)), _in_memory(2, 3), _in_memory(0, 1))
)
WRMSR = _Pattern(_ANY_PREFIXES + rb"\x0F\x30")
# Those on descriptor tables and on control, debug and model-specific registers.
SYSTEM_INSTRUCTION = _Pattern(_ANY_PREFIXES + rb"\x0F[\x00-\x09\x20-\x27\x30-\x37]")
MAY_ENABLE_INTERRUPTS = _Pattern(_ANY_PREFIXES + rb"[\xFB\x9D\xCF]")  # STI, POPF and IRET
# The instructions of the usual loops round an IN, which use nothing but AX, DX and the flags.
ON_AX_AND_DX = _Pattern(
    rb"""
      [\xEC\x90\xFA\xFB\x70-\x7F\xEB]                # IN AL, DX; NOP, CLI, STI; short jumps
    | [\x24\x25\x34\x3C\x3D\xA8\xA9\xB2\xB4\xBA]     # AND, XOR, CMP, TEST or MOV of a constant
    | [\x08\x0A\x20\x22\x30\x32\x84\x88\x8A] [\xC0\xC4\xE0\xE4]   # the like, among AL and AH
    | [\xC0\xD0] [\xC0\xC8\xD0\xD8\xE0\xE8]          # shifts and rotations of AL
    | \x80 [\xE4\xFC] | \xF6 \xC4                    # AND, CMP or TEST of AH with a constant
    """,
    re.VERBOSE,
)
PLAIN_STORES = frozenset(
    bytes.fromhex("06 0E 16 1E 50 51 52 53 54 55 56 57 88 89 A2 A3 A4 A5 AA AB C6 C7 E8")
)
"""First bytes that spare a call of `is_arithmetic`: the commonest that are not."""


class Substitute(NamedTuple):
    """Bytes to run in place of the instruction's first ones, after skipping `skip` of them."""

    code: bytes
    skip: int = 0


def split_prefixes(code: bytes) -> tuple[bytes, bytes]:
    rest = code.lstrip(PREFIXES)
    return code[: len(code) - len(rest)], rest


@lru_cache(4096)
def is_arithmetic(code: bytes) -> bool:
    """Of an instruction that stores: whether it goes on to set the flags from what it stored."""
    first, second = split_prefixes(code)[1][:2].ljust(2, b"\0")
    if first == 0x0F:
        return second in (0xB0, 0xB1, 0xC0, 0xC1)  # CMPXCHG, XADD
    if first in _UNARY_GROUPS:
        return second >> 3 & 7 in _UNARY_GROUPS[first]
    return (first < 0x38 and first & 7 < 2) or first in _IMMEDIATES_AND_SHIFTS


def substitute_for(code: bytes) -> Substitute | None:
    prefixes, rest = split_prefixes(code)
    if len(rest) < 2 or LOCKED_BIT_TEST.match(code):
        return None
    if rest[0] in _ALIASED_TEST and rest[1] >> 3 & 7 == 1:  # /1 is /0 again
        rest = bytes((rest[0], rest[1] & ~0x08))
    elif _LOCK not in prefixes:
        return None
    # Before the 386, LOCK could stand before anything. Another prefix, repeated, takes its place.
    others = prefixes.replace(bytes((_LOCK,)), b"")
    if not others:
        return Substitute(prefixes + rest[:2], skip=len(prefixes))
    return Substitute(others.rjust(len(prefixes), others[:1]) + rest[:2])
