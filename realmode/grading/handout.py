"""What students get in order to test their own work: the visible cases, without the reference."""

from __future__ import annotations

from pathlib import Path, PurePath
from typing import Any

from realmode.cases import spec as specs
from realmode.cases.judge import Answers
from realmode.cases.readers import SpecFiles
from realmode.cases.spelling import pairs, spelt
from realmode.errors import UsageError
from realmode.grading.marks import Assignment


def files(assignment: Assignment, answers: Answers) -> dict[Path, bytes]:
    """By their paths in the handout's folder. A case with `same` gets the reference's answers."""
    spec, name = assignment.spec, assignment.path.name
    top = {key: each for key, each in spec.document.items() if key not in ("case", "reference")}
    tables: list[dict[str, Any]] = []
    for case in assignment.cases:
        tables.append({"name": case.name, **case.table})
        if case.same:
            tables[-1]["answers"] = [answers[case.name, draw] for draw in case.draws]
    top = {"version": spec.version} | top
    needed = specs.of(top | {"case": tables}, SpecFiles(spec.files.folder)).files.read
    for path in needed:
        if PurePath(path).anchor or ".." in path.replace("\\", "/").split("/"):
            raise UsageError(f"{path} must be in the specification's folder to be handed out")
    heading = f"# To try your work on these cases: realmode grade {name} YOUR_FILE_OR_FOLDER"
    text = "\n".join(
        [heading, *pairs(top), *(line for each in tables for line in _lines(each)), ""]
    )
    if len(content := text.encode()) > specs.LARGEST_SPEC:
        raise UsageError("the reference's answers are too long for a handout: lower `repeat`")
    return {Path(name): content} | {
        SpecFiles(Path()).path(path): data for path, data in needed.items()
    }


def _lines(table: dict[str, Any]) -> list[str]:
    lines = ["", "[[case]]", *pairs({key: each for key, each in table.items() if key != "answers"})]
    answers = [f"  {spelt(each)}," for each in table.get("answers", ())]
    return [*lines, "answers = [", *answers, "]"] if answers else lines
