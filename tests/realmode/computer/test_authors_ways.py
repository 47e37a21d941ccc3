"""What a project's program finds, because its author's DOSBox and batch files gave it that."""

import re
from contextlib import closing
from pathlib import Path

import pytest

from realmode.cli import main
from realmode.computer.launch import Launch
from realmode.computer.settings import Settings

EXIT = "mov ax, 4C00h / int 21h"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.stdin", None)


def write(name, code, data=""):
    Path(name).parent.mkdir(exist_ok=True)
    text = f"bits 16 / org 100h / {code} / {EXIT} / {data}"
    Path(name).write_text(text.replace(" / ", "\n"), encoding="ascii")


def says(letter):
    return f"mov dl, '{letter}' / mov ah, 2 / int 21h"


@pytest.mark.parametrize("at_prompt", [False, True])
def test_the_programs_that_a_batch_file_runs_first_are_run_first(at_prompt):
    for name, letter in ("title", "#"), ("help", "%"), ("main", "&"):
        write(f"{name}.asm", says(letter))
        write(f"old/{name}.asm", says("!"))
    Path("run.bat").write_text("@echo off\ntitle\nhelp\nmain\n", encoding="ascii")
    launch = Launch.read(Path(), Settings())._replace(at_prompt=at_prompt)
    with closing(launch.start()) as computer:
        computer.run(until=computer.machine.clock.rate)
        assert re.findall("[#%&!]", "".join(computer.bios.video.text())) == [*"#%&"]
        assert computer.program.path.name == "main.asm"


def test_a_source_that_is_named_runs_alone(capsys):
    write("title.asm", says("T"))
    write("main.asm", says("M"))
    Path("run.bat").write_text("title\nmain\n", encoding="ascii")
    for named in ".", "main.asm":
        main(["--headless", named])
    assert capsys.readouterr().out.split() == ["TMM"]


@pytest.mark.parametrize(
    ("file", "text", "cycles"),
    [
        ("README.md", "3. under [CPU], set `cycles=20000`", 20_000),
        ("README.md", "Set the cycles to max first.", 10_000),
        ("README.md", "The loop takes 12 cycles 3 times.", 3000),
        ("go.bat", "cycles 8000", 8000),
    ],
)
def test_the_pace_that_an_author_asks_for_is_taken(file, text, cycles):
    write("p.asm", "nop")
    Path(file).write_text(text, encoding="ascii")
    launch = Launch.read(Path(), Settings(cycles=3000, takes_projects_pace=True))
    with closing(launch.start()) as computer:
        assert computer.settings.cycles == cycles


BLUE_SCREEN = "mov ax, 600h / mov bh, 1Eh / xor cx, cx / mov dx, 184Fh / int 10h"
PRINT = "mov ah, 9 / mov dx, lines / int 21h"


@pytest.mark.parametrize(
    ("code", "in_dos", "in_dosbox"),
    [
        ("mov ah, 1 / int 21h / mov ah, 3 / mov bh, 0 / int 10h / mov al, dh", 0, 1),
        (f"mov al, 5 / {PRINT}", ord("$"), 5),
        (f"{BLUE_SCREEN} / {PRINT} / mov ah, 8 / mov bh, 0 / int 10h / mov al, ah", 0x1E, 7),
    ],
)
def test_a_folder_at_dosboxs_pace_has_its_console(code, in_dos, in_dosbox):
    """As measured on DOSBox 0.74: Enter's echo, AL after a string, and a row that scrolls in."""
    write("p.asm", f"{code} / mov ah, 4Ch / int 21h", "lines times 25 db 10 / db '$'")
    ways = ["."], ["p.asm", "--cycles", "3000"], [".", "--cycles", "3000"]
    statuses = [main(["--headless", "--keys", "{Enter}", *each]) for each in ways]
    assert statuses == [in_dos, in_dos, in_dosbox]


@pytest.mark.parametrize(
    ("code", "kind"),
    [
        ("mov ax, 4300h / int 2Fh", "XMS"),
        ("mov ax, 3567h / int 21h", "EMS"),
        ("mov ax, 3D00h / mov dx, device / int 21h", "EMS"),
    ],
)
def test_a_search_for_memory_that_dosbox_has_is_reported(code, kind, capsys):
    write("p.asm", code, "device db 'EMMXXXX0', 0")
    for named, is_said in (".", True), ("p.asm", False):
        main(["--headless", named])
        assert (f"looks for {kind}" in capsys.readouterr().err) == is_said
