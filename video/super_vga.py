"""What a Super VGA adds to a VGA: larger pictures, in memory that is seen a bank at a time."""

from typing import Any, NamedTuple

MEMORY_SIZE = 2 << 20


class Shape(NamedTuple):
    width: int
    height: int
    bits: int  # of colour in a pixel: 4, 8, 15, 16 or 24

    @property
    def depth(self) -> int:
        """The bits that a pixel takes in memory, which is also the bytes that eight take."""
        return {15: 16, 24: 32}.get(self.bits, self.bits)


class SuperVga:
    """The chosen bank lives in the window, which is where a VGA's mode would keep its picture.

    So the processor draws there at full speed, and choosing another bank copies two of them.
    With 16 colours the window is the four planes, and every offset here counts all four.
    """

    def __init__(self) -> None:
        self.shape: Shape | None = None  # None in the VGA's own modes
        self.memory = bytearray()  # empty until a mode needs it
        self.bank = 0
        self.pitch = 0  # bytes from one line to the next
        self.origin = (0, 0)  # the pixel in the top left corner of the screen
        self.window = memoryview(bytearray())

    def enter(self, shape: Shape, window: memoryview) -> None:
        self.memory = self.memory or bytearray(MEMORY_SIZE)
        self.shape, self.window, self.bank = shape, window, 0
        self.pitch, self.origin = shape.width // 8 * shape.depth, (0, 0)
        self.show()

    def leave(self, keep_memory: bool) -> None:
        if self.shape:
            self.store()
        self.shape = None
        if not keep_memory:
            self.memory = bytearray()

    @property
    def banks(self) -> int:
        return MEMORY_SIZE // len(self.window)

    def shows(self, start: int, end: int) -> bool:
        """Whether any of a range is in the window."""
        return start // len(self.window) <= self.bank <= (end - 1) // len(self.window)

    def switch_to(self, bank: int) -> None:
        memory, size = memoryview(self.memory), len(self.window)
        memory[self.bank * size : (self.bank + 1) * size] = self.window
        self.window[:], self.bank = memory[bank * size : (bank + 1) * size], bank

    def _shown_part(self, start: int, end: int) -> tuple[memoryview, memoryview]:
        """The part of a range that the window shows, as a slice of memory and one of the window."""
        first = self.bank * len(self.window)
        part = self.window[max(0, start - first) : max(0, end - first)]
        start = max(start, first)
        return memoryview(self.memory)[start : start + len(part)], part

    def store(self, start: int = 0, end: int = MEMORY_SIZE) -> None:
        """Bring a range of `memory` up to date."""
        stored, shown = self._shown_part(start, end)
        stored[:] = shown

    def show(self, start: int = 0, end: int = MEMORY_SIZE) -> None:
        """Bring the window up to date with a range of `memory`."""
        stored, shown = self._shown_part(start, end)
        shown[:] = stored

    def read(self, start: int, size: int) -> bytes:
        """The part of a range that lies in memory. Unlike `store`, this changes nothing."""
        memory, end = memoryview(self.memory), start + size
        first = self.bank * len(self.window)
        before, after = (
            memory[start : min(end, first)],
            memory[max(start, first + len(self.window)) : end],
        )
        return b"".join((before, self._shown_part(start, end)[1], after))

    def save(self) -> dict[str, Any]:
        return {
            "shape": self.shape and list(self.shape),
            "memory": bytes(self.memory),
            "bank": self.bank,
            "pitch": self.pitch,
            "origin": list(self.origin),
        }

    def restore(self, state: dict[str, Any]) -> None:
        """The window is left to the caller, as what it shows is saved with the VGA's memory."""
        self.shape = state["shape"] and Shape(*state["shape"])
        self.memory = bytearray(state["memory"])
        self.bank, self.pitch, (x, y) = state["bank"], state["pitch"], state["origin"]
        self.origin = x, y
        if self.shape and len(self.memory) != MEMORY_SIZE:
            raise ValueError("a Super VGA mode without its memory")
