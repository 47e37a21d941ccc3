"""The debugger as its faces use it."""

import random
import time

import pytest

from realmode.analysis import values
from tests.realmode.debugger.rig import LONG_WAIT


def test_any_moment_can_be_returned_to(debug_lines):
    rig = debug_lines(f"mov ah, 1|int 21h|{LONG_WAIT}|ret", keys="k")
    moments = {}
    for _ in range(6):
        moments[rig.timeline.executed] = rig.state()
        rig.go("step")
    rig.go("run")
    moments[rig.timeline.most_executed] = rig.state()
    for executed in random.Random(1).sample(sorted(moments) * 2, 14):
        rig.go("go_to", executed)
        assert rig.state() == moments[executed]
        assert bool(rig.timeline.ending) == (executed == rig.timeline.most_executed)


def test_a_step_marks_what_it_changed(debug_lines):
    rig = debug_lines("here: inc al|ret")
    rig.go("step")
    assert [name for name in ("ax", "ah", "al", "bx", "cf") if rig.has_changed(name)] == [
        "ax",
        "al",
    ]


def test_a_slow_run_keeps_to_its_lines_a_second(debug_lines, monkeypatch):
    rig, now = debug_lines("again: inc ax|jmp again"), [0.0]
    monkeypatch.setattr(time, "monotonic", lambda: now[0])
    rig.lines_per_second = 2
    rig.run()
    for tenths in range(1, 51):
        now[0] = tenths / 10
        rig.advance()
    assert rig.regs.ax == 5


def test_a_wild_jump_is_shown_at_its_line(debug_lines):
    rig = debug_lines("mov ax, 5000h|jmp ax|ret")
    rig.go("run")
    assert rig.timeline.ending.reason == "fault"
    assert rig.location().text == "jmp ax"


@pytest.mark.parametrize("check", [False, True])
def test_the_checker_is_optional_and_survives_going_back(debug_lines, check):
    rig, said = debug_lines("nop|nop|nop|mov word ptr a, 1|mov al, b|ret|a db 0|b db 0"), []
    rig.computer.on_message.add(said.append)
    rig.check = check
    for motion in ("step", "step", "step_back", "run", "restart", "run"):
        rig.go(motion)
    assert [":5: hint" in str(each) for each in said] == [True] * check


def test_a_fault_is_explained_without_the_checker(debug_lines):
    rig, said = debug_lines("mov ax, 5000h|call f|ret|f: push ax|ret"), []
    rig.computer.on_message.add(said.append)
    rig.go("run")
    assert "`push ax`" in said[0].text


@pytest.mark.parametrize(
    ("base", "shown"),
    [
        ("hexadecimal", "C8"),
        ("unsigned", "200"),
        ("signed", "-56"),
        ("binary", "1100 1000"),
        ("characters", "╚"),
    ],
)
def test_a_value_is_edited_in_the_base_that_is_shown(debug_lines, base, shown):
    rig = debug_lines("here: ret")
    assert values.digits(200, 8, base) == shown
    rig.assign(rig.evaluate("bh"), values.as_expression(shown, 8, base))
    assert rig.regs.bh == 200
