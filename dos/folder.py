"""The host folder behind drive C:. No other module of DOS touches the host's files.

A path here is host names joined by slashes, and "" is the folder itself. Each call checks its
path anew and keeps nothing open, so whatever a program wrote is on disk when its call returns.
"""

import errno
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from dos import names
from dos.errors import ACCESS_DENIED, DISK_FULL, FILE_NOT_FOUND, DosError

READ_ONLY, HIDDEN, SYSTEM, LABEL, DIRECTORY, ARCHIVE = (1 << bit for bit in range(6))
_ERRORS = {errno.ENOENT: FILE_NOT_FOUND, errno.ENOSPC: DISK_FULL, errno.EDQUOT: DISK_FULL}
_HOST_FAILURES = errno.EMFILE, errno.ENFILE, errno.ENOMEM, errno.EIO
_EARLIEST, _LATEST = datetime(1980, 1, 1), datetime(2107, 12, 31)
_BINARY = getattr(os, "O_BINARY", 0)


class DirectoryEntry(NamedTuple):
    attributes: int
    size: int
    stamp: int  # the date over the time, packed as in a directory

    @property
    def is_directory(self) -> bool:
        return bool(self.attributes & DIRECTORY)


def join(parent: str, name: str) -> str:
    return f"{parent}/{name}" if parent else name


def split(path: str) -> tuple[str, str]:
    parent, _, name = path.rpartition("/")
    return parent, name


def is_within(path: str, directory: str) -> bool:
    return path == directory or path.startswith(directory + "/")


def steps_down(root: Path, file: Path) -> tuple[str, ...] | None:
    """The directories between a host folder and a file below it, however the two are spelt."""
    folder = file.parent.resolve()
    for above in folder, *folder.parents:
        with suppress(OSError):
            if above.samefile(root):
                return folder.relative_to(above).parts
    return None


def to_stamp(moment: datetime) -> int:
    year, month, day, hour, minute, second = min(max(moment, _EARLIEST), _LATEST).timetuple()[:6]
    return year - 1980 << 25 | month << 21 | day << 16 | hour << 11 | minute << 5 | second // 2


def from_stamp(stamp: int) -> tuple[int, int, int, int, int, int]:
    date = (stamp >> 25) + 1980, stamp >> 21 & 15, stamp >> 16 & 31
    return *date, stamp >> 11 & 31, stamp >> 5 & 63, (stamp & 31) * 2


class Folder:
    """If it is `strict`, a failure of the host itself ends the run, and is not the program's."""

    def __init__(self, root: Path, strict: bool = False) -> None:
        self._root = os.path.realpath(root)
        self._strict = strict

    def host_path(self, path: str) -> str:
        """The one gate: a path must stay inside, by its spelling and after every link."""
        parts = path.split("/") if path else []
        if not all(map(_is_plain_name, parts)):
            raise DosError(ACCESS_DENIED)
        place = self._root
        for part in parts:
            place = os.path.join(place, part)
            may_lead_away = os.name == "nt" or os.path.islink(place)  # a junction is no link
            if may_lead_away and not Path(os.path.realpath(place)).is_relative_to(self._root):
                raise DosError(ACCESS_DENIED)
        return place

    @contextmanager
    def _at(self, path: str) -> Iterator[str]:
        try:
            yield self.host_path(path)
        except OSError as error:
            if self._strict and error.errno in _HOST_FAILURES:
                raise
            raise DosError(_ERRORS.get(error.errno or 0, ACCESS_DENIED)) from None
        except (ValueError, OverflowError):  # a name or a time that the host cannot express
            raise DosError(ACCESS_DENIED) from None

    @contextmanager
    def _opened(self, path: str, flags: int, position: int = 0) -> Iterator[int]:
        with self._at(path) as place:
            descriptor = os.open(place, flags | _BINARY, 0o666)
            try:
                os.lseek(descriptor, position, os.SEEK_SET)
                yield descriptor
            finally:
                os.close(descriptor)

    def names(self, path: str) -> list[str]:
        with self._at(path) as place:
            return os.listdir(place)

    def entry(self, path: str) -> DirectoryEntry | None:
        """None also for what a guest may not see: a link that leads out, a pipe, a device."""
        try:
            with self._at(path) as place:
                status = os.stat(place)
                stamp = to_stamp(datetime.fromtimestamp(min(max(status.st_mtime, 1e6), 1e10)))
        except DosError:
            return None
        if stat.S_ISDIR(status.st_mode):
            return DirectoryEntry(DIRECTORY, 0, stamp)
        if not stat.S_ISREG(status.st_mode):
            return None
        attributes = ARCHIVE if status.st_mode & stat.S_IWUSR else ARCHIVE | READ_ONLY
        return DirectoryEntry(attributes, min(status.st_size, 0xFFFFFFFF), stamp)

    def read(self, path: str, position: int, count: int) -> bytes:
        with self._opened(path, os.O_RDONLY, position) as file:
            return os.read(file, count)

    def write(self, path: str, position: int, data: bytes) -> int:
        with self._opened(path, os.O_WRONLY, position) as file:
            return os.write(file, data)

    def resize(self, path: str, size: int) -> None:
        with self._opened(path, os.O_WRONLY) as file:
            os.ftruncate(file, size)

    def create(self, path: str) -> None:
        with self._opened(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL):
            pass

    def make_directory(self, path: str) -> None:
        with self._at(path) as place:
            os.mkdir(place)

    def delete(self, path: str) -> None:
        with self._at(path) as place:
            os.unlink(place)

    def remove_directory(self, path: str) -> None:
        with self._at(path) as place:
            os.rmdir(place)

    def rename(self, old: str, new: str) -> None:
        with self._at(old) as source, self._at(new) as target:
            if os.path.lexists(target):
                raise DosError(ACCESS_DENIED)
            os.rename(source, target)

    def set_stamp(self, path: str, stamp: int) -> None:
        with self._at(path) as place:
            seconds = datetime(*from_stamp(stamp)).timestamp()
            os.utime(place, (seconds, seconds))


def _is_plain_name(name: str) -> bool:
    if os.name == "nt" and (names.device_named(name) or not names.FORBIDDEN.isdisjoint(name)):
        return False
    return name not in ("", ".", "..")
