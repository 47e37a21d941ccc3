"""The files and folders of a FAT12 floppy image, by Microsoft's FAT specification.

Each file takes clusters in a row, in the order given, and every date is the same. So the same
files always make the same image.
"""

from __future__ import annotations

import re
import struct
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from asm.program import SECTOR

_PARAMETERS = struct.Struct("<HBHBHHBHHH")
_PARAMETERS_AT = 11
_ENTRY = struct.Struct("<11sB12xHHI")  # name, attributes, date, first cluster, size
_LABEL, _FOLDER, _ARCHIVE = 0x08, 0x10, 0x20  # the parts of a long name are marked as labels
_LONG_ENTRY = struct.Struct("<B10sBxB12s2x4s")  # number, letters, attributes, checksum, letters
_LONG_NAME, _LAST_PART, _PART_SIZE = 0x0F, 0x40, 26
_DATE = (2000 - 1980) << 9 | 1 << 5 | 1
_FIRST_CLUSTER, _MOST_CLUSTERS, _END_OF_CHAIN = 2, 4084, 0xFFF
_NOT_IN_A_NAME = re.compile(r"[^A-Z0-9!#$%&'()@^_`{}~-]")


class DiskFullError(Exception):
    pass


class Volume(NamedTuple):
    """A boot sector's BIOS parameter block. The defaults are those of a 1.44 MB floppy."""

    sector_size: int = SECTOR
    cluster_sectors: int = 1
    reserved_sectors: int = 1
    fats: int = 2
    root_entries: int = 224
    sectors: int = 2880
    media: int = 0xF0
    fat_sectors: int = 9
    track_sectors: int = 18
    heads: int = 2

    @property
    def root_start(self) -> int:
        return (self.reserved_sectors + self.fats * self.fat_sectors) * SECTOR

    @property
    def data_start(self) -> int:
        return self.root_start + -(-self.root_entries * _ENTRY.size // SECTOR) * SECTOR

    @property
    def cluster_size(self) -> int:
        return self.cluster_sectors * SECTOR

    @property
    def clusters(self) -> int:
        in_fat = self.fat_sectors * SECTOR * 2 // 3 - _FIRST_CLUSTER
        return min(in_fat, (self.sectors * SECTOR - self.data_start) // self.cluster_size)

    def start_of(self, cluster: int) -> int:
        return self.data_start + (cluster - _FIRST_CLUSTER) * self.cluster_size

    def boot_sector(self) -> bytes:
        """What formatting leaves, less the code."""
        return (b"\xeb\x3c\x90REALMODE" + _PARAMETERS.pack(*self)).ljust(SECTOR, b"\0")


def formatted(layout: Mapping[str, int]) -> Volume:
    """A 1.44 MB floppy with some of the fields changed, and a FAT that is just large enough."""
    volume = Volume(**layout)._replace(fat_sectors=1)
    if volume.fats > 2 or volume.cluster_sectors > 128:
        return Volume()
    while volume.start_of(_FIRST_CLUSTER + volume.clusters + 1) <= volume.sectors * SECTOR:
        volume = volume._replace(fat_sectors=volume.fat_sectors + 1)
    return volume


def has_parameters(boot_sector: bytes | bytearray) -> bool:
    """Whether it describes a volume of some kind."""
    return boot_sector.startswith(SECTOR.to_bytes(2, "little"), _PARAMETERS_AT)


def described_by(boot_sector: bytes | bytearray) -> Volume | None:
    """The FAT12 volume that a boot sector describes, if it does."""
    found = Volume(*_PARAMETERS.unpack_from(boot_sector.ljust(SECTOR, b"\0"), _PARAMETERS_AT))
    is_sound = (
        has_parameters(boot_sector)
        and found.cluster_sectors.bit_count() == 1
        and found.fats in (1, 2)
        and found.reserved_sectors > 0
        and found.root_entries > 0
    )
    return found if is_sound and 0 < found.clusters <= _MOST_CLUSTERS else None


def short_name(name: str) -> bytes:
    """The 11 bytes by which a folder lists a name: kernel.bin is `KERNEL  BIN`."""
    stem, suffix = _split(name)
    if len(stem) > 8 or len(suffix) > 3:
        stem = stem[:6] + "~1"
    return f"{stem:8}{suffix[:3]:3}".encode()


def _split(name: str) -> tuple[str, str]:
    stem, dot, suffix = name.upper().lstrip(".").replace(" ", "").rpartition(".")
    if not dot:
        stem, suffix = suffix, ""
    return _NOT_IN_A_NAME.sub("_", stem), _NOT_IN_A_NAME.sub("_", suffix)


def read(image: bytes) -> dict[str, bytes]:
    """Each file by its path, in short names. An image that is not FAT12 has none."""
    if not (volume := described_by(image[:SECTOR])):
        return {}
    table = image[volume.reserved_sectors * SECTOR : volume.root_start]
    unread = set(range(_FIRST_CLUSTER, _FIRST_CLUSTER + volume.clusters))  # so that no chain loops

    def chain(cluster: int) -> Iterator[bytes]:
        while cluster in unread:
            unread.remove(cluster)
            yield image[volume.start_of(cluster) : volume.start_of(cluster + 1)]
            pair = int.from_bytes(table[cluster * 3 // 2 : cluster * 3 // 2 + 2], "little")
            cluster = pair >> 4 if cluster % 2 else pair & _END_OF_CHAIN

    files, folders = {}, [("", image[volume.root_start : volume.data_start])]
    for folder, listing in folders:  # which grows
        whole = listing[: len(listing) - len(listing) % _ENTRY.size]
        for short, attributes, _, first, size in _ENTRY.iter_unpack(whole):
            if short[0] == 0:
                break
            name = (short[:8].rstrip() + b"." + short[8:]).decode("cp437").rstrip(". ")
            if attributes & _LABEL or not name or short_name(name) != short:
                continue  # or it is deleted, damaged, or a folder's dots
            name = folder + name
            if attributes & _FOLDER:
                folders.append((f"{name}/", b"".join(chain(first))))
            else:
                files[name] = b"".join(chain(first))[:size]
    return files


_Tree = dict[str, "_Tree | str"]  # a folder's entries; a file is its path


def write(
    image: bytearray,
    volume: Volume,
    files: Mapping[str, bytes],
    through_linux: Sequence[str] = (),
    label: str = "",
) -> dict[str, int]:
    """Returns where each file starts in the image. A path that ends with / is a folder.

    `through_linux` spells the files that are copied to a mounted image. Linux leaves the first
    cluster free, and lists a name in small letters twice. Some loaders count on both.
    """
    root: _Tree = {}
    for path in files:
        *folders, name = path.upper().split("/")
        tree = root
        for each in filter(None, folders):
            below = tree.get(each)
            tree[each] = below = below if isinstance(below, dict) else {}
            tree = below
        if name:
            tree[name] = path
    writer = _Writer(image, volume, files, through_linux)
    listing = _entry(label.encode("ascii", "replace"), _LABEL, 0) if label else b""
    listing += writer.entries(root, 0)
    if len(listing) > volume.root_entries * _ENTRY.size:
        raise DiskFullError(f"its root folder has room for {volume.root_entries} files")
    writer.put(volume.root_start, listing.ljust(volume.root_entries * _ENTRY.size, b"\0"))
    writer.put(volume.reserved_sectors * SECTOR, writer.table() * volume.fats)
    return writer.starts


class _Writer:
    def __init__(
        self,
        image: bytearray,
        volume: Volume,
        files: Mapping[str, bytes],
        through_linux: Sequence[str],
    ) -> None:
        self.starts: dict[str, int] = {}
        self._image = image
        self._volume = volume
        self._files = files
        self._fat = [0xF00 | volume.media, _END_OF_CHAIN, *([0] if through_linux else [])]
        names = (path.rpartition("/")[2] for path in through_linux)
        self._long_names = {name.upper(): name for name in names if name != name.upper()}

    def put(self, start: int, data: bytes) -> None:
        self._image[start : start + len(data)] = data

    def entries(self, tree: _Tree, own_cluster: int) -> bytes:
        """Writes all that is in a folder, and returns its listing."""
        listing: dict[bytes, bytes] = {}
        for name, item in tree.items():
            short, number = short_name(name), 1
            while short in listing:
                number += 1
                tail = b"~%d" % number
                short = (short[: 8 - len(tail)].rstrip() + tail).ljust(8) + short[8:]
            if isinstance(item, dict):
                long = (_long_entries(self._long_names.get(each, ""), b"") for each in item)
                first = self._allocate((len(item) + 2) * _ENTRY.size + sum(map(len, long)))
                dots = _entry(b".", _FOLDER, first) + _entry(b"..", _FOLDER, own_cluster)
                self.put(self._volume.start_of(first), dots + self.entries(item, first))
                listing[short] = _entry(short, _FOLDER, first)
            else:
                data = self._files[item]
                first = self._allocate(len(data))
                self.starts[item] = self._volume.start_of(first)
                self.put(self.starts[item], data)
                listing[short] = _long_entries(self._long_names.get(name, ""), short)
                listing[short] += _entry(short, _ARCHIVE, first if data else 0, len(data))
        return b"".join(listing.values())

    def table(self) -> bytes:
        """Two entries share three bytes."""
        pairs = zip(self._fat[::2], [*self._fat[1::2], 0], strict=False)
        packed = b"".join((low | high << 12).to_bytes(3, "little") for low, high in pairs)
        size = self._volume.fat_sectors * SECTOR
        return packed[:size].ljust(size, b"\0")

    def _allocate(self, size: int) -> int:
        volume, first = self._volume, len(self._fat)
        count = -(-size // volume.cluster_size)
        if first + count > volume.clusters + _FIRST_CLUSTER:
            raise DiskFullError(f"it has room for {volume.clusters * volume.cluster_size:,} bytes")
        if count:
            self._fat += [*range(first + 1, first + count), _END_OF_CHAIN]
            self.put(self._volume.start_of(first), bytes(count * volume.cluster_size))
        return first


def _entry(name: bytes, attributes: int, cluster: int, size: int = 0) -> bytes:
    return _ENTRY.pack(name.ljust(11), attributes, _DATE, cluster, size)


def _long_entries(name: str, short: bytes) -> bytes:
    """A name in parts of 13 letters, the last part first."""
    checksum = 0
    for byte in short:
        checksum = ((checksum >> 1 | checksum << 7) + byte) & 0xFF
    letters, entries = name[:255].encode("utf-16-le", "replace"), b""
    for number, at in enumerate(range(0, len(letters), _PART_SIZE), 1):
        part = (letters[at:] + b"\0\0").ljust(_PART_SIZE, b"\xff")
        mark = number if letters[at + _PART_SIZE :] else number | _LAST_PART
        entry = _LONG_ENTRY.pack(mark, part[:10], _LONG_NAME, checksum, part[10:22], part[22:26])
        entries = entry + entries
    return entries
