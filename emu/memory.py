"""The PC's megabyte of memory. The address of segment:offset is segment * 16 + offset.

    00000  the interrupt vectors           A0000  the VGA's window in graphics modes
    00400  the BIOS's data                 B8000  the text screen
    00500  DOS, and then the programs      F0000  the ROM, which here can be written to

FFFF:0010 is one past the end. An 8086 has 20 address lines, so it wraps round to 0. Later
processors reach 64 KiB further once the line A20 is switched on.
"""

from collections.abc import Callable, Hashable
from typing import NamedTuple, Protocol

from emu.listeners import Listeners

MEGABYTE = 0x100000
SIZE = MEGABYTE + 0x11000  # FFFF:FFFF, and the rest of an instruction that starts there
GRAPHICS = range(0xA0000, 0xB0000)
VECTORS, BIOS_DATA, VIDEO = range(0x400), range(0x400, 0x500), range(0xA0000, 0xC0000)
_CHUNK_BITS = 6  # the grain at which translated code is tracked


class PlaneLogic(NamedTuple):
    """What an access to the planes does. A cell is four bytes, one of each plane."""

    if_clear: bytes  # for each byte that is stored, the cell that it makes where the latches are 0
    if_set: bytes  # and where they are 1
    open_planes: int  # the bits of a cell that a store changes
    wanted: int  # a load gives the bits that are as in this cell,
    compared: int  # in all of these planes


class PlanarMemory(Protocol):
    """An adapter's planes, laid open so that the processor can reach them without a call."""

    cells: bytearray
    ports: frozenset[int]  # a write to one changes nothing but the `registers`, or the adapter
    long_run: tuple[int, int]  # the adapter must see the store that makes this `run`, at this CX

    @property
    def progress(self) -> tuple[int, int, int]:
        """The latches, how many stores in a row followed the one before, and where they end."""

    @progress.setter
    def progress(self, values: tuple[int, int, int]) -> None: ...

    def registers(self) -> Hashable | None:
        """All that decides the logic and the costs; or None, if every access must be a call."""

    def set_registers(self, registers: Hashable) -> None: ...

    def logic(self) -> PlaneLogic: ...


class GraphicsAdapter(NamedTuple):
    """Hardware that answers for the graphics window a byte at a time, by offset."""

    read: Callable[[int], int]
    write: Callable[[int, int], None]
    charge: Callable[[int], None] = lambda units: None
    store_cost: int = 0  # for each byte that the processor stores
    planar: PlanarMemory | None = None


def linear(segment: int, offset: int) -> int:
    return (segment << 4) + (offset & 0xFFFF)


class Memory:
    """Guest memory by linear address.

    `ram` may be read directly. Writes go through the methods here, which tell the processor
    when its code has changed and let a trace see what a service wrote.
    """

    def __init__(self, a20: bool = False, ram: bytearray | None = None) -> None:
        self.ram = ram or bytearray(SIZE)
        self.view = memoryview(self.ram)  # a slice of this is written without a copy being made
        self.top = SIZE if a20 else MEGABYTE  # addresses from here on wrap round to 0
        self.adapter: GraphicsAdapter | None = None  # set through Cpu.map_graphics
        self.on_write: Listeners[[int, bytes]] = Listeners()  # called before the bytes change
        self.on_code_changed: Callable[[int, int], None] = lambda start, end: None
        # Whether code has run in the screen's memory. Until then, and with nobody to tell of a
        # write, the BIOS changes that memory directly.
        self.has_stray_code = False
        self._holds_code = bytearray((SIZE >> _CHUNK_BITS) + 1)

    def mark_code(self, start: int, size: int) -> None:
        """Note that the processor has translated these bytes, and must hear if they change."""
        start %= self.top
        for place in BIOS_DATA, VIDEO:
            self.has_stray_code |= start < place.stop and start + size > place.start
        for chunk in range(start >> _CHUNK_BITS, ((start + size - 1) >> _CHUNK_BITS) + 1):
            self._holds_code[chunk % (self.top >> _CHUNK_BITS)] = 1

    def read(self, address: int, size: int) -> bytes:
        if self._is_plain(address, size):
            return bytes(self.ram[address : address + size])
        return bytes(self.get8(each) for each in range(address, address + size))

    def write(self, address: int, data: bytes | bytearray) -> None:
        end = address + len(data)
        if not self._is_plain(address, len(data)):
            for each, value in enumerate(data, address):
                self.set8(each, value)
            return
        for observer in self.on_write:
            observer(address, bytes(data))
        self.view[address:end] = data
        if data and 1 in self._holds_code[address >> _CHUNK_BITS : (end >> _CHUNK_BITS) + 1]:
            self.on_code_changed(address, end)

    def refill(self, data: bytes) -> None:
        """Replace all memory. Code that stays the same need not be translated again."""
        if len(data) == MEGABYTE:  # as an earlier release saved it, for a PC that now has A20 on
            data = data.ljust(self.top, b"\0")
        size, chunk = 1 << _CHUNK_BITS, -1
        while (chunk := self._holds_code.find(1, chunk + 1)) >= 0:
            start = chunk << _CHUNK_BITS
            if self.ram[start : start + size] != data[start : start + size] or start in GRAPHICS:
                self.on_code_changed(start, start + size)
        self.view[: self.top] = data

    def _is_plain(self, address: int, size: int) -> bool:
        end = address + size
        if self.adapter and address < GRAPHICS.stop and end > GRAPHICS.start:
            return False
        return address >= 0 and end <= self.top

    def get8(self, address: int) -> int:
        if self.adapter and address in GRAPHICS:
            return self.adapter.read(address - GRAPHICS.start)
        return self.ram[address % self.top]

    def set8(self, address: int, value: int) -> None:
        address %= self.top
        if self.on_write:
            for observer in self.on_write:
                observer(address, bytes((value & 0xFF,)))
        if self.adapter and address in GRAPHICS:
            self.adapter.write(address - GRAPHICS.start, value & 0xFF)
            return
        self.ram[address] = value & 0xFF
        if self._holds_code[address >> _CHUNK_BITS]:
            self.on_code_changed(address, address + 1)

    def set_bits(self, address: int, bits: int, on: bool) -> None:
        byte = self.get8(address)
        self.set8(address, byte | bits if on else byte & ~bits)

    def get16(self, address: int) -> int:
        return self.get8(address) | self.get8(address + 1) << 8

    def set16(self, address: int, value: int) -> None:
        self.write(address, (value & 0xFFFF).to_bytes(2, "little"))

    def get32(self, address: int) -> int:
        return int.from_bytes(self.read(address, 4), "little")

    def set32(self, address: int, value: int) -> None:
        self.write(address, (value & 0xFFFFFFFF).to_bytes(4, "little"))

    def get_pointer(self, address: int) -> tuple[int, int]:
        """The far pointer at `address`, as segment and offset."""
        return self.get16(address + 2), self.get16(address)

    def set_pointer(self, address: int, segment: int, offset: int) -> None:
        self.set32(address, segment << 16 | offset & 0xFFFF)

    def read_until(self, segment: int, offset: int, terminator: int, limit: int = 0x10000) -> bytes:
        """The bytes before `terminator`, wrapping in the segment; `limit` bytes if it is absent."""
        start = linear(segment, offset)
        end = self.ram.find(terminator, start, start + min(limit, 0x10000 - offset))
        if 0 <= end < GRAPHICS.start or (end >= 0 and self._is_plain(start, end - start + 1)):
            return bytes(self.ram[start:end])
        whole = self.read(start, 0x10000 - offset) + self.read(segment << 4, offset)
        return whole[:limit].partition(bytes((terminator,)))[0]
