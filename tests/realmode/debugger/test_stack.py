"""What each word on the stack is called."""

from realmode.debugger import commands, rows


def labels(rig):
    return [word.text for word in rig.stack.words(rig.frames())]


RECURSION = """.stack|.code|down proc uses si, n:word|local cells[2]:word|mov cells, 7
cmp n, 1|je here|mov ax, n|dec ax|invoke down, ax|ret|here: nop|ret|down endp
.startup|invoke down, 2|.exit|end"""


def test_the_stack_names_arguments_locals_and_saved_registers(debug_lines):
    rig = debug_lines(RECURSION, header=".model small, c")
    frame = [
        "saved SI",
        "local cells [bp-4]",
        "local cells+2 [bp-2]",
        "saved BP",
        "return to line {}",
        "argument n [bp+4]",
    ]
    assert labels(rig) == [each.format(line) for line in (11, 17) for each in frame]
    assert [rig.evaluate(text).number for text in ("n", "cells", "[n] + 1")] == [1, 7, 2]
    (_, outer_n), _ = rig.stack.slots(rig.frames(), 1)
    assert outer_n.read(rig.computer) == b"\2\0"


def test_a_parameter_is_found_before_its_frame_is_made(debug_lines):
    rig = debug_lines(RECURSION.replace("here", "last"), header=".model small, c")
    rig.go("run", commands.parse_breakpoint(rig, "down"))
    assert dict(rig.slots())["n"].read(rig.computer) == b"\2\0"


def test_each_call_stands_above_its_own_words(debug_lines):
    rig = debug_lines(RECURSION, header=".model small, c")
    listed = [getattr(each, "name", "") for each in rows.stack(rig)]
    assert listed[:14] == ["down", *[""] * 6] * 2
    assert len(listed) == 15


def test_a_macro_in_use_is_listed_with_the_calls(debug_lines):
    rig = debug_lines("m macro|call f|endm|m|ret|f: nop|here: ret")
    calls = [(each.name, each.location.line) for each in rows.stack(rig) if hasattr(each, "name")]
    assert calls[:2] == [("f", 8), ("m", 3)] and calls[2][1] == 5


def test_an_argument_is_counted_from_wherever_bp_points(debug_lines):
    rig = debug_lines("push 5|call f|ret|f: push ax|push bp|mov bp, sp|here: mov ax, [bp+6]|ret")
    assert labels(rig)[3:] == ["argument [bp+6]", "return to DOS"]


def test_a_frame_made_by_hand_is_labelled(debug_lines):
    rig = debug_lines(
        "push ax|push 5|call f|ret|f: push bp|mov bp, sp|sub sp, 2|push bx|mov cx, 3"
        "|more: push cx|loop more|here: mov ax, [bp+4]|mov sp, bp|pop bp|ret 2"
    )
    assert labels(rig) == [
        *["CX, pushed at line 11"] * 3,
        *("saved BX", "local [bp-2]", "saved BP", "return to line 5", "argument [bp+4]"),
        *("AX, pushed at line 2", "return to DOS"),
    ]
