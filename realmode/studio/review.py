"""Keeps the editors' marks up to date: problems, hints, the next line, addresses and bytes."""

from __future__ import annotations

from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal

from realmode.language.problems import Checked, Problem
from realmode.language.summary import Summary, summarise
from realmode.studio.builder import Builder
from realmode.studio.editor.tabs import Tabs
from realmode.studio.runner import Runner

_PAUSE_MS = 100
_TYPING_MS = 2000  # for so long after a key, the view does not follow the program
_NOTHING = Summary(Path(), (), None, {}, {})


class Review(QObject):
    changed = Signal()

    def __init__(self, tabs: Tabs, builder: Builder, runner: Runner) -> None:
        super().__init__(tabs)
        self.problems: list[Problem] = []
        self._shows_bytes = False
        self._tabs = tabs
        self._builder = builder
        self._runner = runner
        self._summary = _NOTHING
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self._pause.timeout.connect(self._check)
        self._typing = QTimer(self, singleShot=True, interval=_TYPING_MS)
        tabs.typed.connect(self._typing.start)
        tabs.edited.connect(self._pause.start)
        tabs.currentChanged.connect(lambda: self._pause.start())
        tabs.breakpoints_changed.connect(self._mark_stops)
        tabs.shown.connect(lambda: setattr(tabs.page.assistant, "value_at", self._value_at))
        runner.built.connect(self._on_built)
        runner.remarked.connect(self.refresh)
        runner.arrived.connect(self._follow)
        runner.changed.connect(self._mark_next_line)

    def _check(self) -> None:
        tabs = self._tabs
        tabs.share()
        if tabs.count() and tabs.page.editor.text.strip():
            then = partial(self._on_reviewed, tabs.page.path)
            self._builder.ask(summarise, tabs.page.path, self._shows_bytes, then=then)
        else:
            self._take(_NOTHING)

    def _on_reviewed(self, path: Path, answer: tuple[Summary, str]) -> None:
        if page := self._tabs.page_of(path):
            page.editor.colours.set_dialect(answer[1])
        if not self._pause.isActive():  # or else it is about text that has changed since
            self._take(answer[0])

    def _take(self, summary: Summary) -> None:
        self._summary = summary
        if summary.symbols:
            self._tabs.workspace.builds[summary.main] = summary.symbols
        self.refresh()

    def _on_built(self, checked: Checked) -> None:
        self._typing.stop()
        self._take(Summary.of(checked, self._shows_bytes))
        if not checked.program:
            self._tabs.show_place(next(p.extent for p in checked.problems if p.severity == "error"))

    def show_bytes(self, is_on: bool) -> None:
        self._shows_bytes = is_on
        self._pause.start()
        self.refresh()

    def refresh(self) -> None:
        runner = self._runner
        said = [each._replace(extent=runner.as_edited(each.extent)) for each in runner.remarks]
        self.problems = [*self._summary.problems, *said]
        for page in self._tabs.pages:
            own = (each for each in self.problems if each.extent.path == page.path)
            page.editor.set_problems(
                [each for each in own if each.extent.line and each.severity != "note"]
            )
            listing = self._summary.listings.get(page.path, {})
            page.editor.margin.set_listing(listing if self._shows_bytes else None)
        self._mark_stops()
        self.changed.emit()

    def _mark_stops(self) -> None:
        """While the text is newer than its check, or has errors, they stay as they were."""
        for page in self._tabs.pages if not self._pause.isActive() else ():
            if (code := self._summary.code_lines.get(page.path)) is not None:
                page.editor.set_stops({
                    line: next((each for each in code if each >= line), None)
                    for line in page.editor.breakpoints
                })  # fmt: skip

    def _value_at(self, line: str, column: int) -> str | None:
        if (debugger := self._runner.still) is None:
            return None
        from realmode.debugger.pointing import describe

        return describe(debugger, line, column)

    def go_to_next_problem(self) -> None:
        page = self._tabs.page
        places = sorted(each.extent for each in self.problems if each.extent.line)
        later = [each for each in places if each[:2] > (page.path, page.editor.position[0])]
        if places:
            self._tabs.show_place((later or places)[0])
            self._tabs.page.assistant.explain()

    def _mark_next_line(self) -> None:
        debugger = self._runner.debugger
        if debugger and debugger.searching:
            return
        extent = self._runner.next_line()
        has_ended = bool(debugger and (debugger.timeline.ending or debugger.computer.batch.is_idle))
        for page in self._tabs.pages:
            is_here = extent is not None and extent.path == page.path
            page.editor.set_next_line(extent.line if extent and is_here else None, has_ended)

    def _follow(self) -> None:
        if not self._typing.isActive() and (extent := self._runner.next_line()):
            self._tabs.open(extent.path, remember=False).editor.reveal(extent.line)
