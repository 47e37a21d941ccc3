"""What a worker process does: it builds one submission at a time, and judges its cases."""

from __future__ import annotations

import gc
import mmap
import multiprocessing
import os
import shutil
import signal
import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

from realmode.cases import spec as specs
from realmode.cases.judge import Answers, Judge
from realmode.cases.readers import SpecFiles
from realmode.cases.verdict import CaseVerdict, refused
from realmode.errors import RealmodeError
from realmode.files import is_host_failure
from realmode.grading.privacy import PrivateFiles
from realmode.grading.workspace import Copy, GradingWorkspace, Work
from realmode.lab.catalogue import Choice

_SPARE_FILES = 8
_SPARE_MEMORY = 256 << 20  # This is more than the PCs of one case take.


class WorkerSetup(NamedTuple):
    """All that a worker is told once. Cases hold functions, so it reads the document again."""

    document: dict[str, Any]
    files: SpecFiles
    timeouts: dict[str, float]  # of the cases to run, by their names
    answers: Answers
    reference: Copy | None
    root: Path
    private: PrivateFiles
    pictures: bool
    folder: str  # the current one
    devices: Sequence[Choice] = ()


class Job(NamedTuple):
    copy: Copy
    first: int = 0  # case
    is_retry: bool = False  # a worker has died on it


class Started(NamedTuple):
    """A worker's first answer. If it dies before that, no submission can be the cause."""


class BuildResult(NamedTuple):
    """In the order of the same fields of `Marks`."""

    problem: str = ""
    main: str = ""
    notes: Sequence[str] = ()
    files_read: Sequence[Path] = ()


def serve(connection: Any, root: Path) -> None:
    """Answers each job with a `BuildResult` and, if there is a program, each case's verdict.

    If the computer fails, the last answer is the exception.
    """
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent ends us.
    try:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 2)  # Unicorn prints a message when it aborts.
        threading.Thread(target=_end_with_parent, args=(root,), daemon=True).start()
        gc.set_threshold(100_000)
        grader = _SubmissionGrader(connection.recv())
        _require_spare_files()
        connection.send(Started())
        for jobs_done in count():
            job = connection.recv()
            if job.is_retry:
                require_spare_memory()
            for answer in grader.work(job):
                connection.send(answer)
            gc.collect()  # A closed PC is megabytes, in too few objects to start the collector.
            if not jobs_done:
                gc.freeze()  # what has been imported by now
    except (EOFError, OSError, MemoryError, ImportError) as error:
        with suppress(ConnectionError):
            connection.send(error)
        _end_with_parent(root)


def _end_with_parent(root: Path) -> None:
    """A parent that is killed can neither end its workers nor remove the workspace."""
    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    shutil.rmtree(root, ignore_errors=True)
    os._exit(1)


def require_spare_memory() -> None:
    """Unicorn and NumPy end the process when memory runs out, which would look like a crash."""
    mmap.mmap(-1, _SPARE_MEMORY).close()


def _require_spare_files() -> None:
    """A build or a program that could not open its files would look like a faulty one."""
    with ExitStack() as files:
        for _ in range(_SPARE_FILES):
            files.callback(os.close, os.dup(2))


class _SubmissionGrader:
    def __init__(self, setup: WorkerSetup) -> None:
        os.chdir(setup.folder)
        spec = specs.of(setup.document, setup.files)
        self._cases = [
            replace(case, timeout=setup.timeouts[case.name])
            for case in spec.cases
            if case.name in setup.timeouts
        ]
        self._workspace = workspace = GradingWorkspace(
            spec, setup.root, setup.private, setup.devices
        )
        workspace.reference = Work(workspace, setup.reference) if setup.reference else None
        self._judge = Judge(workspace.reference_for, setup.answers, setup.pictures)

    def work(self, job: Job) -> Iterator[BuildResult | CaseVerdict]:
        work, built, problems = Work(self._workspace, job.copy), [], {}
        for question in dict.fromkeys(case.main for case in self._cases):
            try:
                built.append(work.built(question))
            except (RealmodeError, OSError) as error:
                if is_host_failure(error):
                    raise
                problems[question] = str(error).replace(f"{job.copy.folder}{os.sep}", "")
        if not built:
            yield BuildResult(problem="\n".join(dict.fromkeys(problems.values())))
            return
        yield BuildResult(
            main=", ".join(each.main for each in built),
            notes=[note for each in built for note in each.notes],
            files_read=[path for each in built for path in each.files_read],
        )
        for case in self._cases[job.first :]:
            if case.main in problems:
                yield refused(problems[case.main], "the build")
                continue
            subject = work.built(case.main).subject
            try:
                yield self._judge.verdict(subject, case)
            except (RealmodeError, OSError) as error:
                if is_host_failure(error):
                    raise
                yield refused(subject.tidy(str(error)), "the run")
        work.close()
