"""The results as a table, CSV, JUnit XML and JSON. What came from a submission stays text."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from rich.cells import cell_len

from realmode.cases.case import Case
from realmode.cases.verdict import CaseVerdict
from realmode.grading import tables
from realmode.grading.marks import Assignment, Marks, number
from realmode.grading.names import shown

JSON_VERSION = 1

_MOST_LINES_OF_A_REASON = 24
_WIDEST_TABLE = 120
_START_OF_A_REPORT = re.compile(
    rb'\xef\xbb\xbf"submission",'
    rb"|<\?xml[^>]*>\s*<testsuites "
    rb'|\{\s*("format": "realmode-(grades|class)"|"score": [\d.]+,\s*"output":)'
    rb"|<!DOCTYPE html>.*content=.default-src .*; img-src data:; style-src ",
    re.S,
)


def is_report(path: Path) -> bool:
    """Whether an earlier `grade` wrote the file, so that it is nobody's work."""
    if not os.path.isfile(path):
        return False
    with path.open("rb") as file:
        return bool(_START_OF_A_REPORT.match(file.read(512)))


def _cut(lines: list[str]) -> list[str]:
    """The last line, which may be a command, is kept."""
    if len(lines) <= _MOST_LINES_OF_A_REASON:
        return lines
    return [*lines[: _MOST_LINES_OF_A_REASON - 2], "...", lines[-1]]


def _failures(assignment: Assignment, marks: Marks) -> Iterator[tuple[str, Case, CaseVerdict]]:
    """A failure that every case shares, such as an error in the source, is given once."""
    first = marks.verdicts[0].failures
    is_alike = len(marks.verdicts) > 1 and all(each.failures == first for each in marks.verdicts)
    for case, verdict in assignment.results(marks):
        if not verdict.passed:
            yield "every case" if is_alike else shown(case.name), case, verdict
            if is_alike:
                return


def _lesson(assignment: Assignment, marks: Marks, case: Case, verdict: CaseVerdict) -> list[str]:
    command = assignment.teachers_command(marks, case, verdict)
    return _cut(verdict.lesson("" if marks.problem else case.message, command))


def _has_students(results: Sequence[Marks]) -> bool:
    return any(marks.submission.uploads is not None for marks in results)


def _mark(verdict: CaseVerdict) -> str:
    return "ok" if verdict.passed else number(verdict.points) if verdict.points else "FAIL"


def table(assignment: Assignment, results: Sequence[Marks]) -> str:
    lines = []
    for marks in results:
        title = shown(marks.submission.title)
        remarks = (each.partition("\n")[0] for each in assignment.remarks(marks))
        lines += [shown(f"{title}: {each}") for each in (*remarks, *marks.changes_told)]
        for name, case, verdict in _failures(assignment, marks):
            lines += [f"{title}, {name}:"]
            lines += ["  " + line for line in _lesson(assignment, marks, case, verdict)]
    if lines:
        lines.append("")
    names = [shown(case.name) for case in assignment.cases]
    if sum(len(name) + 2 for name in names) > _WIDEST_TABLE:
        lines += [*(f"{at:>3}  {name}" for at, name in enumerate(names, 1)), ""]
        names = [str(at) for at in range(1, len(names) + 1)]
    rows = [["student" if _has_students(results) else "submission", "id", *names, "points"]]
    for marks in results:
        who = marks.submission
        name = who.name if who.uploads is None else who.student
        cells = [
            "-" if marks.problem and who.uploads is not None else _mark(v) for v in marks.verdicts
        ]
        total = f"{number(marks.points)}/{number(assignment.points)}"
        rows.append([shown(name), shown(who.id), *cells, total])
    if not any(marks.submission.id for marks in results):
        rows = [[first, *rest] for first, _id, *rest in rows]
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    lines += ["  ".join(map(_padded, row, widths)).rstrip() for row in rows]
    return "\n".join(lines)


def _padded(text: str, width: int) -> str:
    """A Chinese character takes two columns of a terminal."""
    return text + " " * (width - cell_len(text))


def _cell(text: str) -> str:
    return tables.as_text(shown(text))


def as_csv(assignment: Assignment, results: Sequence[Marks]) -> bytes:
    identity = 3 if _has_students(results) else 1
    names = [_cell(case.name) for case in assignment.cases]
    rows = [[*("submission", "student", "id")[:identity], "points", "out of", *names, "reasons"]]
    for marks in results:
        reasons = [
            f"{name}: {' '.join(_cut(verdict.reasons()))}"
            for name, _, verdict in _failures(assignment, marks)
        ]
        reasons += [*marks.changes_told, *marks.submission.notes]
        points = marks.points, assignment.points, *(each.points for each in marks.verdicts)
        who = marks.submission.identity[:identity]
        rows.append([*map(_cell, who), *map(number, points), _cell(" | ".join(reasons))])
    return tables.written(rows)


def as_junit(assignment: Assignment, results: Sequence[Marks]) -> bytes:
    """Jenkins's junit-10.xsd allows properties on a suite alone, so the points are all there."""

    add, suites = ElementTree.SubElement, []
    for marks in results:
        name = shown(marks.submission.title)
        failures = sum(not each.passed for each in marks.verdicts)
        counts = {"tests": str(len(marks.verdicts)), "failures": str(failures)}
        suite = ElementTree.Element("testsuite", counts, errors="0", skipped="0", name=name)
        suites.append(suite)
        properties = add(suite, "properties")
        points = {"points": marks.points, "out of": assignment.points}
        points |= {f"points: {case.name}": each.points for case, each in assignment.results(marks)}
        for key, value in points.items():
            add(properties, "property", name=shown(key), value=number(value))
        for case, verdict in assignment.results(marks):
            test = add(suite, "testcase", classname=name, name=shown(case.name))
            if lines := _lesson(assignment, marks, case, verdict):
                add(test, "failure", message=lines[0]).text = "\n".join(lines)
            add(test, "system-out").text = f"{number(verdict.points)}/{number(case.points)} points"
    return junit_bytes(suites)


def junit_bytes(suites: Iterable[ElementTree.Element]) -> bytes:
    root = ElementTree.Element("testsuites")
    root.extend(suites)
    for key in "tests", "failures":
        root.set(key, str(sum(int(suite.get(key, 0)) for suite in root)))
    ElementTree.indent(root)
    return bytes(ElementTree.tostring(root, "utf-8", xml_declaration=True))


def json_bytes(document: dict[str, Any]) -> bytes:
    return json.dumps(document, indent=1).encode() + b"\n"


def as_json(assignment: Assignment, results: Sequence[Marks]) -> bytes:
    def result(marks: Marks, case: Case, verdict: CaseVerdict) -> dict[str, Any]:
        failures = [
            {"check": each.check, "text": each.text}
            | ({"file": each.line.file, "line": each.line.number} if each.line else {})
            for each in verdict.failures
        ]
        found = {"name": case.name, "points": verdict.points, "passed": verdict.passed}
        command = assignment.teachers_command(marks, case, verdict)
        lesson = {"input": verdict.given, "hints": verdict.hints, "debug": command}
        return found | {"failures": failures} | (lesson if command else {})

    def student(marks: Marks) -> dict[str, Any]:
        who = marks.submission
        return {
            "submission": who.name, "student": who.student, "id": who.id, "points": marks.points,
            "main": marks.main, "problem": marks.problem, "notes": assignment.remarks(marks),
            "changes": [each._asdict() for each in marks.changes], "comment": marks.comment,
            "cases": [result(marks, *each) for each in assignment.results(marks)],
        }  # fmt: skip

    cases = [{"name": c.name, "points": c.points, "hidden": c.hidden} for c in assignment.cases]
    head = {"format": "realmode-grades", "version": JSON_VERSION, "out_of": assignment.points}
    return json_bytes(head | {"cases": cases, "students": [*map(student, results)]})


def as_gradescope(assignment: Assignment, results: Sequence[Marks]) -> bytes:
    """Students read this, so a hidden case is a number and its points, shown once marks are."""
    (marks,) = results
    tests: list[dict[str, Any]] = []
    for at, (case, verdict) in enumerate(assignment.results(marks), 1):
        test = {"name": f"Hidden case {at}" if case.hidden else shown(case.name)}
        lesson = verdict.lesson(case.message, assignment.students_command(marks, case, verdict))
        test["output"] = "" if case.hidden or marks.problem else "\n".join(_cut(lesson))
        test["status"] = "passed" if verdict.passed else "failed"
        test["visibility"] = "after_published" if case.hidden else "visible"
        tests.append({**test, "score": verdict.points, "max_score": case.points})
    said = marks.problem, *assignment.remarks(marks, True), *marks.changes_told, marks.comment
    output = "\n".join(shown(line) for each in said if each for line in each.split("\n"))
    formats = {"output_format": "text", "test_output_format": "text", "test_name_format": "text"}
    return json_bytes({"score": marks.points, "output": output, **formats, "tests": tests})
