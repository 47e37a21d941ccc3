"""Lends the VGA's planes to woven code, as tables, and takes them back whenever Python runs."""

from __future__ import annotations

import ctypes
from collections.abc import Hashable
from ctypes import c_uint8, c_uint32, c_uint64

from emu.engine.core import Core
from emu.engine.weaving.host import Variables, address_of
from emu.memory import PlanarMemory

# The key of a change: the value that is written, the port, the size, and the setting's number.
PORT_SHIFT, SIZE_SHIFT, _NUMBER_SHIFT = 16, 32, 40
HASH_FACTOR, HASH_SHIFT = 0x9E3779B97F4A7C15, 64 - 15  # Fibonacci hashing, to 15 bits
_MOST_SETTINGS = 8192


class Setting(ctypes.Structure):
    """A `PlaneLogic`."""

    _fields_ = (
        ("if_clear", c_uint8 * 1024),
        ("if_set", c_uint8 * 1024),
        ("open_planes", c_uint32),
        ("wanted", c_uint32),
        ("compared", c_uint32),
        ("key", c_uint64),
    )


class Change(ctypes.Structure):
    """What an OUT did when Python ran it."""

    _fields_ = (("key", c_uint64), ("setting", c_uint64), ("cost", c_uint64))


class LentPlanes:
    def __init__(self, core: Core, variables: Variables) -> None:
        self.ports = bytearray(0x10000 + 1)  # 1 for those that choose a setting
        self.changes = (Change * (1 << 64 - HASH_SHIFT))()
        self._core = core
        self._variables = variables
        self._lender: PlanarMemory | None = None  # while woven code has them
        self._settings: dict[Hashable, Setting] = {}  # by the registers
        self._registers: dict[int, Hashable] = {}  # by a setting's address

    def follow_adapter(self) -> None:
        adapter = self._core.memory.adapter
        self.ports[:] = bytes(len(self.ports))
        for port in adapter.planar.ports if adapter and adapter.planar else ():
            self.ports[port] = 1

    def lend(self) -> None:
        adapter, variables = self._core.memory.adapter, self._variables
        planar = adapter.planar if adapter else None
        if not (adapter and planar) or (registers := planar.registers()) is None:
            return
        setting = self._settings.get(registers) or self._add(registers, planar)
        self._lender, variables.setting = planar, ctypes.addressof(setting)
        variables.latches, variables.run, variables.run_end = planar.progress
        variables.long_run, variables.long_count = planar.long_run
        variables.cells, variables.store_cost = address_of(planar.cells), adapter.store_cost

    def take_back(self) -> None:
        variables, planar = self._variables, self._lender
        if planar:
            planar.set_registers(self._registers[variables.setting])
            planar.progress = variables.latches, variables.run, variables.run_end
            self._lender, variables.setting = None, 0

    def _add(self, registers: Hashable, planar: PlanarMemory) -> Setting:
        if len(self._settings) == _MOST_SETTINGS:
            self._settings.clear()
            self._registers.clear()
            ctypes.memset(self.changes, 0, ctypes.sizeof(self.changes))
        if_clear, if_set, *rest = planar.logic()
        tables = map((c_uint8 * len(if_set)).from_buffer_copy, (if_clear, if_set))
        setting = Setting(*tables, *rest, len(self._settings) << _NUMBER_SHIFT)
        self._settings[registers] = setting
        self._registers[ctypes.addressof(setting)] = registers
        return setting

    def learn(self, key: int, place: int) -> None:
        """Do an OUT, and note at `place` in the table what came of it."""
        core, settings = self._core, len(self._settings)
        adapter, began = core.memory.adapter, core.clock.base
        core.write_port(key >> PORT_SHIFT & 0xFFFF, key >> SIZE_SHIFT & 0xFF, key & 0xFFFF)
        if core.memory.adapter is adapter:
            self.lend()
        if self._lender and len(self._settings) >= settings:  # or else the key's number is stale
            change = Change.from_address(place)
            change.key, change.setting = key, self._variables.setting
            change.cost = core.clock.base - began
