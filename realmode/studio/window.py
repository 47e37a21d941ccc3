"""The window: it gives the parts their menus, opens and closes."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent

from realmode.computer.launch import Launch
from realmode.studio.icons import icon
from realmode.studio.menus import menus
from realmode.studio.parts import Parts

_FIRST_SIZE = QSize(1500, 880)  # on a smaller screen, it takes all of it


class Studio(Parts):
    def __init__(self, home: Path, launch: Callable[[], Launch] = lambda: Launch(None)) -> None:
        """`home` is where it keeps its preferences and its copies of unsaved text."""
        super().__init__(home, launch)
        self.setWindowIcon(icon("studio"))
        self.setAcceptDrops(True)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.addToolBar(self.bars)
        self.bars.fill(self.menuBar(), menus(self))
        room = self.screen().availableGeometry().size()
        self.resize(_FIRST_SIZE.boundedTo(room))
        if (
            not self.restoreGeometry(self.preferences.layout("window"))
            and self.size() != _FIRST_SIZE
        ):
            self.setWindowState(Qt.WindowState.WindowMaximized)
        for number, each in enumerate(self.bench.splitters):
            sizes = self.preferences.text(f"sizes{number}").split()
            if len(sizes) == each.count() and all(re.fullmatch("[0-9]{1,4}", it) for it in sizes):
                each.chosen = [*map(int, sizes)]

    def begin(self, files: Sequence[Path] = ()) -> None:
        """With the files or the last tabs, and any text that a crash left behind."""
        self.project.begin(files)
        self.tabs.recover()
        if self.tabs.count():
            self.tabs.page.setFocus()
        self.show()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(event.mimeData().hasUrls())

    def dropEvent(self, event: QDropEvent) -> None:
        for url in event.mimeData().urls():
            if url.isLocalFile():
                self.open(Path(url.toLocalFile()))

    def closeEvent(self, event: QCloseEvent) -> None:
        event.ignore()  # so that the window stays if saving fails
        if not self.tabs.may_quit():
            return
        self.preferences.set("window", self.saveGeometry())
        for number, each in enumerate(self.bench.splitters):
            self.preferences.set(f"sizes{number}", " ".join(map(str, each.chosen)))
        self.project.keep()
        self.runner.stop()
        self.checker.close()
        self.builder.close()
        self.tabs.shut()
        event.accept()
