"""What the assembler hands over: an image, its symbols and a map back to the source.

Every `segment` here is a paragraph number relative to where the program is loaded: the PSP for
a COM image, the first paragraph after the PSP for an EXE, and 0000 for a boot sector.
"""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import Literal, NamedTuple

from asm.scanner import without_comment

Format = Literal["com", "exe", "boot"]
AddressPart = Literal["offset", "low", "high", "segment"]  # the two halves are those of an offset

COM_ORIGIN, BOOT_ORIGIN = 0x100, 0x7C00
SECTOR, BOOT_SIGNATURE = 512, b"\x55\xaa"
DIALECTS = ("masm", "masm5", "masm6", "tasm", "emu8086", "nasm", "fasm")


class Location(NamedTuple):
    """A place in a source file. Lines and columns count from 1."""

    file: str
    line: int
    column: int
    text: str  # the whole source line
    expanded_from: Location | None = None  # the macro call that this line came from

    @property
    def statement(self) -> str:
        """The line without its comment."""
        return without_comment(self.text)

    @property
    def shown_file(self) -> str:
        """The assembler's own library is named without the folder that it was installed in."""
        is_own = self.file.startswith(os.path.dirname(__file__) + os.sep)
        return os.path.basename(self.file) if is_own else self.file


class Symbol(NamedTuple):
    """A name that the source defines."""

    name: str
    kind: Literal["variable", "label", "procedure", "constant", "segment"]
    segment: int
    offset: int  # the value, for a constant
    type: str  # byte, sbyte, word, sword, dword, real4 ... a structure's name, near or far
    element_size: int
    size: int  # a variable's bytes, unnamed lines that continue it included; a procedure's code
    location: Location | None
    fields: tuple[Symbol, ...] = ()  # of a structure, with offsets from its start
    slots: tuple[Symbol, ...] = ()  # a procedure's parameters and locals, with offsets from BP


class Span(NamedTuple):
    """The bytes of one statement."""

    segment: int
    offset: int
    size: int
    is_code: bool
    location: Location
    data: bytes = b""  # as in the file: before relocation, and empty for reserved space


class AddressField(NamedTuple):
    """Bytes of an instruction or of data that come from an address, and change when it moves."""

    segment: int
    offset: int
    part: AddressPart
    value: int  # the whole offset, or the segment
    symbol: str = ""  # the name that an offset counts from, if the source gives it one
    near: tuple[int, int] = (0, 0)  # the segment and offset of a place that it moves with


class Diagnostic(NamedTuple):
    """An error, a warning or a note. `str()` gives the message with its source line and a caret."""

    severity: Literal["error", "warning", "note"]
    message: str
    location: Location | None

    def __str__(self) -> str:
        if self.location is None:
            return printable(f"{self.severity}: {self.message}")
        calls = []
        call = self.location.expanded_from
        while call:
            calls.append(call)
            call = call.expanded_from
        if len(calls) > 4:
            calls[2:-1] = []
        parts = [_quote(self.location, f"{self.severity}: {self.message}")]
        parts += [_quote(call, "note: in the expansion of this line") for call in calls]
        return "\n".join(parts)


class AssemblyError(Exception):
    """The sources did not build. `str()` gives every error, and any warning among them."""

    def __init__(self, diagnostics: Iterable[Diagnostic]) -> None:
        self.diagnostics = tuple(diagnostics)
        super().__init__(self.diagnostics)

    def __str__(self) -> str:
        return "\n".join(map(str, self.diagnostics))


class Assembly(NamedTuple):
    """An assembled and linked program."""

    format: Format
    image: bytes  # the file as it goes on disk
    symbols: tuple[Symbol, ...]
    spans: tuple[Span, ...]  # in address order
    dialect: str
    warnings: tuple[Diagnostic, ...]  # and notes
    sources: tuple[tuple[str, tuple[str, ...]], ...] = ()  # each file in it, with its lines
    files_read: tuple[str, ...] = ()  # those, binary includes, and what was only looked through
    is_whole: bool = True  # false if the sources that were named may be modules with no start
    dialect_is_certain: bool = True  # false if the source could be for another assembler too
    devices: tuple[tuple[str, Location], ...] = ()  # what each #start=...# of emu8086 names
    added_hlt: Span | None = None  # the HLT that the assembler gave a last RET to return to
    binary_includes: tuple[str, ...] = ()  # the files that INCBIN took
    addresses: tuple[AddressField, ...] = ()
    origin: int = COM_ORIGIN  # the address that the first byte of a flat image was assembled for


def printable(text: str) -> str:
    """The text with everything that could steer a terminal replaced, one character for one."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else " " if c.isspace() else "?" for c in text)


def _quote(location: Location, heading: str) -> str:
    """A heading, then the line (or the part of a long one that matters) and a caret."""
    caret = len(location.text[: location.column - 1].expandtabs())
    start = max(0, caret - 100)
    text = location.text.expandtabs()[start : start + 160].rstrip()
    place = f"{location.shown_file}:{location.line}:{location.column}"
    lines = (f"{place}: {heading}", f"  {text}", f"  {' ' * (caret - start)}^")
    return "\n".join(map(printable, lines))
