"""The `realmode` command in a real window, with real keys and clicks, judged by its pixels."""

import signal

import numpy as np
import pytest

from tests.assembled import assembled
from tests.xvfb import Screen, eventually, virtual_display

PRINT_HEX = """
hex: mov cx, 4
.digit: rol bx, 4 / mov al, bl / and al, 15 / cmp al, 10 / sbb al, 69h / das
    mov ah, 0Eh / int 10h / loop .digit
    mov al, ' ' / int 10h / ret
"""
READY = "mov ah, 9 / mov dx, ready / int 21h / jmp start / ready: db 'ready $' / start:\n"
SHOW_KEYS = READY + "mov ah, 10h / int 16h / mov bx, ax / call hex / jmp start" + PRINT_HEX
SHOW_SCAN_CODES = f"""
    mov ax, 2509h / mov dx, irq / int 21h / {READY} hlt / jmp start
irq: in al, 60h / movzx bx, al / call hex / mov al, 20h / out 20h, al / iret
{PRINT_HEX}"""
WHITE_WITH_A_RED_DOT_PER_CLICK = """
    mov ax, 13h / int 10h / push 0A000h / pop es
    xor di, di / mov cx, 64000 / mov al, 15 / rep stosb
    xor ax, ax / int 33h
again: mov ax, 3 / int 33h / test bx, bx / jz again
    shr cx, 1 / imul di, dx, 320 / add di, cx / mov byte [es:di], 4 / jmp again
"""
WHITE, RED = (255, 255, 255), (170, 0, 0)
BAR = "j", "i", "k", "l", "Space", "q", "F3", "Enter", "Open", "Run again", "Break"


@pytest.fixture(scope="module")
def display():
    with virtual_display() as display:
        yield display


@pytest.fixture
def run(display, tmp_path):
    def run(source, *options, **env):
        (tmp_path / "probe.com").write_bytes(assembled(source))
        return display.realmode("probe.com", *options, cwd=tmp_path, **env)

    return run


def press(window, *labels):
    keys = dict(zip(BAR, Screen(window).keys(), strict=True))
    for label in labels:
        window.click(*keys[label])


def test_the_game_is_won_from_the_keyboard(display, tmp_path):
    with display.realmode(cwd=tmp_path) as window:
        window.shows("C:\\>PUZZLE")
        assert window.title == "realmode"
        assert b"CARDINAL" in display.run("xprop", "-id", window.id, "_NET_WM_ICON")
        window.key("Return")
        window.shows("Moviments", "99")
        assert window.title == "puzzle.asm - realmode"
        display.xdotool("type", "kkkll l i j k l ")
        board = "".join(filter(str.isalpha, window.shows("93", "C:\\>")))
        assert "ABCDFGHIJKMNOPZ" in board
        display.xdotool("type", "exit\r")
        assert window.finish() == (0, "", "")


def test_the_game_is_played_with_the_keys_on_the_bar(display, tmp_path):
    with display.realmode(cwd=tmp_path) as window:
        window.shows("C:\\>PUZZLE")
        window.click(*Screen(window).keys()[0])
        window.shows("Moviments")
        eventually(lambda: len(Screen(window).keys()) == len(BAR), "the game's own keys")
        press(window, "k", "k", "k", "i", "l", "l", "j", "Space", "q")
        window.shows("98", "C:\\>")
        press(window, "F3")
        window.shows("C:\\>PUZZLE")
        press(window, "Enter")
        eventually(lambda: "C:\\>" not in window.shows("Moviments"), "a new game")
        press(window, "Break")
        window.shows("stopped by Ctrl+Break")


@pytest.mark.parametrize(
    ("layout", "keys", "words"),
    [
        ("us", "a A ctrl+z alt+x Up F1 Escape", "1E61 1E41 2C1A 2D00 48E0 3B00 011B"),
        ("es", "ntilde dead_acute e at dead_diaeresis u", "27A4 1282 0340 1681"),
        ("fr", "a eacute ctrl+z", "1061 0382 111A"),
    ],
)
def test_keys_follow_the_layout(display, run, layout, keys, words):
    display.run("setxkbmap", layout)
    try:
        with run(SHOW_KEYS) as window:
            window.shows("ready")
            window.key(*keys.split())
            window.shows(f"ready {words}")
    finally:
        display.run("setxkbmap", "us")


def test_held_keys_repeat(display, run):
    with run(SHOW_KEYS) as window:
        window.shows("ready")
        for key, word in ("x", "2D78 "), ("Left", "4BE0 "):
            display.xdotool("keydown", key)
            try:
                window.shows(word * 4)
            finally:
                display.xdotool("keyup", key)


def test_a_hooked_keyboard_gets_make_and_break_codes_and_no_key_sticks(display, run):
    with run(SHOW_SCAN_CODES) as window:
        window.shows("ready")
        window.key("w", "Right")
        display.xdotool("keydown", "Shift_L")
        try:
            window.shows("ready 0011 0091 00E0 004D 00E0 00CD 002A")
            with run(SHOW_KEYS) as other:  # takes the keyboard
                display.xdotool("windowmove", other.id, 0, 600)
                window.shows("002A 00AA")
        finally:
            display.xdotool("keyup", "Shift_L")


@pytest.mark.parametrize("keys", ["ctrl+Pause", "ctrl+shift+c"])
def test_break_stops_a_program_that_listens_to_nothing(run, keys):
    with run(READY + "cli / jmp start", "--no-hints") as window:
        window.shows("ready")
        window.key(keys)
        window.shows("stopped by Ctrl+Break")
        window.key("h", "i")
        window.shows("C:\\>hi")


def white_area(window):
    rows, columns = np.nonzero((window.pixels() == WHITE).all(axis=2))
    return len(rows) and (np.ptp(columns) + 1, np.ptp(rows) + 1)


def red_dots(window):
    rows, columns = np.nonzero((Screen(window).frame(320, 200) == RED).all(axis=2))
    return list(zip(columns, rows, strict=True))


def test_any_size_shows_4_by_3_and_clicks_land_on_their_pixel(run):
    with run(WHITE_WITH_A_RED_DOT_PER_CLICK) as window:
        dots = []

        def check(area, dot):
            eventually(lambda: white_area(window) == area, f"a picture of {area}")
            window.click(*Screen(window).place(*dot, (320, 200)))
            dots.append(dot)
            eventually(lambda: red_dots(window) == dots, f"a dot at {dot}")

        check((960, 720), (7, 5))
        window.resize(2, 1)
        window.resize(1100, 673)
        check((800, 600), (300, 50))
        window.resize(640, 800)
        check((640, 480), (160, 100))
        window.key("alt+Return")
        eventually(lambda: window.size == (1280, 1024), "the full screen")
        check((1256, 942), (20, 150))
        window.key("alt+Return")
        eventually(lambda: window.size == (640, 800), "the old size")
        check((640, 480), (319, 199))


@pytest.mark.parametrize(
    ("hide", "reveal"), [("windowminimize", "windowactivate"), ("windowunmap", "windowmap")]
)
def test_time_stands_still_out_of_sight(display, run, hide, reveal):
    """A second window, started later with a longer limit, ends while the hidden one waits."""
    with run(SHOW_KEYS, "--limit", 3) as hidden:
        name = hidden.id
        display.xdotool(hide, name)
        with run(SHOW_KEYS, "--limit", 3.5) as seen:
            assert seen.finish()[0] == 124
        assert hidden.process.poll() is None
        display.xdotool(reveal, name)
        hidden.shows("ready")
        assert hidden.finish()[0] == 124


def test_closing_the_window_ends_a_busy_program_quietly(run):
    with run(READY + "jmp start") as window:
        window.shows("ready")
        window.key("alt+F4")
        assert window.finish() == (0, "", "")


def test_sigterm_ends_the_run(run):
    with run(READY + "jmp start") as window:
        window.shows("ready")
        window.process.terminate()
        assert window.finish() == (128 + signal.SIGTERM, "", "")


def test_a_halted_boot_sector_stays_on_the_screen(display, tmp_path):
    sector = "mov ax, 0E21h / int 10h / cli / hlt / times 510-($-$$) db 0 / dw 0AA55h"
    (tmp_path / "boot.img").write_bytes(assembled(sector, 0x7C00))
    with display.realmode("boot.img", cwd=tmp_path) as window:
        window.shows("!")
        window.key("alt+F4")
        assert window.finish()[0] == 0


def test_a_source_with_errors_opens_the_window_and_can_be_mended(display, tmp_path):
    source = tmp_path / "p.asm"
    source.write_text("[org 100h]\nmov ax, bl\nret\n")
    with display.realmode("p.asm", cwd=tmp_path) as window:
        window.key("alt+F4")
        status, _, stderr = window.finish()
        assert (status, stderr.count("p.asm:2:")) == (125, 1)
    with display.realmode("p.asm", cwd=tmp_path) as window:
        source.write_text("[org 100h]\nmov ah, 2\nmov dl, '!'\nint 21h\nmov ax, 4C07h\nint 21h\n")
        window.key("F3", "Return")
        window.shows("!\n")
        window.key("alt+F4")
        assert window.finish()[0] == 7
