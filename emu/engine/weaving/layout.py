"""The structures of Unicorn 2.1.4 that weaving reads and writes, on a 64-bit host.

A field keeps the name that it has in Unicorn's source, and each class names its C type. Fields that
are not needed are left out at the ends of a structure, and begin with an underscore inside it.
"""

from __future__ import annotations

import ctypes
import struct
import sys
from ctypes import Structure, c_bool, c_int, c_uint8, c_uint16, c_uint32, c_uint64
from functools import cache

from emu.engine.unicorn import EngineError

pointer = c_uint64
NO_REQUEST = 0xFFFFFFFF  # in `cflags_next_tb`
LENGTH_BITS = 0x7FFF  # of `cflags`: the most instructions that a block may have, or 0
OUR_TAG = 0x8000  # CF_LAST_IO, which Unicorn does not use, but which keeps two blocks apart
MOST_OPS = 4000  # the translator ends a block once `nb_ops` has reached this
OP_ARGUMENTS = 11

_KINDS_OF_HOOK = 18
_TEMP_COUNTS = 512, 1024  # TCG_MAX_TEMPS, which depends on the compiler's `long`


class Queue(Structure):
    """The head of a linked list. `last` points at the last link, or when it is empty at itself."""

    _fields_ = (("first", pointer), ("last", pointer))


class Op(Structure):
    """TCGOp. A call says how many of its arguments are inputs and outputs."""

    _fields_ = (
        ("opc", c_uint8),
        ("inputs", c_uint8, 4),
        ("outputs", c_uint8, 4),
        ("_life", c_uint16),
        ("next", pointer),
        ("previous", pointer),  # to the previous op's `next`
        ("args", c_uint64 * OP_ARGUMENTS),
        ("_output_pref", c_uint64 * 2),
    )


# The same up to its arguments, by their number. Packing is faster than setting each field.
PACKED_OP = [struct.Struct(f"BBQQ{count}Q") for count in range(OP_ARGUMENTS + 1)]


class Label(Structure):
    """TCGLabel. The compiler drops a label that has no `refs`."""

    _fields_ = (
        ("present", c_uint32, 1),
        ("_has_value", c_uint32, 1),
        ("_id", c_uint32, 14),
        ("refs", c_uint32, 16),
        ("_value", c_uint64),
        ("relocs", Queue),
        ("next", pointer),
    )


class Temp(Structure):
    """TCGTemp: a variable of the ops. A global one is a field of the guest's processor."""

    _fields_ = (
        ("_place", c_uint8 * 2),
        ("base_type", c_uint8),
        ("type", c_uint8),
        ("_in_memory", c_uint32, 5),
        ("temp_global", c_uint32, 1),
        ("temp_local", c_uint32, 1),  # it keeps its value across a branch or a label
        ("temp_allocated", c_uint32, 1),
        ("_value_and_home", c_uint64 * 3),
        ("name", ctypes.c_char_p),
        ("_state", c_uint64 * 2),
    )

    @property
    def outlives_a_branch(self) -> bool:
        return bool(self.temp_global or self.temp_local)


class TranslationBlock(Structure):
    _fields_ = (
        ("pc", c_uint64),
        ("cs_base", c_uint64),
        ("flags", c_uint32),  # those of the processor that the translation depends on
        ("size", c_uint16),
        ("icount", c_uint16),
        ("cflags", c_uint32),
    )


class Hook(Structure):
    """struct hook. It applies to all addresses if `begin` is above `end`."""

    _fields_ = (
        ("_kind", c_int * 5),
        ("_to_delete", c_bool),
        ("begin", c_uint64),
        ("end", c_uint64),
        ("_callback", pointer * 2),
        ("hooked_regions", pointer),
    )


class HashTable(Structure):
    """GHashTable."""

    _fields_ = (
        ("_sizes", c_int * 5),
        ("_nodes", pointer),
        ("hash_func", pointer),
        ("key_equal_func", pointer),
    )


class EngineFields(Structure):
    """The part of uc_struct that ends with the counter, which `Progress` has found."""

    _fields_ = (
        ("tcg_ctx", pointer),
        ("_memory", pointer * 7),
        ("_hook_lists", pointer * 3 * (_KINDS_OF_HOOK + 1)),
        ("_hooks_count", c_int * _KINDS_OF_HOOK),
        ("count_hook", pointer),
        ("emu_counter", c_uint64),
    )


class CpuState(Structure):
    """CPUState. Setting `cflags_next_tb` asks for the next block to be translated in that way."""

    _fields_ = (
        ("_cores_and_threads", c_int * 2),
        ("_thread", pointer * (2 if sys.platform == "win32" else 1)),
        ("_requests", c_bool * 7),
        ("cflags_next_tb", c_uint32),
    )


class ContextHead(Structure):
    """The start of TCGContext, which is the translator's state."""

    _fields_ = (
        ("_pool", pointer * 5),
        ("_nb_labels", c_int),
        ("nb_globals", c_int),
        ("nb_temps", c_int),
        ("_nb_indirects", c_int),
        ("nb_ops", c_int),
    )


class ContextLists(Structure):
    """What follows the array of temporaries in TCGContext."""

    _fields_ = (("ops", Queue), ("free_ops", Queue), ("labels", Queue))


@cache
def _context_middle(temp_count: int) -> type[Structure]:
    class ContextMiddle(Structure):
        """What lies before that array. The fields before these differ from host to host."""

        _fields_ = (
            ("cpu", pointer),
            ("_late_labels", pointer * 3),
            ("_delay_slot_flag", pointer),
            ("_free_temps", c_uint8 * (temp_count // 8) * 10),
            ("temps", Temp * temp_count),
            ("lists", ContextLists),
        )

    return ContextMiddle


def engine_fields(counter: int) -> EngineFields:
    return EngineFields.from_address(counter - EngineFields.emu_counter.offset)


class Context:
    """Finds the translator's state, which is possible while it holds a block's ops.

    No op has been freed by then, and an empty list is easy to recognise.
    """

    def __init__(self, address: int) -> None:
        self.head = ContextHead.from_address(address)
        shortest, longest = (ctypes.sizeof(_context_middle(count)) for count in _TEMP_COUNTS)
        places = range(address + shortest, address + longest + shortest, ctypes.sizeof(pointer))
        free_ops = next(filter(_is_an_empty_list, places), None)
        if free_ops is None:
            raise EngineError("the translator's lists were not found")
        start = free_ops - ContextLists.free_ops.offset
        self.lists = ContextLists.from_address(start)
        for count in _TEMP_COUNTS:
            kind = _context_middle(count)
            middle = kind.from_address(start - kind.lists.offset)
            if middle.temps[0].temp_global and middle.temps[0].name == b"env":
                break
        else:
            raise EngineError("the translator's variables were not found")
        self.temps: ctypes.Array[Temp] = middle.temps
        self.cpu = CpuState.from_address(middle.cpu)
        self.globals = {
            temp.name.decode(): ctypes.addressof(temp)
            for temp in self.temps[: self.head.nb_globals]
        }


def _is_an_empty_list(address: int) -> bool:
    queue = Queue.from_address(address)
    return bool(queue.last == address and not queue.first)
