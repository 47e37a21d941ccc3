"""The names that the file in front defines."""

from __future__ import annotations

from bisect import bisect_right
from functools import partial

from PySide6.QtCore import QEvent, QTimer
from PySide6.QtGui import QColor, QShowEvent
from PySide6.QtWidgets import QTreeWidget

from realmode.language import worker
from realmode.language.outline import Definition, Entry
from realmode.studio import theme
from realmode.studio.builder import Builder
from realmode.studio.editor.page import Page
from realmode.studio.editor.tabs import Tabs
from realmode.studio.panes.places import PlaceTree, Row

_PAUSE_MS = 400
_ROLES = {"procedure": "instruction", "macro": "macro", "variable": "number", "constant": "string"}


class OutlinePane(PlaceTree):
    def __init__(self, tabs: Tabs, builder: Builder) -> None:
        super().__init__("Outline")
        self._tabs, self._builder = tabs, builder
        self._lines: list[int] = []  # of the top rows
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self._pause.timeout.connect(self._refresh_later)
        tabs.typed.connect(self._pause.start)
        tabs.currentChanged.connect(self.refresh)
        tabs.cursor_moved.connect(self._follow)
        self.wants_place.connect(tabs.show_place)

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.StyleChange:
            self.refresh()

    def refresh(self) -> None:
        if self.isVisible() and self._tabs.count():
            page = self._tabs.page
            page.share()
            self._show(page, worker.outline(self._tabs.workspace, page.path))

    def _refresh_later(self) -> None:
        """After an edit the builder reads the text, so that typing does not wait."""
        if self.isVisible() and self._tabs.count():
            page = self._tabs.page
            page.share()
            self._builder.ask(worker.outline, page.path, then=partial(self._show, page))

    def _show(self, page: Page, entries: list[Entry]) -> None:
        if page is not self._tabs.currentWidget():
            return
        rows = map(self.topLevelItem, range(self.topLevelItemCount()))
        unfolded = {row.text(0) for row in rows if row and row.isExpanded()}
        self.clear()
        self._lines = [each.definition.extent.line for each in entries]
        for definition, _, children in entries:
            row = self._row(self, definition)
            for child in children:
                self._row(row, child)
            row.setExpanded(definition.name in unfolded)
        self._follow()

    def _row(self, parent: QTreeWidget | Row, definition: Definition) -> Row:
        row, look = Row(parent, definition.name, definition.extent), theme.current()
        row.setToolTip(0, f"{definition.name}: {definition.kind}, line {definition.extent.line}")
        row.setForeground(0, QColor(look.code.get(_ROLES.get(definition.kind, ""), look.text)))
        return row

    def _follow(self) -> None:
        if self.isVisible() and self._tabs.count() and not self.hasFocus():
            above = bisect_right(self._lines, self._tabs.page.editor.position[0])
            self.setCurrentIndex(self.model().index(above - 1, 0))
