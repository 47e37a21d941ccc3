"""No service or port of the BIOS's, or that was added with it, raises whatever it is given."""

import random

import pytest

from bios.video.modes import MODES
from tests.dos.rig import IDLE, PromptRig
from tests.services import every_call

WORDS = (0, 0, 1, 1, 2, 3, 15, 0x80, 0x100, 0x101, 0x300, 0x0860, 0x5000, 0xA000, 0xFFFF)
PORTS = (0x201, 0x3D8, 0x3D9, 0x3DB, 0x3C4, 0x3C5, 0x3CE, 0x3CF, 0x3D4, 0x3D5)
VECTORS = (0x10, 0x15, 0x16, 0x1A, 0x2F, 0x33)
NEW_IN_DOS = (0x03, 0x04, 0x1F, 0x32, 0x44, 0x52, 0x5D, 0x5E, 0x65, 0x66, 0x69)


@pytest.mark.parametrize("seed", range(1, 5))
def test_random_registers_and_port_values(tmp_path, seed):
    rig, chance = PromptRig(tmp_path, read_only=True).start(IDLE), random.Random(seed)
    machine, regs, video = rig.machine, rig.regs, rig.bios.video
    calls = [
        (vector, ax, mask)
        for vector, ax, mask in every_call(machine)
        if (vector in VECTORS and (vector, ax & 0xFF) != (0x2F, 0))
        or (vector == 0x21 and ax >> 8 in NEW_IN_DOS)
    ]
    calls += [call for call in calls if call[1] >> 8 in (0x0C, 0x0D, 0x1C, 0x4F, 0xC2)] * 4
    start = machine.save()
    for turn in range(2000):
        if turn % 100 == 0:
            video.frame()
            machine.restore(machine.save())
            machine.restore(start)
            rig.put(0, chance.randbytes(0x1000))
            video.change_mode(chance.choice([*MODES]), clear=True)
        for name in "ax", "bx", "cx", "dx", "si", "di", "bp", "ds", "es":
            setattr(regs, name, chance.choice((*WORDS, chance.randrange(0x10000))))
        vector, ax, mask = chance.choice(calls)
        regs.ax = ax | regs.ax & ~mask
        if regs.ah in (0x09, 0x0A, 0x13):
            regs.cx &= 0x7F  # 64 KB of text a call would be slow
        machine.interrupts.raise_(vector)
        machine.ports.write(
            chance.choice(PORTS), 1, chance.randrange(0x100) >> chance.choice((0, 4))
        )
        machine.ports.read(chance.choice(PORTS))
