"""One tab: an editor and the file that it stands for."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path

from PySide6.QtWidgets import QFrame, QPushButton, QWidget
from shiboken6 import isValid

from realmode.errors import UsageError
from realmode.files import Stamp, is_source, stamp_of
from realmode.language import worker
from realmode.language.completion import Completions
from realmode.language.names import Names
from realmode.language.workspace import Workspace
from realmode.studio.builder import Builder
from realmode.studio.editor import textfile
from realmode.studio.editor.assist import Assistant
from realmode.studio.editor.code import CodeEditor
from realmode.studio.editor.find import FindBar
from realmode.studio.editor.recovery import Draft
from realmode.studio.editor.textfile import Form
from realmode.studio.widgets import fill_column, fill_row, having, label


class Banner(QFrame):
    """A question above the text, which does not interrupt typing."""

    def __init__(self) -> None:
        super().__init__()
        having(self, objectName="banner")
        self.text = label(wraps=True)
        self.buttons: list[QPushButton] = []
        self._row = fill_row(self, self.text, margin=6)
        self._row.setStretch(0, 1)
        self.hide()

    def ask(self, text: str, answers: Mapping[str, Callable[[], object]]) -> None:
        for button in self.buttons:
            button.hide()
            button.deleteLater()
        self.text.setText(text)
        self.buttons = [having(QPushButton(answer), autoDefault=True) for answer in answers]
        for button, action in zip(self.buttons, answers.values(), strict=True):
            self._row.addWidget(button)
            button.clicked.connect(self.hide)
            button.clicked.connect(lambda _=False, action=action: action())
        self.show()


class Page(QWidget):
    def __init__(self, workspace: Workspace, builder: Builder, path: Path) -> None:
        super().__init__()
        self.path = path
        self.form = Form()
        self._workspace = workspace
        self._builder = builder
        self._on_disk: bytes | None = None  # as it was last read or written
        self._stamp: Stamp | None = None
        self.editor = CodeEditor()
        self.assistant = Assistant(self.editor, self.names, self._complete)
        self.banner = Banner()
        self.finder = FindBar(self.editor)
        fill_column(self, self.banner, self.editor, self.finder, grows=self.editor)
        self.setFocusProxy(self.editor)

    @property
    def is_modified(self) -> bool:
        return self.editor.document().isModified()

    @property
    def has_file(self) -> bool:
        return self._on_disk is not None

    def share(self) -> None:
        """Tell the workspace what the text now is."""
        encoding = "utf-8" if self.form.encoding.startswith("utf") else self.form.encoding
        self._workspace.update(self.path, self.editor.text, encoding)

    def names(self) -> Names:
        self.share()
        return Names(self._workspace, self.path)

    def _complete(self, line: int, column: int, then: Callable[[Completions], None]) -> None:
        if not self.editor.colours.is_on:
            return
        self.share()
        self._builder.ask(
            worker.completions,
            self.path,
            line,
            column,
            then=lambda answer: then(answer) if isValid(self) else None,
        )

    def load(self, encoding: str | None = None) -> None:
        stamp, data = stamp_of(self.path), textfile.read(self.path)
        text, self.form = textfile.parse(data, encoding)
        self.editor.colours.is_on = is_source(self.path, text.split("\n"))
        if self.has_file:
            self.editor.replace_text(text)
        else:
            self.editor.set_text(text)
        self._now_on_disk(data, stamp)

    def reopen(self, encoding: str) -> None:
        if self.is_modified or not self.has_file:
            raise UsageError("save the file first")
        self.load(encoding)

    def draft(self) -> Draft:
        return Draft(str(self.path), self.editor.text, self.form.encoding)

    def restore(self, draft: Draft) -> None:
        """The file is read again in the draft's code page, so that undo leads to a sound text."""
        if draft.encoding in textfile.CODE_PAGES and draft.encoding != self.form.encoding:
            with suppress(UsageError):  # The file is gone, or has been saved in another since.
                self.load(draft.encoding)
            self.form = self.form._replace(encoding=draft.encoding, has_mark=False)
        self.editor.replace_text(draft.text)

    def _now_on_disk(self, data: bytes, stamp: Stamp | None) -> None:
        self._on_disk, self._stamp = data, stamp
        self.editor.document().setModified(False)
        self.banner.hide()
        self.share()

    def differs_on_disk(self) -> bool:
        """Whether another program has changed the file since it was read or written here."""
        try:
            return self.has_file and textfile.read(self.path) != self._on_disk
        except UsageError:
            return False

    def save(self, path: Path) -> None:
        data = self.form.encode(self.editor.text)
        textfile.write(path, data)
        self._workspace.close(self.path)
        self.path = path
        self._now_on_disk(data, stamp_of(path))

    def look_at_disk(self) -> None:
        stamp = stamp_of(self.path)
        if not self.has_file or stamp == self._stamp:
            return
        self._stamp = stamp
        if stamp is None:
            self.editor.document().setModified(True)
            self.banner.ask("This file is gone from the disk. Save it to keep it.", {"&OK": str})
        elif self.differs_on_disk() and self.is_modified:
            answers = {"&Load that version": self.load, "&Keep mine": self._keep_mine}
            self.banner.ask("Another program has changed this file.", answers)
        elif self.differs_on_disk():
            self.load()

    def _keep_mine(self) -> None:
        self._on_disk = textfile.read(self.path)
