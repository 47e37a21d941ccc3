"""What a project's program finds, because its author's DOSBox and batch files gave it that."""

import re
from contextlib import closing
from pathlib import Path

import pytest

import realmode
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


@pytest.mark.parametrize(("options", "row"), [({}, 0), ({"cycles": 3000}, 1)])
def test_enter_is_echoed_as_in_dosbox_at_its_pace(options, row):
    """DOSBox 0.74 adds a line feed, and DOS does not."""
    write("p.asm", "mov ah, 1 / int 21h / mov ah, 3 / mov bh, 0 / int 10h")
    pc = realmode.load("p.asm", **options)
    pc.type("{Enter}")
    pc.run()
    assert pc.regs.dh == row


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
