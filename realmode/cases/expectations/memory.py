"""Expectations of variables, buffers and other memory."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Any

from asm.program import Symbol
from realmode.cases import readers
from realmode.cases.checks import (
    BlameTarget,
    Check,
    Mismatch,
    Test,
    at_the_end,
    differing,
    first_difference,
)
from realmode.cases.expectations import holders
from realmode.cases.readers import TypedBytes, unpacked
from realmode.cases.settings import Context
from realmode.cases.strays import StrayWrites
from realmode.cases.trial import Trial
from realmode.computer.views import packed
from realmode.errors import UsageError

_KINDS = {width: kind for kind, width in readers.WIDTHS.items()}


def _compare(
    trial: Trial, name: str, wanted: TypedBytes, as_given: Sequence[int] = ()
) -> Mismatch | None:
    address, width = trial.mem.address(name), wanted.width
    content = trial.mem.read(address, len(wanted.content))
    if content == wanted.content:
        return None
    at = first_difference(content, wanted.content)
    target = BlameTarget("memory", address + at - at % width, width)
    if wanted.is_text:
        shown = content.decode("cp437"), wanted.content.decode("cp437")
        return differing(f"{name} is", *shown, target)
    signed = min(as_given) < 0 if as_given else width > 1 and trial.case.has_negative_inputs
    actual, expected = unpacked(content, width, signed), unpacked(wanted.content, width, signed)
    if len(expected) == 1:
        return differing(f"{name} is", actual[0], expected[0], target)
    return differing(f"{name} is", actual, expected, target)


def _is_data(symbol: Symbol, context: Context) -> bool:
    """A segment is a list of bytes."""
    return symbol.kind == "variable" or (symbol.kind == "segment" and context.version >= 3)


def _starts_with(
    name: str, wanted: TypedBytes | bytes | list[int], trial: Trial
) -> Mismatch | None:
    symbol = trial.computer.source.symbol(name)
    if not _is_data(symbol, trial.case.context):
        return Mismatch(f"{name} is a {symbol.kind}, not a variable")
    width, numbers = symbol.element_size or 1, wanted if isinstance(wanted, list) else ()
    if isinstance(wanted, list):
        wanted = TypedBytes(packed(wanted, width, name), width)
    elif isinstance(wanted, bytes):
        wanted = TypedBytes(wanted, is_text=True)
    if len(wanted.content) > (room := max(symbol.size, width)):
        have = "1 byte" if room == 1 else f"{room} bytes"
        return Mismatch(f"{name} has {have}, and what is expected takes {len(wanted.content)}")
    return _compare(trial, name, wanted, numbers)


def variables(context: Context, value: Any) -> list[Check]:
    def begin(name: str, wanted: bytes | list[int], trial: Trial) -> Test:
        others = context.names.get(name, ())
        is_open = any("*" in each for each in (name, *others)) or holders.registers_among(others)
        if is_open and context.version >= 3 and name not in trial.case.given_variables:
            return holders.AnyHolder(name, wanted, trial).test
        return partial(_starts_with, name, wanted, trial)

    items = readers.named(value, readers.variable).items()
    return [Check(name, partial(begin, name, each)) for name, each in items]


def buffers(context: Context, value: Any) -> list[Check]:
    def read(name: str, each: Any) -> Check:
        if name not in context.buffers:
            raise ValueError("is not one of set.buffers")
        wanted = readers.data(each) if isinstance(each, dict) else readers.variable(name, each)
        return at_the_end(name, partial(_starts_with, name, wanted))

    return list(readers.named(value, read).values())


def memory(_context: Context, value: Any) -> list[Check]:
    items = readers.named(value, readers.memory).items()
    return [at_the_end(at, partial(_compare, name=at, wanted=data)) for at, data in items]


def writes_only(context: Context, value: Any) -> list[Check]:
    context.require_call()
    allowed = readers.listed(value, readers.extent)
    return [Check("writes elsewhere", lambda trial: StrayWrites(trial, allowed).test)]


def _spelt(content: bytes, width: int) -> dict[str, Any]:
    body = content.rstrip(b"\0")
    if width == 1 and len(body) > 1 and all(32 <= each < 127 or each in b"\r\n" for each in body):
        return {"text": content.decode("cp437")}
    width = 1 if len(content) % width else width
    return {_KINDS[width]: unpacked(content, width)}


def observe(trial: Trial, word: str, context: Context) -> dict[str, Any]:
    name, size = readers.extent(word)
    if size is not None:
        return {"memory": {name: _spelt(trial.mem.read(name, size), 1)}}
    registers = holders.registers_among(context.names.get(name, ()))
    if registers and not trial.own_source.find(name):
        number = int.from_bytes(holders.in_registers(trial, registers[0]), "little")
        return {"variables": {name: [number]}}
    symbol = trial.computer.source.symbol(name)
    if not _is_data(symbol, context):
        raise UsageError(f"{name} is a {symbol.kind}, not a variable")
    width = symbol.element_size or 1
    if name in context.buffers:
        return {"buffers": {name: _spelt(trial.mem.read(name, symbol.size), width)}}
    content = trial.mem.read(name, max(symbol.size, width))
    if width not in _KINDS or len(content) % width:
        return {"variables": {name: {"hex": content.hex()}}}
    return {"variables": {name: next(iter(_spelt(content, width).values()))}}


EXPECTATIONS = {each.__name__: each for each in (variables, buffers, memory, writes_only)}
