"""Stops a program that runs into memory where nothing was ever loaded or written.

Such memory is zero, which a processor takes for ADD instructions, and wanders through for ever.
"""

from __future__ import annotations

import re

from dos import layout
from dos.dos import Dos
from emu.listeners import Undo
from emu.stops import Stop
from realmode.analysis.instructions import LONGEST
from realmode.analysis.sourcemap import SourceMap

_ASTRAY = Stop("fault", "went astray, into memory that was never loaded or written", cause="astray")
_ZEROS = bytes(8)  # no program means to run four such instructions in a row
_RUNS_OF_ZEROS = re.compile(re.escape(_ZEROS) + b"+")


class EmptyMemoryGuard:
    def __init__(self, dos: Dos) -> None:
        self._machine = dos.machine
        self._processes = dos.processes
        self._loaded: range | None = None
        self._watched: dict[int, Undo] = {}
        self._machine.cpu.on_new_code.add(self._look_at)

    def allow(self, source: SourceMap) -> None:
        """The program's own zeros may run. Without a source, all zeros may."""
        while self._watched:
            self._watched.popitem()[1]()
        self._loaded = _extent(source) if source.spans else None

    def _look_at(self, start: int, end: int) -> None:
        """It sets watches, and does not stop here, so that it does not matter where slices end."""
        if self._loaded is None or (start in self._loaded and end <= self._loaded.stop):
            return
        start = self._loaded.stop if start in self._loaded else start
        for run in _RUNS_OF_ZEROS.finditer(self._machine.memory.ram, start, end + len(_ZEROS)):
            for address in range(run.start(), min(run.start() + LONGEST, end)):
                if address not in self._watched and address not in self._loaded:
                    self._watched[address] = self._machine.cpu.watch(address, self._on_arrival)

    def _on_arrival(self, address: int, _size: int) -> bool:
        # Not a binary that it started. A resident program runs while the shell is current.
        is_ours = self._processes.current in (self._processes.top, layout.SHELL)
        if is_lost := is_ours and self._machine.memory.ram.startswith(_ZEROS, address):
            self._machine.stop(_ASTRAY)
        return is_lost


def _extent(source: SourceMap) -> range:
    """From the program's first byte to its last instruction or byte that is not zero."""
    start = source.address_of(source.spans[0])
    for span in reversed(source.spans):
        if size := span.size if span.is_code else len(span.data.rstrip(b"\0")):
            return range(start, source.address_of(span) + size)
    return range(start, start)
