"""Puts what happens in a PC into messages that point at the source."""

from __future__ import annotations

from collections.abc import Callable

from asm.program import Location, printable
from dos.dos import Dos
from emu.listeners import Listeners
from emu.memory import linear
from emu.stops import Notice, Stop
from realmode.computer.lab_link import LabLink
from realmode.computer.loader import Loader
from realmode.computer.output import Output
from realmode.errors import BREAK_STATUS, FAULT_STATUS, LIMIT_STATUS
from realmode.messages import Message, Severity

_STATUS = {"halt": 0, "fault": FAULT_STATUS, "break": BREAK_STATUS}
_USUAL_WORDS = {
    "exit": "ended with exit code {}",
    "halt": "ended at HLT",
    "break": "stopped by Ctrl+Break",
    "starved": "waits for a key that will never come",
}
_SHOWED_NOTHING = "The program showed nothing. It left these values:"
_TEXT_MEMORY = 0xB8000, 0x8000


def status_of(stop: Stop) -> int:
    return stop.code if stop.reason == "exit" else _STATUS.get(stop.reason, LIMIT_STATUS)


class Reporter:
    def __init__(self, dos: Dos, loader: Loader, output: Output, lab: LabLink) -> None:
        self.on_message: Listeners[[Message]] = Listeners()
        self.on_end: Listeners[[Stop]] = Listeners()  # a program's run is over
        self.explained: set[int] = set()  # instructions whose hint stands in for their warning
        # Each is asked for the address of the last line that ran, when a program has gone astray.
        self.line_finders: list[Callable[[], int | None]] = []
        self.registers = dos.machine.regs  # to show; after idling, those that the program left
        self._machine = dos.machine
        self._video = dos.bios.video
        self._loader = loader
        self._output = output
        self._lab = lab
        self._shown_at_start: object = None
        loader.on_start.add(self._on_start)
        loader.on_warning.add(lambda warning: self.say(Message.of(warning)))
        dos.machine.on_notice.add(self._on_notice)

    @property
    def moment(self) -> int:
        """How many instructions came before the present one."""
        cpu = self._machine.cpu
        return cpu.instruction_number - 1 if cpu.running else cpu.executed

    def say(self, message: Message) -> None:
        if message.moment is None and message.kind != "assembler" and self.moment:
            message = message._replace(moment=self.moment)
        self._output.flush()
        self.on_message.tell(message)

    def place(self, segment: int, offset: int) -> Location | str:
        line = self._loader.source.line_of(linear(segment, offset))
        return line or f"{self._loader.title or 'realmode'} at {segment:04X}:{offset:04X}"

    def position_of(self, stop: Stop) -> tuple[int, int]:
        """The instruction to name for a stop."""
        if stop.address is not None:
            return divmod(stop.address, 16)
        return self._loader.position(behind=stop.is_own_ending)

    def located(self, stop: Stop) -> Stop:
        if stop.cause == "astray":
            for find in self.line_finders:
                stop = stop._replace(address=find())
        return stop

    def ending(self, stop: Stop) -> Message:
        text = stop.message or _USUAL_WORDS.get(stop.reason, "stopped").format(stop.code)
        severity: Severity = "error" if stop.reason == "fault" else "note"
        if stop.cause == "last return":
            severity = "warning"
        elif stop.cause == "astray":
            text += " ({:04X}:{:04X})".format(*self._loader.position())
        place = self.place(*self.position_of(stop))
        return Message(severity, text, place, stop.reason, moment=self._machine.cpu.executed)

    def warning(self, notice: Notice) -> Message:
        place = self.place(notice.segment, notice.offset)
        return Message("warning", notice.message, place, notice.kind)

    def dump(self) -> str:
        from realmode.analysis import values

        own = values.dump(self.registers, self._machine.memory, self._loader.source)
        return "\n".join([own, *map(printable, self._lab.dump())])

    def finish(self, stop: Stop, offer_dump: bool = True) -> Message | None:
        """Say why a program's run is over, and show its answer if it showed none itself."""
        message = None if stop.reason == "exit" else self.ending(stop)
        is_silent = self._loader.source.spans and self._shown() == self._shown_at_start
        if offer_dump and is_silent and stop.is_own_ending:
            dump = tuple(self.dump().splitlines())
            if message:
                message = message._replace(details=(_SHOWED_NOTHING, *dump))
            else:
                message = Message("note", _SHOWED_NOTHING, details=dump)
        if message:
            self.say(message)
        self.on_end.tell(stop)
        return message

    def _shown(self) -> object:
        text = self._machine.memory.read(*_TEXT_MEMORY)
        return self._output.total, self._video.mode, self._video.is_blank, text

    def _on_start(self) -> None:
        self._shown_at_start = self._shown()

    def _on_notice(self, notice: Notice) -> None:
        if linear(notice.segment, notice.offset) not in self.explained:
            self.say(self.warning(notice))
