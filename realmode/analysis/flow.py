"""Where control can go from an instruction, judging by the code alone."""

from __future__ import annotations

import operator
from collections import deque
from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from asm.x86.forms import CONDITIONS
from emu.memory import linear
from emu.registers import FLAG_BITS, ZERO, Registers
from realmode.analysis.instructions import decode_at, effects
from realmode.analysis.sourcemap import SourceMap

if TYPE_CHECKING:
    from realmode.analysis.instructions.instruction import DecodedInstruction

State = TypeVar("State")

# By half a condition's code: whether the flags that it tests make the even code hold.
_TESTS: tuple[Callable[..., object], ...] = (
    bool, bool, bool, operator.or_, bool, bool,
    operator.ne, lambda zero, sign, overflow: zero or sign != overflow,
)  # fmt: skip


class Position(NamedTuple):
    segment: int
    offset: int

    @property
    def address(self) -> int:
        return linear(self.segment, self.offset)


def successors(
    instruction: DecodedInstruction, segment: int, into_calls: bool = False
) -> list[Position]:
    """A call is taken to come back. With `into_calls`, its target counts, and a far jump's."""
    flow, target, far = instruction.flow, instruction.target, instruction.target_segment
    goes_on = flow not in ("jump", "return", "fault")
    found = [Position(segment, instruction.following)] if goes_on else []
    if target is not None and (into_calls or not (instruction.is_call or instruction.is_far)):
        found.append(Position(segment if far is None else far, target))
    return found


def is_taken(branch: DecodedInstruction, regs: Registers) -> bool:
    """Of a conditional jump or a LOOP that is about to run."""
    if (code := CONDITIONS.get(branch.mnemonic.removeprefix("j"))) is not None:
        tested = (bool(regs.flags & FLAG_BITS[name]) for name in effects.TESTED[code // 2].split())
        return bool(_TESTS[code // 2](*tested)) != code % 2
    count: int = getattr(regs, branch.counter)
    if not branch.mnemonic.startswith("loop"):
        return count == 0
    wanted = {"loope": True, "loopne": False}.get(branch.mnemonic)
    return count != 1 and wanted in (None, bool(regs.flags & ZERO))


def walk(
    ram: bytearray,
    start: tuple[Position, State],
    advance: Callable[[Position, DecodedInstruction, State], Iterable[tuple[Position, State]]],
    is_code: Callable[[int], bool] | None = None,
    key: Callable[[State], Hashable] = lambda state: state,
    most: int = 5000,
) -> Iterator[tuple[Position, DecodedInstruction, State]]:
    """Follow every path, nearest instructions first, with what the caller knows along the path.

    `advance` gives the next positions and states. A position is visited once for each `key`.
    """
    waiting, seen = deque([start]), {(start[0], key(start[1]))}
    while waiting and len(seen) < most:
        position, state = waiting.popleft()
        if is_code and not is_code(position.address):
            continue
        instruction = decode_at(ram, *position)
        yield position, instruction, state
        for place, after in advance(position, instruction, state):
            if (place, key(after)) not in seen:
                seen.add((place, key(after)))
                waiting.append((place, after))


def reachable(
    source: SourceMap | None, ram: bytearray, segment: int, offset: int
) -> Iterator[tuple[int, DecodedInstruction]]:
    """Each instruction of a routine with its offset. With a source, only those that it has."""

    def advance(
        _at: Position, instruction: DecodedInstruction, _state: None
    ) -> list[tuple[Position, None]]:
        return [(each, None) for each in successors(instruction, segment)]

    start, is_code = Position(segment, offset), source.is_code if source else None
    for position, instruction, _ in walk(ram, (start, None), advance, is_code):
        yield position.offset, instruction
