"""A block's ops as Python values, which are read from the engine, edited and written back.

`add [bx], ax` reads like this. Temporaries and labels are known by their addresses.

    ext16u_i64   address <- rbx
    add_i64      address <- address, ds_base
    qemu_ld_i64  value <- address
    add_i64      value <- value, rax
    qemu_st_i64  value, address
    mov_i64      cc_src <- rax
    mov_i64      cc_dst <- value

The flags are not worked out. `cc_src` and `cc_dst` keep what is needed for that, and a *rule* says
how: here, "as after a 16-bit ADD". The translator remembers the rule, and stores it in `cc_op` only
when it has to. Nor is IP stored as the block goes along.
"""

from __future__ import annotations

import ctypes
from collections.abc import Sequence
from itertools import count
from typing import NamedTuple

from emu.engine.pages import PAGE
from emu.engine.weaving import layout
from emu.engine.weaving.host import Host, address_of
from emu.engine.weaving.opcodes import HAS_NO_EFFECTS, NUMBERS, SHAPES
from emu.memory import GRAPHICS, Memory

RULE_IS_STORED = 0  # CC_OP_DYNAMIC
NARROW, WIDE = 0, 1  # a temporary's type: 32 or 64 bits
ACCESSES = frozenset(("qemu_ld_i32", "qemu_ld_i64", "qemu_st_i32", "qemu_st_i64"))

_EXIT_BITS = 3  # an exit returns its block's address, and in these bits which exit it is
# The interrupt shadow, TF and RF. Such a block has more to do at its end than to jump.
_SPECIAL_FLAGS = 0x00008 | 0x00100 | 0x10000


class Temp(int):
    """A variable of the ops."""


class Op(NamedTuple):
    name: str
    outputs: Sequence[int] = ()
    inputs: Sequence[int] = ()
    constants: Sequence[int] = ()  # of a call: the function, and what it promises

    @property
    def has_effects(self) -> bool:
        """Whether it calls a helper that may fault, look at the processor or reach Python."""
        return self.name == "call" and not self.constants[1] & HAS_NO_EFFECTS


class Guard(NamedTuple):
    """Ops that run before an instruction, and may turn it back."""

    ops: list[Op]
    turned_back: layout.Label


class Instruction:
    def __init__(self, address: int, ip: int, rule: int) -> None:
        self.address = address
        self.ip = ip
        self.rule = rule  # for the flags as they are before it
        self.ops: list[Op] = []
        self.guard: Guard | None = None
        self.accesses_memory = False  # in a way that may reach the engine or Python
        self.helpers = 0  # its ops that have effects, with those of any hook
        self.is_logged = False

    @property
    def is_quiet(self) -> bool:
        """Whether it only changes registers and plain RAM, so that nothing can notice it."""
        return not (self.accesses_memory or self.helpers or self.is_logged)


class Block:
    def __init__(self, context: layout.Context, host: Host, memory: Memory) -> None:
        self.context = context
        self.host = host
        self.globals = context.globals
        self.instructions: list[Instruction] = []
        self._labels: list[layout.Label] = []
        self._temps: dict[object, Temp] = {}
        ops = _read(context.lists.ops.first)
        self.address = ops[-1].constants[0] & ~_EXIT_BITS
        self.fields = fields = layout.TranslationBlock.from_address(self.address)
        self.is_special = bool(fields.flags & _SPECIAL_FLAGS)
        self.is_in_ram = not (memory.adapter and fields.pc in GRAPHICS)
        self._written = bytearray()
        # The ops before the first instruction call our hook, and then the engine's helper that
        # leaves the block if the run was stopped. Neither is needed.
        first = next(index for index, op in enumerate(ops) if op.name == "insn_start")
        self.exit_check = [op for op in ops[:first] if op.has_effects][-1].constants[0]
        self._split(ops[first:])

    def _split(self, ops: list[Op]) -> None:
        for op in ops:
            if op.name == "insn_start":
                address, rule = op.constants
                instruction = Instruction(address, address - self.fields.cs_base, rule)
                self.instructions.append(instruction)
                continue
            if op.name in ACCESSES:
                instruction.accesses_memory = True
            elif op.name == "call" and op.has_effects:
                if instruction.accesses_memory and op.constants[0] == self.exit_check:
                    continue  # no access stops a run in that way
                instruction.helpers += 1
            instruction.ops.append(op)

    def can_go_on_at(self, ip: int) -> bool:
        """Two blocks are joined only within one page of RAM, as the translator joins them."""
        is_near = (self.fields.cs_base + ip) // PAGE == self.fields.pc // PAGE
        return is_near and ip <= 0xFFFF and self.is_in_ram

    def temp(self, key: object, kind: int = WIDE, *, is_local: bool = False) -> Temp:
        """A temporary of our own, which is the same one each time that `key` is."""
        if key not in self._temps:
            head = self.context.head
            self.context.temps[head.nb_temps] = layout.Temp(
                base_type=kind, type=kind, temp_local=is_local, temp_allocated=True
            )
            self._temps[key] = Temp(ctypes.addressof(self.context.temps[head.nb_temps]))
            head.nb_temps += 1
        return self._temps[key]

    def label(self) -> layout.Label:
        label, labels = layout.Label(present=True), self.context.lists.labels
        address = ctypes.addressof(label)
        label.relocs.last = address + layout.Label.relocs.offset
        layout.pointer.from_address(labels.last).value = address
        labels.last = address + layout.Label.next.offset
        self._labels.append(label)
        return label

    @property
    def is_written(self) -> bool:
        """Whether the engine's list is this block's, and not yet a newer one's."""
        first = self.context.lists.ops.first
        return bool(self._written) and 0 <= first - address_of(self._written) < len(self._written)

    def write(self) -> None:
        """Give the engine the ops. The block must outlive their compiling."""
        ops: list[Op] = []
        for instruction in self.instructions:
            # The engine would store the rule that it finds here whenever it looks at the processor.
            ops.append(Op("insn_start", constants=(instruction.address, RULE_IS_STORED)))
            ops += instruction.ops
        size, link = ctypes.sizeof(layout.Op), layout.Op.next.offset
        self._written = written = bytearray(size * len(ops))
        head, first = self.context.lists.ops, address_of(written)
        previous = ctypes.addressof(head)
        for place, (name, outputs, inputs, constants) in zip(count(0, size), ops):
            arguments = *outputs, *inputs, *constants
            counts = len(outputs) << 4 | len(inputs) if name == "call" else 0
            layout.PACKED_OP[len(arguments)].pack_into(
                written, place, NUMBERS[name], counts, first + place + size, previous, *arguments
            )
            previous = first + place + link
        layout.pointer.from_address(previous).value = 0
        head.first, head.last = first, previous


def _read(address: int) -> list[Op]:
    ops = []
    while address:
        op = layout.Op.from_address(address)
        name, outputs, inputs, constants = SHAPES[op.opc]
        if name == "call":
            outputs, inputs = op.outputs, op.inputs
        temps = outputs + inputs
        args = op.args[: temps + constants]
        ops.append(Op(name, args[:outputs], args[outputs:temps], args[temps:]))
        address = op.next
    return ops
