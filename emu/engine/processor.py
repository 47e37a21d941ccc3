"""Runs slices on Unicorn, and mends what it does wrong at their ends and in its callbacks."""

from __future__ import annotations

import ctypes
from collections.abc import Callable
from typing import NamedTuple

from emu.engine import effort, opcodes, repeats, unicorn
from emu.engine.core import Core, Outcome
from emu.engine.steplog import Timed
from emu.engine.translation import Translations
from emu.engine.watchers import Watchers
from emu.engine.weaving.choice import Choice
from emu.memory import SIZE, GraphicsAdapter, Memory, linear
from emu.registers import ALL
from emu.state import State

_SLICE_AFTER_A_SPIN = 5000  # instructions
_FAULTS = frozenset((0, 5, 7, 12, 13))  # the vectors that the processor raises for an error
_SINGLE_STEP, _INVALID_OPCODE = 1, 6
_REFUSED_INTERRUPTS = {b"\xcd\x06": _INVALID_OPCODE, b"\xf1": _SINGLE_STEP}  # INT 6 and ICEBP
_X87 = ("fpcw", "fpsw", "fptag", *(f"fp{number}" for number in range(8)))
_X87_SLOT = 16


class Bus(NamedTuple):
    """What the processor is plugged into."""

    interrupt: Callable[[int], None]  # given the vector, with IP at the return address
    read_port: Callable[[int, int], int]  # given the port and the size
    write_port: Callable[[int, int, int], None]  # and the value
    clock: Timed
    activity: Callable[[], object]  # changes when a call has an effect that took no time


class Processor(Core):
    def __init__(self, memory: Memory) -> None:
        super().__init__(memory)
        self.watchers = Watchers(self)
        self.choice = Choice(self, self.watchers)
        self.translations = Translations(self, self.watchers, self.choice)
        self.time_stamps_read = 0

    def connect(self, bus: Bus) -> None:
        self.clock, self._interrupt = bus.clock, bus.interrupt
        self.write_port = bus.write_port
        regs, hidden, interrupt = self.regs, self.hidden, bus.interrupt
        read_registers, slots = self.read_registers, self.slots
        repair_flags, read_port, write_port = hidden.repair_flags, bus.read_port, bus.write_port

        write_eax, write_edx = (
            self.engine.register_transfer([name], ctypes.addressof(regs) + at, write=True)
            for name, at in (("eax", 0), ("edx", 4 * ALL.index("edx")))
        )

        # Every service call and port access passes here, so `guard` is spelt out.
        def on_interrupt(_engine: int, vector: int, _user: int) -> None:
            try:
                self.effort += effort.CALL
                if vector in _FAULTS:
                    hidden.repair_flags()
                    hidden.acknowledge_fault(vector)
                read_registers()
                self.in_engine = before = slots.raw
                if vector == _SINGLE_STEP and self.watchers.tally:
                    self.watchers.tally.arrive((regs.cs << 4) + regs.eip)
                interrupt(vector)
                if slots.raw != before:
                    self.store_registers()
            except BaseException as error:
                self.abandon(error)

        def on_in(_engine: int, port: int, size: int, _user: int) -> int:
            try:
                self.effort += effort.CALL
                repair_flags()
                return read_port(port, size)
            except BaseException as error:
                self.abandon(error)
                return 0

        def on_out(_engine: int, port: int, size: int, value: int, _user: int) -> None:
            try:
                self.effort += effort.CALL
                repair_flags()
                write_port(port, size, value)
            except BaseException as error:
                self.abandon(error)

        def on_rdtsc() -> bool:
            hidden.repair_flags()
            self.load_registers()
            self.time_stamps_read += 1
            regs.edx, regs.eax = divmod(bus.clock.base + self.progress.begun.value, 1 << 32)
            for write in write_eax, write_edx:  # woven code counts on the flags' rule staying
                write()
            self.in_engine = slots.raw
            return True

        self.engine.add_hook(unicorn.ON_INTERRUPT, on_interrupt)
        self.engine.add_hook(unicorn.ON_IN, on_in)
        self.engine.add_hook(unicorn.ON_OUT, on_out)
        self.engine.add_hook(unicorn.ON_RDTSC, self.guard(on_rdtsc))

    def run(self, count: int) -> Outcome:
        outcome = self.run_slice(count)
        return self._run_refused_opcode() if outcome == "invalid opcode" else outcome

    def run_slice(self, count: int) -> Outcome:
        """Run at most `count` instructions, and add them to `executed` and to the clock."""
        regs, begun = self.regs, self.progress.begun
        while self._chores:
            self._chores.pop(0)()
        self.choice.before_slice()
        if tally := self.watchers.tally:
            tally.before_slice()
        may_repeat = (regs.cs << 4) + regs.ip in self.translations.repeating
        if may_repeat and (passed := repeats.pass_over(self, self.watchers, count)):
            self.executed += passed
            self.clock.base += passed
            count = 1
        elif self.translations.has_spun:
            count = min(count, _SLICE_AFTER_A_SPIN)  # a handler may soon return to the JMP $
        self.store_registers()
        self.translations.slice_start = address = (regs.cs << 4) + regs.ip
        weaver, began_at = self.choice.woven, self.clock.base
        status = self.engine.start(address, self.choice.longest_slice(count))
        if weaver:
            weaver.catch_up()
        ran, limit = begun.value, self.progress.limit.value
        turned_back = self._pages.open_missed()
        begun.value, self.is_restarting = 0, False
        if turned_back or status:
            self.hidden.repair_flags_after_exit()
        self.load_registers()
        self.translations.flag_mends.after_slice(address := (regs.cs << 4) + regs.eip)
        if tally:
            tally.arrive(address)
        if turned_back:
            self.on_turned_back.tell(address)
        wraps, regs.eip = regs.eip > 0xFFFF, regs.ip
        outcome: Outcome
        if turned_back or ran > limit:
            ran, outcome = ran - 1, "ran"  # the last instruction was counted, and did not run
        elif status:
            outcome = "invalid opcode" if status == unicorn.INVALID_INSTRUCTION else "bad address"
        elif wraps and self._outcome == "stopped":
            outcome = "ran"  # only the watcher of the segment's end stopped it
        else:
            outcome = self._outcome or "halted"
        if outcome == "halted" and (place := linear(regs.cs, regs.ip)) in self.translations.barred:
            self.translations.barred.clear()
            self.forget_all_code()  # the engine does not see that instruction change
            is_refused = ran < limit and self.translations.would_abort(place)
            ran, outcome = (ran + 1, "invalid opcode") if is_refused else (ran, "ran")
        elif outcome == "halted" and self.translations.cuts.explain_halt(address):
            outcome = "ran"
        if not ran and outcome == "ran" and self.is_stuck():
            outcome = "stuck"
        self.executed += ran
        self.clock.base += ran
        price = effort.WOVEN_INSTRUCTION if weaver else effort.PLAIN_INSTRUCTION
        self.effort += effort.SLICE + price * ran
        self.choice.earn(self.clock.base - began_at, ran)
        self._outcome = None
        if self._error:
            error, self._error = self._error, None
            raise error
        return outcome

    def _run_refused_opcode(self) -> Outcome:
        """The engine refuses some instructions that a PC runs. For the rest, raise interrupt 6."""
        regs = self.regs
        code = self.memory.read(linear(regs.cs, regs.ip), opcodes.LONGEST_INSTRUCTION)
        prefixes, rest = opcodes.split_prefixes(code)
        for opcode, vector in _REFUSED_INTERRUPTS.items():
            if rest.startswith(opcode):
                regs.ip += len(prefixes + opcode)
                self._interrupt(vector)
                return "ran"
        if substitute := opcodes.substitute_for(code):
            outcome = self._run_substitute(substitute)
            if outcome != "invalid opcode":
                return outcome
            regs.ip -= substitute.skip
        self._interrupt(_INVALID_OPCODE)
        return "ran"

    def _run_substitute(self, substitute: opcodes.Substitute) -> Outcome:
        """Run other bytes in place of the instruction just refused, unseen by watchers."""
        address, code = linear(self.regs.cs, self.regs.ip), substitute.code
        ram, place = self.memory.ram, address % self.memory.top
        original = ram[place : place + len(code)]
        self.executed -= 1  # the refusal was counted, and the substitute will be
        self.clock.base -= 1
        ram[place : place + len(code)] = code
        self.forget_code(address, address + len(code))
        self.regs.ip += substitute.skip
        self.on_turned_back.tell(address + substitute.skip)  # it will be counted there once more
        self.watchers.are_muted = True
        try:
            before, outcome = self.executed, self.run_slice(1)
            while outcome == "ran" and self.executed == before:  # it was turned back
                outcome = self.run_slice(1)
            return outcome
        finally:
            self.watchers.are_muted = False
            for index, byte in enumerate(code):
                if ram[place + index] == byte:  # or else the instruction wrote there
                    ram[place + index] = original[index]
            self.forget_code(address, address + len(code))

    def map_graphics(self, adapter: GraphicsAdapter | None) -> None:
        """Hand A000:0000 to A000:FFFF to an adapter, or with None make it plain memory again."""
        if adapter != self.memory.adapter:
            self.memory.adapter = adapter
            self.later(self._remap_graphics)

    def _remap_graphics(self) -> None:
        self._pages.map_graphics(self.memory.adapter)
        if self.choice.woven:
            self.choice.woven.mark_graphics()

    def copy_from(self, other: Processor) -> None:
        """Take the state of a processor whose `regs` are current."""
        self.hidden.copy_from(other.hidden)
        self.slots.raw, self.in_engine = other.slots.raw, b""
        self.store_registers()

    def exact_state(self) -> object:
        """Equal for two moments only if the processor is the same at both."""
        if self.translations.has_written_msr:
            return object()  # some of those cannot be compared
        self.store_registers()
        return bytes(self.regs), self.hidden.beyond_registers()

    def _transfer_x87(self, data: bytes, *, write: bool) -> bytes:
        slots = ctypes.create_string_buffer(data, _X87_SLOT * len(_X87))
        address = ctypes.addressof(slots)
        self.engine.register_transfer(_X87, address, write=write, stride=_X87_SLOT)()
        return slots.raw

    def save(self) -> State:
        return {
            "registers": {name: getattr(self.regs, name) for name in ALL},
            "x87": self._transfer_x87(b"", write=False),
            "interrupt_shadow": self.hidden.interrupt_shadow,
            "executed": self.executed,
            "memory": bytes(self.memory.view[: self.memory.top]),
        }

    def restore(self, state: State) -> None:
        for name in ALL:
            setattr(self.regs, name, state["registers"][name])
        self._transfer_x87(state["x87"], write=True)
        self.hidden.interrupt_shadow = state["interrupt_shadow"]
        self.executed = state["executed"]
        self.memory.refill(state["memory"])
        self.watchers.forget_what_was_told()
        self.choice.put_off()
        self.forget_code(self.memory.top, SIZE)  # the addresses that wrap round
