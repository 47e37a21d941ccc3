"""Debug a program in the terminal, forwards and backwards. F1 lists the keys.

Words after -- are the program's own arguments.
"""

from __future__ import annotations

import argparse
import sys
from functools import partial
from pathlib import Path

from realmode.cli import options as shared
from realmode.cli import signals, stdin
from realmode.computer import program as programs
from realmode.computer import project_file
from realmode.computer.launch import Launch
from realmode.debugger import reloading
from realmode.debugger.reloading import Say
from realmode.debugger.session import Debugger
from realmode.errors import UsageError
from realmode.grading import reopening
from realmode.messages import Message


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "files", metavar="FILE", nargs="+", help="a file or a bundled name; more sources are linked"
    )
    add("--headless", action="store_true", help="no window, even for graphics")
    add("--check", action="store_true", help="look for mistakes in every instruction; slower")
    add("--join", metavar="FILE", nargs="?", const="",
        help="run FILE, or the same again, unseen at the far end of a serial cable")  # fmt: skip
    add("--join-keys", metavar="TEXT", default="", help="--keys for that PC")
    shared.add_machine_options(parser)
    add = parser.add_argument_group("a case of grade's, or of a test's").add_argument
    add("--spec", type=Path, help="the specification")
    add("--case", metavar="NAME", help="start just as this case of it does")
    add("--student", metavar="NAME", help="whose work to open, if FILE is a class; or their id")
    add("--given", metavar="TOML", help="a case's inputs, as in \"call='Sum',set.registers.ax=1\"")


def execute(options: argparse.Namespace) -> int:
    is_case = any(getattr(options, name) for name in ("spec", "case", "student", "given"))
    messages: list[Message] = []
    subject = _Case(options) if is_case else _Program(options)
    debugger = subject.start(messages.append)
    try:
        debugger.check = options.check
        if not (sys.stdin and stdin.is_terminal() and sys.stdout.isatty()):
            raise UsageError("debug needs a terminal; editors use realmode dap")

        from realmode.tui.app import DebuggerApp

        app = DebuggerApp(debugger, subject, messages, windowed=not options.headless)
        with signals.ending_gently(lambda: app.debugger.computer.host.quit()) as received:
            app.run()
        debugger = app.debugger
    finally:
        debugger.close()
    return 128 + received[0] if received else app.return_code or 0


def _joined(debugger: Debugger, options: argparse.Namespace) -> Debugger:
    """With the second PC, if there is to be one."""
    if options.join is None:
        return debugger
    first = debugger.computer
    program, *then = first.batch.programs
    launch = Launch(program, first.settings, first.batch.tails[0], then=(*then,))
    try:
        if options.join:
            path = programs.find(options.join)
            settings = project_file.for_run(path, shared.settings(options), first.say)
            program = programs.read(path, settings.build)
            launch = Launch(program, settings, launch.tail)
        reloading.join(debugger, launch._replace(keys=options.join_keys))
    except BaseException:
        debugger.close()
        raise
    return debugger


class _Program:
    def __init__(self, options: argparse.Namespace) -> None:
        self._options = options

    def start(self, say: Say) -> Debugger:
        options = self._options
        settings = shared.settings(options, [*map(Path, options.files[1:])])
        path = programs.find(options.files[0])
        settings = project_file.for_run(path, settings, say)
        program = programs.read(path, settings.build)
        return _joined(reloading.debug(shared.launch(options, program, settings), say), options)

    def is_edited(self, debugger: Debugger) -> bool:
        return reloading.is_edited(debugger)


class _Case:
    """It runs a copy of the work, so an edit shows only in the dates of the original."""

    def __init__(self, options: argparse.Namespace) -> None:
        self._options = options
        parser = argparse.ArgumentParser()
        shared.add_machine_options(parser)
        is_usual = vars(parser.parse_args([])).items() <= vars(options).items()
        if not is_usual or options.files[1:] or options.guest_arguments:
            raise UsageError("a case decides the whole run: give one FILE, and no other options")
        self._path = Path(options.files[0])
        self._dates_at_start: list[float] = []

    def start(self, say: Say) -> Debugger:
        options, dates = self._options, self._dates()
        prepare = partial(
            reopening.computer_at, self._path, spec_path=options.spec, name=options.case,
            given=options.given or "", student=options.student,
        )  # fmt: skip
        debugger = reloading.debug_prepared(prepare, say)
        self._dates_at_start = dates
        return _joined(debugger, options)

    def is_edited(self, debugger: Debugger) -> bool:
        return self._dates() != self._dates_at_start

    def _dates(self) -> list[float]:
        files = self._path.rglob("*") if self._path.is_dir() else [self._path]
        return sorted(each.stat().st_mtime for each in files if each.is_file())
