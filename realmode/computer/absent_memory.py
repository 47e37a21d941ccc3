"""Names the kinds of memory that DOSBox has and this PC lacks, when a program looks for one.

To the program that is only a "no". But many then give up, with no word or one of their own.
"""

from dos.dos import Dos
from emu.memory import linear

_EMS_VECTOR, _EMS_DEVICE = 0x67, b"EMMXXXX0"


def report_searches(dos: Dos) -> None:
    machine, regs = dos.machine, dos.regs

    def report(kind: str, is_wanted: bool) -> None:
        if is_wanted:
            machine.report(f"it looks for {kind} memory, which DOSBox has and this PC has not")

    def opens_ems() -> bool:
        return dos.memory.read(linear(regs.ds, regs.dx), len(_EMS_DEVICE)).upper() == _EMS_DEVICE

    before = machine.interrupts.before_service
    before(0x2F, [0x43], lambda: report("XMS", regs.al == 0))
    before(0x21, [0x35], lambda: report("EMS", regs.al == _EMS_VECTOR))
    before(0x21, [0x3D], lambda: report("EMS", opens_ems()))
