import pytest

from emu.events import KeyEvent, MouseEvent

# Each game notes the frame in which it saw each input.
NOTE = "mov [di], bp|add di, 2"
START = "mov di, 8000h|mov bp, 0"
PEEK = f"mov ah, 1|int 16h|jz none|mov ah, 0|int 16h|{NOTE}|none:"
DELAY = "mov cx, {}|delay: loop delay"
TICK = "mov ah, 0|int 1Ah|mov bx, dx|tick: mov ah, 0|int 1Ah|cmp bx, dx|je tick"
WORK = "mov cx, {}|work: loop work"
GAMES = {
    "paced by a loop": f"{START}|frame: inc bp|{PEEK}|{DELAY}|jmp frame",
    "paced by the clock": f"{START}|frame: inc bp|{PEEK}|{WORK}|{TICK}|jmp frame",
    "looking while it waits for the clock": f"{START}|frame: inc bp|{WORK}|mov ah, 0|int 1Ah"
    f"|mov bx, dx|tick: {PEEK}|mov ah, 0|int 1Ah|cmp bx, dx|je tick|jmp frame",
    "waiting, after it empties the buffer": f"{START}|frame: inc bp|{DELAY}|mov ax, 0C08h|int 21h"
    f"|{NOTE}|jmp frame",
    "with the mouse": f"{START}|frame: inc bp|mov ax, 5|mov bx, 0|int 33h|test bx, bx|jz none"
    f"|{NOTE}|none: {DELAY}|jmp frame",
}


def play(rig, with_mouse=False):
    for gap in (0.31, 0.13, 0.22, 0.17):
        rig.run_for(gap)
        rig.send(MouseEvent(9, 9, 1) if with_mouse else KeyEvent(0x1E, True))
        rig.run_for(0.06)
        rig.send(MouseEvent(9, 9, 0) if with_mouse else KeyEvent(0x1E, False))
    rig.run_for(0.1)
    rig.interrupt()


def repeat(old, new):
    new.repeat(old.inputs.so_far())
    while new.is_repeating and new.moving:
        new.advance()


def noted(rig):
    start = (rig.regs.ds << 4) + 0x8000
    return [rig.computer.machine.memory.get16(start + 2 * index) for index in range(5)]


@pytest.mark.parametrize("name", GAMES)
def test_each_input_comes_in_the_same_frame_after_an_edit(debug_lines, name):
    old = debug_lines(GAMES[name].format(20000), speed=600_000)
    play(old, "mouse" in name)
    assert all(noted(old)[:4])
    for count in 20000, 17000, 23000:
        new = debug_lines(GAMES[name].format(count), speed=600_000)
        repeat(old, new)
        if count == 20000:
            assert [each.time for each in new.inputs.so_far()] == [
                each.time for each in old.inputs.so_far()
            ]
        new.run_for(0.1)
        assert (noted(new), new.said) == (noted(old), [])


def test_a_key_waits_for_a_program_that_has_become_slower(debug_lines):
    text = (
        f"{START}|frame: inc bp|mov dx, {{}}|slow: loop slow|dec dx|jnz slow|mov ax, 0C08h|int 21h"
    )
    old, new = (debug_lines(f"{text}|{NOTE}|jmp frame".format(n)) for n in (1, 20))
    play(old)
    repeat(old, new)
    assert noted(new) == noted(old) == [1, 2, 3, 4, 0]


def test_a_cue_that_never_comes_is_told_of(debug_lines):
    old = debug_lines("again: mov ah, 0|int 16h|jmp again", speed=100_000)
    play(old)
    repeat(old, new := debug_lines("sleep: hlt|inc ax|jmp sleep", speed=100_000))
    assert [each.kind for each in new.said] == ["replay"]


def test_it_goes_as_far_as_the_present_and_lets_go_of_a_held_key(debug_lines):
    text = "again: mov ah, 0|int 16h|got: jmp again"
    old, new = debug_lines(text), debug_lines(text)
    play(old)
    old.do("break got")
    old.go("run_back"), old.go("run_back")
    new.inputs.play(old.inputs.so_far())
    assert [each.what.pressed for each in new.inputs.pending] == [True, False] * 3


def test_a_breakpoint_stops_it_and_the_users_own_key_takes_over(debug_lines):
    text = "again: mov ah, 0|int 16h|got: jmp again"
    old, new = debug_lines(text), debug_lines(text)
    play(old)
    new.do("break got")
    repeat(old, new)
    new.go("run")
    assert (new.pause.reason, len(new.inputs.pending)) == ("breakpoint", 5)
    new.type("x")
    assert not new.is_repeating
