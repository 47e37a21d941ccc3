"""The tally of a free run, against a count that is made by stepping.

The long form is `python -m tests.emu.engine.weaving.test_tally FIRST_SEED COUNT`.
"""

import sys
from collections import Counter

import pytest

from realmode.analysis.instructions import decode
from tests.emu.engine.weaving.random_programs import machine_for

INSTRUCTIONS = 150


def stepped(seed):
    machine, runs, not_taken = machine_for(seed, "plain")[0], Counter(), Counter()
    regs, cpu, stop = machine.regs, machine.cpu, None
    begun, reached = [], []

    def note_arrival(*_):
        reached.append((regs.cs << 4) + regs.ip)

    def note_start(address, _size):
        begun.append((address, decode(machine.memory.read(address, 15))))
        reached.clear()

    cpu.watch_all(note_start)
    machine.interrupts.on_enter.add(note_arrival)  # which the trap flag causes at once
    while (before := cpu.executed) < INSTRUCTIONS and (stop is None or stop.reason == "pause"):
        stop = machine.run(instructions=1)
        note_arrival()
        if cpu.executed > before and begun:  # nothing sees a LOCK BT, which is never translated
            address, instruction = begun[-1]
            begun.clear()
            runs[address] += 1
            if instruction.flow == "branch" and reached[0] == address + instruction.size:
                not_taken[address] += 1
    cpu.close()
    return runs, not_taken


def tallied(seed, engine):
    machine = machine_for(seed, engine)[0]
    cpu, stop = machine.cpu, None
    tally = cpu.count_all()
    while cpu.executed < INSTRUCTIONS and (stop is None or stop.reason == "pause"):
        stop = machine.run(instructions=min(INSTRUCTIONS - cpu.executed, 1 + seed % 70))
    cpu.close()
    return tally.read()


@pytest.mark.parametrize("seed", range(20))
def test_random_programs(seed):
    assert tallied(seed, "plain") == tallied(seed, "woven") == stepped(seed)


if __name__ == "__main__":
    first, count = map(int, sys.argv[1:])
    for each in range(first, first + count):
        expected = stepped(each)
        for engine in "plain", "woven":
            if tallied(each, engine) != expected:
                print(f"seed {each} differs, {engine}")
