"""Errors, warnings and hints, as a list that leads to their lines."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QListWidget, QListWidgetItem

from realmode.language.problems import Problem
from realmode.studio import theme
from realmode.studio.icons import icon
from realmode.studio.widgets import having


class MessagesPane(QListWidget):
    wants_place = Signal(object)
    wants_moment = Signal(object)  # at which the run gave this problem

    def __init__(self) -> None:
        super().__init__()
        having(self, wordWrap=True, accessibleName="Problems")
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.setTextElideMode(Qt.TextElideMode.ElideNone)
        self.problems: Sequence[Problem] = ()
        self._shown: object = None
        self.itemActivated.connect(self._go)
        self.itemActivated.connect(lambda it: self.wants_moment.emit(self.problems[self.row(it)]))
        self.itemClicked.connect(self._go)

    def show_problems(self, problems: Sequence[Problem], own: Path | None) -> None:
        """A line of the file `own` needs no file name."""
        if (problems, own, theme.current()) == self._shown:
            return  # a list made anew between two clicks would lose the double click
        self.problems, self._shown = problems, (problems, own, theme.current())
        self.clear()
        icons = {severity: icon(severity) for severity in {each.severity for each in problems}}
        for severity, message, extent in problems:
            where = f"Line {extent.line}"
            if extent.path != own:
                where += f" of {extent.path.name}"
            is_placed = extent.line and (extent.end or severity != "note")
            QListWidgetItem(icons[severity], f"{where}: {message}" if is_placed else message, self)

    def needed_height(self) -> int:
        self.doItemsLayout()
        return sum(self.visualItemRect(self.item(row)).height() for row in range(self.count()))

    def _go(self, item: QListWidgetItem) -> None:
        extent = self.problems[self.row(item)].extent
        if extent.line:
            self.wants_place.emit(extent)
