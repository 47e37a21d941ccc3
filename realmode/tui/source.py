"""The source, or the disassembly where there is none."""

from __future__ import annotations

import os
from itertools import islice

from rich.text import Text

from emu.memory import linear
from realmode.debugger import breakpoints
from realmode.debugger.breakpoints import Breakpoint
from realmode.debugger.code import DisassemblyRow, Line
from realmode.debugger.macros import Call
from realmode.debugger.session import Debugger
from realmode.tui.pane import FAINT, Pane, safe

_CURRENT, _BREAKPOINT = "bold #000000 on #55ff55", "bold #ffffff on #aa0000"
_COMMENT = r"""^(?:[^;'"]|'[^']*'|"[^"]*")*(?P<dim>;.*)"""  # a group's name is its style
_ROWS_AROUND = 100
_WIDE = 64  # columns, with room for the bytes of each instruction


class SourcePane(Pane):
    def __init__(self, debugger: Debugger) -> None:
        super().__init__(debugger)
        self.disassembles = False  # even where there is a source
        self.file: str | None = None
        self._listing: list[DisassemblyRow] = []
        self._here = 0
        self._line_here: Line | None = None

    def follow(self) -> None:
        frame = self.debugger.frames()[0]
        self._here = linear(frame.segment, frame.offset)
        self._line_here = self.debugger.code.line_at(self._here)
        self.show_address(frame.segment, frame.offset)
        strayed = None if self._line_here or self.disassembles else self.debugger.location()
        if strayed and strayed.file in self.debugger.code.files:
            self._line_here = strayed.file, strayed.line
            self.show_line(*self._line_here)

    def show_line(self, file: str, line: int) -> None:
        if file != self.file or not -1 <= line - 1 - self.top <= self.room:
            self.top = line - 4
        self.file, self.cursor = file, line - 1
        self.refresh()

    def show_call(self, call: Call) -> None:
        if (at := call.location) and at.file in self.debugger.code.files and not self.disassembles:
            self.show_line(at.file, at.line)
        elif frames := self.debugger.frames()[call.frame :]:
            self.show_address(frames[0].segment, frames[0].offset)

    def show_address(self, segment: int, offset: int) -> None:
        code = self.debugger.code
        line = code.line_at(linear(segment, offset))
        if line and line[0] in code.files and not self.disassembles:
            self.show_line(*line)
            return
        starts = [row.offset for row in self._listing if row.segment == segment]
        before = code.rows_before(segment, offset, _ROWS_AROUND)
        self._listing = [*before, *islice(code.rows_from(segment, offset), _ROWS_AROUND)]
        was_at = starts.index(offset) if offset in starts and not self.file else None
        self.top = len(before) - (self.room // 3 if was_at is None else was_at - self.top)
        self.file, self.cursor = None, len(before)
        self.refresh()

    def action_move(self, rows: int) -> None:
        super().action_move(rows)
        if not (self.file or self.debugger.searching):
            self.bring_into_view()
            self.show_address(*self._listing[self.cursor][:2])

    def at_cursor(self) -> Breakpoint:
        if self.file:
            return breakpoints.at_line(self.debugger.code, self.file, self.cursor + 1)
        row = self._listing[self.cursor]
        label = f"{row.segment:04X}:{row.offset:04X}"
        return breakpoints.at_address(self.debugger.code, row.address, label)

    def heading(self) -> str:
        return f"{os.path.basename(self.file)}:{self.cursor + 1}" if self.file else "Disassembly"

    def row_count(self) -> int:
        return len(self.debugger.code.files[self.file] if self.file else self._listing)

    def shows_cursor(self) -> bool:
        return True

    def row(self, index: int) -> Text:
        stops = [each for each in self.debugger.breakpoints if each.kind == "code" and each.is_on]
        if self.file:
            lines, line = self.debugger.code.files[self.file], (self.file, index + 1)
            label, text = f"{index + 1:{len(str(len(lines)))}}", safe(lines[index][:1000])
            is_here, has_stop = line == self._line_here, any(each.line == line for each in stops)
        else:
            row = self._listing[index]
            code = f" {row.data[:8].hex().upper():16}" if self.size.width >= _WIDE else ""
            label = f"{row.segment:04X}:{row.offset:04X}{code}"
            text, is_here = safe(row.text), row.address == self._here
            has_stop = any(row.address in each.addresses_in(self.computer.source) for each in stops)
        mark = ("●", _BREAKPOINT) if has_stop else " "
        if is_here:
            return Text.assemble(mark, label, "►", text, style=_CURRENT)
        text.highlight_regex(_COMMENT)
        return Text.assemble(mark, (label, FAINT), " ", text)
