"""The devices as a test sees them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from copy import deepcopy
from types import SimpleNamespace
from typing import Any

from emu.machine import Machine
from realmode.lab import catalogue
from realmode.lab.bench import LabBench, event
from realmode.lab.slot import Slot


class DeviceView:
    """Its attributes are the device's present state. Assigning to one sets that input."""

    def __init__(self, machine: Machine, bench: LabBench, name: str) -> None:
        vars(self).update(_machine=machine, _bench=bench, _name=name)  # these are not inputs

    @property
    def state(self) -> dict[str, Any]:
        return deepcopy(self._slot.state)

    @property
    def history(self) -> list[SimpleNamespace]:
        """The state at first and after each change, each with its `seconds`."""
        return [SimpleNamespace(**{"seconds": at} | state) for at, state in self._slot.history()]

    def set(self, **inputs: object) -> None:
        for name, value in inputs.items():
            setattr(self, name, value)

    @property
    def _slot(self) -> Slot:
        slot: Slot = self._bench.attach(self._name)
        return slot

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        if name not in (state := self.state):
            raise AttributeError(self._slot.lacks(name))
        return state[name]

    def __setattr__(self, name: str, value: object) -> None:
        for input, number in catalogue.inputs_for(self._bench.kind_of(self._name), name, value):
            self._machine.apply(event(input, number))
        if not self._machine.cpu.executed:
            self._bench.forget()

    def __repr__(self) -> str:
        return f"<{self._slot.device.name} {self.state}>"


class Devices(Mapping[str, DeviceView]):
    """Those that are attached, by name. To ask for one of ours that is not attaches it."""

    def __init__(self, machine: Machine, bench: LabBench) -> None:
        self._machine = machine
        self._bench = bench

    def __getitem__(self, name: str) -> DeviceView:
        plain = catalogue.plain_name(name)
        self._bench.attach(plain)
        return DeviceView(self._machine, self._bench, plain)

    def __contains__(self, name: object) -> bool:
        return name in self._bench.slots

    def __iter__(self) -> Iterator[str]:
        return iter(list(self._bench.slots))

    def __len__(self) -> int:
        return len(self._bench.slots)

    def __repr__(self) -> str:
        return repr(dict(self))
