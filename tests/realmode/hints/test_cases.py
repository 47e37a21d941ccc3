"""Each file in cases/ is a wrong program and, with FIXED defined, its corrected twin.

A `; hint:` comment stands on the line that must get the hint, with words that it must contain.
`; when: always` promises the hint without --check too. The files in on_purpose/ must get none.
"""

import re
from pathlib import Path

import pytest

from tests.command import write_source
from tests.realmode.hints.runs import run

HERE = Path(__file__).parent
CASES = sorted((HERE / "cases").glob("*.asm"))


def each(paths):
    return pytest.mark.parametrize("path", paths, ids=lambda path: path.stem)


def header(path, name):
    match = re.search(rf"^; {name}: (.*)", path.read_text(), re.MULTILINE)
    return match[1] if match else ""


def assert_hinted(path, hints):
    lines = enumerate(path.read_text().splitlines(), 1)
    [(number, words)] = [
        (n, line.partition("; hint: ")[2]) for n, line in lines if "; hint" in line
    ]
    start = f"{path}:{number}: hint: "
    assert [hint for hint in hints if hint.startswith(start) and words in hint], hints


@each(CASES)
def test_the_mistake_is_explained_under_check(path):
    assert_hinted(path, run(path, header(path, "keys"), check=True).hints)


@each([path for path in CASES if header(path, "when") == "always"])
def test_the_mistake_is_explained_unasked(path):
    assert_hinted(path, run(path, header(path, "keys")).hints)


@each(CASES)
def test_the_corrected_twin_ends_without_a_hint(path):
    result = run(path, header(path, "keys"), check=True, fixed=True)
    assert (result.stop.reason, result.hints) == ("exit", [])


@each(CASES)
def test_hints_leave_the_run_as_it_was(path):
    keys = header(path, "keys")
    plain = run(path, keys, hints=False)
    for result in run(path, keys), run(path, keys, check=True):
        assert (result.stop, result.state) == (plain.stop, plain.state)


@each(sorted((HERE / "on_purpose").glob("*.asm")))
@pytest.mark.parametrize("check", [False, True])
def test_an_old_trick_gets_no_hint(path, check):
    result = run(path, header(path, "keys"), check=check)
    assert (result.stop.reason, result.hints) == (header(path, "ends") or "exit", [])


def test_what_follows_from_a_mistake_gets_no_hint_of_its_own(tmp_path):
    code = "mov ax, 25 / mov bx, 2 / xor dx, dx / digit: div bx / push dx / cmp ax, 0 / jne digit"
    [hint] = run(write_source(tmp_path / "p.asm", code), check=True).hints
    assert "the remainder of `div bx`" in hint
