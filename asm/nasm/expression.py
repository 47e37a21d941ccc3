"""NASM's expressions, by precedence climbing, and its operands."""

from __future__ import annotations

import operator
from collections.abc import Callable

from asm import operators as shared
from asm.errors import SourceError
from asm.expressions import Constant, Here, Node, Operation, apply, check_complexity
from asm.model import SHORT, TYPES, Type, Value
from asm.nasm import lexer
from asm.nasm.module import Module
from asm.operators import BinaryOperator, number_of, on_numbers
from asm.tokens import Cursor, is_name, is_string
from asm.x86.registers import REGISTERS, SEGMENT_REGISTERS

_MASK = (1 << 64) - 1
_SIZES = {name: TYPES[name] for name in ("byte", "word", "dword", "qword")}
_SIZES |= {"tword": TYPES["tbyte"], "short": SHORT}
_OPERAND_MARKS = ("strict", "near", "far", "to")
_ADDRESS_MARKS = ("byte", "word", "dword", "nosplit")

_LEVELS: list[dict[str, Callable[[int, int], int]]] = [
    {"||": lambda a, b: bool(a or b)},
    {"^^": lambda a, b: bool(a) != bool(b)},
    {"&&": lambda a, b: bool(a and b)},
    {
        "<": operator.lt,
        "<=": operator.le,
        ">": operator.gt,
        ">=": operator.ge,
        "<=>": lambda a, b: (a > b) - (a < b),
    },
    {"|": operator.or_},
    {"^": operator.xor},
    {"&": operator.and_},
    {
        **dict.fromkeys(("<<", "<<<"), lambda a, b: a << (b & 63)),
        ">>": lambda a, b: (a & _MASK) >> (b & 63),
        ">>>": lambda a, b: a >> (b & 63),
    },
    {},
    {
        "/": lambda a, b: shared.quotient(a & _MASK, b & _MASK),
        "%": lambda a, b: shared.remainder(a & _MASK, b & _MASK),
        "//": shared.quotient,
        "%%": shared.remainder,
    },
]
_RELATION, _SUM, _PRODUCT, _SIGN = 3, 8, 9, 10
_ON_NUMBERS = ("/", "//", "%", "%%", "<<", ">>", "<<<", ">>>", "&", "|", "^", "~", "!")


def _equality(wanted: bool) -> BinaryOperator:
    """A register equals itself and nothing else, so a macro can ask whether it was given one."""

    def compare(*sides: Value) -> Value:
        left, right = ((each.registers, number_of(each._replace(registers=()))) for each in sides)
        return Value(int((left == right) == wanted))

    return compare


BINARY: dict[str, tuple[int, BinaryOperator]] = {
    **{
        symbol: (level, on_numbers(function))
        for level, functions in enumerate(_LEVELS)
        for symbol, function in functions.items()
    },
    **dict.fromkeys(("=", "=="), (_RELATION, _equality(True))),
    **dict.fromkeys(("!=", "<>"), (_RELATION, _equality(False))),
    "+": (_SUM, shared.add),
    "-": (_SUM, shared.subtract),
    "*": (_PRODUCT, shared.multiply),
}
UNARY: dict[str, Callable[[Value], Value]] = {
    "+": lambda value: value,
    "-": shared.negate,
    "~": shared.invert,
    "!": lambda value: Value(int(not number_of(value))),
    "seg": shared.segment_of,
}
# FASM has words for these, and they bind more tightly than a product.
_FASM_LEVELS = [{"mod": "%%"}, {"and": "&", "or": "|", "xor": "^"}, {"shl": "<<", "shr": ">>>"}]
_OF_FASM = {key: BINARY[key] for key in "+-*"} | {"/": BINARY["//"]}
for _level, _words in enumerate(_FASM_LEVELS, _SIGN):
    _OF_FASM |= {word: (_level, BINARY[symbol][1]) for word, symbol in _words.items()}


def expression(module: Module, cursor: Cursor) -> Node:
    return _Parser(module, cursor).conditional()


def number(module: Module, cursor: Cursor) -> int:
    return module.number(expression(module, cursor))


def operand(module: Module, cursor: Cursor) -> Node:
    """operand = {size | mark} (address | expression [":" expression] [address])"""
    start = cursor.at
    type: Type | None = None
    marks: set[str] = set()
    while (cursor.key in _SIZES or cursor.key in _OPERAND_MARKS) and cursor.peek() not in ("", ","):
        key = cursor.take().lower()
        type = _SIZES.get(key, type)
        marks |= {key} - _SIZES.keys()
        if cursor.accept("ptr") and module.dialect.strict:
            raise SourceError("NASM refuses PTR: remove it", cursor.at - 1)
    node = _term(module, cursor)
    if cursor.accept(":"):
        if cursor.key in _SIZES and cursor.peek() not in ("", ","):
            type = _SIZES[cursor.take().lower()]
        node = apply(_far_address, start, node, _term(module, cursor))
    module.takes_segment |= "far" in marks and "[" not in cursor.keys
    if type or marks:
        node = apply(
            lambda value: value._replace(type=type, marks=value.marks | marks), start, node
        )
    if isinstance(node, Constant | Operation):
        node.at = start
    return node


def _far_address(segment: Value, offset: Value) -> Value:
    if segment.paragraph and not offset.memory:
        return offset._replace(selector=segment)
    return shared.colon(segment, offset)


def _term(module: Module, cursor: Cursor) -> Node:
    if cursor.key == "[":
        return _address(module, cursor)
    node = expression(module, cursor)
    if cursor.key != "[" or module.dialect.is_fasm:  # whose PUSH takes several operands
        return node
    return apply(shared.add, node.at, node, _address(module, cursor))


def _address(module: Module, cursor: Cursor) -> Node:
    """address = "[" {mark | segment ":"} expression "]" """
    start = cursor.at
    cursor.take()
    marks: set[str] = set()
    override = ""
    while True:
        if cursor.key in _ADDRESS_MARKS:
            marks.add(cursor.take().lower())
        elif cursor.key in SEGMENT_REGISTERS and cursor.peek() == ":":
            override = cursor.take().lower()
            cursor.take()
        else:
            break
    inner = expression(module, cursor)
    cursor.expect("]")

    def contents(value: Value) -> Value:
        value = value._replace(type=module.sizes.get(value.name, value.type), text=None)
        return value._replace(memory=True, override=override, marks=frozenset(marks))

    return apply(contents, start, inner)


class _Parser:
    def __init__(self, module: Module, cursor: Cursor) -> None:
        self.module = module
        self.cursor = cursor
        self.binary = _OF_FASM if module.dialect.is_fasm else BINARY
        self.depth = 0
        self.operators = 0

    def conditional(self) -> Node:
        condition = self._climb(0)
        if self.cursor.accept("wrt"):
            condition = apply(shared.colon, condition.at, self._climb(0), condition)
        if not self.cursor.accept("?"):
            return condition
        if_true = self.conditional()
        self.cursor.expect(":")
        choices = if_true, self.conditional()
        return apply(
            lambda test, a, b: a if number_of(test) else b, condition.at, condition, *choices
        )

    def _climb(self, floor: int) -> Node:
        cursor = self.cursor
        self.depth += 1
        self.operators += 1
        check_complexity(self.depth, self.operators, cursor.at)
        left = self._primary()
        while cursor.key in self.binary and self.binary[cursor.key][0] >= floor:
            at = cursor.at
            key = cursor.take().lower()
            level, function = self.binary[key]
            left = apply(self._checked(key, function), at, left, self._climb(level + 1))
        self.depth -= 1
        return left

    def _checked(self, key: str, function: Callable[..., Value]) -> Callable[..., Value]:
        is_checked = self.module.dialect.strict and key in _ON_NUMBERS
        return shared.without_addresses(function, "NASM") if is_checked else function

    def _primary(self) -> Node:
        cursor = self.cursor
        key, at = cursor.key, cursor.at
        if key in REGISTERS:
            cursor.take()
            return Constant(Value(registers=((key, 1),)), at)
        if lexer.is_number(key):
            cursor.take()
            if lexer.is_real(key):
                return Constant(Value(real=_real(cursor, key)), at)
            return Constant(Value(lexer.integer(key, at)), at)
        if key in UNARY and (key != "seg" or is_name(cursor.peek())):
            cursor.take()
            self.module.takes_segment |= key == "seg"
            return apply(self._checked(key, UNARY[key]), at, self._climb(_SIGN))
        if self.module.dialect.is_fasm and cursor.accept("not"):
            return apply(shared.invert, at, self._climb(_SIGN + len(_FASM_LEVELS)))
        if cursor.accept("("):
            inner = self.conditional()
            cursor.expect(")")
            return inner
        if is_string(key):
            text, missing = lexer.string(cursor.take())
            if missing:
                self.module.warn(f"code page 437 has no '{missing[0]}', so it is replaced", at)
            return Constant(Value(int.from_bytes(text[:8], "little"), text=text), at)
        word = cursor.name("a value")
        if word in ("__LINE__", "__?LINE?__"):
            return Constant(Value(self.module.line.number), at)
        return Here(at, word == "$$") if word in ("$", "$$") else self.module.reference(word, at)


def _real(cursor: Cursor, key: str) -> str:
    try:
        float(text := key.replace("_", ""))
    except ValueError:
        cursor.seek(cursor.at - 1)
        raise cursor.expected("a number") from None
    return text
