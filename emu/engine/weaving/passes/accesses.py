"""Reads and writes the guest's RAM directly, unless one of the bytes is marked.

This is for the instructions that `guards.py` leaves.

                                if no mark that matters now is on those bytes: goto direct
                                (see planes.py, for an instruction that touches the planes)
                                tell Python
    [address] = value   ->      if none of the marks is NOT_RAM: goto direct
                                [address] = value, by the engine; goto done
                            direct:
                                ram[address] = value
                            done:

The engine's own way is slow for any store to a page that holds code, as a COM program's are.
"""

from __future__ import annotations

from collections.abc import Container

from emu.engine.weaving import layout
from emu.engine.weaving.block import ACCESSES, NARROW, Block, Op, Temp
from emu.engine.weaving.builder import Builder
from emu.engine.weaving.host import EVERY_BYTE, NOT_RAM, Variables
from emu.engine.weaving.passes.logging import log_store
from emu.engine.weaving.passes.planes import load_from_planes, store_to_planes
from emu.memory import SIZE

# The host's op for each of the guest's, by its size and, for a load, whether it has a sign.
_DIRECT = {
    "qemu_st_i32": ("st8_i32", "st16_i32", "st_i32"),
    "qemu_st_i64": ("st8_i64", "st16_i64", "st32_i64", "st_i64"),
    "qemu_ld_i32": ("ld8u_i32", "ld16u_i32", "ld_i32", "", "ld8s_i32", "ld16s_i32", "ld_i32"),
    "qemu_ld_i64": (
        *("ld8u_i64", "ld16u_i64", "ld32u_i64", "ld_i64"),
        *("ld8s_i64", "ld16s_i64", "ld32s_i64", "ld_i64"),
    ),
}
_FORM_SHIFT, _FORM_BITS, _SIZE_BITS = 4, 0b111, 0b011  # in an access's constant


def access_directly(block: Block, touching_planes: Container[int]) -> None:
    for instruction in block.instructions:
        if not instruction.accesses_memory:
            continue
        ops, instruction.ops = instruction.ops, []
        for index, op in enumerate(ops):
            if op.name not in ACCESSES:
                instruction.ops.append(op)
                continue
            written = {temp for each in ops[: index + 1] for temp in each.outputs}
            needed = written & _read_before_written(ops[index + 1 :])
            before, access, after = _with_locals(block, op, needed)
            ops_now = _access(block, access, instruction.address, touching_planes)
            instruction.ops += before + ops_now + after


def _with_locals(block: Block, access: Op, needed: set[int]) -> tuple[list[Op], Op, list[Op]]:
    """The translator's temporaries would not survive our branches, so locals stand in for them."""
    stand_ins, before, after = {}, [], []
    for temp in sorted({*access.inputs, *access.outputs, *needed}):
        fields = layout.Temp.from_address(temp)
        if fields.outlives_a_branch:
            continue
        stand_ins[temp] = local = block.temp((temp, "kept"), fields.type, is_local=True)
        move = "mov_i32" if fields.type == NARROW else "mov_i64"
        if temp in access.inputs or temp not in access.outputs:
            before.append(Op(move, (local,), (temp,)))
        if temp in needed:
            after.append(Op(move, (temp,), (local,)))
    outputs, inputs = (
        [stand_ins.get(temp, temp) for temp in temps] for temps in (access.outputs, access.inputs)
    )
    return before, access._replace(outputs=outputs, inputs=inputs), after


def _read_before_written(ops: list[Op]) -> set[int]:
    read: set[int] = set()
    for op in reversed(ops):
        read.difference_update(op.outputs)
        read.update(op.inputs)
    return read


def _access(
    block: Block, access: Op, instruction: int, touching_planes: Container[int]
) -> list[Op]:
    code, host = Builder(block), block.host
    *value, address = map(Temp, access.inputs)
    size, marks = size_of(access), code.local("marks")
    direct, done = block.label(), block.label()

    code.assign(marks, heeded(code, marks_on(code, access), bool(value)))
    code.jump_if(marks, "==", 0, direct)
    if instruction in touching_planes and size <= (4 if value else 1) and not host.log:
        _try_planes(code, access, size, done)
    code.call(host.before_marked, instruction, address, size if value else 0)
    code.jump_if(code.mask(marks, NOT_RAM * EVERY_BYTE), "==", 0, direct)
    code.ops.append(access)
    code.jump(done)

    code.place(direct)
    access_ram(code, access)
    if value and host.log:
        log_store(code, address, size)
    code.place(done)
    return code.ops


def marks_on(code: Builder, access: Op) -> Temp:
    address, beyond = Temp(access.inputs[-1]), code.as_temp(SIZE)
    place = code.add(code.choose(address, "below", beyond, address, beyond), code.host.marks)
    return code.load(place, size=size_of(access))


def heeded(code: Builder, marks: Temp, by_store: bool) -> Temp:
    """Those that matter now."""
    return code.mask(marks, code.get(Variables.stores_heed if by_store else Variables.loads_heed))


def access_ram(code: Builder, access: Op) -> None:
    _access_host(code, access, code.add(Temp(access.inputs[-1]), code.host.ram))


def size_of(access: Op) -> int:
    return 1 << (_form(access) & _SIZE_BITS)


def _try_planes(code: Builder, access: Op, size: int, done: layout.Label) -> None:
    address, slow = Temp(access.inputs[-1]), code.block.label()
    if access.outputs:
        load_from_planes(code, address, slow)
    _access_host(code, access, code.add(code.host.variables, Variables.value.offset))
    if not access.outputs:
        store_to_planes(code, address, size, slow)
    code.jump(done)
    code.place(slow)


def _access_host(code: Builder, access: Op, place: Temp) -> None:
    name = _DIRECT[access.name][_form(access)]
    code.ops.append(Op(name, access.outputs, (*access.inputs[:-1], place), (0,)))


def _form(access: Op) -> int:
    return access.constants[0] >> _FORM_SHIFT & _FORM_BITS
