"""A program that is being judged: a student's, or the reference."""

from __future__ import annotations

import os
import shutil
import tempfile
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path

from asm.program import Location, Span
from asm.sources import EMU8086_LIBRARY
from emu.listeners import Listeners
from realmode.analysis.sourcemap import outermost
from realmode.cases.reach import Reach, Site
from realmode.cases.reusable_pc import ReusablePc
from realmode.cases.verdict import SourceLine
from realmode.computer import program as programs
from realmode.computer.computer import Computer
from realmode.computer.program import BuildOptions
from realmode.errors import LoadError
from realmode.files import is_host_failure
from realmode.lab.device import LabDevice

_LINES_AROUND = 3


class Subject:
    """`data` is a folder of ours, with what drive C: holds before a case adds its files.

    Messages leave out the `scratch` folders' names, and no rule applies to the `teachers` files.
    """

    def __init__(
        self,
        main: Path,
        build: BuildOptions,
        data: Path,
        scratch: Sequence[Path] = (),
        teachers: Sequence[Path] = (),
    ) -> None:
        self.build = build
        self.devices: tuple[type[LabDevice], ...] = ()  # that the teacher attaches
        self.reach: dict[object, Reach] = {}  # by the `start` of a case
        self.sites: dict[object, list[Site]] = {}  # by that, and what a rule looks for
        self.spare: dict[bool, ReusablePc] = {}  # the last PC, by whether it was watched
        self.on_computer: Listeners[[Computer]] = Listeners()  # each new PC that judges it
        self._data = data
        self._drive: tuple[dict[str, bytes], set[str], Path] | None = None
        self._scratch = [f"{folder}{os.sep}" for folder in scratch]
        self._teachers = {str(EMU8086_LIBRARY), *map(str, teachers)}
        self._refusals: dict[tuple[str | None, bool], LoadError | None] = {}
        try:
            self.program = programs.read(main, build, to_call=True)
        except LoadError as error:
            tidied = LoadError(self.tidy(str(error)))
            tidied.messages = error.messages
            raise tidied from None

    def rebuilt(self, changed: Mapping[Path, bytes]) -> Subject:
        """The program with other text in some of its files."""
        build, teachers = self.build._replace(unsaved=changed), [*map(Path, self._teachers)]
        other = Subject(self.program.path, build, self._data, [*map(Path, self._scratch)], teachers)
        other.devices = self.devices
        return other

    def tidy(self, text: str) -> str:
        for prefix in self._scratch:
            text = text.replace(prefix, "")
        return text

    def refusal(self, cpu: str | None, strict: bool) -> LoadError | None:
        """Why the source does not build under these rules, if it does not."""
        if (cpu, strict) not in self._refusals:
            self._refusals[cpu, strict] = None
            try:
                programs.read_source(self.program.path, self.build._replace(cpu=cpu, strict=strict))
            except LoadError as error:
                self._refusals[cpu, strict] = error
        return self._refusals[cpu, strict]

    def owns(self, item: Span | Location | None) -> bool:
        """Whether the student wrote it. Without a source, all of the program is theirs."""
        location = item.location if isinstance(item, Span) else item
        return location is None or location.file not in self._teachers

    @cached_property
    def _sources(self) -> dict[str, tuple[str, ...]]:
        return dict(self.program.assembly.sources) if self.program.assembly else {}

    def line(self, location: Location) -> SourceLine:
        file, number, _, text, _ = outermost(location)
        lines = self._sources.get(file, ())
        before = lines[max(0, number - 1 - _LINES_AROUND) : number - 1]
        after = lines[number : number + _LINES_AROUND]
        return SourceLine(self.tidy(file), number, text, before, after)

    @cached_property
    def _data_files(self) -> dict[str, Path]:
        found = (path for path in self._data.rglob("*") if path.is_file())
        return {path.relative_to(self._data).as_posix(): path for path in found}

    def drive(self, given: dict[str, bytes], results: Sequence[str] = ()) -> Path:
        """A folder to be mounted read-only. A file among the `results` must be the run's work."""
        replaced = {name.upper() for name in (*given, *results)}
        replaced.intersection_update(map(str.upper, self._data_files))
        if not (given or replaced):
            return self._data
        if self._drive is None or self._drive[:2] != (given, replaced):
            if self._drive:
                shutil.rmtree(self._drive[2], ignore_errors=True)
            self._drive = given, replaced, self._new_drive(given, replaced)
        return self._drive[2]

    def _new_drive(self, given: dict[str, bytes], replaced: set[str]) -> Path:
        root, folders = Path(tempfile.mkdtemp(dir=self._data.parent)), dict[str, Path]()

        def place(file: str) -> Path:
            """To DOS, DATA and data are one folder."""
            parent, _, name = file.rpartition("/")
            folder = folders.setdefault(parent.upper(), root / parent)
            folder.mkdir(parents=True, exist_ok=True)
            return folder / name

        try:
            for file, path in self._data_files.items():
                if file.upper() not in replaced:
                    shutil.copy2(path, place(file))
            for file, content in given.items():
                place(file).write_bytes(content)
        except OSError as error:
            if is_host_failure(error):
                raise
            raise LoadError(f"cannot put {file} on drive C: {error.strerror}") from None
        return root

    def close(self) -> None:
        while self.spare:
            self.spare.popitem()[1].computer.close()
