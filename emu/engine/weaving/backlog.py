"""The calls that woven code has queued for Python."""

from __future__ import annotations

import ctypes

from emu.engine.calls import Calls, Offer, QueuedCall
from emu.engine.weaving.host import KEEPS_AX, NO_VECTOR, NOT_QUEUED, Variables
from emu.registers import Registers

_MOST_CALLS = 16_384
_FIRST_PATIENCE, _LONGEST_REFUSAL = 4, 30  # offers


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
