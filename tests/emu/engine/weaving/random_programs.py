"""Runs seeded random programs plain and woven, stopped at random points, and compares them.

The long form is `python -m tests.emu.engine.weaving.random_programs FIRST_SEED COUNT`.
"""

import os
import random
import struct
import sys
from unittest import mock

from emu.engine.internals import X86State
from emu.machine import Machine
from emu.memory import GraphicsAdapter
from emu.registers import ALL

SEGMENT, HANDLER = 0x1000, 0x9000
# The bytes of CPUX86State that are the host's. C copies the padding of the eight `fpregs` and of
# `ft0` from its stack, and MOV to a debug register leaves pointers in `cpu_breakpoint`.
HOST_BYTES = [*((slot + 10, 6) for slot in (*range(624, 752, 16), 784)), (5464, 32)]
CHECKPOINTS, LONGEST_STRETCH = 6, 60
# It goes on a byte further, so that a fault is not met again for ever: PUSH BP, MOV BP, SP,
# INC WORD [BP+2], POP BP, IRET.
SKIP_A_BYTE = bytes.fromhex("55 89E5 FF4602 5D CF")
VECTORS = b"".join(  # the others go straight to its IRET
    struct.pack("<HH", 0 if vector in (0, 5, 6, 7, 12, 13) else 7, HANDLER) for vector in range(256)
)
PREFIXES = bytes.fromhex("26 2E 36 3E 64 66 66 67 F0 F2 F3 F3")
WITH_OPERAND = [
    *(bytes([row * 8 + column]) for row in range(8) for column in range(4)),
    *(bytes([code]) for code in bytes.fromhex("84 85 86 87 88 89 8A 8B 8C 8D 8F FE FE")),
    *(bytes([code]) for code in bytes.fromhex("D0 D1 D1 D2 D3 D8 D9 DB DD DE DF")),
    *(
        bytes([0x0F, code])
        for code in bytes.fromhex("A3 AB B3 BB A5 AD AF B0 B1 B6 BF BC BD C0 C1")
    ),
    *(bytes([0x0F, code]) for code in [*range(0x40, 0x50, 3), *range(0x90, 0xA0, 3), 0x6F, 0x7F]),
]
WITH_OPERAND_AND_BYTE = [
    bytes.fromhex(code) for code in ["80", "83", "C0", "C1", "C6", "6B", "F6", "0FBA", "0FA4"]
]
ALONE = [
    *range(0x40, 0x62), *range(0x90, 0x9A), *range(0xA4, 0xA8), *range(0xAA, 0xB0),
    *bytes.fromhex("06 07 0E 16 1E 27 2F 37 3F 6C 6E 9C 9D 9E 9F D6 D7 EC EE F5 F8 F9 FA FB FC FD"),
]  # fmt: skip
JUMPS = [*range(0x70, 0x80), *range(0xE0, 0xE4), *range(0xE0, 0xE4), 0xEB]


def near(rng, start):
    """An offset in the code or just before it, or else one of a few for data."""
    return (start + rng.randrange(-4, 60) if rng.random() < 0.3 else rng.randrange(8)) & 0xFFFF


def operand(rng, start):
    register, form = rng.randrange(8) << 3, rng.randrange(5)
    if form < 2:
        return bytes([0xC0 | register | rng.randrange(8)])
    if form == 2:
        return bytes([register | 6]) + near(rng, start).to_bytes(2, "little")
    return bytes([0x40 | register | rng.randrange(8), rng.randrange(4)])


def instruction(rng, start, starts, here):
    prefix, kind = bytes([rng.choice(PREFIXES)] * (rng.random() < 0.15)), rng.random()
    if kind < 0.40:
        return prefix + rng.choice(WITH_OPERAND) + operand(rng, start)
    if kind < 0.52:
        return prefix + rng.choice(WITH_OPERAND_AND_BYTE) + operand(rng, start) + rng.randbytes(1)
    if kind < 0.56:
        return prefix + rng.choice([b"\xf7", b"\xff"]) + operand(rng, start)
    if kind < 0.80:
        return prefix + bytes([rng.choice(ALONE)])
    if kind < 0.90:
        distance = rng.choice([*starts[-8:], here + 2]) - here - 2
        return bytes([rng.choice(JUMPS), distance & 0xFF])
    if kind < 0.96:
        return bytes([0xB8 + rng.randrange(8)]) + near(rng, start).to_bytes(2, "little")
    return rng.choice([b"\xe8\0\0", b"\x0f\x31", b"\xcd\x60", b"\xc8\2\0\2", rng.randbytes(3)])


def program(rng, start):
    if rng.random() < 0.1:
        return rng.randbytes(80)
    code, starts = b"", []
    for _ in range(rng.randrange(2, 36)):
        starts.append(len(code))
        code += instruction(rng, start, starts, len(code))
    return code + b"\xe9" + (-len(code) - 3).to_bytes(2, "little", signed=True)


def with_calls(rng, start):
    """Three calls of a procedure, which may upset its stack or patch them, and a jump back."""
    calls = b"".join(b"\xe8" + distance.to_bytes(2, "little") for distance in (8, 5, 2))
    code, starts = calls + b"\xeb\xf5", []
    for _ in range(rng.randrange(5)):
        starts.append(len(code))
        code += instruction(rng, start, starts, len(code))
    return code + rng.choice([b"\xc3", b"\xc3", b"\xc2\2\0", b"\xfb\xc3", b"\x66\xc3"])


def machine_for(seed, engine):
    """With its program loaded, and a list of all that its devices are told."""
    rng, seen = random.Random(seed), []
    with mock.patch.dict(os.environ, REALMODE_ENGINE=engine):
        machine = Machine(a20=rng.random() < 0.1)
    regs, memory, cpu, clock = machine.regs, machine.memory, machine.cpu, machine.clock

    def note(*arguments):
        seen.append((arguments, clock.now, cpu.position(), cpu.load_registers().flags))
        return clock.now & 0xFF

    def store(offset, value):
        seen.append((offset, value, clock.now, cpu.position(), cpu.regs.cx))

    machine.ports.on_access.add(note)
    if rng.random() < 0.5:
        cpu.map_graphics(
            GraphicsAdapter(lambda offset: offset + clock.now & 0xFF, store, clock.charge, 3)
        )
    start = rng.choice([0x100, 0x100, 0x101, 0xFE0, 0xFFC0])  # also over a page's or segment's end
    memory.write(HANDLER * 16, SKIP_A_BYTE)
    memory.write(0, VECTORS)
    memory.write(SEGMENT * 16, b"\xcc" * 0x10000)  # a jump that goes astray starts it again
    machine.interrupts.set_vector(3, SEGMENT, start)
    memory.write(SEGMENT * 16 - 16, rng.randbytes(32))
    memory.write(SEGMENT * 16 + start - 4, rng.randbytes(4))
    memory.write(SEGMENT * 16 + start, (with_calls if seed % 5 == 4 else program)(rng, start))
    for name in ALL[:8]:
        setattr(regs, name, rng.choice([near(rng, start), rng.randrange(9), rng.getrandbits(16)]))
    regs.cs, regs.ip, regs.flags = SEGMENT, start, rng.getrandbits(12) & 0xED5 | 2
    for name in "ds", "es", "ss", "fs":
        setattr(regs, name, rng.choice([SEGMENT] * 6 + [0x2000, 0xA000, 0x9FFF, 0xFFFF]))
    if rng.random() < 0.2:
        cpu.watch(SEGMENT * 16 + start + rng.randrange(12), lambda *place: not note(*place) % 4)
    log = cpu.log_all(1 << 13, object) if rng.random() < 0.15 else None
    return machine, seen, log


def hidden_state(machine):
    state = bytearray(X86State.hflags.offset) + machine.cpu._processor.hidden.beyond_registers()
    for start, size in HOST_BYTES:
        state[start : start + size] = bytes(size)
    return state


def course(seed, engine):
    """The machine at some checkpoints. Each engine is also stopped at points of its own."""
    machine, seen, log = machine_for(seed, engine)
    checkpoints, cuts = random.Random(seed), random.Random(f"{seed} {engine}")
    for _ in range(CHECKPOINTS):
        end, stop = machine.clock.now + checkpoints.randrange(1, LONGEST_STRETCH), None
        while not stop and machine.clock.now < end:
            stop = machine.run(min(end, machine.clock.now + cuts.randrange(1, 2 * LONGEST_STRETCH)))
        yield {
            "time": machine.clock.now,
            "stop": stop,
            "executed": machine.cpu.executed,
            "registers": {name: getattr(machine.regs, name) for name in ALL},
            "others": hidden_state(machine),
            "memory": machine.memory.ram,
            "seen": seen,
            "steps": log is not None and log.take()[0],
        }
        if (stop and stop.reason != "pause") or machine.regs.cs not in (SEGMENT, HANDLER):
            break
    machine.cpu.close()


def difference(seed):
    """In words, or None."""
    for plain, woven in zip(course(seed, "plain"), course(seed, "woven"), strict=True):
        if names := [name for name in plain if plain[name] != woven[name]]:
            return f"seed {seed}, by time {plain['time']}: {', '.join(names)}"
    return None


if __name__ == "__main__":
    first, count = map(int, sys.argv[1:])
    found = 0
    for each in filter(None, map(difference, range(first, first + count))):
        found += 1
        print(each, flush=True)
    print(f"{found} of {count} differ")
