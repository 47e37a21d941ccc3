"""A row for each instruction and each store, for tools that look at many at a time."""

from __future__ import annotations

import ctypes
import struct
from collections.abc import Callable
from ctypes import c_int64, c_uint8, c_uint32, c_uint64
from typing import Protocol

from emu.registers import ALL


class LoggedStep(ctypes.Structure):
    """An instruction, as things stand before it."""

    _fields_ = (
        ("registers", c_uint32 * len(ALL)),
        ("address", c_uint32),
        ("size", c_uint32),
        ("number", c_int64),
        ("time", c_int64),
        ("code", c_uint8 * 16),  # memory from its address on
    )


class LoggedStore(ctypes.Structure):
    """A store by the processor. One that the engine started again is there twice."""

    _fields_ = (
        ("step", c_int64),  # its index among the steps; -1 is the last one that was taken
        ("address", c_uint32),
        ("size", c_uint32),
        ("value", c_uint64),
    )


LOGGED = struct.Struct(f"<{4 * len(ALL)}sIIQQ16s")
STORED = struct.Struct("<qII8s")
_pack_step, _STEP_SIZE = LOGGED.pack_into, LOGGED.size
_pack_store, _STORE_SIZE = STORED.pack_into, STORED.size
ADDRESSES = 1 << 21  # a moment is an instruction's number times this, plus its address
MOST_STEPS = 2048  # that woven code may add between two calls of `make_room`
_MOST_STORES = 33 * MOST_STEPS  # ENTER makes that many


class Cursor(ctypes.Structure):
    """What woven code shares with Python, to add rows of its own."""

    _fields_ = (
        ("steps", c_int64),
        ("stores", c_int64),
        ("last", c_int64),  # the moment of the last step
        ("executed", c_int64),  # before the running slice
    )


class Timed(Protocol):
    base: int  # the time when the slice began, and what has been charged since


class StepLog:
    def __init__(self, most: int, on_full: Callable[[], object]) -> None:
        """`on_full` is called when there are `most` rows of a kind, and must take them."""
        self.steps = (LoggedStep * (most + MOST_STEPS))()
        self.stores = (LoggedStore * (most + _MOST_STORES))()
        self.cursor = Cursor()
        self.close: Callable[[], None] = lambda: None
        self._most, self._on_full = most, on_full

    def take(self) -> tuple[bytes, bytes]:
        """The rows of `LoggedStep` and of `LoggedStore` so far."""
        cursor = self.cursor
        steps = ctypes.string_at(self.steps, cursor.steps * LOGGED.size)
        stores = ctypes.string_at(self.stores, cursor.stores * STORED.size)
        cursor.steps = cursor.stores = 0
        return steps, stores

    def take_all_but_last(self) -> tuple[bytes, bytes]:
        """The last step is given too, but it stays, and so do its stores."""
        cursor, last = self.cursor, self.cursor.steps - 1
        end = cursor.stores
        while end and self.stores[end - 1].step == last:
            end -= 1
        steps, stores = self.take()
        self.steps[0], cursor.steps = self.steps[last], 1
        for _, address, size, value in STORED.iter_unpack(stores[end * STORED.size :]):
            STORED.pack_into(self.stores, cursor.stores * STORED.size, 0, address, size, value)
            cursor.stores += 1
        return steps, stores[: end * STORED.size]

    def make_room(self) -> int:
        """For woven code, which checks no bounds. Returns how many steps it may add."""
        cursor = self.cursor
        if max(cursor.steps, cursor.stores) >= self._most:
            self._on_full()
        assert max(cursor.steps, cursor.stores) < self._most
        return MOST_STEPS - 1  # and one that is turned back

    def add_step(
        self, registers: bytes, address: int, size: int, number: int, time: int, code: bytes
    ) -> int:
        """Returns its index."""
        cursor = self.cursor
        index: int = cursor.steps
        if index >= self._most:
            self._on_full()
            index = cursor.steps
        _pack_step(self.steps, index * _STEP_SIZE, registers, address, size, number, time, code)
        cursor.steps = index + 1
        return index

    def add_store(self, address: int, data: bytes) -> None:
        cursor = self.cursor
        if (index := cursor.stores) >= self._most:
            self._on_full()
            index = cursor.stores
        _pack_store(self.stores, index * _STORE_SIZE, cursor.steps - 1, address, len(data), data)
        cursor.stores = index + 1
