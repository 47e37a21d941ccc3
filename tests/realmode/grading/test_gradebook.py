"""From an export and a worksheet to the files that go back, through the command."""

import csv
import io
import json
import zipfile
from xml.etree import ElementTree

import pytest

from realmode.cli import main
from tests.realmode.grading.courses import ADJUSTMENTS, CANVAS, GERMAN_GROUPS, MOODLE
from tests.realmode.grading.submissions import BAD, GOOD, write

SPEC = """
version = 2
title = "Lab 2"
late_penalty = [10, 25]
[[case]]
name = "seven"
points = 3
expect.output = "7"
[[case]]
name = "the secret"
hidden = true
expect.output = ""
"""
ZOE, LI = "Zoë O'Neil_11_assignsubmission_file/a.asm", "Li Wei_12_assignsubmission_file/a.asm"


@pytest.fixture
def grade(tmp_path, monkeypatch):
    monkeypatch.chdir(write(tmp_path, {"s.toml": SPEC}))
    return lambda words: main(["grade", "s.toml", "--jobs", "1", *words.split()])


def rows_of(path):
    with open(path, encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def pages_in(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


def test_moodle_gets_scaled_marks_comments_and_pages(grade, tmp_path, capsys):
    stranger = "Ed Gee_13_assignsubmission_file/a.asm"  # with the id of Cy Dee
    write(tmp_path / "all", {ZOE: GOOD, LI: GOOD, stranger: GOOD})
    write(tmp_path, {"w.csv": MOODLE, "by_hand.csv": ADJUSTMENTS})
    assert grade("all --worksheet w.csv --adjust by_hand.csv --upload up") == 1

    heading, *rows = rows_of("up/marks.csv")
    assert heading == rows_of("w.csv")[0]
    # Of 4 points: 3 - 0.25; 3 less a quarter, + 0.5; 1.5; and a grade that was there.
    assert [row[4] for row in rows] == ["13.75", "13.75", "7.50", "7.50"]
    assert rows[1][-1] == (
        "<p>2 days late, so 25% off: -0.75</p><p>added by hand: +0.5</p>"
        "<p>Neat, but &lt;b&gt;slow&lt;/b&gt;</p>"
    )
    assert rows[0][8] == "'=1+1\nC:\\ " and rows[3][-1] == "<p>- oral exam</p>"
    pages = pages_in("up/feedback.zip")
    assert {name.split("_")[1]: page.count("<h1>") for name, page in pages.items()} == {
        "11": 1, "12": 1, "13": 1,
    }  # fmt: skip
    assert "Neat, but &lt;b" in pages["Li Wei_12_assignsubmission_file_/feedback.html"]
    assert not any(word in page for page in pages.values() for word in ("secret", "Ed Gee"))
    warnings = capsys.readouterr().err
    assert "no mark goes back: Ed Gee (13)" in warnings and "Di Eff (14): they have a" in warnings


def test_a_groups_mark_goes_to_its_members_and_not_to_who_has_its_id(grade, tmp_path, capsys):
    work = {"Team A_7_assignsubmission_file/a.asm": GOOD, "Team B_8_assignsubmission_file/a": BAD}
    write(tmp_path / "all", work)
    write(tmp_path, {"w.csv": GERMAN_GROUPS.encode("cp1252")})
    assert grade("all --worksheet w.csv --upload up") == 1
    heading, *rows = rows_of("up/marks.csv")
    assert heading[1] == "Vollständiger Name"
    assert [row[4] for row in rows] == ["3,75", "10,13", "3,75", ""]
    pages = pages_in("up/feedback.zip")
    assert [name.partition("_assign")[0] for name in pages] == [
        "Ann Ärger_7",
        "Bo Berg_8",
        "Cy Dorn_9",
    ]
    assert ["group Team B" in page for page in pages.values()] == [True, False, True]
    warnings = capsys.readouterr().err
    assert all(each in warnings for each in ("cp1252", "Di Eck (10): their work"))


def test_canvas_gets_one_column_and_pages_named_for_attachments(grade, tmp_path):
    work = {"leeann_501_9001_a.asm": GOOD, "2_LATE_502_9002_a.asm": GOOD, "moecy_503_9_a.asm": BAD}
    write(tmp_path / "all", work)
    write(tmp_path, {"w.csv": CANVAS})
    assert grade("all --worksheet w.csv --upload all/up") == 1
    assert grade("all --worksheet w.csv --upload all/up --student bli") == 1
    assert (tmp_path / "all/up/marks.csv").read_bytes().startswith(b'"Student","ID",')
    assert [[row[1], *row[5:]] for row in rows_of("all/up/marks.csv")] == [
        ["ID", "Lab 2 (72)"], ["", "50.00"],
        ["501", "37.50"], ["502", "33.75"], ["503", "EX"], ["504", "0.00"],
    ]  # fmt: skip
    pages = pages_in("all/up/feedback.zip")
    assert [*pages] == ["leeann_501_9001_feedback.html", "libo_502_9002_feedback.html"]


def test_regrading_one_leaves_the_others_whole(grade, tmp_path, capsys):
    write(tmp_path, {f"all/{ZOE}": BAD, f"all/{LI}": GOOD, f"late/{ZOE}": GOOD, "w.csv": MOODLE})
    options = (
        "--worksheet w.csv --upload up --feedback pages --csv m.csv --json m.json --junit m.xml"
    )
    assert grade(f"all late {options.replace('m.', 'whole.')}".replace(" up", " whole")) == 1
    index = (tmp_path / "pages/index.html").read_bytes()
    assert grade(f"all {options}") == 1
    assert (tmp_path / "pages/index.html").read_bytes() != index

    write(tmp_path, {f"all/{LI}": BAD})  # which would show, if Li were graded again
    assert grade(f"all late {options} --student 11") == 1
    assert (tmp_path / "pages/index.html").read_bytes() == index
    assert rows_of("m.csv") == rows_of("whole.csv")
    assert rows_of("up/marks.csv") == rows_of("whole/marks.csv")
    assert pages_in("up/feedback.zip") == pages_in("whole/feedback.zip")
    for read, kind in (json.loads, "json"), (ElementTree.canonicalize, "xml"):
        one, whole = ((tmp_path / f"{name}.{kind}").read_text("utf-8") for name in ("m", "whole"))
        assert read(one) == read(whole)

    before = (tmp_path / "m.csv").read_bytes()
    assert grade("all --student 11 --visible --csv m.csv") == 2
    assert grade("all --student 11 --visible --feedback pages") == 2
    assert capsys.readouterr().err.count("is not from grading this class on these cases") == 2
    assert (tmp_path / "m.csv").read_bytes() == before


def test_names_in_a_code_page_find_their_students(grade, tmp_path, capsys):
    def packed(files):
        """`zipfile` would write UTF-8, so the names are put in afterwards."""
        stream = io.BytesIO()
        with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in files.items():
                archive.writestr(name, content)
        return stream.getvalue().replace(b"NAME", "Олег".encode("cp866"))

    work = packed({"NAME/lab.zip": packed({"NAME.asm": GOOD}), "Cy Dee/a.asm": "mov ax,"})
    write(tmp_path, {"all.zip": work, "w.csv": MOODLE.replace("Zoë O'Neil", "Олег").encode()})
    grade("all.zip --worksheet w.csv --upload up")
    assert [row[4] for row in rows_of("up/marks.csv")[1:4]] == ["15.00", "", "0.00"]
    assert "work that we could not run: Cy Dee (13)" in capsys.readouterr().err
    grade("all.zip --encoding cp866 --json m.json")
    assert json.loads((tmp_path / "m.json").read_bytes())["students"][1]["main"].endswith(
        "Олег.asm"
    )


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--upload up", "give --worksheet too"),
        ("--worksheet w.csv --upload up --visible", "whole marks"),
        ("--worksheet marks.csv --upload .", "marks.csv is read by this command"),
        ("--worksheet canvas.csv", "such as Li Wei (12), is on canvas.csv"),
        ("--worksheet canvas.csv --assignment Lab", "one of Lab 1 (71), Lab 2 (72)\n"),
        ("--student Li", "there is no student Li"),
        ("--adjust by_hand.csv", "by_hand.csv:3: there is no student cy@example.org"),
    ],
)
def test_a_mistake_stops_it_before_anything_runs(grade, tmp_path, capsys, words, message):
    tables = {
        "w.csv": MOODLE,
        "marks.csv": MOODLE,
        "canvas.csv": CANVAS,
        "by_hand.csv": ADJUSTMENTS,
    }
    write(tmp_path, {f"all/{LI}": GOOD, **tables})
    assert grade(f"all {words}") == 2
    printed = capsys.readouterr()
    assert message in printed.err and not printed.out
