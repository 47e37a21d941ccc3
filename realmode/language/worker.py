"""Does an editor's slow work in another process. A job is a function that takes a Workspace."""

from __future__ import annotations

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from concurrent.futures import Future, ProcessPoolExecutor
from multiprocessing.connection import Connection, wait
from pathlib import Path
from typing import Any

from realmode.computer.program import BuildOptions
from realmode.errors import RealmodeError
from realmode.language.completion import Completions, complete
from realmode.language.names import Names
from realmode.language.outline import Entry
from realmode.language.problems import Checked, check
from realmode.language.workspace import Workspace

_workspace = Workspace()  # the worker's copy of the editor's, which keeps what it has read
_between_jobs = threading.Lock()


def build(workspace: Workspace, main: Path) -> Checked:
    return check(main, workspace.build_options(), workspace.name_for(main))


def review(workspace: Workspace, path: Path) -> tuple[Checked, str]:
    """The build of the program that a file belongs to, and its dialect."""
    checked = check(workspace.main_of(path), workspace.build_options())
    return checked, checked.assembly.dialect if checked.assembly else workspace.dialect(path)


def completions(workspace: Workspace, path: Path, line: int, column: int) -> Completions:
    return complete(Names(workspace, path), line, column)


def outline(workspace: Workspace, path: Path) -> list[Entry]:
    return workspace.document(path).outline(workspace.dialect(path)).entries()


def attempt(_workspace: Workspace, function: Callable[..., Any], *arguments: object) -> Any:
    """What the function returns, or why it refuses. Any other exception is a bug."""
    try:
        return function(*arguments)
    except RealmodeError as error:
        return error
    except OSError as error:
        return RealmodeError(f"{error.filename or 'this computer failed'}: {error.strerror}")


class Worker:
    """A pool of one process, which ends when this is closed or when the editor dies."""

    def __init__(self) -> None:
        context = multiprocessing.get_context("spawn")  # Forking Qt's threads is not safe.
        watched, self._lifeline = context.Pipe(duplex=False)
        # A new Python looks for modules in its current folder first, which may be a student's.
        folder = os.getcwd()
        os.chdir(Path(__file__).parents[2])
        try:
            self._pool = ProcessPoolExecutor(1, context, _prepare, (watched,))
            self._pool.submit(int)  # The first job starts the process.
        finally:
            os.chdir(folder)

    def submit(self, job: Callable[..., Any], editor: Workspace, *arguments: object) -> Future[Any]:
        return self._pool.submit(_run, job, editor.options, editor.texts, *arguments)

    def close(self) -> None:
        self._lifeline.close()  # The pool itself would wait for a job that is under way.
        self._pool.shutdown()


def _prepare(lifeline: Connection) -> None:
    def exit_when_closed() -> None:
        """An exit between jobs could cut a message, and the pool would wait for the rest."""
        wait([lifeline])
        editor = multiprocessing.parent_process()
        while editor and editor.is_alive() and not _between_jobs.acquire(timeout=0.1):
            pass
        os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The editor decides what Ctrl+C means.
    _between_jobs.acquire()
    threading.Thread(target=exit_when_closed, daemon=True).start()


def _run(
    job: Callable[..., Any],
    options: BuildOptions,
    texts: dict[Path, tuple[str, str]],
    *arguments: object,
) -> Any:
    _workspace.options, _workspace.texts = options, texts
    _between_jobs.release()
    try:
        return job(_workspace, *arguments)
    finally:
        _between_jobs.acquire()
