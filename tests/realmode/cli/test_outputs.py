"""No command writes over what the user would miss."""

import multiprocessing
import os
import re
from contextlib import closing

import pytest

import realmode
from realmode.cli import main
from realmode.cli.joined import Link
from realmode.computer.launch import Launch
from realmode.computer.settings import Settings
from realmode.errors import UsageError
from tests import command

FILES = {
    "a.asm": "[org 100h]\n%include 'its.txt'\nincbin 'level.dat'\n",
    "its.txt": "cld\nstc\nret\n",
    "level.dat": "\x01\x02",
    "b.asm": "[org 100h]\nret\n",
    "OTHER.INC": "; nothing yet\n",
    "macros.lib": "; helpers\r\nsay macro text\r\n  mov dx, offset text\r\n  endm\r\n",
    "s.toml": "version = 1\n[[case]]\nname = 'it'\nexpect.exit_code = 0\n",
}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.stdin", None)
    for name, text in FILES.items():
        (tmp_path / name).write_bytes(text.encode())
    main(["--headless", "b.asm", "--record", "r.jsonl"])
    main(["build", "b.asm"])
    return tmp_path


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize(
    "words",
    [
        "grade s.toml --csv a.asm b.asm",
        "grade s.toml b.asm --junit s.toml",
        "grade s.toml b.com --csv b.com",
        "grade s.toml b.asm --csv m --junit m",
        "build --listing a.asm b.asm",
        "build b.asm -o a.asm",
        "build a.asm -o its.txt",
        "build a.asm -o level.dat",
        "build b.asm -o OTHER.INC",
        "build b.asm --listing macros.lib",
        "build b.asm -o x --listing ./x",
        "--headless b.asm --screenshot a.asm",
        "--headless b.com --record b.com",
        "--headless b.asm --trace t --record t",
        "--headless --replay r.jsonl --trace r.jsonl",
    ],
)
def test_a_path_that_would_lose_something_is_refused(folder, capsys, words):
    before = contents(folder)
    capsys.readouterr()
    assert main(words.split()) == 2
    assert contents(folder) == before
    assert re.search("would be overwritten|two outputs", capsys.readouterr().err)


def test_a_hard_link_is_the_same_file(folder):
    os.link("b.com", "twin.png")
    assert main(["--headless", "b.com", "--screenshot", "twin.png"]) == 2


@pytest.mark.parametrize("option", ["--trace", "--record", "--screenshot"])
@pytest.mark.parametrize("path", ["nowhere/x", "."])
def test_an_unwritable_path_is_refused_before_the_run(folder, capsys, option, path):
    capsys.readouterr()
    assert main(["--headless", "puzzle", "--keys", "q", option, path]) == 2
    printed = capsys.readouterr()
    assert printed.out == ""
    assert "cannot write the file" in printed.err


def test_our_own_outputs_can_be_written_again(folder):
    for _ in range(2):
        assert main(["build", "puzzle", "-o", "p.com", "--listing", "p.lst"]) == 0
        assert main(["--headless", "b.asm", "--trace", "t", "--screenshot", "s.png"]) == 0
        assert main(["grade", "s.toml", "b.asm", "--csv", "m.csv", "--junit", "m.xml"]) == 0


def test_the_api_spares_sources_too(folder):
    before, pc = contents(folder), realmode.load("b.asm")
    for save in pc.trace, pc.screen.save, pc.snapshot().save, pc.trace().save:
        with pytest.raises(realmode.UsageError, match="assembly source"):
            save("a.asm")
    assert contents(folder) == before


@pytest.mark.parametrize(
    ("words", "problem"),
    [
        ("b.asm --join user.asm --audio data", "data is read"),
        ("user.asm --join b.asm --audio data", "data is read"),
        ("b.asm --join --trace t.jsonl --record t-2.jsonl", "named for two outputs"),
    ],
)
def test_neither_of_two_pcs_replaces_a_file_of_the_other(folder, words, problem):
    (folder / "user.asm").write_text('org 100h\nret\nincbin "data"', encoding="ascii")
    (folder / "data").write_bytes(b"\1")
    before = contents(folder)
    result = command.realmode("--headless", *words.split(), cwd=folder)
    assert (result.returncode, problem in result.stderr, contents(folder)) == (2, True, before)


@pytest.mark.parametrize(
    "words",
    [
        "a.com --join b.com --audio b.com",
        "a-2.com --join b.com --screenshot a.com",
        "b.com --then a.com --audio a.com",
    ],
)
def test_every_program_of_a_run_is_safe_from_its_outputs(tmp_path, words):
    programs = [tmp_path / name for name in ("a.com", "a-2.com", "b.com")]
    for path in programs:
        path.write_bytes(b"\xc3")
    result = command.realmode("--headless", *words.split(), cwd=tmp_path)
    assert (result.returncode, "is read by this command" in result.stderr) == (2, True)
    assert [path.read_bytes() for path in programs] == [b"\xc3"] * 3


def test_the_second_pc_does_not_start_without_the_first(folder):
    near, far = multiprocessing.Pipe()
    near.close()
    with (
        closing(Link(far, 1, lambda: None)) as link,
        closing(Launch.read(folder / "b.asm", Settings()).start()) as computer,
        pytest.raises(UsageError, match="did not start"),
    ):
        link.plugged_into(computer, in_step=True).__enter__()
