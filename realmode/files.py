"""The host's files: reading no more than is expected, and writing without losing any."""

from __future__ import annotations

import errno
import io
import os
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import Any

import webencodings

from asm.scanner import without_comment
from asm.sources import canonical
from realmode.errors import UsageError

_SOURCE_NAME = re.compile(r"\.(asm|inc|nasm|masm|tasm|a86|s|mac|ash|asi|equ)(\.txt)?$", re.I)
_SOURCE_LINE = re.compile(
    r"\s*([a-z_@.?][\w@.?$]*:?\s+)?[.%]?(mov|int|push|pop|call|ret|jmp|d[bwd]|equ|macro|endm|proc"
    r"|endp|define|endmacro|segment|ends|include|model|org|extrn)(\s|$)",
    re.I,
)
_BYTES_LOOKED_AT = 8192
_ERRORS_OF_A_NAME = (
    errno.ENOENT, errno.EEXIST, errno.ENOTDIR, errno.EISDIR, errno.ENAMETOOLONG, errno.ELOOP,
    errno.EINVAL, errno.EILSEQ, errno.EOVERFLOW,
)  # fmt: skip

Stamp = tuple[int, int]


def stamp_of(path: Path) -> Stamp | None:
    """What changes when a file is saved; None if there is no such file."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size


def read_within(path: Path, largest: int) -> bytes | None:
    """None for a file of more bytes, which is not read to its end: a device may have none."""
    with path.open("rb") as file:
        content = file.read(largest + 1)
    return content if len(content) <= largest else None


def is_host_failure(error: BaseException) -> bool:
    """Whether this computer is at fault, as with a full disk, and not the name of some file."""
    if isinstance(error, OSError):
        return error.errno not in _ERRORS_OF_A_NAME
    return isinstance(error, MemoryError)


def check_outputs(
    outputs: Iterable[Path | None], inputs: Iterable[str | os.PathLike[str] | None] = ()
) -> None:
    """Call before any work. Refuses a path whose writing would lose something, or would fail.

    A file that is redirected to the standard input counts among the `inputs`.
    """
    read = {_identity(Path(each)) for each in inputs if each}
    with suppress(OSError):  # there may be no standard input
        status = os.fstat(0)
        read.add((status.st_dev, status.st_ino))
    written = set[object]()
    for path in filter(None, outputs):
        if _is_a_stream(path):
            continue
        if _is_assembly(path):
            raise UsageError(f"{path} is an assembly source, and would be overwritten")
        if (identity := _identity(path)) in read:
            raise UsageError(f"{path} is read by this command, and would be overwritten")
        if identity in written:
            raise UsageError(f"{path} is named for two outputs")
        written.add(identity)
        _try_writing(path)


def _is_a_stream(path: Path) -> bool:
    return path.exists() and not (path.is_file() or path.is_dir())


def _identity(path: Path) -> object:
    """The same for every name of a file, through links and in any letter case."""
    try:
        status = path.stat()
    except OSError:
        name = str(canonical(path))
        return name.lower() if sys.platform in ("win32", "darwin") else name
    return (status.st_dev, status.st_ino) if status.st_ino else str(canonical(path))


def _is_assembly(path: Path) -> bool:
    """An include may be called anything, so how it starts counts too."""
    if not path.is_file():
        return False
    if _SOURCE_NAME.search(path.name) or _SOURCE_NAME.search(path.resolve().name):
        return True
    with path.open("rb") as stream:
        start, _ = webencodings.decode(stream.read(_BYTES_LOOKED_AT), "utf-8")
    if "\0" in start or start.startswith(("<", "{", '"')):
        return False
    return reads_as_assembly(start.splitlines())


def is_source(path: Path, lines: Iterable[str]) -> bool:
    return bool(_SOURCE_NAME.search(path.name)) or reads_as_assembly(lines)


def reads_as_assembly(lines: Iterable[str]) -> bool:
    """Whether over a quarter of the lines, comments apart, are the commonest statements."""
    code = [line for each in lines if (line := without_comment(each))]
    return 4 * sum(bool(_SOURCE_LINE.match(line)) for line in code) > len(code)


def _try_writing(path: Path) -> None:
    with _naming(path):
        is_folder, has_folder = path.is_dir(), path.resolve().parent.is_dir()
    if is_folder:
        raise _failed_write(path, errno.EISDIR, "it is a folder")
    if not has_folder:
        raise _failed_write(path, errno.ENOENT, f"there is no folder {path.parent}")
    with _naming(path), beside(path) as unfinished:
        if path.exists():
            path.open("ab").close()
        unfinished.touch()


def _failed_write(path: Path, number: int | None, reason: object) -> OSError:
    return OSError(number, f"cannot write the file: {reason}", str(path))


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    """Makes an OSError name this output. One that names another file is left alone."""
    try:
        yield
    except OSError as error:
        if error.filename and Path(error.filename) not in (path, _unfinished(path)):
            raise
        reason = os.strerror(error.errno) if error.errno else error
        raise _failed_write(path, error.errno, reason) from None


def _unfinished(path: Path) -> Path:
    return path.resolve().with_name(f".realmode-{os.getpid()}{path.suffix}")


@contextmanager
def beside(path: Path) -> Iterator[Path]:
    """Yields a hidden name in the same folder, and removes whatever is left under it."""
    unfinished = _unfinished(path)
    try:
        yield unfinished
    finally:
        unfinished.unlink(missing_ok=True)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields where to write, with the same suffix, so that a failure leaves the earlier file as
    it was. A device or a pipe is written to directly."""
    check_outputs([path])
    with _naming(path):
        if _is_a_stream(path):
            yield path
            return
        with beside(path) as unfinished:
            yield unfinished
            unfinished.replace(path.resolve())


def write_whole(path: Path, content: bytes) -> None:
    with replacing(path) as unfinished:
        unfinished.write_bytes(content)


class _OutputFile(io.FileIO):
    def write(self, data: Any, /) -> int:
        try:
            return super().write(data)
        except OSError as error:
            raise _failed_write(Path(self.name), error.errno, error.strerror) from None


def open_output(path: Path) -> io.BufferedWriter:
    """Opens a file that is written bit by bit, such as a trace. A failed write names the file."""
    with _naming(path):
        return io.BufferedWriter(_OutputFile(str(path), "w"))


def unused_names(stem: str, *endings: str) -> list[Path]:
    """STEM-N with each of the endings, for the lowest N at which none of those names is taken."""
    numbered = ([Path(f"{stem}-{number}{each}") for each in endings] for number in count(1))
    return next(paths for paths in numbered if not any(map(os.path.lexists, paths)))
