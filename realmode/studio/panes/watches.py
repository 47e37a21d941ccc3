"""The user's own expressions, each with its format, and a mark if a change stops the run."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QModelIndex, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QMenu

from realmode.analysis.values import Base
from realmode.debugger.polling import SLOW
from realmode.debugger.watches import Watch
from realmode.errors import UsageError
from realmode.studio import theme
from realmode.studio.breakpoints import Breakpoints, WatchEntry
from realmode.studio.groups import bring_to_front
from realmode.studio.panes.grid import BASE_NAMES, Cell, Grid
from realmode.studio.runner import Runner

if TYPE_CHECKING:
    from realmode.debugger.session import Debugger

_STOP, _EXPRESSION, _VALUE, _FORMAT = range(4)
_FORMATS: dict[Base | None, str] = dict([(None, "Auto"), *BASE_NAMES.items()])
_NEW = "Add a watch…"
_EXAMPLES = (
    "A name, a register or an expression, such as score, al or table[si]. [si],8 shows eight."
)


class WatchesPane(Grid):
    """The last row is for a new one. The rows are there before a run too."""

    def __init__(self, runner: Runner, breakpoints: Breakpoints) -> None:
        super().__init__(runner, "Watches")
        self._breakpoints = breakpoints
        breakpoints.passed.connect(self.refresh)

    def idle_shape(self) -> tuple[int, Sequence[int]]:
        watches = self._breakpoints.watches
        longest = max(len(text) for text in (_NEW, *(each.text for each in watches)))
        first, last = self.width_for(2), self.width_for(10)
        name = min(self.width_for(longest), self.room // 3)
        return len(watches) + 1, [first, name, max(self.room - first - name - last, last), last]

    def shape(self, debugger: Debugger) -> tuple[int, Sequence[int]]:
        return self.idle_shape()

    def idle_cell(self, row: int, column: int) -> Cell:
        watches, look = self._breakpoints.watches, theme.current()
        if row >= len(watches):
            new = Cell(note=_NEW, is_typed=True, tip=_EXAMPLES)
            return new if column == _EXPRESSION else Cell()
        entry = watches[row]
        watch = self._parsed(entry)
        if column == _STOP:
            colour = look.error if entry.stops else ""
            return Cell(
                caption="●" if entry.stops else "○", colour=colour, tip="Stop when it changes"
            )
        if column == _EXPRESSION:
            return Cell(str(watch._replace(base=None)), is_typed=True)
        if column == _FORMAT:
            return Cell(caption=f"{_FORMATS[watch.base]} ▾", is_prose=True, tip="Its format")
        return Cell()

    def cell(self, debugger: Debugger, row: int, column: int) -> Cell:
        breakpoints = self._breakpoints
        if column != _VALUE or row >= len(breakpoints.watches):
            return self.idle_cell(row, column)
        entry, computer, error_colour = (
            breakpoints.watches[row],
            debugger.computer,
            theme.current().error,
        )
        try:
            watch = Watch.parse(entry.text)
            value = watch.evaluate(computer, debugger.slots())
        except UsageError as error:
            return Cell(caption=str(error), colour=error_colour, is_prose=True)
        if refusal := breakpoints.refusals.get(entry):
            return Cell(caption=f"It cannot stop: {refusal}", colour=error_colour, is_prose=True)
        text, stop = watch.show(computer, value), breakpoints.granted.get(entry)
        is_slow = stop and stop.value and stop.value.is_polled
        cell = Cell(text, note="slows the run" if is_slow else "", tip=SLOW if is_slow else text)
        if not (what := value.place if value.is_stored else value.name):
            return cell
        is_changed = debugger.has_changed(what) and not debugger.moving
        return cell._replace(
            name=watch.expression, value=value, base=watch.base, is_changed=is_changed
        )

    def _parsed(self, entry: WatchEntry) -> Watch:
        try:
            return Watch.parse(entry.text)
        except UsageError:
            return Watch(entry.text)

    def change(self, index: QModelIndex, cell: Cell, typed: str) -> None:
        if index.column() == _VALUE:
            super().change(index, cell, typed)
            return
        watches = self._breakpoints.watches
        old = watches[index.row()] if index.row() < len(watches) else WatchEntry("")
        new = self._parsed(WatchEntry(typed))
        text = str(new._replace(base=new.base or self._parsed(old).base))
        self._breakpoints.set_watch(index.row(), old._replace(text=text) if typed.strip() else None)
        if not old.text:
            self.setCurrentIndex(self.model().index(len(watches), _EXPRESSION))

    def add(self, text: str) -> None:
        self._breakpoints.watch(text)
        bring_to_front(self, focus=False)

    def begin_new(self) -> None:
        self.setCurrentIndex(self.model().index(len(self._breakpoints.watches), _EXPRESSION))
        self.edit_current()

    def activate(self, index: QModelIndex) -> None:
        if index.row() == len(self._breakpoints.watches):
            self.begin_new()
        elif index.column() == _STOP:
            self._toggle_stop(index.row())
        elif index.column() == _FORMAT:
            menu = self.new_menu()
            self._add_formats(menu, index.row())
            menu.popup(self.viewport().mapToGlobal(self.visualRect(index).bottomLeft()))

    def fill_menu(self, menu: QMenu, index: QModelIndex) -> None:
        if 0 <= (row := index.row()) < len(self._breakpoints.watches):
            stop = menu.addAction("&Stop when it changes", partial(self._toggle_stop, row))
            stop.setCheckable(True)
            stop.setChecked(self._breakpoints.watches[row].stops)
            self._add_formats(menu.addMenu("&Format"), row)
            menu.addAction("&Remove\tDel", partial(self._breakpoints.set_watch, row, None))

    def _toggle_stop(self, row: int) -> None:
        entry = self._breakpoints.watches[row]
        self._breakpoints.set_watch(row, entry._replace(stops=not entry.stops))

    def _add_formats(self, menu: QMenu, row: int) -> None:
        entry = self._breakpoints.watches[row]
        for base, name in _FORMATS.items():
            new = entry._replace(text=str(self._parsed(entry)._replace(base=base)))
            menu.addAction(name, partial(self._breakpoints.set_watch, row, new))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        is_removal = event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace)
        if is_removal and self.currentIndex().isValid():
            self._breakpoints.set_watch(self.currentIndex().row(), None)
        else:
            super().keyPressEvent(event)
