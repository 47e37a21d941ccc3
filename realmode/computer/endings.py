"""Programs that end without asking DOS, as those written for a debugger or for emu8086 do."""

from __future__ import annotations

import re
from collections.abc import Container
from typing import TYPE_CHECKING

from asm.program import Span
from bios.bios import Bios
from emu import rom
from emu.editions import Feature
from emu.listeners import Undo
from emu.machine import Machine
from emu.memory import linear
from emu.stops import Stop
from realmode.analysis.instructions import starts_far_jump
from realmode.analysis.sourcemap import SourceMap, outermost

if TYPE_CHECKING:
    from realmode.computer.halts import Halts

_AT_A_LAST_RETURN = (
    "ended at RET, as in emu8086. Real DOS gives an EXE nothing to return to, and would "
    "crash here: end with MOV AX, 4C00h and INT 21h"
)
# INT 21h/4Ch, INT 20h, JMP $ or HLT
_FINAL_CODE = rb"(?s)(?:\xb0.)?(?:\xb4|\xb8.)\x4c(?:\xb0.)?\xcd\x21|\xcd\x20|\xeb\xfe|\xf4"


def _defines_a_library_routine(span: Span) -> bool:
    call = span.location.expanded_from
    return call is not None and outermost(call).text.lstrip().lower().startswith("define_")


class Endings:
    """Ends a run from source at INT 3, a lone HLT, a last RET, and past the last instruction."""

    def __init__(self, machine: Machine, bios: Bios) -> None:
        self._machine = machine
        self._source = SourceMap()
        self._undo: list[Undo] = []
        self._halts: Halts | None = None
        self._finish: int | None = None
        self._last_return: int | None = None
        self._image_end = 0
        self._resident = range(0)
        self._is_project = False
        self.at_int_3 = True  # under a debugger it is a breakpoint
        machine.on_halt.add(self._on_halt)
        bios.system.on_breakpoint.add(self._on_breakpoint)

    def follow(
        self,
        source: SourceMap,
        cs: int,
        ip: int,
        resident: range = range(0),
        is_project: bool = False,
    ) -> None:
        """Watch for the endings of a program that starts at `cs:ip`, above the `resident` ones."""
        self._resident, self._is_project = resident, is_project
        while self._undo:
            self._undo.pop()()
        self._source, self._image_end = source, linear(cs, ip) + len(source.image)
        self._halts = self._finish = self._last_return = None
        if source.assembly and source.assembly.added_hlt:
            self._finish = source.address_of(source.assembly.added_hlt)
            self._watch_last_returns(cs, ip)
        code = [span for span in source.spans if span.is_code]
        # emu8086.inc's routines are defined at the very end, often after the variables.
        own = [span for span in code if not _defines_a_library_routine(span)]
        lasts = ({span.segment: span for span in spans}.values() for spans in (code, own))
        for end in {source.address_of(span) + span.size for last in lasts for span in last}:
            self._watch_end(end)

    def _end(self, message: str) -> None:
        self._machine.stop(Stop("halt", message))

    def _watch_end(self, end: int) -> None:
        source, memory = self._source, self._machine.memory
        # Unnamed bytes after the code are an instruction that the assembler could not spell.
        while (span := source.span_at(end)) and (span.is_code or memory.get8(end)):
            if span.is_code:
                return  # another segment begins here
            is_far_jump = starts_far_jump(memory.get8(end))  # which a label often leads to
            if source.symbol_starting_at(end) and not is_far_jump:
                break
            end += span.size
        as_loaded = memory.read(end, 2)

        def on_arrival(_address: int, _size: int) -> bool:
            # Beyond the image, other bytes are code that the program has put there.
            ended = source.span_at(end) is not None or memory.read(end, 2) == as_loaded
            if ended:
                self._end("ended after its last instruction")
            return ended

        self._undo.append(self._machine.cpu.watch(end, on_arrival))

    def _on_breakpoint(self) -> None:
        regs = self._machine.regs
        span = self._source.span_at(linear(regs.cs, regs.ip - 1))
        if not (span and span.is_code and self.at_int_3):
            return
        if self._is_stray(linear(regs.cs, regs.ip), ending_before=["procedure"]):
            self._machine.report("INT 3 does nothing, as there is no debugger")
        else:
            self._end("ended at INT 3")

    def _is_stray(self, following: int, ending_before: Container[str]) -> bool:
        """Whether an INT 3 or a HLT stands in the middle of a program, and is not meant as its end.

        Tests of a single source rely on its ending there, so those have to ask for DOSBox's ways.
        """
        machine, source, assembly = self._machine, self._source, self._source.assembly
        is_project = self._is_project and machine.has(Feature.STRAY_INT_3)
        if not (assembly and (is_project or machine.clock.as_in_dosbox)):
            return False
        span, name = source.span_at(following), source.symbol_starting_at(following)
        if not (span and span.is_code) or (name and name.kind in ending_before):
            return False
        is_emu8086 = assembly.dialect == "emu8086" and assembly.dialect_is_certain
        return not (is_emu8086 or re.compile(_FINAL_CODE).match(machine.memory.ram, following))

    def _watch_last_returns(self, cs: int, ip: int) -> None:
        """The assembler gave the main code a HLT to return to. Its own RET is what to report."""
        from realmode.analysis.flow import reachable

        def on_return(address: int, _size: int) -> None:
            self._last_return = address

        for offset, instruction in reachable(self._source, self._machine.memory.ram, cs, ip):
            if instruction.flow == "return":
                self._undo.append(self._machine.cpu.watch(linear(cs, offset), on_return))

    def _on_halt(self) -> None:
        machine, regs = self._machine, self._machine.regs
        if regs.cs == rom.SEGMENT:
            return
        address = linear(regs.cs, regs.ip - 1)
        if address == self._finish:
            last = self._last_return
            machine.stop(Stop("halt", _AT_A_LAST_RETURN, address=last, cause="last return"))
        elif not (self._has_own_handler(address) or self._waits(address)):
            self._end("ended at HLT")

    def _has_own_handler(self, hlt: int) -> bool:
        """A resident program's handlers are no reason for a later program to wait."""
        others = () if hlt in self._resident else self._resident
        return self._machine.interrupts.has_hardware_handler(besides=others)

    def _waits(self, hlt: int) -> bool:
        """Whether a HLT is there to wait for the timer."""
        if not self._source.span_at(hlt):
            return hlt + 1 != self._image_end
        if self._is_stray(hlt + 1, ending_before=["procedure", "label"]):
            return True
        if not self._halts:
            from realmode.computer.halts import Halts

            self._halts = Halts(self._machine, self._source)
        return self._halts.waits(hlt)
