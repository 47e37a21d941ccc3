"""One reading of a script, and of those that it calls. No command is ever run."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path

from asm.decoding import decode
from asm.scripts import README, batch, building, copying, launchers, texts
from asm.scripts.files import Files, is_in_project, stem
from asm.scripts.model import (
    UNKNOWN,
    Build,
    Command,
    Image,
    LimitPassed,
    Made,
    Missing,
    Place,
    Run,
    ingredients,
)
from asm.sources import Sources

MAX_DEPTH = 40  # of scripts, functions, blocks and variables within each other
MAX_TEXT = 1 << 16  # characters in a line, or in what it expands to
MAX_WORK = 4_000_000  # about the characters that are handled
_MOST_MEASURED = 16
STEP = 100  # the work of one statement

Tool = Callable[["Reading", Command], "Made | None"]  # gives what it prints
_TOOLS: dict[str, Tool] = building.TOOLS | copying.TOOLS | launchers.TOOLS | texts.TOOLS
# These change nothing that a program is made from. Libraries are left to the search for modules.
_HARMLESS = re.compile(
    r"[:\[]|cls|clear|pause|sleep|timeout|title|color|rem|set|setlocal|endlocal|path|exit|true|"
    r"false|read|choice|chcp|keyb|ver|config|cycles.*|mixer|rescan|mode|prompt|break|trap|shopt|"
    r"unset|tput|which|where|command|hash|whoami|id|date|dir|mdir|minfo|tree|du|df|file|"
    r"xxd|hexdump|hd|od|ndisasm|objdump|more|less|grep|chmod|chown|sync|touch|rmdir|rd|attrib|"
    r"mkisofs|genisoimage|xorriso|zip|7z|tar|git|apt|apt-get|brew|kill|killall|pkill|taskkill|"
    r"gdb|td|cv|debug|afd|t?lib|wlib|tdstrip|vboxmanage|bochs\w*|(?:ct)?mouse|fsck.*|md5sum"
)


class Reading:
    def __init__(
        self,
        root: Path,
        sources: Sources,
        subject: Path | None = None,
        measures: bool = False,
        searches: bool = False,
    ) -> None:
        """`subject` is the source to give to a script that takes any.

        If it `measures`, a source is assembled when the size of its result is asked for.
        If it `searches`, a source that is not where the script says may be anywhere.
        """
        self.sizes: dict[Build, int | None] = {}  # those that were asked for
        self.lacks_number = False  # one that decides what is built
        self.lacks_source = False  # where the script says that it is
        self.searches = searches
        self._measures = measures
        self.sources = sources
        self.root = root
        self.subject = subject
        self.files = Files(root, sources, self.spend)
        # Each file as some goal left it, and how many things had been skipped by then.
        self.results: dict[tuple[str, Made], int] = {}
        self.by_default: set[Made] = set()  # what make builds when it is given no goal
        self.runs: list[Run] = []
        self.skipped: dict[str, Place] = {}  # what was not followed
        self.done: set[tuple[str, str]] = set()  # the folders and targets that make has reached
        self.work = 0
        self._depth = 0

    def spend(self, work: int) -> None:
        self.work += work
        if self.work > MAX_WORK:
            raise LimitPassed

    def checked(self, text: str) -> str:
        self.spend(len(text) + 1)
        if len(text) > MAX_TEXT:
            raise LimitPassed
        return text

    def substitute(
        self, pattern: re.Pattern[str], value: Callable[[re.Match[str]], str], text: str
    ) -> str:
        return self.checked(pattern.sub(lambda match: self.checked(value(match)), text))

    @contextmanager
    def deeper(self) -> Iterator[None]:
        self.spend(STEP // 2)
        self._depth += 1
        try:
            if self._depth > MAX_DEPTH:
                raise LimitPassed
            yield
        finally:
            self._depth -= 1

    def skip(self, what: str, place: Place) -> None:
        self.skipped.setdefault(what[:60].replace(UNKNOWN, "..."), place)

    def keep_results(self) -> None:
        """Later goals may overwrite or delete what has been made so far."""
        for path, made in self.files.made.values():
            if made is not None:
                for _ in ingredients(made):
                    self.spend(10)
                self.results.setdefault((path, made), len(self.skipped))

    def size_of(self, made: Made) -> int | None:
        self.spend(10)
        if isinstance(made, Build):
            if made not in self.sizes:
                may = self._measures and len(self.sizes) < _MOST_MEASURED
                self.sizes[made] = building.assembled_size(made, self.sources) if may else None
            return self.sizes[made]
        if isinstance(made, Image):
            return copying.size_of(self, made)
        if isinstance(made, Path):
            return os.path.getsize(made)
        return len(made) if isinstance(made, bytes) else None

    def lines(self, path: str) -> list[str]:
        made = self.files.get(path)
        if isinstance(made, Path):
            lines = self.sources.peek(made)
        else:
            lines = (decode(text) or []) if (text := copying.bytes_of(made)) else []
        self.spend(sum(map(len, lines)) + len(lines))
        return lines

    def read(self, path: str, folder: str, arguments: list[str]) -> None:
        """Follows a script of any kind. Each reader takes milliseconds to import."""
        place, name = Place(self.files.on_host(path), 0), posixpath.basename(path).lower()
        command = Command([path, *arguments], folder, place)
        with self.deeper():
            if name.endswith((".bat", ".cmd")):
                batch.Batch(self, folder, place).read(path, arguments)
            elif name.endswith(".conf"):
                launchers.dosbox(self, command._replace(words=["dosbox", "-conf", path]))
            elif name.endswith(".json"):
                launchers.read_tasks(self, path, place)
            elif re.fullmatch(README, name):
                from asm.scripts import readme

                readme.read(self, path, folder, place)
            elif "makefile" in name or name.endswith((".mak", ".mk")):
                from asm.scripts import makefile

                makefile.read(self, path, folder, place)
            else:
                from asm.scripts import shell

                shell.Shell(self, folder, place).read(path, arguments)

    def run(self, command: Command) -> Made:
        """Notes what a command would do to the files, and gives what it would print."""
        self.spend(STEP)
        if not command.words:
            return b""
        name = posixpath.basename(command.words[0].replace("\\", "/")).lower()
        name = name.rpartition(UNKNOWN)[2] or name  # after a folder that the user is asked for
        name = re.sub(r"\.(exe|com)$|(?<=^qemu)-system.*|(?<=^dosbox)[-_].*", "", name)
        if tool := _TOOLS.get(name):
            with self.deeper():
                return tool(self, command._replace(words=[name, *command.words[1:]])) or b""
        if _HARMLESS.fullmatch(name) and (name != "title" or command.words[1:]):  # DOS has none
            return self.unknown(command, is_harmless=True)
        return b"" if self.start(command) else self.unknown(command)

    def unknown(self, command: Command, is_harmless: bool = False) -> Missing:
        name = posixpath.basename(command.words[0].replace("\\", "/"))
        missing = Missing(f"it needs what {name} makes, at line {command.place.line}")
        if not is_harmless:
            self.skip(name, command.place)
            for option, output in pairwise(command.words):
                if option == "-o":
                    self.write(self.files.path(command.folder, output), missing)
        return missing

    def write(self, path: str, made: Made, appends: bool = False) -> None:
        """Where a file cannot be made, the copy that the author left serves."""
        if appends and isinstance(before := self.files.get(path), Path):
            appends = before != self.files.shipped(path)  # or it is the last build's
        if appends and self.files.get(path) is not None:
            made = copying.written(self, self.files.image_at(path), made)
        if not (isinstance(made, Missing) and isinstance(self.files.get(path), Path)):
            self.files.put(path, made)

    def start(self, command: Command) -> bool:
        """Whether the command is a script of the project, or its program."""
        name, *arguments = command.words
        path = self.files.path(command.folder, name)
        suffix = posixpath.splitext(path)[1].lower()
        for script in (path, f"{path}.bat") if suffix in ("", ".sh", ".bat", ".cmd") else ():
            lines = self.lines(script) if isinstance(self.files.get(script), Path) else []
            if lines and (not lines[0].startswith("#!") or "sh" in lines[0]):
                self.read(script, command.folder, arguments)
                return True
        if suffix not in ("", ".com", ".exe"):
            return False
        made = [self.files.get(path + each) for each in ("", ".com", ".exe")]
        is_built = any(isinstance(each, Build) for each in made)
        self.spend(STEP)  # for a look at the folder
        if is_built or source_named(
            stem(name), self.files.shipped(command.folder), self.root, self.sources
        ):
            self.note_run(name, arguments, command)
            return True
        return False

    def note_run(self, name: str, arguments: list[str], command: Command) -> None:
        folder = self.files.shipped(command.folder) if is_in_project(command.folder) else None
        tail = " ".join(each for each in arguments if UNKNOWN not in each)
        qemu = " ".join(command.words) if command.words[0] in ("qemu", "kvm") else ""
        script, name = command.place.script, stem(name).lower()
        in_turn = self.runs if script.suffix.lower() in (".bat", ".conf") else []
        self.spend(len(in_turn))
        after = {each.name: None for each in in_turn if each.place.script == script}
        self.runs.append(Run(name, tail, folder, command.place, qemu, (*after,)))
        self.keep_results()


def source_named(name: str, folder: Path | None, root: Path, sources: Sources) -> Path | None:
    """The source of a program that is run in `folder`: the one there, or else the project's."""
    beside = sources.files_in(folder, (".asm",)) if folder else []
    found = (each for each in beside if each.stem.lower() == name.lower())
    return next(found, None) or sources.anywhere([f"{name}.asm"], root)
