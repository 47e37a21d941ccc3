"""Check my work: runs a handout's cases in a process of its own, and opens one in the debugger."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, Signal

from asm.sources import canonical
from realmode.errors import RealmodeError
from realmode.studio.builder import Builder
from realmode.studio.editor.tabs import Tabs
from realmode.studio.runner import Runner

if TYPE_CHECKING:
    from realmode.debugger.reloading import Say
    from realmode.debugger.session import Debugger
    from realmode.grading.own_work import OwnWork, Result
    from realmode.lab.device import LabDevice


class Checker(QObject):
    changed = Signal()

    def __init__(self, tabs: Tabs, runner: Runner, devices: Sequence[type[LabDevice]]) -> None:
        """`devices` are those that the command line attached."""
        super().__init__(tabs)
        self.path: Path | None = None  # of the handout
        self.points: dict[str, float] = {}  # that each case is worth, by its name
        self.main = Path()  # of the program that was checked
        self.results: dict[str, Result | RealmodeError] = {}
        self.problem = ""  # why the handout cannot be used
        self.is_busy = False
        self.is_stale = False  # the text has changed since the check began
        self._tabs, self._runner, self._devices = tabs, runner, devices
        self._work: OwnWork | None = None
        self._scratch: dict[Path, TemporaryDirectory[str]] = {}  # for each handout
        self._builder = Builder(self, tabs.workspace)
        self._builder.failed.connect(lambda: self._give_up("A case stopped on a bug in realmode."))
        tabs.typed.connect(self._on_edit)
        tabs.shown.connect(self._protect_copies)

    def use(self, path: Path | None) -> None:
        self.path, self.points, self._work = path, {}, None
        self.results, self.problem, self.is_busy, self.is_stale = {}, "", False, False
        self.changed.emit()

    def check(self) -> None:
        from realmode.grading import own_work
        from realmode.lab import catalogue

        workspace, path = self._tabs.workspace, self.path
        assert path
        self._tabs.share()
        if path not in self._scratch:
            self._scratch[path] = TemporaryDirectory(prefix="realmode-", ignore_cleanup_errors=True)
        modules, options = (
            workspace.modules(self._runner.main()),
            workspace.build_options(),
        )
        self.use(path)
        self._work = own_work.OwnWork(
            path,
            canonical(self._scratch[path].name),
            [file for files in modules for file in files],
            options.unsaved or {},
            options.project,
            catalogue.files_read([it for it in self._devices if it.name not in catalogue.BUILT_IN]),
        )
        self.main, self.is_busy = self._work.files[0], True
        self._ask(self._on_read, own_work.visible_cases, path)
        self.changed.emit()

    def _ask(self, then: Callable[[Any], None], *call: Any) -> None:
        """The answer is dropped if another check has begun since."""
        work = self._work
        self._builder.attempt(*call, then=lambda got: then(got) if work is self._work else None)

    def _on_read(self, answer: dict[str, float] | RealmodeError) -> None:
        if isinstance(answer, RealmodeError):
            self._give_up(str(answer))
        else:
            self.points = answer
            self._judge_next()

    def _judge_next(self) -> None:
        from realmode.grading import own_work

        name = next((each for each in self.points if each not in self.results), None)
        self.is_busy = name is not None
        if name is not None:
            self._ask(partial(self._on_judged, name), own_work.judge, self._work, name)
        self.changed.emit()

    def _on_judged(self, name: str, answer: Result | RealmodeError) -> None:
        self.results[name] = answer
        self._judge_next()

    def _give_up(self, problem: str) -> None:
        self.problem, self.is_busy = problem, False
        self.changed.emit()

    def _on_edit(self) -> None:
        if self._work and not self.is_stale:
            self.is_stale = True
            self.changed.emit()

    def _protect_copies(self) -> None:
        """A step may lead into our copy of a teacher's file, where an edit would be lost."""
        page = self._tabs.page
        if any(canonical(each.name) in page.path.parents for each in self._scratch.values()):
            page.editor.setReadOnly(True)

    def debug(self, name: str) -> None:
        result = self.results[name]
        if isinstance(result, RealmodeError):
            raise result
        assert self._work
        start = partial(self._open, self._work, name, result.drawn)
        self._runner.start_case(
            result.main, start, f"This is the case ‘{name}’, until you stop it."
        )

    def _open(self, work: OwnWork, name: str, drawn: dict[str, Any], say: Say) -> Debugger:
        from realmode.debugger.reloading import debug_prepared
        from realmode.grading import own_work

        work = work._replace(unsaved=self._tabs.workspace.build_options().unsaved or {})
        return debug_prepared(partial(own_work.computer_at, work, name, drawn), say)

    def close(self) -> None:
        self._builder.close()
        for each in self._scratch.values():
            each.cleanup()
