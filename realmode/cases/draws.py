"""Random inputs: where a case has them, a seeded choice of them, and the smallest that fails."""

from __future__ import annotations

import random
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from realmode.cases import readers

LONGEST = 4096  # elements of one random list

Draw = tuple[tuple[int, ...], ...]
"""The numbers chosen for each slot."""

_SHARE_OF_EDGES = 0.2


class RandomValue(NamedTuple):
    """One { random = ..., count = ... }. Numbers pick from `choices`, if there are any."""

    low: int
    high: int
    counts: tuple[int, int] | None = None  # the least and the most, for a list or a text
    choices: Sequence[Any] = ()

    @property
    def simplest(self) -> int:
        return min(max(0, self.low), self.high)

    def drawn(self, chance: random.Random) -> tuple[int, ...]:
        """Mistakes gather at the ends of a range and round zero, so those come up more often."""

        def pick(low: int, high: int) -> int:
            edges = [each for each in (low, high, 0, 1, -1) if low <= each <= high]
            at_edge = chance.random() < _SHARE_OF_EDGES
            return chance.choice(edges) if at_edge else chance.randint(low, high)

        return tuple(pick(self.low, self.high) for _ in range(pick(*self.counts or (1, 1))))

    def value(self, numbers: Sequence[int]) -> Any:
        items: list[Any] = (
            [self.choices[each] for each in numbers] if self.choices else list(numbers)
        )
        if self.choices and isinstance(self.choices, str):
            return "".join(items)
        return items if self.counts else items[0]


def _range(lowest: int, highest: int) -> readers.Reader:
    def check(value: Any) -> tuple[int, int]:
        ends = readers.listed(value, readers.number(lowest, highest, whole=True))
        if not 1 <= len(ends) <= 2 or ends[0] > ends[-1]:
            raise ValueError("must be the least and the most, as in [0, 99]")
        return ends[0], ends[-1]

    return check


def _choices(value: Any) -> Any:
    if not isinstance(value, (str, list)) or not value:
        raise ValueError("must be a list of choices, or text to pick characters from")
    return value


def _slot(value: dict[str, Any]) -> RandomValue:
    is_range = not isinstance(value.get("random", ""), str)
    source = _range(-(1 << 63), 1 << 64) if is_range else _choices
    fields = readers.table(
        value, {"random": source, "one_of": _choices, "count": _range(0, LONGEST)}
    )
    if is_range:
        return RandomValue(fields["random"][0], fields["random"][1], fields.get("count"))
    choices = fields.get("random") or fields["one_of"]
    return RandomValue(0, len(choices) - 1, fields.get("count"), choices)


def _replaced(value: Any, replace: Callable[[dict[str, Any]], Any]) -> Any:
    """A list inside a list is spliced in, so that a fixed end can follow a random start."""
    if isinstance(value, dict) and ("random" in value or "one_of" in value):
        return replace(value)
    if isinstance(value, dict):
        return readers.named(value, lambda _key, each: _replaced(each, replace))
    if not isinstance(value, list):
        return value
    items = readers.listed(value, lambda each: _replaced(each, replace))
    return [each for item in items for each in readers.as_list(item)]


class InputTemplate:
    """A table of inputs, and its slots: the places in it that take random values."""

    def __init__(self, table: dict[str, Any]) -> None:
        self._table = table
        self.slots: list[RandomValue] = []
        _replaced(table, lambda value: self.slots.append(_slot(value)))

    def filled(self, draw: Draw) -> dict[str, Any]:
        values = map(RandomValue.value, self.slots, draw)
        result: dict[str, Any] = _replaced(self._table, lambda _slot: next(values))
        return result

    def draws(self, seed: str, count: int) -> list[Draw]:
        chance = random.Random(seed)
        drawn = (tuple(slot.drawn(chance) for slot in self.slots) for _ in range(count))
        return list(dict.fromkeys(drawn))

    def extremes(self) -> list[Draw]:
        """Returns the least and the greatest draws. If those are valid inputs, all others are."""
        ends = [((slot.low, slot.high), slot.counts or (1, 1)) for slot in self.slots]
        pairs = (0, 0), (0, 1), (1, 1)
        found = (tuple((values[a],) * counts[b] for values, counts in ends) for a, b in pairs)
        return list(dict.fromkeys(found))

    def shrunk(self, draw: Draw, fails: Callable[[Draw], bool]) -> Draw:
        """Shortens lists, and then moves numbers towards 0, for as long as the case fails."""
        shrinker, before = _Shrinker(draw, fails), None
        while shrinker.draw != before:
            before = shrinker.draw
            for index, slot in enumerate(self.slots):
                shrinker.shorten(index, slot.counts[0] if slot.counts else 1)
            for index, slot in enumerate(self.slots):
                shrinker.clear(index, slot.simplest)
            for index, slot in enumerate(self.slots):
                for at in range(len(shrinker.draw[index])):
                    shrinker.lessen(index, at, slot)
        return shrinker.draw


class _Shrinker:
    def __init__(self, draw: Draw, fails: Callable[[Draw], bool]) -> None:
        self.draw = draw
        self._fails = fails
        self._tried = {draw}

    def _take(self, index: int, start: int, end: int, instead: tuple[int, ...]) -> bool:
        """Replace part of one slot's numbers, if the case then fails still."""
        numbers = self.draw[index][:start] + instead + self.draw[index][end:]
        attempt = (*self.draw[:index], numbers, *self.draw[index + 1 :])
        if attempt in self._tried:
            return False
        self._tried.add(attempt)
        if fails := self._fails(attempt):
            self.draw = attempt
        return fails

    def _stretches(self, index: int) -> Iterator[tuple[int, int]]:
        """The whole, its halves, its quarters and so on, each from the last to the first."""
        size = len(self.draw[index])
        while size:
            for end in range(len(self.draw[index]), 0, -size):
                yield max(0, end - size), end
            size //= 2

    def shorten(self, index: int, least: int) -> None:
        for start, end in self._stretches(index):
            if len(self.draw[index]) - (end - start) >= least:
                self._take(index, start, end, ())

    def clear(self, index: int, simplest: int) -> None:
        for start, end in self._stretches(index):
            self._take(index, start, end, (simplest,) * (end - start))

    def lessen(self, index: int, at: int, slot: RandomValue) -> None:
        passes, fails = slot.simplest, self.draw[index][at]
        if fails < 0 < -fails <= slot.high and self._take(index, at, at + 1, (-fails,)):
            fails = -fails
        middle = passes + (1 if fails > passes else -1)  # Try the likeliest before halving.
        while abs(fails - passes) > 1:
            if self._take(index, at, at + 1, (middle,)):
                fails = middle
            else:
                passes = middle
            middle = (passes + fails) // 2
