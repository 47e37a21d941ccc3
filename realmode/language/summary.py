"""What an editor shows of a build.

A large program's assembly is slow enough to receive from the worker that it would hold up a key.
"""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

from asm.program import Assembly
from asm.sources import canonical
from realmode.analysis.sourcemap import SourceMap, outermost
from realmode.language import worker
from realmode.language.problems import Checked, Problem
from realmode.language.workspace import Workspace

_BYTES_SHOWN = 6


class Summary(NamedTuple):
    main: Path
    problems: tuple[Problem, ...]
    symbols: Assembly | None  # with nothing but those; None if there is an error
    code_lines: dict[Path, list[int]]  # of each file, the lines where a run can stop, in order
    listings: dict[Path, dict[int, str]]  # of each file, its lines' offsets and first bytes

    @classmethod
    def of(cls, checked: Checked, with_bytes: bool) -> Summary:
        assembly = checked.assembly
        if assembly is None:
            return cls(checked.main, checked.problems, None, {}, {})
        paths = {file: canonical(file) for file, _ in assembly.sources}
        lines, listings = SourceMap(assembly).lines, _listings(assembly) if with_bytes else {}
        return cls(
            checked.main,
            checked.problems,
            Assembly(assembly.format, b"", assembly.symbols, (), assembly.dialect, ()),
            {path: sorted(lines.get(file, ())) for file, path in paths.items()},
            {path: listings.get(file, {}) for file, path in paths.items()},
        )


def summarise(workspace: Workspace, path: Path, with_bytes: bool) -> tuple[Summary, str]:
    """A job for the worker: the build of the program that a file belongs to, and its dialect."""
    checked, dialect = worker.review(workspace, path)
    return Summary.of(checked, with_bytes), dialect


def _listings(assembly: Assembly) -> dict[str, dict[int, str]]:
    starts: dict[tuple[str, int], tuple[int, bytes]] = {}
    for span in assembly.spans:
        where = outermost(span.location)
        offset, data = starts.get((where.file, where.line), (span.offset, b""))
        starts[where.file, where.line] = offset, (data + span.data)[: _BYTES_SHOWN + 1]
    listings: dict[str, dict[int, str]] = {}
    for (file, line), (offset, data) in starts.items():
        digits = data[:_BYTES_SHOWN].hex().upper() + ("…" if len(data) > _BYTES_SHOWN else "")
        listings.setdefault(file, {})[line] = f"{offset:04X} {digits}"
    return listings
