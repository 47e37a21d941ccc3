"""The AdLib card's OPL2, an FM synthesiser with nine voices of two operators each.

A program writes a register's number to port 388h, and then its value to 389h. 388h reads as the
status: bit 6 says that timer 1 has run out, bit 5 that timer 2 has, and bit 7 that either has.

    02h 03h      the timers' first counts. They count to 256 in steps of 80 and 320 microseconds.
    04h          bits 0 and 1 start the timers, bits 6 and 5 mask them; 80h clears the status
    20h 40h E0h  plus an operator's offset: its multiple of the pitch, attenuation and waveform
    60h 80h      the same: its attack and decay, and its sustain and release
    A0h B0h      plus a voice: its pitch. B0h also has the octave, and bit 5 holds the key down.
    C0h          plus a voice: its feedback, and how its operators are joined

For example, this is how a program finds the card. AL ends with its top two bits set if it is there.

            mov  dx, 388h
            mov  ax, 0FF02h     ; timer 1 is to run out after one step
            out  dx, ax
            mov  ax, 2104h      ; start it
            out  dx, ax
            mov  cx, 200
    delay:  in   al, dx
            loop delay

A real chip needs a pause after each byte, so programs write the two apart; here none is needed.
This file keeps the registers and timers, and realmode/audio makes the sound. Left out: the OPL3.
"""

from __future__ import annotations

from emu.clock import NEVER, Clock
from emu.listeners import Listeners
from emu.ports import Ports
from emu.state import Device

_PORTS = 0x388, 0x220, 0x228  # a Sound Blaster has the same chip at its own addresses
_FIRST_COUNT, _TIMER_CONTROL = 2, 4
_CLEAR_FLAGS = _ANY_FLAG = 0x80
_START_BITS = 0x03  # in the control register, one for each timer
_FLAGS = 0x40, 0x20  # of each timer in the status, and its mask in the control register
_TICKS = 80, 320  # microseconds
_OPL2 = 0x06  # the low bits of the status, by which programs tell it from an OPL3
_READS_PER_SECOND = 700_000  # programs time their waits by reading the status
_RELEASES, _FASTEST_RELEASE = range(0x80, 0x96), 0x0F


class AdLib(Device):
    STATE = ("registers", "selected", "flags", "overflows")

    def __init__(self, clock: Clock, ports: Ports) -> None:
        self.registers = bytearray(256)
        self.selected = self.flags = 0
        self.overflows = [NEVER, NEVER]  # when each timer next runs out
        self.on_write: Listeners[[int, int]] = Listeners()  # register, value
        self._clock = clock
        for port in _PORTS:
            ports.add(port, "AdLib: status and register number", self._read_status, self._select)
            ports.add(port + 1, "AdLib: data", write=lambda value: self.write(self.selected, value))

    def reset(self) -> None:
        """Clear the registers, but for the release rates: at a rate of 0 a note would never end."""
        if any(self.registers):
            for register in range(256):
                self.write(register, _FASTEST_RELEASE if register in _RELEASES else 0)
        self.flags = 0

    def write(self, register: int, value: int) -> None:
        if _FIRST_COUNT <= register <= _TIMER_CONTROL:
            self._run_timers()
        if register == _TIMER_CONTROL:
            self._control_timers(value)
        else:
            self.registers[register] = value
            self.on_write.tell(register, value)

    def _select(self, register: int) -> None:
        self.selected = register

    def _period(self, timer: int) -> int:
        microseconds = (256 - self.registers[_FIRST_COUNT + timer]) * _TICKS[timer]
        return max(1, microseconds * self._clock.rate // 1_000_000)

    def _control_timers(self, value: int) -> None:
        if value & _CLEAR_FLAGS:
            self.flags = 0
            return
        self.registers[_TIMER_CONTROL] = value
        self.flags &= ~value
        for timer, overflow in enumerate(self.overflows):
            if not value >> timer & 1:
                self.overflows[timer] = NEVER
            elif overflow == NEVER:
                self.overflows[timer] = self._clock.now + self._period(timer)

    def _run_timers(self) -> None:
        now = self._clock.now
        for timer, overflow in enumerate(self.overflows):
            if now >= overflow:
                self.flags |= _FLAGS[timer] & ~self.registers[_TIMER_CONTROL]
                period = self._period(timer)
                self.overflows[timer] = now + period - (now - overflow) % period

    def _read_status(self) -> int:
        if (extra := self._clock.rate // _READS_PER_SECOND - self._clock.costs.port) > 0:
            self._clock.charge(extra)
        if self.registers[_TIMER_CONTROL] & _START_BITS:
            self._run_timers()
        return self.flags | _ANY_FLAG | _OPL2 if self.flags else _OPL2
