"""The processor's registers. Some are parts of others, so a write to one shows in all:

    bit 31            15       7      0
        |             |  AH   |  AL   |     likewise BX, CX and DX
        |             |       AX      |     likewise SI, DI, BP, SP, IP and FLAGS
        |            EAX              |

CS, DS, ES, SS, FS and GS hold segments. CS:IP is the next instruction and SS:SP the stack's top.
"""

from __future__ import annotations

import ctypes

CARRY = 0x0001
ALWAYS_SET = 0x0002
ZERO = 0x0040
TRAP = 0x0100
INTERRUPT = 0x0200
DIRECTION = 0x0400

FLAG_BITS = {
    "cf": CARRY, "pf": 0x0004, "af": 0x0010, "zf": ZERO, "sf": 0x0080,
    "tf": TRAP, "if": INTERRUPT, "df": DIRECTION, "of": 0x0800,
}  # fmt: skip

GENERAL = ("eax", "ebx", "ecx", "edx", "esi", "edi", "ebp", "esp", "eflags")
_SEGMENTS = ("ds", "es", "ss", "fs", "gs", "cs")
ALL = (*GENERAL, *_SEGMENTS, "eip")  # four bytes each, in this order


def _view(kind: type[ctypes._SimpleCData[int]], names: list[str]) -> type:
    """Make a structure that lies over the four-byte slots. An empty name leaves a gap."""
    fields = [(name or f"_{kind.__name__}{index}", kind) for index, name in enumerate(names)]
    return type("View", (ctypes.Structure,), {"_fields_": fields})


_WORDS = (*(name[1:] for name in GENERAL), *_SEGMENTS, "ip")
_BYTES = [name for letter in "abcd" for name in (letter + "l", letter + "h", "", "")]
_VIEWS = {
    "_long": _view(ctypes.c_uint32, ["" if name in _SEGMENTS else name for name in ALL]),
    "_word": _view(ctypes.c_uint16, [name for word in _WORDS for name in (word, "")]),
    "_byte": _view(ctypes.c_uint8, _BYTES),
}


class Registers(ctypes.Union):
    """Every register by its usual name. An assignment is cut to the register's width."""

    _anonymous_ = tuple(_VIEWS)
    _fields_ = tuple(_VIEWS.items())

    # fmt: off
    eax: int; ebx: int; ecx: int; edx: int; esi: int; edi: int; ebp: int; esp: int  # noqa: E702
    ax: int; bx: int; cx: int; dx: int; si: int; di: int; bp: int; sp: int  # noqa: E702
    al: int; ah: int; bl: int; bh: int; cl: int; ch: int; dl: int; dh: int  # noqa: E702
    ds: int; es: int; ss: int; fs: int; gs: int; cs: int  # noqa: E702
    eip: int; ip: int; eflags: int; flags: int  # noqa: E702
    # fmt: on

    def set_flag(self, flag: int, on: bool) -> None:
        self.flags = self.flags | flag if on else self.flags & ~flag

    def jump(self, segment: int, offset: int) -> None:
        self.cs = segment
        self.eip = offset & 0xFFFF
