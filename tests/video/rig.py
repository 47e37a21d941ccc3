"""A machine with a BIOS and no DOS, for tests of the screen and the mouse."""

from bios.bios import Bios
from bios.video.card import VgaCard
from emu.events import MouseEvent
from emu.machine import Machine
from tests.assembled import assembled

SEGMENT = 0x1000

# The sixteen colours of a CGA monitor, as IBM documents them.
BLACK, BLUE, GREEN, CYAN = (0, 0, 0), (0, 0, 170), (0, 170, 0), (0, 170, 170)
RED, MAGENTA, BROWN, GREY = (170, 0, 0), (170, 0, 170), (170, 85, 0), (170, 170, 170)
DARK_GREY, LIGHT_BLUE, LIGHT_GREEN = (85, 85, 85), (85, 85, 255), (85, 255, 85)
LIGHT_CYAN, LIGHT_RED, LIGHT_MAGENTA = (85, 255, 255), (255, 85, 85), (255, 85, 255)
YELLOW, WHITE = (255, 255, 85), (255, 255, 255)
COLOURS = [
    BLACK, BLUE, GREEN, CYAN, RED, MAGENTA, BROWN, GREY,
    DARK_GREY, LIGHT_BLUE, LIGHT_GREEN, LIGHT_CYAN, LIGHT_RED, LIGHT_MAGENTA, YELLOW, WHITE,
]  # fmt: skip


class Rig:
    def __init__(self, mode=None):
        self.machine = Machine()
        bios = Bios(self.machine, VgaCard(self.machine))
        self.video, self.mouse = bios.video, bios.mouse
        self.regs, self.memory = self.machine.regs, self.machine.memory
        self.clock = self.machine.clock
        if mode is not None:
            self.int10(ax=mode)

    def call(self, vector, **registers):
        for name, value in {"ax": 0, "bx": 0, "cx": 0, "dx": 0, **registers}.items():
            setattr(self.regs, name, value)
        self.machine.interrupts.raise_(vector)
        return self.regs

    def int10(self, **registers):
        return self.call(0x10, **registers)

    def int33(self, **registers):
        return self.call(0x33, **registers)

    def out(self, port, *values):
        """A value over FFh goes out as a word: an index, and above it the data."""
        for value in values:
            self.machine.ports.write(port, 2 if value > 0xFF else 1, value)

    def set_register(self, port, index, value):
        self.machine.ports.write(port, 2, value << 8 | index)

    def load(self, source):
        regs = self.regs
        self.memory.write(SEGMENT * 16 + 0x100, assembled(source + "\ncli\nhlt"))
        regs.ds = regs.es = regs.ss = SEGMENT
        regs.sp, regs.flags = 0xFFFE, 0x202
        regs.jump(SEGMENT, 0x100)
        self.machine.interrupts.halted = False

    def run(self, source, seconds=5):
        """Run code to its end, and return the registers."""
        self.load(source)
        stop = self.wait(seconds)
        assert stop and stop.reason == "halt"
        return self.regs

    def wait(self, seconds):
        return self.machine.run(self.clock.now + self.clock.units(seconds))

    def point(self, x, y, buttons=0):
        self.machine.on_mouse.tell(MouseEvent(x, y, buttons))

    def pixel(self, x, y):
        return tuple(self.video.frame()[y, x].tolist())

    def lines(self):
        return [line.rstrip() for line in self.video.text()]
