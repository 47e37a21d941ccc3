"""Conditions and watched places, whose names may be those of a program that is not loaded yet."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache

from asm.program import Symbol
from realmode.analysis.sourcemap import SourceMap
from realmode.computer.computer import Computer
from realmode.debugger import expressions
from realmode.debugger.code import Line
from realmode.debugger.expressions import Expression, Inputs, Locate, UnknownName
from realmode.debugger.places import Place

_SPARE_SEGMENT = 0xC000  # no program is loaded this high


def expression(
    computer: Computer, text: str, line: Line | None = None, inputs: Inputs | None = None
) -> Expression:
    """As meant on that line. It raises UnknownName while it names an absent program."""

    def locate(symbol: Symbol, _scope: SourceMap) -> Place:
        if place := _place_in(computer.source, symbol):
            return place
        raise UnknownName(f"the program that has {symbol.name} is not in memory")

    return _parse(computer, text, locate, line, inputs)


def is_place(computer: Computer, text: str) -> bool:
    return _parse(computer, text, Place.of)().place is not None


def watched(computer: Computer, text: str) -> tuple[Place, dict[Symbol, Place]]:
    """A place, and where the names in its text lie. An absent program's segments are made up."""
    named: dict[Symbol, Place] = {}

    def locate(symbol: Symbol, scope: SourceMap) -> Place:
        return named.setdefault(symbol, Place.of(symbol, scope))

    return expressions.place_of(_parse(computer, text, locate)()), named


def label_in(computer: Computer, text: str) -> tuple[Symbol, int, Line | None] | None:
    """The label that an address such as `again+3` counts from, how far, and the line there.

    It is that of the first program of the launch which has it, loaded or not.
    """
    name = re.split(r"[\s+-]", text)[0]
    for scope in (SourceMap(each.assembly) for each in computer.batch.programs):
        label = scope.find(name)
        if label and label.kind in ("label", "procedure"):
            address = expressions.place_of(expressions.parse(computer, text, scope)()).address
            return label, address - scope.address_of(label), scope.file_and_line(address)
    return None


def _parse(
    computer: Computer,
    text: str,
    locate: Locate,
    line: Line | None = None,
    inputs: Inputs | None = None,
) -> Expression:
    """In the first scope that has all of its names."""
    refusals = []
    for scope in _scopes(computer, line):
        addresses = scope.lines.get(line[0], {}).get(line[1], []) if line else []
        try:
            return expressions.parse(
                computer, text, scope, locate, inputs, next(iter(addresses), None)
            )
        except UnknownName as refusal:
            refusals.append(refusal)
    raise refusals[0]


def _scopes(computer: Computer, line: Line | None) -> Iterator[SourceMap]:
    """The programs in memory, and then the same with each other one on top of them.

    A line's own program comes before all those, since two programs may have a name in common.
    """
    now = computer.source
    others = [
        now.with_program(each.assembly, _SPARE_SEGMENT)
        for each in computer.batch.programs
        if each.assembly is not now.assembly
    ]
    if line and line[0] not in now.lines:
        yield from (each for each in others if line[0] in each.lines)
    yield now
    yield from others


@lru_cache(64)
def _place_in(source: SourceMap, symbol: Symbol) -> Place | None:
    """Two maps count a symbol's segment from different bases."""
    same = (each for each in source.all_symbols if each._replace(segment=symbol.segment) == symbol)
    return next((Place.of(each, source) for each in same), None)
