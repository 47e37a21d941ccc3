"""Builds a program to keep: a COM file, an EXE file or a disk image, and its listing."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from asm.program import Assembly
from realmode.computer import program as programs
from realmode.computer import project_file
from realmode.computer.building import BuildOptions, Program, after
from realmode.errors import LoadError
from realmode.files import check_outputs, write_whole

_SUFFIXES = {"com": ".com", "exe": ".exe", "boot": ".img"}


class Built(NamedTuple):
    program: Program
    assembly: Assembly
    usual_path: Path  # beside the first source
    warnings: list[str]

    def save(self, output: Path | None, listing: Path | None = None) -> list[str]:
        """Returns what there is to say about the program's file."""
        files, said = {}, []
        if listing:
            from asm.listing import listing as listing_of

            files[listing] = listing_of(self.assembly).encode()
        if output:
            files[output] = self.program.image  # last, once all else has worked
            if self.assembly.format == "exe" and output.suffix.lower() == ".com":
                warning = "the source needs the EXE format, which this file now has"
                said.append(f"{output}: warning: {warning}")
            said.append(f"{output}: {len(self.program.image):,} bytes")
        try:
            check_outputs([output, listing], self.program.files)
            for path, content in files.items():
                write_whole(path, content)
        except OSError as error:
            raise LoadError(f"{error.filename}: error: {error.strerror}") from None
        return said


def build(named: Sequence[Path], given: BuildOptions) -> Built:
    """From sources, or from a folder. Raises LoadError."""
    options, notes = project_file.for_build(named[0], given)
    sources = [programs.program_in(each, options) for each in named]
    program = after(notes, lambda: _program(named[0], sources, options))
    assembly = program.assembly
    assert assembly
    warnings = [*map(str, assembly.warnings)]
    is_module = not (assembly.is_whole or program.boots)
    if is_module and (reason := programs.missing_start(sources, options)):
        warnings.insert(0, f"{sources[0]}: warning: {reason}")
    return Built(program, assembly, _usual_path(sources[0], _SUFFIXES[assembly.format]), warnings)


def _program(named: Path, sources: list[Path], options: BuildOptions) -> Program:
    """A source that is named alone is built alone, though it may be part of a disk."""
    first, *rest = sources
    if rest and (disk := programs.read_named_disk(first, options._replace(modules=rest))):
        return disk
    if not (rest or named.is_dir()):
        return programs.read_source(first, options)
    if not rest and (whole := programs.read(named, options, to_call=True)).assembly:
        return whole
    assembly = programs.assemble(sources, options)
    return Program(first, assembly.image, assembly.format == "boot", assembly)


def _usual_path(source: Path, suffix: str) -> Path:
    folder = Path() if source.parent == programs.BUNDLED_FOLDER else source.parent
    return folder / (source.stem + (suffix.upper() if source.suffix.isupper() else suffix))
