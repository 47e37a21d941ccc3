"""Which of a folder's several programs is the main one, by the signs that a person would go by."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

from asm.project import is_aside, modules_defining, words_in
from asm.scripts import readmes_in
from asm.sources import Sources, long_name
from asm.synopsis import Synopsis

_MAIN = r"^(main|principal|final)|final$"
_LIKELY = r"^(final|game|juego|jogo|pro[jy]e[ck]?to?)$"
# Many repositories are named with these, so they tell nothing of one program.
_TOPICS = {"asm", "assembly", "assembler", "nasm", "masm", "tasm", "dos", "emu", "bit", "master"}
_MOST_LINKED = 20  # programs whose modules are looked for
_DWARFED = 4  # a program is no rival to one that is so many times as large
_SUBSTANTIAL = 300  # statements; an exercise has fewer
_COLLECTION = 12  # among more programs, one shows a weak sign by chance
_MOST = 0.6

_Sign = tuple[Callable[[list[Path]], list[Path]], str]  # which programs show it, and in words


class Favourite(NamedTuple):
    path: Path
    reason: str


def favourite(programs: Sequence[Path], folder: Path, sources: Sources) -> Favourite | None:
    """Each sign that some of them show rules out the others. None if several are left."""
    signs, left = _Signs(programs, folder, sources), [*programs]
    strong: list[_Sign] = [
        (signs.not_aside, "the others are named like tests, examples or old copies"),
        (signs.starting_others, "it runs others"),
        (signs.in_readme, "the README points to it"),
        (signs.not_dwarfed, "the others are much smaller"),
        (signs.named_like_folder, "it is named like the folder"),
    ]
    weak: list[_Sign] = [
        (signs.in_likely_folder, "the name of its folder says so"),
        (signs.named_main, "its name says so"),
        (signs.named_likely, "its name says so"),
        (signs.built, "its author built it there"),
        (signs.with_most_code, "it has most of their code"),
    ]
    for showing, reason in strong + weak:
        if len(left) > _COLLECTION and (showing, reason) in weak:
            return None
        left = showing(left) or left
        if len(left) == 1:
            return Favourite(left[0], reason)
    return None


class _Signs:
    def __init__(self, programs: Sequence[Path], folder: Path, sources: Sources) -> None:
        self._synopses = {path: Synopsis(path, sources) for path in programs}
        self._folder = folder
        self._sources = sources

    def not_aside(self, programs: list[Path]) -> list[Path]:
        return [path for path in programs if not is_aside(path, self._folder)]

    def starting_others(self, programs: list[Path]) -> list[Path]:
        """A menu starts the other programs through DOS, and none of them starts it."""
        stems = {path.stem.lower() for path in programs}
        started = {
            path: stems & {*re.findall(r"([\w-]+)\.(?:exe|com)\b", text)} - {path.stem.lower()}
            for path in programs
            if re.search(r"\bmov a[hx] ?, ?(?:0x?)?4b", text := self._synopses[path].text)
        }
        by_any = set[str]().union(*started.values())
        return [path for path in started if started[path] and path.stem.lower() not in by_any]

    def in_readme(self, programs: list[Path]) -> list[Path]:
        """What it says to build or run; or else what it names at all."""
        readmes = readmes_in(self._folder, self._sources)
        text = "\n".join(line for each in readmes for line in self._sources.peek(each)).lower()
        tools = r"\b(?:[mnt]asm|ml|t?link)(?:\.exe)?(?: +(?:-f +\w+|[/-]\w+))* +(?:\S*[/\\])?"
        run = re.findall(rf"{tools}([\w-]+)", text)
        run += re.findall(r"(?<![\w-])([\w-]+)\.(?:exe|com)\b", text)
        named = re.findall(r"(?<![\w-])([\w-]+)\.asm\b", text)
        return _with_stems(programs, run) or _with_stems(programs, named)

    def not_dwarfed(self, programs: list[Path]) -> list[Path]:
        sizes = {path: sum(map(len, self._code[path].values())) for path in programs}
        largest = max(sizes.values())
        if largest < _SUBSTANTIAL or 2 * largest < sum(sizes.values()) / _DWARFED:
            return programs  # exercises, or a collection
        return [path for path in programs if sizes[path] * _DWARFED > largest]

    def in_likely_folder(self, programs: list[Path]) -> list[Path]:
        """The project of a course, beside its labs."""
        return [each for each in programs if _is_likely(each.parent.relative_to(self._folder))]

    def named_main(self, programs: list[Path]) -> list[Path]:
        """Where each has a folder of its own, a main.asm tells nothing."""
        if len({path.parent for path in programs}) > 1:
            return []
        found = [path for path in programs if re.search(_MAIN, path.stem.lower())]
        return _with_stems(found, ["main"]) or found

    def named_like_folder(self, programs: list[Path]) -> list[Path]:
        words = words_in(os.path.basename(os.path.abspath(self._folder)))
        words = [word for word in words if word not in _TOPICS]
        names = {"".join(words[at:end]) for at, end in combinations(range(len(words) + 1), 2)}
        telling = {name for name in names if len(name) > 2 and not _is_likely(Path(name))}
        return [path for path in programs if "".join(words_in(path.stem)) in telling]

    def named_likely(self, programs: list[Path]) -> list[Path]:
        return [path for path in programs if _is_likely(Path(path.stem))]

    def built(self, programs: list[Path]) -> list[Path]:
        found = []
        for folder in dict.fromkeys(path.parent for path in programs):
            here = [path for path in programs if path.parent == folder]
            files = self._sources.files_in(folder, (".com", ".exe"))
            stems = [long_name(file.stem, (path.stem for path in here)).lower() for file in files]
            found += _with_stems(here, stems)
        return found

    def with_most_code(self, programs: list[Path]) -> list[Path]:
        """The fullest, if the others are little more than versions or pieces of it."""
        common = set.intersection(*({*self._code[path]} for path in programs))  # a library
        runs = {
            path: {
                run
                for file, code in self._code[path].items()
                if file not in common
                for run in zip(code, code[1:], code[2:], strict=False)
            }
            for path in programs
        }
        fullest = max(programs, key=lambda path: len(runs[path]))
        is_most = len(runs[fullest]) > _MOST * len(set[object]().union(*runs.values()))
        size = sum(map(len, self._code[fullest].values()))
        return [fullest] if is_most and size >= _SUBSTANTIAL else []

    @cached_property
    def _code(self) -> dict[Path, dict[Path, list[str]]]:
        """The statements of each file of each program."""
        found = {}
        for main, synopsis in self._synopses.items():
            files = [main, *synopsis.includes.values()]
            if synopsis.needs and len(self._synopses) <= _MOST_LINKED:
                owners = modules_defining(synopsis.needs, [main], self._sources)
                files += [paths[0] for paths in owners.values() if paths]
            found[main] = {file: self._sources.statements(file) for file in files}
        return found


def _is_likely(name: Path) -> bool:
    return any(re.search(_LIKELY, word) for word in words_in(str(name)))


def _with_stems(programs: list[Path], stems: Iterable[str]) -> list[Path]:
    wanted = set(stems)
    return [path for path in programs if path.stem.lower() in wanted]
