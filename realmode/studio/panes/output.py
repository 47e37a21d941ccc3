"""All that the program has written, to scroll back through and to copy."""

from __future__ import annotations

from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtGui import QShowEvent, QTextCursor
from PySide6.QtWidgets import QApplication, QPlainTextEdit

from realmode.studio import theme
from realmode.studio.runner import Runner
from realmode.studio.widgets import IconButton, having

_WHILE_RUNNING = 8000  # bytes; laying out more would slow a program that writes without end


class OutputPane(QPlainTextEdit):
    def __init__(self, runner: Runner) -> None:
        super().__init__()
        having(self, accessibleName="Output", readOnly=True, undoRedoEnabled=False)
        having(self, lineWrapMode=self.LineWrapMode.NoWrap, font=theme.pane_font())
        self.setPlaceholderText("What the program writes through DOS or the BIOS stays here.")
        self.setTextInteractionFlags(
            self.textInteractionFlags() | Qt.TextInteractionFlag.TextSelectableByKeyboard
        )
        self.controls = [IconButton("copy", "Copy all the output", self.copy_all)]
        self._runner = runner
        self._shown = ""
        runner.changed.connect(self.refresh)

    def copy_all(self) -> None:
        if debugger := self._runner.still:
            QApplication.clipboard().setText(debugger.scrollback.text())

    def refresh(self) -> None:
        debugger = self._runner.debugger
        if not self.isVisible() or (debugger and debugger.searching):
            return
        if debugger is None:
            self._show("")
        elif self._runner.is_running and not debugger.wants_key:
            self._show(debugger.scrollback.text(_WHILE_RUNNING))
        else:
            self._show(debugger.scrollback.text())

    def _show(self, text: str) -> None:
        """Where only the end differs, the selection and the scrolling stay."""
        shown, self._shown = self._shown, text
        if text == shown:
            return
        bar, cursor = self.verticalScrollBar(), QTextCursor(self.document())
        was_at_the_end = bar.value() == bar.maximum()
        cursor.movePosition(QTextCursor.MoveOperation.End)
        if text.startswith(shown):
            cursor.insertText(text[len(shown) :])
        elif shown.startswith(text):
            cursor.setPosition(len(text), QTextCursor.MoveMode.KeepAnchor)
            cursor.removeSelectedText()
        else:
            self.setPlainText(text)
        if was_at_the_end:
            bar.setValue(bar.maximum())

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        QTimer.singleShot(0, self, self.refresh)  # once it has its size

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.StyleChange:
            self.setFont(theme.pane_font())
        super().changeEvent(event)
