"""realmode.toml, as each command meets it."""

import pytest

from realmode import load
from realmode.cli import main
from realmode.computer import project_file
from realmode.computer.program import BuildOptions
from realmode.computer.project_file import ProjectSettings
from realmode.computer.settings import Settings
from realmode.errors import LoadError
from realmode.language.problems import check
from tests.command import realmode, write_source

ALL = ProjectSettings("masm6", True, "186", 500, ("robot",))


@pytest.fixture
def source(tmp_path):
    """MASM refuses it for lack of .186."""
    (tmp_path / "game/src").mkdir(parents=True)
    return write_source(tmp_path / "game/src/a.asm", "shr al, 4")


def settle(folder, text):
    (folder / "realmode.toml").write_text(text, encoding="utf-8")
    return folder / "realmode.toml"


def test_what_is_written_is_read_again(tmp_path):
    project_file.write(path := tmp_path / "realmode.toml", ALL)
    assert path.read_text(encoding="utf-8").splitlines() == [
        "version = 1", 'dialect = "masm6"', "strict = true", 'cpu = "186"', "cycles = 500",
        'devices = ["robot"]',
    ]  # fmt: skip
    assert project_file.read(path) == ALL


@pytest.mark.parametrize("place", ["game", "game/src"])
@pytest.mark.parametrize("named", ["game", "game/src/a.asm"])
@pytest.mark.parametrize("command", ["--headless", "build", "trace"])
def test_every_command_takes_it_and_says_so(source, tmp_path, capsys, place, named, command):
    settle(tmp_path / place, "cpu = 8086")
    assert main([command, str(tmp_path / named)]) == 125
    said = capsys.readouterr().err
    assert said.count("realmode.toml: --cpu 8086\n") == 1 and "needs a 186" in said


def test_flags_win(source, capsys):
    settle(source.parent, 'cpu = "8086"\nstrict = true\ncycles = 7\ndialect = "masm"')
    flags = ["--cpu", "186", "--no-strict", "--speed", "3000000"]
    assert main(["--headless", str(source), *flags]) == 0
    assert capsys.readouterr().err.startswith("note: took from realmode.toml: --dialect masm\n")


def test_a_run_gets_the_pace_and_the_devices(source):
    project_file.write(source.with_name("realmode.toml"), ALL)
    given = Settings(cycles=3000, takes_projects_pace=True)
    settings = project_file.for_run(source, given, print)
    assert (settings.cycles, settings.takes_projects_pace) == (500, False)
    assert [each.name for each in settings.devices] == ["robot"]


@pytest.mark.parametrize("text", ["cpu = 8086", "not TOML"])
def test_it_changes_no_mark(source, tmp_path, text):
    settle(source.parent, text)
    (tmp_path / "spec.toml").write_text("[[case]]\nexpect.exit_code = 0", encoding="utf-8")
    result = realmode("grade", tmp_path / "spec.toml", source, tmp_path / "game", "--jobs", 1)
    assert (result.returncode, result.stdout.count("1/1")) == (0, 2)
    load(source).close()


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("version = 2\nnew = 1", "its version is 2, and this release reads 1"),
        ("dialekt = 'tasm'", "there is no setting 'dialekt'"),
        ("dialect = 'gas'", "dialect must be one of masm, "),
        ("strict = 'no'", "strict must be true or false"),
        ("cycles = -1", "cycles must be a whole number"),
        ("devices = ['mine.py']", "each device must be one of led_display, "),
        ("dialect = “tasm”", "left double quotation mark"),
    ],
)
def test_a_mistake_is_named(tmp_path, text, reason):
    with pytest.raises(LoadError, match=f"realmode.toml: .*{reason}"):
        project_file.read(settle(tmp_path, text))


def test_a_specification_of_that_name_sets_nothing(tmp_path):
    path = settle(tmp_path, "version = 3\ndialect = 'tasm'\n[[case]]")
    assert project_file.read(path) == ProjectSettings()


@pytest.mark.parametrize(
    ("text", "severities", "builds"),
    [
        ("", [], True),
        ("dialect = 'masm6'", ["note", "warning"], True),
        ("dialect = 'tasm'", ["note"], True),
        ("dialect = 'masm6'\nstrict = true", ["note", "error"], False),
        ("dialect = 6", ["error"], False),
    ],
)
def test_an_editor_hears_what_the_courses_assembler_refuses(source, text, severities, builds):
    settle(source.parent, text)
    checked = check(source, BuildOptions())
    assert [each.severity for each in checked.problems] == severities
    assert bool(checked.program) == builds
