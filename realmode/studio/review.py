"""Keeps the editors' marks up to date: problems, hints, the next line, addresses and bytes."""

from __future__ import annotations

from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal

from asm.program import Assembly
from asm.sources import canonical
from realmode.analysis.sourcemap import SourceMap, outermost
from realmode.language import worker
from realmode.language.outline import Extent
from realmode.language.problems import Checked, Problem, extent_of
from realmode.studio.builder import Builder
from realmode.studio.editor.tabs import Tabs
from realmode.studio.runner import Runner

_PAUSE_MS = 100
_TYPING_MS = 2000  # for so long after a key, the view does not follow the program
_BYTES_SHOWN = 6


def listing(assembly: Assembly, path: Path) -> dict[int, str]:
    """Each line's offset and first bytes."""
    lines: dict[int, tuple[int, bytes]] = {}
    files = {file for file, _ in assembly.sources if canonical(file) == path}
    for span in assembly.spans:
        if (where := outermost(span.location)).file in files:
            offset, data = lines.get(where.line, (span.offset, b""))
            lines[where.line] = offset, (data + span.data)[: _BYTES_SHOWN + 1]
    return {line: f"{offset:04X} {_first_bytes(data)}" for line, (offset, data) in lines.items()}


def _first_bytes(data: bytes) -> str:
    digits = data[:_BYTES_SHOWN].hex().upper()
    return f"{digits}…" if len(data) > _BYTES_SHOWN else digits


class Review(QObject):
    changed = Signal()

    def __init__(self, tabs: Tabs, builder: Builder, runner: Runner) -> None:
        super().__init__(tabs)
        self.problems: list[Problem] = []
        self._shows_bytes = False
        self._tabs = tabs
        self._builder = builder
        self._runner = runner
        self._checked: Checked | None = None
        self._source = SourceMap()
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self._pause.timeout.connect(self._check)
        self._typing = QTimer(self, singleShot=True, interval=_TYPING_MS)
        tabs.typed.connect(self._typing.start)
        tabs.edited.connect(self._pause.start)
        tabs.currentChanged.connect(lambda: self._pause.start())
        tabs.breakpoints_changed.connect(self._mark_stops)
        runner.built.connect(self._on_built)
        runner.remarked.connect(self.refresh)
        runner.arrived.connect(self._follow)
        runner.changed.connect(self._mark_next_line)

    @property
    def assembly(self) -> Assembly | None:
        """Of the text that was checked last, unless it has errors."""
        return self._checked.assembly if self._checked else None

    def _check(self) -> None:
        tabs = self._tabs
        tabs.share()
        if tabs.count() and tabs.page.editor.text.strip():
            self._builder.ask(
                worker.review, tabs.page.path, then=partial(self._on_reviewed, tabs.page.path)
            )
        else:
            self._checked, self._source = None, SourceMap()
            self.refresh()

    def _on_reviewed(self, path: Path, answer: tuple[Checked, str]) -> None:
        if page := self._tabs.page_of(path):
            page.editor.colours.set_dialect(answer[1])
        if not self._pause.isActive():  # or else it is about text that has changed since
            self._take(answer[0])

    def _take(self, checked: Checked) -> None:
        self._checked, self._source = checked, SourceMap(checked.assembly)
        if checked.assembly:
            self._tabs.workspace.builds[checked.main] = checked.assembly
        self.refresh()

    def _on_built(self, checked: Checked) -> None:
        self._typing.stop()
        self._take(checked)
        if not checked.program:
            self._tabs.show_place(next(p.extent for p in checked.problems if p.severity == "error"))

    def show_bytes(self, is_on: bool) -> None:
        self._shows_bytes = is_on
        self.refresh()

    def refresh(self) -> None:
        runner, checked = self._runner, self._checked
        said = [each._replace(extent=runner.as_edited(each.extent)) for each in runner.remarks]
        self.problems = [*(checked.problems if checked else ()), *said]
        assembly = self.assembly
        for page in self._tabs.pages:
            own = (each for each in self.problems if each.extent.path == page.path)
            page.editor.set_problems(
                [each for each in own if each.extent.line and each.severity != "note"]
            )
            lines = listing(assembly, page.path) if assembly and self._shows_bytes else {}
            page.editor.margin.set_listing(lines if self._shows_bytes else None)
        self._mark_stops()
        self.changed.emit()

    def _mark_stops(self) -> None:
        """While the text is newer than its check, or has errors, they stay as they were."""
        assembly = self.assembly
        for file, _ in assembly.sources if assembly and not self._pause.isActive() else ():
            page = self._tabs.page_of(canonical(file))
            if page and page.editor.breakpoints:
                code = self._source.lines.get(file, {})
                page.editor.set_stops({
                    line: min((each for each in code if each >= line), default=None)
                    for line in page.editor.breakpoints
                })  # fmt: skip

    def go_to_next_problem(self) -> None:
        page = self._tabs.page
        places = sorted(each.extent for each in self.problems if each.extent.line)
        later = [each for each in places if each[:2] > (page.path, page.editor.position[0])]
        if places:
            self._tabs.show_place((later or places)[0])
            self._tabs.page.assistant.explain()

    def _next_line(self) -> Extent | None:
        runner, debugger = self._runner, self._runner.debugger
        is_at_full_speed = runner.is_running and not runner.lines_per_second
        location = debugger.location() if debugger and not is_at_full_speed else None
        return runner.as_edited(extent_of(location)) if location else None

    def _mark_next_line(self) -> None:
        debugger = self._runner.debugger
        if debugger and debugger.searching:
            return
        extent, has_ended = self._next_line(), bool(debugger and debugger.timeline.ending)
        for page in self._tabs.pages:
            is_here = extent is not None and extent.path == page.path
            page.editor.set_next_line(extent.line if extent and is_here else None, has_ended)

    def _follow(self) -> None:
        if not self._typing.isActive() and (extent := self._next_line()):
            self._tabs.open(extent.path, remember=False).editor.reveal(extent.line)
