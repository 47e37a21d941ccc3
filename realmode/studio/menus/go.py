"""The Go menu."""

from __future__ import annotations

from functools import partial

from realmode.studio.bars import Command, Menu
from realmode.studio.editor import navigation
from realmode.studio.parts import Parts


def menu(studio: Parts) -> Menu:
    tabs = studio.tabs
    return [
        Command("To the &definition", partial(navigation.go_to_definition, tabs), "F12"),
        Command("To the next &use", partial(navigation.go_to_next_use, tabs), "Shift+F12"),
        Command("&List the uses", studio.bench.search.list_uses, "Ctrl+U"),
        Command(
            "To a name, &file or line…",
            partial(navigation.go_anywhere, tabs),
            "Ctrl+G Ctrl+P",
        ),
        Command("To the next &problem", studio.review.go_to_next_problem, "Ctrl+E"),
        Command("&Back to where I was", tabs.go_back, "Ctrl+B"),
        None,
        Command("Next &tab", partial(tabs.turn, 1), "Ctrl+PgDown Ctrl+Tab"),
        Command("Pre&vious tab", partial(tabs.turn, -1), "Ctrl+PgUp"),
        Command("&Next pane", partial(studio.bench.focus_next_pane, 1), "F6"),
        Command("P&revious pane", partial(studio.bench.focus_next_pane, -1), "Shift+F6"),
    ]
