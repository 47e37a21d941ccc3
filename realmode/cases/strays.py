"""Watches a procedure for a write outside the places that it was given, and its own stack."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import ExitStack

from emu import rom
from emu.memory import MEGABYTE, linear
from realmode.analysis.instructions import INT_SIZE
from realmode.analysis.writers import WIDEST_STORE
from realmode.cases.checks import BlameTarget, Mismatch
from realmode.cases.trial import Trial

_SCREEN = range(0xA0000, 0xC0000)
_PUSHED_AT_ONCE = 32  # bytes, by PUSHAD
_UNWATCHED_STACK = 128


class StrayWrites:
    """Only the gaps between the allowed places are watched, so that a loop runs at full speed."""

    def __init__(self, trial: Trial, allowed: Sequence[tuple[str, int | None]]) -> None:
        self._trial = trial
        self._machine = machine = trial.computer.machine
        self._source = trial.computer.source
        self._allowed = [self._extent(*each) for each in allowed]
        self._first: Mismatch | None = None
        self._stack_top = linear(trial.before.ss, trial.before.sp - 1) + 1
        self._allowed.append(self._free_stack())
        self._watching = trial.cleanup.enter_context(ExitStack())
        for gap in self._gaps():
            self._watching.callback(machine.cpu.watch_writes(self._on_store, *gap))
        trial.cleanup.callback(machine.memory.on_write.add(self._on_service_write))

    def _extent(self, place: str, size: int | None) -> range:
        if place == "screen":
            return _SCREEN
        start = self._trial.mem.address(place)
        return range(start, start + (size or self._source.symbol(place).size))

    def _is_data(self, address: int) -> bool:
        """A stack may be declared with DB, but it is then in a variable that holds its top."""
        symbol, span = self._source.symbol_at(address), self._source.span_at(address)
        if span and span.is_code:
            return True
        if symbol is None or symbol.kind != "variable":
            return False
        start = self._source.address_of(symbol)
        return address < start + symbol.size and not start < self._stack_top <= start + symbol.size

    def _free_stack(self) -> range:
        lowest = max(self._stack_top - _UNWATCHED_STACK, self._trial.before.ss << 4)
        below = range(self._stack_top - 1, lowest - 1, -1)
        return range(next(filter(self._is_data, below), lowest - 1) + 1, self._stack_top)

    def _gaps(self) -> Iterator[tuple[int, int]]:
        start = 0
        for place in sorted(self._allowed, key=lambda each: each.start):
            if place.start > start:
                yield start, place.start - 1
            start = max(start, place.stop - WIDEST_STORE + 1, place.start)
        yield start, 2 * MEGABYTE

    def _strays(self, address: int, size: int) -> list[int]:
        touched = range(address, address + size)
        return [each for each in touched if not any(each in place for place in self._allowed)]

    def _on_store(self, address: int, data: bytes) -> None:
        if not self._first and (strays := self._strays(address, len(data))):
            regs = self._machine.cpu.load_registers()
            if regs.cs != rom.SEGMENT:
                self._note(strays, linear(regs.cs, regs.ip))

    def _on_service_write(self, address: int, data: bytes) -> None:
        """What DOS reads into the program's memory is the program's doing. Its own data is not."""
        in_program = self._source.base << 4 <= address < _SCREEN.start
        if in_program and not self._first and self._machine.interrupts.serving is not None:
            regs = self._machine.regs
            self._note(self._strays(address, len(data)), linear(regs.cs, regs.ip - INT_SIZE))

    def _note(self, addresses: list[int], instruction: int) -> None:
        regs = self._machine.regs
        stack = range(linear(regs.ss, regs.sp) - _PUSHED_AT_ONCE, self._stack_top)
        strays = [each for each in addresses if each not in stack or self._is_data(each)]
        if strays:
            text = f"it writes to {self._name(strays[0])}, which it should leave alone"
            self._first = Mismatch(text, BlameTarget("code", instruction))
            self._watching.close()

    def _name(self, address: int) -> str:
        for symbol in self._source.variables:
            distance = address - self._source.address_of(symbol)
            if 0 <= distance < symbol.size:
                return f"{symbol.name}+{distance}" if distance else symbol.name
        for symbol in map(self._source.symbol, self._trial.case.context.buffers):
            distance = address - self._source.address_of(symbol)
            if -_PUSHED_AT_ONCE <= distance < symbol.size + _PUSHED_AT_ONCE:
                return f"{symbol.name}{distance:+}, outside its {symbol.size} bytes"
        regs = self._machine.regs
        segments = (
            each for each in (regs.ds, regs.es, regs.ss) if 0 <= address - each * 16 < 65536
        )
        segment = next(segments, address >> 4)
        return f"{segment:04X}:{address - segment * 16:04X}"

    def test(self) -> Mismatch | None:
        return self._first
