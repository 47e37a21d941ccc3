"""Turns what a project's scripts say of a boot disk into what the disk's builder takes."""

from __future__ import annotations

from functools import partial
from pathlib import Path

from asm.project import listed
from asm.scripts.model import Image
from asm.scripts.recipes import Recipe
from realmode.computer import disk, fat12, shipped
from realmode.computer.building import DISK_SUFFIXES, BuildOptions, Program, assemble_stage
from realmode.computer.disk import Disk, File, Piece
from realmode.computer.disk_plan import Planner
from realmode.computer.scripted import can_be_had, content_of

_OTHER_FLOPPIES = (360 << 10, 720 << 10, 1200 << 10, 2880 << 10)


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
    lacking = {name for name, made in recipe.made.files if not can_be_had(made)}
    left = shipped.named(recipe.output, DISK_SUFFIXES, options) if lacking else None
    return left, [File(*each) for each in shipped.files_on(left).items() if each[0] in lacking]


def _as_listed(path: str) -> tuple[bytes, ...]:
    return tuple(map(fat12.short_name, path.split("/")))


def _disk_of(image: Image) -> Disk:
    """An empty part matters only to one that follows right after it."""
    following = (*(part.start is None for part in image.parts[1:]), False)
    pieces = [
        Piece(content_of(part.content), *part[1:])
        for part, is_followed in zip(image.parts, following, strict=True)
        if part.content != b"" or is_followed
    ]
    files = [File(name, content_of(made)) for name, made in image.files if can_be_had(made)]
    sizes = [part.start for part in image.parts if part.content == b""]
    size = next((each for each in _OTHER_FLOPPIES if each in sizes), 0)
    volume = fat12.formatted(dict(image.layout))
    return Disk(pieces, files, size, "", image.through_linux, volume, image.label)
