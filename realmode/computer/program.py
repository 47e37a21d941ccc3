"""From a name to an image that DOS or the BIOS can load."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from asm import scripts
from asm.program import BOOT_SIGNATURE, COM_ORIGIN, Assembly, Diagnostic, printable
from dos import errors, executable
from realmode.computer.building import (
    BUNDLED_FOLDER,
    CPUS,
    DISK_SUFFIXES,
    PROGRAM_SUFFIXES,
    BuildOptions,
    Program,
    SeveralPrograms,
    after,
    assemble,
    read_file,
    refusal,
    saying,
    sources_of,
)
from realmode.errors import LoadError

if TYPE_CHECKING:
    from asm.scripts.recipes import Recipe

__all__ = [
    "BUNDLED_FOLDER", "CPUS", "BuildOptions", "Program", "SeveralPrograms", "assemble", "refusal",
    "sources_of",
]  # fmt: skip


def check_loadable(program: Program) -> None:
    """Refuses an EXE file whose header makes no sense."""
    try:
        executable.Executable(program.image, program.path.name)
    except errors.LoadError as error:
        raise refusal(program.path, str(error)) from None


def bundled() -> dict[str, Path]:
    return {path.stem.upper(): path for path in sorted(BUNDLED_FOLDER.glob("*.asm"))}


def find(name: str | Path) -> Path:
    """The file of that name, or the one that DOS would mean; or a folder, or a bundled program."""
    path = Path(name)
    try:
        if path.is_file() or not path.name:
            return path
        wanted = [(path.name + suffix).lower() for suffix in ("", ".asm", *PROGRAM_SUFFIXES)]
        beside = {each.name.lower(): each for each in sorted(path.parent.iterdir(), reverse=True)}
        for each in wanted:
            if each in beside and beside[each].is_file():
                return beside[each]
    except (OSError, ValueError):
        return path
    is_bare = str(name) == path.name and path.suffix.lower() in ("", ".asm")
    ours = bundled().get(path.stem.upper()) if is_bare else None
    return ours if ours and not (path.is_dir() and candidates(path, BuildOptions())) else path


def candidates(folder: Path, options: BuildOptions) -> list[Path]:
    """What could be a folder's program: its sources, or else its COM and EXE files."""
    from realmode.computer.folder import choice_in

    return choice_in(folder, options._replace(project=folder)).programs


def program_in(path: Path, options: BuildOptions) -> Path:
    """A folder's one program. A file stands for itself."""
    if not os.path.isdir(path):
        return path
    from realmode.computer.folder import chosen

    return chosen(path, candidates(path, options), options._replace(project=path))[0]


def missing_start(paths: Sequence[Path], options: BuildOptions, builds: bool = True) -> str:
    """If the sources are only modules, a sentence that says which file needs them."""
    from asm import project

    return printable(project.missing_start([*paths, *options.modules], sources_of(options), builds))


def read(named: Path, options: BuildOptions, *, to_call: bool = False) -> Program:
    """A file, or a folder's program. A module with no start is taken only `to_call` parts of it."""
    if not os.path.isdir(named):
        recipe, options = _with_recipes(named, options)
        return _read(named, None, recipe, options, to_call)
    from realmode.computer.folder import choice_in, chosen

    options = options._replace(project=named)
    choice = choice_in(named, options)
    path, notes = chosen(named, choice.programs, options)
    if recipe := None if options.modules else choice.recipes.get(path):
        options = options._replace(recipes={path: [recipe]})
    else:
        recipe, options = _with_recipes(path, options)
    doubts = [] if recipe else [Diagnostic("warning", text, None) for text in choice.failures[:1]]
    try:
        program = after(notes + doubts, lambda: _read(path, named, recipe, options, to_call))
    except LoadError:
        from realmode.computer import shipped

        if left := not to_call and shipped.for_lack_of_parts(path, recipe, options):
            return saying(left, *notes)
        raise
    if to_call or program.boots:
        return program
    if recipe:
        program = _with_those_before(program, recipe, [*choice.recipes.values()], options)
    return _cut_as_by_dosbox(program)


def _cut_as_by_dosbox(program: Program) -> Program:
    """Its author may never have noticed that a COM file is too big."""
    most = executable.LARGEST_COM
    if len(program.image) <= most or program.image.startswith(executable.EXE_SIGNATURES):
        return program
    text = f"DOS would refuse this as too big. As in DOSBox, only {most:,} bytes of it are loaded"
    return saying(program._replace(image=program.image[:most]), Diagnostic("warning", text, None))


def _with_those_before(
    program: Program, recipe: Recipe, others: Sequence[Recipe], options: BuildOptions
) -> Program:
    """A batch file may first run a title screen, or a driver that stays resident."""
    names = recipe.run.after if recipe.run and not recipe.run.tail else ()
    earlier = [each for name in names for each in others if each.output == name]
    if not (recipe.run and earlier):
        return program
    from asm.project import listed

    before = (_read(each.main, program.folder, each, options, False) for each in earlier)
    text = f"as in {recipe.run.place.script.name}, it runs after {listed(e.main for e in earlier)}"
    return saying(program._replace(before=(*before,)), Diagnostic("note", text, None))


def read_source(path: Path, options: BuildOptions) -> Program:
    """A source with its modules, but not the disk that it may be a part of."""
    recipe, options = _with_recipes(path, options, may_be_disk=False)
    return _following(recipe, options, partial(_assembled, path, None, recipe), is_chosen=False)


def recipe_of(path: Path, options: BuildOptions, may_be_disk: bool = True) -> Recipe | None:
    return _with_recipes(path, options, may_be_disk)[0]


def _with_recipes(
    path: Path, options: BuildOptions, may_be_disk: bool = True
) -> tuple[Recipe | None, BuildOptions]:
    """A file that is named by itself is built in the plainest way. Naming modules overrules all."""
    if path.suffix.lower() in PROGRAM_SUFFIXES + DISK_SUFFIXES:
        return None, options
    recipes = scripts.recipes_for(path, sources_of(options))
    if options.modules:  # Nothing is said of the script then, so it must be the source's own.
        own = [each for each in recipes if options.project or each.folder == path.parent]
        return None, options._replace(recipes={path: own})
    options = options._replace(recipes={path: recipes})
    recipes = [each for each in recipes if may_be_disk or not each.is_disk]
    if options.project:
        return next(iter(recipes), None), options
    same = (each for each in recipes if each.sources == recipes[0].sources)
    return min(same, key=lambda each: each.has_symbols, default=None), options


def _read(
    path: Path, folder: Path | None, recipe: Recipe | None, options: BuildOptions, to_call: bool
) -> Program:
    suffix = path.suffix.lower()
    if suffix in PROGRAM_SUFFIXES + DISK_SUFFIXES:
        image = _read_image(path)
        boots = suffix in DISK_SUFFIXES and (suffix != ".bin" or image[510:512] == BOOT_SIGNATURE)
        return Program(path, image, boots, None, folder)
    build = partial(_from_source, path, folder, recipe, to_call)
    program = read_named_disk(path, options) if options.modules else None
    program = program or _following(recipe, options, build, is_chosen=folder is not None)
    if program.boots:
        from realmode.computer.booting import with_authors_qemu

        return with_authors_qemu(program, recipe, sources_of(options))
    return program


def _following(
    recipe: Recipe | None,
    options: BuildOptions,
    build: Callable[[BuildOptions], Program],
    is_chosen: bool,
) -> Program:
    """Builds with what a script adds to the options, and says what that is."""
    if recipe is None:
        return build(options)
    from realmode.computer import scripted

    notes = scripted.note_on(recipe, options, is_chosen)
    return after(notes, lambda: build(scripted.with_options_of(recipe, options)))


def _from_source(
    path: Path, folder: Path | None, recipe: Recipe | None, to_call: bool, options: BuildOptions
) -> Program:
    if recipe and recipe.is_disk:
        from realmode.computer.scripted_disk import read_disk_of

        return read_disk_of(recipe, options, folder or path)
    try:
        program = _assembled(path, folder, recipe, options)
    except LoadError as error:
        is_about_lines = any(each.location for each in error.messages)
        if (
            is_about_lines
            and not (to_call or (recipe and recipe.linked[1:]))
            and (reason := missing_start([path], options, builds=False))
        ):
            raise refusal(path, reason) from None
        raise
    assembly = program.assembly
    assert assembly
    if not to_call:
        program.require_start()
    # A script may boot it as it is.
    is_whole_disk = recipe and recipe.run and not (recipe.skipped or recipe.gap)
    if program.boots and not (options.modules or is_whole_disk):
        from realmode.computer.disk_plan import Planner

        return Planner(options).read_around(program, recipe.gap if recipe else "", to_call)
    if _is_misplaced_by_dos(assembly):
        from realmode.computer.disk_plan import Planner

        return Planner(options).read_as_a_stage(program, may_boot=not (to_call or options.modules))
    return program


def _assembled(
    path: Path, folder: Path | None, recipe: Recipe | None, options: BuildOptions
) -> Program:
    paths = [path if each == recipe.main else each for each in recipe.linked] if recipe else [path]
    assembly = assemble(paths, options)
    if recipe and (made := {str(each) for each in recipe.generated}):
        made -= {span.location.file for span in assembly.spans}  # They are on no disk to look at.
        assembly = assembly._replace(sources=(*(s for s in assembly.sources if s[0] not in made),))
    reason = "" if assembly.is_whole or paths[1:] else missing_start(paths, options)
    program = Program(path, assembly.image, assembly.format == "boot", assembly, folder, reason)
    if recipe and options.project:
        program = program._replace(home=recipe.home, tail=recipe.run.tail if recipe.run else "")
    if folder and not (program.home or program.boots):
        from realmode.computer.data_files import started_by_its_files

        return started_by_its_files(program, folder, sources_of(options))
    return program


def read_named_disk(first: Path, options: BuildOptions) -> Program | None:
    """The disk, if the first source is a boot sector and the modules are its stages."""
    from realmode.computer.disk_plan import Planner

    return Planner(options).read_named(first, options.modules)


def _is_misplaced_by_dos(assembly: Assembly) -> bool:
    """Whether it would miss its own data at 100h. Some add that to each address by hand."""
    if assembly.format != "com" or assembly.origin == COM_ORIGIN or not assembly.addresses:
        return False
    return all(field.value != field.near[1] for field in assembly.addresses)


def _read_image(path: Path) -> bytes:
    if image := read_file(path):
        return image
    raise refusal(path, "the file is empty")
