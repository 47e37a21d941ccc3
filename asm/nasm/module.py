"""The state of a NASM source as it is parsed: its names, and its sections."""

from __future__ import annotations

import re
from pathlib import Path

from asm.errors import SourceError
from asm.expressions import Constant, Node, Reference
from asm.layout import Layout
from asm.model import NEAR, Dialect, Kind, Name, Scope, Section, Segment, Type, Value
from asm.sources import Sources
from asm.statements import Label, RepeatedLabel, Statement
from asm.tokens import Line
from asm.x86.instruction import InstructionMode
from asm.x86.registers import REGISTERS

_DEFAULT_ALIGNMENT = 4
_RESERVED = ("byte", "word", "dword", "qword", "tword", "short", "near", "far", "strict", "to")


class _SectionStart(Node):
    def __init__(self, sections: dict[str, Section], name: str, is_virtual: bool, at: int) -> None:
        self.sections, self.name, self.is_virtual, self.at = sections, name, is_virtual, at

    def evaluate(self, layout: Layout) -> Value:
        if not (section := self.sections.get(self.name)):
            raise SourceError(f"there is no section '{self.name}'", self.at)
        return Value(
            section.base if self.is_virtual or section.reserved else section.address, section
        )


class Module:
    def __init__(
        self,
        path: Path,
        dialect: Dialect,
        sources: Sources,
        layout: Layout,
        shared: dict[str, Segment],
    ) -> None:
        self.path = path
        self.shared = shared  # the public segments and the groups of all modules
        self.dialect = dialect
        self.sources = sources
        self.layout = layout
        self.mode = InstructionMode(dialect)
        self.line = Line(str(path), 1, "", "")
        self.imports = Scope()
        self.scope = self.globals = Scope(self.imports)
        self.publics: dict[str, tuple[Line, int]] = {}
        self.externs: dict[str, Name] = {}
        self.used_keys: set[str] = set()
        self.takes_segment = False  # with SEG or FAR
        self.grouped: list[tuple[Segment, str, Line]] = []  # GROUP may name later segments
        self.last_label = ""
        self.sizes: dict[Name | None, Type] = {}  # FASM remembers those of variables
        self.frame = shared.setdefault("", Segment("the program", combine="group"))
        self.sections: dict[str, Section] = {}
        self.follows: dict[str, str] = {}
        self.section = self.named_section(".text")
        self.origin: int | None = None
        self.structure: tuple[str, Section] | None = None  # and the section to return to
        self.instance: tuple[str, str] | None = None  # a structure, and where ISTRUC began
        self.instances = 0

    def named_section(self, name: str, is_private: bool = False) -> Section:
        if name not in self.sections:
            segment = Segment(name)
            if not is_private:
                segment = self.shared.setdefault(name, segment)
            if not segment.sections:
                self.layout.unit.segments.append(segment)
            section = self.sections[name] = Section(segment, _DEFAULT_ALIGNMENT)
            section.reserved = name == ".bss"
            if self.layout.unit.format == "exe":
                section.alignment = 16 if len(segment.sections) == 1 else 1
                self.define(name, "segment", None).value = Value(paragraph=segment)
            else:
                segment.frame = self.frame
        return self.sections[name]

    def emit(self, statement: Statement) -> None:
        self.layout.add(statement, self.line, self.section)

    def number(self, expression: Node) -> int:
        return self.layout.number_now(expression, self.line, self.section)

    def warn(self, message: str, at: int | None = None) -> None:
        self.layout.report.warning(SourceError(message, at), self.line)

    def refuse(self, what: str, mend: str, at: int | None = None) -> None:
        """What builds here, but not in NASM."""
        if self.dialect.strict:
            problem = SourceError(self.dialect.objection("nasm", what, mend), at)
            self.layout.report.error(problem, self.line)

    def qualified(self, word: str) -> str:
        """A name that starts with one dot belongs to the last label that does not."""
        word = word.removeprefix("$")
        return self.last_label + word if word[:1] == "." and word[:2] != ".." else word

    def define(self, word: str, kind: Kind, at: int | None) -> Name:
        key = word if kind == "segment" else self.qualified(word)
        if word.lower() in REGISTERS or word.lower() in _RESERVED:
            self.refuse(f"the reserved word {word.upper()} as a name", f"write ${word}", at)
        name = self.scope.define(key, Name(key, kind, self.line), at)
        name.hidden = key.startswith("..@") or key == ".text"
        self.layout.unit.names.append(name)
        return name

    def label(self, word: str, at: int | None) -> None:
        name = self.scope.names.get(self.qualified(word))
        if name and name.kind == "label" and name.section is self.section:
            self.emit(RepeatedLabel(name, at))
        else:
            name = self.define(word, "label", at)
            name.type = NEAR
            self.emit(Label(name))
        if word == "..start" and self.layout.unit.entry not in (None, name):
            self.warn("this start is ignored: an earlier module has one already")
        elif word == "..start":
            self.layout.unit.entry = name
        elif not word.startswith("."):
            self.last_label = name.name

    def reference(self, word: str, at: int) -> Node:
        key = self.qualified(word)
        if key.startswith("section.") and (place := re.fullmatch(r"section.(.+)\.(v?)start", key)):
            return _SectionStart(self.sections, place[1], bool(place[2]), at)
        name = self.scope.find(key)
        self.used_keys.add(key)
        if name and name.is_constant and name.value:
            return Constant(name.value, at)
        return Reference(key, key, self.scope, at)
