"""One run of one program with one case's inputs, on a PC of its own."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from copy import copy
from pathlib import Path

from asm.decoding import encode
from asm.program import Location, Symbol
from emu.clock import NEVER
from emu.memory import linear
from emu.registers import ALWAYS_SET, INTERRUPT, TRAP
from emu.stops import Stop
from realmode.cases import aliases, exits, handlers
from realmode.cases.reach import Reach, reach
from realmode.cases.reusable_pc import ReusablePc
from realmode.cases.series import Series
from realmode.cases.settings import BEFORE_EXIT, CaseSettings
from realmode.cases.subject import Subject
from realmode.cases.transcript import EchoStyle, Mark
from realmode.computer.host import Deadline
from realmode.computer.launch import Launch
from realmode.computer.output import decode
from realmode.computer.procedures import (
    HIGHEST_STACK,
    Invocation,
    callable_symbol,
    point_at_the_data,
    return_of,
)
from realmode.computer.run import Run
from realmode.computer.settings import Settings
from realmode.computer.views import Memory, Screen, registers_of
from realmode.errors import RunError

# A register that a call does not set gets these, so that relying on a zero or leaving one shows.
_JUNK = {
    "ax": 0xA1A2, "bx": 0xB1B2, "cx": 0xC1C2, "dx": 0xD1D2, "si": 0x5152, "di": 0xD5D6, "bp": 0xB5B6
}  # fmt: skip
_LAST_KEYS = ("{Enter}", "{Esc}")  # Some programs take no other.
_SECONDS_OF_A_START, _SECONDS_TO_LEAVE = 10, 3


class Trial:
    """The PC is used again, so a check that watches it must put the undoing in `cleanup`."""

    def __init__(
        self,
        subject: Subject,
        case: CaseSettings,
        give_inputs: Callable[[Trial], None],
        pc: ReusablePc,
    ) -> None:
        self.subject, self.case, self.pc = subject, case, pc
        self.computer = computer = pc.computer
        self.regs = registers_of(computer)
        self.mem: Memory = Memory(computer)
        self.screen = Screen(computer)
        self.echo, self.transcript = pc.echo, pc.transcript
        self.cleanup = ExitStack()
        self.series = Series()
        self.arguments: list[int] = []
        self.invocation: Invocation | None = None
        self.stop: Stop = Stop("pause")
        self.has_arrived = False  # at the case's `at`
        self.own_source = copy(computer.source)  # without the case's names and buffers
        self._give_inputs = give_inputs
        self._first_instruction = self._first_moment = 0
        self._output_start: Mark = 0, 0
        computer.output.limit = case.max_output
        computer.dos.disk_limit = case.max_disk

    def prepare(self) -> None:
        case, computer, pc = self.case, self.computer, self.pc
        pc.choose_entry(case.start)
        aliases.bind(computer.source, case)
        if case.vector is not None or (case.call and case.at):
            self._run_the_start()
        symbol, is_watched = self._enter() if case.call else None, bool(pc.leaves_by)
        if symbol and not is_watched:
            pc.leaves_by = return_of(computer, symbol) if case.vector is None else "iret"
        self._give_inputs(self)
        self.before = self.regs.copy()
        if symbol:
            self.invocation = Invocation(computer, symbol, self.arguments, pc.leaves_by)
            if case.vector is not None:
                self.regs.flags &= ~(INTERRUPT | TRAP)
            if not is_watched:
                pc.return_watch.callback(self.invocation.end_run_at_return())
        elif case.at:
            self._stop_at_the_place(self.cleanup)
        elif case.then:
            self.cleanup.callback(computer.on_start.add(self._on_later_program))

    def _enter(self) -> Symbol:
        computer, vector = self.computer, self.case.vector
        if vector is None:
            symbol = callable_symbol(computer, self.case.call)
            point_at_the_data(computer)
            self.regs.sp = min(self.regs.sp or HIGHEST_STACK, HIGHEST_STACK)
        else:
            symbol = handlers.handler_of(computer, vector)
            self.regs.ds = self.regs.es = self.regs.ss = handlers.CALLERS_SEGMENT
            self.regs.sp, self.regs.flags = HIGHEST_STACK, INTERRUPT | ALWAYS_SET
        for name, value in _JUNK.items():
            setattr(self.regs, name, value)
        return symbol

    def _run_the_start(self) -> None:
        """The program runs to its end, or to `at`. What the case is about begins only then."""
        case, computer, machine = self.case, self.computer, self.computer.machine
        deadline, seconds = Deadline(case.timeout), max(case.limit, _SECONDS_OF_A_START)
        self.subject.program.require_start()
        with ExitStack() as undo:
            if case.at:
                self._stop_at_the_place(undo)
            stop = Run(computer, seconds, deadline).to_end()
            if case.ending == "key" and stop.reason in ("starved", "limit"):
                computer.type(_LAST_KEYS[0])
                stop = Run(computer, seconds, deadline).to_end()
        has_ended = stop.is_own_ending if case.at == BEFORE_EXIT else stop.reason == "exit"
        if not (self.has_arrived or (has_ended and case.at in ("", BEFORE_EXIT))):
            aim = f"reach {case.at}" if case.at not in ("", BEFORE_EXIT) else "exit through DOS"
            raise RunError(f"the program does not {aim}: {computer.reporter.ending(stop)}")
        self._first_instruction, self._first_moment = machine.cpu.executed, machine.clock.now
        self._output_start = self.output_mark

    def _on_later_program(self) -> None:
        if self.computer.batch.started == 2:
            self._output_start = self.output_mark

    def _stop_at_the_place(self, undo: ExitStack) -> None:
        computer, machine = self.computer, self.computer.machine

        def on_arrival(address: int, _size: int) -> bool:
            self.has_arrived = True
            message = f"is where the case looks: {self.case.at}"
            machine.stop(Stop("halt", message, address=address, cause="return"))
            return True

        def on_key_wanted(address: int, _size: int) -> bool:
            typist, keyboard = computer.host.typist, computer.bios.keyboard
            if is_last := not typist.steps and keyboard.empty:
                machine.stop(Stop("starved", address=address))
            return is_last

        if self.case.at != BEFORE_EXIT:
            label = computer.source.address_of(callable_symbol(computer, self.case.at))
            undo.callback(machine.cpu.watch(label, on_arrival))
            return
        for address, _, is_for_a_key in exits.preparations(self.reach(from_the_start=True)):
            if not is_for_a_key or self.case.ending == "key":
                watcher = on_key_wanted if is_for_a_key else on_arrival
                undo.callback(machine.cpu.watch(address, watcher))

    def reach(self, from_the_start: bool = False) -> Reach:
        """Of the program, or of what the case calls. Ask before that has run."""
        key = None if from_the_start else self.case.start
        if key not in self.subject.reach:
            self.subject.reach[key] = reach(self.computer)
        return self.subject.reach[key]

    def is_students(self, location: Location) -> bool:
        later = (str(path) for program in self.case.then for path in program.files)
        return self.subject.owns(location) and location.file not in later

    def do_nothing(self, but_print: str = "") -> None:
        """Puts a program or a procedure that leaves at once in place of the real one."""
        computer, self.has_arrived = self.computer, True
        computer.bios.video.write(encode(but_print.replace("\n", "\r\n"))[0])
        if self.invocation:
            segment = self.regs.cs
            self.regs.flags, self.regs.sp = self.before.flags, self.before.sp
            self.regs.ip = self.invocation.return_address - linear(segment, 0)
        elif not self.subject.program.boots:
            self.regs.cs, self.regs.ip = computer.source.psp, 0  # where there is an INT 20h

    @property
    def instructions(self) -> int:
        return self.computer.machine.cpu.executed - self._first_instruction

    @property
    def output_mark(self) -> Mark:
        return self.transcript.mark if self.transcript else (len(self.computer.output.data), 0)

    @property
    def output(self) -> str:
        return self.output_until(self.output_mark)

    def output_until(self, end: Mark) -> str:
        if self.transcript:
            return self.transcribed("kept" if self.case.echo else "dropped", end)
        if self.case.echo:
            return decode(self.computer.output.data[: end[0]])
        return self.echo.left_out(end[0])

    def transcribed(self, echo: EchoStyle, end: Mark | None = None) -> str:
        assert self.transcript
        return self.transcript.text(echo, self._output_start, end or self.output_mark)

    def run(self, seconds: float, timeout: float, instructions: int = NEVER) -> None:
        """Runs on until so many emulated seconds have passed since the start."""
        clock = self.computer.machine.clock
        passed = (clock.now - self._first_moment) / clock.rate if self.instructions else 0
        # A limit for all cases is only a safeguard, and a budget is for the program's own work.
        stays = "limit" in self.case.table and not self.case.max_instructions
        run = Run(
            self.computer, max(seconds - passed, 0), Deadline(timeout), instructions=instructions,
            stays=stays,
        )  # fmt: skip
        self.stop = run.to_end()

    def try_a_last_key(self, timeout: float) -> None:
        """If the program ends after one, that is its ending. What it showed before is judged."""
        is_waiting = self.stop.reason in ("starved", "limit") and not self.timed_out
        if self.case.ending != "key" or self.invocation or not is_waiting:
            return
        computer, deadline = self.computer, Deadline(timeout)
        waiting, output_start = computer.machine.save(), self._output_start
        for key in _LAST_KEYS:
            started = computer.batch.started
            computer.type(key)
            stop = Run(computer, min(self.case.limit, _SECONDS_TO_LEAVE), deadline).to_end()
            if stop.is_own_ending or stop.cause == "timeout":
                self.stop = stop._replace(address=linear(*computer.reporter.position_of(stop)))
                if computer.batch.started == started:  # or else the teacher's has only now run
                    computer.machine.restore(waiting)
                return
            computer.machine.restore(waiting)
            self._output_start = output_start

    @property
    def timed_out(self) -> bool:
        return self.stop.cause == "timeout"


@contextmanager
def trial_of(
    subject: Subject,
    case: CaseSettings,
    drive: Path,
    args: str,
    give_inputs: Callable[[Trial], None],
    watched_as: object = None,
) -> Iterator[Trial]:
    """Its PC is kept for the next trial, unless it has had a fault.

    A trial that is watched gets a PC apart, and shares it with those that are `watched_as` it is.
    """
    if not case.call:
        subject.program.require_start()
    is_transcribed, is_watched = case.context.version >= 3, watched_as is not None
    key = watched_as, args, drive, case.cycles, is_transcribed, *(each.path for each in case.then)
    pc = subject.spare.pop(is_watched, None)
    if pc and pc.key == key:
        pc.rewind()
    else:
        if pc:
            pc.computer.close()
        settings = Settings(drive, read_only=True, build=subject.build, devices=subject.devices)
        launch = Launch(
            subject.program, settings._replace(cycles=case.cycles), args, then=case.then
        )
        pc = ReusablePc(launch, is_transcribed, key)
        if not is_watched:
            subject.on_computer.tell(pc.computer)
    with ExitStack() as discarding:
        discarding.callback(pc.computer.close)
        trial = Trial(subject, case, give_inputs, pc)
        with trial.cleanup:
            trial.prepare()
            yield trial
        if trial.stop.reason != "fault":
            discarding.pop_all()
            subject.spare[is_watched] = pc
