"""The commands that a script gives, and what they would make, as plain data."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

UNKNOWN = "\ufffd"  # stands in a text for what only running a command could tell


class Place(NamedTuple):
    script: Path
    line: int


class Build(NamedTuple):
    """Sources that are assembled, and perhaps linked."""

    sources: tuple[Path, ...]
    tool: str = ""  # the assembler's name; none if the script does not say
    include_dirs: tuple[Path, ...] = ()
    defines: tuple[tuple[str, str], ...] = ()
    generated: tuple[tuple[Path, Made], ...] = ()  # files that it reads, which the script makes
    is_object: bool = False  # it has yet to be linked
    near_jumps: bool = False  # by NASM's -O0 or -O1; a table of jumps may count on it


class Part(NamedTuple):
    """Bytes at a place in a file. An empty part only sets where the next one goes."""

    content: Made
    start: int | None = None  # None is right after the part before
    align: int = 1
    skip: int = 0
    limit: int | None = None


class Image(NamedTuple):
    """A file that is put together from others, none of which is an image."""

    parts: tuple[Part, ...] = ()
    files: tuple[tuple[str, Made], ...] = ()  # on its FAT; a name that ends with / is a folder
    through_linux: tuple[str, ...] = ()  # those copied to it where it was mounted, as spelt
    layout: tuple[tuple[str, int], ...] = ()  # what mkfs was asked for, such as ("fats", 1)
    label: str = ""  # of its volume


class Missing(NamedTuple):
    """What cannot be made here."""

    reason: str


Made = Build | Image | Missing | Path | bytes  # a path is a file of the project, as it is


class Command(NamedTuple):
    words: list[str]
    folder: str  # where it runs; see `files.py` for these paths
    place: Place
    stdin: Made = b""


class Run(NamedTuple):
    """A script starts a program, or boots an image."""

    name: str  # in lower case, with no folder or suffix
    tail: str
    folder: Path | None
    place: Place
    qemu: str  # the command, if it is one of QEMU
    after: tuple[str, ...] = ()  # the names of the programs that a batch file has run by then


class LimitPassed(Exception):
    """A script asks for more work than any build needs."""


def ingredients(made: Made) -> Iterator[Made]:
    """It, and all that goes into it."""
    yield made
    if isinstance(made, Image):
        for content in (*(part.content for part in made.parts), *(each for _, each in made.files)):
            yield from ingredients(content)
    elif isinstance(made, Build):
        for _, content in made.generated:
            yield from ingredients(content)
