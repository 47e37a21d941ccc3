"""MACRO, and the repeat blocks REPT, IRP, IRPC and WHILE. All of them work on text."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import takewhile
from typing import NamedTuple

from asm import limits
from asm.errors import FatalError, SourceError
from asm.masm import texts
from asm.masm.lexer import LETTER, STRING, literal, raw_rest, split_arguments
from asm.masm.module import Definer, Directive, Module, required_name
from asm.masm.operators import BINARY, UNARY
from asm.model import MASM, TYPES
from asm.sources import check_length
from asm.tokens import Cursor, Line
from asm.x86.forms import BRANCHES, MNEMONICS

_REPEATS = ("rept", "repeat", "irp", "for", "irpc", "forc", "while")
_NESTED_CALL_COST = 16  # in lines, so that macros which multiply are refused soon


class Parameter(NamedTuple):
    key: str
    default: str = ""
    is_required: bool = False
    takes_rest: bool = False


_ANYTHING = Parameter("", takes_rest=True)


class _ExitError(Exception):
    """EXITM, on its way out to the expansion that it ends."""

    def __init__(self, result: str) -> None:
        self.result = result


class _GotoError(Exception):
    """GOTO, on its way out to the expansion that has the label."""

    def __init__(self, key: str) -> None:
        self.key = key


class Macro:
    """A body, cut once into fixed text and the numbers of the parameters that go between."""

    def __init__(
        self, module: Module, name: str, parameters: Sequence[Parameter], body: list[Cursor]
    ) -> None:
        self.name = name
        self.parameters = parameters
        self.is_function = False
        keys = [parameter.key for parameter in parameters]
        lines: list[Line] = []
        self._labels: dict[str, int] = {}  # for GOTO, each with the index of the line after it
        inner: list[bool] = []  # for each open block, whether it is a macro
        for cursor in body:
            declares_locals = cursor.key == "local" and not {":", "["} & set(cursor.keys)
            if declares_locals and not inner:
                keys += [key for key in cursor.keys[1:] if key not in ("", ",")]
            elif cursor.key == ":" and not any(inner):
                self._labels[cursor.peek()] = len(lines)
            else:
                lines.append(cursor.line)
            self.is_function |= cursor.key == "exitm" and cursor.peek() != "" and not any(inner)
            if _closes_block(cursor):
                del inner[-1:]
            elif _opens_block(cursor):
                inner.append(_opens_macro(_after_label(cursor)))
        self._locals = len(keys) - len(parameters)
        numbers = {key: at for at, key in reversed([*enumerate(keys)])}  # a name's first
        self._body = [(line, _cut(line.text, numbers, module)) for line in lines]

    def __len__(self) -> int:
        return len(self._body) + 1

    def lines(self, module: Module, arguments: Sequence[str], caller: Line) -> Iterator[Line]:
        return self._from(0, module, self._with_locals(module, arguments), caller)

    def _with_locals(self, module: Module, arguments: Sequence[str]) -> list[str]:
        return [*arguments, *(module.new_label() for _ in range(self._locals))]

    def _from(self, start: int, module: Module, values: list[str], caller: Line) -> Iterator[Line]:
        for line, pieces in self._body[start:]:
            text = "".join([p if isinstance(p, str) else values[p] for p in pieces])
            module.sources.spend(len(text) // 64)
            yield line.expanded(check_length(text), caller)

    def expand(self, module: Module, text: str) -> str:
        """Runs the macro on the text of its arguments. Gives what EXITM returns."""
        module.sources.spend(len(self) + (_NESTED_CALL_COST if module.expansions else 0))
        values, start = self._with_locals(module, self._bind(module, text)), 0
        while True:
            try:
                lines = self._from(start, module, values, module.line)
                return _run(module, lines, f"macro '{self.name}'")
            except _GotoError as jump:
                if jump.key not in self._labels:
                    raise SourceError(f"macro '{self.name}' has no line ':{jump.key}'") from None
                start = self._labels[jump.key]
                module.sources.spend(len(self) + _NESTED_CALL_COST)

    def _bind(self, module: Module, text: str) -> list[str]:
        written = split_arguments(text)
        if len(written) < len(self.parameters) and module.dialect.version != 6:
            written = _split_at_blanks(written, len(self.parameters))
        arguments = [texts.argument(module, texts.inner_values(module, each)) for each in written]
        values = []
        for position, parameter in enumerate(self.parameters):
            given = arguments[position : None if parameter.takes_rest else position + 1]
            values.append(",".join(given) or parameter.default)
            if parameter.is_required and not values[-1]:
                raise SourceError(f"macro '{self.name}' needs a value for '{parameter.key}'")
        if any(arguments[len(values) :]) and not any(p.takes_rest for p in self.parameters):
            module.warn(f"macro '{self.name}' takes {len(values)} arguments; the rest are ignored")
        return values


def _split_at_blanks(arguments: list[str], wanted: int) -> list[str]:
    """MASM 5 and TASM also separate arguments with blanks. An expression stays whole."""
    parts = [
        part
        for argument in arguments
        for part in [part for part in split_arguments(argument, " \t") if part] or [""]
    ]
    operators = (BINARY.keys() | UNARY.keys() | TYPES.keys()) - {"["}
    if parts and parts[-1].lower() in TYPES:  # as in `name label byte`, where it casts nothing
        operators -= TYPES.keys()
    is_expression = any(part.lower() in operators or part[-1:] in operators for part in parts)
    return arguments if is_expression or len(parts) > wanted else parts


@cache
def _word_pattern() -> re.Pattern[str]:
    lone_quote = r"""!['"]|<['"]>(?=\s*,)"""
    return re.compile(rf"{lone_quote}|({STRING})|;.*|(&?)({LETTER}+)(&?)")


@cache
def _quoted_word_pattern() -> re.Pattern[str]:
    return re.compile(r"()(&?)([\w@?]+)(&?)")


def _cut(
    text: str, numbers: dict[str, int], module: Module, quoted: bool = False
) -> list[str | int]:
    """In a string, a parameter counts only with an & beside it."""
    key, dialect = module.key, module.dialect
    pieces: list[str | int] = []
    done = 0
    for match in (_quoted_word_pattern() if quoted else _word_pattern()).finditer(text):
        string, before, word, after = match.groups()
        if string and "&" in string:
            pieces += [text[done : match.start()], *_cut(string, numbers, module, quoted=True)]
        elif word and text[match.start() - 1 : match.start()] == "." and f".{key(word)}" in numbers:
            pieces += [text[done : match.start() - 1], numbers[f".{key(word)}"]]
        elif word and key(word) in numbers:
            joined = text[match.start() - 1 : match.start()] == "&"
            if quoted and not (before or after or joined):
                continue
            is_old = dialect.version == 5 or (dialect.name == "tasm" and not module.mode.ideal)
            if is_old and text[: match.start()].endswith(".") and not (before or quoted):
                continue  # to them the dot starts another name
            lead = text[done : match.start()]
            pieces += [lead.removesuffix("&") if not before else lead, numbers[key(word)]]
        else:
            continue
        done = match.end()
    return [*pieces, text[done:]]


def _run(module: Module, lines: Iterator[Line], what: str) -> str:
    open_conditions = len(module.conditions)
    module.sources.enter(what)
    module.expansions += 1
    try:
        module.run(lines)
    except _ExitError as early:
        del module.conditions[open_conditions:]
        return early.result
    except _GotoError:
        del module.conditions[open_conditions:]
        raise
    finally:
        module.expansions -= 1
        module.sources.leave()
    return ""


def _opens_macro(keys: list[str]) -> bool:
    """In a macro, the name of an inner one may be put together with &."""
    if keys[0] in ("title", "subttl", "subtitle", "echo", "include"):
        return False
    return "macro" in keys[:2] or ("&" in keys[:2] and "macro" in keys and "endm" not in keys)


def _after_label(cursor: Cursor) -> list[str]:
    """The keys of a line's statement. Its label may be put together with &."""
    keys = cursor.keys
    colon = keys.index(":") if ":" in keys else 0
    if colon == 1 or (colon and "&" in keys[:2] and "macro" not in keys[:colon]):
        return keys[colon + 1 :]
    return keys[1:] if keys[0] == "%" and keys[1] not in texts.LISTING_OF_TASM else keys


def _opens_block(cursor: Cursor) -> bool:
    keys = _after_label(cursor)
    return _opens_macro(keys) or (keys[0] in _REPEATS and keys[1] not in (":", "db", "dw"))


def _closes_block(cursor: Cursor) -> bool:
    keys = _after_label(cursor)
    return keys[0] == "endm" or (keys[1] == "endm" and keys[0] not in BRANCHES)


def _body(module: Module) -> list[Cursor]:
    """Takes the lines up to the matching ENDM."""
    body = []
    depth = 1
    while line := module.next_line():
        cursor = module.tokenize(line)
        if _closes_block(cursor):
            depth -= 1
            if _after_label(cursor)[0] != "endm":
                module.line, line_of_opening = line, module.line
                module.refuse(MASM, "a name before ENDM", "remove it", 0)
                module.line = line_of_opening
        elif _opens_block(cursor):
            depth += 1
        if not depth:
            if ":" in cursor.keys:
                body.append(module.tokenize(line.rewritten(line.text.partition(":")[0] + ":")))
            return body
        if cursor.key:
            body.append(cursor)
    raise SourceError("this has no ENDM")


def _parameter(module: Module, text: str) -> Parameter:
    key, _, option = (part.strip() for part in text.partition(":"))
    if option.startswith("="):
        return Parameter(module.key(key), literal(option[1:].strip()))
    option = option.lower()
    return Parameter(module.key(key), "", option == "req", option in ("vararg", "rest"))


def _define(module: Module, cursor: Cursor, name_at: int | None) -> None:
    written = [
        word
        for text in split_arguments(raw_rest(cursor))
        for word in ([text] if ":" in text else text.split())
    ]
    body = _body(module)
    name = required_name(cursor, name_at)
    parameters = [_parameter(module, text) for text in written]
    module.macros[module.key(name)] = Macro(module, name, parameters, body)


def define_early(module: Module, key: str) -> bool:
    """Defines a macro that stands further down, which emu8086 and MASM 5 find in a later pass."""
    file, source = str(module.path), module.sources.read(module.path)
    if module.macro_lines is None:
        starts = ((number, text.lower().split()[:2]) for number, text in enumerate(source))
        module.macro_lines = {
            words[0]: number for number, words in starts if words[1:] == ["macro"]
        }
    start = module.macro_lines.pop(key, -1)
    if start < 0:
        return False
    what = f"a macro above its definition, which is on line {start + 1}"
    if not module.refuse(MASM, what, "move that up", 0):
        module.warn(f"this macro is used above its definition, on line {start + 1}", 0)
    lines = (Line(file, at + 1, source[at], source[at]) for at in range(start, len(source)))
    module.run(takewhile(lambda line: key not in module.macros, lines))
    return key in module.macros


def call(module: Module, cursor: Cursor) -> None:
    macro = module.macros[module.key(cursor.take())]
    macro.expand(module, raw_rest(cursor))


def _repeat(module: Module, block: Macro, rounds: Iterable[Sequence[str]], count: int) -> None:
    if count > limits.MAX_REPEATS:
        raise FatalError(f"a block can repeat {limits.MAX_REPEATS:,} times at most")
    module.sources.spend(count * len(block))
    caller = module.line
    lines = (line for arguments in rounds for line in block.lines(module, arguments, caller))
    try:
        _run(module, lines, "this block")
    except _GotoError:
        raise SourceError("GOTO is not supported in a block that repeats") from None


def _rept(module: Module, cursor: Cursor) -> None:
    block = Macro(module, "", [], _body(module))
    count = max(0, texts.number(module, cursor))
    _repeat(module, block, (() for _ in range(count)), count)


def _while(module: Module, cursor: Cursor) -> None:
    block = Macro(module, "", [], _body(module))
    line, start = cursor.line, cursor.at

    def rounds() -> Iterator[Sequence[str]]:
        for _ in range(limits.MAX_REPEATS):
            module.line = line
            cursor.seek(start)
            if not texts.number(module, cursor):
                return
            module.sources.spend(len(block) + _NESTED_CALL_COST // 2)
            yield ()
        raise FatalError(f"this WHILE is still going after {limits.MAX_REPEATS:,} rounds", 0, line)

    _repeat(module, block, rounds(), 0)


def _loop_header(module: Module, cursor: Cursor) -> tuple[Macro, str]:
    body = _body(module)
    name, *values = split_arguments(raw_rest(cursor)) or [""]
    if not values:
        raise SourceError("expected a name, a comma and a list")
    return Macro(module, "", [_parameter(module, name)], body), texts.argument(
        module, ",".join(values)
    )


def _irp(module: Module, cursor: Cursor) -> None:
    block, text = _loop_header(module, cursor)
    default = block.parameters[0].default
    values = [[texts.argument(module, value) or default] for value in split_arguments(text)]
    _repeat(module, block, values, len(values))


def _irpc(module: Module, cursor: Cursor) -> None:
    is_bare = "<" not in cursor.keys
    block, text = _loop_header(module, cursor)
    text = "".join(text.split()[:1]) if is_bare else text
    _repeat(module, block, ([character] for character in text), len(text))


def _exitm(module: Module, cursor: Cursor) -> None:
    if not module.expansions:
        raise SourceError("EXITM is outside any macro")
    raise _ExitError(texts.joined(module, raw_rest(cursor)))


def _goto(module: Module, cursor: Cursor) -> None:
    if not module.expansions:
        raise SourceError("GOTO is outside any macro")
    raise _GotoError(module.key(cursor.name("a label")))


def _purge(module: Module, cursor: Cursor) -> None:
    for name in split_arguments(raw_rest(cursor)):
        if module.macros.pop(module.key(name), None) and module.key(name) not in MNEMONICS:
            module.macros[module.key(name)] = Macro(module, name, [_ANYTHING], [])


def _stray_endm(module: Module, cursor: Cursor) -> None:
    module.tolerate("this ENDM has no MACRO to end")


DEFINERS: dict[str, Definer] = {"macro": _define}
RAW: dict[str, Directive] = {
    **dict.fromkeys(("rept", "repeat"), _rept),
    **dict.fromkeys(("irp", "for"), _irp),
    **dict.fromkeys(("irpc", "forc"), _irpc),
    "while": _while,
    "exitm": _exitm,
    "goto": _goto,
    "purge": _purge,
    "endm": _stray_endm,
}
