"""A result that may be in any of several variables or registers."""

from __future__ import annotations

from collections.abc import Sequence

from asm.program import Symbol
from realmode.analysis.registers import BITS
from realmode.analysis.writers import watch_stores
from realmode.cases import aliases
from realmode.cases.checks import BlameTarget, Mismatch, quote, shortened
from realmode.cases.readers import unpacked
from realmode.cases.trial import Trial
from realmode.computer.views import packed
from realmode.errors import UsageError

_LONGEST_LIST = 200
_NUMBER_WIDTHS = (1, 2, 4, 8)


def registers_among(names: Sequence[str]) -> list[str]:
    """Such as "ax", or "dx:ax" for a pair."""
    return [name.lower() for name in names if all(r in BITS for r in name.lower().split(":"))]


def in_registers(trial: Trial, pair: str) -> bytes:
    names = reversed(pair.split(":"))
    return b"".join(getattr(trial.regs, r).to_bytes(BITS[r] // 8, "little") for r in names)


def _as_stored(wanted: bytes | list[int], width: int, room: int) -> bytes | None:
    """A number that is too large for one element may go on into the next, if there is one."""
    if isinstance(wanted, bytes):
        return wanted if len(wanted) <= room else None
    wider = [each for each in _NUMBER_WIDTHS if each > width and len(wanted) == 1]
    for each in (width, *wider):
        try:
            return packed(wanted, each, "") if each * len(wanted) <= room else None
        except UsageError:
            continue
    return None


class AnyHolder:
    """The same one must hold the result for all inputs. One that is found by * must be written."""

    def __init__(self, name: str, wanted: bytes | list[int], trial: Trial) -> None:
        self._name, self._wanted, self._trial = name, wanted, trial
        self._source = source = trial.computer.source
        names = [name, *trial.case.context.names.get(name, ())]
        found = aliases.matching(trial.own_source, names)
        self._variables = {each.name: each for each in found}
        self._registers = registers_among(names[1:])
        named = aliases.matching(trial.own_source, [each for each in names if "*" not in each])
        self._named = {each.name for each in named} | {*self._registers}
        self._written: set[int] = set()
        if places := [*map(self._place, self._variables.values())] if source.spans else []:
            whole = range(min(each.start for each in places), max(each.stop for each in places))
            undo = watch_stores(trial.computer.machine, whole, self._on_store)
            trial.cleanup.callback(undo)

    def _place(self, symbol: Symbol) -> range:
        start = self._source.address_of(symbol)
        return range(start, start + max(symbol.size, symbol.element_size, 1))

    def _on_store(self, address: int, data: bytes) -> None:
        self._written.update(range(address, address + len(data)))

    def _content(self, holder: str) -> tuple[bytes, int]:
        """With the width of an element."""
        if symbol := self._variables.get(holder):
            place = self._place(symbol)
            return self._trial.mem.read(place.start, len(place)), symbol.element_size or 1
        content = in_registers(self._trial, holder)
        return content, len(content)

    def _holds(self, holder: str) -> bool:
        content, width = self._content(holder)
        wanted = _as_stored(self._wanted, width, len(content))
        return wanted is not None and content.startswith(wanted)

    def _is_written(self, holder: str) -> bool:
        symbol = self._variables.get(holder)
        return bool(symbol and not self._written.isdisjoint(self._place(symbol)))

    def _shown(self, holder: str) -> str:
        content, width = self._content(holder)
        if isinstance(self._wanted, bytes):
            return quote(content.decode("cp437"))
        numbers = unpacked(content, width)
        return quote(numbers[0] if len(numbers) == 1 else numbers)

    def test(self) -> Mismatch | None:
        series, name, wanted = self._trial.series, self._name, self._wanted
        every = [*self._variables, *self._registers]
        possible = series.still_possible(name, every)
        series.seen.update((name, each) for each in possible if self._is_written(each))
        right = [each for each in possible if self._holds(each)]
        if series.is_last and any(wanted):  # A count of 0 needs no writing.
            right = [each for each in right if each in self._named or (name, each) in series.seen]
        if series.narrow(name, right):
            return None
        likely = [each for each in every if each in self._named or self._is_written(each)]
        found = ", ".join(f"{each} is {self._shown(each)}" for each in likely)
        value = wanted.decode("cp437") if isinstance(wanted, bytes) else wanted
        text = f"the result, {quote(value[0] if len(value) == 1 else value)}, is not there: "
        text += shortened(found, _LONGEST_LIST) or "it writes to no variable that could hold it"
        if any(map(self._holds, likely)):
            text = "the result is not in the same place for every input, or was wrong for another"
            return Mismatch(f"{text}: here {found}", is_by_itself=False)
        symbol = self._variables.get(likely[0]) if len(likely) == 1 else None
        return Mismatch(text, symbol and BlameTarget("memory", self._place(symbol).start))
