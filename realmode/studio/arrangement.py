"""Where each group of panes stands, when it is shown, and how much room it has."""

from __future__ import annotations

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QWidget

from realmode.studio import theme
from realmode.studio.groups import Group
from realmode.studio.panes.screen import EDGE, TEXT_SIZE
from realmode.studio.splitter import REST, Splitter
from realmode.studio.widgets import fill_column

_ACROSS, _DOWN = Qt.Orientation.Horizontal, Qt.Orientation.Vertical
_SIDE_WIDTH, _REGISTERS_WIDTH, _REGISTERS_HEIGHT = 200, 250, 330  # with text of the usual size
_TEXT_WIDTH, _LEAST_TEXT_WIDTH = 460, 370
_SCREEN_SHARE = 0.42  # of the width, where that is more than the screen's own size
_EMPTY_SCREEN_SHARE = 0.24
_LESSER_SHARE, _PANE_SHARE, _MOST_SHARE = 0.22, 0.4, 0.7  # of the height


class Arrangement(QWidget):
    """side | editor | screen | cpu
         | code   |        |
         | below  | data   | calls

    The panes of a run stay away until there is one, and in a narrow window the side bar then makes
    way for them. A group that is asked for is shown all the same.
    """

    def __init__(self, editor: QWidget, title: QWidget, picture: QWidget) -> None:
        super().__init__()
        self.groups = [Group(self) for _ in range(6)]
        self.side, self.code, self.below, self.cpu, self.data, self.calls = self.groups
        self.has_large_screen = False
        self._has_run = False
        self._wanted: set[Group] = set()
        editor.setMinimumHeight(1)  # so that a pane can take all of its room
        self._title, screen = title, QWidget()
        fill_column(screen, title, picture, grows=picture)
        self._text = Splitter(
            _DOWN, {editor: REST, self.code: self.code_height, self.below: self.below_height}
        )
        self._middle = Splitter(_DOWN, {screen: self._screen_height, self.data: REST})
        self._right = Splitter(_DOWN, {self.cpu: self._registers_height, self.calls: REST})
        whole = Splitter(
            _ACROSS,
            {
                self.side: lambda: theme.scaled(_SIDE_WIDTH),
                self._text: REST,
                self._middle: self._screen_width,
                self._right: lambda: theme.scaled(_REGISTERS_WIDTH),
            },
        )
        self.splitters = whole, self._text, self._middle, self._right
        fill_column(self, whole, grows=whole)

    def start_arranging(self) -> None:
        """Once the groups have their panes."""
        for group in self.groups:
            group.changed.connect(self.arrange)
            group.wanted.connect(partial(self._on_wanted, group))
        self.arrange()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.arrange()

    def _on_wanted(self, group: Group) -> None:
        self._wanted.add(group)
        self.has_large_screen = False
        self.arrange()

    def set_has_run(self, has_run: bool) -> None:
        if has_run != self._has_run:
            self._has_run, self._wanted = has_run, set()
            self.arrange()

    def reset(self) -> None:
        for each in self.splitters:
            each.chosen = [0] * each.count()
        self.has_large_screen = False
        self.arrange()

    def arrange(self) -> None:
        shown = {self.code, self.below, *self._wanted}
        if self._has_run:
            shown |= {self.cpu, self.data, self.calls}
        beside = theme.scaled(_SIDE_WIDTH + _REGISTERS_WIDTH + _TEXT_WIDTH)
        if not self._has_run or self.width() >= beside + self._own_width():
            shown.add(self.side)
        for group in self.groups:
            group.setVisible(group in shown and bool(group.offered) and not self.has_large_screen)
        self._text.setVisible(not self.has_large_screen)
        self._right.setVisible(not (self.cpu.isHidden() and self.calls.isHidden()))
        for each in self.splitters:
            each.fit()

    def _own_width(self) -> float:
        """That of the text screen, with a pixel of the display for each of its own."""
        return TEXT_SIZE.width() / self.devicePixelRatioF() + 2 * EDGE

    def _screen_width(self) -> float:
        """It shrinks only to leave the editor a useful width, or while it is empty."""
        if not self._has_run and self.data.isHidden():
            return _EMPTY_SCREEN_SHARE * self.width()
        left, own = self.width(), self._own_width()
        for part, width in ((self.side, _SIDE_WIDTH), (self._right, _REGISTERS_WIDTH)):
            left -= 0 if part.isHidden() else theme.scaled(width)
        wanted = min(
            max(theme.scaled(own), _SCREEN_SHARE * self.width()), left - theme.scaled(_TEXT_WIDTH)
        )
        return max(1, min(max(own, wanted), left - _LEAST_TEXT_WIDTH))

    def _screen_height(self) -> float:
        picture = (self._middle.width() - 2 * EDGE) * TEXT_SIZE.height() / TEXT_SIZE.width()
        heading = max(self._title.sizeHint().height(), self._title.minimumHeight())
        return min(picture + 2 * EDGE + heading, self.height() - 3 * heading)

    def _registers_height(self) -> float:
        return min(theme.scaled(_REGISTERS_HEIGHT), _MOST_SHARE * self.height())

    def code_height(self) -> float:
        return self.height() * _PANE_SHARE

    def below_height(self) -> float:
        """It is lower under the disassembly, or the editor would have too little left."""
        return self.height() * (_PANE_SHARE if self.code.isHidden() else _LESSER_SHARE)
