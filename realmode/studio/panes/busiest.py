"""How often each line ran: in the editors' margins, and as a list of the program's busiest."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QTimer

from realmode.language.outline import Extent
from realmode.studio.editor.tabs import Tabs
from realmode.studio.groups import bring_to_front, offer
from realmode.studio.panes.places import PlaceTree, Row
from realmode.studio.runner import Runner

_MOST_ROWS = 50
_PAUSE_MS = 150  # so that a step or a key never waits for the counts


class Stretch(NamedTuple):
    """Lines that follow each other and ran equally often, as those of a loop do."""

    total: int  # of all its lines
    times: int
    start: Extent
    last_line: int

    def describe(self, whole: int) -> str:
        first = self.start.line
        lines = f"line {first}" if first == self.last_line else f"lines {first} to {self.last_line}"
        times = "once" if self.times == 1 else f"{self.times:,} times"
        return f"{self.total / whole:.0%}   {self.start.path.name}, {lines}: {times}"


def _stretches(counts: Mapping[Path, Mapping[int, int]]) -> Iterator[Stretch]:
    for path, own in counts.items():
        for times, group in groupby(sorted(own), own.__getitem__):
            lines = list(group)
            yield Stretch(times * len(lines), times, Extent(path, lines[0], 0, 0), lines[-1])


class BusiestPane(PlaceTree):
    def __init__(self, tabs: Tabs, runner: Runner) -> None:
        super().__init__("Busiest lines")
        self.setRootIsDecorated(False)
        self._tabs, self._runner = tabs, runner
        self._is_on = False
        self._rows: list[Row] = []
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self._pause.timeout.connect(self._refresh)
        self.wants_place.connect(tabs.show_place)
        for signal in (runner.changed, tabs.edited):
            signal.connect(self._refresh_soon)

    def set_counting(self, is_on: bool) -> None:
        self._is_on = is_on
        self._runner.count_lines(is_on)
        self._refresh()
        if is_on:
            bring_to_front(self, focus=False)
        else:
            offer(self, False)

    def _refresh_soon(self) -> None:
        if self._is_on and not self._pause.isActive():
            self._pause.start()

    def _refresh(self) -> None:
        if (counts := self._runner.line_counts()) is None:
            return
        stretches = sorted(_stretches(counts), key=lambda each: -each.total)
        highest = max((each.times for each in stretches), default=0)
        for page in self._tabs.pages:
            own = counts.get(page.path, {}) if self._is_on else None
            page.editor.margin.set_counts(own, highest)
        whole = sum(each.total for each in stretches)
        rows = [(each.describe(whole), each.start) for each in stretches[:_MOST_ROWS]]
        self._fill(rows or [("Run the program to see which lines run most often.", None)])

    def _fill(self, rows: Sequence[tuple[str, Extent | None]]) -> None:
        """The rows stay and their texts change, so that one can be clicked during a run."""
        self._rows += [Row(self, "") for _ in rows[len(self._rows) :]]
        for number, row in enumerate(self._rows):
            text, row.extent = rows[number] if number < len(rows) else ("", None)
            row.setText(0, text)
            row.setHidden(not text)
