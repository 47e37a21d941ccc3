"""Builds and completes in a process of its own, so that typing never waits for either."""

from __future__ import annotations

import traceback
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Future
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, Signal

from realmode.errors import RealmodeError
from realmode.language import worker
from realmode.language.worker import Worker
from realmode.language.workspace import Workspace

_Answer = TypeVar("_Answer")


class Builder(QObject):
    failed = Signal()  # A job crashed. The next one gets a new process.
    _finished = Signal(object)  # It carries a Future from the pool's thread to Qt's.

    def __init__(self, parent: QObject, workspace: Workspace) -> None:
        super().__init__(parent)
        self._workspace = workspace
        self._waiting: dict[Callable[..., Any], tuple[tuple[object, ...], Callable[..., None]]] = {}
        self._then: Callable[[Any], None] | None = None  # for the job that is under way
        self._worker: Worker | None = None
        self._is_closed = False
        self._finished.connect(self._on_finished, Qt.ConnectionType.QueuedConnection)

    def start(self) -> None:
        if self._worker is None and not self._is_closed:
            self._worker = Worker()

    def close(self) -> None:
        self._is_closed = True
        self._drop_worker()

    def ask(
        self, job: Callable[..., _Answer], *arguments: object, then: Callable[[_Answer], None]
    ) -> None:
        """Queues one of the worker's jobs, in place of a call of the same that has not begun."""
        self._waiting[job] = arguments, then
        self._submit_next()

    def attempt(
        self,
        function: Callable[..., _Answer],
        *arguments: object,
        then: Callable[[_Answer | RealmodeError], None],
    ) -> None:
        """Queues a plain function, whose refusal is its answer."""
        self.ask(worker.attempt, function, *arguments, then=then)

    def _submit_next(self) -> None:
        self.start()
        if self._worker and self._waiting and not self._then:
            job, (arguments, then) = next(iter(self._waiting.items()))
            try:
                future = self._worker.submit(job, self._workspace, *arguments)
            except BrokenExecutor:  # The process was ended while it had nothing to do.
                self._worker.close()
                self._worker = Worker()
                future = self._worker.submit(job, self._workspace, *arguments)
            del self._waiting[job]
            self._then = then
            future.add_done_callback(self._finished.emit)

    def _on_finished(self, future: Future[Any]) -> None:
        then, self._then = self._then, None
        if then is None:
            return
        if error := future.exception():
            traceback.print_exception(error)
            self._drop_worker()
            self.failed.emit()
        else:
            self._submit_next()
            then(future.result())

    def _drop_worker(self) -> None:
        if self._worker:
            self._worker.close()
        self._worker = self._then = None
        self._waiting.clear()
