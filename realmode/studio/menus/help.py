"""The Help menu."""

from __future__ import annotations

from functools import partial

from PySide6.QtWidgets import QMessageBox

from realmode import __version__
from realmode.studio.bars import Command, Menu
from realmode.studio.groups import bring_to_front
from realmode.studio.parts import Parts


def menu(studio: Parts) -> Menu:
    return [
        Command("&Explain this word", lambda: studio.tabs.page.assistant.explain(), "F1"),
        Command("&Reference", partial(_show_reference, studio), "Ctrl+F1 Shift+F1"),
        Command("E&xamples", studio.show_start_page),
        Command("&About", partial(_show_about, studio)),
    ]


def _show_reference(studio: Parts) -> None:
    if not studio.tabs.count():  # The panes are shown only beside a file.
        studio.tabs.new()
    studio.tabs.shown.emit()
    bring_to_front(studio.bench.reference)
    studio.bench.reference.query.selectAll()


def _show_about(studio: Parts) -> None:
    text = f"realmode {__version__}\nFree software, under the GNU GPL, version 2 or later."
    QMessageBox.about(studio, "realmode studio", f"{text}\nThis window is made with Qt.")
