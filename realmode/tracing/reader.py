"""Follows a trace's records, keeping track of what they add up to."""

from __future__ import annotations

from bisect import bisect_right
from collections import deque
from collections.abc import Iterator, Mapping
from itertools import islice, zip_longest
from typing import NamedTuple, cast

from emu.listeners import Listeners
from emu.memory import linear
from realmode.analysis.instructions.instruction import DecodedInstruction
from realmode.history.container import Record
from realmode.tracing.dataflow import MASKS, SHIFTS, Values
from realmode.tracing.parsing import Records, Step, do_the_same, last_to_change, record_of
from realmode.tracing.selection import is_register, name_in
from realmode.tracing.steps import NO_STEP, step_site

WITH_EFFECTS = ("state", "step", "service", "interrupt")

_MOST_OVERLAPPING = 4  # names for one place
_MOST_SKIMMED = 4000
_KEPT = {name: ~mask for name, mask in MASKS.items()}  # by a change of that register or flag


class TracedSymbol(NamedTuple):
    """A symbol of the traced program."""

    name: str
    kind: str
    segment: int
    offset: int
    size: int
    addresses: range  # linear


def writes_of(record: Record) -> list[tuple[int, bytes]]:
    if "writes" not in record:
        return []
    return [(each["address"], bytes.fromhex(each["data"])) for each in record["writes"]]


def instruction_of(record: Record) -> DecodedInstruction:
    """A record that is no step gives an invalid instruction."""
    is_step = record["type"] == "step"
    return (step_site(record["at"], record["bytes"]) if is_step else NO_STEP).instruction


class Reader:
    """Iterating gives each record that says something happened, once it has been applied."""

    def __init__(
        self, records: Records, context: int = 0, renamed: Mapping[str, str] | None = None
    ) -> None:
        """`renamed` has other names for the program's own, which are given in lower case."""
        self._records = iter(records)
        self._renamed = renamed or {}
        self._ahead: Record | Step | None = None  # read, but not yet applied
        header = cast(Record, next(self._records))
        self.only: list[str] = [self.rename(word) for word in header["only"]]
        self.base = 0
        self.names: dict[str, TracedSymbol] = {}
        self.programs: list[dict[str, TracedSymbol]] = []  # the `names` of each so far
        self.by_own_name: dict[str, TracedSymbol] = {}  # as the trace has them, never renamed
        self.labels: dict[tuple[int, int | None], list[str]] = {}  # by segment and offset
        self.knows_addresses = False  # those of the first two releases do not
        self.variables: list[TracedSymbol] = []  # in order of address
        self.first_stack = 0, 0  # SS and SP, as the trace of the latest program begins
        self._is_new = False  # until the state that follows a program
        self.before: Values = 0  # the registers and flags, around the latest record with effects
        self.after: Values = 0
        self.site = NO_STEP  # of that record
        self._remembered = context + 1
        self._history: deque[Record | Step] = deque(maxlen=self._remembered)
        self.on_program: Listeners[[Record]] = Listeners()
        self.on_effects: Listeners[[Record]] = Listeners()
        self.kinds: set[str] = set()  # the types of record met so far, and "output" if any has some
        self.stop: Record | None = None  # the latest
        self.cut = ""  # once it has run out before its run did: how
        self._starts: list[int] = []  # of the variables
        self._variables_end = 0
        self._folded: dict[str, TracedSymbol] = {}

    @property
    def history(self) -> list[Record]:
        """The latest records that have a number: the context, and one more."""
        return [record_of(each) if isinstance(each, tuple) else each for each in self._history]

    def __iter__(self) -> Iterator[Record]:
        while item := self._ahead or next(self._records, None):
            self._ahead = None
            record = record_of(item) if isinstance(item, tuple) else item
            if self._take(record):
                yield record
        if "end" not in self.kinds:
            self.cut = "is cut short"

    def events(self) -> Iterator[Record]:
        """As iterating does, less most steps that print nothing. `on_effects` misses those too."""
        records = iter(self)
        while True:
            steps: list[Step] = []
            for item in islice(self._records, _MOST_SKIMMED):
                if not isinstance(item, tuple) or "call" in item[2]:
                    self._ahead = item
                    break
                steps.append(item)
            self._skim(steps, last_to_change(steps))
            if not (record := next(records, None)):
                return
            yield record

    def steps_beside(self, other: Reader) -> Iterator[tuple[Step, Step]]:
        """The next steps and services of both. The caller applies each pair, or stops there."""
        for one, two in zip_longest(self._records, other._records):
            self._ahead, other._ahead = one, two
            if not (isinstance(one, tuple) and isinstance(two, tuple)):
                return
            yield one, two
            self._history.append(one)
            other._history.append(two)
        self._ahead = other._ahead = None

    def skip_alike(self, other: Reader) -> None:
        """Passes many steps at once that do the same in both, if their registers are the same."""
        if self.after != other.after:
            return
        ours: list[Step] = []
        theirs: list[Step] = []
        for one, two in islice(zip_longest(self._records, other._records), _MOST_SKIMMED):
            if not (isinstance(one, tuple) and isinstance(two, tuple) and do_the_same(one, two)):
                self._ahead, other._ahead = one, two
                break
            ours.append(one)
            theirs.append(two)
        indices = last_to_change(ours)
        self._skim(ours, indices)
        other._skim(theirs, indices)

    def _skim(self, steps: list[Step], indices: set[int]) -> None:
        """Applies the steps at `indices`, and those that the history is to hold."""
        for index in sorted(indices.union(range(len(steps))[-self._remembered :])):
            self._take(record_of(steps[index]))

    def _take(self, record: Record) -> bool:
        """Returns whether the record says that something happened."""
        kind = record["type"]
        self.kinds.add(kind)
        if kind in WITH_EFFECTS:
            self._apply(record)
        elif kind == "program":
            self._adopt(record)
        elif kind == "end":
            self.cut = "reaches its size limit" if record.get("full") else self.cut
            return False
        elif kind == "stop" and record.get("cause") == "timeout":
            self.cut = "runs out of real time"
            return False
        elif kind == "stop":
            self.stop = record
        if "n" in record and kind not in ("state", "program"):
            self._history.append(record)
        return True

    @property
    def is_empty(self) -> bool:
        """Whether the records so far show nothing of what the program did."""
        has_registers = any(map(is_register, self.only))
        return self.kinds.isdisjoint(("step", "service")) and not has_registers

    def rename(self, name: str) -> str:
        return self._renamed.get(name_in(name).lower(), name)

    def _adopt(self, program: Record) -> None:
        self.base, self.after = program["base"], 0
        symbols = program["symbols"]
        taken = {new.lower() for old, new in self._renamed.items() if old != new.lower()}
        self.names, self.by_own_name = {}, {}
        for own, each in symbols.items():
            is_displaced = own.lower() in taken and own.lower() not in self._renamed
            name = f"{own}'" if is_displaced else self.rename(own)
            segment, offset, size = each["segment"], each["offset"], each["size"]
            addresses = range(linear(segment, offset), linear(segment, offset) + size)
            symbol = TracedSymbol(name, each["kind"], segment, offset, size, addresses)
            self.names[name] = self.by_own_name[own] = symbol
        self.labels = {}
        for symbol in self.names.values():
            self.labels.setdefault((symbol.segment, symbol.offset), []).append(symbol.name)
        self._folded = {name.lower(): each for name, each in reversed(self.names.items())}
        variables = (each for each in self.names.values() if each.kind == "variable" and each.size)
        self.variables = sorted(variables, key=lambda each: each.addresses.start)
        self._starts = [each.addresses.start for each in self.variables]
        self._variables_end = max((each.addresses.stop for each in self.variables), default=0)
        self.programs.append(self.names)
        self.knows_addresses = "addresses" in program
        self._is_new = True
        self.on_program.tell(program)

    def _apply(self, record: Record) -> None:
        self.before = values = self.after
        if "regs" in record:
            for name, value in record["regs"].items():
                if name != "ip":
                    values = values & _KEPT[name] | value << SHIFTS[name]
        if "flags" in record:
            for name, value in record["flags"].items():
                values = values | MASKS[name] if value else values & _KEPT[name]
        self.after = values
        is_step = record["type"] == "step"
        self.site = step_site(record["at"], record["bytes"]) if is_step else NO_STEP
        if self._is_new:
            self.first_stack, self._is_new = (self.value("ss"), self.value("sp")), False
        if "output" in record:
            self.kinds.add("output")
        for listener in self.on_effects:
            listener(record)

    def value(self, name: str, *, before: bool = False) -> int:
        """What a flag, a register or a half holds, or held `before` the latest record."""
        return ((self.before if before else self.after) & MASKS[name]) >> SHIFTS[name]

    def find(self, name: str) -> TracedSymbol | None:
        return self.names.get(name) or self._folded.get(name.lower())

    def variable_at(self, address: int) -> TracedSymbol | None:
        if not self.may_have_variable_in(address, 1):
            return None
        after = bisect_right(self._starts, address)
        nearest = reversed(self.variables[max(0, after - _MOST_OVERLAPPING) : after])
        return next((each for each in nearest if address in each.addresses), None)

    def may_have_variable_in(self, start: int, size: int) -> bool:
        """Whether any of those bytes lies between the first variable and the end of the last."""
        return start < self._variables_end and start + size > self._starts[0]

    def describe(self, address: int) -> str:
        """Such as "Fitxa+10", or "[B8000h]"."""
        variable = self.variable_at(address)
        if variable is None:
            return f"[{address:05X}h]"
        distance = address - variable.addresses.start
        return f"{variable.name}+{distance}" if distance else variable.name
