"""Finds the line that last touched a wrong value, by following a second run."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Collection
from contextlib import ExitStack
from functools import partial

from emu.clock import NEVER
from emu.memory import linear
from realmode.analysis.writers import LastWriters, watch_stores
from realmode.cases.checks import BlameTarget
from realmode.cases.transcript import Mark
from realmode.cases.trial import Trial

_MOST_NOTED_EARLY = 50_000  # instructions, before the end of a long run


class Blame:
    """`found` gives each wrong value the address of the student's instruction that wrote it."""

    def __init__(self, trial: Trial, targets: Collection[BlameTarget]) -> None:
        self.found: dict[BlameTarget, int] = {c: int(c.key) for c in targets if c.kind == "code"}
        self._trial, self._computer = trial, trial.computer
        self._machine = machine = trial.computer.machine
        self._targets = targets
        self._prints: list[tuple[Mark, int]] = []  # how much output there was, and who added to it
        self._registers = {c: str(c.key).rstrip("_") for c in targets if c.kind == "register"}
        self._writers = LastWriters(machine, from_start=True, owns=self._is_students)
        self._watching = trial.cleanup.enter_context(ExitStack())  # the registers
        self._notes_left = _MOST_NOTED_EARLY
        self._watch_registers()
        for each in targets:
            if each.kind == "memory":
                place = range(int(each.key), int(each.key) + each.size)
                trial.cleanup.callback(watch_stores(machine, place, partial(self._on_store, each)))
        if any(each.kind == "output" for each in targets):
            trial.cleanup.callback(self._computer.bios.video.on_output.add(self._on_output))
            if trial.transcript:
                trial.cleanup.callback(trial.transcript.on_put.add(self._on_output))

    def follow_registers(self) -> None:
        """The end of the run is near, so follow it however often the registers are written."""
        if self._notes_left < 0:
            self._watch_registers()
        self._notes_left = NEVER

    def _watch_registers(self) -> None:
        if self._registers and (source := self._computer.source).spans:
            names = self._registers.values()
            self._watching.callback(self._writers.watch(source, names, self._on_note))

    def _on_note(self) -> None:
        self._notes_left -= 1
        if self._notes_left == -1:
            self._watching.close()
            self._writers.start_again()

    def _is_students(self, address: int) -> bool:
        location = self._computer.source.line_of(address)
        return location is not None and self._trial.is_students(location)

    def _here(self) -> int:
        if self._machine.interrupts.serving is None:
            return linear(*self._machine.cpu.position())
        return linear(*self._computer.position(behind=True))

    def _on_store(self, target: BlameTarget, _address: int, _data: bytes) -> None:
        if self._is_students(here := self._here()):
            self.found[target] = here

    def _on_output(self, _data: bytes = b"") -> None:
        self._prints.append((self._trial.output_mark, self._here()))

    def finish(self) -> dict[BlameTarget, int]:
        self._writers.catch_up()
        for target, name in self._registers.items():
            if (write := self._writers.last(name)) and self._is_students(write.address):
                self.found[target] = write.address
        for target in self._targets:
            if target.kind == "output":
                at = bisect_right(self._prints, int(target.key), key=self._characters_after)
                if at < len(self._prints) and self._is_students(self._prints[at][1]):
                    self.found[target] = self._prints[at][1]
        return self.found

    def _characters_after(self, printed: tuple[Mark, int]) -> int:
        return len(self._trial.output_until(printed[0]))
