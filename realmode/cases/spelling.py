"""Values written back as TOML: for a specification's copy, and for a command line."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Mapping
from typing import Any

from realmode.toml_files import parsed

_BARE_KEY = re.compile(r"[A-Za-z0-9_-]+")
# Between double quotes, bash, cmd and PowerShell all leave any other character alone.
_UNSAFE_IN_A_SHELL = re.compile(r"""[^ -~]|["'\\$`%!]""")
_UNSAFE_IN_TOML = re.compile(r'["\\\x00-\x1f\x7f]')
_ESCAPES = {'"': '\\"', "\\": "\\\\", "\n": "\\n", "\r": "\\r", "\t": "\\t"}


def from_python(value: Any) -> Any:
    """Turns tuples, paths and bytes into the values that a specification has for them."""
    if isinstance(value, Mapping):
        return {str(key): from_python(each) for key, each in value.items()}
    if isinstance(value, (list, tuple, range)):
        return [from_python(each) for each in value]
    if isinstance(value, (bytes, bytearray)):
        return {"hex": value.hex()}
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def _escape(character: str) -> str:
    code = ord(character)
    return f"\\u{code:04X}" if code <= 0xFFFF else f"\\U{code:08X}"


def _quoted(text: str, for_shell: bool) -> str:
    if for_shell:
        return "'" + _UNSAFE_IN_A_SHELL.sub(lambda match: _escape(match[0]), text) + "'"
    return '"' + _UNSAFE_IN_TOML.sub(lambda m: _ESCAPES.get(m[0]) or _escape(m[0]), text) + '"'


def pairs(table: Mapping[str, Any], for_shell: bool = False) -> list[str]:
    """Each is like `set = { ax = 1 }`. A shell gets no blanks, and single quotes."""
    equals = "=" if for_shell else " = "
    keys = {key: key if _BARE_KEY.fullmatch(key) else _quoted(key, for_shell) for key in table}
    return [keys[key] + equals + spelt(each, for_shell) for key, each in table.items()]


def spelt(value: Any, for_shell: bool = False) -> str:
    comma, space = (",", "") if for_shell else (", ", " ")
    if isinstance(value, dict):
        return "{" + space + comma.join(pairs(value, for_shell)) + space + "}"
    if isinstance(value, list):
        return "[" + comma.join(spelt(each, for_shell) for each in value) + "]"
    return _quoted(value, for_shell) if isinstance(value, str) else str(value).lower()


def shell_table(table: Mapping[str, Any]) -> str:
    return '"' + ",".join(pairs(table, for_shell=True)) + '"'


def from_shell(text: str) -> dict[str, Any]:
    """The inverse of `shell_table`, once a shell has taken the outer quotes off."""
    inner = text if '"' in text else text.replace("'", '"')
    table: dict[str, Any] = parsed(f"given = {{ {inner} }}", "--given")["given"]
    return table


def shell_word(word: str) -> str:
    """Quotes a word for every shell if double quotes will do, and otherwise for this host's."""
    if re.fullmatch(r"[\w./:@+=-]+", word.replace(os.sep, "/")):
        return word
    return f'"{word}"' if os.name == "nt" or not re.search(r'["\\$`!]', word) else shlex.quote(word)
