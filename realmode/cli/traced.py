"""What `diff` and `trace` share: a file that is a trace, or a program to take one of."""

from __future__ import annotations

import argparse
import json
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from realmode.analysis.sourcemap import SourceMap
from realmode.cli import headless, signals, terminal
from realmode.cli import options as shared
from realmode.cli.progress import PROGRESS
from realmode.computer import program as programs
from realmode.computer import project_file
from realmode.computer.host import Deadline
from realmode.errors import UsageError
from realmode.history import container
from realmode.history.container import Record
from realmode.history.recent import RecentPast
from realmode.messages import Message
from realmode.tracing.parsing import Records, Step, usual_step
from realmode.tracing.selection import Selection, check_names
from realmode.tracing.trace import SharedRecords, Trace
from realmode.tracing.tracer import Tracer

_TRACE_SUFFIXES = (".jsonl", ".json", ".gz", ".trace")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("running a program").add_argument
    shared.add_limits(add)
    shared.add_trace_only(add)
    shared.add_machine_options(parser)


def is_trace(name: str) -> bool:
    return Path(name).suffix.lower() in _TRACE_SUFFIXES or container.starts_like_records(Path(name))


def open_(
    name: str, options: argparse.Namespace, only: list[str], follows_calls: bool = False
) -> Records:
    """With `follows_calls`, a procedure among the words asks for all that it calls too."""
    if is_trace(name):
        return SharedRecords(Trace(name))
    return _TracedRun(name, options, only, follows_calls)


class _TracedRun:
    """Runs a program only as far as its records are asked for. It changes no file."""

    def __init__(
        self, name: str, options: argparse.Namespace, only: list[str], follows_calls: bool
    ) -> None:
        path, settings = programs.find(name), shared.settings(options)._replace(read_only=True)
        settings = project_file.for_run(path, settings, terminal.say)
        with signals.building_within(options.timeout):
            program = programs.read(path, settings.build)
            self._launch = shared.launch(options, program, settings)
        self._deadline: Deadline | None = None  # one for all of its runs
        self._options = options
        self._said: set[Message] = set()
        sources = [SourceMap(each.assembly) for each in (program, *self._launch.then)]
        try:
            check_names(only, sources)
        except UsageError as error:
            raise UsageError(f"{name}: {error}") from None
        selections = (Selection(only, source, strict=False) for source in sources)
        names_a_procedure = any(each.code != each.ranges for each in selections)
        self._only = [] if follows_calls and names_a_procedure else only

    def _say(self, message: Message) -> None:
        """A message is said once, though a comparison may run the program several times."""
        message = message._replace(moment=None)
        if message not in self._said:
            self._said.add(message)
            PROGRESS.clear()
            terminal.say(message)

    def __iter__(self) -> Iterator[Record | Step]:
        batches: list[bytes] = []
        self._deadline = self._deadline or Deadline(self._options.timeout)
        with closing(self._launch.start(self._say)) as computer:
            computer.output.sink = lambda text: None
            RecentPast(computer)  # for the line of a wild jump
            tracer = Tracer(computer, batches.append, self._only, self._options.trace_limit)
            run = shared.run(computer, self._options, self._deadline)
            while not tracer.closed:
                if stop := run.advance():
                    computer.reporter.finish(stop, offer_dump=False)
                    tracer.close()
                else:
                    PROGRESS.show(lambda: headless.where(computer))
                while batches:
                    lines = batches.pop(0).splitlines()
                    yield from (usual_step(line) or json.loads(line) for line in lines)
