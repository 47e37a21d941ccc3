ECHO = "org 100h|again: mov ah, 1|int 21h|cmp al, 13|jne again|ret"


def test_the_waiting_line_is_marked_and_the_keys_are_repeated_after_an_edit(student):
    runner = student.studio.runner
    student.open(ECHO)
    student.press("F9")
    student.until(lambda: student.editor.next_line == 3 and runner.is_running)
    student.type("hi")
    student.until(lambda: student.screen_text == "hi")
    student.command("F9")
    student.editor.replace_text(
        ECHO.replace("|cmp", "|mov dl, '-'|mov ah, 2|int 21h|cmp").replace("|", "\n")
    )
    student.press("Alt+F9")
    student.until(lambda: runner.debugger and student.screen_text == "h-i-")
    student.until(lambda: not runner.debugger.is_repeating)
    student.type("!")
    student.until(lambda: student.screen_text == "h-i-!-")


def test_a_run_waits_unseen_behind_another_programs_tab(student):
    runner, tabs = student.studio.runner, student.studio.tabs
    student.open("org 100h|call f|ret|f: mov ax, 1234h|nop|ret")
    student.command("F11", "F11", "F10")
    debugger = runner.debugger
    student.open("org 100h|ret", "b.asm")
    assert runner.debugger is None
    assert "1234" not in " ".join(student.rows(student.studio.bench.registers))
    tabs.open(student.folder / "a.asm").setFocus()
    assert runner.debugger is debugger
    assert "1234" in " ".join(student.rows(student.studio.bench.registers))
    student.command("Shift+F11")
    assert student.editor.next_line == 3


def test_a_pause_explains_a_hang_and_the_hint_leads_to_its_moment(student):
    runner = student.studio.runner
    student.open(
        "org 100h|mov dx, tick|mov ax, 2508h|int 21h|again: hlt|jmp again|tick: inc ax|iret"
    )
    student.press("F9")
    student.until(lambda: runner.debugger and runner.debugger.timeline.now > 1_200_000)
    student.command("F9")
    student.until(lambda: student.problems)
    assert "no end-of-interrupt" in student.problems[0]
    assert runner.go_to_moment_of(student.studio.review.problems[0])
    student.until(lambda: student.editor.next_line == 7)
