"""The operators that only MASM and TASM have."""

from __future__ import annotations

import operator
from collections.abc import Callable

from asm import operators as shared
from asm.errors import SourceError
from asm.expressions import Node, value_of
from asm.layout import Layout
from asm.masm.module import TYPE_MARK, Module
from asm.model import BYTE, DWORD, FAR, NEAR, SHORT, TYPES, WORD, Name, Type, Value
from asm.operators import BinaryOperator, number_of, on_numbers
from asm.program import AddressPart
from asm.x86.registers import REGISTER_SIZES

_MASK = 0xFFFFFFFF
_OFFSET_MARK = frozenset({"offset"})
_BY_SIZE = {1: BYTE, 2: WORD, 4: DWORD, 6: TYPES["fword"], 8: TYPES["qword"], 10: TYPES["tbyte"]}
_DISTANCES = {NEAR: 0xFFFF, FAR: 0xFFFE, SHORT: 0xFFFF}  # what TYPE gives for a label


class Bits(Name):
    """A record or one of its fields."""

    width = 0
    mask = 0


def cast(type: Value, value: Value) -> Value:
    """`type PTR value`"""
    wanted = type.type if "type" in type.marks else _BY_SIZE.get(type.number)
    if wanted is None or type.section:
        raise SourceError("PTR needs a type before it, such as BYTE or WORD")
    if wanted.is_code:
        marks = (value.marks - TYPE_MARK) | {"ptr", wanted.name}
    else:
        marks = (value.marks & _OFFSET_MARK) | {"ptr"}
    is_label = value.type is not None and value.type.is_code and value.section is not None
    if wanted.is_code:
        memory = value.memory and not is_label and not (value.section and not value.registers)
    else:
        memory = value.memory or is_label
    return value._replace(type=wanted, memory=memory, marks=marks)


def cast_without_ptr(type: Value, value: Value) -> Value:
    """emu8086's `call far variable` goes through the variable, where FAR PTR would go to it."""
    typed = cast(type, value)
    is_variable = value.memory and value.type is not None and not value.type.is_code
    return typed._replace(memory=True) if is_variable else typed


def high_part(type: Value, value: Value) -> Value:
    """IDEAL mode's `WORD HIGH variable`."""
    if not (value.memory and value.type):
        return cast(type, Value(number_of(value) >> 8 * type.number))
    return cast(type, value._replace(number=value.number + value.type.size - type.number))


def short(value: Value) -> Value:
    return value._replace(type=SHORT)


def offset_of(value: Value) -> Value:
    if value.real:
        return value
    if value.paragraph:
        return Value(0 if value.paragraph.combine == "group" else value.paragraph.address % 16)
    memory = bool(value.registers) and value.memory
    parts = value.number, value.section, None, memory, value.name, value.registers
    return Value(*parts, marks=_OFFSET_MARK, anchor=value.anchor)


def _type(value: Value) -> Type | None:
    if value.registers and not value.memory:
        return _BY_SIZE[REGISTER_SIZES[value.registers[0][0]]]
    return value.type


def type_of(value: Value) -> Value:
    type = _type(value)
    if type is None:
        return Value(0)
    return Value(_DISTANCES.get(type, type.size), type=type, marks=TYPE_MARK)


def _element_size(value: Value) -> int:
    type = _type(value)
    if type is None:
        raise SourceError("this has no size: a variable or a type is needed")
    return type.size


def length_of(value: Value) -> Value:
    return Value(value.name.count if value.name else 1)


def size_of(value: Value) -> Value:
    return Value(_element_size(value) * length_of(value).number)


def first_length(value: Value) -> Value:
    return Value(value.name.first_count if value.name else 1)


def first_size(value: Value) -> Value:
    return Value(_element_size(value) * first_length(value).number)


def ideal_size(value: Value) -> Value:
    return Value((value.name and value.name.first_bytes) or first_size(value).number)


def in_own_segment(value: Value) -> Value:
    """To MASM 5 and TASM's MASM mode, an address counts from its segment, not from the group."""
    if value.frame or not (value.type and value.section and value.section.segment.group):
        return value
    return shared.colon(Value(paragraph=value.section.segment), value)


def subtract_in_one_segment(left: Value, right: Value) -> Value:
    if left.section and right.section and left.section.segment is not right.section.segment:
        raise SourceError("MASM refuses the distance between two segments: subtract as it runs")
    return shared.subtract(left, right)


def _bits(value: Value) -> Bits:
    if not isinstance(value.name, Bits):
        raise SourceError("MASK and WIDTH need a record or one of its fields")
    return value.name


def attributes(value: Value | None, is_masm_6: bool) -> int:
    """The bits of OPATTR and .TYPE. `value` is None for an expression that has none."""
    if value is None:
        return 0
    is_code = bool(value.section and value.type and value.type.is_code)
    is_register = bool(value.registers) and not value.memory
    flags = (
        is_code,
        value.memory and (is_masm_6 or bool(value.type)),
        not value.memory and not is_register and (is_masm_6 or not is_code),
        value.memory and not value.registers,
        is_register,
        True,
        value.memory and ("bp", 1) in value.registers and is_masm_6,
    )
    return sum(flag << bit for bit, flag in enumerate(flags))


class Member(Node):
    """`owner.word`. To MASM 5 and TASM the dot is a plus, so any name may follow it."""

    def __init__(self, owner: Node, word: str, module: Module, at: int) -> None:
        self.owner, self.word, self.at = owner, word, at
        self.key, self.scope, self.fields = module.key(word), module.scope, module.fallbacks
        module.used_keys.add(self.key)

    def evaluate(self, layout: Layout) -> Value:
        value = self.owner.evaluate(layout)
        name = value.type.fields.get(self.key) if value.type else None
        name = name or self.fields.find(self.key)
        if not (name and name.kind == "field"):
            name = self.scope.find(self.key)
        if name is None:
            raise SourceError(f"there is no field '{self.word}'", self.at)
        value = value._replace(marks=value.marks - {"ptr"})
        if name.kind == "type":
            return value._replace(type=name.type)
        member = value_of(name, layout, self.at)
        total = shared.add(Value() if "type" in value.marks else value, member)
        if member.type and not member.type.is_code and "type" not in member.marks:
            memory = total.memory or bool(value.section and value.type in (NEAR, FAR))  # a label
            return total._replace(type=member.type, name=member.name or total.name, memory=memory)
        return total


def _part(shift: int, mask: int, part: AddressPart | None = None) -> Callable[[Value], Value]:
    def take(value: Value) -> Value:
        number = number_of(value._replace(memory=False)) >> shift & mask
        return Value(number, part_of=(value, part) if part and value.section else None)

    return take


def _shift_left(number: int, count: int) -> int:
    return number << min(count, 64) if count >= 0 else _shift_right(number, -count)


def _shift_right(number: int, count: int) -> int:
    if count < 0:
        return _shift_left(number, -count)
    return (number & _MASK if number < 0 else number) >> min(count, 64)


def _comparable(value: Value) -> int:
    """`TYPE label EQ NEAR` is true, though NEAR stands for its size elsewhere."""
    if "type" in value.marks and value.type in _DISTANCES:
        return _DISTANCES[value.type]
    if len(value.registers) == 1 and not value.memory:  # so that IF AX EQ AX is true
        return [*REGISTER_SIZES].index(value.registers[0][0]) - (1 << 40)
    return number_of(value._replace(memory=False))


def _relation(test: Callable[[int, int], bool]) -> BinaryOperator:
    def compare(left: Value, right: Value) -> Value:
        return Value(-test(_comparable(left), _comparable(right)))

    return compare


def as_in_masm_5(key: str, function: Callable[..., Value], size: int) -> Callable[..., Value]:
    """MASM 5 keeps a sign beside 16 or 32 bits, and drops what overflows. NOT leaves no sign."""
    mask = 0xFFFF if size <= 2 else _MASK

    def narrowed(*values: Value) -> Value:
        if key in ("eq", "ne"):
            values = tuple(each._replace(number=each.number & mask) for each in values)
        result = function(*values)
        if key == "not":
            return Value(result.number & (0xFF if size == 1 else mask))
        if result.number >= 0:
            return result._replace(number=result.number & mask)
        return result._replace(number=-(-result.number & mask))

    return narrowed


# How tightly each operator binds.
OR, AND, NOT, RELATION, SUM, PRODUCT, SIGN, PTR, COLON, POSTFIX = range(1, 11)

BINARY: dict[str, tuple[int, BinaryOperator]] = {
    "or": (OR, on_numbers(operator.or_)),
    "xor": (OR, on_numbers(operator.xor)),
    "and": (AND, on_numbers(operator.and_)),
    **{
        name: (RELATION, _relation(getattr(operator, name)))
        for name in ("eq", "ne", "lt", "le", "gt", "ge")
    },
    "+": (SUM, shared.add),
    "-": (SUM, shared.subtract),
    "[": (SUM, shared.add),  # after a plain number, so that x-2[bx] is x-2+[bx]
    "*": (PRODUCT, shared.multiply),
    "/": (PRODUCT, on_numbers(shared.quotient)),
    "mod": (PRODUCT, on_numbers(shared.remainder)),
    "%": (PRODUCT, on_numbers(shared.remainder)),
    "shl": (PRODUCT, on_numbers(_shift_left)),
    "shr": (PRODUCT, on_numbers(_shift_right)),
    "ptr": (PTR, cast),
    ":": (COLON, shared.colon),
}

# As in C. Those that are doubled are two tokens, since <<1>> also nests initialisers.
OF_EMU8086: dict[str, tuple[int, BinaryOperator]] = {
    "|": BINARY["or"],
    "^": BINARY["xor"],
    "&": BINARY["and"],
    "<": (RELATION, BINARY["shl"][1]),
    ">": (RELATION, BINARY["shr"][1]),
}

UNARY: dict[str, tuple[int, Callable[[Value], Value]]] = {
    "short": (OR, short),
    "not": (NOT, shared.invert),
    "~": (SIGN, shared.invert),
    "+": (SIGN, lambda value: value),
    "-": (SIGN, shared.negate),
    "high": (SIGN, _part(8, 0xFF, "high")),
    "low": (SIGN, _part(0, 0xFF, "low")),
    "highword": (SIGN, _part(16, 0xFFFF)),
    "lowword": (SIGN, _part(0, 0xFFFF, "offset")),
    "offset": (PTR, offset_of),
    "small": (PTR, lambda value: value if value.memory else value._replace(type=WORD)),
    "large": (PTR, lambda value: value if value.memory else value._replace(type=DWORD)),
    "seg": (PTR, shared.segment_of),
    "type": (PTR, type_of),
    "length": (POSTFIX, first_length),
    "size": (POSTFIX, first_size),
    "lengthof": (POSTFIX, length_of),
    "sizeof": (POSTFIX, size_of),
    "width": (POSTFIX, lambda value: Value(_bits(value).width)),
    "mask": (POSTFIX, lambda value: Value(_bits(value).mask)),
}
