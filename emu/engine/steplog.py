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
STORED = struct.Struct("<qIIQ")
_moment_at = struct.Struct(f"<{LoggedStep.address.offset}xI4xq").unpack_from


class Timed(Protocol):
    base: int  # the time when the slice began, and what has been charged since


class StepLog:
    """It is up to date whenever the processor is not running, and in every service and port."""

    def __init__(self, clock: Timed, most: int, on_full: Callable[[], object]) -> None:
        self.steps, self.stores = bytearray(), bytearray()
        self.clock = clock
        self.last = 0, 0  # the number and address of the last step
        self.close: Callable[[], None] = lambda: None
        self._full = most * LOGGED.size
        self._on_full = on_full

    def take(self) -> tuple[bytes, bytes]:
        """The rows of `LoggedStep` and of `LoggedStore` so far."""
        taken = bytes(self.steps), bytes(self.stores)
        self.steps.clear()
        self.stores.clear()
        return taken

    def take_all_but_last(self) -> tuple[bytes, bytes]:
        """The last step is given too, but it stays, and so do its stores."""
        steps, stores = self.take()
        self.steps += steps[-LOGGED.size :]
        last, end = len(steps) // LOGGED.size - 1, len(stores)
        while end and (store := STORED.unpack_from(stores, end - STORED.size))[0] == last:
            self.stores[:0] = STORED.pack(0, *store[1:])
            end -= STORED.size
        return steps, stores[:end]

    def add_steps(self, rows: memoryview) -> None:
        """Consecutive ones. The first may be the last one again, if the engine turned that back."""
        if len(self.steps) >= self._full:
            self._on_full()
        address, number = _moment_at(rows)
        self.steps += rows[LOGGED.size :] if (number, address) == self.last else rows
        self.last = _moment_at(rows, len(rows) - LOGGED.size)[::-1]

    def add_store(self, address: int, data: bytes) -> None:
        step = len(self.steps) // LOGGED.size - 1
        self.stores += STORED.pack(step, address, len(data), int.from_bytes(data, "little"))

    def index_of(self, number: int) -> int:
        """Of one of the last steps, which are consecutive."""
        return len(self.steps) // LOGGED.size - 1 + number - self.last[0]
