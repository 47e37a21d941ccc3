"""Direct jumps and calls: the shortest form that reaches, widened where the 8086 has none."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from asm import limits
from asm.errors import SourceError
from asm.model import DWORD, FAR, MASM, MASM_AND_TASM, SHORT, WORD, Dialect, Value
from asm.operators import number_of
from asm.statements import fit
from asm.x86.forms import LOOPS, OPERAND_SIZE
from asm.x86.templates import short_jump, template

if TYPE_CHECKING:
    from asm.layout import Layout
    from asm.x86.instruction import Instruction

# In 16-bit mode Keystone gives near jumps a 32-bit distance and refuses far ones.
_NEAR = {"jmp": b"\xe9", "call": b"\xe8"}
_FAR = {"jmp": b"\xea", "call": b"\x9a"}

# After this many passes a jump no longer shrinks, and after twice as many it is never short,
# so that jumps which keep pushing each other out of range come to rest.
_PATIENCE = limits.MAX_PASSES // 4


def is_direct(instruction: Instruction, values: Sequence[Value]) -> bool:
    name = instruction.mnemonic.upper()
    if len(values) != 1:
        raise SourceError(f"{name} takes 1 operand, not {len(values)}")
    target = values[0]
    if target.real or target.paragraph or target.text is not None:
        raise SourceError(f"{name} needs a label", instruction.operands[0].at)
    if not (target.registers or target.memory):
        return True
    is_code = bool(target.type and target.type.is_code)
    if target.name and target.name.kind == "procedure" and not target.registers:
        return is_code
    dialect = instruction.mode.dialect
    is_label = is_code and target.section is instruction.section and not target.registers
    if is_label and dialect.name in ("masm", "tasm") and dialect.certain:  # JMP [label]
        return True
    if instruction.mnemonic not in _NEAR:
        message = f"{name} needs a label; only JMP and CALL can go through a register or variable"
        raise SourceError(message, instruction.operands[0].at)
    return False


def encode(instruction: Instruction, target: Value, layout: Layout) -> bytes:
    mnemonic, mode, at = instruction.mnemonic, instruction.mode, instruction.operands[0].at
    prefixes = bytes(instruction.prefixes)
    elsewhere = target.section and target.section.segment.frame is not layout.section.segment.frame
    if mode.dialect.is_picky:
        _check(instruction, target, layout)
    is_far_call = target.type is FAR and mnemonic == "call" and _has_sizes_of_masm_5(instruction)
    is_far_jump = elsewhere and mnemonic == "jmp" and mode.dialect.name == "emu8086"
    insists = ("far" in target.marks or is_far_call or is_far_jump) and layout.unit.format == "exe"
    if mnemonic in _FAR and (target.selector or insists or (elsewhere and target.type is FAR)):
        return prefixes + _far(instruction, target, layout)
    if elsewhere and "extern" in target.marks:
        target = _seen_from_here(instruction, target, layout)
    elif elsewhere or target.selector:
        raise SourceError(
            "this label is in another segment: only a FAR jump or call gets there", at
        )
    if mnemonic == "call" and (target.type is FAR or "far" in target.marks):
        prefixes += template("push", ("cs",), mode.bits).opcode  # as TASM does; no relocation

    fit(target.number, mode.bits // 8, mode.dialect, layout, at)
    distance = target.number - (layout.section.base + instruction.offset + len(prefixes))
    if mnemonic == "call":
        return prefixes + _relative(_NEAR["call"], distance, mode.bits)
    short = short_jump(mnemonic, mode.bits)
    reach = distance - len(short) - 1
    if -128 <= reach <= 127:
        if _may_be_short(instruction, target, layout):
            padding = _padding(instruction, target) if instruction.looks_ahead else b""
            return prefixes + _relative(short, distance, 8) + padding
    elif target.type is SHORT and not mode.dialect.loose and mnemonic == "jmp":
        excess = reach - 127 if reach > 0 else -128 - reach
        raise SourceError(f"this is {excess} bytes too far for a short jump: remove SHORT", at)
    elif mnemonic != "jmp" and mode.dialect.version == 5 and "ptr" in target.marks:
        layout.warn("this is too far: MASM 5 only warns, but its jump would go astray", at)
    elif mnemonic != "jmp" and (mode.dialect.is_picky or _is_known(mode.dialect)):
        layout.refuse(_out_of_range(instruction, target), at)
    return prefixes + _widened(instruction, short, distance)


def _seen_from_here(instruction: Instruction, target: Value, layout: Layout) -> Value:
    """TLINK lets a near jump reach another module's segment, if CS reaches that too."""
    assert target.section
    dialect, at = instruction.mode.dialect, instruction.operands[0].at
    frame, here = target.frame or target.section.segment.frame, layout.section.segment.frame
    offset = target.number + (frame.paragraph - here.paragraph) * 16
    mend = "give both segments one name and the word PUBLIC, or make this FAR"
    entry, lowest = layout.unit.entry, 0
    if dialect.name == "nasm" and entry and entry.section:  # CS may still be as it started
        lowest = min(0, (entry.section.segment.frame.paragraph - here.paragraph) * 16)
    if not lowest <= offset < limits.MAX_SEGMENT_BYTES:
        raise SourceError(f"this label is in another module's segment, out of reach: {mend}", at)
    if dialect.is_picky:
        layout.refuse(dialect.objection(MASM, "a near jump to another segment", mend), at)
    return target._replace(number=offset)


def _is_known(dialect: Dialect) -> bool:
    """MASM is not, without its version: 6 widens a jump that 5 refuses."""
    return dialect.certain and dialect.name != "masm"


def _has_sizes_of_masm_5(instruction: Instruction) -> bool:
    """A strict build uses MASM 5's longer forms, since they decide which jumps still reach."""
    return instruction.mode.dialect.version == 5 and instruction.mode.dialect.strict


def _padding(instruction: Instruction, target: Value) -> bytes:
    """MASM 5 has left room for a near jump by the time that it finds a short one will do."""
    is_open = instruction.mnemonic == "jmp" and target.type is not SHORT
    return b"\x90" if is_open and _has_sizes_of_masm_5(instruction) else b""


def _check(instruction: Instruction, target: Value, layout: Layout) -> None:
    objection, at = instruction.mode.dialect.objection, instruction.operands[0].at
    mnemonic = instruction.mnemonic
    if not target.section:
        layout.refuse(objection(MASM, "a jump to a number", "give the place a label"), at)
    elif mnemonic == "call" and target.type is SHORT:
        layout.refuse(objection("masm6", "a SHORT call", "remove SHORT"), at)
    elif mnemonic == "call" and target.type is FAR and "far" not in target.marks:
        if instruction.looks_ahead:
            what = "a call of a FAR procedure above its definition"
            layout.refuse(objection("masm5", what, "write CALL FAR PTR"), at)
    elif mnemonic not in _NEAR and "near" in target.marks and not instruction.mode.has_386:
        layout.refuse(objection("masm6 nasm", "this before the 386", "remove NEAR"), at)


def _out_of_range(instruction: Instruction, target: Value) -> str:
    mode, name = instruction.mode, instruction.mnemonic.upper()
    what, mend = f"a {name} this far", "jump to a JMP nearby that goes the rest of the way"
    if mode.dialect.name == "tasm":
        mend = f"write JUMPS at the top, or {mend}"
    if target.type is SHORT:
        return mode.dialect.objection(f"{MASM_AND_TASM} nasm", what, "remove SHORT")
    if instruction.mnemonic in LOOPS:
        refusers = f"{MASM} nasm" if mode.widens_jumps else f"{MASM_AND_TASM} nasm"
    else:
        refusers = "" if mode.has_386 else "masm5" if mode.widens_jumps else "masm5 tasm"
    return mode.dialect.objection(refusers, what, mend)


def _may_be_short(instruction: Instruction, target: Value, layout: Layout) -> bool:
    if target.type is SHORT:
        return True
    if instruction.mnemonic not in LOOPS:
        if "near" in target.marks or "strict" in target.marks:
            return False
        dialect = instruction.mode.dialect
        if dialect.near_jumps and instruction.mnemonic == "jmp":
            return False
        is_apart = target.section is not layout.section and not dialect.is_fasm
        if dialect.name == "nasm" and (is_apart or target.type is WORD):
            return False
    was_short = instruction.size <= len(instruction.prefixes) + 2
    return layout.passes <= (2 * _PATIENCE if was_short else _PATIENCE)


def _widened(instruction: Instruction, short: bytes, distance: int) -> bytes:
    mnemonic, bits = instruction.mnemonic, instruction.mode.bits
    jump_size = 1 + bits // 8
    if mnemonic == "jmp":
        detour = b""
    elif mnemonic in LOOPS:  # they have no opposite: loop to the near jump, or else skip it
        detour = short + b"\x02" + short_jump("jmp", bits) + bytes([jump_size])
    elif instruction.mode.has_386 and instruction.mode.dialect.cpu in (0, 386):
        return _relative(bytes((0x0F, short[0] + 0x10)), distance, bits)
    else:  # the opposite condition skips the near jump
        detour = bytes((short[0] ^ 1, jump_size))
    return _relative(detour + _NEAR["jmp"], distance, bits)


def _relative(opcode: bytes, distance: int, bits: int) -> bytes:
    """`distance` is from the start of the opcode."""
    size = bits // 8
    return opcode + ((distance - len(opcode) - size) % (1 << bits)).to_bytes(size, "little")


def _far(instruction: Instruction, target: Value, layout: Layout) -> bytes:
    mode, at = instruction.mode, instruction.operands[0].at
    selector = target.selector
    segment = selector.paragraph if selector else None
    if target.section and not selector:
        segment = target.frame or target.section.segment.frame
    if segment:
        paragraph = segment.paragraph
    elif selector:
        paragraph = number_of(selector)
    else:
        raise SourceError("a far jump or call needs a label, or segment:offset", at)
    bits = 32 if target.type is DWORD and not mode.dialect.is_fasm else mode.bits
    data = (bytes([OPERAND_SIZE]) if bits != mode.bits else b"") + _FAR[instruction.mnemonic]
    data += fit(target.number, bits // 8, mode.dialect, layout, at)
    if segment and segment.combine != "at":
        instruction.relocations = (len(instruction.prefixes) + len(data),)
    return data + fit(paragraph, 2, mode.dialect, layout, at)
