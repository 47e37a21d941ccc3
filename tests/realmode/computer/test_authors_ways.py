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


def test_text_below_the_screen_wraps_round_onto_it_in_mode_13h():
    """Row 150 starts 384,000 bytes on, which in 64 KB is line 176. So it is in DOSBox."""
    block = "mov ax, 13h / int 10h / mov ah, 2 / mov dx, 9600h / int 10h / mov ax, 0EDBh"
    peek = "push 0A000h / pop es / mov al, [es:176 * 320] / mov ah, 4Ch / int 21h"
    write("p.asm", f"{block} / mov bx, 5 / int 10h / {peek}")
    assert main(["--headless", "p.asm"]) == 5


def test_an_absolute_read_fails_and_leaves_the_flags_on_the_stack(capsys):
    write("p.asm", "mov bp, sp / int 25h / sbb bp, sp / xchg ax, bp / mov ah, 4Ch / int 21h")
    assert main(["--headless", "p.asm"]) == 2 - 1  # a word, less the carry
    assert "INT 25h (absolute disk read) is not supported" in capsys.readouterr().err


def test_a_picture_may_be_one_long_line():
    write("p.asm", "mov al, [picture + 19999] / mov ah, 4Ch / int 21h")
    with Path("p.asm").open("a") as source:
        source.write("\npicture: db " + "0xE1, " * 19999 + "7")
    assert main(["--headless", "p.asm"]) == 7


def test_the_masm_5_that_a_project_has_is_tried_last():
    """MASM 5.1 only warns, and makes MOV AX, CX of it."""
    code = ".model small / .386 / .stack / .code / s: mov cx, 4C09h / mov eax, cx / int 21h / end s"
    Path("p.asm").write_text(code.replace(" / ", "\n"))
    assert main(["--headless", "."]) == 125
    Path("tools").mkdir()
    Path("tools/MASM.EXE").write_bytes(b"MZ Macro Assembler Version 5.10")
    assert main(["--headless", "."]) == 9


def test_a_main_source_needs_no_start_label():
    head = ".model small / .stack"
    sources = {
        "main": f"{head} / public shared / .code / shared: mov ax, 4C03h / int 21h / end",
        "chat": f"{head} / .code / s: mov ax, 4C00h / int 21h / end s",
    }
    for name, text in sources.items():
        Path(f"{name}.asm").write_text(text.replace(" / ", "\n"))
    assert main(["--headless", "."]) == 3


def test_pieces_that_nothing_seems_to_include_are_no_rivals_of_a_scripts_disk(capsys):
    Path("src").mkdir()
    boot = "mov ax, 0E42h\nint 10h\ncli\nhlt\ntimes 510-($-$$) db 0\ndw 0AA55h"
    for name, text in ("loader", f"bits 16\n{boot}"), ("font", "db 1"), ("logo", "db 2"):
        Path(f"src/{name}.asm").write_text(text)
    Path("src/Makefile").write_text("all:\n\tnasm loader.asm -o os.img\n\tqemu -fda os.img\n")
    main(["--headless", "."])
    assert capsys.readouterr().out == "B"
