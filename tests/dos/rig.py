"""A machine with a BIOS and DOS, and shorthands for calling it."""

from bios.bios import Bios
from bios.video.card import VgaCard
from dos import services
from dos.dos import Dos
from dos.prompt import Prompt
from emu.machine import Machine
from emu.registers import CARRY
from realmode.computer.typist import Typist
from tests.assembled import assembled

SCRATCH = 0x5000  # a segment for names and buffers
NAME, OTHER_NAME, BUFFER = 0x0000, 0x0200, 0x1000
IDLE = b"\xeb\xfe"


class Failed(Exception):
    """A call came back with the carry flag. The argument is the DOS error code."""


class Rig:
    def __init__(self, folder, **options):
        self.machine = machine = Machine()
        self.regs, self.memory = machine.regs, machine.memory
        self.bios = Bios(machine, VgaCard(machine))
        self.dos = Dos(machine, self.bios, folder, **options)
        services.install(self.dos)
        self.typist = Typist(machine, self.bios)
        self.output = bytearray()
        self.bios.video.on_output.append(self.output.extend)

    def start(self, source, tail=""):
        self.dos.start(source if isinstance(source, bytes) else assembled(source), "TEST.COM", tail)
        return self

    def run(self, keys="", seconds=5):
        self.typist.type(keys)
        return self.machine.run(self.machine.clock.now + self.machine.clock.units(seconds))

    @property
    def screen(self):
        return "\n".join(row.rstrip() for row in self.bios.video.text()).rstrip()

    def call(self, ax, name=None, other=None, **registers):
        """INT 21h. `name` goes to DS:DX and `other` to ES:DI. Returns AX."""
        regs = self.regs
        regs.ds = regs.es = SCRATCH
        regs.ax, regs.cx, regs.dx, regs.di = ax, 0, NAME, OTHER_NAME
        for text, offset in (name, NAME), (other, OTHER_NAME):
            if text is not None:
                self.put(offset, text.encode("cp437") + b"\0")
        for register, value in registers.items():
            setattr(regs, register, value)
        regs.set_flag(CARRY, False)
        self.machine.interrupts.raise_(0x21)
        if regs.flags & CARRY:
            raise Failed(regs.ax)
        return regs.ax

    def error(self, *arguments, **registers):
        """The code with which a call fails, or None."""
        try:
            self.call(*arguments, **registers)
        except Failed as failure:
            return failure.args[0]
        return None

    def put(self, offset, data):
        self.memory.write((SCRATCH << 4) + offset, data)

    def get(self, offset, size):
        return self.memory.read((SCRATCH << 4) + offset, size)

    def write(self, handle, data):
        self.put(BUFFER, data)
        return self.call(0x4000, bx=handle, cx=len(data), dx=BUFFER)

    def read(self, handle, count=100):
        return self.get(BUFFER, self.call(0x3F00, bx=handle, cx=count, dx=BUFFER))

    def make(self, name, data=b""):
        handle = self.call(0x3C00, name)
        count = self.write(handle, data)
        self.call(0x3E00, bx=handle)
        return count

    def contents(self, name):
        handle = self.call(0x3D00, name)
        data = self.read(handle, 0x8000)
        self.call(0x3E00, bx=handle)
        return data

    def find(self, pattern="*.*", attributes=0x10):
        self.call(0x1A00, ds=SCRATCH, dx=0x800)
        failure = self.error(0x4E00, pattern, cx=attributes)
        while not failure:
            yield self.get(0x800 + 30, 13).partition(b"\0")[0].decode("cp437")
            failure = self.error(0x4F00)


class PromptRig(Rig):
    """Assembles with NASM, and resumes after each program as the command line does."""

    def __init__(self, folder, bundled=None, typed="", **options):
        super().__init__(folder, **options)
        self.prompt = Prompt(self.dos, self.load, bundled or {})
        self.prompt.begin(typed)
        self.endings = []

    @staticmethod
    def load(path):
        return assembled(path.read_text()) if path.suffix.lower() == ".asm" else path.read_bytes()

    def run(self, keys="", seconds=2):
        self.typist.type(keys)
        until = self.machine.clock.now + self.machine.clock.units(seconds)
        while (stop := self.machine.run(until)) and self.prompt.running:
            self.endings.append(stop)
            self.prompt.resume(stop.message)
        return stop


def tree(folder):
    """Everything under a host folder, without following links."""
    return {
        path.relative_to(folder).as_posix(): path.read_bytes() if path.is_file() else None
        for path in folder.rglob("*")
        if not path.is_symlink()
    }
