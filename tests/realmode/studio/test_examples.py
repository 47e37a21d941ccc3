import pytest

import realmode
from realmode.computer.building import BuildOptions
from realmode.language.problems import check
from tests.command import ROOT

SAMPLES = sorted((ROOT / "realmode/studio").glob("*/*.asm"))


@pytest.mark.parametrize("path", SAMPLES, ids=lambda path: path.stem)
def test_each_sample_runs_to_its_end(path):
    shown = {"keys": "AB", "decimal": "2024", "reverse": "ba", "timer": "." * 36, "emu8086": "1234"}
    pc = realmode.load(path)
    pc.type("ab{Enter}")
    assert pc.run() == 0
    assert shown.get(path.stem.partition("-")[2], "") in pc.output


@pytest.mark.parametrize("path", SAMPLES, ids=lambda path: path.stem)
def test_each_sample_is_taken_by_the_assemblers_that_it_is_written_for(path):
    is_textbook = ".model" in path.read_text(encoding="ascii")
    for dialect in ("masm5", "masm6", "tasm") if is_textbook else (None,):
        checked = check(path, BuildOptions(dialect, strict=True))
        assert (dialect, checked.problems) == (dialect, ())
