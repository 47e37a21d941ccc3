"""Conditional assembly: IF and its kin, and the .ERR directives that make the same tests."""

from __future__ import annotations

import re
from collections.abc import Callable

from asm.errors import SourceError
from asm.masm import options, texts
from asm.masm.lexer import literal, raw_rest, split_arguments
from asm.masm.module import Directive, Module
from asm.masm.operators import BINARY
from asm.tokens import Cursor
from asm.x86.registers import REGISTERS

Test = Callable[[Module, Cursor], bool]


def _is_nonzero(module: Module, cursor: Cursor) -> bool:
    return texts.number(module, cursor) != 0


def _is_defined(module: Module, cursor: Cursor) -> bool:
    key = cursor.key
    tables = module.texts, module.macros, REGISTERS
    return any(key in table for table in tables) or module.scope.find(key) is not None


def _texts(module: Module, cursor: Cursor, count: int) -> list[str]:
    written = split_arguments(raw_rest(cursor)) + [""] * count
    return [texts.item(module, text) for text in written[:count]]


def _is_blank(module: Module, cursor: Cursor) -> bool:
    return not _texts(module, cursor, 1)[0].strip()


def _are_identical(module: Module, cursor: Cursor) -> bool:
    first, second = _texts(module, cursor, 2)
    return first == second


def _are_alike(module: Module, cursor: Cursor) -> bool:
    first, second = _texts(module, cursor, 2)
    return first.lower() == second.lower()


def _is_second_pass(module: Module, cursor: Cursor) -> bool:
    module.has_second_pass = True
    return False


def _opposite(test: Test) -> Test:
    return lambda module, cursor: not test(module, cursor)


# By what follows IF, ELSEIF or .ERR. The source is read once, and that counts as the first pass.
_TESTS: dict[str, Test] = {"1": lambda module, cursor: True, "2": _is_second_pass}
for _yes, _no, _test in (
    ("", "e", _is_nonzero),
    ("def", "ndef", _is_defined),
    ("b", "nb", _is_blank),
    ("idn", "dif", _are_identical),
    ("idni", "difi", _are_alike),
):
    _TESTS |= {_yes: _test, _no: _opposite(_test)}
_IFS = {f"if{suffix}": test for suffix, test in _TESTS.items()}
_ELSE_IFS = {f"else{name}": test for name, test in _IFS.items()}


def _passes(module: Module, cursor: Cursor, test: Test) -> bool:
    while cursor.words[-1:] == ["\\"] and (following := module.next_line()):  # of a skipped ELSEIF
        text = f"{cursor.rest()[:-1]} {following.text}"
        cursor = module.tokenize(cursor.line.rewritten(text))
    module.line = cursor.line
    try:
        return test(module, cursor)
    except SourceError as problem:
        module.layout.report.error(problem, cursor.line)
        return False


def _skip(module: Module, to_the_end: bool) -> None:
    """Passes over lines up to the ENDIF, or to an earlier branch that is to be assembled."""
    depth = 0
    while line := module.next_line():
        cursor = module.tokenize(line)
        if cursor.peek() == ":":
            cursor.seek(2)
        cursor.accept("%")
        key = cursor.key
        if key == "comment" and cursor.peek():
            cursor.take()
            options.skip_comment(module, cursor)
        elif key in _IFS:
            depth += 1
        elif key == "endif" and depth:
            depth -= 1
        elif key == "endif":
            module.conditions.pop()
            return
        elif not (depth or to_the_end):
            cursor.accept(key or "else")
            if key == "else" or (key in _ELSE_IFS and _passes(module, cursor, _ELSE_IFS[key])):
                return


def _if(test: Test) -> Directive:
    def directive(module: Module, cursor: Cursor) -> None:
        module.conditions.append(module.line)
        if not _passes(module, cursor, test):
            _skip(module, to_the_end=False)

    return directive


def _else(module: Module, cursor: Cursor) -> None:
    if not module.conditions:
        raise SourceError("this ELSE has no IF")
    _skip(module, to_the_end=True)


def _endif(module: Module, cursor: Cursor) -> None:
    if not module.conditions:
        raise SourceError("this ENDIF has no IF")
    module.conditions.pop()


def _without_message(text: str) -> list[str]:
    """An operand, and the text in quotes or brackets after it if there is one."""
    match = re.fullmatch(r"""(.*[\w>)])\s+("[^"]*"|<[^<>]*>)""", text)
    is_operator = match and match[1].split()[-1].lower() in BINARY
    return [match[1], match[2]] if match and not is_operator else [text]


def _error_if(test: Test, operands: int) -> Directive:
    def directive(module: Module, cursor: Cursor) -> None:
        line = module.line
        written = split_arguments(raw_rest(cursor))
        if module.dialect.name == "tasm" and 0 < operands == len(written):  # it wants no comma
            written[-1:] = _without_message(written[-1])
        if test(module, module.tokenize(line.rewritten(",".join(written[:operands])))):
            reason = ", ".join(map(literal, written[operands:]))
            message = "the source asks for an error"
            raise SourceError(f"{message}: {reason}" if reason else message, 0, line)

    return directive


RAW: dict[str, Directive] = {
    **{name: _if(test) for name, test in _IFS.items()},
    **dict.fromkeys(("else", *_ELSE_IFS), _else),
    "endif": _endif,
    **{
        prefix + suffix: _error_if(test, 2 if suffix[:3] in ("idn", "dif") else 1)
        for suffix, test in _TESTS.items()
        for prefix in (".err", "errif")
    },
    ".errnz": _error_if(_is_nonzero, 1),
    **dict.fromkeys((".err", "err"), _error_if(_TESTS["1"], 0)),
}
