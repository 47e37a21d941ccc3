"""Runs a program that needs every pass, plain and woven, and requires the same of both."""

from __future__ import annotations

import itertools

from emu.engine.calls import Calls, Offer
from emu.engine.processor import Bus, Processor
from emu.engine.weaving.weaver import Weaver
from emu.memory import GraphicsAdapter, Memory

_START = 0x1000
_PROGRAM = bytes.fromhex(
    "68 00 A0 07"  # push 0A000h / pop es
    "B9 06 00"  # mov cx, 6
    "D1 16 01 20"  # again: rcl word [2001h], 1
    "29 C8"  # sub ax, cx
    "0F BA E0 03"  # bt ax, 3
    "9C 60"  # pushf / pusha
    "FE 06 18 10"  # inc byte [patched + 1]
    "B2 00"  # patched: mov dl, 0
    "26 88 14"  # mov [es:si], dl
    "26 02 1C"  # add bl, [es:si]
    "EE"  # out dx, al
    "B4 02 CD 21 CD 21"  # mov ah, 2 / int 21h / int 21h
    "89 E6 B1 05 F3 AC"  # mov si, sp / mov cl, 5 / rep lodsb
    "61 9D"  # popa / popf
    "E8 03 00"  # call procedure
    "E2 D4"  # loop again
    "F4"  # hlt
    "50 53 58 5B C3"  # procedure: push ax / push bx / pop ax / pop bx / ret
)
_SLICES = 1, 2, 3, 5, 7, 100
_COST = 20


class _Trial:
    """A processor with just enough round it. `events` is all that can be seen of its run."""

    def __init__(self, is_woven: bool, is_logged: bool) -> None:
        self.events: list[object] = []
        self.base = 0
        self._cpu = cpu = Processor(Memory())
        cpu.connect(Bus(self._serve, lambda port, size: 0, self._note, self, object))
        cpu.map_graphics(GraphicsAdapter(lambda offset: self._now() & 0xFF, self._note))
        cpu.choice.setting = "woven" if is_woven else "plain"
        cpu.choice.weaver = Weaver(cpu, cpu.watchers) if is_woven else None
        cpu.memory.write(_START, _PROGRAM)
        cpu.regs.ip, cpu.regs.sp = _START, 0x3000
        self._log = cpu.watchers.log_all(1 << 16, object) if is_logged else None

    def run(self) -> list[object]:
        cpu, outcome = self._cpu, "ran"
        for length in itertools.islice(itertools.cycle(_SLICES), 100):
            end = self.base + length
            while self.base < end and outcome == "ran":
                outcome = cpu.run(end - self.base)
            self.events.append((cpu.executed, self.base, bytes(cpu.regs)))
        assert outcome == "halted" and (cpu.choice.woven is cpu.choice.weaver)
        return [self.events, cpu.memory.ram, self._log and self._log.take()[0]]

    def _now(self) -> int:
        return self.base + self._cpu.progress.begun.value

    def _note(self, *arguments: int) -> None:
        self.events.append((arguments, self._now(), self._cpu.position(), self._cpu.regs.flags))

    def _serve(self, vector: int) -> None:
        cpu, limit = self._cpu, self._cpu.progress.limit
        self.events.append(cpu.regs.dx)
        cpu.regs.al = cpu.regs.dl
        self.base = cpu.progress.base.value = self.base + _COST
        limit.value = max(limit.value - _COST, cpu.progress.begun.value)
        if cpu.choice.woven:
            offer = Offer(self._serve_queued, (), {dl: 0x200 | dl for dl in range(256)})
            cpu.choice.woven.queue(offer, vector, _COST)

    def _serve_queued(self, calls: Calls) -> None:
        self.events += calls.dx


def passes() -> bool:
    return all(_Trial(True, logs).run() == _Trial(False, logs).run() for logs in (False, True))


def main() -> None:
    print("passed" if passes() else "failed")
