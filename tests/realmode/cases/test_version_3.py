"""What version 3 asks for, each with programs that do it in several ways and ones that do not."""

import random
import re
from contextlib import ExitStack, suppress

import pytest

import realmode
from realmode.cases import patterns
from realmode.grading.reopening import computer_at
from tests.command import write_source

KEY, QUIET_KEY = "mov ah, 1 / int 21h", "mov ah, 0 / int 16h"
PUT = "mov dl, al / mov ah, 2 / int 21h"
CLEAR = "mov ax, 3 / int 10h"


def say(text):
    codes = ", ".join(map(str, text.encode("cp437")))
    return f"push ax / call @F / db {codes}, '$' / @@: pop dx / mov ah, 9 / int 21h / pop ax"


def put_at(row, column, character, colour=7):
    move = f"mov dx, {row * 256 + column} / mov bx, {colour} / mov ah, 2 / int 10h"
    return f"{move} / mov ax, 900h + '{character}' / mov cx, 1 / int 10h"


def paint(row, column, text, colour=7):
    start = 160 * row + 2 * column
    stores = (f"mov word ptr es:[{start + 2 * at}], {colour * 256 + ord(each)}"
              for at, each in enumerate(text))  # fmt: skip
    return " / ".join(["push 0B800h / pop es", *stores])


@pytest.fixture
def judge(tmp_path):
    def verdict(program, keys, reference=None, version=3):
        for name, source in ("p.asm", program), ("r.asm", reference or "nop"):
            write_source(tmp_path / name, *([source] if isinstance(source, str) else source))
        top = {"version": version, "reference": reference and "r.asm"}
        with realmode.Solution("p.asm", folder=tmp_path, **top) as solution:
            return solution.judge(**keys)

    return verdict


def assert_verdict(verdict, complaint):
    lesson = "\n".join(verdict.lesson())
    assert complaint in lesson if complaint else not lesson


@pytest.mark.parametrize(
    ("text", "keys", "answer", "complaint"),
    [
        ("2 and 40 make 042. Press a key", {}, 42, ""),
        ("Result42\x1b[0m", {}, 42, ""),
        ("It is 2Ah", {}, 42, ""),
        ("It is 101010b", {}, 42, ""),
        ("Sum:-42", {}, 42, ""),
        ("Sum:-42", {}, -42, ""),
        ("50-42", {}, 42, ""),
        ("Sum = -42", {}, 42, "is -42; expected 42"),
        ("42 is not 43", {}, 42, "taken as the last number, is 43"),
        ("nothing", {}, 42, "it shows no number"),
        ("1 gives FF in hex. Press a key for each", {"base": 16}, 255, ""),
        ("1 gives ff\r\nBad", {"base": 16}, "0FFh", ""),
        ("PRESS A KEY 1B", {"base": 16}, 28, "is '1B'; expected '1C'"),
        ("5 is 00000101, in base 2", {"base": 2}, 5, ""),
        ("2A", {"base": [10, 16]}, 42, ""),
        ("n=3: 1, 1, 2", {"answer": "last 3 numbers"}, [1, 1, 2], ""),
        ("Q=1 R=9\r\nq = 07   r = 2", {"answer": r"q=(\d+) r=(\d+)"}, [7, 2], ""),
        ("Is NOT  prime", {"answer": "(not )?prime"}, "not", ""),
        ("Is prime", {"answer": "(not )?prime"}, "not", "is ''; expected 'not'"),
        ("12", {"answer": r"\bx(\d)"}, 1, r"nothing that matches '\bx(\d)'"),
    ],
)
def test_an_answer_among_any_words(judge, text, keys, answer, complaint):
    assert_verdict(judge(say(text), {**keys, "expect": {"answer": answer}}), complaint)


DOUBLE = "add al, al / sub al, '0'"
DIGITS = {"keys": [{"random": [1, 4]}], "same": ["answer"]}


@pytest.mark.parametrize(
    ("program", "complaint"),
    [
        (f"{say('Type 1 to 4: ')} / {KEY} / {DOUBLE} / {PUT}", ""),
        (f"{QUIET_KEY} / {DOUBLE} / mov ah, 0Ah / mov cx, 1 / xor bx, bx / int 10h", ""),
        (f"{QUIET_KEY} / {DOUBLE} / push 0B800h / pop es / mov es:[500], al", ""),
        (f"{KEY} / inc al / {PUT}", "is 3; expected 4\n  printed at "),
        (KEY, "it shows no number"),
        (say("2"), "it reads none of the keys"),
    ],
)
def test_the_answer_is_the_references_for_any_input(judge, program, complaint):
    assert_verdict(judge(program, DIGITS, f"{KEY} / {DOUBLE} / {PUT}"), complaint)


LOOSE = {"ignore": ["case", "spacing"]}
GREEN = {"cells": [{"text": "Hi", "foreground": ["green", "light green"]}]}
SHAPE = {"cells": [{"text": " *\n***"}]}
NO_ERROR = {"output_contains": "ok", "not": {"output_contains": "error", "output_matches": r"\d"}}
BACKWARDS = f"{put_at(5, 9, 'i')} / {put_at(5, 8, 'H')} / {put_at(7, 0, '!')}"
COLOURED = "mov ax, 0900h + 'a' / mov bx, 2 / mov cx, 1 / int 10h / mov ah, 0Eh / int 10h"


@pytest.mark.parametrize(
    ("program", "expect", "keys", "complaint"),
    [
        (say("HELLO ,\r\n world"), {"output": "Hello, World"}, LOOSE, ""),
        (say("HELLO"), {"output": "Hello", "screen": "hello"}, {"ignore": "case"}, ""),
        (say("HELLO"), {"output": "Hello"}, {"ignore": "spacing"}, "is 'HELLO'"),
        (say("12"), {"output_contains": "1 2"}, LOOSE, "lacks '1 2'"),
        (say("A = 1"), {"output_matches": r"^a=\d$", "screen_contains": "a=1"}, LOOSE, ""),
        (say("ok"), NO_ERROR, {}, ""),
        (say("ok ERROR"), NO_ERROR, LOOSE, "forbidden: 'error' in the output"),
        (say("ok 1"), NO_ERROR, {}, r"forbidden: a match of '\d'"),
        (BACKWARDS, {"output": "Hi\n!"}, {}, ""),
        (f"{COLOURED} / {COLOURED}", {"output": "aa"}, {}, ""),
        (put_at(1, 1, "x"), {"output": "y"}, {}, "printed at "),
        (f"{paint(2, 2, 'Hi')} / {paint(9, 70, 'Hi', 10)}", GREEN, {}, ""),
        (paint(9, 7, "H I", 2), GREEN, LOOSE, ""),
        (paint(9, 7, "Hi", 4), GREEN, {}, "row 9, column 7 has the foreground red"),
        (paint(9, 7, "Hi", 0x22), GREEN, {}, "cannot be seen"),
        (paint(9, 7, "Ho", 2), GREEN, {}, "the screen lacks 'Hi' in green (2) or"),
        (paint(9, 7, "Hi"), {"cells": [{"text": "Hi", "row": 8}]}, {}, "lacks 'Hi' at row 8"),
        (paint(9, 7, "   ", 0x10), {"cells": [{"width": 3, "background": "blue"}]}, {}, ""),
        (f"{paint(3, 5, '*')} / {paint(4, 4, '***')}", SHAPE, {}, ""),
        (f"{paint(3, 4, '*')} / {paint(4, 4, '***')}", SHAPE, {}, "the screen lacks"),
    ],
)  # fmt: skip
def test_text(judge, program, expect, keys, complaint):
    assert_verdict(judge(program, {**keys, "expect": expect}), complaint)


@pytest.mark.parametrize(
    ("ending", "complaint"),
    [
        ("nop", ""),
        (f"{QUIET_KEY} / {CLEAR}", ""),
        ("a: mov ah, 1 / int 16h / jz a", ""),
        (f"a: {QUIET_KEY} / cmp al, 27 / jne a", ""),
        (f"{KEY} / {KEY}", "one more key does not end it"),
        ("jmp $", "one more key does not end it"),
    ],
)
def test_a_last_key_is_an_ending(judge, ending, complaint):
    keys = {"ending": "key", "expect": {"screen": "7", "exit_code": 0}}
    assert_verdict(judge(f"{say('7')} / {ending}", keys), complaint)


@pytest.mark.parametrize(
    ("code", "keys", "complaint"),
    [
        ("mov ax, 42", {}, ""),
        ("mov ax, 42 / mov al, 0 / mov ah, 4Ch / int 21h", {}, ""),
        ("mov ah, 0 / mov al, 42 / mov ah, 4Ch / xor al, al / jmp a / a: int 21h", {}, ""),
        ("mov ah, 0 / mov al, 42 / mov ah, 4Ch / int 21h", {}, ""),
        ("mov ax, 42 / ret", {}, ""),
        ("mov ax, 42 / hlt", {}, ""),
        (f"mov ax, 42 / {KEY}", {"ending": "key"}, ""),
        ("mov ax, 41", {}, "p.asm:4: start: mov ax, 41"),
        ("mov ax, 42 / jmp $", {"limit": 0.1}, "still running"),
        ("mov ax, 42 / Done: inc ax", {"at": "Done"}, ""),
        ("mov ax, 42 / fin: inc ax", {"at": "Done", "names": {"Done": "fin"}}, ""),
        ("mov ax, 42 / ret / Done: inc ax", {"at": "Done"}, "it never reaches Done"),
    ],
)
def test_a_look_before_the_exit_or_at_a_label(judge, code, keys, complaint):
    case = {"at": "before exit", **keys, "expect": {"registers": {"ax": 42}}}
    assert_verdict(judge(code, case), complaint)


LARGER = "mov ax, {0} / cmp ax, {1} / jae ok / mov ax, {1} / ok: "
ANY_NAMES = {
    "at": "before exit",
    "names": {"A": ["x", "*"], "B": ["*2", "*"], "Max": ["*", "ax", "bx"]},
    "set": {"variables": {"A": {"random": [1, 99]}, "B": {"random": [1, 99]}}},
    "same": ["Max"],
}


@pytest.mark.parametrize(
    ("code", "data", "complaint"),
    [
        (LARGER.format("x", "n2") + "mov r, al / mov al, 0", "r db ? / n2 dw 1 / x dw 2", ""),
        (LARGER.format("p", "q") + "nop", "spare dw ? / p dw 1 / q dw 2", ""),
        (LARGER.format("p", "q") + "mov p, ax / xor ax, ax", "p dw 1 / q dw 2", ""),
        ("mov ax, p / mov bx, q", "p dw 1 / q dw 2", "not in the same place for every input"),
        (LARGER.format("p", "q") + "nop", "ask db 'Max:$' / p dw 1 / q dw 2", ""),
        ("mov r, 300", "p dw 1 / q dw 2 / r dw ?", "r is 300"),
        ("nop", "p dw 1", "no variable for the input B"),
    ],
)
def test_other_names_and_whichever_holds_the_result(judge, code, data, complaint):
    reference = LARGER.format("A", "B") + "mov Max, ax", "A dw 1 / B dw 2 / Max dw ?"
    assert_verdict(judge((code, data), ANY_NAMES, reference), complaint)


def test_a_variable_that_merely_starts_with_the_result_does_not_hold_it(judge):
    case = {"expect": {"variables": {"*": 300}}}
    assert judge(("mov word ptr r, 300", "r db 2 dup (?)"), case).passed
    assert not judge(("inc r", "n dw 300 / r db 0"), case).passed


def test_a_place_may_be_a_segment(tmp_path):
    source = "{0} segment\ndb 1, 2\n{0} ends\ncode segment\nassume cs:code\ns: mov ax, {0}\n"
    source += "mov ds, ax\n{1} byte ptr ds:[1]\nmov ax, 4C00h\nint 21h\ncode ends\nend s"
    for name, words in ("r", ("table", "inc")), ("a", ("data", "inc")), ("b", ("table", "dec")):
        (tmp_path / f"{name}.asm").write_text(source.format(*words))
    case = {"names": {"table": "data"}, "set": {"memory": {"table+1": {"bytes": [7]}}}}
    for name, reasons in ("a.asm", []), ("b.asm", ["table is [1, 6]; expected [1, 8]"]):
        with realmode.Solution(name, folder=tmp_path, reference="r.asm") as solution:
            assert solution.judge(**case, same=["table"]).reasons() == reasons


def resident(handler, vector="7Ch", leave="mov dx, 20h / mov ax, 3100h / int 21h"):
    install = f"mov dx, offset h / mov ax, 2500h + {vector} / int 21h"
    return f"jmp go / n dw 2 / h: {handler} / go: {say('In.')} / {install} / Ready: {leave}"


SERVICE = {
    "call": "int 7Ch",
    "set": {"registers": {"ax": 6}},
    "expect": {"registers": {"ax": 8}, "preserved": ["bx", "if"], "output": ""},
}


@pytest.mark.parametrize(
    ("program", "keys", "complaint"),
    [
        (resident("add ax, cs:n / iret"), {}, ""),
        (resident("add ax, cs:n / sti / retf 2", leave="mov dx, offset go / int 27h"), {}, ""),
        (resident("add ax, cs:n / iret", leave="nop"), {"at": "Ready"}, ""),
        (resident("add ax, ds:n / iret"), {}, "AX is 0006h"),
        (resident("add ax, 2 / mov bx, ax / iret"), {}, "BX is not preserved"),
        (resident("add ax, 2 / retf"), {}, "INT 7Ch left 2 more bytes on the stack"),
        (resident("add ax, 2 / iret", leave="nop"), {}, "it does not stay resident"),
        (resident("iret", leave="mov dx, 9 / mov ax, 3100h / int 21h"), {}, "too little memory"),
        (resident("add ax, 2 / iret", "7Dh"), {}, "it leaves no handler for INT 7Ch"),
        ("jmp $", {}, "does not exit through DOS"),
    ],
)
def test_a_call_of_an_interrupt(judge, program, keys, complaint):
    assert_verdict(judge(program, SERVICE | keys), complaint)


def test_a_handler_that_was_copied_elsewhere_keeps_its_lines(judge):
    install = "push 0 / pop es / mov si, offset h / mov di, 200h / mov cx, 9 / rep movsb / "
    install += "mov word ptr es:[7Ch * 4], 200h / mov word ptr es:[7Ch * 4 + 2], 0"
    case = SERVICE | {"rules": {"require": "inc"}}
    assert_verdict(judge((install, "h: inc ax / inc ax / iret"), case), "")
    assert_verdict(judge((install, "h: inc ax / dec ax / iret"), case), ": dec ax")


def test_the_teachers_program_runs_after_the_students(judge, tmp_path):
    write_source(tmp_path / "try.asm", f"{QUIET_KEY} / int 7Ch / mul bl / mov al, cl / {PUT}")
    case = {"then": "try.asm", "keys": [{"random": [0, 7]}], "rules": {"forbid": "mul"}}
    case, right = case | {"same": ["output"]}, resident("add al, 2 / mov cl, al / iret")
    assert_verdict(judge(right.replace("73,", "74,"), case, right), "")
    assert_verdict(judge(resident("mov cl, al / iret"), case, right), "is '0'; expected '2'")


def test_keys_reach_a_resident_program(judge):
    shows = "push ax / push es / in al, 60h / cmp al, 3Bh / jne no / "
    shows += f"{paint(0, 0, 'F1')} / no: mov al, 20h / out 20h, al / pop es / pop ax / iret"
    for key, complaint in ("{F1}", ""), ("{F2}", "lacks 'F1'"):
        case = {"keys": key, "expect": {"screen_contains": "F1"}}
        assert_verdict(judge(resident(shows, 9), case), complaint)


@pytest.mark.parametrize(
    ("code", "in_version_2", "in_version_3"),
    [
        ("nop", 3, 0),
        ("inc ax", 3, 0),
        ("add ax, bx / inc cx", 3, 3),
        ("add ax, bx", 4, 4),
    ],
)
def test_what_holds_anyway_earns_no_share_alone(judge, code, in_version_2, in_version_3):
    case = {"call": "P", "points": 4, "partial": True, "set": {"registers": {"ax": 2, "bx": 3}}}
    case["expect"] = {"registers": {"ax": 5}, "preserved": ["bx", "cx"], "stack": "c"}
    points = [judge(("nop", f"P: {code} / ret"), case, version=each).points for each in (2, 3)]
    assert points == [in_version_2, in_version_3]


@pytest.mark.parametrize(
    ("code", "passes"),
    [
        ("push bp / mov bp, sp / pop bp", False),
        ("add ax, bx", True),
        ("push ax / push bx / pop ax / pop bx", True),
    ],
)
def test_a_bare_frame_fails_even_a_case_that_it_meets(judge, code, passes):
    case = {"call": "P", "set": {"registers": {"ax": 0, "bx": 0}}}
    case["expect"] = {"registers": {"ax": 0}}
    assert judge(("nop", f"P: {code} / ret"), case).passed == passes


def test_a_required_instruction_has_to_run_for_some_input(judge):
    case = {"call": "P", "set": {"registers": {"cx": {"random": [0, 3]}}}}
    case["rules"] = {"require": ["loop"]}
    dead = "nop", "P: cmp ax, ax / je z / a: loop a / z: ret"
    assert judge(dead, case, version=2).passed
    assert_verdict(judge(dead, case), "P never runs LOOP")
    assert judge(("nop", "P: jcxz z / a: loop a / z: ret"), case).passed


@pytest.mark.parametrize(
    ("code", "passes"),
    [
        ("a: in al, 60h / cmp al, 2Eh / jne a", True),
        ("a: mov ah, 1 / int 16h / jz a", True),
        ("mov ah, 3Fh / xor bx, bx / mov cx, 1 / mov dx, 2000h / int 21h", True),
        ("mov ah, 86h / mov cx, 100 / int 15h", False),
    ],
)
def test_the_ways_to_read_a_key(judge, code, passes):
    case = {"keys": "c{Enter}", "expect": {"answer": 7}}
    assert judge(f"{code} / {say('7')}", case).passed == passes


def test_version_2_is_as_it_was(judge):
    assert judge(say("12"), {"keys": "C", "expect": {"output": "12"}}, version=None).passed
    assert judge(put_at(0, 0, "x"), {"expect": {"output": ""}}, version=2).passed
    assert judge(*[("nop", "answer db 1")], {"same": ["answer"]}, ("nop", "answer db 1"), 2).passed


def test_a_failure_shows_the_element_that_differs(judge):
    line = "x" * 200
    assert_verdict(judge(say(line + "a"), {"expect": {"output": line + "b"}}), "xa'; expected ...")
    numbers = " ".join(map(str, range(60)))
    case = {"expect": {"output_numbers": [*range(59), 0]}}
    assert_verdict(judge(say(numbers), case), "element 59, counting from 0, is 59 and not 0")


def test_no_pattern_and_no_output_makes_a_case_hang(judge, monkeypatch):
    monkeypatch.setattr(patterns, "_SECONDS", 0.05)
    program = say("a" * 90 + "b")
    for keys in (
        {"expect": {"output_matches": "(a|aa)+$"}},
        {"expect": {"not": {"output_matches": "(a|aa)+$"}}},
    ):
        assert_verdict(judge(program, keys), "stopped after 0.05 seconds of real time")
    monkeypatch.setattr(patterns, "_SECONDS", 0)
    assert judge(program, {"expect": {"output_matches": "(a|aa)+b"}}, version=2).passed
    with pytest.raises(realmode.UsageError, match="repeats something"):
        judge(program, {"expect": {"output_matches": "((a{1000}){1000}){1000}"}})
    flood = "mov cx, 40000 / mov di, 2000h / mov dx, di / mov al, '1' / rep stosb / "
    flood += "mov cx, 40000 / mov bx, 1 / mov ah, 40h / int 21h"
    assert_verdict(judge(flood, {"expect": {"answer": 1}}), "it shows no number")


def test_a_case_may_ask_for_dosboxs_pace(judge):
    """At 50 instructions in a millisecond, these take more than a second."""
    program, keys = "mov cx, 60000 / l: loop l", {"limit": 1, "expect": {"exit_code": 0}}
    assert judge(program, keys | {"cycles": 70}).passed
    verdict = judge(program, keys | {"cycles": 50})
    assert (verdict.passed, verdict.given["cycles"]) == (False, 50)


def test_a_case_is_explained_alike_whatever_ran_before(tmp_path):
    parts = "Near1 proc / mov ax, 5 / Near1 endp / Far1 proc / mov bx, 2 / ret / Far1 endp"
    write_source(tmp_path / "p.asm", f"{say('Hi')} / mov ax, 4C00h / int 21h / {parts}")
    cases = [
        {"call": "Near1", "expect": {"registers": {"ax": 1}}},
        {"expect": {"output": "Ho"}},
        {"call": "Far1", "expect": {"preserved": ["bx"]}},
    ]
    alone = [realmode.Solution(tmp_path / "p.asm").judge(**case) for case in cases]
    assert all(each.failures[0].line for each in alone)
    assert alone[0].hints
    solution = realmode.Solution(tmp_path / "p.asm")
    assert [solution.judge(**case) for case in cases * 2] == alone * 2


def test_the_command_of_a_failure_opens_the_case(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_source(tmp_path / "q3.asm", resident("iret", leave="nop"))
    with pytest.raises(realmode.CheckFailed) as error:
        realmode.Solution(".", version=3).check(
            **SERVICE, main="q3.asm", at="Go2", names={"Go2": "Ready"}
        )
    given = str(error.value).partition("--given ")[2].strip('"')
    with ExitStack() as stack:
        pc = computer_at(tmp_path, stack, spec_path=None, name=None, given=given, student=None)
        assert pc.source.line_of(16 * pc.machine.regs.cs + pc.machine.regs.ip).text == "h: iret"


@pytest.mark.filterwarnings("ignore:Possible")
def test_a_pattern_means_what_it_does_to_pythons_re():
    parts = [
        *"ae1 :.*+?|()[]{}^$-",
        "{e}",
        "{1,2}",
        "{,}",
        "[[:digit:]]",
        r"\b",
        r"\d",
        r"\[",
        "(?:",
    ]
    chance, compared = random.Random(3), 0
    for _ in range(600):
        typed = "".join(chance.choices(parts, k=chance.randint(1, 5)))
        text = "".join(chance.choices([*"ae1 :[]\n", "{e}"], k=6))
        with suppress(re.error):
            expected = bool(re.search(typed, text, re.M))
            assert bool(patterns.Pattern(typed).match_in(text)) == expected, (typed, text)
            patterns.Pattern(typed, ["spacing"]).match_in(text)
            compared += 1
    assert compared > 100
