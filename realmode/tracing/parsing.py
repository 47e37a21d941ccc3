"""Reads the usual line of a step several times as fast as `json` and the format's shapes do.

One pattern checks the line and cuts it into parts. They become a record only if that is asked for,
and such records share their members, so nobody may change them.
"""

from __future__ import annotations

import json
import re
from binascii import unhexlify
from collections.abc import Iterable, Sequence
from functools import lru_cache

from emu.registers import FLAG_BITS
from realmode.history.container import Record
from realmode.history.shapes import check_of
from realmode.tracing.addresses import Writes
from realmode.tracing.dataflow import MASKS, SHIFTS, Values
from realmode.tracing.format import CHANGING, TRACE

Step = tuple[bytes, bytes, Record, bytes, bytes]
"""Its number, its time, its place, and the text of its changes to registers and of its write."""

Records = Iterable[Record | Step]

_OF_A_PLACE = {"at", "symbol", "file", "line", "source", "macro", "bytes", "code"}
_LONGEST = 1000  # bytes, which bounds what the caches hold
_MOST_CACHED = 1 << 13


def _number(digits: int) -> str:
    return f"(?:[1-9][0-9]{{0,{digits - 1}}}|0)"


def _table(name: str, keys: Iterable[str], value: str) -> str:
    member = f'"(?:{"|".join(keys)})":{value}'
    return f'(?:,"{name}":{{{member}(?:,{member})*}}|)'


# Whatever matches this is JSON with the shapes that the format asks for, if its place is.
_parts_of = re.compile(
    rf'{{"type":"step","n":({_number(18)}),"time":({_number(18)}),(.*,"code":"[^"]*")'
    rf"({_table('regs', sorted(CHANGING, key=len), _number(9))}"
    rf"{_table('flags', FLAG_BITS, '[01]')})"
    rf'(,"writes":\[{{"address":{_number(6)}(?:,"name":"[ !#-Z^-~]*"|)'
    r',"data":"(?:[0-9A-F][0-9A-F])+"}\]|)}\r?\n?'.encode()
).fullmatch
_numbers_in = re.compile(rb'"(\w+)":(\d+)').findall
_BITS = {name.encode(): (mask, SHIFTS[name]) for name, mask in MASKS.items()}
_decode = json.JSONDecoder().raw_decode


@lru_cache(1)  # since the other trace of a comparison most often has the same line
def usual_step(line: bytes) -> Step | None:
    """Gives None for any other line, valid or not."""
    if len(line) > _LONGEST or not (parts := _parts_of(line)):
        return None
    number, time, text, changes, write = parts.groups()
    return (number, time, place, changes, write) if (place := _place(text)) else None


def record_of(step: Step) -> Record:
    number, time, place, changes, write = step
    record = place | _members(changes)
    record["n"], record["time"] = int(number), int(time)
    if write:
        record.update(_members(write))
    return record


@lru_cache(_MOST_CACHED)
def changes_in(text: bytes) -> tuple[Values, Values, int | None]:
    """The bits of the registers that a step keeps, the values of the others, and its jump."""
    kept, values, jump = -1, 0, None
    for name, digits in _numbers_in(text):
        if name == b"ip":
            jump = int(digits)
        else:
            mask, shift = _BITS[name]
            kept, values = kept & ~mask, values & ~mask | int(digits) << shift
    return kept, values, jump


def write_in(text: bytes) -> Writes:
    address = text[len(b',"writes":[{"address":') :].partition(b",")[0]
    return [(int(address), unhexlify(text.rsplit(b'"', 2)[1]))] if text else []


def do_the_same(one: Step, other: Step) -> bool:
    return one is other or (one[3:] == other[3:] and one[2]["at"] == other[2]["at"])


def last_to_change(steps: Sequence[Step]) -> set[int]:
    """The indices of a few steps that leave every register and flag as all of them do."""
    names = (step[3].translate(None, b"0123456789") for step in steps)
    return set(dict(zip(names, range(len(steps)), strict=True)).values())


@lru_cache(_MOST_CACHED)
def _place(text: bytes) -> Record | None:
    try:
        members = json.loads(f"{{{text.decode()}}}")
    except (ValueError, RecursionError):
        return None
    record = {"type": "step", "n": 0, "time": 0, **members}
    is_valid = members.keys() <= _OF_A_PLACE and check_of(TRACE.records["step"])(record)
    return record if is_valid else None


@lru_cache(_MOST_CACHED)
def _members(text: bytes) -> Record:
    members: Record = _decode(f"{{{text[1:].decode()}}}")[0]
    return members
