"""The public `Trace`."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import TypeVar

from emu.stops import Stop
from realmode.analysis.sourcemap import SourceMap
from realmode.computer.computer import Computer
from realmode.files import check_outputs
from realmode.history import container
from realmode.history.container import Record
from realmode.tracing.format import TRACE, checked_size_limit
from realmode.tracing.listing import listing
from realmode.tracing.parsing import Step, usual_step
from realmode.tracing.selection import Words, check_names, split
from realmode.tracing.tracer import Tracer

MOST_IN_MEMORY = 100_000_000  # bytes: about half a million instructions

_Line = TypeVar("_Line")


class Trace:
    """What a program did. `Trace(path)` opens a file, and `PC.trace` starts a new one.

    Iterating gives the records as dictionaries, header first. `str()` gives a listing.
    """

    _inputs: Sequence[Path] = ()  # what the traced PC has read

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self._path = Path(path)
        next(iter(self))

    def __iter__(self) -> Iterator[Record]:
        return self._read(lambda _: None)

    def _read(self, shortcut: Callable[[bytes], _Line | None]) -> Iterator[Record | _Line]:
        return container.read_with(self._path, TRACE, shortcut)

    def __str__(self) -> str:
        return "\n".join(listing(SharedRecords(self)))

    def __enter__(self) -> Trace:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Stop tracing. The trace can still be read."""

    def diff(
        self,
        other: Trace,
        *,
        ignore: Words = (),
        only: Words = (),
        names: Mapping[str, str] | None = None,
        exact: bool = False,
    ) -> str:
        """What `realmode diff` says if the two differ or it cannot tell; "" if they agree.

        `names` has the other program's names for this one's variables and procedures. With
        `exact`, no code or data may have moved.
        """
        from realmode.tracing.compare import Side, compare

        sides = Side("A", SharedRecords(self)), Side("B", SharedRecords(other))
        verdict = compare(*sides, ignore=split(ignore), only=split(only), names=names, exact=exact)
        return verdict.objection

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the trace to a file, compressed if the name ends in .gz."""
        check_outputs([Path(path)], self._inputs)
        with container.writing_whole(Path(path)) as writer:
            lines = (container.line(**record) for record in self)
            while batch := list(islice(lines, 1000)):
                writer.write("".join(batch))


class SharedRecords:
    """A trace's records for those who change none of them, which are quicker to read."""

    def __init__(self, trace: Trace) -> None:
        self._trace = trace

    def __iter__(self) -> Iterator[Record | Step]:
        return self._trace._read(usual_step)


class LiveTrace(Trace):
    """A trace that is being taken of a computer, into a file or into memory."""

    def __init__(
        self, computer: Computer, path: Path | None, only: Words, size_limit: int | None = None
    ) -> None:
        words, size_limit = split(only), checked_size_limit(size_limit)
        to_come = computer.batch.programs[computer.batch.started :]
        # A boot disk's assembly has the names of the stages that are not yet in memory.
        loaded = [computer.source, SourceMap(computer.program.assembly)] if computer.program else []
        check_names(words, [*loaded, *(SourceMap(each.assembly) for each in to_come)])
        self._machine, self._inputs = computer.machine, computer.files_read
        self._batches: list[bytes] = []
        self._size = 0
        self._writer = None
        if path:
            check_outputs([path], self._inputs)
            self._path, self._writer = path.absolute(), container.Writer(path)
        write = self._writer.write if self._writer else self._keep
        self.tracer = Tracer(computer, write, words, size_limit)

    def _keep(self, batch: bytes) -> None:
        self._batches.append(batch)
        self._size += len(batch)
        if self._size > MOST_IN_MEMORY:
            message = "the trace is too long to keep in memory: give it a file, or narrow it"
            self._machine.stop(Stop("limit", message))

    def _read(self, shortcut: Callable[[bytes], _Line | None]) -> Iterator[Record | _Line]:
        self.tracer.flush()
        if self._writer:
            yield from super()._read(shortcut)
        for batch in self._batches:
            yield from (shortcut(line) or json.loads(line) for line in batch.splitlines())
        if not self.tracer.closed:
            yield {"type": "end"}

    def close(self) -> None:
        try:
            self.tracer.close()
        finally:
            if self._writer:
                self._writer.close()
