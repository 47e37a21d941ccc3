"""Reads TOML as people save it, and names the cause where it cannot."""

from __future__ import annotations

import re
import sys
import unicodedata
from pathlib import Path
from typing import Any

import webencodings

from realmode.errors import UsageError
from realmode.files import read_within

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib


def read(path: Path, most_mebibytes: int, kind: str) -> dict[str, Any]:
    data = read_within(path, most_mebibytes << 20)
    if data is None:
        raise UsageError(f"{path}: {kind} may have {most_mebibytes} MiB at most")
    try:
        text, _ = webencodings.decode(data, "utf-8", "strict")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise UsageError(f"{path}:{line}: this is not UTF-8; save the file as UTF-8") from None
    return parsed(re.sub(r"\r+\n?", "\n", text.rstrip("\x1a\r\n")), path)


def parsed(text: str, origin: object) -> dict[str, Any]:
    try:
        return dict(tomllib.loads(text))
    except RecursionError:
        raise UsageError(f"{origin}: its brackets are nested too deeply") from None
    except ValueError as error:
        raise UsageError(
            f"{origin}: this is not valid TOML: {error}{_cause(text, error)}"
        ) from None


def _cause(text: str, error: ValueError) -> str:
    """Names a word processor's character or a Windows path, if the parser stopped at one."""
    if not (place := re.search(r"line (\d+), column (\d+)", str(error))):
        return ""
    line, column = [*text.split("\n"), ""][int(place[1]) - 1], int(place[2]) - 1
    if not (found := line[column : column + 1]).isascii():
        return f"; there it has a {unicodedata.name(found, 'strange character').lower()}"
    if "\\" in line[:column]:
        return "; write / in a path, or put the text in 'single quotes'"
    return ""
