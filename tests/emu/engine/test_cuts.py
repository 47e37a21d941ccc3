"""Plain code that patches its own block."""

import pytest

PATCHING = "again: inc byte [next + 1] / next: mov al, 0 / add bx, ax / jmp again"


@pytest.fixture(autouse=True)
def plain(monkeypatch):
    monkeypatch.setenv("REALMODE_ENGINE", "plain")


def test_each_patch_costs_one_translation(bare):
    machine, translated = bare(PATCHING), []
    machine.run(instructions=4 * 10)
    machine.cpu.on_new_code.add(lambda start, end: translated.append(start))
    machine.run(instructions=4 * 100)
    assert (machine.regs.al, machine.regs.bx) == (110, sum(range(111)))
    assert len(translated) == 100


def test_a_loop_that_has_stopped_patching_itself_runs_on_without_halts(bare):
    machine = bare("mov di, next + 1 / again: inc byte [di] / next: mov di, 8000h / jmp again")
    machine.run(instructions=1 + 3 * 50)
    engine, slices = machine.cpu._processor.engine, []
    start = engine.start
    engine.start = lambda *arguments: slices.append(arguments) or start(*arguments)
    machine.run(instructions=3 * 200)
    assert machine.memory.get8(0x18001) == 249
    assert len(slices) < 10


def test_a_real_halt_at_the_same_place_still_halts(bare):
    machine = bare(
        "again: inc byte [next + 1] / next: mov al, 0 / cmp al, 3 / jb again"
        " / mov byte [next - 1], 0F4h / jmp next - 1"
    )
    assert machine.run(instructions=100).reason == "halt"
    assert (machine.regs.ip, machine.cpu.executed) == (0x104, 3 * 4 + 3)
