"""The rows that woven code leaves for Python: queued calls, and the steps of a trace."""

from __future__ import annotations

import ctypes
from array import array

from emu.engine.calls import Calls, Offer, QueuedCall
from emu.engine.core import Core
from emu.engine.steplog import LOGGED, STORED, LoggedStep, LoggedStore, StepLog
from emu.engine.weaving.host import KEEPS_AX, NO_VECTOR, NOT_QUEUED, Variables
from emu.registers import Registers

_MOST_CALLS = 16_384
_FIRST_PATIENCE, _LONGEST_REFUSAL = 4, 30  # offers
MOST_STEPS = 4096  # in a slice
_MOST_STORES = 33 * MOST_STEPS  # ENTER makes that many
_WORD = 8


class CallQueue:
    def __init__(self, variables: Variables) -> None:
        self.offer: Offer | None = None
        self._variables = variables
        self._rows = (QueuedCall * _MOST_CALLS)()
        self._start = ctypes.addressof(self._rows)
        self._patience = _FIRST_PATIENCE
        self._offers_to_refuse = 0
        self._answers: object = ()  # those that the variables hold
        variables.vector, variables.next_call = NO_VECTOR, self._start

    def wants_an_offer(self) -> bool:
        """An offer takes as long as a call. So after some went unused, the next are refused."""
        self._offers_to_refuse -= 1
        return self._offers_to_refuse < 0

    def open(self, offer: Offer, vector: int, regs: Registers, cost: int) -> None:
        variables, self.offer = self._variables, offer
        call = int.from_bytes(QueuedCall(regs.ax, regs.bx, regs.cx, regs.dx), "little")
        variables.same, variables.call = offer.same, call & offer.same
        variables.vector, variables.call_cost = vector, cost
        room = min(offer.most, _MOST_CALLS) * ctypes.sizeof(QueuedCall)
        variables.end_of_calls = self._start + room
        if (answers := offer.answers) is not self._answers:
            self._answers = answers
            variables.answers[:] = [
                KEEPS_AX if answers is None else answers.get(dl, NOT_QUEUED) for dl in range(256)
            ]

    def close(self) -> None:
        """Have the calls served."""
        variables, offer, self.offer = self._variables, self.offer, None
        size = variables.next_call - self._start
        variables.vector, variables.next_call = NO_VECTOR, self._start
        self._patience = _FIRST_PATIENCE if size else self._patience - 1
        self._offers_to_refuse = _LONGEST_REFUSAL if self._patience <= 0 else 0
        if offer and size:
            offer.serve(Calls(ctypes.string_at(self._start, size)))


class StepBuffer:
    """Woven code knows only how many instructions the slice has begun. The rest is added here."""

    def __init__(self, variables: Variables, core: Core, log: StepLog) -> None:
        self.log = log
        self._variables = variables
        self._core = core
        self._steps, self._stores = (LoggedStep * MOST_STEPS)(), (LoggedStore * _MOST_STORES)()
        self._step_rows, self._store_rows = (
            memoryview(each).cast("B") for each in (self._steps, self._stores)
        )
        self._numbers = _column(self._step_rows, LoggedStep, "number")
        self._times = _column(self._step_rows, LoggedStep, "time")
        self._storers = _column(self._store_rows, LoggedStore, "step")
        self._starts = ctypes.addressof(self._steps), ctypes.addressof(self._stores)
        variables.next_step, variables.next_store = self._starts

    def hand_over(self) -> None:
        variables, log, executed = self._variables, self.log, self._core.executed
        steps, stores = variables.next_step - self._starts[0], variables.next_store - self._starts[1]
        variables.next_step, variables.next_store = self._starts
        if count := steps // LOGGED.size:
            first = self._numbers[0]
            number, time = executed + first, log.clock.base + first
            self._numbers[:count] = array("q", range(number, number + count))
            self._times[:count] = array("q", range(time, time + count))
            log.add_steps(self._step_rows[:steps])
        if count := stores // STORED.size:
            shift = log.index_of(executed)
            self._storers[:count] = array("q", map(shift.__add__, self._storers[:count]))
            log.stores += self._store_rows[:stores]


def _column(rows: memoryview, kind: type[ctypes.Structure], name: str) -> memoryview:
    offset: int = getattr(kind, name).offset
    return rows.cast("q")[offset // _WORD :: ctypes.sizeof(kind) // _WORD]
