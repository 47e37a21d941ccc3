"""LOOP with CX at zero, which counts down from 65,536."""

from __future__ import annotations

from collections.abc import Iterator

from realmode.hints.mistakes import Rule, RuleContext
from realmode.hints.steps import Check, Step

_LONGEST_BODY = 200  # instructions
_PROOF = 0x10000 - 300  # CX, when so many rounds have shown that the loop does not leave early
# With one of these, a count of zero is a way to write 65,536: a whole segment, or a delay.
_ON_PURPOSE = (
    "stosb", "stosw", "movsb", "movsw", "in", "out",
)  # fmt: skip


class ZeroCountRule(Rule):
    def __init__(self, context: RuleContext) -> None:
        super().__init__(context)
        self._suspects: dict[Step, str] = {}  # the hints for loops that may still leave another way
        self._have_another_exit: dict[Step, bool] = {}

    def checks_for(self, step: Step) -> Iterator[Check]:
        if step.mnemonic == "loop" and step.target is not None and step.target < step.address:
            yield self._loop

    def _loop(self, step: Step) -> None:
        count, regs = self.regs.cx, self.regs
        if count > _PROOF and step in self._suspects:
            self.context.is_getting_worse |= not self.watched.given.has("loop", step.address)
        if self._may_get_another_count(step):
            self.context.guard(step, 0, lambda: regs.cx == 0)
        if count == _PROOF and step in self._suspects:
            self.watched.hint("loop", step.address, self._suspects[step])
        elif count == 0 and step not in self._suspects:
            self._at_zero(step)
        elif count == 0 and self._inner_loop_ended(step):
            self.watched.hint("loop", step.address, self._suspects[step])

    def _may_get_another_count(self, loop: Step) -> bool:
        """Whether it has just been given one that can vary, and can start again within the lap."""
        writer, lap = self.origins.writer("cx"), self.context.lap
        if writer is loop:
            return False
        if writer and (writer.constant or (writer.constant == 0 and "cx" in writer.written)):
            return False
        if lap[loop.address] > 1 or loop.end in lap:
            return True
        if loop not in self._have_another_exit:
            self._have_another_exit[loop] = self._has_another_exit(loop, self._body(loop))
        return self._have_another_exit[loop]

    def _inner_loop_ended(self, step: Step) -> bool:
        writer = self.origins.writer("cx")
        if writer is None or writer.mnemonic != "loop":
            return False
        return (step.target or 0) < writer.address != step.address

    def _at_zero(self, step: Step) -> None:
        writer, body = self.origins.writer("cx"), self._body(step)
        is_delay = all(each.mnemonic == "nop" for each in body)
        on_purpose = is_delay or any(each.mnemonic in _ON_PURPOSE for each in body)
        if writer and writer.constant == 0 and on_purpose:
            return
        cause, advice = "", "Load CX before the loop, and skip it with JCXZ if the count can be 0"
        if writer is step:
            cause = ", because nothing has loaded it since this loop last ended"
        elif writer and writer.mnemonic == "loop":
            cause = f", because {self.watched.quote(writer.address)} used it up"
            if self._inner_loop_ended(step):
                advice = "Keep the outer count with PUSH CX and POP CX around the inner loop"
        elif writer:
            cause = f" after {self.watched.quote(writer.address)}"
        text = f"CX is 0 at this LOOP{cause}. LOOP subtracts first, so it counts on from 65,535."
        self._suspects[step] = f"{text} {advice}."
        if not self._has_another_exit(step, body):
            self.watched.hint("loop", step.address, self._suspects[step])

    def _body(self, loop: Step) -> list[Step]:
        address, body = loop.target or 0, list[Step]()
        while address < loop.address and len(body) < _LONGEST_BODY:
            body.append(Step(self.watched, address))
            address = body[-1].end
        return body

    @staticmethod
    def _has_another_exit(loop: Step, body: list[Step]) -> bool:
        inside = range(loop.target or 0, loop.end)
        jumps = ("branch", "jump")
        return any(each.flow in jumps and each.target not in inside for each in body)
