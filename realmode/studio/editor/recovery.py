"""Copies of unsaved text, which outlive a crash. Each running studio has one file of them."""

from __future__ import annotations

import json
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from uuid import uuid4

from PySide6.QtCore import QLockFile

from realmode.studio.editor import textfile

_VERSION = 1


class Draft(NamedTuple):
    path: str
    text: str
    encoding: str | None = None  # The first drafts had none.


def _lock(file: Path) -> QLockFile | None:
    """Locks a file of drafts. This fails while the studio that wrote it is running."""
    lock = QLockFile(str(file.with_suffix(".lock")))
    lock.setStaleLockTime(0)
    return lock if lock.tryLock(0) else None


class Recovery:
    def __init__(self, folder: Path) -> None:
        self._file = folder / f"{uuid4().hex}.json"
        self._lock = _lock(self._file)
        self._kept: list[Draft] = []

    def keep(self, drafts: list[Draft]) -> None:
        if drafts != self._kept:
            content = {"version": _VERSION, "drafts": [each._asdict() for each in drafts]}
            textfile.write(self._file, json.dumps(content).encode(), waits_for_disk=False)
            self._kept = drafts

    def adopt(self) -> list[Draft]:
        """Takes over the drafts that crashed studios left behind."""
        found: list[Draft] = []
        for file in sorted(self._file.parent.glob("*.json")):
            if file != self._file and (lock := _lock(file)):
                with suppress(OSError, ValueError, LookupError, TypeError):  # A bad file stays.
                    content = json.loads(file.read_bytes())
                    if content["version"] == _VERSION:
                        found += [Draft(**each) for each in content["drafts"]]
                        self.keep([*found])
                        file.unlink()
                lock.unlock()
        return found

    def close(self) -> None:
        self._file.unlink(missing_ok=True)
        if self._lock:
            self._lock.unlock()
