"""A tree whose rows lead to places in the sources."""

from __future__ import annotations

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QTreeWidget, QTreeWidgetItem

from realmode.language.outline import Extent
from realmode.studio.widgets import having


class Row(QTreeWidgetItem):
    def __init__(
        self, parent: QTreeWidget | QTreeWidgetItem, text: str, extent: Extent | None = None
    ) -> None:
        super().__init__(parent, [text])
        self.extent = extent


class PlaceTree(QTreeWidget):
    wants_place = Signal(object)

    def __init__(self, name: str) -> None:
        super().__init__()
        having(self, accessibleName=name, headerHidden=True, expandsOnDoubleClick=False)
        having(self, indentation=self.fontMetrics().height(), uniformRowHeights=True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.itemActivated.connect(self._go)
        self.itemClicked.connect(self._go)

    def _go(self, row: Row) -> None:
        if row.extent:
            self.wants_place.emit(row.extent)
