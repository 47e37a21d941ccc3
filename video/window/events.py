"""What the user does in the window, and the buttons and text that its owner can offer."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

if TYPE_CHECKING:
    from video.panel import Panel, PanelControl


class Key(NamedTuple):
    scan_code: int  # the make code of set 1, as E0xxh for an extended key; 0 for text alone
    pressed: bool
    character: int = 0  # what the host's layout makes of it in code page 437, if anything


class Pointer(NamedTuple):
    x: int  # in pixels of the frame
    y: int
    buttons: int  # 1 left, 2 right, 4 middle


class Dropped(NamedTuple):
    path: Path


class Clicked(NamedTuple):
    action: str  # of a button


class Chosen(NamedTuple):
    line: int  # of a sheet that is a choice


class Dismissed(NamedTuple):
    """The sheet was closed."""


class Operated(NamedTuple):
    """A click on a device's panel."""

    panel: Panel
    control: PanelControl


Input = Key | Pointer | Operated  # for the machine
Request = Key | Dropped | Clicked | Chosen | Dismissed  # for the window's owner
WindowEvent = Input | Request


class Button(NamedTuple):
    """A key of the PC's keyboard, or else an action of the window's owner."""

    label: str
    key: tuple[int, int] | None = None  # its scan code and character
    action: str = ""
    accented: bool = False


Tone = Literal["plain", "error", "warning", "hint"]


class SheetLine(NamedTuple):
    text: str
    tone: Tone = "plain"


class Sheet(NamedTuple):
    """Text to show under the screen."""

    title: str
    lines: Sequence[SheetLine]
    is_a_choice: bool = False
