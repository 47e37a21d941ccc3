"""The commands that a user can type. Any other line is an assignment or an expression."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping

from realmode.analysis import values
from realmode.computer.views import Screen
from realmode.debugger import breakpoints
from realmode.debugger.session import Debugger
from realmode.errors import UsageError

Command = Callable[[Debugger, str], str]

_ASSIGNMENT = re.compile(r"""([^'"=!<>]+)=(?!=)(.*)""", re.DOTALL)


def execute(debugger: Debugger, line: str, more: Mapping[str, Command] | None = None) -> str:
    """Returns the answer to show. A command may also start a motion."""
    word, _, rest = line.strip().partition(" ")
    command = {**COMMANDS, **(more or {})}.get(word.lower())
    # A symbol hides the command of its name, unless an argument follows.
    is_expression = debugger.computer.source.find(word) and not rest[:1].isalnum()
    if command and not (is_expression and word.lower() != "keys"):
        return command(debugger, rest)
    if match := _ASSIGNMENT.fullmatch(line):
        debugger.assign(debugger.evaluate(match[1]), match[2])
        line = match[1]
    return debugger.show(line)


def split_condition(text: str) -> tuple[str, str]:
    what, *condition = re.split(r"(?i)\sif\s", text, maxsplit=1)
    return what.strip(), "".join(condition)


def parse_breakpoint(debugger: Debugger, text: str) -> breakpoints.Breakpoint:
    where, condition = split_condition(text)
    location = debugger.frames()[0].location
    file = location.file if location else next(iter(debugger.code.files), None)
    found = breakpoints.parse(debugger.computer, debugger.code, where, file)
    return breakpoints.with_condition(debugger.computer, found, condition)


def _add(debugger: Debugger, breakpoint: breakpoints.Breakpoint) -> str:
    debugger.breakpoints.append(breakpoint)
    return f"Breakpoint {len(debugger.breakpoints)}: {describe(breakpoint)}"


def describe(breakpoint: breakpoints.Breakpoint) -> str:
    return f"a change to {breakpoint.label}" if breakpoint.kind == "change" else breakpoint.label


def _break(debugger: Debugger, text: str) -> str:
    return _add(debugger, parse_breakpoint(debugger, text))


def parse_watchpoint(debugger: Debugger, text: str) -> breakpoints.Breakpoint:
    what, condition = split_condition(text)
    found = breakpoints.on_place(debugger.computer, what)
    return breakpoints.with_condition(debugger.computer, found, condition)


def _watch(debugger: Debugger, text: str) -> str:
    return _add(debugger, parse_watchpoint(debugger, text))


def _list(debugger: Debugger, _text: str) -> str:
    lines = [f"{n}: {describe(each)}" for n, each in enumerate(debugger.breakpoints, 1)]
    return "\n".join(lines) or "There are no breakpoints."


def _delete(debugger: Debugger, text: str) -> str:
    numbers = [str(number + 1) for number in range(len(debugger.breakpoints))]
    if text.strip().lower() == "all":
        debugger.breakpoints.clear()
        return "Deleted every breakpoint."
    if text.strip() not in numbers:
        raise UsageError("delete takes all, or one of the numbers that breakpoints lists")
    return f"Deleted {describe(debugger.breakpoints.pop(int(text) - 1))}."


def _who(debugger: Debugger, text: str) -> str:
    debugger.go_to_last_write(text.strip())
    return ""


def _keys(debugger: Debugger, text: str) -> str:
    if not text:
        raise UsageError("keys takes what to type, as in: keys yes{Enter}")
    debugger.type(text)
    return ""


def _screen(debugger: Debugger, _text: str) -> str:
    return Screen(debugger.computer).text


def _explain(debugger: Debugger, _text: str) -> str:
    return debugger.explanation()


def _stack(debugger: Debugger, _text: str) -> str:
    lines = [
        f"{word.place}  {word.place.read(debugger.computer)[::-1].hex().upper()}  {word.label}"
        for word in debugger.stack.words(debugger.frames())
    ]
    return "\n".join(map(str.rstrip, lines)) or "The stack is empty."


def _bases(debugger: Debugger, text: str) -> str:
    value = debugger.evaluate(text)
    return values.in_every_base(value.number, value.bits or (16 if value.number <= 0xFFFF else 32))


def _check(debugger: Debugger, text: str) -> str:
    if (word := text.strip().lower()) not in ("on", "off"):
        raise UsageError("check takes on or off")
    debugger.check = word == "on"
    return f"The mistake checker is {word}."


COMMANDS: dict[str, Command] = {
    "break": _break,
    "watch": _watch,
    "breakpoints": _list,
    "delete": _delete,
    "who": _who,
    "keys": _keys,
    "screen": _screen,
    "explain": _explain,
    "stack": _stack,
    "bases": _bases,
    "check": _check,
}
