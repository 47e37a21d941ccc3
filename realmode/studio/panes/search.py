"""Text that was looked for in all files, or the uses of a name."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from itertools import groupby

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QCheckBox, QFrame, QLineEdit, QWidget

from realmode.studio import searching
from realmode.studio.builder import Builder
from realmode.studio.editor import navigation
from realmode.studio.editor.tabs import Tabs
from realmode.studio.groups import bring_to_front, set_note
from realmode.studio.panes.places import PlaceTree, Row
from realmode.studio.searching import MOST_HITS, Hit
from realmode.studio.widgets import fill_column, fill_row

_PAUSE_MS = 250
_LONGEST_LINE = 200


class SearchPane(QWidget):
    def __init__(self, tabs: Tabs, builder: Builder) -> None:
        super().__init__()
        self.setAccessibleName("Search")
        self._tabs, self._builder = tabs, builder
        self._question = 0  # An answer to an earlier one is dropped.
        self.wanted, self.hits = QLineEdit(placeholderText="Find in files"), PlaceTree("Found")
        self._case, self._words = QCheckBox("Match case"), QCheckBox("Whole words")
        fill_row(bar := QFrame(), self.wanted, self._case, self._words)
        fill_column(self, bar, self.hits, grows=self.hits)
        self.setFocusProxy(self.wanted)
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self._pause.timeout.connect(self._search)
        for changed in (self.wanted.textEdited, self._case.toggled, self._words.toggled):
            changed.connect(lambda: self._pause.start())
        self.wanted.returnPressed.connect(self._search)
        self.hits.wants_place.connect(tabs.show_place)

    def offer(self) -> None:
        selected = self._tabs.page.editor.textCursor().selectedText()
        if selected and "\u2029" not in selected:
            self.wanted.setText(selected)
        bring_to_front(self)
        self.wanted.selectAll()
        self._search()

    def list_uses(self) -> None:
        name, uses = navigation.uses_at_cursor(self._tabs)
        self._question += 1
        self.wanted.setText(name)
        self._show(self._question, [*searching.with_lines(self._tabs.workspace, uses)])
        bring_to_front(self, focus=False)
        self.hits.setFocus()

    def forget(self) -> None:
        self.wanted.clear()
        self._search()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Down:
            self.hits.setFocus()
        elif event.key() == Qt.Key.Key_Escape:
            self._tabs.page.setFocus()

    def _search(self) -> None:
        self._pause.stop()
        self._question += 1
        if not (text := self.wanted.text()):
            self.hits.clear()
            set_note(self, "")
        elif self._tabs.count():
            self._tabs.share()
            pattern = searching.pattern_for(text, self._case.isChecked(), self._words.isChecked())
            then = partial(self._show, self._question)
            self._builder.ask(searching.find_in_files, self._tabs.page.path, pattern, then=then)

    def _show(self, question: int, hits: Sequence[Hit]) -> None:
        if question != self._question:
            return
        self.hits.clear()
        for path, own in groupby(hits[:MOST_HITS], lambda hit: hit.extent.path):
            file = Row(self.hits, self._tabs.workspace.short_name(path))
            for extent, line in own:
                Row(file, f"{extent.line}:  {' '.join(line.split())[:_LONGEST_LINE]}", extent)
        if len(hits) > MOST_HITS:
            Row(self.hits, f"There are more. These are the first {MOST_HITS:,} lines.")
        if not hits:
            Row(self.hits, "No file has that text.")
        self.hits.expandAll()
        self.hits.setCurrentIndex(self.hits.indexBelow(self.hits.model().index(0, 0)))
        set_note(self, f"{MOST_HITS}+" if len(hits) > MOST_HITS else str(len(hits)))
