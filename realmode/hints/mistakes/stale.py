"""A register that still holds something from earlier: AH at a service, DX or AH at a division."""

from __future__ import annotations

from collections.abc import Iterator

from emu.memory import linear
from realmode.hints.division import HALVES, divisor_of
from realmode.hints.mistakes import Rule, RuleContext
from realmode.hints.steps import Check, Step

_DOS = 0x21
_BY_AH = (0x10, 0x16, 0x1A, _DOS)
_CLOBBER_AH = (
    "mul", "imul", "div", "idiv", "aam", "aad",
    "aaa", "aas", "cbw", "lahf",
)  # fmt: skip
_READ_CHARACTER, _WRITE_CHARACTER, _WRITE_STRING = 0x01, 0x02, 0x09


class StaleRegisterRule(Rule):
    def __init__(self, context: RuleContext) -> None:
        super().__init__(context)
        self._segment_loads: set[Step] = set()  # loads of AX whose value went to a segment register
        self._selectors: dict[Step, Step] = {}  # each writer of AH that served a call, and the call
        self._quotients: dict[Step | None, int] = {}  # that each division last gave

    def checks_for(self, step: Step) -> Iterator[Check]:
        if step.mnemonic == "int":
            yield self._interrupt
        elif step.mnemonic == "mov" and step.registers in (["ds", "ax"], ["es", "ax"]):
            yield self._load_segment
        elif step.divides:
            yield self._divide
            yield self._divide_again

    def _load_segment(self, _step: Step) -> None:
        writer = self.origins.recent("ah")  # rather than what a service has returned
        if writer and "ax" in writer.written:
            self._segment_loads.add(writer)

    def _interrupt(self, step: Step) -> None:
        vector, regs = step.code[-1], self.regs
        table = self.watched.machine.interrupts.tables.get(vector)
        # Small programs save a byte by relying on a zero that happens to be in AH.
        judged = table and vector in _BY_AH and (regs.ah or vector == _DOS)
        if table and judged and (reason := self._why_stale(vector)):
            meaning = table[0].meaning(regs) if table[0].find(regs) else "no known service"
            self.watched.hint(
                "stale",
                step.address,
                f"INT {vector:02X}h is called with AH={regs.ah:02X}h ({meaning}), {reason}."
                " Set AH just before the INT.",
            )
        if writer := self.origins.recent("ah"):
            self._selectors[writer] = step
        if judged and (writer is None or writer.constant is None):
            function = regs.ah
            self.context.guard(step, "ah", lambda: regs.ah != function)
        self.context.last_int = step, regs.ah

    def _why_stale(self, vector: int) -> str | None:
        quote, writer = self.watched.quote, self.origins.writer("ah")
        if self.context.last_int and writer and not self.origins.recent("ah"):
            call, function = self.context.last_int
            if function != self.regs.ah:
                return f"which is what {quote(call.address)} returned"
            if vector == _DOS and (meant := self._other_service_meant()):
                return f"left over from {quote(writer.address)}, although {meant}"
        elif writer is None:
            return "which the program never set" if self.origins.complete else None
        elif writer.mnemonic in _CLOBBER_AH or writer in self._segment_loads:
            return f"left over from {quote(writer.address)}"
        return None

    def _other_service_meant(self) -> str | None:
        """A function may well be used twice, but then with its own kind of argument."""
        watched, regs, recent = self.watched, self.regs, self.origins.recent
        low, high = recent("dl"), recent("dh")
        variable = self.origins.pointers.get("dx")
        if low and not high and regs.ah == _WRITE_STRING:
            return f"{watched.quote(low.address)} prepares a character for AH=02h"
        if low and variable and regs.ah in (_READ_CHARACTER, _WRITE_CHARACTER):
            if b"$" in watched.ram[linear(regs.ds, regs.dx) : watched.end_of(variable)]:
                return f"{watched.quote(low.address)} prepares a string for AH=09h"
        elif low and low.constant and not high and regs.ah == _READ_CHARACTER:
            return f"{watched.quote(low.address)} prepares a character for AH=02h"
        return None

    def _divide(self, step: Step) -> None:
        """Without an overflow, a stale upper half just gives the wrong quotient."""
        regs, origins = self.regs, self.origins
        if "dx" in step.written:
            name, writer, value = "DX", origins.writer("dh"), regs.dx
            stale = origins.pointers.get("dx") and writer is origins.writer("dl")
        else:
            name, writer, value = "AH", origins.writer("ah"), regs.ah
            stale = writer in self._selectors and not origins.recent("ah")
            last = self.context.last_int
            stale = stale and last is not None and last[1] == regs.ah
        if stale:
            self.context.guard(step, "stale", lambda: True)
        divisor = divisor_of(self.watched, step)[0]
        may_want_the_remainder = divisor & divisor - 1 == 0  # which comes out right all the same
        if stale and writer and 0 < value < divisor and not may_want_the_remainder:
            dividend = "DX:AX" if name == "DX" else "all of AX"
            self.watched.hint(
                "divide",
                step.address,
                f"this divides {dividend}, and {name} still holds {value:X}h from"
                f" {self.watched.quote(writer.address)}. Clear it first: `mov {name.lower()}, 0`.",
            )

    def _divide_again(self, step: Step) -> None:
        """A remainder rightly stays above the next part of a long number, but not its quotient."""
        divisor, size = divisor_of(self.watched, step)
        high, low, extend = HALVES[size]
        upper, lower = getattr(self.regs, high), getattr(self.regs, low)
        earlier, loader = self.origins.writer("ah" if size == 1 else "dh"), self.origins.writer(low)
        quotient = self._quotients.get(earlier)
        self._quotients[step] = (upper << 8 * size | lower) // (divisor or 1)
        if not (earlier and earlier.divides and loader):
            return
        if loader is earlier:
            self.context.guard(step, "again", lambda: self._is_news(step, high))
        elif size == 1 or not (0 < lower == quotient and _may_be_a_copy(loader)):
            return  # bytes are too often equal by chance
        if 0 < upper < divisor:
            clear = extend if step.mnemonic == "idiv" else f"`mov {high}, 0`"
            dividend = "all of AX" if size == 1 else f"{high}:{low}".upper()
            self.watched.hint(
                "divide",
                step.address,
                f"this divides {dividend}, and {high.upper()} still holds {upper}, the remainder of"
                f" {self.watched.quote(earlier.address)}. Do {clear} before each division.",
            )

    def _is_news(self, division: Step, high: str) -> bool:
        is_said = self.watched.given.has("divide", division.address)
        return getattr(self.regs, high) != 0 and not is_said


def _may_be_a_copy(load: Step) -> bool:
    """The parts of a long number are constants, or the elements of an array."""
    is_indexed = any(each.place.base or each.place.indexer for each in load.accesses)
    return load.constant is None and not is_indexed
