"""Each of Unicorn's traps. Counts and flags are worked out from Intel's manual."""

import subprocess
import sys
from pathlib import Path

import pytest

from emu.machine import Machine
from emu.memory import GraphicsAdapter
from emu.registers import INTERRUPT, TRAP
from tests.assembled import assembled

FLAGS_OF_5_MINUS_7 = 0x93  # SF, AF and CF


def hook(vector, label="handler"):
    """Five instructions that point a vector at a label."""
    return (
        f"push 0 / pop fs / mov word [fs:{vector}*4], {label} / mov [fs:{vector}*4+2], cs / nop / "
    )


@pytest.fixture(params=["free", "stepped", "in threes", "watched", "woven", "woven in threes"])
def finish(request, bare, monkeypatch):
    """Runs a program to its HLT in one of six ways, which must make no difference."""
    monkeypatch.setenv("REALMODE_ENGINE", "woven" if "woven" in request.param else "plain")

    def run(source):
        machine = bare(source)
        seen = []
        if request.param == "watched":
            machine.cpu.watch_all(lambda address, size: seen.append(address))
            machine.cpu.watch_writes(lambda address, data: None)
        count = {"stepped": 1, "in threes": 3, "woven in threes": 3}.get(request.param, 1000)
        stop = next(filter(None, (machine.run(instructions=count) for _ in range(1000))))
        assert stop.reason == "halt"
        assert request.param != "watched" or len(seen) == machine.cpu.executed
        return machine

    return run


def test_int_goes_through_the_vector_table(finish):
    machine = finish(
        hook(0x60) + "sti / int 60h / next: hlt / handler: pop ax / pop bx / pop cx / hlt"
    )
    regs = machine.regs
    assert machine.memory.read(0x10000 + regs.ax - 2, 2) == b"\xcd\x60"
    assert regs.bx == 0x1000
    assert regs.cx & INTERRUPT
    assert not regs.flags & INTERRUPT


def test_every_divide_error_is_interrupt_0_with_ip_on_the_instruction(finish):
    machine = finish(
        hook(0) + "mov cx, 5 / again: div bl / loop again / hlt / "
        "handler: pop dx / add dx, 2 / push dx / inc si / iret"
    )
    assert machine.regs.si == 5


def test_a_fault_pushes_the_flags_as_they_were(finish):
    machine = finish(hook(0) + "mov ax, 5 / cmp ax, 7 / div bl / handler: add sp, 4 / pop ax / hlt")
    assert machine.regs.ax == FLAGS_OF_5_MINUS_7


def test_a_fault_leaves_the_coprocessor_alone(finish):
    machine = finish(hook(0) + "finit / fld1 / div bl / handler: fistp word [0] / hlt")
    assert machine.memory.get16(0x10000) == 1


@pytest.mark.parametrize(
    ("instruction", "vector", "bytes_skipped"),
    [("int 6", 6, 2), ("db 0F1h", 1, 1), ("ud2", 6, 0), ("int3", 3, 1)],
)
def test_invalid_opcodes_and_their_lookalikes(finish, instruction, vector, bytes_skipped):
    machine = finish(hook(vector) + f"here: {instruction} / handler: pop ax / sub ax, here / hlt")
    assert machine.regs.ax == bytes_skipped


def test_the_trap_flag_steps(finish):
    machine = finish(
        hook(1) + f"push {TRAP} / popf / nop / nop / push 0 / popf / hlt / handler: inc si / iret"
    )
    assert machine.regs.si == 4


def test_hlt_is_told_from_a_used_up_count(bare):
    machine = bare("nop / nop / hlt")
    assert machine.run(instructions=2) is None
    assert machine.run(instructions=1).reason == "halt"
    assert machine.clock.now == 3


def test_ip_wraps_at_the_end_of_the_segment(finish):
    machine = finish("mov word [0], 0F440h / mov word [0FFFEh], 4040h / jmp 0FFFEh")
    assert (machine.regs.ax, machine.regs.ip, machine.clock.now) == (3, 2, 7)


def test_addresses_wrap_at_a_megabyte(finish):
    machine = finish("push 0FFFFh / pop es / mov byte [es:610h], 77 / hlt")
    assert machine.memory.get8(0x600) == machine.memory.get8(0x100600) == 77


def test_code_that_the_host_rewrites_is_seen(bare):
    machine = bare("again: mov ax, 1 / jmp again")
    machine.run(instructions=10)
    machine.memory.set8(0x10101, 2)
    machine.run(instructions=10)
    assert machine.regs.ax == 2


def test_a_watch_added_later_fires_in_code_that_has_run(bare):
    machine = bare("again: inc ax / inc bx / jmp again")
    machine.run(instructions=30)
    undo = machine.cpu.watch(0x10101, lambda address, size: True)
    for count in 11, 12:
        assert machine.run(instructions=30).reason == "pause"
        assert (machine.regs.ax, machine.regs.bx) == (count, count - 1)
    undo()
    assert machine.run(instructions=30) is None


@pytest.mark.parametrize("is_alone", [True, False])
def test_a_condition_spares_its_own_watcher_and_no_other(bare, is_alone):
    machine, ours, theirs = bare("again: inc ax / inc bx / jmp again"), [], []
    load = machine.cpu.load_registers
    machine.cpu.watch(0x10101, lambda *_: ours.append(load().ax), lambda: load().ax > 7)
    if not is_alone:
        machine.cpu.watch(0x10101, lambda *_: theirs.append(load().ax))
    machine.run(instructions=30)
    assert ours == [8, 9, 10] if is_alone else theirs == [*range(1, 11)]


@pytest.mark.parametrize(
    ("source", "count", "ax"),
    [
        ("mov cx, 5 / a: mov ax, 9 / mov [a+1], cl / loop a / hlt", 17, 2),
        ("mov cx, 5 / a: inc byte [b+1] / b: mov ax, 0 / loop a / hlt", 17, 5),
        ("mov cx, 3 / mov di, b / mov al, 90h / rep stosb / b: times 3 inc ax / hlt", 11, 0x90),
        ("a: mov cx, 5 / mov di, a / mov al, 90h / rep stosb / hlt", 10, 0x90),
    ],
)
def test_a_store_into_the_running_block_counts_once(finish, source, count, ax):
    machine = finish(source)
    assert (machine.clock.now, machine.regs.ax) == (count, ax)


@pytest.mark.parametrize("instruction", ["mov [a+1], al", "rep outsb", "rep stosb", "call next"])
def test_flags_survive_an_instruction_that_a_hook_interrupts(finish, instruction):
    machine = finish(f"mov cx, 2 / a: mov ax, 5 / cmp ax, 7 / {instruction} / next: hlt")
    assert machine.regs.flags == FLAGS_OF_5_MINUS_7


@pytest.mark.parametrize("before", ["cmp ax, 7", "add ax, 7FFFh"])
def test_the_first_use_of_a_page_makes_no_difference(bare, before):
    """Every opcode, with operands and the stack across the edges of pages not used before."""
    setup = f"mov bx, 2FFFh / mov si, 4FFFh / mov di, 6FFFh / mov sp, 8FFEh / mov cx, 2 / {before}"
    machine = bare("mov ax, 5 / " + setup)
    start = machine.save()
    forms = [bytes((first, 0x07 | reg << 3)) for first in range(256) for reg in (0, 3)]
    forms += [bytes((0xF3, string)) for string in b"\x6c\x6f\xa5\xa7\xab\xad\xaf"]
    for form in forms:
        results = []
        machine.cpu._processor.engine._control(11)  # the engine forgets every page
        for _ in "first use", "second use":
            machine.restore(start)
            machine.memory.write(0x10100 + len(assembled("mov ax, 5 / " + setup)), form)
            machine.run(instructions=8)
            results.append(
                (bytes(machine.regs), machine.clock.now, machine.memory.read(0x10000, 0xA000))
            )
        assert results[0] == results[1], form.hex()


def test_code_stored_in_a_page_of_data_can_be_run_and_changed(finish):
    machine = finish(
        "mov word [5000h], 0C340h / call 5000h / mov byte [5000h], 43h / call 5000h / hlt"
    )
    assert (machine.regs.ax, machine.regs.bx) == (1, 1)


def test_rep_counts_each_element_and_once_more(finish):
    assert finish("mov cx, 10 / rep lodsb / hlt").clock.now == 1 + 11 + 1


def test_retf_returns_to_its_caller(finish):
    assert finish("call 1000h:proc / mov ax, 7 / hlt / proc: retf").regs.ax == 7


@pytest.mark.parametrize("first", ["mov ss, bx", "pop ss", "sti"])
def test_an_interrupt_waits_one_instruction_after(bare, first):
    enable = "nop" if first == "sti" else "sti"
    machine = bare(
        hook(8) + f"mov bx, ss / push ss / {enable} / nop / {first} / times 9 inc ax / handler: hlt"
    )
    machine.run(instructions=10)
    machine.pic.request(0)
    machine.run()
    assert machine.regs.ax == 1


def test_rdtsc_reads_counted_time(finish):
    regs = finish("nop / nop / rdtsc / hlt").regs
    assert (regs.edx, regs.eax) == (0, 3)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("mov eax, [dword 500000h]", "past the end of memory"),
        ("mov eax, cr0 / or al, 1 / mov cr0, eax / nop", "protected mode is not supported"),
    ],
)
def test_what_real_mode_cannot_do_is_a_fault(bare, source, message):
    stop = bare(source + " / hlt").run()
    assert stop.reason == "fault"
    assert message in stop.message


def test_opcodes_that_older_processors_ran(finish):
    machine = finish("db 0F0h / inc ax / db 0F6h, 0C8h, 2 / hlt")  # LOCK INC; TEST AL,2 as F6 /1
    assert (machine.regs.ax, machine.regs.flags, machine.clock.now) == (1, 0x46, 3)
    assert machine.memory.read(0x10100, 4) == b"\xf0\x40\xf6\xc8"


def test_an_adapter_takes_over_the_graphics_window(bare):
    machine = bare("push 0A000h / pop es / mov word [es:4], 1234h / mov ax, [es:6] / hlt")
    written = {}
    machine.cpu.map_graphics(GraphicsAdapter(lambda offset: offset, written.__setitem__))
    machine.run()
    assert (written, machine.regs.ax) == ({4: 0x34, 5: 0x12}, 0x0706)


def test_a_bug_in_a_callback_is_not_swallowed(bare):
    machine = bare("in al, 99h / jmp $")
    machine.ports.add(0x99, "broken", lambda: 1 // 0)
    with pytest.raises(ZeroDivisionError):
        machine.run(instructions=100)


def test_endless_self_modification_outlasts_the_translation_buffer(bare):
    machine = bare("a: inc word [b+1] / times 20 push ax / add sp, 40 / b: mov ax, 0 / jmp a")
    machine.run(instructions=24 * 6000)
    assert machine.regs.ax == 6000


def test_a_snapshot_carries_the_coprocessor_to_another_machine(bare):
    first = bare("fninit / fld1 / fld1 / faddp / fld1 / faddp / fistp word [0] / hlt")
    first.run(instructions=5)
    second = Machine()
    second.restore(first.save())
    second.run(instructions=2)
    assert second.memory.get16(0x10000) == 3


@pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's limit on address space")
def test_several_machines_fit_in_a_gigabyte_of_address_space():
    script = (
        "import resource; resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))\n"
        "from emu.machine import Machine; print(len([Machine() for _ in range(8)]))"
    )
    root = Path(__file__).parents[3]
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, cwd=root)
    assert result.stdout.strip() == b"8"


@pytest.mark.parametrize(
    "code",
    ["F0 0F A3 C1", "F0 0F AB D8", "66 F0 0F B3 C1", "F0 2E 0F BB FF", "F0 F0 0F BA E8 01"],
)
@pytest.mark.parametrize("written_late", [False, True])
def test_lock_before_a_bit_test_of_a_register_is_an_invalid_opcode(bare, code, written_late):
    data = bytes.fromhex(code)
    stores = "".join(f"mov byte [bad + {at}], {byte} / " for at, byte in enumerate(data))
    there = ", ".join(map(str, b"\x90" * len(data) if written_late else data))
    source = f"{hook(6)} {stores * written_late} inc si / bad: db {there} / hlt"
    counts = set()
    for count in 1, 2, 1000:
        machine = bare(f"{source} / handler: pop ax / sub ax, bad / mov bx, 7 / hlt")
        while not machine.run(instructions=count):
            pass
        assert (machine.regs.ax, machine.regs.bx, machine.regs.si) == (0, 7, 1)
        counts.add(machine.cpu.executed)
    assert counts == {11 + len(data) * written_late}


def test_the_same_bytes_inside_other_instructions_run(finish):
    machine = finish(
        "mov cx, 4 / mov al, 0F0h / bt cx, ax / mov ax, 0FF0h / mov [0C1C1h], ax / hlt"
    )
    assert machine.memory.get16(0x1C1C1) == 0x0FF0


def test_stores_are_still_watched_after_an_unaligned_one_into_the_running_block(bare):
    machine, seen = bare("a: mov bx, 0 / mov [a+1], ax / mov [200h], al / jmp a"), []
    machine.cpu.watch_writes(lambda address, data: seen.append(address))
    machine.run(instructions=40)
    assert (seen.count(0x10200), seen.count(0x10101) >= 10) == (10, True)


@pytest.mark.parametrize("loop", ["loope", "loopne"])
def test_a_loop_that_counts_down_to_zero_keeps_the_flags(finish, loop):
    machine = finish(f"mov cx, 1 / mov ax, 5 / again: cmp ax, 7 / {loop} again / hlt")
    assert machine.regs.flags == FLAGS_OF_5_MINUS_7


def test_code_that_has_taken_the_place_of_such_a_loop_keeps_its_flags(finish):
    """The last two bytes of the new instruction are the loop's."""
    machine = finish(
        "mov cx, 1 / again: nop / nop / loopne next / next: jcxz change / hlt"
        " / change: mov word [again], 0F981h / mov cx, 0E0h - 2 / jmp again"  # CMP CX, 0E0h
    )
    assert machine.regs.flags == FLAGS_OF_5_MINUS_7 - 0x10  # with no borrow from the low digit


def test_a_bit_test_changes_only_the_carry(finish):
    assert finish("mov ax, 5 / cmp ax, 7 / bt ax, 1 / hlt").regs.flags == FLAGS_OF_5_MINUS_7 - 1


@pytest.mark.parametrize(("rotate", "result"), [("rcl", 0x02), ("rcr", 0x40)])
def test_a_rotation_through_carry_in_the_running_block(finish, rotate, result):
    regs = finish(f"clc / {rotate} byte [next + 1], 1 / next: mov al, 81h / hlt").regs
    assert (regs.al, regs.flags & 1) == (result, 1)


SPLIT_STORES = {  # the word is 90FFh, whose high byte is a NOP that has run; AX is 1, and CF set
    "inc word [cell]": 0x9100, "dec word [bx]": 0x90FE, "add [bx+si], ax": 0x9100,
    "adc word [bp+si+0], 2": 0x9102, "sub word [cell], -3": 0x9102, "sbb [cell], ax": 0x90FD,
    "xor word [cell], 0101h": 0x91FE, "not word [cell]": 0x6F00, "neg word [es:bx]": 0x6F01,
    "and word [cell], 0F00Fh": 0x900F, "shr word [cell], 1": 0x487F, "rcl word [cell], 1": 0x21FF,
    "inc word [ebx]": 0x9100, "add word [ebp+eax*4-4], 2": 0x9101, "dec word [dword cell]": 0x90FE,
    "mov byte [cell], 7 / add word [cell], 300h + 0FFh": 0x9406,
}  # fmt: skip


@pytest.mark.parametrize("code", SPLIT_STORES)
def test_a_word_that_ends_in_the_running_block_is_changed_once(finish, code):
    machine = finish(
        "mov ax, 1 / mov bx, cell / mov bp, bx / stc / jmp start / align 2 / nop / cell: db 0FFh"
        f" / start: nop / {code} / mov ax, [cell] / hlt"
    )
    assert machine.regs.ax == SPLIT_STORES[code]


@pytest.mark.parametrize("engine", ["plain", "woven"])
def test_code_that_runs_into_the_planes_faults_when_it_gets_there(bare, monkeypatch, engine):
    monkeypatch.setenv("REALMODE_ENGINE", engine)
    machine = bare("jmp 9FF0h:0")
    machine.memory.write(0x9FF00, b"\x40" * 0x100)  # INC AX
    machine.cpu.map_graphics(GraphicsAdapter(lambda offset: 0, lambda offset, value: None))
    assert machine.run().reason == "fault"
    assert machine.regs.ax == 0x100


def test_a_word_that_ends_in_its_own_instruction_is_changed_once(finish):
    machine = finish("jmp start / align 2 / nop / cell: db 5 / start: inc word [cell] / hlt")
    assert machine.memory.get8(0x10103) == 6


@pytest.mark.parametrize("store", ["call done", "rep stosw"])
def test_a_store_into_the_running_block_by_an_instruction_that_has_also_run_alone(finish, store):
    machine = finish(
        "mov sp, 200h / mov di, sp / mov cx, 1 / mov dx, 2 / jmp alone / again: mov sp, spare + 2"
        f" / mov di, spare / inc cx / spare: nop / nop / alone: {store}"
        " / done: mov cx, 0 / dec dx / jnz again / hlt"
    )
    checks_of_cx = 2 if store == "rep stosw" else 0  # a REP that finds it 0 is counted
    assert machine.cpu.executed == (5 + 4) + (5 + 4) + 1 + checks_of_cx


def test_a_nested_enter_that_ends_in_the_running_block_copies_each_word_once(finish):
    machine = finish(  # its last word is the new BP, 01F4h, which leaves the HLT as it is
        "mov sp, 1F6h / mov bp, 1F2h / jmp start / times 0EAh - ($ - $$) nop"
        " / start: enter 0, 3 / hlt / db 11h / dw 2222h, 3333h"
    )
    assert machine.memory.read(0x101EE, 8) == bytes.fromhex("F401 F411 2222 F201")


def test_a_store_that_wraps_round_changes_code_that_has_run(finish):
    machine = finish(
        "push 0FFFFh / pop es / mov byte [es:610h], 40h / mov byte [es:611h], 0CBh"  # INC AX, RETF
        " / call 0:600h / mov byte [es:610h], 43h / call 0:600h / hlt"  # INC BX
    )
    assert (machine.regs.ax, machine.regs.bx) == (1, 1)


def test_a_watch_that_is_set_on_new_code_sees_a_block_of_one_instruction(bare):
    machine, seen = bare("jmp short one / one: jmp short two / two: hlt"), []

    def on_new_code(start, end):
        if start == 0x10102 and not seen:
            seen.append(machine.cpu.watch(start, lambda address, size: seen.append(address)))

    machine.cpu.on_new_code.add(on_new_code)
    machine.run()
    assert (seen[1:], machine.cpu.executed) == ([0x10102], 3)
