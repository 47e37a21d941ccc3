"""A source that would run away is refused at its line."""

import pytest

from tests.asm.building import build, errors, outermost

DOUBLING = " / ".join(f"%define a{n + 1} a{n} a{n}" for n in range(40))


@pytest.mark.parametrize(
    ("source", "line", "message"),
    [
        ("again macro / again / again / endm / again", 5, "nested more than 64"),
        ("f macro / exitm <f()> / endm / db f()", 4, "in terms of itself"),
        ("nop / include test.asm", 2, "nested more than 64"),
        ("nop / %include 'test.asm'", 2, "nested more than 64"),
        ("%macro again 0 / again / %endmacro / again", 4, "cannot call itself"),
        ("format binary / include 'test.asm'", 2, "nested more than 64"),
        ("format binary / macro open { / nop", 2, "between { and }"),
        ("nop / db 1000000000 dup (0)", 2, "over 4 MB"),
        ("nop / db 1000 dup (1000 dup (1000 dup (0)))", 2, "over 4 MB"),
        ("nop / times 1000000000 db 0", 2, "over 4 MB"),
        ("nop / resb 1000000000", 2, "over 4 MB"),
        ("nop / rept 1000000000 / nop / endm / end", 2, "65,536 times"),
        ("nop / %rep 1000000000 / nop / %endrep", 2, "65,536 times"),
        ("rept 60000 / rept 60000 / nop / endm / endm", 1, "200,000 lines"),
        ("%rep 60000 / %rep 60000 / nop / %endrep / %endrep", 1, "200,000 lines"),
        ("while 1 / endm", 1, "200,000 lines"),
        ("a textequ <a a> / db a", 2, "characters long"),
        (f"{DOUBLING} / db a40", 41, "200,000 lines"),
        ("org 100h / db " + "(" * 5000 + "1" + ")" * 5000, 2, "nested more than 64"),
        ("bits 16 / db " + "(" * 5000 + "1" + ")" * 5000, 2, "nested more than 64"),
        ("org 100h / mov ax, " + "[" * 5000, 2, "nested more than 64"),
        ("org 100h / db " + "1 dup (" * 5000, 2, "nested more than 64"),
        ("org 100h / x: dw x" + "+1" * 5000, 2, "256 operators"),
        ("org 100h / db '" + "x" * 70000 + "'", 2, "characters long"),
        ("org 100h / db 65280 dup (1) / nop", 3, "65,280 bytes"),
        (".model small / .data / db 40000 dup (1) / db 40000 dup (1) / .code / nop", 4, "64 KB"),
        ("org 100h / a: db (b - a + 1) dup (0) / b:", 3, "never settles"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_refused_at_its_line(source, line, message):
    error = errors(source)[0]
    assert (outermost(error.location).line, message in error.message) == (line, True), error.message


def test_the_largest_com_builds():
    assert len(build("org 100h / db 65280 dup (1)").image) == 65280


def test_errors_stop_at_a_hundred():
    found = errors("mov al, 300\n" * 500 + "end")
    assert (len(found), found[-1].message) == (101, "stopped after 100 errors")


def test_jumps_that_widen_one_another_come_to_rest():
    """Each jump is in range until the next one widens, so every pass moves one more."""
    count = 200
    lines = [f"db 125 dup (0) / jmp to{n} / to{n - 1}:" for n in range(1, count)]
    source = f"org 100h / jmp to0 / {' / '.join(lines)} / db 200 dup (0) / to{count - 1}: ret"
    program = build(source)
    places = {symbol.name: symbol.offset for symbol in program.symbols}
    jumps = [span for span in program.spans if span.location.text.startswith("jmp")]
    targets = [
        span.offset + span.size + int.from_bytes(span.data[1:], "little", signed=True)
        for span in jumps
    ]
    assert targets == [places[f"to{n}"] for n in range(count)]
