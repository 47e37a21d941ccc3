"""Works out what kind of statement a line is, and hands it on.

    line = {label ":"} [name definer ... | macro arguments | directive ... | instruction]

Any word may be a name: where it stands decides, not a list of reserved words.
"""

from __future__ import annotations

import re

from asm.errors import SourceError, suggestion
from asm.expressions import apply
from asm.masm import (
    conditions,
    control,
    data,
    emu8086,
    macros,
    names,
    options,
    procedures,
    segments,
    structures,
    texts,
)
from asm.masm.expression import anonymous_label, expression
from asm.masm.lexer import LETTER, STRING
from asm.masm.module import Definer, Directive, Module
from asm.model import NEAR
from asm.operators import marked
from asm.sources import check_length
from asm.tokens import Cursor, is_name
from asm.x86.forms import BRANCHES, MNEMONICS, PREFIXES, SEGMENT_PREFIXES
from asm.x86.instruction import Instruction
from asm.x86.matching import most_operands

# These read their operands as they are written, before text macros are replaced.
_RAW: dict[str, Directive] = conditions.RAW | macros.RAW | options.RAW
_RAW_DEFINERS: dict[str, Definer] = macros.DEFINERS | texts.DEFINERS | names.RAW_DEFINERS

_DIRECTIVES: dict[str, Directive] = (control.DIRECTIVES | names.DIRECTIVES | options.DIRECTIVES) | (
    procedures.DIRECTIVES | segments.DIRECTIVES
)
_DEFINERS: dict[str, Definer] = (
    names.DEFINERS | procedures.DEFINERS | segments.DEFINERS | structures.DEFINERS
) | _RAW_DEFINERS

_PREFIXES = PREFIXES | {f"seg{name}": code for name, code in SEGMENT_PREFIXES.items()}
_BLOCKS = ("proc", "endp", "segment", "ends", "struc", "struct", "macro", "proto")
_AFTER_A_NAME = frozenset((":", "::", *_DEFINERS, *data.DIRECTIVES))
KEYWORDS = MNEMONICS.union(_PREFIXES, _RAW, _DIRECTIVES, _DEFINERS, data.DIRECTIVES)


def parse(module: Module, cursor: Cursor) -> None:
    if "&" in cursor.keys and cursor.key[0] not in ".%":
        cursor = _without_ampersands(module, cursor)
    if _is_plain_instruction(module, cursor):
        _instruction(module, cursor)
        return
    if cursor.key == "#":
        emu8086.directive(module, cursor)
        return
    if cursor.key > "\x7f" and not any(map(str.isalnum, cursor.line.text)):
        return  # a ruler of box characters, which TASM takes for blanks
    if cursor.key == "%":
        cursor = texts.percent_line(module, cursor)
    joiners = ("\\",) if module.dialect.version == 5 else ("\\", ",")
    if cursor.words and cursor.words[-1] in joiners and cursor.key not in options.RAW:
        cursor = _continued(module, cursor)
    if "{" in cursor.keys and "}" not in cursor.keys and cursor.key not in _RAW:
        cursor = _up_to_brace(module, cursor)
    _labels(module, cursor)
    if cursor.key and not _raw_statement(module, cursor):
        shares_names = module.mode.ideal and cursor.key in ("public", "global")  # of EQUs too
        if not shares_names and (replaced := texts.replaced(module, cursor)) is not cursor:
            cursor = replaced
            _labels(module, cursor)
            if not cursor.key or _raw_statement(module, cursor):
                return
        _statement(module, cursor)
        if cursor.key:
            _finish(module, cursor)


def _finish(module: Module, cursor: Cursor) -> None:
    """For a line with words left over."""
    is_extra = cursor.key in (",", "dup") or cursor.keys[cursor.at - 1] in ("endp", "ends")
    if is_extra and module.dialect.version == 5:
        module.warn("MASM 5 ignores the rest of this line", cursor.at)
        cursor.rest()
    cursor.finish()


def _without_ampersands(module: Module, cursor: Cursor) -> Cursor:
    """An & beside a name is no operator: to MASM in a macro, and to TASM anywhere."""
    if module.dialect.loose or not (module.expansions or module.dialect.name == "tasm"):
        return cursor
    if cursor.key in _RAW or cursor.key in module.macros or cursor.peek() in _RAW_DEFINERS:
        return cursor
    text = re.sub(rf"({STRING}|;.*)|(?<={LETTER})&+|&+(?={LETTER})", r"\1", cursor.line.text)
    module.line = cursor.line.rewritten(text)
    return module.tokenize(module.line)


def _is_plain_instruction(module: Module, cursor: Cursor) -> bool:
    """Most lines are, and need none of the other questions asked of them."""
    keys = cursor.keys
    return (
        keys[0] in MNEMONICS
        and keys[1] not in _AFTER_A_NAME
        and keys[2] in ("", ",")
        and cursor.words[-1] not in ("\\", ",")
        and "(" not in keys
        and keys[0] not in module.macros
        and module.texts.keys().isdisjoint(keys)
    )


def _continued(module: Module, cursor: Cursor) -> Cursor:
    """Joins the lines that go on after a backslash or, as in MASM 6, after a comma."""
    line, last = cursor.line, cursor
    pieces = []
    while last.words[-1:] in (["\\"], [","]) and (following := module.next_line()):
        upcoming = module.tokenize(following)
        if last.words[-1] == ",":
            if not upcoming.key:
                continue
            if _starts_statement(module, upcoming):
                module.unread(following)
                break
        pieces.append(last.rest().removesuffix("\\"))
        last = upcoming
    if not pieces:
        return cursor
    indent = line.text[: line.start_of(0)]
    module.line = line.rewritten(indent + " ".join([*pieces, last.line.text]))
    return module.tokenize(module.line)


def _up_to_brace(module: Module, cursor: Cursor) -> Cursor:
    """TASM lets a list in braces go on over several lines, whose ends count as commas."""
    if module.dialect.loose or cursor.key in module.macros:
        return cursor
    line, text = cursor.line, cursor.line.text[: cursor.line.start_of(len(cursor.words))]
    while text.count("{") > text.count("}") and (following := module.next_line()):
        more = module.tokenize(following).rest()
        is_joined = text[-1] in "{," or more[:1] in ("", "}", ",")
        text = check_length(text + ("" if is_joined else ",") + more.removesuffix("\\").rstrip())
    module.line = line.rewritten(text)
    return module.tokenize(module.line)


def _starts_statement(module: Module, cursor: Cursor) -> bool:
    key, second = cursor.key, cursor.peek()
    if second == ",":
        return False
    if second == ":":
        return not module.type_named(cursor.peek(2)) and cursor.peek(2) != "ptr"
    tables = (MNEMONICS, _PREFIXES, _RAW, _DIRECTIVES, _DEFINERS, module.macros)
    return (
        any(key in table for table in tables)
        or second in _DEFINERS
        or any(data.type_of(module, word) for word in (key, second))
    )


def _labels(module: Module, cursor: Cursor) -> None:
    while cursor.peek() in (":", "::") and not module.is_register(cursor.key):
        if cursor.peek(2) == "equ":
            del cursor.keys[cursor.at + 1], cursor.words[cursor.at + 1]  # limit: EQU 5
            return
        if cursor.key == "assume" and cursor.peek(2) in SEGMENT_PREFIXES:
            module.tolerate("ASSUME takes no colon", cursor.at + 1)
            del cursor.keys[cursor.at + 1], cursor.words[cursor.at + 1]
            return
        at = cursor.at
        word = cursor.name("a label, which starts with a letter")
        is_local = cursor.take() == ":"
        if word == "@@":
            module.anonymous_labels += 1
            word, is_local = anonymous_label(module.anonymous_labels), False
        procedures.begin_body(module)
        try:
            module.place(word, "label", at, NEAR, is_local and not word.startswith("??0"))
        except SourceError as problem:
            module.layout.report.error(problem, module.line)


def defines_name(module: Module, cursor: Cursor) -> bool:
    """Whether the first word is a name, and the second a directive that defines it."""
    key, second, third = cursor.key, cursor.peek(), cursor.peek(2)
    is_dotted = key[:1] == "." and second != "macro"  # MASM 5's users wrote their own .IF
    if not is_name(key) or (key in _DIRECTIVES and (third == ":" or is_dotted)):
        return False
    if key == "include" and (second == "macro" or third[:1] in (".", "\\", "/", "-")):
        return False  # a file's name
    if second in _DEFINERS:
        if second in ("equ", "=") or (second == "macro" and key not in ("title", "subttl")):
            return key != "macro"
        if key in options.TAKE_TEXT:
            return second != "label" and third in ("", "near", "far")
        if key in _DEFINERS or key in conditions.RAW or key in ("end", "public", "invoke", "endm"):
            return False
        is_operation = key in MNEMONICS or key in module.macros
        if second == "label":
            return not is_operation or bool(module.type_named(third))
        if not is_operation:
            return True
        has_operands = third == "," and (second != "proc" or ":" not in cursor.keys)
        return second in _BLOCKS and not has_operands and key not in ("jmp", "call")
    if not data.type_of(module, second) or third == "ptr":
        return False
    if key in data.DIRECTIVES and second not in data.DIRECTIVES:  # dw flags<1>
        return False
    if second in data.DIRECTIVES:
        if third in ("", ",", "[", "+") or third.startswith("."):  # inc dd
            return not any(
                key in table for table in (MNEMONICS, module.macros, _RAW, data.DIRECTIVES)
            )
        return True
    tables = (MNEMONICS, module.macros, _RAW, _DIRECTIVES, _DEFINERS, data.DIRECTIVES)
    return not any(key in table for table in tables) or third in ("?", "<", "{")


def _raw_statement(module: Module, cursor: Cursor) -> bool:
    key = cursor.key
    if defines_name(module, cursor):
        if cursor.peek() not in _RAW_DEFINERS:
            return False
        _definition(module, cursor)
    elif key in module.macros and not module.macros[key].is_function:
        macros.call(module, cursor)
    elif key in _RAW:
        cursor.take()
        _RAW[key](module, cursor)
    elif key == "macro":
        _keyword_first(module, cursor)
    else:
        return False
    return True


def _statement(module: Module, cursor: Cursor) -> None:
    key = cursor.key
    if defines_name(module, cursor):
        _definition(module, cursor)
    elif key in MNEMONICS or key in _PREFIXES or key in SEGMENT_PREFIXES:
        _instruction(module, cursor)
    elif key in _DIRECTIVES:
        cursor.take()
        _DIRECTIVES[key](module, cursor)
    elif data.type_of(module, key):
        data.define(module, cursor, None)
    elif key in _DEFINERS:
        _keyword_first(module, cursor)
    elif key == "." and f".{cursor.peek()}" in _DIRECTIVES:
        cursor.take()
        _DIRECTIVES[f".{cursor.take().lower()}"](module, cursor)
    elif joined := re.fullmatch(r"(\.stack)(\d\w*)|(\.model)([a-z]+)", key):
        module.tolerate("a blank is missing in this directive", cursor.at)
        module.generate(" ".join(filter(None, joined.groups())) + cursor.rest()[len(key) :])
    elif macros.define_early(module, key):
        macros.call(module, cursor)
    else:
        raise _unknown(module, cursor)


def _definition(module: Module, cursor: Cursor) -> None:
    name_at = cursor.at
    cursor.take()
    if cursor.key in _DEFINERS:
        _DEFINERS[cursor.take().lower()](module, cursor, name_at)
    else:
        data.define(module, cursor, name_at)


def _keyword_first(module: Module, cursor: Cursor) -> None:
    """IDEAL mode's `PROC name`, and the bare `ENDP` and `ENDS`."""
    definer = _DEFINERS[cursor.take().lower()]
    name_at = cursor.at if is_name(cursor.key) else None
    if name_at is not None:
        cursor.take()
    definer(module, cursor, name_at)


def _instruction(module: Module, cursor: Cursor) -> None:
    procedures.begin_body(module)
    prefixes = []
    while cursor.key in _PREFIXES or cursor.key in SEGMENT_PREFIXES:
        prefixes.append(_PREFIXES.get(cursor.key) or SEGMENT_PREFIXES[cursor.key])
        cursor.take()
        cursor.accept(":")
    if cursor.key and cursor.key not in MNEMONICS:
        raise _unknown(module, cursor)
    mnemonic = cursor.key and cursor.take().lower()
    if mnemonic == "call" and procedures.call_with_arguments(module, cursor):
        return
    operands = []
    is_stack = mnemonic in ("push", "pop")
    most = most_operands(mnemonic) if mnemonic and module.dialect.version == 5 else 0
    while cursor.key:
        operands.append(expression(module, cursor))
        if mnemonic in BRANCHES:
            cursor.accept(":")  # jmp done:
        if len(operands) == most or not (cursor.accept(",") or is_stack):
            break
    if cursor.key:
        _finish(module, cursor)
    if mnemonic in ("ret", "iret"):
        mnemonic, operands = procedures.leave(module, mnemonic, operands)
    elif mnemonic == "jmp" and len(operands) == 1 and _is_skipped_as_three_bytes(module):
        operands = [apply(marked("near"), operands[0].at, operands[0])]
    if is_stack and operands:  # TASM takes several
        for operand in operands:
            module.emit(Instruction(mnemonic, [operand], module.mode, prefixes))
    else:
        instruction = Instruction(mnemonic, operands, module.mode, prefixes)
        if module.rules:
            instruction.looks_ahead = module.rules.looks_ahead(cursor)
        module.emit(instruction)


def _is_skipped_as_three_bytes(module: Module) -> bool:
    """`JZ $+5` before a JMP counts on the three bytes that MASM 5 and TASM leave for it."""
    last = module.layout.unit.statements[-1:] if module.dialect.version != 6 else []
    return any(each.is_code and each.line.words[-3:] == ["$", "+", "5"] for each in last)


def _unknown(module: Module, cursor: Cursor) -> SourceError:
    if not is_name(cursor.key):
        return cursor.expected("an instruction, a directive or a label")
    word, at = cursor.words[cursor.at], cursor.at
    if cursor.key in options.UNSUPPORTED:
        return SourceError(f"{word.upper()} is not supported", at)
    if cursor.key in emu8086.MACROS or cursor.key.startswith("define_"):
        advice = "; for emu8086's macros, put include 'emu8086.inc' at the top"
    elif cursor.peek() in MNEMONICS:
        advice = "; if it is a label, it needs a colon"
    elif cursor.peek() == "?" or "dup" in (cursor.peek(), cursor.peek(2)):
        advice = "; if it is a variable, it needs DB or DW"
    else:
        advice = ""
    if "putc" in module.macros or not advice:
        known = [*MNEMONICS, *_DIRECTIVES, *_DEFINERS, *_RAW, *module.macros]
        advice = suggestion(word, known) or ("" if cursor.peek() else "; a label needs a colon")
    return SourceError(f"'{word}' is not an instruction, a directive or a macro{advice}", at)
