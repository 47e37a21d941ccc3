"""DOSBox's pace: what things cost, who chooses it, and that skipping a wait changes nothing."""

import json
import random
from contextlib import closing
from pathlib import Path

import pytest

import realmode
from emu.engine import idling
from realmode.cli import main
from realmode.computer.launch import Launch
from realmode.computer.settings import Settings
from realmode.debugger import reloading
from realmode.history import snapshot

OPEN = "mov ax, 3D00h / mov dx, name / int 21h / mov bx, ax"
STRING = "mov ax, 1300h / xor dx, dx / mov cx, 20 / push bp / mov bp, text / int 10h / pop bp"
CLOSE = "mov ah, 3Eh / int 21h"
# The mode, a loop's body, and its time in DOSBox 0.74 at 3000 cycles, with the body's instructions.
MEASURED = [
    (0x13, "mov ax, 0C04h / mov dx, 50 / int 10h", 5),
    (0x12, "mov ax, 0C04h / mov dx, 50 / int 10h", 25),
    (0x13, "mov ax, 0941h / mov cx, 1 / int 10h", 5),
    (0x03, "mov ax, 0E41h / int 10h", 12),
    (0x03, "mov ah, 2 / xor dx, dx / int 10h", 13),
    (0x03, "mov ah, 2 / mov dl, 65 / int 21h", 14),
    (0x03, "mov ah, 9 / mov dx, text / int 21h", 157),
    (0x03, STRING, 182),
    (0x12, STRING, 1948),
    (0x0D, "mov ax, 0941h / mov cx, 1 / int 10h", 900),
    (0x12, "mov ax, 0941h / mov cx, 10 / int 10h", 2158),
    (0x10, "mov ax, 0E41h / int 10h", 1384),
    (0x12, "mov ah, 2 / mov dl, 65 / int 21h", 1317),
    (0x12, "mov ah, 9 / mov dx, text / int 21h", 2098),
    (0x12, "mov ah, 0Dh / xor bx, bx / mov cx, 5 / mov dx, cx / int 10h", 23),
    (0x03, "mov ah, 1 / int 16h", 5),
    (0x03, "mov ah, 0 / int 1Ah", 5),
    (0x03, "mov ax, 3 / int 33h", 5),
    (0x03, "mov ah, 2Ch / int 21h", 328),
    (0x03, "mov ah, 0Bh / int 21h", 328),
    (0x03, "mov ah, 6 / mov dl, 255 / int 21h", 329),
    (0x13, "mov dx, 3C9h / out dx, al", 4),
    (0x12, "mov dx, 3CEh / mov ax, 0FF08h / out dx, ax", 5),
    (0x03, "mov ah, 86h / xor cx, cx / mov dx, 16 / int 15h", 2966),
    (0x03, "mov ah, 86h / xor cx, cx / mov dx, 1000 / int 15h", 5932),
    (0x03, "mov ah, 86h / xor cx, cx / mov dx, 5000 / int 15h", 17301),
    (0x03, f"{OPEN} / mov ah, 3Fh / mov cx, 320 / mov dx, 2000h / int 21h / {CLOSE}", 929),
]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.stdin", None)
    write("jmp $")


def write(code):
    Path("p.asm").write_text(f"[org 100h] / {code}".replace(" / ", "\n"), encoding="ascii")


def started(keys="", **settings):
    launch = Launch.read(Path("p.asm"), Settings(**settings))
    computer = launch._replace(keys=keys, is_attended=True).start()
    computer.output.pass_on(lambda text: None)
    return closing(computer)


@pytest.mark.parametrize(("mode", "body", "in_dosbox"), MEASURED)
def test_a_loop_takes_as_long_as_in_dosbox(mode, body, in_dosbox):
    write(
        f"""mov ax, {mode} / int 10h / xor bx, bx / rdtsc / mov edi, eax / mov bp, 200
        again: {body} / dec bp / jnz again
        rdtsc / sub eax, edi / mov esi, eax / hlt
        name: db 'P.ASM', 0 / text: db 'twenty letters here!$' ; {"so that it is long " * 20}"""
    )
    with started(cycles=3000) as computer:
        assert computer.run().reason == "halt"
        assert computer.machine.regs.esi / 200 - 2 == pytest.approx(in_dosbox, rel=0.15)


QUESTIONS = [
    *("mov ah, 1 / int 16h", "mov ah, 12h / int 16h", "mov ah, 0 / int 1Ah", "in al, 60h"),
    *("mov ah, 2Ch / int 21h", "mov ah, 0Bh / int 21h", "mov ah, 6 / mov dl, 255 / int 21h"),
    *("mov ax, 3 / int 33h", "mov ax, 1 / int 33h", "mov ax, 5 / xor bx, bx / int 33h"),
    *("mov ax, 11 / int 33h", "mov ax, 1680h / int 2Fh"),
]
WORK = [
    *("inc si", "add di, ax", "add di, bx", "add di, cx", "xor di, dx", "or [8000h], ax", "nop"),
    *("mov ax, 2 / int 33h", "in ax, 60h / or di, ax", "mov ax, 0E0Dh / int 10h"),
    *("mov ah, 2 / int 1Ah", "mov ax, 0C81h / xor cx, cx / xor dx, dx / int 10h"),
    "test cx, cx / jnz $+3 / inc si / xor cx, cx",
    "mov ah, 1 / int 16h / jz $+6 / mov ah, 0 / int 16h",
]
EAGER = {"_BEFORE_THE_FIRST_SEARCH": 0, "_WORK_PER_SEARCH": 0, "_WORK_PER_SEARCH_WITH_POLLS": 0}


@pytest.mark.parametrize("seed", range(25))
def test_skipping_a_loop_that_asks_changes_nothing(seed, monkeypatch):
    noise = random.Random(seed)
    body = noise.sample(QUESTIONS, noise.randint(1, 2)) + noise.sample(WORK, noise.randrange(2))
    noise.shuffle(body)
    write(f"mov ax, 12h / int 10h / xor ax, ax / int 33h / again: {' / '.join(body)} / jmp again")
    cycles, step = noise.choice([0, 200, 200, 200]), noise.randrange(2000, 30_000)
    for name, value in EAGER.items():
        monkeypatch.setattr(idling, name, value)
    results = []
    for is_on in True, False:
        if not is_on:
            monkeypatch.setattr(idling.IdleLoops, "is_worth_a_look", False)
        with started("{Mouse 9,9}{Click}a", cycles=cycles) as computer:
            clock = computer.machine.clock
            for until in range(step, clock.units(0.5), step * (1 if cycles else 15)):
                computer.run(until)
            results.append((computer.machine.save(), computer.output.total))
    assert results[0] == results[1]


@pytest.mark.parametrize("question", QUESTIONS)
def test_a_loop_that_only_asks_is_hardly_run(question, monkeypatch):
    for name, value in EAGER.items():
        monkeypatch.setattr(idling, name, value)
    write(f"again: {question} / jmp again")
    with started(cycles=3000) as computer:
        computer.run(3_000_000)
        assert 0 < computer.machine.clock.asking < 3_000_000 / 4


def test_a_listener_hears_every_call():
    write("again: mov ah, 1 / int 16h / jmp again")
    with started(cycles=3000) as computer:
        heard = []
        computer.machine.interrupts.on_service.add(heard.append)
        computer.run(120_000)
        assert len(heard) == 120_000 // 6


COUNT = """xor bp, bp / push 40h / pop ds / mov bx, [6Ch]
    again: inc bp / mov ah, 1 / int 16h / cmp bx, [6Ch] / je again
    shr bp, 8 / lea ax, [bp+4C00h] / int 21h"""
# Of 256 rounds in a tick of 164,776 units, with 5 instructions and the call in each.
OURS, DOSBOXS = 164_776 // 625 // 256, 164_776 // 8 // 256


def test_a_headless_run_keeps_our_costs_unless_it_asks():
    write(COUNT)
    Path("dosbox.conf").write_text("[cpu]\ncycles=6000\n")
    assert main(["--headless", "p.asm"]) == realmode.load("p.asm").run() == OURS
    assert main(["--headless", "p.asm", "--cycles", "3000"]) == DOSBOXS
    assert realmode.load("p.asm", cycles=3000).run() == DOSBOXS


def test_a_debugger_skips_a_wait_too(monkeypatch):
    for name, value in EAGER.items():
        monkeypatch.setattr(idling, name, value)
    write("again: mov ah, 1 / int 16h / jz again")
    debugger = reloading.debug(Launch.read(Path("p.asm"), Settings(cycles=3000)), print)
    with closing(debugger):
        debugger.run()
        clock = debugger.computer.machine.clock
        while clock.now < 1_000_000:
            assert not debugger.advance()
        assert 0 < clock.asking < clock.now / 4


@pytest.mark.parametrize(
    ("options", "conf", "recorded"),
    [
        ([], "", (3_000_000, 3000)),
        ([], "[cpu]\ncycles=auto\ncycleup=10", (3_000_000, 3000)),
        ([], "[cpu]\n# cycles=1\nCycles = fixed 1500 \n", (1_500_000, 1500)),
        ([], "[cpu]\ncycles=max 90%\n", (10_000_000, 10_000)),
        ([], "[cpu]\ncycles=500\n[autoexec]\ncycles 700\n", (700_000, 700)),
        ([], "cycles=0\ncycles=99999999999", (3_000_000, 3000)),
        (["--cycles", "800"], "cycles=500", (800_000, 800)),
        (["--speed", "3000000"], "cycles=500", (3_000_000, None)),
    ],
)
def test_the_window_has_dosboxs_pace_and_a_recording_holds_it(options, conf, recorded, capsys):
    write(COUNT)
    Path("DOSBox.conf").write_text(conf, encoding="utf-16")
    main(["p.asm", "--limit", "0.1", "--record", "r.jsonl", *options])
    header = json.loads(Path("r.jsonl").read_text().splitlines()[0])
    assert (header["speed"], header.get("cycles")) == recorded
    is_taken = not options and recorded[1] != 3000
    assert ("taken from DOSBox.conf" in capsys.readouterr().err) == is_taken
    main(["--headless", "--replay", "r.jsonl", "--cycles", "5"])
    assert "warning" not in capsys.readouterr().err


def test_a_snapshot_holds_the_pace():
    write(COUNT)
    with started(cycles=3000) as computer:
        snapshot.take(computer).save("s.snap")
    pc = realmode.load("p.asm")
    pc.restore("s.snap")
    assert pc.run() == DOSBOXS


@pytest.mark.parametrize("words", ["--cycles 0", "--cycles max", "--cycles 9 --speed 9000"])
def test_a_pace_that_makes_no_sense_is_refused(words, capsys):
    assert main(["--headless", "p.asm", *words.split()]) == 2
    assert "--cycles" in capsys.readouterr().err
