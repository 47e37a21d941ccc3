"""The room that each pane has, and the panes that belong to the window itself."""

import pytest

pytest.importorskip("PySide6.QtWidgets", exc_type=ImportError, reason="needs Qt")

from PySide6.QtCore import QPoint, QSize, Qt
from PySide6.QtGui import QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

COUNT = "include emu8086.inc|org 100h|mov cx, 40|next: mov ax, cx|call print_num_uns|printn ''"
COUNT += "|loop next|ret|define_print_num_uns"


def test_on_a_small_laptop_the_screen_has_its_own_size_and_empty_panes_have_no_room(student):
    bench = student.studio.bench
    student.studio.resize(1366, 697)
    student.open(COUNT)
    student.until(lambda: bench.below.height() < 40)
    assert not (bench.registers.isVisible() or bench.data.isVisible())
    student.command("F9")
    assert bench.registers.isVisible() and bench.memory.isVisible()
    screen = bench.pc_screen
    assert screen.picture.size() == QSize(640, 400)
    screen.clearFocus()
    drawn = screen.grab(screen.picture).toImage().convertToFormat(screen.image.format())
    assert drawn == screen.image

    student.editor.replace_text("mov al, [ax]\nmov ds, 5")
    student.until(lambda: len(student.problems) == 2 and bench.below.height() > 40)
    assert bench.messages.verticalScrollBar().maximum() == 0


def test_all_the_output_is_copied_and_a_picture_is_saved(student):
    output = student.studio.bench.output
    student.open(COUNT)
    student.command("F9", "Ctrl+Shift+U")
    student.until(output.toPlainText)
    student.press("Ctrl+A", "Ctrl+C")
    assert QApplication.clipboard().text().split() == [str(n) for n in range(40, 0, -1)]
    slider = student.studio.bench.timeline.slider
    slider.setValue(slider.maximum() // 2)
    student.until(lambda: 10 < len(output.toPlainText().split()) < 30)
    assert output.toPlainText().split() == student.screen_text.split()

    student.studio.bars.by_name["Save a picture of the screen…"].setShortcut("F24")
    student.answering(lambda dialog: dialog.accept(), "F24")
    assert QImage(str(student.folder / "a.png")).size() == QSize(640, 400)


def test_a_double_click_on_a_hint_goes_to_its_moment(student):
    messages, runner = student.studio.bench.messages, student.studio.runner
    student.open("org 100h|mov dx, 9|mov bx, 2|div bx|ret")
    student.command("F9")
    student.until(messages.isVisible)
    runner.move(lambda debugger: debugger.restart())
    student.until(lambda: student.editor.next_line == 2)
    place = messages.visualItemRect(messages.item(0)).center()
    student.click(messages.viewport(), place)
    QTest.mouseDClick(messages.viewport(), Qt.MouseButton.LeftButton, pos=place)
    student.until(lambda: student.editor.next_line == 4)


def test_the_disassembly_steps_by_instruction_and_runs_to_its_cursor(student):
    pane = student.studio.bench.disassembly

    def next_text():
        return [each.row.text for each in pane.rows if each.is_next]

    student.open("org 100h|two macro|inc ax|inc bx|endm|two|" + "nop|" * 30 + "last: dec cx|ret")
    student.command("F7", "Ctrl+Shift+D")
    student.until(lambda: next_text() == ["inc ax"])
    student.command("F8")
    assert next_text() == ["inc bx"]
    student.command(*["Down"] * 31, "F4")
    assert next_text() == ["dec cx"]
    assert "last:" in pane.lines
    student.press("Ctrl+Shift+D")
    assert student.editor.hasFocus() and not pane.isVisible()


def test_a_com_file_is_debugged_in_the_disassembly(student):
    pane, runner = student.studio.bench.disassembly, student.studio.runner
    (path := student.folder / "a.com").write_bytes(bytes.fromhex("B90300 40 E2FD C3"))
    student.studio.tabs.open(path).setFocus()
    student.command("F7")
    student.until(lambda: pane.rows and pane.hasFocus())
    assert pane.height() > 3 * student.studio.tabs.height()
    number = [each.row.text for each in pane.lines].index("ret")
    student.click(pane.viewport(), QPoint(8, round((number + 0.5) * pane.row_height)))
    assert [each.row.text for each in pane.rows if each.breakpoint] == ["ret"]
    student.command("F9")
    assert [each.row.text for each in pane.rows if each.is_next] == ["ret"]
    assert runner.debugger.evaluate("ax").number == 3


def test_larger_text_enlarges_everything_and_sizes_are_remembered(student):
    def heights():
        studio = student.studio
        parts = studio.menuBar(), studio.bench.messages, studio.bench.output, student.editor
        return [each.fontMetrics().height() for each in parts] + [studio.bars.iconSize().height()]

    student.open("ret")
    usual = heights()
    student.studio.zoom(6)
    assert all(new > old for new, old in zip(heights(), usual, strict=True))
    student.press("Ctrl+0")
    assert heights() == usual

    whole = student.studio.bench.splitters[0]
    whole.moveSplitter(900, 2)
    width = student.editor.width()
    student.leave()
    student.arrive()
    student.open("ret")
    student.until(lambda: student.editor.width() == width > 850)


def test_the_screen_is_enlarged_during_a_run_and_errors_bring_the_editor_back(student):
    bench = student.studio.bench
    student.open("org 100h|mov ah, 0|int 16h|ret")
    student.press("Ctrl+Shift+U", "F9")
    student.until(bench.pc_screen.hasFocus)
    student.press("Ctrl+F11")
    student.until(lambda: bench.pc_screen.width() == bench.width())
    assert student.studio.runner.is_running
    student.editor.replace_text("mov ds, 5")
    student.command("Ctrl+F9")
    assert bench.messages.isVisible() and student.editor.isVisible()
