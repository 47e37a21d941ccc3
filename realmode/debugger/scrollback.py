"""What a program has written up to the present moment, whichever way time has gone."""

from __future__ import annotations

import re

from realmode.computer.computer import Computer
from realmode.computer.output import decode
from realmode.debugger.timeline import Timeline

MOST_KEPT = 500_000  # bytes


class Scrollback:
    """The count of bytes written goes back with the machine, so it says where each belongs."""

    def __init__(self, computer: Computer, timeline: Timeline) -> None:
        self._output, self._timeline = computer.output, timeline
        self._start = computer.output.total  # the count before the first byte that is kept
        self._data = bytearray()
        computer.bios.video.on_output.add(self._write)
        computer.bios.video.patience[self._write] = computer.output.room

    def _write(self, data: bytes) -> None:
        if self._timeline.in_the_past:
            return
        at = self._output.total - len(data) - self._start
        if at < 0:  # a new future, from before all that is kept
            self._start, at = self._start + at, 0
        self._data[at:] = data
        if (excess := len(self._data) - MOST_KEPT) > 0:
            del self._data[:excess]
            self._start += excess

    def text(self, most: int = MOST_KEPT) -> str:
        """Of the last `most` bytes. A first line tells of any that are left out."""
        end = max(0, self._output.total - self._start)
        data = self._data[max(0, end - most) : end]
        text = re.sub(r"(?m)^.*[\b\r].*", lambda line: _overstruck(line[0]), decode(data))
        left_out = self._output.total - len(data)
        return f"[{left_out:,} earlier characters are left out]\n{text}" if left_out else text


def _overstruck(line: str) -> str:
    """After a backspace or a carriage return, characters replace those that were there."""
    cells: list[str] = []
    column = 0
    for character in line:
        if character in "\b\r":
            column = max(0, column - 1) if character == "\b" else 0
        else:
            cells[column : column + 1] = character
            column += 1
    return "".join(cells)
