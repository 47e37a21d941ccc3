"""Sorts the files that scripts would make into the programs and disks of a project."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from asm.program import SECTOR
from asm.project import is_test
from asm.scripts.files import is_in_project, stem
from asm.scripts.model import Build, Image, LimitPassed, Made, Missing, Place, Run, ingredients
from asm.scripts.reading import MAX_WORK, Reading, source_named
from asm.sources import Sources, canonical
from asm.synopsis import Synopsis

_BOOT_SIGN = r"aa55|55aa|7c0|0x55\b|\b0?55h"
_NOT_CODE = r"(?i)(?!.*\.(asm|inc|mac|obj)$).*"
_MOST_WORK = 3 * MAX_WORK  # for all the scripts of a project


class Recipe(NamedTuple):
    """How one program or disk is made."""

    main: Path  # the source that it starts in
    made: Build | Image
    script: Path
    output: str  # the name of its file, in lower case and without a suffix
    home: Path | None = None  # where it is run; or where it is written, if its source lies apart
    run: Run | None = None
    skipped: tuple[str, ...] = ()  # what was not followed
    is_default: bool = False  # make builds it when it is given no goal
    is_general: bool = False  # the script takes any source
    gap: str = ""  # why the disk that it is a part of cannot be made

    @property
    def sources(self) -> list[Path]:
        builds = (each for each in ingredients(self.made) if isinstance(each, Build))
        return [*dict.fromkeys(path for build in builds for path in build.sources)]

    @property
    def folder(self) -> Path:
        """The one that the script belongs to."""
        return folder_of(self.script)

    @property
    def is_disk(self) -> bool:
        return isinstance(self.made, Image)

    @property
    def has_stages(self) -> bool:
        """A disk does, and so does a source that takes in what others are built to."""
        return len(self.sources) > len(self.linked)

    @property
    def linked(self) -> Sequence[Path]:
        """A program's sources, in their order."""
        return self.made.sources if isinstance(self.made, Build) else ()

    @property
    def generated(self) -> dict[Path, Made]:
        """The files that the script makes for its sources to take in, each before its users."""
        builds = [each for each in ingredients(self.made) if isinstance(each, Build)]
        return dict(each for build in reversed(builds) for each in build.generated)

    @property
    def lacking(self) -> list[Path]:
        """Those of them that only a tool of the host's could make."""
        return [path for path, made in self.generated.items() if isinstance(made, Missing)]

    @property
    def include_dirs(self) -> Sequence[Path]:
        return self.made.include_dirs if isinstance(self.made, Build) else ()

    @property
    def has_symbols(self) -> bool:
        return isinstance(self.made, Build) and bool(self.made.defines)

    @property
    def tool(self) -> str:
        return self.made.tool if isinstance(self.made, Build) else ""

    @property
    def size(self) -> int:
        """How many things a disk is made of."""
        if isinstance(self.made, Build):
            return 1
        return sum(part.content != b"" for part in self.made.parts) + len(self.made.files)

    @property
    def gaps(self) -> list[str]:
        """Why sectors of a disk cannot be filled."""
        contents = (
            [part.content for part in self.made.parts] if isinstance(self.made, Image) else []
        )
        return [each.reason for each in contents if isinstance(each, Missing)]


class Findings(NamedTuple):
    recipes: list[Recipe]  # of intermediate files too; the best first
    failures: dict[Path, str]  # a sentence for each script whose result cannot be made

    def recipes_of(self, path: Path) -> list[Recipe]:
        """Those with gaps are left out, and the gaps named in the others."""
        wanted = canonical(path)
        named = (each for each in self.recipes if each.main.name.lower() == path.name.lower())
        found = [each for each in named if canonical(each.main) == wanted]
        gap = ""
        if found and (gaps := found[0].gaps):
            gap = f"the disk of {found[0].script.name} cannot be made, as {gaps[0]}"
        return [each._replace(gap=gap) for each in found if not each.gaps]

    def programs(self, sources: Sources) -> list[Recipe]:
        """The best recipe of each thing that goes into no other."""
        parts = {path for each in self.recipes for path in each.sources if path != each.main}
        mains = dict.fromkeys(each.main for each in self.recipes if each.main not in parts)
        best = [each for main in mains for each in self.recipes_of(main)[:1]]
        return [
            each for each in best if not _is_object(each) or Synopsis(each.main, sources).starts
        ]


def folder_of(script: Path) -> Path:
    return script.parents[script.parent.name == ".vscode"]


def foremost(recipes: list[Recipe], root: Path) -> list[Recipe]:
    """Of several programs, those that a script runs, then make's default, a disk, and no test."""
    recipes = [each for each in recipes if each.run] or recipes
    recipes = [each for each in recipes if each.is_default] or recipes
    recipes = [each for each in recipes if each.is_disk] or recipes
    recipes = [each for each in recipes if each.has_stages] or recipes
    tests = [each for each in recipes if is_test(str(each.main.relative_to(root)))]
    return [each for each in recipes if each not in tests] or recipes


def read(
    scripts: Sequence[Path], root: Path, sources: Sources, subject: Path | None = None
) -> Findings:
    recipes: list[Recipe] = []
    runs: list[Run] = []
    failures: dict[Path, str] = {}
    work = 0
    for script in scripts:
        for reading in _readings(script, root, sources, subject):
            found = [*_recipes(reading, script)]
            runs, work = runs + reading.runs, work + reading.work
            if found or work > _MOST_WORK:
                recipes += found
                break
        if not found and (failure := _failure(reading)):
            failures[script] = f"{script.name} cannot be followed: {failure}"
        if work > _MOST_WORK:
            break
    by_name: dict[str, Run] = {}
    for run in runs:  # Arguments that vary, or that a test gives, are not the program's usual ones.
        first = by_name.setdefault(run.name, run)
        if first.tail != run.tail or is_test(run.place.script.stem):
            by_name[run.name] = first._replace(tail="")
    for name in sorted(by_name.keys() - {each.output for each in recipes}):
        run = by_name[name]
        source = source_named(name, run.folder, root, sources)
        if source and Synopsis(source, sources).starts:
            recipes.append(Recipe(source, Build((source,), is_object=True), run.place.script, name))
    recipes = [_with_run(each, by_name.get(each.output)) for each in recipes]
    recipes.sort(key=lambda each: (-each.size, len(each.gaps), _is_object(each), not each.run))
    return Findings(recipes, failures)


def _readings(
    script: Path, root: Path, sources: Sources, subject: Path | None
) -> Iterator[Reading]:
    """The ways in which its author may have called a script, the likeliest first."""
    folders = [script.parent] if subject or script.parent == root else [script.parent, root]
    calls = ([subject.stem], [subject.name]) if subject else ([],)
    ways = [(folder, arguments, False) for folder in folders for arguments in calls]
    for folder, arguments, searches in ways:  # The list may grow.
        reading = Reading(root, sources, subject, searches=searches)
        reading = _followed(reading, script, folder, arguments)
        if reading.lacks_number and reading.sizes:  # Only then is it worth assembling here.
            again = Reading(root, sources, subject, measures=True, searches=searches)
            reading = _followed(again, script, folder, arguments)
        yield reading
        if reading.work > MAX_WORK:
            return
        if reading.lacks_source and not (searches or subject) and sources.project_of(script):
            ways.append((folder, arguments, True))


def _followed(reading: Reading, script: Path, folder: Path, arguments: Sequence[str]) -> Reading:
    try:
        reading.read(reading.files.path_of(script), reading.files.path_of(folder), [*arguments])
        reading.keep_results()
    except (LimitPassed, RecursionError):
        reading.results = {("", Missing("it is too long, or nests or repeats too much")): 0}
        reading.runs, reading.lacks_number = [], False
    return reading


def _recipes(reading: Reading, script: Path) -> Iterator[Recipe]:
    skipped = [f"{what} ({_where(at, script)})" for what, at in reading.skipped.items()]
    starts: dict[Path, Synopsis] = {}

    def synopsis(path: Path) -> Synopsis:
        return starts.get(path) or starts.setdefault(path, Synopsis(path, reading.sources))

    for (path, made), count in reading.results.items():
        if isinstance(made, Build):
            with_start = (each for each in made.sources if synopsis(each).starts)
            main = next(with_start, made.sources[0]) if made.sources[1:] else made.sources[0]
        elif isinstance(made, Image) and (boot := _boot_sector(made)):
            main = boot.sources[0]
            if not re.search(_BOOT_SIGN, synopsis(main).text):
                continue
        elif isinstance(made, Image) and (first := _first_on_a_shipped_disk(made)):
            main = first.sources[0]
        else:
            continue
        folder = posixpath.dirname(path)
        has_data = reading.sources.files_in(main.parent, ("",), _NOT_CODE)
        home = reading.files.shipped(folder) if is_in_project(folder) and not has_data else None
        recipe = Recipe(main, made, script, stem(path).lower(), home, None, (*skipped[:count],))
        is_default = not reading.by_default.isdisjoint(ingredients(made))
        yield recipe._replace(is_default=is_default, is_general=bool(reading.subject))


def _boot_sector(image: Image) -> Build | None:
    """Its code may be written after the description of a volume that was formatted."""
    parts = [part for part in reversed(image.parts) if part.start in range(SECTOR)]
    contents = (part.content for part in sorted(parts, key=lambda part: part.start or 0))
    return next((each for each in contents if isinstance(each, Build)), None)


def _first_on_a_shipped_disk(image: Image) -> Build | None:
    """An author may keep the boot sector in an image, and only copy files to that.

    An image that gets only DOS's programs has DOS on it, and they run without it.
    """
    files = (made for name, made in image.files if not name.endswith((".COM", ".EXE")))
    builds = (made for made in files if isinstance(made, Build))
    return next(builds, None) if image.parts and isinstance(image.parts[0].content, Path) else None


def _failure(reading: Reading) -> str:
    """Why the last thing that a script builds cannot be made, unless it is for any source."""
    made: list[Made] = [each for _, result in reading.results for each in ingredients(result)]
    reasons = [each.reason for each in made if isinstance(each, Missing)]
    reasons = reasons or [f"it needs {what}" for what in reading.skipped][:1]
    return "".join(each for each in reasons[-1:] if not re.search(r"there is no \W", each))


def _where(place: Place, script: Path) -> str:
    name = "" if place.script == script else place.script.name
    return f"{name} line {place.line}".strip() if place.line else place.script.name


def _with_run(recipe: Recipe, run: Run | None) -> Recipe:
    return recipe._replace(run=run, home=run.folder or recipe.home) if run else recipe


def _is_object(recipe: Recipe) -> bool:
    return isinstance(recipe.made, Build) and recipe.made.is_object
