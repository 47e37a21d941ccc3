"""The cases of a teacher's handout, each with its verdict and the reason for it."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtWidgets import QFrame, QListWidget, QListWidgetItem, QPushButton, QWidget

from asm.sources import canonical
from realmode.errors import LoadError, RealmodeError
from realmode.language.outline import Extent
from realmode.studio.checker import Checker
from realmode.studio.icons import icon
from realmode.studio.widgets import fill_column, fill_row, having, label

if TYPE_CHECKING:
    from realmode.grading.own_work import Result

_MOST_LINES = 24  # of one reason


def _reasons(error: RealmodeError) -> list[str]:
    """Of a build, only the errors, and without the lines that a terminal quotes."""
    said = error.messages if isinstance(error, LoadError) else ()
    places = ((each.location, each.text) for each in said if each.severity == "error")
    lines = [f"{Path(at.file).name}:{at.line}: {text}" for at, text in places if at]
    return lines or str(error).split("\n")


class ChecksPane(QWidget):
    wants_place = Signal(object)

    def __init__(self, checker: Checker) -> None:
        super().__init__()
        self.setAccessibleName("Checks")
        self._checker = checker
        self._names: list[str] = []  # of the rows
        self.summary, self.cases = label(style="title", wraps=True), QListWidget()
        having(self.cases, wordWrap=True, textElideMode=Qt.TextElideMode.ElideNone)
        self.cases.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.cases.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self.cases.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.again, self.debug = QPushButton("Check again"), QPushButton("Debug")
        self.debug.setToolTip("Start this case, with its inputs, at its first instruction (Enter)")
        fill_row(bar := QFrame(), self.summary, self.debug, self.again).setStretch(0, 1)
        fill_column(self, bar, self.cases, grows=self.cases)
        self.setFocusProxy(self.cases)
        self.again.clicked.connect(lambda: checker.check())
        self.debug.clicked.connect(self._debug)
        self.cases.itemActivated.connect(self._debug)
        self.cases.itemClicked.connect(self._go_to_the_line)
        self.cases.currentRowChanged.connect(lambda: self.debug.setEnabled(bool(self._result)))
        checker.changed.connect(self.refresh)

    @property
    def _result(self) -> Result | None:
        """Of the chosen case, if that has run."""
        row = self.cases.currentRow()
        result = (
            self._checker.results.get(self._names[row]) if 0 <= row < len(self._names) else None
        )
        return None if isinstance(result, RealmodeError) else result

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.StyleChange:
            self.refresh()

    def refresh(self) -> None:
        checker, chosen = self._checker, self.cases.currentRow()
        self.cases.clear()
        self._names = [] if checker.problem else [*checker.points]
        if checker.problem:
            QListWidgetItem(icon("error"), checker.problem, self.cases)
        icons = {name: icon(name) for name in ("waiting", "passed", "error")}
        rows = [*map(self._row, self._names)]
        for picture, lines in rows:
            QListWidgetItem(icons[picture], "\n".join(lines[:_MOST_LINES]), self.cases)
        pictures = [picture for picture, _ in rows]
        if chosen < 0 and "error" in pictures:
            chosen = pictures.index("error")
        self.cases.setCurrentRow(chosen)
        self.debug.setEnabled(bool(self._result))
        self.summary.setToolTip(str(checker.path))
        self.summary.setText(self._summary(pictures.count("passed")))

    def _row(self, name: str) -> tuple[str, list[str]]:
        result = self._checker.results.get(name)
        if result is None:
            return "waiting", [name]
        if isinstance(result, RealmodeError):
            return "error", [f"{name}: failed", *_reasons(result)]
        if result.verdict.passed:
            return "passed", [f"{name}: passed", *result.verdict.hints]
        return "error", [f"{name}: failed", *result.verdict.lesson(result.message)]

    def _summary(self, passed: int) -> str:
        checker = self._checker
        if checker.is_busy:
            return "Checking…"
        if not self._names:
            return checker.path.name if checker.path else ""
        judged = (each for each in checker.results.values() if not isinstance(each, RealmodeError))
        points = sum(each.verdict.points for each in judged)
        text = f"{checker.main.name}: {passed} of {len(self._names)} passed"
        if checker.is_stale:
            return f"{text}, before your last edit"
        return f"{text}, {points:g} of {sum(checker.points.values()):g} points"

    def _debug(self) -> None:
        if self._result:
            self.cases.scrollToItem(self.cases.currentItem(), QListWidget.ScrollHint.PositionAtTop)
            self._checker.debug(self._names[self.cases.currentRow()])

    def _go_to_the_line(self) -> None:
        if result := self._result:
            for line in [each.line for each in result.verdict.failures if each.line][:1]:
                path = canonical(result.main.parent / line.file)
                self.wants_place.emit(Extent(path, line.number, 0, 0))
