"""The window's parts, joined to each other. The menus work on these."""

from __future__ import annotations

import traceback
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QApplication,
    QFileDialog,
    QMainWindow,
    QStackedWidget,
    QWidget,
)

from realmode.computer.launch import Launch
from realmode.errors import RealmodeError
from realmode.language.workspace import Workspace
from realmode.studio import theme
from realmode.studio.bars import Bars
from realmode.studio.breakpoints import Breakpoints
from realmode.studio.builder import Builder
from realmode.studio.checker import Checker
from realmode.studio.editor.tabs import Tabs
from realmode.studio.groups import offer
from realmode.studio.preferences import Preferences
from realmode.studio.project import Project
from realmode.studio.review import Review
from realmode.studio.runner import Runner
from realmode.studio.start import StartPage
from realmode.studio.widgets import fill_column
from realmode.studio.workbench import Workbench


class Parts(QMainWindow):
    def __init__(self, home: Path, launch: Callable[[], Launch]) -> None:
        super().__init__()
        self.preferences = preferences = Preferences(home)
        if not preferences.text("dark"):
            scheme = QApplication.styleHints().colorScheme()
            preferences.set("dark", int(scheme == Qt.ColorScheme.Dark))
        theme.apply(theme.DARK if preferences.is_on("dark") else theme.LIGHT, preferences.code_size)
        workspace = Workspace(launch().settings.build)
        self.builder = Builder(self, workspace)
        self.tabs = tabs = Tabs(workspace, self.builder, preferences)
        self.runner = Runner(tabs, self.builder, launch)
        self.review = Review(tabs, self.builder, self.runner)
        self.breakpoints = Breakpoints(tabs, self.runner)
        self.checker = Checker(tabs, self.runner, launch().settings.devices)
        self.project = Project(tabs, self.breakpoints, self.checker, preferences)
        self.bench = Workbench(
            tabs, self.runner, self.review, self.breakpoints, self.builder, self.checker
        )
        self.bars = Bars(tabs, self.runner, preferences)
        self.start_page = start = StartPage()
        start.wants_text.connect(lambda text, stem: tabs.new(text, stem).setFocus())
        start.wants_file.connect(self.open)
        start.wants_to_choose.connect(tabs.choose_and_open)
        start.wants_a_folder.connect(self.choose_folder)
        self.project.changed.connect(self._show_project)
        tabs.shown.connect(self._show_workbench)
        tabs.renamed.connect(self.runner.stop)  # The run knows its files by their names.
        tabs.emptied.connect(self.runner.stop)
        tabs.emptied.connect(self.show_start_page)
        self._pages, central = QStackedWidget(), QWidget()
        self._pages.addWidget(self.start_page)
        self._pages.addWidget(self.bench)
        fill_column(central, self._pages, self.bench.timeline, grows=self._pages)
        self.setCentralWidget(central)

    def open(self, path: Path) -> None:
        if path.is_dir():
            self.project.open_folder(path)
        else:
            self.tabs.open(path).setFocus()

    def choose_folder(self) -> None:
        if name := QFileDialog.getExistingDirectory(self, "Open a folder", str(self.tabs.folder())):
            self.open(Path(name))

    def _show_project(self) -> None:
        for pane in (self.bench.files, self.bench.outline):
            offer(pane, self.project.folder is not None)
        self.bench.search.forget()
        offer(self.bench.search, False)
        offer(self.bench.checks, False)
        if self.tabs.count():
            self._show_workbench()
            self.tabs.page.setFocus()
        else:
            self.show_start_page()

    def show_start_page(self) -> None:
        paths = [*(page.path for page in self.tabs.pages), *self.preferences.recent]
        self.start_page.fill([*dict.fromkeys(paths)], self.project.folder, self.project.programs)
        self._pages.setCurrentWidget(self.start_page)
        self.setWindowTitle("realmode studio")
        self.bench.timeline.hide()
        self.start_page.cards[0].setFocus()

    def _show_workbench(self) -> None:
        self._pages.setCurrentWidget(self.bench)
        self.bench.timeline.show()

    def report(self, error: BaseException) -> None:
        """A refusal is one line. After a bug of ours the text is kept, and the studio goes on."""
        text = str(error)
        if not isinstance(error, RealmodeError):
            traceback.print_exception(error)
            self.runner.stop()
            text = f"That was a bug in realmode: {error!r}. Your text is safe"
        self.bench.timeline.refuse(text)

    def set_dark(self, is_dark: bool) -> None:
        if is_dark != theme.current().is_dark:
            theme.apply(theme.DARK if is_dark else theme.LIGHT, self.preferences.code_size)
            self.bars.draw_icons()
            for page in self.tabs.pages:
                page.editor.restyle()
            self.review.refresh()
            self.runner.changed.emit()

    def zoom(self, step: int) -> None:
        self.preferences.change_code_size(step)
        theme.apply(theme.current(), self.preferences.code_size)
        self.bars.fit_text()
        self.bench.arrange()
        for page in self.tabs.pages:
            page.editor.set_size(self.preferences.code_size)
