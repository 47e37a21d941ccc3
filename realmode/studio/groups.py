"""Panes that share a place in the window, each behind a tab.

A pane is any widget. Its accessible name is its title, and the widgets in its `controls`, if it has
that attribute, stand in the heading while it is in front.
"""

from __future__ import annotations

from typing import TypeVar

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QStackedWidget, QTabBar, QWidget

from realmode.studio.widgets import STRETCH, IconButton, fill_column, fill_row, having

_Pane = TypeVar("_Pane", bound=QWidget)


class Group(QWidget):
    """It takes room only while it has a pane to offer."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.tab_bar = having(QTabBar(), expanding=False, focusPolicy=Qt.FocusPolicy.NoFocus)
        self._panes: list[QWidget] = []
        self._controls: dict[QWidget, list[QWidget]] = {}
        self._bodies, strip = QStackedWidget(), QFrame()
        self._close = IconButton("close", "Close this pane", self._close_front)
        self._row = fill_row(strip, self.tab_bar, STRETCH, self._close)
        self._row.setContentsMargins(0, 0, 4, 0)
        fill_column(self, strip, self._bodies, grows=self._bodies)
        self.tab_bar.currentChanged.connect(self._show_front)
        self.hide()

    def add(self, pane: _Pane, *controls: QWidget, on_request: bool = False) -> _Pane:
        """A pane `on_request` has no tab until it is brought to the front, and can be closed."""
        own = [*getattr(pane, "controls", controls)]
        for control in own:
            self._row.insertWidget(self._row.count() - 1, control)
        self._controls[pane] = [*own, self._close] if on_request else own
        self._panes.append(pane)
        self._bodies.addWidget(pane)
        self.tab_bar.addTab(pane.accessibleName())
        self.offer(pane, not on_request)
        return pane

    @property
    def offered(self) -> list[QWidget]:
        return [pane for at, pane in enumerate(self._panes) if self.tab_bar.isTabVisible(at)]

    @property
    def front(self) -> QWidget:
        return self._panes[self.tab_bar.currentIndex()]

    def offer(self, pane: QWidget, is_offered: bool) -> None:
        self.tab_bar.setTabVisible(self._panes.index(pane), is_offered)
        offered = self.offered
        if offered and self.front not in offered:
            self.turn_to(offered[0])
        self._show_front()
        self.setVisible(bool(offered))

    def turn_to(self, pane: QWidget) -> None:
        self.tab_bar.setCurrentIndex(self._panes.index(pane))

    def set_note(self, pane: QWidget, note: str) -> None:
        self.tab_bar.setTabText(self._panes.index(pane), f"{pane.accessibleName()} {note}".strip())

    def _show_front(self) -> None:
        self._bodies.setCurrentIndex(self.tab_bar.currentIndex())
        shown = self._controls[self.front]
        for control in (self._close, *(it for each in self._controls.values() for it in each)):
            control.setVisible(control in shown)

    def _close_front(self) -> None:
        self.offer(self.front, False)


def _group_of(pane: QWidget) -> Group | None:
    parent = pane.parentWidget()
    while parent is not None and not isinstance(parent, Group):
        parent = parent.parentWidget()
    return parent


def offer(pane: QWidget, is_offered: bool = True) -> None:
    """Gives the pane its tab, or takes it away."""
    if group := _group_of(pane):
        group.offer(pane, is_offered)


def bring_to_front(pane: QWidget, focus: bool = True) -> None:
    if group := _group_of(pane):
        group.offer(pane, True)
        group.turn_to(pane)
    if focus:
        pane.setFocus(Qt.FocusReason.TabFocusReason)


def set_note(pane: QWidget, note: str) -> None:
    """A few characters after the pane's title, such as a count."""
    if group := _group_of(pane):
        group.set_note(pane, note)
