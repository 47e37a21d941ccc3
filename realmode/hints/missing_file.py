"""A program that could not open a file, and then failed or showed nothing."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from asm.sources import canonical, ignoring_case
from dos.errors import DosError
from emu.memory import linear
from emu.stops import Stop
from realmode.computer.views import Screen
from realmode.hints.watched import WatchedProgram

_LEVELS_UP, _MOST_FOLDERS = 3, 200


class MissingFile:
    """Make one when DOS refuses the path."""

    def __init__(self, watched: WatchedProgram, path: str) -> None:
        computer = watched.computer
        self._watched = watched
        self._path = path
        self._dos = computer.dos
        self._address = linear(*computer.position(behind=True))
        self._moment = computer.reporter.moment
        self._directory = self._dos.drive.current
        self._output, self._picture = computer.output.total, self._video_memory()

    def explain(self, stop: Stop) -> None:
        failed = stop.reason == "fault" or (stop.reason == "exit" and stop.code != 0)
        if (failed or self._showed_nothing()) and not self._was_made():
            text = f"the program could not open {self._path or 'a file with an empty name'}. "
            text += self._advice()
            self._watched.remark("missing file", self._address, text, moment=self._moment)

    def _video_memory(self) -> bytes:
        is_text = self._watched.computer.bios.video.is_text
        ram = self._watched.ram
        return bytes(ram[0xB8000:0xC0000])[::2] if is_text else bytes(ram[0xA0000:0xC0000])

    def _showed_nothing(self) -> bool:
        computer = self._watched.computer
        if computer.output.total != self._output:
            return False
        if computer.bios.video.is_text:
            return self._video_memory() == self._picture or not Screen(computer).text.strip()
        pixels = computer.bios.video.frame()
        return bool((pixels == pixels[0, 0]).all())

    def _was_made(self) -> bool:
        with suppress(DosError):
            return self._dos.drive.locate(self._path).exists
        return False

    def _advice(self) -> str:
        if self._path[1:2] == ":" and self._path[0] not in "Cc":
            return f"There is no drive {self._path[:2].upper()} here, only C:."
        drive, computer = canonical(self._dos.folder), self._watched.computer
        *folders, name = self._steps(self._directory.split("/")) or [""]
        directory = "C:\\" + "\\".join(folders)
        if computer.settings.build.confine_to or not computer.program:
            return f"It is not in {directory}."
        looked = f"We looked in {drive.joinpath(*folders)}, which is {directory} to it. "
        home = canonical(computer.program.path.parent)
        nearby = list(islice(_folders_near(home), _MOST_FOLDERS))
        for other in nearby:
            start = home.relative_to(other).parts if home.is_relative_to(other) else ()
            if other != drive and _is_file(other, self._steps(list(start))):
                quote = '"' if " " in _shown(other) else ""
                return f"{looked}--drive {quote}{_shown(other)}{quote} would find it."
        for other in nearby:
            if _is_file(other, [name]):
                return (
                    f"{looked}There is a {name} in {other}, but no --drive makes this path"
                    " lead there: change the path, or move the file."
                )
        return looked + "No folder nearby has it."

    def _steps(self, current: list[str]) -> list[str]:
        """From the root of the drive to the file, above which .. does not lead."""
        path = (self._path[2:] if self._path[1:2] == ":" else self._path).replace("/", "\\")
        steps = [] if path.startswith("\\") else [step for step in current if step]
        for step in path.split("\\"):
            if step == "..":
                del steps[-1:]
            elif step not in ("", "."):
                steps.append(step)
        return steps


def _folders_near(home: Path) -> Iterator[Path]:
    """It, those above it, those in it and beside it, and those further down."""
    above = list(home.parents)[:_LEVELS_UP]
    yield from (home, *above)
    below = _folders_in(home)
    yield from below
    yield from (each for parent in above[:1] for each in _folders_in(parent) if each != home)
    for folder in below:  # which grows
        deeper = _folders_in(folder)
        below += deeper
        yield from deeper


def _folders_in(folder: Path) -> list[Path]:
    try:
        with os.scandir(folder) as entries:
            found = (each for each in entries if each.is_dir(follow_symlinks=False))
            return sorted(folder / each.name for each in found if not each.name.startswith("."))
    except OSError:
        return []


def _is_file(folder: Path, steps: list[str]) -> bool:
    return ignoring_case(folder, steps) is not None


def _shown(folder: Path) -> str:
    """As the user would type it from here."""
    with suppress(ValueError):  # on Windows, another drive
        return min(os.path.relpath(folder), str(folder), key=len)
    return str(folder)
