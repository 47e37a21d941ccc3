"""Pages for the students, and for the teacher. Each stands alone, and runs nothing."""

from __future__ import annotations

import html
import re
from base64 import b64encode
from collections import Counter
from collections.abc import Collection, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import jinja2
from markupsafe import Markup

from realmode.grading import likeness, regrading, source_texts
from realmode.grading.marks import Assignment, Marks, number
from realmode.grading.names import on_disk, shown
from realmode.grading.roster import Submission
from realmode.grading.summaries import Summary

INDEX = "index.html"
TEACHERS_FOLDER = "teacher"
RECORD = f"{TEACHERS_FOLDER}/class.json"

_COMMONEST = 10
_LONGEST_NAME = 50
_LONGEST_LINE = 1000
_MOST_PAIRS = 50
_MOST_LINES_OF_A_PAIR = 300


class _CommonFailure(NamedTuple):
    case: str
    check: str
    example: str
    students: list[Summary]


class _AlikePair(NamedTuple):
    first: Summary
    second: Summary
    percent: int
    shared: int
    excerpts: list[tuple[likeness.Excerpt, likeness.Excerpt]]
    is_cut: bool


def _without_controls(value: object) -> object:
    """Escaping leaves control characters in. A macro's result is HTML already."""
    is_text = type(value) is str and not value.isprintable()
    return "\n".join(map(shown, str(value).expandtabs().split("\n"))) if is_text else value


def _standing(points: float, most: float, passed: bool) -> str:
    return "pass" if passed else "part" if 0 < points < most else "fail"


@lru_cache(1024)
def _heading(name: str, points: float, most: float, passed: bool) -> Markup:
    """Of a case. A class has few that differ."""
    template = _TEMPLATES.get_template("heading.html")
    return Markup(template.render(name=name, points=points, most=most, passed=passed))


def _listing(lines: Sequence[str], first: int = 1, marked: Collection[int] = ()) -> Markup:
    """A template's loop would take several times as long over a class's sources."""
    rows = []
    for at, line in enumerate(lines, first):
        tag = "mark" if at in marked else "span"
        text = html.escape(shown(line[:_LONGEST_LINE].expandtabs()), quote=False)
        rows.append(f"<{tag}><i>{at}</i>{text}</{tag}>")
    return Markup(f'<pre class="source">{"".join(rows)}</pre>')


_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("realmode.grading"),
    autoescape=True,
    auto_reload=False,
    finalize=_without_controls,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)
_TEMPLATES.filters.update(
    number=number, listing=_listing, base64=lambda png: b64encode(png).decode()
)
_TEMPLATES.globals.update(standing=_standing, heading=_heading, teachers_folder=TEACHERS_FOLDER)


def page_names(submissions: Sequence[Submission], earlier: Sequence[Summary] = ()) -> list[str]:
    """Gives each student a name of their own, also on a disk that ignores letter case.

    Who has an `earlier` page keeps its name.
    """
    taken, names = Counter(["index", *(Path(each.page).stem.casefold() for each in earlier)]), []
    places = regrading.places([each.identity for each in submissions], [e.who for e in earlier])
    for each, place in zip(submissions, places, strict=True):
        if place is not None:
            names.append(Path(earlier[place].page).name)
            continue
        words = re.sub(r"[^\w-]+", "_", each.student)[:_LONGEST_NAME].strip("_-"), each.id[:20]
        stem = name = on_disk("_".join(filter(None, words)))
        while taken[name.casefold()]:
            taken[stem.casefold()] += 1
            name = f"{stem}-{taken[stem.casefold()]}"
        taken[name.casefold()] += 1
        names.append(f"{name}.html")
    return names


def students_page(assignment: Assignment, marks: Marks) -> bytes:
    """Of the hidden cases, the page has the sum of the points and nothing else."""
    total = None
    if hidden := [(case, verdict) for case, verdict in assignment.results(marks) if case.hidden]:
        total = (
            sum(verdict.points for _, verdict in hidden),
            sum(case.points for case, _ in hidden),
            all(verdict.passed for _, verdict in hidden),
        )
    return _page("student.html", assignment, marks, hidden=total, for_teacher=False)


def teachers_page(assignment: Assignment, marks: Marks, students_page: str) -> bytes:
    """It has every case, and the whole source with the lines at fault marked."""
    at_fault: dict[str, set[int]] = {}
    for line in (each.line for verdict in marks.verdicts for each in verdict.failures if each.line):
        path = Path(line.file)
        file = path.as_posix() if path.as_posix() in marks.sources else path.name
        at_fault.setdefault(file, set()).add(line.number)
    return _page(
        "teacher.html", assignment, marks,
        hidden=None, for_teacher=True, at_fault=at_fault, students_page=students_page,
    )  # fmt: skip


def _page(template: str, assignment: Assignment, marks: Marks, **more: object) -> bytes:
    who = marks.submission
    page = _TEMPLATES.get_template(template).render(
        more,
        title=who.student if who.uploads is None else who.title,
        file=", ".join(Path(each).name for each in marks.main.split(", ")),
        assignment=assignment,
        marks=marks,
    )
    return page.encode()


def index_page(assignment: Assignment, rows: Sequence[Summary]) -> bytes:
    works = [*{row.who[0]: row for row in reversed(rows)}.values()][::-1]  # one of each group
    handout = {
        name: source_texts.lines_of(data) for name, data in assignment.spec.files.read.items()
    }
    comparison = likeness.Comparison([row.sources for row in works], handout)
    pairs = comparison.pairs()
    page = _TEMPLATES.get_template("index.html").render(
        title=assignment.spec.title or assignment.path.stem,
        assignment=assignment,
        rows=rows,
        mean=round(sum(row.points for row in rows) / len(rows), 2),
        with_full_marks=sum(round(row.points - assignment.points, 6) == 0 for row in rows),
        commonest=_commonest(assignment, rows),
        alike=[_alike(comparison, each, works) for each in pairs[:_MOST_PAIRS]],
        alike_count=len(pairs),
    )
    return page.encode()


def _alike(
    comparison: likeness.Comparison, pair: likeness.Pair, works: Sequence[Summary]
) -> _AlikePair:
    excerpts, room = [], _MOST_LINES_OF_A_PAIR
    for one, other in comparison.side_by_side(pair):
        excerpts.append(
            (one._replace(lines=one.lines[:room]), other._replace(lines=other.lines[:room]))
        )
        if (room := room - max(len(one.lines), len(other.lines))) <= 0:
            break
    first, second = works[pair.first], works[pair.second]
    return _AlikePair(first, second, int(100 * pair.share), pair.shared, excerpts, room <= 0)


def _commonest(assignment: Assignment, rows: Sequence[Summary]) -> list[_CommonFailure]:
    groups: dict[tuple[str, str], list[tuple[Summary, str]]] = {}
    for row in (each for each in rows if each.has_work):
        results = zip(assignment.cases, row.cases, strict=True)
        failed = [(case.name, result) for case, result in results if result.reasons]
        for case, result in [("every case", failed[0][1])] if row.problem else failed:
            groups.setdefault((case, result.check), []).append((row, result.reasons[0]))
    found = []
    for (case, check), group in groups.items():
        example = Counter(text for _, text in group).most_common(1)[0][0]
        found.append(_CommonFailure(case, check, example, [row for row, _ in group]))
    return sorted(found, key=lambda each: -len(each.students))[:_COMMONEST]
