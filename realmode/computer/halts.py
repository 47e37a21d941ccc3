"""Tells a HLT that waits for the timer from one that ends the program, by the code after it."""

from __future__ import annotations

from typing import Literal

from emu.machine import Machine
from realmode.analysis import callstack
from realmode.analysis.flow import reachable
from realmode.analysis.instructions import decode_at
from realmode.analysis.sourcemap import SourceMap

_Outcome = Literal["waits", "returns", "ends"]


class Halts:
    def __init__(self, machine: Machine, source: SourceMap) -> None:
        self._machine = machine
        self._source = source
        self._outcomes: dict[int, _Outcome] = {}

    def waits(self, hlt: int) -> bool:
        if hlt not in self._outcomes:
            self._outcomes[hlt] = self._outcome_of(hlt)
        if self._outcomes[hlt] == "returns":
            return len(callstack.frames(self._machine, self._source, behind=True)) > 1
        return self._outcomes[hlt] == "waits"

    def _outcome_of(self, hlt: int) -> _Outcome:
        source, ram, segment = self._source, self._machine.memory.ram, self._machine.regs.cs
        offset = hlt - (segment << 4)
        is_emu8086 = source.assembly and source.assembly.dialect == "emu8086"
        if is_emu8086 and source.symbol_starting_at(hlt + 1):
            return "ends"  # there HLT ends the program, and what follows is a branch set aside
        ahead = dict(reachable(source, ram, segment, offset + 1))
        before = source.span_at(hlt - 1)
        after_sti = (
            before and before.is_code and decode_at(ram, segment, before.offset).mnemonic == "sti"
        )
        if offset in ahead or (ahead and after_sti):
            return "waits"
        return "returns" if any(each.flow == "return" for each in ahead.values()) else "ends"
