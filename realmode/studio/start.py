"""The start page: templates, examples and recent files."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtWidgets import QGridLayout, QPushButton, QScrollArea, QSizePolicy, QWidget

from realmode.studio.widgets import STRETCH, fill_column, having, label

_COLUMNS = 4
_MOST_PROGRAMS = 200
_WIDEST = 1120


class Sample(NamedTuple):
    """A template or an example. Its first line is a comment of the form "title: summary"."""

    stem: str
    title: str
    summary: str
    text: str


def samples(folder: str) -> list[Sample]:
    found = []
    for path in sorted(Path(__file__).with_name(folder).glob("*.asm")):
        text = path.read_text(encoding="utf-8")
        title, _, summary = text.partition("\n")[0].lstrip("; ").partition(": ")
        found.append(
            Sample(path.stem.partition("-")[2], title, summary[:1].upper() + summary[1:], text)
        )
    return found


class Card(QPushButton):
    def __init__(self, title: str, summary: str, action: Callable[[], object]) -> None:
        super().__init__()
        having(self, objectName="card", accessibleName=title, toolTip=summary, autoDefault=True)
        lines = label(title, "title"), label(summary, "muted")
        for line in lines:
            line.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._column = fill_column(self, *lines)
        self._column.setContentsMargins(14, 10, 10, 10)
        self._column.setSpacing(3)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.clicked.connect(lambda: action())

    def sizeHint(self) -> QSize:
        return self._column.sizeHint()


class StartPage(QScrollArea):
    wants_text = Signal(str, str)  # and a name for it
    wants_file = Signal(object)
    wants_to_choose = Signal()
    wants_a_folder = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setWidgetResizable(True)
        self.setAlignment(Qt.AlignmentFlag.AlignHCenter)  # Qt 6.8 refuses it as a property
        self.cards: list[Card] = []

    def fill(self, recent: Sequence[Path], folder: Path | None, choices: Sequence[Path]) -> None:
        """`choices` are the programs of the `folder` that is open."""
        self.cards = []
        files = [
            Card("Open a file…", "A source or a program", self.wants_to_choose.emit),
            Card("Open a folder…", "A project of several files", self.wants_a_folder.emit),
        ]
        files += map(self._file_card, recent[: 2 * _COLUMNS - len(files)])
        programs = [*map(self._file_card, choices[:_MOST_PROGRAMS])]
        own = f"The programs in {folder.name}" if folder else ""
        start = f"Start the first program in {folder.name}" if folder and not programs else ""
        motto = label("Write 8086 assembly, run it, and step through it both ways.", "muted")
        motto.setContentsMargins(0, 4, 0, 24)
        content = QWidget(maximumWidth=_WIDEST)
        fill_column(
            content,
            label("realmode studio", "headline"),
            motto,
            *(self._section(own, programs) if programs else ()),
            *self._section(start or "Start a program", self._sample_cards("templates")),
            *self._section("Your files", files),
            *self._section("Learn from an example", self._sample_cards("examples")),
            STRETCH,
        ).setContentsMargins(24, 28, 24, 0)
        self.setWidget(content)
        for earlier, later in pairwise(self.cards):
            self.setTabOrder(earlier, later)

    def _file_card(self, path: Path) -> Card:
        folder = str(Path(*path.parent.parts[-2:]))
        name = f"{path.name}{os.sep}" if path.is_dir() else path.name
        return Card(name, folder, partial(self.wants_file.emit, path))

    def _sample_cards(self, folder: str) -> list[Card]:
        return [
            Card(each.title, each.summary, partial(self.wants_text.emit, each.text, each.stem))
            for each in samples(folder)
        ]

    def _section(self, title: str, cards: list[Card]) -> tuple[QWidget, QWidget]:
        self.cards += cards
        area = QWidget()
        grid = QGridLayout(area)
        grid.setSpacing(10)
        grid.setContentsMargins(0, 8, 0, 22)
        for column in range(_COLUMNS):
            grid.setColumnStretch(column, 1)
        for index, card in enumerate([*cards, *(QWidget() for _ in range(_COLUMNS - len(cards)))]):
            grid.addWidget(card, *divmod(index, _COLUMNS))
        return label(title, "section"), area
