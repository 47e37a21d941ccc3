"""The window's panel and buttons, clicked with SDL's stand-in driver."""

from contextlib import ExitStack, closing

import pytest

from realmode.computer import program as programs
from realmode.computer.computer import Computer
from realmode.computer.pacer import Pacer
from realmode.computer.settings import Settings
from realmode.desktop import watch
from realmode.desktop.controls import Controls
from realmode.desktop.desktop import Desktop
from realmode.messages import Message
from tests.command import write_source
from video.window.sdl import pygame

ECHO = "again: mov ah, 1 / int 21h / jmp again"


def says(letter):
    return f"mov ah, 2 / mov dl, '{letter}' / int 21h"


class User:
    def __init__(self, computer, desktop, watches):
        self.computer, self.window, self._desktop = computer, desktop.window, desktop
        self.pacer = Pacer(computer)
        self.controls = Controls(computer, desktop, self.pacer, watches)
        self.wait()

    def wait(self):
        for _ in range(4):
            self.controls.serve()
            self.computer.run(self.computer.machine.clock.now + 200_000)
            self._desktop.draw()

    def click(self, position):
        for kind in pygame.MOUSEBUTTONDOWN, pygame.MOUSEBUTTONUP:
            pygame.event.post(pygame.event.Event(kind, pos=position, button=pygame.BUTTON_LEFT))
        self.wait()

    def press(self, label):
        self.click(self.buttons[label].center)

    @property
    def buttons(self):
        return {button.label: rect for button, rect in self.window.bar.keys}

    @property
    def screen(self):
        return "\n".join(self.computer.bios.video.text())

    @property
    def sheet(self):
        return self.window.panel and self.window.panel.sheet


@pytest.fixture
def start(tmp_path, monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setattr(watch, "_SECONDS_APART", 0)
    monkeypatch.chdir(tmp_path)

    def start(code=None, watches=False, tail="", project=None):
        settings = Settings(tmp_path, build=programs.BuildOptions(project=project))
        computer = stack.enter_context(closing(Computer(settings)))
        if code is None:
            computer.prompt.choices = sorted(project.glob("*.asm")) if project else ()
            computer.prompt.open("PUZZLE")
        else:
            path = write_source(tmp_path / "p.asm", code)
            computer.prompt.begin_with([programs.Program(path, b"", False, None)], tail)
        return User(computer, stack.enter_context(closing(Desktop(computer, mute=True))), watches)

    with ExitStack() as stack:
        yield start


def test_errors_stand_in_a_panel_that_scrolls_and_closes(start):
    user = start(" / ".join(f"mov ax, missing{number}" for number in range(30)))
    panel, whole = user.window.panel, user.window.picture.rect
    assert panel.sheet.title == "30 errors"
    assert "missing0" in panel.sheet.lines[panel.first_row].text
    assert not panel.rect.colliderect(whole)
    assert "missing0" in user.screen
    assert f"and {30 - user.screen.count('error:')} more errors" in user.screen
    pygame.event.post(pygame.event.Event(pygame.MOUSEWHEEL, y=-2))
    user.wait()
    assert panel.first_row == 6
    user.click(panel.controls()["▲"].center)
    assert panel.first_row < 6
    user.click(panel.controls()["x"].center)
    assert user.sheet is None
    assert user.window.picture.rect.height > whole.height
    user.press("Run again")
    assert user.sheet.title == "30 errors"


def test_a_hint_is_in_the_panel_and_not_on_the_screen(start):
    user = start(ECHO)
    before = user.screen
    user.computer.say(Message("hint", "look here", "p.asm:4"))
    user.wait()
    assert (user.sheet.title, user.screen) == ("1 hint", before)


def test_the_bar_fits_the_program(start):
    user = start()
    for _ in range(2):  # a double click
        position = user.buttons["PUZZLE ↵"].center
        for kind in pygame.MOUSEBUTTONDOWN, pygame.MOUSEBUTTONUP:
            pygame.event.post(pygame.event.Event(kind, pos=position, button=pygame.BUTTON_LEFT))
    for _ in range(3):
        user.wait()
    assert {"i ↑", "j ←", "k ↓", "l →", "Space", "q"} < user.buttons.keys()
    assert "PUZZLE ↵" not in user.buttons
    assert user.computer.host.typist.idle
    assert user.computer.title == "puzzle.asm"


def test_a_source_can_ask_for_a_button_for_any_key(start):
    user = start(f"{ECHO} / ; realmode keys: + ? W \\ İ")
    for label in "+?W\\":
        user.press(label)
    assert user.computer.output.text.endswith("+?W\\")
    assert [button.key[0] for button, _ in user.window.bar.keys[:4]] == [0x0D, 0x35, 0x11, 0x2B]


def test_a_key_can_say_what_it_does(start):
    user = start(f"{ECHO} / ; realmode keys: w=up ==More =")
    for label in ("w ↑", "= More", "="):
        user.press(label)
    assert user.computer.output.text.endswith("w==")


@pytest.mark.parametrize(
    ("source", "place"),
    [
        (None, "puzzle.asm:"),
        ("include emu8086.inc / org 100h / putc ax", "emu8086.inc:"),
    ],
)
def test_no_message_shows_where_realmode_is_installed(start, source, place):
    user = start(source) if source else start()
    if not source:
        user.press("PUZZLE ↵")
        user.wait()
    user.press("Break")
    assert f"\n{place}" in user.screen


def test_no_button_types_a_command_into_a_program(start):
    user = start(ECHO)
    assert all(user.window.bar.rect.contains(rect) for rect in user.buttons.values())
    user.press("Run again")
    user.press("Screenshot")
    user.press("Speed 1×")
    assert user.computer.output.text.rpartition("P.ASM")[2].strip() == ""
    assert (user.computer.prompt.builds, user.pacer.speed) == (2, 2)


def test_run_again_keeps_the_arguments(start):
    user = start("mov ah, 2 / mov dl, ds:[82h] / int 21h", tail="#")
    user.press("Run again")
    assert [row.strip() for row in user.screen.splitlines()].count("#") == 2


def test_break_ends_a_pause(start):
    user = start(ECHO)
    user.press("Pause")
    assert user.controls.paused
    user.press("Break")
    assert not user.controls.paused
    assert "stopped by Ctrl+Break" in user.screen


def test_a_screenshot_replaces_no_file(start, tmp_path):
    (tmp_path / "p-1.png").write_bytes(b"mine")
    user = start(ECHO)
    user.press("Screenshot")
    assert (tmp_path / "p-1.png").read_bytes() == b"mine"
    assert (tmp_path / "p-2.png").read_bytes().startswith(b"\x89PNG")
    assert "p-2.png" in user.sheet.title


def test_open_goes_through_folders(start, tmp_path):
    (tmp_path / "lab").mkdir()
    write_source(tmp_path / "lab" / "q.asm", says("%"))
    user = start(ECHO)
    user.press("Open")
    for name in "lab/", "q.asm":
        panel, wanted = user.window.panel, [line.text for line in user.sheet.lines].index(name)
        places = ((50, y) for y in range(panel.rect.top, panel.rect.bottom))
        user.click(next(place for place in places if panel.line_at(place) == wanted))
    assert "%" in user.screen
    assert user.sheet is None


def test_a_folders_programs_are_offered(start, tmp_path):
    for name, letter in ("a", "$"), ("b", "%"):
        write_source(tmp_path / f"{name}.asm", says(letter))
    user = start(project=tmp_path)
    assert [line.text for line in user.sheet.lines] == ["a.asm", "b.asm"]
    panel = user.window.panel
    places = ((50, y) for y in range(panel.rect.top, panel.rect.bottom))
    user.click(next(place for place in places if panel.line_at(place) == 1))
    assert "%" in user.screen


@pytest.mark.parametrize("watches", [False, True])
@pytest.mark.parametrize("code", [says("$"), "mov ax, bl"])
def test_a_saved_source_is_offered_or_run(start, tmp_path, code, watches):
    user = start(code, watches)
    write_source(tmp_path / "p.asm", f"nop / {says('%')}")
    user.wait()
    if not watches:
        assert "%" not in user.screen
        assert "p.asm was saved" in user.sheet.title
        user.press("Run again")
    assert "%" in user.screen
    assert user.sheet is None
