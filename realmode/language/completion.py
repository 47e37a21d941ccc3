"""The words that could come next, by where in its statement the cursor is."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from asm.model import PROCESSORS
from asm.x86.forms import BRANCHES, SYNONYMS
from asm.x86.processors import first_processor
from asm.x86.registers import REGISTERS, REGISTERS_8086
from realmode.language import manual
from realmode.language.names import Names
from realmode.language.outline import Definition, Extent
from realmode.language.words import INSTRUCTIONS, scan_line, syntax_of

_PREFIX = re.compile(r"%{0,2}\.?[\w@$?]*$")
_PROCESSOR = re.compile(r"(?i)\s*(?:[.p]|\[?cpu\s+)(?:80)?(\d?86)[pcn]?\b(?!\s*:)")
_ANY_PROCESSOR = 686
# Instructions and prefixes after the 8086's, which the parsers keep among their directives.
_LATER = "enterw leavew loopd loopde loopdne loopdnz loopdz segfs seggs fs gs a32 o32"
_NASM_DIRECTIVES = "%define %assign %macro %endmacro %include %if %ifdef %else %endif %rep %endrep"


class Completion(NamedTuple):
    text: str
    kind: str  # instruction, directive, register, operator, service, or a Definition's kind
    detail: str


class Completions(NamedTuple):
    replaces: Extent  # what has been typed of the word
    items: list[Completion]  # those that start with it, the likeliest first


def complete(names: Names, line: int, column: int) -> Completions:
    lines = names.workspace.document(names.path).lines
    before = lines[line - 1][:column] if 0 < line <= len(lines) else ""
    match = _PREFIX.search(before[-200:])
    typed = match[0] if match else ""
    start = len(before) - len(typed)
    is_field = typed[:1] == "." and re.search(r"[\w\])]$", before[:start]) is not None
    if is_field and names.dialect != "nasm":
        typed, start = typed[1:], start + 1
    word = names.word_at(line, column)
    items: dict[str, Completion] = {}
    if not (word and word.role in ("comment", "string") and word.start < column):
        for item in _choices(names, line, before[:start], typed, is_field):
            if item.text.lower().startswith(typed.lower()):
                items.setdefault(item.text.lower(), item)
    return Completions(Extent(names.path, line, start, len(before)), list(items.values()))


def _choices(
    names: Names, line: int, before: str, typed: str, is_field: bool
) -> Iterator[Completion]:
    syntax = syntax_of(names.dialect)
    words = scan_line(before, names.dialect)[0]
    operation = next((w for w in words if w.role in ("instruction", "directive", "macro")), None)
    defined = sorted(
        (
            each
            for each in names.visible(line)
            if each.extent[:3] != (names.path, line, len(before))
        ),
        key=lambda each: (not each.scope, each.name.lower()),
    )
    macros = [each for each in defined if each.kind == "macro"]

    def keywords(keys: Iterable[str], kind: str) -> Iterator[Completion]:
        articles = manual.instructions() if kind == "instruction" else manual.keywords()
        rank = {key: position for position, key in enumerate(articles)}
        for key in sorted(keys, key=lambda key: (rank.get(key, len(rank)), key)):
            detail = articles[key].text.partition(". ")[0].rstrip(".") if key in articles else ""
            yield Completion(key.upper() if typed.isupper() else key, kind, detail)

    if is_field:
        yield from _named(each for each in defined if each.kind == "field")
    elif operation is None or (operation is words[-1] and operation.key.startswith("rep")):
        yield from _named(macros)
        cpu = _processor(names, line)
        known = (key for key in INSTRUCTIONS if first_processor(SYNONYMS.get(key, key)) <= cpu)
        yield from keywords(known, "instruction")
        directives = syntax.directives.difference(_LATER.split() if cpu < 386 else ())
        more = _NASM_DIRECTIVES.split() if names.dialect == "nasm" else []
        yield from keywords([*directives, *more], "directive")
    elif operation.role == "macro" and not any(m.name.lower() == operation.key for m in macros):
        yield from keywords([*syntax.definers, "endp", "ends"], "directive")
    elif operation.key == "int":
        for (vector, digits), article in manual.services().items():
            if not digits:
                yield Completion(f"{vector:02X}h", "service", article.title)
    elif operation.key in BRANCHES:
        first = "procedure" if operation.key == "call" else "label"
        yield from _named(sorted(defined, key=lambda each: each.kind != first))
    else:
        yield from keywords(REGISTERS_8086, "register")
        yield from _named(each for each in defined if each.kind != "macro")
        yield from keywords(syntax.operators, "operator")
        if _processor(names, line) >= 386:
            wide = (key for key, kind in REGISTERS.items() if kind == "r32")
            yield from keywords([*wide, "fs", "gs"], "register")


def _processor(names: Names, line: int) -> int:
    """The one that a directive has chosen, but no later one than the options allow."""
    workspace = names.workspace
    limit = PROCESSORS.get(workspace.options_for(names.path).cpu or "")
    module = next((each for each in workspace.modules(names.main) if names.path in each), [])
    others = (workspace.document(each) for each in module if each != names.path)
    chosen = (
        _chosen(workspace.document(names.path).lines[:line])[-1:]
        or [cpu for each in others for cpu in _chosen(each.lines)]
        or [limit or (_ANY_PROCESSOR if names.dialect == "nasm" else 86)]
    )
    return min(max(chosen), limit or _ANY_PROCESSOR)


def _chosen(lines: Iterable[str]) -> list[int]:
    return [int(found[1]) for line in lines if (found := _PROCESSOR.match(line))]


def _named(definitions: Iterable[Definition]) -> Iterator[Completion]:
    return (Completion(each.name, each.kind, each.source[:80]) for each in definitions)
