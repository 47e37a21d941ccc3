"""The File menu."""

from __future__ import annotations

from realmode.studio.bars import Command, Menu
from realmode.studio.editor.textfile import CODE_PAGES
from realmode.studio.parts import Parts


def menu(studio: Parts) -> Menu:
    tabs = studio.tabs

    def reopen(code: str) -> Command:
        return Command(f"{CODE_PAGES[code]} ({code})", lambda: tabs.page.reopen(code))

    return [
        Command("&New", lambda: tabs.new().setFocus(), "Ctrl+N", "new"),
        Command("&Open…", tabs.choose_and_open, "Ctrl+O", "open"),
        Command("Open a &folder…", studio.choose_folder),
        Command("Start &page", studio.show_start_page, "Ctrl+Shift+N"),
        None,
        Command("&Save", lambda: tabs.save(tabs.page), "Ctrl+S", "save"),
        Command("Save &as…", lambda: tabs.save(tabs.page, choose_name=True), "Ctrl+Shift+S"),
        Command("Save a&ll", tabs.save_all),
        ("&Reopen in a code page", [*map(reopen, CODE_PAGES)]),
        None,
        Command("&Close", lambda: tabs.close_page(tabs.page), "Ctrl+W"),
        Command("Close the fol&der", lambda: studio.project.open_folder(None)),
        Command("&Quit", studio.close, "Ctrl+Q"),
    ]
