from itertools import count
from unittest import mock

import pytest

from realmode.computer.views import Screen
from realmode.debugger import session, timeline

COUNTED = "mov cx, 5|again: inc ax|loop again|mov si, 1|ret"
CLOCK = (
    "jmp start|ticks: dw 0|timer: inc word [cs:ticks]|iret"
    "|start: mov dx, timer|mov ax, 251Ch|int 21h|mov dx, 20h|mov ax, 3100h|int 21h"
)
READER = (
    "mov ax, 3D00h|mov dx, name|int 21h|mov bx, ax|again: {}|mov ah, 3Fh|mov cx, 20000"
    "|mov dx, 1000h|int 21h|inc si|cmp si, 140h|jne again|done: ret|name: db 'P.BIN', 0"
)


def counts(rig):
    return {line: count for (_, line), count in rig.counts.read().items()}


def test_counts_cover_the_run_so_far_and_follow_it_back_and_forth(debug_lines):
    rig = debug_lines(COUNTED.replace("mov si", "here: mov si"))
    rig.go("count_lines")
    assert counts(rig) == {2: 1, 3: 5, 4: 5}
    for _ in range(3):
        rig.go("step_back")
    assert counts(rig) == {2: 1, 3: 4, 4: 3}
    rig.do("cx = 4")
    rig.go("run")
    assert counts(rig) == {2: 1, 3: 7, 4: 7, 5: 1, 6: 1}


def test_giving_up_a_count_leaves_the_run_where_it_was(debug_lines):
    rig = debug_lines("again: inc ax|adc bx, 0|jmp again")
    rig.run_for(0.3)
    rig.interrupt()
    state = rig.state()
    rig.count_lines()
    # Time for one slice of the replay. A quick host would do all of it in a turn.
    with mock.patch.object(session, "time", monotonic=count(0, 0.01).__next__):
        assert rig.advance() is None
    rig.interrupt()
    assert (rig.state(), rig.counts) == (state, None)
    rig.go("count_lines")
    assert sum(counts(rig).values()) == pytest.approx(900_000, rel=0.01)


@pytest.mark.parametrize(
    "wait",
    [
        "mov ah, 8|int 21h|mov ah, 8|int 21h",
        "mov dx, 8000h|mov byte [8000h], 9|mov ah, 0Ah|int 21h",
        "one: mov ah, 1|int 16h|jz one|mov ah, 0|int 16h|two: mov ah, 1|int 16h|jz two",
    ],
)
def test_a_slow_typist_takes_little_of_the_slider(debug_lines, wait):
    rig = debug_lines(f"{wait}|mov cx, 50|again: loop again|ret")
    for key in "a", "{Enter}":
        rig.run_for(3)
        rig.type(key)
    rig.finish()
    waits, whole = rig.waits, rig.waits.position_of(rig.timeline.executed)
    assert whole < 85 < 300 < rig.timeline.executed
    assert all(waits.position_of(waits.count_at(each)) == each for each in range(whole + 1))
    rig.go("go_to", waits.count_at(whole // 2))
    assert rig.text == "again: loop again"


@pytest.mark.parametrize("over", [False, True])
def test_a_step_back_passes_a_long_wait_without_tracing_it(debug_lines, over):
    rig = debug_lines("mov ah, 8|int 21h|got: ret")
    rig.do("break got")
    rig.run_for(20)
    rig.type("a")
    rig.finish()
    rig.go("step_back", over=over)
    assert (rig.text, rig.timeline.executed) == ("int 21h", 1)


def test_callers_are_found_under_another_segment(debug_lines):
    rig = debug_lines(
        "mov ax, cs|inc ax|push ax|mov bx, moved|sub bx, 10h|push bx|retf"
        "|moved: call here|ret|here: ret"
    )
    assert [each.location.line for each in rig.calls()] == [11, 9]


def test_a_file_that_is_read_again_and_again_is_kept_once(debug_lines, tmp_path):
    (tmp_path / "P.BIN").write_bytes(bytes(range(200)) * 100)
    rig = debug_lines(READER.format("mov ax, 4200h|xor cx, cx|xor dx, dx|int 21h"))
    rig.go("run")
    assert rig.computer.dos.journal.size < 100_000


def test_the_oldest_past_goes_when_files_fill_the_history(debug_lines, tmp_path, monkeypatch):
    monkeypatch.setattr(timeline, "MOST_ANSWERS", 200_000)
    (tmp_path / "P.BIN").write_bytes(b"".join(bytes([n]) * 20000 for n in range(64)))
    rig = debug_lines(READER.format("mov cx, 20000|slow: loop slow"))
    rig.do("break done")
    rig.go("run")
    end, state = rig.timeline.executed, rig.state()
    assert rig.computer.dos.journal.size <= 200_000
    (tmp_path / "P.BIN").unlink()
    assert "goes no further back" in rig.go("restart").message
    rig.go("go_to", end)
    assert rig.state() == state


def test_a_resident_program_is_debugged_at_the_prompt(debug_lines, tmp_path):
    (tmp_path / "use.asm").write_text("org 100h\nmov dl, '*'\nmov ah, 2\nint 21h\nret\n")
    rig = debug_lines(CLOCK, has_prompt=True)
    rig.do("break timer")
    assert rig.go("run").reason == "breakpoint"
    rig.do("delete all")
    rig.type("use{Enter}")
    rig.run_for(1)
    rig.interrupt()
    end, state = rig.timeline.executed, rig.state()
    assert Screen(rig.computer).text.split() == ["C:\\>use", "*", "C:\\>"]
    assert rig.computer.source.find("ticks") and rig.computer.title == "a.asm"
    (tmp_path / "use.asm").unlink()
    rig.do("break use.asm:3")
    rig.go("run_back")
    assert rig.text == "mov ah, 2"
    rig.go("restart")
    rig.go("go_to", end)
    assert rig.state() == state
