"""The terminal debugger at 80x24, driven by key presses.

python -m tests.realmode.tui.test_app makes the manual's screenshot anew.
"""

import asyncio
import os
import re
import select
import subprocess
import sys
from contextlib import asynccontextmanager
from functools import wraps
from types import SimpleNamespace

import pytest

from realmode import cli
from realmode.computer.launch import Launch
from realmode.computer.program import find
from realmode.computer.settings import Settings
from realmode.debugger import reloading
from realmode.tui.app import DebuggerApp
from tests.command import COMMAND, ROOT, environment, realmode, write_source
from tests.realmode.dap.test_adapter import WITH_A_FRAME


def in_a_loop(test):
    return wraps(test)(lambda *arguments, **named: asyncio.run(test(*arguments, **named)))


class User:
    def __init__(self, app, pilot):
        self.app, self.pilot = app, pilot

    @property
    def debugger(self):
        return self.app.debugger

    @property
    def strips(self):
        return self.app.screen._compositor.render_strips()

    @property
    def sees(self):
        return "\n".join(strip.text for strip in self.strips)

    @property
    def line(self):
        """The text of the row that is marked as the current one."""
        source = "\n".join(strip.text[:44] for strip in self.strips)
        return " ".join(re.search(r"►([^;\n]*)", source)[1].split())

    @property
    def marked(self):
        return [
            segment.text
            for strip in self.strips
            for segment in strip
            if segment.style and segment.style.bgcolor and segment.style.bgcolor.name == "#ffff55"
        ]

    async def until(self, condition):
        for _ in range(3000):
            await self.pilot.pause(0.01)
            if condition():
                return
        raise AssertionError(self.sees)

    async def press(self, *keys):
        for key in keys:
            await self.pilot.press(key)
            await self.until(lambda: not self.debugger.moving)
        await self.pilot.pause()

    async def command(self, text, key="f10"):
        await self.press(key)
        self.app.focused.insert_text_at_cursor(text)
        await self.press("enter")


@asynccontextmanager
async def debugging(path, keys="", size=(80, 24), **options):
    def start(say):
        return reloading.debug(Launch.read(find(path), Settings())._replace(keys=keys), say)

    starter, messages = SimpleNamespace(start=start, is_edited=reloading.is_edited), []
    app = DebuggerApp(start(messages.append), starter, messages, **options)
    async with app.run_test(size=size) as pilot:
        await pilot.pause()
        yield User(app, pilot)


@in_a_loop
async def test_everything_shows_and_the_keys_step_both_ways():
    async with debugging("puzzle") as user:
        for text in "Registers", "Calls", "Stack", "Variables", "Memory", "Screen", "F10-Command":
            assert text in user.sees
        assert '"ABCDFGHIJK ZOPNM"' in user.sees and "41 42 43 44" in user.sees
        assert user.line == "Inici: call MostraTauler"
        await user.press("f8", "f8", "f7")
        assert user.line == "mov Fila, 0"
        assert "PosIni:" in user.sees and "FFFC" in user.marked and "00FF" not in user.marked
        await user.press("alt+f8")
        assert user.line == "call StartClock"
        await user.press("shift+f7")
        assert user.line == "ret"
        await user.press("f7", "shift+f8")
        assert user.line == "call PosIni"
        await user.press("ctrl+f2")
        assert user.line == "Inici: call MostraTauler"


@in_a_loop
async def test_breakpoints_and_running_to_the_cursor():
    async with debugging("puzzle") as user:
        await user.press("down", "f2", "f9")
        assert (user.line, user.sees.count("●")) == ("call ActualitzaTauler", 1)
        await user.press("down", "down", "f4")
        assert user.line == "call StartClock"
        await user.press("shift+f9", "f2")
        assert (user.line, user.sees.count("●")) == ("call ActualitzaTauler", 0)


async def play_until_a_tile_moves(user):
    await user.command("watch Fitxa")
    await user.pilot.press("f9")
    await user.until(lambda: "Waiting for a key" in user.sees and "Registers" not in user.sees)
    await user.until(lambda: "QUINZE-PUZLE" in user.sees and "Space: slide" in user.sees)
    await user.pilot.press(*"kkl", "space")
    await user.until(lambda: "changed Fitxa" in user.sees and "►" in user.sees)
    assert "it takes your keys" not in user.sees


@in_a_loop
async def test_the_running_program_shows_its_screen_and_takes_the_keys():
    async with debugging("puzzle") as user:
        await play_until_a_tile_moves(user)
        assert user.line == "mov Fitxa[bx], GAP"
        assert any("ABCDFGHIJKKZ" in text for text in user.marked)
        await user.command("who Fitxa")
        assert user.line == "mov Fitxa[si], al" and '"ABCDFGHIJK ZOPNM"' in user.sees
        await user.command("delete 1")
        await user.pilot.press("f9")
        await user.until(lambda: "Waiting for a key" in user.sees)
        await user.press("ctrl+c")
        assert user.line == "int 21h"


@in_a_loop
async def test_the_screen_pane_takes_keys_while_the_program_stands_still(tmp_path):
    path = write_source(tmp_path / "p.asm", "mov ah, 0 / int 16h / mov bx, ax / nop")
    async with debugging(path) as user:
        await user.press("shift+tab", "up", "f6", "f8", "f8", "f8")
        assert "BX 4800" in user.sees


@in_a_loop
async def test_values_are_shown_changed_and_kept(tmp_path):
    path = write_source(tmp_path / "p.asm", "mov ax, count / nop", "count dw 5")
    async with debugging(path) as user:
        await user.press("colon", *"count=7", "enter")
        await user.command("ax * 2", key="ctrl+f7")
        await user.press("f8")
        assert "AX 0007" in user.sees and "ax * 2 000Eh (14)" in user.sees
        await user.command("dump 0040:0049")
        assert "0040:0049 03 50 00" in user.sees
        await user.command("cuont")
        assert "did you mean 'count'" in user.sees
        await user.press("f1")
        assert "who PLACE" in user.sees and "Esc closes" in user.sees


@in_a_loop
async def test_a_restart_takes_the_edits_and_keeps_the_breakpoints(tmp_path):
    path = write_source(tmp_path / "p.asm", "mov ax, 1 / inc bx / nop")
    async with debugging(path) as user:
        await user.command("break 5")
        write_source(path, "mov ax, nothing / inc bx / nop")
        await user.press("f9")
        assert "The source has changed" in user.sees
        await user.press("ctrl+f2")
        assert "'nothing'" in user.sees
        write_source(path, "nop / mov ax, 0FF41h / inc bx / nop")
        await user.press("escape", "ctrl+f2", "f9")
        assert user.line == "inc bx" and "has changed" not in user.sees
        await user.press("f6")
        assert re.search("AH +FF +255 +-1 +. 1111 1111", user.sees)
        assert re.search("AL +41 +65 +65 +A 0100 0001", user.sees)


@in_a_loop
async def test_the_keys_are_repeated_for_an_edited_program_and_a_hang_is_explained(tmp_path):
    path = write_source(tmp_path / "p.asm", "mov ah, 8 / int 21h / nop")
    async with debugging(path) as user:
        await user.command("keys x")
        await user.press("f9")
        write_source(path, "mov ah, 8 / int 21h / stay: cmp al, 'x' / je stay")
        await user.pilot.press("ctrl+f9")
        await user.until(lambda: user.debugger.timeline.executed > 1000)
        await user.press("f9")
        await user.until(lambda: "never ends" in user.sees)


@in_a_loop
async def test_parameters_locals_and_the_stack_have_names(tmp_path):
    (tmp_path / "p.asm").write_text(WITH_A_FRAME, encoding="utf-8")
    async with debugging(tmp_path / "p.asm") as user:
        await user.command("break 9")
        await user.press("f9")
        assert re.search(r"n +0007h", user.sees) and re.search(r"twice +000Eh", user.sees)
        for row in "000E local twice", "saved BP", "return to line 11", "0007 argument n":
            assert row in user.sees


@in_a_loop
async def test_a_wild_jump_is_shown_at_its_line(tmp_path):
    async with debugging(write_source(tmp_path / "p.asm", "mov bx, 8000h / jmp bx")) as user:
        await user.press("f9", "escape")
        assert user.line == "jmp bx"


@in_a_loop
async def test_a_fault_without_a_source(tmp_path):
    (tmp_path / "p.com").write_bytes(bytes.fromhex("31 DB F7 F3"))
    async with debugging(tmp_path / "p.com") as user:
        assert user.line == "xor bx, bx"
        await user.press("f9")
        assert "hint: " in user.sees
        await user.press("escape")
        assert user.line == "div bx" and "Error: divide error" in user.sees
        await user.press("shift+f7", "shift+f7", "pagedown", "home", "end", "f3")
        assert user.line == "xor bx, bx"


@in_a_loop
async def test_a_sources_and_a_guests_text_stays_text(tmp_path):
    code = "lea dx, text ; [red]\x1b[2J / mov ah, 9 / int 21h"
    path = write_source(tmp_path / "p.asm", code, "text db 27, '[5m[b]$'")
    async with debugging(path) as user:
        assert "[red]" in user.sees and "\x1b" not in user.sees
        await user.press("f9")
        assert "←[5m[b]" in user.sees and "ended with exit code 0" in user.sees


@in_a_loop
async def test_graphics_open_the_window_and_show_in_the_pane(tmp_path, monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    path = write_source(tmp_path / "p.asm", "mov ax, 13h / int 10h / nop")
    async with debugging(path, windowed=True) as user:
        await user.press("f8")
        assert user.app._window is None
        await user.press("f8")
        await user.until(lambda: user.app._window and "▀▀▀" in user.sees)


def test_without_a_terminal_or_with_a_mistake(tmp_path):
    result = realmode("debug", "puzzle")
    assert (result.returncode, "needs a terminal" in result.stderr) == (2, True)
    result = realmode("debug", write_source(tmp_path / "p.asm", "mov ax, nothing"))
    assert (result.returncode, "p.asm:4:" in result.stderr) == (125, True)


@pytest.mark.parametrize("flags", [["--join"], ["--given", "keys='a'"], ["--device", "robot"]])
def test_every_way_to_start_can_reload(flags, tmp_path, monkeypatch):
    path, seen = write_source(tmp_path / "p.asm", "mov bx, 1 / nop"), []

    @in_a_loop
    async def edit_and_run(app):
        async with app.run_test() as pilot:
            user = User(app, pilot)
            await user.press("down", "f2")
            write_source(path, "nop / mov bx, 2 / nop")
            os.utime(path, (1e9, 1e9))
            await user.press("ctrl+f2", "f9")
            seen.extend([user.line, user.debugger.evaluate("bx").number, user.debugger.check])

    monkeypatch.setattr(DebuggerApp, "run", edit_and_run)
    monkeypatch.setattr("realmode.cli.stdin.is_terminal", lambda: True)
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    assert cli.main(["debug", str(path), "--check", "--headless", *flags]) == 0
    assert seen == ["nop", 2, True]


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
@pytest.mark.parametrize("by_signal", [False, True])
def test_quitting_gives_the_terminal_back(by_signal):
    import termios

    ours, theirs = os.openpty()
    modes = termios.tcgetattr(theirs)
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    size = {"COLUMNS": "80", "LINES": "24", "TERM": "xterm"}
    process = subprocess.Popen([*COMMAND, "debug", "puzzle"], env=environment() | size, **streams)

    def expect(text):
        shown = b""
        while text not in shown:
            assert select.select([ours], [], [], 60)[0], shown[-2000:]
            shown += os.read(ours, 1 << 16)

    try:
        expect(b"MostraTauler")
        os.write(ours, b"\x1b[20~")  # F9
        expect(b"Waiting for a key")
        os.write(ours, b"\x1b[20~")
        expect(b"LlegirTecla")
        os.write(ours, b"\x1b[20;2~")  # Shift+F9
        expect(b"start of the program")
        process.terminate() if by_signal else os.write(ours, b"\x1bx")
        expect(b"\x1b[?1049l")  # back from the alternate screen
        assert process.wait(60) == (143 if by_signal else 0)
        assert termios.tcgetattr(theirs) == modes
    finally:
        process.kill()
        os.close(ours)
        os.close(theirs)


@in_a_loop
async def save_screenshot():
    async with debugging("puzzle") as user:
        await play_until_a_tile_moves(user)
        picture = user.app.export_screenshot(title="realmode debug puzzle")
    without_web_fonts = re.sub(r"(?s)@font-face \{.*?\}\s*", "", picture)
    (ROOT / "docs/images/debugger.svg").write_text(without_web_fonts, encoding="utf-8")


if __name__ == "__main__":
    save_screenshot()
