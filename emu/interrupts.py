"""Interrupts: the vector table, the way to a service in Python, and the taking of IRQs.

The first 1,024 bytes of memory hold 256 far pointers, the vectors. An interrupt pushes FLAGS, CS
and IP, clears IF and TF, and jumps to where its vector points. The handler's IRET pops the three.

    raised by                     when                               IP that is pushed
    INT n                         always                             after the INT
    a fault, as a failed DIV is   always                             on the instruction
    an IRQ                        between instructions, if IF is 1   on the next instruction

Every vector starts out pointing at a stub in ROM:

    wait:   sti
            hlt
    entry:  sti             ; lets a waiting interrupt in, as a real BIOS does
            nop
            int TRAP        ; pops the caller's frame, then runs the service

so programs can read, hook and chain any of them. While a vector still points there, the stub is
skipped, with its three instructions and its frame on the stack. Either way a service sees the
registers as they will be back in the caller.
"""

from __future__ import annotations

import struct
from collections.abc import Callable, Container, Iterable
from functools import partial
from typing import Any

from emu import rom
from emu.chips.pic import Pic
from emu.clock import Clock, Turn
from emu.engine.cpu import Cpu, Offer
from emu.listeners import Listeners
from emu.memory import VECTORS, linear
from emu.registers import ALWAYS_SET, INTERRUPT, TRAP
from emu.services import Owner, Service, Services
from emu.state import Device
from emu.stops import NoticeKind

INT_SIZE = 2

_STUB_SIZE, _STUB_ENTRY, _AFTER_THE_TRAP = 8, 2, 6
_STUB_START = bytes.fromhex("FB F4 FB 90")  # STI, HLT, STI, NOP
_FRAME = struct.Struct("<3H")  # IP, CS and the flags
_KEPT_IN_A_HANDLER = 0xFFFF & ~(INTERRUPT | TRAP)
_FREE_VECTORS = range(0x60, 0x68)  # null, which is how a resident program finds an unused one
# Instructions between two looks at IF: in a program that sets it now and then, and at most.
_USUAL_GAP, _LONGEST_GAP = 200, 50_000
_SCRAMBLER = 2654435761  # Knuth's multiplier for hashing

_ABSENT = {
    0x14: "serial port", 0x17: "printer", 0x18: "ROM BASIC", 0x2E: "run a command",
    0x31: "DPMI", 0x5C: "NetBIOS", 0x67: "expanded memory", 0x80: "Linux system call",
}  # fmt: skip


class Interrupts(Device):
    STATE = ("halted", "blocked_since")

    def __init__(
        self, cpu: Cpu, clock: Clock, report: Callable[[str, NoticeKind], None], edition: int
    ) -> None:
        self.halted = False  # at HLT, until an interrupt comes
        self.stalled = False  # in an OUT, until a slow device takes it and calls `look_for_irq`
        self.blocked_since: int | None = None  # when a pending IRQ first found IF clear
        self.rom = rom.Rom(cpu.memory)
        self.tables: dict[int, tuple[Services[Any], Any]] = {}
        # Told the vector before a service runs, and before a handler in guest code is entered.
        self.on_service: Listeners[[int]] = Listeners()
        self.on_enter: Listeners[[int, bool]] = Listeners()  # and whether hardware raised it
        self.on_irq: Listeners[[]] = Listeners()  # before `on_enter`, for hardware alone
        self.on_served: Listeners[[bool]] = Listeners()  # told whether the service will `wait`
        # Asked first about each INT instruction and fault. A true result cancels it.
        self.intercept: Callable[[int], bool] = lambda vector: False
        self.intercepted: Container[int] = ()  # the vectors that it is asked about
        self.serving: int | None = None
        self.traps_taken = 0  # calls of Python from the ROM
        self._cpu = cpu
        self._regs = cpu.regs
        self._memory = cpu.memory
        self._clock = clock
        self._report = report
        self._edition = edition
        self._by_ah: list[tuple[dict[int, Service[Any]], Any] | None] = [None] * 256
        # By vector, then by AH.
        self._before_service: list[dict[int, Listeners[[]]]] = [{} for _ in range(256)]
        self.vectors = cpu.memory.view[:0x400].cast("I")
        self._stubs = [
            0 if vector in _FREE_VECTORS else rom.SEGMENT << 16 | vector * _STUB_SIZE + _STUB_ENTRY
            for vector in range(256)
        ]
        for vector, pointer in enumerate(self._stubs):
            self.vectors[vector] = pointer
            serve = partial(self._serve_from_stub, vector)
            self.rom.traps[vector * _STUB_SIZE + _AFTER_THE_TRAP] = serve
        self.rom.place(0, (_STUB_START + rom.TRAP + rom.IRET + b"\0") * 256)

    def connect(self, pic: Pic) -> None:
        self._pic = pic
        self._clock.add_alarm("irq", self._take_irq, Turn.INTERRUPT, interrupts=True)

    def install(self, table: Services[Owner], owner: Owner) -> None:
        table = table.as_of(self._edition)
        self.tables[table.vector] = table, owner
        self._by_ah[table.vector] = (table.functions, owner) if table.selector == "ah" else None

    def before_service(
        self, vector: int, numbers: Iterable[int], listener: Callable[[], object]
    ) -> None:
        """Call `listener` before the functions with these numbers in AH. No others are slowed."""
        for number in numbers:
            self._before_service[vector].setdefault(number, Listeners()).add(listener)

    def install_code(self, vector: int, offset: int, *parts: rom.Part) -> None:
        """Give a vector a handler in guest code, at `offset` in ROM."""
        self.rom.place(offset, *parts)
        self.set_vector(vector, rom.SEGMENT, offset)

    def get_vector(self, vector: int) -> tuple[int, int]:
        return self._memory.get_pointer(vector * 4)

    def set_vector(self, vector: int, segment: int, offset: int) -> None:
        self._memory.set_pointer(vector * 4, segment, offset)

    def is_hooked(self, vector: int) -> bool:
        """Whether a program's own handler stands in the table."""
        return self.vectors[vector] >> 16 != rom.SEGMENT and self.vectors[vector] != 0

    def hardware_vectors(self) -> set[int]:
        """The vectors that this PC's IRQs enter, and those that the BIOS's handlers call."""
        return {vector for irq in self._pic.lines for vector in self._pic.vectors_of(irq)}

    def has_hardware_handler(
        self, without_user: bool = False, besides: Container[int] = ()
    ) -> bool:
        """Whether an IRQ runs a program's own code. `without_user` leaves out keys and mouse.

        A vector that points to an address in `besides` does not count.
        """

        def counts(vector: int) -> bool:
            return self.is_hooked(vector) and linear(*self.get_vector(vector)) not in besides

        return any(
            any(map(counts, self._pic.vectors_of(irq)))
            or any(is_set() for is_set in line.callback_tests)
            for irq, line in self._pic.lines.items()
            if not (without_user and line.needs_user)
        )

    def raise_(self, vector: int) -> None:
        """Do what an INT instruction or a fault does, with IP already at the return address."""
        regs = self._regs
        usual = self._by_ah[vector]  # the table's functions and their owner
        if (
            usual
            and self.vectors[vector] == self._stubs[vector]
            and self.blocked_since is None
            and not (self.on_service or self.on_served or vector in self.intercepted)
            and (service := usual[0].get(ah := regs.ah))
            and ah not in self._before_service[vector]
        ):  # what `_serve` would do, for the calls that programs make by the million
            self.serving, clock = vector, self._clock
            clock.charge(clock.costs.calls[vector][ah])
            service(usual[1])
            self.serving = None
        elif vector == rom.TRAP_VECTOR and regs.cs == rom.SEGMENT and regs.ip in self.rom.traps:
            self.traps_taken += 1
            self.rom.traps[regs.ip]()
        elif vector in self.intercepted and self.intercept(vector):
            return
        elif self.vectors[vector] != self._stubs[vector]:
            self.enter(vector)
        elif self.blocked_since is None or regs.flags & INTERRUPT or not self._stubs[vector]:
            self._serve(vector)
        else:  # an IRQ is waiting for IF, and the stub's STI lets it in
            self.enter(vector)
            self.look_for_irq()

    def wants_an_offer(self) -> bool:
        """Whether more calls like the one being served could wait in a queue, unnoticed."""
        vector = self.serving
        if vector is None or not self._cpu.wants_an_offer():
            return False
        is_direct = self.vectors[vector] == self._stubs[vector] and self.blocked_since is None
        is_watched = self.on_service or self.on_served or self._memory.on_write
        is_awaited = vector in self.intercepted or self._regs.ah in self._before_service[vector]
        return is_direct and not (is_watched or is_awaited or self._memory.has_stray_code)

    def offer(self, offer: Offer, units: int = 0) -> None:
        """Let the processor queue more calls like this one. A service does this last.

        `units` is what it charges for each call, beyond the call itself.
        """
        assert self.serving is not None
        offer = offer._replace(concerns=(VECTORS, *offer.concerns))
        cost = self._clock.costs.calls[self.serving][self._regs.ah] + units
        self._cpu.queue(offer, self.serving, cost)

    def enter(self, vector: int, hardware: bool = False) -> None:
        """Go through the vector table. A service may call this last, to pass control on."""
        if hardware:
            for listener in self.on_irq:
                listener()
        for observer in self.on_enter:
            observer(vector, hardware)
        pointer = self.vectors[vector]
        self.call_far(pointer >> 16, pointer & 0xFFFF)

    def call_far(self, segment: int, offset: int) -> None:
        """Enter guest code that will come back with IRET."""
        regs = self._regs
        flags, sp = regs.flags, regs.sp - _FRAME.size
        if sp < 0:
            self.push(flags, regs.cs, regs.ip)
        else:  # the same at a third of the cost
            regs.sp = sp
            self._memory.write((regs.ss << 4) + sp, _FRAME.pack(regs.ip, regs.cs, flags))
        regs.flags, regs.cs, regs.eip = flags & _KEPT_IN_A_HANDLER, segment, offset & 0xFFFF

    def push(self, *words: int) -> None:
        regs = self._regs
        for word in words:
            regs.sp -= 2
            self._memory.set16(linear(regs.ss, regs.sp), word)

    def pop(self) -> int:
        regs = self._regs
        word = self._memory.get16(linear(regs.ss, regs.sp))
        regs.sp += 2
        return word

    def return_from_interrupt(self) -> None:
        offset = self.pop()
        self._regs.jump(self.pop(), offset)
        self._regs.flags = self.pop() | ALWAYS_SET

    def wait(self) -> None:
        """Sleep until an interrupt, and then call the running service again. It calls this last."""
        assert self.serving is not None
        self.call_far(rom.SEGMENT, self.serving * _STUB_SIZE)

    def only_asked(self, units: int = 0) -> None:
        """The running service changed no device, and answers the same until an alarm has rung.

        A loop of such calls need not be run. `units` is what was charged beyond the call itself.
        """
        if not (self.on_service or self.on_served or self.serving in self.intercepted):
            self._clock.asking += self._clock.costs.service + units

    def answer_poll(self) -> None:
        """Charge for a poll, in a service that has `only_asked`."""
        self._clock.charge(units := self._clock.costs.poll)
        self.only_asked(units)

    def _serve_from_stub(self, vector: int) -> None:
        self.return_from_interrupt()
        self._serve(vector)

    def _serve(self, vector: int) -> None:
        self.serving = vector
        for observer in self.on_service:
            observer(vector)
        self._clock.charge(self._clock.costs.calls[vector][self._regs.ah])
        if listeners := self._before_service[vector].get(self._regs.ah):
            listeners.tell()
        if vector in self.tables:
            table, owner = self.tables[vector]
            service = table.find(self._regs)
            if service is None:
                label, meaning = table.label(self._regs), table.meaning(self._regs)
                self._report(f"{label} ({meaning}) is not supported", "service")
                service = table.refuse
            if service:
                service(owner)
        else:
            name = f" ({_ABSENT[vector]})" if vector in _ABSENT else ""
            self._report(f"INT {vector:02X}h{name} is not supported", "service")
        self.serving = None
        for listener in self.on_served:
            listener((self._regs.cs, self._regs.ip) == (rom.SEGMENT, vector * _STUB_SIZE))

    def look_for_irq(self) -> None:
        """Have the interrupt controller asked before the next instruction."""
        self.blocked_since = None
        if self._pic.pending:
            self._clock.set_alarm("irq", self._clock.now)

    def _take_irq(self) -> None:
        now = self._clock.now
        if not self._pic.pending or self.stalled:
            self.blocked_since = None
        elif self._regs.flags & INTERRUPT and not self._cpu.interrupt_shadow:
            self.blocked_since = None
            self.halted = False
            self.enter(self._pic.acknowledge(), hardware=True)
        else:
            if self.blocked_since is None:
                self.blocked_since = now
            gap = 0 if self._regs.flags & INTERRUPT else _gap(now, now - self.blocked_since)
            self._clock.set_alarm("irq", now + 1 + gap)


def _gap(now: int, waited: int) -> int:
    """The time until the next look at IF, for nothing announces an STI, a POPF or an IRET.

    The gaps grow with the wait, and are uneven so that no loop can keep step with them.
    """
    longest = max(min(waited // 8, _USUAL_GAP), min(waited // 2000, _LONGEST_GAP))
    return (longest + (now * _SCRAMBLER >> 16) % (longest + 1)) // 2
