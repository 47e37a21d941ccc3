"""The sentence on what the next instruction will do."""

import random
import re

import pytest

from asm.x86.forms import CONDITIONS


@pytest.mark.parametrize(
    ("text", "sentence"),
    [
        ("mov ax, 5|here: add ax, n|n dw 7", "Adds n (7) to AX (5), giving 12."),
        ("mov al, 200|here: add al, 100", "giving 44, since 300 does not fit in 8 bits."),
        ("here: mov dx, offset t|t db 1", "Puts the address of t (0103h) into DX."),
        (
            "mov al, 3|cmp al, 9|here: jb x|x: nop",
            "Will jump to x, because AL (3) is below 9 (CF = 1).",
        ),
        (
            "mov al, -1|cmp al, 9|here: jg x|x: nop",
            "not jump to x, because AL (-1) is not greater than 9",
        ),
        ("mov al, 1|dec al|here: jnz x|x: nop", "Will not jump to x, because ZF = 1"),
        ("mov cx, 0|here: loop here", "from 0 to 65535, which is not 0"),
        ("mov dx, 9|mov bx, 2|here: div bx", "a divide error: 294912 does not fit in AX."),
        (
            "mov ah, 2|mov dl, 65|here: int 21h",
            "to write a character, because AH = 02h. It is given DL (65, 'A').",
        ),
        ("mov ah, 9|lea dx, t|here: int 21h|t db 'Hi$'", "At DS:DX is “Hi”."),
        ("push 7|here: ret", "0007h, which is no line of the program."),
        (
            "mov cx, 4|lea di, t|here: rep stosb|t dd 0",
            "Copies AL (0) into t, and moves DI on: 4 times",
        ),
        (
            "mov al, '-'|here: sub al, ';'",
            "Subtracts ';' from AL (45, '-'), giving 242, which is -14",
        ),
        ("here: fld1", "floating-point stack"),
    ],
)
def test_the_next_instruction_is_explained(debug_lines, text, sentence):
    assert sentence in debug_lines(text).explanation()


@pytest.mark.parametrize(
    "text, base, sentence",
    [
        ("mov ax, 300|here: add ax, 25", "hexadecimal", "25 = 0019h to AX (012Ch), giving 0145h."),
        ("mov al, 1Fh|here: add al, 10h", "unsigned", "10h = 16 to AL (31), giving 47."),
        ("mov al, 18|here: inc al", "binary", "AL (0001 0010b), giving 0001 0011b."),
        ("mov ax, -2|here: neg ax", "hexadecimal", "AX (FFFEh = -2), giving 2."),
        ("mov cx, 17|here: loop here", "hexadecimal", "from 0011h to 0010h"),
        ("mov ax, 200|mov bl, 11|here: div bl", "hexadecimal", "(00C8h) by BL (0Bh), giving 12h"),
        ("mov dl, 65|mov ah, 2|here: int 21h", "hexadecimal", "DL (41h, 'A')"),
    ],
)
def test_it_uses_the_base_that_is_asked_for(debug_lines, text, base, sentence):
    assert sentence in debug_lines(text).explanation(base)


def test_what_a_sentence_foretells_is_what_the_processor_does(debug_lines):
    chance, lines = random.Random(15), []
    pairs = ["add", "adc", "sub", "sbb", "and", "or", "xor"]
    for number in range(120):
        operation = chance.choice([*pairs, "shl", "shr", "sar", "rol", "ror", "neg", "not", "dec"])
        source = ", bx" if operation in pairs else ", cl" if operation[0] in "sr" else ""
        jump = chance.choice(sorted(CONDITIONS))
        lines += [f"mov {name}, {chance.choice([0, 1, 9, 32768, 65535])}" for name in ("bx", "cx")]
        lines += [
            f"{operation} ax{source}",
            "cmp ax, bx",
            f"j{jump} x{number}",
            "nop",
            f"x{number}:",
        ]
    rig, checked = debug_lines("|".join([*lines, "ret"])), 0
    while not rig.timeline.ending:
        said, after = rig.explanation(), rig.regs.ip + 2
        rig.go("step")
        if result := re.search(r"giving (-?\w+)", said):
            value = int(result[1][:-1], 16) if result[1][-1] == "h" else int(result[1])
            assert value & 0xFFFF == rig.regs.ax, said
        elif said.startswith("Will"):
            assert said.startswith("Will not") == (rig.regs.ip == after), said
        checked += bool(result) or said.startswith("Will")
    assert checked == 240
