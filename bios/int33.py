"""INT 33h, as Microsoft's mouse driver answers it."""

from __future__ import annotations

import struct

from bios.mouse import BUTTONS, INT33, WITH_KEYS, Mouse, signed
from emu import rom
from emu.editions import Feature
from emu.memory import linear

_VERSION, _PS2 = 0x0805, 4
_VERSION_OFFSET = 0x3080  # in ROM
_ENGLISH = 0
_MOST_SHIFTED_HANDLERS = 3
_LATE_FUNCTIONS = 0x25, 0x26, 0x27, 0x2A, 0x2F, 0x31, 0x32  # those from 25h on that are here
# The lists that a saved state holds, after the cursor's hiding, the page and the ranges.
_SAVED_LISTS = {
    "position": "2h", "mickeys_per_8": "2H", "sensitivity": "3H", "text_masks": "2H",
    "masks": "32H", "hot_spot": "2h", "handler": "3H",
}  # fmt: skip
_SAVED = struct.Struct("<HH??4h" + "".join(_SAVED_LISTS.values()))


@INT33.function(0x00, 0x21)
def reset_driver(mouse: Mouse) -> None:
    mouse.reset()
    mouse.regs.ax, mouse.regs.bx = 0xFFFF, BUTTONS


@INT33.function(0x01)
def show_cursor(mouse: Mouse) -> None:
    if not (mouse.hidden or mouse.excluded or mouse.hardware_cursor):  # many a wait repeats it
        mouse.machine.interrupts.only_asked()
    mouse.hidden = max(0, mouse.hidden - 1)
    mouse.excluded = None
    if mouse.hardware_cursor:
        mouse.move_to(*mouse.position)


@INT33.function(0x02)
def hide_cursor(mouse: Mouse) -> None:
    mouse.hidden += 1


@INT33.function(0x03)
def get_position_and_buttons(mouse: Mouse) -> None:
    regs = mouse.regs
    regs.bx, (regs.cx, regs.dx) = mouse.buttons, mouse.place()
    mouse.poll()


@INT33.function(0x04)
def set_position(mouse: Mouse) -> None:
    mouse.move_to(signed(mouse.regs.cx), signed(mouse.regs.dx))


def _report_clicks(mouse: Mouse, released: bool) -> None:
    regs = mouse.regs
    clicks = mouse.clicks[2 * min(regs.bx, BUTTONS - 1) + released]
    regs.ax, (regs.bx, regs.cx, regs.dx) = mouse.buttons, clicks
    count, clicks[0] = clicks[0], 0
    mouse.poll(has_reset_a_count=count != 0)


@INT33.function(0x05)
def get_presses(mouse: Mouse) -> None:
    _report_clicks(mouse, released=False)


@INT33.function(0x06)
def get_releases(mouse: Mouse) -> None:
    _report_clicks(mouse, released=True)


def _set_range(mouse: Mouse, axis: int) -> None:
    mouse.ranges[axis] = sorted(map(signed, (mouse.regs.cx, mouse.regs.dx)))
    mouse.move_to(*mouse.position)


@INT33.function(0x07)
def set_horizontal_range(mouse: Mouse) -> None:
    _set_range(mouse, 0)


@INT33.function(0x08)
def set_vertical_range(mouse: Mouse) -> None:
    _set_range(mouse, 1)


@INT33.function(0x09)
def set_graphics_cursor(mouse: Mouse) -> None:
    regs, memory = mouse.regs, mouse.machine.memory
    mouse.hot_spot = [signed(regs.bx), signed(regs.cx)]
    mouse.masks = [memory.get16(linear(regs.es, regs.dx + 2 * row)) for row in range(32)]


@INT33.function(0x0A)
def set_text_cursor(mouse: Mouse) -> None:
    regs = mouse.regs
    if not regs.bx:
        mouse.text_masks, mouse.hardware_cursor = [regs.cx, regs.dx], False
    elif not mouse.machine.has(Feature.MOUSE_HARDWARE_CURSOR):
        mouse.machine.report("INT 33h/000Ah (the hardware text cursor) is not supported", "service")
    else:
        mouse.hardware_cursor = True
        mouse.video.set_cursor_shape(regs.cl << 8 | regs.dl)
        mouse.move_to(*mouse.position)


@INT33.function(0x0B)
def get_motion(mouse: Mouse) -> None:
    mouse.regs.cx, mouse.regs.dx = mouse.mickeys
    moved, mouse.mickeys = mouse.mickeys, [0, 0]
    mouse.poll(has_reset_a_count=any(moved))


@INT33.function(0x0C)
def set_handler(mouse: Mouse) -> None:
    regs = mouse.regs
    mouse.handler, mouse.queue = [regs.cx, regs.es, regs.dx], []


@INT33.function(0x0E)
def stop_light_pen_emulation(mouse: Mouse) -> None:
    """The driver never emulates a light pen."""


@INT33.function(0x0F)
def set_mickeys_per_pixel(mouse: Mouse) -> None:
    if mouse.regs.cx and mouse.regs.dx:
        mouse.mickeys_per_8 = [mouse.regs.cx, mouse.regs.dx]


@INT33.function(0x10)
def hide_cursor_in_area(mouse: Mouse) -> None:
    regs = mouse.regs
    mouse.excluded = [signed(each) for each in (regs.cx, regs.dx, regs.si, regs.di)]


@INT33.function(0x13)
def set_double_speed_threshold(mouse: Mouse) -> None:
    """It is only remembered: the cursor moves at the speed that the user chose for the host."""
    mouse.sensitivity[2] = mouse.regs.dx


@INT33.function(0x14)
def swap_handlers(mouse: Mouse) -> None:
    regs, old = mouse.regs, mouse.handler
    set_handler(mouse)
    regs.cx, regs.es, regs.dx = old


@INT33.function(0x15)
def get_state_size(mouse: Mouse) -> None:
    mouse.regs.bx = _SAVED.size


@INT33.function(0x16)
def save_state(mouse: Mouse) -> None:
    switches = mouse.hidden & 0xFFFF, mouse.page, mouse.enabled, mouse.hardware_cursor
    lists = (*mouse.ranges, *(getattr(mouse, name) for name in _SAVED_LISTS))
    state = _SAVED.pack(*switches, *(value for each in lists for value in each))
    mouse.machine.memory.write(linear(mouse.regs.es, mouse.regs.dx), state)


@INT33.function(0x17)
def restore_state(mouse: Mouse) -> None:
    state = mouse.machine.memory.read(linear(mouse.regs.es, mouse.regs.dx), _SAVED.size)
    mouse.hidden, mouse.page, mouse.enabled, mouse.hardware_cursor, *rest = _SAVED.unpack(state)
    values, mouse.queue = iter(rest), []
    for each in (*mouse.ranges, *(getattr(mouse, name) for name in _SAVED_LISTS)):
        each[:] = [next(values) for _ in each]


@INT33.function(0x18)
def set_shifted_handler(mouse: Mouse) -> None:
    """Each combination of keys has one handler. A null address removes it, and CX = 0 all."""
    regs = mouse.regs
    keys, address = regs.cx & WITH_KEYS, [regs.es, regs.dx]
    others = [each for each in mouse.shifted_handlers if each[0] & WITH_KEYS != keys]
    if not regs.cx:
        mouse.shifted_handlers = []
    elif keys and len(others) < _MOST_SHIFTED_HANDLERS:
        mouse.shifted_handlers = [*others, [regs.cx, *address]] if any(address) else others
    else:
        regs.ax = 0xFFFF


@INT33.function(0x19)
def get_shifted_handler(mouse: Mouse) -> None:
    regs = mouse.regs
    found = (each for each in mouse.shifted_handlers if not (each[0] ^ regs.cx) & WITH_KEYS)
    regs.cx, regs.bx, regs.dx = next(found, (0, 0, 0))


@INT33.function(0x1A)
def set_sensitivity(mouse: Mouse) -> None:
    regs = mouse.regs
    mouse.sensitivity = [min(each, 100) for each in (regs.bx, regs.cx, regs.dx)]


@INT33.function(0x1B)
def get_sensitivity(mouse: Mouse) -> None:
    mouse.regs.bx, mouse.regs.cx, mouse.regs.dx = mouse.sensitivity


@INT33.function(0x1C)
def set_interrupt_rate(mouse: Mouse) -> None:
    """Only an InPort mouse has a rate that can be set."""


@INT33.function(0x1D)
def set_page(mouse: Mouse) -> None:
    mouse.page = mouse.regs.bx


@INT33.function(0x1E)
def get_page(mouse: Mouse) -> None:
    mouse.regs.bx = mouse.page


@INT33.function(0x1F)
def disable_driver(mouse: Mouse) -> None:
    mouse.enabled, mouse.hidden = False, 1
    mouse.regs.es = mouse.regs.bx = 0  # there was no driver before this one


@INT33.function(0x20)
def enable_driver(mouse: Mouse) -> None:
    mouse.enabled = True
    if mouse.machine.has(Feature.MOUSE_ENABLE_ANSWER):
        mouse.regs.ax = 0xFFFF  # undocumented, from Microsoft's version 7 on


@INT33.function(0x22)
def set_language(mouse: Mouse) -> None:
    """Only the international driver has a choice."""


@INT33.function(0x23)
def get_language(mouse: Mouse) -> None:
    mouse.regs.bx = _ENGLISH


@INT33.function(0x24)
def get_version(mouse: Mouse) -> None:
    mouse.regs.bx, mouse.regs.cx = _VERSION, _PS2 << 8


@INT33.function(0x25)
def get_driver_information(mouse: Mouse) -> None:
    regs = mouse.regs
    cursor_kind = mouse.hardware_cursor if mouse.video.is_text else 2
    regs.ax, regs.bx, regs.cx, regs.dx = cursor_kind << 12, 0, 0, 0


@INT33.function(0x26)
def get_screen_size(mouse: Mouse) -> None:
    regs = mouse.regs
    regs.bx, regs.cx, regs.dx = not mouse.enabled, mouse.ranges[0][1], mouse.ranges[1][1]


@INT33.function(0x27)
def get_masks_and_motion(mouse: Mouse) -> None:
    mouse.regs.ax, mouse.regs.bx = mouse.text_masks
    get_motion(mouse)


@INT33.function(0x2A)
def get_hot_spot(mouse: Mouse) -> None:
    regs = mouse.regs
    regs.ax, (regs.bx, regs.cx), regs.dx = -mouse.hidden, mouse.hot_spot, _PS2


@INT33.function(0x2F)
def reset_hardware(mouse: Mouse) -> None:
    mouse.regs.ax = 0xFFFF


@INT33.function(0x31)
def get_ranges(mouse: Mouse) -> None:
    regs = mouse.regs
    (regs.ax, regs.cx), (regs.bx, regs.dx) = mouse.ranges


@INT33.function(0x32)
def list_late_functions(mouse: Mouse) -> None:
    regs = mouse.regs
    regs.ax = sum(1 << 0x34 - number for number in _LATE_FUNCTIONS)
    regs.bx = regs.cx = regs.dx = 0


@INT33.function(0x6D)
def point_at_the_version(mouse: Mouse) -> None:
    mouse.machine.memory.write(linear(rom.SEGMENT, _VERSION_OFFSET), _VERSION.to_bytes(2, "big"))
    mouse.regs.es, mouse.regs.di = rom.SEGMENT, _VERSION_OFFSET
