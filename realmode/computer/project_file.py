"""realmode.toml: the settings that stay with a project. What the user gives wins over them.

Grading and the Python API never ask for it, so a student's file cannot change a mark.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from asm.program import DIALECTS, Diagnostic, printable
from asm.sources import Sources, canonical
from realmode.computer import program as programs
from realmode.computer.building import BUNDLED_FOLDER, CPUS, BuildOptions
from realmode.errors import LoadError, UsageError
from realmode.messages import Message

if TYPE_CHECKING:
    from realmode.computer.settings import Settings

NAME = "realmode.toml"
VERSION = 1

_LEVELS_UP = 3  # as for a script


class ProjectSettings(NamedTuple):
    """The keys of the file. Each has the meaning of the option that `flags` gives for it."""

    dialect: str | None = None
    strict: bool = False
    cpu: str | None = None
    cycles: int = 0
    devices: tuple[str, ...] = ()

    def flags(self) -> Iterator[str]:
        if self.dialect:
            yield f"--dialect {self.dialect}"
        if self.strict:
            yield "--strict"
        if self.cpu:
            yield f"--cpu {self.cpu}"
        if self.cycles:
            yield f"--cycles {self.cycles}"
        yield from (f"--device {name}" for name in self.devices)


def find(named: Path) -> Path | None:
    """The file that is nearest above a program, or above a folder's program."""
    if os.path.isdir(named):
        below = (folder for level in [*Sources().levels(named)][1:] for folder in level)
        if any(map(_file_in, below)):  # Only then is it worth looking for the program.
            with suppress(LoadError):
                return find(programs.program_in(named, BuildOptions()))
        named /= NAME
    if named.parent == BUNDLED_FOLDER:
        return None
    return next(filter(None, map(_file_in, _folders_above(named))), None)


def new_place(main: Path, project: Path | None) -> Path:
    """In the project's folder, if `find` would look there."""
    return (project if project and project in _folders_above(main) else main.parent) / NAME


def _folders_above(file: Path) -> list[Path]:
    return [file.parent, *[*canonical(file.parent).parents][:_LEVELS_UP]]


def _file_in(folder: Path) -> Path | None:
    return folder / NAME if os.path.isfile(folder / NAME) else None


def read(path: Path) -> ProjectSettings:
    """Raises LoadError. A specification that happens to have this name sets nothing."""
    from realmode import toml_files

    try:
        table = toml_files.read(path, 1, "a project's settings")
    except UsageError as error:
        raise LoadError.of(Message("error", str(error))) from None
    except OSError as error:
        raise programs.refusal(path, f"cannot read the file: {error.strerror}") from None
    try:
        return ProjectSettings() if "case" in table else _settings(table)
    except ValueError as error:
        raise LoadError.of(Message("error", printable(f"{path}: {error}"))) from None


def _settings(table: dict[str, Any]) -> ProjectSettings:
    from realmode.computer.settings import MOST_CYCLES
    from realmode.lab.catalogue import BUILT_IN

    def word(key: str, value: object, choices: Collection[str]) -> str:
        if (text := str(value).lower()) not in choices:
            raise ValueError(f"{key} must be one of {', '.join(choices)}, not {str(value)[:40]!r}")
        return text

    if (version := str(table.pop("version", VERSION))) != str(VERSION):
        raise ValueError(f"its version is {version[:40]}, and this release reads {VERSION}")
    if unknown := sorted(table.keys() - ProjectSettings._fields):
        known = ", ".join(ProjectSettings._fields)
        raise ValueError(f"there is no setting {unknown[0][:40]!r}; there are {known}")
    dialect, strict, cpu, cycles, devices = ProjectSettings(**table)
    if type(strict) is not bool:
        raise ValueError("strict must be true or false, without quotes")
    if type(cycles) is not int or not 0 <= cycles <= MOST_CYCLES:
        raise ValueError(f"cycles must be a whole number up to {MOST_CYCLES}, without quotes")
    # A device of one's own is Python code, which no file of somebody else's may have run.
    names = devices if isinstance(devices, (list, tuple)) else [devices]
    return ProjectSettings(
        word("dialect", dialect, DIALECTS) if dialect else None,
        strict,
        word("cpu", cpu, CPUS) if cpu else None,
        cycles,
        (*(word("each device", name, BUILT_IN) for name in names),),
    )


def write(path: Path, settings: ProjectSettings) -> None:
    import json  # It spells these values as TOML does.

    from realmode.files import write_whole

    chosen = {"version": VERSION} | {key: each for key, each in settings._asdict().items() if each}
    lines = (f"{key} = {json.dumps(value)}\n" for key, value in chosen.items())
    write_whole(path, "".join(lines).encode())


def for_build(named: Path, build: BuildOptions) -> tuple[BuildOptions, list[Diagnostic]]:
    """With what the file adds, and a note that says so. Raises LoadError."""
    if (path := find(named)) is None:
        return build, []
    taken = _left_open(read(path), build)._replace(cycles=0, devices=())
    return _added(taken, build), _notes(path, named, taken)


def for_run(named: Path, settings: Settings, say: Callable[[Message], object]) -> Settings:
    """As `for_build`, with the pace and the devices too."""
    if (path := find(named)) is None:
        return settings
    from realmode.lab import catalogue

    taken = _left_open(read(path), settings.build)
    taken = taken._replace(
        cycles=0 if settings.is_pace_given else taken.cycles,
        devices=() if settings.devices else taken.devices,
    )
    if taken.cycles:
        settings = settings._replace(cycles=taken.cycles, takes_projects_pace=False)
    if taken.devices:
        settings = settings._replace(devices=catalogue.chosen(taken.devices))
    for note in _notes(path, named, taken):
        say(Message.of(note))
    return settings._replace(build=_added(taken, settings.build))


def _left_open(own: ProjectSettings, build: BuildOptions) -> ProjectSettings:
    return own._replace(
        dialect=None if build.dialect else own.dialect,
        strict=own.strict and build.strict is None,
        cpu=None if build.cpu else own.cpu,
    )


def _added(taken: ProjectSettings, build: BuildOptions) -> BuildOptions:
    return build._replace(
        dialect=taken.dialect or build.dialect,
        strict=taken.strict or build.strict,
        cpu=taken.cpu or build.cpu,
    )


def _notes(path: Path, named: Path, taken: ProjectSettings) -> list[Diagnostic]:
    flags = " ".join(taken.flags())
    file = os.path.relpath(canonical(path), canonical(named if named.is_dir() else named.parent))
    return [Diagnostic("note", printable(f"took from {file}: {flags}"), None)] if flags else []
