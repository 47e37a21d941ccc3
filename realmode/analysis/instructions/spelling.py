"""An instruction as text. MASM's spelling is stored in traces, so it must not change."""

from __future__ import annotations

from realmode.analysis.instructions.decoding import SIZES, default_segment
from realmode.analysis.instructions.instruction import (
    INVALID,
    LOCK,
    WIDE_ADDRESS,
    DecodedInstruction,
    MemoryOperand,
    Operand,
    size_of,
)

_SIZE_NAMES = {size: name for name, size in SIZES.items()} | {28: "fpuenv28", 108: "fpustate108"}
_SIZE_IS_IMPLIED = frozenset((
    "lea", "lds", "les", "lfs", "lgs", "lss", "invlpg", "sgdt", "sidt", "fldcw",
    "fnstcw", "fnstsw", "fxsave", "fxrstor",
))  # fmt: skip
_SIZE_IS_SHOWN = frozenset(("movzx", "movsx", "movd", "lar", "lsl", "bound"))
_SHIFTS = frozenset(("shl", "sal", "shr", "sar", "rol", "ror", "rcl", "rcr"))
_WIDENED = {
    "ret": "retnd", "retf": "retfd", "enter": "enterd", "leave": "leaved",
    "lgdt": "lgdtd", "lidt": "lidtd", "sgdt": "sgdtd", "sidt": "sidtd",
}  # fmt: skip
_X87_ARITHMETIC = "fadd", "fsub", "fsubr", "fmul", "fdiv", "fdivr"
_X87_WITH_ST1_IMPLIED = "fcom", "fcomp", "fucom", "fucomp", "fxch"
_X87_WITH_ST_FIRST = *_X87_ARITHMETIC, "fcomi", "fcomip", "fucomi", "fucomip"
_HINTS = {"cs": "hnt", "ds": "ht"}


def number(value: int, digits: int = 1) -> str:
    if value < 10:
        return str(value)
    text = f"{value:0{digits}X}h"
    return text if text[0].isdigit() else "0" + text


def spell(instruction: DecodedInstruction, *, nasm: bool = False, target: str = "") -> str:
    """`target` is a name to write for where a direct jump or call leads."""
    if instruction.mnemonic == INVALID:
        return INVALID
    mnemonic, operands = _as_written(instruction)
    texts = [_operand(each, instruction, operands, nasm) for each in operands]
    if instruction.target is not None:
        texts = [target or _target(instruction, instruction.target)]
    return " ".join([*_prefixes(instruction), mnemonic, ", ".join(texts)]).rstrip()


def _target(instruction: DecodedInstruction, offset: int) -> str:
    near, segment = number(offset, 8 if instruction.is_wide else 4), instruction.target_segment
    return near if segment is None else f"{number(segment, 4)}:{near}"


def _prefixes(instruction: DecodedInstruction) -> list[str]:
    """Later processors gave meanings to prefixes that did nothing, and those names are used."""
    mnemonic, repeat, flow = instruction.mnemonic, instruction.repeat, instruction.flow
    override, opcode = instruction.override, instruction.opcode
    is_conditional = flow == "branch" and not mnemonic.startswith(("loop", "jcxz", "jecxz"))
    is_near = (flow in ("jump", "call") and not instruction.is_far) or mnemonic == "ret"
    is_atomic = LOCK in instruction.prefixes or (mnemonic == "xchg" and instruction.memory)
    words = [_HINTS[override]] if is_conditional and override in _HINTS else []
    if repeat and is_atomic:
        words.append("xacquire" if repeat == "repne" else "xrelease")
    elif repeat == "rep" and opcode in (0x88, 0x89, 0xC6, 0xC7) and instruction.memory:
        words.append("xrelease")
    elif repeat == "repne" and (is_conditional or is_near) and opcode != 0xEB:
        words.append("bnd")
    elif instruction.repeats or (repeat == "rep" and opcode == 0xC3):
        words.append(repeat)
    if override == "ds" and is_near and opcode == 0xFF:
        words.insert(0, "notrack")
    return [*words, "lock"] if LOCK in instruction.prefixes else words


def _as_written(instruction: DecodedInstruction) -> tuple[str, tuple[Operand, ...]]:
    """The mnemonic, and the operands that are not left implied."""
    mnemonic, operands = instruction.mnemonic, instruction.operands
    if instruction.is_string or mnemonic == "xlatb":
        return _string(instruction)
    if mnemonic[0] == "f" and operands and not instruction.memory:
        return mnemonic, _x87_registers(instruction)
    if mnemonic == "int3":
        return "int", (3,)
    if mnemonic == "nop" and not operands:
        if instruction.repeat == "rep":
            return "pause", ()
        return ("xchg", ("eax", "eax")) if instruction.is_wide else ("nop", ())
    if mnemonic == "xchg" and instruction.opcode in (0x86, 0x87):
        return mnemonic, operands[::-1]
    if mnemonic == "imul" and len(operands) == 3 and operands[0] == operands[1]:
        return mnemonic, operands[1:]
    if mnemonic in ("aam", "aad") and operands == (10,):
        return mnemonic, ()
    if mnemonic.startswith("loop") and WIDE_ADDRESS in instruction.prefixes:
        return mnemonic + "d", ()
    if instruction.is_wide and mnemonic in ("push", "pop") and size_of(operands[0]) != 4:
        return mnemonic + "d", operands
    return _WIDENED.get(mnemonic, mnemonic) if instruction.is_wide else mnemonic, operands


def _string(instruction: DecodedInstruction) -> tuple[str, tuple[Operand, ...]]:
    """The long form is only for an address other than the usual one."""
    places = [each for each in instruction.operands if isinstance(each, MemoryOperand)]
    is_usual = all(
        each.base == "di" or (each.base in ("si", "bx") and each.segment == "ds") for each in places
    )
    if is_usual and not (instruction.mnemonic.startswith("scas") and _is_overridden(instruction)):
        return instruction.mnemonic, ()
    shown = (each for each in instruction.operands if each == "dx" or each in places)
    return instruction.mnemonic[:-1], tuple(shown)


def _x87_registers(instruction: DecodedInstruction) -> tuple[Operand, ...]:
    mnemonic, operands = instruction.mnemonic, instruction.operands
    pops = mnemonic.removesuffix("p") in _X87_ARITHMETIC and mnemonic.endswith("p")
    if operands == ("st(1)",) and (pops or mnemonic in _X87_WITH_ST1_IMPLIED):
        return ()
    if pops or (mnemonic in _X87_ARITHMETIC and instruction.opcode == 0xDC):
        return operands[0], "st"
    if mnemonic in _X87_WITH_ST_FIRST or mnemonic.startswith("fcmov"):
        return "st", operands[-1]
    return operands


def _operand(
    operand: Operand, instruction: DecodedInstruction, operands: tuple[Operand, ...], nasm: bool
) -> str:
    if isinstance(operand, int):
        return number(operand)
    if isinstance(operand, str):
        return operand.replace("st(", "st").removesuffix(")") if nasm else operand
    size = _SIZE_NAMES.get(operand.size, "") if _needs_size(instruction, operands) else ""
    is_bare_number = not (nasm or operand.base or operand.indexer)  # as MASM would read it
    is_overridden = _is_overridden(instruction) and instruction.mnemonic != "lea"
    segment = f"{operand.segment}:" if is_bare_number or is_overridden else ""
    if nasm:
        size = "far" if instruction.is_far else size.replace("tbyte", "tword")
        return f"{size} [{segment}{_sum(operand)}]".lstrip()
    place = f"{segment}[{_sum(operand)}]"
    return f"{size} ptr {place}" if size else place


def _is_overridden(instruction: DecodedInstruction) -> bool:
    place = instruction.memory
    return instruction.override not in ("", default_segment(place.base if place else ""))


def _needs_size(instruction: DecodedInstruction, operands: tuple[Operand, ...]) -> bool:
    mnemonic = instruction.mnemonic
    if mnemonic in _SIZE_IS_SHOWN or mnemonic in _SHIFTS or instruction.is_string:
        return True
    return mnemonic not in _SIZE_IS_IMPLIED and not any(isinstance(each, str) for each in operands)


def _sum(place: MemoryOperand) -> str:
    scaled = place.indexer and (place.scale > 1 or not place.base)
    terms = [place.base, f"{place.indexer}*{place.scale}" if scaled else place.indexer]
    text = "+".join(filter(None, terms))
    if text and not place.displacement:
        return text
    sign = "-" if place.displacement < 0 else "+" if text else ""
    return f"{text}{sign}{number(abs(place.displacement))}"
