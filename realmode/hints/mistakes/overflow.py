"""A stack that grows out of its room."""

from __future__ import annotations

from collections.abc import Iterator

from emu.memory import linear
from realmode.hints.mistakes import Rule, RuleContext
from realmode.hints.steps import Check, Step

_ADJUSTS = ("add", "sub", "inc", "dec")
_LEAP = 0x4000  # a larger drop means that too many POPs have wrapped SP round


class StackOverflowRule(Rule):
    def __init__(self, context: RuleContext) -> None:
        super().__init__(context)
        self._top = self.regs.sp or 0x10000  # as the program last set it
        self._lowest = self._top
        self._moved = False

    def checks_for(self, step: Step) -> Iterator[Check]:
        first = step.registers[0] if step.registers else ""
        if first in ("ss", "sp", "esp") and first in step.written:
            if step.mnemonic not in _ADJUSTS and step.registers[-1] != "bp":
                yield self._move
        elif step.stack_change < 0 and step.flow != "interrupt":
            yield self._push

    def _move(self, _step: Step) -> None:
        self._moved = True

    def _push(self, step: Step) -> None:
        watched, regs = self.watched, self.regs
        if self._moved:
            self._moved, self._top = False, regs.sp or 0x10000
            self._lowest = self._top
        # SP is 0 both when a whole segment is empty and when it is full.
        is_empty = regs.sp == 0 and self._lowest > 0x8000
        offset = (0x10000 if is_empty else regs.sp) + step.stack_change
        if not 0 < self._lowest - offset < _LEAP:
            return
        self._lowest, self.context.is_getting_worse = offset, True
        self.context.guard(step, "deeper", lambda: regs.sp + step.stack_change < self._lowest)
        address, top = linear(regs.ss, offset), linear(regs.ss, self._top - 1)
        victim = watched.occupant(address)
        is_over_code = watched.is_code(top)  # on purpose, as that code is no longer needed
        if offset < 0:
            result = "is full"
        elif victim and victim != watched.occupant(top) and not is_over_code:
            result = f"has grown into {victim}"
        else:
            return
        if watched.given.explain_loop(self.context.lap):
            watched.given.astray = True  # the stack is overwriting things, all for that reason
            return
        if step.flow == "call" or len(self.context.calls) * 16 > self._top - offset > 256:
            advice = "Look for a recursion that never stops, or calls that never return"
        else:
            advice = "Look for a PUSH without its POP in a loop"
        watched.hint(
            "stack",
            step.address,
            f"the stack {result}, {self._top - offset:,} bytes down. {advice}; or make it larger.",
            most=1,
        )
