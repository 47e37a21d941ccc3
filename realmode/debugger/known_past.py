"""The timeline as the hints need it, so that they explain as much as in a headless run."""

from __future__ import annotations

from bisect import bisect_right
from operator import attrgetter

from emu.events import Event
from emu.stops import Stop
from realmode.computer.computer import Computer
from realmode.debugger.snapshots import Checkpoint
from realmode.debugger.timeline import Timeline
from realmode.history.inputs import Input, Stretch
from realmode.history.recent import KnownPast

_TIME = attrgetter("time")


class TimelinePast(KnownPast):
    """A copy of the PC can repeat neither an edit nor a program's start, so it begins after one."""

    def __init__(self, computer: Computer, timeline: Timeline) -> None:
        super().__init__(computer)
        self._timeline = timeline
        self._beginnings = [timeline.mark()]
        self._edits: set[int] = set()  # their times
        self._inputs: list[Input] = []
        self._has_started = False
        computer.on_start.add(self._on_start)
        computer.machine.on_input.add(self._on_input)
        timeline.on_run.add(self._on_run)
        timeline.on_act.add(self._drop_future)

    def _on_start(self) -> None:
        self._has_started = True
        self._machine.stop(Stop("pause"))  # since a snapshot is taken between two slices

    def _on_run(self, is_new: bool) -> None:
        if self._has_started and is_new:
            self._beginnings.append(self._timeline.mark())
        self._has_started = False

    def _on_input(self, event: Event) -> None:
        if not self._timeline.is_replaying:
            self._inputs.append(Input.of(self._machine, event))

    def note_edit(self) -> None:
        self._beginnings.append(self._timeline.mark())
        self._edits.add(self._timeline.now)

    def _drop_future(self) -> None:
        now = self._timeline.now
        del self._beginnings[bisect_right(self._beginnings, now, key=_TIME) :]
        del self._inputs[bisect_right(self._inputs, now, key=_TIME) :]
        self._edits = {each for each in self._edits if each <= now}

    @property
    def _beginning(self) -> Checkpoint:
        timeline = self._timeline
        own = self._beginnings[bisect_right(self._beginnings, timeline.now, key=_TIME) - 1]
        return max(own, timeline.snapshots.at_time(timeline.start), key=_TIME)

    @property
    def is_whole(self) -> bool:
        return self._timeline.is_whole and self._beginning.time not in self._edits

    @property
    def start(self) -> int:
        return self._beginning.executed

    def since(self, executed: int) -> Stretch:
        first = max(self._beginning, self._timeline.snapshots.at_count(executed), key=_TIME)
        inputs = self._inputs[bisect_right(self._inputs, first.time, key=_TIME) :]
        return Stretch(first.unpacked(), first.executed, inputs, self._computer.dos.journal.entries)
