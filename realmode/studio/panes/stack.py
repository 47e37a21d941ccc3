"""The calls, innermost first, each with its words on the stack. A call's words share a colour."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QModelIndex, Qt, Signal

from realmode.analysis.values import widest
from realmode.debugger import rows
from realmode.debugger.macros import Call
from realmode.debugger.stack import StackWord
from realmode.language.problems import extent_of
from realmode.studio import theme
from realmode.studio.panes.grid import Cell, Grid, place_cell

if TYPE_CHECKING:
    from realmode.debugger.session import Debugger

_ROLES = {"return": "instruction", "argument": "string", "local": "macro", "saved": "register"}


class StackPane(Grid):
    wants_place = Signal(object)
    empty_text = "The stack is empty."
    _rows: Sequence[Call | StackWord] = ()

    def shape(self, debugger: Debugger) -> tuple[int, Sequence[int]]:
        self._rows = rows.stack(debugger)
        widths = [self.width_for(7) + 2, self.width_for(widest(16, self.base or "hexadecimal"))]
        return len(self._rows), [*widths, max(self.room - sum(widths), self.width_for(14))]

    def spans(self, row: int) -> Sequence[int]:
        return () if isinstance(self._rows[row], StackWord) else [3]

    def cell(self, debugger: Debugger, row: int, column: int) -> Cell:
        word, regs, look = self._rows[row], debugger.computer.machine.regs, theme.current()
        if not isinstance(word, StackWord):
            return self._call_cell(word)
        offset = word.place.offset
        if column == 0:
            pointer = "SP" if offset == regs.sp else "BP" if offset == regs.bp else "  "
            return Cell(f"{offset:04X}", pointer, look.code["register"], is_faint=True)
        if column == 1:
            cell = place_cell(debugger, word.place, self.base or "hexadecimal", f"SS:{offset:04X}")
            return cell._replace(tint=look.marks[word.depth % len(look.marks)])
        colour = look.code[_ROLES[word.kind]] if word.kind in _ROLES else ""
        operand = "" if word.kind == "return" else word.operand
        return Cell(caption=f"{operand} {word.label}".strip(), colour=colour, is_prose=True)

    def _call_cell(self, call: Call) -> Cell:
        """A long name makes way for its file and line."""
        where = f"{Path(at.file).name}:{at.line}" if (at := call.location) else ""
        if at and call.name == Path(at.file).name:  # code that has no label
            where = f"line {at.line}"
        room, look = max(self.room - self.width_for(len(where)), self.room // 2), theme.current()
        name = self.fontMetrics().elidedText(call.name, Qt.TextElideMode.ElideRight, room)
        cell = Cell(caption=name, colour=look.accent, note=where, tint=look.window)
        return cell._replace(tip=f"{call.name} {where}")

    def activate(self, index: QModelIndex) -> None:
        call = self._rows[index.row()]
        if not isinstance(call, StackWord) and call.location:
            self.wants_place.emit(self.runner.as_edited(extent_of(call.location)))
