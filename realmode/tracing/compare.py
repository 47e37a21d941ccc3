"""Whether two traces agree, how far, and where they first do not, in words."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Literal, NamedTuple

from asm.program import printable
from realmode.errors import UsageError
from realmode.history.container import Record
from realmode.tracing import aspects, listing, values
from realmode.tracing.aspects import CannotTell, Divergence
from realmode.tracing.effects import Detail, DiffRules
from realmode.tracing.moves import Moves
from realmode.tracing.parsing import Records
from realmode.tracing.procedures import CallComparison
from realmode.tracing.reader import Reader, TracedSymbol
from realmode.tracing.selection import is_name, is_register, name_in, split_pairs

Outcome = Literal["agree", "differ", "cannot tell"]

CONTEXT = 8

_MOST_DETAILS = 12
_ENDINGS = "how it ends"  # no name has a space
_ASPECTS = {
    "": aspects.in_steps,
    "services": aspects.in_services,
    "output": aspects.in_output,
    _ENDINGS: aspects.in_endings,
}
_UNFINISHED = {  # by the reason for a stop: where both are, and how to choose that point or pass it
    "starved": ("both wait for a key", "Give them --keys."),
    "limit": ("both are still running", "Give a --limit to compare them up to it."),
}
_INPUTS = {"key", "mouse", "device"}


class Side(NamedTuple):
    name: str
    records: Records  # which can be gone through again and again


class DiffVerdict(NamedTuple):
    outcome: Outcome
    report: str

    @property
    def objection(self) -> str:
        """The report, unless they agree."""
        return "" if self.outcome == "agree" else self.report


def compare(
    first: Side,
    second: Side,
    *,
    ignore: Sequence[str] = (),
    only: Sequence[str] = (),
    names: Mapping[str, str] | None = None,
    context: int = CONTEXT,
    chosen: Collection[str] = (),
    exact: bool = False,
) -> DiffVerdict:
    """The words of `only` are looked at one after another.

    `names` has the second's names for the first's. `chosen` has the reasons for stopping that the
    user is known to have asked for. With `exact`, nothing may have moved.
    """
    if exact and "addresses" in ignore:
        raise UsageError("an exact comparison cannot ignore addresses")
    only, pairs = split_pairs(only)
    names = {**(names or {}), **pairs}
    comparison = _Comparison((first, second), ignore, names, context, chosen, exact)
    try:
        differs, lines = comparison.run(only)
        outcome: Outcome = "differ" if differs else "agree"
    except CannotTell as doubt:
        outcome, lines = "cannot tell", [f"Cannot tell: {doubt}"]
    notes = [f"Note: {note}" for note in comparison.notes]
    return DiffVerdict(outcome, "\n".join(map(printable, [*lines, *notes])))


class _Comparison:
    def __init__(
        self,
        sides: tuple[Side, Side],
        ignore: Sequence[str],
        names: Mapping[str, str],
        context: int,
        chosen: Collection[str],
        exact: bool,
    ) -> None:
        self.notes: list[str] = []
        self._sides, self._ignore, self._context, self._chosen = sides, ignore, context, chosen
        self._names, self._exact = names, exact
        self._readers = self._read()

    def _read(self) -> tuple[Reader, Reader]:
        renamed = {theirs.lower(): ours for ours, theirs in self._names.items()}
        first, second = (side.records for side in self._sides)
        return Reader(first, self._context), Reader(second, self._context, renamed)

    def run(self, only: Sequence[str]) -> tuple[bool, list[str]]:
        """Whether they differ, and the report."""
        kinds = self._kinds_of(only) if only or self._names else {}
        by_call = "procedure" in kinds.values()
        # Beside a procedure, the other words say what to look at when it returns.
        words = [word for word in only if not by_call or kinds[word] in ("procedure", "aspect")]
        if not only:  # the registers that a trace was narrowed to are in no step of it
            first, second = (reader.only for reader in self._readers)
            kinds = {word: "register" for word in first if is_register(word) and word in second}
            if self._exact or "addresses" in self._ignore:
                kinds |= dict.fromkeys(self._variables_that_start_otherwise(), "memory")
        for word in [*words, _ENDINGS] if only else ["", *kinds]:
            divergence = self._find(word, kinds)
            for side, reader in zip(self._sides, self._readers, strict=True):
                if reader.cut:
                    raise CannotTell(
                        f"they do not differ {_up_to(reader)}, where {side.name} {reader.cut}."
                    )
            if divergence:
                self.notes += self._advice(divergence, only)
                return True, list(self._report(divergence))
            self.notes += self._what_is_lacking(word)
        if self._exact and (moved := _moved_symbol(*self._readers)):
            return True, ["They differ in where things lie:", self._line(moved)]
        return False, [self._how_far()]

    def _kinds_of(self, only: Sequence[str]) -> dict[str, str]:
        """A word is refused if the traces would agree on it only because they do not hold it."""
        found = [_symbols_named([*only, *self._names], reader) for reader in self._readers]
        for ours, theirs in self._names.items():
            for side, symbols, name in zip(self._sides, found, (ours, theirs), strict=True):
                if ours not in symbols:
                    raise UsageError(f"{side.name} has no symbol {name!r}")
        kinds = {word: _kind_of(word, found[0]) for word in only}
        for side, reader, symbols in zip(self._sides, self._readers, found, strict=True):
            held = {name_in(word).lower() for word in reader.only}
            held |= {"output"} if "services" in held else set()
            has_registers = "procedure" in kinds.values() or any(map(is_register, held))
            for word, kind in kinds.items():
                if kind == "procedure" and _kind_of(word, symbols) != kind:
                    raise UsageError(
                        f"{side.name} has no procedure {word!r}; give two names as A=B"
                    )
                is_held = name_in(word).lower() in held or (kind == "register" and has_registers)
                if held and not is_held:
                    narrowing = ",".join(reader.only)
                    raise UsageError(f"{side.name} was narrowed to {narrowing}, without {word}")
        return kinds

    def _find(self, word: str, kinds: Mapping[str, str]) -> Divergence | None:
        may_move = not self._exact and bool(word or self._names or "addresses" in self._ignore)
        if may_move and not word:
            # Most often nothing has moved, and then to follow the addresses would only take time.
            divergence = self._in("", kinds, may_move=False)
            if _is_beyond_moves(divergence, *self._readers):
                return divergence
        return self._in(word, kinds, may_move)

    def _in(self, word: str, kinds: Mapping[str, str], may_move: bool) -> Divergence | None:
        first, second = self._readers = self._read()
        rules = DiffRules(first, second, self._ignore, may_move and word in ("", "services"))
        if word in _ASPECTS:
            divergence = _ASPECTS[word](first, second, rules)
        elif kinds[word] == "procedure":
            registers = [each.lower() for each, kind in kinds.items() if kind == "register"]
            places = [each for each, kind in kinds.items() if kind == "memory"]
            moves = Moves(first, second, may_move)
            procedure = CallComparison(name_in(word), moves, rules, registers, places)
            divergence = procedure.divergence()
            self.notes += procedure.notes
        elif kinds[word] == "register":
            divergence = values.in_register(word.lower(), Moves(first, second, may_move))
        else:
            divergence = values.in_memory(word, Moves(first, second, may_move))
        rules.ignored_memory(first)  # refuses a misspelt word, even if it never mattered
        return divergence

    def _variables_that_start_otherwise(self) -> list[str]:
        first, second = self._read()
        found = [*values.differing_at_the_start(Moves(first, second, not self._exact))]
        ignored = DiffRules(first, second, self._ignore, may_move=False).ignored_memory
        with suppress(UsageError):  # a name of a later program; a misspelt one is refused there
            found = [each for each in found if not _overlaps(each.addresses, ignored(first))]
        return [each.name for each in found]

    def _what_is_lacking(self, word: str) -> Iterator[str]:
        first = self._readers[0]
        if word == "output" and "output" not in first.kinds:
            yield "neither prints anything. What goes straight to the screen is not output."
        elif not word and first.only and first.is_empty:
            yield f"nothing happens in {','.join(first.only)} in either."

    def _how_far(self) -> str:
        """Both have come to the same kind of end, or to none."""
        readers = self._readers
        stops = [reader.stop for reader in readers if reader.stop]
        reason = stops[0]["reason"] if stops else ""
        if reason in ("fault", "break"):
            return f"They agree {_up_to(*readers)}, where both {listing.what(stops[0])}."
        if reason not in _UNFINISHED:
            return (
                "They agree." if stops else f"They agree {_up_to(*readers)}, where both traces end."
            )
        where, advice = _UNFINISHED[reason]
        if reason == "starved":
            is_chosen = any(reader.kinds & _INPUTS for reader in readers)
        else:
            is_chosen = not any("cause" in stop for stop in stops)
        if is_chosen or reason in self._chosen:
            return f"They agree {_up_to(*readers)}, where {where}."
        raise CannotTell(f"they do not differ {_up_to(*readers)}, where {where}. {advice}")

    def _report(self, divergence: Divergence) -> Iterator[str]:
        records, names = divergence[:2], [side.name for side in self._sides]
        numbers = sorted({each["n"] for each in records if each and "n" in each})
        where = f"at instruction {numbers[0]:,}" if len(numbers) == 1 else "here"
        yield divergence.heading or f"They first differ {where}:"
        width = max(map(len, names)) + 1
        for name, record in zip(names, records, strict=True):
            yield f"  {name + ':':{width}} {aspects.describe(record)}"
        yield from map(self._line, divergence.details[:_MOST_DETAILS])
        if len(divergence.details) > _MOST_DETAILS:
            yield f"and {len(divergence.details) - _MOST_DETAILS:,} more"
        if not divergence.heading and (before := self._before(divergence.second)):
            yield f"Before that, in {names[1]}:"
            yield from map(listing.line, before)

    def _before(self, record: Record | None) -> list[Record]:
        history = self._readers[1].history
        return history[:-1] if record else history[len(history) > self._context :]

    def _line(self, detail: Detail) -> str:
        first, second = (side.name for side in self._sides)
        return f"{detail.name}: {detail.first} in {first}, {detail.second} in {second}"

    def _advice(self, divergence: Divergence, only: Sequence[str]) -> Iterator[str]:
        first, second = self._readers
        if not only and first.only != second.only:
            words = (",".join(reader.only) or "nothing" for reader in self._readers)
            yield "one was narrowed to {}, and the other to {}.".format(*words)
        for side, reader in zip(self._sides, self._readers, strict=True):
            if only and reader.stop and reader.stop["reason"] == "limit":
                yield f"{side.name} was stopped at its limit, and may only be slower."
        if self._exact or not _moved_symbol(first, second):
            return
        is_of_text = only and set(only) <= _ASPECTS.keys()
        if not (only or self._names or "addresses" in self._ignore):
            yield "code or data has moved. To look past that, ignore 'addresses'."
        elif not (first.knows_addresses or second.knows_addresses or is_of_text):
            yield (
                "code or data has moved, but neither trace says which of its values are"
                " addresses, so all were compared exactly."
            )


def _overlaps(addresses: range, others: Iterable[range]) -> bool:
    return any(each.start < addresses.stop and addresses.start < each.stop for each in others)


def _is_beyond_moves(divergence: Divergence | None, first: Reader, second: Reader) -> bool:
    """Whether what an exact comparison has found would also be found if things may move."""
    if divergence is None:
        return not _moved_symbol(first, second)
    if first.only or second.only or first.programs != second.programs:
        return False
    one, other = first.site, second.site
    are_steps = all(
        record and record["type"] == "step" for record in (divergence.first, divergence.second)
    )
    return (
        are_steps
        and (first.before, one.address, one.control)
        == (second.before, other.address, other.control)
        and one.control in ("next", "branch")
        and one.instruction.target == other.instruction.target
        and "nop" not in (one.mnemonic, other.mnemonic)
    )


def _moved_symbol(first: Reader, second: Reader) -> Detail | None:
    for ours, theirs in zip(first.programs, second.programs, strict=False):
        folded = {name.lower(): symbol for name, symbol in theirs.items()}
        for name, symbol in ours.items():
            twin = theirs.get(name) or folded.get(name.lower())
            if twin and (twin.segment, twin.offset) != (symbol.segment, symbol.offset):
                places = (f"{each.segment:04X}:{each.offset:04X}" for each in (symbol, twin))
                return Detail(name, *places)
    return None


def _symbols_named(words: Sequence[str], reader: Reader) -> dict[str, TracedSymbol]:
    """Reads on to a later program only for a name that the earlier ones lack."""
    found: dict[str, TracedSymbol] = {}
    for record in reader.events():
        if record["type"] == "program" and record["name"]:
            found = {word: each for word in words if (each := reader.find(name_in(word)))} | found
            if all(word in found or word in _ASPECTS or not is_name(word) for word in words):
                break
    return found


def _kind_of(word: str, symbols: Mapping[str, TracedSymbol]) -> str:
    if word in _ASPECTS:
        return "aspect"
    if name := symbols.get(word):
        return "memory" if name.kind == "variable" else "procedure"
    return "register" if is_register(word) else "memory"


def _up_to(*readers: Reader) -> str:
    numbers = [f"{reader.history[-1]['n'] if reader.history else 0:,}" for reader in readers]
    distinct = list(dict.fromkeys(numbers))
    noun = "instructions" if len(distinct) > 1 else "instruction"
    return f"up to {noun} {' and '.join(distinct)}"
