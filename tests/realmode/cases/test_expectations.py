"""Each expectation and rule, with a right program and one that is wrong in just that way."""

import pytest

import realmode
from tests.command import write_source

DATA = "Result db 0 / Other db 1 / Table dw 1, 2, 3 / Name1 db 'OUT.TXT', 0"
PUT = "mov ah, 2 / mov dl, '{}' / int 21h"
CELL = "mov ax, 0B800h / mov es, ax / mov word ptr es:[{} * 160 + 4], {}h"
DOT = "mov ax, {}h / int 10h / mov ax, 0C0{}h / mov cx, 5 / mov dx, 7 / int 10h"
CREATE = "mov ah, 3Ch / xor cx, cx / mov dx, offset Name1 / int 21h"
READ_LINE = "mov byte ptr ds:[2000h], 20 / mov dx, 2000h / mov ah, 0Ah / int 21h"
WORDS = {"buffers": {"Data": {"words": [1, 2]}}, "registers": {"si": "Data"}}


def solution(folder, code, name="p.asm", is_procedure=False, **keys):
    code, data = ("nop", f"Work proc / {code} / ret / Work endp / ") if is_procedure else (code, "")
    return realmode.Solution(write_source(folder / name, code, data + DATA), **keys)


def row(name, keys, right, wrong, message, line=None):
    return pytest.param(keys, right, wrong, message, line, id=name)


def expect(**table):
    return {"expect": table}


def call(given=None, **table):
    return {"call": "Work", "set": given or {}, "expect": table}


def ruled(**rules):
    return {"call": "Work", "rules": rules}


CASES = [
    row("register", call(registers={"ax": -2}), "mov ax, -2", "mov ax, 254 / nop",
        "AX is 00FEh (254); expected FFFEh (65534 or -2)", "mov ax, 254"),
    row("a zero that was never written", call(registers={"dx": 0}), "xor dx, dx", "nop",
        "no line of yours writes to it"),
    row("half a register", call(registers={"ax": 0x102}), "mov ax, 102h", "mov al, 2 / mov ah, 3",
        "AX is 0302h", "mov ah, 3"),
    row("a pointer", call(WORDS, registers={"si": "Data+4"}), "lodsw / lodsw", "lodsw",
        "which is Data+4", "lodsw"),
    row("a register that DOS wrote", call(registers={"al": 5}), "mov ah, 30h / int 21h",
        "mov ah, 19h / int 21h / nop", "AL is 02h", "int 21h"),
    row("flag", call({"flags": {"cf": True}}, flags={"cf": False}), "clc",
        "cmp bx, 0FFFFh / inc ax", "CF is 1; expected 0", "cmp bx, 0FFFFh"),
    row("preserved", call(preserved=["bx"]), "push bx / xor bx, bx / pop bx", "xor bx, bx",
        "BX is not preserved", "xor bx, bx"),
    row("swapped pops", call(preserved=["si", "di"]), "nop", "push si / push di / pop si / pop di",
        "SI is not preserved", "pop si"),
    row("direction", call(preserved=["df"]), "std / cld", "std", "DF is not preserved", "std"),
    row("pascal", call({"stack": [1, 2]}, stack="pascal"), "ret 4", "nop",
        "removed 0 bytes from the stack, and was given 4", "ret"),
    row("c", call({"stack": [1, 2]}, stack="c"), "nop", "ret 4", "its caller removes", "ret 4"),
    row("neither", call({"stack": [7]}, registers={"ax": 7}), "mov bp, sp / mov ax, [bp+2]",
        "mov ax, 7 / ret 40", "removed 40 bytes", "ret 40"),
    row("push without pop", call(stack="balanced"), "nop", "push si", "stayed on the stack", "ret"),
    row("exit in a procedure", call(registers={"bx": 1}), "mov bx, 1", "mov bx, 1 / int 20h",
        "Work did not return", "int 20h"),
    row("buffer", call(WORDS, buffers={"Data": [1, -2]}), "neg word ptr [si+2]",
        "neg byte ptr [si+2] / mov [si], word ptr 1", "Data is [1, 254]; expected [1, -2]", "neg"),
    row("a buffer written in part", call(WORDS, buffers={"Data": [0, 0]}),
        "mov word ptr [si], 0 / mov word ptr [si+2], 0", "mov word ptr [si], 0",
        "no line of yours writes to the first place that is wrong"),
    row("ES is ready", call({**WORDS, "registers": {"di": "Data"}}, buffers={"Data": [9]}),
        "mov ax, 9 / stosw", "mov ax, 8 / stosw", "Data is 8; expected 9", "stosw"),
    row("one element too many", call(WORDS, registers={"ax": 3}), "lodsw / add ax, [si]",
        "lodsw / add ax, [si] / add ax, [si+2]", "expected 0003h", "add ax, [si+2]"),
    row("variable given", call({"variables": {"Table": [5, 6]}}, variables={"Result": 6}),
        "mov ax, Table+2 / mov Result, al", "mov ax, Table / mov Result, al", "Result is 5",
        "mov Result, al"),
    row("address", call({"memory": {"DS:3000": "a"}}, memory={"DS:3000": "A"}),
        "sub byte ptr ds:[3000h], 32", "add byte ptr ds:[3000h], 32", "expected 'A'"),
    row("write past a buffer", call(WORDS, writes_only=["Data"]), "push ax / pop [si+2]",
        "mov [si+3], ax", "it writes to Data+4, outside its 4 bytes", "mov [si+3], ax"),
    row("write of the same value", call(writes_only=["Result"]), "mov Result, 1", "mov Other, 1",
        "it writes to Other", "mov Other, 1"),
    row("write into the caller's stack", call({"stack": [1]}, writes_only=[]),
        "mov cx, 900 / a: push ax / loop a / add sp, 1800 / mov bp, sp / mov [bp+2], ax",
        "mov bp, sp / mov [bp+4], ax", "should leave alone", "mov [bp+4], ax"),
    row("the timer is no stray", call(writes_only=["screen"]),
        f"{CELL.format(0, 741)} / mov dx, 4 / a: loop a / dec dx / jnz a / {PUT.format('a')}",
        "mov ah, 47h / mov dl, 0 / mov si, offset Table / int 21h", "writes to Table", "int 21h"),
    row("output", expect(output="ab"), f"{PUT.format('a')} / {PUT.format('b')}",
        f"{PUT.format('a')} / mov al, 'c' / int 29h", "output line 1 is 'ac'", "int 29h"),
    row("echo of keys", {"keys": "9", "echo": False, **expect(output_contains="9")},
        f"mov ah, 1 / int 21h / {PUT.format(9)}", "mov ah, 1 / int 21h", "the output lacks '9'"),
    row("echo of a line", {"keys": "98\b\n", "echo": False, **expect(output="9")},
        f"{READ_LINE} / {PUT.format(9)}", READ_LINE, "expected '9'"),
    row("a number within another", expect(output_numbers=[9]), PUT.format(9),
        f"{PUT.format(1)} / {PUT.format(9)}", "are [19]; expected [9]", "int 21h"),
    row("pattern", expect(output_matches="^7$"), PUT.format(7), PUT.format(8), "does not match"),
    row("exit code", expect(exit_code=3), "mov ax, 4C03h / int 21h", "mov ax, 4C04h / int 21h",
        "the exit code is 4", "mov ax, 4C04h"),
    row("a crash is no exit", expect(exit_code=0), "nop", "mov ax, 5000h / jmp ax", "went astray",
        "jmp ax"),
    row("any ending", {"ending": "any", "limit": 0.1, **expect(output="7")},
        f"{PUT.format(7)} / jmp $", f"{PUT.format(7)} / mov bl, 0 / div bl", "divide", "div bl"),
    row("a last key", {"ending": "any", **expect(output="7")},
        f"{PUT.format(7)} / mov ah, 0 / int 16h", "mov ah, 0 / int 16h", "expected '7'"),
    row("through DOS", {"ending": "exit", **expect(output="")}, "nop", "hlt", "through DOS", "hlt"),
    row("the row", expect(screen="\n\n  X"), CELL.format(2, 758), CELL.format(20, 758),
        "screen row 2, counting from 0"),
    row("black on black", expect(screen_contains="X"), CELL.format(2, 758), CELL.format(2, 58),
        "cannot be seen"),
    row("cell", expect(cells={"row": 2, "column": 2, "text": "X"}), CELL.format(2, 758),
        CELL.format(3, 758), "which is at row 3, column 2", "mov word ptr es:"),
    row("hidden cell", expect(cells={"row": 2, "column": 2, "text": "X"}), CELL.format(2, 1758),
        CELL.format(2, 1158), "it is blue (1) on blue (1)", "mov word ptr es:"),
    row("colour", expect(cells={"row": 2, "column": 2, "foreground": "green", "background": 1}),
        CELL.format(2, 9258), CELL.format(2, "1A58"), "light green (10); expected green (2)"),
    row("cell in graphics", expect(cells={"row": 0, "column": 0, "text": "X", "foreground": "red"}),
        "mov ax, 12h / int 10h / mov ax, 0E58h / mov bx, 4 / int 10h",
        "mov ax, 12h / int 10h / mov ax, 0E58h / mov bx, 5 / int 10h", "magenta (5)"),
    row("pixel", expect(pixels={"x": 5, "y": 7, "colour": 4}), DOT.format(13, 4), DOT.format(13, 2),
        "the pixel at (5, 7) is 2; expected 4", "int 10h"),
    row("pixel as seen", expect(pixels={"x": 5, "y": 7, "colour": "brown"}), DOT.format(12, 6),
        DOT.format(12, 4), "is #AA0000; expected #AA5500"),
    row("mode", expect(mode=0x13), DOT.format(13, 4), "nop", "the video mode is 03h"),
    row("file", expect(files={"OUT.TXT": ""}), CREATE, "nop", "drive C: has no file OUT.TXT"),
    row("no file", expect(files={"OUT.TXT": False}), "nop", CREATE, "expected no such file"),
    row("other files", expect(changes_only=[]), "nop", CREATE, "OUT.TXT was changed"),
    row("forbidden", ruled(forbid=["mul"]), "add ax, ax ; no mul here / mult: nop",
        "jmp short a / a: mul bl", "it uses MUL", "mul bl"),
    row("forbidden on a path not taken", ruled(forbid=["jz"]), "nop",
        "stc / jc a / je a / a: nop", "it uses JZ", "je a"),
    row("forbidden in bytes", ruled(forbid="mul"), "db 90h", "db 0F6h, 0E3h", "it uses MUL", "db"),
    row("forbidden behind a pointer", ruled(forbid="movs"), "ret / a: movsb",
        "mov ax, offset a / jmp ax / a: movsb", "it uses MOVS", "movsb"),
    row("forbidden service", ruled(forbid=["int 21h/02h"]), "mov ah, 30h / int 21h",
        "mov ah, 1 / inc ah / int 21h", "it uses INT 21h/02h", "int 21h"),
    row("required", ruled(require=["loop or rep"]), "xor cx, cx / rep stosb",
        "ret / a: loop a", "Work does not use LOOP or REP"),
    row("processor", ruled(cpu="8086"), "shl ax, 1", ".186 / pusha / popa", "needs a 186", "pusha"),
    row("budget", ruled(max_instructions=3), "nop / nop", "nop / nop / nop", "more than 3"),
]  # fmt: skip


@pytest.mark.parametrize(("keys", "right", "wrong", "message", "line"), CASES)
def test_the_right_program_passes_and_the_wrong_one_is_told_why(
    tmp_path, keys, right, wrong, message, line
):
    solution(tmp_path, right, "right.asm", "call" in keys).check(**keys)
    verdict = solution(tmp_path, wrong, "wrong.asm", "call" in keys).judge(**keys)
    assert verdict.points == 0
    assert message in "\n".join(verdict.lesson())
    if line:
        assert line in verdict.failures[0].line.text


@pytest.mark.parametrize(
    ("value", "passes"), [(8, True), (264, False), ([8, 1], False), ("\x08\x01", False)]
)
def test_a_variable_does_not_pass_with_its_neighbours_help(tmp_path, value, passes):
    program = solution(tmp_path, "mov Result, 8", version=1)
    assert program.judge(expect={"variables": {"Result": value}}).passed == passes


def test_version_1_reads_the_screen_as_it_did_and_names_the_true_row(tmp_path):
    program = solution(tmp_path, CELL.format(20, 58), version=1)
    program.check(expect={"screen": "  X"})
    assert "row 20," in program.judge(expect={"screen": "Y"}).failures[0].text


@pytest.mark.parametrize(
    ("word", "reference", "alike", "unlike"),
    [
        ("bx", "mov bx, 4", "mov bl, 4 / mov bh, 0", "mov bl, 4"),
        ("zf", "cmp ax, ax", "xor bx, bx", "or sp, sp"),
        ("Table", "inc Table+4", "mov Table+4, 4", "inc Table+2"),
        ("DS:3000-3001", "mov ds:[3000h], sp", "mov ax, sp / mov ds:[3000h], ax", "nop"),
        ("output", PUT.format(1), "mov al, '1' / int 29h", PUT.format(2)),
        ("screen", CELL.format(2, 758), CELL.format(2, 458), CELL.format(1, 758)),
        ("cells", CELL.format(2, 758), CELL.format(2, 758), CELL.format(2, 458)),
        ("picture", CELL.format(0, 758), f"{PUT.format(' ')} / int 21h / {PUT.format('X')}", "nop"),
        ("files", CREATE, f"{CREATE} / {CREATE}", "nop"),
        ("files", "nop", "mov ah, 30h / int 21h", CREATE),
    ],
)
def test_the_same_as_a_reference(tmp_path, word, reference, alike, unlike):
    solution(tmp_path, reference, "reference.asm", True)
    for code in alike, unlike:
        program = solution(tmp_path, code, "p.asm", True, reference=tmp_path / "reference.asm")
        assert program.judge(call="Work", same=[word]).passed == (code == alike)


def test_a_picture_may_have_caught_the_cursor_or_not(tmp_path):
    program = solution(tmp_path, PUT.format("X"))
    pc = realmode.load(tmp_path / "p.asm")
    pc.run()
    pc.screen.save(tmp_path / "shot.png")
    assert pc.screen.pixel(8, 14) != (0, 0, 0)
    program.check(expect={"picture": tmp_path / "shot.png"})
    verdict = solution(tmp_path, PUT.format("Y")).judge(expect={"picture": tmp_path / "shot.png"})
    assert "more differ" in verdict.failures[0].text


def test_partial_credit_is_a_share_of_the_checks_and_a_broken_rule_takes_all(tmp_path):
    program = solution(tmp_path, "mov ax, 1 / mov bx, 2", is_procedure=True)
    case = call(registers={"ax": 1, "bx": 3}, preserved=["cx", "dx"]) | {"points": 2}
    assert program.judge(**case).points == 0
    assert program.judge(**case, partial=True).points == 1.5
    assert program.judge(**case, partial=True, rules={"forbid": "mov"}).points == 0


def test_running_out_of_real_time_never_passes(tmp_path):
    program = solution(tmp_path, "a: inc ax / jmp a", limit=86400, timeout=0.1)
    for keys in expect(exit_code=124), {"ending": "any", **expect(output="")}:
        assert "seconds of real time" in program.judge(**keys).failures[0].text


def test_a_failure_brings_the_hints_that_a_run_gives_and_no_false_one(tmp_path):
    text = ".model small / .stack / .data / Text db 'Hi$' / .code / Show: mov dx, offset Text"
    text += " / mov ah, 9 / int 21h / ret / Go: call Show / mov ax, 4C00h / int 21h / end Go"
    (tmp_path / "p.asm").write_text(text.replace(" / ", "\n"))
    program = realmode.Solution(tmp_path / "p.asm")
    assert "DS has not been pointed" in program.judge(expect={"output": "Hi"}).hints[0]
    verdict = program.judge(call="Show", expect={"output": "Ho"})
    assert ("'Hi'" in verdict.failures[0].text, verdict.hints) == (True, ())


def test_strict_refuses_what_the_sources_own_assembler_would(tmp_path):
    verdict = solution(tmp_path, "push 5 / pop ax", dialect="masm").judge(rules={"strict": True})
    assert verdict.failures[0].line.number == 4
    solution(tmp_path, "push ax / pop ax", dialect="masm").check(rules={"strict": True})
