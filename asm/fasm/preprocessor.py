"""INCLUDE, EQU and plain macros. As in FASM they work on tokens, before anything is assembled."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import count, zip_longest
from pathlib import Path

from asm.errors import FatalError, Report, SourceError
from asm.nasm.lexer import split_arguments
from asm.sources import Sources, check_length
from asm.tokens import Cursor, Line

_STRING, _NAME = r"""(?:'[^']*')+|(?:"[^"]*")+""", r"[^-\s+/*=<>()[\]{}:,|&~#`;\\]+"
_TOKEN = re.compile(rf"{_STRING}|;.*|\d+\.\d*[eE][-+]\d+|{_NAME}|\S")
_UNSUPPORTED = (
    "if", "repeat", "while", "virtual", "load", "store", "struc", "match", "rept", "irp",
    "define", "restore", "purge",
)  # fmt: skip


class Preprocessor:
    def __init__(self, sources: Sources, report: Report) -> None:
        self.sources, self.report = sources, report
        self.texts: dict[str, list[str]] = {}
        self.macros: dict[str, tuple[list[str], list[Cursor]]] = {}  # parameters and a body
        self.calls = count()

    def include(self, path: Path) -> Iterator[Cursor]:
        return self._run(_tokenized(self.sources.lines(path)), f"'{path.name}'")

    def _run(self, lines: Iterator[Cursor], what: str) -> Iterator[Cursor]:
        self.sources.enter(what)
        for cursor in lines:
            try:
                yield from self._line(cursor, lines)
            except SourceError as problem:
                self.report.error(problem, cursor.line)
        self.sources.leave()

    def _line(self, cursor: Cursor, lines: Iterator[Cursor]) -> Iterator[Cursor]:
        line, words = cursor.line, cursor.words
        if cursor.peek() == "equ":
            self.texts[words[0]] = self._replaced(words[2:])
        elif cursor.key in _UNSUPPORTED and cursor.peek() != ":":
            raise FatalError(f"FASM's {cursor.key.upper()} is not supported", 0)
        elif cursor.accept("include"):
            yield from self.include(self.sources.require(cursor.take()[1:-1], line, 1))
        elif cursor.accept("macro"):
            name, parameters = cursor.name(), [each for each in words[2:] if each not in ",*"]
            if {"[", ":", "=", "&"} & set(parameters):
                raise FatalError("of FASM's macros, only those with plain parameters are supported")
            self.macros[name] = parameters, _body(lines)
        elif words[0] in self.macros and cursor.peek() != ":":
            macro = self.macros.pop(words[0])  # In its own body, its name is the instruction's.
            yield from self._run(self._expansion(*macro, cursor), f"macro '{words[0]}'")
            self.macros[words[0]] = macro
        elif words := self._replaced(words):
            yield Cursor(line, words)

    def _replaced(self, words: list[str]) -> list[str]:
        self.sources.spend(sum(len(self.texts.get(word, "")) for word in words) // 16)
        return [part for word in words for part in self.texts.get(word, [word])]

    def _expansion(self, names: list[str], body: list[Cursor], call: Cursor) -> Iterator[Cursor]:
        arguments, serial = split_arguments(call.words[1:]), next(self.calls)
        if len(arguments) > len(names):
            self.report.error(SourceError(f"this macro takes {len(names)} arguments"), call.line)
        values = dict(zip_longest(names, arguments))
        for cursor in body:
            words = [part for word in cursor.words for part in values.get(word, [word]) or ()]
            self.sources.spend(4 + len(words) // 16)
            if cursor.key == "local":
                values |= {name: [f"{name}?{serial}"] for name in cursor.words[1::2]}
            elif words:
                yield Cursor(cursor.line.expanded(check_length(" ".join(words)), call.line), words)


def _body(lines: Iterator[Cursor]) -> list[Cursor]:
    body: list[Cursor] = []
    for cursor in lines:
        if cursor.key == "}" and body[:1] and body[0].key == "{":
            return body[1:]
        body.append(cursor)
    raise SourceError("this needs a body between { and }")


def _tokenized(lines: Iterator[Line]) -> Iterator[Cursor]:
    """A label or a brace gets a line to itself, and a backslash joins two lines."""
    words: list[str] = []
    for line in lines:
        tokens = [word for word in _TOKEN.findall(check_length(line.text)) if word[0] != ";"]
        for word, following in zip_longest(tokens, tokens[1:], fillvalue=""):
            if word == "\\" and not following:
                break
            words.append(word)
            if word in "{}" or following in ("", "{", "}") or words[1:] == [":"]:
                yield Cursor(line.rewritten(line.text), words)
                words = []
