"""The quick way through a trace gives what the plain way does."""

import json
import random

import pytest

import realmode
from realmode.history.shapes import check_of
from realmode.tracing.effects import DiffRules
from realmode.tracing.format import TRACE
from realmode.tracing.parsing import record_of, usual_step
from realmode.tracing.reader import Reader
from realmode.tracing.trace import SharedRecords
from tests.command import write_source

LOOP = """.386 / mov ebp, 70000h / mov bp, 5 / std / mov cx, 900
    again: add total, cx / push cx / mov al, '"' / pop dx / adc si, dx / loop again / {}"""
PRINTS = "mov ah, 2 / mov dl, 34 / int 21h / mov dl, 10 / int 21h / mov dl, 130 / int 21h"


def traced(tmp_path, name, last="nop"):
    source = write_source(tmp_path / "p.asm", LOOP.format(last), "total dw 0")
    with realmode.load(source) as pc, pc.trace(tmp_path / name):
        pc.run()
    return tmp_path / name


def test_a_line_is_taken_only_if_it_is_valid_and_then_as_json_has_it(tmp_path):
    lines = traced(tmp_path, "t.jsonl", PRINTS).read_bytes().splitlines(keepends=True)
    lines = lines[3:30] + [each for each in lines if b'"output":' in each] * 4
    assert len(lines) > 30 and all(map(usual_step, lines))
    chance, taken = random.Random(0), 0
    for line in lines * 300:
        at = chance.randrange(len(line) - 1)
        wrong = chance.choice([b"", b"0", b"99999", b",", b'"', b"\\", b"}", b"-", b"e", b"\xff"])
        line = line[:at] + wrong + line[at + chance.randrange(2) :]
        if step := usual_step(line):
            taken += 1
            assert record_of(step) == json.loads(line)
            assert check_of(TRACE.records[step[2]["type"]])(json.loads(line))
    assert taken > 500


@pytest.mark.parametrize("context", [0, 8])
def test_passing_many_steps_at_once_leaves_what_each_would(tmp_path, context):
    trace = realmode.Trace(traced(tmp_path, "t.jsonl", PRINTS))
    plain, quick = Reader(trace, context), Reader(SharedRecords(trace), context)
    at_events = [
        [(each, reader.after, [*reader.history]) for each in records if each["type"] != "step"]
        for reader, records in ((plain, plain), (quick, quick.events()))
    ]
    assert at_events[0] == at_events[1]


@pytest.mark.parametrize("ignore", ["", "addresses"])
def test_a_late_difference_is_reported_with_whole_registers_and_its_past(tmp_path, ignore):
    first, second = (
        realmode.Trace(traced(tmp_path, f"{half}.jsonl", f"mov b{half}, 7")) for half in "lh"
    )
    report = first.diff(second, ignore=ignore).splitlines()
    assert report[0] == "They first differ at instruction 5,405:"
    assert report[3] == "BX: 0007h in A, 0700h in B"
    assert [int(line.split()[0]) for line in report[5:]] == [*range(5397, 5405)]


MOVED = """mov cx, 3 / mov si, offset table / again: mov al, [si] / add total, ax / push cx
    call work / pop cx / inc si / mov bx, 1 / mov table[bx], cl / mov ah, 2 / int 21h / loop again
    jmp done / work: xor dx, dx / add dl, 'a' / ret / done: mov other, dx"""


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("", ""), ("mov cx, 3", "mov cx, 4"), ("add total", "add other"), ("bx, 1", "bx, 2"),
        ("table[bx], cl", "table[bx], ch"), ("table[bx]", "table[bx+1]"), ("push cx", "push bx"),
        ("add dl", "sub dl"), ("loop again", "loop work"), ("inc si", "dec si"),
        ("mov other, dx", "mov total, dx"), ("mov other, dx", "mov dx, dx"),
        ("mov ah, 2", "mov ah, 6"), ("mov ah, 2", "mov ah, 30h"),
    ],
)  # fmt: skip
def test_passing_plain_steps_changes_no_report(tmp_path, monkeypatch, right, wrong):
    data = "total dw 0 / other dw 0 / table db 5, 6, 7"
    traces = []
    for code, padding in (MOVED, ""), ("nop / " + MOVED.replace(right, wrong), "pad db 0 / "):
        with realmode.load(write_source(tmp_path / "p.asm", code, padding + data)) as pc:
            traces.append(pc.trace())
            pc.step(200)
    report = traces[0].diff(traces[1], ignore="addresses")
    monkeypatch.setattr(DiffRules, "skip_plain_steps", lambda self: None)
    assert report == traces[0].diff(traces[1], ignore="addresses")
    assert bool(report) == (right != wrong)


@pytest.mark.parametrize("ignore", ["", "addresses"])
@pytest.mark.parametrize(("text", "agree"), [("ab", True), ("ac", False)])
def test_services_among_like_steps_are_compared(tmp_path, ignore, text, agree):
    code = "mov ah, 9 / mov dx, offset text / mov cx, 3 / again: int 21h / loop again"
    traces = []
    for each, padding in ("ab", ""), (text, "pad db 0 / " if ignore else ""):
        data = f"{padding}text db '{each}$'"
        with realmode.load(write_source(tmp_path / "p.asm", code, data)) as pc:
            traces.append(pc.trace())
            pc.run()
    report = traces[0].diff(traces[1], ignore=ignore)
    assert report == "" if agree else 'the output: "ab" in A, "ac" in B' in report


def test_a_trace_that_is_damaged_alike_on_both_sides_is_refused(tmp_path):
    path = traced(tmp_path, "t.jsonl")
    path.write_bytes(path.read_bytes().replace(b'"cx":77,', b'"qx":77,'))
    with pytest.raises(realmode.LoadError, match="is not a valid 'step' record"):
        realmode.Trace(path).diff(realmode.Trace(path))
