import pytest

NESTED = (
    "%macro inner 0|inc bx|inc cx|%endmacro|%macro outer 0|inc ax|inner|inc dx|%endmacro"
    "|here: nop|outer|mov si, 1|ret"
)
FILL = (
    "%macro fill 0|%%again: inc di|inc bx|loop %%again|%endmacro"
    "|mov cx, 20000|mov bx, 0|mov di, 0|here: fill|mov si, 1|ret"
)


def lines(rig, count, motion="step", **options):
    return [rig.go(motion, **options) and rig.text for _ in range(count)]


def test_steps_enter_a_macro_and_go_back_the_same_way(debug_lines):
    rig = debug_lines(NESTED)
    way = ["here: nop", "outer", "inc ax", "inner", "inc bx", "inc cx", "inc dx", "mov si, 1"]
    assert lines(rig, 7) == way[1:]
    assert lines(rig, 7, "step_back") == way[-2::-1]


def test_stepping_over_and_out_keeps_to_the_depth(debug_lines):
    rig = debug_lines(NESTED)
    lines(rig, 2)
    assert lines(rig, 2, over=True) == ["inner", "inc dx"]
    assert lines(rig, 3, "step_back", over=True) == ["inner", "inc ax", "outer"]
    assert lines(rig, 3)[-1] == "inc bx"
    assert lines(rig, 2, "step_out") == ["inc dx", "mov si, 1"]
    assert lines(rig, 1, "step_back", over=True) == ["outer"]


def test_the_calls_show_where_each_macro_was_used(debug_lines):
    rig = debug_lines(NESTED)
    rig.do("break 4")
    rig.go("run")
    assert [(each.name, each.location.line, each.frame) for each in rig.calls()] == [
        ("inner", 4, 0), ("outer", 8, 0), ("here", 12, 0),
    ]  # fmt: skip


def test_a_breakpoint_and_the_last_writer_show_a_first_line_and_not_the_use(debug_lines):
    rig = debug_lines(NESTED)
    rig.do("break 3")
    assert lines(rig, 1, "run") == ["inc bx"]
    rig.do("who ax")
    assert rig.text == "inc ax"


def test_a_loop_in_a_macro_is_passed_without_a_stop_in_each_round(debug_lines):
    rig, slices = debug_lines(FILL), []
    rig.timeline.on_run.add(slices.append)
    assert lines(rig, 1, over=True) == ["mov si, 1"]
    assert rig.regs.bx == 20000
    assert lines(rig, 1, "step_back", over=True) == ["here: fill"]
    assert rig.regs.bx == 0
    assert len(slices) < 5000


def test_a_loop_to_a_macros_first_line_stays_inside(debug_lines):
    rig = debug_lines(FILL)
    assert lines(rig, 4)[-2:] == ["loop %%again", "%%again: inc di"]
    assert lines(rig, 1, "step_back") == ["loop %%again"]


@pytest.mark.parametrize(
    "body, then",
    [
        ("push ax|push bx", "mov si, 1"),
        ("nop|jmp away|nop", "away: mov si, 2"),
        ("mov ax, away|jmp ax|nop", "away: mov si, 2"),
        ("nop|db 90h, 90h", "mov si, 1"),
        ("nop|db 0EBh, 3", "away: mov si, 2"),
        ("nop|ret", "mov si, 3"),
        ("jmp %%on|db 'text'|%%on: mov ah, 2|int 21h", "mov si, 1"),
    ],
)
def test_a_macro_is_passed_however_it_ends(debug_lines, body, then):
    rig = debug_lines(
        f"%macro it 0|{body}|%endmacro|call here|mov si, 3|here: it|mov si, 1|away: mov si, 2"
    )
    assert lines(rig, 1, over=True) == [then]


def test_a_macro_that_recurses_is_passed_at_its_own_level(debug_lines):
    rig = debug_lines(
        "%macro again 0|dec cx|jz %%done|call here|%%done:|%endmacro"
        "|mov cx, 4|mov bx, 0|call here|ret|here: again|inc bx|ret"
    )
    assert lines(rig, 1, over=True) == ["inc bx"]
    assert rig.regs.bx == 3


def test_the_assemblers_own_macros_stay_one_step(debug_lines):
    rig = debug_lines("here: nop|PRINT 'a'|mov si, 1|ret", header="include emu8086.inc|org 100h")
    assert lines(rig, 2) == ["PRINT 'a'", "mov si, 1"]
