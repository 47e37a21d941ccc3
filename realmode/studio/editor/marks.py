"""The breakpoints of one text, which stay with their lines as it is edited."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QTextCursor

from realmode.studio.editor.area import TextArea


class BreakMark(NamedTuple):
    condition: str = ""
    is_on: bool = True


@dataclass
class Placed:
    mark: BreakMark
    cursor: QTextCursor
    distance: int | None = 0  # down to the line where it really stops; None if it never does
    lines: dict[int, int] = field(default_factory=dict)  # where it stood, by the hash of the text

    @property
    def line(self) -> int:
        return self.cursor.blockNumber() + 1

    @property
    def stop(self) -> int | None:
        return None if self.distance is None else self.line + self.distance


class Breakpoints(QObject):
    """Qt's undo brings back a text, but not the cursors in it, so each remembers where it stood."""

    changed = Signal()

    def __init__(self, area: TextArea) -> None:
        super().__init__(area)
        self.placed: list[Placed] = []
        self.by_line: dict[int, BreakMark] = {}
        self._area = area
        self._version = hash(area.text)

    def at(self, line: int) -> list[Placed]:
        """Those that were set at a line, or stop there."""
        return [each for each in self.placed if line in (each.line, each.stop)]

    def set(self, line: int, mark: BreakMark | None) -> None:
        own = [each for each in self.placed if each.line == line]
        self.placed = [each for each in self.placed if each.line != line]
        if mark:
            placed = own[0] if own else Placed(mark, self._area.cursor_at(line))
            placed.mark, placed.lines[self._version] = mark, placed.line
            self.placed.append(placed)
        self._announce()

    def toggle(self, line: int) -> None:
        if there := self.at(line):
            for each in there:
                self.set(each.line, None)
        else:
            self.set(line, BreakMark())

    def set_stops(self, stops: Mapping[int, int | None]) -> None:
        """A line that `stops` lacks is taken to stop at itself."""
        for each in self.placed:
            stop = stops.get(each.line, each.line)
            each.distance = None if stop is None else stop - each.line

    def follow(self, moves: Mapping[int, int]) -> None:
        """Call it after an edit, with the new number of each line that was taken elsewhere."""
        before, self._version = self._version, hash(self._area.text)
        for each in self.placed:
            line = moves.get(each.lines[before]) or each.lines.get(self._version) or each.line
            if line != each.line or each.cursor.atBlockEnd():  # There, Enter would take it along.
                each.cursor = self._area.cursor_at(line)
            each.lines[self._version] = line
        self._announce()

    def _announce(self) -> None:
        by_line = dict(sorted((each.line, each.mark) for each in self.placed))
        if by_line != self.by_line:
            self.by_line = by_line
            self.changed.emit()
