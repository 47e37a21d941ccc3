"""The program's own screen, in its colours, and the terminal's keys as the program's."""

from __future__ import annotations

from contextlib import suppress
from itertools import groupby

from rich.text import Text
from textual import events

from realmode.computer import keys
from realmode.computer.cells import Colour
from realmode.debugger.session import Debugger
from realmode.errors import UsageError
from realmode.tui.pane import Pane
from video import picture

_COLOURS = ["#" + bytes(Colour(number).usual_rgb).hex() for number in range(16)]


def keys_for(event: events.Key) -> str | None:
    """In the language of `--keys`; None for a key that the PC lacks."""
    is_text = event.is_printable and event.character and "alt+" not in event.key
    text = keys.escape(event.character or "") if is_text else f"{{{event.key}}}"
    with suppress(UsageError):
        keys.parse(text)
        return text
    return None


class ScreenPane(Pane, inherit_bindings=False):
    """Where it has too few rows, it follows the cursor. Graphics are shown in half blocks."""

    def adopt(self, debugger: Debugger) -> None:
        super().adopt(debugger)
        self._video = self.computer.bios.video
        self._rows: list[Text] = []
        self._key: object = None

    def heading(self) -> str:
        taking = self.has_focus or self.debugger.moving
        return f"Screen of {self.computer.title}" + (": it takes your keys" if taking else "")

    def row_count(self) -> int:
        return len(self._rows)

    def row(self, index: int) -> Text:
        return self._rows[index]

    def shows_cursor(self) -> bool:
        return False

    def bring_into_view(self) -> None:
        video = self._video
        if (key := (video.frame_key(), video.cursor, self.size)) != self._key:
            self._rows = self._text_rows() if video.is_text else self._graphics_rows()
            if not isinstance(self._key, tuple) or key[1:] != self._key[1:]:
                self.top, self.cursor = 0, video.cursor[1] if video.is_text else 0
            self._key = key
        super().bring_into_view()

    def _text_rows(self) -> list[Text]:
        video = self._video
        attributes = picture.visible_characters(video.vga, video.ram, plane=1)
        rows = []
        for characters, colours in zip(video.text(), attributes, strict=True):
            rows.append(row := Text(characters))
            column = 0
            for colour, run in groupby(colours):
                style = f"{_COLOURS[colour & 15]} on {_COLOURS[colour >> 4 & 7]}"
                row.stylize(style, column, column := column + len([*run]))
        column, line = video.cursor
        if line < len(rows):
            rows[line].stylize("reverse", column, column + 1)
        return rows

    def _graphics_rows(self) -> list[Text]:
        frame = self._video.frame()
        height, width, _ = frame.shape
        lines = 2 * min(self.room, max(1, self.size.width * 3 // 8))
        columns = lines * 4 // 3
        small = frame[[y * height // lines for y in range(lines)]]
        small = small[:, [x * width // columns for x in range(columns)]]
        colours = [["#" + bytes(pixel).hex() for pixel in line] for line in small.tolist()]
        return [
            Text.assemble(*(("▀", f"{a} on {b}") for a, b in zip(upper, lower, strict=True)))
            for upper, lower in zip(colours[::2], colours[1::2], strict=True)
        ]
