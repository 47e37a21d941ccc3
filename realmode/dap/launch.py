"""Turns an editor's launch request into a Launch."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from asm.program import DIALECTS
from emu.clock import DEFAULT_RATE
from realmode.computer import program as programs
from realmode.computer import project_file
from realmode.computer.launch import Launch
from realmode.computer.program import BuildOptions
from realmode.computer.settings import Settings
from realmode.dap.arguments import Strings
from realmode.debugger.reloading import Say
from realmode.errors import UsageError
from realmode.lab import catalogue


@dataclass
class Configuration:
    """The arguments of a launch request, which docs/debugging.md describes."""

    program: str = ""
    args: Strings = ()
    keys: str = ""
    then: Strings = ()
    headless: bool = False
    noDebug: bool = False
    stopOnEntry: bool = False
    check: bool = False
    cwd: str = ""
    drive: Strings = ()
    readOnly: bool = False
    speed: int = DEFAULT_RATE
    cycles: int = 0
    devices: Strings = ()
    dialect: str = ""
    strict: bool | None = None  # which leaves it to the project's file
    cpu: Any = ""  # a number or a string
    include: Strings = ()
    link: Strings = ()


def requested(given: Configuration, path: Callable[[str], str], say: Say) -> Launch:
    """Relative paths start from `cwd`, if the request has one."""

    def paths(*names: str) -> list[Path]:
        return [Path(path(given.cwd), path(each)) for each in names]

    if not given.program:
        raise UsageError('the launch configuration needs a "program"')
    dialect, cpu = given.dialect.lower() or None, str(given.cpu or "") or None
    if dialect not in (None, *DIALECTS):
        raise UsageError(f'"dialect" must be one of {", ".join(DIALECTS)}')
    if cpu not in (None, *programs.CPUS):
        raise UsageError(f'"cpu" must be one of {", ".join(programs.CPUS)}')
    file = programs.find(*paths(given.program))
    include, modules = paths(*given.include), paths(*given.link)
    build = BuildOptions(dialect, include, modules=modules, strict=given.strict, cpu=cpu)
    drive = next(iter(paths(*given.drive)), None)
    settings = Settings(drive, given.readOnly, given.speed, build=build, cycles=given.cycles)
    if given.devices:
        names = [paths(each)[0] if each.lower().endswith(".py") else each for each in given.devices]
        settings = settings._replace(devices=catalogue.chosen(names))
    first = file if file.exists() else programs.find(path(given.program))
    settings = settings._replace(is_pace_given=bool(given.cycles) or given.speed != DEFAULT_RATE)
    settings = project_file.for_run(first, settings, say)
    launch = Launch.read(first, settings, [*map(programs.find, paths(*given.then))])
    return launch._replace(tail=" ".join(given.args) or launch.tail, keys=given.keys)
