"""The tools that scripts use to work out names and numbers."""

from __future__ import annotations

import operator
import posixpath
import re
from collections.abc import Callable
from itertools import pairwise, takewhile
from typing import TYPE_CHECKING

from asm.scripts.files import fits
from asm.scripts.model import UNKNOWN, Command, Made

if TYPE_CHECKING:
    from asm.scripts.reading import Reading, Tool

_ESCAPE = re.compile(rb"\\(?:x([0-9a-fA-F]{1,2})|([0-3]?[0-7]{1,2})|n)")


def number(text: str) -> int | None:
    match = re.fullmatch(r"\s*(?:0[xX]([0-9a-fA-F]{1,12})|([0-9]{1,12}))\s*", text)
    return (int(match[1], 16) if match[1] else int(match[2])) if match else None


def arithmetic(text: str, variable: Callable[[str], str] = str) -> str:
    import ast

    operators: dict[type, Callable[[int, int], int]] = {
        ast.Add: operator.add,
        ast.Sub: operator.sub,
        ast.Mult: operator.mul,
        ast.Div: operator.floordiv,
        ast.Mod: operator.mod,
    }

    def value(node: ast.expr) -> int:
        match node:
            case ast.Constant(int(constant)):
                return constant
            case ast.Name(name) if (known := number(variable(name) or "0")) is not None:
                return known
            case ast.BinOp(left, sign, right) if type(sign) in operators:
                return operators[type(sign)](value(left), value(right))
        raise ValueError

    if not re.fullmatch(r"(?a)(?:[-+*/%() ]|(?:0x[\da-fA-F]+|\d+|[A-Za-z_]\w*)\b){1,99}", text):
        return UNKNOWN
    try:
        return str(value(ast.parse(text.strip(), mode="eval").body))
    except (SyntaxError, ValueError, ZeroDivisionError):
        return UNKNOWN


def text_of(made: Made) -> str:
    return made.decode(errors="replace") if isinstance(made, bytes) else UNKNOWN


def is_named(path: str, pattern: str) -> bool:
    return fits(posixpath.basename(path), pattern)


def operands(command: Command, taking_values: str = "") -> tuple[dict[str, str], list[str]]:
    """A Unix tool's options, of which these letters take a value; and its other words."""
    options, others, words = {}, [], iter(command.words[1:])
    for word in words:
        if not word.startswith("-") or word == "-":
            others.append(word)
        elif word[1] in taking_values:
            options[word[1]] = word[2:] or next(words, "")
        else:
            name, _, value = word.lstrip("-").partition("=")
            options[name] = value
    return options, others


def _lines(*texts: str) -> bytes:
    return "".join(f"{each}\n" for each in texts).encode(errors="replace")


def _unescaped(text: bytes) -> bytes:
    def byte(match: re.Match[bytes]) -> bytes:
        return bytes([int(match[1], 16) if match[1] else int(match[2] or b"12", 8)])

    return _ESCAPE.sub(byte, text)


def _echo(reading: Reading, command: Command) -> Made:
    words = command.words[1:]
    flags = words.pop(0) if words and re.fullmatch("-[ne]+", words[0]) else ""
    text = _lines(" ".join(words))[: -1 if "n" in flags else None]
    return _unescaped(text) if "e" in flags else text


def _printf(reading: Reading, command: Command) -> Made:
    form, *values = command.words[1:] or [""]
    filled = re.sub("%[sd]", lambda _: values.pop(0) if values else "", form)
    if "%" in filled or UNKNOWN in filled:
        return reading.unknown(command, is_harmless=True)
    return _unescaped(filled.encode(errors="replace"))


def _basename(reading: Reading, command: Command) -> Made:
    options, (name, suffix, *_) = (found := operands(command, "s"))[0], [*found[1], "", ""]
    return _lines(posixpath.basename(name.rstrip("/")).removesuffix(options.get("s", suffix)))


def _cut(reading: Reading, command: Command) -> Made:
    options = operands(command, "df")[0]
    if not (field := number(options.get("f", ""))):
        return reading.unknown(command, is_harmless=True)
    rows = (line.split(options.get("d") or "\t") for line in text_of(command.stdin).splitlines())
    return _lines(*("".join(row[field - 1 : field] if row[1:] else row) for row in rows))


def _tr(reading: Reading, command: Command) -> Made:
    text = text_of(command.stdin).rstrip("\n")
    match [word.strip("[:]") for word in command.words[1:]]:
        case ["-d", " " | "space"]:
            return _lines(text.replace(" ", ""))
        case ["a-z" | "lower", "A-Z" | "upper"]:
            return _lines(text.upper())
        case ["A-Z" | "upper", "a-z" | "lower"]:
            return _lines(text.lower())
    return reading.unknown(command, is_harmless=True)


def _find(reading: Reading, command: Command) -> Made:
    words = [each for each in command.words[1:] if each not in ("-H", "-L", "-P")]
    if not {"-exec", "-delete", "-not", "!", "-o", "d"}.isdisjoint(words):
        return reading.unknown(command, is_harmless="-delete" in words)
    options = dict(pairwise(words))
    pattern = options.get("-name") or options.get("-iname") or "*"
    deepest = number(options.get("-maxdepth", "")) or 99
    tops = [*takewhile(lambda word: not word.startswith("-"), words)] or ["."]
    found = (
        posixpath.join(top, each)
        for top in tops
        for each in reading.files.below(reading.files.path(command.folder, top))
        if is_named(each, pattern) and each.count("/") < deepest
    )
    return _lines(*found)


def _ls(reading: Reading, command: Command) -> Made:
    files, names = reading.files, operands(command)[1] or ["."]
    path = files.path(command.folder, names[0])
    return _lines(*(files.names_in(path) if files.is_folder(path) else names))


def _realpath(reading: Reading, command: Command) -> Made:
    return _lines(reading.files.path(command.folder, "".join(operands(command)[1][-1:])))


TOOLS: dict[str, Tool] = {
    "echo": _echo,
    "printf": _printf,
    "basename": _basename,
    "dirname": lambda _, command: _lines(posixpath.dirname(command.words[-1]) or "."),
    "cut": _cut,
    "tr": _tr,
    "find": _find,
    "ls": _ls,
    "sort": lambda _, command: _lines(*sorted(text_of(command.stdin).splitlines())),
    "expr": lambda _, command: _lines(arithmetic(" ".join(command.words[1:]))),
    "uname": lambda _, command: _lines("Linux"),
    "mktemp": lambda _, command: _lines(f"/tmp/{command.place.line}"),
    **dict.fromkeys(("pwd", "realpath", "readlink"), _realpath),
}
