"""The tree of the project's folder or, where none is open, of the folder of the file in front."""

from __future__ import annotations

from pathlib import Path

from PySide6.QtCore import QModelIndex, Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFileSystemModel, QTreeView

from realmode.studio.editor.tabs import Tabs
from realmode.studio.widgets import having


class FilesPane(QTreeView):
    def __init__(self, tabs: Tabs) -> None:
        super().__init__()
        having(self, accessibleName="Files", headerHidden=True, expandsOnDoubleClick=False)
        having(self, indentation=self.fontMetrics().height(), uniformRowHeights=True)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self._tabs = tabs
        self._files = QFileSystemModel(self)  # It keeps up with the disk.
        self._files.setIconProvider(None)  # type: ignore[arg-type]
        self._root: Path | None = None
        self.setModel(self._files)
        for column in range(1, self._files.columnCount()):
            self.hideColumn(column)
        self._files.sort(0)
        self.clicked.connect(self._open)
        self.activated.connect(self._open)
        tabs.shown.connect(self._follow)
        tabs.currentChanged.connect(self._follow)

    def showEvent(self, event: QShowEvent) -> None:
        self._follow()

    def _follow(self) -> None:
        if not (self.isVisible() and self._tabs.count()):
            return
        path, project = self._tabs.page.path, self._tabs.workspace.options.project
        is_below = self._root and path.is_relative_to(self._root)
        root = project or (self._root if is_below else path.parent)
        if root != self._root:
            self._root = root
            self.setRootIndex(self._files.setRootPath(str(root)))
        is_in_tree = root is not None and path.is_relative_to(root)
        self.setCurrentIndex(self._files.index(str(path)) if is_in_tree else QModelIndex())

    def _open(self, index: QModelIndex) -> None:
        if self._files.isDir(index):
            self.setExpanded(index, not self.isExpanded(index))
        else:
            self._tabs.open(Path(self._files.filePath(index)), remember=False).setFocus()
