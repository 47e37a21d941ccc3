"""The folder that is open, and what comes back with it at the next start."""

from __future__ import annotations

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal

from asm.sources import canonical
from realmode.computer import program as programs
from realmode.errors import LoadError, RealmodeError
from realmode.studio.breakpoints import Breakpoints
from realmode.studio.checker import Checker
from realmode.studio.editor.tabs import Tabs
from realmode.studio.preferences import Preferences

_KEEP_MS = 1000


class Project(QObject):
    changed = Signal()  # another folder is open, or none

    def __init__(
        self, tabs: Tabs, breakpoints: Breakpoints, checker: Checker, preferences: Preferences
    ) -> None:
        super().__init__(tabs)
        self.programs: Sequence[Path] = ()  # the folder's one, or those to choose from
        self._tabs, self._breakpoints, self._checker = tabs, breakpoints, checker
        self._preferences = preferences
        self._timer = QTimer(self, singleShot=True, interval=_KEEP_MS)  # in case of a crash
        self._timer.timeout.connect(self.keep)
        for signal in (tabs.edited, tabs.currentChanged, breakpoints.changed, checker.changed):
            signal.connect(lambda: self._timer.start())

    @property
    def folder(self) -> Path | None:
        return self._tabs.workspace.options.project

    def begin(self, files: Sequence[Path]) -> None:
        """With what the command line named, or else with what was open last."""
        last = self._preferences.text("folder")
        is_resumed = not (files or self.folder) and os.path.isdir(last)
        self._enter(Path(last) if is_resumed else self.folder, files)

    def open_folder(self, folder: Path | None) -> None:
        """It takes the place of all that is open. None only closes that."""
        folder = folder and canonical(folder)
        if folder == self.folder and self._tabs.count():
            self.changed.emit()
        elif self._tabs.may_quit():
            self.keep()
            self._tabs.drop_all()
            self._enter(folder, ())

    def _enter(self, folder: Path | None, files: Sequence[Path]) -> None:
        workspace = self._tabs.workspace
        workspace.options = workspace.options._replace(project=folder)
        self.programs = self._programs_in(folder) if folder else ()
        self._restore(self._preferences.session(folder), files)
        if not (files or self._tabs.count()) and len(self.programs) == 1:
            files = self.programs
        if folder:
            self._preferences.add_recent(folder)
        for path in files:
            self._tabs.open(path, remember=not folder)
        self.changed.emit()

    def _programs_in(self, folder: Path) -> Sequence[Path]:
        try:
            return [programs.program_in(folder, self._tabs.workspace.options)]
        except programs.SeveralPrograms as several:
            return several.programs
        except LoadError:  # It has none yet.
            return ()

    def _restore(self, session: dict[str, Any], files: Sequence[Path]) -> None:
        """Named files bring back the tabs and the handout only if they were among those tabs."""
        self._breakpoints.restore(session.get("breakpoints"))
        lines = {Path(name): line for name, line in session.get("tabs", {}).items()}
        if files and lines.keys().isdisjoint(map(canonical, files)):
            return
        self._checker.use(Path(session["handout"]) if session.get("handout") else None)
        for path, line in lines.items():
            if os.path.isfile(path):
                with suppress(RealmodeError):  # It cannot be read any more.
                    self._tabs.open(path, remember=False).editor.go_to(line)
        if front := self._tabs.page_of(Path(session.get("front", ""))):
            self._tabs.setCurrentWidget(front)

    def keep(self) -> None:
        self._timer.stop()
        pages = [page for page in self._tabs.pages if page.has_file]
        session = {
            "tabs": {str(page.path): page.editor.position[0] for page in pages},
            "front": str(self._tabs.page.path) if pages else "",
            "breakpoints": self._breakpoints.save(),
            "handout": str(self._checker.path or ""),
        }
        self._preferences.set_session(self.folder, session)
        self._preferences.set("folder", str(self.folder or ""))
