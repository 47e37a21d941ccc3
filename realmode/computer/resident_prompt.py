"""The prompt after a batch that has left a resident program, for a person to try it there.

What is run at it joins the batch, so a snapshot knows of it, and a fault still ends the run.
"""

from __future__ import annotations

from pathlib import Path

from dos import errors as dos_errors
from realmode.computer import program as programs
from realmode.computer.computer import Computer
from realmode.computer.program import Program
from realmode.errors import LoadError


def add_prompt(computer: Computer) -> None:
    """Call this before the PC runs."""
    from dos.prompt import Prompt

    batch, loader, loaded = computer.batch, computer.loader, list[Program]()
    launched = len(batch.programs)

    def build(path: Path) -> Program | str:
        """Or else what is wrong with it."""
        try:
            program = programs.read(path, computer.settings.build._replace(modules=()))
        except LoadError as error:
            return str(error)
        return f"{path.name} is a boot disk" if program.boots else program

    def load(path: Path) -> bytes:
        built = computer.dos.journal.call(build, path)  # so that a replay gets the same
        if isinstance(built, str):
            raise dos_errors.LoadError(built)
        loaded[:] = [built]
        return built.image

    def resume() -> None:
        """A command that has not stayed gives way to those that have, with its names and lines."""
        *stayed, last = loader.placements
        if batch.started > launched and batch.ending and last.psp not in loader.residents():
            loader.place(stayed or [last])
            batch.ending = batch.ending._replace(address=0)
        prompt.resume()

    prompt = Prompt(computer.dos, load, programs.bundled())
    prompt.on_start.add(lambda base: batch.adopt(loaded[0], prompt.tail, base))
    batch.on_idle.add(resume)
    batch.has_prompt = True
