"""Everything that the user can ask for: one table for each menu, with its keys and its icons."""

from __future__ import annotations

from realmode.studio.bars import Menu
from realmode.studio.menus import debug, edit, file, go, help, project, run, view
from realmode.studio.parts import Parts


def menus(studio: Parts) -> dict[str, Menu]:
    return {
        "&File": file.menu(studio),
        "&Edit": edit.menu(studio),
        "&Go": go.menu(studio),
        "&Project": project.menu(studio),
        "&Run": run.menu(studio),
        "&Debug": debug.menu(studio),
        "&View": view.menu(studio),
        "&Help": help.menu(studio),
    }
