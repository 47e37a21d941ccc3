"""The private fields of Unicorn 2.1.4 that exact time and exact flags depend on.

Each is found by leaving a distinctive value in it, so an engine that is laid out differently is
refused at start-up instead of misbehaving later.
"""

from __future__ import annotations

import ctypes
from collections.abc import Callable
from ctypes import c_uint32, c_uint64

from emu.engine.unicorn import Engine, EngineError

_MARK, _UNTIL_MARK = 0x5EA1C0DE, 0x0DDBA11
# JMP $+2, HLT. The jump is there because translations are announced only once a block has ended.
_PROBE = b"\xeb\x00\xf4"
_WORD = ctypes.sizeof(ctypes.c_size_t)
_WORDS_SEARCHED = 220
_NESTED_RUNS = 64  # each has an `until`, and the tree of exits comes after those
_COMPARE = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.POINTER(ctypes.c_uint64))  # and two that we ignore

SEGMENTS = "es", "cs", "ss", "ds", "fs", "gs"  # in the engine's order
_ARITHMETIC_FLAGS = 0x08D5
FLAGS_ARE_COMPUTED = 1  # CC_OP_EFLAGS
_INTERRUPT_SHADOW = 0x08  # HF_INHIBIT_IRQ_MASK
_PROTECTED_MODE = 0x80  # HF_PE_MASK

_UNKNOWN_LAYOUT = "this build of Unicorn is not supported: run pip install unicorn==2.1.4"


class Segment(ctypes.Structure):
    """SegmentCache."""

    _fields_ = (("selector", c_uint32), ("base", c_uint64), ("_limit_and_flags", c_uint32 * 2))


class X86State(ctypes.Structure):
    """The start of QEMU's CPUX86State."""

    _fields_ = (
        ("regs", c_uint64 * 16),
        ("eip", c_uint64),
        ("eflags", c_uint64),  # while the engine runs, the arithmetic flags here are out of date
        ("cc_dst", c_uint64),  # those follow from these three, by the rule in `cc_op`
        ("cc_src", c_uint64),
        ("cc_src2", c_uint64),
        ("cc_op", c_uint32),
        ("df", ctypes.c_int32),  # what a string instruction adds to SI and DI
        ("hflags", c_uint32),
        ("_hflags2", c_uint32),
        ("segs", Segment * len(SEGMENTS)),
    )


class Progress:
    """How many instructions the running slice has begun, and how many it may.

    Lowering `limit` ends a slice between two instructions, which `uc_emu_stop` does not promise.
    """

    def __init__(self, engine: Engine, ram: bytearray) -> None:
        self.base = ctypes.c_int64()  # the clock's, for woven code that writes a log
        original, ram[: len(_PROBE)] = ram[: len(_PROBE)], _PROBE
        engine.start(0, _MARK, until=_UNTIL_MARK)
        ram[: len(_PROBE)] = original
        engine.forget_blocks(0, len(_PROBE))
        base = engine.handle.value or 0
        words = list((ctypes.c_size_t * _WORDS_SEARCHED).from_address(base))
        if _MARK not in words or words[words.index(_MARK) - 1] != 2:
            raise EngineError(_UNKNOWN_LAYOUT)
        address = base + words.index(_MARK) * _WORD
        self.begun = ctypes.c_size_t.from_address(address - _WORD)
        self.limit = ctypes.c_size_t.from_address(address)
        self.begun.value = 0


class _Tree(ctypes.Structure):
    """GLib's GTree."""

    _fields_ = (
        ("root", ctypes.c_void_p),
        ("compare", _COMPARE),
        ("others", ctypes.c_void_p * 3),
        ("size", ctypes.c_uint),
    )


class TranslationFilter:
    """Asks `is_barred` about each instruction before it is translated. A run halts there if so.

    The engine has no such hook, but it looks each address up among its exits, and this takes the
    place of the comparison in that search. Make it after `Progress`, which leaves the mark.
    """

    def __init__(self, engine: Engine, is_barred: Callable[[int], object]) -> None:
        words = ctypes.cast(engine.handle, ctypes.POINTER(ctypes.c_uint64))
        mark = next((at for at in range(2 * _WORDS_SEARCHED) if words[at] == _UNTIL_MARK), None)
        if mark is None or not words[mark + _NESTED_RUNS]:
            raise EngineError(_UNKNOWN_LAYOUT)
        tree = _Tree.from_address(words[mark + _NESTED_RUNS])
        was_empty = tree.size == 0
        engine.list_exits()
        if not (was_empty and tree.size == 1):
            raise EngineError(_UNKNOWN_LAYOUT)
        self._compare = _COMPARE(lambda address: not is_barred(address[0]))
        tree.compare = self._compare


class HiddenState:
    """The parts of the processor's state that no register number reaches."""

    def __init__(self, engine: Engine) -> None:
        mark = ctypes.c_uint32(_MARK)
        engine.register_transfer(["eax"], ctypes.addressof(mark), write=True)()
        self._context, self._save, self._apply = engine.context_transfer()
        self._pristine = self._context.raw
        # The header before it is not cleared, and may have the mark from memory's last use.
        eax = self._pristine.rfind(bytes(mark))
        if eax < 0 or X86State.from_buffer(self._context, eax).df != 1:
            raise EngineError(_UNKNOWN_LAYOUT)
        self.is_woven = False  # such code keeps the flags right, and needs no repair
        self._state = X86State.from_buffer(self._context, eax)
        self._fields_start = eax + X86State.hflags.offset
        self._last_fault: ctypes.c_int32 | None = None

    def _field(self, offset: int) -> ctypes.c_int32:
        return ctypes.c_int32.from_buffer(self._context, offset)

    def beyond_registers(self) -> bytes:
        """All that follows the general registers, IP and the flags: x87, debug, control and more.

        Only some model-specific registers are not in it.
        """
        self._save()
        return self._context.raw[self._fields_start :]

    def copy_from(self, other: HiddenState) -> None:
        """Take over what `beyond_registers` gives of another engine."""
        self._context.raw = self._pristine[: self._fields_start] + other.beyond_registers()
        self._apply()

    @property
    def protected_mode(self) -> bool:
        self._save()
        return bool(self._state.hflags & _PROTECTED_MODE)

    @property
    def interrupt_shadow(self) -> bool:
        self._save()
        return bool(self._state.hflags & _INTERRUPT_SHADOW)

    @interrupt_shadow.setter
    def interrupt_shadow(self, on: bool) -> None:
        self._save()
        self._state.hflags &= ~_INTERRUPT_SHADOW
        if on:
            self._state.hflags |= _INTERRUPT_SHADOW
        self._apply()

    def repair_flags(self, flags: int | None = None) -> None:
        """Call when the engine has left an instruction half way: a fault, a restart, a hook.

        Counting makes it work out the flags before each instruction, but on leaving one it goes
        back to the previous instruction's rule for them, and applies that rule a second time.
        """
        if self.is_woven:
            return
        self._save()
        if flags is not None:
            self._state.cc_src = flags & _ARITHMETIC_FLAGS
        if flags is not None or self._state.cc_op != FLAGS_ARE_COMPUTED:
            self._state.cc_op = FLAGS_ARE_COMPUTED
            self._apply()

    def repair_flags_after_exit(self) -> None:
        """If the run itself has ended half way, the wrong flags have also reached EFLAGS."""
        if self.is_woven:
            return
        self._save()
        wrong = (self._state.eflags ^ self._state.cc_src) & _ARITHMETIC_FLAGS
        self._state.eflags ^= wrong
        self._state.cc_op = FLAGS_ARE_COMPUTED
        self._apply()

    def acknowledge_fault(self, vector: int) -> None:
        """The engine remembers a fault for ever, and would make the next one a double fault."""
        self._save()
        if self._last_fault is None:  # it is the field that has changed from -1 to this vector
            fields = range(self._fields_start, len(self._pristine) - 3, 4)
            unset = (at for at in fields if self._pristine[at : at + 4] == b"\xff" * 4)
            self._last_fault = next((f for f in map(self._field, unset) if f.value == vector), None)
        if self._last_fault is not None:
            self._last_fault.value = -1
        self._apply()
