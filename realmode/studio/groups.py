"""Panes that share a place in the window, each behind a tab.

A pane is any widget. Its accessible name is its title, and the widgets in its `controls`, if it has
that attribute, stand in the heading while it is in front.
"""

from __future__ import annotations

from typing import TypeVar

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtWidgets import QFrame, QSizePolicy, QStackedWidget, QTabBar, QWidget

from realmode.studio.widgets import STRETCH, IconButton, fill_column, fill_row, having

_Pane = TypeVar("_Pane", bound=QWidget)
_LEAST_WIDTH = 120
_GROWING = QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Ignored


class Group(QWidget):
    changed = Signal()  # It has other tabs, or another is in front.
    wanted = Signal()  # One of its panes has been asked for.

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.tab_bar = having(QTabBar(), objectName="panes", expanding=False)
        self.tab_bar.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._panes: list[QWidget] = []
        self._controls: dict[QWidget, list[QWidget]] = {}
        self._bodies, self.heading = QStackedWidget(), having(QFrame(), objectName="heading")
        self._close = IconButton("close", "Close this pane", lambda: self.offer(self.front, False))
        self._row = fill_row(self.heading, self.tab_bar, STRETCH, self._close)
        self._row.setContentsMargins(0, 0, 3, 0)
        self._row.setSpacing(4)
        fill_column(self, self.heading, self._bodies, grows=self._bodies)
        self.tab_bar.currentChanged.connect(self._show_front)

    def minimumSizeHint(self) -> QSize:
        return QSize(_LEAST_WIDTH, self.heading.sizeHint().height()).expandedTo(
            self.heading.minimumSize()
        )

    def add(self, pane: _Pane, *controls: QWidget, on_request: bool = False) -> _Pane:
        """A pane `on_request` has no tab until it is brought to the front, and can be closed."""
        own = [*getattr(pane, "controls", controls)]
        for control in own:
            grows = control.sizePolicy().horizontalPolicy() in _GROWING
            self._row.insertWidget(self._row.count() - 1, control, 8 if grows else 0)
        self._controls[pane] = [*own, self._close] if on_request else own
        self._panes.append(pane)
        pane.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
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
        front = self.front
        self.tab_bar.setTabVisible(self._panes.index(pane), is_offered)
        self.tab_bar.updateGeometry()  # which Qt forgets, so a new tab would have no room
        if offered := self.offered:
            self.turn_to(front if front in offered else offered[0])
        self._show_front()

    def turn_to(self, pane: QWidget) -> None:
        self.tab_bar.setCurrentIndex(self._panes.index(pane))

    def set_note(self, pane: QWidget, note: str) -> None:
        self.tab_bar.setTabText(self._panes.index(pane), f"{pane.accessibleName()} {note}".strip())

    def _show_front(self) -> None:
        self._bodies.setCurrentWidget(self.front)
        shown = self._controls[self.front]
        for control in (self._close, *(it for each in self._controls.values() for it in each)):
            control.setVisible(control in shown)
        self.changed.emit()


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
        group.wanted.emit()
    if focus:
        pane.setFocus(Qt.FocusReason.TabFocusReason)


def set_note(pane: QWidget, note: str) -> None:
    """A few characters after the pane's title, such as a count."""
    if group := _group_of(pane):
        group.set_note(pane, note)
