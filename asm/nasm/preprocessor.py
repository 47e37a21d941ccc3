"""Runs the % directives and expands macros, handing each plain line on to the parser."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from asm import limits
from asm.errors import FatalError, Report, SourceError, suggestion
from asm.nasm import conditions, expression, lexer
from asm.nasm.defines import Define, Defines
from asm.nasm.lexer import tokenize, words_of
from asm.nasm.macros import Call, Macro, arguments_of, substituted
from asm.nasm.module import Module
from asm.tokens import Cursor, Line, is_string

_BUILT_IN = {"NASM_MAJOR": "2", "NASM_MINOR": "16", "BITS": "16", "POSIX_TIME": "946684800"}
# Every build is made at the start of 2000, so that it gives the same bytes each time.
_MOMENT = {"DATE": '"2000-01-01"', "TIME": '"00:00:00"', "DATE_NUM": "20000101", "TIME_NUM": "0"}
_BUILT_IN |= _MOMENT | {f"UTC_{name}": text for name, text in _MOMENT.items()}


class _ExitError(Exception):
    """%exitrep or %exitmacro, on its way out to the expansion that it ends."""


class Preprocessor:
    def __init__(
        self, module: Module, statement: Callable[[Module, Cursor], None], keywords: frozenset[str]
    ) -> None:
        self.module = module
        self.statement = statement
        self.keywords = keywords
        self.defines: Defines = Defines(module.sources)
        self.macros: dict[str, list[Macro]] = {}
        self.lines: Iterator[Line] = iter(())
        self.conditions: list[Line] = []
        self.contexts: list[tuple[str, int]] = []
        self.call: Call | None = None
        self.expansions: list[Macro | None] = []  # None for a %rep
        self.serial = 0
        for name, text in _BUILT_IN.items():
            self._build_in(name, text)
        self._build_in("OUTPUT_FORMAT", "obj" if module.layout.unit.format == "exe" else "bin")
        self._build_in("FILE", f'"{module.path.name}"')

    def _build_in(self, name: str, text: str) -> None:
        for spelling in (f"__{name}__", f"__?{name}?__"):
            self.defines.add(spelling, Define(None, [text]))

    def include(self, path: Path) -> None:
        lines = _joined(self.module.sources.lines(path), self.module.layout.report)
        self.run(lines, f"'{path.name}'")

    def run(self, lines: Iterator[Line], what: str) -> None:
        module = self.module
        module.sources.enter(what)
        outer, self.lines = (self.lines, module.line), lines
        try:
            for module.line in lines:
                try:
                    self._line()
                except SourceError as problem:
                    module.layout.report.error(problem, module.line)
        finally:
            self.lines, module.line = outer
            module.sources.leave()

    def _line(self) -> None:
        cursor = self.substitute(self.module.line)
        if cursor.accept("%"):
            key = cursor.key
            if key not in _DIRECTIVES:
                advice = suggestion(f"%{key}", [f"%{name}" for name in _DIRECTIVES])
                raise SourceError(f"%{key} is not supported{advice}", cursor.at)
            cursor.take()
            _DIRECTIVES[key](self, cursor)
        elif cursor.key:
            cursor = self.expanded(cursor)
            if cursor.key and not (self.macros and self._call_macro(cursor)):
                bits = self.module.mode.bits
                self.statement(self.module, cursor)
                if self.module.mode.bits != bits:
                    self._build_in("BITS", str(self.module.mode.bits))

    def substitute(self, line: Line) -> Cursor:
        if "%" in line.text and (self.call or "%$" in line.text or "%[" in line.text):
            contexts = [number for _, number in self.contexts[-limits.MAX_NESTING :]]
            text = substituted(line.text, self.call, contexts, self._expanded_text)
            self.module.sources.spend(len(text) // 64)
            line = line.rewritten(text)
        self.module.line = line
        return tokenize(line)

    def _expanded_text(self, text: str) -> str:
        return " ".join(self.defines.expand(words_of(text)))

    def expanded(self, cursor: Cursor) -> Cursor:
        """The rest of the line, with single-line macros replaced."""
        words = cursor.words[cursor.at :]
        replaced = self.defines.expand(words)
        if replaced is words:
            return cursor
        self.module.line = cursor.line.rewritten(" ".join(replaced))
        return tokenize(self.module.line)

    def number(self, cursor: Cursor) -> int:
        cursor = self.expanded(cursor)
        value = expression.number(self.module, cursor)
        cursor.finish()
        return value

    def _call_macro(self, cursor: Cursor) -> bool:
        """Expands the line's macro, which a label may come before. Tells whether it had one."""
        at = 2 if cursor.peek() == ":" else 0 if cursor.key in self.macros else 1
        if cursor.keys[at] not in self.macros:
            return False
        word, arguments = cursor.words[at], arguments_of(cursor, at + 1)
        named = [macro for macro in self.macros[word.lower()] if macro not in self.expansions]
        macro = next((macro for macro in named if macro.takes(word, len(arguments))), None)
        if arguments[-1:] == [""] and (macro is None or macro.least < len(arguments)):
            shorter = (each for each in named if each.takes(word, len(arguments) - 1))
            if other := next(shorter, None):
                self.module.warn("the empty argument at the end is dropped, as in NASM")
                macro, arguments = other, arguments[:-1]
        if macro is None:
            is_same = any(word == other.name for other in self.macros[word.lower()])
            if not is_same or self.keywords & {cursor.key, word.lower(), cursor.keys[at + 1]}:
                return False
            reason = f"take {len(arguments)} arguments" if named else "call itself"
            raise SourceError(f"macro '{word}' cannot {reason}", at)
        label = cursor.name("a label") if at else ""
        if at == 1 and label.lower() in self.keywords:
            self.module.warn(f"'{label}' is taken as a label, since a macro follows it, as in NASM")
        if label and not any("%00" in line.text for line in macro.body):
            self.module.label(label, 0)
        self.serial += 1
        defaults = arguments_of(tokenize(cursor.line.rewritten(macro.defaults)), 0)
        call = Call(macro, arguments, defaults, self.serial, label)
        outer, self.call = self.call, call
        try:
            self.expand(macro.body, 1, macro)
        finally:
            self.call = outer
        return True

    def expand(self, body: list[Line], times: int, macro: Macro | None) -> None:
        caller, open_conditions = self.module.line, len(self.conditions)
        if not any("%exitrep" in line.text.lower() for line in body):
            if times > limits.MAX_REPEATS:
                raise FatalError(f"a block can repeat {limits.MAX_REPEATS:,} times at most")
            self.module.sources.spend(times * (len(body) + 1))
            rounds: Iterator[int] = iter(range(times))
        else:
            rounds = self._metered(times, len(body), caller)
        lines = (line.expanded(line.text, caller) for _ in rounds for line in body)
        self.expansions.append(macro)
        try:
            self.run(lines, f"macro '{macro.name}'" if macro else "this block")
        except _ExitError as early:
            if early.args[0] != bool(macro):
                raise
            del self.conditions[open_conditions:]
        finally:
            self.expansions.pop()

    def _metered(self, times: int, size: int, caller: Line) -> Iterator[int]:
        """A block that may end early is charged for as it goes."""
        for turn in range(times):
            try:
                self.module.sources.spend(size + 1)
            except FatalError as problem:
                self.module.layout.report.error(problem, caller)
            yield turn

    def block(self, openers: tuple[str, ...], closers: tuple[str, ...]) -> list[Line]:
        body: list[Line] = []
        depth = 1
        for line in self.lines:
            name = lexer.directive_name(line)
            depth += (name in openers) - (name in closers)
            if not depth:
                return body
            if words_of(line.text):
                body.append(line)
        raise SourceError(f"this has no %{closers[0]}")


def _joined(lines: Iterator[Line], report: Report) -> Iterator[Line]:
    """A backslash continues a line, even from inside a comment."""
    for line in lines:
        pieces = [line.text]
        while pieces[-1].endswith("\\") and (following := next(lines, None)):
            if words_of(following.text) and words_of(pieces[-1])[-1:] != ["\\"]:
                message = (
                    "this comment ends in a backslash, or in a character whose last byte is one, "
                    "so it swallows the next line, as it does in NASM"
                )
                report.warning(SourceError(message), line)
            pieces[-1:] = [pieces[-1][:-1], following.text]
        yield line.rewritten("".join(pieces)) if len(pieces) > 1 else line


def _define(pre: Preprocessor, cursor: Cursor, any_case: bool, at_once: bool) -> None:
    name = cursor.name()
    parameters = None
    line, at = cursor.line, cursor.at
    if cursor.key == "(" and line.start_of(at) == line.start_of(at - 1) + len(name):
        cursor.take()
        parameters = []
        while not cursor.accept(")"):
            parameters.append(cursor.name("a parameter"))
            cursor.accept(",")
    body = cursor.words[cursor.at :]
    pre.defines.add(
        name, Define(parameters, pre.defines.expand(body) if at_once else body), any_case
    )


def _computed(
    function: Callable[[Preprocessor, Cursor], int | str], any_case: bool = False
) -> Directive:
    """A directive that defines a name as the result of the rest of its line."""

    def directive(pre: Preprocessor, cursor: Cursor) -> None:
        name = cursor.name()
        result = function(pre, cursor)
        if isinstance(result, str):
            result = "`" + result.replace("\\", "\\\\").replace("`", "\\`") + "`"
        pre.defines.add(name, Define(None, words_of(str(result))), any_case)

    return directive


def _string(cursor: Cursor) -> str:
    if not is_string(cursor.key):
        raise cursor.expected("a string")
    word = cursor.take()
    return lexer.string(word)[0].decode("cp437") if word[0] == "`" else word[1:-1]


def _concatenation(pre: Preprocessor, cursor: Cursor) -> str:
    cursor = pre.expanded(cursor)
    parts = []
    while cursor.key:
        parts.append(_string(cursor))
        cursor.accept(",")
    return "".join(parts)


def _substring(pre: Preprocessor, cursor: Cursor) -> str:
    cursor = pre.expanded(cursor)
    text = _string(cursor)
    cursor.accept(",")
    start = max(expression.number(pre.module, cursor) - 1, 0)
    length = expression.number(pre.module, cursor) if cursor.accept(",") else 1
    return text[start : start + length if length >= 0 else max(0, len(text) + length + 1)]


def _macro(pre: Preprocessor, cursor: Cursor, any_case: bool) -> None:
    macro = Macro(cursor, pre.block(("macro", "imacro"), ("endmacro", "endm")), any_case)
    namesakes = pre.macros.setdefault(macro.name.lower(), [])
    if any(map(macro.is_like, namesakes)):
        pre.module.layout.report.warning(SourceError("this macro is defined again"), cursor.line)
    namesakes.insert(0, macro)


def _unmacro(pre: Preprocessor, cursor: Cursor) -> None:
    gone = Macro(cursor, [], any_case=False)
    others = (each for each in pre.macros.pop(gone.name.lower(), []) if not each.is_like(gone))
    if kept := list(others):
        pre.macros[gone.name.lower()] = kept


def _deftok(pre: Preprocessor, cursor: Cursor) -> None:
    name = cursor.name()
    pre.defines.add(name, Define(None, words_of(_concatenation(pre, cursor))))


def _rep(pre: Preprocessor, cursor: Cursor) -> None:
    body = pre.block(("rep",), ("endrep",))
    pre.module.line = cursor.line
    times = pre.number(cursor)
    if times < 0:
        pre.module.warn(f"the count is negative ({times}), so the block is left out")
    pre.expand(body, max(0, times), None)


def _exit(pre: Preprocessor, cursor: Cursor, of_macro: bool) -> None:
    if of_macro not in map(bool, pre.expansions):
        raise SourceError(f"this is outside any {'%macro' if of_macro else '%rep'}")
    raise _ExitError(of_macro)


def _rotate(pre: Preprocessor, cursor: Cursor) -> None:
    if pre.call is None:
        raise SourceError("%rotate is outside any macro")
    pre.call.rotate(pre.number(cursor))


def _include(pre: Preprocessor, cursor: Cursor) -> None:
    cursor = pre.expanded(cursor)
    at = cursor.at
    pre.include(pre.module.sources.require(_string(cursor), pre.module.line, at))


def _message(pre: Preprocessor, cursor: Cursor) -> str:
    cursor = pre.expanded(cursor)
    return _string(cursor) if is_string(cursor.key) and not cursor.peek() else cursor.rest()


def _fail(pre: Preprocessor, cursor: Cursor, kind: type[SourceError]) -> None:
    raise kind(_message(pre, cursor) or "the source asks for an error")


def _push(pre: Preprocessor, cursor: Cursor) -> None:
    pre.serial += 1
    pre.contexts.append((cursor.key, pre.serial))


def _pop(pre: Preprocessor, cursor: Cursor, rename: bool) -> None:
    if not pre.contexts:
        raise SourceError("there is no context from %push")
    name, number = pre.contexts.pop()
    if cursor.key not in ("", name) and not rename:
        pre.module.refuse("this name", f"the context that ends here is '{name}'", cursor.at)
    if rename:
        pre.contexts.append((cursor.key, number))


def _stray(pre: Preprocessor, cursor: Cursor) -> None:
    raise SourceError("there is nothing open for this to end")


Directive = Callable[[Preprocessor, Cursor], object]
_DIRECTIVES: dict[str, Directive] = {
    "undef": lambda pre, cursor: pre.defines.remove(cursor.name()),
    "defstr": _computed(lambda pre, cursor: " ".join(pre.expanded(cursor).rest().split())),
    "strlen": _computed(lambda pre, cursor: len(_concatenation(pre, cursor))),
    "strcat": _computed(_concatenation),
    "substr": _computed(_substring),
    "deftok": _deftok,
    "unmacro": _unmacro,
    "rep": _rep,
    "exitrep": partial(_exit, of_macro=False),
    "exitmacro": partial(_exit, of_macro=True),
    "rotate": _rotate,
    "include": _include,
    "warning": lambda pre, cursor: pre.module.warn(_message(pre, cursor)),
    "error": partial(_fail, kind=SourceError),
    "fatal": partial(_fail, kind=FatalError),
    "push": _push,
    "pop": partial(_pop, rename=False),
    "repl": partial(_pop, rename=True),
    **dict.fromkeys(("endrep", "endmacro", "endm"), _stray),
    **dict.fromkeys(("line", "pragma"), lambda pre, cursor: None),
    **conditions.DIRECTIVES,
}
for _prefix in ("", "i"):
    _DIRECTIVES |= {
        f"{_prefix}define": partial(_define, any_case=bool(_prefix), at_once=False),
        f"{_prefix}xdefine": partial(_define, any_case=bool(_prefix), at_once=True),
        f"{_prefix}assign": _computed(Preprocessor.number, any_case=bool(_prefix)),
        f"{_prefix}macro": partial(_macro, any_case=bool(_prefix)),
    }
