"""An expression with the format to show it in, written as in Turbo Debugger: `[si],10h`."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import NamedTuple

from emu.memory import linear
from emu.registers import FLAG_BITS
from realmode.analysis import values
from realmode.analysis.values import Base
from realmode.computer.computer import Computer
from realmode.debugger import expressions, operands
from realmode.debugger.expressions import Inputs
from realmode.debugger.operands import Value
from realmode.debugger.places import Place
from realmode.errors import UsageError

FORMATS: dict[str, Base] = {
    "h": "hexadecimal", "u": "unsigned", "d": "signed", "b": "binary", "t": "characters",
}  # fmt: skip
_LETTERS = {base: letter for letter, base in FORMATS.items()}
_ENDING = re.compile(r"(?i),\s*([0-9]{0,5})([a-z]?)$")


class Watch(NamedTuple):
    expression: str
    length: int = 0  # how many elements in memory; 0 leaves that to the variable
    base: Base | None = None

    @classmethod
    def parse(cls, text: str) -> Watch:
        text = text.strip()
        if not (match := _ENDING.search(text)):
            return cls(text)
        base = _format_called(match[2]) if match[2] else None
        return cls(text[: match.start()].strip(), int(match[1] or 0), base)

    def __str__(self) -> str:
        ending = f"{self.length or ''}{_LETTERS[self.base] if self.base else ''}"
        return f"{self.expression},{ending}" if ending else self.expression

    def subject(self, computer: Computer, value: Value) -> Value:
        """What is watched, given the value. A variable is its contents, in NASM too."""
        place = value.place
        if self.length:
            place = expressions.place_of(value)
            size = min(self.length * place.width, 0x10000)
            place = place._replace(shape=place.shape._replace(size=size))
        elif not (place and place.shape.name):
            return value
        return operands.stored(computer, place, "contents")

    def evaluate(self, computer: Computer, slots: Iterable[tuple[str, Place]] = ()) -> Value:
        """`slots` are right even before a procedure has set BP."""
        for name, place in slots:
            if name.lower() == self.expression.lower():
                return self.subject(computer, operands.stored(computer, place, "contents"))
        inputs = Inputs()
        expression = expressions.parse(computer, self.expression, inputs=inputs)
        owner = inputs.procedure
        if owner and owner != computer.source.procedure_at(linear(*computer.position())):
            raise UsageError(f"it has a value only inside {owner.name}")
        return self.subject(computer, expression())

    def show(self, computer: Computer, value: Value) -> str:
        base, place = self.base, value.place if value.is_stored else None
        is_number = value.real is None and not (value.is_truth or value.name in FLAG_BITS)
        if base is None or not is_number or (place and place.shape.fields):
            return operands.show(computer, value)
        if place and place.length > 1:
            return _elements(computer, place, base)
        bits = value.bits or max(1, -(-value.number.bit_length() // 16)) * 16
        if base == "characters":
            data = (value.number % (1 << bits)).to_bytes(bits // 8, "big")
            return values.as_text(data.lstrip(b"\0") or b"\0")
        return values.literal(value.number, bits, base)


def _format_called(letter: str) -> Base:
    if letter.lower() not in FORMATS:
        raise UsageError("a format is h (hex), u (unsigned), d (signed), b (binary) or t (text)")
    return FORMATS[letter.lower()]


def _elements(computer: Computer, place: Place, base: Base) -> str:
    """The start of an array, as a source would write it."""
    width, data = place.width, place.read(computer)
    shown = data[: values.MOST_ELEMENTS_SHOWN * width]
    more = " ..." if len(shown) < len(data) else ""
    if base == "characters":
        return values.as_text(shown) + more
    numbers = (
        int.from_bytes(shown[at : at + width], "little") for at in range(0, len(shown), width)
    )
    return ", ".join(values.literal(each, 8 * width, base) for each in numbers) + more
