"""What an expression stands for, and the operations on it."""

from __future__ import annotations

import operator
import struct
from collections.abc import Callable
from typing import Literal, NamedTuple

from emu.registers import FLAG_BITS
from realmode.analysis import registers, values
from realmode.computer.computer import Computer
from realmode.computer.views import fitted, registers_of
from realmode.debugger.places import Place, peek
from realmode.errors import UsageError

_INDEX_REGISTERS = ("bx", "bp", "si", "di")
_LARGEST = 1 << 128


class Value(NamedTuple):
    """
    constant, result: a number that was written out, or one that was computed.
    register: the register or flag called `name`.
    variable: what `place` holds, in a form that + and - still move, as in the source.
    contents: what `place` holds.
    address: the offset of `place`.
    """

    kind: Literal["constant", "result", "register", "variable", "contents", "address"]
    number: int
    place: Place | None = None
    name: str = ""
    text: bytes | None = None  # of a quoted string
    real: float | None = None
    is_truth: bool = False

    @property
    def is_stored(self) -> bool:
        return self.kind in ("variable", "contents")

    @property
    def bits(self) -> int:
        """0 where there is no fixed width."""
        if self.place:
            return 8 * self.place.width if self.is_stored else 16
        return registers.BITS.get(self.name, 0)


def stored(computer: Computer, place: Place, kind: Literal["variable", "contents"]) -> Value:
    """As a number, an array is its first element."""
    data = peek(computer, place.address, min(place.width, 16))
    first = values.value_of(place.shape, data) if len(data) == place.width else None
    number = first if isinstance(first, int) else int.from_bytes(data, "little")
    return Value(kind, number, place, real=first if isinstance(first, float) else None)


def address(place: Place) -> Value:
    return Value("address", place.offset, place)


def register(computer: Computer, name: str) -> Value:
    return Value("register", registers.read(computer.machine.regs, name), name=name)


def moved(computer: Computer, value: Value, distance: int) -> Value:
    assert value.place
    place = value.place.moved(distance)
    return address(place) if value.kind == "address" else stored(computer, place, "variable")


def add(computer: Computer, left: Value, right: Value, sign: int) -> Value:
    is_distance = right.kind == "constant" or right.name in _INDEX_REGISTERS
    moves_an_address = left.kind == "address" and right.kind != "address"
    if moves_an_address or (left.kind == "variable" and is_distance):
        return moved(computer, left, sign * right.number)
    if sign > 0 and right.kind == "address" and left.kind != "address":
        return moved(computer, right, left.number)
    return calculate(operator.add if sign > 0 else operator.sub, left, right)


def _whole(value: Value) -> int:
    if value.real is not None:
        raise UsageError("a real number can be shown, compared and assigned, but no more")
    return value.number


def calculate(function: Callable[..., int], *operands: Value) -> Value:
    number = function(*map(_whole, operands))
    if abs(number) > _LARGEST:
        raise UsageError("the number is too large")
    constant = all(each.kind == "constant" for each in operands)
    return Value("constant" if constant else "result", number)


def compare(function: Callable[[float, float], bool], left: Value, right: Value) -> bool:
    """Against a negative number, a register or a variable counts as signed."""

    def number(value: Value, other: Value) -> float:
        if value.real is not None:
            return value.real
        is_signed = value.bits and other.number < 0
        return values.signed(value.number, value.bits) if is_signed else value.number

    return function(number(left, right), number(right, left))


def show(computer: Computer, value: Value) -> str:
    number, place = value.number, value.place
    if place and value.is_stored:
        return place.show(computer)
    if place:
        inside = computer.source.symbol_at(place.address)
        return f"{place} -> {place.show(computer)}" if inside and place.shape.name else str(place)
    if value.real is not None:
        return str(value.real)
    if value.is_truth:
        return "true" if number else "false"
    if value.name in FLAG_BITS:
        return str(number)
    if value.bits:
        return values.in_two_bases(number, value.bits, values.DEBUGGER)
    return values.in_two_bases(number, max(16, -(-number.bit_length() // 16) * 16))


def assignment(computer: Computer, target: Value, items: list[Value]) -> Callable[[], None]:
    """Check a change, and return what makes it."""
    if target.kind == "register" and len(items) == 1:
        name = "if_" if target.name == "if" else target.name
        number = fitted(_whole(items[0]), target.bits or 1, target.name.upper())
        return lambda: setattr(registers_of(computer), name, number)
    if not (place := target.place):
        raise UsageError("only memory can be changed, or a register to a single value")
    data = b"".join(_encoded(place, each) for each in items)
    if place.length > 1 and len(data) > place.size:
        raise UsageError(f"there is room for {place.size} bytes, not {len(data)}")
    return lambda: computer.machine.memory.write(place.address, data)


def _encoded(place: Place, value: Value) -> bytes:
    if value.text is not None and place.width == 1:
        return value.text
    if form := values.FLOAT_FORMATS.get(place.shape.type):
        try:
            return struct.pack(form, value.number if value.real is None else value.real)
        except (OverflowError, struct.error):
            raise UsageError(f"the number does not fit in a {place.shape.type}") from None
    if place.shape.type == "real10":
        raise UsageError("changing a real10 is not supported")
    number = fitted(_whole(value), 8 * place.width, f"a {place.shape.type}")
    return number.to_bytes(place.width, "little")
