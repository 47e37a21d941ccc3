"""A whole PC: the machine, the BIOS and DOS, wired to the host. `launch.py` makes one."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from bios.bios import Bios
from bios.video.card import VgaCard
from dos import services
from dos.dos import Dos
from emu.clock import NEVER
from emu.editions import Feature
from emu.listeners import Listeners, Undo
from emu.machine import Machine
from emu.stops import Stop
from realmode.analysis.sourcemap import SourceMap
from realmode.computer.batch import Batch
from realmode.computer.host import Host
from realmode.computer.lab_link import LabLink
from realmode.computer.loader import Loader
from realmode.computer.output import Output
from realmode.computer.program import Program
from realmode.computer.prompt import PromptSession
from realmode.computer.reporter import Reporter
from realmode.computer.settings import FASTEST, SLOWEST, YEARS, Settings
from realmode.errors import UsageError


class Computer:
    """Its programs are started by `batch`, one after another, or else by `prompt`."""

    def __init__(self, settings: Settings, boots: bool = False) -> None:
        drive = settings.drive or Path()
        if not drive.is_dir():
            raise UsageError(f"drive C: must be a folder, and {drive} is not")
        if not SLOWEST <= settings.rate <= FASTEST:
            raise UsageError(f"the speed must be from {SLOWEST:,} to {FASTEST:,}")
        if settings.date.year not in YEARS:
            raise UsageError(f"DOS only knows dates from {YEARS[0]} to {YEARS[-1]}")
        self.settings = settings
        a20 = boots and settings.edition >= Feature.CONTROLLER_COMMANDS.since
        self.machine = machine = Machine(settings.rate, settings.date, a20, settings.edition)
        machine.clock.choose_costs(as_in_dosbox=bool(settings.cycles))
        self.bios = Bios(machine, VgaCard(machine))
        self.dos = Dos(machine, self.bios, drive, read_only=settings.read_only)
        services.install(self.dos)
        self.dos.version = settings.dos_version
        self.lab = LabLink(machine, settings.devices, settings.device_inputs)
        self.output = Output(machine)
        self.host = Host(self.dos)
        self.loader = Loader(self.dos, self.lab)
        self.reporter = Reporter(self.dos, self.loader, self.output, self.lab)
        self.batch = Batch(self.dos, self.loader, self.reporter)
        self.files_read = self.batch.files_read
        if settings.devices:
            from realmode.lab import catalogue

            self.files_read += catalogue.files_read(settings.devices)
        self.prompt = PromptSession(self.dos, self.loader, self.reporter, self.lab, settings.build)
        self.bios.video.on_output.add(self.output.write)
        self.bios.video.patience[self.output.write] = self.output.room
        self.bios.printer.on_print.add(lambda data: self.lab.bench.print(data))

        # Told the register or the linear address that a test has just set, and the value.
        self.on_edit: Listeners[[str | int, int]] = Listeners()
        self.say, self.on_message = self.reporter.say, self.reporter.on_message
        self.on_start, self.on_end = self.loader.on_start, self.reporter.on_end
        self.position = self.loader.position
        self.type = self.host.typist.type

    def close(self) -> None:
        self.dos.close()
        self.machine.cpu.close()

    @property
    def program(self) -> Program | None:
        """The one that was loaded last."""
        return self.loader.program

    @property
    def source(self) -> SourceMap:
        return self.loader.source

    @property
    def title(self) -> str:
        return self.loader.title

    @contextmanager
    def for_each_program(self, watch: Callable[[], Iterable[Undo]]) -> Iterator[None]:
        """Has `watch` set its watches now, and anew whenever other programs are in memory."""
        with ExitStack() as undo, ExitStack() as watches:

            def renew() -> None:
                watches.close()
                for each in watch():
                    watches.callback(each)

            renew()
            undo.callback(self.loader.on_change.add(renew))
            yield

    def run(
        self, until: int = NEVER, instructions: int = NEVER, resident: bool = True
    ) -> Stop | None:
        """Run to a time, or for so many instructions. The end of one program leads to the next.

        After the last, the PC goes on for a program that has stayed, if `resident` is true.
        """
        last = self.machine.cpu.executed + instructions
        shell = self.prompt if self.prompt.is_open else self.batch
        self.batch.show_running()
        while stop := self.machine.run(until, last - self.machine.cpu.executed):
            stop = shell.after(self.reporter.located(stop))
            if stop and resident and shell is self.batch and self.batch.leaves_resident(stop):
                self.batch.idle(stop)
            elif stop:
                return stop
        return None
