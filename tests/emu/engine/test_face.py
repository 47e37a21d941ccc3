"""The rest of the PC knows Unicorn only through `emu.engine.cpu`."""

from tests.command import ROOT
from tests.test_architecture import MAY_IMPORT, modules_imported_by, sources


def test_nothing_outside_the_engine_imports_more_than_its_face():
    outside = [
        path
        for package in MAY_IMPORT
        for path in sources(package)
        if not path.is_relative_to(ROOT / "emu" / "engine")
    ]
    imported = {
        (path.relative_to(ROOT).as_posix(), ".".join(name.split(".")[:3]))
        for path in outside
        for name in modules_imported_by(path)
        if name.startswith("emu.engine")
    }
    assert ("emu/machine.py", "emu.engine.cpu") in imported
    assert [each for each in imported if each[1] != "emu.engine.cpu"] == []
