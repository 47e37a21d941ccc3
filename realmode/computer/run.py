"""The one way to run a PC flat out, to its end or to a limit."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from emu.clock import NEVER
from emu.engine.cpu import SHORTEST_STRETCH
from emu.stops import Stop
from realmode.computer.computer import Computer
from realmode.computer.host import Deadline

DEFAULT_LIMIT = 300  # emulated seconds

# A slice grows while it takes less than this, so that looking at the host's clock costs little.
_SLICE_SECONDS = 0.02
_SHORTEST_SLICE, _LONGEST_SLICE = SHORTEST_STRETCH * 3 // 2, 512_000  # units
_GRACE_SECONDS = 0.5  # past a timeout, for the slice that is running
_LONGEST_HANDLER = 0.25  # seconds; a resident program that takes longer is still running


class Run:
    """At most `seconds` of emulated time from now.

    A program that waits for a key when none is left is starved, unless `more_keys` may come.
    A `patient` run lets its interrupt handlers go on working meanwhile.
    A resident program goes on while keys are left, or if it `stays`, for all of the seconds.
    """

    def __init__(
        self,
        computer: Computer,
        seconds: float,
        deadline: Deadline,
        *,
        instructions: int = NEVER,
        more_keys: bool = False,
        patient: bool = False,
        stays: bool = False,
    ) -> None:
        self._computer = computer
        self._machine = machine = computer.machine
        self._host, self._batch = computer.host, computer.batch
        self._host.deadline = deadline
        self._seconds = seconds
        self._end = machine.clock.now + machine.clock.units(seconds)
        self._last = machine.cpu.executed + instructions
        self._more_keys = more_keys
        self._patient = patient
        self._stays = stays or patient or more_keys
        self._slice = _SHORTEST_SLICE
        self._slept_at = machine.clock.now

    @property
    def time_is_up(self) -> bool:
        return self._machine.clock.now >= self._end

    @property
    def keeps_resident_going(self) -> bool:
        return self._stays or not self._host.typist.idle or self._input_is_due

    @property
    def _input_is_due(self) -> bool:
        return self._machine.clock.now < self._host.keys_due

    def to_end(self, between_slices: Callable[[], object] = lambda: None) -> Stop:
        """A pause means that a watcher asked for one, the host quit, or `instructions` have run."""
        with self._listening():
            while not (stop := self._run_slice()):
                between_slices()
        return self._ended(stop)

    def advance(self) -> Stop | None:
        """A few hundredths of a second of `to_end`, for a caller with work of its own."""
        with self._listening():
            stop = self._run_slice()
        return stop and self._ended(stop)

    def _ended(self, stop: Stop) -> Stop:
        if stop == self._batch.ending:
            self._batch.show_ending()
        return stop

    @contextmanager
    def _listening(self) -> Iterator[None]:
        with ExitStack() as undo, self._host.holding_ctrl_c():
            undo.callback(self._host.on_no_key.add(self._on_no_key))
            undo.callback(self._machine.on_halt.add(self._on_halt))
            if self._host.deadline.seconds is not None:
                undo.callback(self._machine.cpu.on_new_code.add(self._on_new_code))
            yield

    def _on_new_code(self, _start: int, _end: int) -> None:
        """Code that keeps changing is translated anew each time, so one slice can take seconds."""
        if self._host.deadline.has_passed(_GRACE_SECONDS):
            self._machine.stop(self._host.deadline.stop)

    def _on_no_key(self, waiting: bool) -> None:
        if not waiting or self._more_keys or self._input_is_due:
            return
        if not (self._patient and self._machine.interrupts.has_hardware_handler(without_user=True)):
            self._machine.stop(Stop("starved"))

    def _on_halt(self) -> None:
        if self._batch.is_asleep and (ending := self._batch.ending):
            self._slept_at = self._machine.clock.now
            if not self.keeps_resident_going:
                self._machine.stop(ending)

    def _run_slice(self) -> Stop | None:
        machine, host, began = self._machine, self._host, time.monotonic()
        until = min(self._end, machine.busy_from + self._slice)
        awaits_input = self._batch.ending and self._input_is_due
        if awaits_input:  # a replay ends where its recording did
            until = min(until, host.keys_due)
        stop = self._computer.run(until, self._last - machine.cpu.executed, resident=False)
        is_quick = time.monotonic() - began < _SLICE_SECONDS
        self._slice = min(2 * self._slice, _LONGEST_SLICE) if is_quick else _SHORTEST_SLICE
        if host.quit_requested or machine.cpu.executed >= self._last:
            return stop or Stop("pause")
        may_idle = self.keeps_resident_going and not self._computer.prompt.is_open
        if stop and may_idle and self._batch.leaves_resident(stop):
            self._batch.idle(stop)
            self._slept_at = machine.clock.now
        elif stop and not (stop.reason == "starved" and host.deadline.has_passed()):
            return stop
        elif awaits_input and not self.keeps_resident_going:
            return self._batch.ending
        if self.time_is_up:
            return self._at_the_limit()
        return host.deadline.stop if host.deadline.has_passed() else None

    def _at_the_limit(self) -> Stop:
        clock = self._machine.clock
        is_busy = clock.now - self._slept_at > clock.units(_LONGEST_HANDLER)
        if self._stays and self._batch.ending and (self._batch.is_asleep or not is_busy):
            return self._batch.ending
        return out_of_time(self._seconds)


def out_of_time(seconds: float) -> Stop:
    message = f"still running after {seconds:g} emulated seconds"
    return Stop("limit", message, cause="default" if seconds == DEFAULT_LIMIT else "")
