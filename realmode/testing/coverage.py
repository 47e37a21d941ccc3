"""Which lines of the source ran, and which ways each conditional jump went."""

from __future__ import annotations

import os
from collections import Counter, defaultdict
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from realmode.analysis.instructions import decode_all
from realmode.analysis.sourcemap import expansions, outermost
from realmode.computer.computer import Computer

if TYPE_CHECKING:
    from emu.engine.cpu import Counts

Branch = tuple[int, int, int]
"""A line; which of its jumps, as a macro or .IF may have several; and 0 for taken or 1 for not."""


class FileCoverage(NamedTuple):
    lines: dict[int, int]  # every line with code, and how often it ran
    branches: dict[Branch, int]


class Coverage:
    def __init__(self) -> None:
        self.files: dict[str, FileCoverage] = defaultdict(lambda: FileCoverage({}, {}))
        self._counters: list[_Counter] = []

    def follow(self, computer: Computer, original: Callable[[str], str] = str) -> None:
        """Counts what its programs do. `original` gives the user's file for one that was built."""

        present: dict[int, _Counter] = {}  # by PSP

        def count() -> None:
            for psp in [each for each in present if each >= computer.source.psp]:
                present.pop(psp).stop()
            if computer.source.spans:
                present[computer.source.psp] = _Counter(computer, original)
                self._counters.append(present[computer.source.psp])

        self.collect()
        count()
        computer.loader.on_change.add(count)

    def collect(self) -> None:
        """Adds what the PCs that are closed have counted, and lets go of them."""
        for counter in [each for each in self._counters if each.is_over]:
            self._counters.remove(counter)
            self.add(counter.result())

    def add(self, files: dict[str, FileCoverage]) -> None:
        for name, (lines, branches) in files.items():
            whole = self.files[name]
            for line, count in lines.items():
                whole.lines[line] = whole.lines.get(line, 0) + count
            for branch, count in branches.items():
                whole.branches[branch] = whole.branches.get(branch, 0) + count


class _Counter:
    """What one program has run, which is what the tally gains while it is in memory."""

    def __init__(self, computer: Computer, original: Callable[[str], str]) -> None:
        self._cpu = computer.machine.cpu
        self._source = source = computer.source
        self._spans = [span for span in source.spans if span.is_code]
        names = {line.file for span in self._spans for line in expansions(span.location)}
        # Now, as a test may change the current folder. The assembler's own macros have no file.
        paths = {name: os.path.abspath(original(name)) for name in names}
        self._paths = {name: path for name, path in paths.items() if os.path.isfile(path)}
        self._tally = self._cpu.count_all()
        self._first = self._tally.read()
        self._last: Counts | None = None

    def stop(self) -> None:
        """Another program has taken its place in memory."""
        self._last = self._tally.read()

    @property
    def is_over(self) -> bool:
        return self._cpu.closed

    def result(self) -> dict[str, FileCoverage]:
        last = self._last or self._tally.read()
        runs, not_taken = last.runs - self._first.runs, last.not_taken - self._first.not_taken
        files = {path: FileCoverage({}, {}) for path in self._paths.values()}
        jumps_so_far: Counter[tuple[str, int]] = Counter()
        for span in self._spans:
            start = self._source.address_of(span)
            for line in expansions(span.location):  # a macro's body, and its calls
                if line.file in self._paths:
                    lines = files[self._paths[line.file]].lines
                    lines[line.line] = max(lines.get(line.line, 0), runs[start])
            line = outermost(span.location)
            if line.file not in self._paths:
                continue
            for jump in decode_all(span.data, span.offset):
                if jump.flow != "branch":
                    continue
                address = start + jump.offset - span.offset
                taken = runs[address] - not_taken[address]
                if jump.target == jump.following:  # both ways are one
                    taken = runs[address]
                branches = files[self._paths[line.file]].branches
                number = jumps_so_far[line.file, line.line]
                jumps_so_far[line.file, line.line] += 1
                branches[line.line, number, 0] = taken
                branches[line.line, number, 1] = not_taken[address]
        return files
