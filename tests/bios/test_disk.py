import pytest

from bios.disk import LARGEST_IMAGE, Floppy
from emu.machine import Machine
from emu.registers import CARRY
from emu.stops import Stop
from tests.assembled import assembled
from tests.dos.rig import Rig


def numbered(sectors):
    return b"".join(number.to_bytes(2, "little") * 256 for number in range(sectors))


def call(machine, **registers):
    for name, value in ({"es": 0x1000, "bx": 0, "dx": 0} | registers).items():
        setattr(machine.regs, name, value)
    machine.interrupts.raise_(0x13)
    return machine.regs.ax, bool(machine.regs.flags & CARRY)


def with_floppy(image):
    machine = Machine()
    Floppy(machine, image)
    return machine


def test_a_boot_sector_loads_the_next_and_int_19h_starts_again(tmp_path):
    first = "inc byte [500h] / mov ax, 201h / mov cx, 2 / mov bx, 8000h / int 13h / jmp bx"
    second = "cmp byte [500h], 2 / je done / int 19h / done: cli / hlt"
    rig = Rig(tmp_path)
    Floppy(
        rig.machine, assembled(first, 0x7C00).ljust(512, b"\0") + assembled(second, 0x8000)
    ).boot()
    assert (rig.regs.cs, rig.regs.ip, rig.regs.dl) == (0, 0x7C00, 0)
    assert (rig.run(), rig.memory.get8(0x500)) == (Stop("halt"), 2)


@pytest.mark.parametrize(
    ("kilobytes", "cx", "heads"),
    [(1, 0x4F12, 2), (160, 0x2708, 1), (360, 0x2709, 2), (720, 0x4F09, 2), (1200, 0x4F0F, 2)],
)
def test_the_size_gives_the_geometry(kilobytes, cx, heads):
    machine = with_floppy(bytes(kilobytes * 1024))
    assert call(machine, ax=0x0800) == (0, False)
    assert (machine.regs.cx, machine.regs.dh + 1) == (cx, heads)


def test_a_read_goes_on_to_the_next_track():
    machine = with_floppy(numbered(720))
    assert call(machine, ax=0x0202, cx=0x0309, dx=0x0100) == (2, False)
    assert (machine.memory.get16(0x10000), machine.memory.get16(0x10200)) == (71, 72)


@pytest.mark.parametrize(
    ("registers", "ax"),
    [
        ({"cx": 0x0000}, 0x0400),
        ({"cx": 0x000A}, 0x0400),
        ({"cx": 0x2801}, 0x0400),
        ({"cx": 0x0001, "dx": 0x0200}, 0x0400),
        ({"cx": 0x2709, "dx": 0x0100}, 0x0401),
        ({"cx": 0x0001, "dx": 0x0081}, 0x8000),
    ],
)
def test_a_read_off_the_disk_fails(registers, ax):
    machine = with_floppy(numbered(720))
    assert call(machine, ax=0x0202, **registers) == (ax, True)
    assert call(machine, ax=0x0100)[0] >> 8 == ax >> 8


def test_what_is_written_is_read_back_and_goes_into_snapshots():
    machine = with_floppy(b"short")
    machine.memory.write(0x10000, b"saved")
    assert call(machine, ax=0x0301, cx=0x4F12) == (1, False)
    fresh = with_floppy(b"short")
    fresh.restore(machine.save())
    call(fresh, ax=0x0201, cx=0x4F12, bx=0x400)
    assert fresh.memory.read(0x10400, 6) == b"saved\0"


def test_an_oversized_image_is_refused():
    with pytest.raises(ValueError, match="at most"):
        with_floppy(bytes(LARGEST_IMAGE + 1))


def test_under_dos_there_is_no_disk_and_int_19h_ends_the_run(tmp_path):
    rig = Rig(tmp_path).start("mov ax, 201h / mov cx, 1 / xor dx, dx / int 13h / int 19h")
    assert (rig.run(), rig.regs.ah) == (Stop("exit"), 0x80)
    assert "no disk image" in next(iter(rig.machine.notices))
