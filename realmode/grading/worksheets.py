"""Reads Moodle's grading worksheet and Canvas's gradebook: who is in the class, and where marks go.

Moodle's headings follow the teacher's language, so its columns are known by their order, which is
that of mod/assign/gradingtable.php, and by what they hold. Canvas's are always English.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

from realmode.errors import UsageError
from realmode.grading import names, tables
from realmode.grading.exports import System
from realmode.grading.tables import Row, Table

_PARTICIPANT = re.compile(r"(\D+)(\d+)")
_DATE = re.compile(r"-?|(?=.*(?:\d:\d\d|\d{4})).{,80}")  # or the dash that stands for none
_STATUS_HEADINGS = (
    "status", "estado", "estat", "statut", "stato", "stav", "stan", "durum", "tila", "állapot",
    "статус", "κατάσταση", "trạng thái", "状态", "狀態", "ステータス", "상태", "الحالة", "وضعیت",
)  # fmt: skip
# How the units of Moodle's format_time begin, in the languages of those headings.
_DAYS = re.compile(
    r"day|d[ií]a|die|jour|giorn|tag|dag|d[eai]n|dn|dzie|zi|hari|gün|päiv|nap|ngày"
    r"|д[еан]|ημέρ|μέρ|天|日|일|يوم|أيام|روز"
)
_SHORTER_UNITS = re.compile(
    r"hour|h[oe]u?r|or[aeă]|stund|uur|uren|tim|hod|godz|sa[at]|jam|tunt|óra|giờ|min|menit|perc|phút"
    r"|da?k|s[en]|mp|giây|ч|год|мин|хв|сек|ώρ|λεπ|δευ|小[时時]|時間|分|秒|시간|분|초|ساع|دق|ثان"
)
_ASSIGNMENT = re.compile(r"(.*) \((\d+)\)", re.S)
_MOST_ROWS_ABOVE = 20
_TOTAL = re.compile(r"(Current|Final|Override) (Score|Points|Grade)$")
_NOT_GRADED_ON_CANVAS = ("EX", "N/A")  # excused, and not assigned


class Entry(NamedTuple):
    """A student on the worksheet."""

    row: Row
    id: str
    name: str  # empty if marking is anonymous
    details: list[str]  # such as an email address and a group
    grade: str = ""
    is_exempt: bool = False
    has_handed_in: bool = False  # if the worksheet says so
    days_late: int | None = 0  # None if it is late, and we do not know by how much


class Worksheet(NamedTuple):
    table: Table
    system: System
    heading: list[list[str]]  # the rows above the students
    entries: list[Entry]
    columns: list[int]  # those that are uploaded
    grade_column: int
    maximum: float | None  # None if it does not say
    comment_column: int | None = None
    decimal_mark: str = "."
    tells_lateness: bool = True


def read(
    path: Path, encoding: str | None = None, assignment: str | None = None, title: str = ""
) -> Worksheet:
    """`assignment`, or else the specification's `title`, chooses among Canvas's columns."""
    table = tables.read(path, encoding)
    for at, row in enumerate(table.rows):
        labels = [cell.casefold() for cell in row.cells]
        if {"id", "section"} <= {*labels} and {"student", "lastname"} & {*labels}:
            return _checked(_of_canvas(table, row, table.rows[at + 1 :], assignment, title))
    if found := _participants(table):
        return _checked(_of_moodle(table, *found))
    raise UsageError(
        f"{path} is neither Moodle's grading worksheet, whose rows start as with Participant 12, "
        "nor Canvas's gradebook, whose headings are Student, ID and Section"
    )


def _checked(worksheet: Worksheet) -> Worksheet:
    first: dict[str, Entry] = {}
    for entry in worksheet.entries:
        if (other := first.setdefault(entry.id, entry)) is not entry:
            raise worksheet.table.mistake(entry.row, f"line {other.row.line} has id {entry.id} too")
    return worksheet


def _participants(table: Table) -> tuple[Row, list[Row], int] | None:
    """The heading, the students' rows, and the column of their identifiers."""
    for at, row in enumerate(table.rows[1:_MOST_ROWS_ABOVE], 1):
        heading = max(table.rows[:at], key=lambda each: len({*each.cells}))
        columns = [n for n, cell in enumerate(row.cells) if _PARTICIPANT.fullmatch(cell)]
        if columns and sum(map(bool, heading.cells)) > 3:
            rows = [each for each in table.rows[at:] if each.cells != heading.cells]
            return heading, [each for each in rows if _is_a_students(each, columns[0])], columns[0]
    return None


def _is_a_students(row: Row, identifier: int) -> bool:
    """A teacher may have added a remark or a row of totals, which has no status and no dates."""
    words = [cell for cell in row.cells if cell and tables.number_in(cell) is None]
    return len(words) > 2 or bool(_PARTICIPANT.fullmatch(row.cells[identifier]) and words[1:])


def _of_moodle(table: Table, heading: Row, rows: list[Row], first: int) -> Worksheet:
    if odd := next((row for row in rows if not _PARTICIPANT.fullmatch(row.cells[first])), None):
        raise table.mistake(odd, f"{odd.cells[first]!r} is not like Participant 12")
    labels = [cell.casefold() for cell in heading.cells]
    cells = [[row.cells[at] for row in rows] for at in range(len(labels))]
    grade, maximum = _grade_columns(table, heading, rows, first)
    dates = [at for at in range(maximum + 1, len(labels)) if _are_dates(cells[at])]
    handed_in = dates[0] if len(dates) > 1 else None
    comment = dates[-1] + 1 if dates and any(labels[dates[-1] + 1 : dates[-1] + 2]) else None
    comment = labels.index("feedback comments") if "feedback comments" in labels else comment
    status = next((at for at, label in enumerate(labels) if label in _STATUS_HEADINGS), None)
    name = labels.index("full name") if "full name" in labels else first + 1
    entries = []
    for row in rows:
        has_handed_in = handed_in is not None and len(row.cells[handed_in]) > 1
        entries.append(
            Entry(
                row,
                id=_PARTICIPANT.sub(r"\2", row.cells[first]),
                name="" if name in (status, grade) else row.cells[name],
                details=[cell for at, cell in enumerate(row.cells[:grade]) if at != status],
                grade=row.cells[grade],
                has_handed_in=has_handed_in,
                days_late=0 if status is None else _days_late(row.cells[status]),
            )
        )
    # Moodle takes a point in every language. A comma under English headings is a spreadsheet's.
    has_comma = "," in cells[maximum][0] and "maximum grade" not in labels
    return Worksheet(
        table, "Moodle", [heading.cells], entries, [at for at, each in enumerate(labels) if each],
        grade, tables.number_in(cells[maximum][0]), comment, "," if has_comma else ".",
        tells_lateness=status is not None,
    )  # fmt: skip


def _grade_columns(table: Table, heading: Row, rows: list[Row], first: int) -> tuple[int, int]:
    """The maximum is the same number for everybody, and stands right after the grade."""
    labels = [cell.casefold() for cell in heading.cells]
    if {"grade", "maximum grade"} <= {*labels}:
        grade, maximum = labels.index("grade"), labels.index("maximum grade")
    else:
        after = range(first + 2, len(labels))
        numeric = [at for at in after if 2 * _usual_number(rows, at)[1] > len(rows)]
        grade, maximum = (numeric[-1] - 1, numeric[-1]) if numeric else (first, first)
    usual, _ = _usual_number(rows, maximum)
    if not usual:
        raise table.mistake(
            heading, "no maximum follows a column of grades: is it graded on a scale?"
        )
    for row in rows:
        if tables.number_in(row.cells[maximum]) != usual:
            text = f"{heading.cells[maximum]} is {row.cells[maximum]!r}, and {usual:g} for others"
            raise table.mistake(row, text)
        if row.cells[grade] and tables.number_in(row.cells[grade]) is None:
            raise table.mistake(
                row, f"{heading.cells[grade]} is {row.cells[grade]!r}, and no number"
            )
    return grade, maximum


def _usual_number(rows: list[Row], column: int) -> tuple[float, int]:
    """The commonest that is above 0, and how many rows have it."""
    numbers = (tables.number_in(row.cells[column]) or 0 for row in rows)
    return (*Counter(each for each in numbers if each > 0).most_common(1), (0, 0))[0]


def _are_dates(column: Sequence[str]) -> bool:
    return any(column) and all(map(_DATE.fullmatch, column))


def _days_late(status: str) -> int | None:
    """From "Submitted for grading - 1 day 2 hours late". A day that has begun counts."""
    for remark in re.split(r"\s[-–—]\s", normalize("NFC", status).casefold())[1:]:
        amounts = re.findall(r"(\d+)\s*([^\W\d]*)", remark)
        # The other remarks with numbers are an extension's date, and how long nothing has come.
        if amounts and not re.search(r"\d:\d\d|\d{4}|overdue", remark):
            number, unit = amounts[0]
            if _DAYS.match(unit):
                return int(number) + (len(amounts) > 1)
            return 1 if _SHORTER_UNITS.match(unit) else None
    return 0


def _of_canvas(
    table: Table, heading: Row, rows: list[Row], assignment: str | None, title: str
) -> Worksheet:
    """Only one assignment's column is uploaded, since the others may have changed on Canvas."""
    labels = [cell.casefold() for cell in heading.cells]
    id_column, section = labels.index("id"), labels.index("section")
    named = [at for at, label in enumerate(labels) if label in ("student", "lastname", "firstname")]
    grade = _assignment_column(table, heading, assignment, title)
    above, entries, maximum = [heading.cells], [], None
    for row in rows:
        cells = [*row.cells]
        cells[id_column] = tables.id_in(cells[id_column])
        if names.words(cells[named[0]]) == ["points", "possible"]:
            if (maximum := tables.number_in(cells[grade])) is None and cells[grade]:
                raise table.mistake(row, f"the points possible are {cells[grade]!r}, and no number")
            cells[grade] = cells[grade].replace(",", ".")
            above.append(cells)
        elif cells[id_column].isdecimal():
            name = ", ".join(cells[at] for at in named)
            is_exempt = cells[grade].upper() in _NOT_GRADED_ON_CANVAS
            details, row = cells[id_column + 1 : section], Row(row.line, cells)
            entries.append(Entry(row, cells[id_column], name, details, cells[grade], is_exempt))
        elif (cells[id_column] or cells[section]) and row.cells != heading.cells:  # not a total
            raise table.mistake(row, f"{cells[named[0]]} has no ID, but {cells[id_column]!r}")
    columns = [*named, *range(id_column, max(id_column, section)), section, grade]
    return Worksheet(table, "Canvas", above, entries, columns, grade, maximum or None)


def _assignment_column(table: Table, heading: Row, assignment: str | None, title: str) -> int:
    matches = {at: _ASSIGNMENT.fullmatch(cell) for at, cell in enumerate(heading.cells)}
    # A total for a grading period, as in "Final Score (2026)", looks like an assignment.
    columns = {at: m for at, m in matches.items() if m and not _TOTAL.search(m[1])}
    wanted = names.words(assignment or title)
    found = [at for at, m in columns.items() if wanted in map(names.words, (m[0], m[1], m[2]))]
    found = found or ([] if assignment else [*columns])
    if len(found) == 1:
        return found[0]
    if not columns:
        raise table.mistake(heading, "no heading names an assignment, as in Lab 1 (4711)")
    listed = ", ".join(match[0] for match in columns.values())
    raise table.mistake(heading, f"give --assignment with the title or number of one of {listed}")
