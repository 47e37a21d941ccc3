"""A Sound Blaster 2.0, which plays 8-bit samples. It is at 220h, on IRQ 7 and DMA channel 1.

A program sends commands to its digital sound processor (DSP), each followed by its arguments.

    226h       write 1 and then 0 to reset the DSP, which answers AAh
    22Ah       read the next byte of an answer
    22Ch       write a command or an argument. On reading, bit 7 would mean "busy".
    22Eh       read: bit 7 says that an answer is waiting. The read also acknowledges the IRQ.
    224h 225h  the number and the value of a mixer's register

    10h n      play the sample n now; 80h is silence
    40h n      set the rate: n is 256 - 1,000,000 / samples a second
    14h lo hi  play that many bytes plus one by DMA (see dma.py), and then raise the IRQ
    48h lo hi  set a block's size likewise. 1Ch then plays block after block, with an IRQ for each.
    D0h D4h    pause; go on
    E1h        answer with the version

For example, this finds the card. AL ends as AAh if it is there.

            mov  dx, 226h
            mov  al, 1
            out  dx, al
            mov  al, 0
            out  dx, al
            mov  dl, 2Eh
            mov  cx, 100
    again:  in   al, dx
            test al, 80h
            loopz again
            mov  dl, 2Ah
            in   al, dx

It also takes the Sound Blaster 16's commands for 8-bit sound, because that is DOSBox's card and
programs that were written there use them without asking for the version. Its FM chip is adlib.py.
Left out, and reported: recording, ADPCM, MIDI and 16-bit sound. The mixer's volumes change nothing.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from emu.chips.dma import Dma
from emu.chips.pic import Pic
from emu.clock import Clock
from emu.listeners import Listeners
from emu.ports import Ports
from emu.state import Device

SILENCE = 0x80
_IRQ = 7
_VERSION = 2, 1
_IS_RESET = 0xAA
_HOLD_RESET = 0x01
_IDLE_STATUS, _ANSWER_WAITS = 0x7F, 0x80
_MOST_ANSWERS = 64
_SLOWEST_RATE, _FASTEST_RATE = 1000, 100_000
_FETCHES_PER_SECOND = 250  # so a sample leaves memory at most 4 ms after it is due
_SIGNED, _STEREO = 0x10, 0x20  # in the mode of commands C0h to C7h
_TO_UNSIGNED = bytes(range(0x80, 0x100)) + bytes(range(0x80))
_IRQ_SETUP, _DMA_SETUP, _IRQ_STATUS = 0x80, 0x81, 0x82  # in the mixer
_USES_IRQ_7, _USES_DMA_1 = 0x04, 0x02

# Commands, how many bytes follow them, and what they are for.
_ABSENT = (
    ((0x20, 0x2C, 0x98, 0x99, 0xA0, 0xA8), 0, "recording"),
    ((0x24, 0x42), 2, "recording"),
    (range(0xC8, 0xD0), 3, "recording"),
    ((0x1F, 0x7D, 0x7F), 0, "ADPCM"),
    ((0x16, 0x17, 0x74, 0x75, 0x76, 0x77), 2, "ADPCM"),
    (range(0x30, 0x38), 0, "MIDI"),
    ((0x38,), 1, "MIDI"),
    (range(0xB0, 0xC0), 3, "16-bit sound"),
    ((0xD5, 0xD6, 0xD9), 0, "16-bit sound"),
)


class Samples(NamedTuple):
    """Unsigned samples, played in turn from `time` on. The output then stays at the last."""

    time: float
    spacing: float  # units of time
    data: bytes


class Blaster(Device):
    STATE = (
        *("command", "answers", "resetting", "speaker_on", "test_byte", "interrupting"),
        *("rate", "block", "left", "repeats", "paused", "silent", "mode", "started", "played"),
        *("mixer", "selected"),
    )

    def __init__(
        self, clock: Clock, ports: Ports, pic: Pic, dma: Dma, report: Callable[[str], None]
    ) -> None:
        self.command: list[int] = []  # the bytes so far of an unfinished command
        self.answers: list[int] = []
        self.resetting = self.speaker_on = self.interrupting = False
        self.test_byte = 0
        self.rate = 22_050  # samples in a second
        self.block = 0x800  # bytes between two interrupts
        self.left = 0  # of this block; 0 when nothing plays
        self.repeats = self.paused = self.silent = False
        self.mode = 0
        self.started = self.played = 0  # a time, and the bytes that have been due since
        self.mixer: dict[int, int] = {}
        self.selected = 0
        self.on_samples: Listeners[[Samples]] = Listeners()
        self._clock = clock
        self._pic = pic
        self._dma = dma
        self._report = report
        dma.on_access.add(self.catch_up)
        pic.connect(_IRQ)
        clock.add_alarm("blaster", self.catch_up, interrupts=True)
        ports.add(0x224, "Sound Blaster: mixer register number", write=self._select)
        ports.add(0x225, "Sound Blaster: mixer data", self._read_mixer, self._write_mixer)
        ports.add(0x226, "Sound Blaster: reset", write=self._write_reset)
        ports.add(0x22A, "Sound Blaster: answer", self._read_answer)
        ports.add(0x22C, "Sound Blaster: command", lambda: _IDLE_STATUS, self._write_command)
        ports.add(0x22E, "Sound Blaster: status", self._read_status)

    def reset(self) -> None:
        self._reset_processor()
        self.mixer = {}

    def _reset_processor(self) -> None:
        self.catch_up()
        self.command, self.answers = [], []
        self.resetting = self.speaker_on = False
        self.rate, self.left = 22_050, 0
        self._clock.cancel_alarm("blaster")
        self._acknowledge()

    def _write_reset(self, value: int) -> None:
        if value & _HOLD_RESET:
            self._reset_processor()
        elif self.resetting:
            self.answers = [_IS_RESET]
        self.resetting = bool(value & _HOLD_RESET)

    def _read_answer(self) -> int:
        return self.answers.pop(0) if self.answers else _IS_RESET

    def _read_status(self) -> int:
        self._acknowledge()
        return _IDLE_STATUS | _ANSWER_WAITS if self.answers else _IDLE_STATUS

    def _select(self, register: int) -> None:
        self.selected = register

    def _read_mixer(self) -> int:
        status = int(self.interrupting)
        fixed = {_IRQ_SETUP: _USES_IRQ_7, _DMA_SETUP: _USES_DMA_1, _IRQ_STATUS: status}
        return fixed.get(self.selected, self.mixer.get(self.selected, 0))

    def _write_mixer(self, value: int) -> None:
        self.mixer = self.mixer | {self.selected: value} if self.selected else {}

    def _write_command(self, value: int) -> None:
        self.command.append(value)
        size, action = _COMMANDS.get(self.command[0]) or self._absent(self.command[0])
        if len(self.command) > size:
            arguments, self.command = self.command[1:], []
            self.catch_up()
            action(self, *arguments)

    def _absent(self, command: int) -> tuple[int, Callable[..., None]]:
        known = ((size, f" ({what})") for commands, size, what in _ABSENT if command in commands)
        size, what = next(known, (0, ""))
        self._report(f"Sound Blaster command {command:02X}h{what} is not supported")
        return size, lambda *arguments: None

    def _interrupt(self) -> None:
        self.interrupting = True
        self._pic.request(_IRQ)

    def _acknowledge(self) -> None:
        if self.interrupting:
            self.interrupting = False
            self._pic.withdraw(_IRQ)

    @property
    def _bytes_per_second(self) -> int:
        return self.rate * 2 if self.mode & _STEREO else self.rate

    def catch_up(self) -> None:
        """Fetch the samples that are due by now. While DMA gives none, the block waits."""
        if self.paused or not self.left:
            return
        clock, pace = self._clock, self._bytes_per_second
        due = (clock.now - self.started) * pace // clock.rate
        while self.left and self.played < due:
            wanted = min(due - self.played, self.left)
            data = bytes([SILENCE]) * wanted if self.silent else self._dma.transfer(wanted)
            if data and self.on_samples:
                spacing = clock.rate / pace
                sound = data.translate(_TO_UNSIGNED) if self.mode & _SIGNED else data
                self.on_samples.tell(Samples(self.started + self.played * spacing, spacing, sound))
            self.played += wanted
            self.left -= len(data)
            if not self.left:
                self.left = self.block if self.repeats else 0
                self._interrupt()
        self._schedule()

    def _schedule(self) -> None:
        if self.paused or not self.left:
            self._clock.cancel_alarm("blaster")
            return
        pace = self._bytes_per_second
        batch = pace // _FETCHES_PER_SECOND
        count = self.played + (batch if self._dma.masked else min(batch, self.left))
        self._clock.set_alarm(
            "blaster", self.started + (count * self._clock.rate + pace - 1) // pace
        )

    def _go_on_from_now(self) -> None:
        self.started, self.played = self._clock.now, 0
        self._schedule()

    def _start(self, size: int, mode: int = 0, repeats: bool = False, silent: bool = False) -> None:
        self.left, self.mode, self.repeats, self.silent = size, mode, repeats, silent
        self.paused = False
        self._go_on_from_now()

    # The commands.

    def _output(self, sample: int) -> None:
        if self.on_samples:
            self.on_samples.tell(Samples(self._clock.now, 0, bytes((sample,))))

    def _play(self, low: int, high: int, silent: bool = False) -> None:
        self._start(_length(low, high), silent=silent)

    def _play_blocks(self, repeats: bool) -> None:
        self._start(self.block, repeats=repeats)

    def _play_in_mode(self, mode: int, low: int, high: int, repeats: bool) -> None:
        self._set_block(low, high)
        self._start(self.block, mode, repeats)

    def _set_time_constant(self, constant: int) -> None:
        self._set_rate(*divmod(1_000_000 // (256 - constant), 256))

    def _set_rate(self, high: int, low: int) -> None:
        self.rate = min(max(high << 8 | low, _SLOWEST_RATE), _FASTEST_RATE)
        self._go_on_from_now()

    def _set_block(self, low: int, high: int) -> None:
        self.block = _length(low, high)

    def _pause(self, paused: bool) -> None:
        self.paused = paused
        self._go_on_from_now()

    def _repeat(self, repeats: bool) -> None:
        self.repeats = repeats

    def _switch_speaker(self, on: bool) -> None:
        """As on a Sound Blaster 16, it is remembered and mutes nothing."""
        self.speaker_on = on

    def _set_test_byte(self, value: int) -> None:
        self.test_byte = value

    def _answer(self, *values: int) -> None:
        self.answers = [*self.answers, *values][:_MOST_ANSWERS]


def _length(low: int, high: int) -> int:
    return (high << 8 | low) + 1


# By command: how many bytes follow it, and what is done with them.
_COMMANDS: dict[int, tuple[int, Callable[..., None]]] = {
    0x10: (1, Blaster._output),
    0x14: (2, Blaster._play),
    0x1C: (0, partial(Blaster._play_blocks, repeats=True)),
    0x40: (1, Blaster._set_time_constant),
    0x41: (2, Blaster._set_rate),
    0x45: (0, partial(Blaster._repeat, repeats=True)),
    0x48: (2, Blaster._set_block),
    0x80: (2, partial(Blaster._play, silent=True)),
    0x90: (0, partial(Blaster._play_blocks, repeats=True)),
    0x91: (0, partial(Blaster._play_blocks, repeats=False)),
    **{
        command: (3, partial(Blaster._play_in_mode, repeats=command >= 0xC4))
        for command in range(0xC0, 0xC8)
    },
    0xD0: (0, partial(Blaster._pause, paused=True)),
    0xD1: (0, partial(Blaster._switch_speaker, on=True)),
    0xD3: (0, partial(Blaster._switch_speaker, on=False)),
    0xD4: (0, partial(Blaster._pause, paused=False)),
    0xD8: (0, lambda card: card._answer(0xFF if card.speaker_on else 0)),
    0xDA: (0, partial(Blaster._repeat, repeats=False)),
    0xE0: (1, lambda card, value: card._answer(value ^ 0xFF)),
    0xE1: (0, lambda card: card._answer(*_VERSION)),
    0xE4: (1, Blaster._set_test_byte),
    0xE8: (0, lambda card: card._answer(card.test_byte)),
    0xF2: (0, Blaster._interrupt),
}
