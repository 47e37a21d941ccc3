"""Damaged sources either build or raise AssemblyError; nothing else may happen."""

import random
import re
from pathlib import Path

import pytest

from asm.listing import listing
from asm.program import AssemblyError
from tests.asm.building import build

CASES = Path(__file__).with_name("cases")
ODDITIES = [*"()[]<>{},:.%&!$?'\"`\\#=*-\n", "0", "-1", "65536", "1.5", "''", "é", "\n"]


def damaged(chance, texts, vocabulary):
    words = re.findall(r"\w+|\s+|.", chance.choice(texts))
    for _ in range(chance.randint(1, 6)):
        at = chance.randrange(len(words))
        new = chance.choice([ODDITIES, vocabulary, words])
        words[at : at + chance.randint(0, 2)] = chance.choices(new, k=chance.randint(0, 2))
    return "".join(words)


def fuzz(dialect, seed, rounds):
    folders = [dialect] if dialect in ("nasm", "fasm") else ["masm", "tasm", "emu8086"]
    paths = sorted(path for folder in folders for path in (CASES / folder).glob("*.asm"))
    texts = [
        re.sub(r";.*|.*(included\.inc|flat\.asm).*", "", p.read_text(encoding="utf-8"))
        for p in paths
    ]
    vocabulary = sorted({f" {word} " for text in texts for word in re.findall(r"[.%]?\w+", text)})
    chance = random.Random(seed)
    built = 0
    for _ in range(rounds):
        source = damaged(chance, texts, vocabulary)
        try:
            listing(build(source.encode(), dialect=chance.choice([dialect, None])))
            built += 1
        except AssemblyError as error:
            assert "error: " in str(error)
        except Exception as error:
            raise AssertionError(source) from error
    return built


@pytest.mark.parametrize("dialect", ["masm", "tasm", "emu8086", "nasm", "fasm"])
def test_damaged_sources(dialect):
    assert 0 < fuzz(dialect, seed=dialect, rounds=150) < 150
