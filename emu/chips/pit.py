"""The 8254 timer: three 16-bit counters that count down 1,193,182 times a second.

    40h  channel 0, whose output is IRQ 0. The BIOS's count of 0 means 65,536: 18.2 ticks a second.
    41h  channel 1, which paced the refresh of memory
    42h  channel 2, whose output feeds the speaker. Bit 0 of port 61h is its gate.
    43h  the control word, which is only written:
           bits 7-6  the channel. 3 is the read-back command, which latches counts and status bytes.
           bits 5-4  how a count is moved: 1 its low byte, 2 its high byte, 3 low and then high.
                     0 latches the count, so that the two bytes read next belong together.
           bits 3-1  the mode: 0 and 1 raise the output once, when the count runs out; 2 pulses once
                     a period; 3 is a square wave; 4 and 5 pulse once. The gate starts 1 and 5.
           bit 0     count in BCD

For example, this makes IRQ 0 come 100 times a second:

    mov  al, 00110110b  ; channel 0, low and then high byte, mode 3
    out  43h, al
    mov  ax, 11932      ; 1,193,182 / 100
    out  40h, al
    mov  al, ah
    out  40h, al

Nothing here really counts: a count is worked out from the time whenever a program asks for it.
Left out: counting in BCD, which is reported.
"""

from __future__ import annotations

from collections.abc import Callable

from emu.chips.pic import Pic
from emu.clock import Clock, Turn
from emu.ports import Ports
from emu.state import Device

FREQUENCY = 1_193_182
LOW_BYTE, HIGH_BYTE, BOTH_BYTES = 1, 2, 3
ONE_SHOT, GATED_ONE_SHOT, RATE, SQUARE_WAVE, STROBE, GATED_STROBE = range(6)
_READ_BACK = 3  # in place of a channel
_ACCESS_BITS, _BCD = 0x30, 0x01  # in the control word
_NOT_COUNT, _NOT_STATUS, _CHANNEL_0 = 0x20, 0x10, 0x02  # in the read-back command
_OUTPUT_HIGH, _NULL_COUNT = 0x80, 0x40  # in the status; the second is a count not yet loaded
_CHANNEL_0_AS_AT_START = 0x36


class Channel(Device):
    """One counter. Times are in cycles of the timer's own oscillator."""

    STATE = (
        *("mode", "access", "period", "started", "paused_at", "gate", "next_period"),
        *("low_byte", "unread", "high_is_next"),
    )

    def __init__(self, clock: Clock, mode: int, period: int, gate: bool = True) -> None:
        self.mode = mode
        self.access = BOTH_BYTES
        self.period = period
        self.started: int | None = 0  # None until a count is written
        self.gate = gate
        self.paused_at: int | None = None if gate else 0
        self.next_period: list[int] = []  # a count that waits for this period's end, and that end
        self.low_byte: int | None = None  # the first half of a count
        self.unread: list[int] = []  # latched bytes
        self.high_is_next = False
        self.changed: Callable[[], None] = lambda: None
        self._clock = clock

    @property
    def periodic(self) -> bool:
        return self.mode in (RATE, SQUARE_WAVE)

    def _elapsed(self) -> int:
        now = self._clock.cycles(FREQUENCY) if self.paused_at is None else self.paused_at
        if self.next_period and now >= self.next_period[1]:
            self.period, self.started = self.next_period
            self.next_period = []
        return 0 if self.started is None else now - self.started

    def count(self) -> int:
        elapsed = self._elapsed()
        if self.mode == SQUARE_WAVE:  # runs down by twos, twice a period
            return (self.period - 2 * elapsed % self.period) & 0xFFFE
        return (self.period - (elapsed % self.period if self.periodic else elapsed)) & 0xFFFF

    def output(self) -> bool:
        elapsed = self._elapsed()
        if self.started is None:
            return self.mode != ONE_SHOT
        if self.mode == SQUARE_WAVE:
            return not self.gate or elapsed % self.period < (self.period + 1) // 2
        if self.mode == RATE:
            return not self.gate or elapsed % self.period != self.period - 1
        return elapsed >= self.period if self.mode <= GATED_ONE_SHOT else elapsed != self.period

    def next_rise(self) -> int | None:
        """The cycle at which the output next goes high."""
        elapsed = self._elapsed()
        if self.started is None or not (self.periodic or elapsed < self.period):
            return None
        return self.started + (elapsed // self.period + 1) * self.period

    def program(self, control: int) -> None:
        mode = control >> 1 & 7
        self.mode = mode - 4 if mode > GATED_STROBE else mode  # 6 and 7 act as 2 and 3
        self.access = control >> 4 & 3
        self.started = self.low_byte = None
        self.next_period, self.unread, self.high_is_next = [], [], False
        self.changed()

    def write(self, value: int) -> None:
        if self.access == BOTH_BYTES and self.low_byte is None:
            self.low_byte = value
            return
        count = value if self.access == LOW_BYTE else value << 8 | (self.low_byte or 0)
        self.low_byte = None
        end = self.next_rise()
        if self.periodic and self.gate and end is not None:
            self.next_period = [count or 0x10000, end]
        else:
            self.period = count or 0x10000
            self._restart()
        self.changed()

    def _restart(self) -> None:
        self.started = self._clock.cycles(FREQUENCY)
        self.paused_at = None if self.gate else self.started

    def set_gate(self, gate: bool) -> None:
        if gate == self.gate:
            return
        elapsed, now = self._elapsed(), self._clock.cycles(FREQUENCY)
        self.gate = gate
        if self.next_period:
            self.period, self.next_period = self.next_period[0], []
        resumes = self.mode in (ONE_SHOT, STROBE)  # the others start again on a rising gate
        if not gate:
            self.paused_at = now if resumes or self.periodic else None
        elif self.started is not None:
            self.started, self.paused_at = now - elapsed if resumes else now, None

    def _count_bytes(self) -> list[int]:
        low, high = self.count().to_bytes(2, "little")
        return {LOW_BYTE: [low], HIGH_BYTE: [high]}.get(self.access, [low, high])

    def latch(self, count: bool = True, status: bool = False) -> None:
        if count and not self.unread:
            self.unread = self._count_bytes()
        if status:
            byte = self.access << 4 | self.mode << 1
            if self.started is None or self.next_period:
                byte |= _NULL_COUNT
            self.unread.insert(0, byte | _OUTPUT_HIGH if self.output() else byte)

    def read(self) -> int:
        if self.unread:
            return self.unread.pop(0)
        values = self._count_bytes()
        value = values[-1 if self.high_is_next else 0]
        self.high_is_next = len(values) == 2 and not self.high_is_next
        return value


class Pit(Device):
    """The three channels, and an alarm for each rise of channel 0's output."""

    def __init__(self, clock: Clock, ports: Ports, pic: Pic, report: Callable[[str], None]) -> None:
        self.channels = (
            Channel(clock, SQUARE_WAVE, 0x10000),
            Channel(clock, RATE, 18),
            Channel(clock, SQUARE_WAVE, 1331, gate=False),
        )
        self._clock = clock
        self._pic = pic
        self._report = report
        for number, channel in enumerate(self.channels):
            ports.add(0x40 + number, f"timer channel {number}", channel.read, channel.write)
        ports.add(0x43, "timer control", write=self.write_control)
        self.channels[0].changed = self._schedule
        pic.connect(0)
        clock.add_alarm("timer", self._tick, Turn.TIMER, interrupts=True)
        self._schedule()

    def reset(self) -> None:
        timer = self.channels[0]
        usual = (timer.mode, timer.period) == (SQUARE_WAVE, 0x10000)
        if not usual or timer.next_period or timer.started is None:
            self.write_control(_CHANNEL_0_AS_AT_START)
            timer.write(0)
            timer.write(0)

    def write_control(self, value: int) -> None:
        number = value >> 6
        if number == _READ_BACK:
            for index, channel in enumerate(self.channels):
                if value & _CHANNEL_0 << index:
                    channel.latch(count=not value & _NOT_COUNT, status=not value & _NOT_STATUS)
        elif value & _ACCESS_BITS:
            if value & _BCD:
                self._report("the timer's BCD counting is not supported")
            self.channels[number].program(value)
        else:
            self.channels[number].latch()

    def _schedule(self) -> None:
        cycle = self.channels[0].next_rise()
        if cycle is None:
            self._clock.cancel_alarm("timer")
        else:
            self._clock.set_alarm("timer", self._clock.time_of(cycle, FREQUENCY))

    def _tick(self) -> None:
        self._pic.request(0)
        self._schedule()
