"""The shape of every expectation and rule, and the wording that they share."""

from __future__ import annotations

from collections.abc import Callable, Collection
from typing import Literal, NamedTuple

from realmode.cases.trial import Trial

_LONGEST_QUOTE, _AROUND = 100, 20
_MOST_UNNUMBERED = 8  # Among so few elements, the wrong one is plain to see.


class BlameTarget(NamedTuple):
    """Where a wrong value is, so that a second run can find the line that last touched it."""

    kind: Literal["register", "memory", "output", "code"]
    key: str | int  # a name, a linear address, or a position in the output
    size: int = 1  # of the element in memory


class Mismatch(NamedTuple):
    text: str
    target: BlameTarget | None = None
    expected: str = ""  # these two only where `text` has no room for them
    actual: str = ""
    picture: bytes = b""  # the expected one
    is_by_itself: bool = True  # or else this run is wrong only beside earlier ones


Test = Callable[[], Mismatch | None]


class Check(NamedTuple):
    """One thing that holds or does not, and one share of partial credit.

    `begin` is given a trial that has yet to run, and returns the test to make at its end.
    """

    name: str
    begin: Callable[[Trial], Test]
    is_rule: bool = False  # breaking it costs all the points


def at_the_end(name: str, test: Callable[[Trial], Mismatch | None]) -> Check:
    return Check(name, lambda trial: lambda: test(trial))


def shortened(text: str, longest: int) -> str:
    return text if len(text) <= longest else text[:longest] + "..."


def quote(value: object) -> str:
    return shortened(repr(value), _LONGEST_QUOTE)


def first_difference(actual: Collection[object], expected: Collection[object]) -> int:
    pairs = enumerate(zip(actual, expected, strict=False))
    return next((at for at, (a, b) in pairs if a != b), min(len(actual), len(expected)))


def quotes(actual: str | bytes, expected: str | bytes) -> tuple[str, str]:
    """Long texts are quoted from shortly before their first difference."""
    at = first_difference(actual, expected)
    if max(len(repr(each[: at + _AROUND])) for each in (actual, expected)) <= _LONGEST_QUOTE:
        return quote(actual), quote(expected)
    start = max(at - _AROUND, 0)
    return f"...{quote(actual[start:])}", f"...{quote(expected[start:])}"


def differing(what: str, actual: object, expected: object, target: BlameTarget | None) -> Mismatch:
    is_long = max(len(repr(actual)), len(repr(expected))) > _LONGEST_QUOTE
    whole = (repr(expected), repr(actual)) if is_long else ()
    got, wanted, where = quote(actual), quote(expected), ""
    if isinstance(actual, (str, bytes)) and isinstance(expected, (str, bytes)):
        got, wanted = quotes(actual, expected)
        if is_long:
            where = f": they differ from character {first_difference(actual, expected)} on"
    elif isinstance(actual, list) and isinstance(expected, list):
        at = first_difference(actual, expected)
        if max(len(actual), len(expected)) > _MOST_UNNUMBERED:
            one, other = (each[at] if at < len(each) else "missing" for each in (actual, expected))
            where = f": element {at}, counting from 0, is {one} and not {other}"
    return Mismatch(f"{what} {got}; expected {wanted}{where}", target, *whole)
