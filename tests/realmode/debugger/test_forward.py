import pytest

from realmode.debugger import commands
from realmode.errors import UsageError
from tests.realmode.debugger.rig import WINNING_KEYS, Rig, computer_for, state_of

TWICE = "twice proc / add ax, ax / ret / twice endp"
RECURSIVE = "down proc / dec cx / jz done / call down / inc bx / done: ret / down endp"


def lines(rig, count, motion="step", **options):
    return [rig.go(motion, **options) and rig.text for _ in range(count)]


def test_into_over_and_out(debug):
    rig = debug("mov ax, 3 / call twice / call twice / nop", TWICE)
    assert lines(rig, 2) == ["call twice", "add ax, ax"]
    assert lines(rig, 1, "step_out") == ["call twice"]
    assert lines(rig, 1, over=True) == ["nop"]
    assert rig.regs.ax == 12


def test_stepping_over_a_recursive_call_stays_at_its_depth(debug):
    rig = debug("mov cx, 5 / xor bx, bx / call down", RECURSIVE)
    assert lines(rig, 5)[-1] == "call down"
    assert lines(rig, 1, over=True) == ["inc bx"]
    assert (rig.regs.bx, len(rig.frames())) == (3, 2)


def test_a_rep_or_a_macro_that_is_stepped_over_is_one_step_unless_by_instruction(debug):
    code = "pair macro / inc ax / inc ax / endm / pair / pair / mov di, 200h / rep stosb / nop"
    rig = debug("nop / " + code)
    assert lines(rig, 2, over=True) == ["pair", "pair"]
    assert rig.regs.ax == 2
    rig.go("step", by_line=False)
    assert rig.regs.ax == 3
    assert lines(rig, 3) == ["mov di, 200h", "rep stosb", "nop"]
    assert rig.regs.cx == 0


def test_stepping_over_a_call_that_skips_the_data_after_it(debug):
    rig = debug("call skip / db 1, 2 / nop", "skip: pop si / add si, 2 / push si / ret")
    assert lines(rig, 1, over=True) == ["nop"]
    assert lines(rig, 1, "step_back", over=True) == ["start: call skip"]


def test_steps_pass_over_the_timer_handler_unless_it_has_a_breakpoint():
    rig = Rig("puzzle", "kkllkkll", speed=2000)
    rig.do("break NextKey")
    rig.go("run")
    rig.do("delete 1")
    names = {rig.go("step") and rig.frames()[0].name for _ in range(400)}
    assert rig.evaluate("Segons * 19 + Tics").number > 5
    assert "MouFitxa" in names and "RAIrellotge" not in names
    rig.do("break RAIrellotge")
    while rig.go("step").reason == "step":
        pass
    assert rig.frames()[0].name == "RAIrellotge"


def test_a_break_in_the_clock_handler_while_dos_waits_for_a_key():
    rig = Rig("puzzle")
    rig.do("break RAIrellotge if Segons == 2")
    assert rig.go("run").reason == "breakpoint"
    handler, waiting, _ = rig.frames()
    assert (handler.name, waiting.name) == ("RAIrellotge", "LlegirTecla")
    assert waiting.location.text.split() == ["int", "21h"]
    assert rig.show("Tics") == "00h (0)"
    assert lines(rig, 4) == ["push cs", "pop ds", "inc Tics", "cmp Tics, TICKS_A_SECOND"]
    rig.type("q")
    rig.do("delete all")
    assert lines(rig, 1, "step_out") == ["cmp al, 0"]
    assert rig.regs.al == ord("q")


@pytest.mark.parametrize(
    ("where", "text", "cx"),
    [
        ("5", "again: inc ax", 3),
        ("p.asm:5 if cx == 1", "again: inc ax", 1),
        ("again if ax eq 1", "again: inc ax", 2),
        ("cs:104h", "loop again", 3),
        ("104h", "loop again", 3),
        ("7", "mov ah, 30h", 0),
        ("int 21h if ah == 4Ch", "int 21h", 0),
    ],
)
def test_kinds_of_breakpoint(debug, where, text, cx):
    rig = debug("mov cx, 3 / again: inc ax / loop again / ; nothing / mov ah, 30h / int 21h")
    rig.do(f"break {where}")
    assert rig.go("run").reason == "breakpoint"
    assert (rig.text, rig.regs.cx) == (text, cx)


def test_a_breakpoint_in_a_macro_stops_in_every_expansion(debug):
    rig = debug("nop / one macro / inc ax / endm / one / nop / one")
    rig.do("break 6")
    assert [rig.go("run") and rig.calls()[1].location.line for _ in range(2)] == [8, 10]


def test_an_interrupt_breakpoint_stops_before_the_service_does_anything(debug):
    rig = debug("mov ah, 2 / mov dl, 'a' / int 21h / int 21h")
    rig.do("break int 21h")
    rig.go("run")
    assert rig.printed == []
    rig.do("dl = 'b'")
    rig.go("run")
    assert rig.printed == ["b"]


def test_a_breakpoint_on_a_hardware_interrupt_stops_in_its_handler():
    rig = Rig("puzzle")
    rig.do("break int 8")
    rig.go("run")
    assert rig.text == "push ds"


def test_int_3_stops_and_the_run_can_go_on(debug):
    rig = debug("int 3 / nop")
    assert (rig.go("run").message, rig.text) == ("Stopped at INT 3.", "nop")
    assert rig.go("run").message == "The program ended with exit code 0."


def test_a_watchpoint_sees_changes_by_instructions_and_by_dos(debug):
    code = (
        "mov line, 9 / mov word ptr line[1], 100h / nop / lea dx, line / mov ah, 10 / int 21h / cld"
    )
    rig = debug(code, "line db 9, 0, 9 dup (0)", keys="x\n")
    rig.do("watch line[2]")
    assert rig.go("run").message.endswith("changed line[2].") and rig.text == "nop"
    rig.go("run")
    assert rig.show("line[2]") == "78h (120) 'x'"


def test_a_watchpoints_condition_sees_the_new_value(debug):
    rig = debug("again: inc count / jmp again", "count dw 0")
    rig.do("watch count if count == 300")
    rig.go("run")
    assert rig.evaluate("count").number == 300


def test_a_breakpoint_that_is_set_during_a_run_counts(debug):
    rig = debug("again: inc ax / jmp again")
    rig.run()
    assert rig.advance() is None
    commands.execute(rig, "break again")
    assert rig.finish().reason == "breakpoint"


def test_a_debugged_run_is_the_same_run():
    rig = Rig("puzzle", WINNING_KEYS + "q", speed=50_000)
    for line in "break int 21h", "break int 8", "watch Fitxa", "watch Tics if cf", "break MouFitxa":
        rig.do(line)
    while rig.go("run").reason != "end":
        rig.go("step", over=True)
    plain = computer_for("puzzle", WINNING_KEYS + "q", speed=50_000)
    assert plain.machine.run().reason == "exit"
    assert rig.state() == state_of(plain)


@pytest.mark.parametrize("line", ["watch sum", "watch byte ptr patch + 1", "break int 11h"])
def test_stops_leave_flags_and_self_modifying_code_alone(debug, line):
    code = (
        "mov cx, 300 / again: inc byte ptr patch + 1 / patch: add al, 1 / adc sum, ax / sti"
        " / int 11h / sbb dx, sum / adc other, dx / pushf / pop bx / add other, bx / loop again"
    )
    rig, stops = debug(code, "sum dw 0 / db 16 dup (0) / other dw 0", speed=1000), 0
    rig.do(line)
    while rig.go("run").reason != "end":
        stops += 1
    plain = computer_for(rig.computer.program.path, speed=1000)
    plain.machine.run()
    assert (stops, rig.state()) == (300, state_of(plain))


def test_a_program_wants_a_key_only_while_it_keeps_asking(debug):
    rig = debug("mov ah, 1 / int 16h / busy: loop busy / mov ah, 0 / int 16h", speed=1000)
    rig.do("break busy if cx == 1")
    rig.go("run")
    assert not rig.wants_key
    rig.run()
    while not rig.is_waiting or not rig.wants_key:
        rig.advance()
    assert rig.interrupt().message == "Waiting for a key."


def test_without_a_source(tmp_path):
    (tmp_path / "p.com").write_bytes(bytes.fromhex("B8 05 00 E8 01 00 C3 40 C3"))
    rig = Rig(tmp_path / "p.com")
    rows = rig.code.rows_from(rig.regs.cs, 0x100)
    assert [next(rows).text for _ in range(4)] == ["mov ax, 5", "call 0107h", "ret", "inc ax"]
    assert [row.offset for row in rig.code.rows_before(rig.regs.cs, 0x107, 2)] == [0x103, 0x106]
    assert [rig.go("step") and rig.regs.ip for _ in range(4)] == [0x103, 0x107, 0x108, 0x106]
    with pytest.raises(UsageError, match="no source"):
        rig.do("break 12")
