"""From bytes to a `DecodedInstruction`. Capstone reads the opcode and its operands.

In 16-bit code it loses or misreads some prefixes, so it is shown only those that set a size.
"""

from __future__ import annotations

import re
from functools import lru_cache

from realmode.analysis.instructions import capstone
from realmode.analysis.instructions.instruction import (
    INVALID,
    LOCK,
    REP,
    REPNE,
    SEGMENTS,
    WIDE,
    WIDE_ADDRESS,
    DecodedInstruction,
    MemoryOperand,
    Operand,
    size_of,
)

SIZES = {"byte": 1, "word": 2, "dword": 4, "fword": 6, "qword": 8, "tbyte": 10, "xmmword": 16}
_CAPSTONE_SIZES = SIZES | {"xword": 10}

_LOCKABLE = frozenset((
    "add", "adc", "sub", "sbb", "and", "or", "xor", "inc", "dec", "neg", "not",
    "btc", "btr", "bts", "xchg", "xadd", "cmpxchg", "cmpxchg8b",
))  # fmt: skip

_PREFIXES = bytes((LOCK, REPNE, REP, WIDE, WIDE_ADDRESS, *SEGMENTS))
_RENAMED = {
    "pushaw": "pusha", "popaw": "popa", "pushal": "pushad", "popal": "popad",
    "lcall": "call", "ljmp": "jmp", "fcompi": "fcomip", "fucompi": "fucomip",
    "feni8087_nop": "fneni", "fdisi8087_nop": "fndisi", "fsetpm": "fnsetpm",
}  # fmt: skip
# By opcode, without and with the prefix for 32 bits. Capstone always says CWDE and CDQ.
_CONVERSIONS = {0x98: ("cbw", "cwde"), 0x99: ("cwd", "cdq")}
_UNDOCUMENTED_X87 = {  # second encodings, without the register's number, and the usual ones
    (0xD9, 0xD8): (0xDD, 0xD8), (0xDC, 0xD0): (0xD8, 0xD0), (0xDC, 0xD8): (0xD8, 0xD8),
    (0xDD, 0xC8): (0xD9, 0xC8), (0xDE, 0xD0): (0xD8, 0xD8), (0xDF, 0xC8): (0xD9, 0xC8),
    (0xDF, 0xD0): (0xDD, 0xD8), (0xDF, 0xD8): (0xDD, 0xD8),
}  # fmt: skip
_MEMORY_SIZES = {  # without and with the prefix for 32 bits, where Capstone has none or a wrong one
    **dict.fromkeys(("lds", "les", "lfs", "lgs", "lss", "far"), (4, 6)),
    **dict.fromkeys(("lgdt", "lidt", "sgdt", "sidt"), (6, 6)),
    **dict.fromkeys(("fldenv", "fnstenv"), (14, 28)),
    **dict.fromkeys(("frstor", "fnsave"), (94, 108)),
    **dict.fromkeys(("fxrstor", "fxsave"), (512, 512)),
    **dict.fromkeys(("punpcklbw", "punpcklwd", "punpckldq"), (4, 16)),
    "bound": (4, 8),
    "lea": (0, 0),
}
_SIGN_EXTENDING = 0x6A, 0x6B, 0x83
_MEMORY = re.compile(r"(?:(\w+) )?(?:ptr )?(?:(\w+):)?\[(.*)\]")


@lru_cache(4096)
def decode(code: bytes, offset: int) -> DecodedInstruction:
    body = code.lstrip(_PREFIXES)
    prefixes = code[: len(code) - len(body)]
    sizing = bytes(each for each in (WIDE, WIDE_ADDRESS) if each in prefixes)
    found = capstone.disassemble(sizing + _usual_encoding(body)) if body else None
    if found is None:
        return DecodedInstruction(offset, code[:1], INVALID)
    size, name, text = found
    body, wide = body[: size - len(sizing)], WIDE in prefixes
    mnemonic = _CONVERSIONS[body[0]][wide] if body[0] in _CONVERSIONS else _RENAMED.get(name, name)
    is_far = body[0] in (0x9A, 0xEA) or (body[0] == 0xFF and body[1] >> 3 & 7 in (3, 5))
    bare = DecodedInstruction(offset, prefixes + body, mnemonic, (), prefixes, is_far=is_far)
    if mnemonic.startswith(("j", "loop", "call")) and body[0] != 0xFF:
        instruction = _with_target(bare, body)
    else:
        instruction = _with_operands(bare, body, text)
    if _is_refused(instruction):
        return DecodedInstruction(offset, code[:1], INVALID)
    return instruction._replace(repeat=_repeat(instruction))


def _usual_encoding(body: bytes) -> bytes:
    usual = _UNDOCUMENTED_X87.get((body[0], body[1] & 0xF8)) if len(body) > 1 else None
    return bytes((usual[0], usual[1] | body[1] & 7)) if usual else body


def _with_target(bare: DecodedInstruction, body: bytes) -> DecodedInstruction:
    """Capstone does not wrap a target at the end of the segment."""
    if bare.is_far:
        target, segment = (int.from_bytes(part, "little") for part in (body[1:-2], body[-2:]))
        return bare._replace(target=target, target_segment=segment)
    distance = int.from_bytes(body[2 if body[0] == 0x0F else 1 :], "little", signed=True)
    mask = 0xFFFFFFFF if bare.is_wide else 0xFFFF
    return bare._replace(target=bare.offset + bare.size + distance & mask)


def _with_operands(bare: DecodedInstruction, body: bytes, text: str) -> DecodedInstruction:
    if bare.mnemonic == "xlatb":
        text = "byte ptr [ebx]" if WIDE_ADDRESS in bare.prefixes else "byte ptr [bx]"
    elif body[0] in (0xD0, 0xD1) and "," not in text:
        text += ", 1"
    operands = [_operand(each, bare) for each in text.split(", ") if each]
    for index, each in enumerate(operands):
        if isinstance(each, int) and each < 0:
            operands[index] = each % 256 ** _immediate_size(bare, body[0], index, operands[0])
    return bare._replace(operands=tuple(operands))


def _immediate_size(bare: DecodedInstruction, opcode: int, index: int, first: Operand) -> int:
    if bare.mnemonic == "enter":
        return 1 if index else 2
    if opcode in _SIGN_EXTENDING or not size_of(first):
        return 4 if bare.is_wide else 2
    return size_of(first)


def _operand(text: str, bare: DecodedInstruction) -> Operand:
    match = _MEMORY.fullmatch(text)
    if match is None:
        return text if text[0].isalpha() else int(text, 0)
    base, indexer, scale, displacement = "", "", 1, 0
    for term in match[3].replace(" - ", " + -").split(" + "):
        if not term[0].isalpha():
            displacement = int(term, 0)
        elif base or "*" in term or _has_no_base(bare):
            indexer, _, factor = term.partition("*")
            scale = int(factor or 1)
        else:
            base = term
    if not (base or indexer):
        is_wide = WIDE_ADDRESS in bare.prefixes
        displacement = _wide_address(bare) if is_wide else displacement & 0xFFFF
    # The only segment that Capstone can name here is the ES of a string, which no prefix changes.
    segment = match[2] or bare.override or default_segment(base)
    usual = _CAPSTONE_SIZES.get(match[1], 0)
    narrow, wide = _MEMORY_SIZES.get("far" if bare.is_far else bare.mnemonic, (usual, usual))
    size = wide if bare.is_wide else narrow
    return MemoryOperand(segment, base, indexer, scale, displacement, size)


def _has_no_base(bare: DecodedInstruction) -> bool:
    """Capstone writes [ecx*1+10h] as it does [ecx+10h], which differ in segment for EBP."""
    rest = _after_opcode(bare) if WIDE_ADDRESS in bare.prefixes else b""
    return len(rest) > 1 and rest[0] & 0xC7 == 4 and rest[1] & 7 == 5


def _wide_address(bare: DecodedInstruction) -> int:
    """Capstone cuts one with its top bit set to 16 bits."""
    start = 0 if 0xA0 <= bare.opcode <= 0xA3 else 2 if _has_no_base(bare) else 1
    return int.from_bytes(_after_opcode(bare)[start : start + 4], "little")


def _after_opcode(bare: DecodedInstruction) -> bytes:
    return bare.code[len(bare.prefixes) + (2 if bare.opcode == 0x0F else 1) :]


def default_segment(base: str) -> str:
    return "ss" if base in ("bp", "ebp", "esp") else "ds"


def _is_refused(instruction: DecodedInstruction) -> bool:
    first = instruction.operands[0] if instruction.operands else None
    if LOCK in instruction.prefixes:
        return not (instruction.mnemonic in _LOCKABLE and isinstance(first, MemoryOperand))
    return instruction.mnemonic in ("ud0", "ud1") or (instruction.mnemonic, first) == ("mov", "cs")


def _repeat(instruction: DecodedInstruction) -> str:
    repeats = [each for each in instruction.prefixes if each in (REP, REPNE)]
    if not repeats:
        return ""
    compares = instruction.is_string and instruction.mnemonic.startswith(("cmp", "sca"))
    return "repne" if repeats[-1] == REPNE else "repe" if compares else "rep"
