"""When a run is woven, and that nothing but its speed shows it."""

import time

import pytest

from emu.engine.weaving import weaver

COUNTING = "again: inc ebx / mov [8000h], ebx / jmp again"


@pytest.fixture(autouse=True)
def by_counts(monkeypatch):
    monkeypatch.delenv("REALMODE_ENGINE", raising=False)


def run(machine, instructions):
    """Returns whether it is woven by then."""
    for _ in range(instructions // 30_000):
        machine.run(instructions=30_000)
    return machine.cpu._processor.choice.woven is not None


def test_a_run_starts_plain_and_is_woven_once_it_proves_long(bare):
    machine = bare(COUNTING)
    assert not run(machine, 30_000)
    assert run(machine, 270_000)
    assert machine.regs.ebx == machine.memory.get32(0x18000) == 100_000


def test_it_can_be_turned_off(bare, monkeypatch):
    monkeypatch.setenv("REALMODE_ENGINE", "plain")
    assert not run(bare(COUNTING), 300_000)


def test_a_short_replay_after_a_restore_stays_plain(bare):
    machine = bare(COUNTING)
    machine.restore(machine.save())
    assert not run(machine, 600_000)
    assert run(machine, 600_000)


def test_a_slow_host_runs_the_same_slices(bare):
    def slices(pause):
        machine, seen = bare("idle: cmp ax, ax / jmp idle"), []
        engine = machine.cpu._processor.engine
        start = engine.start
        engine.start = lambda *arguments: seen.append(arguments) or start(*arguments)
        time.sleep(pause)
        machine.run(instructions=200_000_000)
        return seen

    hurried = slices(0)
    assert sum(count for _, count in hurried) < 100_000_000  # the search has found the loop
    assert slices(0.2) == hurried


def test_code_that_keeps_changing_goes_back_to_plain_counting(bare, monkeypatch):
    monkeypatch.setattr("emu.engine.weaving.choice._MOST_DEBT", 200_000)
    machine = bare("first: inc bx / jnz first / again: inc byte [n+1] / n: mov al, 0 / jmp again")
    machine.run(instructions=120_000)
    machine.run(instructions=0x20000 - 120_000)
    assert machine.cpu._processor.choice.woven
    machine.run(instructions=3 * 1000)
    assert not machine.cpu._processor.choice.woven
    assert machine.regs.al == 1000 & 0xFF


def test_a_watcher_of_everything_is_served_plain_and_one_of_an_address_woven(bare):
    machine, seen = bare(COUNTING), []
    run(machine, 300_000)
    undo = machine.cpu.watch_all(lambda address, size: seen.append(address))
    assert not run(machine, 30_000) and len(seen) == 30_000
    undo()
    machine.cpu.watch(0x10100, lambda address, size: seen.append(address))
    assert run(machine, 300_000) and len(seen) == 130_000


def test_a_breakpoint_that_comes_and_goes_leaves_the_rest_woven(bare, monkeypatch):
    machine, woven = bare(COUNTING), []
    run(machine, 300_000)
    undo = machine.cpu.watch(0x10100, lambda address, size: True)
    assert machine.run(instructions=9).reason == "pause"
    undo()
    monkeypatch.setattr(weaver.Weaver, "switch", lambda *arguments: woven.append(arguments))
    assert machine.run(instructions=9) is None and not woven


def test_a_large_program_is_woven_once(bare, monkeypatch):
    monkeypatch.setattr("emu.engine.weaving.choice._MOST_DEBT", 400_000)
    machine = bare("again: times 330 db 43h, 43h, 0EBh, 0 / jmp again")  # INC BX twice; JMP $+2
    states = [run(machine, 300_000) for _ in range(20)]
    assert states == sorted(states) and states[-1]


def test_a_block_that_could_not_be_woven_is_not_run_uncounted(bare, monkeypatch):
    monkeypatch.setenv("REALMODE_ENGINE", "woven")
    machine = bare(COUNTING)

    def interrupted(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(weaver, "count", interrupted)
        machine.run(instructions=300)
    machine.run(instructions=300)
    assert (machine.regs.ebx, machine.cpu.executed) == (100, 300)


@pytest.mark.parametrize("code", ["fld st0 / fstp st1", "pusha / popa", "enter 0, 31 / leave"])
def test_a_long_row_of_heavy_instructions_fits_the_engine(bare, monkeypatch, code):
    monkeypatch.setenv("REALMODE_ENGINE", "woven")
    rounds = 300 if code.startswith("fld") else 15
    machine = bare(f"mov bp, 9000h / {' / '.join([code] * rounds)} / hlt")
    assert machine.run().reason == "halt"
    assert (machine.cpu.executed, machine.regs.sp) == (2 * rounds + 2, 0xFFFE)
