"""The Run menu."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QInputDialog

from realmode.studio.bars import Command, Menu
from realmode.studio.parts import Parts
from realmode.studio.runner import Motion


def menu(studio: Parts) -> Menu:
    """The keys are Turbo Debugger's, as in the terminal, and then VS Code's."""
    runner, speed = studio.runner, studio.bars.speed

    def forward(motion: Motion) -> Callable[[], None]:
        return partial(runner.go_forward, motion)

    return [
        Command("&Run or pause", runner.run_or_pause, "F9 F5", "run", "Run"),
        Command("Res&tart", runner.start, "Ctrl+F9 Ctrl+F2 Ctrl+Shift+F5", "restart", "Restart"),
        Command("Run again with the sa&me input", runner.repeat, "Alt+F9 Ctrl+Shift+R"),
        Command("&Stop", runner.stop, "Ctrl+Shift+F9 Shift+F5", "stop"),
        None,
        Command("Step &back", runner.step_back, "Shift+F7", "back", "Back"),
        Command("Step &into", runner.step, "F7 F11", "into", "Step"),
        Command("Step &over", partial(runner.step, over=True), "F8 F10", "over", "Over"),
        Command("Step o&ut", forward(lambda it: it.step_out()), "Ctrl+F8 Shift+F11", "out", "Out"),
        Command("Step one i&nstruction", forward(lambda it: it.step(by_line=False)), "Ctrl+F7"),
        Command("Step back over a ca&ll", partial(runner.step_back, over=True), "Shift+F8"),
        Command("Run to the &cursor", runner.run_to_cursor, "F4"),
        Command("Run bac&kwards", partial(runner.move, lambda it: it.run_back()), "Shift+F9"),
        None,
        Command("Slow&er", lambda: speed.setValue(speed.value() - 1), "Ctrl+["),
        Command("&Faster", lambda: speed.setValue(speed.value() + 1), "Ctrl+]"),
        Command("C&heck for mistakes", partial(setattr, runner, "check"), switch="check"),
        Command("Mute the soun&d", partial(setattr, runner, "is_muted"), switch="mute"),
        Command("&Arguments…", partial(_ask_for_arguments, studio)),
        ("Send a ke&y", [Command(*each) for each in studio.bench.pc_screen.own_keys().items()]),
    ]


def _ask_for_arguments(studio: Parts) -> None:
    question = "What follows the program's name on its command line:"
    text, is_given = QInputDialog.getText(studio, "Arguments", question, text=studio.runner.tail)
    if is_given:
        studio.runner.tail = text
