"""The tab of a program that has no source: a COM or EXE file, or a disk image."""

from __future__ import annotations

from pathlib import Path

from realmode.computer.building import read_file
from realmode.errors import UsageError
from realmode.studio.editor.page import Page


class BinaryPage(Page):
    """It only says what the file is. Nothing is ever written to that."""

    def load(self, encoding: str | None = None) -> None:
        size = len(read_file(self.path))
        self.editor.setReadOnly(True)
        self.editor.set_text(
            f"; {self.path.name} has {size:,} bytes, and no source.\n"
            "; F7 shows its first instruction, and F9 runs it.\n"
        )

    @property
    def has_file(self) -> bool:
        return True

    @property
    def is_modified(self) -> bool:
        return False

    def share(self) -> None:
        """A build reads the file itself."""

    def look_at_disk(self) -> None:
        """So does each run."""

    def differs_on_disk(self) -> bool:
        return False

    def save(self, path: Path) -> None:
        raise UsageError(f"{self.path.name} has no text to save")
