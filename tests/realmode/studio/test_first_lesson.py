"""The manual's first lesson, done as it says."""

import re

from tests.command import ROOT

LESSON = (ROOT / "docs/first-lesson.md").read_text(encoding="utf-8")


def test_the_first_lesson(student):
    studio, runner = student.studio, student.studio.runner
    student.open(re.search(r"(?s)```asm.*?\n(.*?)```", LESSON)[1], "double.asm")
    studio.bars.by_name["Check for mistakes"].setChecked(True)
    student.press("F9")
    student.until(studio.bench.pc_screen.hasFocus)
    student.type("3")
    student.until(lambda: student.problems)
    assert "RET takes 0000h" in student.problems[0]

    studio.bench.messages.itemActivated.emit(studio.bench.messages.item(0))
    student.until(lambda: student.editor.next_line == 19)
    top, under = student.rows(studio.bench.stack)[1:3]
    assert top.endswith("saved BX") and under.endswith("return to line 8")

    studio.tabs.page.setFocus()
    student.editor.go_to(18)
    student.press("End")
    student.type("\npop  bx")
    student.command("Alt+F9")
    assert student.screen_text == "36"

    studio.tabs.page.setFocus()
    student.editor.go_to(9, 14)
    student.command("Alt+W", *["Shift+F7"] * 4)
    assert (runner.next_line().line, student.said) == (18, "Adds BL (3) to AL (3), giving 6.")
