"""The reference: a box to search in, the topics found, and the text of the chosen one."""

from __future__ import annotations

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent, QShowEvent, QTextOption
from PySide6.QtWidgets import QApplication, QLineEdit, QListWidget, QTextBrowser, QWidget

from realmode.language.reference import Topic, search
from realmode.studio.splitter import REST, Splitter
from realmode.studio.widgets import fill_column, having

_LIST_SHARE = 0.36
_FOR_THE_LIST = Qt.Key.Key_Up, Qt.Key.Key_Down


class ReferencePane(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Reference")
        self.query = QLineEdit(placeholderText="div, 21h 9, ascii, esc")
        self.titles = having(QListWidget(), accessibleName="Topics", wordWrap=True)
        self.titles.setTextElideMode(Qt.TextElideMode.ElideNone)
        self.titles.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.titles.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.article = having(QTextBrowser(), frameShape=QTextBrowser.Shape.NoFrame)
        self.article.setWordWrapMode(QTextOption.WrapMode.WordWrap)
        self._found: list[Topic] = []
        finder = QWidget()
        fill_column(finder, self.query, self.titles, grows=self.titles)
        parts = {finder: lambda: self.width() * _LIST_SHARE, self.article: REST}
        both = Splitter(Qt.Orientation.Horizontal, parts)
        fill_column(self, both, grows=both)
        self.setFocusProxy(self.query)
        self.query.installEventFilter(self)
        self.query.textChanged.connect(self._search)
        self.titles.currentRowChanged.connect(self._show)

    def showEvent(self, event: QShowEvent) -> None:
        if not self._found:
            self._search()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.key() in _FOR_THE_LIST:
            return QApplication.sendEvent(self.titles, event)
        return False

    def _search(self) -> None:
        self.titles.clear()
        self._found = search(self.query.text())
        self.titles.addItems([each.title for each in self._found])
        self.titles.setCurrentRow(0)
        if not self._found:
            self.article.setPlainText("Nothing here has all of those words.")

    def _show(self, row: int) -> None:
        if row >= 0:
            self.article.setMarkdown(self._found[row].markdown)
