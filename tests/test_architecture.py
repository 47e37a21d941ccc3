"""Imports point one way, and each outside engine has one door."""

import ast
import subprocess
import sys
from graphlib import TopologicalSorter

import pytest

from tests.command import ROOT

MAY_IMPORT = {
    "asm": set(),
    "emu": set(),
    "video": set(),
    "bios": {"emu", "video"},
    "dos": {"bios", "emu"},
    "realmode": {"asm", "emu", "video", "bios", "dos"},
}

# Inside realmode/, from the bottom up. A module imports from its own floor and those below.
FLOORS = [
    {"errors", "files", "messages", "siblings", "text", "toml_files"},
    {"lab"},
    {"analysis"},
    {"computer"},
    {"history"},
    {"api", "audio", "cases", "debugger", "grading", "hints", "language", "tracing"},
    {"dap", "desktop", "lsp", "studio", "testing", "tui"},
    {"cli", "__init__", "__main__"},
]


def sources(package):
    return sorted((ROOT / package).rglob("*.py"))


def modules_imported_by(path):
    nodes = list(ast.walk(ast.parse(path.read_bytes())))
    names = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    froms = (node for node in nodes if isinstance(node, ast.ImportFrom))
    return names + [f"{node.module}.{alias.name}" for node in froms for alias in node.names]


def imported_by(path):
    return {name.split(".")[0] for name in modules_imported_by(path)}


def test_each_floor_of_realmode_imports_only_from_below():
    floor_of = {name: number for number, names in enumerate(FLOORS) for name in names}
    upwards = [
        (path, module)
        for path in sources("realmode")
        for module in modules_imported_by(path)
        if module.startswith("realmode.")
        and floor_of.get(module.split(".")[1], 0)
        > floor_of[path.relative_to(ROOT).parts[1].removesuffix(".py")]
    ]
    assert upwards == []


def module_name(path):
    return ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")


def test_no_files_import_each_other_in_a_circle_outside_the_assembler():
    """Imports inside functions and those only for types count too."""
    paths = {
        module_name(path): path for each in MAY_IMPORT.keys() - {"asm"} for path in sources(each)
    }
    graph = {}
    for module, path in paths.items():
        named = (n if n in paths else n.rpartition(".")[0] for n in modules_imported_by(path))
        graph[module] = {name for name in named if name in paths and name != module}
    assert len(list(TopologicalSorter(graph).static_order())) == len(paths)


def test_the_folders_of_the_tests_mirror_the_source():
    packages = [path.parent for path in sources("realmode") if path.name == "__init__.py"]
    ours = {path.name for path in packages if path.parent.name == "realmode"}
    tested = {path.parent.name for path in (ROOT / "tests/realmode").glob("*/test_*.py")}
    assert tested == ours | {"programs", "formats"}


@pytest.mark.parametrize("package", MAY_IMPORT)
def test_imports_point_one_way(package):
    forbidden = set(MAY_IMPORT) - MAY_IMPORT[package] - {package}
    assert {path: bad for path in sources(package) if (bad := imported_by(path) & forbidden)} == {}


@pytest.mark.parametrize(
    ("library", "marker", "door"),
    [
        ("unicorn", "uc_open", "emu/engine/unicorn.py"),
        ("keystone", "ks_open", "asm/x86"),
        ("capstone", "cs_open", "realmode/analysis/instructions"),
        ("pygame", "import pygame", "video/window"),
    ],
)
def test_a_library_has_one_door(library, marker, door):
    users = [
        path.relative_to(ROOT).as_posix()
        for package in MAY_IMPORT
        for path in sources(package)
        if library in imported_by(path) or marker in path.read_text(encoding="utf-8")
    ]
    assert len(users) == 1 or library == "pygame"
    assert all(user.startswith(door) for user in users)


def test_iced_is_for_tests_only():
    paths = [path for package in MAY_IMPORT for path in sources(package)]
    assert [path for path in paths if "iced_x86" in imported_by(path)] == []


def test_no_python_knows_the_game():
    for package in MAY_IMPORT:
        for path in sources(package):
            strings = [
                node.value
                for node in ast.walk(ast.parse(path.read_bytes()))
                if isinstance(node, ast.Constant)
            ]
            assert not {"Fitxa", "Moviments", "Segons", "MouFitxa"} & set(strings), path


def test_a_headless_run_imports_nothing_heavy():
    script = (
        "import sys; from realmode.cli import main; main(['--headless', 'puzzle', '--keys', 'q'])\n"
        "heavy = {'numpy', 'pygame', 'textual', 'capstone', 'pytest', 'jinja2', 'cattrs'}\n"
        "heavy |= {'realmode.files', 'tomllib'}\n"
        "print(heavy & set(sys.modules))"
    )
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, input=b"")
    assert result.stdout.split()[-1] == b"set()"
