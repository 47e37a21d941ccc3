"""What a machine serves, read from its tables. `python -m tests.services` rewrites the manual's."""

from pathlib import Path

from bios.disk import Floppy
from bios.video.modes import MODES
from emu.services import meaning_of
from realmode.computer.computer import Computer
from realmode.computer.settings import Settings

PAGE = Path(__file__).parents[1] / "docs/services.md"
MARK = "<!-- Written by `python -m tests.services` from here on. -->\n"


def functions(table):
    """AX, the bits of it that count, and the service."""
    table.complete()
    shift, mask = {"ah": (8, 0xFF00), "ax": (0, 0xFFFF), None: (0, 0)}[table.selector]
    found = [(number << shift, mask, service) for number, service in table.functions.items()]
    for ah, group in table.subfunctions.items():
        found += [(ah << 8 | al, 0xFFFF, service) for al, service in group.items()]
    return sorted(found, key=lambda each: each[:2])


def every_call(machine):
    tables = machine.interrupts.tables
    return [(v, ax, mask) for v in sorted(tables) for ax, mask, _ in functions(tables[v][0])]


def _listing(title, rows):
    """Labels that mean the same share a line."""
    labels = {}
    for label, meaning in rows:
        labels.setdefault(meaning, []).append(label)
    yield f"\n## {title}\n\n```text"
    for meaning, each in labels.items():
        if len(each) > 0x80:  # function 0 of nearly every number
            each = ["xx00h", *(label for label in each if not label.endswith("00h"))]
        yield f"{' '.join(each):11}  {meaning}"
    yield "```"


def _label(ax, mask):
    return {0: "any", 0xFF00: f"{ax >> 8:02X}h", 0xFFFF: f"{ax:04X}h"}[mask]


def _lines():
    machine = Computer(Settings()).machine
    Floppy(machine, bytes(512))
    tables = [table for _, (table, _) in sorted(machine.interrupts.tables.items())]
    single = ((f"{each.vector:02X}h", each.title) for each in tables if not each.selector)
    yield from _listing("Interrupts with one meaning", single)
    for table in filter(lambda each: each.selector, tables):
        rows = ((_label(ax, mask), meaning_of(service)) for ax, mask, service in functions(table))
        yield from _listing(f"INT {table.vector:02X}h: {table.title}", rows)
    ports = sorted(machine.ports.table.items())
    chips = ((f"{number:02X}h", port.name.partition(":")[0]) for number, port in ports)
    yield from _listing("Ports", chips)
    modes = (
        (f"{number:02X}h", f"{mode.width}x{mode.height} {mode.storage}, {mode.colours or 'mono'}")
        for number, mode in sorted(MODES.items())
    )
    yield from _listing("Video modes, and their colours", modes)


def page():
    introduction = PAGE.read_text(encoding="utf-8").partition(MARK)[0]
    return introduction + MARK + "\n".join(_lines()) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
