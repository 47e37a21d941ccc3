"""Puts a few students' new results into an earlier report, where the others' stay as they are."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, TypeVar
from xml.etree import ElementTree

from realmode.errors import UsageError
from realmode.grading import reports, tables

T = TypeVar("T")


def mismatch(path: Path) -> UsageError:
    return UsageError(
        f"{path} is not from grading this class on these cases, so one student cannot be "
        "regraded in it: leave out --student, or name another place"
    )


def replaced(
    earlier: Iterable[T], fresh: Iterable[T], who: Callable[[T], Sequence[str]]
) -> list[T]:
    """`who` gives a row's submission, student and id."""
    rows, new = [*earlier], [*fresh]
    for row, at in zip(new, places([*map(who, new)], [*map(who, rows)]), strict=True):
        if at is None:
            rows.append(row)
        else:
            rows[at] = row
    return rows


def places(students: Sequence[Sequence[str]], earlier: Sequence[Sequence[str]]) -> list[int | None]:
    """Where each stood before. Their work may have come in another export since then."""

    def person(identity: Sequence[str]) -> str:
        return next(filter(None, reversed(identity)), "")

    exactly = {tuple(each): at for at, each in enumerate(earlier)}
    found = [exactly.pop(tuple(each), None) for each in students]
    namesakes = Counter(map(person, exactly))
    others = {person(each): at for each, at in exactly.items() if namesakes[person(each)] == 1}
    pairs = zip(students, found, strict=True)
    return [others.pop(person(each), None) if at is None else at for each, at in pairs]


def in_csv(path: Path, fresh: bytes) -> bytes:
    heading, *rows = tables.parsed(fresh)
    first, *earlier = [row.cells for row in tables.read(path).rows] or [[]]
    out_of = heading.index("out of")
    if first != heading or any(row[out_of] != rows[0][out_of] for row in earlier):
        raise mismatch(path)
    return tables.written([heading, *replaced(earlier, rows, lambda row: row[: out_of - 1])])


def in_json(path: Path, fresh: bytes) -> bytes:
    def who(student: dict[str, Any]) -> list[str]:
        return [student["submission"], student["student"], student["id"]]

    new = json.loads(fresh)
    try:
        old = json.loads(path.read_bytes())
        if all(old[key] == new[key] for key in ("format", "version", "cases")):
            students = replaced(old["students"], new["students"], who)
            return reports.json_bytes(new | {"students": students})
    except (ValueError, KeyError, TypeError):
        pass
    raise mismatch(path)


def in_junit(path: Path, fresh: bytes) -> bytes:
    def cases(root: ElementTree.Element) -> set[str | None]:
        return {each.get("name") for each in root.iter("testcase")}

    new = ElementTree.fromstring(fresh)
    try:
        old = ElementTree.fromstring(path.read_bytes())
    except ElementTree.ParseError:
        raise mismatch(path) from None
    if cases(old) != cases(new):
        raise mismatch(path)
    return reports.junit_bytes(replaced(old, new, lambda suite: [suite.get("name", "")]))
