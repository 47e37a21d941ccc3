"""The mistakes that show only when every instruction is followed. One module is one family."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import NamedTuple

from emu.memory import linear
from emu.stops import Stop
from realmode.analysis.writers import keep
from realmode.hints.origins import Origins
from realmode.hints.steps import Check, Step
from realmode.hints.watched import WatchedProgram


class PendingCall(NamedTuple):
    """A call or an interrupt that has yet to return."""

    slot: int  # the linear address of its return address
    size: int  # 2 for a near call, 4 for a far one and 6 for an interrupt
    caller: Step | None
    vector: int | None = None
    hardware: bool = False


class Moment:
    """What the rules knew at an instruction, for going on from there in a later round."""

    def __init__(self, context: RuleContext) -> None:
        self._context = context
        self._calls = context.calls.copy()
        self._stack = self._stack_now()
        self._restorers = [*context.origins.save(), keep(context, "previous", "last_int")]

    def _stack_now(self) -> object:
        regs, ram = self._context.watched.regs, self._context.watched.ram
        top = linear(regs.ss, regs.sp)
        return top, [ram[each.slot : each.slot + 2] for each in self._calls if each.slot >= top]

    def restore(self) -> bool:
        """Only if the same calls have led here."""
        if any(each.hardware for each in self._calls) or self._stack != self._stack_now():
            return False
        self._context.calls[:] = self._calls
        for restore in self._restorers:
            restore()
        return True


class RuleContext:
    """The state that all the rules share."""

    def __init__(self, watched: WatchedProgram, origins: Origins) -> None:
        self.watched = watched
        self.origins = origins
        self.previous: Step | None = None
        self.calls: list[PendingCall] = []
        self.last_int: tuple[Step, int] | None = None  # with its AH
        self.lap: dict[int, int] = {}  # how often each address has run since the last new one
        self.guards: dict[int, dict[object, tuple[Callable[[], object], Moment]]] = {}  # by address
        self.is_getting_worse = False  # so the checker should not doze yet

    def guard(self, step: Step, key: object, test: Callable[[], object]) -> None:
        """For a check that may find more in a later round, when the checker dozes.

        `test` is then asked before the instruction, with the registers loaded, and wakes it.
        """
        guards = self.guards.setdefault(step.address, {})
        if (step, key) not in guards:
            guards[step, key] = test, Moment(self)

    @property
    def is_in_main(self) -> bool:
        return self.origins.complete and not self.calls

    @property
    def missing_return(self) -> str:
        """The instruction that the present routine should end with."""
        if self.is_in_main:
            return "`mov ax, 4C00h` and `int 21h` to end the program"
        return "IRET" if self.calls and self.calls[-1].vector is not None else "RET"


class Rule:
    def __init__(self, context: RuleContext) -> None:
        self.context = context
        self.watched = context.watched
        self.regs = context.watched.regs
        self.origins = context.origins

    def checks_for(self, step: Step) -> Iterable[Check]:
        """Asked once for each instruction. The checks run before it, with the registers loaded."""
        raise NotImplementedError

    def before_service(self, vector: int) -> None:
        """For those of `checker.listen_to_services`, even while the checker rests."""

    def conclude(self, stop: Stop) -> None:
        """The run is over."""

    def close(self) -> None:
        """Take out any listener."""
