"""Makes new ops. A method that computes a value returns a temporary, for use in further ops:

    total = code.add(code.load(counter), 3)
    code.store(counter, total)
    code.jump_if(code.load(limit), "<", total, stop)

A temporary loses its value at the next jump or label, unless it is a `local`. Where one is wanted,
a plain number is taken as a constant. Use only ops that every host has: one that it lacks, such as
`deposit_i64`, aborts the process.
"""

from __future__ import annotations

import ctypes
from typing import Any

from emu.engine.internals import X86State
from emu.engine.weaving.block import RULE_IS_STORED, Block, Op, Temp
from emu.engine.weaving.host import Variables
from emu.engine.weaving.layout import Label
from emu.engine.weaving.opcodes import CONDITIONS, KEEPS_REGISTERS

_LOADS = {1: "ld8u_i64", 2: "ld16u_i64", 4: "ld32u_i64", 8: "ld_i64"}  # by size
_STORES = {1: "st8_i64", 2: "st16_i64", 4: "st32_i64", 8: "st_i64"}
_ALL_BITS = (1 << 64) - 1


class Builder:
    def __init__(self, block: Block) -> None:
        self.ops: list[Op] = []
        self.block = block
        self.host = block.host
        self.processor = self.register("env")  # the address of the guest's `X86State`
        self._temps_in_use = 0
        self._constants: dict[int, Temp] = {}

    def _forget_temps(self) -> None:
        self._temps_in_use = 0
        self._constants.clear()

    def register(self, name: str) -> Temp:
        return Temp(self.block.globals[name])

    def local(self, name: str) -> Temp:
        return self.block.temp(name, is_local=True)

    def compute(self, name: str, *inputs: int, constants: tuple[int, ...] = ()) -> Temp:
        operands = [*map(self.as_temp, inputs)]
        result = self._new_temp()
        self.ops.append(Op(name, (result,), operands, constants))
        return result

    def as_temp(self, value: int) -> Temp:
        if isinstance(value, Temp):
            return value
        if value not in self._constants:
            self._constants[value] = result = self._new_temp()
            self.ops.append(Op("movi_i64", (result,), (), (value & _ALL_BITS,)))
        return self._constants[value]

    def _new_temp(self) -> Temp:
        self._temps_in_use += 1
        return self.block.temp(self._temps_in_use)

    def assign(self, target: Temp, value: int) -> None:
        self.ops.append(Op("mov_i64", (target,), (self.as_temp(value),)))

    def add(self, left: int, right: int) -> Temp:
        return self.compute("add_i64", left, right)

    def subtract(self, left: int, right: int) -> Temp:
        return self.compute("sub_i64", left, right)

    def mask(self, value: int, bits: int) -> Temp:
        return self.compute("and_i64", value, bits)

    def union(self, left: int, right: int) -> Temp:
        return self.compute("or_i64", left, right)

    def choose(self, left: int, condition: str, right: int, then: int, otherwise: int) -> Temp:
        constants = (CONDITIONS[condition],)
        return self.compute("movcond_i64", left, right, then, otherwise, constants=constants)

    def load(self, address: int, offset: int = 0, size: int = 8) -> Temp:
        """Read the host's memory."""
        return self.compute(_LOADS[size], address, constants=(offset,))

    def store(self, address: int, value: int, offset: int = 0, size: int = 8) -> None:
        inputs = self.as_temp(value), self.as_temp(address)
        self.ops.append(Op(_STORES[size], (), inputs, (offset,)))

    def field(self, structure: int, field: Any) -> Temp:
        """Read a field of a ctypes structure at an address."""
        return self.load(structure, field.offset, field.size)

    def set_field(self, structure: int, field: Any, value: int) -> None:
        self.store(structure, value, field.offset, field.size)

    def get(self, variable: Any) -> Temp:
        """Read one of the `Variables`."""
        return self.field(self.host.variables, variable)

    def set(self, variable: Any, value: int) -> None:
        self.set_field(self.host.variables, variable, value)

    def limit(self) -> Temp:
        """Read as a neighbour of `begun`, whose address is mostly at hand."""
        return self.load(self.host.begun, self.host.limit - self.host.begun)

    def charge(self, units: int) -> None:
        """As `Clock.charge` does. The clock itself is moved on when Python catches up."""
        self.set(Variables.charged, self.add(self.get(Variables.charged), units))
        limit, begun = self.subtract(self.limit(), units), self.load(self.host.begun)
        self.store(self.host.limit, self.choose(limit, "<", begun, begun, limit))

    def call(self, function: int, *arguments: int) -> Temp:
        """Call a C function that changes none of the guest's registers."""
        return self.compute("call", *arguments, constants=(function, KEEPS_REGISTERS))

    def place(self, label: Label) -> None:
        self.ops.append(Op("set_label", constants=(ctypes.addressof(label),)))
        self._forget_temps()

    def jump(self, label: Label) -> None:
        label.refs += 1
        self.ops.append(Op("br", constants=(ctypes.addressof(label),)))

    def jump_if(self, left: int, condition: str, right: int, label: Label) -> None:
        label.refs += 1
        inputs = self.as_temp(left), self.as_temp(right)
        constants = CONDITIONS[condition], ctypes.addressof(label)
        self.ops.append(Op("brcond_i64", (), inputs, constants))
        self._forget_temps()

    def store_ip(self, ip: int) -> None:
        self.set_field(self.processor, X86State.eip, ip)

    def store_rule(self, rule: int) -> None:
        if rule != RULE_IS_STORED:
            self.ops.append(Op("movi_i32", (self.register("cc_op"),), (), (rule,)))

    def leave(self) -> None:
        """Return to the engine's loop, which looks for the block at the stored IP."""
        self.ops.append(Op("exit_tb", constants=(0,)))

    def go_on_at(self, ip: int, exit_number: int = 0) -> None:
        """Leave by one of the block's two exits, which the engine then joins to the next block."""
        self.ops.append(Op("goto_tb", constants=(exit_number,)))
        self._forget_temps()
        self.store_ip(ip)
        self.ops.append(Op("exit_tb", constants=(self.block.address | exit_number,)))

    def go_on_if_at(self, ip: int, exit_number: int) -> None:
        """The same, but only if that is the IP that has been stored."""
        elsewhere = self.block.label()
        self.jump_if(self.field(self.processor, X86State.eip), "!=", ip, elsewhere)
        self.go_on_at(ip, exit_number)
        self.place(elsewhere)
