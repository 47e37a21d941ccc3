"""Short ways to put widgets together."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar

from PySide6.QtCore import QEvent, Qt
from PySide6.QtWidgets import QBoxLayout, QFrame, QLabel, QToolButton, QWidget

from realmode.studio.icons import icon

STRETCH = None
_Widget = TypeVar("_Widget", bound=QWidget)


def having(widget: _Widget, **properties: object) -> _Widget:
    """Calls the setter of each Qt property, inherited ones too."""
    for name, value in properties.items():
        getattr(widget, f"set{name[0].upper()}{name[1:]}")(value)
    return widget


def label(text: str = "", style: str = "", wraps: bool = False) -> QLabel:
    """It shows text as text, whatever a file or a guest put in it."""
    made = having(QLabel(text), objectName=style, wordWrap=wraps)
    made.setTextFormat(Qt.TextFormat.PlainText)
    return made


def _lay_out(
    parent: QWidget, direction: QBoxLayout.Direction, items: tuple[QWidget | None, ...]
) -> QBoxLayout:
    layout = QBoxLayout(direction, parent)
    for item in items:
        if item is STRETCH:
            layout.addStretch(1)
        else:
            layout.addWidget(item)
    return layout


def fill_row(parent: QWidget, *items: QWidget | None, margin: int = 3) -> QBoxLayout:
    layout = _lay_out(parent, QBoxLayout.Direction.LeftToRight, items)
    layout.setContentsMargins(10, margin, 8, margin)
    layout.setSpacing(8)
    return layout


def fill_column(
    parent: QWidget, *items: QWidget | None, grows: QWidget | None = None
) -> QBoxLayout:
    layout = _lay_out(parent, QBoxLayout.Direction.TopToBottom, items)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(0)
    if grows:
        layout.setStretchFactor(grows, 1)
    return layout


def heading(title: str, *items: QWidget | None) -> QFrame:
    """The strip above a pane."""
    strip = having(QFrame(), objectName="heading")
    fill_row(strip, label(title, "title"), *items, margin=0)
    return strip


class IconButton(QToolButton):
    def __init__(self, name: str, tip: str, action: Callable[[], object]) -> None:
        super().__init__()
        having(self, toolTip=tip, objectName=name, accessibleName=tip)
        self.setIcon(icon(name))
        self.clicked.connect(lambda: action())

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.StyleChange:
            self.setIcon(icon(self.objectName()))
        super().changeEvent(event)
