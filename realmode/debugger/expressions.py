"""Expressions in the source's own syntax, worked out on the running machine.

A variable's name means its contents in MASM and its kin, and its address in NASM. Between
brackets it is an address in all of them.
"""

from __future__ import annotations

import re
from collections.abc import Callable

from asm.decoding import encode
from asm.program import Symbol
from emu.memory import linear
from emu.registers import FLAG_BITS
from realmode.analysis.registers import BITS
from realmode.analysis.sourcemap import SourceMap
from realmode.computer.computer import Computer
from realmode.debugger import operands, operators
from realmode.debugger.operands import Value
from realmode.debugger.operators import COMPARISON, LEVELS, NOT, PREFIX, PREFIXES
from realmode.debugger.places import TYPE_SIZES, Place, scalar
from realmode.errors import UsageError

Expression = Callable[[], Value]
Locate = Callable[[Symbol, SourceMap], Place]

MOST_TOKENS = 120
_TOKEN = re.compile(
    r"""[0-9a-fA-F]{4}:[0-9a-fA-F]{4}(?![\w.])|'[^']*'|"[^"]*"|[\w@$?.]+"""
    r"|[=!<>]=|<<<?|>>>?|//|%%|\^\^|<>|&&|\|\||\S"
)
_RADIXES = {"h": 16, "x": 16, "b": 2, "y": 2, "o": 8, "q": 8, "d": 10, "t": 10}
_MASM_FLAGS = {"carry?": "cf", "zero?": "zf", "sign?": "sf", "overflow?": "of", "parity?": "pf"}

_ON_PLACES = {
    "offset": "offset", "seg": "segment", "type": "width", "size": "size", "sizeof": "size",
    "length": "length", "lengthof": "length",
}  # fmt: skip


class UnknownName(UsageError):
    """An expression names something that no program in memory has."""


class Inputs:
    """What an expression's value depends on. It is complete once that has been evaluated."""

    def __init__(self) -> None:
        self.registers: set[str] = set()
        self.memory: set[range] = set()
        self.has_pointer = False  # an address in it comes from memory
        self.procedure: Symbol | None = None  # whose parameter or local it names


def parse(
    computer: Computer,
    text: str,
    scope: SourceMap | None = None,
    locate: Locate = Place.of,
    inputs: Inputs | None = None,
    here: int | None = None,
) -> Expression:
    """Names are looked up now, in `scope` or else in memory, so a mistake shows before the run.

    At each evaluation, `locate` is asked where their symbols lie. Parameters and locals are those
    of the procedure at the address `here`, or else of the one that is running.
    """
    first, *others = _Parser(
        computer, text, scope or computer.source, locate, inputs, here
    ).whole_list()
    if others:
        raise UsageError("one value is needed here, not a list")
    return first


def parse_list(computer: Computer, text: str) -> list[Expression]:
    return _Parser(computer, text, computer.source, Place.of).whole_list()


def parse_address(computer: Computer, text: str) -> Place:
    """A place to show. As in a dump, `2000`, `ds:2000` and `700:2000` are in hexadecimal."""

    def in_hexadecimal(part: str) -> str:
        is_number = re.fullmatch("[0-9a-fA-F]+h?", part) and part.lower() not in BITS
        is_name = computer.source.find(part)
        return f"0{part.removesuffix('h')}h" if is_number and not is_name else part

    value = parse(computer, ":".join(in_hexadecimal(each.strip()) for each in text.split(":")))()
    return value.place or Place(computer.machine.regs.ds, value.number & 0xFFFF, scalar("word"))


def place_of(value: Value) -> Place:
    if value.place is None:
        raise UsageError("a place in memory is needed, such as a variable, [si] or 0B800h:0")
    return value.place


def number(word: str) -> int:
    digits, radix = word.lower().replace("_", ""), 10
    if digits[0] == "$":
        digits, radix = digits[1:], 16
    elif digits[-1] != "h" and re.fullmatch("0[xhboq].+", digits):
        digits, radix = digits[2:], _RADIXES[digits[1]]
    elif digits[-1] in _RADIXES:
        digits, radix = digits[:-1], _RADIXES[digits[-1]]
    try:
        if len(digits) <= 64:
            return int(digits, radix)
    except ValueError:
        pass
    raise UsageError(f"{word[:40]!r} is not a number; a hexadecimal one ends in h")


def find_symbol(computer: Computer, source: SourceMap, name: str) -> Symbol | None:
    """A local label may be written without its procedure: the one nearest to CS:IP is meant."""
    regs = computer.machine.regs
    if symbol := source.find(name):
        return symbol
    ending, here = "." + name.lower().lstrip("."), linear(regs.cs, regs.ip)
    around = source.procedure_at(here) or source.symbol_at(here)
    scope = around.name.partition(".")[0] + "." if around else "."
    return min(
        (each for each in source.all_symbols if each.name.lower().endswith(ending)),
        key=lambda each: (not each.name.startswith(scope), abs(source.address_of(each) - here)),
        default=None,
    )


def _find_slot(source: SourceMap, address: int, name: str) -> tuple[Symbol, Symbol] | None:
    """A procedure and its parameter or local: this one's, or else any if the name is no other's."""
    here = source.procedure_at(address)
    owners = [here] if here else []
    if not source.find(name):
        owners += source.all_symbols
    slots = ((owner, slot) for owner in owners for slot in owner.slots)
    return next((each for each in slots if each[1].name.lower() == name.lower()), None)


class _Parser:
    def __init__(
        self,
        computer: Computer,
        text: str,
        source: SourceMap,
        locate: Locate,
        inputs: Inputs | None = None,
        here: int | None = None,
    ) -> None:
        self._inputs = inputs
        self._here = linear(*computer.position()) if here is None else here
        self._computer = computer
        self._source = source
        self._locate = locate
        self._words: list[str] = _TOKEN.findall(text)[::-1]
        if len(self._words) + text.count(".") > MOST_TOKENS:
            raise UsageError(f"an expression may have at most {MOST_TOKENS} parts")
        self._is_nasm = source.is_nasm
        self._in_brackets = 0
        self._default_segment = "ds"

    @property
    def key(self) -> str:
        return self._words[-1].lower() if self._words else ""

    def take(self) -> str:
        if not self._words:
            raise UsageError("the expression ends too soon")
        return self._words.pop()

    def accept(self, key: str) -> bool:
        return self.key == key and bool(self.take())

    def _expect(self, key: str) -> None:
        if not self.accept(key):
            raise UsageError(f"a {key} is missing")

    def whole_list(self) -> list[Expression]:
        """expression {"," expression}"""
        found = [self.expression()]
        while self.accept(","):
            found.append(self.expression())
        if self.key:
            raise UsageError(f"{self.take()!r} is not expected here")
        return found

    def expression(self, floor: int = 0) -> Expression:
        """operand {operator expression}, for the operators that bind more tightly than `floor`"""
        left = self._noted(self._operand())
        while (level := LEVELS.get(self.key, 0)) > floor:
            word = self.take().lower()
            if word == ":":
                left = self._in_segment(self._noted(left, True), self.expression(COMPARISON))
            else:
                left = self._binary(word, left, self.expression(level))
            left = self._noted(left)
        return left

    def _noted(self, part: Expression, is_segment: bool = False) -> Expression:
        """The same, but it adds what it reads to the inputs."""
        inputs, is_address = self._inputs, is_segment or self._in_brackets > 0
        if inputs is None:
            return part

        def evaluate() -> Value:
            value = part()
            if value.place and value.is_stored:
                inputs.memory.add(value.place.addresses)
                inputs.has_pointer |= is_address
            return value

        return evaluate

    def _register(self, name: str) -> Value:
        if self._inputs:
            self._inputs.registers.add(name)
        return operands.register(self._computer, name)

    def _binary(self, word: str, left: Expression, right: Expression) -> Expression:
        if sign := {"+": 1, "-": -1}.get(word):
            return lambda: operands.add(self._computer, left(), right(), sign)
        return lambda: operators.binary(word, left(), right(), self._is_nasm)

    def _at(self, place: Place, is_address: bool) -> Value:
        if is_address:
            return operands.address(place)
        return operands.stored(self._computer, place, "variable")

    def _in_segment(self, segment: Expression, inner: Expression) -> Expression:
        is_address = self._in_brackets > 0

        def evaluate() -> Value:
            value = inner()
            place = value.place or Place(0, value.number & 0xFFFF, scalar("word"))
            return self._at(place._replace(segment=segment().number & 0xFFFF), is_address)

        return evaluate

    def _operand(self) -> Expression:
        """prefix operand | primary {"[" expression "]" | "." field}"""
        key = self.key
        if not self._source.find(key):
            if key in TYPE_SIZES:
                return self._cast(self.take().lower())
            if key in PREFIXES or key in _ON_PLACES:
                return self._prefixed(self.take().lower())
        value = self._primary()
        while self.key == "[" or self.key.startswith("."):
            if self.key == "[":
                value = self._indexed(value)
            else:
                value = self._fields(value, self.take().split(".")[1:])
        return value

    def _prefixed(self, key: str) -> Expression:
        inner = self.expression(NOT if key == "not" else PREFIX)

        def evaluate() -> Value:
            value = inner()
            if key in _ON_PLACES:
                return Value("constant", getattr(place_of(value), _ON_PLACES[key]))
            return operators.unary(key, value)

        return evaluate

    def _cast(self, type: str) -> Expression:
        self.accept("ptr")
        inner, is_address = self.expression(PREFIX), self._in_brackets > 0
        segment = self._default_segment

        def evaluate() -> Value:
            value = inner()
            if is_address and not value.place:  # as in TASM's [byte ptr bx]
                offset = value.number & 0xFFFF
                return operands.address(Place(self._register(segment).number, offset, scalar(type)))
            cast = self._at(place_of(value)._replace(shape=scalar(type)), is_address)
            return cast._replace(kind="contents") if value.kind == "contents" else cast

        return evaluate

    def _brackets(self) -> tuple[Expression, str]:
        """The expression inside, and the segment register that its registers imply."""
        outer, self._default_segment = self._default_segment, "ds"
        self._expect("[")
        self._in_brackets += 1
        inner = self.expression()
        self._in_brackets -= 1
        self._expect("]")
        implied, self._default_segment = self._default_segment, outer
        return inner, implied

    def _contents(self, where: Value, segment: str) -> Value:
        place = where.place if where.kind == "address" else None
        place = place or Place(
            self._register(segment).number, where.number & 0xFFFF, scalar("word")
        )
        return operands.stored(self._computer, place, "contents")

    def _indexed(self, base: Expression) -> Expression:
        index, segment = self._brackets()

        def evaluate() -> Value:
            value = base()
            start = operands.address(value.place) if value.place else value
            return self._contents(operands.add(self._computer, start, index(), 1), segment)

        return evaluate

    def _fields(self, base: Expression, names: list[str]) -> Expression:
        if not names:
            return base
        structures = [each for each in self._source.all_symbols if each.fields]
        named = [each for each in structures if each.type.lower() == names[0].lower()]
        if named and names[1:]:  # as in [si].point.x
            structures, names = named, names[1:]
        known = [field for each in structures for field in each.fields]
        is_address = self._in_brackets > 0

        def evaluate() -> Value:
            place = place_of(base())
            for field in (*place.shape.fields, *known):
                if field.name.lower() == names[0].lower():
                    return self._at(place.field(field), is_address)
            raise UsageError(f"there is no field {names[0]!r}")

        return self._fields(evaluate, names[1:])

    def _primary(self) -> Expression:
        if self.key == "[":
            inner, segment = self._brackets()
            return lambda: self._contents(inner(), segment)
        word = self.take()
        if word == "(":
            inner = self.expression()
            self._expect(")")
            return inner
        if re.fullmatch(r"\w{4}:\w{4}", word):
            place = Place(int(word[:4], 16), int(word[5:], 16), scalar("word"))
            is_address = self._in_brackets > 0
            return lambda: self._at(place, is_address)
        if re.match(r"""\$?[0-9]|['"].""", word, re.DOTALL):
            value = self._literal(word)
            return lambda: value
        if not re.match(r"[\w@$?.]", word):
            raise UsageError(f"{word!r} is not expected here")
        return self._name(word)

    def _literal(self, word: str) -> Value:
        if re.fullmatch(r"[0-9]+\.[0-9]*", word):
            return Value("result", 0, real=float(word))
        if word[0] not in "'\"":
            return Value("constant", number(word))
        text, missing = encode(word[1:-1])
        if missing:
            raise UsageError(f"code page 437 has no {missing[0]!r}")
        packed = int.from_bytes(text[:16], "little" if self._is_nasm else "big")
        return Value("constant", packed, text=text)

    def _name(self, word: str) -> Expression:
        computer, key = self._computer, _MASM_FLAGS.get(word.lower(), word.lower())
        is_flag = key in FLAG_BITS or key == "flags"
        if (key in BITS or is_flag) and not (is_flag and self._source.find(word)):
            if key in ("bp", "sp", "ebp", "esp"):
                self._default_segment = "ss"
            return lambda: self._register(key)
        if key == "$":
            return lambda: operands.address(self._pointed_at("cs", "ip", scalar("word")))
        parts = word.split(".")
        if slot := _find_slot(self._source, self._here, parts[0]):
            return self._fields(self._slot(*slot), parts[1:])
        for count in range(len(parts), 0, -1):
            if symbol := find_symbol(computer, self._source, ".".join(parts[:count])):
                return self._fields(self._symbol(symbol), parts[count:])
        try:
            return self._symbol(self._source.symbol("DGROUP" if key == "@data" else word[:80]))
        except UsageError as error:
            raise UnknownName(str(error)) from None

    def _pointed_at(self, segment: str, pointer: str, shape: Symbol) -> Place:
        offset = self._register(pointer).number + shape.offset & 0xFFFF
        return Place(self._register(segment).number, offset, shape)

    def _slot(self, procedure: Symbol, slot: Symbol) -> Expression:
        is_address = self._in_brackets > 0
        if self._inputs:
            self._inputs.procedure = procedure
        return lambda: self._at(self._pointed_at("ss", "bp", slot), is_address)

    def _symbol(self, symbol: Symbol) -> Expression:
        if symbol.kind == "constant":
            return lambda: Value("constant", symbol.offset)
        if symbol.kind == "segment":
            return lambda: Value("constant", self._locate(symbol, self._source).segment)
        is_address = symbol.kind != "variable" or self._is_nasm or self._in_brackets > 0
        return lambda: self._at(self._locate(symbol, self._source), is_address)
