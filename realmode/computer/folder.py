"""Which program a folder stands for."""

from __future__ import annotations

from pathlib import Path

from asm import project
from asm.favourite import favourite
from asm.program import Diagnostic, printable
from asm.project import Choice
from realmode.computer.building import (
    PROGRAM_SUFFIXES,
    BuildOptions,
    SeveralPrograms,
    refusal,
    sources_of,
)
from realmode.computer.disk_plan import Planner
from realmode.messages import Message

_MOST_LISTED = 20


def choice_in(folder: Path, options: BuildOptions) -> Choice:
    sources = sources_of(options)
    choice = project.programs_in(folder, sources)
    found = choice.programs or sources.files_in(folder, PROGRAM_SUFFIXES)
    found = found or sources.files_in(folder, (".img", ".ima", ".flp"))
    is_settled = not found or any(each.has_stages for each in choice.recipes.values())
    boot = None if is_settled else Planner(options).boot_sector_for(found, folder)
    return choice._replace(programs=[boot] if boot else found)


def chosen(folder: Path, found: list[Path], options: BuildOptions) -> tuple[Path, list[Diagnostic]]:
    if not found:
        raise refusal(folder, "this folder has no .asm, .com or .exe file to run")
    if len(found) > 1:
        if best := favourite(found, folder, sources_of(options)):
            path, *others = (
                each.relative_to(folder) for each in dict.fromkeys([best.path, *found])
            )
            some = project.listed(map(str, others), "or")
            text = f"of this folder's {len(found)} programs, took {path}: {best.reason}"
            return best.path, [Diagnostic("note", f"{text}. To run another, name it: {some}", None)]
        names = [f"  {printable(str(each))}" for each in found[:_MOST_LISTED]]
        if len(found) > _MOST_LISTED:
            names.append("  ...")
        text = f"this folder has {len(found)} programs, so name one:"
        raise SeveralPrograms(Message("error", text, str(folder), details=(*names,)), found)
    return found[0], []
