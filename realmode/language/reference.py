"""The manual's texts as one book to search, with tables of characters and keys."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from bios import keymap
from realmode.language import manual
from realmode.language.hover import about, about_service, plain
from video.cp437 import GLYPHS

_HELD = "", "Shift", "Ctrl", "Alt"
_CONTROLS = {
    0x00: "null", 0x07: "bell", 0x08: "backspace", 0x09: "tab", 0x0A: "line feed (LF)",
    0x0C: "form feed", 0x0D: "carriage return (CR), Enter", 0x1A: "end of file, Ctrl+Z",
    0x1B: "Esc", 0x20: "space", 0x7F: "delete", 0xFF: "no-break space",
}  # fmt: skip


class Topic(NamedTuple):
    title: str
    markdown: str


class Table(NamedTuple):
    title: str
    note: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]

    def topic(self, rows: Sequence[Sequence[str]]) -> Topic:
        lines = self.columns, ["---"] * len(self.columns), *rows
        table = "\n".join(f"| {' | '.join(map(plain, line))} |" for line in lines)
        return Topic(self.title, f"{table}\n\n{self.note}")


def search(query: str) -> list[Topic]:
    """The topics that have all of its words, those with them in their titles first.

    Of a table, only the rows that have them are given, unless its title does.
    """
    query, wanted = query.strip(), _words(query)
    ranked: list[tuple[float, Topic]] = []
    for table in _tables():
        rest = [word for word in wanted if not _has(_words(table.title), [word])]
        if rows := [row for row in table.rows if _row_has(row, query, rest)]:
            ranked.append((0.5 if wanted and rest == wanted else -2, table.topic(rows)))
    for topic, title, text in _articles() if wanted or not query else ():
        if _has(text, wanted):
            missing = sum(word not in title for word in wanted) + (not _has(title, wanted))
            ranked.append((-1 if title[: len(wanted)] == wanted else missing, topic))
    return [topic for _, topic in sorted(ranked, key=lambda each: each[0])]


def _words(text: str) -> list[str]:
    """09h, 9h, 0x09 and 9 are one word."""
    words = re.findall(r"[%.@]?\w+", text.lower())
    return [re.sub(r"^(?=\d|[\da-f]{2}h$)(?:0x)?0*([\da-f]+)h?$", r"0\1", word) for word in words]


def _has(words: Collection[str], wanted: Sequence[str]) -> bool:
    """A number must be whole. A word may be begun, or end otherwise: multiply finds multiplies."""
    stems = {each: each[: max(5, len(each) - 1)] for each in wanted if each.isalpha()}
    return all(
        each in words
        or (each in stems and any(word.lstrip("%.@").startswith(stems[each]) for word in words))
        for each in wanted
    )


def _row_has(row: Sequence[str], query: str, wanted: Sequence[str]) -> bool:
    if len(query) == 1 or (query and not _words(query)):
        return row[0].lower() == query.lower() or query in row
    return _has(_words(" ".join(row)), wanted)


@cache
def _articles() -> list[tuple[Topic, list[str], set[str]]]:
    """Each with the words of its title and of its text."""
    topics = [Topic(key.upper(), about(key)) for key in manual.instructions()]
    for (vector, digits), article in manual.services().items():
        number = f"INT {vector:02X}h, {digits}h" if digits else f"INT {vector:02X}h"
        topics.append(Topic(f"{number}: {article.title}", about_service(vector, article)))
    topics += [Topic(key.upper(), about(key, is_instruction=False)) for key in manual.keywords()]
    return [(each, _words(each.title), {*_words(" ".join(each))}) for each in topics]


@cache
def _tables() -> list[Table]:
    characters = [
        (GLYPHS[code], str(code), f"{code:02X}h", _CONTROLS.get(code, "")) for code in range(256)
    ]
    about_signs = "ASCII ends at 127. The rest, and the pictures below 32, are code page 437's."
    about_keys = (
        "Port 60h gives a key's scan code, and the same plus 80h when it is let go. The other"
        " columns are what INT 16h gives in AX for AH = 00h. All are hexadecimal."
    )
    return [
        Table("ASCII table", about_signs, ("Sign", "Decimal", "Hex", "Name"), characters),
        Table("Scan codes", about_keys, ("Key", "Scan", "AX", *_HELD[1:]), [*_keys()]),
    ]


def _keys() -> Iterator[list[str]]:
    names = {code: name.capitalize() for name, code in keymap.NAMED_KEYS.items()}
    signs = {code: chr(character).upper() for code, character in keymap.PLAIN.items()}
    pad = {code: f"Keypad {chr(character)}" for code, character in keymap.KEYPAD.items()}
    shifts = {keymap.LEFT_SHIFT: "Left Shift", keymap.RIGHT_SHIFT: "Right Shift"}
    for code, name in sorted((signs | pad | names | shifts).items()):
        prefix, key = divmod(code, 0x100)
        row = [name, f"E0 {key:02X}" if prefix else f"{key:02X}"]
        for held in _HELD:
            state = {each: each == held.lower() for each in ("shift", "ctrl", "alt", "caps", "num")}
            word = keymap.buffer_word(key, extended=bool(prefix), **state)
            word = word and keymap.as_on_old_keyboard(word)
            row.append(f"{word:04X}" if word else "")
        yield row
