"""The editor's menus, keys and drafts, in the whole window."""

import json

import pytest

pytest.importorskip("PySide6.QtWidgets", exc_type=ImportError, reason="needs Qt")

from PySide6.QtCore import QEvent
from PySide6.QtGui import QContextMenuEvent, QHelpEvent
from PySide6.QtWidgets import QApplication


def right_click(widget, point):
    event = QContextMenuEvent(QContextMenuEvent.Reason.Mouse, point, widget.mapToGlobal(point))
    QApplication.sendEvent(widget, event)


def choose(name):
    menu = QApplication.activePopupWidget()
    menu.close()
    next(each for each in menu.actions() if each.text().replace("&", "") == name).trigger()


def test_a_right_click_acts_where_it_points(student):
    student.open("org 100h|jmp done|; over|done: ret|; the end")
    editor = student.editor
    right_click(editor.viewport(), editor.cursorRect(editor.cursor_at(2, 6)).center())
    choose("To the definition")
    assert editor.position == (4, 0)
    for line in (3, 5):
        right_click(editor.margin, editor.cursorRect(editor.cursor_at(line)).center())
        choose("Set or clear a breakpoint")
    student.until(lambda: editor.stop_lines == {3: 4, 5: None})


def test_keys_move_and_duplicate_lines(student):
    student.open("nop|ret")
    student.press("F2", "Alt+Down", "Ctrl+D", "Shift+End", "Tab")
    assert (student.editor.text, [*student.editor.breakpoints]) == ("ret\nnop\n    nop", [2])


def test_the_reference_is_searched_as_one_types(student):
    student.press("Ctrl+F1")
    student.type("write string")
    pane = student.studio.bench.reference
    assert "which ends with $" in pane.article.toPlainText()
    student.press("Down")
    assert pane.article.toPlainText().startswith("INT 10h, AH = 13h")


@pytest.mark.parametrize("encoding", ["cp866", None])
def test_a_draft_comes_back_in_its_code_page(student, encoding):
    """The first release's drafts named none, and their text was as the file first opens."""
    path, tabs = student.folder / "a.asm", student.studio.tabs
    path.write_bytes(data := "db 'Привет$'".encode("cp866"))
    draft = {"path": str(path), "text": data.decode("cp437") + "\nret"}
    if encoding:
        tabs.open(path).reopen(encoding)
        student.editor.appendPlainText("ret")
        draft = tabs.page.draft()._asdict()
        student.editor.document().setModified(False)
        tabs.close_page(tabs.page)
    left = student.studio.preferences.folder("recovery") / "left.json"
    left.write_text(json.dumps({"version": 1, "drafts": [draft]}), encoding="ascii")
    tabs.recover()
    assert student.editor.text == data.decode(encoding or "cp437") + "\nret"
    tabs.save(tabs.page)
    assert path.read_bytes().splitlines() == [data, b"ret"]


def test_the_busiest_lines_are_found_in_a_file_that_is_not_open(student):
    (student.folder / "slow.inc").write_text("slow: mov cx, 48\nagain: nop\nloop again\nret")
    student.open("org 100h|call slow|ret|include slow.inc")
    student.press("Ctrl+Shift+L")
    student.command("F9")
    student.until(lambda: student.editor.margin.counts == {2: 1, 3: 1})
    pane = student.studio.bench.busiest
    assert pane.topLevelItem(0).text(0) == "96%   slow.inc, lines 2 to 3: 48 times"
    student.click(pane.viewport(), pane.visualItemRect(pane.topLevelItem(0)).center())
    student.until(lambda: student.editor.margin.tip(student.editor.position[0]) == "Ran 48 times")
    student.press("Ctrl+Shift+L")
    assert student.editor.margin.counts is None


def test_resting_on_an_operand_gives_its_value(student):
    student.open("org 100h|mov bx, 1|mov al, table[bx]|ret|table db 5, 77")
    student.command("F7", "F7")
    editor = student.editor
    point = editor.cursorRect(editor.cursor_at(3, 10)).center()
    QApplication.sendEvent(editor.viewport(), QHelpEvent(QEvent.Type.ToolTip, point, point))
    assert "77" in student.studio.tabs.page.assistant.help.text().partition("```")[0]
