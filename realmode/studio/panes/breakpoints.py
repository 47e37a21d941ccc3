"""Every breakpoint, with its condition, and what keeps it from stopping as it was meant to."""

from __future__ import annotations

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor, QContextMenuEvent, QKeyEvent, QPaintEvent, QShowEvent
from PySide6.QtWidgets import QInputDialog, QListWidget, QListWidgetItem, QMenu

from realmode.language.outline import Extent
from realmode.studio import theme
from realmode.studio.breakpoints import Breakpoints, SourceLine, Where
from realmode.studio.editor.marks import BreakMark
from realmode.studio.groups import offer, set_note
from realmode.studio.panes.grid import say_why_empty
from realmode.studio.runner import Runner
from realmode.studio.widgets import IconButton, having

_ON, _OFF = Qt.CheckState.Checked, Qt.CheckState.Unchecked


class BreakpointsPane(QListWidget):
    wants_place = Signal(object)

    def __init__(self, runner: Runner, breakpoints: Breakpoints) -> None:
        super().__init__()
        having(self, wordWrap=True, accessibleName="Breakpoints")
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.setTextElideMode(Qt.TextElideMode.ElideNone)
        self.controls = [IconButton("add", "Break at a name, an address or an INT", self.ask_where)]
        self._runner, self._breakpoints = runner, breakpoints
        self._listed: list[Where] = []
        self._had_any = False
        self.itemChanged.connect(self._on_tick)
        self.itemClicked.connect(self._go)
        self.itemDoubleClicked.connect(self._edit_current)
        breakpoints.passed.connect(self.refresh)
        runner.arrived.connect(self.refresh)

    def refresh(self) -> None:
        marks = self._breakpoints.marks
        if marks and not self._had_any:
            offer(self)
        self._had_any = bool(marks)
        self._listed = sorted(marks, key=lambda where: (isinstance(where, str), where))
        set_note(self, "!" if any(map(self._flaw, marks)) else "")
        if not self.isVisible():
            return
        self.blockSignals(True)
        while self.count() > len(marks):
            self.takeItem(self.count() - 1)
        for row, where in enumerate(self._listed):
            flaw, obstacle = self._flaw(where), self._obstacle(where)
            item, (condition, is_on) = self.item(row) or QListWidgetItem(self), marks[where]
            text = self._name(where) + (f" if {condition}" if condition else "")
            item.setText(f"{text}\n{flaw or obstacle}".strip())
            item.setCheckState(_ON if is_on else _OFF)
            look = theme.current()
            item.setForeground(
                QColor(look.error if flaw else look.muted if obstacle else look.text)
            )
        self.blockSignals(False)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self.count():
            say_why_empty(self.viewport(), "Click in the margin, or press F2, to set a breakpoint.")

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def _name(self, where: Where) -> str:
        if isinstance(where, str):
            return where
        return f"{where.path.name}:{self._breakpoints.stop_line(where) or where.line}"

    def _obstacle(self, where: Where) -> str:
        breakpoints = self._breakpoints
        if refusal := breakpoints.refusals.get(where):
            return f"It cannot stop: {refusal}"
        if isinstance(where, SourceLine) and breakpoints.stop_line(where) is None:
            return "It cannot stop: there is no code at this line or after it"
        return ""

    def _flaw(self, where: Where) -> str:
        granted = self._breakpoints.granted.get(where)
        flaw = granted.flaw() if granted and self._runner.still else ""
        return f"The condition is broken: {flaw}" if flaw else ""

    @property
    def _current(self) -> Where | None:
        return self._listed[self.currentRow()] if self.currentRow() >= 0 else None

    def _on_tick(self, item: QListWidgetItem) -> None:
        where = self._listed[self.row(item)]
        mark = self._breakpoints.marks[where]
        self._breakpoints.set(where, mark._replace(is_on=item.checkState() == _ON))

    def _go(self) -> None:
        """The list keeps the focus, so that Delete removes a breakpoint and not the code."""
        if isinstance(where := self._current, SourceLine):
            line = self._breakpoints.stop_line(where) or where.line
            self.wants_place.emit(Extent(where.path, line, 0, 0))
            self.setFocus()

    def _edit_current(self) -> None:
        if where := self._current:
            self.ask_for_condition(where)

    def _remove_current(self) -> None:
        if where := self._current:
            self._breakpoints.set(where, None)

    def ask_for_condition(self, where: Where) -> None:
        """It sets the breakpoint if there is none. A mistake is said, and can be mended at once."""
        mark = self._breakpoints.marks.get(where, BreakMark())
        question = f"Stop at {self._name(where)} only if this holds, as in cx == 3 and [lives] < 2:"
        fault = ""
        while True:
            text, is_given = QInputDialog.getText(
                self.window(), "Condition", f"{fault}{question}", text=mark.condition
            )
            if not is_given:
                return
            self._breakpoints.set(where, mark := mark._replace(condition=text.strip()))
            if not (fault := self._flaw(where)):
                return
            fault += "\n"

    def ask_where(self) -> None:
        question = "Stop at a label, an address or an interrupt, such as start, cs:134h or int 21h:"
        text, is_given = QInputDialog.getText(self.window(), "Breakpoint", question)
        if is_given and text.strip():
            self._breakpoints.set(text.strip(), BreakMark())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            self._remove_current()
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._go()
        else:
            super().keyPressEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        if self._current:
            menu.addAction("&Go there\tEnter", self._go)
            menu.addAction("&Condition…", self._edit_current)
            menu.addAction("&Remove\tDel", self._remove_current)
        menu.addAction("Remove &all", self._breakpoints.clear)
        menu.popup(event.globalPos())
