"""Worksheets and tables of adjustments, however they were saved."""

import csv
import io
import os
import random
import re
from contextlib import suppress
from pathlib import Path
from zipfile import ZipFile

import openpyxl
import pytest

from realmode.errors import UsageError
from realmode.grading import adjustments, enrolment, gradebook, tables, worksheets
from realmode.grading.adjustments import Adjustment
from realmode.grading.roster import Submission
from tests.realmode.grading.courses import ADJUSTMENTS, CANVAS, GERMAN_GROUPS, MOODLE

CLASS = [
    Submission("a", "Zoë O'Neil", "11", Path(), [], system="Moodle"),
    Submission("b", "Li Wei", "12", Path(), [], system="Moodle"),
    Submission("c", "Cy Dee", "1300", Path(), [], aliases=["cy@example.org"]),
    Submission("d", "Cy Dee", "501", Path(), [], system="Canvas"),
]


def saved_again(text, delimiter, encoding, decimal_mark=".", above="", below=""):
    stream = io.StringIO()
    for row in csv.reader(io.StringIO(text)):
        numbers = [c.replace(".", decimal_mark) if tables.number_in(c) else c for c in row]
        csv.writer(stream, delimiter=delimiter).writerow([*numbers, ""])
    return (above + stream.getvalue() + below).encode(encoding)


SAVINGS = {
    "Excel in Germany": (";", "cp1252", ","),
    "CSV UTF-8": (",", "utf-8-sig"),
    "Unicode text": ("\t", "utf-16"),
    "with a title": (";", "utf-8", ".", "sep=;\r\nLab 2, marks;;\r\n\r\n", ";;\r\n\x1a"),
}


def facts_of(path, content):
    path.write_bytes(content)
    sheet = worksheets.read(path, title="Lab 2")
    students = [(e.id, e.name, e.days_late, e.has_handed_in, e.is_exempt) for e in sheet.entries]
    return sheet.maximum, sheet.grade_column, sheet.comment_column, sheet.decimal_mark, students


@pytest.mark.parametrize("saving", SAVINGS)
def test_a_spreadsheet_changes_nothing(tmp_path, saving):
    path = tmp_path / "t.csv"
    for text in MOODLE, GERMAN_GROUPS, CANVAS:
        assert facts_of(path, saved_again(text, *SAVINGS[saving])) == facts_of(path, text.encode())
    with_a_total = saved_again(CANVAS + "Mean,,,,,8.50", *SAVINGS[saving])
    assert facts_of(path, with_a_total) == facts_of(path, CANVAS.encode())
    path.write_bytes(saved_again(ADJUSTMENTS, *SAVINGS[saving]))
    assert adjustments.read(tables.read(path), CLASS, 4)[0] == {
        0: Adjustment(add=-0.25),
        1: Adjustment(add=0.5, comments=["Neat, but <b>slow</b>"]),
        2: Adjustment(points=1.5, comments=["Handed in on paper"]),
    }


def workbook(text, edit=lambda sheet: sheet):
    """`edit` is given the XML of its sheet."""
    book, saved, edited = openpyxl.Workbook(), io.BytesIO(), io.BytesIO()
    for row in csv.reader(io.StringIO(text)):
        book.active.append([tables.number_in(cell) or cell or None for cell in row])
    book.save(saved)
    with ZipFile(saved) as old, ZipFile(edited, "w") as new:
        for name in old.namelist():
            new.writestr(name, edit(old.read(name)) if "sheet1" in name else old.read(name))
    return edited.getvalue()


def test_a_workbook_is_read_as_its_text_is(tmp_path):
    for text in MOODLE, CANVAS:
        path = tmp_path / "t.xlsx"
        assert facts_of(path, workbook(text)) == facts_of(path, text.encode())


@pytest.mark.parametrize(
    "rows", [b'<row r="999999999"/>', b'<row><c r="XFD1" s="0"/></row>' * 5000], ids=["low", "wide"]
)
def test_a_small_workbook_with_a_huge_sheet_is_refused(tmp_path, rows):
    content = workbook(CANVAS, lambda sheet: sheet.replace(b"</sheetData>", rows + b"</sheetData>"))
    (tmp_path / "t.xlsx").write_bytes(content)
    with pytest.raises(UsageError, match="too many rows and columns"):
        tables.read(tmp_path / "t.xlsx")


def test_a_damaged_workbook_is_read_or_refused(tmp_path):
    chance, path, rounds = random.Random(25), tmp_path / "t.xlsx", 0

    def damaged(sheet):
        words = re.findall(rb"\w+|\W", sheet)
        place = chance.choice([at for at, word in enumerate(words) if word.isalnum()])
        words[place] = chance.choice(
            [*words, *[b"1e999", b"-1", b"ZZZ9", b"9" * 12, b"d", b"e"] * 99]
        )
        return b"".join(words)

    for _ in range(int(os.environ.get("RANDOM_TABLES", 300)) // 10):
        path.write_bytes(workbook(chance.choice([MOODLE, CANVAS]), damaged))
        with suppress(UsageError):
            rounds += bool(worksheets.read(path, title="Lab 2").entries)
    assert rounds


@pytest.mark.parametrize(
    ("status", "days"),
    [
        ("Submitted for grading - 5 mins 3 secs late - Graded", 1),
        ("Submitted for grading - 2 days late", 2),
        ("Submitted for grading - Extension granted until: Monday, 4 May 2026, 9:00 AM", 0),
        ("Enviado para calificar - 3 días 1 hora después", 4),
        ("Zur Bewertung abgegeben - 2 Tage später", 2),
        ("Ответы для оценки - 3 час. 5 мин. опоздание", 1),
        ("評定のため提出済み - 1 日 2 時間遅く提出", 2),
        ("Lähetetty - Lisäaika: maanantaina 4. toukokuuta 2026, 09.00", 0),
        ("Submitted for grading - 1 year 2 days late", None),
    ],
)
def test_the_status_tells_who_is_late(tmp_path, status, days):
    text = MOODLE.replace("Submitted for grading - 1 day 2 hours late", status)
    assert facts_of(tmp_path / "t.csv", text.encode())[-1][1][2] == days


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (MOODLE.replace("20.00", '"Fail\nPass"'), "graded on a scale"),
        (MOODLE.replace("Participant 12", "Participant 11"), "t.csv:4: line 2 has id 11 too"),
        (CANVAS.replace("502", "5.02E+16"), "t.csv:5: Li, Bo has no ID"),
        (CANVAS.replace("50.00", "50 pts"), "t.csv:3: the points possible are '50 pts'"),
        (MOODLE.replace("7.50,20.00", "7.50,25"), "t.csv:6: Maximum Grade is '25', and 20 for"),
        (ADJUSTMENTS, "neither Moodle's"),
        ("PK\3\4", "is a workbook"),
    ],
    ids=lambda each: each[:20],
)
def test_a_worksheet_that_cannot_be_trusted_is_refused(tmp_path, content, message):
    with pytest.raises(UsageError, match=message):
        facts_of(tmp_path / "t.csv", content.encode())


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (",Cy Dee,1", "2 students are called Cy Dee: give one of 1300, 501"),
        (",Li Wie,1", "did you mean Li Wei"),
        ("11,Li Wei,1", "11 is not the id of Li Wei"),
        ("12,,85", "points must be a number from 0 to 4"),
        ("12,,+1", "use add"),
        ("12,,1,5", "is a comma outside quotes"),
        ('"1,300",,1\n1300.0,,2', "t.csv:3: an earlier row"),
    ],
)
def test_an_adjustment_that_is_unclear_is_refused(tmp_path, rows, message):
    (tmp_path / "t.csv").write_text(f"ID,Name,Points\n{rows}")
    with pytest.raises(UsageError, match=message):
        adjustments.read(tables.read(tmp_path / "t.csv"), CLASS, 4)


def test_a_damaged_table_is_read_or_refused(tmp_path):
    """RANDOM_TABLES asks for a longer run."""
    chance, path = random.Random(23), tmp_path / "t.csv"
    pieces = [
        b"",
        b",",
        b";",
        b'"',
        b"\n",
        b"\r",
        b"\t",
        b"\0",
        b"\xff",
        b"9" * 5000,
        b"-",
        b" (1)",
    ]
    for _ in range(int(os.environ.get("RANDOM_TABLES", 300))):
        content = bytearray(chance.choice([MOODLE, GERMAN_GROUPS, CANVAS, ADJUSTMENTS]).encode())
        for _ in range(chance.randint(1, 5)):
            at = chance.randrange(len(content) + 1)
            content[at : at + chance.choice([0, 1, 8, 90])] = chance.choice(pieces)
        path.write_bytes(content)
        with suppress(UsageError):
            adjustments.read(tables.read(path), CLASS, 4)
        with suppress(UsageError):
            sheet = worksheets.read(path, title="Lab 2")
            rows = tables.parsed(gradebook.filled_in(sheet, {}, 4, {}))
            assert len({len(row) for row in rows}) == 1
            students = enrolment.enrol(sheet, CLASS).submissions
            assert [each.id for each in students[: len(sheet.entries)]] == [
                each.id for each in sheet.entries
            ]
