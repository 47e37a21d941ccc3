"""Where each pane stands, and what its heading says."""

from __future__ import annotations

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from realmode.studio.editor.tabs import Tabs
from realmode.studio.groups import Group, bring_to_front, set_note
from realmode.studio.panes.devices import DevicesPane
from realmode.studio.panes.grid import BaseChooser
from realmode.studio.panes.memory import MemoryPane
from realmode.studio.panes.messages import MessagesPane
from realmode.studio.panes.registers import RegistersPane
from realmode.studio.panes.screen import ScreenPane
from realmode.studio.panes.stack import StackPane
from realmode.studio.panes.timeline import TimelinePane
from realmode.studio.panes.variables import VariablesPane
from realmode.studio.review import Review
from realmode.studio.runner import Runner
from realmode.studio.widgets import (
    STRETCH,
    IconButton,
    fill_column,
    heading,
    label,
    splitter,
)

_ACROSS, _DOWN = Qt.Orientation.Horizontal, Qt.Orientation.Vertical


class Workbench(QWidget):
    """The first sizes are for a screen of 1366 by 768."""

    def __init__(self, tabs: Tabs, runner: Runner, review: Review) -> None:
        super().__init__()
        self._tabs, self._runner, self._review = tabs, runner, review
        self._status, self._mode = label(style="muted"), label(style="muted")
        self.timeline = TimelinePane(runner)
        self.pc_screen, self.devices = ScreenPane(runner), DevicesPane(runner)
        self.groups = side, below, code, cpu, data, calls = [Group(self) for _ in range(6)]

        self.messages = below.add(MessagesPane(), self._status)
        self.registers = cpu.add(it := RegistersPane(runner, "Registers"), BaseChooser(it))
        self.variables = data.add(v := VariablesPane(runner), BaseChooser(v, "As written"))
        self.memory = data.add(m := MemoryPane(runner), m.address, BaseChooser(m))
        self.stack = calls.add(s := StackPane(runner, "Stack"), BaseChooser(s))

        text = splitter(_DOWN, (tabs, 500, 1), (code, 200, 1), (below, 110, 0))
        source = splitter(_ACROSS, (side, 190, 0), (text, 405, 1))
        enlarge = IconButton("enlarge", "Enlarge or shrink (Ctrl+F11)", self.toggle_large_screen)
        outputs = splitter(_ACROSS, (self.pc_screen, 200, 1), (self.devices, 326, 1))
        screen = QWidget()
        fill_column(screen, heading("Screen", self._mode, STRETCH, enlarge), outputs, grows=outputs)
        upper = splitter(_ACROSS, (screen, 520, 1), (cpu, 250, 0))
        lower = splitter(_ACROSS, (data, 520, 1), (calls, 250, 0))
        machine = splitter(_DOWN, (upper, 365, 2), (lower, 245, 1))
        whole = splitter(_ACROSS, (source, 595, 1), (machine, 771, 1))
        fill_column(self, whole, grows=whole)
        self.splitters = text, source, upper, lower, machine, whole
        self._around_screen = source, cpu, lower

        tabs.cursor_moved.connect(self._show_status)
        self.messages.wants_place.connect(tabs.show_place)
        review.changed.connect(self._show_problems)
        runner.changed.connect(self._show_mode)
        runner.wants_keyboard.connect(self.pc_screen.setFocus)

    def _show_status(self) -> None:
        if self._tabs.count():
            page = self._tabs.page
            dialect = page.editor.colours.dialect
            name = dialect if dialect == "emu8086" else dialect.upper()
            self._status.setText(f"Line {page.editor.position[0]} · {name} · {page.form}")
            self.window().setWindowTitle(f"{page.path.name} - realmode studio")

    def _show_problems(self) -> None:
        problems, tabs = self._review.problems, self._tabs
        self.messages.show_problems(problems, tabs.page.path if tabs.count() else None)
        set_note(self.messages, str(sum(each.severity != "note" for each in problems) or ""))
        self._show_status()

    def _show_mode(self) -> None:
        if self._runner.debugger is None:
            self._mode.clear()
        elif debugger := self._runner.still:
            layout = debugger.computer.bios.video.layout
            text = f"{layout.width // 8} × {layout.height // layout.row_height} characters"
            pixels = f"{layout.width} × {layout.height}, {layout.kind}"
            self._mode.setText(text if layout.kind == "text" else pixels)

    @property
    def has_large_screen(self) -> bool:
        return self._around_screen[0].isHidden()

    def toggle_large_screen(self) -> None:
        was_large = self.has_large_screen
        for widget in self._around_screen:
            widget.setVisible(was_large)
        (
            self._tabs.page if was_large and not self._runner.is_running else self.pc_screen
        ).setFocus()

    def focus_next_pane(self, step: int) -> None:
        side, below, code, cpu, data, calls = (
            group.offered if group.isVisible() else [] for group in self.groups
        )
        alone = [self._tabs.page.editor] if self._tabs.count() else []
        editor, outputs, time = (
            [each for each in widgets if each.isVisible() and each.isEnabled()]
            for widgets in (alone, (self.pc_screen, self.devices), [self.timeline.slider])
        )
        panes = [*editor, *code, *outputs, *cpu, *data, *calls, *time, *below, *side]
        focus = self.window().focusWidget()
        focused = (at + step for at, it in enumerate(panes) if it.isAncestorOf(focus))
        if panes:
            bring_to_front(panes[next(focused, 0) % len(panes)])
