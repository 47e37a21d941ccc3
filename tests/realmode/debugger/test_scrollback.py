from realmode.debugger import scrollback

LETTERS = "mov dl, 'a'|mov ah, 2|again: int 21h|inc dl|cmp dl, 'z'|jbe again|ret"
ALPHABET = "abcdefghijklmnopqrstuvwxyz"


def after_letters(rig, count):
    rig.go("go_to", rig.timeline.first_instruction - 1)
    for _ in range(2 + 4 * count):
        rig.go("step", over=True)


def test_it_follows_time_both_ways_and_into_another_future(debug_lines):
    rig = debug_lines(LETTERS)
    rig.go("run")
    after_letters(rig, 3)
    assert rig.scrollback.text() == "abc"
    rig.go("run")
    assert rig.scrollback.text() == ALPHABET
    after_letters(rig, 2)
    rig.assign(rig.evaluate("dl"), "'x'")
    rig.go("run")
    assert rig.scrollback.text() == "abxyz"


def test_it_is_bounded_and_says_what_is_left_out(debug_lines, monkeypatch):
    monkeypatch.setattr(scrollback, "MOST_KEPT", 5)
    rig = debug_lines(LETTERS)
    rig.go("run")
    assert rig.scrollback.text() == "[21 earlier characters are left out]\nvwxyz"
    after_letters(rig, 2)
    assert rig.scrollback.text() == "[2 earlier characters are left out]\n"
    rig.assign(rig.evaluate("dl"), "'y'")
    rig.go("run")
    assert rig.scrollback.text() == "[2 earlier characters are left out]\nyz"


def test_backspace_and_return_overwrite_as_on_the_screen(debug_lines):
    rig = debug_lines(
        "lea dx, text|mov ah, 9|int 21h|ret|text db 'cat', 8, 'r', 13, 10, '10%', 13, '9', 10, '$'"
    )
    rig.go("run")
    assert rig.scrollback.text() == "car\n90%\n"
