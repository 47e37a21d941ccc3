"""Which programs are in memory, and where. It ties their sources to the running machine."""

from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from asm.program import Diagnostic
from dos import layout
from dos.arena import FREE
from dos.dos import Dos
from dos.errors import DosError
from emu.editions import Feature
from emu.listeners import Listeners
from realmode.analysis.sourcemap import SourceMap
from realmode.computer.empty_memory import EmptyMemoryGuard
from realmode.computer.endings import Endings
from realmode.computer.lab_link import LabLink
from realmode.computer.program import Program

if TYPE_CHECKING:
    from realmode.computer.loaded_stages import LoadedStages


class Placement(NamedTuple):
    """Where a program was put."""

    program: Program
    base: int  # the segment that its symbols count from
    psp: int
    cs: int
    ip: int


class Loader:
    def __init__(self, dos: Dos, lab: LabLink) -> None:
        self.placements: list[Placement] = []  # the resident programs, and then the latest
        self.source = SourceMap()
        self.title = ""  # the running program's name
        self.endings = Endings(dos.machine, dos.bios)
        self.on_start: Listeners[[]] = Listeners()  # a program is loaded, and has yet to run
        self.on_change: Listeners[[]] = Listeners()  # `source` has changed, as by a restore
        self.on_warning: Listeners[[Diagnostic]] = Listeners()
        self._dos = dos
        self._machine = dos.machine
        self._lab = lab
        self._guard = EmptyMemoryGuard(dos)
        self._stages: LoadedStages | None = None

    @property
    def program(self) -> Program | None:
        return self.placements[-1].program if self.placements else None

    def residents(self) -> set[int]:
        """The prefixes of the programs that own memory. Between two programs, those that stayed."""
        with suppress(DosError):  # nothing in a broken chain can be trusted
            return {block.owner for block in self._dos.arena.blocks()} - {FREE, layout.SHELL}
        return set()

    def note_start(self, program: Program, base: int) -> None:
        """DOS or the BIOS has just loaded a program, and set the registers for it."""
        regs, assembly, psp = self._machine.regs, program.assembly, self._dos.processes.top
        if assembly and assembly.dialect == "emu8086":
            if assembly.dialect_is_certain and self._machine.has(Feature.EMU8086_LINE_FEED):
                self._dos.bios.video.line_feed_returns = False
            if not program.boots:
                regs.edx = regs.esi = regs.edi = regs.ebp = 0  # emu8086's programs rely on it
        video = self._dos.bios.video
        is_for_dosbox = self._machine.clock.as_in_dosbox and video.line_feed_returns
        video.as_in_dosbox = is_for_dosbox and bool(program.folder) and not program.boots
        if not self.placements and (program.folder or self._machine.clock.as_in_dosbox):
            from realmode.computer.absent_memory import report_searches

            report_searches(self._dos)
        for warning in self._lab.begin(assembly):
            self.on_warning.tell(warning)
        if program.boots:
            from realmode.computer.booting import adapt_bios
            from realmode.computer.loaded_stages import LoadedStages

            adapt_bios(self._machine, self._dos.bios, program, self.on_warning.tell)
            self._stages = LoadedStages(self._machine, program, lambda: self.place(self.placements))
        owners = self.residents() - {psp}
        earlier = [each for each in self.placements if each.psp in owners]
        self.place([*earlier, Placement(program, base, psp, regs.cs, regs.ip)])
        self.on_start.tell()

    def place(self, placements: list[Placement]) -> None:
        """Take these to be the programs in memory, with the last one running."""
        self.placements, self.title = placements, placements[-1].program.path.name
        if self._stages:  # which has a guard of its own
            self.source = self._stages.source
        else:
            self.source = SourceMap()
            for program, base, *_ in placements:
                name = program.path.name
                self.source = self.source.with_program(program.assembly, base, program.image, name)
            self._guard.allow(self.source)
        resident = range(placements[0].psp << 4, placements[-1].psp << 4)
        program, *_, cs, ip = placements[-1]
        self.endings.follow(self.source, cs, ip, resident, is_project=bool(program.folder))
        self.on_change.tell()

    def note_end(self) -> None:
        """The prompt has taken over. The source stays, to name what the program left."""
        self.title = ""
        self.endings.follow(SourceMap(), 0, 0)
        self._guard.allow(SourceMap())

    def position(self, behind: bool = False) -> tuple[int, int]:
        from realmode.analysis import callstack

        return callstack.position(self._machine, self.source, behind)
