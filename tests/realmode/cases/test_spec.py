"""Mistakes in a specification of version 2."""

import copy
import os
import random
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import realmode
from realmode.cases import spec as specs
from realmode.cases import spelling
from realmode.cases.judge import Judge
from realmode.cases.readers import SpecFiles
from realmode.errors import UsageError
from tests.command import ROOT

EXAMPLE = ROOT / "realmode/grading/example"
CALL = 'call = "P"\nexpect.registers.ax = 1\n'


def read(case, top="version = 2"):
    return specs.of(spelling.parsed(f"{top}\n[[case]]\n{case}", ""), SpecFiles(EXAMPLE))


@pytest.mark.parametrize(
    ("case", "message"),
    [
        (CALL + "hiden = true", "case[1].hiden: is not a key here; did you mean hidden?"),
        (CALL + "set.register.ax = 1", "set.register: is not a key here; did you mean registers?"),
        (CALL + "rules.forbidden = []", "did you mean forbid?"),
        (CALL + 'rules.forbid = ["mull"]', "forbid[1]: 'mull' is no instruction or service; did"),
        (CALL + "set.registers.cl = 256", "set.registers.cl: 256 does not fit in CL"),
        (CALL + "set.registers.cl = { random = [0, 256] }", "256 does not fit in CL"),
        (CALL + "set.registers.cl = { random = [9, 1] }", "cl.random: must be the least and"),
        (CALL + 'set.registers.cx = "12h"', "is a number in quotes"),
        (CALL + 'set.registers.cx = { length = "D" }', "there is no buffer 'D'"),
        (CALL + "set.buffers.D.bytes = [300]", "300 does not fit in a byte"),
        (CALL + "expect.buffers.D = [1]", "is not one of set.buffers"),
        (CALL + "expect.exit_code = 0", "is about a whole program"),
        (CALL + "repeat = 5", "repeat: needs a random input"),
        (CALL + 'same = ["ax"]', "same: needs `reference`"),
        ('expect.preserved = ["bx"]', "the case needs `call`"),
        ('expect.output_contains = ""', "every program would pass"),
        ('expect.output = "it’s"', "code page 437 has no '’'"),
        ("expect.cells = [{ row = 1, column = 1 }]", "cells[1]: needs a text or a colour"),
        ('expect.cells = [{ row = 1, column = 1, foreground = "gren" }]', "did you mean green?"),
        ("expect.cells = [{ text = 'a' }]", "expect.cells: is new in version 3, so write version"),
        ("expect.answer = 'yes'", "for text, `answer` must be a pattern"),
        ("expect.answer = [1, 2]", 'needs answer = "last 2 numbers"'),
        ("answer = 'last numbr'\nexpect.answer = 1", 'answer: must be "last number"'),
        (CALL + "answer = 'last number'", "answer: says where to look"),
        ("call = 'int 60'\nexpect.flags.cf = true", "in hexadecimal"),
        ("at = 'Done'\nexpect.exit_code = 0", "at: ends the run before"),
        (CALL + "then = 'solution.asm'", "then: runs whole programs"),
        ("name = “a”", "it has a left double quotation mark"),
        ('files.A.path = "data\\in.txt"', "write / in a path"),
        ('expect.picture = "solution.asm"', "this is not a PNG file"),
    ],
)
def test_a_mistake_is_reported_by_key(case, message):
    with pytest.raises(realmode.UsageError) as error:
        read(case)
    assert message in str(error.value)


def test_the_version_follows_from_the_keys_unless_it_is_stated():
    assert (read('expect.output = ""', "").version, read(CALL, "").version) == (1, 2)
    with pytest.raises(realmode.UsageError, match=r"case\[1\].call: is new in version 2"):
        read(CALL, "version = 1")


WHOLE = """
keys = ["a", { random = [0, 9], count = 2 }]
args = [{ one_of = ["x", 3] }]
files."A/B.TXT" = { bytes = [1] }
call = "Largest"
partial = true
set.buffers.D = { text = { random = "ab", count = [0, 3] }, size = 8 }
set.registers = { si = "D+1", cx = 1, al = "x", es = "Banner" }
set.flags.cf = true
set.variables.Banner = "x"
set.memory."DS:0200" = { words = [1] }
set.stack = [1, "D"]
rules = { forbid = ["int 21h/4C00h"], require = ["loop or rep"], max_instructions = 99 }
expect.preserved = ["bx"]
expect.buffers.D = "a"
expect.memory."Banner+1" = { hex = "00" }
expect.writes_only = ["D", "DS:0-F"]
expect.cells = [{ row = 0, column = 0, width = 2, background = "blue" }]
expect.pixels = [{ x = 0, y = 0, colour = "#000000" }]
expect.output_numbers = [1]
expect.files."A/B.TXT" = false
same = ["ax", "D", "Banner", "output", "files"]
"""
VALUES = [
    *(0, -1, 70_000, 1 << 70, 0.5, float("nan"), True, [], [[]], [1, "a"], {}, {"a": {}}),
    *("", " ", "\0", "€", "(", "D", "ax", "Largest", "..", "FFFF:FFFF", "D+9999999", "a" * 300),
    *({"random": [0, 1]}, {"random": "a", "count": 0}, {"one_of": [[], {}]}, {"length": "D"}),
    *({"path": "."}, {"hex": "0"}, {"size": 0}, {"size": 65535}, {"words": []}),
]


def places(value):
    if isinstance(value, (dict, list)):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from places(value[key])


NEWER = """
main = ["solution.asm", "*.asm"]
keys = [{ random = [0, 9] }]
ending = "key"
ignore = ["case", "spacing"]
base = [16, 10]
answer = 'm *(a|b){1,2}x'
names = { A = ["Ban*"], R = ["*", "dx:ax"], Go = "start" }
set.variables.A = "M"
expect.answer = ["a"]
expect.variables = { R = 5, "*" = "M" }
expect.cells = [{ text = "M\\nA", foreground = ["green", 3] }, { column = 3, blinking = true }]
expect.not = { output_matches = "x", cells = { width = 2, background = 1 } }
same = ["A"]
[[case]]
main = "solution.asm"
call = "Largest"
at = "before exit"
partial = true
set.registers.cx = 1
expect.answer = 1
[[case]]
main = "solution.asm"
call = "int 21h"
expect.flags.cf = true
[[case]]
main = "solution.asm"
then = ["solution.asm"]
expect.output = "a"
"""
VALUES += ["*", "int 0h", "before exit", "last 2 numbers", "a{99999}", "(?<=a*)", "[", "İ"]


@pytest.mark.parametrize(("version", "cases"), [(2, WHOLE), (3, NEWER)], ids=["2", "3"])
def test_any_specification_is_refused_or_gives_a_verdict(version, cases):
    """RANDOM_SPECIFICATIONS asks for a longer run."""
    sound = read(cases, f'version = {version}\nreference = "solution.asm"\nlimit = 0.01').document
    solution = realmode.Solution(EXAMPLE / "solution.asm")
    subject = solution._work.built().subject
    chance, judged = random.Random(2), 0
    for _ in range(int(os.environ.get("RANDOM_SPECIFICATIONS", 50))):
        document = copy.deepcopy(sound)
        holder, key = chance.choice(list(places(document)))
        value = copy.deepcopy(chance.choice(VALUES))
        if isinstance(holder, dict) and isinstance(value, str) and chance.random() < 0.3:
            holder[value] = holder.pop(key)
        else:
            holder[key] = value
        try:
            for case in specs.of(document, SpecFiles(EXAMPLE)).cases:
                judge = Judge(lambda _case: subject)
                once = replace(case, template=type(case.template)(case.given(case.draws[0])))
                judge.learn(once)
                judged += 0 <= judge.verdict(subject, once).points <= 1
        except realmode.UsageError as error:
            assert str(error)
    assert judged > 5


SPEC = """
version = 1
[[case]]
name = "three"
keys = "3"
points = 2
expect = { output = "6", variables = { twice = 6 }, exit_code = 0 }
[[case]]
name = "four"
keys = "4"
points = 0.5
expect.screen_contains = "8"
"""


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "case: there must be at least one"),
        ("version = 4" + SPEC[12:], "version: is 4"),
        (SPEC.replace("points = 2", "point = 2"), "case[1].point: is not a key here; did you mean"),
        (SPEC.replace('"4"', '"{Entre}"'), "case[2].keys: there is no key called 'Entre'"),
        (SPEC.replace("= 0 }", '= "0" }'), "case[1].expect.exit_code: must be a whole number"),
        (SPEC.replace("four", "three"), "case[2].name: case 1 has the same name"),
        (SPEC + 'files."../x" = ""', "case[2].files.../x: is not the name of a file"),
        (SPEC + "expect.registers.al = 256", "case[2].expect.registers.al: 256 does not fit"),
        ("[[case]]\nkeys = 'a'", "case[1].expect: is missing or empty"),
        ("[[case]", "not valid TOML"),
        ("a = " + "[" * 5000, "nested too deeply"),
        pytest.param("#" * (specs.LARGEST_SPEC + 1), "4 MiB at most", id="too large"),
    ],
    ids=lambda value: value[-30:],
)
def test_a_mistake_in_a_file_is_reported_by_key(tmp_path, text, message):
    (tmp_path / "spec.toml").write_text(text)
    with pytest.raises(UsageError) as error:
        specs.read(tmp_path / "spec.toml")
    assert message in str(error.value)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_specification_as_windows_saves_it(tmp_path, encoding):
    (tmp_path / "plain.toml").write_text(SPEC)
    (tmp_path / "saved.toml").write_bytes((SPEC.replace("\n", "\r\n") + "\x1a").encode(encoding))
    assert (
        specs.read(tmp_path / "saved.toml").document == specs.read(tmp_path / "plain.toml").document
    )


TOML_KEYS = st.sampled_from(
    [
        "name",
        "keys",
        "args",
        "points",
        "limit",
        "files",
        "files.a",
        "files.a.path",
        "expect",
        "expect.output",
        "expect.files.a",
        "expect.output_matches",
        "expect.variables.v",
        "expect.registers.ax",
        "expect.exit_code",
    ]
)
TOML_VALUES = st.sampled_from(
    [
        "1",
        "-1",
        "nan",
        "true",
        "[]",
        "[1, 'a']",
        "{}",
        "'('",
        "'{'",
        "'€'",
        '"\\u0000"',
        "1979-05-27",
    ]
)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.dictionaries(TOML_KEYS, TOML_VALUES, max_size=3))
def test_any_specification_is_read_or_refused(tmp_path_factory, fields):
    path = tmp_path_factory.getbasetemp() / "any.toml"
    lines = (f"{key} = {value}\n" for key, value in fields.items())
    path.write_text("[[case]]\n" + "".join(lines), encoding="utf-8")
    try:
        assert specs.read(path).cases[0].checks
    except UsageError as error:
        assert str(error).startswith(str(path))
