"""INT 09h, which turns scan codes into keystrokes, and INT 16h, which hands them out."""

from __future__ import annotations

from bios import break_key, keymap
from bios.data_area import (
    ALT_NUMBER,
    BREAK_FLAG,
    KEY_BUFFER,
    KEY_BUFFER_BOUNDS,
    KEY_BUFFER_END,
    KEY_HEAD,
    KEY_TAIL,
    KEYBOARD_MODE,
    KEYS_HELD,
    SEGMENT_BASE,
    SHIFT_STATE,
)
from emu.chips.keyboard import EXTENDED, RELEASED
from emu.chips.pic import EOI
from emu.editions import Feature
from emu.listeners import Listeners
from emu.machine import Machine
from emu.registers import CARRY, ZERO
from emu.rom import IRET
from emu.services import Services

_HANDLER_OFFSET, _INTERCEPT_OFFSET, _BREAK_OFFSET = 0x1040, 0x1050, 0x1060
_CALL_BREAK_HANDLER = bytes.fromhex("1E 06 60 CD1B 61 07 1F CF")  # with every register kept
_CALL_INTERCEPT = bytes.fromhex("F9 CD15")  # STC, INT 15h
_INTERCEPT = 0x4F  # the function of INT 15h
_SHIFTS, _CTRL, _ALT, _NUM, _CAPS, _INSERT = 0x03, 0x04, 0x08, 0x20, 0x40, 0x80
_AFTER_E0, _ENHANCED = 0x02, 0x10  # in KEYBOARD_MODE
_SHIFT_BITS = {keymap.RIGHT_SHIFT: 0x01, keymap.LEFT_SHIFT: 0x02}
_LOCK_BITS = {keymap.SCROLL_LOCK: 0x10, keymap.NUM_LOCK: _NUM, keymap.CAPS_LOCK: _CAPS}
# The left key's bit in KEYS_HELD, and the bit of both SHIFT_STATE and the right key's mode.
_PAIRED_BITS = {keymap.CTRL: (0x01, _CTRL), keymap.ALT: (0x02, _ALT)}


class Keyboard:
    """All state is in the data area, where programs look for it."""

    def __init__(self, machine: Machine) -> None:
        self.machine = machine
        self.regs = machine.regs
        self.memory = memory = machine.memory
        self._pointers = memory.view[KEY_HEAD : KEY_TAIL + 2].cast("H")
        machine.keyboard.on_poll.add(machine.ports.only_asked)
        # Told that a program found no key, and whether it now waits for one.
        self.on_wanted: Listeners[[bool]] = Listeners()
        memory.set16(KEY_BUFFER_BOUNDS, KEY_BUFFER - SEGMENT_BASE)
        memory.set16(KEY_BUFFER_BOUNDS + 2, KEY_BUFFER_END - SEGMENT_BASE)
        memory.set16(KEY_HEAD, KEY_BUFFER - SEGMENT_BASE)
        memory.set16(KEY_TAIL, KEY_BUFFER - SEGMENT_BASE)
        memory.set8(KEYBOARD_MODE, _ENHANCED)
        machine.interrupts.install_code(0x09, _HANDLER_OFFSET, self._on_irq, IRET)
        machine.interrupts.install(INT16, self)
        if machine.has(Feature.KEYBOARD_INTERCEPT):
            machine.rom.place(_INTERCEPT_OFFSET, _CALL_INTERCEPT, self._after_intercept, IRET)
        if machine.has(Feature.CTRL_BREAK):
            machine.rom.place(_BREAK_OFFSET, _CALL_BREAK_HANDLER)

    @property
    def empty(self) -> bool:
        return self._pointers[0] == self._pointers[1]

    def _after(self, slot: int) -> int:
        end = self.memory.get16(KEY_BUFFER_BOUNDS + 2)
        return slot + 2 if slot + 2 < end else self.memory.get16(KEY_BUFFER_BOUNDS)

    def store(self, word: int) -> bool:
        tail = self.memory.get16(KEY_TAIL)
        if self._after(tail) == self.memory.get16(KEY_HEAD):
            return False
        self.memory.set16(SEGMENT_BASE + tail, word)
        self.memory.set16(KEY_TAIL, self._after(tail))
        return True

    def first(self, enhanced: bool = False) -> int | None:
        """The next keystroke, with its scan code in the high byte. It stays in the buffer."""
        for _ in range(0x100):  # a program may have wrecked the pointers
            if self.empty:
                break
            word = self.memory.get16(SEGMENT_BASE + self.memory.get16(KEY_HEAD))
            if (shown := word if enhanced else keymap.as_on_old_keyboard(word)) is not None:
                return shown
            self._drop_first()
        return None

    def _drop_first(self) -> None:
        self.memory.set16(KEY_HEAD, self._after(self.memory.get16(KEY_HEAD)))

    def peek(self, enhanced: bool = False) -> int | None:
        """`first`, for a program that asks whether a key is there."""
        word = None if self.empty else self.first(enhanced)
        if word is None:
            self.machine.clock.charge_poll()
            for listener in self.on_wanted:
                listener(False)
        return word

    def take(self, enhanced: bool = False) -> int | None:
        word = self.first(enhanced)
        if word is not None:
            self._drop_first()
        return word

    def wait(self) -> None:
        """A service that found no key calls this, to be called again later."""
        self.on_wanted.tell(True)
        self.machine.interrupts.wait()

    def flush(self) -> None:
        self.memory.set16(KEY_HEAD, self.memory.get16(KEY_TAIL))

    def _on_irq(self) -> None:
        machine, regs = self.machine, self.regs
        code = machine.keyboard.read_data()
        if machine.has(Feature.KEYBOARD_INTERCEPT) and machine.interrupts.is_hooked(0x15):
            machine.interrupts.push(regs.ax)
            regs.ah, regs.al, regs.ip = _INTERCEPT, code, _INTERCEPT_OFFSET
        else:
            self._take_code(code, machine.keyboard.character)
            machine.pic.master.write_command(EOI)

    def _after_intercept(self) -> None:
        """A program's INT 15h may change the scan code, or swallow it by clearing the carry."""
        regs, controller = self.regs, self.machine.keyboard
        code, regs.ax = regs.al, self.machine.interrupts.pop()
        if regs.flags & CARRY:
            self._take_code(code, controller.character if code == controller.data else 0)
        self.machine.pic.master.write_command(EOI)

    def _take_code(self, code: int, host_character: int) -> None:
        extended = bool(self.memory.ram[KEYBOARD_MODE] & _AFTER_E0)
        self.memory.set_bits(KEYBOARD_MODE, _AFTER_E0, code == EXTENDED)
        key, pressed = code & ~RELEASED, not code & RELEASED
        if extended and code == keymap.BREAK & 0xFF:
            self._press_break()
        elif code != EXTENDED and not self._track_modifier(key, extended, pressed) and pressed:
            self._press(key, extended, host_character)

    def _press_break(self) -> None:
        if self.memory.ram[SHIFT_STATE] & _CTRL and break_key.is_handled(self.machine):
            self.flush()
            self.store(0)
            self.memory.set_bits(BREAK_FLAG, 0x80, True)
            self.regs.ip = _BREAK_OFFSET

    def _track_modifier(self, key: int, extended: bool, pressed: bool) -> bool:
        ram = self.memory.ram
        if key in _SHIFT_BITS:
            self.memory.set_bits(SHIFT_STATE, 0 if extended else _SHIFT_BITS[key], pressed)
        elif key in _PAIRED_BITS:
            left, bit = _PAIRED_BITS[key]
            field, own_bit = (KEYBOARD_MODE, bit) if extended else (KEYS_HELD, left)
            self.memory.set_bits(field, own_bit, pressed)
            is_either_down = bool(ram[KEYS_HELD] & left or ram[KEYBOARD_MODE] & bit)
            self.memory.set_bits(SHIFT_STATE, bit, is_either_down)
            if ram[ALT_NUMBER] and not ram[SHIFT_STATE] & _ALT:
                self.store(ram[ALT_NUMBER])
                self.memory.set8(ALT_NUMBER, 0)
        elif key in _LOCK_BITS and not extended:
            bit = _LOCK_BITS[key]
            if pressed and not ram[KEYS_HELD] & bit:
                self.memory.set8(SHIFT_STATE, ram[SHIFT_STATE] ^ bit)
            self.memory.set_bits(KEYS_HELD, bit, pressed)
        else:
            return False
        return True

    def _press(self, key: int, extended: bool, host_character: int) -> None:
        state = self.memory.ram[SHIFT_STATE]
        digit = keymap.KEYPAD.get(key, 0) - ord("0")
        if state & _ALT and not extended and 0 <= digit <= 9:
            self.memory.set8(ALT_NUMBER, self.memory.ram[ALT_NUMBER] * 10 + digit)
            return
        word = keymap.buffer_word(
            key,
            extended=extended,
            shift=bool(state & _SHIFTS),
            ctrl=bool(state & _CTRL),
            alt=bool(state & _ALT),
            caps=bool(state & _CAPS),
            num=bool(state & _NUM),
        )
        if host_character and not extended:
            word = key << 8 | host_character
        if word is not None:
            if keymap.as_on_old_keyboard(word) == keymap.INSERT << 8:
                self.memory.set8(SHIFT_STATE, state ^ _INSERT)
            self.store(word)


INT16: Services[Keyboard] = Services(0x16, "keyboard", absent={0x04: "key click", 0x0A: "identify"})
INT16.probes(0x20, 0x21, 0x22, 0x55, 0x6F00, 0xA2)  # 122 keys; Microsoft's resident programs; HP


@INT16.function(0x00, 0x10)
def read_key(keyboard: Keyboard) -> None:
    word = keyboard.take(enhanced=keyboard.regs.ah == 0x10)
    if word is None:
        keyboard.wait()
    else:
        keyboard.regs.ax = word


@INT16.function(0x01, 0x11)
def check_for_key(keyboard: Keyboard) -> None:
    word = keyboard.peek(enhanced=keyboard.regs.ah == 0x11)
    keyboard.regs.set_flag(ZERO, word is None)
    if word is not None:
        keyboard.regs.ax = word
    machine = keyboard.machine
    machine.interrupts.only_asked(machine.clock.costs.poll if word is None else 0)


@INT16.function(0x02)
def get_shift_state(keyboard: Keyboard) -> None:
    keyboard.regs.al = keyboard.memory.ram[SHIFT_STATE]
    keyboard.machine.interrupts.answer_poll()
    if keyboard.empty:
        keyboard.on_wanted.tell(False)


@INT16.function(0x12)
def get_extended_shift_state(keyboard: Keyboard) -> None:
    get_shift_state(keyboard)
    ram = keyboard.memory.ram
    keyboard.regs.ah = ram[KEYS_HELD] & 0x73 | ram[KEYBOARD_MODE] & 0x0C


@INT16.function(0x03)
def set_repeat_rate(keyboard: Keyboard) -> None:
    """Keys repeat at the rate that the user chose for the host."""


@INT16.function(0x04)
def set_key_click(keyboard: Keyboard) -> None:
    """Only a PCjr clicks, and the other models ignore this too."""


@INT16.function(0x05)
def store_key(keyboard: Keyboard) -> None:
    keyboard.regs.al = not keyboard.store(keyboard.regs.cx)


@INT16.function(0x09)
def get_keyboard_functions(keyboard: Keyboard) -> None:
    keyboard.regs.al = 0x34  # setting the repeat rate, function 0Ah, and functions 10h to 12h


@INT16.function(0x0A)
def get_keyboard_type(keyboard: Keyboard) -> None:
    keyboard.regs.bx = 0x41AB  # 101 keys, with translated scan codes


@INT16.function(0x92)
def admit_to_an_enhanced_keyboard(keyboard: Keyboard) -> None:
    """IBM's BIOS subtracts its last function's number, and KEYB taught programs to check so."""
    keyboard.regs.ah -= 0x12
