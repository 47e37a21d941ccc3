"""The pace at which a project's author ran it."""

from __future__ import annotations

import re
from typing import NamedTuple

from asm.sources import Sources
from realmode.computer.program import Program
from realmode.computer.settings import FASTEST

_FOR_MAX = 10_000  # which depends on the host there, and no run here may
_FOR_QEMU = 100_000  # it runs flat out, and so faster; at this pace most games still keep time
_SETTING = re.compile(
    r"(?i)\s*@?(?:config\s+-set\s+\"?(?:cpu\s+)?)?(?:cpu_)?cycles\s*[= ]\s*\"?"
    r"(?:(max)|(?:fixed|auto)?\s*([0-9]{1,9})(?![0-9%]))"
)


class Pace(NamedTuple):
    cycles: int
    reason: str


def pace_of(program: Program) -> Pace | None:
    """From a .conf file beside the program, or in the folder that was named. Its last line wins."""
    sources = Sources()
    for folder in dict.fromkeys((program.path.parent, program.default_drive)):
        found = sources.files_in(folder, (".conf",))
        for file in sorted(found, key=lambda each: each.name.lower() != "dosbox.conf"):
            for match in filter(None, map(_SETTING.match, reversed(sources.peek(file)))):
                cycles = _FOR_MAX if match[1] else int(match[2])
                if 0 < cycles * 1000 <= FASTEST:
                    return Pace(cycles, f"taken from {file.name}")
    if program.qemu:
        return Pace(_FOR_QEMU, f"taken from {program.qemu.file.name}")
    if program.boots and program.folder:
        return Pace(_FOR_QEMU, "most boot disks are written on a fast emulator")
    return None
