"""Coverage as pytest shows it: a summary in the terminal, and an LCOV file."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path
from typing import Any

import pytest

from asm.program import printable
from realmode.errors import UsageError
from realmode.files import write_whole
from realmode.testing.coverage import Coverage, FileCoverage

_NOT_TEXT = "Cc", "Cs", "Zl", "Zp"  # controls, undecoded bytes and line breaks
_FROM_WORKER = "realmode_coverage"


class CoverageReport:
    """A plugin of its own, which is there only when coverage is asked for."""

    def __init__(self, config: pytest.Config) -> None:
        self.coverage = Coverage()
        self._config = config
        self._failure = ""

    @pytest.hookimpl(trylast=True)  # after the last fixtures have closed their PCs
    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        self.coverage.collect()
        files = self.coverage.files
        if (output := getattr(self._config, "workeroutput", None)) is not None:
            output[_FROM_WORKER] = {name: tuple(each) for name, each in files.items()}
        elif name := self._config.getoption("realmode_lcov"):
            path = self._config.invocation_params.dir / name
            try:
                path.parent.mkdir(parents=True, exist_ok=True)
                write_whole(path, "".join(f"{line}\n" for line in lcov(files)).encode())
            except UsageError as error:
                self._failure = f"realmode: error: {error}"
                session.exitstatus = pytest.ExitCode.USAGE_ERROR
            except OSError as error:
                self._failure = f"{name}: error: {error.strerror}"
                session.exitstatus = pytest.ExitCode.USAGE_ERROR

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: Any) -> None:
        """Under pytest-xdist, each worker hands in what it counted."""
        self.coverage.add(getattr(node, "workeroutput", {}).get(_FROM_WORKER, {}))

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        terminalreporter.section("assembly coverage")
        for line in summary(self.coverage.files, self._config.invocation_params.dir):
            terminalreporter.write_line(printable(line))
        if self._failure:
            terminalreporter.write_line(self._failure, red=True)


def lcov(files: dict[str, FileCoverage]) -> Iterator[str]:
    for name, (lines, branches) in sorted(files.items()):
        yield f"SF:{_on_one_line(name)}"
        for (line, jump, way), count in sorted(branches.items()):
            yield f"BRDA:{line},{jump},{way},{count if lines[line] else '-'}"
        yield from (f"BRF:{len(branches)}", f"BRH:{_hit(branches.values())}")
        yield from (f"DA:{line},{count}" for line, count in sorted(lines.items()))
        yield from (f"LF:{len(lines)}", f"LH:{_hit(lines.values())}", "end_of_record")


def _on_one_line(name: str) -> str:
    """Unlike `printable`, this keeps odd spaces and joiners, without which the file is lost."""
    return "".join("?" if unicodedata.category(c) in _NOT_TEXT else c for c in name)


def summary(files: dict[str, FileCoverage], folder: Path) -> Iterator[str]:
    if not files:
        yield "No source was loaded through the load_pc or load_solution fixture."
    for name, (lines, branches) in sorted(files.items()):
        path = Path(name).relative_to(folder) if Path(name).is_relative_to(folder) else name
        yield f"{path}: lines {_share(lines.values())}, branches {_share(branches.values())}"
        if never_run := _ranges(lines):
            yield f"  never run: {never_run}"
        for way, heading in enumerate(("never taken", "always taken")):
            missed = {
                line
                for (line, _, each), count in branches.items()
                if each == way and lines[line] and not count
            }
            if missed:
                yield f"  {heading}: {', '.join(map(str, sorted(missed)))}"


def _hit(counts: Iterable[int]) -> int:
    return sum(map(bool, counts))


def _share(counts: Iterable[int]) -> str:
    """The share is rounded down, so that 100% means all."""
    every = list(counts)
    return f"{_hit(every)}/{len(every)} ({100 * _hit(every) // len(every) if every else 100}%)"


def _ranges(lines: dict[int, int]) -> str:
    """Lines without code do not break a range."""
    groups = groupby(sorted(lines), key=lambda line: lines[line] > 0)
    missed = [list(group) for ran, group in groups if not ran]
    return ", ".join(f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in missed)
