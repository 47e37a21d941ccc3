"""Finds the store that has overwritten the `$` of a string."""

from __future__ import annotations

from typing import NamedTuple

from emu.memory import linear
from realmode.analysis.instructions import INT_SIZE
from realmode.analysis.writers import watch_stores
from realmode.hints.watched import WatchedProgram
from realmode.history.recent import KnownPast
from realmode.history.rerun import rerun

_DOLLAR = ord("$")
_SEARCHED = 1_000_000  # instructions
_MOST_SECONDS = 2  # since the program is kept waiting


class Store(NamedTuple):
    address: int
    moment: int


def overwriter(watched: WatchedProgram, past: KnownPast | None, place: range) -> Store | None:
    """The last instruction, or INT, that has replaced a `$` at those addresses."""
    if past is None or past.start is None:
        return None
    last, until = watched.machine.cpu.instruction_number - 1, watched.machine.clock.now
    found = None
    with rerun(watched.computer, past.since(last - _SEARCHED), _MOST_SECONDS) as again:
        machine = again.computer.machine
        regs, ram = machine.regs, machine.memory.ram

        def on_store(address: int, data: bytes) -> None:
            nonlocal found
            changed = (at for at, byte in enumerate(data, address) if byte != _DOLLAR)
            if any(at in place and ram[at] == _DOLLAR for at in changed):
                is_service = machine.interrupts.serving is not None
                at = linear(regs.cs, regs.ip - INT_SIZE if is_service else regs.ip)
                found = Store(at, again.computer.reporter.moment)

        again.run(until, last - _SEARCHED)
        watch_stores(machine, place, on_store)
        again.run(until, last)
        if machine.cpu.executed == last:
            return found
    return None
