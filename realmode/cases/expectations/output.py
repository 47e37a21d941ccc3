"""Expectations of what a program prints, its exit code and its files."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection
from functools import partial
from itertools import zip_longest
from typing import Any

from realmode.cases import readers
from realmode.cases.checks import (
    BlameTarget,
    Check,
    Mismatch,
    at_the_end,
    differing,
    first_difference,
    quote,
    quotes,
)
from realmode.cases.patterns import Pattern, folded, unlimited
from realmode.cases.settings import Context
from realmode.cases.trial import Trial
from realmode.computer.reporter import status_of
from video.cp437 import GLYPHS

_SHOWABLE = frozenset((*GLYPHS, *"\n\r\t\b"))
_NUMBER = re.compile(r"(?:(?<!\w)-)?[0-9]+")


def shown_text(context: Context, value: Any) -> str:
    """Text that a PC could show."""
    text = readers.text(value).replace("\r\n", "\n")
    if context.version > 1 and (strange := set(text) - _SHOWABLE):
        raise ValueError(f"code page 437 has no {min(strange)!r}, so no program can show it")
    return text


def parts_to_find(context: Context, value: Any) -> list[str]:
    def read(each: Any) -> str:
        if not folded(text := shown_text(context, each), context.ignore) and context.version > 1:
            raise ValueError("is empty, so every program would pass")
        return text

    return readers.listed(value, read)


def lines_of(text: str, from_top: bool = False) -> tuple[int, list[str]]:
    """Drops trailing blanks and outer blank lines, and says how many went from the top."""
    lines = "\n".join(line.rstrip() for line in text.split("\n")).rstrip("\n")
    kept = lines if from_top else lines.lstrip("\n")
    return len(lines) - len(kept), kept.split("\n")


def wrong_line(
    actual: list[str], expected: list[str], ignore: Collection[str] = ()
) -> tuple[int, int, str] | None:
    """Finds the first line that differs: its index, the column, and the end of a sentence."""
    for index, (got, wanted) in enumerate(zip_longest(actual, expected)):
        if got is None or wanted is None or folded(got, ignore) != folded(wanted, ignore):
            found, instead = quotes(got or "", wanted or "")
            found = "missing" if got is None else found
            instead = "no more lines" if wanted is None else instead
            return index, first_difference(got or "", wanted or ""), f"{found}; expected {instead}"
    return None


def wrong_but_for_spacing(
    what: str, actual: str, expected: str, ignore: Collection[str]
) -> Mismatch | None:
    got, wanted = folded(actual, ignore), folded(expected, ignore)
    mismatch = differing(f"without its spacing, {what} is", got, wanted, None)
    return None if got == wanted else mismatch._replace(expected=expected, actual=actual)


def output(context: Context, value: Any) -> list[Check]:
    expected = shown_text(context, value)

    def test(trial: Trial) -> Mismatch | None:
        if "spacing" in context.ignore:
            return wrong_but_for_spacing("the output", trial.output, expected, context.ignore)
        skipped, lines = lines_of(actual := trial.output)
        if not (wrong := wrong_line(lines, lines_of(expected)[1], context.ignore)):
            return None
        index, column, how = wrong
        start = sum(len(line) + 1 for line in actual.split("\n")[: skipped + index])
        target = BlameTarget("output", start + column)
        return Mismatch(f"output line {index + 1} is {how}", target, expected, actual)

    return [at_the_end("the output", test)]


def _in_output(name: str, holds: Callable[[str], object], complaint: str) -> Check:
    def test(trial: Trial) -> Mismatch | None:
        return None if holds(trial.output) else Mismatch(complaint, actual=trial.output)

    return at_the_end(name, test)


def output_contains(context: Context, value: Any) -> list[Check]:
    def check(part: str) -> Check:
        def holds(text: str) -> bool:
            return folded(part, context.ignore) in folded(text, context.ignore)

        return _in_output(f"{quote(part)} in the output", holds, f"the output lacks {quote(part)}")

    return [*map(check, parts_to_find(context, value))]


def output_matches(context: Context, value: Any) -> list[Check]:
    if value == "" and context.version > 1:
        raise ValueError("is empty, so every program would pass")
    complaint = f"the output does not match '{value}'"
    if context.version < 3:
        return [_in_output("the output's form", unlimited(value).search, complaint)]
    return [_in_output(f"a match of '{value}'", Pattern(value, context.ignore).match_in, complaint)]


def _numbers_in(text: str) -> list[int]:
    return [int(each[:40]) for each in _NUMBER.findall(text)]


def output_numbers(_context: Context, value: Any) -> list[Check]:
    expected = readers.listed(value, readers.number(-(10**40), 10**40, whole=True))

    def test(trial: Trial) -> Mismatch | None:
        if (actual := _numbers_in(trial.output)) == expected:
            return None
        starts = [match.end() - 1 for match in _NUMBER.finditer(trial.output)]
        at = first_difference(actual, expected)
        target = BlameTarget("output", starts[at]) if at < len(starts) else None
        return differing("the numbers in the output are", actual, expected, target)

    return [at_the_end("the numbers", test)]


def exit_code(context: Context, value: Any) -> list[Check]:
    expected = readers.number(0, 255, whole=True)(value)
    if context.is_call:
        raise ValueError("is about a whole program, and this case calls a procedure")

    def test(trial: Trial) -> Mismatch | None:
        if (status := status_of(trial.stop)) == expected:
            return None
        gave_a_code = trial.stop.reason == "exit" and trial.regs.ah == 0x4C
        target = BlameTarget("register", "al") if gave_a_code else None
        return Mismatch(f"the exit code is {status}; expected {expected}", target)

    return [at_the_end("the exit code", test)]


def _content(trial: Trial, name: str) -> bytes | None:
    try:
        return trial.computer.dos.read_file("\\" + name)  # wherever the program has gone with CD
    except FileNotFoundError:
        return None


def _holds(name: str, wanted: bytes | None, trial: Trial) -> Mismatch | None:
    if (content := _content(trial, name)) == wanted:
        return None
    if content is None:
        return Mismatch(f"drive C: has no file {name}")
    if wanted is None:
        return Mismatch(f"{name} is on drive C:; expected no such file")
    return differing(f"{name} holds", content, wanted, None)


def files(context: Context, value: Any) -> list[Check]:
    def read(name: str, each: Any) -> Check:
        readers.drive_name(name)
        wanted = None if each is False else context.files.content(each)
        return at_the_end(name, partial(_holds, name, wanted))

    return list(readers.named(value, read).values())


def _changed(trial: Trial) -> list[str]:
    """The drive is read-only, so it has every change in memory."""
    changes = trial.computer.dos.drive.save()["overlay"]
    files = [name for name, content in changes["held"].items() if content is not None]
    return sorted({name.upper() for name in (*files, *changes["origins"])})


def changes_only(_context: Context, value: Any) -> list[Check]:
    allowed = {name.upper() for name in readers.listed(value, readers.drive_name)}

    def test(trial: Trial) -> Mismatch | None:
        others = [name for name in _changed(trial) if name not in allowed]
        return Mismatch(f"{others[0]} was changed; expected it to be left") if others else None

    return [at_the_end("other files", test)]


def _observe_files(trial: Trial) -> dict[str, Any]:
    contents = {name: _content(trial, name) for name in _changed(trial)}
    found = {name: data is not None and {"hex": data.hex()} for name, data in contents.items()}
    return {"files": found, "changes_only": list(found)}


EXPECTATIONS = {
    each.__name__: each
    for each in (
        *(output, output_contains, output_matches, output_numbers),
        *(exit_code, files, changes_only),
    )
}
OBSERVERS: dict[str, Callable[[Trial], dict[str, Any]]] = {
    "output": lambda trial: {"output": trial.output},
    "output_numbers": lambda trial: {"output_numbers": _numbers_in(trial.output)},
    "exit_code": lambda trial: {"exit_code": status_of(trial.stop)},
    "files": _observe_files,
}
