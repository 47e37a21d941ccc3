"""The mouse as a driver keeps track of it. `int33.py` has the functions that programs call.

The driver counts in a virtual screen that is at least 640 wide. The host's mouse is
absolute, so the cursor is wherever the host's pointer is, held within the ranges.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from bios.data_area import SHIFT_STATE
from bios.video import Video
from emu import rom
from emu.events import MouseEvent
from emu.listeners import Listeners
from emu.machine import Machine
from emu.services import Services
from emu.state import Device
from video import vga

if TYPE_CHECKING:
    from video.picture import MouseCursor

IRQ, IRQ_VECTOR = 12, 0x74
_HANDLER_OFFSET = 0x3000
START_OF_HANDLER = bytes.fromhex("1E 06 6660 FB FC")  # PUSH DS, ES, all the rest; STI, CLD
END_OF_HANDLER = bytes.fromhex("FA B020 E6A0 E620 6661 07 1F CF")  # CLI, end the IRQ, POP, IRET
BUTTONS = 3
_MOVED = 0x01  # the other conditions are a press and a release for each button in turn
WITH_KEYS = 0xE0  # Shift, Ctrl and Alt, in the conditions of a handler for shifted clicks
_LONGEST_QUEUE = 32
_INVERT_COLOURS = 0x77FF, 0x7700
_ARROW = (0x0000, 0x4000, 0x6000, 0x7000, 0x7800, 0x7C00, 0x7E00, 0x7F00,
          0x7F80, 0x7C00, 0x6C00, 0x4600, 0x0600, 0x0300, 0x0300, 0x0000)  # fmt: skip
_AROUND_ARROW = (0x3FFF, 0x1FFF, 0x0FFF, 0x07FF, 0x03FF, 0x01FF, 0x00FF, 0x007F,
                 0x003F, 0x001F, 0x01FF, 0x00FF, 0x30FF, 0xF87F, 0xF87F, 0xFCFF)  # fmt: skip

INT33: Services[Mouse] = Services(
    0x33,
    "mouse",
    selector="ax",
    absent={
        0x0D: "light pen emulation",
        0x12: "a large cursor",
        0x15: "get the size of the driver's state",
        0x16: "save the driver's state",
        0x17: "restore the driver's state",
        0x18: "set a handler for shifted clicks",
        0x19: "get a handler for shifted clicks",
        **dict.fromkeys((0x28, 0x29), "the driver's own video modes"),
        **dict.fromkeys((0x2B, 0x2C, 0x2D, 0x2E, 0x33), "acceleration profiles"),
    },
    more_in=["bios.int33"],
)
INT33.probes(0x11, 0x30, 0x42, 0x4D, 0x53C1)  # a wheel; other makers' mice and drivers


def signed(word: int) -> int:
    return (word ^ 0x8000) - 0x8000


class Mouse(Device):
    """Each list of two holds the horizontal value and then the vertical one."""

    STATE = (
        "hidden", "host", "buttons", "position", "ranges", "mickeys", "mickeys_per_8",
        "sensitivity", "clicks", "text_masks", "masks", "hot_spot", "excluded", "page",
        "handler", "enabled", "queue", "shifted_handlers", "hardware_cursor",
    )  # fmt: skip

    def __init__(self, machine: Machine, video: Video) -> None:
        self.machine = machine
        self.regs = machine.regs
        self.video = video
        self.on_poll: Listeners[[]] = Listeners()
        self.host: list[int] | None = None  # the host's pointer, in pixels of the frame
        self.buttons = 0
        self.reset()
        machine.on_mouse.add(self._on_event)
        machine.attach("mouse", self)
        machine.pic.connect(IRQ, needs_user=True).callback_tests.append(self._has_handler)
        machine.interrupts.install_code(
            IRQ_VECTOR, _HANDLER_OFFSET, START_OF_HANDLER, self._call_handler, END_OF_HANDLER
        )
        video.pointer = self._pointer
        video.on_mode_set.add(self._fit_to_mode)

    def reset(self) -> None:
        """Forget all that a program has set."""
        self.enabled = True
        self.mickeys = [0, 0]
        self.mickeys_per_8 = [8, 16]  # how far the mouse moves for eight pixels
        self.sensitivity = [50, 50, 50]
        # For a press and a release of each button: how many there were, and the last one's place.
        self.clicks = [[0, 0, 0] for _ in range(2 * BUTTONS)]
        self.handler = [0, 0, 0]  # the conditions that it wants, its segment and its offset
        self.shifted_handlers: list[list[int]] = []
        # AX, BX, CX and DX for each call still to be made, and a shifted handler's address.
        self.queue: list[list[int]] = []
        self.position = [size // 2 for size in self._screen_size()]
        self._fit_to_mode()

    def _fit_to_mode(self) -> None:
        self.hidden = 1
        self.page = 0
        self.hardware_cursor = False  # in text, the screen's blinking one stands in for ours
        self.ranges = [[0, size - 1] for size in self._screen_size()]
        self.move_to(*self.position)
        self.text_masks = list(_INVERT_COLOURS)
        self.masks = [*_AROUND_ARROW, *_ARROW]
        self.hot_spot = [0, 0]
        self.excluded: list[int] | None = None

    @property
    def cursor_shown(self) -> bool:
        return self.hidden == 0

    def _has_handler(self) -> bool:
        return self.enabled and bool(self.handler[0] or self.shifted_handlers)

    def _screen_size(self) -> tuple[int, int]:
        video = self.video
        if video.is_text:
            return 640, video.rows * 8
        mode = video.surface.mode
        return max(640, mode.width), mode.height

    def move_to(self, *position: int) -> None:
        limits = zip(position, self.ranges, strict=True)
        self.position = [min(max(value, low), high) for value, (low, high) in limits]
        if self.hardware_cursor and self.cursor_shown and self.video.is_text:
            (x, y), video = self.place(), self.video
            cell = y // 8 * video.columns + x * video.columns // 640
            video.vga.set_pair(vga.CURSOR, video.vga.get_pair(vga.START) + cell)

    def place(self) -> tuple[int, int]:
        """The position as programs are told it: the corner of a cell in text."""
        (x, y), video = self.position, self.video
        if video.is_text:
            return x & (-16 if video.mode < 2 else -8), y & -8
        return x & -2 if video.mode in (0x0D, 0x13) else x, y

    def _pointer(self) -> MouseCursor | None:
        from video.picture import MouseCursor

        if self.hidden or (self.hardware_cursor and self.video.is_text):
            return None
        (x, y), layout, (width, height) = self.place(), self.video.layout, self._screen_size()
        if self.excluded:
            left, top, right, bottom = self.excluded
            if left <= x <= right and top <= y <= bottom:
                return None
        x, y = x * layout.width // width, y * layout.height // height
        if layout.kind == "text":
            keep, invert = self.text_masks
            return MouseCursor(x // 8, self.place()[1] // 8, (keep,), (invert,))
        x, y = x - self.hot_spot[0], y - self.hot_spot[1]
        return MouseCursor(x, y, tuple(self.masks[:16]), tuple(self.masks[16:]))

    def _on_event(self, event: MouseEvent) -> None:
        conditions = _MOVED if self._follow([event.x, event.y]) else 0
        for button in range(BUTTONS):
            if (event.buttons ^ self.buttons) >> button & 1:
                kind = 2 * button + (self.buttons >> button & 1)
                self.clicks[kind] = [self.clicks[kind][0] + 1, *self.place()]
                conditions |= 2 << kind
        self.buttons = event.buttons & 7
        if self.enabled:
            self._queue_call(conditions)

    def _queue_call(self, conditions: int) -> None:
        held = self.machine.memory.ram[SHIFT_STATE]
        keys = (bool(held & 0x03) | held >> 1 & 0x06) << 5  # either Shift, Ctrl and Alt
        shifted = (each for each in self.shifted_handlers if each[0] & WITH_KEYS == keys)
        wanted, *address = next(shifted, [0])
        if conditions & wanted & ~WITH_KEYS:
            conditions = conditions & ~WITH_KEYS | keys
        elif conditions & self.handler[0]:
            address = []
        else:
            return
        if conditions == _MOVED and self.queue and self.queue[-1][0] == _MOVED:
            self.queue.pop()
        self.queue.append([conditions, self.buttons, *self.place(), *address])
        del self.queue[:-_LONGEST_QUEUE]
        self.machine.pic.request(IRQ)

    def _follow(self, host: list[int]) -> bool:
        """Go to where the host's pointer is. Returns whether it moved."""
        before, self.host = self.host, host
        sizes = zip(self.video.frame_size, self._screen_size(), strict=True)
        for axis, (pixels, size) in enumerate(sizes):
            # A range beyond the screen is spread over it, or its far end could not be reached.
            end = self.ranges[axis][1]
            self.position[axis] = host[axis] * (end + 1 if end > size else size) // pixels
            old = before[axis] if before else pixels // 2
            scale = size * self.mickeys_per_8[axis]
            self.mickeys[axis] += host[axis] * scale // (8 * pixels) - old * scale // (8 * pixels)
        self.move_to(*self.position)
        return host != before

    def _call_handler(self) -> None:
        """Call the program's handler for the next event, and have it come back here."""
        regs, controller = self.regs, self.machine.keyboard
        if controller.has_mouse_byte:  # which no handler of the program's has taken
            controller.read_data()
        if self.queue:
            regs.ax, regs.bx, regs.cx, regs.dx, *address = self.queue.pop(0)
            regs.si, regs.di = self.mickeys
            self.machine.interrupts.push(regs.cs, regs.ip - len(rom.TRAP))
            regs.jump(*address or self.handler[1:])

    def poll(self, has_reset_a_count: bool = False) -> None:
        if has_reset_a_count:
            self.machine.clock.charge_poll()
        else:
            self.machine.interrupts.answer_poll()
        self.on_poll.tell()
