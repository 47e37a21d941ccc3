"""What a release recorded replays with the same course and output, and holds emu/editions.py."""

import json

import pytest

from bios.disk import INT13
from emu import editions
from emu.editions import Feature
from realmode.cli import main
from tests.realmode.formats.write_replays import FOLDER, install

RELEASES = {1: "b4ece50", 2: "ebaa0ec"}  # by edition
RUNS = {
    edition: json.loads((FOLDER / f"{release}.json").read_bytes())
    for edition, release in RELEASES.items()
}
FAILURE = AssertionError, KeyError  # the second is from a service whose device is absent
SHOWN_BY = {  # and the others by features.asm
    Feature.AUTHORS_PATHS: "full_path",
    Feature.AUTHORS_BIOS: "boot",
    Feature.CONTROLLER_COMMANDS: "boot",
    Feature.STRAY_INT_3: "boot",
    Feature.CTRL_BREAK: "ctrl_break",
    Feature.LAB_DEVICES: "emu8086",
    Feature.EMU8086_LINE_FEED: "emu8086",
    Feature.FIRST_ERROR_STAYS: "errors",
    Feature.NO_CURSOR_IN_GRAPHICS: "video_modes",
    Feature.WHOLE_ROUNDS: "retrace",
}


@pytest.fixture
def replay(tmp_path_factory, monkeypatch, capsys):
    """Gives the exit status and what was printed."""

    def replay(edition, name):
        folder = tmp_path_factory.mktemp("replay")
        (folder / "stored.jsonl").write_text("\n".join(RUNS[edition][name]["recording"]) + "\n")
        arguments = install(name, folder / "drive")
        monkeypatch.chdir(folder / "drive")
        status = main([*arguments, "--replay", "../stored.jsonl"])
        stdout, stderr = capsys.readouterr()
        return status, stdout.split("\n"), stderr.split("\n")

    return replay


def check(replay, edition, name):
    status, stdout, stderr = replay(edition, name)
    stored = RUNS[edition][name]
    assert [line for line in stderr if "stored.jsonl" in line] == []  # such as a word of drift
    assert (status, stdout) == (stored["status"], stored["stdout"])
    if edition > 1:  # the second release reworded some warnings, and dropped those for probes
        assert stderr == stored["stderr"]
    elif name == "services":  # for some of which the warning is the only sign
        assert places(stderr) >= places(stored["stderr"])


def places(messages):
    return {message.partition(": ")[0] for message in messages}


@pytest.mark.parametrize(("edition", "name"), [(e, name) for e in RUNS for name in RUNS[e]])
def test_a_stored_recording_replays_as_it_ran(replay, edition, name):
    check(replay, edition, name)


@pytest.mark.parametrize(
    ("edition", "feature"),  # the first release could not run a folder
    [(e, f) for e in RELEASES for f in Feature if (e, SHOWN_BY.get(f)) != (1, "boot")],
    ids=lambda each: getattr(each, "name", None),
)
def test_a_feature_in_another_edition_fails_a_replay(replay, monkeypatch, feature, edition):
    monkeypatch.setattr(feature, "since", edition + 1 if edition >= feature.since else edition)
    with pytest.raises(FAILURE):
        check(replay, edition, SHOWN_BY.get(feature, "features"))


@pytest.mark.parametrize("vector", editions.ADDED_SERVICES[2], ids=hex)
def test_a_service_in_the_first_edition_fails_a_replay(replay, monkeypatch, vector):
    added = editions.ADDED_SERVICES[2][vector]
    for number in added:
        monkeypatch.setitem(editions.ADDED_SERVICES[2], vector, added - {number})
        with pytest.raises(FAILURE):
            check(replay, 1, "services")


@pytest.mark.parametrize("edition", [2, 3])
def test_extended_disk_services_came_with_edition_3(edition):
    assert ({0x42, 0x43} <= INT13.as_of(edition).functions.keys()) == (edition == 3)
