"""The assembler's operators, applied to a running machine's values.

Words such as `and` are MASM's and signs such as `&` are NASM's, whatever the source's dialect.
`/` and `%`, which both have, are the dialect's own.
"""

from __future__ import annotations

import operator
from collections.abc import Callable
from functools import partial

from asm import model
from asm.errors import SourceError
from asm.masm import operators as masm
from asm.nasm import expression as nasm
from realmode.debugger import operands
from realmode.debugger.operands import Value
from realmode.errors import UsageError

# A higher level binds more tightly. This merges the orders of the two assemblers.
NOT, COMPARISON, PREFIX, SEGMENT = 4, 5, 12, 13
_ORDER = {
    1: "|| or xor", 2: "^^", 3: "&& and", COMPARISON: "== = != <> < <= > >= eq ne lt le gt ge",
    6: "|", 7: "^", 8: "&", 9: "<< >> <<< >>>", 10: "+ -", 11: "* / % // %% mod shl shr",
    SEGMENT: ":",
}  # fmt: skip
LEVELS = {word: level for level, words in _ORDER.items() for word in words.split()}
PREFIXES = ("+", "-", "~", "!", "not", "low", "high")

_RELATIONS = {
    word: function
    for words, function in (
        ("== = eq", operator.eq), ("!= <> ne", operator.ne), ("< lt", operator.lt),
        ("<= le", operator.le), ("> gt", operator.gt), (">= ge", operator.ge),
    )
    for word in words.split()
}  # fmt: skip
_BITWISE_WORDS, _LOGICAL_SIGNS = ("and", "or", "xor", "not"), ("&&", "||", "^^", "!")


def _on_numbers(function: Callable[..., model.Value], *numbers: int) -> int:
    try:
        return function(*map(model.Value, numbers)).number
    except SourceError as error:
        raise UsageError(str(error)) from None


def _apply(word: str, function: Callable[..., model.Value], *values: Value) -> Value:
    is_truth = word in _LOGICAL_SIGNS
    if word in _BITWISE_WORDS and all(each.is_truth for each in values):
        values = tuple(each._replace(number=-1 if each.number else 0) for each in values)
        is_truth = True
    result = operands.calculate(partial(_on_numbers, function), *values)
    return result._replace(is_truth=is_truth)


def binary(word: str, left: Value, right: Value, is_nasm: bool) -> Value:
    """Truth is -1 for MASM's words, and 1 for the signs."""
    if word in _RELATIONS:
        holds = operands.compare(_RELATIONS[word], left, right)
        truth = -1 if word.isalpha() else 1
        return Value("result", truth if holds else 0, is_truth=True)
    is_masms = word in masm.BINARY and not (is_nasm and word in nasm.BINARY)
    return _apply(word, (masm.BINARY if is_masms else nasm.BINARY)[word][1], left, right)


def unary(word: str, value: Value) -> Value:
    if word == "-" and value.real is not None:
        return Value("result", 0, real=-value.real)
    return _apply(word, masm.UNARY[word][1] if word.isalpha() else nasm.UNARY[word], value)
