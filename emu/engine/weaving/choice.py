"""Decides between plain counting and weaving, from counts alone.

Woven code runs ten times faster and takes twenty times longer to translate. So a run starts plain,
and keeps a balance: the time that it has run, less a price for each instruction translated.
"""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from emu.engine.core import Core
from emu.engine.steplog import StepLog
from emu.engine.unicorn import EngineError
from emu.engine.watchers import Watchers

if TYPE_CHECKING:
    from emu.engine.weaving.weaver import Weaver

_PRICE = 4000  # about as many instructions as must run woven to earn back weaving one
_TO_START = 20_000  # less than importing the weaver costs, but a loop so long mostly goes on
_AFTER_A_RESTORE = 1_000_000
_SHORTEST_WAIT = 10_000
_WITH_A_LOG, _WITH_A_TALLY = 100, 8  # times as much is to be gained where one is kept
_A_QUEUED_CALL = 100  # saves as much as weaving that many instructions does
_MOST_FOR_ONE = 4  # units of time that count for a plain instruction
_MOST_DEBT = 12_000_000  # at which weaving is given up, until it is repaid
_LONGEST_MEMORY = 5 * _MOST_DEBT


def setting() -> str:
    """The value "woven" weaves from the first instruction, which is for tests."""
    value = os.environ.get("REALMODE_ENGINE", "").strip().lower() or "auto"
    if value not in ("auto", "plain", "woven"):
        raise EngineError(f"REALMODE_ENGINE is {value!r}, and must be auto, plain or woven")
    return value


def engine_in_use() -> str:
    """In words, with the reason."""
    from emu.engine.weaving import trust

    if setting() == "plain":
        return "plain, as REALMODE_ENGINE asks"
    return "woven" if trust.may_weave() else "plain, since this Unicorn did not pass the self-test"


class Choice:
    def __init__(self, core: Core, watchers: Watchers) -> None:
        self.setting = setting()
        self._balance = -_TO_START
        self._core = core
        self._watchers = watchers
        self.weaver: Weaver | None = None  # once it has been needed
        self.woven: Weaver | None = None  # the same, while it is in use
        self._log: StepLog | None = None  # that woven code writes
        self._paid_for = 0  # instructions
        core.on_all_code_forgotten.add(self._start_again)

    def _start_again(self) -> None:
        """A tool has come or gone. Only the code that runs from now on would have to be woven."""
        self._balance, self._paid_for = -_TO_START, 0
        if self.woven and self.setting == "auto":
            self._switch(on=False)

    def put_off(self) -> None:
        """After a restore. A step back is a short replay, which weaving would hold up."""
        if not self.woven:
            self._balance = min(self._balance, -_AFTER_A_RESTORE)

    def pay_for(self, instructions: int) -> None:
        """They have been translated. Those that were paid for while plain are woven for free."""
        if self.woven and self._paid_for > 0:
            self._paid_for -= instructions
        elif self._balance > -_LONGEST_MEMORY:
            self._balance -= _PRICE * instructions
            self._paid_for += 0 if self.woven else instructions
        if self.woven and self.setting == "auto" and self._balance < -_MOST_DEBT:
            self._core.end_slice()

    def earn(self, time: int, instructions: int) -> None:
        if not self.woven:  # a long wait, or a slow service, would be no quicker woven
            time = min(time, _MOST_FOR_ONE * instructions)
        balance = self._balance + time * self._gain
        self._balance = balance if balance < _MOST_DEBT else _MOST_DEBT

    @property
    def _gain(self) -> int:
        return _WITH_A_LOG if self._watchers.logs else _WITH_A_TALLY if self._watchers.tally else 1

    def wants_an_offer(self) -> bool:
        """Asked by each service that woven code could queue."""
        if self.woven:
            return self.woven.wants_an_offer()
        self._balance += _A_QUEUED_CALL
        return False

    def before_slice(self) -> None:
        if self.setting == "auto":
            pays = self._balance >= (-_MOST_DEBT if self.woven else 0)
        else:
            pays = self.setting == "woven"
        if pays or self.woven:
            self._switch(pays and not self._watchers.need_plain_counting)

    def longest_slice(self, count: int) -> int:
        """A plain one ends about when weaving begins to pay."""
        if self.woven:
            return self.woven.begin_slice(count)
        is_waiting = self.setting == "auto" and self._balance < 0
        wait = max(-self._balance, _SHORTEST_WAIT) // self._gain if is_waiting else count
        return min(count, wait)

    def _switch(self, on: bool) -> None:
        log = next(iter(self._watchers.logs), None) if on else None
        is_change = on != bool(self.woven) or log is not self._log
        if is_change and (weaver := self.weaver or self._start_weaver()):
            self.woven, self._log = weaver if on else None, log
            weaver.switch(on, log)

    def _start_weaver(self) -> Weaver | None:
        from emu.engine.weaving import trust

        if trust.may_weave():
            from emu.engine.weaving.weaver import Weaver

            self.weaver = Weaver(self._core, self._watchers)
        else:
            self.setting = "plain"
        return self.weaver
