"""Turns what a project's scripts say into what the assembler and the disk's builder take."""

from __future__ import annotations

import os
from functools import partial
from pathlib import Path

from asm.program import Diagnostic
from asm.project import listed
from asm.scripts.copying import bytes_of
from asm.scripts.model import Build, Image, Made, Missing
from asm.scripts.recipes import Recipe
from asm.tools import DIALECT_OF
from realmode.computer import disk, fat12, shipped
from realmode.computer.building import (
    DISK_SUFFIXES,
    BuildOptions,
    Program,
    Source,
    assemble_stage,
    with_own,
)
from realmode.computer.disk import Content, Disk, File, Piece
from realmode.computer.disk_plan import Planner

_OTHER_FLOPPIES = (360 << 10, 720 << 10, 1200 << 10, 2880 << 10)


def with_options_of(recipe: Recipe, options: BuildOptions) -> BuildOptions:
    """With the files that the script makes for its sources to take in, as with INCBIN."""
    files: dict[Path, bytes] = {}
    unsaved = options.unsaved or {}
    for path, made in recipe.generated.items():
        content = _content(made) if _can_be_had(made) else None
        if isinstance(content, Source):
            content = assemble_stage(options._replace(unsaved={**files, **unsaved}), content).image
        if isinstance(content, bytes):
            files[path] = content
    options = options._replace(unsaved={**files, **unsaved})
    if isinstance(recipe.made, Build):
        return with_own(options, _source_of(recipe.made)._replace(modules=()))
    return options


def read_disk_of(recipe: Recipe, options: BuildOptions, named: Path) -> Program:
    assert isinstance(recipe.made, Image)
    whole = _disk_of(recipe.made)
    left, kept = _files_left(recipe, whole, options)
    if left and kept:
        names = listed(Path(each.name) for each in kept)
        note = f"the disk also has {names} from {left.name}"
        whole = whole._replace(files=[*whole.files, *kept], note=note)
    program = disk.build(whole, partial(assemble_stage, options), named)
    if recipe.size == len(program.stages) == 1 and not whole.files:
        return Planner(options).completed(program)
    return program


def _files_left(
    recipe: Recipe, whole: Disk, options: BuildOptions
) -> tuple[Path | None, list[File]]:
    """A script that copies to an image keeps what is on it. Its last image has what we lack."""
    assert isinstance(recipe.made, Image)
    first = whole.pieces[0].content if whole.pieces and whole.files else None
    if isinstance(first, Path):
        own = {_as_listed(each.name) for each in whole.files}
        files = shipped.files_on(first).items()
        return first, [File(*each) for each in files if _as_listed(each[0]) not in own]
    lacking = {name for name, made in recipe.made.files if not _can_be_had(made)}
    left = shipped.named(recipe.output, DISK_SUFFIXES, options) if lacking else None
    return left, [File(*each) for each in shipped.files_on(left).items() if each[0] in lacking]


def _as_listed(path: str) -> tuple[bytes, ...]:
    return tuple(map(fat12.short_name, path.split("/")))


def _source_of(build: Build) -> Source:
    """Only NASM and FASM are settled by their names. For the others, the text has its say too."""
    first, *modules = build.sources
    dialect = DIALECT_OF.get(build.tool)
    settled = dialect if dialect in ("nasm", "fasm") else None
    return Source(
        first, modules, build.include_dirs, dict(build.defines), settled, build.near_jumps
    )


def _disk_of(image: Image) -> Disk:
    """An empty part matters only to one that follows right after it."""
    following = (*(part.start is None for part in image.parts[1:]), False)
    pieces = [
        Piece(_content(part.content), *part[1:])
        for part, is_followed in zip(image.parts, following, strict=True)
        if part.content != b"" or is_followed
    ]
    files = [File(name, _content(made)) for name, made in image.files if _can_be_had(made)]
    sizes = [part.start for part in image.parts if part.content == b""]
    size = next((each for each in _OTHER_FLOPPIES if each in sizes), 0)
    volume = fat12.formatted(dict(image.layout))
    return Disk(pieces, files, size, "", image.through_linux, volume, image.label)


def _can_be_had(made: Made) -> bool:
    if isinstance(made, Image):
        first, *rest = (part.content for part in made.parts) if made.parts else (b"",)
        return all(isinstance(each, bytes) for each in rest) and _can_be_had(first)
    return not isinstance(made, Missing)


def _content(made: Made) -> Content:
    if isinstance(made, Image):  # a text, or a file that was only padded
        first = made.parts[0].content if made.parts else b""
        return bytes_of(made) if isinstance(first, bytes) else _content(first)
    assert not isinstance(made, Missing)
    return _source_of(made) if isinstance(made, Build) else made


def note_on(recipe: Recipe, options: BuildOptions, is_chosen: bool) -> tuple[Diagnostic, ...]:
    """One line on what was taken, unless that is only the named source, by its own script."""
    is_from_above = not options.project and recipe.folder != recipe.main.parent
    made, skipped = recipe.made, [*recipe.skipped]
    if isinstance(made, Image):
        taken = f"a boot disk of {listed(recipe.sources)}"
        skipped[:0] = [name for name, content in made.files if not _can_be_had(content)]
    else:
        folders = (os.path.relpath(each, recipe.script.parent) for each in made.include_dirs)
        switches = [f"-I {each}" for each in folders if each != "."]
        switches += [f"-D {name}={value}".removesuffix("=") for name, value in made.defines]
        switches += ["-O0"] if made.near_jumps else []
        if not (is_chosen or is_from_above or switches or made.sources[1:] or made.generated):
            return ()
        taken = listed(made.sources) + (f", for {made.tool.upper()}" if made.tool else "")
        taken += f", with {' '.join(switches)}" if switches else ""
        if is_chosen and recipe.run and recipe.run.tail:
            taken += f", and the arguments {recipe.run.tail}"
    script = os.path.relpath(recipe.script, recipe.main.parent)
    text = f"took from {script if is_from_above else recipe.script.name}: {taken}"
    if skipped:
        text += f". Not followed: {listed(skipped)}"
    gaps = [Diagnostic("warning", recipe.gap, None)] if recipe.gap else []
    return (Diagnostic("note", text, None), *gaps)
