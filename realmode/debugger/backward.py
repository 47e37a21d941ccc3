"""Running and stepping backwards: replay the past a stretch at a time, latest first, and search."""

from __future__ import annotations

from collections.abc import Sequence

from emu.memory import linear
from realmode.computer.computer import Computer
from realmode.debugger.breakpoints import Breakpoint, Hit, armed
from realmode.debugger.code import Code, Lines
from realmode.debugger.macros import Expansion, depth_at, shared
from realmode.debugger.motion import Pause, Point
from realmode.debugger.operands import Value
from realmode.debugger.past import Event, Past
from realmode.debugger.snapshots import Snapshots
from realmode.debugger.timeline import Timeline
from realmode.debugger.waits import Waits
from realmode.debugger.writers import last_change, last_write, shown_at
from realmode.history.work import Work

INNERMOST = 1 << 16  # a depth
_WALKED = 100  # instructions of a macro or a REP, before its start is searched for instead
_LEAPS = [1 << power for power in range(15, 5, -1)]  # elements of a REP


def _found(message: str) -> Pause:
    return Pause("breakpoint", message, backwards=True, depth=INNERMOST)


class Backward:
    """The searches of the past."""

    def __init__(self, computer: Computer, code: Code, timeline: Timeline, waits: Waits) -> None:
        self._waits = waits
        self._computer = computer
        self._code = code
        self._timeline = timeline

    @property
    def at_the_start(self) -> Pause:
        if self._timeline.is_whole:
            return Pause("entry", "This is the start of the program.")
        return Pause("entry", "The history goes no further back: the rest took too much memory.")

    def guarded(self, work: Work[Pause | None], otherwise: Pause) -> Work[Pause]:
        """Do `work`. If it is cancelled or finds nowhere to go, stay, and give `otherwise`."""
        origin, pause = self._timeline.mark(), None
        try:
            pause = yield from work
        finally:
            if pause is None:
                self._timeline.restore(origin)
        return pause or otherwise

    def to_last_hit(self, breakpoints: Sequence[Breakpoint]) -> Work[Pause | None]:
        timeline = self._timeline
        executed = timeline.executed
        last: Hit | None = None

        def note(hit: Hit) -> bool:
            nonlocal last
            last = hit if hit.number <= executed else last
            return False

        for end in timeline.stretches():
            with armed(self._computer, breakpoints, note):
                yield from timeline.replay(end)
            if last:
                break
        if last is None:
            return None
        timeline.go_before(last.number)
        depth = INNERMOST if last.breakpoint.kind in ("write", "change", "value") else None
        return Pause("breakpoint", breakpoint=last.breakpoint, backwards=True, depth=depth)

    def to_register_write(self, name: str) -> Work[Pause | None]:
        write = yield from last_write(self._computer, self._timeline, name)
        if write is None:
            return None
        self._timeline.go_before(write.number)
        return _found(f"This instruction last wrote to {name.upper()}.")

    def to_screen_change(self, x: int, y: int, what: str) -> Work[Pause | None]:
        number = yield from last_change(self._timeline, lambda: shown_at(self._computer, x, y))
        if number is None:
            return None
        self._timeline.go_before(number)
        return _found(f"This instruction last changed {what}.")

    def to_count(self, executed: int) -> Work[Pause | None]:
        """Go forwards or backwards. The last count includes any idle time that followed it."""
        timeline = self._timeline
        is_last = executed >= timeline.most_executed
        executed = min(max(executed, timeline.first_instruction - 1), timeline.most_executed)
        snapshot = timeline.snapshots.at_count(executed)
        if not snapshot.executed <= timeline.executed <= executed:
            timeline.restore(snapshot)
        while timeline.executed < executed and not timeline.ending:
            timeline.run(instructions=executed - timeline.executed)
            yield
        if is_last:
            yield from timeline.replay(timeline.furthest)
        timeline.wake()
        return Pause("end" if timeline.ending else "pause")

    def through_all(self) -> Work[Pause | None]:
        """Come to the present again from the start, and take all snapshots anew on the way."""
        timeline, end = self._timeline, self._timeline.now
        old, timeline.snapshots = timeline.snapshots, Snapshots()
        timeline.snapshots.keep(first := old.at_time(timeline.start))
        try:
            timeline.restore(first)
            yield from timeline.replay(end)
        except GeneratorExit:
            timeline.snapshots = old
            raise
        return Pause("end" if timeline.ending else "pause")

    def run(self, breakpoints: Sequence[Breakpoint]) -> Work[Pause | None]:
        pause = (yield from self.to_last_hit(breakpoints)) if breakpoints else None
        if pause is None:
            self._timeline.go_before(self._timeline.first_instruction)
        return pause or self.at_the_start

    def step(self, over: bool, by_line: bool, depth: int) -> Work[Pause | None]:
        code, timeline = self._code, self._timeline
        address = linear(*self._computer.position())
        here, past = code.lines_at(address), Past(timeline)
        has_just_entered = by_line and depth > depth_at(code, address)
        origin = timeline.mark() if has_just_entered else None
        goal = yield from self._previous(past, over)
        lines = code.lines_at(goal.point.address) if goal else ()
        if origin and shared(here, lines) < depth:  # and not looped back
            timeline.restore(origin)
            return Pause("step", depth=depth - 1)
        if goal is None:
            return None
        inside = min(shared(here, lines), depth)
        if over and by_line and inside < len(lines) - 1:
            yield from self._go_to_start_of(lines[: inside + 1], past)
            return Pause("step", depth=inside)
        walked = 0
        while not self._begins_a_step(goal.point.address, by_line):
            walked += 1
            if walked % _WALKED == 0 and code.repeats(goal.point.address):
                goal = yield from self._leap_over_elements(past)
            earlier = yield from self._previous(past, over)
            if not (earlier and self._are_one_step(earlier.point, goal.point, by_line)):
                break
            goal = earlier
        timeline.go_before(goal.number)
        return Pause("step", depth=INNERMOST)

    def _leap_over_elements(self, past: Past) -> Work[Event]:
        """Towards the start of the REP last taken: N elements earlier, its CX was larger by N."""
        timeline, machine, goal = self._timeline, self._computer.machine, past.taken
        if self._code.decode(goal.point.address).mnemonic.startswith(("cmps", "scas")):
            return goal  # These end early, so an earlier run's CX could match by chance.
        timeline.go_before(number := goal.number)
        count = machine.regs.cx
        for leap in _LEAPS:
            if count + leap <= 0xFFFF and number - leap >= timeline.first_instruction:
                timeline.go_before(number - leap)
                if (Point.of(machine), machine.regs.cx) == (goal.point, count + leap):
                    number, count = number - leap, count + leap
                yield
        timeline.go_before(number)
        past.start_here()
        return past.taken

    def _go_to_start_of(self, lines: Lines, past: Past) -> Work[None]:
        """Of the macro that the instruction last taken from the `past` is in."""
        goal, walked = past.taken, 0
        macro = Expansion(self._code, goal.point.address, lines)
        while (earlier := (yield from self._previous(past, True))) and (
            earlier.point.address in macro
        ):
            goal, walked = earlier, walked + 1
            if walked % _WALKED == 0:
                self._timeline.go_before(goal.number)
                if not (yield from self.to_last_hit(self._entrance(macro))):
                    break
                past.start_here()
                goal = past.taken
        self._timeline.go_before(goal.number)

    def _entrance(self, macro: Expansion) -> list[Breakpoint]:
        """They stop at its first instruction, unless a loop of its own has led there."""
        cpu, first, jumped = self._computer.machine.cpu, macro.start, -1

        def note_jump() -> Value:
            nonlocal jumped
            jumped = cpu.instruction_number
            return Value("result", False)

        def is_entered() -> Value:
            return Value("result", cpu.instruction_number != jumped + 1)

        return [
            Breakpoint("code", "", [first], None, is_entered),
            Breakpoint("code", "", macro.jumps_to(first), None, note_jump),
        ]

    def _begins_a_step(self, address: int, by_line: bool) -> bool:
        code = self._code
        return not code.repeats(address) and (not by_line or code.starts_line(address))

    def _are_one_step(self, first: Point, second: Point, by_line: bool) -> bool:
        lines = self._code.lines_at(first.address) if by_line else ()
        return first == second or (bool(lines) and lines == self._code.lines_at(second.address))

    def _previous(self, past: Past, over: bool) -> Work[Event | None]:
        """The program's previous instruction. With `over`, a whole call counts as one."""
        while True:
            later = past.taken
            event = yield from past.take()
            if event is None:
                return None
            returned = event.kind != "plain" or (event.in_rom and not later.in_rom)
            if over and returned and (yield from self._go_to_call(event, later.point.address)):
                past.start_here()
                event = past.taken
            if not event.in_rom:
                return event
            if (start := self._waits.start_of(event.number)) < event.number:
                self._timeline.go_after(start)  # rather than trace a long wait for a key
                past.start_here()

    def _go_to_call(self, last: Event, return_address: int) -> Work[bool]:
        """A breakpoint finds the call, since tracing a long routine would be slow."""

        def is_outside() -> Value:
            return Value("result", Point.of(self._computer.machine).height_over(last.point) > 0)

        if not (calls := self._code.calls_returning_to(return_address)):
            return False
        self._timeline.go_before(last.number)
        found = yield from self.to_last_hit([Breakpoint("code", "", calls, None, is_outside)])
        return found is not None
