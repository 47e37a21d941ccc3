"""An instruction gives the same result whichever pages it touches, and always finishes."""

import random

import pytest

from emu.machine import Machine
from emu.memory import GRAPHICS, GraphicsAdapter
from emu.registers import GENERAL
from tests.assembled import assembled

# DS:SI and DS:BX are the first place. ES:DI and the stack are the second.
INSTRUCTIONS = [
    *("movsb", "movsw", "movsd", "cmpsw", "rep movsw", "repne cmpsb", "rep stosw"),
    *("push word [bx]", "pop word [bx]", "push dword [bx]", "pusha", "popa", "enter 2, 3"),
    *("inc word [bx]", "adc [es:di], ax", "sub [es:di], ax", "rcl word [es:di], 1"),
    *("xchg [es:di], ax", "xadd [es:di], ax", "bts [es:di], cx", "neg dword [es:di]"),
    "mov word [bx], next / call [bx] / next:",
    "mov word [bx], next / mov [bx+2], cs / call far [bx] / next:",
    "push cs / push next / retf / next:",
    "pushf / push cs / push next / iret / next:",
]
APART = 0x2340, 0x3000, 0x5000  # segments of the code and the two places, with nothing in common
# Pages 1 MiB apart share a place in the engine's cache. At its smallest, so would 256 KiB apart.
LAYOUTS = {
    "the second place wraps onto the first's page": (0x2340, 0x0001, 0xFFFF),
    "the first place wraps onto the second's page": (0x2340, 0xFFFF, 0x0001),
    "the second place wraps onto the code's page": (0x0180, 0x3000, 0xFFFF),
    "the first place wraps onto the code's page": (0x0180, 0xFFFF, 0x3000),
    "256 KiB apart": (0x0180, 0x4000, 0x8000),
    "the second place is an adapter's": (0x2180, 0x6000, 0xA000),
    "the first place is an adapter's": (0x2180, 0xA000, 0x6000),
}


@pytest.fixture(scope="module")
def machine():
    machine, window = Machine(), bytearray(len(GRAPHICS))
    machine.cpu.map_graphics(GraphicsAdapter(window.__getitem__, window.__setitem__))
    machine.clock.cancel_alarm("timer")
    return machine


def outcome(machine, source, segments, offsets):
    regs, memory, noise = machine.regs, machine.memory, random.Random(0)
    regs.cs, regs.ds, regs.es = segments
    regs.ss, regs.eip, regs.eflags, regs.eax, regs.ecx, regs.edx = regs.es, 0x100, 2, 5, 3, 0
    regs.ebx = regs.esi = offsets[0]
    regs.edi = regs.esp = regs.ebp = offsets[1]
    places = (regs.ds << 4) + regs.si - 32, (regs.es << 4) + regs.di - 32
    for place in places:
        memory.write(place, noise.randbytes(64))
    memory.write((regs.cs << 4) + 0x100, assembled(f"sub ax, 7 / {source} / hlt"))
    machine.interrupts.halted, before = False, machine.cpu.executed
    assert machine.run(instructions=100).reason == "halt"
    code = regs.cs.to_bytes(2, "little")
    data = [memory.read(place, 64).replace(code, b"CS") for place in places]
    return [getattr(regs, name) for name in GENERAL], regs.ip, machine.cpu.executed - before, data


@pytest.mark.parametrize("source", INSTRUCTIONS)
@pytest.mark.parametrize("layout", LAYOUTS)
def test_pages_that_push_each_other_out_make_no_difference(machine, layout, source):
    segments = LAYOUTS[layout]
    first_edge, second_edge = (0x2000 - (segment << 4) % 0x1000 for segment in segments[1:])
    across_edges = (first_edge - 1, 0x1600), (0x1400, second_edge - 1), (0x1400, second_edge + 2)
    for offsets in (0x1400, 0x1600), *across_edges:
        result = outcome(machine, source, segments, offsets)
        assert result == outcome(machine, source, APART, offsets)


def test_a_byte_is_moved_round_the_end_of_memory(bare):
    machine = bare("xor si, si / mov ds, si / push 0FFFFh / pop es / mov di, 510h / movsb / hlt")
    machine.run()
    assert machine.memory.get8(0x500) == machine.memory.get8(0) != 0


def test_an_instruction_that_is_turned_back_for_ever_is_a_fault(bare, monkeypatch):
    monkeypatch.setenv("REALMODE_ENGINE", "plain")  # woven code reaches RAM without the pages
    machine = bare("nop / mov al, [8000h] / hlt")
    monkeypatch.setattr(machine.cpu._processor.engine, "touch", lambda address: None)
    monkeypatch.setattr(machine.cpu._processor._pages, "_is_first", lambda: False)
    stop = machine.run()
    assert (stop.reason, machine.regs.ip) == ("fault", 0x101)
    assert "cannot finish this instruction" in stop.message
