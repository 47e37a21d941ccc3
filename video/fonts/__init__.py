"""The three fonts of a VGA's ROM. README.md has their format and their credit."""

from functools import cache
from pathlib import Path


@cache
def load(height: int) -> bytes:
    return Path(__file__).with_name(f"cp437-8x{height}.bin").read_bytes()
