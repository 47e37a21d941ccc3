"""COM and EXE files, checked and taken apart."""

from __future__ import annotations

import struct

from dos.errors import LoadError

EXE_SIGNATURES = b"MZ", b"ZM"
LARGEST_COM = 0xFF00
LARGEST_FILE = 0x200000  # nothing past this can belong to what is loaded
_HEADER = "<2x12H"
_HEADER_SIZE, _PAGE = 28, 512


def paragraphs(size: int) -> int:
    return size + 15 >> 4


class Executable:
    """What goes into memory. Sizes are in paragraphs, and segments count from the image's."""

    def __init__(self, data: bytes, name: str) -> None:
        self.name = name
        self.is_exe = data.startswith(EXE_SIGNATURES)
        self.image = data
        self.size = paragraphs(len(data))
        self.least_extra, self.most_extra = 0, 0xFFFF
        self.entry = self.stack = (0, 0)
        self.relocations: list[int] = []
        if self.is_exe:
            self._read_header(data)
        elif not data:
            raise LoadError(f"{name} is empty")
        elif len(data) > LARGEST_COM:
            raise LoadError(f"{name} is too big: a COM program has at most {LARGEST_COM:,} bytes")

    def _read_header(self, data: bytes) -> None:
        self._check_length(data, _HEADER_SIZE, "an EXE header takes")
        in_last_page, pages, count, header, least, most, ss, sp, _checksum, ip, cs, table = (
            struct.unpack_from(_HEADER, data)
        )
        self._check(in_last_page <= _PAGE, f"its last page of {_PAGE} bytes holds {in_last_page}")
        end = (pages - 1) * _PAGE + (in_last_page or _PAGE)
        self._check(header * 16 <= end, "the header is longer than the whole program")
        self._check(end <= LARGEST_FILE, f"a program of {end:,} bytes fits no PC's memory")
        if len(data) != end & ~15:  # MS-DOS 2.0's SORT.EXE lacks its last part of a paragraph
            self._check_length(data, end, "its EXE header promises")
        self._check(not count or table + 4 * count <= len(data), "the relocations pass the end")
        # DOS loads whole pages, and early linkers left the count for the last one at 4.
        self.image = data[header * 16 : pages * _PAGE]
        self.size = paragraphs(pages * _PAGE) - header
        self.least_extra, self.most_extra = least, most
        self.entry, self.stack = (cs, ip), (ss, sp)
        entries = struct.iter_unpack("<HH", data[table : table + 4 * count])
        self.relocations = [segment * 16 + offset & 0xFFFFF for offset, segment in entries]
        inside = max(self.relocations, default=-2) + 2 <= len(self.image)
        self._check(inside, "a relocation lies outside the program")
        inside = cs * 16 + ip & 0xFFFFF <= len(self.image)
        self._check(inside, "the entry point lies outside the program")

    def _check_length(self, data: bytes, length: int, who_says: str) -> None:
        if len(data) < length:
            found = f"{who_says} {length:,} bytes, and the file has {len(data):,}"
            raise LoadError(f"{self.name} is truncated: {found}")

    def _check(self, sound: bool, fault: str) -> None:
        if not sound:
            raise LoadError(f"{self.name} has an inconsistent EXE header: {fault}")

    def relocated(self, segment: int) -> bytearray:
        image = bytearray(self.image)
        for place in self.relocations:
            (word,) = struct.unpack_from("<H", image, place)
            struct.pack_into("<H", image, place, word + segment & 0xFFFF)
        return image
