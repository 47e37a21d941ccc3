"""Who called whom, worked out from the stack and the source map alone.

Assembly keeps no chain of frames, so the stack is searched for words that point just past a call.
"""

from __future__ import annotations

import struct
from collections.abc import Iterator
from typing import Literal, NamedTuple

from asm.program import Location
from dos import layout
from emu import rom
from emu.machine import Machine
from emu.memory import linear
from emu.registers import INTERRUPT
from realmode.analysis.instructions import INT_SIZE, calls_before, int_before
from realmode.analysis.sourcemap import SourceMap

Kind = Literal["near", "far", "interrupt"]

MOST_FRAMES = 200
_LOOK_AHEAD = 16  # return addresses that may be stale ones, among uninitialised locals
_MOST_ROM_STACK = 128  # bytes
_FIXED_FLAGS_MASK, _FIXED_FLAGS = 0x802A, 0x0002
_SIZES = {"near": 2, "far": 4, "interrupt": 6}


class Return(NamedTuple):
    """A return address on the stack."""

    kind: Kind
    slot: int  # its offset in the stack segment
    segment: int
    offset: int
    call_size: int  # of the instruction before it; 0 where the hardware interrupted
    target: int | None = None  # the linear address that a direct call went to

    @property
    def end(self) -> int:
        """The offset just past it in the stack segment."""
        return self.slot + _SIZES[self.kind]

    @property
    def caller(self) -> tuple[int, int]:
        """The segment and offset of the call, or of the instruction that was interrupted."""
        return self.segment, self.offset - self.call_size & 0xFFFF


class Frame(NamedTuple):
    """A routine, at the instruction that it is about to run or at the call that it is in."""

    segment: int
    offset: int
    name: str
    location: Location | None
    returns: Return | None  # the way back to its caller
    sp: int  # where its own part of the stack ends


def position(machine: Machine, source: SourceMap, behind: bool = False) -> tuple[int, int]:
    """Where the program is. Inside the ROM, that is the INT which led there.

    `behind` asks for a byte of the instruction that has just run, as after an exit.
    """
    regs = machine.regs
    if regs.cs == rom.SEGMENT:
        back = _StackSearch(machine, source).way_out_of_rom(regs.sp)
        return back.caller if back else (regs.cs, regs.ip)
    return regs.cs, regs.ip - 1 & 0xFFFF if behind or machine.interrupts.halted else regs.ip


def frames(machine: Machine, source: SourceMap, behind: bool = False) -> list[Frame]:
    """Innermost first, without the ROM's own routines. `behind` is as for `position`."""
    regs, search = machine.regs, _StackSearch(machine, source)
    here = (regs.cs, regs.ip) if regs.cs == rom.SEGMENT else position(machine, source, behind)
    sp = regs.sp or 0x10000
    found: list[Frame] = []
    while len(found) < MOST_FRAMES:
        back = search.way_back(sp, *here)
        if here[0] != rom.SEGMENT or not (back or found):
            name, line = _routine_name(source, *here, back), source.line_of(linear(*here))
            found.append(Frame(*here, name, line, back, sp))
        if back is None:
            break
        here, sp = back.caller, back.end
    return found


def _routine_name(source: SourceMap, segment: int, offset: int, back: Return | None) -> str:
    address, entry = linear(segment, offset), back.target if back else None
    if symbol := source.procedure_at(address):
        return symbol.name
    if entry is not None:
        return source.name_of(entry) or f"{segment:04X}:{entry - (segment << 4) & 0xFFFF:04X}"
    if symbol := source.symbol_at(address):
        return symbol.name
    return source.name or f"{segment:04X}:{offset:04X}"


def stack_top(machine: Machine, source: SourceMap) -> int:
    """The offset just past the stack: an EXE's first SP, or else the end of the segment.

    DOS's own ends with its shell, and another below the programs ends where they begin.
    """
    start, sp = machine.regs.ss << 4, machine.regs.sp or 0x10000
    tops = [source.first_stack_top, *map(source.address_of, source.all_spans[:1]), source.psp << 4]
    if machine.regs.ss == layout.SHELL:
        tops.insert(0, layout.SHELL_END << 4)
    return next((top - start for top in tops if top and sp <= top - start <= 0x10000), 0x10000)


class _StackSearch:
    def __init__(self, machine: Machine, source: SourceMap) -> None:
        self._source = source
        self._ram = machine.memory.ram
        self._cs = machine.regs.cs
        self._base = machine.regs.ss << 4
        self._top = stack_top(machine, source)

    def way_out_of_rom(self, slot: int) -> Return | None:
        self._top = min(self._top, slot + _MOST_ROM_STACK)  # an idle PC has no caller to find
        while (back := self.way_back(slot, rom.SEGMENT, 0)) and back.segment == rom.SEGMENT:
            slot = back.end
        return back

    def way_back(self, slot: int, segment: int, offset: int) -> Return | None:
        """The first return address from `slot` up, unless a later one calls this very procedure."""
        candidates = self._returns(slot, segment)
        first = next(candidates, None)
        procedure = self._source.procedure_at(linear(segment, offset))
        if first is None or procedure is None:
            return first
        start = self._source.address_of(procedure)
        if first.target is None and first.kind != "interrupt":
            return first
        if first.target is not None and 0 <= first.target - start < procedure.size:
            return first
        later = zip(range(_LOOK_AHEAD), candidates, strict=False)
        return next((each for _, each in later if each.target == start), first)

    def _returns(self, start: int, inner: int) -> Iterator[Return]:
        for slot in range(start, self._top - 1, 2):
            offset, segment, flags = struct.unpack_from("<3H", self._ram, self._base + slot)
            found = (
                self._call(slot, segment, offset, "far")
                or self._interrupt(slot, segment, offset, flags, inner)
                or self._call(slot, inner, offset, "near")
            )
            if found:
                yield found

    def _is_instruction(self, segment: int, start: int, end: int | None = None) -> bool:
        """Whether the source has an instruction there. Without a source, any bytes may be one."""
        if not self._source.spans:
            return True
        source = self._source
        span = source.span_at(linear(segment, start))
        # A flat file may run its code under another segment than the one that it was built for.
        if not (span and span.is_code and segment in (source.segment_of(span), self._cs)):
            return False
        return end is None or linear(segment, end) <= source.address_of(span) + span.size

    def _call(self, slot: int, segment: int, offset: int, kind: Kind) -> Return | None:
        if segment == rom.SEGMENT:
            return None
        for size, is_far, target in calls_before(self._ram, segment, offset):
            if is_far == (kind == "far") and self._is_instruction(segment, offset - size, offset):
                return Return(kind, slot, segment, offset, size, target)
        return None

    def _interrupt(
        self, slot: int, segment: int, offset: int, flags: int, inner: int
    ) -> Return | None:
        if flags & _FIXED_FLAGS_MASK != _FIXED_FLAGS:
            return None
        if segment == rom.SEGMENT:
            return Return("interrupt", slot, segment, offset, 0)
        after_int = int_before(self._ram, segment, offset) is not None
        is_in_source = self._is_instruction(segment, offset - INT_SIZE, offset)
        if after_int and (is_in_source or inner == rom.SEGMENT):  # a child program has no source
            return Return("interrupt", slot, segment, offset, INT_SIZE)
        likely = self._source.spans or segment in (inner, self._source.base) or inner == rom.SEGMENT
        if flags & INTERRUPT and likely and self._is_instruction(segment, offset):
            return Return("interrupt", slot, segment, offset, 0)
        return None
