"""The Debug menu."""

from __future__ import annotations

from functools import partial

from realmode.errors import UsageError
from realmode.studio.bars import Command, Menu
from realmode.studio.panes.grid import Grid
from realmode.studio.panes.screen import ScreenPane
from realmode.studio.parts import Parts


def menu(studio: Parts) -> Menu:
    tabs = studio.tabs
    return [
        Command("Set or clear a break&point", lambda: tabs.page.editor.toggle_breakpoint(), "F2"),
        Command("&Who wrote this?", partial(_ask_who_wrote, studio), "Alt+W"),
    ]


def _ask_who_wrote(studio: Parts) -> None:
    """Of the chosen value; in the editor, of the register or variable at the cursor."""
    pane = studio.focusWidget()
    if isinstance(pane, (Grid, ScreenPane)):
        pane.ask_who_wrote()
        return
    word = studio.tabs.page.names().word_at(*studio.tabs.page.editor.position)
    if word is None or word.role not in ("register", "name", "definition"):
        raise UsageError("choose a register, a variable or a place on the screen first")
    studio.runner.move(lambda debugger: debugger.go_to_last_write(word.text))
