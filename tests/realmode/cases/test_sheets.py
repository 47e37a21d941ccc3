"""A sheet of several questions."""

import json

import pytest

import realmode
from realmode.cli import main
from tests.realmode.grading.submissions import program, write

SHEET = """
version = 3
reference = "reference"
[[case]]
main = "q1.asm"
same = ["output"]
[[case]]
main = ["q2.asm", "task*2.asm"]
points = 2
same = ["output"]
"""
ONE, TWO = (program(f"mov al, '{digit}' / int 29h") for digit in "12")


@pytest.fixture
def sheet(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return write(tmp_path, {"sheet.toml": SHEET, "reference/q1.asm": ONE, "reference/q2.asm": TWO})


def students(*paths):
    main(["grade", "sheet.toml", *paths, "--json", "marks.json", "--jobs", "1"])
    with open("marks.json") as file:
        return {each["student"]: each for each in json.load(file)["students"]}


def test_each_question_has_its_own_file_and_no_other(sheet):
    handed_in = {
        "both/Q1.ASM": ONE, "both/work/Task_2.asm": TWO,
        "first/q1.asm": ONE,
        "misnamed/q1.asm": TWO, "misnamed/other.asm": TWO,
        "broken/q1.asm": "mov ax,", "broken/q2.asm": TWO,
    }  # fmt: skip
    write(sheet / "class", handed_in)
    found = students("class")
    points = {name: each["points"] for name, each in found.items()}
    assert points == {"both": 3, "first": 1, "misnamed": 0, "broken": 2}
    assert found["first"]["cases"][1]["failures"][0]["text"] == "q2.asm or task*2.asm is missing"
    assert "the work has other.asm" in found["misnamed"]["cases"][1]["failures"][0]["text"]


def test_a_folder_of_answers_is_one_student(sheet):
    assert [each["points"] for each in students("reference").values()] == [3]


def test_python_takes_a_sheet_or_its_keys(sheet):
    write(sheet, {"mine/q1.asm": ONE, "mine/q2.asm": ONE})
    with realmode.Solution("mine", spec="sheet.toml") as mine:
        assert [mine.judge(name).passed for name in mine.cases] == [True, False]
    with realmode.Solution("mine", version=3, reference="reference") as mine:
        mine.check(main="q1.asm", same=["output"])
        with pytest.raises(realmode.CheckFailed, match=r"q3\.asm is missing"):
            mine.check(main="q3.asm", expect={"output": "3"})


def test_a_page_has_each_excerpt_once(sheet):
    case = '[[case]]\nexpect = { output = "1", answer = 1, output_contains = ["a", "b"] }\n'
    write(sheet, {"sheet.toml": case * 2, "mine.asm": TWO})
    main(["grade", "sheet.toml", "mine.asm", "--feedback", "pages", "--jobs", "1"])
    page = (sheet / "pages/mine.html").read_text("utf-8")
    assert (page.count("<mark>"), page.count("as above"), page.count(">Yours<")) == (1, 3, 4)
