"""Which buttons stand under the screen."""

from __future__ import annotations

import re

from asm.program import printable
from bios import keymap
from realmode.computer.program import Program
from video.window.events import Button

Bar = list[list[Button]]

_ARROWS = {"left": "←", "up": "↑", "down": "↓", "right": "→"}
_OWN_KEYS = re.compile(r"\s*;\s*realmode keys:(.*)", re.I)
_LINES_SEARCHED, _MOST_OWN_KEYS, _LONGEST_MEANING = 50, 12, 12

BREAK = Button("Break", (keymap.BREAK, 0))


def key(name: str) -> Button | None:
    """For a character, or a key by its name in `--keys`; then perhaps what it does: `w=Up`."""
    if (at := name.find("=", 1)) > 0:
        button, meaning = key(name[:at]), name[at + 1 :]
        meaning = _ARROWS.get(meaning.lower(), printable(meaning[:_LONGEST_MEANING]))
        return button and button._replace(label=f"{button.label} {meaning}".strip())
    if len(name) == 1 and (found := keymap.key_for(ord(name))):
        return Button(name, (found[0], ord(name)))
    code = keymap.NAMED_KEYS.get(name.lower())
    return Button(_ARROWS.get(name.lower(), name.capitalize()), (code, 0)) if code else None


def keys(names: str) -> list[Button]:
    return [button for name in names.split()[:_MOST_OWN_KEYS] if (button := key(name))]


def own_keys(program: Program | None) -> Bar:
    """Those that its source asks for, in groups: `; realmode keys: a=Left d=Right, Space=Fire`."""
    sources = program.assembly.sources if program and program.assembly else ()
    for _, lines in sources[:1]:
        for line in lines[:_LINES_SEARCHED]:
            if found := _OWN_KEYS.match(line):
                return [group for names in found[1].split(",")[:3] if (group := keys(names))]
    return []


def finger_keys() -> Bar:
    return [keys("Left Up Down Right"), keys("Enter Esc")]
