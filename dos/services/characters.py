"""INT 21h/01h to 0Ch and INT 29h: standard input and output, a character or a line at a time."""

from __future__ import annotations

from dos.dos import Dos
from dos.line_editor import END_OF_FILE
from dos.services.tables import INT21, INT29
from dos.terminal import ESCAPE, TAB
from emu import rom
from emu.memory import linear
from emu.registers import ZERO

_WHOLE_SEGMENT = 0x10000
_BYTES = [bytes((code,)) for code in range(256)]
_ECHOES = {code: code for code in range(256)} | {TAB: ord(" ")}  # in AL; a tab goes out as spaces
# A bell and an escape sequence do more than put text on the screen.
_QUEUED_ECHOES = {dl: 0x0200 | al for dl, al in _ECHOES.items() if dl not in (ord("\a"), ESCAPE)}


@INT21.function(0x01)
def read_character_with_echo(dos: Dos) -> None:
    if (character := dos.console.read(heed_ctrl_c=True)) is not None:
        dos.regs.al = character
        dos.console.echo(character)


@INT21.function(0x02)
def write_character(dos: Dos) -> None:
    console, regs = dos.console, dos.regs
    if not console.interrupted():
        character = regs.dl
        console.write(_BYTES[character])
        regs.al = _ECHOES[character]
        if dos.machine.interrupts.wants_an_offer():
            console.offer_to_write(_QUEUED_ECHOES)


@INT21.function(0x03, 0x04)
def read_or_write_the_serial_port(dos: Dos) -> None:
    if dos.serial.is_connected("AUX"):
        dos.serial.begin("AUX")
    else:
        dos.files.report_absent("AUX")
        dos.regs.al = END_OF_FILE


@INT21.function(0x05)
def write_to_the_printer(dos: Dos) -> None:
    dos.bios.printer.on_print.tell(bytes((dos.regs.dl,)))


@INT21.function(0x06)
def direct_console_io(dos: Dos) -> None:
    console, regs = dos.console, dos.regs
    if regs.dl != 0xFF:
        console.write(bytes((regs.dl,)))
        regs.al = regs.dl
    elif not console.poll():
        regs.al = 0
        regs.set_flag(ZERO, True)
    elif (character := console.read(heed_ctrl_c=False)) is not None:
        regs.al = character
        regs.set_flag(ZERO, False)


@INT21.function(0x07)
def read_character_directly(dos: Dos) -> None:
    if (character := dos.console.read(heed_ctrl_c=False)) is not None:
        dos.regs.al = character


@INT21.function(0x08)
def read_character(dos: Dos) -> None:
    if (character := dos.console.read(heed_ctrl_c=True)) is not None:
        dos.regs.al = character


@INT21.function(0x09)
def write_string(dos: Dos) -> None:
    if dos.console.interrupted():
        return
    text = dos.memory.read_until(dos.regs.ds, dos.regs.dx, ord("$"))
    if len(text) == _WHOLE_SEGMENT:
        dos.machine.report("INT 21h/09h found no $ to end the string at DS:DX", "service")
    dos.console.write(text)
    if not dos.console.video.as_in_dosbox:
        dos.regs.al = ord("$")


@INT21.function(0x0A)
def read_line(dos: Dos) -> None:
    memory, buffer = dos.memory, linear(dos.regs.ds, dos.regs.dx)
    size, used = memory.read(buffer, 2)
    if size == 0:
        return
    last = memory.read(buffer + 2, used + 1)
    line = dos.console.read_standard_line(size - 1, last[:-1] if last.endswith(b"\r") else b"")
    if line is not None:
        memory.write(buffer + 1, bytes((len(line),)) + line + b"\r")


@INT21.function(0x0B)
def check_for_input(dos: Dos) -> None:
    if not dos.console.interrupted():
        dos.regs.al = 0xFF if dos.console.poll() else 0


@INT21.function(0x0C)
def flush_input_and_read(dos: Dos) -> None:
    console, regs = dos.console, dos.regs
    if not console.flushed:
        console.flush()
    if regs.al in (0x01, 0x06, 0x07, 0x08, 0x0A):
        console.flushed = True
        INT21.functions[regs.al](dos)
        console.flushed &= regs.cs == rom.SEGMENT  # it is waiting there
    else:
        regs.al = 0


@INT29.function()
def show_character(dos: Dos) -> None:
    dos.console.show(bytes((dos.regs.al,)))
