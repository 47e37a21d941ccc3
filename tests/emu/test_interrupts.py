import subprocess
import sys

import pytest

from bios.bios import Bios
from bios.video.card import VgaCard
from emu.clock import NEVER
from emu.machine import Machine
from emu.services import Services


@pytest.fixture
def machine():
    machine = Machine()
    Bios(machine, VgaCard(machine))
    return machine


def test_the_hardware_vectors_are_those_of_an_at_with_these_cards(machine):
    timer, keyboard, serial, sound = {0x08, 0x1C}, {0x09}, {0x0B, 0x0C}, {0x0F}
    alarm, mouse = {0x70, 0x4A}, {0x74}
    assert (
        machine.interrupts.hardware_vectors() == timer | keyboard | serial | sound | alarm | mouse
    )


def test_the_vectors_move_with_the_interrupt_controller(machine):
    for port, value in (0x20, 0x11), (0x21, 0x50), (0x21, 0x04), (0x21, 0x01):
        machine.ports.write(port, 1, value)
    assert {0x50, 0x54} <= machine.interrupts.hardware_vectors() - {0x08, 0x0C}
    assert 0x08 not in machine.interrupts.hardware_vectors()


@pytest.mark.parametrize(
    ("vector", "at_all", "without_user"),
    [(0x0C, True, True), (0x4A, True, True), (0x09, True, False), (0x21, False, False)],
)
def test_a_hooked_vector_is_a_hardware_handler_if_an_irq_reaches_it(
    machine, vector, at_all, without_user
):
    assert not machine.interrupts.has_hardware_handler()
    machine.interrupts.set_vector(vector, 0x1000, 0)
    assert machine.interrupts.has_hardware_handler() == at_all
    assert machine.interrupts.has_hardware_handler(without_user=True) == without_user


def test_only_alarms_that_say_so_can_interrupt(bare):
    clock = bare("hlt").clock
    clock.add_alarm("quiet", lambda: None)
    clock.set_alarm("quiet", 5)
    assert clock.next_interrupt == NEVER
    clock.set_alarm("com2 receiver", 9)
    assert clock.next_interrupt == 9


def test_a_listener_is_told_before_its_functions_and_no_others(bare):
    machine, told = bare("mov ah, 1\nint 50h\nmov ah, 2\nint 50h\nhlt"), []
    table = Services(0x50, "test")
    table.function(1, 2)(lambda _owner: told.append(f"served {machine.regs.ah}"))
    machine.interrupts.install(table, None)
    machine.interrupts.before_service(0x50, [2], lambda: told.append("before"))
    machine.run()
    assert told == ["served 1", "before", "served 2"]


def test_a_notice_says_whether_it_is_about_a_service(bare):
    machine = bare("int 5Ch\nin al, 92h\nhlt")
    machine.run()
    assert [notice.kind for notice in machine.notices.values()] == ["service", "other"]


def test_a_function_whose_module_is_not_yet_imported_is_found_and_named():
    script = (
        "from dos.services.tables import INT21; from emu.registers import Registers\n"
        "regs = Registers(); regs.ax = 0x5700; print(INT21.{}(regs))"
    )
    for question, answer in ("label", b"INT 21h/5700h"), ("meaning", b"get file time"):
        printed = subprocess.check_output([sys.executable, "-c", script.format(question)])
        assert printed.strip() == answer
