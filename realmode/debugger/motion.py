"""What going forwards and going backwards have in common."""

from __future__ import annotations

from typing import Literal, NamedTuple

from emu.machine import Machine
from emu.memory import linear
from realmode.debugger.breakpoints import Breakpoint


class Pause(NamedTuple):
    """Why the debugger has stopped."""

    reason: Literal["entry", "step", "breakpoint", "pause", "end"]
    message: str = ""
    breakpoint: Breakpoint | None = None
    backwards: bool = False
    depth: int | None = None  # how far into macros the line to show lies; None for the usual


class Point(NamedTuple):
    """An instruction together with the stack, which tells one level of recursion from another."""

    address: int
    ss: int
    sp: int

    @classmethod
    def of(cls, machine: Machine) -> Point:
        regs = machine.regs
        return cls(linear(regs.cs, regs.ip), regs.ss, regs.sp)

    def height_over(self, other: Point) -> int:
        """How many bytes fewer are on the stack here; negative if more, or on another stack."""
        return (self.sp - other.sp + 0x8000) % 0x10000 - 0x8000 if self.ss == other.ss else -1
