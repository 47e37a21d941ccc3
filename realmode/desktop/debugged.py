"""The program's window under a debugger."""

from __future__ import annotations

from bios.keymap import BREAK
from realmode.debugger.live import LiveInput
from realmode.debugger.session import Debugger
from realmode.desktop.desktop import Desktop
from video.window.events import Input, Key


class ProgramWindow:
    """It is mute, since going back replays the past many times over."""

    def __init__(self, debugger: Debugger) -> None:
        self._debugger = debugger
        self._desktop = Desktop(debugger.computer, mute=True)
        self._pump = LiveInput(debugger)

    def close(self) -> None:
        self._desktop.close()

    @property
    def closing(self) -> bool:
        return self._desktop.window.closing

    def serve(self) -> bool:
        """Take the user's input and draw. Returns whether Ctrl+Break asked for a pause."""
        interrupted = False
        for event in self._desktop.window.poll():
            if isinstance(event, Key) and event.scan_code == BREAK:
                interrupted |= event.pressed
            elif isinstance(event, Input):
                self._pump.put(self._desktop.for_the_machine(event))
        if not self._debugger.searching:
            self._pump.deliver()
            self._desktop.draw()
        return interrupted
