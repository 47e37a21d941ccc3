import random
import struct

import pytest

from dos.errors import LoadError
from emu.stops import Stop
from tests.assembled import assembled
from tests.dos.rig import IDLE, Rig

FIELDS = (
    "last",
    "pages",
    "count",
    "header",
    "least",
    "most",
    "ss",
    "sp",
    "sum",
    "ip",
    "cs",
    "table",
)
CODE = "mov ax, 1 / mov ds, ax / mov al, [0] / mov ah, 4Ch / int 21h / align 16 / db 42"


def exe(**changes):
    body = assembled(CODE, origin=0)
    values = (32 + len(body), 1, 1, 2, 0x10, 0xFFFF, 2, 0x100, 0, 0, 0, 28)
    fields = dict(zip(FIELDS, values, strict=True)) | changes
    return struct.pack("<2s12H2xHH", b"MZ", *fields.values(), 1, 0) + body


def test_an_exe_is_relocated_and_gets_its_own_stack(tmp_path):
    rig = Rig(tmp_path)
    base = rig.dos.start(exe(), "A.COM", "")
    regs = rig.regs
    assert (regs.cs, regs.ip, regs.ss, regs.sp) == (base, 0, base + 2, 0x100)
    assert regs.ds == regs.es == base - 0x10
    assert rig.run() == Stop("exit", code=42)


def test_an_exe_that_wants_no_extra_memory_is_loaded_at_the_top(tmp_path):
    rig = Rig(tmp_path)
    assert rig.dos.start(exe(least=0, most=0, ss=0), "A.EXE", "") == 0xA000 - 30
    assert rig.run() == Stop("exit", code=42)


def test_an_exe_may_lack_the_end_of_its_last_paragraph(tmp_path):
    assert Rig(tmp_path).start(exe()[:-1]).run().reason == "exit"


@pytest.mark.parametrize(
    ("image", "message"),
    [
        (lambda: b"", "is empty"),
        (lambda: bytes(65_281), "at most 65,280 bytes"),
        (lambda: b"MZ", "truncated: an EXE header takes 28 bytes"),
        (lambda: exe()[:-2], "truncated: its EXE header promises 49 bytes, and the file has 47"),
        (lambda: exe(pages=0), "header is longer"),
        (lambda: exe(header=9), "header is longer"),
        (lambda: exe(last=513), "last page"),
        (lambda: exe(pages=0xFFFF), "fits no PC"),
        (lambda: exe(count=100), "relocations pass the end"),
        (lambda: exe(table=0), "relocation lies outside"),
        (lambda: exe(cs=0x100), "entry point"),
        (lambda: exe(least=0xF000), "more memory than is free"),
    ],
)
def test_a_bad_image_is_refused_by_name_and_costs_no_memory(tmp_path, image, message):
    dos = Rig(tmp_path).dos
    free = dos.arena.largest()
    with pytest.raises(LoadError, match=f"^BAD.EXE .*{message}"):
        dos.start(image(), "BAD.EXE", "")
    assert dos.arena.largest() == free


def test_any_header_loads_or_is_refused(tmp_path):
    chance, rig, outcomes = random.Random(1), Rig(tmp_path), set()
    for _ in range(1500):
        values = (0, 1, 2, 3, 0x1C, 0x200, 0xFFF0, 0xFFFF, chance.randrange(0x10000))
        image = exe(**{name: chance.choice(values) for name in chance.sample(FIELDS, 2)})
        rig.dos.arena.free_all()
        rig.dos.make_own_data()
        try:
            rig.dos.start(image[: chance.choice((None, None, chance.randrange(50)))], "A.EXE", "")
            outcomes.add("loaded")
        except LoadError as error:
            assert "\n" not in str(error)
            outcomes.add("refused")
        assert list(rig.dos.arena.blocks())[-1].end == 0xA000
    assert outcomes == {"loaded", "refused"}


def test_the_largest_com_runs_and_returns(tmp_path):
    assert Rig(tmp_path).start(b"\xc3".ljust(65_280, b"\x90")).run() == Stop("exit")


@pytest.mark.parametrize(
    ("tail", "stored"),
    [("", b"\0\r"), ("é b", b"\4 \x82 b\r"), ("x" * 125, b"~ " + b"x" * 125 + b"\r")],
)
def test_the_tail(tmp_path, tail, stored):
    rig = Rig(tmp_path).start(IDLE, tail)
    assert rig.memory.read((rig.regs.cs << 4) + 0x80, len(stored)) == stored


@pytest.mark.parametrize(("tail", "message"), [("x" * 126, "too long"), ("ł", "code page 437")])
def test_a_tail_that_does_not_fit_is_refused(tmp_path, tail, message):
    with pytest.raises(LoadError, match=message):
        Rig(tmp_path).start(IDLE, tail)


def test_the_registers_stay_as_they_were_at_the_exit(tmp_path):
    rig = Rig(tmp_path).start("mov bx, 1234h / mov ax, 4C05h / int 21h")
    assert rig.run() == Stop("exit", code=5)
    assert (rig.regs.ax, rig.regs.bx, rig.regs.ip) == (0x4C05, 0x1234, 0x108)


def test_a_program_that_wrote_over_its_prefix_still_prints_and_ends(tmp_path):
    wreck = "xor di, di / mov cx, 128 / mov ax, 0FFFFh / rep stosw"
    rig = Rig(tmp_path).start(
        f"{wreck} / mov dl, 'a' / mov ah, 2 / int 21h / mov ax, 4C01h / int 21h"
    )
    assert (rig.run(), rig.output) == (Stop("exit", code=1), b"a")


VERSION_CHECK = """mov ah, 30h / int 21h / cmp ax, 0B02h / je fine
mov dx, no / mov ah, 9 / int 21h / fine: ret / no: db "No$" """


def test_a_program_that_refuses_the_version_gets_a_hint(tmp_path):
    rig = Rig(tmp_path).start(VERSION_CHECK)
    rig.run()
    assert ["--dos-version" in notice for notice in rig.machine.notices] == [True]


def test_the_version_can_be_set(tmp_path):
    rig = Rig(tmp_path).start(VERSION_CHECK)
    rig.dos.version = (2, 11)
    rig.run()
    assert (rig.output, rig.machine.notices) == (b"", {})
