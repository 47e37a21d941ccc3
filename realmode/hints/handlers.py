"""Interrupt handlers that never finish their work, or that outlive their program."""

from __future__ import annotations

from dos.processes import RESIDENT
from emu.memory import linear
from realmode.hints.watched import Entered, WatchedProgram

_TIMER, _KEYBOARD, _TICK = 0x08, 0x09, 0x1C
_SERVICES = {*range(0x10, 0x22), 0x28, 0x2F, 0x33}  # that the next program is likely to call
_LONGEST_HANDLER = 0.25  # seconds


def in_service(watched: WatchedProgram, vector: int) -> bool:
    chip = watched.machine.pic.master
    line = vector - chip.first_vector
    return 0 <= line < 8 and bool(chip.in_service >> line & 1)


def _name(watched: WatchedProgram, vector: int, handler: int) -> str:
    name = watched.source.name_of(handler)
    return (
        f"`{name}`, the handler of INT {vector:02X}h," if name else f"INT {vector:02X}h's handler"
    )


def unacknowledged(
    watched: WatchedProgram, vector: int, handler: int, moment: int | None = None
) -> None:
    lost = "tick or key" if vector == _TIMER else "key" if vector == _KEYBOARD else "interrupt"
    watched.remark(
        "end of interrupt",
        handler,
        f"{_name(watched, vector, handler)} sends no end-of-interrupt, so no further {lost}"
        " arrives. Do `mov al, 20h` and `out 20h, al` before its IRET, or jump to the old handler.",
        moment=moment,
    )


def look_for_unfinished(watched: WatchedProgram, entered: Entered) -> None:
    clock = watched.machine.clock
    for vector, (handler, time, moment) in entered.items():
        if clock.now - time < clock.units(_LONGEST_HANDLER):
            continue
        if in_service(watched, vector):
            unacknowledged(watched, vector, handler, moment)
        elif vector == _TICK and in_service(watched, _TIMER) and _TIMER not in entered:
            watched.remark(
                "end of interrupt",
                handler,
                f"{_name(watched, vector, handler)} has not returned, so no further tick or key"
                " arrives. Keep it short, and end it with IRET.",
                moment=moment,
            )


def look_for_hooked(watched: WatchedProgram) -> None:
    """After the program's exit."""
    interrupts, regs = watched.machine.interrupts, watched.regs
    if watched.computer.dos.processes.result >> 8 == RESIDENT:
        return
    for vector in sorted(interrupts.hardware_vectors() | _SERVICES):
        handler = linear(*interrupts.get_vector(vector))
        changed = not watched.ram.startswith(watched.first_vectors[4 * vector :][:4], 4 * vector)
        is_own = watched.is_code(handler) if watched.source.spans else interrupts.is_hooked(vector)
        if changed and is_own:
            call = linear(regs.cs, regs.ip - 2)
            watched.remark(
                "hooked",
                call if watched.is_code(call) or not watched.source.spans else handler,
                f"the program ends with {_name(watched, vector, handler)} still installed, in"
                " memory that the next program will overwrite. Save the old vector with"
                " INT 21h/35h, and put it back with INT 21h/25h before ending.",
            )
