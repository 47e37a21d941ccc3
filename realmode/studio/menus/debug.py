"""The Debug menu."""

from __future__ import annotations

from functools import partial

from realmode.debugger.pointing import operand_at
from realmode.errors import UsageError
from realmode.studio.bars import Command, Menu
from realmode.studio.breakpoints import SourceLine
from realmode.studio.groups import bring_to_front
from realmode.studio.panes.grid import Grid
from realmode.studio.panes.screen import ScreenPane
from realmode.studio.parts import Parts


def menu(studio: Parts) -> Menu:
    tabs, listed = studio.tabs, studio.bench.breakpoints
    return [
        Command("Set or clear a break&point", lambda: tabs.page.editor.toggle_breakpoint(), "F2"),
        Command(
            "Breakpoint &condition…",
            lambda: listed.ask_for_condition(_line(studio)),
            "Ctrl+Shift+F2",
        ),
        Command("&Turn the breakpoint on or off", partial(_turn, studio)),
        Command("Break at a &name or an interrupt…", listed.ask_where),
        Command("All &breakpoints", partial(bring_to_front, listed)),
        None,
        Command("W&atch this", partial(_watch, studio), "Ctrl+Shift+W"),
        Command("&Find a variable", partial(_find_variable, studio)),
        Command("&Who wrote this?", partial(_ask_who_wrote, studio), "Alt+W"),
    ]


def _line(studio: Parts) -> SourceLine:
    """The cursor's; or that of a breakpoint which was set above it, and stops there."""
    page = studio.tabs.page
    line = page.editor.position[0]
    above = (own for own, stop in page.editor.stop_lines.items() if stop == line)
    return SourceLine(page.path, line if line in page.editor.breakpoints else next(above, line))


def _turn(studio: Parts) -> None:
    where = _line(studio)
    if not (mark := studio.breakpoints.marks.get(where)):
        raise UsageError("there is no breakpoint on this line")
    studio.breakpoints.set(where, mark._replace(is_on=not mark.is_on))


def _at_cursor(studio: Parts) -> str:
    """The selection, or else the name, register or operand there."""
    editor = studio.tabs.page.editor
    cursor, column = editor.textCursor(), editor.position[1]
    find = partial(operand_at, cursor.block().text(), is_nasm=editor.colours.dialect == "nasm")
    return cursor.selectedText().strip() or find(column) or find(column - 1)


def _watch(studio: Parts) -> None:
    pane, watches = studio.focusWidget(), studio.bench.watches
    if isinstance(pane, Grid):
        text = pane.expression_at(pane.currentIndex()) if pane.currentIndex().isValid() else ""
    else:
        text = _at_cursor(studio)
    if text:
        watches.add(text)
    else:
        bring_to_front(watches)
        watches.begin_new()


def _find_variable(studio: Parts) -> None:
    bring_to_front(pane := studio.bench.variables)
    pane.filter.setFocus()
    pane.filter.selectAll()


def _ask_who_wrote(studio: Parts) -> None:
    """Of the chosen value; in the editor, of what is at the cursor."""
    pane = studio.focusWidget()
    if isinstance(pane, (Grid, ScreenPane)):
        pane.ask_who_wrote()
    elif text := _at_cursor(studio):
        studio.runner.move(lambda debugger: debugger.go_to_last_write(text))
    else:
        raise UsageError("choose a register, a variable or a place on the screen first")
