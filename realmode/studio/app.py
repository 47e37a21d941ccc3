"""Starts Qt and the window."""

from __future__ import annotations

import signal
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import QStandardPaths, QTimer
from PySide6.QtWidgets import QApplication

from realmode.computer.launch import Launch
from realmode.studio.window import Studio

_BUILDER_DELAY_MS = 100  # the window is drawn first


def home() -> Path:
    place = QStandardPaths.StandardLocation.GenericDataLocation
    return Path(QStandardPaths.writableLocation(place)) / "realmode"


def run(files: Sequence[Path], launch: Callable[[], Launch]) -> int:
    application = QApplication(["realmode"])
    application.setStyle("Fusion")
    studio = Studio(home(), launch)
    studio.begin(files)
    sys.excepthook = lambda _kind, error, _traceback: studio.report(error)

    def end(number: int, _frame: object) -> None:
        """Unsaved text is offered again at the next start."""
        studio.tabs.keep_drafts()
        studio.project.keep()
        studio.checker.close()
        studio.builder.close()
        application.exit(128 + number)

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, end)
    QTimer.singleShot(_BUILDER_DELAY_MS, studio.builder.start)
    return application.exec()
