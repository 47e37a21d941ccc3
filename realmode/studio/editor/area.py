"""A text area that is addressed by lines, which count from 1, and columns."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QTextBlock, QTextCursor
from PySide6.QtWidgets import QPlainTextEdit

from realmode.studio.editor.colours import qt_length

KEEP = QTextCursor.MoveMode.KeepAnchor


class TextArea(QPlainTextEdit):
    edited = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        option = self.document().defaultTextOption()
        option.setTextDirection(Qt.LayoutDirection.LeftToRight)  # even a comment in Hebrew
        self.document().setDefaultTextOption(option)
        self._text = ""
        self._moves: Mapping[int, int] = {}
        self.textChanged.connect(self._on_change)

    @property
    def text(self) -> str:
        return self._text

    def _on_change(self) -> None:
        text = self.document().toRawText().replace("\u2029", "\n")  # it keeps no-break spaces
        differs, moves = text != self._text, self._moves
        self._text, self._moves = text, {}
        self._move_marks(moves)  # even in the same text, where two equal lines may have swapped
        if differs:
            self.edited.emit()

    def _move_marks(self, moves: Mapping[int, int]) -> None:
        """For an editor that has marks at its lines."""

    @contextmanager
    def one_edit(self, moves: Mapping[int, int] | None = None) -> Iterator[None]:
        """One undo takes it all back. `moves` has the new numbers of lines that are rewritten."""
        cursor = self.textCursor()
        cursor.beginEditBlock()
        self._moves = moves or {}
        try:
            yield
        finally:
            cursor.endEditBlock()
            self._moves = {}

    def replace_parts(self, parts: Sequence[tuple[int, int, int]], text: str) -> None:
        """Each part is a line, a start and an end."""
        with self.one_edit():
            for part in sorted(parts, reverse=True):
                self.cursor_at(*part).insertText(text)

    @property
    def position(self) -> tuple[int, int]:
        return position_of(self.textCursor())

    def cursor_at(self, line: int, start: int = 0, end: int | None = None) -> QTextCursor:
        block = self.document().findBlockByNumber(min(max(line, 1), self.blockCount()) - 1)
        cursor = QTextCursor(block)
        cursor.setPosition(block.position() + qt_length(block.text()[:start]))
        if end is not None:
            cursor.setPosition(block.position() + qt_length(block.text()[:end]), KEEP)
        return cursor

    def go_to(self, line: int, column: int = 0) -> None:
        self.reveal(line)
        self.setTextCursor(self.cursor_at(line, column))

    def reveal(self, line: int) -> None:
        """Scroll to a line, unless it is in sight with some to spare."""
        bar, rows = (
            self.verticalScrollBar(),
            self.viewport().height() // self.fontMetrics().height(),
        )
        if not bar.value() < line < bar.value() + rows - 1:
            bar.setValue(line - rows // 2)

    def visible_lines(self) -> Iterator[tuple[QTextBlock, QRectF]]:
        block, offset = self.firstVisibleBlock(), self.contentOffset()
        while block.isValid():
            box = self.blockBoundingGeometry(block).translated(offset)
            if box.top() > self.viewport().height():
                return
            yield block, box
            block = block.next()


def position_of(cursor: QTextCursor) -> tuple[int, int]:
    before = cursor.block().text().encode("utf-16-le", "replace")[: 2 * cursor.positionInBlock()]
    return cursor.blockNumber() + 1, len(before.decode("utf-16-le", "replace"))
