"""How every command, the API, a case and each debugger get their PC."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from emu.editions import Feature
from realmode.computer import program as programs
from realmode.computer.computer import Computer
from realmode.computer.host import EmptyStdin
from realmode.computer.program import BuildOptions, Program
from realmode.computer.settings import Settings
from realmode.messages import Message

_FIRST_COMMAND = "PUZZLE"


class Launch(NamedTuple):
    """All that it takes to start the same run again, as plain data."""

    program: Program | None  # None opens the prompt
    settings: Settings = Settings()
    tail: str = ""  # the first program's arguments
    keys: str = ""
    then: tuple[Program, ...] = ()  # each starts when the one before has ended
    at_prompt: bool = False  # the prompt starts the programs, and stays when they have ended
    is_attended: bool = False  # somebody may type more, so handle 0 does not end with the keys
    choices: Sequence[Path] = ()  # a folder's programs, where the user has yet to choose

    @classmethod
    def read(cls, path: Path, settings: Settings, then: Sequence[Path] = ()) -> Launch:
        first = programs.read(path, settings.build)
        return cls(first, settings, first.tail, then=read_later(then, settings.build))

    @property
    def programs(self) -> list[Program]:
        return [self.program, *self.then] if self.program else [*self.then]

    def rebuilt(self) -> Launch:
        """The same, with the programs as their files now stand."""
        first, *rest = (each.named for each in self.programs)
        new = self.read(first, self.settings, rest)
        return self._replace(program=new.program, then=new.then)

    def start(self, say: Callable[[Message], object] | None = None) -> Computer:
        """A new PC, stopped before its first instruction. The caller closes it."""
        program, settings = self.program, self.settings
        drive = settings.drive or _default_drive(program, settings.build)
        note = ""
        if program and settings.takes_projects_pace:
            from realmode.computer.authors_pace import at_authors_pace

            settings, note = at_authors_pace(program, settings)
        computer = Computer(settings._replace(drive=drive), bool(program and program.boots))
        try:
            if say:
                computer.on_message.add(say)
            if note:
                computer.say(Message("note", note))
            computer.host.stdin = None if self.is_attended else EmptyStdin()
            computer.type(self.keys)
            as_by_its_script = computer.machine.has(Feature.AUTHORS_PATHS)
            before = program.before if program and as_by_its_script else ()
            if program is None:
                computer.prompt.choices = self.choices
                computer.prompt.open("" if settings.build.project else _FIRST_COMMAND)
            elif self.at_prompt and not program.boots:
                computer.prompt.begin_with([*before, *self.programs], self.tail)
            else:
                for each in before:
                    computer.batch.add(each)
                computer.batch.add(program, self.tail)
                for each in self.then:
                    computer.batch.add(each)
        except BaseException:
            computer.close()
            raise
        return computer


def _default_drive(program: Program | None, build: BuildOptions) -> Path | None:
    if program is None:
        return build.project
    return programs.sources_of(build).project_of(program.path) or program.default_drive


def read_later(paths: Sequence[Path], build: BuildOptions) -> tuple[Program, ...]:
    """The programs after the first. The modules that were named belong to the first alone."""
    return tuple(programs.read(path, build._replace(modules=())) for path in paths)
