"""Everything but the program and its input that decides how a run goes."""

from __future__ import annotations

from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from emu.clock import DEFAULT_RATE, DEFAULT_START
from emu.editions import EDITION
from realmode.computer.program import BuildOptions

if TYPE_CHECKING:
    from realmode.lab.device import LabDevice

SLOWEST, FASTEST = 1_000, 1_000_000_000
MOST_CYCLES = FASTEST // 1000
YEARS = range(1980, 2100)  # that DOS knows
DOSBOX_CYCLES = 3000


class Settings(NamedTuple):
    drive: Path | None = None
    read_only: bool = False
    speed: int = DEFAULT_RATE
    date: datetime = DEFAULT_START
    dos_version: tuple[int, int] = (5, 0)
    build: BuildOptions = BuildOptions()
    edition: int = EDITION
    devices: tuple[type[LabDevice], ...] = ()  # from `realmode.lab.catalogue.chosen`
    device_inputs: tuple[tuple[str, int], ...] = ()  # such as ("thermometer.air", 20)
    cycles: int = 0  # instructions in a millisecond, at DOSBox's costs; it then replaces `speed`
    takes_projects_pace: bool = False  # a dosbox.conf may replace `cycles`
    is_pace_given: bool = False  # so realmode.toml may not replace it

    @property
    def rate(self) -> int:
        return self.cycles * 1000 or self.speed
