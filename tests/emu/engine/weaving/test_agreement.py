"""Woven code against plain counting. This file also runs on Windows and on ARM, so it is quick."""

import os

import pytest

from emu.engine.weaving import selftest, trust
from tests.emu.engine.weaving.random_programs import difference


def test_this_build_passes_the_self_test():
    assert selftest.passes()


@pytest.mark.skipif("REALMODE_CHECKED_HOST" not in os.environ, reason="not under .ci/run")
def test_this_build_is_listed_as_tested():
    assert trust.fingerprint() in trust.TESTED_BUILDS


RARE_KINDS = 216737, 525640, 555483, 559571, 576123, 578126, 800671, 1019488, 1108698


@pytest.mark.parametrize("seed", [*range(26), *RARE_KINDS])
def test_random_programs(seed):
    assert difference(seed) is None
