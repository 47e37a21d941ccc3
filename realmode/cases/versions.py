"""Which version of the format each key came with."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from realmode.cases.readers import as_list

LATEST = 3

_LIMITS = "limit timeout max_output max_disk"
_IN_VERSION_1 = {
    "top": f"version dialect case {_LIMITS}".split(),
    "case": f"name points keys args files expect {_LIMITS}".split(),
    "expect": [
        "output", "output_contains", "output_matches", "screen", "screen_contains", "exit_code",
        "variables", "registers", "files",
    ],
}  # fmt: skip
_DEFAULTS_OF_VERSION_3 = ["answer", "base", "ignore", "names", "at", "then", "cycles"]
_NEW_IN_VERSION_3 = {
    "top": _DEFAULTS_OF_VERSION_3,
    "case": ["main", *_DEFAULTS_OF_VERSION_3],
    "expect": ["answer", "not"],
}


def of_document(document: dict[str, Any], tables: list[Any]) -> dict[str, int]:
    """By its place, the version that each key needs."""
    found = dict(_of_keys(document, "top"))
    for number, table in enumerate(tables, 1):
        found |= {f"case[{number}].{at}": version for at, version in of_case(table).items()}
    return found


def of_case(table: Any) -> dict[str, int]:
    found = dict(_of_keys(table, "case"))
    if "expect" in found:
        expect = table["expect"]
        found |= {f"expect.{key}": version for key, version in _of_keys(expect, "expect")}
    return found


def _of_keys(table: Any, level: str) -> Iterator[tuple[str, int]]:
    for key, value in table.items() if isinstance(table, dict) else ():
        if key in _NEW_IN_VERSION_3[level] or _is_new_value(key, value):
            yield key, 3
        else:
            yield key, 1 if key in _IN_VERSION_1[level] else 2


def _is_new_value(key: str, value: Any) -> bool:
    """Version 3 also lets some older keys say more."""
    if key == "cells":
        cells = (each for each in as_list(value) if isinstance(each, dict))
        return any(not {"row", "column"} <= {*each} for each in cells)
    if key == "variables":
        return isinstance(value, dict) and any("*" in name for name in value)
    text = value.lower() if isinstance(value, str) else ""
    return (key, text) == ("ending", "key") or (key == "call" and text.startswith("int "))
