"""Entering one procedure from outside the program, as a test does."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import chain

from asm.program import Symbol
from emu.listeners import Undo
from emu.memory import linear
from emu.stops import Stop
from realmode.analysis.flow import reachable
from realmode.analysis.instructions import decode
from realmode.computer.computer import Computer
from realmode.errors import UsageError

_RETURN_OFFSET = 0xFFF8  # where a procedure returns to; nothing there is executed
# Pushes over that place would have it translated anew each time.
HIGHEST_STACK = 0xFF00


def _is_at_the_psp(computer: Computer, segment: int) -> bool:
    return computer.source.is_exe and segment == computer.source.psp


def data_segment(computer: Computer) -> int:
    """DS; or while an EXE still has that at its PSP, what its start would put there."""
    source, regs = computer.source, computer.machine.regs
    if not (source.spans and _is_at_the_psp(computer, regs.ds)):
        return regs.ds
    if group := source.find("DGROUP"):
        return source.segment_of(group)
    code = {span.segment for span in source.spans if span.is_code}
    named = {symbol.segment for symbol in source.variables}
    titles = {each.segment: each.name.lower() for each in source.symbols if each.kind == "segment"}

    def unlikeliness(segment: int) -> tuple[bool, ...]:
        title = titles.get(segment, "")
        is_stack = source.base + segment == regs.ss != source.base or "stack" in title
        return is_stack, segment in code, "dat" not in title, segment not in named

    return source.base + min({span.segment: None for span in source.spans}, key=unlikeliness)


def point_at_the_data(computer: Computer) -> None:
    """An EXE starts with DS and ES at its PSP, and its procedures expect that to be mended."""
    regs = computer.machine.regs
    if _is_at_the_psp(computer, regs.ds):
        regs.ds = data_segment(computer)
        regs.es = regs.ds if _is_at_the_psp(computer, regs.es) else regs.es


def callable_symbol(computer: Computer, name: str) -> Symbol:
    symbol = computer.source.symbol(name)
    if symbol.kind not in ("procedure", "label"):
        raise UsageError(f"{symbol.name} is a {symbol.kind}, which cannot be called")
    return symbol


def was_just_invoked(computer: Computer) -> bool:
    """Whether the PC stands at the start of a procedure that an `Invocation` has entered."""
    regs = computer.machine.regs
    return computer.machine.memory.get16(linear(regs.ss, regs.sp)) == _RETURN_OFFSET


def return_of(computer: Computer, symbol: Symbol) -> str:
    """The mnemonic of a return that a procedure reaches, or else of the next one."""
    source = computer.source
    segment, start = source.segment_of(symbol), source.address_of(symbol)
    ahead = reachable(source, computer.machine.memory.ram, segment, symbol.offset)
    below = (span for span in source.spans if span.is_code and source.address_of(span) >= start)
    code = chain((each for _, each in ahead), (decode(span.data, span.offset) for span in below))
    return next((each.mnemonic for each in code if each.flow == "return"), "ret")


class Invocation:
    """Pushes the arguments in order and a return address, and jumps to the procedure.

    `leaves_by` is its `return_of`, for a caller that knows that already.
    """

    def __init__(
        self, computer: Computer, symbol: Symbol, arguments: Sequence[int], leaves_by: str = ""
    ) -> None:
        self._computer = computer
        self._regs = regs = computer.machine.regs
        self._interrupts = interrupts = computer.machine.interrupts
        self._place, self._ss, self._sp = (regs.cs, regs.ip), regs.ss, regs.sp
        self._was_halted = interrupts.halted
        self._given = 2 * len(arguments)
        self._last_return: int | None = None
        self.name = symbol.name
        segment = computer.source.segment_of(symbol)
        self.return_address = linear(segment, _RETURN_OFFSET)
        leaves_by = leaves_by or return_of(computer, symbol)
        if leaves_by.startswith("iret"):
            interrupts.push(*arguments, regs.flags, segment, _RETURN_OFFSET)
        elif leaves_by == "retf" or symbol.type == "far":
            interrupts.push(*arguments, segment, _RETURN_OFFSET)
        else:
            interrupts.push(*arguments, _RETURN_OFFSET)
        regs.jump(segment, symbol.offset)
        interrupts.halted = False

    def end_run_at_return(self) -> Undo:
        """For a PC that is to do nothing but this."""
        machine = self._computer.machine

        def on_arrival(_address: int, _size: int) -> bool:
            message = f"returned from {self.name}"
            machine.stop(Stop("halt", message, address=self._last_return, cause="return"))
            return True

        return machine.cpu.watch(self.return_address, on_arrival)

    def note_returns(self) -> None:
        """From its first instruction: have that ending name the RET, for a debugger to show."""
        machine, segment = self._computer.machine, self._regs.cs

        def on_return(address: int, _size: int) -> None:
            self._last_return = address

        ahead = reachable(self._computer.source, machine.memory.ram, segment, self._regs.ip)
        for offset, instruction in ahead:
            if instruction.flow == "return":
                machine.cpu.watch(linear(segment, offset), on_return)

    @property
    def has_returned(self) -> bool:
        return linear(self._regs.cs, self._regs.ip) == self.return_address

    def stack_problem(self, convention: str = "balanced") -> str:
        """A procedure leaves all the bytes of its arguments, as in C, or none, as in Pascal."""
        name, ss, given = self.name, self._regs.ss, self._given
        if ss != self._ss:
            return f"{name} returned on another stack: SS was {self._ss:04X}h and is {ss:04X}h"
        removed = (self._regs.sp - self._sp + given + 0x8000) % 0x10000 - 0x8000
        if removed in {"c": (0,), "pascal": (given,)}.get(convention, (0, given)):
            return ""
        did = f"removed {removed} bytes from" if removed >= 0 else f"left {-removed} more bytes on"
        duty = {"c": ", which its caller removes", "pascal": ", which it must remove"}
        ending = duty.get(convention, "") if given else ""
        return f"{name} {did} the stack, and was given {given} bytes of arguments{ending}"

    def jump_back(self) -> None:
        self._regs.jump(*self._place)
        self._interrupts.halted = self._was_halted

    def restore_stack(self) -> None:
        self._regs.ss, self._regs.sp = self._ss, self._sp
