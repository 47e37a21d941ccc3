"""Instructions that are woven for plain RAM, and later reach something else."""

import pytest


@pytest.fixture(autouse=True)
def woven(monkeypatch):
    monkeypatch.setenv("REALMODE_ENGINE", "woven")


@pytest.mark.parametrize(
    "store", ["mov [di], cl", "mov al, cl / stosb", "mov si, di / add [si], cl"]
)
def test_a_store_that_comes_to_patch_the_next_instruction(bare, store):
    machine = bare(
        "mov di, 8000h / mov cx, 3 / jmp again"
        f" / again: inc word [9000h] / {store} / next: add bl, 0"
        " / mov di, next + 2 / loop again / hlt"
    )
    tally = machine.cpu.count_all()
    assert machine.run().reason == "halt"
    assert machine.regs.bl == (2 + 3 if "add" in store else 2 + 1)
    assert machine.memory.get16(0x19000) == 3
    executed = 3 + 3 * (5 + store.count(" / ")) + 1
    assert machine.cpu.executed == tally.read().runs.total() == executed
