"""No service raises, whatever it is given."""

import random

import pytest

from dos.services import tables
from tests.dos.rig import IDLE, SCRATCH, PromptRig, tree

WORDS = (0, 0, 1, 2, 3, 5, 0x10, 0x80, 0xFF, 0x700, SCRATCH, 0xA000, 0xFFF0, 0xFFFF)
TEXTS = (
    b"a\0",
    b"sub\0",
    b"*.*\0",
    b"\0A          ",
    b"\0???????????",
    b"\xff\0\0\0\0\0\x10\0" + b"?" * 11,
)


@pytest.mark.parametrize("seed", range(8))
def test_services_with_random_registers(tmp_path, seed):
    (tmp_path / "c" / "sub").mkdir(parents=True)
    (tmp_path / "c" / "a").write_bytes(IDLE)
    rig = PromptRig(tmp_path / "c", read_only=seed % 2, disk_limit=1 << 20)
    rig.dos.console.terminal.write = lambda data: None  # 64 KB of text a call would be slow
    rig.start(IDLE)
    chance, regs = random.Random(seed), rig.regs
    for turn in range(2500):
        for name in "ax", "bx", "cx", "dx", "si", "di", "ds", "es":
            setattr(regs, name, chance.choice((*WORDS, chance.randrange(0x10000))))
        regs.ah = chance.randrange(0x70)
        if chance.random() < 0.7:
            regs.ds, regs.dx = SCRATCH, 0
            rig.put(0, chance.choice((*TEXTS, chance.randbytes(40))))
        rig.machine.interrupts.raise_(chance.choice(tables.ALL).vector if turn % 20 == 0 else 0x21)
        if turn % 100 == 99:
            rig.machine.restore(rig.machine.save())
            rig.prompt.resume()
            rig.start(IDLE)
    assert all(name.split("/")[0] == "c" for name in tree(tmp_path))
