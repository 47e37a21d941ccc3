"""Tells watchers of each instruction and store as it runs, once, and lets them stop the run.

The engine comes by an instruction twice when it restarts it, or resumes after a stop. So each visit
has a `moment`, made of the instruction's number and address, and nobody is told of one twice.
"""

from __future__ import annotations

from collections.abc import Callable, Container
from typing import TYPE_CHECKING

from emu.engine import opcodes, unicorn
from emu.engine.core import Core
from emu.engine.steplog import ADDRESSES, LoggedStep, StepLog
from emu.memory import linear

if TYPE_CHECKING:
    from emu.engine.tally import Tally

Watcher = Callable[[int, int], object]
"""Told an instruction's address and size before it runs. A true result stops the run there."""


class Watchers:
    def __init__(self, core: Core) -> None:
        self.are_muted = False  # while an instruction runs in place of the one that they saw
        self._core = core
        self._watchers: dict[int, list[Watcher]] = {}
        self._conditions: dict[int, Callable[[], object]] = {}  # by address
        self._mends: set[Watcher] = set()
        self._armed: dict[int, int] = {}  # the hook of each watched address that has been reached
        self._last_told: dict[Watcher | int, int] = {}  # a moment, by watcher or by hook
        self._watched_last = 0  # the address of the last instruction that was hooked
        self._watchers_of_all = self._watchers_of_writes = 0
        self.logs: list[StepLog] = []  # each counts as one of both
        self.tally: Tally | None = None

    @property
    def are_looking(self) -> bool:
        """Whether anything watches code that has run."""
        armed = (watcher for address in self._armed for watcher in self._watchers[address])
        is_any_armed = not self._mends.issuperset(armed)
        return bool(is_any_armed or self.tally or self._watchers_of_all or self._watchers_of_writes)

    @property
    def need_plain_counting(self) -> bool:
        """Woven code calls the watchers of an address, and can write one log. That is all."""
        most = 1 if self.logs else 0
        return self._watchers_of_all > most or self._watchers_of_writes > most

    def needs_hook(self, address: int) -> bool:
        """Whether the hook of a log has more to do there than to add a row."""
        return address in self._watchers or self.are_muted

    @property
    def see_stores(self) -> bool:
        return bool(self._watchers_of_writes)

    def first_seen(self, start: int, end: int) -> int:
        """The first address of a range at which an instruction would be seen, or else its end."""
        if self._watchers_of_all or self.tally:
            return start
        return min((each for each in self._watchers if start <= each < end), default=end)

    def forget_what_was_told(self) -> None:
        self._last_told.clear()
        for log in self.logs:
            log.cursor.last = 0

    def mend(self, address: int, watcher: Watcher) -> Callable[[], None]:
        """Like `watch`, for the engine's own sake. It goes first, and does not count as looking."""
        self._mends.add(watcher)
        undo, watchers = self.watch(address, watcher), self._watchers[address]
        watchers.insert(0, watchers.pop())
        return undo

    def watch(
        self, address: int, watcher: Watcher, when: Callable[[], object] | None = None
    ) -> Callable[[], None]:
        """Call `watcher` before the instruction at a linear address. Returns the undo.

        `when` is a quick test with no effects. While it is false, `watcher` need not be called.
        Any hook slows every plain instruction, so a watch gets its hook only once it is reached.
        """
        self._watchers.setdefault(address, []).append(watcher)
        if when:
            self._conditions[address] = when
        if address not in self._armed:  # or the block in hand would run on, blind to stores into it
            self._core.forget_code(address, address + 1)

        def undo() -> None:
            self._watchers[address].remove(watcher)
            self._last_told.pop(watcher, None)
            self._conditions.pop(address, None)
            if not self._watchers[address]:
                del self._watchers[address]
                if address in self._armed:
                    self._disarm(address)

        return undo

    def _disarm(self, address: int) -> None:
        core, hook = self._core, self._armed.pop(address)
        if core.hidden.is_woven:  # then only the code at that address knows of the hook
            core.later(lambda: core.engine.remove_hook(hook))
            core.later(lambda: core.forget_code(address, address + 1))
        else:
            self._remove_hook(hook)

    def arm(self, start: int, end: int) -> bool:
        """Give a block's watches their hooks. If any was due, it must be translated again."""
        due = [each for each in self._watchers if start <= each < end and each not in self._armed]
        for address in due:
            self._armed[address] = self._hook_instructions(None, address, address)
        return bool(due)

    def watch_all(self, watcher: Watcher, skipped: Container[int] = ()) -> Callable[[], None]:
        """Call `watcher` before every instruction. Returns the undo.

        It is spared the addresses that are in `skipped`, which may change at any time.
        """
        return self._count_as_watcher_of_all(self._hook_instructions(watcher, skipped=skipped))

    def count_all(self) -> Tally:
        """Count every instruction from now on. All who ask share one tally."""
        from emu.engine.tally import Tally

        if not self.tally:
            self.tally = Tally(self._core)
            self._core.forget_all_code()
        return self.tally

    def log_all(self, most: int, on_full: Callable[[], object]) -> StepLog:
        """Log every instruction and store, at less cost than watchers that did."""
        core, log = self._core, StepLog(most, on_full)
        begun, watched, clock = core.progress.begun, self._watchers, core.clock
        read, slots, cursor = core.read_registers, core.slots, log.cursor
        ram, top = core.memory.ram, core.memory.top

        def on_instruction(_engine: int, address: int, size: int, _user: int) -> None:
            self._watched_last = address
            if self.are_muted:
                return
            count = begun.value
            number = core.executed + count
            moment = number * ADDRESSES + address
            try:
                if address in watched and self._tell_watchers(address, size, moment):
                    self._stop_before_instruction()
                elif cursor.last != moment:
                    cursor.last = moment
                    read()
                    core.in_engine = raw = slots.raw
                    place = address % top
                    code = bytes(ram[place : place + LoggedStep.code.size])
                    log.add_step(raw, address, size, number, clock.base + count, code)
            except BaseException as error:
                core.abandon(error)

        hook = core.engine.add_hook(unicorn.ON_INSTRUCTION, on_instruction)
        undos = self._count_as_watcher_of_all(hook), self.watch_writes(log.add_store)
        self.logs.append(log)

        def close() -> None:
            self.logs.remove(log)
            for undo in undos:
                undo()

        log.close = close
        return log

    def _count_as_watcher_of_all(self, hook: int) -> Callable[[], None]:
        self._watchers_of_all += 1
        self._core.forget_all_code()

        def undo() -> None:
            self._watchers_of_all -= 1
            self._last_told.pop(hook, None)
            self._remove_hook(hook)

        return undo

    def _hook_instructions(
        self, watcher: Watcher | None, first: int = 1, last: int = 0, skipped: Container[int] = ()
    ) -> int:
        """An address's own watchers go first, so that `watcher` misses what those stop."""
        begun, last_told, watched = self._core.progress.begun, self._last_told, self._watchers
        conditions = {} if watcher else self._conditions

        def on_instruction(_engine: int, address: int, size: int, _user: int) -> None:
            self._watched_last = address
            if address in skipped or self.are_muted:
                return
            try:
                has_condition = address in conditions and len(watched[address]) == 1
                if has_condition and not conditions[address]():
                    return
                moment = (self._core.executed + begun.value) * ADDRESSES + address
                stops = address in watched and self._tell_watchers(address, size, moment)
                if watcher and not stops and last_told.get(hook) != moment:
                    last_told[hook] = moment
                    stops = watcher(address, size)
                if stops:
                    self._stop_before_instruction()
            except BaseException as error:
                self._core.abandon(error)

        hook = self._core.engine.add_hook(unicorn.ON_INSTRUCTION, on_instruction, first, last)
        return hook

    def _stop_before_instruction(self) -> None:
        if self.tally and self.tally.is_ahead_of_watchers:
            self._core.on_turned_back.tell(self._watched_last)
        self._core.progress.begun.value -= 1
        self._core.leave("stopped")

    def _tell_watchers(self, address: int, size: int, moment: int) -> object:
        for watcher in tuple(self._watchers[address]):
            if self._last_told.get(watcher) != moment:
                self._last_told[watcher] = moment
                if watcher(address, size):
                    return True
        return False

    def watch_writes(
        self, observer: Callable[[int, bytes], None], first: int = 1, last: int = 0
    ) -> Callable[[], None]:
        """Show `observer` each store before it lands; a restarted one twice. Returns the undo.

        With `first` and `last`, only the stores that begin at those addresses or between them.
        There is no such hook for reads, because it sends RETF to the wrong address.
        """
        hidden, regs = self._core.hidden, self._core.regs
        ram, top = self._core.memory.ram, self._core.memory.top

        def on_write(_: int, _kind: int, address: int, size: int, value: int, _user: int) -> None:
            try:
                start = self._watched_last % top
                if not self._watchers_of_all:
                    start = linear(self._core.load_registers().cs, regs.ip) % top
                # This hook has set the flags' rule back. Arithmetic counts on finding that rule.
                if ram[start] in opcodes.PLAIN_STORES or not opcodes.is_arithmetic(
                    bytes(ram[start : start + opcodes.LONGEST_INSTRUCTION])
                ):
                    hidden.repair_flags()
                observer(address % top, value.to_bytes(8, "little")[:size])
            except BaseException as error:
                self._core.abandon(error)

        hook = self._core.engine.add_hook(unicorn.ON_WRITE, on_write, first, last)
        self._core.forget_all_code()
        self._watchers_of_writes += 1

        def undo() -> None:
            self._watchers_of_writes -= 1
            self._remove_hook(hook)

        return undo

    def _remove_hook(self, hook: int) -> None:
        self._core.later(lambda: self._core.engine.remove_hook(hook))
        self._core.forget_all_code()

    def watch_segment_end(self, start: int, end: int) -> None:
        """The engine lets IP run on past FFFFh. Stopping it there and starting anew wraps IP."""
        base = self._core.load_registers().cs << 4
        beyond = start if start < base else max(start, base + 0x10000)  # by a 32-bit jump back
        if beyond >= end:
            return
        for address in range(beyond, min(end, beyond + opcodes.LONGEST_INSTRUCTION)):
            if self._is_past_segment_end not in self._watchers.setdefault(address, []):
                self._watchers[address].insert(0, self._is_past_segment_end)

    def _is_past_segment_end(self, address: int, _size: int) -> bool:
        return not 0 <= address - (self._core.load_registers().cs << 4) <= 0xFFFF
