"""The registers with their halves, and the flags by name."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from realmode.analysis.values import Base
from realmode.debugger import rows
from realmode.language.manual import FLAG_NAMES
from realmode.studio import theme
from realmode.studio.panes.grid import Cell, Grid, value_cell

if TYPE_CHECKING:
    from realmode.debugger.session import Debugger

_OTHERS = "si", "di", "", "bp", "sp", "ip", "ds", "es", "", "ss", "cs", ""
_FLAGS = "zf", "cf", "sf", "of", "pf", "af", "df", "if", "tf"
_SHORT_NAMES = FLAG_NAMES | {"af": "auxiliary", "if": "interrupt"}
_COLUMNS = 6  # each value spans some of them


def _wrapped(names: Sequence[str], across: int) -> list[list[str]]:
    return [
        [*names[at : at + across], *[""] * across][:across] for at in range(0, len(names), across)
    ]


class RegistersPane(Grid):
    _layout: Sequence[Sequence[str]] = ()

    def set_base(self, base: Base | None) -> None:
        """The sentence on the next instruction follows it."""
        self.base = self.runner.base = base
        self.runner.changed.emit()

    def shape(self, debugger: Debugger) -> tuple[int, Sequence[int]]:
        registers, is_binary = rows.registers(debugger), self.base == "binary"
        halves = {half.name: half for row in registers.values() for half in row.halves}
        self._rows = registers | halves | rows.flags(debugger)
        layout: list[list[str]] = []
        for row in registers.values():
            if names := [half.name for half in row.halves]:
                layout += [[row.name], names] if is_binary else [[row.name, *names]]
        in_use = [name for name in registers if name not in rows.USUAL_REGISTERS]
        others = _wrapped([*filter(None, _OTHERS)], 1) if is_binary else _wrapped(_OTHERS, 3)
        self._layout = [*layout, *others, [""], *_wrapped(_FLAGS, 2), *_wrapped(in_use, 1)]
        width = max(self.room, self.width_for(44 if is_binary and in_use else 30))
        return len(self._layout), [width // _COLUMNS] * _COLUMNS

    def spans(self, row: int) -> Sequence[int]:
        count = len(self._layout[row])
        return [_COLUMNS // count] * count

    def cell(self, debugger: Debugger, row: int, column: int) -> Cell:
        names = self._layout[row]
        if not (name := names[column * len(names) // _COLUMNS]):
            return Cell()
        _, value, is_changed, _ = self._rows[name]
        cell = value_cell(debugger, name.upper(), value, is_changed, self.base or "hexadecimal")
        cell = cell._replace(caption=cell.name, colour=theme.current().code["register"])
        if name in _FLAGS:
            return cell._replace(note=_SHORT_NAMES[name], is_faint=cell.text == "0")
        return cell._replace(is_changed=cell.is_changed and name != "ip")  # IP always changes
