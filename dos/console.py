"""The CON device, and standard input and output wherever they lead.

A read that finds no key returns None. It has then arranged for the service to be called again,
so the service must return at once.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import suppress

from bios import keymap
from bios.bios import Bios
from bios.video.screen import GREY_ON_BLACK
from dos import layout
from dos.errors import DosError
from dos.files import STANDARD_INPUT, STANDARD_OUTPUT, Files, OpenFile
from dos.line_editor import END_OF_FILE, ENTER, LineEditor
from dos.processes import BY_CTRL_C, Processes
from dos.terminal import Terminal
from emu import rom
from emu.editions import Feature
from emu.engine.cpu import Calls, Offer
from emu.machine import Machine
from emu.memory import BIOS_DATA, VIDEO
from emu.registers import CARRY
from emu.state import Device

CTRL_C = 0x03
LONGEST_LINE = 127
_MOST_KEYS_AT_ONCE = 0x200


class Console(Device):
    STATE = (
        "held",
        "unread",
        "last_line",
        "flushed",
        "stack_at_ctrl_c",
        "last_message",
        "break_pressed",
    )

    def __init__(
        self,
        machine: Machine,
        bios: Bios,
        files: Files,
        processes: Processes,
        piped_line: Callable[[], bytes | None],
    ) -> None:
        self.held: list[int] = []  # keys that left the BIOS; after a zero comes a scan code
        self.unread = b""  # the rest of a line that was read through a handle
        self.last_line = b""
        self.flushed = False  # the waiting read has emptied the buffer already
        self.stack_at_ctrl_c = 0
        self.last_message = -1  # the time when more than one character was last shown
        self.break_pressed = False  # which counts as a Ctrl-C ahead of any other key
        self.editor = LineEditor(bios.video, self.write, self.back_up)
        self.video = bios.video
        self.terminal = Terminal(self.video, machine.report)
        self._keyboard = bios.keyboard
        self._machine = machine
        self._regs = machine.regs
        self._files = files
        self._processes = processes
        self._piped_line = piped_line
        files.console = self
        processes.on_end.add(self.abandon_input)
        self._interrupts = interrupts = machine.interrupts
        self._entry = interrupts.get_vector(0x21)
        place = machine.rom.place
        place(layout.AFTER_CTRL_C, b"\xf8\xcd\x23", self._after_ctrl_c)  # CLC, INT 23h
        place(layout.HOOKED_KEY, b"\x50\xb4\x10\xcd\x16", self._after_hooked_key)  # PUSH AX, read
        place(layout.HOOKED_IDLE, b"\xfb\xcd\x28\xf4", self._call_again)  # STI, INT 28h, HLT
        if machine.has(Feature.CTRL_BREAK):
            interrupts.install_code(0x1B, layout.AFTER_BREAK, self._note_break, b"\xcf")  # IRET

    def reset(self) -> None:
        self.break_pressed = False

    def _note_break(self) -> None:
        self.break_pressed = True

    def _heed_break(self) -> None:
        """Drop the null keystroke that the BIOS stores for Ctrl+Break, and hold a Ctrl-C for it."""
        if self._machine.has(Feature.CTRL_BREAK) and self._keyboard.first(enhanced=True) == 0:
            self._keyboard.take(enhanced=True)
        if self.break_pressed:
            self.break_pressed, self.held = False, [CTRL_C]

    def show(self, data: bytes) -> None:
        """Put text on the screen."""
        if len(data) > 1:
            clock = self._machine.clock
            clock.charge(clock.costs.string_character * len(data))
            self.last_message = clock.now
        self.terminal.write(data)
        self.video.charge_planar_text(len(data))

    def write(self, data: bytes) -> None:
        """Send text to standard output."""
        file = self._files.find(STANDARD_OUTPUT)
        if file is None or file.device == "CON":
            if len(data) == 1:
                self.terminal.put(data)
                self.video.charge_planar_text(1)
            else:
                self.show(data)
        elif data:
            with suppress(DosError):  # these calls have no way to fail
                self._files.write(file, data)

    def echo(self, character: int) -> None:
        """DOSBox's is grey in graphics, and there Enter begins a new line."""
        video = self.video
        if not video.as_in_dosbox or self._redirected(STANDARD_OUTPUT):
            self.write(bytes((character,)))
            return
        self.terminal.announce(bytes((character,)))
        for code in b"\r\n" if character == ENTER else (character,):
            video.bios_teletype(video.page, code, GREY_ON_BLACK)

    def offer_to_write(self, answers: Mapping[int, int]) -> None:
        """Let calls that write DL be queued, while they only put text on the screen."""
        is_plain = self.video.is_text and not self.terminal.sequence
        if is_plain and self._keyboard.empty and not self._redirected(STANDARD_OUTPUT):
            concerns = BIOS_DATA, VIDEO, *self._files.places_of(STANDARD_OUTPUT)
            most = self.video.output_that_can_wait()
            self._interrupts.offer(Offer(self._write_queued, concerns, answers, most))

    def _write_queued(self, calls: Calls) -> None:
        self.terminal.write(calls.dl)

    def back_up(self, columns: int) -> None:
        """Backspace, also over the left edge, where the BIOS would stop."""
        for _ in range(columns):
            column, row = self.video.cursor
            if column or not row or self._redirected(STANDARD_OUTPUT):
                self.write(b"\b")
            else:
                self.terminal.move_to(self.video.columns - 1, row - 1)
                self.terminal.announce(b"\b")

    def _redirected(self, handle: int) -> OpenFile | None:
        file = self._files.find(handle)
        return file if file and file.device != "CON" else None

    def take_key(self) -> int | None:
        """A character from the keyboard, if one is there. A special key is a zero and a second."""
        self._heed_break()
        if not self.held and (word := self._keyboard.take(enhanced=True)) is not None:
            self._hold(word)
        return self.held.pop(0) if self.held else None

    def _hold(self, word: int) -> None:
        word = keymap.without_grey_mark(word)
        self.held += [word & 0xFF] if word & 0xFF else [0, word >> 8]

    def _await_key(self) -> int | None:
        if not (self.held or self.break_pressed) and self._interrupts.is_hooked(0x16):
            self._interrupts.call_far(rom.SEGMENT, layout.HOOKED_KEY)
        elif (key := self.take_key()) is not None:
            return key
        elif self._interrupts.is_hooked(0x28):
            self._keyboard.on_wanted.tell(True)
            self._interrupts.call_far(rom.SEGMENT, layout.HOOKED_IDLE)
        else:
            self._keyboard.wait()
        return None

    def _after_hooked_key(self) -> None:
        if not self.break_pressed:
            self._hold(self._regs.ax)
        self._regs.ax = self._interrupts.pop()
        self._call_again()

    def _call_again(self) -> None:
        self._regs.jump(*self._entry)

    def _read_from(self, file: OpenFile) -> bytes:
        try:
            return self._files.read(file, 1) or b""
        except DosError:
            return b""

    def read(self, heed_ctrl_c: bool) -> int | None:
        """A character of standard input. Past the end of a file it is Ctrl-Z."""
        if file := self._redirected(STANDARD_INPUT):
            return next(iter(self._read_from(file)), END_OF_FILE)
        key = self._await_key()
        if key == CTRL_C and heed_ctrl_c:
            self.interrupt()
            return None
        return key

    def has_input(self) -> bool:
        if file := self._redirected(STANDARD_INPUT):
            position, data = file.position, self._read_from(file)
            file.position = position
            return bool(data)
        return self.key_is_waiting()

    def poll(self) -> bool:
        """`has_input`, as all that the running service does."""
        clock, is_plain = self._machine.clock, not self._redirected(STANDARD_INPUT)
        clock.charge(clock.costs.dos_poll)
        if not (found := self.has_input()) and is_plain:
            self._interrupts.only_asked(clock.costs.dos_poll + clock.costs.poll)
        return found

    def key_is_waiting(self) -> bool:
        self._heed_break()
        return bool(self.held) or self._keyboard.peek(enhanced=True) is not None

    def flush(self) -> None:
        if not self._redirected(STANDARD_INPUT):
            self.held = []
            self._keyboard.flush()

    def read_line(self, room: int, template: bytes, file: OpenFile | None = None) -> bytes | None:
        """An edited line from the keyboard, or one from `file`, without its end."""
        editor = self.editor
        if not editor.active:
            editor.begin(room, template)
        for _ in range(_MOST_KEYS_AT_ONCE):
            key = next(iter(self._read_from(file)), ENTER) if file else self._await_key()
            if key is None:
                return None
            if key == CTRL_C:
                self.interrupt()
                return None
            editor.press(key if key or file else (self.take_key() or 0) << 8)
            if not editor.active:
                return editor.text
        self._interrupts.call_far(*self._entry)  # a long line of a file takes its time
        return None

    def read_standard_line(self, room: int, template: bytes) -> bytes | None:
        return self.read_line(room, template, self._redirected(STANDARD_INPUT))

    def read_as_file(self, count: int, raw: bool) -> bytes | None:
        """Read through a handle: from the host's piped input, or else from the keyboard."""
        if count and not self.unread and not (self.editor.active and self.editor.text):
            piped = self._piped_line()
            if piped is not None:
                self.unread, raw, self.editor.active = piped, False, False
            elif not (raw or self.editor.active):
                self.editor.begin(LONGEST_LINE, self.last_line)
        if raw:
            while len(self.unread) < count:
                if (key := self._await_key()) is None:
                    return None
                self.unread += bytes((key,))
        elif count and self.editor.active:
            if (line := self.read_line(LONGEST_LINE, self.last_line)) is None:
                return None
            self.write(b"\n")
            self.last_line = line
            self.unread = (line + b"\r\n").partition(bytes((END_OF_FILE,)))[0]
        data, self.unread = self.unread[:count], self.unread[count:]
        return data

    def abandon_input(self) -> None:
        self.editor.active = self.flushed = False

    def interrupted(self) -> bool:
        """Act on Ctrl-C if it is the next key. If so, the service must return at once."""
        keyboard = self._keyboard
        if self.break_pressed:
            self.take_key()
        elif keyboard.empty or (keyboard.first(enhanced=True) or 0) & 0xFF != CTRL_C:
            return False
        else:
            keyboard.take(enhanced=True)
        self.interrupt()
        return True

    def interrupt(self) -> None:
        self.abandon_input()
        self.show(b"^C\r\n")
        if self._interrupts.is_hooked(0x23):
            self._interrupts.call_far(rom.SEGMENT, layout.AFTER_CTRL_C)
            self.stack_at_ctrl_c = self._regs.sp
        else:
            self._processes.end(0, BY_CTRL_C)

    def _after_ctrl_c(self) -> None:
        """IRET from the handler repeats the call. RETF does too, unless the carry flag is set."""
        regs = self._regs
        if regs.sp != self.stack_at_ctrl_c:
            regs.sp += 2
            if regs.flags & CARRY:
                self._processes.end(0, BY_CTRL_C)
                return
        self._call_again()
