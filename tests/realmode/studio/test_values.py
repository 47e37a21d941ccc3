"""Watches, the list of breakpoints, and the panes of variables, stack and memory."""

import json

from realmode.studio.breakpoints import SourceLine, WatchEntry
from realmode.studio.editor.marks import BreakMark
from realmode.studio.groups import bring_to_front

COUNTING = "org 100h|mov cx, 20|again:|; add it up|add total, cx|loop again|ret|total dw 0"
WITH_DATA = """org 100h|point struc|x dw 3|y dw 4|point ends|mov line, 'a'|ret|small db 1, 2
hello db 'Hi there', 13, 10|db '$'|line db 9 dup (0)|screen db 60000 dup (7)
ships point 20 dup (<>)"""


def click(student, grid, row, column):
    index = grid.model().index(row, column)
    grid.scrollTo(index)
    student.click(grid.viewport(), grid.visualRect(index).center())


def listed(student):
    bring_to_front(pane := student.studio.bench.breakpoints)
    return [pane.item(row).text() for row in range(pane.count())]


def answer(text):
    def fill_in(dialog):
        dialog.setTextValue(text)
        dialog.accept()

    return fill_in


def test_a_watch_has_its_format_and_its_stop_through_an_edit(student):
    watches = student.studio.bench.watches
    student.open(COUNTING)
    student.editor.go_to(5, 6)
    student.press("Ctrl+Shift+W")
    click(student, watches, 1, 1)
    student.type("cl,b\n")
    student.until(lambda: len(student.studio.breakpoints.watches) == 2)
    click(student, watches, 0, 0)
    student.command("F9")
    assert student.said.startswith("The instruction before this one changed total.")
    assert student.rows(watches)[:2] == ["● total 0014h (20) Auto ▾", "○ cl 0001 0100b Binary ▾"]
    student.editor.replace_text(student.editor.text.replace("20", "3").replace("ret", "ret\ndb 0"))
    student.command("F9", "F9")
    assert student.rows(watches)[0] == "● total 0005h (5) Auto ▾"
    click(student, watches, 0, 2)
    student.press("Delete")
    assert student.studio.breakpoints.watches == [WatchEntry("cl,b")]


def test_a_condition_is_set_listed_and_turned_off(student):
    student.open(COUNTING)
    student.editor.go_to(4, 0)
    student.answering(answer("cx == 17"), "Ctrl+Shift+F2")
    student.command("F9")
    assert student.said.endswith("Adds CX (0011h) to total (0039h), giving 004Ah.")
    student.studio.bench.registers.set_base("unsigned")
    assert student.said.endswith("Adds CX (17) to total (57), giving 74.")
    student.until(lambda: listed(student) == ["a.asm:5 if cx == 17"])
    student.studio.bench.breakpoints.setCurrentRow(0)
    student.press("Space")
    student.command("Ctrl+F9", "F9")
    assert "ended" in student.said
    listed(student)
    student.press("Delete")
    assert student.editor.breakpoints == {}


def test_a_broken_condition_stops_and_is_said(student):
    student.open(COUNTING)
    student.editor.set_breakpoint(5, BreakMark("totl == 1"))
    student.editor.toggle_breakpoint(8)
    student.command("F9")
    assert "whose condition is broken: the program has no symbol 'totl'" in student.said
    broken, idle = listed(student)
    assert broken.endswith("did you mean 'total'?")
    assert "cannot stop: there is no code" in idle


def test_breakpoints_outlive_their_tab_and_are_plain_data(student):
    tabs, marks = student.studio.tabs, student.studio.breakpoints
    student.open("show: nop|inc ax|ret", "io.inc")
    student.editor.set_breakpoint(2, BreakMark("ax == 1"))
    marks.toggle_at("int 20h")
    marks.watch("ax,d")
    where = SourceLine(tabs.page.path, 2)
    student.open("org 100h|call show|call show|ret|include io.inc")
    tabs.close_page(tabs.page_of(where.path))
    saved = json.loads(json.dumps(marks.save()))
    for malformed in (None, {"breakpoints": [["a", "b"], 5], "watches": 3}):
        marks.restore(malformed)
        assert (marks.marks, marks.watches) == ({}, [])
    marks.restore(saved)
    student.command("F9")
    assert (tabs.page.path, student.editor.next_line) == where
    assert student.editor.breakpoints == {2: BreakMark("ax == 1")}
    assert (marks.watches, listed(student)[1]) == ([WatchEntry("ax,d")], "int 20h")


def test_variables_are_folded_filtered_and_pinned_and_text_is_text(student):
    pane = student.studio.bench.variables
    student.open(WITH_DATA)
    student.command("F7", "F7")
    small, hello, line, screen, ships = student.rows(pane)
    assert (small, hello, line) == ("small 1 2", 'hello "Hi there", 13, 10, "$"', 'line "a", 0')
    assert screen.startswith("screen 7 7") and ships.startswith("ships {x: 0003h (3), y")
    pane.toggle_pin("hello")
    pane.filter.setText("SHIP")
    click(student, pane, 1, 0)
    assert student.rows(pane)[:3] == [hello, "ships", "ships[0] {x: 0003h (3), y: 0004h (4)}"]
    click(student, pane, 0, 1)
    student.type("'Oh'\n")
    student.until(lambda: student.rows(pane)[0].startswith('hello "Oh there"'))


def test_the_stack_leads_to_each_call(student):
    stack = student.studio.bench.stack
    student.open("twice proc|push bp|mov bp, sp|mov ax, [bp+4]|pop bp|ret 2|twice endp", "io.inc")
    student.editor.toggle_breakpoint(4)
    student.open("org 100h|main proc|push 7|call twice|ret|main endp|include io.inc")
    student.command("F9")
    stack.scrollToTop()
    assert student.rows(stack)[3].endswith("0007 [bp+4] argument")
    calls = [stack.cell_at(stack.model().index(row, 0)) for row in (0, 4)]
    assert [(each.caption, each.note) for each in calls] == [
        ("twice", "io.inc:4"),
        ("main", "a.asm:4"),
    ]
    click(student, stack, 4, 0)
    assert (student.studio.tabs.page.path.name, student.editor.position[0]) == ("a.asm", 4)


def test_bytes_are_typed_in_where_the_user_has_gone(student):
    memory = student.studio.bench.memory
    student.open("mov al, [2000h]|add al, [2001h]|daa|mov [2002h], al|hlt")
    student.command("F7")
    bring_to_front(memory)
    for address in ("0700:2000", "700:2000h", "2000", "ds:2000"):
        memory.address.setText(address)
        memory.address.returnPressed.emit()
        assert memory.cell_at(memory.currentIndex()).name == "0700:2000"
    for typed, following in (("25\n", "0700:2001"), ("17\n", "0700:2002")):
        student.type(typed)
        student.until(lambda name=following: memory.cell_at(memory.currentIndex()).name == name)
    student.command("F9")
    assert student.rows(memory)[0].startswith("0700:2000 25 17 42 00")
