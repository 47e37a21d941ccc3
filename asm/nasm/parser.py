"""Turns the lines that the preprocessor yields into statements.

line = [label [":"]] [directive | "equ" expression | ["times" expression] (data | instruction)]
"""

from __future__ import annotations

from collections.abc import Callable, Iterator

from asm.errors import SourceError, suggestion
from asm.expressions import Constant, Node, Reference, apply, check_complexity
from asm.model import BYTE, DATA_DIRECTIVES, NEAR, Name, Section, Segment, Type, Value
from asm.nasm.expression import expression, number, operand
from asm.nasm.lexer import tokenize
from asm.nasm.module import Module
from asm.statements import Align, Data, Duplicate, Element, Equate, Item, Repeat, Statement
from asm.tokens import Cursor, is_string
from asm.x86 import forms
from asm.x86.instruction import Instruction

_RESERVATIONS = {f"res{name[1]}": type for name, type in DATA_DIRECTIVES.items()}
_SIZE_PREFIXES = {"o": forms.OPERAND_SIZE, "a": forms.ADDRESS_SIZE}
_PREFIXES = forms.PREFIXES | forms.SEGMENT_PREFIXES
_PREFIXES |= {f"{kind}{bits}": code for kind, code in _SIZE_PREFIXES.items() for bits in (16, 32)}
_MNEMONICS = (forms.MNEMONICS - forms.STRINGS - forms.SIZED_X87) | {"xlat"}
_WITHOUT_EFFECT = (
    "public",
    "private",
    "use16",
    "code",
    "data",
    "bss",
    "exec",
    "write",
    "alloc",
    ",",
)
_COUNTERS = {"cx": 16, "ecx": 32}  # after LOOP
_PROCESSORS = {"8086": 86, "pentium": 586} | {f"{n}86": n * 100 + 86 for n in range(1, 6)}


def line(module: Module, cursor: Cursor) -> None:
    if cursor.accept("["):
        if cursor.key not in DIRECTIVES or cursor.words[-1] != "]":
            raise cursor.expected("a directive between [ and ]")
        cursor.keys[len(cursor.words) - 1] = ""
        cursor.words.pop()
    elif _starts_with_name(cursor) and _label(module, cursor):
        return
    if cursor.key in DIRECTIVES:
        DIRECTIVES[cursor.take().lower()](module, cursor)
    elif cursor.key:
        module.emit(statement(module, cursor))
    cursor.finish()


def _starts_with_name(cursor: Cursor) -> bool:
    if cursor.key not in KEYWORDS or cursor.peek() in (":", "equ"):
        return True
    is_data = cursor.peek() in DATA_DIRECTIVES or cursor.peek() in _RESERVATIONS
    return is_data and cursor.key not in _PREFIXES and cursor.peek(2) != ""


def _label(module: Module, cursor: Cursor) -> bool:
    """Defines the name that starts the line. Tells whether that was all of the line."""
    word = cursor.name("an instruction, a directive or a label")
    has_colon = cursor.accept(":")
    if cursor.accept("equ"):
        node = apply(_plain, cursor.at, expression(module, cursor))
        earlier = module.scope.names.get(module.qualified(word))
        if earlier and isinstance(node, Constant) and earlier.value == node.value:
            return True
        name = module.define(word, "constant", 0)
        name.is_constant = isinstance(node, Constant)
        module.emit(Equate(name, node))
        cursor.finish()
        return True
    if not has_colon and cursor.key and cursor.key not in KEYWORDS:
        cursor.seek(0)
        raise _unknown(cursor)
    if not (has_colon or cursor.key):
        module.warn(f"'{word}' is taken as a label, though it has no colon", 0)
    module.label(word, 0)
    return not cursor.key


def _plain(value: Value) -> Value:
    if value.registers:
        raise SourceError("EQU needs a number: use %define to name a register")
    return Value(
        value.number, value.section, paragraph=value.paragraph, real=value.real, anchor=value.anchor
    )


def _unknown(cursor: Cursor) -> SourceError:
    at, word = cursor.at, cursor.name("an instruction")
    advice = suggestion(word, KEYWORDS)
    return SourceError(f"'{word}' is not an instruction, a directive or a macro{advice}", at)


def statement(module: Module, cursor: Cursor) -> Statement:
    if not cursor.accept("times"):
        return _body(module, cursor)
    uses_address = "$" in cursor.keys
    count = _count(module, expression(module, cursor))
    cursor.accept(":")  # FASM's
    repeat = Repeat(count, _body(module, cursor))
    repeat.is_padding = uses_address
    return repeat


def _count(module: Module, node: Node) -> Node:
    if isinstance(node, Reference) and not module.scope.find(node.key):
        module.refuse("a count that is defined further down", "define it above", node.at)
    return node


def _body(module: Module, cursor: Cursor) -> Statement:
    if cursor.key in _PREFIXES and cursor.peek() in DATA_DIRECTIVES:
        module.warn(f"NASM takes {cursor.key.upper()} for a prefix here, not a name", cursor.at)
        cursor.take()
    key = cursor.key
    if key in DATA_DIRECTIVES:
        cursor.take()
        type = DATA_DIRECTIVES[key]
        return Data(type, _items(module, cursor, type, 0), module.dialect)
    if key in _RESERVATIONS:
        cursor.take()
        type = _RESERVATIONS[key]
        return Data(
            type, [Duplicate(expression(module, cursor), [bytes(type.size)])], module.dialect
        )
    if cursor.accept("incbin"):
        return Data(BYTE, [file_bytes(module, cursor, ",")], module.dialect)
    return _instruction(module, cursor)


def _items(module: Module, cursor: Cursor, type: Type, depth: int) -> list[Item]:
    check_complexity(depth, 0, cursor.at)
    items: list[Item] = []
    while cursor.key:
        node = _element(module, cursor)
        if not cursor.accept("dup"):
            items.append(Element(type.size, node))
        elif cursor.accept("("):
            items.append(Duplicate(_count(module, node), _items(module, cursor, type, depth + 1)))
            cursor.expect(")")
        else:
            items.append(Duplicate(node, [Element(type.size, _element(module, cursor))]))
        if not cursor.accept(","):
            break
    return items


def _element(module: Module, cursor: Cursor) -> Node:
    return Constant(Value()) if cursor.accept("?") else expression(module, cursor)


def file_bytes(module: Module, cursor: Cursor, before_offset: str) -> bytes:
    if not is_string(cursor.key):
        raise cursor.expected("the name of a file, in quotes")
    at = cursor.at
    path = module.sources.require(cursor.take()[1:-1], module.line, at)
    data = module.sources.read_bytes(path)
    module.layout.unit.binary_includes.append(str(path))
    if cursor.accept(before_offset):
        data = data[number(module, cursor) :]
    return data[: number(module, cursor)] if cursor.accept(",") else data


def _instruction(module: Module, cursor: Cursor) -> Instruction:
    prefixes = []
    while cursor.key in _PREFIXES:
        key = cursor.take().lower()
        if key[1:] != str(module.mode.bits):
            prefixes.append(_PREFIXES[key])
    if not cursor.key and prefixes:
        return Instruction("", [], module.mode, prefixes)
    if cursor.key not in (forms.MNEMONICS if module.dialect.is_fasm else _MNEMONICS):
        raise _unknown(cursor)
    mnemonic = cursor.take().lower()
    operands = []
    while cursor.key:
        operands.append(operand(module, cursor))
        if not cursor.accept(","):
            break
    if mnemonic.startswith("loop") and cursor.keys[cursor.at - 1] in _COUNTERS and operands[1:]:
        operands.pop()
        if _COUNTERS[cursor.keys[cursor.at - 1]] != module.mode.bits:
            prefixes.append(forms.ADDRESS_SIZE)
    return Instruction(mnemonic, operands, module.mode, prefixes)


def _org(module: Module, cursor: Cursor) -> None:
    origin = number(module, cursor)
    if module.origin not in (None, origin) or origin < 0:
        raise SourceError("a program has one ORG; to skip ahead, pad with TIMES")
    module.origin = module.sections[".text"].base = origin


def _bits(module: Module, bits: int) -> None:
    if bits not in (16, 32):
        raise SourceError("BITS is 16 or 32 here")
    module.mode = module.mode._replace(bits=bits)


def _cpu(module: Module, cursor: Cursor) -> None:
    module.mode = module.mode._replace(cpu=_PROCESSORS.get(cursor.rest().lower(), 0))


def _section(module: Module, cursor: Cursor) -> None:
    name = cursor.name("the name of a section")
    section = module.section = module.named_section(name, "private" in cursor.keys[cursor.at :])
    while cursor.key:
        key = cursor.take().lower()
        cursor.accept("=")
        if key in ("nobits", "progbits"):
            section.reserved = key == "nobits"
        elif key == "align":
            section.alignment = Align(number(module, cursor), b"").boundary
        elif key == "start":
            section.start = number(module, cursor)
        elif key == "vstart":
            section.virtual_start = section.base = number(module, cursor)
        elif key == "valign" and section.virtual_start is not None:
            number(module, cursor)
        elif key == "follows":
            module.follows[name] = cursor.take()
        elif key == "stack":
            section.segment.combine, section.reserved = "stack", True
        elif key == "class":
            section.segment.class_name = cursor.take().strip("'\"").upper()
        elif key == "common":
            section.segment.combine = key
        elif key == "absolute":
            section.segment.combine, section.segment.address = "at", number(module, cursor) * 16
        elif key in ("valign", "vfollows", "use32", "overlay"):
            raise SourceError(f"'{key}' is not supported for a section", cursor.at - 1)
        elif key not in _WITHOUT_EFFECT:
            module.warn(f"'{key}' is not an attribute of a section, and is ignored", cursor.at - 1)


def _absolute(module: Module, address: int) -> None:
    module.section = Section(Segment("", combine="absolute"))
    module.section.base = address


def _struc(module: Module, cursor: Cursor) -> None:
    at, name = cursor.at, cursor.name("the structure's name")
    module.structure = name, module.section
    _absolute(module, number(module, cursor) if cursor.accept(",") else 0)
    module.label(name, at)


def _generate(module: Module, text: str) -> None:
    written, module.line = module.line, module.line.rewritten(text)
    line(module, tokenize(module.line))
    module.line = written


def _endstruc(module: Module, cursor: Cursor) -> None:
    if module.structure is None:
        raise SourceError("this ENDSTRUC has no STRUC")
    name, outer = module.structure
    _generate(module, f"${name}_size equ $ - ${name}")
    module.structure, module.section = None, outer


def _istruc(module: Module, cursor: Cursor) -> None:
    module.instances += 1
    module.instance = cursor.name("the structure's name"), f"..@instance{module.instances}"
    module.label(module.instance[1], None)


def _pad_instance(module: Module, offset: str) -> None:
    """`offset` may mention {}, the structure."""
    if module.instance is None:
        raise SourceError("this has no ISTRUC")
    structure, start = module.instance
    _generate(module, f"times {offset.replace('{}', structure)} - ($ - {start}) db 0")
    module.layout.unit.statements[-1].is_padding = False


def _at(module: Module, cursor: Cursor) -> None:
    field = cursor.name("a field")
    _pad_instance(module, f"{'{}' * field.startswith('.')}{field} - {{}}")
    if cursor.accept(",") and cursor.key:
        module.emit(statement(module, cursor))


def _iend(module: Module, cursor: Cursor) -> None:
    _pad_instance(module, "{}_size")
    module.instance = None


def _aligner(default: bytes) -> Callable[[Module, Cursor], None]:
    def directive(module: Module, cursor: Cursor) -> None:
        boundary, fill = number(module, cursor), default
        if cursor.accept(","):
            filler = _body(module, cursor)
            filler.section = module.section
            if not module.layout.try_out(filler, module.line) or filler.size != 1:
                raise SourceError("what fills the gap must be one byte long")
            fill = filler.data
        module.emit(Align(boundary, fill))

    return directive


def _declared(cursor: Cursor) -> Iterator[tuple[str, int]]:
    """Names with their tokens' indexes. What follows a colon is for the object format."""
    while cursor.key:
        at = cursor.at
        yield cursor.name().removeprefix("$"), at
        while cursor.key and not cursor.accept(","):
            cursor.take()


def _extern(module: Module, cursor: Cursor) -> None:
    for word, _ in _declared(cursor):
        module.externs[word] = module.imports.names[word] = Name.extern(word, module.line, NEAR)


def _global(module: Module, cursor: Cursor) -> None:
    module.publics |= {word: (module.line, at) for word, at in _declared(cursor)}


def _group(module: Module, cursor: Cursor) -> None:
    at, name = cursor.at, cursor.name("the group's name")
    group = module.shared.setdefault(name, Segment(name, combine="group"))
    module.define(name, "segment", at).value = Value(paragraph=group)
    while cursor.key:
        module.grouped.append((group, cursor.name("a segment"), module.line))


DIRECTIVES: dict[str, Callable[[Module, Cursor], object]] = {
    "org": _org,
    "bits": lambda module, cursor: _bits(module, number(module, cursor)),
    "use16": lambda module, cursor: _bits(module, 16),
    "use32": lambda module, cursor: _bits(module, 32),
    "cpu": _cpu,
    "section": _section,
    "segment": _section,
    "absolute": lambda module, cursor: _absolute(module, number(module, cursor)),
    "struc": _struc,
    "endstruc": _endstruc,
    "istruc": _istruc,
    "at": _at,
    "iend": _iend,
    "align": _aligner(b"\x90"),
    "alignb": _aligner(b"\0"),
    "extern": _extern,
    "global": _global,
    "group": _group,
    **dict.fromkeys(("map", "list", "warning", "uppercase"), lambda module, cursor: cursor.rest()),
}
KEYWORDS = _MNEMONICS.union(
    _PREFIXES, DATA_DIRECTIVES, _RESERVATIONS, DIRECTIVES, ("times", "incbin", "equ")
)
