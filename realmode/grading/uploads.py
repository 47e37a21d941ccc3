"""The files that students hand in, listed from a folder or a zip, and copied within limits."""

from __future__ import annotations

import os
import re
import stat
import struct
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Container, Iterable, Iterator
from functools import cache, partial
from io import BytesIO
from itertools import takewhile
from pathlib import Path
from typing import IO, NamedTuple

from asm.sources import canonical
from realmode.errors import LoadError
from realmode.files import is_host_failure, open_output
from realmode.grading import names

MOST_IN_A_CLASS = 200_000  # files
LARGEST_CLASS_ZIP = 4 << 30
MOST_FILES, MOST_BYTES = 2_000, 64 << 20  # of one student, with all inner zips
MOST_FOLDERS_DEEP, MOST_ZIPS_DEEP = 16, 3

_CLUTTER = ("__macosx", "thumbs.db", "desktop.ini", "icon\r", "node_modules")
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError, OverflowError)
_ENCRYPTED, _NAMED_IN_UTF8 = 0x001, 0x800
_DIRECTORY_ENTRY_MARK = b"PK\x01\x02"
_MOST_MEMBERS = 10 * MOST_FILES  # of an inner zip, with its folders and clutter
_LONGEST_NAME = 400
_UNICODE_PATH = 0x7075  # the extra field of APPNOTE.TXT, 4.6.9
# In Shift JIS, GBK and Big5, a character's second byte may be that of a backslash.
_PAIR_OR_BACKSLASH = re.compile(r"([^\0-\x7f][^/])|\\")


class Upload(NamedTuple):
    """A file, or without `open` an empty folder. Its parts may be unfit for a disk."""

    parts: tuple[str, ...]
    open: Callable[[], IO[bytes]] | None
    path: str = ""  # on the disk, unless it is in a zip
    is_name_guessed: bool = False  # its encoding is not known
    encoding: str | None = None  # for the names inside it, if it is a zip

    def below(self) -> Upload:
        return self._replace(parts=self.parts[1:])


def is_zip(name: str) -> bool:
    return name.lower().endswith(".zip")


def _is_clutter(name: str) -> bool:
    if "_assignsubmission_" in name:  # on Moodle, a person with one name may have "." as the other
        return name.startswith("._") and not name[2:3].isdigit()
    is_hidden = name.startswith((".", "~$")) and name.lower() != ".asm"
    return is_hidden or name.lower() in _CLUTTER


def _listed(name: str) -> str:
    """Joins the accents that macOS stores apart."""
    return unicodedata.normalize("NFC", names.shortened(name, _LONGEST_NAME))


def in_folder(
    folder: Path, withheld: Container[str] = (), encoding: str | None = None
) -> list[Upload]:
    """Links are not followed, since one could lead to another student's work."""
    found: list[Upload] = []
    waiting = [Upload((), None, str(canonical(folder)))]
    while waiting:
        above = waiting.pop()
        if above.parts:
            found.append(above)
        for entry in list(os.scandir(above.path)):
            if _is_clutter(entry.name) or entry.path in withheld:
                continue
            name, is_guess = names.decoded(os.fsencode(entry.name), encoding)
            parts, is_guess = (*above.parts, _listed(name)), is_guess or above.is_name_guessed
            if entry.is_file(follow_symlinks=False):
                opener = partial(_open, entry.path)
                found.append(Upload(parts, opener, entry.path, is_guess, encoding))
            elif entry.is_dir(follow_symlinks=False) and not _is_junction(entry.path):
                waiting.append(Upload(parts, None, entry.path, is_guess))
            elif not above.parts:  # A student who has only a link still gets a row.
                found.append(Upload(parts, None))
        if len(found) > MOST_IN_A_CLASS:
            raise LoadError(f"{folder} has more than {MOST_IN_A_CLASS:,} files")
    return sorted(found, key=lambda upload: upload.parts)


def of_file(path: Path) -> Upload:
    return Upload((_listed(path.name),), partial(_open, str(path)), str(path))


def _is_junction(path: str) -> bool:
    return os.name == "nt" and os.path.realpath(path) != path


def _open(path: str) -> IO[bytes]:
    return open(path, "rb")


def refuse(reason: str) -> IO[bytes]:
    raise LoadError(reason)


def open_zip(file: Path | IO[bytes], name: str) -> zipfile.ZipFile:
    try:
        return zipfile.ZipFile(file)
    except _DAMAGE as error:
        if error.__context__ and is_host_failure(error.__context__):
            raise error.__context__ from None  # `zipfile` takes a failed read for damage.
        raise LoadError(f"{name} is damaged, or is no zip file") from None


def in_zip(archive: Callable[[], zipfile.ZipFile], encoding: str | None = None) -> list[Upload]:
    """`archive` is called whenever a member is read, so the zip need not stay open meanwhile."""
    found = []
    for member in archive().infolist():
        name, is_guess = _name_of(member, encoding)
        if is_guess:
            name = _PAIR_OR_BACKSLASH.sub(lambda match: match[1] or "/", name)
        else:
            name = name.replace("\\", "/")
        parts = [part for part in name.split("/") if part.strip(".")]
        # The folder above clutter stays, so that a student who has only that still gets a row.
        if kept := [*takewhile(lambda part: not _is_clutter(part), parts)]:
            is_link = stat.S_ISLNK(member.external_attr >> 16)
            is_file = kept == parts and not (name.endswith("/") or is_link)
            opener = partial(_open_member, archive, member, parts[-1]) if is_file else None
            found.append(Upload(tuple(map(_listed, kept)), opener, "", is_guess, encoding))
    return sorted(found, key=lambda upload: upload.parts)


def _name_of(member: zipfile.ZipInfo, encoding: str | None) -> tuple[str, bool]:
    """From `orig_filename`, since on Windows `zipfile` turns each byte 5Ch into a slash."""
    if member.flag_bits & _NAMED_IN_UTF8:
        return member.orig_filename, False
    raw, extra = member.orig_filename.encode("cp437"), member.extra
    version_and_sum = struct.pack("<BI", 1, zlib.crc32(raw))
    while len(extra) >= 4:  # Before Python 3.12, `zipfile` does not look for a Unicode name.
        kind, size = struct.unpack_from("<HH", extra)
        field, extra = extra[4 : 4 + size], extra[4 + size :]
        if kind == _UNICODE_PATH and field.startswith(version_and_sum):
            raw = field.removeprefix(version_and_sum) or raw
    return names.decoded(raw, encoding)


def _open_member(
    archive: Callable[[], zipfile.ZipFile], member: zipfile.ZipInfo, name: str
) -> IO[bytes]:
    if member.flag_bits & _ENCRYPTED:
        raise LoadError(f"{name} is protected by a password")
    # With its other methods, `zipfile` expands without bound however little is asked for.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise LoadError(f"{name} is packed by an unusual method: make an ordinary zip")
    return archive().open(member)


def read(upload: Upload, most: int) -> bytes:
    """Reads no more than `most` bytes, whatever size an archive claims."""
    assert upload.open
    try:
        with upload.open() as file:
            return file.read(most)
    except _DAMAGE:
        raise LoadError(f"{upload.parts[-1]} is damaged in its zip file") from None
    except OSError as error:
        if is_host_failure(error):
            raise
        raise LoadError(f"cannot read {upload.parts[-1]}: {error.strerror or error}") from None


class Unpacker:
    """Copies one student's files. An inner zip becomes a folder of its name."""

    def __init__(self, target: Path) -> None:
        self._target = target
        self._files = self._bytes = 0
        self._unreadable: list[str] = []

    def unpack(self, uploads: Iterable[Upload]) -> list[str]:
        """Returns why files were left out. The rest may be all that is needed."""
        self._target.mkdir(parents=True, exist_ok=True)
        for parts, content in self._contents(uploads, (), 0):
            path = self._target.joinpath(*map(names.on_disk, parts))
            try:
                path.parent.mkdir(parents=True, exist_ok=True)
                with open_output(path) as file:
                    file.write(content)
            except OSError as error:
                # Windows reports a folder of the same name as a denied access.
                if is_host_failure(error) and not os.path.isdir(path):
                    raise
                reason = os.strerror(error.errno or 0)
                raise LoadError(f"cannot unpack {'/'.join(parts)}: {reason}") from None
        return self._unreadable

    def _contents(
        self, uploads: Iterable[Upload], above: tuple[str, ...], zips: int
    ) -> Iterator[tuple[tuple[str, ...], bytes]]:
        for upload in uploads:
            if upload.open is None or not upload.parts:
                continue
            *folders, name = *above, *upload.parts
            try:
                content = read(upload, MOST_BYTES - self._bytes + 1)
            except LoadError as error:
                self._count(0, len(folders))
                self._unreadable.append(str(error))
                continue
            self._count(len(content), len(folders))
            if not is_zip(name):
                yield (*folders, name), content
            elif zips == MOST_ZIPS_DEEP:
                raise LoadError(f"its zips are nested more than {MOST_ZIPS_DEEP} deep")
            elif content.count(_DIRECTORY_ENTRY_MARK) > _MOST_MEMBERS:  # before it is parsed
                raise LoadError(f"it has more than {MOST_FILES:,} files")
            else:
                members = self._members(content, name, upload.encoding)
                yield from self._contents(members, (*folders, name), zips + 1)

    def _members(self, content: bytes, name: str, encoding: str | None) -> list[Upload]:
        try:
            return in_zip(cache(partial(open_zip, BytesIO(content), name)), encoding)
        except LoadError as error:
            self._unreadable.append(str(error))
            return []

    def _count(self, size: int, depth: int) -> None:
        self._files, self._bytes = self._files + 1, self._bytes + size
        if self._bytes > MOST_BYTES:
            raise LoadError(f"its files come to more than {MOST_BYTES >> 20} MiB")
        if depth > MOST_FOLDERS_DEEP:
            raise LoadError(f"its folders are nested more than {MOST_FOLDERS_DEEP} deep")
        if self._files > MOST_FILES:
            raise LoadError(f"it has more than {MOST_FILES:,} files")
