"""Help, completion and the way to a definition, for one editor."""

from __future__ import annotations

from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, QPoint, QRect, Qt, QTimer, Signal
from PySide6.QtGui import QHelpEvent, QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QLabel, QListWidget, QWidget

from realmode.language.completion import Completions
from realmode.language.hover import hover, plain
from realmode.language.names import Names
from realmode.studio import theme
from realmode.studio.editor.area import position_of
from realmode.studio.editor.code import CodeEditor
from realmode.studio.widgets import having

_PAUSE_MS = 150
_FEWEST_TYPED = 2
_MOST_ITEMS, _ROWS = 60, 8
_WIDTH = 480
_DISMISSING = (
    QEvent.Type.FocusOut, QEvent.Type.Wheel, QEvent.Type.MouseButtonPress, QEvent.Type.Hide,
)  # fmt: skip


class Assistant(QObject):
    """Its two boxes are plain children of the editor, which never take the keyboard."""

    wants_place = Signal(object)

    def __init__(
        self,
        editor: CodeEditor,
        names: Callable[[], Names],
        complete: Callable[[int, int, Callable[[Completions], None]], None],
    ) -> None:
        super().__init__(editor)
        self._editor = editor
        self._names = names
        self._complete = complete  # it answers later
        self.value_at: Callable[[str, int], str | None] = lambda _line, _column: None
        self._offered: Completions | None = None
        self._is_chosen = False  # the user has asked for the list or moved in it, so Enter takes it
        self._helped = QRect()
        self.help = having(QLabel(editor), objectName="help", wordWrap=True, visible=False)
        self.help.setTextFormat(Qt.TextFormat.MarkdownText)
        self.help.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.list = having(QListWidget(editor), objectName="completions", visible=False)
        self.list.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.itemClicked.connect(self._accept)
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self._pause.timeout.connect(lambda: self.offer(asked=False))
        editor.viewport().setMouseTracking(True)
        editor.installEventFilter(self)
        editor.viewport().installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        kind = event.type()
        if kind in _DISMISSING:
            self._dismiss()
        if isinstance(event, QKeyEvent) and kind == QEvent.Type.KeyPress:
            return self._on_key(event)
        if isinstance(event, QHelpEvent) and watched is not self._editor:
            cursor = self._editor.cursorForPosition(event.pos())
            box = self._editor.cursorRect(cursor)
            is_on_line = box.top() <= event.y() <= box.bottom()
            if is_on_line and (
                event.x() < box.right() + 8 or self._editor.problems_at(cursor.blockNumber() + 1)
            ):
                self._show_help(*position_of(cursor))
            return True
        if isinstance(event, QMouseEvent):
            if kind == QEvent.Type.MouseMove and not self._helped.contains(
                event.position().toPoint()
            ):
                self.help.hide()
            with_control = event.modifiers() & Qt.KeyboardModifier.ControlModifier
            if kind == QEvent.Type.MouseButtonRelease and with_control:
                self.go_to_definition()
        elif kind == QEvent.Type.Leave:
            self.help.hide()
        return False

    def _dismiss(self) -> None:
        self._pause.stop()
        self.help.hide()
        self.list.hide()

    def _on_key(self, event: QKeyEvent) -> bool:
        key, is_open = event.key(), self.list.isVisible()
        if is_open and key in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            step = 1 if key == Qt.Key.Key_Down else -1
            self.list.setCurrentRow((self.list.currentRow() + step) % self.list.count())
            self._is_chosen = True
            return True
        is_enter = key in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        if is_open and (key == Qt.Key.Key_Tab or (is_enter and self._is_chosen)):
            self._accept()
            return True
        was_shown = is_open or self.help.isVisible()
        self._dismiss()
        if event.text().isalnum() or event.text() in ("_", "@"):
            self._pause.start(0 if is_open else _PAUSE_MS)
            if is_open:
                self._narrow(event.text())
        return was_shown and key == Qt.Key.Key_Escape

    def _narrow(self, letter: str) -> None:
        """Filters the last list of completions until the next one comes."""
        assert self._offered
        extent, items = self._offered
        typed = self._editor.cursor_at(*extent[1:]).selectedText() + letter
        items = [item for item in items if item.text.lower().startswith(typed.lower())]
        offered = Completions(extent._replace(end=extent.end + 1), items)
        self._show_list(offered, self._is_chosen, typed)

    def offer(self, asked: bool = True) -> None:
        place, text = self._editor.position, self._editor.text

        def on_answer(offered: Completions) -> None:
            was_open = self.list.isVisible()
            if (place, text) == (
                self._editor.position,
                self._editor.text,
            ) and self._editor.hasFocus():
                self.list.hide()
                self._show_list(
                    offered,
                    asked or (self._is_chosen and was_open),
                    self._editor.cursor_at(*offered.replaces[1:]).selectedText(),
                )

        self._complete(*place, on_answer)

    def _show_list(self, offered: Completions, asked: bool, typed: str) -> None:
        self._offered = offered
        is_whole = any(item.text.lower() == typed.lower() for item in offered.items)
        if not offered.items or (not asked and (is_whole or len(typed) < _FEWEST_TYPED)):
            return
        items = offered.items[:_MOST_ITEMS]
        width = max(len(item.text) for item in items) + 2
        self.list.clear()
        self.list.setFont(self._editor.font())
        self.list.addItems([f"{item.text:{width}}{item.detail}" for item in items])
        self.list.setCurrentRow(0)
        self._is_chosen = asked
        self.list.resize(self._width, self.list.sizeHintForRow(0) * min(len(items), _ROWS) + 2)
        self._place(self.list, offered.replaces.line, offered.replaces.start)

    def _accept(self) -> None:
        assert self._offered
        text = self._offered.items[self.list.currentRow()].text
        self._editor.cursor_at(*self._offered.replaces[1:]).insertText(text)
        self._dismiss()

    def explain(self) -> bool:
        return self._show_help(*self._editor.position)

    def _show_help(self, line: int, column: int) -> bool:
        editor = self._editor
        found = hover(self._names(), line, column)
        paragraphs = [
            f"**{each.severity.capitalize()}:** {plain(each.message)}"
            for each in editor.problems_at(line)
        ]
        if value := self.value_at(editor.cursor_at(line).block().text(), column):
            first, *rest = map(plain, value.splitlines())
            paragraphs.append("  \n".join([f"**{first}**", *rest]))
        paragraphs += [found.markdown] if found else []
        if paragraphs:
            start, end = found.extent[2:] if found else (column, column)
            left, right = (editor.cursorRect(editor.cursor_at(line, at)) for at in (start, end))
            self._helped = left.united(right).adjusted(-8, -2, 8, 2)
            self.help.setFont(theme.prose_font())
            self.help.setText("\n\n".join(paragraphs))
            self.help.resize(self._width, self.help.heightForWidth(self._width))
            self._place(self.help, line, start)
        return bool(paragraphs)

    @property
    def _width(self) -> int:
        return min(theme.scaled(_WIDTH), self._editor.width() - 16)

    def _place(self, box: QWidget, line: int, column: int) -> None:
        """Shows a box below a word, or above it if there is no room."""
        editor = self._editor
        word = editor.cursorRect(editor.cursor_at(line, column)).translated(editor.viewport().pos())
        fits = word.bottom() + box.height() + 4 < editor.height()
        top = word.bottom() + 3 if fits else max(0, word.top() - box.height() - 2)
        box.move(QPoint(max(0, min(word.left() - 7, editor.width() - box.width() - 14)), top))
        box.show()
        box.raise_()

    def go_to_definition(self) -> bool:
        if found := self._names().definition(*self._editor.position):
            self.wants_place.emit(found)
        return found is not None
