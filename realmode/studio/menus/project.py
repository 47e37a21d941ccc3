"""The Project menu."""

from __future__ import annotations

from realmode.studio.bars import Menu
from realmode.studio.parts import Parts


def menu(studio: Parts) -> Menu:
    return []
