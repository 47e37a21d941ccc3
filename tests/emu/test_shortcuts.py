"""Each shortcut against a run without it, on generated loops that do a little work or none."""

import random

import pytest

from emu.engine.idling import IdleLoops
from emu.engine.polling import PollingLoops
from tests.emu.engine.weaving.random_programs import hidden_state
from tests.video.rig import SEGMENT, Rig

NO_WORK = [
    *("nop", "mov di, 7", "xor di, di", "push bx / pop bx", "cmp byte [8000h], 1"),
    *("mov [8002h], bx", "call nothing", "mov bh, al", "mov [8004h], al", "fld1 / fstp st0"),
    *("cli", "cli / sti", "sti / nop / cli", "not si / not si"),
]
WORK = [
    *("inc si", "add esi, 10000h", "inc word [8010h]", "not di", "cmc / adc di, 0", "xchg si, di"),
    "add [8012h], al",
    "xor bl, al / and bl, 1 / add cl, bl / mov bl, al",  # counts edges
    "or [8014h], al",
    "cmp si, 40 / adc si, 0",  # comes to rest
    "test al, 1 / jz $+3 / inc cx",
    "mov di, gs / inc di / mov gs, di / xor di, di",
    "mov edi, dr0 / inc edi / mov dr0, edi / xor edi, edi",
    "mov edi, cr2 / inc edi / mov cr2, edi / xor edi, edi",
    "fld1 / faddp",
    "db 0Fh, 0FEh, 0CAh",  # PADDD MM1, MM2
    "inc byte [cs:$+6] / mov bh, 0",
    "push ax / mov al, [fs:bx] / pop ax / mov [fs:9], al",
    "push si / inc word [esp] / pop si",
    "out 80h, al",
    "int 60h",
]
SET_UP = """
    push 0 / pop es / mov word [es:60h*4], count / mov [es:60h*4+2], cs
    mov word [es:20h], tick / mov [es:22h], cs / push 0A000h / pop fs
    mov al, 34h / out 43h, al / mov ax, {period} / out 40h, al / mov al, ah / out 40h, al
    mov bx, 1 / db 0Fh, 6Eh, 0D3h / fninit / fldz
"""
# The timer's handler sums up what it finds, so that a tick at another moment shows.
ROUTINES = """
    tick: add [cs:8020h], ax / add [cs:8022h], bx / rol dword [cs:8020h], 1 / inc word [cs:8024h]
    push eax / push edx / rdtsc / add [cs:8028h], eax / mov al, 20h / out 20h, al
    pop edx / pop eax / iret
    count: inc word [cs:8030h] / iret
    nothing: ret
"""


def pieces(noise):
    chosen = noise.sample(NO_WORK, noise.randrange(3)) + noise.sample(WORK, noise.randrange(2))
    noise.shuffle(chosen)
    return " / ".join(chosen or ["nop"])


def started(source, noise):
    rig = Rig(noise.choice([0x12, 0x13]))
    rig.load(f"{SET_UP.format(period=noise.randrange(3000, 30000))}\n{source}\n{ROUTINES}")
    return rig


def state(rig):
    """All of the processor, with the registers that no snapshot holds, and every device."""
    saved = rig.machine.save()
    del saved["retrace"]  # the shortcut's own notes
    return saved | {"beyond": hidden_state(rig.machine)}


def count_instructions_run(machine, monkeypatch):
    engine, asked = machine.cpu._processor.engine, []
    start = engine.start
    monkeypatch.setattr(engine, "start", lambda at, count: asked.append(count) or start(at, count))
    return asked


def polling(noise):
    def wait(label, test):
        return f"{label}: in al, dx / {pieces(noise)} / test al, {test} {label}"

    first = noise.choice(["1 / jz", "1 / jnz", "8 / jnz", "9 / jz"])
    return f"""
        mov dx, 3DAh / {wait("one", first)} / {wait("two", "8 / jz")} / {wait("three", "8 / jnz")}
        cli / hlt
    """


@pytest.mark.parametrize("seed", range(60))
def test_polling_the_status_port(seed, monkeypatch):
    results = []
    for is_on in True, False:
        if not is_on:
            monkeypatch.setattr(PollingLoops, "only_waits", lambda *_: False)
        noise = random.Random(seed)
        rig = started(polling(noise), noise)
        assert rig.wait(1).reason == "halt"
        rig.machine.cpu._processor.executed = 0  # the rounds of a wait are not counted
        results.append(state(rig))
    assert results[0] == results[1]


@pytest.mark.parametrize("body", [each for each in NO_WORK if each != "sti / nop / cli"])
def test_a_loop_that_only_polls_is_skipped(body):
    rig = started(
        f"mov dx, 3DAh / w: in al, dx / {body} / test al, 8 / jz w / cli / hlt", random.Random(0)
    )
    rig.machine.clock.cancel_alarm("timer")
    rig.wait(1)
    assert rig.clock.now > 30_000
    assert rig.machine.cpu.executed < (200 if body != "cli" else 2000)


def test_a_polling_loop_that_is_rewritten_is_judged_anew():
    rig = Rig(0x13)
    source = "mov dx, 3DAh / xor si, si / w: in al, dx / {} / test al, 8 / jz w"
    rig.run(source.format("nop"))
    rig.run("mov dx, 3DAh / w: in al, dx / test al, 8 / jnz w")
    assert rig.run(source.format("inc si")).si > 2000


@pytest.mark.parametrize("seed", range(60))
def test_idling(seed, monkeypatch):
    results = []
    for is_on in True, False:
        monkeypatch.setattr(IdleLoops, "is_worth_a_look", is_on)
        noise = random.Random(seed)
        body = pieces(noise).replace("inc byte [cs:$+6]", "nop")  # too slow to run for so long
        rig = started(f"again: {body} / cmp word [8024h], 9 / jb again / cli / hlt", noise)
        rig.machine.run(rig.clock.now + 40_000)
        results.append(state(rig))
    assert results[0] == results[1]


HIDDEN_COUNTERS = {
    "a debug register": "mov eax, dr0 / inc eax / mov dr0, eax",
    "a control register": "mov eax, cr2 / inc eax / mov cr2, eax",
    "a table's address": "sgdt [0] / inc dword [2] / lgdt [0] / mov dword [2], 0",
    "a model-specific register": "mov ecx, 174h / db 0Fh, 32h / inc ax / db 0Fh, 30h",
    "a memory type register": "mov ecx, 2FFh / db 0Fh, 32h / inc eax / db 0Fh, 30h",
}


@pytest.mark.parametrize("body", HIDDEN_COUNTERS.values(), ids=HIDDEN_COUNTERS)
def test_a_loop_that_counts_where_no_snapshot_looks_is_run_in_full(bare, monkeypatch, body):
    monkeypatch.setattr(IdleLoops, "is_worth_a_look", True)
    machine = bare(f"again: {body} / xor eax, eax / jmp again")
    asked = count_instructions_run(machine, monkeypatch)
    machine.run(30_000)
    assert sum(asked) >= 30_000


@pytest.mark.parametrize("seed", range(10))
def test_a_jump_to_itself(seed):
    results = []
    for is_watched in False, True:
        noise = random.Random(seed)
        rig = started(f"{pieces(noise)} / jmp $", noise)
        if is_watched:
            rig.machine.cpu.watch_all(lambda address, size: None)
        rig.machine.run(rig.clock.now + 40_000)
        results.append(state(rig))
    assert results[0] == results[1]


@pytest.mark.parametrize("seed", range(20))
def test_empty_memory(seed):
    """The ADDs change a byte behind them, among them or far away, and may run over FFFFh."""
    results = []
    for is_watched in False, True:
        noise = random.Random(seed)
        start = noise.choice([0x100, 0xF801])
        target = start + noise.choice([-9, 0, 1, 700, 701, 0x4000]) & 0xFFFF
        rig = started(
            f"""push 3000h / pop ds / mov al, {noise.choice([0, 1, 0x80])} / mov bx, {target}
            xor si, si / sti / jmp 3000h:{start}""",
            noise,
        )
        if is_watched:
            rig.machine.cpu.watch_all(lambda address, size: None)
        for _ in range(3):
            rig.machine.run(rig.clock.now + noise.randrange(1500))
            results.append(state(rig))
    assert results[:3] == results[3:]


def test_empty_memory_is_passed_over(bare, monkeypatch):
    machine = bare("jmp 3000h:0")
    asked = count_instructions_run(machine, monkeypatch)
    machine.run(instructions=100_000)
    assert asked.count(1) >= 3 and len(machine.cpu._processor.translations.repeating) < 20


@pytest.mark.parametrize("seed", range(10))
def test_the_time_at_a_hlt(seed):
    results = []
    for step in 40_000, 1:
        noise = random.Random(seed)
        rig = started(f"again: {pieces(noise)} / sti / hlt / jmp again", noise)
        for until in range(rig.clock.now + step, rig.clock.now + 40_001, step):
            rig.machine.run(until)
        results.append(state(rig))
    assert results[0] == results[1]


SERVICES = [
    *("mov ax, 0E41h / int 10h", "mov ah, 0Fh / int 10h", "mov ah, 3 / mov bh, 0 / int 10h"),
    *("int 11h", "int 12h", "mov ah, 1 / int 16h", "mov ah, 88h / int 15h", "int 5Ch"),
]
STUB_COST = 3  # STI, NOP and the trap


@pytest.mark.parametrize("seed", range(30))
def test_passing_over_the_stub_of_an_untouched_vector(seed):
    """The stub leaves its frame below the stack and takes three instructions, and that is all."""
    results = []
    for way in "direct", "with a listener", "through the stub":
        noise = random.Random(seed)
        calls = [f"{pieces(noise)} / {noise.choice(SERVICES)}" for _ in range(3)]
        rig = started(
            f"mov bp, 5 / again: {' / '.join(calls)} / dec bp / jnz again / cli / hlt", noise
        )
        rig.machine.pic.master.mask = 0xFF
        if way == "with a listener":
            rig.machine.interrupts.on_service.add(lambda vector: None)
        elif way == "through the stub":
            rig.machine.interrupts._stubs = [None] * 256
        began = rig.clock.now
        rig.wait(1)
        rig.memory.write(SEGMENT * 16 + rig.regs.sp - 16, bytes(16))
        took = rig.clock.now - began - (15 * STUB_COST if way == "through the stub" else 0)
        results.append((bytes(rig.regs), bytes(rig.memory.ram), took, list(rig.machine.notices)))
    assert results[0] == results[1] == results[2]


@pytest.mark.parametrize("seed", range(40))
def test_bursts(seed, monkeypatch):
    monkeypatch.setattr("emu.costs.PLANAR_BYTE", 0)  # so that both take a unit an element
    results = []
    for is_on in True, False:
        noise = random.Random(seed)
        body = pieces(noise)
        rig = started(
            f"""
            mov bp, 6 / again: {body} / mov ax, {noise.choice([0xA000, 0xA100, 0xAFF0, 0x9FF0])}
            mov es, ax / mov ax, {noise.choice([SEGMENT, 0xA000, 0x9FF8, 0xFFFF])} / mov ds, ax
            mov esi, {noise.choice([0x10000, 0x3FF00, 200])}
            mov edi, {noise.choice([0x50000, 210])}
            mov ecx, {noise.randrange(40, 900) + 0x70000} / mov ax, bp
            rep {noise.choice(["stos", "movs"])}{noise.choice("bwd")}
            push cs / pop ds / dec bp / jnz again / cli / hlt
            """,
            noise,
        )
        rig.int10(ax=0x12)
        rig.set_register(0x3CE, 5, noise.randrange(4))
        planes = rig.video.card.planes
        planes.memory[:] = noise.randbytes(len(planes.memory))
        if not is_on:
            planes.on_long_run = lambda: None
        assert rig.wait(1).reason == "halt"
        rig.machine.cpu._processor.executed, planes.run, planes.run_end = 0, 0, 0
        results.append(state(rig))
    assert results[0] == results[1]


@pytest.mark.parametrize("padding", ["", "nop /"])
@pytest.mark.parametrize("store", ["inc word [a+1]", "inc dword [a+2] / inc word [8001h]"])
def test_a_trial_leaves_no_store_behind_in_a_loop_that_rewrites_itself(monkeypatch, padding, store):
    first = "mov bx, 0" if store.startswith("inc word") else "mov ebx, 0"
    results = []
    for is_on in True, False:
        if not is_on:
            monkeypatch.setattr(PollingLoops, "only_waits", lambda *_: False)
        rig = Rig(0x13)
        rig.load(f"{padding} mov dx, 3DAh / w: in al, dx / a: {first} / {store} / jmp w")
        rig.machine.run(instructions=100)
        results.append(state(rig))
    assert results[0] == results[1]
