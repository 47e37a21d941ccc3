import os
import signal
import subprocess

import pytest

from asm.x86.keystone import LIBRARY_NAMES, loads
from realmode import __version__
from tests.command import COMMAND, environment, realmode, write_source
from video import png

HELLO = "mov ah, 9 / mov dx, offset text / int 21h", "text db 'Hola, ╔═╗ é', 27, 13, 10, '$'"
ECHO = "again: mov ah, 8 / int 21h / mov dl, al / mov ah, 2 / int 21h / jmp again"
posix = pytest.mark.skipif(os.name != "posix", reason="needs signals, pipes or a terminal")


def test_output_is_utf8_and_an_escape_is_its_glyph(tmp_path):
    result = realmode("run", "--headless", write_source(tmp_path / "p.asm", *HELLO))
    assert (result.returncode, result.stdout, result.stderr) == (0, "Hola, ╔═╗ é←\n", "")


def test_without_a_display_it_says_so_and_runs(tmp_path):
    result = realmode(write_source(tmp_path / "p.asm", *HELLO))
    assert result.stdout.startswith("Hola")
    assert "no display" in result.stderr


def test_arguments_and_the_exit_code():
    result = realmode("fifteen", "--headless", "--", "12")
    assert (result.returncode, result.stdout[:6]) == (1, "Usage:")


def test_a_file_wins_over_a_bundled_program_in_any_letter_case(tmp_path):
    write_source(tmp_path / "PUZZLE.ASM", *HELLO)
    assert realmode("--headless", "puzzle.asm", cwd=tmp_path).stdout.startswith("Hola")


def test_stdin_is_typed_after_the_keys_and_then_the_program_starves(tmp_path):
    source = write_source(tmp_path / "p.asm", ECHO)
    result = realmode("--headless", source, "--keys", "ab", stdin="c{é")
    assert (result.returncode, result.stdout) == (124, "abc{é")
    assert "p.asm:5: waits for a key that will never come" in result.stderr


def test_with_a_limit_a_timer_handler_runs_on():
    result = realmode("--headless", "puzzle", "--limit", "10", "--screen")
    assert result.returncode == 124
    assert "Segons:  9" in result.stdout


def test_screen_dump_and_screenshot_work_after_a_fault(tmp_path):
    code = HELLO[0] + " / mov n, 300 / mov bl, 0 / div bl"
    source = write_source(tmp_path / "p.asm", code, HELLO[1] + " / n dw 0")
    result = realmode(
        "--headless", source, "--screen", "--dump", "--screenshot", tmp_path / "s.png"
    )
    assert result.returncode == 126
    assert "p.asm:9: error: divide error" in result.stderr
    assert result.stdout.startswith("Hola, ╔═╗ é←\nAX=09")
    assert "n word = 012Ch (300)" in " ".join(result.stdout.split())
    assert png.decode((tmp_path / "s.png").read_bytes()).shape == (400, 640, 3)


def test_the_prompt_replays_the_game_from_its_start(tmp_path):
    keys = "{Enter}kkl q{F3}{Enter}kkkll l i j k l exit{Enter}"
    result = realmode("--headless", "--keys", keys, "--screen", cwd=tmp_path)
    assert result.returncode == 0
    assert "Moviments: 93" in result.stdout


def test_the_prompt_survives_an_error_a_fault_and_ctrl_break(tmp_path):
    write_source(tmp_path / "typo.asm", "mov al, 300")
    write_source(tmp_path / "fault.asm", "mov bl, 0 / div bl")
    write_source(tmp_path / "stuck.asm", "mov al, 0FFh / out 21h, al / cli / jmp $")
    write_source(tmp_path / "hello.asm", *HELLO)
    keys = "{Esc}typo\nfault\nstuck\n{Ctrl+Break}hello\nexit\n"
    result = realmode("--headless", "--keys", keys, "--screen", cwd=tmp_path)
    for shown in "typo.asm:4:", "fault.asm:5: error: divide", "stuck.asm:7: stopped by Ctrl+Break":
        assert shown in result.stdout
        assert shown in result.stderr
    assert "Hola" in result.stdout


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["absent.asm"], 125, "absent.asm"),
        (["absent.com"], 125, "absent.com"),
        (["empty.asm"], 125, "empty"),
        (["empty.com"], 125, "empty"),
        (["binary.asm"], 125, "binary"),
        (["folder.asm"], 125, "folder"),
        (["folder.com"], 125, "folder"),
        (["large.com"], 125, "65,280"),
        (["huge.exe"], 125, "4 MiB"),
        (["puzzle", "--keys", "{Entre}"], 2, "Entre"),
        (["puzzle", "--limit", "nan"], 2, "--limit"),
        (["puzzle", "--speed", "0"], 2, "speed"),
        (["puzzle", "--date", "1970-01-01"], 2, "1980"),
        (["puzzle", "--drive", "nowhere"], 2, "nowhere"),
        (["puzzle", "--screenshot", "nowhere/s.png"], 2, "nowhere"),
        (["fifteen", "3"], 2, "after --"),
    ],
)
def test_bad_input_gets_one_line(tmp_path, arguments, status, message):
    sizes = {"empty.asm": 0, "empty.com": 0, "large.com": 65281, "huge.exe": (4 << 20) + 1}
    for name, size in sizes.items():
        (tmp_path / name).write_bytes(bytes(size))
    (tmp_path / "binary.asm").write_bytes(bytes(range(256)))
    (tmp_path / "folder.asm").mkdir()
    (tmp_path / "folder.com").mkdir()
    result = realmode("--headless", *arguments, cwd=tmp_path)
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (status, "", 1)
    assert message in result.stderr


def test_what_would_abort_the_engine_is_a_fault(tmp_path):
    source = write_source(tmp_path / "p.asm", "jmp next / next: db 0F0h, 0Fh, 0A3h, 0C1h")
    result = realmode("--headless", source)
    assert result.returncode == 126
    assert "p.asm:5: error: invalid opcode" in result.stderr


@pytest.mark.parametrize("files", [["__init__.py"], ["__init__.py", *LIBRARY_NAMES]])
def test_with_a_keystone_that_does_not_load_its_recorded_answers_serve(
    tmp_path, monkeypatch, files
):
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    (tmp_path / "keystone").mkdir()
    for name in files:
        (tmp_path / "keystone" / name).touch()
    assert "recorded answers" in realmode("--version", cwd=tmp_path).stdout
    game = realmode("--headless", "puzzle", "--keys", "kkkll l i j k l ", "--screen", cwd=tmp_path)
    assert "You win" in game.stdout


def test_the_version_names_the_encoder():
    first, second, _ = realmode("--version").stdout.splitlines()
    assert first == f"realmode {__version__}"
    assert (second == "encoder: Keystone") == loads()


def test_build_writes_an_image_and_a_failed_build_leaves_it(tmp_path):
    write_source(tmp_path / "p.asm", "mov bx, N")
    assert realmode("build", "p.asm", "-DN=7", "--listing", "p.lst", cwd=tmp_path).returncode == 0
    assert "mov bx, N" in (tmp_path / "p.lst").read_text()
    assert realmode("build", "p.asm", cwd=tmp_path).returncode == 125
    assert (tmp_path / "p.com").read_bytes() == bytes.fromhex("BB0700 B8004C CD21")


def test_build_refuses_to_overwrite_its_source(tmp_path):
    before = write_source(tmp_path / "p.asm", "nop").read_text()
    assert realmode("build", "p.asm", "-o", "p.asm", cwd=tmp_path).returncode == 2
    assert (tmp_path / "p.asm").read_text() == before


def started(tmp_path, code, **streams):
    source = write_source(tmp_path / "p.asm", f"{HELLO[0]} / {code}", HELLO[1])
    command = [*COMMAND, "--headless", str(source), "--limit", "99999", "--dump"]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    process = subprocess.Popen(command, env=environment(), **pipes | streams)
    assert process.stdout.readline().startswith(b"Hola")
    return process


@posix
@pytest.mark.parametrize("code", ["jmp $", ECHO])
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_the_run_with_its_reports(tmp_path, code, number):
    with started(tmp_path, code) as process:
        process.send_signal(number)
        assert process.wait(30) == 128 + number
        assert b"AX=" in process.stdout.read()
        assert b"Traceback" not in process.stderr.read()


@posix
def test_a_terminal_gives_single_keys_and_is_restored(tmp_path):
    import termios

    keyboard, terminal = os.openpty()
    before = termios.tcgetattr(terminal)
    with started(tmp_path, ECHO, stdin=terminal) as process:
        os.write(keyboard, b"x")
        assert process.stdout.read(1) == b"x"
        assert termios.tcgetattr(terminal) != before
        process.terminate()
        process.wait(30)
    assert termios.tcgetattr(terminal) == before
    os.close(keyboard)
    os.close(terminal)
