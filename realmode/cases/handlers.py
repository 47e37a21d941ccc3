"""Calls the handler that a program has installed, as another program's INT would."""

from __future__ import annotations

from asm.program import Span, Symbol
from dos.arena import FREE
from dos.errors import DosError
from emu.memory import linear
from realmode.analysis.flow import reachable
from realmode.computer.computer import Computer
from realmode.errors import RunError

CALLERS_SEGMENT = 0x9000  # far from the program, so that a handler must find its own data
_MOST_COPIED = 1000  # statements


def handler_of(computer: Computer, vector: int) -> Symbol:
    """Raises RunError unless there is one, in memory that no later program would be given."""
    interrupts, source, name = computer.machine.interrupts, computer.source, f"INT {vector:02X}h"
    if not interrupts.is_hooked(vector):
        raise RunError(f"it leaves no handler for {name}")
    segment, offset = interrupts.get_vector(vector)
    if source.span_at(linear(segment, offset)) is None:
        source.add_copies(_copied_to(computer, segment, offset))
    try:
        blocks = [each for each in computer.dos.arena.blocks() if each.owner == FREE]
    except DosError:
        raise RunError("it has written over DOS's list of memory blocks") from None
    code = reachable(source, computer.machine.memory.ram, segment, offset)
    ends = [linear(segment, offset), *(linear(segment, at) + each.size - 1 for at, each in code)]
    if any(each.segment - 1 <= end >> 4 < each.end for each in blocks for end in ends):
        is_resident = bool(computer.loader.residents())
        cause = "it keeps too little memory" if is_resident else "it does not stay resident"
        raise RunError(f"{cause}, so the next program would overwrite its handler for {name}")
    return Symbol(name, "procedure", segment - source.base, offset, "far", 0, 0, None)


def _copied_to(computer: Computer, segment: int, offset: int) -> list[Span]:
    """Many programs copy their handler elsewhere. Its source is the longest stretch like it."""
    source, ram, start = computer.source, computer.machine.memory.ram, linear(segment, offset)
    spans, best = source.spans, list[Span]()
    for first in (at for at, span in enumerate(spans) if span.is_code):
        origin, found = source.address_of(spans[first]), []
        for span in spans[first : first + _MOST_COPIED]:
            here = source.address_of(span)
            there = start + here - origin
            if span.is_code and ram[here : here + span.size] != ram[there : there + span.size]:
                break
            found.append(
                span._replace(segment=segment - source.base, offset=offset + here - origin)
            )
        best = max(best, found, key=len)
        if len(best) == _MOST_COPIED:
            break
    while best and not best[-1].is_code:
        best.pop()
    return best
