"""DB and its kin, and instances of structures and records.

items = item {"," item}
item  = "?" | expression | expression DUP "(" items ")" | "<" initialisers ">"
"""

from __future__ import annotations

from asm.errors import SourceError
from asm.expressions import Constant, Node, apply, check_complexity
from asm.masm.expression import address, expression, string_bytes
from asm.masm.module import Module
from asm.masm.operators import offset_of
from asm.masm.structures import Record, Structure, record_value
from asm.model import DATA_DIRECTIVES, TYPES, Type, Value
from asm.statements import Data, Duplicate, Element, Item
from asm.tokens import Cursor, is_string

DIRECTIVES = DATA_DIRECTIVES | dict.fromkeys(("df", "dp"), TYPES["fword"])
_CLOSERS = {"<": ">", "{": "}"}
_ENDS_OF_ITEM = ("", ",", ")", ">", "}")


def type_of(module: Module, key: str) -> Type | None:
    """The type that a word defines data of, if it is such a word."""
    type = DIRECTIVES.get(key) or module.type_named(key)
    return None if type is None or type.is_code else type


def define(module: Module, cursor: Cursor, name_at: int | None) -> None:
    type = type_of(module, module.key(cursor.take()))
    assert type
    module.item_size = type.size
    try:
        _define(module, cursor, name_at, type)
    finally:
        module.item_size = 0


def _define(module: Module, cursor: Cursor, name_at: int | None, type: Type) -> None:
    word = "" if name_at is None else cursor.words[name_at]
    if module.structures:
        items: list[Item] = _items(module, cursor, type, 0) if cursor.key else [bytes(type.size)]
        module.structures[-1].add_field(module, word, type, items, name_at)
        return
    variable = module.place(word, "variable", name_at, type) if word else None
    if not cursor.key and isinstance(type, Structure):
        items = type.instance(module, {})
    elif not cursor.key and module.dialect.name == "tasm":
        module.warn("a value is missing here, so TASM puts a zero", cursor.at - 1)
        items = [bytes(type.size)]
    else:
        items = _items(module, cursor, type, 0)
    module.emit(Data(type, items, module.dialect, variable))


def _items(module: Module, cursor: Cursor, type: Type, depth: int) -> list[Item]:
    check_complexity(depth, 0, cursor.at)
    items = _missing_items(module, cursor, type)
    items += _item(module, cursor, type, depth)
    while cursor.key:
        last = cursor.keys[cursor.at - 1]
        if cursor.accept(","):
            if cursor.key in ("", ",", ")"):
                items += _missing_items(module, cursor, type)
            if cursor.key in ("", ")"):
                break
        elif cursor.key not in _ENDS_OF_ITEM and (is_string(cursor.key) or is_string(last)):
            module.warn("a comma is missing before this", cursor.at)
        else:
            break
        items += _item(module, cursor, type, depth)
    return items


def _missing_items(module: Module, cursor: Cursor, type: Type) -> list[Item]:
    """emu8086 passes over a comma too many. MASM 5 and TASM put a zero where a value is missing."""
    dialect = module.dialect
    fills = dialect.version == 5 or dialect.name == "tasm"
    is_trailing = cursor.key in ("", ")") and cursor.keys[cursor.at - 1] == ","
    missing = 0
    while cursor.accept(","):
        missing += 1
        if not fills:
            module.tolerate("there is no value before this comma", cursor.at - 1)
    missing += is_trailing or bool(missing and not cursor.key)
    if not (missing and fills):
        return []
    module.warn(f"a value is missing here, so {dialect.title} puts a zero", cursor.at - 1)
    return [bytes(type.size)] * missing


def _item(module: Module, cursor: Cursor, type: Type, depth: int) -> list[Item]:
    key, at = cursor.key, cursor.at
    if cursor.peek() in _ENDS_OF_ITEM:
        if key == "?":
            cursor.take()
            return [bytes(type.size)]
        if type.size == 1 and is_string(key):
            return [string_bytes(module, cursor.take(), at)]
    if key in _CLOSERS:
        if isinstance(type, Record):
            return [Element(type.size, record_value(module, cursor, type))]
        if isinstance(type, Structure):
            return _instance(module, cursor, type, depth + 1)
    if key.endswith("r") and key[0].isdigit() and not key[:-1].strip("0123456789abcdef"):
        cursor.take()  # a real number given by its bits
        return [Element(type.size, Constant(Value(int(key[:-1], 16)), at))]
    is_reversed = key == "dup" and cursor.peek()[:1].isdigit()  # emu8086 takes DUP 50 ("$")
    if is_reversed:
        cursor.take()
    node = _missing_count(module, cursor) or expression(module, cursor)
    lacks_dup = not is_reversed and cursor.key == "(" and cursor.peek() == "?"
    if lacks_dup:
        module.warn("DUP is missing before this", cursor.at)
    if is_reversed or lacks_dup or cursor.accept("dup"):
        if module.dialect.loose and not isinstance(node, Constant):
            node = _count(module, node)
        if cursor.key == "<" and not isinstance(type, Structure | Record):
            module.tolerate("the values of DUP go between ( and )", cursor.at)
            cursor.take()
            inner = _items(module, cursor, type, depth + 1)
            cursor.expect(">")
            return [Duplicate(node, inner)]
        if not cursor.accept("("):
            return [Duplicate(node, _item(module, cursor, type, depth + 1))]
        inner = [bytes(type.size)] if cursor.key == ")" else _items(module, cursor, type, depth + 1)
        cursor.expect(")")
        return [Duplicate(node, inner)]
    if isinstance(type, Structure):
        raise SourceError(f"the values for a {type.name} go between < and >", at)
    if isinstance(node, Constant) and not node.value.real and node.value.text is None:
        if type.name.startswith("real"):
            node = Constant(Value(real=str(node.value.number)), at)
        elif type.size == 10 and module.radix == 10 and _is_digits(cursor, at):
            number = node.value.number  # DT takes plain digits as packed BCD
            sign = 1 << 79 if number < 0 else 0
            node = Constant(Value(int(str(abs(number)), 16) | sign), at)
    return [Element(type.size, address(module, node))]


def _missing_count(module: Module, cursor: Cursor) -> Node | None:
    """Finished programs for emu8086 have `x db dup(0)`. How much room it gives is not known."""
    if cursor.key != "dup" or cursor.peek() not in ("(", "<"):
        return None
    advice = ", so 1 is taken" if module.dialect.loose else ", as in 10 DUP (0)"
    module.tolerate(f"DUP needs a count before it{advice}", cursor.at)
    return Constant(Value(1), cursor.at)


def _count(module: Module, node: Node) -> Node:
    """Before DUP, emu8086 takes a variable for its address, which often makes room enough."""
    value = module.value_if_known(node)
    if not (value and value.memory):
        return node
    module.warn("the count of DUP is this variable's address, not its value: use EQU", node.at)
    return apply(offset_of, node.at, node)


def _instance(module: Module, cursor: Cursor, structure: Structure, depth: int) -> list[Item]:
    check_complexity(depth, 0, cursor.at)
    closer = _CLOSERS[cursor.take()]
    given: dict[int, list[Item]] = {}
    position = 0
    while not cursor.accept(closer):
        if cursor.accept(","):
            position += 1
            continue
        if cursor.peek() == "=" and cursor.key in structure.fields:  # TASM's {field = value}
            field = structure.fields[module.key(cursor.take())]
            position = [member.field for member in structure.members].index(field)
            cursor.take()
        if position >= len(structure.members) or position in given:
            raise cursor.expected(f"'{closer}'")
        field = structure.members[position].field
        assert field.type
        is_scalar = not isinstance(field.type, Structure | Record)
        if cursor.key in _CLOSERS and (is_scalar or field.count > 1):
            inner_closer = _CLOSERS[cursor.take()]
            if cursor.key != inner_closer:
                given[position] = _items(module, cursor, field.type, depth + 1)
            cursor.expect(inner_closer)
        else:
            given[position] = _item(module, cursor, field.type, depth + 1)
    return structure.instance(module, given)


def _is_digits(cursor: Cursor, at: int) -> bool:
    """They may have a minus before them."""
    return cursor.keys[at + 1 if cursor.keys[at] == "-" else at].isdigit()
