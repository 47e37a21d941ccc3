"""Edits of whole lines, and the keys that keep a source's layout. Each takes one undo."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from itertools import takewhile

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QTextBlock, QTextCursor

from asm.x86.registers import REGISTERS
from realmode.studio.editor.area import KEEP, TextArea, position_of

TAB = 8
_INDENT = 4


def type_key(area: TextArea, event: QKeyEvent) -> bool:
    """Returns whether the key was one of those that indent."""
    cursor, key = area.textCursor(), event.key()
    before = cursor.block().text()[: area.position[1]]
    if key in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
        area.insertPlainText("\n" + _indent_after(cursor.block(), before))
    elif event.text() == ":" and _is_indented_name(before) and not cursor.hasSelection():
        area.cursor_at(area.position[0], 0, len(before)).insertText(f"{before.strip()}:")
    elif key == Qt.Key.Key_Backtab:
        unindent(area)
    elif key == Qt.Key.Key_Tab and _has_whole_line(cursor):
        indent(area)
    elif key == Qt.Key.Key_Tab and not _uses_tabs(area):
        area.insertPlainText(" " * (_INDENT - len(before.expandtabs(TAB)) % _INDENT))
    elif key == Qt.Key.Key_Backspace and set(before) == {" "} and not cursor.hasSelection():
        cursor.movePosition(QTextCursor.MoveOperation.Left, KEEP, (len(before) - 1) % _INDENT + 1)
        cursor.removeSelectedText()
    else:
        return False
    area.ensureCursorVisible()
    return True


def indent(area: TextArea) -> None:
    step = "\t" if _uses_tabs(area) else " " * _INDENT
    _change_starts(area, lambda line: step + line if line else line)


def unindent(area: TextArea) -> None:
    _change_starts(area, lambda line: re.sub(rf"^(\t| {{1,{_INDENT}}})", "", line))


def toggle_comment(area: TextArea) -> None:
    lines = [text for text in _texts(area, _selected(area)) if text.strip()]
    depth = _shared_start([line[: len(line) - len(line.lstrip())] for line in lines])
    if all(line.lstrip().startswith(";") for line in lines):
        _change_starts(area, lambda line: re.sub("; ?", "", line, count=1))
    else:
        _change_starts(
            area, lambda line: f"{line[:depth]}; {line[depth:]}" if line.strip() else line
        )


def move(area: TextArea, step: int) -> None:
    """Swaps the selected lines with the one above, for -1, or the one below, for 1."""
    own = _selected(area)
    other = own[0] - 1 if step < 0 else own[-1] + 1
    if 1 <= other <= area.blockCount():
        order = [*own, other] if step < 0 else [other, *own]
        lines = range(min(order), max(order) + 1)
        texts, selection = _texts(area, order), _selection(area)
        with area.one_edit(dict(zip(order, lines, strict=True))):
            _whole(area, lines).insertText("\n".join(texts))
        _select(area, selection, step)


def duplicate(area: TextArea) -> None:
    own, selection = _selected(area), _selection(area)
    cursor = _whole(area, own)
    cursor.clearSelection()
    with area.one_edit():
        cursor.insertText("\n" + "\n".join(_texts(area, own)))
    _select(area, selection, len(own))


def delete(area: TextArea) -> None:
    cursor = _whole(area, _selected(area))
    if not cursor.movePosition(QTextCursor.MoveOperation.Right, KEEP):  # The last has no line end.
        cursor.setPosition(max(0, cursor.anchor() - 1))
        cursor.movePosition(QTextCursor.MoveOperation.End, KEEP)
    with area.one_edit():
        cursor.removeSelectedText()


def _selection(area: TextArea) -> list[tuple[int, int]]:
    """The line and column of its anchor, and of its cursor."""
    anchor = area.textCursor()
    anchor.setPosition(anchor.anchor())
    return [position_of(anchor), area.position]


def _select(area: TextArea, selection: list[tuple[int, int]], down: int) -> None:
    last = area.blockCount(), len(area.document().lastBlock().text())
    cursor, end = (area.cursor_at(*min((line + down, column), last)) for line, column in selection)
    cursor.setPosition(end.position(), KEEP)
    area.setTextCursor(cursor)


def _selected(area: TextArea) -> range:
    """A selection that ends at the start of a line leaves that line out."""
    (first, _), (last, column) = sorted(_selection(area))
    return range(first, last if last > first and not column else last + 1)


def _texts(area: TextArea, lines: Sequence[int]) -> list[str]:
    return [area.cursor_at(line).block().text() for line in lines]


def _whole(area: TextArea, lines: range) -> QTextCursor:
    cursor = area.cursor_at(lines[0])
    cursor.setPosition(area.cursor_at(lines[-1]).position(), KEEP)
    cursor.movePosition(QTextCursor.MoveOperation.EndOfBlock, KEEP)
    return cursor


def _change_starts(area: TextArea, change: Callable[[str], str]) -> None:
    """Only the start of each line is replaced, so that marks and the selection stay."""
    lines = _selected(area)
    with area.one_edit():
        for line, old in zip(lines, _texts(area, lines), strict=True):
            new = change(old)
            same = _shared_start([old[::-1], new[::-1]])
            area.cursor_at(line, 0, len(old) - same).insertText(new[: len(new) - same])


def _uses_tabs(area: TextArea) -> bool:
    return "\n\t" in area.text


def _has_whole_line(cursor: QTextCursor) -> bool:
    selected = cursor.selectedText()
    return "\u2029" in selected or "" != selected.strip() == cursor.block().text().strip()


def _shared_start(texts: Sequence[str]) -> int:
    """How many characters they all begin with."""
    return len(list(takewhile(lambda column: len(set(column)) == 1, zip(*texts, strict=False))))


def _is_indented_name(text: str) -> bool:
    """With a colon it is a label, and labels stand at the left edge."""
    return bool(re.fullmatch(r"\s+[\w@$?.]+", text)) and text.strip().lower() not in REGISTERS


def _indent_after(block: QTextBlock, line: str) -> str:
    """A new line is indented like this one, or after a label like the instructions above it."""
    while re.match(r"[\w@$?.]+:", line):
        block = block.previous()
        line = block.text()
    return line[: len(line) - len(line.lstrip())]
