"""A PC at the very start of one case, for a debugger."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from realmode.cases import spec as specs
from realmode.cases import spelling
from realmode.cases.case import Case
from realmode.cases.readers import SpecFiles
from realmode.cases.spec import Spec
from realmode.computer.computer import Computer
from realmode.errors import UsageError
from realmode.grading import roster
from realmode.grading.marks import KEYS_OF_A_BUILD
from realmode.grading.workspace import Copy, GradingWorkspace, private_paths


def computer_at(
    path: Path,
    resources: ExitStack,
    *,
    spec_path: Path | None,
    name: str | None,
    given: str,
    student: str | None,
    devices: Sequence[str] = (),
) -> Computer:
    """`given` is a case's inputs, or with a specification those that replace its random ones."""
    if (spec_path is None) != (name is None):
        raise UsageError("--spec and --case go together")
    table = spelling.from_shell(given)
    if spec_path and name is not None:
        spec = specs.read(spec_path)
        case = case_with(spec, name, table)
    else:
        of_a_sheet = {"main"} if isinstance(table.get("main"), list) else set()
        top = {key: table.pop(key) for key in {*KEYS_OF_A_BUILD} & {*table} - of_a_sheet}
        spec = specs.of(top, SpecFiles(Path()), "--given: ")
        case = spec.with_case(table, must_check=False)
    workspace = GradingWorkspace.create(spec, resources, private_paths(spec, spec_path), devices)
    if student is None:
        copy = workspace.copy_of(path)
    else:
        copy = _copy_of_student(path, student, workspace, resources)
    return at_the_start(case, copy, workspace, resources)


def case_with(spec: Spec, name: str, given: dict[str, Any]) -> Case:
    """A case of one run, with these inputs in place of its own."""
    written = spec.named(name).table | {"name": name}
    table = {key: written[key] for key in written.keys() - {"repeat", "answers"}}
    return spec.with_case(table | given, must_check=False)


def at_the_start(
    case: Case, copy: Copy, workspace: GradingWorkspace, resources: ExitStack
) -> Computer:
    subject = workspace.ready(copy, case.main).subject
    resources.callback(subject.close)
    trial = resources.enter_context(case.trial(subject, case.draws[0]))
    if trial.invocation:
        trial.invocation.note_returns()
    return trial.computer


def _copy_of_student(
    path: Path, student: str, workspace: GradingWorkspace, resources: ExitStack
) -> Copy:
    everybody = roster.find([path], resources, workspace.withheld, each="class")
    return workspace.copy(everybody[roster.Directory(everybody).one(student)])
