"""The names that one file defines and uses, read from its words so that errors do not matter."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from realmode.language.words import DATA, NASM_DEFINES, NASM_MACROS, Word, scan

Kind = Literal[
    "variable", "label", "procedure", "constant", "macro", "segment", "structure", "field",
    "parameter", "local",
]  # fmt: skip

_KINDS: dict[str, Kind] = {
    **dict.fromkeys((*DATA, "label", "times", "incbin", "istruc"), "variable"),
    **dict.fromkeys(("=", "equ", "textequ", "catstr", "substr", "instr", "sizestr"), "constant"),
    **dict.fromkeys(NASM_DEFINES, "constant"),
    **dict.fromkeys(("macro", *NASM_MACROS), "macro"),
    **dict.fromkeys(("struc", "struct", "union", "record", "enum", "typedef"), "structure"),
    **dict.fromkeys(("segment", "group"), "segment"),
    "proc": "procedure",
}
_OPENERS = ("proc", "macro", "struc", "struct", "union", *NASM_MACROS)
_REPEATS = ("rept", "repeat", "irp", "irpc", "for", "forc", "while")
_CLOSES: dict[str, Kind] = {
    "endp": "procedure",
    "endm": "macro",
    "%endmacro": "macro",
    "ends": "structure",
    "endstruc": "structure",
}
_COMMENT_LINES = 12


class Extent(NamedTuple):
    """Part of one line. Lines count from 1, and characters from 0."""

    path: Path
    line: int
    start: int
    end: int


class Mention(NamedTuple):
    """One occurrence of a name, with the scopes that it may belong to, the innermost first."""

    key: str
    extent: Extent
    scopes: tuple[str, ...]


class Definition(NamedTuple):
    name: str
    kind: Kind
    extent: Extent
    scope: str  # "" if it is global
    source: str  # its line, without the comment
    comment: str  # beside it, or else above it


class Entry(NamedTuple):
    """A row of a file's table of contents."""

    definition: Definition
    last_line: int
    children: list[Definition]


class Outline:
    def __init__(self, path: Path, lines: Sequence[str], dialect: str) -> None:
        self.definitions: dict[str, list[Definition]] = {}
        self.mentions: list[Mention] = []  # definitions too
        self.last_lines: dict[Definition, int] = {}  # of procedures, macros and structures
        self.scopes: list[tuple[str, ...]] = []  # at each line
        self.words = list(scan(lines, dialect))
        self._path, self._lines, self._is_nasm = path, lines, dialect == "nasm"
        self._open: list[Definition] = []
        self._last_label = ""
        self._line = 0
        for words in self.words:
            self._line += 1
            self._read([word for word in words if word.role != "comment"])
            self.scopes.append(self._scopes())
        self.last_lines |= dict.fromkeys(self._open, len(lines))

    def entries(self) -> list[Entry]:
        everything = (each for same in self.definitions.values() for each in same)
        entries: list[Entry] = []
        for each in sorted(everything, key=lambda each: each.extent):
            if each.scope and entries:
                entries[-1].children.append(each)
                last = max(entries[-1].last_line, each.extent.line)
                entries[-1] = entries[-1]._replace(last_line=last)
            else:
                entries.append(Entry(each, self.last_lines.get(each, each.extent.line), []))
        return entries

    def key(self, name: str) -> str:
        return name if self._is_nasm else name.lower()

    def scope_of(self, owner: Definition) -> str:
        return self.key(owner.name) or f"line {owner.extent.line}"

    def _scopes(self) -> tuple[str, ...]:
        blocks = map(self.scope_of, reversed(self._open))
        return (*blocks, f"{self._last_label}:", "")

    def _read(self, words: list[Word]) -> None:
        operations = (word for word in words if word.role in ("instruction", "directive", "macro"))
        operation = next(operations, Word("", 0, "macro"))
        for index, word in enumerate(words):
            following = words[index + 1].text if index + 1 < len(words) else ""
            if word.role == "definition" and operation.key != "proto" and word.text != "@@":
                self._name(word, operation, has_colon=following in (":", "::"))
            elif word.role in ("name", "macro", "definition"):
                previous = words[index - 1].key if index else ""
                if word.role == "name" and (kind := self._declared(operation.key, previous)):
                    self._define(word, kind, self.scope_of(self._open[-1]))
                else:
                    self._mention(word)
            elif word.role == "operator":  # `length` or `size` may be a variable too
                self._mention(word)
        if operation.key in _REPEATS and operation.role == "directive":
            self._open.append(Definition("", "macro", self._extent(operation), "", "", ""))
        elif self._open and self._open[-1].kind == _CLOSES.get(operation.key):
            self.last_lines[self._open.pop()] = self._line

    def _declared(self, operation: str, previous: str) -> Kind | None:
        """What a name in a list of parameters or locals is."""
        if not self._open or self._is_nasm or previous in (":", "[", "ptr"):
            return None
        if operation in ("proc", "macro", "arg"):
            return "parameter"
        return "local" if operation == "local" else None

    def _name(self, word: Word, operation: Word, has_colon: bool) -> None:
        kind: Kind = _KINDS.get(operation.key, "label")
        if operation.role == "macro" and not has_colon:
            kind = "variable"  # of a structure's type
        elif has_colon and kind not in ("variable", "constant"):
            kind = "label"
        owner = self._open[-1] if self._open else None
        if owner and owner.kind == "structure" and kind in ("variable", "label"):
            kind = "field"
        if kind == "procedure" and owner and owner.kind == "procedure":  # its ENDP is missing
            self.last_lines[self._open.pop()] = self._line - 1
        definition = self._define(word, kind, self._scope_for(word.text, kind, owner))
        is_place = kind in ("label", "variable", "structure")
        if is_place and not word.text.startswith((".", "@@", "%%")):
            self._last_label = self.key(word.text)
        if operation.key in _OPENERS and not has_colon:
            self._open.append(definition)

    def _scope_for(self, name: str, kind: Kind, owner: Definition | None) -> str:
        if self._is_nasm:
            if name.startswith("%%") and owner:
                return self.scope_of(owner)
            return f"{self._last_label}:" if name[0] == "." and name[:2] != ".." else ""
        if owner and (kind in ("label", "field") or name.startswith("@@")):
            return self.scope_of(owner)
        declared = (each.scope for each in self.definitions.get(self.key(name), ()))
        if owner and self.scope_of(owner) in declared:  # by a macro's LOCAL
            return self.scope_of(owner)
        return f"{self._last_label}:" if name.startswith("@@") else ""

    def _define(self, word: Word, kind: Kind, scope: str) -> Definition:
        words, line = self.words[self._line - 1], self._lines[self._line - 1]
        has_comment = words[-1].role == "comment"
        source = " ".join(line[: words[-1].start if has_comment else None].split())
        comment = words[-1].text.strip("; \t") if has_comment else self._comment_above()
        definition = Definition(word.text, kind, self._extent(word), scope, source, comment)
        self.definitions.setdefault(self.key(word.text), []).append(definition)
        self.mentions.append(Mention(self.key(word.text), definition.extent, (scope,)))
        return definition

    def _comment_above(self) -> str:
        found = []
        for line in reversed(self._lines[max(0, self._line - 1 - _COMMENT_LINES) : self._line - 1]):
            if not line.lstrip().startswith(";"):
                break
            if any(map(str.isalnum, line)):
                found.append(line.strip("; \t"))
        return "\n".join(reversed(found))

    def _mention(self, word: Word) -> None:
        scopes = self._scopes()
        head, dot, tail = word.text.partition(".")
        if self._is_nasm and head and tail and word.text not in self.definitions:
            self._mention(Word(head, word.start, "name"))
            word, scopes = Word(dot + tail, word.start + len(head), "name"), (f"{head}:",)
        elif not self._is_nasm and not head and word.key not in self.definitions:
            self.mentions.append(Mention(word.key, self._extent(word), scopes))
            word, scopes = Word(tail, word.start + 1, "name"), ()  # a field
        self.mentions.append(Mention(self.key(word.text), self._extent(word), scopes))

    def _extent(self, word: Word) -> Extent:
        return Extent(self._path, self._line, word.start, word.end)
