"""Port 61h, which joins the timer's channel 2 to the speaker.

    bit 0  the gate of channel 2: it counts while this is set
    bit 1  lets the channel's output reach the speaker. With bit 0 clear, a program can move the
           speaker itself by flipping this bit.
    bit 4  read only: flips every 15 microseconds, and delay loops count the flips
    bit 5  read only: the output of channel 2

For example, this starts the note A, which sounds until the two bits are cleared:

    mov  al, 10110110b  ; channel 2, low and then high byte, square wave
    out  43h, al
    mov  ax, 2712       ; 1,193,182 / 440
    out  42h, al
    mov  al, ah
    out  42h, al
    in   al, 61h
    or   al, 11b
    out  61h, al

This file only tells listeners what is sounding; realmode/audio makes the samples. Left out: sound
from the timer's other modes, and the checks of memory and cards that bits 2, 3, 6 and 7 belong to.
"""

from typing import NamedTuple

from emu.chips.pit import FREQUENCY, SQUARE_WAVE, Channel
from emu.clock import Clock
from emu.listeners import Listeners
from emu.ports import Ports
from emu.state import Device

_GATE, _ENABLE, _WRITABLE, _REFRESH, _TIMER_OUTPUT = 0x01, 0x02, 0x0F, 0x10, 0x20
_REFRESH_CYCLES = 18  # of the timer, between two flips


class Sound(NamedTuple):
    """What the speaker does from `time` on: a square wave, or at 0 hertz a steady level."""

    time: int
    hertz: float
    level: bool


class Speaker(Device):
    STATE = ("control",)

    def __init__(self, clock: Clock, ports: Ports, channel: Channel) -> None:
        self.control = 0
        self.on_sound: Listeners[[Sound]] = Listeners()
        self._clock = clock
        self._channel = channel
        channel.changed = self._announce
        ports.add(0x61, "speaker and system control", self._read, self.write)

    @property
    def sound(self) -> Sound:
        channel, enabled = self._channel, bool(self.control & _ENABLE)
        playing = enabled and channel.gate and channel.mode == SQUARE_WAVE
        period = channel.next_period[0] if channel.next_period else channel.period
        return Sound(self._clock.now, FREQUENCY / period if playing else 0, enabled)

    def reset(self) -> None:
        self.write(0)

    def _read(self) -> int:
        refresh = _REFRESH if self._clock.cycles(FREQUENCY) // _REFRESH_CYCLES % 2 else 0
        return self.control | refresh | (_TIMER_OUTPUT if self._channel.output() else 0)

    def write(self, value: int) -> None:
        changed = (self.control ^ value) & (_GATE | _ENABLE)
        self.control = value & _WRITABLE
        self._channel.set_gate(bool(value & _GATE))
        if changed:
            self._announce()

    def _announce(self) -> None:
        if self.on_sound:
            self.on_sound.tell(self.sound)
