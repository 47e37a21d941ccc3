"""Worker processes, so that a submission which hangs or kills one fails alone."""

from __future__ import annotations

import multiprocessing
import os
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from multiprocessing import resource_tracker
from multiprocessing.connection import wait
from pathlib import Path

from realmode.cases.verdict import CaseVerdict, refused
from realmode.errors import LoadError
from realmode.grading import worker
from realmode.grading.marks import Marks
from realmode.grading.roster import Submission
from realmode.grading.source_texts import SourceReader
from realmode.grading.worker import BuildResult, Job, Started, WorkerSetup
from realmode.grading.workspace import Copy, GradingWorkspace

STOPPING_SIGNALS = [
    each for each in signal.Signals if each.name in ("SIGTERM", "SIGHUP", "SIGBREAK")
]

# A process that dies of any other signal was ended from outside, as when memory runs out.
_CRASH_SIGNALS = signal.SIGSEGV, signal.SIGABRT, signal.SIGILL, signal.SIGFPE
_BUILD_SECONDS = 60  # A worker has as long to start.
_GRACE_SECONDS = 5
_TICK_SECONDS = 0.25


class _Task:
    """A submission that is being judged. It outlives a worker that dies on one of its cases."""

    def __init__(self, number: int, copy: Copy) -> None:
        self.number = number
        self.copy = copy
        self.built: BuildResult | None = None
        self.verdicts: list[CaseVerdict] = []
        self.is_retry = False  # a worker has died at this very point


@contextmanager
def _starting_in(folder: Path) -> Iterator[None]:
    """A new Python looks for modules in its current folder first, which may be a student's.

    Signals are held until the new process is known and can be ended. It inherits a blocked Ctrl+C,
    and so shows no traceback while it starts.
    """
    held: list[int] = []

    def release() -> None:
        for number in held:
            signal.raise_signal(number)

    with ExitStack() as undo:
        undo.callback(release)
        undo.callback(os.chdir, os.getcwd())
        if threading.current_thread() is threading.main_thread():
            for each in signal.SIGINT, *STOPPING_SIGNALS:
                if callable(signal.getsignal(each)):
                    before = signal.signal(each, lambda number, _frame: held.append(number))
                    undo.callback(signal.signal, each, before)
        os.chdir(folder)
        if sys.platform != "win32":
            resource_tracker.ensure_running()  # Left to start later, it would unblock Ctrl+C.
            mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
            undo.callback(signal.pthread_sigmask, signal.SIG_SETMASK, mask)
        yield


class _Worker:
    def __init__(self, setup: WorkerSetup) -> None:
        context = multiprocessing.get_context("spawn")  # the one method that every host has
        self.connection, self._other_end = context.Pipe()
        arguments = self._other_end, setup.root
        self._process = context.Process(target=worker.serve, args=arguments, daemon=True)
        self._setup = setup
        self._timeouts = list(setup.timeouts.values())
        self._has_started = self._is_building = False
        self._deadline = 0.0
        self.task: _Task | None = None
        self.alive = True

    def give(self, task: _Task) -> None:
        self.task, self._is_building = task, True
        self._deadline = time.monotonic() + _BUILD_SECONDS
        is_new = self._process.pid is None
        if is_new:
            with _starting_in(self._setup.root):
                self._process.start()
            self._other_end.close()
        with suppress(ConnectionError):  # `collect` will find it dead
            if is_new:
                self.connection.send(self._setup)
            self.connection.send(Job(task.copy, len(task.verdicts), task.is_retry))

    def is_done(self, task: _Task) -> bool:
        return bool(task.built and task.built.problem) or len(task.verdicts) == len(self._timeouts)

    def collect(self, task: _Task, is_ready: bool) -> None:
        """Takes the next answer, if one has come. If the computer has failed, that is raised."""
        if is_ready:
            try:
                answer = self.connection.recv()
            except (EOFError, OSError):
                self._on_death(task)
            else:
                self._take(task, answer)
        elif time.monotonic() > self._deadline and not self.connection.poll():
            if not self._has_started:
                raise OSError(f"a worker process did not start in {_BUILD_SECONDS} seconds")
            seconds = _BUILD_SECONDS if self._is_building else self._timeouts[len(task.verdicts)]
            self._give_up(task, f"it was stopped after {seconds:g} seconds of real time")

    def _take(self, task: _Task, answer: Started | BuildResult | CaseVerdict | Exception) -> None:
        if isinstance(answer, Exception):
            raise answer
        if isinstance(answer, Started):
            self._has_started = True
            self._deadline = time.monotonic() + _BUILD_SECONDS
            return
        if isinstance(answer, BuildResult):
            task.built = answer if answer.problem else task.built or answer
            self._is_building = False
        else:
            task.verdicts.append(answer)
            task.is_retry = False
        if not self.is_done(task):  # It may take as long again to explain a failure.
            seconds = 2 * self._timeouts[len(task.verdicts)] + _GRACE_SECONDS
            self._deadline = time.monotonic() + seconds

    def _on_death(self, task: _Task) -> None:
        """A submission is blamed only for a crash that it repeats in a new worker."""
        self._process.join(_GRACE_SECONDS)
        self.end()
        status = self._process.exitcode or 0
        if not self._has_started:
            raise OSError(f"a worker process could not start (status {status})")
        if not task.is_retry:
            task.is_retry = True
        elif status < 0 and -status not in _CRASH_SIGNALS:
            raise OSError(f"a worker process was ended by signal {-status}: is memory short?")
        else:
            self._give_up(task, "it crashed the worker process")

    def _give_up(self, task: _Task, reason: str) -> None:
        self.end()
        task.is_retry = False
        if self._is_building:
            task.built = BuildResult(problem=f"while it was assembled, {reason}")
        else:
            task.verdicts.append(refused(reason, "the run"))

    def end(self) -> None:
        self.alive = False
        if self._process.pid is not None:
            self._process.kill()
            self._process.join()
        self.connection.close()


def grade(
    setup: WorkerSetup,
    workspace: GradingWorkspace,
    submissions: Sequence[Submission],
    most_workers: int,
    on_tick: Callable[[], object],
    read_sources: SourceReader | None,
) -> Generator[tuple[int, Marks], None, None]:
    """The marks of each submission, with its index, as they come.

    Raises OSError or MemoryError if the computer fails, which is no submission's fault.
    """

    def marks(task: _Task) -> Marks:
        built, verdicts = task.built or BuildResult(), task.verdicts
        if built.problem:
            verdicts = [refused(built.problem, "the build")] * len(setup.timeouts)
        sources = read_sources(task.copy, built.files_read) if read_sources else {}
        workspace.remove(task.copy)
        return Marks(submissions[task.number], verdicts, *built, sources)

    waiting, pool = deque(range(len(submissions))), list[_Worker]()

    def assign(task: _Task) -> None:
        if all(each.task for each in pool):
            pool.append(_Worker(setup))
        next(each for each in pool if not each.task).give(task)

    try:
        done: list[_Task] = []
        while waiting or done or any(each.task for each in pool):
            while waiting and sum(bool(each.task) for each in pool) < most_workers:
                number = waiting.popleft()
                try:
                    assign(_Task(number, workspace.copy(submissions[number])))
                except LoadError as error:
                    verdicts = [refused(str(error), "the build")] * len(setup.timeouts)
                    yield number, Marks(submissions[number], verdicts, str(error))
            while done:  # only now, so that the workers do not wait while pages are made
                yield done[-1].number, marks(done.pop())
            busy = [(each, each.task) for each in pool if each.task]
            ready = wait([each.connection for each, _ in busy], _TICK_SECONDS if busy else 0)
            for each, task in busy:
                each.collect(task, each.connection in ready)
                if not each.alive:
                    pool.remove(each)
                if each.is_done(task):
                    each.task = None
                    done.append(task)
                elif not each.alive:
                    assign(task)
            on_tick()
    finally:
        for each in pool:
            each.end()
