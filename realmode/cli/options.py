"""Options that several commands share."""

from __future__ import annotations

import argparse
import re
from collections.abc import Callable
from datetime import datetime
from pathlib import Path

from emu.clock import DEFAULT_RATE, DEFAULT_START
from realmode.cli.assembling import add_build_options, build_options
from realmode.computer import program as programs
from realmode.computer.computer import Computer
from realmode.computer.host import Deadline
from realmode.computer.launch import Launch, read_later
from realmode.computer.program import Program
from realmode.computer.run import DEFAULT_LIMIT, Run
from realmode.computer.settings import DOSBOX_CYCLES, MOST_CYCLES, Settings

OUTPUTS = "screenshot", "trace", "record", "audio"  # the options that name a file to write
MAX_SPEED = 50_000_000  # about what a fast host can keep up with


def add_machine_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("the machine")
    add, add_pace = group.add_argument, group.add_mutually_exclusive_group().add_argument
    add("--keys", metavar="TEXT", default="",
        help="keys to press: text, {Enter}, {Ctrl+C}, {Wait 2s}, {Mouse 9,9}, {Click}")  # fmt: skip
    add("--then", metavar="FILE", action="append", default=[],
        help="run this in the same PC afterwards, as for a resident program")  # fmt: skip
    add("--drive", metavar="DIR", type=Path, help="the folder that is C: (the program's own)")
    add("--read-only", action="store_true", help="keep what the program writes in memory")
    add_pace("--speed", metavar="N", type=_speed,
        help="instructions per emulated second (3000000), or max")  # fmt: skip
    add_pace("--cycles", metavar="N", type=_cycles,
        help="DOSBox's pace (in the window and studio, 3000 or what dosbox.conf says)")  # fmt: skip
    add("--date", type=_date,
        help="the start: 1995-08-24T09:30, or now (2000-01-01; in the window, now)")  # fmt: skip
    add("--dos-version", metavar="N.NN", type=_version, default=(5, 0),
        help="what DOS says that it is (5.00)")  # fmt: skip
    add_device_option(add)
    add("--device-set", metavar="SETTING", action="append", default=[],
        help="a device's input: thermometer.air=20, robot.map=FILE")  # fmt: skip
    add_build_options(parser)


def add_device_option(add: Callable[..., object]) -> None:
    add("--device", metavar="NAME", action="append", default=[],
        help="attach one of emu8086's devices, such as robot, or your own FILE.py")  # fmt: skip


def add_limits(add: Callable[..., object]) -> None:
    add("--limit", metavar="SECONDS", type=seconds,
        help=f"stop after this much emulated time (without a window, {DEFAULT_LIMIT})")  # fmt: skip
    add("--timeout", metavar="SECONDS", type=seconds, help="stop after this much real time")


def run(computer: Computer, options: argparse.Namespace, deadline: Deadline) -> Run:
    """Whoever sets a limit may be after what an interrupt handler does until then."""
    limit = DEFAULT_LIMIT if options.limit is None else options.limit
    return Run(computer, limit, deadline, patient=options.limit is not None)


def launch(options: argparse.Namespace, program: Program | None, settings: Settings) -> Launch:
    then = read_later([programs.find(name) for name in options.then], settings.build)
    tail = " ".join(options.guest_arguments) or (program.tail if program else "")
    return Launch(program, settings, tail, options.keys, then)


def second_file(path: Path) -> Path:
    """The second PC writes chat-2.jsonl.gz where the first writes chat.jsonl.gz."""
    stem, dot, suffixes = path.name.partition(".")
    return path.with_name(f"{stem}-2{dot}{suffixes}")


def add_trace_only(add: Callable[..., object]) -> None:
    add("--trace-only", metavar="WHAT", action="append", default=[],
        help="narrow the trace: procedures, variables, 0100-01FF, services, output")  # fmt: skip
    add("--trace-limit", metavar="SIZE", type=_size,
        help="end the trace at this size before compression, such as 50M (2G)")  # fmt: skip


def settings(
    options: argparse.Namespace, modules: list[Path] | None = None, live: bool = False
) -> Settings:
    """A `live` run, which somebody watches, starts at the host's time and has DOSBox's pace."""
    date = options.date or (_date("now") if live else DEFAULT_START)
    build = build_options(options, modules)
    speed = DEFAULT_RATE if options.speed is None else options.speed
    plain = Settings(options.drive, options.read_only, speed, date, options.dos_version, build)
    is_alone = getattr(options, "join", None) is None  # two PCs must keep one pace
    plain = plain._replace(is_pace_given=bool(options.cycles or options.speed) or not is_alone)
    if options.cycles:
        plain = plain._replace(cycles=options.cycles)
    elif live and options.speed is None:
        plain = plain._replace(cycles=DOSBOX_CYCLES, takes_projects_pace=is_alone)
    if not (options.device or options.device_set):
        return plain
    from realmode.lab import catalogue

    devices = catalogue.chosen(options.device)
    inputs = catalogue.settings_in(options.device_set, devices)
    return plain._replace(devices=devices, device_inputs=inputs)


def seconds(text: str) -> float:
    if not re.fullmatch(r"([0-9]{1,9}\.?[0-9]*|\.[0-9]+)s?", text):
        raise argparse.ArgumentTypeError(f"{text!r} is not a number of seconds")
    return float(text.rstrip("s"))


def _size(text: str) -> int:
    if not (match := re.fullmatch(r"([0-9]{1,15}(?:\.[0-9]+)?) ?(?:([kmgt])i?)?b?", text.lower())):
        raise argparse.ArgumentTypeError(f"{text!r} is not a size such as 500M or 8G")
    return int(float(match[1]) * 1024 ** " kmgt".index(match[2] or " "))


def _speed(text: str) -> int:
    if text.lower() == "max":
        return MAX_SPEED
    if not re.fullmatch(r"[0-9][0-9_,]{0,15}", text):
        raise argparse.ArgumentTypeError(f"{text!r} is neither a whole number nor max")
    return int(re.sub("[_,]", "", text))


def _cycles(text: str) -> int:
    if not (re.fullmatch(r"[0-9][0-9_,]{0,9}", text) and 0 < _speed(text) <= MOST_CYCLES):
        raise argparse.ArgumentTypeError(
            f"{text!r} is not a whole number from 1 to {MOST_CYCLES:,}"
        )
    return _speed(text)


def _date(text: str) -> datetime:
    try:
        date = datetime.now() if text.lower() == "now" else datetime.fromisoformat(text)
    except ValueError:
        message = f"{text!r} is not a date like 1995-08-24 or 1995-08-24T09:30:00"
        raise argparse.ArgumentTypeError(message) from None
    return date.replace(microsecond=0, tzinfo=None)


def _version(text: str) -> tuple[int, int]:
    if not (match := re.fullmatch(r"([0-9]{1,2})(?:\.([0-9]{1,2}))?", text)):
        raise argparse.ArgumentTypeError(f"{text!r} is not a version like 3.30")
    return int(match[1]), int((match[2] or "").ljust(2, "0"))
