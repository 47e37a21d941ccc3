"""The View menu."""

from __future__ import annotations

from functools import partial

from realmode.studio.bars import Command, Menu
from realmode.studio.parts import Parts


def menu(studio: Parts) -> Menu:
    return [
        Command("&Dark theme", studio.set_dark, switch="dark"),
        Command("&Addresses and bytes", studio.review.show_bytes, "Ctrl+L", switch="bytes"),
        Command("&Enlarge the screen", studio.bench.toggle_large_screen, "Ctrl+F11"),
        None,
        Command("&Larger text", partial(studio.zoom, 1), "Ctrl+= Ctrl++"),
        Command("&Smaller text", partial(studio.zoom, -1), "Ctrl+-"),
    ]
