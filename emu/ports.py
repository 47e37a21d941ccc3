"""The I/O ports: 65,536 addresses apart from memory, which only IN and OUT reach.

    in   al, 60h        ; a port below 100h can be named in the instruction
    mov  dx, 3C8h       ; any other goes in DX
    out  dx, al

A port is not a place that keeps a byte. A read and a write may reach different registers of a chip,
and either may set it working. So each port here is a pair of functions. Where no chip answers, the
bus gives FFh and a write is lost.
"""

from collections.abc import Callable
from typing import NamedTuple, Protocol

from emu.clock import Clock
from emu.listeners import Listeners

_ABSENT_HARDWARE = (
    (range(0x20), "the DMA controller, or a device of emu8086 that --device attaches"),
    (range(0x81, 0x90), "the DMA page registers"),
    (range(0x92, 0x93), "the A20 gate"),
    (range(0xC0, 0xE0), "the second DMA controller, or a device of emu8086 that --device attaches"),
    (range(0x1F0, 0x1F8), "the hard disk controller"),
    (range(0x200, 0x208), "the joystick"),
    (range(0x220, 0x230), "a Sound Blaster"),
    (range(0x278, 0x280), "parallel port LPT2"),
    (range(0x2F8, 0x300), "serial port COM2"),
    (range(0x330, 0x332), "a MIDI interface"),
    (range(0x378, 0x380), "parallel port LPT1"),
    (range(0x388, 0x38C), "an AdLib"),
    (range(0x3B0, 0x3E0), "a video register"),
    (range(0x3F0, 0x3F8), "the floppy controller"),
    (range(0x3F8, 0x400), "serial port COM1"),
)


class Port(NamedTuple):
    name: str
    read: Callable[[], int] | None
    write: Callable[[int], None] | None


class PortOverride(Protocol):
    """A device that is asked first about the ports that it names, and about those of no chip."""

    claimed: set[int]

    def read(self, port: int, size: int) -> int | None:
        """Return None to leave the read to the table."""

    def takes(self, port: int, size: int, value: int) -> bool:
        """Whether a write is for `write`, and not for the table."""

    def write(self, port: int, size: int, value: int) -> None: ...


class Ports:
    """A word or a doubleword goes to consecutive ports, low byte first."""

    def __init__(self, clock: Clock, report: Callable[[str], None]) -> None:
        self.table: dict[int, Port] = {}
        self.override: PortOverride | None = None
        self.side_effects: dict[int, Callable[[], object]] = {}  # of touching an unsupported port
        self.on_access: Listeners[[int, int, bool]] = Listeners()  # port, byte, is it a write
        self._clock = clock
        self._report = report

    def add(
        self,
        port: int,
        name: str,
        read: Callable[[], int] | None = None,
        write: Callable[[int], None] | None = None,
    ) -> None:
        """A port without `read` reads as FFh, and one without `write` ignores what it is sent."""
        self.table[port] = Port(name, read, write)

    def read(self, first: int, size: int = 1) -> int:
        clock = self._clock
        clock.charge(clock.costs.port * size)
        if self.override and (first in self.override.claimed or first not in self.table):
            values = self.override.read(first, size)
            if values is not None:
                self._announce(first, size, values, False)
                return values
        if size == 1:
            return self._read_byte(first)
        return sum(self._read_byte(first + index) << 8 * index for index in range(size))

    def _read_byte(self, number: int) -> int:
        read = (self.table.get(number) or self._absent(number)).read
        value = read() & 0xFF if read else 0xFF
        if self.on_access:
            self.on_access.tell(number, value, False)
        return value

    def write(self, number: int, size: int, values: int) -> None:
        clock = self._clock
        clock.charge(clock.costs.port_write[size])
        override = self.override
        is_offered = override and (number in override.claimed or number not in self.table)
        if override and is_offered and override.takes(number, size, values):
            self._announce(number, size, values, True)
            override.write(number, size, values)
            return
        while size:
            write = (self.table.get(number) or self._absent(number)).write
            if self.on_access:
                self.on_access.tell(number, values & 0xFF, True)
            if write:
                write(values & 0xFF)
            number, size, values = number + 1, size - 1, values >> 8

    def only_asked(self) -> None:
        """The byte just read, and charged as a poll, stays the same until an alarm has rung."""
        if not self.on_access:
            self._clock.asking += self._clock.costs.port + self._clock.costs.poll

    def _announce(self, first: int, size: int, values: int, is_write: bool) -> None:
        for index in range(size):
            self.on_access.tell(first + index, values >> 8 * index & 0xFF, is_write)

    def _absent(self, number: int) -> Port:
        name = next((f" ({name})" for ports, name in _ABSENT_HARDWARE if number in ports), "")
        self._report(f"port {number:02X}h{name} is not supported")
        if side_effect := self.side_effects.get(number):
            side_effect()
        return Port(name, None, None)
