"""Where an instruction takes its bytes from and where it puts them, for following addresses.

A location is the linear address of a byte of memory, or a number past those for a register's byte.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import NamedTuple

from emu.registers import ALL, FLAG_BITS
from realmode.analysis.instructions import decode
from realmode.analysis.instructions.instruction import (
    WIDE_ADDRESS,
    DecodedInstruction,
    MemoryOperand,
    Operand,
    size_of,
)
from realmode.analysis.registers import PARTS, PUSHA_ORDER

Values = int
"""All registers as one number, 32 bits each, so that one XOR shows which have changed."""

FIRST_REGISTER = 1 << 24
_SLOTS = {name[-2:]: slot for slot, name in enumerate(ALL) if name != "eflags"}
LOCATIONS = {
    name: FIRST_REGISTER + 4 * _SLOTS[whole] + (1 if mask == 0xFF00 else 0)
    for name, (whole, mask) in PARTS.items()
}
MASKS = {name: mask << 32 * _SLOTS[whole] for name, (whole, mask) in PARTS.items()}
MASKS |= {name: bit << 32 * ALL.index("eflags") for name, bit in FLAG_BITS.items()}
SHIFTS = {name: (mask & -mask).bit_length() - 1 for name, mask in MASKS.items()}
"""Where each register and flag begins among the `Values`."""
EVERY_BIT = (1 << 32 * len(ALL)) - 1  # Python is slower with -1, or any negative mask
FLAGS = sum(MASKS[name] for name in FLAG_BITS)

_MOVES = frozenset(
    stem + size for stem in ("mov", "movs", "lods", "stos") for size in ("", "b", "w", "d")
)
_FLAG_COPIES = "pushf", "pushfd", "lahf", "popf", "popfd", "iret", "iretd"
_SHORT_IMMEDIATE = 0x6A, 0x6B, 0x83, 0xC0, 0xC1, 0xD0, 0xD1  # opcodes; it is never an address
_WITHOUT_MODRM = range(0xA0, 0xA4)
_TWO_BYTE_OPCODE = 0x0F


class Place(NamedTuple):
    """An operand's bytes. `start` is given the registers as they were before the instruction."""

    start: Callable[[Values], int]
    size: int
    is_fixed: bool = False  # whatever the registers hold


class Sum(NamedTuple):
    result: Place
    added: tuple[Place, ...]
    subtracted: tuple[Place, ...] = ()


class DataFlow(NamedTuple):
    instruction: DecodedInstruction
    address: int
    inputs: tuple[Place, ...]  # all values that it uses, other than to address memory
    overwritten: tuple[int, ...]  # the locations in registers, but for the stack's own move
    reads_sp_or_cs: bool
    copies: tuple[tuple[Place, Place], ...] = ()  # each to, and from
    sums: tuple[Sum, ...] = ()
    computed: tuple[Place, ...] = ()  # results of any other kind
    displacement: int | None = None  # the location of its memory operand's, if it has room for one
    sources: frozenset[int] | None = None  # where its results come from; None if that is not all
    loads: tuple[Place, ...] = ()  # more of them, which depend on the registers


def register(name: str) -> Place:
    location = LOCATIONS[name]
    return Place(lambda _: location, size_of(name), is_fixed=True)


@lru_cache(1 << 14)
def memory(operand: MemoryOperand) -> Place:
    segment, displacement, scale = SHIFTS[operand.segment], operand.displacement, operand.scale
    base, index = map(SHIFTS.get, (operand.base, operand.indexer))

    def start(regs: Values) -> int:
        offset = displacement
        if base is not None:
            offset += regs >> base & 0xFFFF
        if index is not None:
            offset += (regs >> index & 0xFFFF) * scale
        return ((regs >> segment & 0xFFFF) << 4) + (offset & 0xFFFF)

    return Place(start, operand.size)


def stack(distance: int, size: int = 2, pointer: str = "sp") -> Place:
    return memory(MemoryOperand("ss", pointer, "", 1, distance, size))


def _in_code(location: int, size: int) -> Place:
    return Place(lambda _: location, size, is_fixed=True)


@lru_cache(1 << 14)
def data_flow(address: int, code: bytes) -> DataFlow:
    """The instruction stands at the linear `address`."""
    flow = _transfers(decode(code), address)
    mnemonic = flow.instruction.mnemonic
    if flow.reads_sp_or_cs or flow.instruction.flow == "interrupt" or mnemonic in _FLAG_COPIES:
        return flow
    terms = (term for total in flow.sums for term in (*total.added, *total.subtracted))
    places = [*flow.inputs, *terms, *(source for _, source in flow.copies)]
    sources = (each.start(0) + at for each in places if each.is_fixed for at in range(each.size))
    loads = tuple(dict.fromkeys(each for each in places if not each.is_fixed))
    return flow._replace(sources=frozenset(sources), loads=loads)


def _transfers(instruction: DecodedInstruction, address: int) -> DataFlow:
    operands = [_place(each, instruction, address) for each in instruction.operands]
    accesses = instruction.accesses
    inputs = [register(name) for name in instruction.read_registers]
    inputs += [memory(access.place) for access in accesses if _is_read(access.place, instruction)]
    if instruction.immediate is not None:
        inputs.append(operands[-1])
    displacement = _displacement(instruction, address)
    overwritten = _locations(map(register, instruction.written_registers))
    flow = DataFlow(
        instruction,
        address,
        tuple(inputs),
        overwritten,
        _reads_sp_or_cs(instruction),
        displacement=displacement,
    )
    if instruction.is_string:
        pointers = (register(access.place.base) for access in accesses)
        flow = flow._replace(sums=tuple(Sum(each, (each,)) for each in pointers))
    if copies := _copies(instruction, operands):
        return flow._replace(copies=tuple(copies))
    if total := _sum(instruction, operands, displacement):
        return flow._replace(sums=(total,))
    if instruction.is_string or instruction.is_call:
        return flow
    results = [register(name) for name in instruction.written_registers]
    results += [memory(access.place) for access in accesses if access.writes]
    if instruction.mnemonic == "pushf":
        results = [stack(-2)]
    return flow._replace(computed=tuple(results))


def saves_flags(flow: DataFlow) -> bool:
    """Such a copy of the flags may hold what arithmetic on an address left in them."""
    return flow.instruction.mnemonic in ("pushf", "lahf")


def _locations(places: Iterable[Place]) -> tuple[int, ...]:
    return tuple(place.start(0) + byte for place in places for byte in range(min(place.size, 2)))


def _is_read(operand: MemoryOperand, instruction: DecodedInstruction) -> bool:
    return not (instruction.mnemonic in _MOVES and operand is instruction.operands[0])


def _reads_sp_or_cs(instruction: DecodedInstruction) -> bool:
    names = set(instruction.read_registers)
    if instruction.mnemonic == "lea" and instruction.memory:
        names.add(instruction.memory.base)
    is_implied = instruction.mnemonic in ("pusha", "pushad", "enter") or instruction.is_far
    return is_implied or not names.isdisjoint(("sp", "esp", "cs"))


def _place(operand: Operand, instruction: DecodedInstruction, address: int) -> Place:
    if isinstance(operand, MemoryOperand):
        return memory(operand)
    if isinstance(operand, str):
        return register(operand) if operand in LOCATIONS else _in_code(address, 0)
    if instruction.opcode in _SHORT_IMMEDIATE:
        return _in_code(address, 0)
    size = size_of(instruction.operands[0]) or max(-instruction.stack_change, 0)
    return _in_code(address + instruction.size - size, size if size < instruction.size else 0)


def _displacement(instruction: DecodedInstruction, address: int) -> int | None:
    if instruction.memory is None or instruction.is_string or instruction.mnemonic == "xlatb":
        return None
    position = len(instruction.prefixes) + (2 if instruction.opcode == _TWO_BYTE_OPCODE else 1)
    if instruction.opcode in _WITHOUT_MODRM:
        return address + position
    mode, base = instruction.code[position] >> 6, instruction.code[position] & 7
    is_wide = WIDE_ADDRESS in instruction.prefixes
    if is_wide and base == 4:  # a SIB byte follows
        position += 1
        base = instruction.code[position] & 7
    stands_alone = mode == 0 and base == (5 if is_wide else 6)
    return address + position + 1 if mode == 2 or stands_alone else None


def _copies(instruction: DecodedInstruction, operands: list[Place]) -> list[tuple[Place, Place]]:
    mnemonic, change = instruction.mnemonic, instruction.stack_change
    if mnemonic in _MOVES or mnemonic in ("movzx", "movsx"):
        return [(operands[0], operands[1])]
    if mnemonic == "xchg":
        return [(operands[0], operands[1]), (operands[1], operands[0])]
    if mnemonic == "push":
        return [(stack(change), operands[0])]
    if mnemonic == "pop":
        return [(operands[0], stack(0))]
    if mnemonic in ("pusha", "pushad", "popa", "popad"):
        width = abs(change) // len(PUSHA_ORDER)
        slots = [(name, width * index) for index, name in enumerate(reversed(PUSHA_ORDER))]
        if change < 0:
            return [(stack(change + depth), register(name)) for name, depth in slots]
        return [(register(name), stack(depth)) for name, depth in slots if name != "sp"]
    if mnemonic in ("lds", "les", "lfs", "lgs", "lss") and (pointer := instruction.memory):
        segment = pointer._replace(displacement=pointer.displacement + pointer.size - 2)
        return [(operands[0], operands[1]), (register(mnemonic[1:]), memory(segment))]
    if mnemonic == "xlatb" and (table := instruction.memory):
        return [(register("al"), _table_entry(table))]
    if mnemonic == "enter":
        return [(stack(-2), register("bp")), (register("bp"), register("sp"))]
    if mnemonic == "leave":
        return [(register("sp"), register("bp")), (register("bp"), stack(0, pointer="bp"))]
    if instruction.is_call and instruction.is_far:
        return [(stack(change // 2), register("cs"))]
    return []


def _table_entry(table: MemoryOperand) -> Place:
    start, shift = memory(table).start, SHIFTS["al"]
    return Place(lambda regs: start(regs) + (regs >> shift & 0xFF), 1)


def _sum(
    instruction: DecodedInstruction, operands: list[Place], displacement: int | None
) -> Sum | None:
    mnemonic = instruction.mnemonic
    if mnemonic == "lea" and (operand := instruction.memory):
        terms = [register(operand.base)] if operand.base else []
        if operand.indexer:  # scaled, it is no longer an address, and counting it twice says so
            terms += [register(operand.indexer)] * min(operand.scale, 2)
        if displacement is not None:
            terms.append(_in_code(displacement, 2))
        return Sum(operands[0], tuple(terms))
    if mnemonic not in ("add", "sub", "inc", "dec") or operands[0].size == 1:
        return None
    if mnemonic != "sub":
        return Sum(operands[0], tuple(operands))
    is_zero = instruction.operands[0] == instruction.operands[1]
    return None if is_zero else Sum(operands[0], (operands[0],), (operands[1],))
