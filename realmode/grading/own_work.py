"""A student's work on a handout's cases, as it stands in an editor. It is judged as `grade` would.

What goes in and comes out is plain data, so another process can do the judging.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NamedTuple

from asm.sources import Sources
from realmode.cases import spec as specs
from realmode.cases.case import Case
from realmode.cases.judge import Judge
from realmode.cases.spec import Spec
from realmode.cases.verdict import CaseVerdict
from realmode.computer.computer import Computer
from realmode.errors import LoadError, UsageError
from realmode.grading import reopening
from realmode.grading.marks import drawn_inputs
from realmode.grading.workspace import GradingWorkspace, answering, private_paths


class OwnWork(NamedTuple):
    handout: Path
    scratch: Path  # a folder that the caller removes, and uses for no other handout
    files: Sequence[Path]  # the sources of the program in the editor, the main one first
    unsaved: Mapping[Path, bytes]
    project: Path | None = None
    devices: Sequence[Path] = ()  # the user's own


class Result(NamedTuple):
    verdict: CaseVerdict  # its files are named from the folder of `main`
    main: Path
    message: str  # the teacher's
    drawn: dict[str, Any]  # the random inputs that it failed on


def visible_cases(path: Path) -> dict[str, float]:
    """The points of each, by its name."""
    spec = specs.read(path)
    if points := {case.name: case.points for case in spec.cases if not case.hidden}:
        return points
    raise UsageError(f"{path} has no visible case to run")


def judge(work: OwnWork, name: str) -> Result:
    """Raises LoadError if there is nothing to run."""
    spec = specs.read(work.handout)
    case = spec.named(name)
    with ExitStack() as resources:
        workspace, main = _workspace(work, spec, resources), _main(work, spec, case)
        copy = workspace.in_place(main, work.unsaved, work.project, resources)
        subject = workspace.ready(copy, case.main).subject
        resources.callback(subject.close)
        judging = Judge(workspace.reference_for)
        judging.learn(case)
        verdict = judging.verdict(subject, case)
    return Result(verdict, main, case.message, drawn_inputs(case, verdict))


def computer_at(work: OwnWork, name: str, drawn: dict[str, Any], resources: ExitStack) -> Computer:
    spec = specs.read(work.handout)
    case = reopening.case_with(spec, name, drawn)
    workspace = _workspace(work, spec, resources)
    copy = workspace.in_place(_main(work, spec, case), work.unsaved, work.project, resources)
    return reopening.at_the_start(case, copy, workspace, resources)


def _workspace(work: OwnWork, spec: Spec, resources: ExitStack) -> GradingWorkspace:
    private = private_paths(spec, work.handout)
    return GradingWorkspace.create(spec, resources, private, work.devices, root=work.scratch)


def _main(work: OwnWork, spec: Spec, case: Case) -> Path:
    """On a sheet, each question's file lies beside the one in the editor.

    A driver's `main` is a module, which the student may have given a main program of their own.
    """
    first = work.files[0]
    if case.main:
        beside = {*Sources().files_in(first.parent, (".asm",)), *work.files}
        return answering(case.main, [first, *sorted(beside - {first})], spec.mains)[0]
    try:
        return answering(spec.mains, [*work.files], spec.mains)[0]
    except LoadError:
        return first
