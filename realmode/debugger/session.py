"""The debugger as its faces see it.

A command such as `run` only starts a motion. `advance` then carries it on a few milliseconds at a
time, so that one thread can also serve the user.
"""

from __future__ import annotations

import math
import time
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial

from asm.program import Location
from emu.clock import NEVER
from emu.events import Event
from emu.memory import linear
from emu.registers import Registers
from emu.stops import Stop
from realmode.analysis import registers
from realmode.analysis.callstack import Frame, frames
from realmode.analysis.values import Base
from realmode.computer import keys
from realmode.computer.computer import Computer
from realmode.computer.pacer import Pacer
from realmode.debugger import explanation, expressions, faults, operands
from realmode.debugger.backward import AT_THE_START, Backward
from realmode.debugger.breakpoints import Breakpoint
from realmode.debugger.code import Code
from realmode.debugger.forward import Forward, is_waiting
from realmode.debugger.motion import Pause, Work
from realmode.debugger.operands import Value
from realmode.debugger.places import Place
from realmode.debugger.scrollback import Scrollback
from realmode.debugger.stack import Stack
from realmode.debugger.timeline import Timeline
from realmode.errors import UsageError
from realmode.hints.session import Hints
from realmode.messages import Message

_TURN_SECONDS = 0.012  # on the host, for one call of `advance`
_HEAD_START = 0.02  # so that a short step never waits for the wall clock
_ASKING_SECONDS = 0.2  # a waiting service asks again at each timer tick
_RESIDENT = "The program has ended and stays resident: the PC goes on, and calls its handlers."
_INT_3 = Breakpoint("interrupt", "INT 3", [3])


class Debugger:
    def __init__(self, computer: Computer, stops_at_int_3: bool = True) -> None:
        """The computer has its program loaded, and has yet to run."""
        self.computer = computer
        self.code = Code(computer)
        self.timeline = Timeline(computer)
        self.scrollback = Scrollback(computer, self.timeline)
        self.stack = Stack(computer)
        self.breakpoints: list[Breakpoint] = []
        self.pause = Pause("entry")  # the latest
        self.real_time = False  # otherwise only while the program wants a key that nobody typed
        self.lines_per_second = 0  # if not 0, `run` goes a line at a time; it may change meanwhile
        self.check = False  # whether the mistake checker follows the run; it too may change
        self.searching = False  # in the past, where the machine is not to be looked at or touched
        self.is_early = False  # `advance` is waiting for the wall clock
        self.pacer = Pacer(computer)
        self.resources = ExitStack()  # closed with it
        self._machine = computer.machine
        self._backward = Backward(computer, self.code, self.timeline)
        self._motion: Work[Pause] | None = None
        self._is_paced = False
        self._goal = 0  # the time that a paced motion may run to
        self._next_line_at = 0.0  # on the wall clock
        self._wanted_at: int | None = None  # when the program last found no key
        self._explained_at: int | None = None  # the time of the ending that has had its hints
        self._has_told_of_resident = False
        self._hints = Hints(computer, computer.say)
        self._stops_at_int_3 = stops_at_int_3
        if stops_at_int_3:
            computer.loader.endings.at_int_3 = False
        computer.host.on_no_key.add(self._on_wanted)
        self.timeline.on_restore.add(self._hints.stop_checking)  # what it knew no longer holds
        computer.loader.on_change.add(self._hints.forget)
        computer.on_end.add(self._on_program_end)
        computer.batch.on_idle.add(self._on_idle)
        self._remember()

    def close(self) -> None:
        self.interrupt()
        self.computer.close()
        self.resources.close()

    def _on_program_end(self, stop: Stop) -> None:
        """Of one that another follows. The last is explained when the debugger arrives there."""
        if not (self.timeline.ending or self.timeline.in_the_past or self.computer.batch.ending):
            self._hints.explain(stop)

    def _on_idle(self) -> None:
        if not (self._has_told_of_resident or self.searching):
            self._has_told_of_resident = True
            self.computer.say(Message("note", _RESIDENT, kind="resident"))

    def _on_wanted(self, _waiting: bool) -> None:
        self._wanted_at = self.timeline.now
        if not (self._is_paced or self.searching or self.timeline.in_the_past):
            self._is_paced = True
            self.pacer.start()
            self._goal = self.pacer.due

    # Looking

    @property
    def moving(self) -> bool:
        return self._motion is not None

    @property
    def is_waiting(self) -> bool:
        return is_waiting(self._machine)

    @property
    def wants_key(self) -> bool:
        """Whether the program keeps asking for a key that nobody has typed."""
        if self._wanted_at is None or self.searching:
            return False
        lately = self.timeline.now - self._wanted_at < self._machine.clock.units(_ASKING_SECONDS)
        return lately or self.is_waiting

    def frames(self) -> list[Frame]:
        ending = self.timeline.ending
        top, *callers = frames(
            self._machine, self.computer.source, bool(ending and ending.is_own_ending)
        )
        return [top._replace(location=self.location() or top.location), *callers]

    def location(self) -> Location | None:
        """The line to show: the next to run, or the one at which the program ended or strayed."""
        computer = self.computer
        ending = computer.batch.ending if computer.batch.is_idle else self.timeline.ending
        position = computer.reporter.position_of(ending) if ending else computer.position()
        return computer.source.line_of(linear(*position))

    def slots(self) -> list[tuple[str, Place]]:
        """The parameters and locals of the procedure that the program is in."""
        procedure = self.computer.source.procedure_at(linear(*self.computer.position()))
        return self.stack.slots(self.frames()) if procedure and procedure.slots else []

    def explanation(self, base: Base | None = None) -> str:
        """What the next instruction will do, in a sentence with its values."""
        if self.timeline.ending:
            return ""
        if self.computer.batch.is_idle:
            return _RESIDENT
        if self.is_waiting:
            return "Waiting for a key." if self.wants_key else "Waiting in DOS, the BIOS or HLT."
        return explanation.explain(self.computer, self.slots(), base)

    def _remember(self) -> None:
        self._old_regs = Registers.from_buffer_copy(self._machine.regs)
        self._old_ram = bytes(self._machine.memory.ram)

    def has_changed(self, what: str | Place) -> bool:
        """Whether a register, a flag or memory differs from before the last step or run."""
        if isinstance(what, Place):
            part = slice(what.address, what.address + what.size)
            return self._old_ram[part] != self._machine.memory.ram[part]
        return registers.read(self._old_regs, what) != registers.read(self._machine.regs, what)

    def evaluate(self, text: str) -> Value:
        return expressions.parse(self.computer, text)()

    def show(self, text: str) -> str:
        return operands.show(self.computer, self.evaluate(text))

    # Changing

    def change(self, apply: Callable[[], object]) -> None:
        if self.searching:
            raise UsageError("the debugger is busy going back")
        if self.timeline.ending:
            raise UsageError("the program has ended; step back first")
        self.timeline.act(apply)
        self._explained_at = None

    def assign(self, target: Value, text: str) -> None:
        """`text` is a value, or a list of them to lay down one after another."""
        self.require_stopped()
        items = [each() for each in expressions.parse_list(self.computer, text)]
        self.change(operands.assignment(self.computer, target, items))

    def type(self, text: str) -> None:
        keys.parse(text)
        self.change(partial(self.computer.type, text))
        self._wanted_at = None

    def send(self, event: Event) -> None:
        self.change(partial(self._machine.send, event))

    # Moving

    def require_stopped(self) -> None:
        if self.moving:
            raise UsageError("the program is running; pause it first")

    def _begin(self, motion: Work[Pause], searching: bool = False) -> None:
        self.require_stopped()
        self._motion, self.searching, self._wanted_at = motion, searching, None
        self.pacer.start(_HEAD_START)
        self._remember()

    def _horizon(self) -> int:
        return self._goal if self._is_paced else NEVER

    def _go_forward(
        self, work: Callable[[Forward], Work[None]], *more: Breakpoint, leaving: bool = True
    ) -> None:
        forward = Forward(self.computer, self.code, self.timeline, self._horizon)
        own = [_INT_3] if self._stops_at_int_3 and not self._machine.interrupts.is_hooked(3) else []
        motion = forward.guarded(work(forward), lambda: [*self.breakpoints, *more, *own], leaving)
        self._begin(self._retracing_faults(motion))

    def _retracing_faults(self, motion: Work[Pause]) -> Work[Pause]:
        was_over = self.timeline.ending is not None
        pause = yield from motion
        ending = self.timeline.ending
        if ending and ending.reason == "fault" and not was_over and self.computer.source.spans:
            self.searching = True
            yield from faults.retrace(self.computer, self.timeline, self._hints)
        return pause

    def run(self, *goals: Breakpoint, leaving: bool = True) -> None:
        """Unless it is `leaving` a stop, a breakpoint on the very first instruction counts."""
        self._next_line_at = 0 if leaving else math.inf  # a first line is shown for its time too

        def work(forward: Forward) -> Work[None]:
            return forward.run(lambda: self.lines_per_second > 0 and not goals, self._line_is_due)

        self._go_forward(work, *goals, leaving=leaving)

    def _line_is_due(self) -> bool:
        now, gap = time.monotonic(), 1 / self.lines_per_second
        self._next_line_at = min(self._next_line_at, now + gap)  # the speed may have gone up
        if now < self._next_line_at:
            self.is_early = True
            return False
        self._next_line_at = max(self._next_line_at, now - _HEAD_START) + gap
        self._remember()
        return True

    def step(self, over: bool = False, by_line: bool = True) -> None:
        self._go_forward(lambda forward: forward.within_the_program(forward.step(over, by_line)))

    def step_out(self) -> None:
        self._go_forward(lambda forward: forward.within_the_program(forward.step_out()))

    def _go_back(self, search: Work[Pause | None], otherwise: Pause = AT_THE_START) -> None:
        self._begin(self._backward.guarded(search, otherwise), searching=True)

    def step_back(self, over: bool = False, by_line: bool = True) -> None:
        self._go_back(self._backward.step(over, by_line))

    def run_back(self) -> None:
        self._go_back(self._backward.run([*self.breakpoints]))

    def restart(self) -> None:
        self._go_back(self._backward.run([]))

    def go_to(self, executed: int) -> None:
        """Any moment of the run so far, by its count of instructions: see `Timeline`."""
        self._go_back(self._backward.to_count(executed))

    def go_to_last_write(self, text: str, value: Value | None = None) -> None:
        """Of a register, a flag or memory. With a `value`, the text is only what to call it."""
        value = value or self.evaluate(text)
        if value.kind == "register":
            text, search = value.name.upper(), self._backward.to_register_write(value.name)
        else:
            place = expressions.place_of(value)
            search = self._backward.to_last_hit([Breakpoint("write", text, place.addresses)])
        nothing = Pause("pause", f"Nothing has written to {text} since the program was loaded.")
        self._go_back(search, nothing)

    def go_to_last_drawing(self, x: int, y: int) -> None:
        """Of the character or the pixel at a place in the frame."""
        layout, what = self.computer.bios.video.layout, f"the pixel at {x}, {y}"
        if layout.kind == "text":
            what = f"the character at row {y // layout.row_height}, column {x // 8}"
        nothing = Pause("pause", f"Nothing has changed {what} since the program was loaded.")
        self._go_back(self._backward.to_screen_change(x, y, what), nothing)

    def advance(self) -> Pause | None:
        """Carry the motion on for a moment. Returns why it stopped, once it has."""
        if self._motion is None:
            return None
        clock, pacer, now = self._machine.clock, self.pacer, time.monotonic()
        self._is_paced = self.real_time or (self.wants_key and not self.timeline.in_the_past)
        pacer.due = max(pacer.due, clock.now)  # it may have run flat out
        pacer.catch_up()
        self._goal = pacer.last_retrace(pacer.due) if self.real_time else pacer.due
        self._hints.checks = self.check and not self.searching
        if self._hints.checks:
            self._hints.follow(from_start=self.timeline.now == self.timeline.start)
        elif not self.searching:
            self._hints.stop_checking()
        self.is_early = False
        try:
            while time.monotonic() < now + _TURN_SECONDS and not self.is_early:
                next(self._motion)
                self.is_early |= not self.searching and clock.now >= self._horizon()
        except StopIteration as done:
            return self._arrive(done.value)
        return None

    def interrupt(self) -> Pause:
        """Give up the motion."""
        if self._motion is None:
            return self.pause
        self._motion.close()
        return self._arrive(Pause("pause"))

    def _arrive(self, pause: Pause) -> Pause:
        self._motion, self.searching = None, False
        ending = self.timeline.ending
        if ending and pause.reason == "end" and self._explained_at != self.timeline.now:
            self._explained_at = self.timeline.now
            self._hints.explain(ending)
        self.pause = pause._replace(message=pause.message or self._explain(pause))
        return self.pause

    def _explain(self, pause: Pause) -> str:
        if ending := self.timeline.ending:
            said = self.computer.reporter.ending(ending)
            if said.severity == "note":
                return f"The program {said.text}."
            return f"{said.severity.capitalize()}: {ending.message}."
        if pause.breakpoint is None:
            if self.computer.batch.is_idle:
                return _RESIDENT
            return "Waiting for a key." if self.is_waiting and self.wants_key else ""
        return pause.breakpoint.why_stopped(pause.backwards)
