"""A splitter whose parts take the room that they need, until the user drags them to a size."""

from __future__ import annotations

from collections.abc import Callable

from PySide6.QtCore import QEvent, Qt
from PySide6.QtWidgets import QSplitter, QWidget

Size = Callable[[], float]
REST = None


class Splitter(QSplitter):
    def __init__(self, orientation: Qt.Orientation, parts: dict[QWidget, Size | None]) -> None:
        """One part takes the `REST`."""
        super().__init__(orientation, handleWidth=1, childrenCollapsible=False)
        self.chosen = [0] * len(parts)  # by dragging; 0 where nothing was
        self._parts = parts
        self._fitted = self.chosen
        for part in parts:
            self.addWidget(part)
        self.splitterMoved.connect(self._on_drag)

    def _on_drag(self) -> None:
        moves = zip(self.sizes(), self._fitted, self.chosen, strict=True)
        self.chosen = [chosen if new == old else new for new, old, chosen in moves]

    def fit(self) -> None:
        """A part that needs no room is given its least, whatever size was chosen for it."""
        is_across = self.orientation() == Qt.Orientation.Horizontal
        sizes = []
        for (part, size), chosen in zip(self._parts.items(), self.chosen, strict=True):
            needed = 0 if part.isHidden() or size is REST else round(size())
            sizes.append(needed and (chosen or needed))
        handles = sum(not part.isHidden() for part in self._parts) - 1
        room = (self.width() if is_across else self.height()) - handles * self.handleWidth()
        sizes[[*self._parts.values()].index(REST)] = room - sum(sizes)
        self.setSizes([max(1, size) for size in sizes])
        self._fitted = self.sizes()

    def event(self, event: QEvent) -> bool:
        is_handled = super().event(event)
        if event.type() in (QEvent.Type.Resize, QEvent.Type.LayoutRequest):
            self.fit()
        return is_handled
