"""What a case gives a program. A new kind of input is one entry in `SETTERS`."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from dos.processes import LONGEST_TAIL
from realmode.cases import devices, readers
from realmode.cases.checks import shortened
from realmode.cases.readers import Reader, TypedBytes
from realmode.cases.spelling import spelt
from realmode.cases.trial import Trial
from realmode.computer import keys
from realmode.computer.views import fitted
from realmode.errors import UsageError

_LONGEST_SHOWN = 200


class Setter(NamedTuple):
    read: Reader
    apply: Callable[[Trial, Any], object]


class Inputs(NamedTuple):
    """The keys of a case that may hold random values, once those are drawn."""

    keys: str = ""
    args: str = ""
    set: dict[str, Any] = {}  # noqa: RUF012

    def give(self, trial: Trial) -> None:
        for kind, setter in SETTERS.items():
            if kind in self.set:
                setter.apply(trial, self.set[kind])
        trial.computer.type(self.keys)


def _each(read: Callable[[str, Any], Any], apply: Callable[[Trial, str, Any], object]) -> Setter:
    def apply_all(trial: Trial, values: dict[str, Any]) -> None:
        for name, value in values.items():
            apply(trial, name, value)

    return Setter(lambda table: readers.named(table, read), apply_all)


def _buffer(name: str, value: Any) -> TypedBytes:
    if not name.isidentifier() or readers.is_register(name):
        raise ValueError("needs a name of letters and digits that is no register's")
    return readers.data(value)


def _push(trial: Trial, words: list[int | str]) -> None:
    trial.arguments = [fitted(trial.mem.value_for("", each), 16, "a stack word") for each in words]


def _set_register(trial: Trial, name: str, value: int | str) -> None:
    name = readers.register_name(name)
    setattr(trial.regs, name, trial.mem.value_for(name, value))


SETTERS: dict[str, Setter] = {
    "buffers": _each(_buffer, lambda trial, name, data: trial.mem.add_buffer(name, *data[:2])),
    "variables": _each(readers.variable, lambda trial, *item: trial.mem.__setitem__(*item)),
    "registers": _each(readers.register, _set_register),
    "flags": _each(readers.flag, _set_register),
    "memory": _each(readers.memory, lambda trial, at, data: trial.mem.write(at, data.content)),
    "stack": Setter(lambda words: readers.listed(words, readers.word), _push),
    "devices": Setter(devices.read_inputs, devices.give_inputs),
}
"""The keys of `set`, in the order in which they take effect."""


def _pieces(value: Any) -> list[str]:
    if isinstance(value, int):
        return [str(readers.number(-(1 << 63), 1 << 64, whole=True)(value))]
    return readers.listed(
        value, lambda each: str(each) if type(each) is int else readers.text(each)
    )


def _keys(value: Any) -> str:
    """Pieces are typed one after another, with a blank between two numbers."""
    pieces, text = readers.as_list(value), ""
    for before, piece, typed in zip([None, *pieces], pieces, _pieces(value), strict=False):
        text += f" {typed}" if type(before) is int and type(piece) is int else typed
    try:
        keys.parse(text)
    except UsageError as error:
        raise ValueError(str(error).removeprefix("keys: ")) from None
    return text


def _arguments(value: Any) -> str:
    tail = " ".join(_pieces(value))
    if len(readers.in_code_page(tail)) >= LONGEST_TAIL:
        raise ValueError(f"DOS takes {LONGEST_TAIL - 1} characters at most")
    return tail


READERS: dict[str, Reader] = {
    "keys": _keys,
    "args": _arguments,
    "set": lambda value: readers.table(value, {kind: each.read for kind, each in SETTERS.items()}),
}


def buffers_in(table: dict[str, Any]) -> dict[str, Any]:
    """The table has yet to be checked."""
    settings = table.get("set")
    buffers = settings.get("buffers") if isinstance(settings, dict) else None
    return buffers if isinstance(buffers, dict) else {}


def with_lengths(table: dict[str, Any]) -> dict[str, Any]:
    """Replaces each { length = "Buffer" } by the number of that buffer's elements."""
    buffers = buffers_in(table)

    def resolved(value: Any) -> Any:
        is_length = isinstance(value, dict) and set(value) == {"length"}
        if is_length and isinstance(value["length"], str):
            if value["length"] not in buffers:
                raise ValueError(f"there is no buffer {value['length']!r} in set.buffers")
            buffer = buffers[value["length"]]
            if isinstance(buffer, dict) and len(buffer) > 1:
                buffer = {key: each for key, each in buffer.items() if key != "size"}
            data = readers.data(buffer)
            return len(data.content) // data.width
        if isinstance(value, dict):
            return readers.named(value, lambda _key, each: resolved(each))
        return readers.listed(value, resolved) if isinstance(value, list) else value

    result: dict[str, Any] = resolved(table)
    return result


def described(given: dict[str, Any]) -> Iterator[str]:
    """Yields each input as a person reads it, such as `Data = words [1, 2]` or `SI = Data`."""
    for key, value in given.items():
        if key == "set":
            for kind, values in value.items():
                items = values.items() if isinstance(values, dict) else [(kind, values)]
                yield from (_item(kind, name, each) for name, each in items)
        elif key == "files":
            yield from (_item(key, name, each) for name, each in value.items())
        else:
            yield f"call {value}" if key == "call" else _item(key, key, READERS[key](value))


def _item(kind: str, name: str, value: Any) -> str:
    if kind in ("registers", "flags"):
        return f"{name.upper()} = {value}"
    if isinstance(value, dict):
        shown = ", ".join(f"{key} {spelt(each)}" for key, each in value.items())
    else:
        shown = spelt(value)
    return f"{name} = {shortened(shown, _LONGEST_SHOWN)}"
