"""Unicorn's C library, called directly.

Its Python binding takes 40 ms to import and 1.6 µs to read one register, which is more than a
whole BIOS call may cost. This module is the C interface and nothing else: its neighbours deal
with the engine's quirks, and `internals.py` with the private fields that they need.
"""

import ctypes
import os
import sys
from collections.abc import Callable, Sequence
from ctypes import CFUNCTYPE, POINTER, byref, c_int, c_size_t, c_uint32, c_uint64, c_void_p
from functools import partial
from importlib.machinery import PathFinder
from typing import Any, NamedTuple

ARCH_X86, MODE_16 = 4, 2
PENTIUM_II = 9  # has x87 and CMOV, and no RDRAND to make two runs differ
READ_WRITE, ALL_RIGHTS = 3, 7
FETCH = 18
INVALID_INSTRUCTION = 10
TRANSLATION_BUFFER = 32 << 20  # the default reserves 1 GiB for each engine

REGISTER_IDS = {
    "eax": 19, "ebx": 21, "ecx": 22, "edx": 24, "esi": 29, "edi": 23, "ebp": 20, "esp": 30,
    "eflags": 25, "ds": 17, "es": 28, "ss": 49, "fs": 32, "gs": 33, "cs": 11, "eip": 26,
    "cr0": 50, "fpcw": 246, "fpsw": 31, "fptag": 247, **{f"fp{n}": 82 + n for n in range(8)},
}  # fmt: skip


class EngineError(ImportError):
    """Unicorn is missing, or did not behave as this program needs."""


class CodeBlock(ctypes.Structure):
    """A run of instructions that the engine translated as one."""

    _fields_ = (("address", c_uint64), ("count", ctypes.c_uint16), ("size", ctypes.c_uint16))
    address: int
    count: int
    size: int


class PageEntry(ctypes.Structure):
    """Where a page of the processor's addresses leads, and what may be done there."""

    _fields_ = (("address", c_uint64), ("rights", c_uint32))
    address: int
    rights: int


class Hook(NamedTuple):
    """A kind of callback. Each is also handed the engine first and a user pointer last."""

    kind: int
    signature: Any
    instruction: int = 0


def _signature(result: Any, *arguments: Any) -> Any:
    return CFUNCTYPE(result, c_void_p, *arguments, c_void_p)


ON_INTERRUPT = Hook(1 << 0, _signature(None, c_uint32))
ON_IN = Hook(1 << 1, _signature(c_uint32, c_uint32, c_int), 218)
ON_OUT = Hook(1 << 1, _signature(None, c_uint32, c_int, c_uint32), 500)
ON_RDTSC = Hook(1 << 1, _signature(c_int), 608)
ON_INSTRUCTION = Hook(1 << 2, _signature(None, c_uint64, c_uint32))
ON_BLOCK = Hook(1 << 3, ON_INSTRUCTION.signature)
ON_WRITE = Hook(1 << 11, _signature(None, c_int, c_uint64, c_int, c_uint64))
ON_TRANSLATION = Hook(1 << 15, _signature(None, POINTER(CodeBlock), c_void_p))
_ON_PAGE = Hook(1 << 17, _signature(ctypes.c_bool, c_uint64, c_int, POINTER(PageEntry)))
_DEVICE_READ = _signature(c_uint64, c_uint64, c_uint32)
_DEVICE_WRITE = _signature(None, c_uint64, c_uint32, c_uint64)

_USE_EXITS, _EXITS, _MODEL, _REQUEST_BLOCK, _REMOVE_BLOCKS, _FLUSH_BLOCKS = 4, 6, 7, 8, 9, 10
_PAGING, _BUFFER = 12, 13


def _load_library() -> ctypes.PyDLL:
    spec = PathFinder.find_spec("unicorn")
    name = {"win32": "unicorn.dll", "darwin": "libunicorn.2.dylib"}.get(
        sys.platform, "libunicorn.so.2"
    )
    folders = spec.submodule_search_locations if spec else None
    path = os.path.join(folders[0], "lib", name) if folders else name
    if sys.platform == "linux":  # ctypes alone would link the functions for every other processor
        ctypes.CDLL(None).dlopen(os.fsencode(path), os.RTLD_LAZY)
    try:
        # PyDLL keeps the interpreter lock, which saves taking it again in every callback.
        library = ctypes.PyDLL(path)
    except OSError as error:
        raise EngineError(
            f"Unicorn cannot be loaded ({error}): run pip install --force-reinstall unicorn==2.1.4"
        ) from None
    library.uc_strerror.restype = ctypes.c_char_p
    library.uc_context_size.restype = c_size_t
    library.uc_emu_start.argtypes = (c_void_p, c_uint64, c_uint64, c_uint64, c_size_t)
    # Naming the fixed arguments of a variadic function matters on Apple's ARM machines.
    library.uc_ctl.argtypes = (c_void_p, c_uint32)
    library.uc_hook_add.argtypes = (*(c_void_p, c_void_p, c_int), *[c_void_p] * 2, *[c_uint64] * 2)
    return library


_library = _load_library()
LIBRARY_PATH: str = _library._name
STOP_FUNCTION = ctypes.cast(_library.uc_emu_stop, c_void_p).value or 0  # of an engine


def describe(status: int) -> str:
    return str(_library.uc_strerror(status).decode())


def _check(status: int) -> None:
    if status:
        raise EngineError(f"Unicorn refused a request: {describe(status)}")


class Engine:
    """One emulated processor."""

    def __init__(self) -> None:
        self.handle = c_void_p()
        self._callbacks: dict[object, object] = {}  # C holds them only by address
        self._close = _library.uc_close
        _check(_library.uc_open(ARCH_X86, MODE_16, byref(self.handle)))
        self._control(_MODEL, c_int(PENTIUM_II))
        self._control(_BUFFER, c_uint32(TRANSLATION_BUFFER))
        if sys.platform == "win32":
            from emu.engine.windows import committing_buffer

            with committing_buffer(TRANSLATION_BUFFER):
                _library.uc_context_size(self.handle)  # the first such question starts the engine

    def close(self) -> None:
        if self.handle:
            self._close(self.handle)
            self.handle.value = None
            self._callbacks.clear()

    __del__ = close

    def _control(self, request: int, *arguments: object, direction: int = 1) -> None:
        code = request | len(arguments) << 26 | direction << 30
        _check(_library.uc_ctl(self.handle, code, *arguments))

    def start(self, address: int, count: int, until: int = 0) -> int:
        """Run `count` instructions from a linear address. Returns the engine's status."""
        return int(_library.uc_emu_start(self.handle, address, until, 0, count))

    def list_exits(self) -> None:
        """Have a list of addresses end a run, in place of `until`. The list holds only 0."""
        self._control(_USE_EXITS, c_int(1))
        self._control(_EXITS, (c_uint64 * 1)(), c_size_t(1))

    def stop(self) -> None:
        _library.uc_emu_stop(self.handle)

    def map_ram(self, address: int, size: int, host_address: int) -> None:
        place = c_uint64(address), c_uint64(size)
        host = c_void_p(host_address)
        _check(_library.uc_mem_map_ptr(self.handle, *place, ALL_RIGHTS, host))

    def map_device(
        self, address: int, size: int, read: Callable[..., int], write: Callable[..., None]
    ) -> None:
        reader, writer = _DEVICE_READ(read), _DEVICE_WRITE(write)
        self._callbacks["device", address] = reader, writer
        place = c_uint64(address), c_uint64(size)
        _check(_library.uc_mmio_map(self.handle, *place, reader, None, writer, None))

    def describe_pages_with(self, function: Callable[..., bool]) -> None:
        self._control(_PAGING, c_int(1))
        self.add_hook(_ON_PAGE, function)

    def touch(self, address: int) -> None:
        """Have the engine look a page up, as for a read."""
        _check(_library.uc_vmem_translate(self.handle, c_uint64(address), 1, byref(c_uint64())))

    def unmap(self, address: int, size: int) -> None:
        _check(_library.uc_mem_unmap(self.handle, c_uint64(address), c_uint64(size)))

    def add_hook(
        self, hook: Hook, function: Callable[..., object], first: int = 1, last: int = 0
    ) -> int:
        """Call `function` for addresses `first` to `last`; by default, for all."""
        callback, number = hook.signature(function), c_size_t()
        arguments = hook.kind, callback, None, first, last, c_int(hook.instruction)
        _check(_library.uc_hook_add(self.handle, byref(number), *arguments))
        self._callbacks[number.value] = callback
        return number.value

    def remove_hook(self, number: int) -> None:
        _check(_library.uc_hook_del(self.handle, c_size_t(number)))
        del self._callbacks[number]

    def block_at(self, address: int) -> CodeBlock:
        """The block that starts at `address`, which is translated now if need be."""
        block = CodeBlock()
        self._control(_REQUEST_BLOCK, c_uint64(address), byref(block), direction=3)
        return block

    def forget_blocks(self, start: int, end: int) -> None:
        self._control(_REMOVE_BLOCKS, c_uint64(start), c_uint64(end))

    def forget_all_blocks(self) -> None:
        self._control(_FLUSH_BLOCKS)

    def register_transfer(
        self, names: Sequence[str], host_address: int, *, write: bool, stride: int = 4
    ) -> Callable[[], object]:
        """A prepared call that copies registers to or from consecutive slots in host memory."""
        count = len(names)
        numbers = (c_int * count)(*(REGISTER_IDS[name] for name in names))
        slots = (c_void_p * count)(*(host_address + stride * index for index in range(count)))
        function = _library.uc_reg_write_batch if write else _library.uc_reg_read_batch
        # ctypes passes a ready reference faster than an array, which it has to look at each time.
        return partial(function, self.handle, byref(numbers), byref(slots), c_int.from_param(count))

    def context_transfer(
        self,
    ) -> tuple[ctypes.Array[ctypes.c_char], Callable[[], object], Callable[[], object]]:
        """A buffer for the whole processor state, a call that fills it and one that applies it."""
        template = c_void_p()
        _check(_library.uc_context_alloc(self.handle, byref(template)))
        _check(_library.uc_context_save(self.handle, template))
        size = _library.uc_context_size(self.handle)
        context = ctypes.create_string_buffer(ctypes.string_at(template, size), size)
        _library.uc_context_free(template)
        save = partial(_library.uc_context_save, self.handle, byref(context))
        return context, save, partial(_library.uc_context_restore, self.handle, byref(context))
