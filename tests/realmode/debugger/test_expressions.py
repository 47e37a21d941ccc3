import random
from contextlib import suppress

import pytest

from realmode.debugger import commands
from realmode.errors import UsageError
from tests.realmode.debugger.rig import Rig

CODE = "mov bx, offset words / mov si, 2 / mov ax, -1 / mov bp, sp / stc"
DATA = """\
Point struct / x db ? / y sword ? / Point ends
LIMIT equ 7
words dw 10, 20, 30
text db 'Hello'
here Point <1, -2>, <3, 4>
ratio real4 1.5
show db 5"""
NASM = "org 100h\nmov bx, words\n.next: ret\nwords: dw 10, 20\nletter: db 'A'\n"


@pytest.fixture
def rig(debug):
    rig = debug(CODE, DATA)
    for _ in range(5):
        rig.go("step")
    return rig


@pytest.mark.parametrize(
    ("text", "number"),
    {
        "words": 10, "WORDS[si]": 20, "words + 4": 30, "[words + si]": 20, "[words] + 4": 14,
        "[bx + si]": 20, "[bx][si]": 20, "4[bx]": 30, "ds:[bx]": 10, "es:bx + 2": 20,
        "word ptr text": 0x6548, "byte ptr [bx + 1]": 0, "byte ptr words + 2": 20,
        "offset words == bx": 1, "seg words == ds": 1, "sizeof words": 6, "lengthof words": 3,
        "type here": 3, "here.y": -2, "here[3].y": 4, "[bx + 11].y": -2, "text[1] == 'e'": 1,
        "words + text": 82, "LIMIT * 2 + 1": 15, "-7 / 2": -3, "7 mod 4": 3, "1 shl 4": 16,
        "10h + 0x10 + 10b + 10o + 10": 52, "'AB'": 0x4142, "ax == -1": 1, "ax == 0FFFFh": 1,
        "ax > 5": 1, "al & 2 == 2": 1, "si eq 2 and not (ah lt 1)": -1, "cf && !zf": 1,
        "carry?": 1, "high 1234h": 0x12, "[bp]": 0, "byte ptr 0040:0049": 3, "ratio > 1.4": 1,
        "$ == start + 12": 1, "(1 eq 1) and 4": 4, "not (si == 2)": 0, "(si == 2) xor (1 eq 1)": 0,
    }.items(),
)  # fmt: skip
def test_masm(rig, text, number):
    assert rig.evaluate(text).number == number


def test_nasm(tmp_path):
    (tmp_path / "p.asm").write_text(NASM)
    rig = Rig(tmp_path / "p.asm")
    rig.go("step")
    expected = {
        "words": 0x104, "words == bx": 1, "[words + 2]": 20, "byte [es:bx]": 10, "[letter]": 65,
        "word [letter - 1]": 0x4100, "'AB'": 0x4241, "$0a": 10, ".next": 0x103, "[bx] + 1": 11,
        "-7 / 2 & 0FFFFh": 0xFFFC, "-7 // 2": -3, "-8 >>> 1": -4, "(1 == 1) & 4": 0,
    }  # fmt: skip
    assert {text: rig.evaluate(text).number for text in expected} == expected
    assert rig.do("words = 1, 2").endswith("0104 -> 0001h 0002h (1, 2)")


@pytest.mark.parametrize(
    ("line", "answer"),
    [
        ("words", "000Ah 0014h 001Eh (10, 20, 30)"),
        ("text", '"Hello"'),
        ("ax", "FFFFh (65535, -1)"),
        ("si == 2", "true"),
        ("al = 'x'", "78h (120) 'x'"),
        ("zf = 1", "1"),
        ("text = 'Je'", '"Jello"'),
        ("words = 1, -1", "0001h FFFFh 001Eh (1, 65535, 30)"),
        ("here.y = -5", "FFFBh (-5)"),
        ("ratio = -0.25", "-0.25"),
        ("show", "05h (5)"),
    ],
)
def test_showing_and_changing(rig, line, answer):
    assert rig.do(line) == answer


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("wrods", "did you mean 'words'"),
        ("al = 256", "does not fit"),
        ("text = 'too long'", "room for 5"),
        ("LIMIT = 1", "only memory"),
        ("1 / 0", "division by zero"),
        ("0FF", "ends in h"),
        ("[bx", "a ] is missing"),
        ("here.z", "no field"),
        ("(" * 500, "at most 120"),
        ("[bx]" + ".x" * 200, "at most 120"),
        ("break words", "use a watchpoint"),
        ("break 999", "no code at line 999"),
        ("break other.asm:3", "not one of"),
        ("break start if nothing", "no symbol"),
        ("watch 5", "never changes"),
        ("keys {Nope}", "no key called"),
    ],
)
def test_mistakes(rig, line, message):
    with pytest.raises(UsageError, match=message):
        rig.do(line)


PIECES = """words text here ratio start LIMIT .x .y . x ax al bx eax ip cs es cf if $ @data [ ] [ ]
( ) + - * / % mod shl shr << not ! ~ & | and || == = < >= : , byte word qword real4 real10 ptr
offset seg sizeof 0 1 2 -1 0FFFFh 99999999999999999999 1.5 1e5 0x 'a' '' 'long' ' " é ² \0 \x1b
FFFF:FFFF zzzz:zzzz break watch who delete keys { int 4 p.asm:5"""


def test_random_lines_give_an_answer_or_a_clear_error(rig):
    chance, answers = random.Random(7), 0
    for _ in range(6000):
        line = chance.choice(("", " ", " ")).join(
            chance.choices(PIECES.split(), k=chance.randint(1, 6))
        )
        with suppress(UsageError):
            commands.execute(rig, line)
            answers += 1
        rig.interrupt()
    assert answers > 300
