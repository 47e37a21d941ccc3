"""How often each line has run, up to the present moment."""

from __future__ import annotations

import os
from array import array
from collections import Counter
from collections.abc import Container

from emu.state import Device, State
from realmode.computer.computer import Computer
from realmode.debugger.code import Line


class LineCounts(Device):
    """The processor's tally only grows, even in a replay. What it gains is added to the lines'."""

    def __init__(self, computer: Computer, files: Container[str]) -> None:
        self._files = files  # the user's own
        self._computer = computer
        self._tally = computer.machine.cpu.count_all()
        self._seen = self._tally.read().runs
        self._counts: Counter[Line] = Counter()  # a line keeps its place in the order
        self._entries: list[tuple[Line, int]] = []  # the addresses at which lines are entered
        self._follow()
        computer.loader.on_change.add(self._follow)

    def _follow(self) -> None:
        self._catch_up()
        self._entries = [
            ((file, line), address)
            for file, lines in self._computer.source.lines.items()
            if file in self._files
            for line, addresses in lines.items()
            for address in addresses
        ]

    def _catch_up(self) -> None:
        runs, seen = self._tally.read().runs, self._seen
        for line, address in self._entries:
            if address in runs:
                self._counts[line] += runs[address] - seen[address]
        self._seen = runs

    def read(self) -> Counter[Line]:
        self._catch_up()
        return +self._counts

    def busiest(self, most: int = 10) -> str:
        found = self.read().most_common(most)
        rows = (f"{count:>13,}  {os.path.basename(file)}:{line}" for (file, line), count in found)
        return "\n".join(rows) or "No line has run yet."

    def save(self) -> State:
        self._catch_up()
        return {"counts": array("q", self._counts.values()).tobytes()}

    def restore(self, state: State) -> None:
        self._seen, saved = self._tally.read().runs, iter(array("q", state["counts"]))
        for line in self._counts:
            self._counts[line] = next(saved, 0)
