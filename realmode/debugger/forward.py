"""Running and stepping forwards. A step passes over hardware interrupts and the ROM."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import ExitStack
from functools import partial

from emu import rom
from emu.clock import NEVER
from emu.machine import Machine
from emu.memory import linear
from emu.stops import Stop
from realmode.analysis import callstack
from realmode.computer.computer import Computer
from realmode.debugger.breakpoints import Breakpoint, Hit, armed
from realmode.debugger.code import Code, Lines
from realmode.debugger.macros import Expansion, depth_at
from realmode.debugger.motion import Pause, Point
from realmode.debugger.timeline import Timeline
from realmode.history.work import Work


def is_waiting(machine: Machine) -> bool:
    """In a service of the ROM, or at HLT."""
    return machine.regs.cs == rom.SEGMENT or machine.interrupts.halted


class _Stopped(Exception):
    """A breakpoint or the program's end has cut the motion short."""


class Forward:
    """One motion. `horizon` gives the time that it may not pass yet, which is how it is paced."""

    def __init__(
        self, computer: Computer, code: Code, timeline: Timeline, horizon: Callable[[], int]
    ) -> None:
        self._computer = computer
        self._machine = computer.machine
        self._code = code
        self._timeline = timeline
        self._horizon = horizon
        self._hit: Hit | None = None
        self._interrupted: Point | None = None
        self._left_at: int | None = None
        self._program_has_ended = False
        self._depth: int | None = None  # in macros, where a step has ended

    def guarded(
        self, work: Work[None], breakpoints: Callable[[], list[Breakpoint]], leaving: bool
    ) -> Work[Pause]:
        """Do `work` under breakpoints, which may change meanwhile.

        One on the instruction that the run is `leaving` is passed.
        """
        self._left_at = self._timeline.now if leaving else None
        unsubscribe = self._machine.interrupts.on_enter.add(self._on_enter)
        try:
            while True:
                with armed(self._computer, current := breakpoints(), self._on_hit):
                    while current == breakpoints():
                        yield next(work)
        except (_Stopped, StopIteration):
            pass
        finally:
            work.close()
            unsubscribe()
        if self._hit and not self._timeline.ending:
            return Pause("breakpoint", breakpoint=self._hit.breakpoint)
        return Pause("end" if self._timeline.ending else "step", depth=self._depth)

    def within_the_program(self, work: Work[None]) -> Work[None]:
        """A step ends where the PC goes on to the next program, or idles for a resident one."""

        def on_ending() -> None:
            self._program_has_ended = True
            self._machine.stop(Stop("pause"))

        with ExitStack() as listening:
            listening.callback(self._computer.on_start.add(on_ending))
            listening.callback(self._computer.batch.on_idle.add(on_ending))
            yield from work

    def _on_hit(self, hit: Hit) -> bool:
        if hit.is_ahead and self._timeline.now - 1 == self._left_at:
            return False
        self._hit = self._hit or hit
        self._machine.stop(Stop("pause"))
        return True

    def _on_enter(self, _vector: int, hardware: bool) -> None:
        if hardware and self._interrupted is None:
            self._interrupted = Point.of(self._machine)

    def _slice(self, instructions: int = NEVER) -> Work[None]:
        if not self._timeline.ending:
            self._timeline.run(self._horizon(), instructions)
        if self._hit or self._timeline.ending or self._program_has_ended:
            raise _Stopped
        yield

    def run(self, is_slow: Callable[[], bool], may_go_on: Callable[[], bool]) -> Work[None]:
        """While it `is_slow` it goes a line at a time, each when it `may_go_on`."""
        while True:
            if not is_slow():
                yield from self._slice()
            elif may_go_on():
                yield from self._step_line(over=False, by_line=True)
            else:
                yield

    def _run_to(self, goal: Point) -> Work[None]:
        """Until the run is at `goal`, and not in a deeper call of the same code."""
        arrived = False

        def on_arrival(_address: int, _size: int) -> bool:
            nonlocal arrived
            self._machine.cpu.load_registers()
            arrived = Point.of(self._machine).height_over(goal) >= 0
            return arrived

        undo = self._machine.cpu.watch(goal.address, on_arrival)
        try:
            while not arrived:
                yield from self._slice()
        finally:
            undo()

    def _instruction(self) -> Work[None]:
        """Run one instruction, or wake from HLT; then see any interrupt that came to its end."""
        executed = self._timeline.executed
        self._interrupted = None
        while self._timeline.executed == executed and not self._interrupted:
            yield from self._slice(1)
        if self._interrupted:
            yield from self._run_to(self._interrupted)

    def _come_back(self) -> Work[None]:
        while is_waiting(self._machine) and not self._computer.batch.is_idle:
            yield from self._instruction()

    def _lines(self) -> Lines:
        return self._code.lines_at(linear(*self._computer.position()))

    def step(self, over: bool, by_line: bool, depth: int) -> Work[None]:
        lines = self._lines()
        is_at_macro = by_line and depth < len(lines) - 1
        if is_at_macro and not over:
            self._depth = depth + 1
            return
        if is_at_macro:
            yield from self._pass_macro(lines[: depth + 1])
        else:
            yield from self._step_line(over, by_line)
        self._depth = depth_at(self._code, Point.of(self._machine).address, lines)

    def _step_line(self, over: bool, by_line: bool) -> Work[None]:
        if self._computer.batch.is_idle:  # on to the next handler that is entered
            while self._computer.batch.is_idle:
                yield from self._slice(1)
            return
        code = self._code
        lines = self._lines() if by_line else ()
        while True:
            here = Point.of(self._machine)
            if is_waiting(self._machine):
                pass
            elif code.repeats(here.address) or (over and code.is_call(here.address)):
                yield from self._run_to(here._replace(address=code.after(here.address)))
            else:
                yield from self._instruction()
            yield from self._come_back()
            address = Point.of(self._machine).address
            if not lines or code.lines_at(address) != lines or code.starts_line(address):
                return

    def _pass_macro(self, lines: Lines) -> Work[None]:
        macro = Expansion(self._code, linear(*self._computer.position()), lines)
        yield from self._come_back()
        while (address := Point.of(self._machine).address) in macro:
            if address in macro.exits:
                yield from self._step_line(over=True, by_line=False)
            else:
                yield from self._run_to_an_exit(macro)

    def _run_to_an_exit(self, macro: Expansion) -> Work[None]:
        """At full speed. A routine that the macro calls may come by the same code."""
        cpu, arrived = self._machine.cpu, False
        call: Point | None = None  # that has not returned yet

        def visit(is_call: bool, is_exit: bool, _address: int, _size: int) -> bool:
            nonlocal arrived, call
            cpu.load_registers()
            here = Point.of(self._machine)
            if call is None or here.height_over(call) >= 0:
                arrived, call = is_exit, here if is_call else None
            return arrived

        exits, calls = macro.exits, macro.where(lambda at: macro.instructions[at].flow == "call")
        with ExitStack() as undo:
            for at in {*exits, *calls, *map(self._code.after, calls)}:
                undo.callback(cpu.watch(at, partial(visit, at in calls, at in exits)))
            while not arrived:
                yield from self._slice()

    def step_out(self, depth: int) -> Work[None]:
        """Of a macro or a routine. The outermost routine has no caller, and runs on."""
        if depth:
            yield from self.step(over=True, by_line=True, depth=depth - 1)
            return
        back = callstack.frames(self._machine, self._computer.source)[0].returns
        while back is None:
            yield from self._slice()
        address = linear(back.segment, back.offset)
        if back.call_size:
            address = self._code.after(address - back.call_size)
        yield from self._run_to(Point(address, self._machine.regs.ss, back.slot + 2))
        yield from self._come_back()
