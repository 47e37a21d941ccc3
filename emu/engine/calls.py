"""How a service offers to take many calls at once, which spares woven code a return to Python."""

import ctypes
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple


class QueuedCall(ctypes.Structure):
    _fields_ = tuple((name, ctypes.c_uint16) for name in ("ax", "bx", "cx", "dx"))


SAME_AH = int.from_bytes(QueuedCall(ax=0xFF00), "little")
SAME_BUT_CX = int.from_bytes(QueuedCall(ax=0xFFFF, bx=0xFFFF, dx=0xFFFF), "little")


class Calls:
    """Queued calls, as one sequence for each register that a service needs."""

    def __init__(self, rows: bytes) -> None:
        size, words = ctypes.sizeof(QueuedCall), memoryview(rows).cast("H")
        self.cx, self.dx = (
            words[field.offset // 2 :: size // 2] for field in (QueuedCall.cx, QueuedCall.dx)
        )
        self.al = rows[QueuedCall.ax.offset :: size]
        self.bh = rows[QueuedCall.bx.offset + 1 :: size]
        self.dl = rows[QueuedCall.dx.offset :: size]


class Offer(NamedTuple):
    """It holds until anything else reaches Python, or the program touches what it `concerns`.

    The calls are served just before that, so no program can tell. They may change no register but
    AX, take no time but a service's, and must not stop the run.
    """

    serve: Callable[[Calls], None]
    concerns: Sequence[range]  # all the memory that the calls read or change
    answers: Mapping[int, int] | None = None  # AX for each DL on offer; or all, and AX stays
    most: int = 1 << 30
    same: int = SAME_AH  # as in the call that is being served
