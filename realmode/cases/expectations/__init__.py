"""The keys of a case's `expect`, and the words of its `same`.

A new kind of expectation is one function, from the key's value to its checks, in a module's
`EXPECTATIONS`. For `same` to take it, add to `OBSERVERS` a function that looks at the reference's
trial and returns the `expect` table that would describe it.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any

from realmode.cases import devices, readers
from realmode.cases.checks import Check, Mismatch, Test
from realmode.cases.expectations import answer, memory, output, processor, screen
from realmode.cases.settings import Context
from realmode.cases.trial import Trial
from realmode.errors import UsageError

_MODULES = output, screen, processor, memory
EXPECTATIONS: dict[str, Callable[[Context, Any], list[Check]]] = {
    key: function for module in _MODULES for key, function in module.EXPECTATIONS.items()
} | {"devices": devices.expectation, "answer": answer.answer}
_FORBIDDABLE = ("output_contains", "output_matches", "screen_contains", "cells")
OBSERVERS: dict[str, Callable[[Trial], dict[str, Any]]] = (
    output.OBSERVERS | screen.OBSERVERS | {"devices": devices.observe}
)


def checks(table: Any, context: Context, keys: Iterable[str] = ()) -> list[Check]:
    """With `keys`, the table may have no others."""
    every = EXPECTATIONS | {"not": _forbidden}
    allowed = {key: partial(every[key], context) for key in keys or every}
    return [check for each in readers.table(table, allowed).values() for check in each]


def _forbidden(context: Context, table: Any) -> list[Check]:
    def begin(check: Check, trial: Trial) -> Test:
        test, text = check.begin(trial), f"it shows what is forbidden: {check.name}"
        return lambda: None if test() else Mismatch(text, actual=trial.output)

    found = checks(table, context, _FORBIDDABLE)
    return [Check(f"not {each.name}", partial(begin, each)) for each in found]


def same_word(value: Any) -> str:
    readers.extent(value)
    return str(value)


def observe(trial: Trial, words: Sequence[str], context: Context) -> dict[str, Any]:
    """What the reference left, as an `expect` table."""
    table: dict[str, Any] = {}
    for word in words:
        if word == "answer" and context.version >= 3 and word not in context.buffers:
            found = answer.observe(trial)
        elif word == "answer" and not trial.computer.source.find(word):
            raise UsageError('same = ["answer"] needs version = 3')
        elif word in context.buffers or not (word in OBSERVERS or readers.is_register(word)):
            found = memory.observe(trial, word, context)
        else:
            found = OBSERVERS[word](trial) if word in OBSERVERS else processor.observe(trial, word)
        for key, value in found.items():
            table[key] = table.get(key, {}) | value if isinstance(value, dict) else value
    return table
