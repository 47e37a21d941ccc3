"""The View menu."""

from __future__ import annotations

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QFileDialog

from realmode.errors import UsageError
from realmode.files import write_whole
from realmode.studio.bars import Command, Menu
from realmode.studio.groups import bring_to_front, offer
from realmode.studio.panes.screen import ENLARGE_KEY
from realmode.studio.parts import Parts
from realmode.studio.theme import CODE_SIZE
from realmode.studio.widgets import having


def menu(studio: Parts) -> Menu:
    bench = studio.bench
    return [
        Command("&Output", partial(bring_to_front, bench.output), "Ctrl+Shift+U"),
        Command("D&isassembly", partial(_toggle_disassembly, studio), "Ctrl+Shift+D"),
        Command("&Addresses and bytes", studio.review.show_bytes, "Ctrl+L", switch="bytes"),
        Command("&How often lines run", bench.busiest.set_counting, "Ctrl+Shift+L", switch="heat"),
        None,
        Command("&Enlarge the screen", bench.toggle_large_screen, ENLARGE_KEY),
        Command("Save a &picture of the screen…", partial(_save_picture, studio)),
        None,
        Command("&Dark theme", studio.set_dark, switch="dark"),
        Command("&Larger text", partial(studio.zoom, 1), "Ctrl+= Ctrl++"),
        Command("&Smaller text", partial(studio.zoom, -1), "Ctrl+-"),
        Command("&Usual sizes", partial(_reset_sizes, studio), "Ctrl+0"),
    ]


def _toggle_disassembly(studio: Parts) -> None:
    pane = studio.bench.disassembly
    if pane.hasFocus():
        offer(pane, False)
        studio.tabs.page.setFocus()
    else:
        bring_to_front(pane)


def _reset_sizes(studio: Parts) -> None:
    studio.zoom(CODE_SIZE - studio.preferences.code_size)
    studio.bench.reset()


def _save_picture(studio: Parts) -> None:
    from realmode.computer.cells import still_frame  # with numpy, which the studio starts without
    from video import png

    if studio.runner.still is None:
        raise UsageError("run the program first")
    picture, page = png.encode(still_frame(studio.runner.still.computer)), studio.tabs.page
    offered = page.path.with_suffix(".png")
    name = str(offered if page.has_file else offered.name)
    dialog = QFileDialog(studio, "Save a picture of the screen", name, "PNG pictures (*.png)")
    having(dialog, acceptMode=QFileDialog.AcceptMode.AcceptSave, defaultSuffix="png")
    if dialog.exec():
        path = Path(dialog.selectedFiles()[0])
        try:
            write_whole(path, picture)
        except OSError as error:
            raise UsageError(f"{path.name}: {error.strerror}") from None
