"""What each word on the stack is: a return address, an argument, a local or a saved register.

Nothing is recorded while the program runs. Instead each routine's code is followed from its entry
to where it now is, by a path that leaves as many words on the stack as there really are.
"""

from __future__ import annotations

import os
from collections.abc import Iterator
from functools import lru_cache
from typing import Literal, NamedTuple

from asm.program import Symbol
from emu import rom
from emu.memory import linear
from realmode.analysis.callstack import Frame, Return, stack_top
from realmode.analysis.flow import Position, reachable, successors, walk
from realmode.analysis.instructions import decode_at
from realmode.analysis.instructions.instruction import DecodedInstruction
from realmode.analysis.registers import PARTS, PUSHA_ORDER, whole
from realmode.analysis.sourcemap import SourceMap
from realmode.analysis.values import signed
from realmode.computer.computer import Computer
from realmode.computer.procedures import HIGHEST_STACK, was_just_invoked
from realmode.debugger.places import Place, scalar

Kind = Literal["return", "argument", "local", "saved", "pushed", "system"]

MOST_WORDS = 512
_SPARE_WORDS = 24  # by which a path may be deeper than its end


class StackWord(NamedTuple):
    place: Place
    kind: Kind
    label: str
    depth: int  # of the frame that it is in, in calls
    operand: str = ""  # such as [bp+4], if its routine has pointed BP at the stack
    file: str = ""  # that a return leads to, if it is another

    @property
    def text(self) -> str:
        if self.file:
            return f"{self.label} of {self.file}"
        is_own = self.kind in ("argument", "local") and self.operand
        return f"{self.label} {self.operand}" if is_own else self.label


class _FrameLayout(NamedTuple):
    """A routine's own part of the stack at one of its instructions."""

    words: tuple[tuple[Kind, str], ...] = ()  # in the order that they were pushed
    bp_depth: int | None = None  # how many there were when BP was pointed at them
    written: frozenset[str] = frozenset()  # the registers that are no longer the caller's


class _Start(NamedTuple):
    """Where a program began, or the procedure that a case calls."""

    address: int
    ss: int
    sp: int
    is_invoked: bool


class Stack:
    def __init__(self, computer: Computer) -> None:
        """It must be made before the program runs, to see where that starts."""
        self._computer = computer
        self._regs = computer.machine.regs
        self._ram = computer.machine.memory.ram
        self._starts: dict[bytes, _Start] = {}  # by the program's image
        self._layout = lru_cache(256)(self._find_layout)
        self._body = lru_cache(256)(self._find_body)
        self._note_start()
        computer.on_start.add(self._note_start)

    def _note_start(self) -> None:
        regs, computer = self._regs, self._computer
        start = linear(regs.cs, regs.ip), regs.ss, regs.sp or 0x10000, was_just_invoked(computer)
        self._starts[computer.source.image] = _Start(*start)

    @property
    def _first_stack(self) -> _Start | None:
        """The program's start, while it is on the stack that it was given then."""
        start, regs = self._starts.get(self._computer.source.image), self._regs
        return start if start and start.ss == regs.ss and (regs.sp or 0x10000) <= start.sp else None

    @property
    def _top(self) -> int:
        top = stack_top(self._computer.machine, self._computer.source)
        if (start := self._first_stack) and start.is_invoked:
            return min(top, HIGHEST_STACK)
        program = self._computer.program
        return min(top, start.sp) if start and program and program.boots else top

    def slots(self, frames: list[Frame], index: int = 0) -> list[tuple[str, Place]]:
        """The named parameters and locals of one of the frames."""
        frame, procedure = frames[index], self._procedure(frames[index])
        if not (procedure and procedure.slots):
            return []
        bp = self._bp(frame)
        return [
            (slot.name, Place(self._regs.ss, bp + slot.offset & 0xFFFF, slot))
            for slot in procedure.slots
        ]

    def words(self, frames: list[Frame]) -> list[StackWord]:
        """The words from SP upwards."""
        sp, ss = self._regs.sp or 0x10000, self._regs.ss
        found: dict[int, tuple[Kind, str, int, str, str]] = {}
        for depth, index in enumerate(reversed(range(len(frames)))):
            bp = self._own_bp(frames[index], is_innermost=index == 0)
            files = self._other_file(frames[index])
            for at, kind, text in self._labels(frames, index):
                operand = "" if bp is None else f"[bp{at - bp:+}]" if at != bp else "[bp]"
                found[at] = kind, text, depth, operand, files.get(at, "")
        end = min(self._top, sp + 2 * MOST_WORDS)
        return [
            StackWord(Place(ss, at, scalar("word")), *found.get(at, ("system", "", 0, "", "")))
            for at in range(sp, end - 1, 2)
        ]

    def _labels(self, frames: list[Frame], index: int) -> Iterator[tuple[int, Kind, str]]:
        """A later label for a word replaces an earlier one."""
        frame = frames[index]
        if frame.segment == rom.SEGMENT:
            return  # the PC idles, and no program has called
        layout, low, high = self._layout_of(frame), frame.sp, self._high(frame)
        for at in range(self._regs.sp, low, 2) if index == 0 else ():
            yield at, "system", "for DOS or the BIOS"
        for at in range(low, min(high, low + 2 * MOST_WORDS), 2):
            yield at, "pushed", "pushed"
        for depth, (kind, label) in enumerate(layout.words, 1):
            yield high - 2 * depth, kind, label
        if back := frame.returns:
            yield from self._return_labels(frame, back)
        elif (start := self._first_stack) and start.is_invoked:
            for at in range(high, min(self._top, high + 2 * MOST_WORDS), 2):
                yield at, "argument", "from the case"
            yield high, "return", "return to the case"
        elif high < self._top:
            yield high, "return", "return to DOS"
        for name, place in self.slots(frames, index):
            for distance in range(0, min(place.size, 2 * MOST_WORDS), 2):
                at, part = place.offset + distance, f"+{distance}" if distance else ""
                if at >= low:
                    kind = "local" if place.shape.offset < 0 else "argument"
                    yield at, kind, f"{kind} {name}{part}"

    def _return_labels(self, frame: Frame, back: Return) -> Iterator[tuple[int, Kind, str]]:
        goal = self._computer.source.line_of(linear(back.segment, back.offset))
        where = f"line {goal.line}" if goal else f"{back.segment:04X}:{back.offset:04X}"
        yield back.slot, "return", f"return to {where}"
        for at, part in zip(range(back.slot + 2, back.end, 2), ("CS", "flags"), strict=False):
            yield at, "return", f"{part} to return to"
        for at in range(back.end, back.end + self._argument_bytes(frame, back), 2):
            yield at, "argument", "argument"

    def _other_file(self, frame: Frame) -> dict[int, str]:
        """The file that the frame returns to, if that is not its own, by the word's offset."""
        if (back := frame.returns) and frame.location:
            goal = self._computer.source.line_of(linear(back.segment, back.offset))
            if goal and goal.file != frame.location.file:
                return {back.slot: os.path.basename(goal.file)}
        return {}

    def _argument_bytes(self, frame: Frame, back: Return) -> int:
        """As many as the routine drops, or its caller does, or it reaches through BP."""
        if back.kind == "interrupt":
            return 0
        body = self._body(self._computer.source, self._entry(frame))
        after = decode_at(self._ram, back.segment, back.offset)
        dropped = max(_sp_change(after), 0) if after.mnemonic == "add" else 0
        has_frame = [each.operands for each in body[:2]] == [("bp",), ("bp", "sp")]
        saved = self._layout_of(frame).bp_depth  # words between BP and the return address
        places = (each.memory for each in body if has_frame or saved is not None)
        reached = (place.displacement for place in places if place and place.base == "bp")
        below = back.end - back.slot + 2 * ((1 if saved is None else saved) - 1)
        return min(max(_dropped_by(body), dropped, max(reached, default=0) - below), 2 * MOST_WORDS)

    # Where a frame lies

    def _procedure(self, frame: Frame) -> Symbol | None:
        return self._computer.source.procedure_at(linear(frame.segment, frame.offset))

    def _entry(self, frame: Frame) -> Position:
        back, procedure = frame.returns, self._procedure(frame)
        if back and back.target is not None:
            address = back.target
        elif back and procedure:
            address = self._computer.source.address_of(procedure)
        elif not back and (start := self._starts.get(self._computer.source.image)):
            address = start.address
        else:
            address = linear(frame.segment, frame.offset)
        return Position(frame.segment, address - (frame.segment << 4) & 0xFFFF)

    def _high(self, frame: Frame) -> int:
        """The offset just past the frame's own words."""
        if frame.returns:
            return frame.returns.slot
        start = self._first_stack
        return min(start.sp, self._top) if start else self._top

    def _own_bp(self, frame: Frame, is_innermost: bool) -> int | None:
        """Where the routine has pointed BP. The innermost one may have moved or restored it."""
        bp_depth, bp = self._layout_of(frame).bp_depth, self._regs.bp
        if is_innermost:
            is_set = bp_depth is not None and bp == self._high(frame) - 2 * bp_depth
            return bp if is_set or frame.sp <= bp < self._high(frame) else None
        return None if bp_depth is None else self._high(frame) - 2 * bp_depth

    def _bp(self, frame: Frame) -> int:
        """What BP is for this frame, or will be once its first instructions have run."""
        if (bp_depth := self._layout_of(frame).bp_depth) is not None:
            return self._high(frame) - 2 * bp_depth
        return self._high(frame) - 2 if frame.returns else self._regs.bp

    # Following the code

    def _layout_of(self, frame: Frame) -> _FrameLayout:
        """It is empty if no path through the code fits the stack."""
        depth, is_called = (self._high(frame) - frame.sp) // 2, frame.returns is not None
        source = self._computer.source
        return self._layout(source, self._entry(frame), frame.offset, depth, is_called)

    def _find_layout(
        self, _source: SourceMap, entry: Position, goal: int, depth: int, is_called: bool
    ) -> _FrameLayout:
        """The source is part of the cache's key, since another program may be loaded here."""

        def advance(
            at: Position, instruction: DecodedInstruction, layout: _FrameLayout
        ) -> list[tuple[Position, _FrameLayout]]:
            after = self._after(layout, at.segment, instruction, is_called)
            if after is None or len(after.words) > depth + _SPARE_WORDS:
                return []
            return [(each, after) for each in successors(instruction, at.segment)]

        paths = walk(
            self._ram, (entry, _FrameLayout()), advance, key=lambda layout: len(layout.words)
        )
        found = (layout for at, _, layout in paths if at.offset == goal)
        return next((layout for layout in found if len(layout.words) == depth), _FrameLayout())

    def _after(
        self, layout: _FrameLayout, segment: int, instruction: DecodedInstruction, is_called: bool
    ) -> _FrameLayout | None:
        """None if it would take more off the stack than the routine has put there."""
        mnemonic, operands, words = instruction.mnemonic, instruction.operands, layout.words
        change, bp_depth = _sp_change(instruction) // 2, layout.bp_depth
        if instruction.is_call:
            change = 0
            if instruction.target is not None and not instruction.is_far:
                called = Position(segment, instruction.target)
                change = _dropped_by(self._body(self._computer.source, called)) // 2
        elif operands == ("cs",) and decode_at(self._ram, segment, instruction.following).is_call:
            change = 0  # it is part of a far call
        elif mnemonic == "mov" and operands == ("bp", "sp"):
            bp_depth = len(words)
        elif mnemonic == "mov" and operands == ("sp", "bp"):
            change = len(words) - (bp_depth or 0)
        elif mnemonic == "leave":
            change = len(words) - (bp_depth or 0) + 1
        elif mnemonic == "enter":
            bp_depth = len(words) + 1
        if not -MOST_WORDS <= change <= len(words):
            return None
        if change < 0:
            words += self._pushed(segment, instruction, -change, layout.written, is_called)
        written = layout.written.union(map(whole, instruction.written_registers))
        return _FrameLayout(words[: len(layout.words) - change], bp_depth, written)

    def _pushed(
        self,
        segment: int,
        push: DecodedInstruction,
        count: int,
        written: frozenset[str],
        is_called: bool,
    ) -> tuple[tuple[Kind, str], ...]:
        local: tuple[Kind, str] = "local", "local"
        if push.mnemonic == "enter":
            return (("saved", "saved BP"), *[local] * (count - 1))
        if not push.mnemonic.startswith("push"):
            return (local,) * count
        line = self._computer.source.line_of(linear(segment, push.offset))
        where = f" at line {line.line}" if line else ""
        sources = push.operands or (("flags",) if "f" in push.mnemonic else PUSHA_ORDER)
        found: list[tuple[Kind, str]] = []
        for source in sources:
            if not isinstance(source, str):
                found.append(("pushed", f"pushed{where}"))
                continue
            name = source.upper() if source in PARTS else source
            if is_called and not (source in PARTS and whole(source) in written):
                found.append(("saved", f"saved {name}"))
            else:
                found.append(("pushed", f"{name}, pushed{where}"))
        return tuple(each for each in found for _ in range(count // len(found)))

    def _find_body(self, _source: SourceMap, entry: Position) -> list[DecodedInstruction]:
        return [instruction for _, instruction in reachable(None, self._ram, *entry)]


def _sp_change(instruction: DecodedInstruction) -> int:
    if instruction.operands[:1] == ("sp",) and instruction.immediate is not None:
        amount = signed(instruction.immediate, 16)
        return {"add": amount, "sub": -amount}.get(instruction.mnemonic, 0)
    return instruction.stack_change


def _dropped_by(body: list[DecodedInstruction]) -> int:
    return next((each.immediate or 0 for each in body if each.flow == "return"), 0)
