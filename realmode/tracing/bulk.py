"""Writes down many records at once. numpy finds what changed, and picks each line's pieces:

    {"type":"step","n":123  456  ,"time":127  890  ,"at":...  ,"regs":{"ax":65  535  }}

A number is cut before its last three digits, and stored data after a byte, so that few pieces are
ever new. They are handled by their indices in one list, and become text at the very end.
"""

from __future__ import annotations

import struct
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from emu.engine.cpu import LoggedStep, LoggedStore
from emu.registers import ALL, FLAG_BITS
from realmode.analysis.instructions import LONGEST
from realmode.tracing.batch import Batch, TraceSite
from realmode.tracing.encoding import INVALID_SIZE, SourceTerms, flag_changes, output_to_end_of_line

_Array = NDArray[Any]

_FLAGS, _CS, _IP = map(ALL.index, ("eflags", "cs", "eip"))
_FLAG_MASK = sum(FLAG_BITS.values())
_STEP, _STORE = np.dtype(LoggedStep), np.dtype(LoggedStore)
_FIRST_BYTES = (np.tri(17, 16, -1, np.uint8) * np.uint8(0xFF)).view("<i8")  # masks, by how many
_CODE = struct.Struct("<qq")

_SLOTS = 65_521  # a prime, and more than the 64,000 addresses of a screen in mode 13h
_CUT = 1000
_NOTHING = 2 * _CUT  # the piece after the last digits, without and with zeros in front
_HEX_BYTES = _NOTHING + 1  # the first of 256 pieces
_MOST_PIECES = 200_000
_LARGE_BLOCK = 8 << 20
_TYPES = "step", "service", "interrupt", ""
_KINDS = {each: index for index, each in enumerate(_TYPES)}
_NUMBER_KEYS = [f'{{"type":"{each}","n":' for each in _TYPES]
_REGISTER_KEYS = [
    f'{start}"{spelling}":'
    for name in ALL
    for spelling in (name[-2:], name)
    for start in (",", ',"regs":{')
]
_BEFORE_REGISTERS = 5  # pieces
_AFTER_FLAGS = "}\n", "", ',"writes":[', ',"writes":['  # by bits: it has effects; it has stores
_AFTER_A_STORE = "]}\n", "]", ",", ","  # likewise: it has effects; it has more stores


class _Pieces:
    def __init__(self) -> None:
        self.texts, self.count = np.empty(_MOST_PIECES, object), 0
        self.add([*map(str, range(_CUT)), *(f"{each:03}" for each in range(_CUT)), ""])
        self.add([f"{each:02X}" for each in range(256)])

    def add(self, texts: list[str]) -> _Array:
        start, self.count = self.count, self.count + len(texts)
        if self.count > len(self.texts):
            self.texts = np.resize(self.texts, 2 * self.count)
        self.texts[start : self.count] = texts
        return np.arange(start, self.count)


class _Cache:
    """Finds the pieces for whole columns of numbers. A slot holds the last that was made for it."""

    def __init__(self, pieces: _Pieces, make: Callable[..., str], columns: int = 1) -> None:
        self._pieces, self._make = pieces, make
        self._indices = np.zeros(_SLOTS, np.int32)
        self._keys = np.full((columns, _SLOTS), -1, np.int64)

    def __call__(self, *columns: _Array) -> _Array:
        slots = sum(columns[1:], columns[0]) % _SLOTS
        indices = self._indices.take(slots)
        are_missed = self._keys[0].take(slots) != columns[0]
        for keys, column in zip(self._keys[1:], columns[1:], strict=True):
            are_missed |= keys.take(slots) != column
        missed = are_missed.nonzero()[0]
        while len(missed):
            wanted, places = np.array([each.take(missed) for each in columns]), slots.take(missed)
            self._indices[places] = missed  # one of those that want a slot gets it
            winners = (self._indices.take(places) == missed).nonzero()[0]
            filled = places.take(winners)
            self._keys[:, filled] = new = wanted[:, winners]
            self._indices[filled] = self._pieces.add([*map(self._make, *new.tolist())])
            indices[missed] = self._indices.take(places)
            missed = missed[(self._keys[:, places] != wanted).any(0)]
        return indices


class BulkWriter:
    def __init__(
        self, site_of: Callable[[int, int, int, bytes], TraceSite], names: SourceTerms
    ) -> None:
        """`site_of` takes a segment, an address, a size and the code."""
        self._site_of, self._names = site_of, names
        # glibc hands freed memory back to the system, to be faulted in again by the next batch,
        # unless it has once freed a much larger block.
        np.empty(_LARGE_BLOCK, np.uint8)
        self._forget()

    def _forget(self) -> None:
        self._pieces = pieces = _Pieces()
        self._places = _Cache(pieces, self._place, 3)
        self._first_digits, self._flags = _Cache(pieces, _first_digits), _Cache(pieces, _flags)
        self._write_starts = _Cache(pieces, self._names.write_start)
        self._write_ends = _Cache(pieces, _write_end)

    def lines(self, batch: Batch) -> str | None:
        """Gives None if anything has changed between two records, which is rare."""
        if self._pieces.count > _MOST_PIECES:
            self._forget()
        rows = np.frombuffer(batch.rows, _STEP)
        records, registers = rows[:-1], rows["registers"].copy()
        registers[:, _IP] = rows["address"] - (registers[:, _CS] << 4)
        before, after = registers[:-1], registers[1:]
        events = np.fromiter(batch.events, int)
        kinds = np.full(len(records), _KINDS["step"])
        kinds[events] = [_KINDS[site.type] for site in batch.events.values()]
        gaps = np.flatnonzero(kinds == _KINDS[""])
        sizes = np.where(records["size"] - 1 < LONGEST, records["size"], INVALID_SIZE)
        sizes[events] = 0
        changes = before ^ after
        flipped = changes[:, _FLAGS] & _FLAG_MASK
        changes[:, _FLAGS] = 0
        changes[:, _IP] = (after[:, _IP] != (before[:, _IP] + sizes) & 0xFFFF) | changes[:, _CS]
        changes[gaps, _IP] = 0
        slots = np.flatnonzero(changes != 0)
        owners = slots // len(ALL)
        counts = np.bincount(owners, minlength=len(records))
        stores, shown = np.frombuffer(batch.stores, _STORE), counts | flipped
        shown[stores["step"]] = shown[[*batch.effects, *batch.outputs]] = 1
        if shown[gaps].any():
            return None

        stores = _separate(stores, batch)
        store_counts = np.bincount(stores["step"], minlength=len(records))
        batch.add_outputs_to_effects(batch.outputs.keys() & batch.effects.keys())
        with_effects = np.array([*batch.effects, *batch.outputs], int)
        has_effects = np.bincount(with_effects, minlength=len(records))
        lengths = _BEFORE_REGISTERS + 2 * counts + 1 + 3 * store_counts + has_effects
        ends = lengths.cumsum()
        starts, pieces = ends - lengths, np.full(ends[-1], _NOTHING)
        high, pieces[starts + 1] = self._rising(_NUMBER_KEYS, records["number"], gaps)
        pieces[starts] = high + kinds
        pieces[starts + 2], pieces[starts + 3] = self._rising([',"time":'], records["time"], gaps)
        code = np.ascontiguousarray(records["code"]).view("<i8") & _FIRST_BYTES.take(sizes, 0)
        sites = (before[:, _CS].astype(np.int64) << 4 | sizes) << 24 | records["address"]
        pieces[starts + 4] = self._places(sites, code[:, 0], code[:, 1])

        ranks = np.arange(len(slots)) - (counts.cumsum() - counts).take(owners)
        are_wide, new = changes.take(slots) > 0xFFFF, after.take(slots)
        places = starts.take(owners) + _BEFORE_REGISTERS + 2 * ranks
        keys, new = (
            4 * (slots - owners * len(ALL)) + 2 * are_wide + (ranks == 0),
            np.where(are_wide, new, new & 0xFFFF),
        )
        high, pieces[places + 1] = _cut(new)
        pieces[places] = self._first_digits(high * len(_REGISTER_KEYS) + keys)

        flags = (flipped.astype(np.int64) << 12 | flipped & after[:, _FLAGS]) << 3
        pieces[starts + _BEFORE_REGISTERS + 2 * counts] = self._flags(
            flags | 4 * (counts > 0) | 2 * (store_counts > 0) | has_effects
        )
        if len(stores):
            self._put_stores(pieces, stores, store_counts, ends - has_effects, has_effects)
        pieces[starts[gaps, None] + np.arange(_BEFORE_REGISTERS + 1)] = _NOTHING

        texts = self._pieces.texts.take(pieces)
        texts[starts[events] + 4] = [site.members for site in batch.events.values()]
        texts[ends[with_effects] - 1] = [
            *map(self._names.rest_of_line, batch.effects.values()),
            *map(output_to_end_of_line, batch.outputs.values()),
        ]
        return "".join(texts.tolist())

    def _put_stores(
        self, pieces: _Array, stores: _Array, counts: _Array, ends: _Array, has_effects: _Array
    ) -> None:
        """The last three are by record. `ends` are where the pieces of its stores end."""
        owners, values = stores["step"], stores["value"].astype(np.int64)
        rest = values >> 8 << 3 | stores["size"] - 1
        left = counts.cumsum().take(owners) - np.arange(len(stores))  # of its record, with itself
        places = ends.take(owners) - 3 * left
        pieces[places] = self._write_starts(stores["address"])
        pieces[places + 1] = _HEX_BYTES + (values & 0xFF)
        pieces[places + 2] = self._write_ends(rest << 2 | 2 * (left > 1) | has_effects.take(owners))

    def _rising(self, keys: list[str], values: _Array, gaps: _Array) -> tuple[_Array, _Array]:
        """The two pieces of numbers that grow slowly. Add a key's index to the first."""
        high, low = _cut(values)
        high[gaps] = high[gaps - 1]  # they are not shown, and would only make more pieces
        is_new = np.concatenate(([True], high[1:] != high[:-1]))
        texts = [f"{key}{each or ''}" for each in high[is_new].tolist() for key in keys]
        return self._pieces.add(texts)[0] + len(keys) * (is_new.cumsum() - 1), low

    def _place(self, site: int, *code: int) -> str:
        segment, size, address = site >> 28, site >> 24 & 0xF, site & 0xFFFFFF
        return self._site_of(segment, address, size, _CODE.pack(*code)).members if size else ""


def _separate(stores: _Array, batch: Batch) -> _Array:
    """Sorts them. Those of a record whose writes may join up go to its effects instead."""
    if not len(stores):
        return stores
    places = stores["step"] << 32 | stores["address"]
    order = places.argsort(kind="stable")
    ordered, places = stores.take(order), places.take(order)
    may_join = np.zeros(len(batch.rows) // _STEP.itemsize, bool)
    may_join[ordered["step"][1:][places[1:] <= (places + ordered["size"])[:-1]]] = True
    may_join[stores["step"][stores["size"] > 4]] = True
    may_join[[row for row, each in batch.effects.items() if each.writes]] = True
    batch.add_to_effects(stores.compress(may_join.take(stores["step"])).tobytes())
    return np.compress(~may_join.take(ordered["step"]), ordered)


def _cut(values: _Array) -> tuple[_Array, _Array]:
    """The thousands, and the piece for the last digits."""
    high = values.astype(np.int64) // _CUT
    return high, values - high * _CUT + _CUT * (high > 0)


def _first_digits(both: int) -> str:
    high, key = divmod(both, len(_REGISTER_KEYS))
    return f"{_REGISTER_KEYS[key]}{high or ''}"


def _flags(key: int) -> str:
    """It closes the registers if there are any, and the line if nothing follows."""
    flipped, values, start = key >> 15, key >> 3 & 0xFFF, "}" if key & 4 else ""
    return start + (flag_changes(flipped, values) if flipped else "") + _AFTER_FLAGS[key & 3]


def _write_end(key: int) -> str:
    data = (key >> 5).to_bytes(key >> 2 & 7, "little")
    return f'{data.hex().upper()}"}}{_AFTER_A_STORE[key & 3]}'
