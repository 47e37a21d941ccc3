"""A PC with a program loaded, which can go back to that moment: cheaper than making a new one."""

from __future__ import annotations

from contextlib import ExitStack
from copy import copy

from realmode.cases.transcript import Transcript
from realmode.computer.echo import Echo
from realmode.computer.launch import Launch
from realmode.hints.session import Hints
from realmode.history.recent import RecentPast


class ReusablePc:
    """`key` is equal for the trials that it can serve."""

    def __init__(self, launch: Launch, is_transcribed: bool, key: object) -> None:
        self.key = key
        self.computer = computer = launch.start()
        self.echo = Echo(computer)
        self.transcript = Transcript(computer, self.echo) if is_transcribed else None
        self.leaves_by = ""  # the procedure that is called, once its return is watched
        self.return_watch = ExitStack()
        self._entry: object = None
        self._hints: Hints | None = None
        self._past: RecentPast | None = None
        self._source = copy(computer.source)  # to which a case adds its buffers
        self._loaded = computer.machine.save()

    def rewind(self) -> None:
        self.computer.machine.restore(self._loaded)
        self.computer.machine.notices.clear()
        self.computer.loader.source = copy(self._source)

    def choose_entry(self, entry: object) -> None:
        """A watch makes the engine translate again, so it stays while the entry is the same."""
        if entry != self._entry:
            self._entry, self.leaves_by = entry, ""
            self.return_watch.close()

    def begin_hints(self, check: bool) -> Hints:
        """They come as the computer's messages. `check` must be the same each time."""
        if self._hints and self._past:
            self._past.begin()
            self._hints.begin()
        else:
            self._past = RecentPast(self.computer)
            self._hints = Hints(self.computer, self.computer.say, check=check, past=self._past)
        return self._hints
