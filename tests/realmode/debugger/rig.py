"""A debugger on a program, driven without a face."""

from emu.clock import NEVER
from realmode.computer import program as programs
from realmode.computer.launch import Launch, read_later
from realmode.computer.program import BuildOptions
from realmode.computer.resident_prompt import add_prompt
from realmode.computer.settings import Settings
from realmode.debugger import commands
from realmode.debugger.session import Debugger

LONG_WAIT = "mov bp, 8|outer: mov si, 0|inner: dec si|jnz inner|dec bp|jnz outer"
WINNING_KEYS = "kkkll l "


def computer_for(path, keys="", then=(), **settings):
    program = programs.read(programs.find(path), BuildOptions())
    later = read_later(then, BuildOptions())
    return Launch(program, Settings(**settings), keys=keys, then=later, is_attended=True).start()


class Rig(Debugger):
    """Each motion is carried to its end, and never waits for the wall clock."""

    def __init__(self, path, keys="", has_prompt=False, **settings):
        computer = computer_for(path, keys, **settings)
        if has_prompt:
            add_prompt(computer)
        super().__init__(computer)
        self.said = []
        computer.on_message.add(self.said.append)
        self.regs = self.computer.machine.regs
        self.printed = []
        self.timeline.on_output.add(self.printed.append)

    stop_at = NEVER

    def _horizon(self):
        return min(self.timeline.now + 1_000_000, self.stop_at)

    def run_for(self, seconds):
        """It is left running, unless it has stopped by itself."""
        self.stop_at = self.timeline.now + self.computer.machine.clock.units(seconds)
        if not self.moving:
            self.run()
        while self.moving and self.timeline.now < self.stop_at:
            self.advance()
        self.stop_at = NEVER

    def finish(self):
        while self.moving:
            self.advance()
            assert self.timeline.now < 3e9, "the motion does not end"
        return self.pause

    def do(self, line):
        answer = commands.execute(self, line)
        self.finish()
        return answer

    def go(self, motion, *arguments, **options):
        getattr(self, motion)(*arguments, **options)
        return self.finish()

    @property
    def text(self):
        """Of the current line, without its comment."""
        return " ".join(self.frames()[0].location.statement.split())

    def state(self):
        return state_of(self.computer)


def state_of(computer):
    """Everything but the output, which the debugger passes on and does not keep."""
    state = computer.machine.save()
    del state["output"]["data"], state["dos journal"]
    return state
