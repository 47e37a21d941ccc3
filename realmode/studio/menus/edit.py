"""The Edit menu."""

from __future__ import annotations

from functools import partial

from realmode.studio.bars import Command, Menu
from realmode.studio.editor import navigation
from realmode.studio.parts import Parts


def menu(studio: Parts) -> Menu:
    """The first five keys are any text field's own, so they are only named here."""
    tabs = studio.tabs
    return [
        Command("&Undo\tCtrl+Z", lambda: tabs.page.editor.undo()),
        Command("Re&do\tCtrl+Shift+Z", lambda: tabs.page.editor.redo()),
        Command("Cu&t\tCtrl+X", lambda: tabs.page.editor.cut()),
        Command("&Copy\tCtrl+C", lambda: tabs.page.editor.copy()),
        Command("&Paste\tCtrl+V", lambda: tabs.page.editor.paste()),
        None,
        Command("&Find…", lambda: tabs.page.finder.offer(replacing=False), "Ctrl+F"),
        Command("&Replace…", lambda: tabs.page.finder.offer(replacing=True), "Ctrl+R Ctrl+H"),
        Command("Find &next", lambda: tabs.page.finder.find_next(), "F3"),
        Command("Find pre&vious", lambda: tabs.page.finder.find_next(True), "Shift+F3"),
        None,
        Command("Toggle co&mment", lambda: tabs.page.editor.toggle_comment(), "Ctrl+/ Ctrl+;"),
        Command("Complete &word", lambda: tabs.page.assistant.offer(), "Ctrl+Space Meta+Space"),
        Command("Ren&ame…", partial(navigation.rename, tabs), "Shift+F2"),
    ]
