"""Where the monitor's beam is, worked out from the time and the CRT controller's registers."""

from typing import NamedTuple

from video import vga

BLANKING, VERTICAL_RETRACE = 0x01, 0x08  # the bits of the status port
_SLOW_DOTS, _FAST_DOTS = 25_175_000, 28_322_000  # in a second


class Timing(NamedTuple):
    """Lengths are in dots, and a position is the number of dots since the machine started."""

    dots_per_second: int
    line: int
    shown_of_line: int
    frame: int
    shown_of_frame: int
    retrace_start: int
    retrace_end: int

    def status(self, position: int) -> int:
        place = position % self.frame
        if self.retrace_start <= place < self.retrace_end:
            return BLANKING | VERTICAL_RETRACE
        shown = place < self.shown_of_frame and place % self.line < self.shown_of_line
        return 0 if shown else BLANKING

    def next_retrace_edge(self, position: int) -> int:
        place = position % self.frame
        edges = self.retrace_start, self.retrace_end, self.frame + self.retrace_start
        return position - place + next(edge for edge in edges if edge > place)

    def next_edge(self, position: int) -> int:
        """The next position at which either bit may change."""
        place, column = position % self.frame, position % self.line
        if place >= self.shown_of_frame:
            return min(self.next_retrace_edge(position), position - place + self.frame)
        end = self.shown_of_line if column < self.shown_of_line else self.line
        return position - column + end


def timing(registers: vga.Vga) -> Timing:
    """Registers that no monitor could follow still give a retrace, so that no wait is endless."""
    crtc, clocking = registers.crtc, registers.sequencer[vga.CLOCKING]
    character = (8 if clocking & vga.EIGHT_DOTS else 9) * (2 if clocking & vga.HALF_CLOCK else 1)
    characters = crtc[vga.HORIZONTAL_TOTAL] + 5
    line = characters * character
    lines = max(registers.vertical(vga.VERTICAL_TOTAL) + 2, 100)
    start = max(1, min(registers.vertical(vga.RETRACE_START), lines - 2))
    end = min(start + ((crtc[vga.RETRACE_END] - start) & 15 or 16), lines)
    return Timing(
        dots_per_second=_FAST_DOTS if registers.output & vga.FAST_CLOCK else _SLOW_DOTS,
        line=line,
        shown_of_line=min(crtc[vga.HORIZONTAL_END] + 1, characters - 1) * character,
        frame=lines * line,
        shown_of_frame=min(registers.vertical(vga.VERTICAL_END) + 1, start) * line,
        retrace_start=start * line,
        retrace_end=end * line,
    )
