"""The interrupts that DOS answers. Each module adds its functions to the tables."""

from __future__ import annotations

from dos import layout
from dos.dos import Dos
from dos.services import characters, programs, tables
from emu.editions import Feature

__all__ = ["characters", "install"]


def install(dos: Dos) -> None:
    interrupts = dos.machine.interrupts
    for table in tables.ALL:
        interrupts.install(table, dos)
    for vector in (0x28, 0x2A):  # idle and network hooks, there only to be hooked
        interrupts.install_code(vector, layout.RETURN, b"\xcf\xcb")  # IRET, and a RETF
    if dos.machine.has(Feature.FULL_PSP):
        programs.install_cpm_entry(dos)
    if dos.machine.has(Feature.COMMAND_COM):
        dos.machine.rom.place(layout.RUN_COMMAND, lambda: _run_command(dos), b"\xcb")  # RETF


def _run_command(dos: Dos) -> None:
    from dos.prompt.single_command import SingleCommand  # few programs need the prompt's code

    SingleCommand(dos).run()
