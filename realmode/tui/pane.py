"""A titled list of rows with a cursor, which draws only the rows that show."""

from __future__ import annotations

from typing import ClassVar

from rich.text import Text
from textual import events
from textual.binding import Binding, BindingType
from textual.widget import Widget

from asm.program import printable
from realmode.debugger.session import Debugger

CHANGED = "bold #000000 on #ffff55"
FAINT = "#55aaaa"
_TITLE, _FOCUSED_TITLE = "#000000 on #00aaaa", "bold #000000 on #ffffff"
_CURSOR = "on #005faf"
_WHEEL_ROWS = 3


def safe(text: str, style: str = "") -> Text:
    """Text from a file or from the guest, which can be neither markup nor an escape sequence."""
    return Text(printable(text.expandtabs()), style)


class Pane(Widget, can_focus=True):
    ALLOW_SELECT = False
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding(key, action, show=False)
        for key, action in {
            "up": "move(-1)", "down": "move(1)", "pageup": "page(-1)", "pagedown": "page(1)",
            "home": "move(-9999999)", "end": "move(9999999)", "left": "pan(-8)", "right": "pan(8)",
            "enter": "choose",
        }.items()
    ]  # fmt: skip

    def __init__(self, debugger: Debugger) -> None:
        super().__init__()
        self.cursor = self.top = self.left = 0
        self._drawn = Text()
        self.adopt(debugger)

    def adopt(self, debugger: Debugger) -> None:
        """The app calls this at the start, and after each reload."""
        self.debugger = debugger
        self.computer = debugger.computer

    def heading(self) -> str:
        raise NotImplementedError

    def row_count(self) -> int:
        raise NotImplementedError

    def row(self, index: int) -> Text:
        raise NotImplementedError

    def remember(self) -> None:
        """The program is about to move: note what will be marked if it changes."""

    def follow(self) -> None:
        """The program has moved or been changed."""

    def action_choose(self) -> None:
        """Enter was pressed."""

    @property
    def room(self) -> int:
        return max(1, self.size.height - 1)

    def action_move(self, rows: int) -> None:
        self.cursor += rows
        self.refresh()

    def action_page(self, direction: int) -> None:
        self.top += direction * self.room
        self.action_move(direction * self.room)

    def action_pan(self, columns: int) -> None:
        self.left = max(0, self.left + columns)
        self.refresh()

    def on_mouse_scroll_down(self) -> None:
        self.top += _WHEEL_ROWS
        self.action_move(_WHEEL_ROWS)

    def on_mouse_scroll_up(self) -> None:
        self.top -= _WHEEL_ROWS
        self.action_move(-_WHEEL_ROWS)

    def on_click(self, event: events.Click) -> None:
        if event.y:
            self.action_move(self.top + event.y - 1 - self.cursor)

    def bring_into_view(self) -> None:
        count, margin = self.row_count(), min(2, (self.room - 1) // 2)
        self.cursor = max(0, min(self.cursor, count - 1))
        self.top = max(min(self.top, self.cursor - margin), self.cursor + margin - self.room + 1)
        self.top = max(0, min(self.top, count - self.room))

    def shows_cursor(self) -> bool:
        return self.has_focus

    def render(self) -> Text:
        if self.debugger.searching:
            return self._drawn
        self.bring_into_view()
        lines = [safe(f" {self.heading()}", _FOCUSED_TITLE if self.has_focus else _TITLE)]
        for index in range(self.top, min(self.top + self.room, self.row_count())):
            whole = self.row(index)
            lines.append(line := whole[self.left :])
            on_cursor = index == self.cursor and self.shows_cursor()
            line.style = whole.style or (_CURSOR if on_cursor else "")
        for line in lines:
            line.truncate(self.size.width, overflow="crop", pad=True)
        self._drawn = Text("\n", no_wrap=True).join(lines)
        return self._drawn
