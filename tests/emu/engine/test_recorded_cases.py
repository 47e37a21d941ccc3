"""Single instructions against recordings of a real 80286 (SingleStepTests, by Daniel Balsom).

The recordings are not part of the project. The test runs where a copy lies beside the checkout.
"""

import gzip
import json
import re
from collections import Counter
from pathlib import Path

import pytest

from emu.machine import Machine
from emu.stops import Stop
from tests.command import ROOT

CASES = Path(__file__).parents[4] / "shared/cpu-cases/80286.jsonl.gz"
FAILURES = Path(__file__).with_name("known_failures.txt")


def known_failures():
    lines = FAILURES.read_text(encoding="utf-8").splitlines()
    return [line for line in lines if not line.startswith("#")]


def passes(machine, case):
    initial, final = case["initial"], case["final"]
    for name, value in initial["regs"].items():
        setattr(machine.regs, name, value)
    machine.regs.flags &= 0x0FFF
    for address, byte in initial["ram"]:
        machine.memory.set8(address, byte)
    machine.interrupts.halted = False
    machine.run(instructions=200_000)

    defined = case["flags_mask"] & 0x0FFF
    pushed = (case.get("exception") or {}).get("flag_address", -2)
    masks = {"flags": defined, pushed: defined & 0xFF, pushed + 1: defined >> 8}
    expected = initial["regs"] | final["regs"] | dict(final["ram"])
    actual = {
        key: getattr(machine.regs, key) if isinstance(key, str) else machine.memory.get8(key)
        for key in expected
    }
    return not any((actual[key] ^ expected[key]) & masks.get(key, 0xFFFF) for key in expected)


@pytest.mark.skipif(
    not CASES.exists(), reason="compares with recordings of a real 80286, which are not here"
)
@pytest.mark.parametrize("engine", ["plain", "woven"])
def test_agreement_with_the_hardware(engine, monkeypatch):
    monkeypatch.setenv("REALMODE_ENGINE", engine)
    machine = Machine(a20=True)
    machine.ports.table.clear()
    machine.clock.cancel_alarm("timer")
    machine.on_halt.add(lambda: machine.stop(Stop("halt")))
    with gzip.open(CASES) as lines:
        cases = [json.loads(line) for line in lines]
    seen, failures = Counter(), []
    for case in cases:
        seen[case["form"]] += 1
        if not passes(machine, case):
            failures.append(f"{case['form']} #{seen[case['form']]} {case['bytes']} {case['name']}")
    assert failures == known_failures()


def test_the_manual_counts_the_known_failures():
    page = (ROOT / "docs/evidence.md").read_text(encoding="utf-8")
    passing, total = re.search(r"(\d+) of (\d+) single", page.replace(",", "")).groups()
    assert int(total) - int(passing) == len(known_failures())
