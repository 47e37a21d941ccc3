import pytest

pytest.importorskip("PySide6.QtWidgets", exc_type=ImportError, reason="needs Qt")

from realmode.studio.editor import lines
from realmode.studio.editor.area import KEEP
from realmode.studio.editor.code import CodeEditor
from realmode.studio.editor.margin import short_count
from realmode.studio.editor.marks import BreakMark


@pytest.fixture
def editor(qtbot):
    made = CodeEditor()
    qtbot.addWidget(made)
    return made


def show(editor):
    """Lines are separated by |, and a star marks a breakpoint."""
    rows = enumerate(editor.text.split("\n"), 1)
    return "|".join(f"*{text}" if line in editor.breakpoints else text for line, text in rows)


def fill(editor, text, start, end=None):
    editor.set_text(text.replace("*", "").replace("|", "\n"))
    for line, row in enumerate(text.split("|"), 1):
        if row.startswith("*"):
            editor.toggle_breakpoint(line)
    cursor = editor.cursor_at(*start)
    cursor.setPosition(editor.cursor_at(*(end or start)).position(), KEEP)
    editor.setTextCursor(cursor)


def up(editor):
    lines.move(editor, -1)


def down(editor):
    lines.move(editor, 1)


@pytest.mark.parametrize(
    ("before", "start", "end", "edit", "after", "cursor"),
    [
        ("a|*bb|c", (2, 1), None, up, "*bb|a|c", (1, 1)),
        ("a|bb|*c", (2, 1), None, down, "a|*c|bb", (3, 1)),
        ("*x|y|x", (1, 0), (3, 0), down, "x|*x|y", (3, 1)),
        ("a|*b|c|d", (3, 1), (2, 0), up, "*b|c|a|d", (1, 0)),
        ("*a|*b", (1, 1), None, lines.duplicate, "*a|a|*b", (2, 1)),
        ("a|*b", (1, 0), (2, 1), lines.duplicate, "a|*b|a|b", (4, 1)),
        ("x|x|*x|y", (1, 1), None, lines.delete, "x|*x|y", (1, 0)),
        ("a|*b|c", (2, 0), None, lines.delete, "a|*c", (2, 0)),
        ("*a|b", (2, 0), None, lines.delete, "*a", (1, 1)),
        ("*a||*b|c", (1, 0), (4, 0), lines.indent, "*    a||*    b|c", (4, 0)),
        ("a|*\tb", (1, 0), (2, 2), lines.indent, "\ta|*\t\tb", (2, 3)),
        ("*      a|  b", (1, 7), (2, 3), lines.unindent, "*  a|b", (2, 1)),
        ("* a| b", (1, 0), (2, 2), lines.toggle_comment, "* ; a| ; b", (2, 4)),
    ],
)
def test_an_edit_takes_one_undo_and_keeps_breakpoints(
    editor, before, start, end, edit, after, cursor
):
    fill(editor, before, start, end)
    edit(editor)
    assert (show(editor), editor.position) == (after, cursor)
    editor.undo()
    assert show(editor) == before
    editor.redo()
    assert show(editor) == after


def test_the_first_and_last_lines_go_no_further(editor):
    fill(editor, "*a|b", (1, 0), (2, 1))
    up(editor)
    down(editor)
    assert (show(editor), editor.document().isModified()) == ("*a|b", False)


def test_a_breakpoint_moves_past_an_equal_line(editor):
    fill(editor, "*x|x|y", (1, 0))
    down(editor)
    assert show(editor) == "x|*x|y"


def test_undo_brings_breakpoints_back_from_a_text_that_was_all_deleted(editor):
    fill(editor, "a|*b|c|*d", (1, 0), (4, 1))
    editor.insertPlainText("")
    editor.undo()
    assert show(editor) == "a|*b|c|*d"


def test_a_breakpoint_is_cleared_where_it_really_stops(editor):
    fill(editor, "*; why|nop|end", (1, 0))
    editor.set_breakpoint(1, BreakMark("ax == 1"))
    editor.set_stops({1: 2})
    editor.insertPlainText("\n")
    assert editor.margin.tip(3) == "Stops at line 3 if ax == 1"
    editor.toggle_breakpoint(3)
    assert not editor.breakpoints


def test_a_count_fits_its_column():
    counts = 9999, 10_000, 123_456, 999_999, 2_500_000, 10**9
    assert [*map(short_count, counts)] == ["9999", "10.0k", "123k", "999k", "2.5M", "1.0G"]
