"""A fixture that debugs a program given as one string."""

import pytest

from realmode.debugger import commands
from tests.realmode.debugger.rig import Rig


@pytest.fixture
def debug_lines(tmp_path):
    """Lines are separated by |. It runs to the label `here`, if there is one."""
    rigs = []

    def debug_lines(text, keys="", header="org 100h", **options):
        path = tmp_path / "a.asm"
        path.write_text(f"{header}|{text}".replace("|", "\n"), encoding="utf-8")
        rigs.append(rig := Rig(path, keys, **options))
        if "here:" in text:
            rig.go("run", commands.parse_breakpoint(rig, "here"), leaving=False)
        return rig

    yield debug_lines
    for rig in rigs:
        rig.close()
