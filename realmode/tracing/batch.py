"""What has happened, as it is kept until there is enough to write down.

Each record has a row in the processor's log, which says how things stood as it opened. The next row
shows how it ended. After a service, or a run, a row opens a gap, which is no record.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from emu.engine.cpu import STORED
from realmode.tracing.addresses import Writes
from realmode.tracing.dataflow import DataFlow


class TraceSite(NamedTuple):
    """The part of a record that is known before its effects are."""

    type: str  # none for a gap
    members: str  # or the line that stands before a gap
    kept: bool  # whatever its effects
    code: bytes = b""  # of a step
    flow: DataFlow | None = None  # of a step, where the tracer follows addresses
    call: str = ""  # of a service


GAP = TraceSite("", "", kept=False)


class Effects:
    """All but those on the registers."""

    def __init__(self) -> None:
        self.writes: Writes = []
        self.output = b""
        self.ports = self.device_changes = ""  # lines, which follow the record's own


class Batch(NamedTuple):
    """Its last row only shows how the one before ended."""

    rows: bytes
    stores: bytes  # by the processor
    events: dict[int, TraceSite]  # by row, those that are no steps
    effects: defaultdict[int, Effects]  # by row, what was done in Python
    outputs: dict[int, bytes]  # by row. They are common, and need no `Effects` where they are alone

    def add_to_effects(self, stores: bytes) -> None:
        writes: dict[int, Writes] = defaultdict(list)
        for row, address, size, value in STORED.iter_unpack(stores):
            writes[row].append((address, value[:size]))
        for row, each in writes.items():
            self.effects[row].writes[:0] = each

    def add_outputs_to_effects(self, rows: Iterable[int]) -> None:
        for row in rows:
            self.effects[row].output = self.outputs.pop(row)
