"""The prompt's own commands. Each takes its argument and returns what is to be shown."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import Protocol

from dos import names
from dos.dos import Dos
from dos.drive import Found
from dos.folder import DIRECTORY, from_stamp, split
from dos.prompt.command_line import CommandError
from emu.stops import Stop

LARGEST_TYPED = 4 << 20

_HELP = """\
NAME [ARGUMENTS]  assembles and runs NAME.ASM, or runs NAME.COM or NAME.EXE
  < FILE          gives it its input from a file
  > FILE          sends its output to a file, and >> adds to one
CD [FOLDER]       changes or shows the current folder
CLS               clears the screen
DIR [PATTERN]     lists files
TYPE FILE         shows a file
EXIT              leaves

F3 recalls the last line, Esc clears it, and Ctrl+Break stops a program.
"""

_NO_ASSEMBLER = """\
{tool} is not needed here. Type the name of the source, such as HELLO or
HELLO.ASM: it is assembled, linked with the modules beside it, and run.
For an EXE or COM file, type this outside the window: realmode build hello.asm"""
_NO_EDITOR_OR_DEBUGGER = """\
There is no {tool} here. The studio edits a program, and steps through it
forwards and backwards. Type this outside the window: realmode studio hello.asm"""
_TOOLS = {
    **dict.fromkeys(("MASM", "TASM", "ML", "NASM", "LINK", "TLINK", "EXE2BIN"), _NO_ASSEMBLER),
    **dict.fromkeys(("EDIT", "EDLIN", "TD", "DEBUG", "CV", "AFD"), _NO_EDITOR_OR_DEBUGGER),
}


def unknown(name: str) -> str:
    """What to say of a name that is neither a command nor a program."""
    tool = name.rpartition("\\")[2].removesuffix(".EXE").removesuffix(".COM")
    return _TOOLS.get(tool, "Bad command or file name. HELP lists the commands").format(tool=tool)


class Interpreter(Protocol):
    """The prompt, or COMMAND /C."""

    dos: Dos
    bundled: dict[str, Path]


def screen_text(text: str) -> bytes:
    """Text for the screen, where no character but a line end may move the cursor."""
    lines = (line.expandtabs() for line in text.split("\n"))
    plain = ("".join(each if each >= " " else "?" for each in line) for line in lines)
    return names.encode("\r\n".join(plain))


def _help(prompt: Interpreter, _: str) -> bytes:
    return screen_text(f"{_HELP}Always here: {', '.join(sorted(prompt.bundled)) or 'nothing'}\n")


def _clear_screen(prompt: Interpreter, _: str) -> bytes:
    prompt.dos.bios.video.clear()
    return b""


def _exit(prompt: Interpreter, _: str) -> bytes:
    prompt.dos.machine.stop(Stop("exit"))
    return b""


def _change_directory(prompt: Interpreter, path: str) -> bytes:
    if not path:
        return screen_text(prompt.dos.drive.full_name(".") + "\n")
    prompt.dos.drive.change_directory(path)
    return b""


def _type(prompt: Interpreter, path: str) -> bytes:
    if not path:
        raise CommandError("TYPE needs the name of a file")
    data = prompt.dos.drive.read_all(path, LARGEST_TYPED + 1)
    if len(data) > LARGEST_TYPED:
        raise CommandError(f"TYPE shows files of up to {LARGEST_TYPED >> 20} MiB")
    return data.partition(b"\x1a")[0].replace(b"\r\n", b"\n").replace(b"\n", b"\r\n")


def _list_directory(prompt: Interpreter, pattern: str) -> bytes:
    drive = prompt.dos.drive
    if pattern.upper() in ("/W", "/P"):
        raise CommandError("DIR takes a folder or a pattern, and no switches")
    if not names.has_wildcards(pattern):
        entry = drive.locate(pattern or ".").entry
        if entry and entry.is_directory:
            pattern = (pattern or ".") + "\\*"
    parent, name = drive.walk(pattern)
    number, padded = drive.prepare_search(pattern if "." in name else pattern + ".*")
    found = sorted(drive.search(number, padded, DIRECTORY), key=_directories_first)
    if not found:
        raise CommandError("File not found")
    files = [each.entry.size for each in found if not each.entry.is_directory]
    lines = [
        f" Directory of C:\\{drive.short_path(parent)}",
        "",
        *map(_describe, found),
        f"{len(files):>9} file(s) {sum(files):>13,} bytes",
        f"{drive.free:>31,} bytes free",
    ]
    return screen_text("\n".join(lines) + "\n")


def _directories_first(found: Found) -> tuple[bool, str]:
    return not found.entry.is_directory, found.name


def _describe(found: Found) -> str:
    padded, host_name = names.decode(names.to_fcb(found.name)), split(found.path)[1]
    size = "<DIR>        " if found.entry.is_directory else f"{found.entry.size:>13,}"
    moment = "{}-{:02}-{:02} {:02}:{:02}".format(*from_stamp(found.entry.stamp))
    is_alias = found.name[0] != "." and names.upper(host_name) != found.name
    long_name = host_name.replace("\n", "?") if is_alias else ""
    return f"{padded[:8]} {padded[8:]} {size}  {moment}  {long_name}".rstrip()


COMMANDS: dict[str, Callable[[Interpreter, str], bytes]] = {
    "C:": lambda prompt, _: b"",
    "CD": _change_directory,
    "CHDIR": _change_directory,
    "CLS": _clear_screen,
    "DIR": _list_directory,
    "EXIT": _exit,
    "HELP": _help,
    "TYPE": _type,
}
