"""Work in an editor gets the verdicts that `grade` gives it once it is saved."""

from contextlib import ExitStack

import pytest

from realmode.cli import main
from realmode.computer.views import registers_of
from realmode.errors import LoadError
from realmode.grading import own_work
from realmode.grading.own_work import OwnWork


@pytest.fixture
def work(tmp_path):
    """The texts are not on the disk. Lines are separated by |."""

    def work(spec, **texts):
        (tmp_path / "scratch").mkdir()
        (tmp_path / "spec.toml").write_text(spec.replace("|", "\n"))
        unsaved = {tmp_path / f"{k}.asm": v.replace("|", "\n").encode() for k, v in texts.items()}
        return OwnWork(tmp_path / "spec.toml", tmp_path / "scratch", [*unsaved], unsaved)

    return work


def test_the_example_handout_gives_the_marks_of_the_manual(tmp_path):
    main(["grade", "--example", str(tmp_path)])
    main(["grade", str(tmp_path / "largest.toml"), "--handout", str(tmp_path / "out")])
    [source] = (tmp_path / "class/ben").rglob("*.ASM")
    work = OwnWork(tmp_path / "out/largest.toml", tmp_path / "out", [source], {})
    names = own_work.visible_cases(work.handout)
    verdicts = [own_work.judge(work, name).verdict for name in names]
    assert [each.passed for each in verdicts] == [False, True, True]
    assert str(verdicts[0].failures[0].line) == "LAB1.ASM:25: mov ax, [si]"


def test_the_debugger_gets_the_random_input_that_failed(work):
    spec = "[[case]]|name='a'|call='Clear'|set.registers.bx={random=[0,999]}|expect.registers.ax=0"
    work = work(spec, a="org 100h|ret|Clear: xor ax, ax|cmp bx, 500|jb done|inc ax|done: ret")
    result = own_work.judge(work, "a")
    with ExitStack() as resources:
        assert registers_of(own_work.computer_at(work, "a", result.drawn, resources)).bx == 500
    assert [each.name for each in work.scratch.iterdir()] == ["teacher"]


def test_a_sheet_finds_each_question_beside_the_open_one(work, tmp_path):
    spec = "|".join(f"[[case]]|name='{n}'|main='q{n}.asm'|expect.exit_code={n}" for n in (1, 2, 3))
    work = work(spec, q1="org 100h|mov ax, 4C01h|int 21h")
    (tmp_path / "Q2.ASM").write_text("org 100h\nmov ax, 4C02h\nint 21h")
    assert [own_work.judge(work, name).verdict.passed for name in "12"] == [True, True]
    with pytest.raises(LoadError, match=r"q3\.asm is missing"):
        own_work.judge(work, "3")


@pytest.mark.parametrize("name", ["lab", "my año", "new"])
def test_a_teachers_driver_includes_the_unsaved_text(work, tmp_path, name):
    driver = 'org 100h\ncall Seven\nmov ah, 4Ch\nint 21h\n%include "lab.asm"'
    (tmp_path / "driver.asm").write_text(driver)
    if name != "new":
        (tmp_path / f"{name}.asm").write_text("Seven: ret")
    spec = "main='lab.asm'|driver='driver.asm'|[[case]]|name='a'|expect.exit_code=7"
    assert own_work.judge(work(spec, **{name: "Seven: mov al, 7|ret"}), "a").verdict.passed
