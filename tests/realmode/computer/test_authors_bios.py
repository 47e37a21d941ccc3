"""What a boot disk finds. The values for QEMU are those that its version 7.2 gives."""

from pathlib import Path

import pytest

import realmode
from realmode.cli import main

SIGN = "times 510-($-$$) db 0 / dw 0AA55h"
ON_FLOPPY = "qemu-system-i386 -fda os.img"
WAIT_TO_READ = "wait_for_it: in al, 64h / test al, 1 / jz wait_for_it / in al, 60h"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.stdin", None)


def write(code, readme=""):
    source = f"org 7C00h / {code} / cli / hlt / {SIGN}"
    Path("boot.asm").write_text(source.replace(" / ", "\n"), encoding="ascii")
    Path("README.md").write_text(readme, encoding="ascii")


def after(code, readme=""):
    write(code, readme)
    pc = realmode.load(".")
    pc.run(seconds=1)
    return pc


def colour(number):
    return f"mov ax, 1007h / mov bl, {number} / int 10h / mov al, bh"


def video(ax, bx=0, cx=0, dx=0):
    return f"mov ax, {ax} / mov bx, {bx} / mov cx, {cx} / mov dx, {dx} / int 10h"


def peek(segment, offset):
    return f"push {segment} / pop es / mov al, [es:{offset}]"


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("code", "on_ibms", "in_qemu"),
    [
        (f"{video(0xB00, 4)} / {colour(0)}", 0, 4),
        (f"{video(0x12)} / {video(0xB00, 4)} / {colour(1)}", 3, 1),
        (f"{video(0xB00, 0x100)} / {colour(3)}", 3, 2),
        (video(0x13), 0x13, 0x20),
        (f"{video(3)} / {video(0xE09)} / {peek(0x40, 0x50)}", 8, 1),
        (
            f"{video(0x600, 0x1E00, 0, 0x184F)} / {video(0x200, dx=0x1800)} / {video(0xE0A)}"
            f" / {peek(0xB800, 24 * 160 + 1)}",
            0x1E,
            7,
        ),
        (
            f"{video(0x13)} / {video(0x200, dx=40)} / {video(0xEDB, 5)} / {peek(0xA000, 320)}",
            5,
            0,
        ),
        ("mov ah, 30h / mov al, 9 / int 21h", 5, 9),
        ("mov ax, 4100h / mov bx, 55AAh / int 13h / setc al", 0, 1),
    ],
)
def test_the_bios_is_qemus_where_the_project_names_that(code, on_ibms, in_qemu):
    assert after(code).regs.al == on_ibms
    assert after(code, ON_FLOPPY).regs.al == in_qemu


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("readme", "drive", "sectors"),
    [
        ("Tested in QEMU.", 0, 18),
        (ON_FLOPPY, 0, 18),
        ("qemu-system-i386 -drive file=os.img,if=floppy", 0, 18),
        ("$ qemu-system-x86_64 -drive format=raw,file=os.img", 0x80, 63),
        ("qemu-system-x86_64 boot.bin", 0x80, 63),
    ],
)
def test_it_boots_from_the_drive_that_its_author_used(readme, drive, sectors):
    regs = after("mov si, dx / mov ah, 8 / int 13h", readme).regs
    assert (regs.si, regs.cl) == (drive, sectors)


@pytest.mark.parametrize(("readme", "said"), [("", "other colours in QEMU"), (ON_FLOPPY, "README")])
def test_whose_colours_they_are_is_said(readme, said, capsys):
    write(video(0xB00, 4), readme)
    main(["--headless", "."])
    assert said in capsys.readouterr().err


@pytest.mark.parametrize(
    "code",
    [
        "mov ax, 5307h / mov bx, 1 / mov cx, 3 / int 15h",
        "mov ax, 2000h / mov dx, 604h / out dx, ax",
    ],
)
def test_qemu_can_be_switched_off(code):
    write(f"{code} / jmp $", ON_FLOPPY)
    assert main(["--headless", "--limit", "1", "."]) == 0


@pytest.mark.parametrize(
    "switch",
    [
        "mov ax, 2401h / int 15h / jc $",
        "in al, 92h / or al, 2 / out 92h, al",
        "mov al, 0DFh / out 64h, al",
        f"mov al, 0D0h / out 64h, al / {WAIT_TO_READ} / xchg ax, bx"
        " / mov al, 0D1h / out 64h, al / xchg ax, bx / or al, 2 / out 60h, al",
    ],
)
def test_a20_can_be_switched_on(switch, capsys):
    check = "push 0FFFFh / pop es / mov byte [600h], 'Y' / mov byte [es:610h], 'N' / mov al, [600h]"
    write(f"{switch} / {check} / mov ah, 0Eh / int 10h")
    main(["--headless", "--limit", "1", "."])
    out, err = capsys.readouterr()
    assert (out, "warning" in err) == ("Y", False)


def test_switching_a20_off_is_reported(capsys):
    write("mov al, 0DDh / out 64h, al")
    main(["--headless", "."])
    assert "switching A20 off is not supported" in capsys.readouterr().err


@pytest.mark.parametrize(
    "reset", ["mov al, 0FEh / out 64h, al", "mov al, 3 / out 92h, al", "jmp 0FFFFh:0"]
)
def test_a_reset_starts_the_disk_again_on_a_clean_pc(reset):
    spoil = f"{video(0x13)} / cli / mov dword [10h*4], 7C00h"
    regs = after(f"inc byte [600h] / cmp byte [600h], 2 / je again / {spoil} / {reset} / hlt"
                 f" / again: {video(0xF00)}").regs  # fmt: skip
    assert regs.ax == 0x5003


def test_a_handler_can_be_called_where_ibm_had_it():
    assert after("mov ah, 0Fh / pushf / call 0F000h:0F065h").regs.ax == 0x5003
