""".IF, .WHILE and .REPEAT, written out as comparisons and jumps.

condition   = conjunction {"||" conjunction}
conjunction = test {"&&" test}
test        = "!" test | "(" condition ")" | flag | operand [relation operand]
"""

from __future__ import annotations

from collections.abc import Container

from asm.errors import SourceError
from asm.expressions import check_complexity
from asm.masm.expression import expression
from asm.masm.module import Directive, Module
from asm.model import Value
from asm.tokens import Cursor

_FLAGS = {"zero?": "z", "carry?": "c", "sign?": "s", "overflow?": "o", "parity?": "p"}
# The condition code for unsigned operands, and for signed ones.
_RELATIONS = {"==": ("e", "e"), "!=": ("ne", "ne"), "<": ("b", "l"), ">": ("a", "g")}
_RELATIONS |= {"<=": ("be", "le"), ">=": ("ae", "ge"), "&": ("nz", "nz")}


class FlowBlock:
    """`again` is where a loop continues, or where the next branch of an .IF starts."""

    def __init__(self, module: Module, kind: str) -> None:
        self.kind = kind
        self.line = module.line
        self.top, self.again, self.end = (module.new_label() for _ in range(3))
        module.blocks.append(self)


def _split(words: list[str], separators: Container[str]) -> list[list[str]]:
    """Splits at the separators outside brackets. Each part but the first starts with its own."""
    parts: list[list[str]] = [[]]
    depth = 0
    for word in words:
        depth += (word in ("(", "[")) - (word in (")", "]"))
        if not depth and word in separators:
            parts.append([])
        parts[-1].append(word)
    return parts


def _jump(module: Module, words: list[str], when: bool, target: str, depth: int = 0) -> None:
    """Jumps to the target if the condition's truth is `when`, and otherwise falls through."""
    check_complexity(depth, 0, 0)
    for separator, decisive in (("||", True), ("&&", False)):
        first, *rest = _split(words, (separator,))
        if rest:
            *leading, last = [first, *(part[1:] for part in rest)]
            early = target if when == decisive else module.new_label()
            for part in leading:
                _jump(module, part, decisive, early, depth + 1)
            _jump(module, last, when, target, depth + 1)
            if early != target:
                module.generate(f"{early}:")
            return
    if not words:
        raise SourceError("a condition is missing")
    if words[0] == "!":
        _jump(module, words[1:], not when, target, depth + 1)
    elif words[0] == "(" and [*map(len, _split(words, (")",)))] == [len(words) - 1, 1]:
        _jump(module, words[1:-1], when, target, depth + 1)
    elif (code := _test(module, words)) in ("always", "never"):
        if (code == "always") == when:
            module.generate(f"jmp {target}")
    else:
        opposite = code[1:] if code.startswith("n") else f"n{code}"
        module.generate(f"j{code if when else opposite} {target}")


def _test(module: Module, words: list[str]) -> str:
    """Writes the comparison, and gives the condition code under which it is true."""
    if len(words) == 1 and words[0].lower() in _FLAGS:
        return _FLAGS[words[0].lower()]
    first, *rest = _split(words, _RELATIONS)
    if len(rest) > 1:
        raise SourceError("join comparisons with && or ||")
    left = " ".join(first)
    if not rest:
        value = _value(module, left)
        if not (value.registers or value.memory):
            return "always" if value.number else "never"
        module.generate(f"cmp {left}, 0")
        return "ne"
    relation, right = rest[0][0], " ".join(rest[0][1:])
    module.generate(f"{'test' if relation == '&' else 'cmp'} {left}, {right}")
    types = (_value(module, side).type for side in (left, right))
    is_signed = any(type and type.name in ("sbyte", "sword", "sdword") for type in types)
    return _RELATIONS[relation][is_signed]


def _value(module: Module, text: str) -> Value:
    node = expression(module, module.tokenize(module.line.rewritten(text)))
    return module.value_if_known(node) or Value(memory=True)


def _condition(cursor: Cursor) -> list[str]:
    words = cursor.words[cursor.at :]
    cursor.rest()
    return words


def _innermost(module: Module, kind: str) -> FlowBlock:
    if not module.blocks or module.blocks[-1].kind != kind:
        raise SourceError(f"there is no open {kind} for this")
    return module.blocks[-1]


def _if(module: Module, cursor: Cursor) -> None:
    _jump(module, _condition(cursor), False, FlowBlock(module, ".IF").again)


def _else(module: Module, cursor: Cursor) -> None:
    block = _innermost(module, ".IF")
    module.generate(f"jmp {block.end}", f"{block.again}:")
    block.again = module.new_label()


def _elseif(module: Module, cursor: Cursor) -> None:
    _else(module, cursor)
    if cursor.key:
        _jump(module, _condition(cursor), False, module.blocks[-1].again)
    else:
        module.warn("this has no condition, so it is taken as .ELSE, as MASM 6 does")


def _endif(module: Module, cursor: Cursor) -> None:
    block = _innermost(module, ".IF")
    module.blocks.pop()
    module.generate(f"{block.again}:", f"{block.end}:")


def _while(module: Module, cursor: Cursor) -> None:
    block = FlowBlock(module, ".WHILE")
    module.generate(f"{block.again}:")
    _jump(module, _condition(cursor), False, block.end)


def _endw(module: Module, cursor: Cursor) -> None:
    block = _innermost(module, ".WHILE")
    module.blocks.pop()
    module.generate(f"jmp {block.again}", f"{block.end}:")


def _repeat(module: Module, cursor: Cursor) -> None:
    module.generate(f"{FlowBlock(module, '.REPEAT').top}:")


def _end_of_repeat(module: Module) -> FlowBlock:
    block = _innermost(module, ".REPEAT")
    module.blocks.pop()
    module.generate(f"{block.again}:")
    return block


def _until(module: Module, cursor: Cursor) -> None:
    block = _end_of_repeat(module)
    _jump(module, _condition(cursor), False, block.top)
    module.generate(f"{block.end}:")


def _untilcxz(module: Module, cursor: Cursor) -> None:
    block = _end_of_repeat(module)
    code = _test(module, _condition(cursor)) if cursor.key else ""
    loops = {"": "loop", "e": "loopne", "z": "loopne", "ne": "loope", "nz": "loope"}
    if code not in loops:
        raise SourceError(".UNTILCXZ can only test with == or !=")
    module.generate(f"{loops[code]} {block.top}", f"{block.end}:")


def _leaver(to_the_end: bool) -> Directive:
    def directive(module: Module, cursor: Cursor) -> None:
        loop = next((block for block in reversed(module.blocks) if block.kind != ".IF"), None)
        if loop is None:
            raise SourceError("this is outside any .WHILE or .REPEAT")
        condition = _condition(cursor) if cursor.accept(".if") else ["1"]
        _jump(module, condition, True, loop.end if to_the_end else loop.again)

    return directive


DIRECTIVES: dict[str, Directive] = {
    ".if": _if,
    ".elseif": _elseif,
    ".else": _else,
    ".endif": _endif,
    ".while": _while,
    ".endw": _endw,
    ".repeat": _repeat,
    ".until": _until,
    ".untilcxz": _untilcxz,
    ".break": _leaver(to_the_end=True),
    ".continue": _leaver(to_the_end=False),
}
