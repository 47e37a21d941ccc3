"""Rewrites the many ways to spell an instruction into the one that the table of forms has."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from asm.errors import SourceError
from asm.model import FAR, NEAR, WORD, Value
from asm.x86.forms import ADDRESS_SIZE, OPERAND_SIZE, SHIFTS, SIZED_X87, STRING_SOURCES, STRINGS
from asm.x86.matching import address_meant, matching_forms
from asm.x86.operands import MemoryOperand, Operand, register
from asm.x86.registers import REGISTERS

if TYPE_CHECKING:
    from asm.x86.instruction import Encoding

_SUFFIXES = {1: "b", 2: "w", 4: "d"}


def loosened(code: Encoding) -> None:
    """The readings that MASM, TASM or emu8086 give to operands that could mean two things."""
    operands = code.operands
    for position, operand in enumerate(operands):
        value = operand.value
        if operand.kind == "i":
            # A label with a colon is its address, unless only its contents make sense.
            is_label = value.section and value.type is NEAR and not code.mnemonic.startswith("push")
            if is_label and code.mode.dialect.version == 5:
                message = "MASM 5 takes a label for the word there: write OFFSET for its address"
                code.layout.warn(message, operand.at)
                operands[position] = MemoryOperand(value, operand.at, code.mode.bits)
                if len(code.forms()) > 1:
                    operands[position] = MemoryOperand(value._replace(type=WORD), operand.at, 16)
            elif _is_typed_offset(code, value) or (
                is_label and (position == 0 or operands[0].size == 1)
            ):
                operands[position] = MemoryOperand(value, operand.at, code.mode.bits)
        elif isinstance(operand, MemoryOperand):
            is_letter_cast = "letter" in value.marks  # to emu8086 a register outweighs b. and w.
            if position and _is_bracketed_constant(code, value):
                code.layout.warn(
                    "MASM and TASM take [constant] as the constant: write DS:[...] for memory",
                    operand.at,
                )
                operands[position] = Operand("i", 0, value, operand.at)
            elif operand.size == 4 and _takes_low_word(code, value):
                message = "this is a dword, but without .386 only its low word is taken"
                code.layout.warn(f"{message}: write WORD PTR", operand.at)
                operand.resize(2)
            elif operand.size == 4 and _is_8086_only(code) and not code.forms():
                operand.resize(2)  # emu8086 has no 32-bit operands, and takes the low word
            elif (is_letter_cast or (value.type and value.type.fields)) and not code.forms():
                operand.resize(0)
            elif "parenthesised" in value.marks and _is_byte_for_word(code, position):
                message = "this is taken for the variable's address, as in emu8086: write OFFSET"
                code.layout.warn(message, operand.at)
                operands[position] = Operand("i", 0, value, operand.at)


def forced_to_agree(code: Encoding, problem: SourceError) -> bool:
    """Where sizes disagree, MASM 5 warns, and goes by a register or else takes a word."""
    operands, is_sure = code.operands, code.mode.dialect.version == 5
    if not is_sure and len(operands) == 2 and address_meant(*operands):
        return False
    for operand in operands:
        if isinstance(operand, MemoryOperand):
            operand.resize(0)
    was_wide = [REGISTERS.get(each.kind) for each in operands] == ["r32", "r16"]
    if is_sure and code.mnemonic in ("mov", "xchg") and len(operands) == 2:
        operands[1] = _of_same_number(operands[1], REGISTERS.get(operands[0].kind))
        if was_wide:
            operands[0] = register(operands[0].kind[1:], operands[0].at)
    if len(code.forms()) != 1:
        return False
    if is_sure:
        rule = "the second register" if was_wide else "the first register"
        code.layout.warn(f"{problem.message}. MASM 5 goes by {rule}", problem.at)
    else:
        code.layout.doubt(problem, "Only MASM 5 builds this, and it goes by the register")
    return True


def _of_same_number(operand: Operand, size_class: str | None) -> Operand:
    """The register of the other size that has the same encoding: BL for BX, but DH for SI."""
    if {REGISTERS.get(operand.kind), size_class} != {"r8", "r16"}:
        return operand
    own, other = (
        [name for name in REGISTERS if REGISTERS[name] == each]
        for each in (REGISTERS[operand.kind], size_class)
    )
    return register(other[own.index(operand.kind)], operand.at)


def _is_byte_for_word(code: Encoding, position: int) -> bool:
    sizes = [operand.size for operand in code.operands]
    return position == 1 and sizes == [2, 1] and not code.forms()


def _is_8086_only(code: Encoding) -> bool:
    return code.mode.dialect.loose and not code.mode.has_386


def _takes_low_word(code: Encoding, dword: Value) -> bool:
    """As MASM 5 and emu8086 do, where the instruction has a form for the 386's dwords too."""
    mode, last = code.mode, code.operands[-1]
    if mode.has_386 or code.mnemonic[0] in "fl" or code.mnemonic == "bound":
        return False
    if any(REGISTERS.get(operand.kind) == "r32" for operand in code.operands):
        return False
    is_meant = "ptr" in dword.marks or (last.kind == "i" and abs(last.value.number) > 0xFFFF)
    return mode.dialect.version == 5 or (mode.dialect.loose and not is_meant and bool(code.forms()))


def _is_typed_offset(code: Encoding, value: Value) -> bool:
    """To TASM, BYTE PTR OFFSET x is the byte at x. To MASM it is still the address."""
    if code.mode.dialect.name != "tasm" or not (value.section and value.marks >= {"ptr", "offset"}):
        return False
    others = (operand for operand in code.operands if operand.value is not value)
    return not any(isinstance(operand, MemoryOperand) for operand in others)


def _is_bracketed_constant(code: Encoding, value: Value) -> bool:
    # To MASM 5 and TASM, an OFFSET anywhere in an expression makes a constant of all of it.
    dialect = code.mode.dialect
    offset_counts = "ptr" in value.marks or dialect.version == 5 or dialect.name == "tasm"
    is_variable = value.section and value.type and not (offset_counts and "offset" in value.marks)
    if is_variable or value.registers or value.override or value.frame:
        return False
    if value.section or value.type:  # [OFFSET x] and WORD PTR [4], where a constant would do
        target = code.operands[0]
        fits = matching_forms(code.mnemonic, (target.kind, "i")) and value.number < 256**target.size
        if not fits or _is_typed_offset(code, value):
            return False
    return not (code.mode.dialect.loose or code.mode.ideal or code.mnemonic == "lea")


def _segment_from_cs(code: Encoding, position: int) -> None:
    """A COM file has no relocations, but its one segment is always in CS."""
    operand = code.operands[position]
    segment = operand.value.paragraph
    is_plain = operand.kind == "i" and not operand.value.number
    if segment and is_plain and segment.combine != "at" and code.layout.unit.format != "exe":
        code.operands[position] = register("cs", operand.at)


def _move(code: Encoding) -> None:
    if len(code.operands) != 2:
        return
    target, source = code.operands
    if target.kind == "cs":
        raise SourceError("CS cannot be loaded with MOV: use a far JMP", target.at)
    if REGISTERS.get(target.kind) != "sreg":
        _segment_from_cs(code, 1)
    elif REGISTERS.get(source.kind) == "r32":
        code.operands[1] = register(source.kind[1:], source.at)


def _stack(code: Encoding) -> None:
    if len(code.operands) != 1:
        return
    _segment_from_cs(code, 0)
    operand = code.operands[0]
    if operand.kind == "i" and _is_typed_offset(code, operand.value):
        operand = code.operands[0] = MemoryOperand(operand.value, operand.at, code.mode.bits)
    size = {"pushw": 2, "pushd": 4}.get(code.mnemonic, 0)
    if operand.kind == "i" and code.mnemonic != "pop":
        size = size or (operand.size if operand.size > 1 else code.mode.bits // 8)
        too_wide = not code.nasm and code.mode.has_386 and abs(operand.value.number) > 0xFFFF
        code.mnemonic = "pushd" if size == 4 or too_wide else "pushw"
        return
    code.mnemonic = code.mnemonic.rstrip("wd")
    if isinstance(operand, MemoryOperand) and not operand.size and not code.nasm:
        operand.resize(size or code.mode.bits // 8)
    if operand.size == 1:
        message = f"the stack holds words, but {operand.describe()} is a byte"
        if not (isinstance(operand, MemoryOperand) and code.mode.dialect.version == 5):
            raise SourceError(message, operand.at)
        code.layout.warn(f"{message}. MASM 5 takes the word there", operand.at)
        operand.resize(2)
    if (code.mnemonic, operand.kind) == ("pop", "cs"):
        raise SourceError("CS cannot be loaded with POP: use RETF", operand.at)


def _indirect_branch(code: Encoding) -> None:
    target = code.operands[0]
    if not isinstance(target, MemoryOperand):
        return
    native = code.mode.bits // 8
    goes_by_size = not code.nasm or (code.mode.dialect.is_fasm and "near" not in target.value.marks)
    far_size = goes_by_size and target.size > native
    if target.value.type is FAR or "far" in target.value.marks or far_size:
        code.mnemonic = f"l{code.mnemonic}"
        if target.size == (6 if goes_by_size else 4) and native == 2:
            code.prefixes.append(OPERAND_SIZE)
    elif not target.size:
        target.resize(native)


def _load_address(code: Encoding) -> None:
    pointers = ("bx", "bp", "si", "di") if code.mode.dialect.loose else ()
    if len(code.operands) == 2 and code.operands[1].kind in ("i", *pointers):
        source = code.operands[1]
        code.operands[1] = MemoryOperand(source.value, source.at, code.mode.bits)
    if not code.nasm and code.operands and isinstance(source := code.operands[-1], MemoryOperand):
        source.value = source.value._replace(override=source.default_segment)


def _exchange(code: Encoding) -> None:
    """Either order is right; Keystone's is the opposite of NASM's and MASM's."""
    if code.forms() and all(operand.kind in REGISTERS for operand in code.operands):
        code.operands.reverse()


def _multiply(code: Encoding) -> None:
    if len(code.operands) == 2 and code.operands[1].kind == "i":
        code.operands.insert(0, code.operands[0])


def _shift(code: Encoding) -> None:
    if len(code.operands) == 1 and not code.nasm:
        code.operands.append(Operand("i", 0, Value(1), code.operands[0].at))


def _interrupt(code: Encoding) -> None:
    if not code.nasm and [(o.kind, o.value.number) for o in code.operands] == [("i", 3)]:
        code.mnemonic, code.operands = "int3", []


def _native_size(code: Encoding) -> None:
    if code.mode.bits == 32:
        code.mnemonic += "d"


def _string(code: Encoding) -> None:
    """The operands of a string instruction give only its sizes and its source's segment."""
    stem = code.mnemonic if code.mnemonic in STRINGS else code.mnemonic[:-1]
    operands, name = code.operands, code.mnemonic.upper()
    if operands and not any(isinstance(operand, MemoryOperand) for operand in operands):
        raise SourceError(f"{name} takes no register or constant as operand", operands[0].at)
    if code.mnemonic == "xlat":
        code.mnemonic = "xlatb"
    elif code.mnemonic == stem:
        sizes = {operand.size for operand in operands if operand.size and operand.kind != "dx"}
        if len(sizes) != 1 or not sizes <= _SUFFIXES.keys():
            raise SourceError(f"{name} needs one size: write {name}B or {name}W")
        code.mnemonic += _SUFFIXES[sizes.pop()]
    if any(isinstance(each, MemoryOperand) and _has_other_size(code, each) for each in operands):
        code.prefixes.append(ADDRESS_SIZE)
    position = STRING_SOURCES.get(stem)
    if position is not None and -len(operands) <= position < len(operands):
        source = operands[position]
        if isinstance(source, MemoryOperand):
            source.base = ""
            code.add_override(source)
    code.operands = []


def _has_other_size(code: Encoding, memory: MemoryOperand) -> bool:
    """As [ESI] has in 16-bit code."""
    return bool(memory.value.registers) and memory.address_bits != code.mode.bits


def _return_32(code: Encoding) -> None:
    """RETD is near to NASM, and far to JWasm."""
    if not code.nasm:
        code.mnemonic = "retf"
        code.prefixes += [OPERAND_SIZE] if code.mode.bits == 16 else []


def _x87_state(code: Encoding) -> None:
    """MASM's FSAVEW and FSAVED, and their kin, say which layout of the state is meant."""
    code.mnemonic, bits = code.mnemonic[:-1], 16 if code.mnemonic[-1] == "w" else 32
    if bits != code.mode.bits:
        code.prefixes.append(OPERAND_SIZE)


def _x87_arithmetic(code: Encoding) -> None:
    top, operands = register("st0", 0), code.operands
    if not operands:
        code.mnemonic = code.mnemonic.removesuffix("p") + "p"
        code.operands = [register("st1", 0), top]
    elif len(operands) == 1 and REGISTERS.get(operands[0].kind) == "st":
        into_operand = code.mnemonic.endswith("p") or "to" in operands[0].value.marks
        operands.insert(into_operand, top)


def _x87_with_top(code: Encoding) -> None:
    operands = code.operands
    if not operands:
        operands.append(register("st1", 0))
    elif len(operands) == 2 and operands[0].kind == "st0":
        del operands[0]
    elif len(operands) == 2 and operands[1].kind == "st0" and code.mnemonic == "fxch":
        del operands[1]


_GROUPS: dict[str, Callable[[Encoding], None]] = {
    "mov": _move,
    "push pushw pushd pop": _stack,
    "jmp call": _indirect_branch,
    "lea": _load_address,
    "xchg": _exchange,
    "imul": _multiply,
    " ".join(SHIFTS): _shift,
    "int": _interrupt,
    "retd": _return_32,
    "pusha popa pushf popf iret": _native_size,
    " ".join(f"{stem} {stem}b {stem}w {stem}d" for stem in STRINGS): _string,
    "fadd fsub fsubr fmul fdiv fdivr faddp fsubp fsubrp fmulp fdivp fdivrp": _x87_arithmetic,
    " ".join(SIZED_X87): _x87_state,
    "fxch fcom fcomp fucom fucomp fcomi fcomip fucomi fucomip": _x87_with_top,
}
SHORTHANDS = {name: rewrite for names, rewrite in _GROUPS.items() for name in names.split()}
