"""The instructions in memory, with the next one marked. It needs no source."""

from __future__ import annotations

from itertools import islice
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import (
    QColor,
    QFocusEvent,
    QFontMetricsF,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QShowEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QAbstractScrollArea, QFrame, QLineEdit

from asm.sources import canonical
from realmode.errors import UsageError
from realmode.language.outline import Extent
from realmode.language.words import scan_line
from realmode.studio import theme
from realmode.studio.runner import Runner
from realmode.studio.widgets import having

if TYPE_CHECKING:
    from realmode.debugger.listing import Listed

_Key = Qt.Key
_MARGIN, _BYTES, _TEXT = 3, 14, 22  # columns
_WIDE = 80  # columns, with room for both the segment and the source
_ROWS_ABOVE = 2  # the place that it goes to
_WHEEL_STEP = 40  # eighths of a degree for a row, so three for a notch


class DisassemblyPane(QAbstractScrollArea):
    """Its scroll bar counts the offsets of one segment."""

    wants_breakpoint = Signal(str)  # at an address
    wants_place = Signal(object)

    def __init__(self, runner: Runner) -> None:
        super().__init__()
        having(self, accessibleName="Disassembly", frameShape=QFrame.Shape.NoFrame)
        self.address = QLineEdit(placeholderText="Go to: name, 100h, cs:ip")
        self.address.setAccessibleName("Address of code")
        self.address.returnPressed.connect(self._go_to_typed)
        self.controls = [self.address]
        self.lines: list[Listed | str] = []  # those in sight; a name has a line of its own
        self._runner = runner
        self._segment = self._cursor = self._wheel = 0
        self._start = 0  # the offset that it last scrolled to, which begins an instruction
        self._bar = having(self.verticalScrollBar(), maximum=0xFFFF, singleStep=2, pageStep=64)
        self._bar.valueChanged.connect(self.refresh)
        runner.arrived.connect(self._follow)
        runner.started.connect(self._start_anew)
        runner.changed.connect(self.refresh)

    @property
    def rows(self) -> list[Listed]:
        return [each for each in self.lines if not isinstance(each, str)]

    @property
    def row_height(self) -> float:
        return QFontMetricsF(theme.pane_font()).height() + 3

    @property
    def _room(self) -> int:
        return max(1, int(self.viewport().height() / self.row_height))

    def refresh(self) -> None:
        debugger = self._runner.debugger
        if not self.isVisible() or (debugger and debugger.searching):
            return
        self.lines = []
        if debugger:
            from realmode.debugger import listing

            rows = listing.rows_from(debugger, self._segment, self._bar.value(), self._start)
            for each in islice(rows, self._room + 1):
                self.lines += [f"{each.name}:", each] if each.name else [each]
        self.viewport().update()

    # Moving

    def _follow(self) -> None:
        if self.isVisible() and (debugger := self._runner.still):
            from realmode.debugger import listing

            self.go_to(*listing.next_place(debugger))

    def _go_to_typed(self) -> None:
        from realmode.debugger import listing

        if self._runner.still is None:
            raise UsageError("run the program first")
        self.go_to(*listing.find(self._runner.still, self.address.text()))
        self.setFocus()

    def go_to(self, segment: int, offset: int) -> None:
        """It scrolls only if the place is out of sight, or on the last line."""
        self._cursor = offset
        if not self._is_in_sight(segment, offset, spare=1):
            self._segment, self._start = segment, offset
            self._bar.setValue(self._moved(offset, -min(_ROWS_ABOVE, self._room // 4)))
        self.refresh()
        if not self._is_in_sight(segment, offset):  # what lies before it was read another way
            self._bar.setValue(offset)

    def _is_in_sight(self, segment: int, offset: int, spare: int = 0) -> bool:
        lines = self.lines[: self._room - spare]
        return any(not isinstance(it, str) and it.row[:2] == (segment, offset) for it in lines)

    def _moved(self, offset: int, rows: int) -> int:
        if not (rows and (debugger := self._runner.still)):
            return offset
        if rows > 0:
            return [*islice(debugger.code.rows_from(self._segment, offset), rows + 1)][-1].offset
        before = debugger.code.rows_before(self._segment, offset, -rows)
        return before[0].offset if before else offset

    def _move_cursor(self, rows: int) -> None:
        self._cursor = self._moved(self._cursor, rows)
        if not self._is_in_sight(self._segment, self._cursor):
            self._bar.setValue(self._moved(self._bar.value(), rows))
        if not self._is_in_sight(self._segment, self._cursor):
            self.go_to(self._segment, self._cursor)
        self.viewport().update()

    def wheelEvent(self, event: QWheelEvent) -> None:
        rows, self._wheel = divmod(self._wheel - event.angleDelta().y(), _WHEEL_STEP)
        self._bar.setValue(self._moved(self._bar.value(), rows))

    def showEvent(self, event: QShowEvent) -> None:
        self._start_anew()
        QTimer.singleShot(0, self, self._start_anew)  # and again once it has its size

    def _start_anew(self) -> None:
        self.lines = []
        self._follow()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.refresh()

    # Commands

    def event(self, event: QEvent) -> bool:
        """Here, the keys for a breakpoint and for running to the cursor mean this pane's cursor."""
        if event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent):
            event.setAccepted(event.key() in (_Key.Key_F2, _Key.Key_F4) and not event.modifiers())
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, page = event.key(), self._room - 1
        moves = {_Key.Key_Up: -1, _Key.Key_Down: 1, _Key.Key_PageUp: -page, _Key.Key_PageDown: page}
        chosen = next((each for each in self.rows if each.row.offset == self._cursor), None)
        if key in moves:
            self._move_cursor(moves[_Key(key)])
        elif key == _Key.Key_Home:
            self._follow()
        elif chosen and key == _Key.Key_F2:
            self.wants_breakpoint.emit(chosen.place)
        elif chosen and key == _Key.Key_F4:
            self._run_to(chosen)
        elif chosen and key in (_Key.Key_Return, _Key.Key_Enter):
            self._show_source(chosen)

    def _run_to(self, listed: Listed) -> None:
        from realmode.debugger.breakpoints import at_address

        self._runner.move(lambda it: it.run(at_address(it.code, listed.row.address, listed.place)))

    def _show_source(self, listed: Listed) -> None:
        if listed.line:
            self.wants_place.emit(Extent(canonical(listed.line[0]), listed.line[1], 0, 0))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        number = int(event.position().y() / self.row_height)
        if number >= len(self.lines) or isinstance(listed := self.lines[number], str):
            return
        self._cursor = listed.row.offset
        self.viewport().update()
        if event.position().x() < _MARGIN * _column_width():
            self.wants_breakpoint.emit(listed.place)
        elif event.type() == QEvent.Type.MouseButtonDblClick:
            self._show_source(listed)

    def focusInEvent(self, event: QFocusEvent) -> None:
        self._runner.by_instruction = True
        self.viewport().update()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self._runner.by_instruction = False
        self.viewport().update()

    # Drawing

    def paintEvent(self, event: QPaintEvent) -> None:
        look, view = theme.current(), self.viewport()
        with QPainter(view) as painter:
            if not self.lines:
                painter.setPen(QColor(look.muted))
                painter.drawText(
                    view.rect(), Qt.AlignmentFlag.AlignCenter, "F7 starts the program."
                )
            painter.setFont(theme.pane_font())
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for number, line in enumerate(self.lines):
                box = QRectF(0, number * self.row_height, view.width(), self.row_height)
                if isinstance(line, str):
                    _write(painter, box, _MARGIN, line, look.code["macro"])
                else:
                    self._draw_marks(painter, box, line)
                    self._draw_row(painter, box, line)

    def _draw_marks(self, painter: QPainter, box: QRectF, listed: Listed) -> None:
        look, size = theme.current(), box.height() / 3.5
        centre = QPointF(_MARGIN * _column_width() / 2, box.center().y())
        is_next = listed.is_next and not (self._runner.is_running and self._runner.is_busy)
        if is_next:
            painter.fillRect(box, QColor(look.next_line))
        painter.setPen(Qt.PenStyle.NoPen)
        if listed.breakpoint:
            painter.setBrush(QColor(look.error if listed.breakpoint.is_on else look.muted))
            painter.drawEllipse(centre, size, size)
        if is_next:
            painter.setBrush(QColor(look.go))
            corners = (-0.4, -1), (1.4, 0), (-0.4, 1)
            painter.drawPolygon([centre + QPointF(*each) * size for each in corners])
        if listed.row.offset == self._cursor and self.hasFocus():
            painter.setPen(QColor(look.accent))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRect(box.adjusted(0.5, 0.5, -0.5, -0.5))

    def _draw_row(self, painter: QPainter, box: QRectF, listed: Listed) -> None:
        look, row = theme.current(), listed.row
        is_crowded = box.width() < _WIDE * _column_width() and any(it.line for it in self.rows)
        place, data = f"{row.offset:04X}" if is_crowded else listed.place, row.data.hex().upper()
        data = data if len(data) < _BYTES else f"{data[: _BYTES - 2]}…"
        _write(painter, box, _MARGIN, f"{place} {data}", look.muted)
        column = _MARGIN + len(place) + 1 + _BYTES
        end = 0
        for word, start, role in scan_line(row.text, "masm")[0]:
            _write(painter, box, column + start, word, look.code.get(role, look.text))
            end = start + len(word)
        _write(painter, box, column + max(end + 2, _TEXT), listed.source, look.code["comment"])


def _column_width() -> float:
    return QFontMetricsF(theme.pane_font()).horizontalAdvance("0")


def _write(painter: QPainter, box: QRectF, column: int, text: str, colour: str) -> None:
    box = box.adjusted(column * _column_width(), 0, 0, 0)
    text = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, int(box.width()))
    painter.setPen(QColor(colour))
    painter.drawText(box, Qt.AlignmentFlag.AlignVCenter, text)
