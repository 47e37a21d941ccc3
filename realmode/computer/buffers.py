"""Room for a test's own data in a program's data segment."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import chain

from asm.program import Symbol
from emu.memory import linear
from realmode.computer.computer import Computer
from realmode.computer.procedures import data_segment
from realmode.errors import UsageError

TYPES = {1: "byte", 2: "word", 4: "dword"}

# The same in most programs, so that two solutions' pointers can be compared.
_USUAL_OFFSET = 0x7000
_GAP = 64  # bytes on each side
_FILLER = b"\x7a"  # so that reading one element too many finds a large number, and no terminator
_STACK_ROOM = 0x1000
_END_OF_MEMORY = 0xA0000


def place(computer: Computer, name: str, size: int, width: int, others: Sequence[Symbol]) -> Symbol:
    """A symbol for free memory, with filler on both sides."""
    segment = data_segment(computer)
    taken = [
        range(each.start - 2 * _GAP, each.stop + 2 * _GAP) for each in _taken(computer, others)
    ]
    for offset in chain(range(_USUAL_OFFSET, 0x10000, 0x40), range(0x200, _USUAL_OFFSET, 0x40)):
        start, end = linear(segment, offset), linear(segment, offset) + size
        fits = offset + size + _GAP < 0xFF00 and end + _GAP <= _END_OF_MEMORY
        if fits and not any(start < each.stop and each.start < end for each in taken):
            computer.machine.memory.write(start - _GAP, _FILLER * (size + 2 * _GAP))
            relative = segment - computer.source.base
            return Symbol(name, "variable", relative, offset, TYPES[width], width, size, None)
    raise UsageError(f"the program's data segment has no room for {name}, of {size:,} bytes")


def _taken(computer: Computer, buffers: Sequence[Symbol]) -> Iterator[range]:
    source, regs = computer.source, computer.machine.regs
    assert computer.program
    start = source.base << 4
    ends = [source.address_of(span) + span.size for span in source.spans[-1:]]
    yield range(start - 0x100, max([start + 0x100 + len(computer.program.image), *ends]))
    top = linear(regs.ss, regs.sp - 1)
    yield range(top - _STACK_ROOM, top)
    for each in buffers:
        yield range(source.address_of(each), source.address_of(each) + each.size)
