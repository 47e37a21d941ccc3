"""A record of what the host answered, so that a replay neither asks nor writes again."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any, TypeVar, cast

from dos.errors import DosError
from emu.state import Device

Result = TypeVar("Result")
Entry = tuple[tuple[str, tuple[object, ...]], Any]
Entries = dict[int, Entry]
"""Questions and their answers, by position."""

_BYTES_PER_ENTRY, _BYTES_PER_ITEM = 256, 64


class OffTheRecord(Exception):
    """A sealed journal was asked a question that it cannot answer."""


class Journal(Device):
    """Every question to the host goes through `call`.

    A snapshot keeps only the position, so a restore winds the journal back. A run that then asks
    something new has left the recorded course, and the rest of the record is dropped.
    """

    STATE = ("position",)

    def __init__(self) -> None:
        self.position = 0
        self.entries: Entries = {}
        self.room: float = 0  # about how many more bytes may be kept
        self.size = 0  # about how many a journal with no limit has kept
        self._contents: dict[bytes, bytes] = {}  # so that what is read again is kept once
        self.sealed = False  # the host is not to be asked at all

    def call(self, function: Callable[..., Result], *arguments: object) -> Result:
        question = getattr(function, "__name__", ""), arguments
        entry = self.entries.get(self.position)
        if self.sealed and entry is None:
            raise OffTheRecord
        if entry is None or not (self.sealed or entry[0] == question):
            try:
                entry = question, function(*arguments)
            except DosError as error:
                entry = question, DosError(error.code)
            self._keep(entry)
        self.position += 1
        if isinstance(entry[1], DosError):
            raise DosError(entry[1].code)
        return cast(Result, entry[1])

    def _keep(self, entry: Entry) -> None:
        while self.entries and next(reversed(self.entries)) >= self.position:
            self.entries.popitem()
        (_, arguments), answer = entry
        self.room -= _BYTES_PER_ENTRY + sum(map(_size, (answer, *arguments)))
        if self.room > 0:
            self.entries[self.position] = self._shared(entry) if self.room == math.inf else entry

    def _shared(self, entry: Entry) -> Entry:
        def share(value: object) -> object:
            if isinstance(value, bytes) and value in self._contents:
                return self._contents[value]
            self.size += _size(value)
            return self._contents.setdefault(value, value) if isinstance(value, bytes) else value

        (name, arguments), answer = entry
        self.size += _BYTES_PER_ENTRY
        return (name, tuple(map(share, arguments))), share(answer)

    def forget_before(self, position: int) -> None:
        self.size, self._contents = 0, {}
        self.entries = {
            at: self._shared(each) for at, each in self.entries.items() if at >= position
        }


def _size(value: object) -> int:
    if isinstance(value, list):
        return len(value) * _BYTES_PER_ITEM
    return len(value) if isinstance(value, bytes) else 0
