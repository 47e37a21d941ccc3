"""The language of `--keys`: plain characters, and names in braces."""

from __future__ import annotations

import re
from typing import Any

from bios import keymap
from emu.chips.joystick import FULL_TILT
from realmode.errors import UsageError
from video.cp437 import GLYPHS

Step = list[Any]
"""["key", scan code, character, held modifiers], ["wait", seconds], ["mouse", x, y],
["click", buttons] or ["joystick", x, y, buttons]. Lists, because steps that are still to come go
into snapshots."""

LONGEST_WAIT = 86_400

_ALIASES = {
    "escape": "esc", "return": "enter", "pageup": "pgup", "pagedown": "pgdn", "insert": "ins",
    "delete": "del", "bs": "backspace", "control": "ctrl",
}  # fmt: skip
_MODIFIERS = {"shift": keymap.LEFT_SHIFT, "ctrl": keymap.CTRL, "alt": keymap.ALT}
_CONTROLS = {"\n": "enter", "\r": "enter", "\t": "tab", "\b": "backspace", "\x1b": "esc"}
_BUTTONS = {"": 1, "left": 1, "right": 2, "middle": 4}
_NO_KEY = 0x56  # the extra key of European keyboards stands in for a letter that US ones lack


def parse(text: str) -> list[Step]:
    steps = []
    for match in re.finditer(r"(?s)\{\{|\{[^{}]*\}|\r\n|.", text):
        token = match[0]
        if token == "{":
            raise UsageError("keys: a { is never closed; write {{ for the character itself")
        is_name = token[0] == "{" and token != "{{"
        steps.append(_named_step(token[1:-1].strip()) if is_name else _character_step(token[0]))
    return steps


def escape(text: str) -> str:
    """The keys that type `text`, with "?" for a character that the PC lacks."""
    typeable = (each if each < "\x80" or each in GLYPHS[128:] else "?" for each in text)
    return "".join(typeable).replace("{", "{{")


def _character_step(character: str) -> Step:
    code = ord(character)
    if character in _CONTROLS or code == 0x7F:
        return ["key", keymap.NAMED_KEYS[_CONTROLS.get(character, "backspace")], 0, []]
    if code < 0x20:
        return _chord(["ctrl"], chr(code + 0x40))
    if found := keymap.key_for(code):
        key, shifted = found
        return ["key", key, code, [keymap.LEFT_SHIFT] if shifted else []]
    if character not in GLYPHS[128:]:
        raise UsageError(f"keys: {character!r} is not in code page 437, so it cannot be typed")
    return ["key", _NO_KEY, GLYPHS.index(character, 128), []]


def _named_step(name: str) -> Step:
    word, _, rest = name.lower().partition(" ")
    if word == "wait":
        match = re.fullmatch(r"\s*([0-9]{1,8}\.?[0-9]*|\.[0-9]+)\s*(s|ms|)", rest)
        seconds = float(match[1]) / (1000 if match[2] == "ms" else 1) if match else None
        if seconds is None or seconds > LONGEST_WAIT:
            raise UsageError(f"keys: {name!r} needs a time of up to a day, as in {{Wait 2.5s}}")
        return ["wait", seconds]
    if word == "mouse":
        if not (match := re.fullmatch(r"\s*([0-9]{1,4})\s*,\s*([0-9]{1,4})", rest)):
            raise UsageError(f"keys: {name!r} needs a place in pixels, as in {{Mouse 100,50}}")
        return ["mouse", int(match[1]), int(match[2])]
    if word == "joystick":
        match = re.fullmatch(r"(-?[0-9]{1,3}),(-?[0-9]{1,3})(?:,([0-3]))?", rest.replace(" ", ""))
        if not match or max(abs(int(match[1])), abs(int(match[2]))) > FULL_TILT:
            raise UsageError(
                f"keys: {name!r} needs tilts from -100 to 100, as in {{Joystick 0,-100}}"
            )
        return ["joystick", *map(int, match.groups("0"))]
    if word == "click":
        if rest.strip() not in _BUTTONS:
            raise UsageError(f"keys: {name!r} names no button; use Left, Right or Middle")
        return ["click", _BUTTONS[rest.strip()]]
    *modifiers, key = (part.strip() for part in re.split(r"\+(?=.)", name))
    return _chord([_ALIASES.get(each.lower(), each.lower()) for each in modifiers], key)


def _chord(modifiers: list[str], name: str) -> Step:
    for modifier in modifiers:
        if modifier not in _MODIFIERS:
            raise UsageError(f"keys: {modifier!r} is not Shift, Ctrl or Alt")
    held = [_MODIFIERS[modifier] for modifier in modifiers]
    if len(name) == 1 and name >= " ":
        _, key, character, shift = _character_step(name.lower() if held else name)
        return ["key", key, 0, held] if held else ["key", key, character, shift]
    known = _ALIASES.get(name.lower(), name.lower())
    if known not in keymap.NAMED_KEYS:
        from difflib import get_close_matches

        near = get_close_matches(
            known, [*keymap.NAMED_KEYS, "wait", "mouse", "click", "joystick"], 1
        )
        advice = f"did you mean {{{near[0].title()}}}?" if near else "write {{ for a brace"
        raise UsageError(f"keys: there is no key called {name!r}; {advice}")
    return ["key", keymap.NAMED_KEYS[known], 0, held]
