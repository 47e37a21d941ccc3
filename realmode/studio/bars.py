"""The menu bar and the toolbar, made from the table of commands."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QFontMetrics, QKeySequence
from PySide6.QtWidgets import (
    QCheckBox,
    QFrame,
    QMenu,
    QMenuBar,
    QSizePolicy,
    QSlider,
    QToolBar,
    QToolButton,
)

from realmode.studio import theme
from realmode.studio.editor.tabs import Tabs
from realmode.studio.icons import icon
from realmode.studio.preferences import Preferences
from realmode.studio.runner import Runner
from realmode.studio.widgets import fill_row, having, label

_SPEEDS = 1, 2, 5, 10, 30, 100, 1000, 0  # lines a second; the last is full speed


class Command(NamedTuple):
    text: str
    action: Callable[..., object]  # That of a switch is told whether it is now on.
    keys: str = ""  # its shortcuts, with blanks between
    icon: str = ""  # A command with an icon is on the toolbar too.
    word: str = ""  # the text beside the icon
    switch: str = ""  # For a switch, this is its name in the preferences.


Menu = Sequence["Command | tuple[str, Menu] | None"]


class Bars(QToolBar):
    def __init__(self, tabs: Tabs, runner: Runner, preferences: Preferences) -> None:
        super().__init__(movable=False)
        self.by_name: dict[str, QAction] = {}
        self.speed = having(QSlider(Qt.Orientation.Horizontal), accessibleName="Speed", pageStep=1)
        self._tabs, self._runner, self._preferences = tabs, runner, preferences
        self._icons: dict[QAction, str] = {}
        self._speed_text = label(style="muted")

    def fill(self, menu_bar: QMenuBar, menus: dict[str, Menu]) -> None:
        for title, items in menus.items():
            if items:
                self._fill_menu(menu_bar.addMenu(title), items)
        self.speed.setMaximum(len(_SPEEDS) - 1)
        self.speed.valueChanged.connect(self._set_speed)
        self.speed.setValue(self.speed.maximum())
        switch, checker = self.by_name["Check for mistakes"], QCheckBox("Check for mistakes")
        checker.setToolTip("Follow every instruction, and point out what beginners often get wrong")
        checker.setChecked(switch.isChecked())
        checker.toggled.connect(switch.setChecked)
        switch.toggled.connect(checker.setChecked)
        for control in (self.speed, checker):  # a click leaves the keyboard where it was
            control.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.addSeparator()
        for controls in ((label("Speed"), self.speed, self._speed_text), (checker,)):
            part = QFrame()
            part.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Preferred)
            fill_row(part, *controls, margin=0)
            self.addWidget(part)
        self.draw_icons()
        self.fit_text()
        for signal in (self._runner.changed, self._tabs.shown):
            signal.connect(self._show_state)
        self._show_state()

    def fit_text(self) -> None:
        """What changes its words has room for the longest, so that nothing moves."""
        width_of = QFontMetrics(theme.prose_font()).horizontalAdvance
        self.setIconSize(QSize(theme.scaled(20), theme.scaled(20)))
        self.speed.setFixedWidth(110)
        self._speed_text.setMinimumWidth(width_of("1000 lines a second "))
        if button := self.widgetForAction(self.by_name["Run or pause"]):
            button.setMinimumWidth(width_of("Pause") + theme.scaled(20) + 28)

    def _fill_menu(self, menu: QMenu, items: Menu) -> None:
        for item in items:
            if item is None:
                menu.addSeparator()
            elif isinstance(item, Command):
                menu.addAction(self._action(item))
            else:
                self._fill_menu(menu.addMenu(item[0]), item[1])

    def _action(self, command: Command) -> QAction:
        action = QAction(command.text, self, iconVisibleInMenu=False)
        name, keys = command.text.replace("&", ""), command.keys.split()
        self.by_name[name] = action
        action.setShortcuts([QKeySequence(each) for each in keys])
        if command.switch:
            action.setCheckable(True)
            action.toggled.connect(lambda on: self._preferences.set(command.switch, int(on)))
            action.toggled.connect(lambda on: command.action(on))
            action.setChecked(self._preferences.is_on(command.switch))
        else:
            action.triggered.connect(lambda: command.action())
        if command.icon:
            action.setToolTip(f"{name.rstrip('…')} ({keys[0]})")
            self._add_button(action, command)
        return action

    def _add_button(self, action: QAction, command: Command) -> None:
        self._icons[action] = command.icon
        if command.icon in ("run", "back"):
            self.addSeparator()
        self.addAction(action)
        button = self.widgetForAction(action)
        if command.word and isinstance(button, QToolButton):
            action.setIconText(command.word)
            button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)

    def draw_icons(self) -> None:
        for action, name in self._icons.items():
            action.setIcon(icon(name))

    def _set_speed(self, position: int) -> None:
        self._runner.lines_per_second = lines = _SPEEDS[position]
        text = "1 line a second" if lines == 1 else f"{lines} lines a second"
        self._speed_text.setText(text if lines else "full speed")

    def _show_state(self) -> None:
        run, name = self.by_name["Run or pause"], "pause" if self._runner.is_busy else "run"
        if self._icons[run] != name:
            self._icons[run] = name
            run.setIcon(icon(name))
            run.setIconText(name.capitalize())
        for action, picture in self._icons.items():
            is_useful = self._runner.debugger if picture in ("stop", "back") else self._tabs.count()
            action.setEnabled(bool(is_useful) or picture in ("new", "open"))
