"""One device on the bench, with its times and its history."""

from __future__ import annotations

import json
import traceback
from collections.abc import Callable, Iterable, Iterator
from copy import deepcopy
from typing import Any, TypeVar

from emu.clock import NEVER
from emu.listeners import Listeners
from emu.machine import Machine
from emu.state import Device, State
from emu.stops import Stop
from realmode.errors import UsageError
from realmode.files import is_host_failure
from realmode.lab.device import LabDevice
from video.panel import Panel

MOST_HISTORY = 16 << 20  # bytes
# emu8086 is slow, so its programs pace a device with short delay loops. Such a loop is given the
# time that it would take there, up to `_LONGEST_STRETCH` times the length of the device's work.
_EMU8086_INSTRUCTIONS_A_SECOND, _LONGEST_STRETCH = 500, 8
_SHORTEST_PERIOD = 0.001

Answer = TypeVar("Answer")


class Slot(Device):
    STATE = ("began", "ends", "last_used", "next_tick", "log")

    def __init__(self, machine: Machine, kind: type[LabDevice]) -> None:
        self.began = self.ends = 0  # of its work
        self.last_used = 0  # the number of the instruction
        self.log = bytearray()  # a line of JSON for each change, so that snapshots share its pages
        self.on_change: Listeners[[str, State]] = Listeners()
        self._machine = machine
        self._clock = clock = machine.clock
        self._period = max(1, clock.units(max(kind.period, _SHORTEST_PERIOD)))
        self.next_tick = clock.now + self._period if kind.period else NEVER
        self._noted: State = {}
        self.device = kind.__new__(kind)
        self.device._slot = self
        try:
            kind.__init__(self.device)
            _require_plain(vars(self.device))
        except Exception as error:
            if is_host_failure(error):
                raise
            raise UsageError(failure(kind, error)) from None

    @property
    def seconds(self) -> float:
        return self._clock.now / self._clock.rate

    @property
    def progress(self) -> float:
        now = self._clock.now
        return 1 if now >= self.ends else (now - self.began) / (self.ends - self.began)

    def work(self, seconds: float) -> None:
        self.began = self._clock.now
        self.ends = self.began + self._clock.units(seconds)

    def warn(self, message: str) -> None:
        self._machine.report(message)

    def ready_at(self) -> int:
        """The time at which the device will take an OUT that is sent now."""
        if self._clock.now >= self.ends:
            return self._clock.now
        instructions = self._machine.cpu.instruction_number - self.last_used
        looped = self._clock.units(instructions / _EMU8086_INSTRUCTIONS_A_SECOND)
        longest = _LONGEST_STRETCH * (self.ends - self.began)
        return max(self.ends, self.began + min(looped, longest))

    def tick(self) -> None:
        self.next_tick += self._period
        self.call(self.device.tick)

    def call(self, method: Callable[..., Answer], *arguments: object) -> Answer | None:
        """Run the device's code, and note what it changes. A mistake in it ends the run."""
        try:
            answer = method(*arguments)
            self.note()
        except Exception as error:
            if is_host_failure(error):
                raise
            self._machine.stop(Stop("fault", failure(type(self.device), error)))
            return None
        return answer

    def read(self, port: int) -> int:
        return self.call(lambda: self.device.read(port) & 0xFFFF) or 0

    def lacks(self, name: str) -> str:
        return f"{self.device.name} has no {name!r}. It has {', '.join(self.state)}"

    @property
    def state(self) -> State:
        return {name: each for name, each in vars(self.device).items() if name[0] != "_"}

    def note(self) -> None:
        noted, left_out = self._noted, self.device.without_history
        changes = {
            name: value
            for name, value in self.state.items()
            if name not in left_out and (name not in noted or noted[name] != value)
        }
        if changes or not self.log:
            noted.update(deepcopy(changes))
            if self.has_whole_history:
                self.log += json.dumps([self._clock.now, changes]).encode() + b"\n"
            self.on_change.tell(self.device.name, changes)

    def forget(self) -> None:
        self.log, self._noted = bytearray(), {}
        self.call(self.note)

    @property
    def has_whole_history(self) -> bool:
        return len(self.log) < MOST_HISTORY

    def history(self) -> Iterator[tuple[float, State]]:
        """The time and the whole state, at first and after each change."""
        if not self.has_whole_history:
            raise UsageError(f"{self.device.name} changed too often for its history to be kept")
        state: State = {}
        for line in self.log.splitlines():
            time, changes = json.loads(line)
            state = state | changes
            yield time / self._clock.rate, state

    def panel(self) -> Panel | None:
        device = self.device
        if type(device).draw is LabDevice.draw:
            return None
        ports = sorted({*device.in_ports, *device.out_ports})
        noun = "ports" if len(ports) > 1 else "port"
        where = f"{noun} {', '.join(map(str, ports[:6]))}" if ports else ""
        heading = device.name, device.title or device.name.replace("_", " ").capitalize(), where
        panel = Panel(*heading, *device.panel_size)
        try:
            device.draw(panel)
        except Exception as error:
            words, panel = failure(type(device), error)[:280], Panel(*heading, 320, 120)
            for row, start in enumerate(range(0, len(words), 48)):
                panel.text(12, 10 + 18 * row, words[start : start + 48], align="left")
        return panel

    def save(self) -> State:
        return super().save() | {"device": deepcopy(vars(self.device))}

    def restore(self, state: State) -> None:
        super().restore(state)
        times = self.began, self.ends, self.last_used, self.next_tick
        if any(type(each) is not int for each in times) or self.began > self.ends:
            raise ValueError(times)
        _require_free(state["device"])
        vars(self.device).clear()
        vars(self.device).update(deepcopy(state["device"]))
        self._noted = deepcopy(self.state)


def _require_free(names: Iterable[str]) -> None:
    for name in names:
        if not name or hasattr(LabDevice, name):
            raise ValueError(
                f"{name!r} means something to LabDevice: give the attribute a new name"
            )


def _require_plain(state: State) -> None:
    _require_free(state)
    for name, value in state.items():
        try:
            json.dumps(value)
        except TypeError:
            raise TypeError(f"{name} must be a number, text, or a list or dict of those") from None


def failure(kind: type[Any], error: Exception) -> str:
    """What went wrong in a device's code, and at which of its lines."""
    frames = [
        f"{frame.f_code.co_filename}:{line}: "
        for frame, line in traceback.walk_tb(error.__traceback__)
        if frame.f_globals.get("__name__") == kind.__module__
    ]
    place = frames[-1] if frames else ""
    return f"the device {kind.name} failed: {place}{type(error).__name__}: {error}"
