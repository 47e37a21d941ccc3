"""Finds the definition and the uses of a name, across includes and modules."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from asm.sources import EMU8086_LIBRARY, canonical
from realmode.errors import UsageError
from realmode.language.outline import Definition, Entry, Extent, Mention
from realmode.language.words import INSTRUCTIONS, Word, scan_line, syntax_of
from realmode.language.workspace import Workspace

_PRIVATE = ("parameter", "local")


class Names:
    """The names of the program that one file belongs to. Make a new one after an edit."""

    def __init__(self, workspace: Workspace, path: Path) -> None:
        self.workspace = workspace
        self.path = canonical(path)
        self.main = workspace.main_of(path)
        self.dialect = workspace.dialect(path)
        self._modules = workspace.modules(self.main)
        self._outlines = {
            each: workspace.document(each).outline(self.dialect)
            for files in (*self._modules, [self.path])
            for each in files
        }
        self.outline = self._outlines[self.path]

    def word_at(self, line: int, column: int) -> Word | None:
        """A position just after a word counts as on it."""
        words = self.outline.words[line - 1] if 0 < line <= len(self.outline.words) else ()
        near = [word for word in words if word.start <= column <= word.end]
        return max(reversed(near), key=lambda word: word.role != "punctuation", default=None)

    def mention_at(self, line: int, column: int) -> tuple[Mention, Definition] | None:
        for mention in reversed(self.outline.mentions):
            extent = mention.extent
            is_here = extent.line == line and extent.start <= column <= extent.end
            if is_here and (definition := self._resolve(mention)):
                return mention, definition
        return None

    def definition(self, line: int, column: int) -> Extent | None:
        """Where the name at a position is defined. On an INCLUDE, it is that file's start."""
        if found := self.mention_at(line, column):
            return found[1].extent
        word = self.word_at(line, column)
        if word and word.role == "string" and self.outline.words[line - 1][0].key[-7:] == "include":
            file = self.workspace.find_include(word.text.strip("'\"<>"), self.path, self.main)
            return Extent(file, 1, 0, 0) if file else None
        return None

    def references(self, line: int, column: int) -> list[Extent]:
        """Every place that has the name at a position, its definition included."""
        found = self.mention_at(line, column)
        if found is None:
            return []
        return [
            mention.extent
            for outline in self._outlines.values()
            for mention in outline.mentions
            if mention.key == found[0].key and self._resolve(mention) == found[1]
        ]

    def rename(self, line: int, column: int, new_name: str) -> list[Extent]:
        """The places to write the new name, or UsageError with the reason why not."""
        found = self.mention_at(line, column)
        if found is None:
            raise UsageError("there is no name here that the program defines")
        old = found[1]
        if old.extent.path == canonical(EMU8086_LIBRARY):
            raise UsageError(f"{old.name} belongs to emu8086.inc, which is part of realmode")
        words, _ = scan_line(f"jmp {new_name}", self.dialect)
        is_reserved = new_name.lower() in INSTRUCTIONS | syntax_of(self.dialect).directives
        if [(word.text, word.role) for word in words[1:]] != [(new_name, "name")] or is_reserved:
            raise UsageError(f"'{new_name}' cannot be a name")
        for prefix in (".", "%%", "@@"):
            if old.name.startswith(prefix) != new_name.startswith(prefix):
                raise UsageError(f"a name that starts with {prefix} is local: both or neither must")
        for other in self._called(self.outline.key(new_name), self.path):
            if other != old and (other.scope == old.scope or "" in (other.scope, old.scope)):
                where = f"{other.extent.path.name}:{other.extent.line}"
                raise UsageError(f"'{new_name}' is already defined, at {where}")
        return self.references(line, column)

    def symbols(self) -> list[Entry]:
        return self.outline.entries()

    def everything(self) -> Iterator[Definition]:
        """All that the program defines, this file's first."""
        for outline in dict.fromkeys([self.outline, *self._outlines.values()]):
            for entry in outline.entries():
                yield from (entry.definition, *entry.children)

    def visible(self, line: int) -> Iterator[Definition]:
        """What a name on this line could mean."""
        scopes = self.outline.scopes[min(line, len(self.outline.scopes)) - 1]
        for key in {key: None for each in self._outlines.values() for key in each.definitions}:
            definition = self._resolve(Mention(key, Extent(self.path, line, 0, 0), scopes))
            if definition and (definition.scope in scopes or definition.kind == "field"):
                yield definition

    def _called(self, key: str, path: Path) -> list[Definition]:
        """The definitions of a name that a file can see: its module's, or else another's."""
        own = next((files for files in self._modules if path in files), [path])
        found = [each for file in own for each in self._outlines[file].definitions.get(key, ())]
        if not found:
            others = (outline for file, outline in self._outlines.items() if file not in own)
            found += [
                d for outline in others for d in outline.definitions.get(key, ()) if not d.scope
            ]
        return found

    def _resolve(self, mention: Mention) -> Definition | None:
        found = self._called(mention.key, mention.extent.path)
        for scope in mention.scopes:
            if inside := [each for each in found if each.scope == scope]:
                return inside[0]
        if self.dialect == "nasm":
            return None
        # As in MASM 5, a label in another procedure or a field can be reached from anywhere.
        reachable = [each for each in found if each.kind not in _PRIVATE]
        return min(reachable, key=lambda each: each.kind != "field", default=None)
