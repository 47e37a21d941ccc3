"""Ends a plain block after an instruction that has stored into it.

Its next store then hits a block that is not running, which costs one translation and no restart.
The run halts at a cut, which takes time too, so a cut that is no longer needed is closed.
"""

from __future__ import annotations

from emu.engine.core import Core
from emu.engine.opcodes import HLT

_PATIENCE = 16  # halts in a row, with no change to the code that follows


class Cuts:
    def __init__(self, core: Core) -> None:
        self._core = core
        self._writers: dict[int, int] = {}  # the instruction before each cut
        self._halts_left: dict[int, int] = {}
        self._previous: int | None = None  # instruction, in the block that is being translated

    def add(self, writer: int, place: int) -> None:
        self._writers[place], self._halts_left[place] = writer, _PATIENCE

    def is_due(self, address: int) -> bool:
        """Asked of each instruction, before it is translated."""
        previous, self._previous = self._previous, address
        return self._is_cut(address) and self._writers[address] == previous

    def after_block(self, start: int) -> None:
        self._previous = None
        if start in self._writers:
            self._halts_left[start] = _PATIENCE

    def explain_halt(self, place: int) -> bool:
        """Whether the run has halted there for a cut."""
        if not self._is_cut(place):
            return False
        self._halts_left[place] -= 1
        if not self._halts_left[place]:
            del self._writers[place], self._halts_left[place]
            self._core.forget_code(place - 1, place)
        return True

    def _is_cut(self, place: int) -> bool:
        """There is none after a byte that may be a HLT, since the two could not be told apart."""
        memory = self._core.memory
        return place in self._writers and memory.ram[(place - 1) % memory.top] != HLT
