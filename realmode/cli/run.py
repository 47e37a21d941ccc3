"""Run a DOS program from its source (.asm), or a .com, .exe or floppy image.

With no FILE, open the window at the prompt. Words after -- are the program's own arguments.
"""

from __future__ import annotations

import argparse
import os
from collections.abc import Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from typing import TYPE_CHECKING, cast

from emu.stops import Stop
from realmode.cli import headless, signals, terminal
from realmode.cli import options as shared
from realmode.computer import program as programs
from realmode.computer import project_file
from realmode.computer.computer import Computer
from realmode.computer.host import Deadline
from realmode.computer.launch import Launch
from realmode.computer.reporter import status_of
from realmode.computer.run import Run
from realmode.errors import LOAD_STATUS, LoadError, UsageError
from realmode.hints.session import Hints
from realmode.history.recent import RecentPast

if TYPE_CHECKING:
    from realmode.cli.joined import Link
    from realmode.history.recording import Player, Recorder, Recording


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "files", metavar="FILE", nargs="*", help="a file or a bundled name; more sources are linked"
    )
    add("--headless", action="store_true", help="no window: output to stdout, keys from stdin")
    shared.add_limits(add)
    add("--watch", action="store_true", help="in the window, run again when the source is saved")
    add("--mute", action="store_true", help="no sound")
    add("--audio", metavar="F.wav", type=Path, help="save the sound")
    add("--join", metavar="FILE", nargs="?", const="",
        help="run FILE, or the same again, on a second PC with a serial cable")  # fmt: skip
    add("--join-keys", metavar="TEXT", default="", help="--keys for the second PC")
    add("--screen", action="store_true", help="print the final screen in place of the output")
    add("--dump", action="store_true", help="print the final registers and variables")
    add("--screenshot", metavar="F.png", type=Path, help="save the final picture")
    add("--trace", metavar="F", type=Path, help="write a trace as JSON Lines; F.gz is compressed")
    shared.add_trace_only(add)
    add("--record", metavar="F", type=Path, help="save what is typed and clicked")
    add("--replay", metavar="F", type=Path, help="repeat a recorded run exactly")
    hinting = parser.add_mutually_exclusive_group().add_argument
    hinting("--check", action="store_true", help="look for mistakes in every instruction; slower")
    hinting("--no-hints", action="store_true", help="do not explain likely mistakes")
    shared.add_machine_options(parser)


def execute(options: argparse.Namespace) -> int:
    if options.join is not None:
        from realmode.cli import joined

        return joined.run_both(options, _execute)
    if options.join_keys:
        raise UsageError("--join-keys needs --join")
    return _execute(options)


def _execute(options: argparse.Namespace, link: Link | None = None) -> int:
    if (options.trace_only or options.trace_limit) and not options.trace:
        raise UsageError(f"--trace-{'only' if options.trace_only else 'limit'} needs --trace")
    recording = _recording(options) if options.replay else None
    windowed = not options.headless and _display_available()
    if options.watch and not windowed:
        raise UsageError("--watch needs the window")
    with signals.building_within(options.timeout):
        launch = _launch(options, recording, windowed)
    _check_outputs(options, launch, link)
    with ExitStack() as stack:
        computer = stack.enter_context(closing(launch.start(terminal.say)))
        received = stack.enter_context(signals.ending_gently(computer.host.quit))
        past = RecentPast(computer)
        if not options.no_hints:
            hints = Hints(computer, computer.say, check=options.check, past=past)
            computer.on_end.add(hints.explain)
        if link:
            stack.enter_context(link.plugged_into(computer, in_step=not windowed))
        if options.audio:
            from realmode.audio.wav import saving_sound

            stack.enter_context(saving_sound(computer.machine, options.audio))
        if options.trace:
            from realmode.tracing.trace import LiveTrace

            trace = LiveTrace(computer, options.trace, options.trace_only, options.trace_limit)
            stack.enter_context(trace)
        tape = _recorder_or_player(computer, options, recording, launch, stack)
        if not (windowed or options.headless):
            terminal.say("realmode: there is no display, so this run is headless")
        player = cast("Player", tape) if recording else None
        stop = _run(computer, options, windowed, player, link.side if link else None)
        stop = tape.finish(stop) if tape else stop
        if computer.program or not launch.program:
            _report(computer, stop, options)
    return 128 + received[0] if received else _status(computer, stop, named=bool(launch.program))


def _launch(options: argparse.Namespace, recording: Recording | None, windowed: bool) -> Launch:
    settings = shared.settings(options, _modules(options.files[1:]), live=windowed)
    program = None
    choices: Sequence[Path] = ()
    if options.files:
        path, is_attended = programs.find(options.files[0]), windowed and not recording
        if os.path.isdir(path):
            settings = settings._replace(build=settings.build._replace(project=path))
        if recording:  # which has its own pace
            settings = settings._replace(is_pace_given=True)
        settings = project_file.for_run(path, settings, terminal.say)
        try:
            program = _read(path, settings.build, can_be_mended=is_attended)
        except programs.SeveralPrograms as several:
            if not is_attended or options.then or options.record:
                raise
            choices = several.programs
    elif options.then:
        raise UsageError("--then needs a program to run first")
    launch = shared.launch(options, program, settings)
    launch = launch._replace(at_prompt=windowed, is_attended=True, choices=choices)
    return recording.applied_to(launch) if recording else launch


def _check_outputs(options: argparse.Namespace, launch: Launch, link: Link | None) -> None:
    inputs = [file for each in launch.programs for file in each.files]
    if link:
        inputs = [*inputs, *link.files_of_the_other(inputs)]
    outputs = [getattr(options, name) for name in shared.OUTPUTS]
    if not any(outputs) or (link and link.side):
        return
    from realmode.files import check_outputs

    if link:  # the first PC checks for both, and the second writes nothing until it has started
        outputs += [shared.second_file(path) for path in outputs if path]
    if options.device or options.device_set:
        from realmode.lab import catalogue

        inputs += catalogue.files_read(launch.settings.devices, options.device_set)
    check_outputs(outputs, [options.replay, *inputs])


def _read(path: Path, build: programs.BuildOptions, can_be_mended: bool) -> programs.Program:
    """A source with errors that `can_be_mended` comes without an image, for the prompt to build."""
    try:
        return programs.read(path, build)
    except programs.SeveralPrograms:
        raise
    except LoadError:
        source = programs.program_in(path, build)
        if can_be_mended and source.is_file() and source.suffix.lower() == ".asm":
            return programs.Program(source, b"", False, None, path if path.is_dir() else None)
        raise


def _status(computer: Computer, stop: Stop | None, named: bool) -> int:
    """Leaving the prompt gives the status of the program that the command line named, or 0."""
    if named and computer.program is None:
        return LOAD_STATUS
    if computer.prompt.is_open and (stop is None or stop.reason == "exit"):
        return status_of(computer.prompt.last_ending) if named else 0
    return status_of(stop) if stop else 0


def _display_available() -> bool:
    from realmode.desktop import desktop

    return desktop.display_available()


def _modules(names: list[str]) -> list[Path]:
    paths = [Path(name) for name in names]
    for path in paths:
        if path.suffix.lower() != ".asm":
            raise UsageError(f"{path} is not a source to link; put a program's arguments after --")
    return paths


def _recording(options: argparse.Namespace) -> Recording:
    from realmode.history.recording import Recording

    if options.record or options.keys or options.guest_arguments:
        raise UsageError("--replay brings its own keys and arguments, and cannot be recorded")
    recording = Recording(options.replay)
    if recording.program and not options.files:
        options.files = [Path(recording.program).name]
        if not programs.find(options.files[0]).is_file():
            raise UsageError(
                f"{options.replay} was recorded with {recording.program}: say where that is"
            )
    options.then = options.then or [Path(name).name for name in recording.then]
    return recording


def _recorder_or_player(
    computer: Computer,
    options: argparse.Namespace,
    recording: Recording | None,
    launch: Launch,
    stack: ExitStack,
) -> Recorder | Player | None:
    if not (recording or options.record):
        return None
    from realmode.history.recording import Player, Recorder

    if recording:
        return Player(computer, recording)
    return stack.enter_context(closing(Recorder(computer, options.record, launch)))


def _run(
    computer: Computer,
    options: argparse.Namespace,
    windowed: bool,
    player: Player | None,
    side: int | None,
) -> Stop | None:
    deadline = computer.host.deadline = Deadline(options.timeout)
    if windowed:
        from realmode.desktop.controls import show

        return show(
            computer, mute=options.mute, limit=options.limit, side=side, watch=options.watch
        )
    if player:
        run = Run(computer, player.limit(options.limit), deadline)
    else:
        run = shared.run(computer, options, deadline)
    return headless.run(computer, run, quiet=options.screen)


def _report(computer: Computer, stop: Stop | None, options: argparse.Namespace) -> None:
    if stop and not (computer.prompt.is_open and stop.reason == "exit"):
        computer.reporter.finish(stop, offer_dump=not options.dump)
    if options.screenshot or options.screen:
        from realmode.computer.views import Screen

        if options.screenshot:
            Screen(computer).save(options.screenshot)
        if options.screen:
            print(Screen(computer).text)
    if options.dump:
        if computer.output.line_is_open and not options.screen:
            print()
        print(computer.reporter.dump())
