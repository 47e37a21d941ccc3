"""One student's results, which every report is a rendering of."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from realmode.cases import inputs
from realmode.cases.case import Case
from realmode.cases.readers import SpecFiles
from realmode.cases.spec import Spec
from realmode.cases.spelling import shell_table, shell_word
from realmode.cases.verdict import CaseVerdict
from realmode.grading.roster import Submission

KEYS_OF_A_BUILD = ("dialect", "main", "driver", "include")

_LONGEST_COMMAND = 2_000


class Change(NamedTuple):
    reason: str
    points: float  # that it adds


class Marks(NamedTuple):
    """With a `problem` there was nothing to run, and each verdict says just that."""

    submission: Submission
    verdicts: list[CaseVerdict]
    problem: str = ""
    main: str = ""
    notes: Sequence[str] = ()
    files_read: Sequence[Path] = ()  # by a plain file, where they lie
    sources: Mapping[str, list[str]] = {}  # for the teacher's pages
    changes: Sequence[Change] = ()
    comment: str = ""  # the teacher's

    @property
    def points(self) -> float:
        earned = sum(verdict.points for verdict in self.verdicts)
        return round(earned + sum(c.points for c in self.changes), 6) if self.changes else earned

    @property
    def changes_told(self) -> list[str]:
        return [f"{each.reason}: {each.points:+.10g}" for each in self.changes]


class Assignment(NamedTuple):
    spec: Spec
    path: Path
    cases: list[Case]  # those that are run

    @property
    def points(self) -> float:
        return sum(case.points for case in self.cases)

    def results(self, marks: Marks) -> Iterator[tuple[Case, CaseVerdict]]:
        return zip(self.cases, marks.verdicts, strict=True)

    def remarks(self, marks: Marks, for_student: bool = False) -> list[str]:
        """Our guesses, the assembler's warnings, and those of the cases that passed."""
        shown = (v for c, v in self.results(marks) if v.passed and not (for_student and c.hidden))
        hints = (hint for each in shown for hint in each.hints)
        return [*dict.fromkeys([*marks.submission.notes, *marks.notes, *hints])]

    def teachers_command(self, marks: Marks, case: Case, verdict: CaseVerdict) -> str:
        who = marks.submission
        student = ["--student", who.known_as or who.id or who.student] if who.one_of_many else []
        return _by_name([str(who.path), *student], self.path, case, verdict)

    def students_command(self, marks: Marks, case: Case, verdict: CaseVerdict) -> str:
        """The command names the specification only if the case needs its files, or is long."""
        file = "." if case.main else Path(marks.main).name
        command = debug_command(file, self.spec, verdict)
        if self.spec.files.read or len(command) > _LONGEST_COMMAND:
            return _by_name([file], Path(self.path.name), case, verdict)
        return command


def debug_command(program: str, spec: Spec, verdict: CaseVerdict) -> str:
    """A command that holds the whole of a failure's input."""
    if verdict.given is None:
        return ""
    top = spec.document
    given = {key: top[key] for key in KEYS_OF_A_BUILD if key in top}
    given |= verdict.given
    given |= {"files": top["files"] | given.get("files", {})} if "files" in top else {}
    given = _from_here(given, spec.files)
    command = f"realmode debug {shell_word(program)}"
    return f"{command} --given {shell_table(given)}" if given else command


def _from_here(given: dict[str, Any], files: SpecFiles) -> dict[str, Any]:
    """Makes paths start from the current folder, and not from the specification's."""

    def moved(path: Any) -> Any:
        return [*map(moved, path)] if isinstance(path, list) else files.path(path).as_posix()

    result = given | {
        key: moved(given[key]) for key in ("driver", "include", "then") if key in given
    }
    for name, content in given.get("files", {}).items():
        if isinstance(content, dict) and "path" in content:
            result["files"] = result["files"] | {name: {"path": moved(content["path"])}}
    return result


def _by_name(program: list[str], spec: Path, case: Case, verdict: CaseVerdict) -> str:
    if verdict.given is None:
        return ""
    words = map(shell_word, [*program, "--spec", str(spec), "--case", case.name])
    drawn = drawn_inputs(case, verdict)
    return f"realmode debug {' '.join(words)}" + (f" --given {shell_table(drawn)}" if drawn else "")


def drawn_inputs(case: Case, verdict: CaseVerdict) -> dict[str, Any]:
    """The inputs that a case failed on, if it has random ones."""
    given = verdict.given if verdict.given and case.template.slots else {}
    return {key: each for key, each in given.items() if key in inputs.READERS}


def number(points: float) -> str:
    return f"{points:.10g}"
