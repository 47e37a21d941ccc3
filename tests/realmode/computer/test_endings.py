"""Programs that never ask DOS to end them."""

import pytest

import realmode
from tests.command import realmode as command

HOOK = "mov ax, 251Ch / mov dx, offset tick / int 21h / jmp go / tick: iret / go: "


def source(tmp_path, code):
    path = tmp_path / "p.asm"
    path.write_text(
        f".model tiny / .code / org 100h / start: {code} / end start".replace(" / ", "\n")
    )
    return path


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("mov ax, 5 / int 3 / inc ax", "p.asm:5: ended at INT 3"),
        ("mov ax, 5 / hlt / inc ax / ret", "p.asm:5: ended at HLT"),
        ("mov ax, 5 / cli / stop: hlt / jmp stop", "p.asm:6: ended at HLT"),
        ("mov ax, 4 / inc ax", "p.asm:5: ended after its last instruction"),
        ("mov ax, 5 / mov v, ax / v dw 0", "p.asm:5: ended after its last instruction"),
        ("mov ax, 4 / db 40h", "p.asm:5: ended after its last instruction"),
        ("mov ax, 5 / jmp done / ret / done:", "ended after its last instruction"),
    ],
)
def test_where_it_ended_and_what_it_left(tmp_path, code, message):
    result = command("--headless", source(tmp_path, code))
    assert (result.returncode, result.stdout) == (0, "")
    assert message in result.stderr
    assert "AX=0005" in result.stderr


@pytest.mark.parametrize(("mode", "is_silent"), [("3", True), ("13h", False)])
def test_a_picture_counts_as_shown_after_it_is_gone(tmp_path, mode, is_silent):
    code = f"mov ax, {mode} / int 10h / mov ax, 3 / int 10h / hlt"
    result = command("--headless", source(tmp_path, code))
    assert ("showed nothing" in result.stderr) == is_silent


@pytest.mark.parametrize(
    "code",
    [
        "mov cx, 3 / nap: hlt / loop nap",
        "mov cx, 3 / again: call nap / loop again / jmp done / nap: hlt / ret / done: nop",
        HOOK + "hlt / hlt / hlt",
    ],
)
def test_a_hlt_that_waits_for_a_tick(tmp_path, code):
    pc = realmode.load(source(tmp_path, code + " / mov ax, 4C07h / int 21h"))
    assert pc.run() == 7
    assert pc.seconds == pytest.approx(3 / 18.2, abs=0.01)


def test_code_that_a_program_puts_after_itself_runs(tmp_path):
    code = "mov word ptr [extra], 21CDh / mov ax, 4C07h / jmp extra / extra:"
    assert realmode.load(source(tmp_path, code)).run() == 7


def test_a_segment_that_begins_where_another_ends(tmp_path):
    (tmp_path / "p.asm").write_text(
        "one segment byte\nstart: call far ptr sub1\nmov ah, 4Ch\nint 21h\none ends\n"
        "two segment byte\nsub1 proc far\nmov al, 7\nret\nsub1 endp\ntwo ends\n"
        "pile segment stack\ndw 99 dup (?)\npile ends\nend start\n"
    )
    assert realmode.load(tmp_path / "p.asm").run() == 7


def test_variables_between_the_code_and_emu8086s_routines(tmp_path):
    (tmp_path / "p.asm").write_text(
        "include 'emu8086.inc'\nmov ax, n\ncall print_num_uns\nn dw 65535\ndefine_print_num_uns\n"
    )
    pc = realmode.load(tmp_path / "p.asm")
    assert (pc.run(), pc.output) == (0, "65535")


def test_a_binary_passes_int_3_and_stops_at_a_last_hlt(tmp_path):
    (tmp_path / "p.com").write_bytes(bytes.fromhex("CC F4 40 F4"))
    pc = realmode.load(tmp_path / "p.com")
    assert (pc.run(), pc.regs.ax) == (0, 1)


def test_a_program_that_shows_something_gets_no_dump(tmp_path):
    code = "mov ax, 0B800h / mov es, ax / mov byte ptr es:[0], 'x' / ret"
    assert command("--headless", source(tmp_path, code)).stderr == ""


def test_a_labelled_far_jump_in_bytes_is_not_the_end(tmp_path):
    code = "mov seg_, cs / jmp chain / back: mov ax, 4C07h / int 21h / chain: db 0EAh"
    assert realmode.load(source(tmp_path, code + " / dw offset back / seg_ dw 0")).run() == 7


def test_in_emu8086_a_branch_set_aside_after_hlt_is_no_loop(tmp_path):
    code = "jmp aside / back: inc si / hlt / aside: inc si / jmp back"
    pc = realmode.load(source(tmp_path, code), dialect="emu8086")
    assert (pc.run(limit=1), pc.regs.si) == (0, 2)


def test_in_emu8086_a_program_starts_with_clear_registers(tmp_path):
    pc = realmode.load(source(tmp_path, "mov ax, 8 / mov bx, 2 / div bx / hlt"), dialect="emu8086")
    assert (pc.run(), pc.regs.ax, pc.regs.si, pc.regs.di, pc.regs.bp) == (0, 4, 0, 0, 0)


GOES_ON = "int 3 / mov ax, 4C00h / inc ax / int 21h"


@pytest.mark.parametrize(
    ("code", "named", "status", "said"),
    [
        (GOES_ON, ["p.asm"], 0, "ended at INT 3"),
        (GOES_ON, ["."], 1, "INT 3 does nothing"),
        (GOES_ON, ["p.asm", "--cycles", "3000"], 1, "INT 3 does nothing"),
        ("int 3 / mov ax, 4C01h / int 21h", ["."], 0, "ended at INT 3"),
        ("int 3 / other proc / ret / other endp", ["."], 0, "ended at INT 3"),
        (GOES_ON.replace("int 3", "hlt"), ["."], 1, ""),
        (GOES_ON.replace("int 3", "cli / hlt"), ["."], 0, "ended at HLT"),
        (GOES_ON.replace("int 3 /", "hlt / other:"), ["."], 0, "ended at HLT"),
        ("int 3 / v db 1", ["."], 0, "ended at INT 3"),
    ],
)
def test_a_project_goes_on_from_a_stray_int_3_or_hlt(tmp_path, code, named, status, said):
    source(tmp_path, code)
    result = command("--headless", tmp_path / named[0], *named[1:])
    assert (result.returncode, said in result.stderr) == (status, True)
