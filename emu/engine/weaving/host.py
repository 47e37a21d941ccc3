"""What woven code shares with Python: a mark for each byte of the guest, and some variables."""

from __future__ import annotations

import ctypes
from ctypes import c_uint32, c_uint64
from typing import NamedTuple

from emu.engine.steplog import StepLog

# The bits of a mark.
CODE = 1  # it has been translated, so a store to it must be announced
NOT_RAM = 2  # a device, or an address that wraps round: the engine must do the access
SERVED = 4  # a queued call may read or change it, so those must be served before an access
EVERY_BYTE = 0x0101010101010101  # an access of several bytes looks at their marks in one go

NO_VECTOR = KEEPS_AX = 0x10000
NOT_QUEUED = 0x10001


class Variables(ctypes.Structure):
    _fields_ = (
        # The bits of a mark that matter now, in every byte.
        ("loads_heed", c_uint64),
        ("stores_heed", c_uint64),
        ("is_ahead", c_uint64),  # whether Python may have to catch up with any of what follows
        ("charged", c_uint64),  # time
        # The queue of calls.
        ("vector", c_uint64),
        ("same", c_uint64),  # the bits of a row that must be as in `call`
        ("call", c_uint64),
        ("call_cost", c_uint64),
        ("next_call", c_uint64),  # where its row goes
        ("end_of_calls", c_uint64),
        ("answers", c_uint32 * 256),  # for each DL, what is returned in AX
        # The planes; see `PlanarMemory`.
        ("setting", c_uint64),  # its address, or 0 while Python has them
        ("cells", c_uint64),
        ("latches", c_uint64),
        ("run", c_uint64),
        ("run_end", c_uint64),
        ("long_run", c_uint64),
        ("long_count", c_uint64),
        ("store_cost", c_uint64),
        ("value", c_uint64),  # on its way to or from them
    )


class Host(NamedTuple):
    """The addresses that are compiled into woven code."""

    engine: int
    begun: int  # the numbers of `Progress`
    limit: int
    base: int
    ram: int
    marks: int
    variables: int
    planar_ports: int
    changes: int
    # Functions.
    stop: int  # of the engine
    catch_up: int
    before_marked: int  # of an instruction's address, the one that it reaches, and a store's size
    turn_back: int  # of an instruction's address, and how many are counted from it onwards
    take_planes: int
    learn_change: int  # of a key, and its place in `changes`
    read_flags: int = 0  # of the processor
    log: StepLog | None = None


def address_of(memory: bytearray) -> int:
    return ctypes.addressof(ctypes.c_char.from_buffer(memory))
