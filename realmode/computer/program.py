"""From a name to an image that DOS or the BIOS can load."""

from __future__ import annotations

import os
from collections.abc import Callable, Container, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from asm import scripts
from asm.program import COM_ORIGIN, Assembly, AssemblyError, Diagnostic, printable
from asm.sources import Sources, raise_host_failure
from dos import errors, executable
from realmode.errors import LoadError
from realmode.messages import Message

if TYPE_CHECKING:
    from asm.project import Choice
    from asm.scripts.recipes import Recipe
    from realmode.computer.disk import Disk, Source
    from realmode.computer.disk_plan import Planner
    from realmode.computer.stage import Stage

BUNDLED_FOLDER = Path(__file__).parent.parent / "programs"
CPUS = ("8086", "186", "286", "386")
LARGEST_IMAGE = 4 << 20

_PROGRAM_SUFFIXES = (".com", ".exe")
_DISK_SUFFIXES = (".img", ".ima", ".flp", ".bin")
_MOST_LISTED, _MOST_NAMED = 20, 4
_BOOT_SIGNATURE = b"\x55\xaa"


class BuildOptions(NamedTuple):
    dialect: str | None = None
    include_dirs: Sequence[Path] = ()
    defines: Mapping[str, str] | None = None
    modules: Sequence[Path] = ()  # more sources to link in
    confine_to: Sequence[Path] = ()  # if any, files are found only there and in `include_dirs`
    withheld: Container[str] = ()  # the canonical paths of files that are never found
    unsaved: Mapping[Path, bytes] | None = None  # an editor's text, in place of those files
    strict: bool = False  # refuse what the source's own assembler would
    cpu: str | None = None  # one of CPUS; later instructions are refused, whatever the source says
    project: Path | None = None  # the folder that was named; files are looked for all through it
    recipes: Mapping[Path, Sequence[Recipe]] | None = None  # so that no script is read twice
    flat: bool = False  # a stage of a boot disk


class Program(NamedTuple):
    path: Path
    image: bytes
    boots: bool  # a boot sector or a floppy image, rather than a DOS program
    assembly: Assembly | None
    folder: Path | None = None  # that was named in its place
    lacks_start: str = ""  # for a module, why it cannot be run
    stages: tuple[Stage, ...] = ()  # the sources on a boot disk
    copied: tuple[Path, ...] = ()  # the other files on it
    home: Path | None = None  # where its folder's script starts it, if not beside its source
    tail: str = ""  # the arguments that the script gives it

    def require_start(self) -> None:
        if self.lacks_start:
            raise refusal(self.path, self.lacks_start)

    @property
    def files(self) -> list[Path]:
        """Every file that it was made from."""
        read = self.assembly.files_read if self.assembly else ()
        return [self.path, *map(Path, read), *self.copied]

    @property
    def named(self) -> Path:
        """What to read, to build it again."""
        return self.folder or self.path

    @property
    def default_drive(self) -> Path:
        return Path() if self.path.parent == BUNDLED_FOLDER else self.folder or self.path.parent


class SeveralPrograms(LoadError):
    """Nothing tells which of a folder's programs is meant."""

    def __init__(self, message: Message, programs: Sequence[Path] = ()) -> None:
        super().__init__(message)
        self.messages, self.programs = (message,), programs


def refusal(path: Path, reason: str, *details: str) -> LoadError:
    return LoadError.of(Message("error", reason, str(path), details=details))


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
        wanted = [(path.name + suffix).lower() for suffix in ("", ".asm", *_PROGRAM_SUFFIXES)]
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
    return _choice(folder, options._replace(project=folder)).programs


def _choice(folder: Path, options: BuildOptions) -> Choice:
    from asm import project

    sources = sources_of(options)
    choice = project.programs_in(folder, sources)
    found = choice.programs or sources.files_in(folder, _PROGRAM_SUFFIXES)
    is_settled = not found or any(each.is_disk for each in choice.recipes.values())
    boot = None if is_settled else _planner(options).boot_sector_for(found, folder)
    return choice._replace(programs=[boot] if boot else found)


def program_in(path: Path, options: BuildOptions) -> Path:
    """A folder's one program. A file stands for itself."""
    return _chosen(path, candidates(path, options), options)[0] if os.path.isdir(path) else path


def _chosen(
    folder: Path, found: list[Path], options: BuildOptions
) -> tuple[Path, list[Diagnostic]]:
    from asm.favourite import favourite

    if not found:
        raise refusal(folder, "this folder has no .asm, .com or .exe file to run")
    if len(found) > 1:
        if best := favourite(found, folder, sources_of(options)):
            path, *others = (
                each.relative_to(folder) for each in dict.fromkeys([best.path, *found])
            )
            some = ", ".join(map(str, others[:_MOST_NAMED])) + ", ..." * (len(others) > _MOST_NAMED)
            text = f"of this folder's {len(found)} programs, took {path}: {best.reason}"
            return best.path, [Diagnostic("note", f"{text}. To run another, name it: {some}", None)]
        names = [f"  {printable(str(each))}" for each in found[:_MOST_LISTED]]
        if len(found) > _MOST_LISTED:
            names.append("  ...")
        text = f"this folder has {len(found)} programs, so name one:"
        raise SeveralPrograms(Message("error", text, str(folder), details=(*names,)), found)
    return found[0], []


def programs_using(path: Path, options: BuildOptions) -> list[Path]:
    """The main sources to which an include or a module belongs; none for a program itself."""
    from asm import project

    return project.programs_using(path, sources_of(options))


def missing_start(paths: Sequence[Path], options: BuildOptions, builds: bool = True) -> str:
    """If the sources are only modules, a sentence that says which file needs them."""
    from asm import project

    return printable(project.missing_start([*paths, *options.modules], sources_of(options), builds))


def sources_of(options: BuildOptions) -> Sources:
    return Sources(
        options.include_dirs, options.confine_to, options.unsaved, options.withheld, options.project
    )


def assemble(paths: Sequence[Path], options: BuildOptions) -> Assembly:
    from asm import assembler

    try:
        return assembler.assemble(
            [*paths, *options.modules],
            dialect=options.dialect,
            include_dirs=options.include_dirs,
            defines=options.defines,
            confine_to=options.confine_to,
            withheld=options.withheld,
            unsaved=options.unsaved,
            strict=options.strict,
            cpu=options.cpu,
            project=options.project,
            recipes=options.recipes,
            flat=options.flat,
        )
    except AssemblyError as error:
        raise LoadError.of(*map(Message.of, error.diagnostics)) from None


def read(named: Path, options: BuildOptions, *, to_call: bool = False) -> Program:
    """A file, or a folder's program. A module with no start is taken only `to_call` parts of it."""
    if not os.path.isdir(named):
        recipe, options = _with_recipes(named, options)
        return _read(named, None, recipe, options, to_call)
    options = options._replace(project=named)
    choice = _choice(named, options)
    path, notes = _chosen(named, choice.programs, options)
    if recipe := None if options.modules else choice.recipes.get(path):
        options = options._replace(recipes={path: [recipe]})
    else:
        recipe, options = _with_recipes(path, options)
    doubts = [] if recipe else [Diagnostic("warning", text, None) for text in choice.failures[:1]]
    return _after(notes + doubts, lambda: _read(path, named, recipe, options, to_call))


def read_source(path: Path, options: BuildOptions) -> Program:
    """A source with its modules, but not the disk that it may be a part of."""
    recipe, options = _with_recipes(path, options, may_be_disk=False)
    notes = _note_on(recipe, options, is_chosen=False)
    return _after(notes, lambda: _assembled(path, None, recipe, options))


def recipe_of(path: Path, options: BuildOptions, may_be_disk: bool = True) -> Recipe | None:
    return _with_recipes(path, options, may_be_disk)[0]


def _with_recipes(
    path: Path, options: BuildOptions, may_be_disk: bool = True
) -> tuple[Recipe | None, BuildOptions]:
    """A file that is named by itself is built in the plainest way. Naming modules overrules all."""
    if path.suffix.lower() in _PROGRAM_SUFFIXES + _DISK_SUFFIXES:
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
    if suffix in _PROGRAM_SUFFIXES + _DISK_SUFFIXES:
        image = _read_image(path)
        boots = suffix in _DISK_SUFFIXES and (suffix != ".bin" or image[510:512] == _BOOT_SIGNATURE)
        return Program(path, image, boots, None, folder)
    if options.modules and (whole := read_named_disk(path, options)):
        return whole
    notes = _note_on(recipe, options, is_chosen=folder is not None)
    if recipe and recipe.is_disk:
        return _after(notes, lambda: _scripted_disk(recipe, options, folder or path))
    return _after(notes, lambda: _from_source(path, folder, recipe, options, to_call))


def _from_source(
    path: Path, folder: Path | None, recipe: Recipe | None, options: BuildOptions, to_call: bool
) -> Program:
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
    is_whole_disk = recipe and recipe.run and not recipe.skipped  # the script boots it as it is
    if program.boots and not (options.modules or is_whole_disk):
        planner = _planner(_with_options_of(recipe, options))
        disk = planner.around(path, folder)
        return _built(disk, planner.assemble, folder or path) if disk else program
    if _is_misplaced_by_dos(assembly):
        planner = _planner(_with_options_of(recipe, options))
        return _as_a_stage(program, planner, may_boot=not (to_call or options.modules))
    return program


def _assembled(
    path: Path, folder: Path | None, recipe: Recipe | None, options: BuildOptions
) -> Program:
    paths = [path if each == recipe.main else each for each in recipe.linked] if recipe else [path]
    assembly = assemble(paths, _with_options_of(recipe, options))
    if recipe and (made := {str(each) for each in recipe.generated}):
        made -= {span.location.file for span in assembly.spans}  # They are on no disk to look at.
        assembly = assembly._replace(sources=(*(s for s in assembly.sources if s[0] not in made),))
    reason = "" if assembly.is_whole or paths[1:] else missing_start(paths, options)
    program = Program(path, assembly.image, assembly.format == "boot", assembly, folder, reason)
    if recipe and options.project:
        return program._replace(home=recipe.home, tail=recipe.run.tail if recipe.run else "")
    return program


def _with_options_of(recipe: Recipe | None, options: BuildOptions) -> BuildOptions:
    if recipe is None:
        return options
    from realmode.computer import disk, scripted

    def image_of(source: Source, files: Mapping[Path, bytes]) -> bytes:
        return _assemble_stage(options._replace(unsaved={**files, **unsaved}), source).image

    unsaved = options.unsaved or {}
    options = options._replace(unsaved={**scripted.generated_files(recipe, image_of), **unsaved})
    if isinstance(whole := scripted.whole_of(recipe), disk.Source):
        return _with_own(options, whole._replace(modules=()))
    return options


def _scripted_disk(recipe: Recipe, options: BuildOptions, named: Path) -> Program:
    from realmode.computer import disk, scripted

    whole = scripted.whole_of(recipe)
    assert isinstance(whole, disk.Disk)
    return read_disk(whole, _with_options_of(recipe, options), named)


def _note_on(recipe: Recipe | None, options: BuildOptions, is_chosen: bool) -> Sequence[Diagnostic]:
    if recipe is None:
        return ()
    from realmode.computer import scripted

    is_from_above = not options.project and recipe.folder != recipe.main.parent
    return scripted.note_on(recipe, is_chosen, is_from_above)


def _after(notes: Sequence[Diagnostic], build: Callable[[], Program]) -> Program:
    """The notes come before the build's own warnings, or before its errors."""
    try:
        return _saying(build(), *notes)
    except LoadError as error:
        raise LoadError.of(*map(Message.of, notes), *error.messages) if notes else error from None


def read_named_disk(first: Path, options: BuildOptions) -> Program | None:
    """The disk, if the first source is a boot sector and the modules are its stages."""
    planner = _planner(options)
    disk = planner.named(first, options.modules)
    return _built(disk, planner.assemble, first) if disk else None


def read_disk(disk: Disk, options: BuildOptions, named: Path) -> Program:
    """Builds a boot disk. What was `named` is its folder, or else its first source."""
    return _built(disk, partial(_assemble_stage, options), named)


def _is_misplaced_by_dos(assembly: Assembly) -> bool:
    """Whether it would miss its own data at 100h. Some add that to each address by hand."""
    if assembly.format != "com" or assembly.origin == COM_ORIGIN or not assembly.addresses:
        return False
    return all(field.value != field.near[1] for field in assembly.addresses)


def _as_a_stage(program: Program, planner: Planner, may_boot: bool) -> Program:
    """A flat source whose addresses do not count from 100h would go wrong under DOS."""
    if disk := may_boot and planner.holding(program.path):
        return _built(disk, planner.assemble, program.path)
    return _saying(program, Diagnostic("warning", planner.why_not_for_dos(program.path), None))


def _planner(options: BuildOptions) -> Planner:
    from realmode.computer.disk_plan import Planner

    return Planner(sources_of(options), partial(_assemble_stage, options))


def _assemble_stage(options: BuildOptions, source: Source) -> Assembly:
    return assemble([source.path], _with_own(options, source))


def _with_own(options: BuildOptions, source: Source) -> BuildOptions:
    """What the user gave wins."""
    return options._replace(
        modules=source.modules,
        include_dirs=[*options.include_dirs, *source.include_dirs],
        defines={**(source.defines or {}), **(options.defines or {})},
        dialect=options.dialect or source.dialect,
        flat=source.flat,
    )


def _built(disk: Disk, assemble: Callable[[Source], Assembly], named: Path) -> Program:
    from realmode.computer.disk import build
    from realmode.computer.stage import joined

    image, stages, copied = build(disk, assemble, _read_file)
    path, assembly = (stages[0].path, joined(stages)) if stages else (named, None)
    folder = named if os.path.isdir(named) else None
    program = Program(path, image, True, assembly, folder, stages=stages, copied=copied)
    return _saying(program, Diagnostic("note", disk.note, None)) if disk.note else program


def _saying(program: Program, *first: Diagnostic) -> Program:
    if not (first and (assembly := program.assembly)):
        return program
    return program._replace(assembly=assembly._replace(warnings=(*first, *assembly.warnings)))


def _read_image(path: Path) -> bytes:
    if image := _read_file(path):
        return image
    raise refusal(path, "the file is empty")


def _read_file(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            image = file.read(LARGEST_IMAGE + 1)
    except OSError as error:
        raise_host_failure(error)
        raise refusal(path, f"cannot read the file: {error.strerror}") from None
    if len(image) > LARGEST_IMAGE:
        raise refusal(path, f"the file is larger than {LARGEST_IMAGE >> 20} MiB")
    return image
