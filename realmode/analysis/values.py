"""A value as text: a number in each base and style, a variable by its type, and the registers."""

from __future__ import annotations

import math
import re
import struct
from functools import cache
from typing import Any, Literal, NamedTuple, get_args

from asm.program import Symbol
from emu.memory import Memory
from emu.registers import FLAG_BITS, Registers
from realmode.analysis import registers
from realmode.analysis.sourcemap import SourceMap
from video.cp437 import GLYPHS, to_text

Base = Literal["hexadecimal", "unsigned", "signed", "binary", "characters"]
BASES: tuple[Base, ...] = get_args(Base)

FLOAT_FORMATS = {"real4": "<f", "real8": "<d"}
SIGNED_TYPES = ("sbyte", "sword", "sdword", "sqword")

MOST_ELEMENTS_SHOWN = 64
_CONTROLS = {0: "·", 9: "⇥", 10: "↓", 13: "↵", 32: "␣", 255: "␣"}
_PRINTABLE = range(0x20, 0x7F)


class Style(NamedTuple):
    """What a tool adds to a number in hexadecimal and in decimal."""

    before_negative: str = ""  # what joins on the signed reading; "" leaves that out
    shows_letter: bool = False


PLAIN = Style()  # FFh (255)
DEBUGGER = Style(", ", shows_letter=True)  # FFh (255, -1) and 41h (65) 'A'
DEBUGGER_VARIABLE = Style(shows_letter=True)  # its type says whether it is signed
GRADER = Style(" or ")  # FFh (255 or -1)


def signed(number: int, bits: int) -> int:
    number &= (1 << bits) - 1
    return number - (number >> bits - 1 << bits)


def digits(number: int, bits: int, base: Base) -> str:
    """Without a suffix. Characters come high byte first, as the digits do."""
    number &= (1 << bits) - 1
    if base == "characters":
        return "".join(
            _CONTROLS.get(each, GLYPHS[each]) for each in number.to_bytes(bits // 8, "big")
        )
    return {
        "hexadecimal": f"{number:0{bits // 4}X}",
        "unsigned": str(number),
        "signed": str(signed(number, bits)),
        "binary": f"{number:0{bits + (bits - 1) // 4}_b}".replace("_", " "),
    }[base]


@cache
def widest(bits: int, base: Base) -> int:
    """How many characters `digits` can give."""
    return max(len(digits(number, bits, base)) for number in (-1, 1 << bits - 1))


def hexadecimal(number: int, bits: int) -> str:
    return f"{digits(number, bits, 'hexadecimal')}h"


def in_two_bases(number: int, bits: int, style: Style = PLAIN) -> str:
    decimal = str(number)
    if style.before_negative and number >> bits - 1 == 1:
        decimal += f"{style.before_negative}{signed(number, bits)}"
    is_letter = style.shows_letter and bits == 8 and number in _PRINTABLE
    letter = f" '{chr(number)}'" if is_letter else ""
    return f"{hexadecimal(number, bits)} ({decimal}){letter}"


def in_every_base(number: int, bits: int) -> str:
    """Such as "FFh = 255 = -1 = 1111 1111b". Characters are left out unless they are plain."""
    _, unsigned, with_sign, binary, characters = (digits(number, bits, base) for base in BASES)
    forms = [hexadecimal(number, bits), unsigned, with_sign, f"{binary}b"]
    if all(0x20 < each < 0x7F for each in int(unsigned).to_bytes(bits // 8, "big")):
        forms.append(f"'{characters}'")
    return " = ".join(dict.fromkeys(forms))


def has_quotes(statement: str) -> bool:
    return "'" in statement or '"' in statement


def has_negative_number(statement: str) -> bool:
    return bool(re.search(r"(?i)(\bd[bwd]|[,(])\s*-\s*\d", statement))


def reserves_room(statement: str) -> bool:
    return bool(re.search(r"(?i)\b(dup|resb|times)\b", statement))


def base_like(statement: str, number: int, bits: int, wanted: Base | None = None) -> Base:
    """The base that a statement writes numbers in, unless another is wanted and suits this one."""
    if wanted == "signed" or (not wanted and has_negative_number(statement)):
        return "signed"
    if (wanted == "binary" and bits == 8) or re.search(r"(?i)\b([01]{4,}b|0b[01]+)\b", statement):
        return "binary"
    if bits == 8 and number in _PRINTABLE and (wanted == "characters" or has_quotes(statement)):
        return "characters"
    if wanted in ("hexadecimal", "binary") or re.search(r"(?i)\b(\d\w*h|0x\w+)\b", statement):
        return "hexadecimal" if number > 9 else "unsigned"
    return "unsigned"


def literal(number: int, bits: int, base: Base) -> str:
    """As a source would write it."""
    if base == "characters":
        return f"'{chr(number)}'"
    return digits(number, bits, base) + {"hexadecimal": "h", "binary": "b"}.get(base, "")


def as_text(data: bytes) -> str:
    """As a source would write it: "Hello", 13, 10, "$". Of the zeros at its end, one is given."""
    data = data[: len(data.rstrip(b"\0")) + 1]
    parts = re.findall(rb'([^\0-\x1f"\x7f\xff]+)|(.)', data, re.DOTALL)
    return ", ".join(f'"{to_text(text)}"' if text else str(other[0]) for text, other in parts)


def as_expression(typed: str, bits: int, base: Base) -> str:
    """Bare digits are in the base that is shown. Anything else is an expression already."""
    text = typed.strip() or typed
    is_register = text.lower() in registers.PARTS  # such as AH, which is a number too
    if base == "hexadecimal" and re.fullmatch("[0-9a-fA-F]+h?", text) and not is_register:
        return f"0{text.removesuffix('h')}h"
    if base == "binary" and re.fullmatch("[01][01 ]*b?", text):
        return f"{text.replace(' ', '').removesuffix('b')}b"
    if base == "characters" and 0 < len(text) <= bits // 8:
        codes = {glyph: code for code, glyph in (*enumerate(GLYPHS), *reversed(_CONTROLS.items()))}
        if all(each in codes for each in text):
            return str(int.from_bytes(bytes(32 if c == " " else codes[c] for c in text), "big"))
    return text


def value_of(symbol: Symbol, data: bytes) -> Any:
    """A number for one element, bytes or a list for several, a dictionary for a structure."""
    width = symbol.element_size or 1
    if width == 1 and len(data) != 1 and not symbol.fields and symbol.type not in SIGNED_TYPES:
        return data
    elements = [_element(symbol, data[at : at + width]) for at in range(0, len(data), width)]
    return elements[0] if len(elements) == 1 else elements


def _element(symbol: Symbol, data: bytes) -> Any:
    if len(data) < symbol.element_size:  # an odd byte on a line that continues the variable
        return int.from_bytes(data, "little")
    if symbol.fields:
        return {
            field.name: value_of(field, data[field.offset : field.offset + field.size])
            for field in symbol.fields
        }
    if symbol.type in FLOAT_FORMATS:
        return struct.unpack(FLOAT_FORMATS[symbol.type], data)[0]
    if symbol.type == "real10":
        mantissa, top = struct.unpack("<QH", data)
        exponent = (top & 0x7FFF) - 16383 - 63
        size = math.ldexp(mantissa, exponent) if exponent < 960 else math.inf
        return -size if top & 0x8000 else size
    return int.from_bytes(data, "little", signed=symbol.type in SIGNED_TYPES)


def type_of(symbol: Symbol) -> str:
    count = -(-symbol.size // (symbol.element_size or 1))
    return symbol.type if count == 1 else f"{symbol.type}[{count}]"


def show(symbol: Symbol, data: bytes, style: Style = PLAIN) -> str:
    """A variable's value on one line: a number in hex and in decimal, text as text."""
    width = symbol.element_size or 1
    shown = data[: MOST_ELEMENTS_SHOWN * width]
    more = " ..." if len(shown) < len(data) else ""
    value = value_of(symbol, shown)
    if isinstance(value, bytes) and is_text(value):
        return f'"{to_text(value)}"{more}'
    if isinstance(value, (bytes, list)) and all(isinstance(each, int) for each in value):
        in_hex = " ".join(hexadecimal(each, 8 * width) for each in value)
        return f"{in_hex}{more} ({', '.join(map(str, value))}{more})"
    return in_two_bases(value, 8 * width, style) if isinstance(value, int) else f"{value}{more}"


def is_text(data: bytes) -> bool:
    body = data.rstrip(b"\0")
    letters = sum(byte in _PRINTABLE for byte in body)
    controls = sum(byte < 32 and byte not in b"\t\n\r" for byte in body)
    return not controls and letters * 2 > len(body) > 0


def register_lines(regs: Registers) -> list[str]:
    def line(*names: str) -> str:
        shown = (digits(getattr(regs, name), registers.BITS[name], "hexadecimal") for name in names)
        return " ".join(f"{name.upper()}={text}" for name, text in zip(names, shown, strict=True))

    flags = " ".join(f"{name.upper()}={registers.read(regs, name)}" for name in FLAG_BITS)
    lines = [line(*registers.GENERAL), line("ds", "es", "ss", "cs", "ip", "flags"), flags]
    if wide := registers.wide_in_use(regs):
        lines.append(line(*wide))
    return lines


def dump(regs: Registers, memory: Memory, source: SourceMap) -> str:
    lines = register_lines(regs)
    variables = source.all_variables
    name_width = max((len(symbol.name) for symbol in variables), default=0)
    for symbol in variables:
        value = show(symbol, memory.read(source.address_of(symbol), symbol.size))
        lines.append(f"{symbol.name:{name_width}}  {type_of(symbol):9} = {value}")
    return "\n".join(lines)
