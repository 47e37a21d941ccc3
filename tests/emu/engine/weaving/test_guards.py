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


def test_only_the_last_of_several_pushes_comes_to_patch_the_code(bare):
    """PUSH CX makes the NOP into INC BX in the second round, and into INC DI in the third."""
    machine = bare(
        "mov dx, 8000h / mov bp, 3 / jmp again"
        " / again: mov sp, dx / push ax / push ax / push cx / mov sp, 9000h / call patched"
        " / mov dx, patched + 6 / mov cx, 0C343h / test bp, 1 / jnz onwards"
        " / mov cl, 47h / onwards: dec bp / jnz again / hlt"
        " / patched: nop / ret / times 4 db 0"
    )
    assert machine.run().reason == "halt"
    assert (machine.regs.bx, machine.regs.di) == (1, 1)
