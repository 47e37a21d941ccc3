"""What an author built and left in a project, for the parts that no edit could make buildable here.

A source that merely has errors is never replaced by its last build.
"""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from asm import project
from asm.program import BOOT_SIGNATURE, SECTOR, Diagnostic
from asm.synopsis import Synopsis
from realmode.computer import fat12
from realmode.computer.building import (
    DISK_SUFFIXES,
    LARGEST_IMAGE,
    PROGRAM_SUFFIXES,
    BuildOptions,
    Program,
    read_file,
    saying,
    sources_of,
)

if TYPE_CHECKING:
    from asm.scripts.recipes import Recipe

_MOST_IMAGES = 32


def for_lack_of_parts(main: Path, recipe: Recipe | None, options: BuildOptions) -> Program | None:
    """For a program that needs an object file with no source, or what a host's tool makes."""
    sources, folder = sources_of(options), options.project
    assert folder
    reasons = [f"{path.name} cannot be made" for path in recipe.lacking] if recipe else []
    if needs := Synopsis(main, sources).needs:
        owners = project.modules_defining(needs, [main], sources)
        lacking = (key for key in sorted(needs) if not owners[key])
        objects = filter(None, (project.object_defining(key, main, sources) for key in lacking))
        reasons += [f"{each.name} has no source" for each in objects]
    suffixes = DISK_SUFFIXES if recipe and recipe.is_disk else PROGRAM_SUFFIXES
    left = named(recipe.output if recipe else main.stem, suffixes, options) if reasons else None
    return in_place_of_sources(left, reasons[0], folder) if left else None


def in_place_of_sources(left: Path, reason: str, folder: Path) -> Program:
    program = Program(left, read_file(left), left.suffix.lower() in DISK_SUFFIXES, None, folder)
    text = f"{reason}, so this is the author's own {left.name}. Changes to the sources do not show"
    return saying(program, Diagnostic("warning", text, None))


def named(stem: str, suffixes: Iterable[str], options: BuildOptions) -> Path | None:
    sources, folder = sources_of(options), options.project
    names = (each + suffix for each in (stem, f"{stem[:6]}~1") for suffix in suffixes)
    found = (sources.anywhere([name], folder) for name in names if folder)
    return next(filter(None, found), None)


def image_with(boot_sector: bytes, options: BuildOptions) -> Path | None:
    """The highest image in the project that boots, starts so, and has more than one sector."""
    sources = sources_of(options)
    levels = sources.levels(options.project) if options.project else ()
    files = [f for level in levels for each in level for f in sources.files_in(each, DISK_SUFFIXES)]
    images = [each for each in files if SECTOR < each.stat().st_size <= LARGEST_IMAGE]
    for path in images[:_MOST_IMAGES]:
        image = read_file(path)
        boots = image[:SECTOR].endswith(BOOT_SIGNATURE)
        if boots and image.startswith(boot_sector[:SECTOR]) and any(image[SECTOR:]):
            return path
    return None


def files_on(image: Path | None) -> dict[str, bytes]:
    return fat12.read(read_file(image)) if image else {}
