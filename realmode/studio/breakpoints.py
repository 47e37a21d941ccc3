"""The user's breakpoints and watches. They outlive a run, and the tab that they were set in."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from PySide6.QtCore import QObject, Signal

from realmode.debugger import breakpoints, commands
from realmode.debugger.breakpoints import Breakpoint
from realmode.debugger.session import Debugger
from realmode.debugger.watches import Watch
from realmode.errors import UsageError
from realmode.studio.editor.marks import BreakMark
from realmode.studio.editor.page import Page
from realmode.studio.editor.tabs import Tabs
from realmode.studio.runner import Runner


class SourceLine(NamedTuple):
    path: Path
    line: int


Where = SourceLine | str  # a string is whatever the command `break` takes


class WatchEntry(NamedTuple):
    text: str  # with its format
    stops: bool = False  # when the value changes


class Breakpoints(QObject):
    """An open file's breakpoints are its editor's, which keeps them with their lines."""

    changed = Signal()  # what the user has set
    passed = Signal()  # and the debugger, if there is one, has had it

    def __init__(self, tabs: Tabs, runner: Runner) -> None:
        super().__init__(tabs)
        self.marks: dict[Where, BreakMark] = {}
        self.watches: list[WatchEntry] = []
        self.pins: frozenset[str] = frozenset()  # the variables that are listed first
        self.granted: dict[Where | WatchEntry, Breakpoint] = {}
        self.refusals: dict[Where | WatchEntry, str] = {}  # why the others can never stop
        self._tabs, self._runner = tabs, runner
        self._paths: WeakKeyDictionary[Page, Path] = WeakKeyDictionary()  # when last read
        self._is_overdue = False  # the debugger was searching at the last change
        tabs.edited.connect(self._read_editors)
        tabs.breakpoints_changed.connect(self._read_editors)
        runner.started.connect(self._pass_on)
        runner.loaded.connect(self._pass_on)
        runner.arrived.connect(lambda: self._pass_on() if self._is_overdue else None)

    def set(self, where: Where, mark: BreakMark | None) -> None:
        if isinstance(where, SourceLine) and (page := self._tabs.page_of(where.path)):
            page.editor.set_breakpoint(where.line, mark)
            return
        if mark:
            self.marks[where] = mark
        else:
            self.marks.pop(where, None)
        self._announce()

    def toggle_at(self, text: str) -> None:
        self.set(text, None if text in self.marks else BreakMark())

    def clear(self) -> None:
        for where in [*self.marks]:
            self.set(where, None)

    def stop_line(self, where: SourceLine) -> int | None:
        """Where it really stops, as far as is known."""
        page = self._tabs.page_of(where.path)
        return page.editor.stop_lines.get(where.line, where.line) if page else where.line

    def set_watch(self, index: int, entry: WatchEntry | None) -> None:
        """The index after the last adds one."""
        self.watches[index : index + 1] = [entry] if entry else []
        self._announce()

    def watch(self, text: str) -> None:
        if text not in (each.text for each in self.watches):
            self.set_watch(len(self.watches), WatchEntry(text))

    def toggle_pin(self, name: str) -> None:
        self.pins ^= {name}
        self.changed.emit()

    def save(self) -> dict[str, Any]:
        def plain(where: Where) -> list[object]:
            return [where, 0] if isinstance(where, str) else [str(where.path), where.line]

        return {
            "breakpoints": [[*plain(where), *mark] for where, mark in self.marks.items()],
            "watches": [[*each] for each in self.watches],
            "pins": [[name] for name in sorted(self.pins)],
        }

    def restore(self, data: object) -> None:
        """What is malformed is left out."""
        self.clear()
        self.watches = [WatchEntry(*each) for each in _rows(data, "watches", str, bool)]
        self.pins = frozenset(name for (name,) in _rows(data, "pins", str))
        for text, line, *mark in _rows(data, "breakpoints", str, int, str, bool):
            self.set(SourceLine(Path(text), line) if line > 0 else text, BreakMark(*mark))
        self._announce()

    def _read_editors(self) -> None:
        pages = self._tabs.pages
        for page in pages:
            if page not in self._paths:
                self._give_marks(page)
        replaced = {path for page in pages for path in (page.path, self._paths[page])}
        self._paths.update((page, page.path) for page in pages)
        marks = {
            where: mark
            for where, mark in self.marks.items()
            if isinstance(where, str) or (where.path not in replaced and where.path.exists())
        }
        for page in pages:
            own = page.editor.breakpoints.items()
            marks |= {SourceLine(page.path, line): mark for line, mark in own}
        if marks != self.marks:
            self.marks = marks
            self._announce()

    def _give_marks(self, page: Page) -> None:
        self._paths[page] = page.path
        for where, mark in [*self.marks.items()]:
            if isinstance(where, SourceLine) and where.path == page.path:
                page.editor.set_breakpoint(min(where.line, page.editor.blockCount()), mark)

    def _announce(self) -> None:
        self._pass_on()
        self.changed.emit()

    def _pass_on(self) -> None:
        debugger = self._runner.debugger
        self._is_overdue = bool(debugger and debugger.searching)
        if not self._is_overdue:
            self.granted, self.refusals = {}, {}
        if debugger and not self._is_overdue:
            for wish in (*self.marks, *(each for each in self.watches if each.stops)):
                try:
                    self.granted[wish] = self._grant(debugger, wish)
                except UsageError as error:
                    self.refusals[wish] = str(error)
            debugger.breakpoints = [*self.granted.values()]
        self.passed.emit()

    def _grant(self, debugger: Debugger, wish: Where | WatchEntry) -> Breakpoint:
        computer, code = debugger.computer, debugger.code
        if isinstance(wish, WatchEntry):
            return breakpoints.on_value(computer, Watch.parse(wish.text))
        if isinstance(wish, str):
            found = commands.parse_breakpoint(debugger, wish)
        else:
            found = breakpoints.at_line(code, *self._as_built(debugger, wish))
        condition, is_on = self.marks[wish]
        return breakpoints.with_any_condition(computer, found, condition)._replace(is_on=is_on)

    def _as_built(self, debugger: Debugger, where: SourceLine) -> tuple[str, int]:
        if built := self._runner.as_built(*where):
            return built
        try:
            return debugger.code.find_file(str(where.path)), where.line
        except UsageError:
            raise UsageError("its file is no part of this program") from None


def _rows(data: object, key: str, *types: type) -> Iterator[list[Any]]:
    rows = data.get(key) if isinstance(data, dict) else None
    for row in rows if isinstance(rows, list) else ():
        if isinstance(row, list) and tuple(map(type, row)) == types:
            yield row
