import random

import pytest

from realmode.debugger.past import Past
from realmode.errors import UsageError
from tests.realmode.debugger.rig import WINNING_KEYS, Rig, computer_for, state_of

APPEND = """\
mov cx, 3
again: push cx
mov ax, 3D02h / lea dx, path / int 21h / mov bx, ax
mov ah, 3Fh / mov cx, 50 / lea dx, buffer / int 21h / add total, ax
mov ah, 40h / mov cx, 1 / lea dx, path / int 21h
mov ah, 3Eh / int 21h
mov ah, 2 / mov dl, '*' / int 21h
pop cx / loop again"""


def test_back_to_the_write_that_moved_a_tile():
    rig = Rig("puzzle", "kkl ")
    rig.do("break MouFitxa if al == ' '")
    rig.go("run")
    rig.do("break Slide + 4")
    rig.go("run")
    assert rig.text == "mov Fitxa[si], al"
    before, screen = rig.state(), rig.do("screen")
    rig.do("delete all")
    rig.do("watch Fitxa")
    assert rig.go("run").message == "The instruction before this one changed Fitxa."
    assert rig.show("Fitxa") == '"ABCDFGHIJKKZOPNM"'
    rig.do("delete all")
    rig.do("break RAIrellotge if Segons == 3")
    rig.go("run")
    assert "Moviments: 98  Segons:  3" in rig.do("screen")

    rig.do("who Fitxa[10]")
    assert rig.pause.message == "This instruction last wrote to Fitxa[10]."
    assert rig.show("Fitxa") == '"ABCDFGHIJK ZOPNM"'
    assert rig.do("screen") == screen
    assert rig.state() == before


@pytest.mark.parametrize("over", [False, True])
@pytest.mark.parametrize("by_line", [False, True])
def test_each_step_back_undoes_a_step(over, by_line):
    """So slow a machine has a timer tick every few lines."""
    rig = Rig("puzzle", "k l k l k", speed=2500)
    rig.do("break NextKey")
    rig.go("run")
    rig.do("delete 1")
    trail = []
    for _ in range(20 if over else 70):
        trail.append((rig.timeline.now, bytes(rig.regs), rig.text))
        rig.go("step", over, by_line)
    for expected in reversed(trail):
        rig.go("step_back", over, by_line)
        assert (rig.timeline.now, bytes(rig.regs), rig.text) == expected


def test_back_through_a_macro_a_rep_and_recursion(debug):
    code = "nop / two macro / inc ax / call down / endm / "
    code += "mov cx, 4 / two / mov cl, 9 / rep lodsb / cld"
    rig = debug(code, "down: dec cx / jz done / call down / done: ret")
    rig.do("break 13")
    rig.go("run")
    seen = [rig.go("step_back", over=True) and (rig.text, rig.regs.cx) for _ in range(5)]
    assert seen[:3] == [("rep lodsb", 9), ("mov cl, 9", 0), ("two", 4)]
    assert rig.go("step_back").message == "This is the start of the program."
    assert rig.text == "start: nop"


@pytest.mark.parametrize("speed", [3_000_000, 300_000], ids=["whole", "across timer ticks"])
def test_back_over_a_long_rep_lists_few_of_its_elements(debug, monkeypatch, speed):
    code = "mov ax, 2000h / mov es, ax / xor di, di / mov cx, 64000 / again: rep stosb / "
    rig = debug(code + "mov cx, 50001 / inc bx / cmp bx, 2 / jb again", speed=speed)
    rig.do("break again + 2")
    rig.go("run")
    rig.go("run")
    rig.do("delete all")
    listed, event_at = [], Past._event_at
    monkeypatch.setattr(Past, "_event_at", lambda *args: listed.append(1) or event_at(*args))
    seen = [rig.go("step_back") and (rig.regs.cx, rig.regs.di) for _ in range(6)]
    assert seen == [*[(50001, 64000)] * 4, (0, 64000), (64000, 0)]
    assert len(listed) < 20_000


def test_out_of_a_handler_backwards_and_to_the_previous_tick():
    rig = Rig("puzzle")
    rig.do("break RAIrellotge")
    for _ in range(5):
        rig.go("run")
    assert rig.go("run_back").reason == "breakpoint"
    assert rig.evaluate("Tics").number == 3
    rig.go("step_back")
    assert (rig.text, rig.evaluate("Tics").number) == ("int 21h", 0)
    assert rig.go("run_back").reason == "entry"
    assert rig.timeline.executed == 0


def test_back_from_a_fault_mend_it_and_go_on(debug):
    rig = debug("mov dx, 9 / mov bx, 2 / div bx")
    assert rig.go("run").message.startswith("Error: divide error")
    with pytest.raises(UsageError, match="step back first"):
        rig.do("dx = 0")
    rig.go("step_back")
    assert rig.text == "div bx"
    rig.do("dx = 0")
    assert rig.go("run").message == "The program ended with exit code 0."


def test_edits_and_keys_are_replayed_and_a_new_one_gives_up_the_future(debug):
    rig = debug("nop / mov ah, 1 / int 21h / mov key, al / add sum, al", "key db 0 / sum db 0")
    rig.go("step")
    rig.do("sum = 1")
    rig.go("step")
    rig.type("a")
    rig.go("run")
    end = rig.state()
    rig.go("restart")
    assert rig.evaluate("sum").number == 0
    rig.go("run")
    assert rig.state() == end
    rig.go("restart")
    rig.type("z")
    rig.go("run")
    assert (rig.evaluate("sum").number, rig.printed) == (ord("z"), ["a", "z"])


def test_a_replay_writes_no_file_and_prints_nothing_again(debug, tmp_path):
    (log := tmp_path / "log").write_bytes(b"..")
    rig = debug(APPEND, "path db 'log', 0 / total dw 0 / buffer db 50 dup (0)")
    rig.go("run")
    assert (log.read_bytes(), rig.evaluate("total").number) == (b"..lll", 2 + 3 + 4)
    log.write_bytes(b"changed on the host")
    rig.do("who buffer")
    assert (rig.text, rig.regs.ah) == ("int 21h", 0x3F)
    rig.go("restart")
    rig.go("run")
    assert (log.read_bytes(), rig.evaluate("total").number) == (b"changed on the host", 9)
    assert "".join(rig.printed) == "***"


def test_a_search_that_fails_or_is_given_up_changes_nothing(debug):
    rig = debug("mov cx, 0 / again: nop / loop again", "never db 0")
    rig.go("run")
    end = rig.state()
    rig.do("who never")
    assert rig.pause.message.startswith("Nothing has written to never")
    assert rig.state() == end and rig.timeline.ending
    rig.go_to_last_write("never")
    while rig.state() == end:  # the last stretch may be replayed whole, in one slice
        next(rig._motion)
    rig.interrupt()
    assert rig.state() == end and rig.timeline.ending


def test_any_moment_is_as_in_a_plain_run():
    rig = Rig("puzzle", WINNING_KEYS + "q", speed=20_000)
    rig.go("run")
    chosen = random.Random(6).sample(range(1, rig.timeline.executed), 12)
    for number in chosen:
        rig.timeline.go_before(number)
        rig.timeline.keep()
        plain = computer_for("puzzle", WINNING_KEYS + "q", speed=20_000)
        plain.machine.run(until=rig.timeline.now)
        plain.machine.clock.ring_due_alarms()
        assert rig.timeline.executed == number - 1
        assert rig.state() == state_of(plain)


def test_history_keeps_to_its_budget_and_still_reaches_everything(debug, monkeypatch):
    monkeypatch.setattr("realmode.debugger.snapshots.BUDGET", 3 << 20)
    rig = debug("mov ax, 2000h / mov es, ax / again: inc ax / dec cx / rep stosb / jmp again")
    timeline = rig.timeline
    marks = {}
    for _ in range(60):
        timeline.run()
        timeline.keep()
        marks[timeline.executed + 1] = bytes(timeline.machine.memory.ram[0x20000:0x20010])
        assert timeline.snapshots.size <= 3 << 20
    for number in sorted(marks)[::-13]:
        timeline.go_before(number)
        assert timeline.machine.memory.ram[0x20000:0x20010] == marks[number]


def test_planar_graphics_come_back_and_looking_at_them_changes_nothing(debug):
    code = "mov ax, 12h / int 10h / mov ax, 0A000h / mov es, ax / mov byte ptr es:[0], 81h / nop"
    rig = debug(code)
    rig.go("run")
    end = rig.state()
    assert rig.show("byte ptr es:0") == "81h (129)"
    assert rig.state() == end
    rig.do("who byte ptr es:0")
    assert (rig.text, rig.show("byte ptr es:0")) == ("mov byte ptr es:[0], 81h", "00h (0)")
