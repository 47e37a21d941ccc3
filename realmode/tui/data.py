"""The panes of registers, calls, stack, variables and memory. What has just changed is marked."""

from __future__ import annotations

from dataclasses import dataclass

from rich.text import Text
from textual.message import Message

from emu.memory import linear
from realmode.analysis import values
from realmode.analysis.callstack import Frame
from realmode.debugger import commands, rows
from realmode.debugger.macros import Call
from realmode.debugger.places import Place, peek, scalar
from realmode.debugger.session import Debugger
from realmode.errors import UsageError
from realmode.tui.pane import CHANGED, FAINT, Pane, safe
from video.cp437 import to_text

_ACROSS, _OVERVIEW_ROWS = 4, 4  # of registers
_FLAGS = ("cf", "zf", "sf", "of", "pf", "af", "if", "df")
_LONGEST_NAME = 14
_WIDE_STACK = 32  # columns, with room for the offsets
_BASE_WIDTHS: dict[values.Base, int] = {
    "hexadecimal": 4, "unsigned": 6, "signed": 6, "characters": 5, "binary": 0,
}  # fmt: skip


def _marked(text: str, changed: bool) -> tuple[str, str]:
    return text, CHANGED if changed else ""


@dataclass
class Suggestion(Message):
    """The start of a command, for the user to finish."""

    text: str


class RegistersPane(Pane):
    """All in hexadecimal, and below that each with its halves in every base."""

    def heading(self) -> str:
        return "Registers" if self.has_focus else "Registers (F6: halves, bases)"

    def _in_detail(self) -> list[rows.RegisterRow]:
        wholes = rows.registers(self.debugger).values()
        return [each for whole in wholes for each in (whole, *whole.halves)]

    def row_count(self) -> int:
        return _OVERVIEW_ROWS + (1 + len(self._in_detail()) if self.has_focus else 0)

    def row(self, index: int) -> Text:
        if index < _OVERVIEW_ROWS:
            return self._overview(index)
        if index == _OVERVIEW_ROWS:
            return Text("     hex unsign signed  char binary", FAINT)
        name, value, is_changed, _ = self._in_detail()[index - _OVERVIEW_ROWS - 1]
        shown = " ".join(
            f"{values.digits(value.number, value.bits, base):>{width}}"
            for base, width in _BASE_WIDTHS.items()
        )
        return Text.assemble((f" {name.upper()} ", FAINT), _marked(shown, is_changed))

    def _overview(self, index: int) -> Text:
        text = Text()
        for name in rows.USUAL_REGISTERS[index * _ACROSS :][:_ACROSS]:
            row = rows.register(self.debugger, name)
            text.append(f" {name.upper()} ", FAINT)
            text.append(*_marked(f"{row.value.number:04X}", row.is_changed))
        for name in _FLAGS if index == _OVERVIEW_ROWS - 1 else ():
            row = rows.register(self.debugger, name)
            text.append(f" {name[0]}", FAINT)
            text.append(*_marked(str(row.value.number), row.is_changed))
        return text

    def action_choose(self) -> None:
        if (index := self.cursor - _OVERVIEW_ROWS - 1) >= 0:
            self.post_message(Suggestion(f"{self._in_detail()[index].name} = "))


class CallsPane(Pane):
    @dataclass
    class Chosen(Message):
        call: Call

    def __init__(self, debugger: Debugger) -> None:
        super().__init__(debugger)
        self._calls: list[Call] = []
        self._frames: list[Frame] = []

    def follow(self) -> None:
        self._calls, self._frames, self.cursor = self.debugger.calls(), self.debugger.frames(), 0

    def heading(self) -> str:
        return "Calls"

    def row_count(self) -> int:
        return len(self._calls)

    def row(self, index: int) -> Text:
        name, location, frame = self._calls[index]
        where = location.line if location else f"{self._frames[frame].offset:04X}h"
        return Text.assemble(" ", safe(name), (f":{where}", FAINT))

    def action_choose(self) -> None:
        self.post_message(self.Chosen(self._calls[self.cursor]))


class StackPane(Pane):
    def follow(self) -> None:
        self._words = self.debugger.stack.words(self.debugger.frames())

    def adopt(self, debugger: Debugger) -> None:
        super().adopt(debugger)
        self.follow()

    def heading(self) -> str:
        return "Stack"

    def row_count(self) -> int:
        return len(self._words)

    def row(self, index: int) -> Text:
        place, label = self._words[index].place, self._words[index].text
        word = place.read(self.computer)[::-1].hex().upper()
        offset = f" {place.offset:04X} " if self.size.width >= _WIDE_STACK else " "
        shown = _marked(word, self.debugger.has_changed(place))
        return Text.assemble((offset, FAINT), shown, " ", safe(label, FAINT))


class VariablesPane(Pane):
    """The user's own expressions, then the procedure's parameters and locals, then the rest."""

    def __init__(self, debugger: Debugger) -> None:
        self.expressions: list[str] = []
        super().__init__(debugger)

    def adopt(self, debugger: Debugger) -> None:
        super().adopt(debugger)
        self.remember()
        self.follow()

    def remember(self) -> None:
        self._shown_before = {text: self._value(text) for text in self.expressions}

    def follow(self) -> None:
        """Scroll to the first variable that changed, unless the user's own rows would go."""
        self._named = named = rows.variables(self.debugger)
        self._width = min(_LONGEST_NAME, max((len(row.name) for row in named), default=0))
        changed = (n for n, row in enumerate(named) if self.debugger.has_changed(row.place))
        if not (self.has_focus or self.expressions):
            self.cursor = next(changed, 0 if named and named[0].is_local else self.cursor)

    def _value(self, text: str) -> str:
        try:
            return commands.show(self.debugger, text)
        except UsageError as error:
            return f"({error})"

    def heading(self) -> str:
        return "Variables"

    def row_count(self) -> int:
        return len(self.expressions) + len(self._named)

    def _label(self, index: int) -> str:
        own = len(self.expressions)
        return self.expressions[index] if index < own else self._named[index - own].name

    def row(self, index: int) -> Text:
        name = self._label(index)
        if index < len(self.expressions):
            value = self._value(name)
            changed = value != self._shown_before.get(name, value)
        else:
            place = self._named[index - len(self.expressions)].place
            value, changed = place.show(self.computer), self.debugger.has_changed(place)
        label = safe(f" {name:{self._width}} ", FAINT)
        return Text.assemble(label, safe(value, CHANGED if changed else ""))

    def action_choose(self) -> None:
        if self.row_count():
            self.post_message(Suggestion(f"{self._label(self.cursor)} = "))

    def key_delete(self) -> None:
        del self.expressions[self.cursor : self.cursor + 1]
        self.refresh()


class MemoryPane(Pane):
    """One segment. The rows are laid so that one starts at the place that was asked for."""

    def adopt(self, debugger: Debugger) -> None:
        super().adopt(debugger)
        source = self.computer.source
        first = Place.of(source.variables[0], source) if source.variables else None
        self._segment, self._offset = first[:2] if first else (self.computer.machine.regs.ds, 0x100)
        self._per_row = 0

    def show_place(self, place: Place) -> None:
        self._segment, self._offset, self._per_row = place.segment, place.offset, 0
        self.refresh()

    def bring_into_view(self) -> None:
        per_row = 16 if self.size.width >= 76 else 8
        if per_row != self._per_row:
            self._per_row, self.cursor = per_row, self._offset // per_row
            self.top = self.cursor
        self.cursor = max(0, min(self.cursor, self.row_count() - 1))
        self.top = max(0, min(self.top, self.cursor), self.cursor - self.room + 1)

    def _start(self, index: int) -> int:
        return index * self._per_row + self._offset % self._per_row

    def heading(self) -> str:
        name = self.computer.source.name_of(linear(self._segment, self._start(self.top)))
        return f"Memory at {name}" if name else "Memory"

    def row_count(self) -> int:
        return 0x10000 // self._per_row

    def row(self, index: int) -> Text:
        offset = self._start(index)
        address = linear(self._segment, offset)
        data = peek(self.computer, address, self._per_row)
        text = Text.assemble((f" {self._segment:04X}:{offset:04X}", FAINT))
        for at, byte in enumerate(data, offset):
            changed = self.debugger.has_changed(Place(self._segment, at & 0xFFFF, scalar("byte")))
            text.append(" ").append(*_marked(f"{byte:02X}", changed))
        return text.append(" " + to_text(data))

    def action_choose(self) -> None:
        place = f"{self._segment:04X}:{self._start(self.cursor):04X}"
        self.post_message(Suggestion(f"byte ptr {place} = "))
