"""Our strict builds against what MASM 5.10 with LINK, JWasm and NASM made of the same programs.

Each line of reference/*.tsv has a probe, the tool's answer and, if ours differs, the reason, which
reference/reasons.py explains. reference/compare.py writes them.
"""

import pytest

pytest.importorskip("iced_x86", reason="iced-x86 has no wheel for this host")

from tests.asm.reference import reasons
from tests.asm.reference.answers import PROBES, matches, ours, stored_in


@pytest.mark.parametrize("tool", PROBES)
def test_we_differ_only_where_a_reason_is_given(tool):
    lines = stored_in(tool).read_text("ascii").splitlines()
    rows = [(*line.split("\t"), "", "")[:3] for line in lines]
    assert len(rows) > 200
    differing = {probe for probe, real, _ in rows if not matches(probe, real, ours(tool, probe))}
    assert differing == {probe for probe, _, reason in rows if reason in reasons.REASONS}


def test_every_reason_is_explained():
    assert reasons.REASONS - {*reasons.__doc__.splitlines()} == set()
