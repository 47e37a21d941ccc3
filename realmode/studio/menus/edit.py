"""The Edit menu, and the menu of a right click in the source."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QMenu

from realmode.errors import UsageError
from realmode.studio.bars import Command, Menu
from realmode.studio.editor import lines, navigation
from realmode.studio.editor.code import CodeEditor
from realmode.studio.parts import Parts

# The commands of a right click, by their names in the other menus.
_AT_THE_POINTER = (
    ("To the definition", "List the uses", "Rename…", "Explain this word"),
    ("Set or clear a breakpoint", "Breakpoint condition…", "Turn the breakpoint on or off"),
    ("Run to the cursor", "Watch this", "Who wrote this?"),
    ("Cut\tCtrl+X", "Copy\tCtrl+C", "Paste\tCtrl+V", "Toggle comment"),
)


def menu(studio: Parts) -> Menu:
    """The keys after a tab are any text field's own, so they are only named here."""
    tabs = studio.tabs
    _offer_right_click(studio)

    def edit(change: Callable[[CodeEditor], object]) -> Callable[[], None]:
        def in_front() -> None:
            if tabs.page.editor.isReadOnly():
                raise UsageError(f"{tabs.page.path.name} has no source to edit")
            change(tabs.page.editor)

        return in_front

    complete = edit(lambda _: tabs.page.assistant.offer())
    whole_lines = [
        Command("&Indent\tTab", edit(lines.indent)),
        Command("U&nindent\tShift+Tab", edit(lines.unindent)),
        Command("Move &up", edit(partial(lines.move, step=-1)), "Alt+Up"),
        Command("Move &down", edit(partial(lines.move, step=1)), "Alt+Down"),
        Command("Du&plicate", edit(lines.duplicate), "Ctrl+D Alt+Shift+Down"),
        Command("De&lete", edit(lines.delete), "Ctrl+Shift+K"),
    ]
    return [
        Command("&Undo\tCtrl+Z", edit(CodeEditor.undo)),
        Command("Re&do\tCtrl+Shift+Z", edit(CodeEditor.redo)),
        Command("Cu&t\tCtrl+X", edit(CodeEditor.cut)),
        Command("&Copy\tCtrl+C", lambda: tabs.page.editor.copy()),
        Command("&Paste\tCtrl+V", edit(CodeEditor.paste)),
        Command("Select &all\tCtrl+A", lambda: tabs.page.editor.selectAll()),
        None,
        Command("&Find…", lambda: tabs.page.finder.offer(replacing=False), "Ctrl+F"),
        Command("&Replace…", edit(lambda _: tabs.page.finder.offer(True)), "Ctrl+R Ctrl+H"),
        Command("Find &next", lambda: tabs.page.finder.find_next(), "F3"),
        Command("Find pre&vious", lambda: tabs.page.finder.find_next(True), "Shift+F3"),
        None,
        ("&Lines", whole_lines),
        Command("Toggle co&mment", edit(lines.toggle_comment), "Ctrl+/ Ctrl+;"),
        Command("Complete &word", complete, "Ctrl+Space Meta+Space"),
        Command("R&ename…", partial(navigation.rename, tabs), "Shift+F2"),
    ]


def _offer_right_click(studio: Parts) -> None:
    popup = QMenu(studio)

    def attach() -> None:
        for names in _AT_THE_POINTER if popup.isEmpty() else ():
            popup.addActions([studio.bars.by_name[name] for name in names])
            popup.addSeparator()
        studio.tabs.page.editor.menu = popup

    studio.tabs.shown.connect(attach)
