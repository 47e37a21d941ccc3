"""The names that a source exports and imports, found without a build, so that it is quick."""

from __future__ import annotations

import re
from functools import cached_property
from pathlib import Path

from asm.scanner import END, NAME, included_names
from asm.sources import Sources, canonical

_START = r"^(?:\.startup|startupcode|\.\.start|#make_|\[?org +(?:0x)?0*(?:100|256|7c00))"
_EXIT = r"^(?:\S+: *)?(?:\.exit|exitcode|hlt\b|int +(?:20h|0x20)|mov +a[hx] *, *(?:0x?)?4c)"
_PROCEDURE = rf"^({NAME}) +proc\b|^proc +({NAME})"
_DEFINITION = rf"^({NAME})(?: *[:=]| +(?:d[bwdqt]|equ|label|s?byte|s?d?word)\b)|^label +({NAME})"
_MOST_INCLUDES = 256


class Synopsis:
    """A source with all that it includes. Conditions are not followed, nor macros expanded."""

    def __init__(self, path: Path, sources: Sources) -> None:
        self.path = path
        self.includes: dict[Path, Path] = {}  # by their canonical paths
        own_name, code = canonical(path), [*sources.statements(path)]
        waiting = [(path, included_names(code))]
        while waiting and len(self.includes) < _MOST_INCLUDES:
            file, names = waiting.pop()
            for name in names[:_MOST_INCLUDES]:
                places = (sources.locate(each, file, path) for each in (name, f"{name}.asm"))
                found = next(filter(None, places), None)
                if found and (true_name := canonical(found)) not in (*self.includes, own_name):
                    self.includes[true_name] = found
                    more = sources.statements(found)
                    code += more
                    waiting.append((found, included_names(more)))
        self.text = "\n".join(" ".join(each.split()) for each in code).lower()

    @cached_property
    def starts(self) -> bool:
        """Whether it says where a program starts."""
        return any(END.findall(self.text)) or bool(re.search(_START, self.text, re.M))

    @cached_property
    def exits(self) -> bool:
        return bool(re.search(_EXIT, self.text, re.M))

    @cached_property
    def procedures(self) -> set[str]:
        return self._found(_PROCEDURE)

    @cached_property
    def publics(self) -> set[str]:
        shared = self._declared("global|externdef")
        return self._declared("public") | (shared and shared & self._defined)

    @cached_property
    def needs(self) -> set[str]:
        declared = self._declared("extrn|extern|global|externdef")
        declared |= self._found(rf"^({NAME}) +proto\b()")
        return declared and declared - self._defined

    @property
    def offers(self) -> set[str]:
        """The names that others can link to. MASM 6 exports every procedure of a module."""
        return self.publics if self.starts else self.publics | self.procedures

    @cached_property
    def _defined(self) -> set[str]:
        return self.procedures | self._found(_DEFINITION)

    def _found(self, pattern: str) -> set[str]:
        return {first or second for first, second in re.findall(pattern, self.text, re.M)}

    def _declared(self, directives: str) -> set[str]:
        lists = re.findall(rf"^\[?(?:{directives}) +((?:.*, *\\?\n)*.*)", self.text, re.M)
        untyped = (item.partition(":")[0] for each in lists for item in each.split(","))
        return {name for item in untyped for name in re.findall(NAME, item)} - {"c", "pascal"}
