"""The value of the name, register or operand that the pointer rests on in a line of source."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate, pairwise

from realmode.analysis import registers, values
from realmode.debugger import operands
from realmode.debugger.operands import Value
from realmode.debugger.places import scalar, variable_name_at
from realmode.debugger.session import Debugger
from realmode.debugger.watches import Watch
from realmode.errors import UsageError
from realmode.language.words import Word, scan_line

_LONGEST = 100  # characters of a value
_TYPE_OF_SIZE = {1: "byte", 2: "word", 4: "dword"}
_BEFORE_OPERANDS = ("instruction", "macro", "directive", "definition", "comment")


def operand_at(line: str, column: int, is_nasm: bool) -> str:
    """A name or a register; or the whole operand, if that has brackets or a segment."""
    words = scan_line(line, "nasm" if is_nasm else "masm")[0]
    at = next((at for at, word in enumerate(words) if word.start <= column < word.end), None)
    if at is None:
        return ""
    role, operand = words[at].role, _operand_around(words, at)
    has_segment = any(a.role == "register" and b.text == ":" for a, b in pairwise(operand))
    if has_segment or any(word.text == "[" for word in operand):
        return line[operand[0].start : operand[-1].end]
    if role not in ("register", "name", "definition"):
        return ""
    first = at
    while first and "." in (words[first].text[0], words[first - 1].text):  # a structure's field
        if words[first - 1].end != words[first].start or words[first - 1] not in operand:
            break
        first -= 1
    return line[words[first].start : words[at].end]


def _operand_around(words: Sequence[Word], at: int) -> Sequence[Word]:
    numbers = [*accumulate(w.text == "," or w.role in _BEFORE_OPERANDS for w in words)]
    lead, *operand = (w for w, number in zip(words, numbers, strict=True) if number == numbers[at])
    return operand if lead is not words[at] and lead.role != "definition" else ()


def value_at(debugger: Debugger, line: str, column: int) -> tuple[str, Value]:
    """The text there, and its value. Memory with no type has the size that the line gives it."""
    computer = debugger.computer
    text = operand_at(line, column, computer.source.is_nasm)
    value = Watch(text).evaluate(computer, debugger.slots())
    if value.place and value.is_stored and "[" in text:
        type = _TYPE_OF_SIZE.get(_size_used(debugger, line))
        if type and scalar(type).size != value.place.size:
            value = operands.stored(computer, value.place._replace(shape=scalar(type)), "contents")
    return text, value


def _size_used(debugger: Debugger, line: str) -> int:
    """Of the memory operand, if the line is one instruction. It is known by its text."""
    source, line = debugger.computer.source, line.strip()
    for span in source.all_spans:
        if span.is_code and span.location.text.strip() == line:
            instruction = debugger.code.decode(source.address_of(span))
            if instruction.memory and instruction.size == span.size:
                return instruction.memory.size
    return 0


def describe(debugger: Debugger, line: str, column: int) -> str | None:
    """None while the program moves, and where there is no value."""
    if debugger.moving:
        return None
    try:
        text, value = value_at(debugger, line, column)
    except UsageError:
        return None
    if value.kind == "register" and value.bits:
        return f"{text} = {values.in_every_base(value.number, value.bits)}"
    computer = debugger.computer
    shown = operands.show(computer, value)
    said = f"{text} = {shown[:_LONGEST]}{'...' if shown[_LONGEST:] else ''}"
    if not (value.place and value.is_stored):
        return said
    said += f"\n{values.type_of(value.place.shape)} at {value.place}"
    name = variable_name_at(computer.source, value.place.address)
    if name and "[" in text and name.lower() != text.strip("[]").lower():
        said += f", which is {name}"
    for word in scan_line(text, "masm")[0]:
        if word.key in registers.BITS:
            said += f"\n{word.text} = {debugger.show(word.key)}"
    return said
