"""A built source on a boot disk. Only the run shows where in memory it is loaded."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple, TypeVar

from asm.program import BOOT_ORIGIN, COM_ORIGIN, Assembly, Span, Symbol

_Placed = TypeVar("_Placed", Span, Symbol)


class Stage(NamedTuple):
    path: Path
    assembly: Assembly
    first: int  # the address that the assembly's spans give to the first byte
    origin: int  # the offset that its code expects for that byte
    start: int = 0  # where that byte is on the disk, or would be
    extent: range = range(0)  # the bytes of the disk that it fills

    @classmethod
    def of(cls, path: Path, assembly: Assembly) -> Stage:
        if assembly.format == "exe":
            header = int.from_bytes(assembly.image[8:10], "little") << 4
            return cls(path, assembly, -header, -header)
        if assembly.format == "boot":
            return cls(path, assembly, BOOT_ORIGIN, BOOT_ORIGIN)
        return cls(path, assembly, COM_ORIGIN, assembly.origin)

    @property
    def data(self) -> bytes:
        return self.assembly.image

    def at(self, address: int, items: Iterable[_Placed], part: range) -> Iterator[_Placed]:
        """Those in a part of the disk, as they lie when the stage's first byte is at `address`.

        Space that is only reserved, beyond the stage's last byte, goes with that byte.
        """
        base, rest = divmod(address - self.origin, 16)
        last = len(self.data) - 1
        for item in items:
            position = _address(item) - self.first
            if isinstance(item, Symbol) and item.kind in ("constant", "segment"):
                yield item
            elif self.start + min(position, last) in part:
                segment, offset = base + item.segment, item.offset + self.origin - self.first
                if rest or segment < 0 or not 0 <= offset <= 0xFFFF:
                    segment, offset = divmod(address + position, 16)
                yield item._replace(segment=segment, offset=offset)


def _address(item: Span | Symbol) -> int:
    return (item.segment << 4) + item.offset


def joined(stages: Sequence[Stage]) -> Assembly:
    """The sources of a whole disk, as if all of it lay in memory from the boot sector on."""
    spans: list[Span] = []
    symbols: list[Symbol] = []
    for each in stages:
        spans += each.at(BOOT_ORIGIN + each.start, each.assembly.spans, each.extent)
        symbols += each.at(BOOT_ORIGIN + each.start, each.assembly.symbols, each.extent)
    all_ = [each.assembly for each in stages]
    return all_[0]._replace(
        format="boot",
        spans=tuple(sorted(spans, key=_address)),
        symbols=tuple(symbols),
        warnings=tuple({w: None for each in all_ for w in each.warnings}),
        sources=tuple({file: lines for each in all_ for file, lines in each.sources}.items()),
        files_read=tuple({file: None for each in all_ for file in each.files_read}),
        binary_includes=tuple({file: None for each in all_ for file in each.binary_includes}),
        addresses=all_[0].addresses if stages[0].assembly.format == "boot" else (),
        added_hlt=None,
    )
