"""The ways to walk two traces side by side. Each returns the first divergence that it meets."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import zip_longest
from typing import NamedTuple

from bios.video import fields
from emu import rom
from emu.memory import GRAPHICS
from realmode.history.container import Record
from realmode.tracing import listing
from realmode.tracing.effects import Detail, DiffRules, output_detail
from realmode.tracing.reader import Reader, instruction_of
from realmode.tracing.steps import skips_a_jump

_ACTIONS = ("step", "service", "interrupt", "port", "stop")
_VIDEO_STATE = range(fields.MODE, fields.MODE + 0x1E)
_OUTPUT_KEPT = 20
_PLANAR_MODES = range(0x0D, 0x13)
# What these calls do reaches no memory, so it is told from their arguments.
_UNSEEN_ARGUMENTS = {
    "INT 10h/0Bh": "bx", "INT 10h/1000h": "bx", "INT 10h/1001h": "bh", "INT 10h/1003h": "bl",
    "INT 10h/1010h": "bl dh ch cl", "INT 10h/1012h": "bx cx", "INT 14h/01h": "al dx",
    "INT 17h/00h": "al", "INT 21h/04h": "dl", "INT 21h/05h": "dl", "INT 21h/42h": "al cx dx",
}  # fmt: skip
_DRAWING_ARGUMENTS = {
    "INT 10h/06h": "al bh cx dx", "INT 10h/07h": "al bh cx dx", "INT 10h/09h": "al bl cx",
    "INT 10h/0Ah": "al bl cx", "INT 10h/0Ch": "al cx dx", "INT 10h/0Eh": "bl", "INT 10h/13h": "bl",
}  # fmt: skip


class Divergence(NamedTuple):
    first: Record | None  # None where that trace is over
    second: Record | None
    details: Sequence[Detail] = ()
    heading: str = ""


class CannotTell(Exception):
    """The traces do not hold what it takes to compare them. The message says why."""


def in_steps(first: Reader, second: Reader, rules: DiffRules) -> Divergence | None:
    """Inputs are left out: they are causes, and their effects are compared."""
    if rules.may_move:
        return _in_records(_unpadded(first), _unpadded(second), rules, rules.skip_plain_steps)
    return _in_records(_actions(first), _actions(second), rules, partial(first.skip_alike, second))


def _in_records(
    ones: Iterator[Record],
    others: Iterator[Record],
    rules: DiffRules,
    after_each: Callable[[], None] = lambda: None,
) -> Divergence | None:
    for one, other in zip_longest(ones, others):
        if one is None or other is None:
            return Divergence(one, other)
        if details := rules.differences(one, other):
            return Divergence(one, other, details)
        after_each()
    return None


def _actions(reader: Reader) -> Iterator[Record]:
    return (record for record in reader if record["type"] in _ACTIONS)


def _unpadded(reader: Reader) -> Iterator[Record]:
    """Where code may move, so may the padding and the jumps that an assembler adds to it."""
    branch: Record | None = None
    for record in reader:
        if record["type"] == "step":
            site = reader.site
            if site.mnemonic == "nop" or (branch and _is_widening(branch, record)):
                continue
            branch = record if site.control == "branch" else None
        if record["type"] in _ACTIONS:
            yield record


def _is_widening(branch: Record, step: Record) -> bool:
    if "line" not in step or step["line"] != branch.get("line"):
        return False
    is_one_statement = step.get("file") == branch.get("file")
    return (
        is_one_statement
        and instruction_of(step).flow == "jump"
        and skips_a_jump(instruction_of(branch))
    )


def in_services(first: Reader, second: Reader, rules: DiffRules) -> Divergence | None:
    """Compares the calls that the program makes, with what they print and do to the screen."""
    for one, other in zip_longest(_services(first), _services(second)):
        if one is None or other is None:
            return Divergence(one, other)
        details = rules.differences(one, other) or [
            Detail(name.upper(), f"{value:X}h", f"{other['arguments'][name]:X}h")
            for name, value in one["arguments"].items()
            if other["arguments"].get(name, value) != value and rules.compares(name)
        ]
        if details:
            return Divergence(one, other, details)
    return None


def _services(reader: Reader) -> Iterator[Record]:
    is_planar = False
    for record in reader:
        if record["type"] != "service" or record.get("waits"):
            continue
        call = record["call"]
        if call == "INT 10h/00h":
            is_planar = reader.value("al", before=True) & 0x7F in _PLANAR_MODES
        elif call == "INT 10h/4F02h":
            is_planar = True  # or banked
        unseen = _UNSEEN_ARGUMENTS.get(call, _DRAWING_ARGUMENTS.get(call, "") if is_planar else "")
        arguments = {name: reader.value(name, before=True) for name in unseen.split()}
        if not record["at"].startswith(f"{rom.SEGMENT:04X}"):
            shown = [
                each
                for each in record.get("writes", ())
                if each["address"] in _VIDEO_STATE or each["address"] >= GRAPHICS.start
            ]
            yield record | {"regs": {}, "flags": {}, "writes": shown, "arguments": arguments}


def in_endings(first: Reader, second: Reader, rules: DiffRules) -> Divergence | None:
    return _in_records(_stops(first), _stops(second), rules)


def _stops(reader: Reader) -> Iterator[Record]:
    return (record for record in reader.events() if record["type"] == "stop")


def in_output(first: Reader, second: Reader, rules: DiffRules) -> Divergence | None:
    """Compares the text, however it was cut into calls."""
    before = ""
    for one, other in zip_longest(_characters(first), _characters(second)):
        if not (one and other and one[0] == other[0]):
            texts = (
                before + (each[2]["output"][each[1] :] if each else "") for each in (one, other)
            )
            return Divergence(one and one[2], other and other[2], [output_detail(*texts)])
        before = before[-_OUTPUT_KEPT:] + one[0]
    return None


def _characters(reader: Reader) -> Iterator[tuple[str, int, Record]]:
    for record in reader.events():
        if record["type"] in ("step", "service", "interrupt", "state"):
            for index, character in enumerate(record.get("output", "")):
                yield character, index, record


def describe(record: Record | None) -> str:
    return (
        f"{listing.place(record)}  {listing.what(record)}".lstrip() if record else "(nothing more)"
    )
