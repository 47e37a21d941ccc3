"""A RET goes where the stack says, whatever was guessed."""

import pytest

from emu.engine.weaving.passes import returns

CALLS = "call work / inc bx / call work / inc si / call work / inc di"


@pytest.fixture(autouse=True)
def woven(monkeypatch):
    monkeypatch.setenv("REALMODE_ENGINE", "woven")


@pytest.mark.parametrize(("work", "rounds"), [("nop", 5), ("pop ax / inc ax / push ax", 0)])
def test_more_callers_than_exits_and_a_return_that_skips_an_instruction(bare, work, rounds):
    machine = bare(f"mov cx, 5 / again: {CALLS} / loop again / hlt / work: {work} / ret")
    assert machine.run().reason == "halt"
    assert (machine.regs.bx, machine.regs.si, machine.regs.di) == (rounds,) * 3


def test_the_guess_is_the_callers_of_the_procedure_with_the_nearest_first(bare, monkeypatch):
    guesses, guess = [], returns._likely_returns

    def note(*arguments):
        guesses.append(guess(*arguments))
        return guesses[-1]

    monkeypatch.setattr(returns, "_likely_returns", note)
    machine = bare("call work / call work / hlt / call other / other: ret / work: ret")
    start = machine.regs.ip
    machine.run()
    assert guesses == [[start + 6, start + 3]]
