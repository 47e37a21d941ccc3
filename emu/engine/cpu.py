"""The processor, as the rest of the PC sees it. Nothing outside this folder imports its neighbours.

It runs an exact number of instructions at a time, which is a slice. However a run is cut into
slices, and whatever is watching it, it takes the same course.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from emu.engine.calls import SAME_BUT_CX, Calls, Offer
from emu.engine.core import Outcome
from emu.engine.idling import SHORTEST_STRETCH, SHORTEST_WITH_POLLS, IdleLoops
from emu.engine.internals import Progress
from emu.engine.processor import Bus, Processor
from emu.engine.steplog import LOGGED, STORED, LoggedStep, LoggedStore, StepLog
from emu.engine.weaving.choice import engine_in_use
from emu.memory import Memory
from emu.state import Device, State

if TYPE_CHECKING:
    from emu.engine.polling import PollingLoops, Values
    from emu.engine.tally import Counts as Counts

__all__ = [
    "FAULTS",
    "LOGGED",
    "SAME_BUT_CX", "SHORTEST_STRETCH",
    "STORED",
    "Bus",
    "Calls",
    "Cpu",
    "LoggedStep",
    "LoggedStore",
    "Offer",
    "Progress",
    "StepLog",
    "engine_in_use",
]  # fmt: skip

FAULTS: dict[Outcome, str] = {
    "bad address": "a 32-bit address points past the end of memory",
    "protected mode": "protected mode is not supported",
    "stuck": "the emulator cannot finish this instruction",
}
"""The outcomes of a slice from which a program cannot go on."""


class Cpu(Device):
    def __init__(self, memory: Memory) -> None:
        self._processor = processor = Processor(memory)
        self._polling_loops: PollingLoops | None = None
        self.memory = memory
        self.map_graphics = processor.map_graphics
        self.wants_an_offer = processor.choice.wants_an_offer

        # `regs` is current between slices and in a service. A port or a watcher must load it.
        self.regs = processor.regs
        self.load_registers = processor.load_registers
        self.position = processor.position

        # The slice that is running.
        self.progress = processor.progress
        self.end_slice = processor.end_slice
        self.take_back = processor.take_back

        # For tools that follow a program.
        self.watch = processor.watchers.watch
        self.watch_all = processor.watchers.watch_all
        self.watch_writes = processor.watchers.watch_writes
        self.count_all = processor.watchers.count_all
        self.log_all = processor.watchers.log_all
        self.on_new_code = processor.translations.on_new_code

    def connect(self, bus: Bus) -> None:
        self._processor.connect(bus)
        self._idle_loops = IdleLoops(self._processor, bus)

    def run(self, count: int) -> Outcome:
        """Run at most `count` instructions, and move the clock on by as many as ran."""
        if count >= SHORTEST_WITH_POLLS and self._idle_loops.is_worth_a_look:
            return self._idle_loops.run(count)
        return self._processor.run(count)

    def queue(self, offer: Offer, vector: int, cost: int) -> None:
        """From a service: the processor may take further calls like this without asking."""
        if weaver := self._processor.choice.woven:
            weaver.queue(offer, vector, cost)

    def only_waits(self, length: int, values: Values, possible: Values) -> bool:
        """Whether rounds of the running loop change nothing while its IN reads one of `values`.

        A port's reader asks this, after `position`. A round is `length` instructions, and the port
        never gives a value that is not `possible`.
        """
        if not self._polling_loops:
            from emu.engine.polling import PollingLoops

            self._polling_loops = PollingLoops(self._processor)
        return self._polling_loops.only_waits(length, values, possible)

    @property
    def executed(self) -> int:
        """How many instructions earlier slices finished."""
        return self._processor.executed

    @property
    def instruction_number(self) -> int:
        """The number of the instruction that is running or being watched, counting from 1."""
        return self._processor.executed + self.progress.begun.value

    @property
    def running(self) -> bool:
        """Whether the caller is inside an instruction: a service, a port or a watcher."""
        return self.progress.begun.value > 0

    @property
    def interrupt_shadow(self) -> bool:
        """Whether the last instruction was STI or a load of SS, which hold interrupts back."""
        return self._processor.hidden.interrupt_shadow

    def save(self) -> State:
        return self._processor.save()

    def restore(self, state: State) -> None:
        self._processor.restore(state)

    def close(self) -> None:
        """Free the engine now. The registers and memory stay readable."""
        self._processor.close()
        if self._polling_loops:
            self._polling_loops.close()

    @property
    def closed(self) -> bool:
        return not self._processor.engine.handle
