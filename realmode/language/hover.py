"""Help on the word under the pointer, as Markdown."""

from __future__ import annotations

import re
from typing import NamedTuple

from asm.errors import SourceError
from asm.masm import lexer as masm_lexer
from asm.nasm import lexer as nasm_lexer
from asm.sources import canonical
from realmode.analysis.registers import pieces
from realmode.language import manual
from realmode.language.names import Names
from realmode.language.outline import Definition, Extent
from realmode.language.words import Word

_LOOK_BACK = 40  # lines, for the one that loads AH
_DEEPEST_EQU = 8
_KEEP_OPERANDS = ("cmp", "test", "push", "out", "bt")
_CHANGE_AX = (
    "int", "call", "invoke", "jmp", "ret", "retf", "iret", "proc", "endp", "popa", "mul", "imul",
    "div", "idiv", "cbw", "lodsw", "lahf", "aam", "aad", "aaa", "aas",
)  # fmt: skip


class Hover(NamedTuple):
    markdown: str
    extent: Extent


def hover(names: Names, line: int, column: int) -> Hover | None:
    if found := names.mention_at(line, column):
        return Hover(describe(names, found[1]), found[0].extent)
    word = names.word_at(line, column)
    if word is None or word.role == "comment":
        return None
    operation, operands = _statement(names, line)
    if operation == "int" and word.role in ("instruction", "number"):
        text = _interrupt(names, line, operands) or about(word.key)
    elif word.role == "number":
        value = _integer(word, names.dialect)
        text = "" if value is None else _bases(value)
    else:
        text = about(word.key, is_instruction=word.role == "instruction")
    return Hover(text, Extent(names.path, line, word.start, word.end)) if text else None


def about(key: str, is_instruction: bool = True) -> str:
    """The manual's text on an instruction, a directive, an operator or a register."""
    if is_instruction and (article := manual.instructions().get(key)):
        paragraphs = [article.text, article.flags_in_words]
    elif article := manual.keywords().get(key):
        paragraphs = [article.text]
    else:
        return ""
    heading = f"**{plain(key.upper())}** {plain(article.operands)}".strip()
    return "\n\n".join([heading, *map(plain, paragraphs)])


def describe(names: Names, definition: Definition) -> str:
    facts = f"{definition.kind.capitalize()}, at {definition.extent.path.name}"
    facts += f":{definition.extent.line}."
    assembly = names.workspace.builds.get(names.main)
    for symbol in assembly.symbols if assembly else ():
        where = symbol.location
        if not where or where.line != definition.extent.line:
            continue
        is_named = symbol.name.lower().endswith(definition.name.lower())
        if not is_named or canonical(where.file) != definition.extent.path:
            continue
        if symbol.kind == "constant":
            facts += f" Its value is {symbol.offset} ({symbol.offset & 0xFFFFFFFF:X}h)."
        elif symbol.kind == "variable":
            count = symbol.size // max(1, symbol.element_size)
            unit = symbol.type if count == 1 else f"{symbol.type}s"
            facts += f" {count} {unit} at offset {symbol.offset:04X}h."
        elif symbol.kind != "segment":
            facts += f" Its offset is {symbol.offset:04X}h."
        break
    source = definition.source[:200].replace("```", "'''")
    comment = "  \n".join(map(plain, definition.comment.splitlines()))
    return "\n\n".join(filter(None, (f"```asm\n{source}\n```", comment, plain(facts))))


def plain(text: str) -> str:
    """Escapes a text so that Markdown shows it as it is."""
    return re.sub(r"[\\`*_\[\]<>&#|~!]", r"\\\g<0>", text)


def _bases(value: int) -> str:
    bits = 8 if value < 0x100 else 16 if value < 0x10000 else 32
    forms = [f"{value}", f"{value:0{bits // 4}X}h", f"{value:0{bits}b}b"]
    if value >> bits - 1 == 1:
        forms.append(f"{value - (1 << bits)} as a signed {bits}-bit number")
    if 0x20 <= value < 0x7F:
        forms.append(plain(f"'{chr(value)}'"))
    return " = ".join(forms)


def _statement(names: Names, line: int) -> tuple[str, list[list[Word]]]:
    """A line's operation, which is "macro" for any macro, and the words of each operand."""
    operation, operands = "", [list[Word]()]
    for word in names.outline.words[line - 1]:
        if not operation:
            operation = word.key if word.role in ("instruction", "directive") else ""
            operation = "macro" if word.role == "macro" else operation
        elif word.text == ",":
            operands.append([])
        elif word.role != "comment":
            operands[-1].append(word)
    return operation, operands


def _integer(word: Word, dialect: str) -> int | None:
    try:
        if dialect == "nasm":
            return nasm_lexer.integer(word.key, 0)
        return masm_lexer.integer(word.key, 10, 0)
    except SourceError:
        return None


def _value(names: Names, line: int, operand: list[Word], depth: int = 0) -> int | None:
    """The value of an operand that is a number or a constant's name."""
    if len(operand) != 1 or depth > _DEEPEST_EQU:
        return None
    if operand[0].role == "number":
        return _integer(operand[0], names.dialect)
    found = names.mention_at(line, operand[0].start)
    if not found or found[1].kind != "constant":
        return None
    extent = found[1].extent
    there = names if extent.path == names.path else Names(names.workspace, extent.path)
    words = [word for word in _statement(there, extent.line)[1][0] if word.role != "definition"]
    return _value(there, extent.line, words, depth + 1)


def _selectors(names: Names, line: int) -> dict[str, int | None]:
    """What the lines above an INT put in AH and AL, as far as that is plain to see."""
    known: dict[str, int | None] = {}
    for earlier in range(line - 1, max(0, line - _LOOK_BACK), -1):
        operation, operands = _statement(names, earlier)
        if operation == "macro" or operation in _CHANGE_AX:
            break
        keys = [" ".join(word.key for word in operand) for operand in operands]
        value = None
        if operation in ("xor", "sub") and len(set(keys)) == 1:
            value = 0
        elif operation == "mov":
            value = _value(names, earlier, operands[-1])
        written = keys if operation == "xchg" else [] if operation in _KEEP_OPERANDS else keys[:1]
        for register in written:
            for shift, part in enumerate(reversed(pieces(register))):
                known.setdefault(part, None if value is None else value >> 8 * shift & 0xFF)
    return known


def _interrupt(names: Names, line: int, operands: list[list[Word]]) -> str:
    vector = _value(names, line, operands[0])
    if vector is None:
        return ""
    known = _selectors(names, line)
    article = manual.service(vector, known.get("ah"), known.get("al"))
    if article is None:
        digits = operands[0][0].text
        meant = digits.isdigit() and manual.service(int(digits, 16), None, None)
        return f"**INT {vector:02X}h**\n\nDid you mean {digits}h?" if meant else ""
    return about_service(vector, article, known.get("ah"))


def about_service(vector: int, article: manual.ServiceArticle, ah: int | None = None) -> str:
    selector = f", {article.selector}" if article.selector else ""
    paragraphs = [f"**INT {vector:02X}h{selector}: {plain(article.title)}**"]
    if not article.selector and ah is not None and not article.gives:
        paragraphs.append(f"AH is {ah:02X}h here.")
    for heading, text in (("In", article.takes), ("Out", article.gives)):
        if text:
            paragraphs.append(f"**{heading}:** {plain(text)}")
    return "\n\n".join(paragraphs)
