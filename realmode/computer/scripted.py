"""Turns what a project's scripts say into what the assembler takes."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING

from asm.program import Diagnostic
from asm.project import listed
from asm.scripts.copying import bytes_of
from asm.scripts.model import Build, Image, Made, Missing
from asm.scripts.recipes import Recipe
from asm.tools import DIALECT_OF
from realmode.computer.building import BuildOptions, Source, assemble_stage, with_own

if TYPE_CHECKING:
    from realmode.computer.disk import Content


def with_options_of(recipe: Recipe, options: BuildOptions) -> BuildOptions:
    """With the files that the script makes for its sources to take in, as with INCBIN."""
    files: dict[Path, bytes] = {}
    unsaved = options.unsaved or {}
    for path, made in recipe.generated.items():
        content = content_of(made) if can_be_had(made) else None
        if isinstance(content, Source):
            content = assemble_stage(options._replace(unsaved={**files, **unsaved}), content).image
        if isinstance(content, bytes):
            files[path] = content
    options = options._replace(unsaved={**files, **unsaved})
    if isinstance(recipe.made, Build):
        return with_own(options, _source_of(recipe.made)._replace(modules=()))
    return options


def _source_of(build: Build) -> Source:
    """Only NASM and FASM are settled by their names. For the others, the text has its say too."""
    first, *modules = build.sources
    dialect = DIALECT_OF.get(build.tool)
    settled = dialect if dialect in ("nasm", "fasm") else None
    return Source(
        first, modules, build.include_dirs, dict(build.defines), settled, build.near_jumps
    )


def can_be_had(made: Made) -> bool:
    if isinstance(made, Image):
        first, *rest = (part.content for part in made.parts) if made.parts else (b"",)
        return all(isinstance(each, bytes) for each in rest) and can_be_had(first)
    return not isinstance(made, Missing)


def content_of(made: Made) -> Content:
    if isinstance(made, Image):  # a text, or a file that was only padded
        first = made.parts[0].content if made.parts else b""
        return bytes_of(made) if isinstance(first, bytes) else content_of(first)
    assert not isinstance(made, Missing)
    return _source_of(made) if isinstance(made, Build) else made


def note_on(recipe: Recipe, options: BuildOptions, is_chosen: bool) -> tuple[Diagnostic, ...]:
    """One line on what was taken, unless that is only the named source, by its own script."""
    is_from_above = not options.project and recipe.folder != recipe.main.parent
    made, skipped = recipe.made, [*recipe.skipped]
    if isinstance(made, Image):
        taken = f"a boot disk of {listed(recipe.sources)}"
        skipped[:0] = [name for name, content in made.files if not can_be_had(content)]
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
