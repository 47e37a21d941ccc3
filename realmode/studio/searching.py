"""Finds text in a project's files, each read as the editor would show it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from realmode.errors import UsageError
from realmode.language.outline import Extent
from realmode.language.workspace import Workspace
from realmode.studio.editor import textfile

MOST_HITS = 1000


class Hit(NamedTuple):
    extent: Extent
    line: str


def pattern_for(text: str, matches_case: bool, is_whole_word: bool) -> re.Pattern[str]:
    pattern = rf"(?<![\w@$?]){re.escape(text)}(?![\w@$?])" if is_whole_word else re.escape(text)
    return re.compile(pattern, 0 if matches_case else re.IGNORECASE)


def find_in_files(workspace: Workspace, path: Path, pattern: re.Pattern[str]) -> list[Hit]:
    """The first hit of each line. It stops one past MOST_HITS."""
    hits = (
        Hit(Extent(file, number, *match.span()), line)
        for file in workspace.files_around(path)
        for number, line in enumerate(_lines(workspace, file), 1)
        if (match := pattern.search(line))
    )
    return [*islice(hits, MOST_HITS + 1)]


def with_lines(workspace: Workspace, extents: Iterable[Extent]) -> Iterator[Hit]:
    for each in extents:
        yield Hit(each, workspace.document(each.path).lines[each.line - 1])


def _lines(workspace: Workspace, file: Path) -> list[str]:
    if file in workspace.texts:
        return workspace.document(file).lines
    try:
        return textfile.parse(textfile.read(file))[0].split("\n")
    except UsageError:  # It is no text.
        return []
