"""The source's editor, with its margin and the marks that stand at its lines."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from PySide6.QtCore import QMimeData, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QContextMenuEvent,
    QFontMetricsF,
    QKeyEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QTextCharFormat,
    QTextCursor,
    QTextFormat,
)
from PySide6.QtWidgets import QMenu, QTextEdit

from realmode.language.edits import moved_lines
from realmode.language.problems import Problem
from realmode.studio import theme
from realmode.studio.editor import lines
from realmode.studio.editor.area import TextArea
from realmode.studio.editor.colours import Colours
from realmode.studio.editor.margin import Margin
from realmode.studio.editor.marks import BreakMark, Breakpoints

_ONE_LINE = Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine


class CodeEditor(TextArea):
    """Marks are cursors, so they move with the text as it is edited."""

    breakpoints_changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Source")
        self._breakpoints = Breakpoints(self)
        self.margin = Margin(self, self._breakpoints)
        self.colours = Colours(self.document())
        self.menu: QMenu | None = None  # for a right click
        self._problems: list[tuple[QTextCursor, Problem]] = []
        self._marked_line = -1
        self._breakpoints.changed.connect(self.breakpoints_changed)
        self.cursorPositionChanged.connect(self._on_move)
        self.set_size(theme.CODE_SIZE)

    def set_text(self, text: str) -> None:
        with self.colours.starting_anew():
            self.setPlainText(text)

    def replace_text(self, text: str) -> None:
        """Replaces the text in one step that can be undone. The marks stay at their lines."""
        line, column = self.position
        moved = moved_lines(self.text.split("\n"), text.split("\n"))
        cursor = QTextCursor(self.document())
        cursor.select(QTextCursor.SelectionType.Document)
        if text != self.text:
            with self.one_edit({old + 1: new + 1 for old, new in enumerate(moved)}):
                cursor.insertText(text)
        self.go_to(moved[line - 1] + 1, column)

    def set_size(self, pixels: int) -> None:
        font = theme.code_font(pixels)
        self.setFont(font)
        self.margin.setFont(font)
        self.setTabStopDistance(lines.TAB * QFontMetricsF(font).horizontalAdvance(" "))
        self.margin.fit()

    # Marks

    @property
    def breakpoints(self) -> Mapping[int, BreakMark]:
        """By the lines where they were set, in order."""
        return self._breakpoints.by_line

    def set_breakpoint(self, line: int, mark: BreakMark | None) -> None:
        self._breakpoints.set(line, mark)

    def toggle_breakpoint(self, line: int | None = None) -> None:
        self._breakpoints.toggle(line or self.position[0])

    @property
    def stop_lines(self) -> dict[int, int | None]:
        """Where each breakpoint really stops, if it does."""
        return {each.line: each.stop for each in self._breakpoints.placed}

    def set_stops(self, stops: Mapping[int, int | None]) -> None:
        self._breakpoints.set_stops(stops)
        self.margin.update()

    def _move_marks(self, moves: Mapping[int, int]) -> None:
        self._breakpoints.follow(moves)

    @property
    def next_line(self) -> int | None:
        return self.margin.next_line

    def set_next_line(self, line: int | None, is_last: bool = False) -> None:
        """`is_last` says that the program has ended there."""
        margin = self.margin
        if (line, is_last) != (margin.next_line, margin.has_ended):
            margin.arrow, margin.has_ended = self.cursor_at(line) if line else None, is_last
            self._mark()

    def set_problems(self, problems: Sequence[Problem]) -> None:
        self._problems = []
        for problem in problems:
            _, line, start, end = problem.extent
            text = self.cursor_at(line).block().text()
            start = max(start, len(text) - len(text.lstrip()))
            self._problems.append((self.cursor_at(line, start, max(start, end)), problem))
        self._mark()
        self.viewport().update()

    def problems_at(self, line: int) -> list[Problem]:
        return [problem for cursor, problem in self._problems if cursor.blockNumber() + 1 == line]

    def _on_move(self) -> None:
        if (line := self.textCursor().blockNumber()) != self._marked_line:
            self._marked_line = line
            self._mark()

    def _mark(self) -> None:
        look, selections = theme.current(), []
        ahead = look.hover if self.margin.has_ended else look.next_line
        for cursor, colour in ((self.textCursor(), look.cursor_line), (self.margin.arrow, ahead)):
            if cursor is not None:
                style = QTextCharFormat()
                style.setBackground(QColor(colour))
                style.setProperty(QTextFormat.Property.FullWidthSelection, True)
                selections.append(_selection(QTextCursor(cursor.block()), style))
        for cursor, problem in self._problems:
            style = QTextCharFormat()
            style.setUnderlineStyle(QTextCharFormat.UnderlineStyle.WaveUnderline)
            style.setUnderlineColor(QColor(look.of_severity(problem.severity)))
            selections.append(_selection(cursor, style))
        self.setExtraSelections(selections)
        self.margin.update()

    def restyle(self) -> None:
        self.colours.restyle()
        self._mark()

    def paintEvent(self, event: QPaintEvent) -> None:
        """A line's first problem is written after it."""
        super().paintEvent(event)
        first = {cursor.blockNumber(): problem for cursor, problem in reversed(self._problems)}
        if not first:
            return
        with QPainter(self.viewport()) as painter:
            font = theme.prose_font()
            font.setItalic(True)
            painter.setFont(font)
            for block, box in self.visible_lines():
                if problem := first.get(block.blockNumber()):
                    box.setLeft(box.left() + block.layout().lineAt(0).naturalTextWidth() + 24)
                    box.setRight(self.viewport().width() - 6)
                    box.setHeight(block.layout().lineAt(0).height())
                    elide = Qt.TextElideMode.ElideRight
                    text = painter.fontMetrics().elidedText(
                        problem.message, elide, int(box.width())
                    )
                    painter.setPen(QColor(theme.current().of_severity(problem.severity)))
                    painter.drawText(box, _ONE_LINE, text)

    def canInsertFromMimeData(self, source: QMimeData) -> bool:
        """A file that is dropped is for the window to open."""
        return source.hasText() and not source.hasUrls()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.margin.fit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.isReadOnly() or not lines.type_key(self, event):
            super().keyPressEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        """The menu is about the place that was clicked, or the selection if that is in it."""
        point = self.cursorRect().bottomLeft()
        if event.reason() == QContextMenuEvent.Reason.Mouse:
            point = self.viewport().mapFromGlobal(event.globalPos())
            clicked, own = self.cursorForPosition(point), self.textCursor()
            if not own.selectionStart() <= clicked.position() <= own.selectionEnd():
                self.setTextCursor(clicked)
        self.setFocus()
        if self.menu:
            self.menu.popup(self.viewport().mapToGlobal(point))


def _selection(cursor: QTextCursor, style: QTextCharFormat) -> QTextEdit.ExtraSelection:
    selection = QTextEdit.ExtraSelection()
    selection.cursor, selection.format = cursor, style
    return selection
