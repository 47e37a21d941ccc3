"""A case's `names`: finds what a program calls the things that the case names."""

from __future__ import annotations

import glob
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from functools import partial
from typing import Any

from asm.program import Symbol
from realmode.analysis.sourcemap import SourceMap
from realmode.cases.settings import CaseSettings
from realmode.errors import UsageError

_CODE, _DATA = ("procedure", "label"), ("variable", "segment")


def matching(source: SourceMap, aliases: Sequence[str], is_code: bool = False) -> Iterator[Symbol]:
    """By alias, and then as they are declared. No * stands for a segment."""
    for alias in aliases:
        if "*" in alias:
            symbols = source.symbols if is_code else source.variables
            pattern = glob.escape(alias.lower()).replace("[*]", "*")  # A name may have ? in it.
            found = [each for each in symbols if fnmatchcase(each.name.lower(), pattern)]
        else:
            found = [*filter(None, [source.find(alias)])]
        yield from (each for each in found if each.kind in (_CODE if is_code else _DATA))


def bind(source: SourceMap, case: CaseSettings) -> None:
    """Gives the program each name that it has under an alias. No two names get the same thing."""
    given = case.given_variables
    waiting = dict(sorted(case.context.names.items(), key=lambda item: item[0] not in given))
    taken: set[tuple[int, int]] = set()
    for with_stars in False, True:
        for name, others in list(waiting.items()):
            aliases = [each for each in (name, *others) if ("*" in each) == with_stars]
            found = [*matching(source, aliases, name in (case.call, case.at))]
            if with_stars and name in given:
                found.sort(key=partial(_unlikeliness, source, given[name]))
            if symbol := next((s for s in found if (s.segment, s.offset) not in taken), None):
                taken.add((symbol.segment, symbol.offset))
                del waiting[name]
                if symbol is not source.find(name):
                    source.add(symbol._replace(name=name))
    for name in waiting:
        if name in (*given, case.call, case.at) and source.symbols:
            kind = "variable for the input" if name in given else "label or procedure for"
            names = ", ".join((name, *waiting[name]))
            raise UsageError(f"the program has no {kind} {name}; these names would do: {names}")


def _unlikeliness(source: SourceMap, value: Any, symbol: Symbol) -> tuple[bool, ...]:
    """That a variable is for this input. What starts empty is likely to be for a result."""
    random = value if isinstance(value, dict) else {}
    is_text = isinstance(random.get("random", value), str)
    is_list = is_text or isinstance(value, list) or "count" in random
    span = source.span_at(source.address_of(symbol))
    has_text = bool(span and {"'", '"'} & {*span.location.statement})
    is_empty = not (span and any(span.data))
    return is_list != (symbol.size > symbol.element_size), is_list and is_text != has_text, is_empty
