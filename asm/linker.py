"""Writes the laid-out segments as a COM file, an MZ executable or a boot sector."""

import struct
from typing import NamedTuple

from asm import limits
from asm.errors import Report, SourceError
from asm.model import Name, Unit
from asm.program import BOOT_ORIGIN, BOOT_SIGNATURE, COM_ORIGIN, SECTOR, Format
from asm.statements import Statement
from asm.tokens import Line

_HEADER = struct.Struct("<2s14H")
_SPARE_STACK = 0x1000
_CONVENTIONAL_MEMORY = 0xA0000
_PAST_A_COM = f"this takes the program past the {limits.MAX_COM_BYTES:,} bytes of a COM file"


class Linked(NamedTuple):
    format: Format
    image: bytes
    shift: int = 0  # from an address of the layout to one relative to where it is loaded
    origin: int = COM_ORIGIN  # the address that the first byte was assembled for


def link(unit: Unit, report: Report, is_lenient: bool = False) -> Linked:
    """If it `is_lenient`, a flat file may be too big for DOS, as NASM's own may."""
    statements = [
        statement
        for statement in unit.statements
        if statement.data and statement.section.segment.combine not in ("at", "absolute")
    ]
    if unit.format == "exe":
        _check_sizes(unit, statements, report)
        return Linked("exe", _executable(unit, statements))
    for statement in statements:
        if statement.relocations:
            message = "a COM program cannot hold a segment's address: take it from CS as it runs"
            report.error(SourceError(message), statement.line)
    if unit.format == "binary":
        return _binary(unit, statements, report, is_lenient)
    if unit.is_flat and unit.format == "com":
        origin = min(map(_address, statements), default=0)
        return Linked("com", _memory(statements, origin), COM_ORIGIN - origin, origin)
    origin = BOOT_ORIGIN if unit.format == "boot" else COM_ORIGIN
    for statement in statements:
        if _address(statement) < origin and any(statement.data):
            report.error(SourceError(f"this lies below the origin, {origin:X}h"), statement.line)
    image = _memory(statements)[origin:]
    if unit.format == "com":
        if line := _first_past_a_com(statements, origin):
            report.error(SourceError(_PAST_A_COM), line)
    elif len(image) <= SECTOR - len(BOOT_SIGNATURE):
        image = image.ljust(SECTOR - len(BOOT_SIGNATURE), b"\0") + BOOT_SIGNATURE
    return Linked(unit.format, image, 0, origin)


def _address(statement: Statement) -> int:
    return statement.section.address + statement.offset


def _memory(statements: list[Statement], origin: int = 0) -> bytes:
    """The bytes from the origin on, less the space that is only reserved at the end."""
    memory = bytearray()
    for statement in statements:
        if not statement.section.reserved or any(statement.data):
            start = _address(statement) - origin
            memory += bytes(max(0, start - len(memory)))
            memory[start : start + len(statement.data)] = statement.data
    return bytes(memory)


def _first_past_a_com(statements: list[Statement], origin: int) -> Line | None:
    end = origin + limits.MAX_COM_BYTES
    return next((each.line for each in statements if _address(each) + each.size > end), None)


def _check_sizes(unit: Unit, statements: list[Statement], report: Report) -> None:
    for statement in statements:
        section = statement.section
        has_own_frame = section.segment.combine == "stack" and not unit.stack_in_group
        start = section.address - section.segment.address if has_own_frame else section.base
        if start + statement.offset + statement.size > limits.MAX_SEGMENT_BYTES:
            message = f"this takes {section.segment.frame.name} past the 64 KB of a segment"
        elif _address(statement) + statement.size > _CONVENTIONAL_MEMORY:
            message = "this takes the program past the 640 KB that DOS has"
        else:
            continue
        report.error(SourceError(message), statement.line)
        report.stop_on_errors()


def _binary(unit: Unit, statements: list[Statement], report: Report, is_lenient: bool) -> Linked:
    """NASM's flat binary is whatever its bytes say it is."""
    for statement in statements:
        if not 0 <= _address(statement) - unit.origin <= limits.MAX_PROGRAM_BYTES:
            report.error(SourceError("this section starts outside the program"), statement.line)
            report.stop_on_errors()
    statements = [statement for statement in statements if not statement.section.reserved]
    while statements and statements[-1].is_reserved:
        statements.pop()
    image = _memory(statements, unit.origin)
    signed = image[SECTOR - 2 : SECTOR] == BOOT_SIGNATURE
    if unit.origin == BOOT_ORIGIN or (signed and unit.origin != COM_ORIGIN):
        return Linked("boot", image, BOOT_ORIGIN - unit.origin, unit.origin)
    if image.startswith(b"MZ") and len(image) >= _HEADER.size:
        header_paragraphs = _HEADER.unpack_from(image)[4]
        return Linked("exe", image, -unit.origin - header_paragraphs * 16)
    if not unit.is_flat and (line := _first_past_a_com(statements, unit.origin)):
        (report.warning if is_lenient else report.error)(SourceError(_PAST_A_COM), line)
    return Linked("com", image, COM_ORIGIN - unit.origin, unit.origin)


def _executable(unit: Unit, statements: list[Statement]) -> bytes:
    memory = _memory(statements)
    segments = [segment for segment in unit.segments if segment.combine != "at"]
    end = max(segment.address + segment.size for segment in segments)
    stacks = [segment for segment in segments if segment.combine == "stack" and segment.size]
    if stacks:
        stack = stacks[-1]
        ss = stack.frame.paragraph if unit.stack_in_group else stack.paragraph
        sp = stack.address + stack.size - ss * 16
    elif end + _SPARE_STACK <= limits.MAX_SEGMENT_BYTES:
        ss, sp, end = 0, 0, limits.MAX_SEGMENT_BYTES  # as LINK leaves it: atop the first 64 KB
    else:
        ss, sp, end = _paragraphs(end), _SPARE_STACK, end + 16 + _SPARE_STACK
    relocations = [
        divmod(_address(statement) + position, 16)
        for statement in statements
        for position in statement.relocations
    ]
    table = b"".join(struct.pack("<HH", offset, paragraph) for paragraph, offset in relocations)
    header_size = -(-(_HEADER.size + len(table)) // SECTOR) * SECTOR
    pages, last_page = divmod(header_size + len(memory), SECTOR)
    cs, ip = _entry(unit.entry)
    header = _HEADER.pack(
        b"MZ",
        last_page,
        pages + 1 if last_page else pages,
        min(len(relocations), 0xFFFF),
        header_size // 16,
        min(_paragraphs(end - len(memory)), 0xFFFF),
        0xFFFF,  # all the memory that there is
        ss & 0xFFFF,
        sp & 0xFFFF,
        0,  # no checksum
        ip & 0xFFFF,
        cs & 0xFFFF,
        _HEADER.size,
        0,  # not an overlay
        0,
    )
    return (header + table).ljust(header_size, b"\0") + memory


def _entry(entry: Name | None) -> tuple[int, int]:
    if entry is None or entry.section is None:
        return 0, 0
    return entry.section.segment.frame.paragraph, entry.section.base + entry.offset


def _paragraphs(size: int) -> int:
    return (size + 15) // 16
