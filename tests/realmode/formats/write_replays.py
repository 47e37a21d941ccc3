"""Recordings that the releases made, and what each run printed. To add a release's, on Linux:

    python -m tests.realmode.formats.write_replays FOLDER_OF_THAT_RELEASE

The programs are the DOSBox probes and the sources in replays/. Each is assembled once, by NASM, and
stays as it is then. So does a release's file: it stands for what users have on disk.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.command import COMMAND, ROOT

FOLDER = Path(__file__).parent / "replays"
PROBES = ROOT / "tests/dosbox/probes"
RUN_FROM_SOURCE = "emu8086", "errors", "boot"
KEYS = {
    "features": "k",
    "ctrl_break": "{Ctrl+Break}k",
    "errors": "{Esc}errors{Enter}exit{Enter}",
}
FILE_TIME = 946_728_000  # a program can see its own file's


def install(name, drive):
    """Put a program on an empty drive. Returns the arguments that run it from there."""
    if name in RUN_FROM_SOURCE:
        source, path = f"{name}.asm", f"{name}.asm"
    else:
        source, path = f"programs/{name}.com", "PROBE.COM"
    if name == "features":
        path = f"WORK/{path}"
    (drive / path).parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(FOLDER / source, drive / path)
    os.utime(drive / path, (FILE_TIME, FILE_TIME))
    options = ["--headless", "--drive", ".", "--no-hints"]
    if name == "boot":
        (drive / "README").write_text("For QEMU.")
        path = "."
    return options if name == "errors" else [path, *options]  # that one is typed at the prompt


def _assemble_new_programs():
    for source in *PROBES.glob("*.asm"), *FOLDER.glob("*.asm"):
        program = FOLDER / "programs" / f"{source.stem}.com"
        if source.stem not in RUN_FROM_SOURCE and not program.exists():
            program.parent.mkdir(exist_ok=True)
            subprocess.run(["nasm", source, "-o", program], cwd=PROBES, check=True)


def _record(name, release, folder):
    drive, recording = folder / "drive", folder / "recording.jsonl"
    arguments = [*install(name, drive), "--record", recording, "--keys", KEYS.get(name, "")]
    result = subprocess.run(
        [*COMMAND, *arguments, "--limit", "6", "--", "a:one", "*.t?o", "/x"],
        cwd=drive,
        env=os.environ | {"PYTHONPATH": str(release)},
        input=b"",
        capture_output=True,
        timeout=60,
    )
    return {
        "recording": recording.read_text().splitlines(),
        "status": result.returncode,
        "stdout": result.stdout.decode().split("\n"),
        "stderr": result.stderr.decode().split("\n"),
    }


def record(release):
    _assemble_new_programs()
    runs = {}
    for name in sorted([*(path.stem for path in FOLDER.glob("programs/*")), *RUN_FROM_SOURCE]):
        with tempfile.TemporaryDirectory() as folder:
            runs[name] = _record(name, release, Path(folder))
    with (FOLDER / f"{release.name}.json").open("x", encoding="utf-8") as file:
        print(json.dumps(runs, indent=0, ensure_ascii=False), file=file)


if __name__ == "__main__":
    record(Path(sys.argv[1]).resolve())
