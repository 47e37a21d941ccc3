"""The commands that a user can type. Any other line is an assignment or an expression."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from functools import partial

from realmode.analysis import values
from realmode.computer.views import Screen
from realmode.debugger import breakpoints, following, rows, watches
from realmode.debugger.polling import SLOW
from realmode.debugger.session import Debugger
from realmode.debugger.watches import Watch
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
    return show(debugger, line)


def show(debugger: Debugger, text: str) -> str:
    """An expression, which may end in a count and a format."""
    watch = Watch.parse(text)
    if watch.length or watch.base:
        return watch.show(debugger.computer, watch.evaluate(debugger.computer, debugger.slots()))
    return debugger.show(text)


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
    said = "a change to " if breakpoint.kind in ("change", "value") else ""
    return said + breakpoint.label + ("" if breakpoint.is_on else " (off)")


def _break(debugger: Debugger, text: str) -> str:
    return _add(debugger, parse_breakpoint(debugger, text))


def parse_watchpoint(debugger: Debugger, text: str) -> breakpoints.Breakpoint:
    what, condition = split_condition(text)
    computer, watch = debugger.computer, Watch.parse(what)
    if not watch.length and following.is_place(computer, watch.expression):
        found = breakpoints.on_place(computer, watch.expression)
    else:
        found = breakpoints.on_value(computer, watch)
    return breakpoints.with_condition(computer, found, condition)


def _watch(debugger: Debugger, text: str) -> str:
    found = parse_watchpoint(debugger, text)
    is_slow = found.value and found.value.is_polled
    return _add(debugger, found) + (f". {SLOW}" if is_slow else "")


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


def _index(debugger: Debugger, text: str) -> int:
    if text.strip() not in (str(number + 1) for number in range(len(debugger.breakpoints))):
        raise UsageError("give one of the numbers that breakpoints lists")
    return int(text) - 1


def _turn(is_on: bool, debugger: Debugger, text: str) -> str:
    index = _index(debugger, text)
    debugger.breakpoints[index] = debugger.breakpoints[index]._replace(is_on=is_on)
    return f"Breakpoint {index + 1}: {describe(debugger.breakpoints[index])}"


def _condition(debugger: Debugger, text: str) -> str:
    number, _, condition = text.strip().partition(" ")
    old = debugger.breakpoints[index := _index(debugger, number)]
    plain = old._replace(label=split_condition(old.label)[0], condition=None)
    debugger.breakpoints[index] = breakpoints.with_condition(debugger.computer, plain, condition)
    return f"Breakpoint {index + 1}: {describe(debugger.breakpoints[index])}"


def _variables(debugger: Debugger, text: str) -> str:
    found = rows.chosen(rows.variables(debugger), text)
    lines = (f"{row.name} = {row.place.show(debugger.computer)}" for row in found)
    return "\n".join(lines) or "There is no such variable."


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


def _explain(debugger: Debugger, text: str) -> str:
    return debugger.explanation(watches.FORMATS.get(text.strip().lower()))


def _stack(debugger: Debugger, _text: str) -> str:
    lines = [
        f"{word.place}  {word.place.read(debugger.computer)[::-1].hex().upper()}  {word.text}"
        for word in debugger.stack.words(debugger.frames())
    ]
    return "\n".join(map(str.rstrip, lines)) or "The stack is empty."


def _bases(debugger: Debugger, text: str) -> str:
    value = debugger.evaluate(text)
    return values.in_every_base(value.number, value.bits or (16 if value.number <= 0xFFFF else 32))


def _counts(debugger: Debugger, _text: str) -> str:
    if debugger.counts:
        return debugger.counts.busiest()
    debugger.count_lines()
    return "Counting, from the start. Give counts again for the busiest lines."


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
    "enable": partial(_turn, True),
    "disable": partial(_turn, False),
    "condition": _condition,
    "variables": _variables,
    "who": _who,
    "keys": _keys,
    "screen": _screen,
    "explain": _explain,
    "stack": _stack,
    "bases": _bases,
    "counts": _counts,
    "check": _check,
}
