"""Turns the preprocessor's lines into statements."""

from __future__ import annotations

import re
import struct
from bisect import bisect
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path

from asm.errors import Report, SourceError, refusal
from asm.expressions import Constant, Here, Node, apply
from asm.fasm.blocks import Blocks
from asm.fasm.conditions import holds, number_ahead
from asm.fasm.preprocessor import Preprocessor
from asm.layout import Layout
from asm.model import BYTE, DATA_DIRECTIVES, TYPES, Dialect, Name, Section, Segment, Type, Value
from asm.nasm import parser as nasm
from asm.nasm.expression import expression, number, operand
from asm.nasm.lexer import integer, is_number
from asm.nasm.module import Module
from asm.program import COM_ORIGIN, AssemblyError
from asm.sources import Sources
from asm.statements import Data, Duplicate, Equate, Statement
from asm.tokens import Cursor, is_string
from asm.x86.instruction import Instruction

_RESERVATIONS = {f"r{word[1]}": type for word, type in DATA_DIRECTIVES.items()}
_DATA = DATA_DIRECTIVES | _RESERVATIONS | {"file": BYTE}


class _Module(Module):
    nameless_labels = 0
    entry, stack = "", 4096  # of an EXE
    outside: tuple[Section, ...] = ()  # where each open VIRTUAL was begun
    registers: tuple[tuple[str, int], ...] = ()  # that the addresses of the last one count from

    @cached_property
    def by_section(self) -> defaultdict[Section, list[Statement]]:
        return defaultdict(list)

    def emit(self, statement: Statement) -> None:
        super().emit(statement)
        self.by_section[self.section].append(statement)

    def place(self, word: str, at: int, type: Type | None) -> None:
        if not self.outside:
            self.label(word, at)
            if type:
                self.sizes[self.scope.names[self.qualified(word)]] = type
            return
        base = Value(type=type, registers=self.registers)
        address = apply(lambda here: base._replace(number=here.number), at, Here(at))
        self.emit(Equate(self.define(word, "constant", at), address))
        self.last_label = self.last_label if word.startswith(".") else word


class _Loaded(Node):
    """The bytes that are at an address above, as a number."""

    def __init__(self, statements: list[Statement], address: Node, size: int) -> None:
        self.statements, self.count = statements, len(statements)
        self.address, self.size, self.at = address, size, address.at

    def evaluate(self, layout: Layout) -> Value:
        start = self.address.evaluate(layout).number - layout.section.base
        data = bytearray()
        for offset in range(start, start + self.size):
            at = bisect(self.statements, offset, hi=self.count, key=lambda each: each.offset)
            if at:
                data += self.statements[at - 1].data[offset - self.statements[at - 1].offset :][:1]
        if len(data) < self.size:
            raise SourceError("nothing has been assembled at this address", self.at)
        return Value(int.from_bytes(data, "little"))


def parse(
    paths: Sequence[Path],
    dialect: Dialect,
    sources: Sources,
    defines: Mapping[str, str],
    layout: Layout,
) -> None:
    if paths[1:]:
        raise refusal("FASM builds one source: have the first one include the others")
    unit, preprocessor = layout.unit, Preprocessor(sources, layout.report)
    preprocessor.texts.update({name: [text.split()] for name, text in defines.items()})
    lines = [*preprocessor.read(paths[0])]
    unit.format = "exe" if _is_exe(lines) else "binary"
    module = _Module(paths[0], dialect, sources, layout, {})
    for cursor in Blocks(module, lines, partial(_respelt, module)):
        try:
            _line(module, cursor)
        except SourceError as problem:
            layout.report.error(problem, module.line)
    if module.outside:
        layout.report.error(SourceError("a VIRTUAL above has no END VIRTUAL"), module.line)
    if unit.format == "exe":
        unit.entry = module.scope.find(module.entry)
        module.section = module.named_section("stack")
        module.section.segment.combine, module.section.reserved = "stack", True
        module.emit(Data(BYTE, [bytes(module.stack)], dialect))


def _is_exe(lines: Sequence[Cursor]) -> bool:
    return any(each.keys[:2] == ["format", "mz"] for each in lines)


def output_suffix(path: Path, sources: Sources) -> str:
    """What FASM names its output, if it is not told."""
    lines: list[Cursor] = []
    with suppress(SourceError, AssemblyError):  # which the build will report
        lines.extend(Preprocessor(sources, Report()).read(path))
    for each in lines:
        if each.key == "format" and each.words[2:] and each.words[-2].lower() == "as":
            return each.words[-1][1:-1]
    if _is_exe(lines):
        return "exe"
    origins = (_as_in_nasm(each.words[-1]).lower() for each in lines if each.key == "org")
    with suppress(SourceError):
        if COM_ORIGIN in (integer(each, 0) for each in origins if is_number(each)):
            return "com"
    return "bin"


def _as_in_nasm(number: str) -> str:
    return re.sub(r"(?i)^\$(?=[\da-f]+$)", "0x", number)


def _bits_of_real(number: str) -> str:
    with suppress(ValueError, OverflowError):  # which the parser will report
        return str(int.from_bytes(struct.pack("<f", float(number)), "little"))
    return number


def _with_brackets(words: Sequence[str]) -> Iterator[str]:
    """`PTR address` means `[address]`."""
    is_open = False
    for word in words:
        if is_open and word == ",":
            is_open = False
            yield "]"
        is_open |= word.lower() == "ptr"
        yield "[" if word.lower() == "ptr" else word
    if is_open:
        yield "]"


def _respelt(module: _Module, written: Cursor, rounds: int) -> Cursor:
    """With its numbers, strings and nameless labels as NASM's parser takes them."""
    module.nameless_labels += written.key == "@@"
    last, following = (f"..@{module.nameless_labels + ahead}" for ahead in (0, 1))
    special = {"@@": last, "@b": last, "@r": last, "@f": following, "tbyte": "tword"}
    special["%t"] = "946684800"  # Every build is made at the start of 2000.
    if rounds:
        special["%"] = str(rounds)
    words: list[str] = []
    for word in _with_brackets(written.words):
        if word == "%" and (written.key == "times" or not rounds):
            raise SourceError("FASM's % is not supported here", len(words))
        if is_string(word):
            word = word[0] + word[1:-1].replace(word[0] * 2, word[0]) + word[0]
        elif is_number(word) and "." in word and written.key in ("mov", "push"):
            word = _bits_of_real(words.pop() + word if words[-1] == "-" else word)
        words.append(special.get(word.lower(), _as_in_nasm(word)))
    return Cursor(written.line, words)


def _line(module: _Module, cursor: Cursor) -> None:
    if cursor.peek() == ":" or cursor.peek() in _DATA:
        word = cursor.name("a label")
        module.place(word, 0, None if cursor.accept(":") else _DATA[cursor.key])
    if cursor.peek() == "=":
        word, _ = cursor.name(), cursor.take()
        _assign(module, word, expression(module, cursor))
    elif type := _RESERVATIONS.get(cursor.key):
        cursor.take()
        _reserve(module, type, expression(module, cursor), bytes(type.size))
    elif cursor.key in _DIRECTIVES:
        _DIRECTIVES[cursor.take().lower()](module, cursor)
    elif cursor.key in ("push", "pop"):
        mnemonic = cursor.take().lower()
        while cursor.key:
            module.emit(Instruction(mnemonic, [operand(module, cursor)], module.mode))
    elif cursor.key:
        module.emit(statement := nasm.statement(module, cursor))
        statement.is_reserved = "?" in cursor.keys
    cursor.finish()


def _assign(module: Module, word: str, node: Node) -> None:
    node = apply(lambda value: value._replace(text=None), node.at, node)
    known = module.scope.names.get(module.qualified(word))
    name = known if known and known.redefinable else module.define(word, "constant", 0)
    name.redefinable = True
    module.emit(Equate(name, node))


def _reserve(module: Module, type: Type, times: Node, fill: bytes) -> None:
    module.emit(space := Data(type, [Duplicate(times, [fill])], module.dialect))
    space.is_reserved, space.is_padding = True, any(fill)


def _align(module: Module, cursor: Cursor) -> None:
    boundary = max(number(module, cursor), 1)
    _reserve(module, BYTE, apply(lambda here: Value(-here.number % boundary), 0, Here(0)), b"\x90")


def _org(module: Module, cursor: Cursor) -> None:
    """It gives the bytes that follow their addresses, but does not move them in the file."""
    origin, unit = number(module, cursor), module.layout.unit
    if unit.format == "binary" and not any(each.size for each in unit.statements):
        unit.origin = module.sections[".text"].start = origin
    module.section = Section(module.section.segment, alignment=1)
    module.section.virtual_start = module.section.base = origin


def _label(module: _Module, cursor: Cursor) -> None:
    """label name [size] [AT address]"""
    word = cursor.name("a label")
    type = TYPES[cursor.take().lower()] if cursor.key in TYPES else None
    if cursor.accept("at"):
        node = expression(module, cursor)
        node = apply(lambda value: value._replace(type=type, name=None), cursor.at, node)
        module.emit(Equate(module.define(word, "constant", 1), node))
    else:
        module.place(word, 1, type)


def _virtual(module: _Module, cursor: Cursor) -> None:
    """virtual [AT address]: what follows gets addresses, but is left out of the file."""
    address = expression(module, cursor) if cursor.accept("at") else Here(0)
    known = address.value if isinstance(address, Constant) else Value()
    base = known.number if known.registers else number_ahead(module, address)
    module.outside, module.registers = (*module.outside, module.section), known.registers
    module.section = Section(Segment("", combine="absolute"))
    module.section.base = base


def _end(module: _Module, cursor: Cursor) -> None:
    cursor.expect("virtual")
    if not module.outside:
        raise SourceError("this END has no VIRTUAL", 0)
    module.outside, module.section = module.outside[:-1], module.outside[-1]


def _load(module: _Module, cursor: Cursor) -> None:
    """load name [size] FROM address"""
    word = cursor.name()
    type = TYPES[cursor.take().lower()] if cursor.key in TYPES else BYTE
    cursor.expect("from")
    statements = module.by_section[module.section]
    _assign(module, word, _Loaded(statements, expression(module, cursor), type.size))


def _assert(module: Module, cursor: Cursor) -> None:
    """ERR is one with no condition."""
    if not (cursor.key and holds(module, cursor)):
        raise SourceError("the source stops its own build here", 0)


def _segment(module: Module, cursor: Cursor) -> None:
    module.section = module.named_section(cursor.name())
    module.mode = module.mode._replace(bits=32 if cursor.rest().lower() == "use32" else 16)


def _entry(module: _Module, cursor: Cursor) -> None:
    cursor.name("a segment")
    cursor.expect(":")
    module.entry = cursor.words[cursor.at] if cursor.key else ""
    module.emit(Equate(Name("", "constant", None), expression(module, cursor)))  # It must exist.


def _stack(module: _Module, cursor: Cursor) -> None:
    module.stack = number(module, cursor) & 0xFFFF


def _file(module: Module, cursor: Cursor) -> None:
    module.emit(Data(BYTE, [nasm.file_bytes(module, cursor, ":")], module.dialect))


_DIRECTIVES: dict[str, Callable[[_Module, Cursor], object]] = {
    "org": _org,
    "label": _label,
    "virtual": _virtual,
    "end": _end,
    "load": _load,
    "assert": _assert,
    "err": _assert,
    "align": _align,
    "file": _file,
    "segment": _segment,
    "entry": _entry,
    "stack": _stack,
    **{name: nasm.DIRECTIVES[name] for name in ("use16", "use32")},
    **dict.fromkeys(("format", "display", "heap"), lambda module, cursor: cursor.rest()),
}
