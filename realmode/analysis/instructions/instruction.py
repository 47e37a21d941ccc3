"""One instruction, and what it does. Registers, flags and mnemonics go by lower-case names."""

from __future__ import annotations

from typing import Literal, NamedTuple

from emu.memory import linear
from emu.registers import Registers
from realmode.analysis.instructions import effects
from realmode.analysis.registers import PARTS

Flow = Literal["next", "branch", "jump", "call", "return", "interrupt", "fault"]
"""A branch is conditional. A fault is an instruction that the processor refuses."""

INVALID = "(bad)"
LOCK, REPNE, REP, WIDE, WIDE_ADDRESS = 0xF0, 0xF2, 0xF3, 0x66, 0x67
SEGMENTS = {0x26: "es", 0x2E: "cs", 0x36: "ss", 0x3E: "ds", 0x64: "fs", 0x65: "gs"}
_FLOWS: dict[str, Flow] = {
    "jmp": "jump",
    "call": "call",
    **dict.fromkeys(("ret", "retf", "iret", "iretd"), "return"),
    **dict.fromkeys(("int", "int1", "int3", "into"), "interrupt"),
    **dict.fromkeys((INVALID, "ud2"), "fault"),
}


class MemoryOperand(NamedTuple):
    """A memory operand, with "" for a register that it lacks."""

    segment: str
    base: str
    indexer: str
    scale: int
    displacement: int  # with its sign, unless it stands alone
    size: int  # in bytes; 0 where it has none

    def offset(self, regs: Registers) -> int:
        offset = self.displacement + (getattr(regs, self.base) if self.base else 0)
        if self.indexer:
            offset += getattr(regs, self.indexer) * self.scale
        return offset & 0xFFFF

    def address(self, regs: Registers) -> int:
        return linear(getattr(regs, self.segment), self.offset(regs))


Operand = str | int | MemoryOperand
"""A register, an unsigned number or memory."""


class Access(NamedTuple):
    place: MemoryOperand
    writes: bool


def size_of(operand: Operand) -> int:
    """Of a general or segment register, or of memory."""
    if isinstance(operand, str):
        return 4 if len(operand) == 3 else 1 if operand[1] in "lh" else 2
    return operand.size if isinstance(operand, MemoryOperand) else 0


class DecodedInstruction(NamedTuple):
    offset: int
    code: bytes
    mnemonic: str  # as MASM has it: je, movsb, retf, pusha
    operands: tuple[Operand, ...] = ()  # a string instruction's too; none for a direct jump or call
    prefixes: bytes = b""
    repeat: str = ""  # rep, repe or repne
    target: int | None = None  # the offset that a direct jump or call leads to
    target_segment: int | None = None  # and its segment, if it is a far one
    is_far: bool = False  # a jump or a call to another segment

    @property
    def size(self) -> int:
        return len(self.code)

    @property
    def following(self) -> int:
        return self.offset + self.size & 0xFFFF

    @property
    def is_wide(self) -> bool:
        """Whether it has the prefix for 32-bit operands."""
        return WIDE in self.prefixes

    @property
    def opcode(self) -> int:
        """The first byte after its prefixes."""
        return self.code[len(self.prefixes)]

    @property
    def override(self) -> str:
        """The segment register that a prefix names, or ""."""
        return next((SEGMENTS[each] for each in self.prefixes[::-1] if each in SEGMENTS), "")

    @property
    def is_string(self) -> bool:
        return self.mnemonic in effects.STRINGS

    @property
    def repeats(self) -> bool:
        return bool(self.repeat) and self.is_string

    @property
    def is_call(self) -> bool:
        return self.mnemonic == "call"

    @property
    def divides(self) -> bool:
        return self.mnemonic in ("div", "idiv")

    @property
    def flow(self) -> Flow:
        return _FLOWS.get(self.mnemonic) or ("next" if self.target is None else "branch")

    def destination(self, segment: int) -> int | None:
        """The linear address that a direct jump or call in that segment leads to."""
        if self.target is None:
            return None
        return linear(segment if self.target_segment is None else self.target_segment, self.target)

    @property
    def immediate(self) -> int | None:
        """Its last operand, if that is a number."""
        return self.operands[-1] if self.operands and isinstance(self.operands[-1], int) else None

    @property
    def memory(self) -> MemoryOperand | None:
        """Its first memory operand."""
        return next((each for each in self.operands if isinstance(each, MemoryOperand)), None)

    @property
    def _written_operands(self) -> tuple[Operand, ...]:
        mnemonic = self.mnemonic
        if mnemonic in ("xchg", "xadd"):
            return self.operands
        if mnemonic[0] == "f":
            return self.operands[:1] if mnemonic.startswith(effects.X87_STORES) else ()
        is_unary_product = mnemonic == "imul" and len(self.operands) == 1
        return () if mnemonic in effects.WRITE_NO_OPERAND or is_unary_product else self.operands[:1]

    @property
    def accesses(self) -> list[Access]:
        """The memory that its operands read or write, which leaves out pushes and pops."""
        if self.mnemonic in ("lea", "nop", "invlpg"):
            return []
        written = self._written_operands
        places = (each for each in self.operands if isinstance(each, MemoryOperand))
        return [Access(each, any(each is other for other in written)) for each in places]

    @property
    def counter(self) -> str:
        """The register that a REP, a LOOP or JCXZ goes by."""
        return "ecx" if WIDE_ADDRESS in self.prefixes else "cx"

    @property
    def _counters(self) -> list[str]:
        return [self.counter] if self.repeats or self.mnemonic.startswith("loop") else []

    @property
    def read_registers(self) -> list[str]:
        """The general and segment registers whose values it uses, other than to address memory."""
        mnemonic, operands = self.mnemonic, self.operands
        if mnemonic in effects.ONLY_WRITE_THE_FIRST or (mnemonic, len(operands)) == ("imul", 3):
            operands = operands[1:]
        elif mnemonic == "nop" or (mnemonic in ("xor", "sub") and operands[0] == operands[1]):
            operands = ()  # XOR AX, AX gives 0 whatever AX was
        names = [*_registers(operands), *effects.ALSO_READ.get(mnemonic, ()), *self._counters]
        if self.divides:
            names += effects.DOUBLE_ACCUMULATORS[size_of(operands[0])]
        elif mnemonic == "cmpxchg" or (mnemonic in ("mul", "imul") and len(self.operands) == 1):
            names.append(effects.ACCUMULATORS[size_of(operands[0])])
        return names

    @property
    def written_registers(self) -> list[str]:
        """The general and segment registers that it may change, but for CS and a stack's move."""
        mnemonic, operands = self.mnemonic, self.operands
        names = [*_registers(self._written_operands), *effects.ALSO_WRITTEN.get(mnemonic, ())]
        if mnemonic in ("mul", "imul", "div", "idiv") and len(operands) == 1:
            names += effects.DOUBLE_ACCUMULATORS[size_of(operands[0])]
        elif mnemonic == "cmpxchg":
            names.append(effects.ACCUMULATORS[size_of(operands[1])])
        elif self.is_string:
            names += [each.base for each in operands if isinstance(each, MemoryOperand)]
        return names + self._counters

    @property
    def stack_change(self) -> int:
        """The bytes that a push, pop, call, return or ENTER adds to SP."""
        width = 4 if self.is_wide else 2
        numbers = [each for each in self.operands if isinstance(each, int)]
        if self.mnemonic == "enter":
            return -numbers[0] - width * (1 + numbers[1] % 32)
        items = -2 if self.is_call and self.is_far else effects.STACK_ITEMS.get(self.mnemonic, 0)
        arguments = sum(numbers) if self.flow == "return" else 0
        return width * items + arguments

    @property
    def _shift_count(self) -> int | None:
        """None unless it shifts by a constant."""
        if self.mnemonic not in effects.SHIFTS or self.immediate is None:
            return None
        if self.mnemonic in ("rcl", "rcr"):
            return self.immediate % 32 % (8 * size_of(self.operands[0]) + 1)
        return self.immediate % 32

    def times(self, regs: Registers) -> int | None:
        """The count of a REP or of a shift by CL; None for any other instruction."""
        if self.repeats:
            return int(getattr(regs, self.counter))
        return regs.cl % 32 if self.mnemonic in effects.SHIFTS and self.immediate is None else None

    def _flags_in(self, table: dict[str, tuple[str, ...]]) -> frozenset[str]:
        """A shift by 0 leaves the flags alone."""
        return frozenset(() if self._shift_count == 0 else table.get(self.mnemonic, ()))

    @property
    def read_flags(self) -> frozenset[str]:
        return self._flags_in(effects.FLAGS_READ)

    @property
    def written_flags(self) -> frozenset[str]:
        """Those that it may change, the undefined ones included. An INT's return restores them."""
        return self._flags_in(effects.FLAGS_WRITTEN)

    @property
    def undefined_flags(self) -> frozenset[str]:
        """Those that Intel's manual leaves undefined afterwards."""
        flags = self._flags_in(effects.FLAGS_UNDEFINED)
        if self.mnemonic in effects.SHIFTS and self._shift_count not in (0, 1):
            flags |= {"of"}
        return flags


def _registers(operands: tuple[Operand, ...]) -> list[str]:
    return [each for each in operands if isinstance(each, str) and each in PARTS]
