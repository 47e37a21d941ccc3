"""Runs part of a run again on a copy of the PC, where it can be watched and changes nothing.

The copy has no way to the host: what the original was told is read back from the journal.
"""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress

from dos.journal import OffTheRecord
from emu.machine import Machine
from emu.stops import Stop
from realmode.analysis.sourcemap import SourceMap
from realmode.computer.computer import Computer
from realmode.computer.launch import Launch
from realmode.computer.program import BUNDLED_FOLDER
from realmode.computer.resident_prompt import add_prompt
from realmode.history.inputs import InputLog, Stretch
from realmode.history.work import Work, finish

# Of the host's processor. Counts of instructions are what normally ends a rerun, so that its
# findings are the same on a slow host.
MOST_SECONDS = 60
_GRACE_SECONDS = 0.5  # past a timeout, which is enough to explain an ordinary endless loop
_SLICE = 10_000  # instructions


class _GaveUp(Exception):
    """The user has quit, or the time for a rerun is used up."""


class Rerun:
    def __init__(self, original: Computer, copy: Computer, seconds: float) -> None:
        self.computer = copy
        self._host = original.host
        self._is_resident = original.batch.ending is not None
        self._last_second = time.process_time() + seconds
        copy.machine.cpu.on_new_code.add(self._on_new_code)

    def run(self, until: int, last: int) -> Stop | None:
        return finish(self.running(until, last))

    def running(self, until: int, last: int) -> Work[Stop | None]:
        """To a time, or until instruction number `last` has run."""
        machine, stop = self.computer.machine, None
        while not stop and (left := last - machine.cpu.executed) > 0 and machine.clock.now < until:
            stop = self.computer.run(until, min(left, _SLICE), self._is_resident)
            if self._must_give_up():
                raise _GaveUp
            yield
        return stop

    def _must_give_up(self) -> bool:
        return self._host.gives_up(_GRACE_SECONDS) or time.process_time() > self._last_second

    def _on_new_code(self, _start: int, _end: int) -> None:
        """Code that keeps changing is translated anew each time, so one slice can take seconds."""
        if self._must_give_up():
            self.computer.machine.stop(Stop("pause"))


@contextmanager
def rerun(computer: Computer, stretch: Stretch, seconds: float = MOST_SECONDS) -> Iterator[Rerun]:
    """A copy at the start of a stretch.

    The `with` block ends early at Ctrl+C, at the original's timeout, after `seconds`, and when the
    copy asks the host something that the original never did.
    """
    settings = computer.settings._replace(drive=BUNDLED_FOLDER)  # any folder: it is never opened
    with (
        computer.host.holding_ctrl_c(),
        closing(Launch(computer.program, settings, is_attended=True).start()) as copy,
        suppress(OffTheRecord, _GaveUp),
    ):
        if computer.batch.has_prompt:
            add_prompt(copy)
        copy.dos.journal.entries, copy.dos.journal.sealed = stretch.answers, True
        copy.output.pass_on(lambda text: None)
        # What was typed for the original, or was on its way there, is among the inputs.
        batch = copy.batch.save() | {"idle": stretch.state["batch"]["idle"]}
        copy.machine.restore(stretch.state | {"inputs": [], "batch": batch})
        if copy.loader.placements != computer.loader.placements:
            copy.loader.place(computer.loader.placements)
        copy.loader.source = computer.source
        copy.machine.takes_input = False
        InputLog(copy.machine, stretch.inputs).play_from(0)
        yield Rerun(computer, copy, seconds)


class LastLineWatcher:
    """Keeps the address of the source's latest instruction, to say where a program went astray.

    It leaves out the handlers of IRQs other than those `in_service` when it did.
    """

    def __init__(self, machine: Machine, source: SourceMap, in_service: int) -> None:
        self.address: int | None = None

        def on_instruction(address: int, _size: int) -> None:
            if machine.pic.master.in_service == in_service and source.is_code(address):
                self.address = address

        self.close = machine.cpu.watch_all(on_instruction)
