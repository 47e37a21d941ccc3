"""How a boot disk is put together, as plain data, and the floppy image that this makes."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from asm.program import SECTOR, Assembly, Diagnostic
from realmode.computer import fat12
from realmode.computer.building import (
    Program,
    Source,
    read_file,
    saying,
)
from realmode.computer.stage import Stage, joined
from realmode.errors import LoadError
from realmode.messages import Message

_LARGEST_SIZE = 5760 * SECTOR


Content = Source | Path | bytes  # a path is copied as it is


class Piece(NamedTuple):
    """Bytes at a place of the disk, as `cat` or `dd` writes them. A later piece wins."""

    content: Content
    start: int | None = None  # in bytes; None is right after the piece before
    align: int = 1  # the start is rounded up to a multiple of this
    skip: int = 0  # bytes of the content to leave out
    limit: int | None = None  # the most bytes to take


class File(NamedTuple):
    name: str  # such as "BIN/EDIT.BIN"; one that ends with / is a folder
    content: Content = b""


class Disk(NamedTuple):
    """With files it is FAT12, as its boot sector describes, or else as on any 1.44 MB floppy."""

    pieces: Sequence[Piece]
    files: Sequence[File] = ()
    size: int = 0  # by default, what the boot sector describes, or 1.44 MB
    note: str = ""  # for the user, on how this was arrived at
    through_linux: Sequence[str] = ()  # see `fat12.write`
    formatted: fat12.Volume = fat12.Volume()  # before the pieces are written
    label: str = ""


def build(disk: Disk, assemble: Callable[[Source], Assembly], named: Path) -> Program:
    """What was `named` is the disk's folder, or else its first source.

    Raises LoadError if a source does not build, or the disk has no room.
    """
    copied: list[Path] = []

    def made(content: Content, is_flat: bool) -> tuple[bytes, Stage | None]:
        if isinstance(content, Source):
            stage = Stage.of(content.path, assemble(content._replace(flat=is_flat)))
            return stage.data, stage
        if isinstance(content, Path):
            copied.append(content)
            return read_file(content), None
        return content, None

    stages: list[Stage] = []
    image, end = bytearray(disk.formatted.boot_sector() if disk.files else b""), 0
    for piece in disk.pieces:
        data, stage = made(piece.content, is_flat=True)
        data = data[piece.skip :][: piece.limit]
        start = end if piece.start is None else piece.start
        start += -start % piece.align
        end = start + len(data)
        _check_size(end)
        image += bytes(max(0, start - len(image)))
        image[start:end] = data
        if stage:
            stages.append(stage._replace(start=start - piece.skip, extent=range(start, end)))

    volume = fat12.described_by(image[:SECTOR]) or fat12.Volume()
    size = max(len(image), disk.size or volume.sectors * SECTOR)
    size = max(size, volume.sectors * SECTOR) if disk.files else size
    _check_size(size)
    image += bytes(size - len(image))
    if disk.files:
        files = {
            name: made(content, is_flat=not name.upper().endswith((".COM", ".EXE")))
            for name, content in disk.files
        }
        try:
            contents = {name: files[name][0] for name in files}
            starts = fat12.write(image, volume, contents, disk.through_linux, disk.label)
        except fat12.DiskFullError as error:
            raise _refusal(f"the files do not fit on the disk: {error}") from None
        for name, start in starts.items():
            data, stage = files[name]
            if stage:
                stages.append(stage._replace(start=start, extent=range(start, start + len(data))))
    path, assembly = (stages[0].path, joined(stages)) if stages else (named, None)
    folder = named if os.path.isdir(named) else None
    program = Program(path, bytes(image), True, assembly, folder, "", (*stages,), (*copied,))
    return saying(program, Diagnostic("note", disk.note, None)) if disk.note else program


def _check_size(size: int) -> None:
    if size > _LARGEST_SIZE:
        raise _refusal(f"the disk takes {size:,} bytes, and a floppy has at most {_LARGEST_SIZE:,}")


def _refusal(text: str) -> LoadError:
    return LoadError.of(Message("error", text))
