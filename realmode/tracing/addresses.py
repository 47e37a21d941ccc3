"""Follows addresses through one program's registers and memory.

Each byte that comes from an address has a tag, which names the address's anchor: the thing that it
moves with. Adding a number keeps the anchor, and the difference of two offsets has none.

    Table               a symbol's offset
    (near 28960)        the offset of an unnamed place, by a linear address beside it
    (segment 1810)      a segment
    (stack)             the stack pointer as the trace began
    (return 274)        a return address
    (block 4096)        a segment or a size that DOS's memory functions gave, or a test's buffer
    (computed 28960 7)  any other result from an address, by its instruction and its value
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from realmode.analysis.registers import GENERAL, SEGMENTS
from realmode.tracing.dataflow import (
    FIRST_REGISTER,
    LOCATIONS,
    SHIFTS,
    DataFlow,
    Place,
    Sum,
    Values,
    register,
    saves_flags,
    stack,
)

Writes = list[tuple[int, bytes]]
Entry = Sequence[Any]
"""Tags as a trace holds them: see `addresses` in docs/formats.md."""

STACK = "(stack)"
MEMORY_FUNCTIONS = "INT 21h/48h", "INT 21h/49h", "INT 21h/4Ah"
_ENDINGS = "INT 20h", "INT 27h", "INT 21h/00h", "INT 21h/31h", "INT 21h/4Ch"
BOOKKEEPING = (*MEMORY_FUNCTIONS, *_ENDINGS)  # all that these write is where DOS's blocks lie
WITH_ADDRESSES = {*BOOKKEEPING, "INT 21h/1Ah", "INT 21h/25h", "INT 21h/2Fh", "INT 21h/35h"}
INTERRUPT_FRAME = 6  # bytes
PSP_PARAGRAPHS = 0x10

_SP, _CS, _AX = LOCATIONS["sp"], LOCATIONS["cs"], LOCATIONS["ax"]
_SP_SHIFT, _CS_SHIFT = SHIFTS["sp"], SHIFTS["cs"]
_CONSOLE_FUNCTIONS = "INT 16h", "INT 21h/0"
_DTA = FIRST_REGISTER - 4  # DOS keeps this far pointer outside the PC's memory
_REGISTERS = {name: LOCATIONS[name] for name in (*GENERAL, *SEGMENTS)}
_WORDS = _REGISTERS | {"dta": _DTA, "dta segment": _DTA + 2}
NAMED_BYTES = _WORDS | {f"{name}+1": location + 1 for name, location in _WORDS.items()}
_BYTE_NAMES = {location: name for name, location in NAMED_BYTES.items()}
_TOP_OF_STACK = stack(0).start


class Tag(NamedTuple):
    anchor: str
    word: int  # the address
    half: int  # which of its bytes this is: 0 for the low one


def is_symbolic(anchor: str) -> bool:
    """Whether it is an offset that the assembler gave."""
    return not anchor.startswith("(") or anchor.startswith("(near")


def near_anchor(address: int) -> str:
    return f"(near {address})"


def block_anchor(word: int) -> str:
    return f"(block {word})"


def segment_anchor(segment: int) -> str:
    return f"(segment {segment})"


def word_in(regs: Values, name: str) -> int:
    return regs >> SHIFTS[name] & 0xFFFF


def value_at(location: int, size: int, regs: Values, writes: Writes) -> int:
    """The byte or the word that a register holds, or that was just written to memory."""
    if location >= FIRST_REGISTER:
        return regs >> 8 * (location - FIRST_REGISTER) & (0xFF if size == 1 else 0xFFFF)
    if len(writes) == 1 and writes[0][0] == location:
        return int.from_bytes(writes[0][1][: min(size, 2)], "little")
    written = {at: byte for start, data in writes for at, byte in enumerate(data, start)}
    return written.get(location, 0) | (0 if size == 1 else written.get(location + 1, 0) << 8)


class AddressTracker:
    def __init__(self) -> None:
        self.tags: dict[int, Tag] = {}  # by location
        self.changed: set[int] = set()  # locations, since its user last cleared this

    def keep_resident(self, base: int) -> None:
        """Forgets all but what lies below a program that has just been loaded."""
        end = base - PSP_PARAGRAPHS << 4
        self.tags = {location: tag for location, tag in self.tags.items() if location < end}
        self.changed = {location for location in self.changed if location < end}

    def begin(self, regs: Values) -> None:
        """Tags the registers that hold an address, whoever set them."""
        self.mark(_SP, STACK, word_in(regs, "sp"))
        for name in SEGMENTS:
            self._mark_segment(LOCATIONS[name], word_in(regs, name))

    def mark(self, location: int, anchor: str, word: int) -> None:
        self.update(_word(location, anchor, word))

    def note_plain(self, locations: range) -> None:
        """A reader is told too, since it may have tags there that this tracker never saw."""
        self.forget(locations)
        self.changed.update(locations)

    def tagged(self, locations: Collection[int]) -> Collection[int]:
        """Those that have a tag. A service may write far more bytes than there are tags."""
        if len(locations) > len(self.tags):
            return [each for each in self.tags if each in locations]
        return self.tags.keys() & locations

    def forget(self, locations: Collection[int]) -> None:
        for location in self.tagged(locations):
            del self.tags[location]
            self.changed.add(location)

    def refresh(self, regs: Values) -> None:
        """SP and CS change so often that their tags are brought up to date only when needed."""
        sp, cs = regs >> _SP_SHIFT & 0xFFFF, regs >> _CS_SHIFT & 0xFFFF
        if (tag := self.tags.get(_SP)) and tag.word != sp:
            self.mark(_SP, tag.anchor, sp)
        if not (tag := self.tags.get(_CS)) or tag.word != cs:
            self._mark_segment(_CS, cs)

    def is_plain(self, flow: DataFlow, regs: Values) -> bool:
        """Whether an instruction is sure to take no address, other than to point with."""
        if flow.sources is None or not self.tags.keys().isdisjoint(flow.sources):
            return False
        return not (flow.loads and self.any_in(flow.loads, regs))

    def plain_step(self, flow: DataFlow, before: Values, after: Values, writes: Writes) -> None:
        if flow.instruction.repeat and before == after:  # CX was 0
            return
        self._overwrite(flow.overwritten, writes)
        if writes and flow.instruction.mnemonic == "call":
            self.update(_return_address(after, writes))

    def step(self, flow: DataFlow, before: Values, after: Values, writes: Writes) -> list[Place]:
        """Follows an instruction. Returns the results to which it gave a new anchor."""
        tags = self.tags
        if self.is_plain(flow, before) or (flow.instruction.repeat and before == after):
            self.plain_step(flow, before, after, writes)
            return []
        if flow.instruction.mnemonic == "int":  # in the ROM, one may do a service's work
            return self.event("", before, after, writes)
        if flow.reads_sp_or_cs:
            self.refresh(before)
        new: dict[int, Tag] = {}
        for target, source in flow.copies:
            start = source.start(before)
            if source.size > 2 or start in tags or start + 1 in tags:
                for byte in range(min(target.size, source.size)):
                    if start + byte in tags:
                        new[target.start(before) + byte] = tags[start + byte]
        computed = []
        for total in flow.sums:
            anchor = self._anchor_of(total, before)
            if anchor is None:
                computed.append(total.result)
            elif anchor:
                start = total.result.start(before)
                new[start], new[start + 1] = _halves(anchor, value_at(start, 2, after, writes))
        if flow.computed and (self.any_in(flow.inputs, before) or saves_flags(flow)):
            computed += flow.computed
        for place in computed:
            start = place.start(before)
            word = value_at(start, place.size, after, writes)
            made = _word(start, f"(computed {flow.address} {word})", word)
            new |= {start: made[start]} if place.size == 1 else made
        if flow.instruction.mnemonic == "call":
            new |= _return_address(after, writes)
        self._overwrite(flow.overwritten, writes)
        if new:
            self.update(new)
        return computed

    def any_in(self, places: Iterable[Place], regs: Values) -> bool:
        for place in places:
            start = place.start(regs)
            if not self.tags.keys().isdisjoint(range(start, start + place.size)):
                return True
        return False

    def _anchor_of(self, total: Sum, regs: Values) -> str | None:
        """Gives "" for a plain number, and None for what is neither that nor an address."""
        added = self._anchors(total.added, regs)
        subtracted = self._anchors(total.subtracted, regs) if total.subtracted else []
        if not subtracted:
            return "" if not added else added[0] if len(added) == 1 else None
        if added and added[0] and subtracted[0]:
            are_offsets = is_symbolic(added[0]) and is_symbolic(subtracted[0])
            return "" if are_offsets or added == subtracted else None
        return None

    def _anchors(self, terms: Iterable[Place], regs: Values) -> list[str | None]:
        """A plain number is left out, and a term whose halves do not match gives None."""
        found = []
        for term in terms:
            start = term.start(regs)
            low, high = self.tags.get(start), self.tags.get(start + 1)
            if term.size and (low or high):
                found.append(low.anchor if low and are_one_word(low, high) else None)
        return found

    def event(self, call: str, before: Values, after: Values, writes: Writes) -> list[Place]:
        """Follows a service, or with no `call` an interrupt. Returns as `step` does."""
        self.refresh(before)
        new: dict[int, Tag] = {}
        for target, source in _far_pointer_copy(call, word_in(before, "ax") & 0xFF):
            self.forget((target, target + 1))
            new |= {target + byte: tag for byte in (0, 1) if (tag := self.tags.get(source + byte))}
        if (word_in(before, "sp") - word_in(after, "sp")) % 0x10000 == INTERRUPT_FRAME:
            segment = value_at(_TOP_OF_STACK(after) + 2, 2, after, writes)
            new |= _return_address(after, writes)
            new |= _word(_TOP_OF_STACK(after) + 2, segment_anchor(segment), segment)
        made = []
        for name in ("ax", "bx") if call in MEMORY_FUNCTIONS else ():
            if (word := word_in(after, name)) != word_in(before, name):
                new |= _word(LOCATIONS[name], block_anchor(word), word)
                made.append(register(name))
        self.plain_event(call, before ^ after, writes)
        self.update(new)
        return made

    def plain_event(self, call: str, changed: Values, writes: Writes) -> None:
        """All there is to a service that leaves SP alone, and is not among `WITH_ADDRESSES`."""
        overwritten = _bytes_in(changed)
        if call.startswith(_CONSOLE_FUNCTIONS):  # a character may equal what AL held before
            overwritten += _AX, _AX + 1
        self._overwrite(overwritten, writes)

    def edit(self, before: Values, after: Values, writes: Writes) -> None:
        """Follows changes that no instruction in view has made."""
        self._overwrite(changed_bytes(before, after), writes)
        for name in SEGMENTS if before != after else ():
            if word_in(before, name) != word_in(after, name):
                self._mark_segment(LOCATIONS[name], word_in(after, name))

    def _mark_segment(self, location: int, segment: int) -> None:
        self.mark(location, segment_anchor(segment), segment)

    def _overwrite(self, registers: Iterable[int], writes: Writes) -> None:
        tags = self.tags
        for location in registers:
            if location in tags:
                del tags[location]
                self.changed.add(location)
        for start, data in writes:
            if len(data) > 2 or start in tags or start + 1 in tags:
                self.forget(range(start, start + len(data)))

    def update(self, new: dict[int, Tag]) -> None:
        self.tags.update(new)
        self.changed.update(new)

    def take_changes(self) -> list[Entry]:
        entries: list[Entry] = []
        done = None
        for location in sorted(self.changed):
            where, tag = _BYTE_NAMES.get(location, location), self.tags.get(location)
            if location == done:
                continue
            if tag is None:
                entries.append([where])
            elif are_one_word(tag, self.tags.get(location + 1)):
                entries.append([where, tag.anchor, tag.word])
                done = location + 1
            else:
                entries.append([where, *tag])
        self.changed.clear()
        return entries

    def apply(self, entries: Iterable[Entry]) -> None:
        for where, *tag in entries:
            location = NAMED_BYTES[where] if isinstance(where, str) else where
            if not tag:
                self.forget([location])
            elif len(tag) == len(Tag._fields):
                self.update({location: Tag(*tag)})
            else:
                self.mark(location, *tag)


def changed_bytes(before: Values, after: Values) -> tuple[int, ...]:
    """SP is left out, since it points into the stack however it changes."""
    return _bytes_in(before ^ after)


@lru_cache(1 << 10)
def _bytes_in(difference: Values) -> tuple[int, ...]:
    return tuple(
        location + byte
        for location in _REGISTERS.values()
        for byte in (0, 1)
        if location != _SP and difference >> 8 * (location + byte - FIRST_REGISTER) & 0xFF
    )


def _word(location: int, anchor: str, word: int) -> dict[int, Tag]:
    low, high = _halves(anchor, word)
    return {location: low, location + 1: high}


@lru_cache(1 << 14)
def _halves(anchor: str, word: int) -> tuple[Tag, Tag]:
    return Tag(anchor, word, 0), Tag(anchor, word, 1)


def are_one_word(low: Tag, high: Tag | None) -> bool:
    return low.half == 0 and high == (low.anchor, low.word, 1)


def _return_address(after: Values, writes: Writes) -> dict[int, Tag]:
    top = _TOP_OF_STACK(after)
    word = value_at(top, 2, after, writes)
    return _word(top, f"(return {word})", word)


def _far_pointer_copy(call: str, vector: int) -> list[tuple[int, int]]:
    """Gives each word's target and source, for a service that keeps or returns a far pointer."""
    kept = vector * 4 if call in ("INT 21h/25h", "INT 21h/35h") else _DTA
    if call in ("INT 21h/25h", "INT 21h/1Ah"):
        return [(kept, LOCATIONS["dx"]), (kept + 2, LOCATIONS["ds"])]
    if call in ("INT 21h/35h", "INT 21h/2Fh"):
        return [(LOCATIONS["bx"], kept), (LOCATIONS["es"], kept + 2)]
    return []
