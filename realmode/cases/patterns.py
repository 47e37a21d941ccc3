"""Text as a case compares it: what it may ignore, and a teacher's regular expressions."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Collection
from itertools import takewhile
from typing import Any

from realmode.cases import readers
from realmode.errors import RunError

_SECONDS = 2  # of real time for one search
_MOST_REPEATS = 100_000  # The library makes a copy for each, and would run out of memory.
_EXAMPLES = {r"\b": "", r"\s": " ", r"\D": " ", r"\W": " ", r"\d": "1", r"\n": "\n"}
_TOKEN = re.compile(
    r"\\N\{[^}]*\}|\\."  # an escape
    r"|\[\^?\]?(?:\\.|[^\]\\])*\]?"  # a set
    r"|\{\d*(?:,\d*)?\}"  # a count
    r"|\(\?(?:P<\w+>|P=|<?[=!]|>|#|[a-zA-Z-]*:?)"  # the start of a special group
    r"|.",
    re.S,
)


def folded(text: str, ignore: Collection[str]) -> str:
    """A blank between two digits always counts, or 1 2 would be 12."""
    text = text.lower() if "case" in ignore else text
    if "spacing" in ignore:
        text = re.sub(r"(?<!\d) | (?!\d)", "", " ".join(text.split()))
    return text


class Pattern:
    """A search has a time limit, which Python's own `re` cannot be given."""

    def __init__(self, value: Any, ignore: Collection[str] = ()) -> None:
        import regex

        self._typed = unlimited(value).pattern
        self._ignores_spacing = "spacing" in ignore
        tokens = _TOKEN.findall(self._typed)
        if _repeats(tokens) > _MOST_REPEATS:
            raise ValueError(f"repeats something more than {_MOST_REPEATS:,} times")
        tokens = [*map(_as_in_re, tokens)]
        if self._ignores_spacing:
            tokens = [*map(_loosened, tokens)]
        flags = regex.MULTILINE | (regex.IGNORECASE if "case" in ignore else 0)
        try:
            self._compiled = regex.compile("".join(tokens), flags)
        except (regex.error, RecursionError, OverflowError) as error:
            raise ValueError(f"is not a regular expression: {error}") from None

    def match_in(self, text: str, last: bool = False) -> tuple[str, ...] | None:
        """The groups of a match; or all of it, if the pattern has none."""
        if self._ignores_spacing:
            text = "\n".join(filter(None, (" ".join(line.split()) for line in text.split("\n"))))
        try:
            matches = self._compiled.finditer(text, timeout=_SECONDS)
            match = next(iter(deque(matches, 1)) if last else matches, None)
        except (TimeoutError, MemoryError):
            how = f"was stopped after {_SECONDS} seconds of real time"
            raise RunError(f"the search for '{self._typed}' {how}") from None
        return (match.groups("") or (match[0],)) if match else None


def unlimited(value: Any) -> re.Pattern[str]:
    """As versions 1 and 2 have it, where a slow search that ends is a search like any other."""
    try:
        return re.compile(readers.text(value), re.MULTILINE)
    except (re.error, RecursionError, OverflowError) as error:
        raise ValueError(f"is not a regular expression: {error}") from None


def likely_match(pattern: str) -> str:
    """Its first alternative, without the operators. Only a simple pattern matches that."""
    tokens = _TOKEN.findall(pattern)
    plain = (each for each in takewhile("|".__ne__, tokens) if each[0] not in "^$()*+?{")
    return "".join(_EXAMPLES.get(each, each.lstrip("\\[")[:1]) for each in plain)


def _as_in_re(token: str) -> str:
    """To `regex`, {e} and [[:digit:]] have meanings that they never had in a specification."""
    if token[0] == "[":
        return "[" + re.sub(r"\\.|\[", lambda each: "\\" + each[0][-1], token[1:], flags=re.S)
    return r"\{" if token == "{" else token


def _loosened(token: str) -> str:
    """A blank may be missing, and a mark may have blanks round it. A minus is its number's."""
    if token == " ":
        return r"(?:\s?)"
    is_mark = token in ":=,;!<>/%#&@" or (token[0] == "\\" and token[1:] in [*".+*?()[]:=,"])
    return f"(?: ?{token} ?)" if is_mark else token


def _repeats(tokens: list[str]) -> int:
    """How many items there are, with each counted repeat written out."""
    groups, last = [0], 0
    for token in tokens:
        if token[0] == "(":
            groups.append(0)
        elif count := re.match(r"\{(\d+)", token):
            groups[-1] += last * max(int(count[1]) - 1, 0)
        else:
            last = groups.pop() if token == ")" and len(groups) > 1 else 1
            groups[-1] += last
    return sum(groups) - len(tokens)
