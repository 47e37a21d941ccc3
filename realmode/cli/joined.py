"""`--join`: a second PC in a process of its own, with a pipe for the serial cable.

Each side sends the files that it has read, then lists of events, and None when its run is over.
The second then sends its result.
"""

from __future__ import annotations

import argparse
import io
import multiprocessing
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from emu.clock import Turn
from realmode.cli import signals, terminal
from realmode.cli.options import OUTPUTS, second_file
from realmode.computer.cable import Plug
from realmode.computer.computer import Computer
from realmode.errors import FAULT_STATUS, RealmodeError, UsageError

_QUIET_SECONDS = 1  # on the line, before a program that waits for a key is given up on


class _Pipe(Protocol):
    """Its class is another on Windows."""

    def send(self, message: Any, /) -> None: ...
    def recv(self) -> Any: ...
    def poll(self, timeout: float = 0.0, /) -> bool: ...


class _Result(NamedTuple):
    status: int = FAULT_STATUS
    stdout: str = ""
    stderr: str = "realmode: the second PC ended without a word\n"
    error: Exception | None = None


class Link:
    """One PC's end of the pipe."""

    def __init__(self, pipe: _Pipe, side: int, stop_other: Callable[[], None]) -> None:
        self.side = side  # 0 for the first PC, and 1 for the second
        self.result = _Result()
        self._pipe = pipe
        self._stop_other = stop_other
        self._other_runs = True
        self._sender = ThreadPoolExecutor(1)  # so that a full pipe never holds this PC up

    def files_of_the_other(self, own: list[Path]) -> list[Path]:
        """Waits until it has built its programs."""
        self.send(own)
        files = self._receive()
        if self.result.error:
            raise self.result.error
        return files

    @contextmanager
    def plugged_into(self, computer: Computer, in_step: bool) -> Iterator[None]:
        """PCs that are `in_step` wait for each other at each exchange, so every run is the same."""
        clock, plug = computer.machine.clock, Plug(computer.machine)

        def expect_more() -> None:
            computer.host.keys_due = clock.now + clock.units(_QUIET_SECONDS)

        def exchange(wait: bool = in_step) -> None:
            if ((events := plug.take()) or wait) and self._other_runs:
                self.send(events)
            while self._other_runs and (wait or self._pipe.poll()):
                if arrived := self._receive():
                    plug.give(arrived)
                    expect_more()
                if wait:
                    break
            if plug.is_receiving:
                expect_more()
            if self._other_runs or plug.is_receiving:
                plug.plan_next()
                clock.set_alarm("cable", plug.due)

        clock.add_alarm("cable", exchange, Turn.OBSERVER)
        exchange(wait=True)  # so that both start together
        if self.result.error:
            raise self.result.error
        if self.side and not self._other_runs:  # and so the second's outputs may be refused ones
            raise UsageError("the first PC did not start")
        yield
        self.send(plug.take())
        self.send(None)
        while self._other_runs:
            if computer.host.quit_requested:
                self._stop_other()
            if self._pipe.poll(0.1):
                self._receive()

    def send(self, message: object) -> None:
        self._sender.submit(self._pipe.send, message)

    def await_result(self) -> _Result:
        with suppress(EOFError, OSError):
            while not isinstance(message := self._pipe.recv(), _Result):
                pass
            self.result = message
        return self.result

    def close(self) -> None:
        self._sender.shutdown()

    def _receive(self) -> list[Any]:
        try:
            message = self._pipe.recv()
        except (EOFError, OSError):
            message = None
        if isinstance(message, list):
            return message
        self._other_runs = False
        self.result = message or self.result
        return []


Runner = Callable[[argparse.Namespace, Link], int]


def run_both(options: argparse.Namespace, run: Runner) -> int:
    """The status is the first PC's, or if that is 0 the second's."""
    if options.replay:
        raise UsageError("--replay needs no --join: what arrived is in the recording")
    if options.join and not options.files:
        options.files = [options.join]
    context = multiprocessing.get_context("spawn")
    near, far = context.Pipe()
    process = context.Process(target=_run_second, args=(_for_the_second(options), run, far))
    process.start()
    far.close()
    link = Link(near, 0, process.terminate)
    received: list[int] = []
    try:
        with signals.ending_gently(_interrupt) as received:  # the run sets a handler of its own
            status = run(options, link)
            second = link.await_result()
    except BaseException:
        process.terminate()
        if received:
            return 128 + received[0]
        raise
    finally:
        link.close()
        near.close()
        process.join()
    for text, stream in (second.stdout, sys.stdout), (second.stderr, sys.stderr):
        if text:
            gap = "\n" if stream is sys.stdout else ""
            print(f"{gap}--- the second PC ---\n{text}", end="", file=stream, flush=True)
    if second.error:
        raise second.error
    return status or second.status


def _interrupt() -> None:
    raise KeyboardInterrupt


def _for_the_second(options: argparse.Namespace) -> argparse.Namespace:
    second = argparse.Namespace(**vars(options))
    second.files = [options.join] if options.join else options.files
    second.then = [] if options.join else options.then
    second.keys = options.join_keys
    for name in OUTPUTS:
        if path := getattr(options, name):
            setattr(second, name, second_file(path))
    return second


def _run_second(options: argparse.Namespace, run: Runner, pipe: _Pipe) -> None:
    terminal.prepare()
    link, stdout, stderr = Link(pipe, 1, lambda: None), io.StringIO(), io.StringIO()
    status, failure = 0, None
    with redirect_stdout(stdout), redirect_stderr(stderr if options.headless else sys.stderr):
        try:
            status = run(options, link)
        except (RealmodeError, ImportError, OSError) as error:
            failure = error
        except KeyboardInterrupt:
            pass
    link.send(_Result(status, stdout.getvalue(), stderr.getvalue(), failure))
    link.close()
