"""Breakpoints where several programs run in one PC."""

import pytest

from realmode.debugger import commands, rows
from realmode.errors import UsageError
from tests.realmode.debugger.rig import Rig

RESIDENT = """org 100h
start: jmp install
calls: dw 0
square: push dx
inc word [cs:calls]
mul ax
pop dx
iret
install: mov dx, square
mov ax, 257Ch
int 21h
mov dx, 20h
mov ax, 3100h
int 21h"""
ORDINARY = "org 100h\nstart: nop\nnop\nmov ax, 4C00h\nint 21h"
USER = """org 100h
start: mov ax, 6
call work
finish: mov ah, 4Ch
int 21h
work: int 7Ch
ret
own: db 1"""


@pytest.fixture
def rig(tmp_path):
    paths = [tmp_path / name for name in ("resident.asm", "ordinary.asm", "user.asm")]
    for path, text in zip(paths, (RESIDENT, ORDINARY, USER), strict=True):
        path.write_text(f"{text}\n; realmode: nasm", encoding="ascii")
    rig = Rig(paths[0], then=paths[1:])
    yield rig
    rig.close()


def stops(rig, motion):
    """Up to the start, or to the last line: after that the PC would idle for the resident one."""
    found, last = [], [commands.parse_breakpoint(rig, "user.asm:5")] if motion == "run" else []
    while rig.go(motion, *last).breakpoint in rig.breakpoints:
        found.append(rig.text)
    return found


def test_each_is_hit_in_its_own_program_in_both_directions(rig):
    for place in "user.asm:2", "ordinary.asm:3", "6", "finish":
        rig.do(f"break {place}")
    expected = ["nop", "start: mov ax, 6", "mul ax", "finish: mov ah, 4Ch"]
    assert stops(rig, "run") == expected
    assert stops(rig, "run_back") == expected[::-1]
    assert stops(rig, "run") == expected


def test_a_label_is_not_hit_in_the_next_program_at_its_address(rig):
    rig.go("run", commands.parse_breakpoint(rig, "ordinary.asm:3"))
    rig.do("break start")
    assert stops(rig, "run") == []
    assert stops(rig, "run_back") == ["start: nop"]


def test_a_resident_handler_has_its_callers_names_and_writers(rig):
    rig.do("break square")
    rig.go("run")
    assert [frame.location.line for frame in rig.frames()] == [4, 6, 3]
    assert [row.name for row in rows.variables(rig)] == ["own", "calls"]
    rig.go("run", commands.parse_breakpoint(rig, "finish"))
    assert rig.show("[calls]") == "0001h (1)"
    rig.do("who dx")
    assert rig.text == "pop dx"  # this program never set it
    rig.do("who ax")
    assert rig.text == "mul ax"
    assert "since the program was loaded" in (rig.do("who si") or rig.pause.message)


FIRST = """org 100h
nop
mov dx, 40h
mov ax, 3100h
int 21h
count: dw 7
early: dw 0"""
LATER = """.model small
.stack
last equ 4
.data
count dw 0
table dw 3 dup (0)
.code
start: mov ax, @data
mov ds, ax
mov table[0], 1
mov table[2], 2
mov table[4], 3
again: inc count
cmp count, 9
jb again
done: mov ah, 4Ch
int 21h
end start"""


@pytest.fixture
def before_later(tmp_path):
    (tmp_path / "first.asm").write_text(f"{FIRST}\n; realmode: nasm", encoding="ascii")
    (tmp_path / "later.asm").write_text(LATER, encoding="ascii")
    rig = Rig(tmp_path / "first.asm", then=[tmp_path / "later.asm"])
    yield rig
    rig.close()


@pytest.mark.parametrize(
    "command, line, count",
    [
        ("watch table[2]", "mov table[4], 3", 0),
        ("watch byte ptr ds:[table + last]", "again: inc count", 0),
        ("watch table if table[2] == 2 and count == 0", "mov table[4], 3", 0),
        ("break again if count == 7", "again: inc count", 7),  # the first has a count too
        ("break again + 4", "cmp count, 9", 1),
        ("break later.asm:15 if count == last && early == 0", "jb again", 4),
        ("break int 21h if table[2] == 2", "int 21h", 9),  # not in the first program
    ],
)
def test_conditions_and_watchpoints_name_what_a_later_program_has(
    before_later, command, line, count
):
    rig = before_later
    rig.do(command)
    for _ in range(2):
        rig.go("run")
        assert (rig.text, rig.evaluate("count").number) == (line, count)
        rig.go("restart")


def test_a_condition_keeps_its_name_where_a_later_program_hides_it(before_later):
    before_later.do("watch early if [count] == 7")
    before_later.go("run", commands.parse_breakpoint(before_later, "done"))
    assert before_later.evaluate("count").number == 9
    assert before_later.breakpoints[0].holds()


@pytest.mark.parametrize(
    "command, complaint", [("watch tables[2]", "no symbol 'tables'"), ("watch table[2", "missing")]
)
def test_a_mistake_shows_before_the_later_program_is_loaded(before_later, command, complaint):
    with pytest.raises(UsageError, match=complaint):
        before_later.do(command)


def test_an_idle_pc_has_no_words_of_a_program_on_its_stack(debug_lines):
    rig = debug_lines("mov dx, 20h|mov ax, 3100h|int 21h")
    for _ in range(3):
        rig.go("step")
    assert rig.computer.batch.is_idle
    assert rig.stack.words(rig.frames()) == []
