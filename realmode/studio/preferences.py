"""What the studio remembers from one start to the next."""

from __future__ import annotations

import hashlib
import json
import os
from pathlib import Path
from typing import Any

from PySide6.QtCore import QByteArray, QSettings

from realmode.studio.theme import CODE_SIZE

_VERSION = 1
_MOST_RECENT = 8
_CODE_SIZES = range(9, 37)


def _key_of(folder: Path | None) -> str:
    return f"sessions/{hashlib.sha256(os.fsencode(folder or '')).hexdigest()[:16]}"


class Preferences:
    def __init__(self, home: Path) -> None:
        self._home = home
        self._settings = QSettings(str(home / "studio.ini"), QSettings.Format.IniFormat)
        self._settings.setValue("version", _VERSION)

    def folder(self, name: str) -> Path:
        (self._home / name).mkdir(parents=True, exist_ok=True)
        return self._home / name

    def set(self, name: str, value: str | int | QByteArray) -> None:
        self._settings.setValue(name, value)

    def text(self, name: str) -> str:
        return str(self._settings.value(name, ""))

    def is_on(self, name: str) -> bool:
        return self.text(name) == "1"

    def layout(self, name: str) -> QByteArray:
        value = self._settings.value(name)
        return value if isinstance(value, QByteArray) else QByteArray()

    @property
    def code_size(self) -> int:
        size = self.text("code_size")
        return int(size) if size.isdecimal() and int(size) in _CODE_SIZES else CODE_SIZE

    def change_code_size(self, step: int) -> None:
        if self.code_size + step in _CODE_SIZES:
            self.set("code_size", self.code_size + step)

    @property
    def recent(self) -> list[Path]:
        return [path for name in self.text("recent").splitlines() if (path := Path(name)).exists()]

    def session(self, folder: Path | None) -> dict[str, Any]:
        """What was open in a folder, or outside any."""
        try:
            return dict(json.loads(self.text(_key_of(folder))))
        except (ValueError, TypeError):
            return {}

    def set_session(self, folder: Path | None, session: dict[str, Any]) -> None:
        self.set(_key_of(folder), json.dumps(session))

    def add_recent(self, path: Path) -> None:
        paths = [path, *(each for each in self.recent if each != path)]
        self.set("recent", "\n".join(map(str, paths[:_MOST_RECENT])))
