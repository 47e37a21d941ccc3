"""The options of a build, the program that comes of it, and the steps that all builds share."""

from __future__ import annotations

from collections.abc import Callable, Container, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from asm.program import Assembly, AssemblyError, Diagnostic
from asm.sources import Sources, raise_host_failure
from realmode.errors import LoadError
from realmode.messages import Message

if TYPE_CHECKING:
    from asm.scripts.recipes import Recipe
    from realmode.computer.stage import Stage

BUNDLED_FOLDER = Path(__file__).parent.parent / "programs"
CPUS = ("8086", "186", "286", "386")
LARGEST_IMAGE = 4 << 20
PROGRAM_SUFFIXES = (".com", ".exe")
DISK_SUFFIXES = (".img", ".ima", ".flp", ".bin")
BINARY_SUFFIXES = PROGRAM_SUFFIXES + DISK_SUFFIXES


class BuildOptions(NamedTuple):
    dialect: str | None = None
    include_dirs: Sequence[Path] = ()
    defines: Mapping[str, str] | None = None
    modules: Sequence[Path] = ()  # more sources to link in
    confine_to: Sequence[Path] = ()  # if any, files are found only there and in `include_dirs`
    withheld: Container[str] = ()  # the canonical paths of files that are never found
    unsaved: Mapping[Path, bytes] | None = None  # an editor's text, in place of those files
    strict: bool | None = None  # refuse what the source's own assembler would; None if not said
    cpu: str | None = None  # one of CPUS; later instructions are refused, whatever the source says
    project: Path | None = None  # the folder that was named; files are looked for all through it
    recipes: Mapping[Path, Sequence[Recipe]] | None = None  # so that no script is read twice
    near_jumps: bool = False  # NASM's -O0
    flat: bool = False  # a stage of a boot disk


class Source(NamedTuple):
    """Something to assemble, with the options that are its own."""

    path: Path
    modules: Sequence[Path] = ()
    include_dirs: Sequence[Path] = ()
    defines: Mapping[str, str] | None = None
    dialect: str | None = None
    near_jumps: bool = False
    flat: bool = False  # only its bytes, from its own ORG on


class Qemu(NamedTuple):
    """How its author booted a disk there."""

    file: Path  # that says so
    as_hard_disk: bool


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
    folder_name: str = ""  # that its paths start with, since its author ran it from elsewhere
    tail: str = ""  # the arguments that the script gives it
    before: tuple[Program, ...] = ()  # those that the script runs first
    qemu: Qemu | None = None
    notes: tuple[Diagnostic, ...] = ()  # where no assembly holds them

    @property
    def warnings(self) -> tuple[Diagnostic, ...]:
        return self.assembly.warnings if self.assembly else self.notes

    def require_start(self) -> None:
        if self.lacks_start:
            raise refusal(self.path, self.lacks_start)

    @property
    def files(self) -> list[Path]:
        """Every file that it was made from."""
        read = self.assembly.files_read if self.assembly else ()
        earlier = (file for each in self.before for file in each.files)
        return [self.path, *map(Path, read), *self.copied, *earlier]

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
            strict=bool(options.strict),
            cpu=options.cpu,
            project=options.project,
            recipes=options.recipes,
            near_jumps=options.near_jumps,
            flat=options.flat,
        )
    except AssemblyError as error:
        raise LoadError.of(*map(Message.of, error.diagnostics)) from None


def assemble_stage(options: BuildOptions, source: Source) -> Assembly:
    return assemble([source.path], with_own(options, source))


def with_own(options: BuildOptions, source: Source) -> BuildOptions:
    """What the user gave wins."""
    return options._replace(
        modules=source.modules,
        include_dirs=[*options.include_dirs, *source.include_dirs],
        defines={**(source.defines or {}), **(options.defines or {})},
        dialect=options.dialect or source.dialect,
        near_jumps=source.near_jumps or options.near_jumps,
        flat=source.flat,
    )


def after(notes: Sequence[Diagnostic], build: Callable[[], Program]) -> Program:
    """The notes come before the build's own warnings, or before its errors."""
    try:
        return saying(build(), *notes)
    except LoadError as error:
        raise LoadError.of(*map(Message.of, notes), *error.messages) if notes else error from None


def saying(program: Program, *first: Diagnostic) -> Program:
    if not (assembly := program.assembly):
        return program._replace(notes=(*first, *program.notes))
    return program._replace(assembly=assembly._replace(warnings=(*first, *assembly.warnings)))


def read_file(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            image = file.read(LARGEST_IMAGE + 1)
    except OSError as error:
        raise_host_failure(error)
        raise refusal(path, f"cannot read the file: {error.strerror}") from None
    if len(image) > LARGEST_IMAGE:
        raise refusal(path, f"the file is larger than {LARGEST_IMAGE >> 20} MiB")
    return image
