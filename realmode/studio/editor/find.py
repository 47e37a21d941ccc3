"""The bar to find and replace."""

from __future__ import annotations

from bisect import bisect_left

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QCheckBox, QFrame, QLineEdit, QPushButton

from realmode.studio.editor.area import position_of
from realmode.studio.editor.code import CodeEditor
from realmode.studio.searching import pattern_for
from realmode.studio.widgets import IconButton, fill_column, fill_row, having, label


class FindBar(QFrame):
    def __init__(self, editor: CodeEditor) -> None:
        super().__init__()
        having(self, objectName="footer")
        self._editor = editor
        self.wanted = QLineEdit(placeholderText="Find")
        self.replacement = QLineEdit(placeholderText="Replace with")
        self.count = label(style="muted")
        self._case, self._words = QCheckBox("Match case"), QCheckBox("Whole words")
        one, every = (
            having(QPushButton("Replace"), autoDefault=True),
            having(QPushButton("All"), autoDefault=True),
        )
        finding, self._replacing = QFrame(), QFrame()
        fill_row(
            finding,
            self.wanted,
            self.count,
            self._case,
            self._words,
            IconButton("up", "Previous (Shift+F3)", lambda: self.find_next(backwards=True)),
            IconButton("down", "Next (F3)", self.find_next),
            IconButton("close", "Close (Esc)", self.dismiss),
        ).setSpacing(5)
        fill_row(self._replacing, self.replacement, one, every)
        fill_column(self, finding, self._replacing)
        self.setTabOrder(self.wanted, self.replacement)
        self.setTabOrder(self.replacement, one)
        self.setTabOrder(one, every)
        for changed in (self.wanted.textEdited, self._case.toggled, self._words.toggled):
            changed.connect(lambda: self.find_next(stay=True))
        self.wanted.returnPressed.connect(self.find_next)
        self.replacement.returnPressed.connect(self.replace)
        one.clicked.connect(self.replace)
        every.clicked.connect(self.replace_all)
        self.hide()

    def offer(self, replacing: bool) -> None:
        selected = self._editor.textCursor().selectedText()
        if selected and "\u2029" not in selected:
            self.wanted.setText(selected)
        self._replacing.setVisible(replacing)
        self.show()
        self.wanted.setFocus()
        self.wanted.selectAll()

    def dismiss(self) -> None:
        self._editor.setFocus()
        self.hide()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.dismiss()

    def _matches(self) -> list[tuple[int, int, int]]:
        """The line, start and end of each match."""
        if not self.wanted.text():
            return []
        wanted = pattern_for(self.wanted.text(), self._case.isChecked(), self._words.isChecked())
        lines = enumerate(self._editor.text.split("\n"), 1)
        return [(line, *match.span()) for line, text in lines for match in wanted.finditer(text)]

    def _selection_start(self) -> tuple[int, int]:
        cursor = self._editor.textCursor()
        cursor.setPosition(cursor.selectionStart())
        return position_of(cursor)

    def find_next(self, backwards: bool = False, stay: bool = False) -> None:
        matches = self._matches()
        if not matches:
            self.count.setText("none" if self.wanted.text() else "")
            return
        here = self._selection_start() if stay or backwards else self._editor.position
        following = bisect_left(matches, here)
        index = (following - 1 if backwards else following) % len(matches)
        self._editor.go_to(*matches[index][:2])
        self._editor.setTextCursor(self._editor.cursor_at(*matches[index]))
        self.count.setText(f"{index + 1} of {len(matches)}")

    def replace(self) -> None:
        if (*self._selection_start(), self._editor.position[1]) in self._matches():
            self._editor.insertPlainText(self.replacement.text())
        self.find_next()

    def replace_all(self) -> None:
        matches = self._matches()
        self._editor.replace_parts(matches, self.replacement.text())
        self.count.setText(f"{len(matches)} replaced")
