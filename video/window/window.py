"""The window itself. No call here blocks, and whoever owns it decides when time passes."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, cast

from video.window import key_bar, picture, scan_codes
from video.window.events import (
    Button,
    Chosen,
    Clicked,
    Dismissed,
    Dropped,
    Key,
    Pointer,
    Sheet,
    WindowEvent,
)
from video.window.icon import icon
from video.window.key_bar import KeyBar
from video.window.keyboard import HostKey, HostKeyboard
from video.window.picture import StretchedPicture
from video.window.sdl import native_window, open_display, pygame
from video.window.text_panel import TextPanel

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from video.panel import Panel
    from video.window.device_rack import DeviceRack

_WIDTHS = (1920, 1280, 960, 800, 640)  # the first that suits the desktop is taken
_DESKTOP_SHARE = 0.87
_WIDER_WITH_DEVICES = 1.57
_ROWS_A_NOTCH = 3
_MARGIN = (12, 13, 16)
_MOUSE_BUTTONS = {pygame.BUTTON_LEFT: 1, pygame.BUTTON_RIGHT: 2, pygame.BUTTON_MIDDLE: 4}


def _first_size(windows: int) -> tuple[int, int]:
    room = [_DESKTOP_SHARE * length for length in pygame.display.get_desktop_sizes()[0]]
    room[0] /= windows
    sizes = [(width, width * 3 // 4 + key_bar.height_for(width, width)) for width in _WIDTHS]
    return next((size for size in sizes if size[0] <= room[0] and size[1] <= room[1]), sizes[-1])


class Window:
    """pygame allows only one window at a time."""

    def __init__(
        self, title: str, buttons: Sequence[Sequence[Button]], side: int | None = None
    ) -> None:
        """`side` puts it in the left half of the desktop, 0, or in the right half, 1."""
        self.closing = False  # the user has asked to close the window
        self.hides_pointer = False  # true while the program shows a mouse cursor of its own
        self._title = title
        self._buttons = buttons
        self.bar: KeyBar
        self._sheet: Sheet | None = None
        self.panel: TextPanel | None = None
        self._devices: Sequence[Panel] = ()
        self.rack: DeviceRack | None = None
        self._may_widen = side is None
        self._events: list[WindowEvent] = []
        self._keyboard = HostKeyboard(self._events.append)
        self._frame: NDArray[np.uint8] | None = None
        self._pointer = Pointer(-1, -1, 0)
        self._over_picture = False
        self._hovered: Button | None = None
        self._held: Button | None = None
        self._switch_key: int | None = None  # the Enter of Alt+Enter, while it is down
        self._full_screen = self._resized = False
        self._handlers: dict[int, Callable[[pygame.event.Event], None]] = {
            pygame.QUIT: self._on_quit,
            pygame.KEYDOWN: self._on_key_down,
            pygame.KEYUP: self._on_key_up,
            pygame.TEXTINPUT: lambda event: self._keyboard.text(event.text),
            pygame.MOUSEMOTION: lambda event: self._move(event.pos, self._pointer.buttons),
            pygame.MOUSEBUTTONDOWN: self._on_button_down,
            pygame.MOUSEBUTTONUP: self._on_button_up,
            pygame.MOUSEWHEEL: self._on_wheel,
            pygame.DROPFILE: lambda event: self._events.append(Dropped(Path(event.file))),
            pygame.WINDOWLEAVE: lambda event: self._light(None, self._held),
            pygame.WINDOWFOCUSLOST: lambda event: self._release_everything(),
            pygame.WINDOWSIZECHANGED: self._on_resize,
            pygame.WINDOWEXPOSED: lambda event: pygame.display.flip(),
        }
        open_display()
        pygame.font.init()
        pygame.display.set_caption(title)
        pygame.display.set_icon(icon())
        pygame.display.set_mode(_first_size(1 if side is None else 2), pygame.RESIZABLE)
        self._native = native_window()
        if side is not None:
            room, tall = pygame.display.get_desktop_sizes()[0]
            width, height = _surface().get_size()
            self._native.position = (1 + 2 * side) * room // 4 - width // 2, (tall - height) // 2
        pygame.key.start_text_input()
        self._lay_out()

    def close(self) -> None:
        pygame.display.quit()

    @property
    def visible(self) -> bool:
        """Neither minimised nor hidden."""
        return pygame.display.get_active()

    def set_title(self, title: str) -> None:
        if title != self._title:
            self._title = title
            pygame.display.set_caption(title)

    def set_buttons(self, buttons: Sequence[Sequence[Button]]) -> None:
        if buttons != self._buttons:
            self._buttons, self.bar = buttons, KeyBar(buttons, self.bar.rect)
            self.bar.draw(_surface(), self._hovered, self._held)
            pygame.display.update(self.bar.rect)

    def set_sheet(self, sheet: Sheet | None) -> None:
        """Show a sheet of text. The picture shrinks to make room for it."""
        if sheet != self._sheet:
            self._sheet = sheet
            self._lay_out()

    def set_devices(self, panels: Sequence[Panel]) -> None:
        """Show panels beside the picture. The window grows, once, to make room for them."""
        old, self._devices = self._devices, panels
        if panels and self._may_widen:
            self._widen()
        if [each.size for each in old] != [each.size for each in panels]:
            self._lay_out()
        elif self.rack and (changed := self.rack.draw(_surface(), panels, _MARGIN)):
            pygame.display.update(changed)

    def _widen(self) -> None:
        self._may_widen = False
        (width, height), room = _surface().get_size(), pygame.display.get_desktop_sizes()[0][0]
        wider = int(min(width * _WIDER_WITH_DEVICES, room * 0.96))
        if wider > width and not self._full_screen:
            left, top = cast("tuple[int, int]", self._native.position)
            self._native.size = wider, height
            if 0 <= left < room:  # or else it is on another monitor
                left = max(0, min(left - (wider - width) // 2, room - wider))
                self._native.position = left, top

    def poll(self) -> list[WindowEvent]:
        """What has happened since the last call."""
        for event in pygame.event.get():
            if handler := self._handlers.get(event.type):
                handler(event)
        if self._resized:
            self._lay_out()
        self._keyboard.settle(time.monotonic())
        wanted = not (self.hides_pointer and self._over_picture)
        if pygame.mouse.get_visible() != wanted:
            pygame.mouse.set_visible(wanted)
        events = self._events.copy()
        self._events.clear()
        return events

    def show(self, frame: NDArray[np.uint8]) -> None:
        """Show an array of rows of RGB pixels, which must not be changed afterwards."""
        self._frame = frame
        if changed := self.picture.draw(_surface(), frame):
            pygame.display.update(changed)

    def _lay_out(self) -> None:
        self._resized = False
        surface = _surface()
        width, height = surface.get_size()
        bar_height = key_bar.height_for(width, height)
        area = pygame.Rect(0, 0, width, height - bar_height)
        self.bar = KeyBar(self._buttons, pygame.Rect(0, area.bottom, width, bar_height))
        surface.fill(_MARGIN)
        kept = self.panel.first_row if self.panel and self.panel.sheet == self._sheet else None
        self.panel = TextPanel(self._sheet, area, kept) if self._sheet else None
        if self.panel:
            area.height -= self.panel.rect.height
            self.panel.draw(surface)
        self.rack = None
        if self._devices:
            from video.window.device_rack import DeviceRack

            self.rack = DeviceRack([each.size for each in self._devices], area)
            self.rack.draw(surface, self._devices, _MARGIN)
            area.width -= self.rack.rect.width
        self.picture = StretchedPicture(picture.fit(area))
        if self._frame is not None:
            self.picture.draw(surface, self._frame)
        self.bar.draw(surface, self._hovered, self._held)
        pygame.display.flip()

    def _on_resize(self, _event: pygame.event.Event) -> None:
        self._resized = True

    def _on_quit(self, _event: pygame.event.Event) -> None:
        self.closing = True

    def _on_key_down(self, event: pygame.event.Event) -> None:
        key = HostKey(event.scancode, event.key, event.mod)
        if key.has(pygame.KMOD_ALT) and key.scan_code & 0xFF == scan_codes.ENTER:
            self._switch_key = key.place
        else:
            self._keyboard.down(key)

    def _on_key_up(self, event: pygame.event.Event) -> None:
        # Switching can take the focus for a moment, after which a held key looks newly pressed.
        if event.scancode == self._switch_key:
            self._release_everything()
            self._switch_full_screen()
        else:
            self._keyboard.up(event.scancode)

    def _switch_full_screen(self) -> None:
        self._full_screen = not self._full_screen
        if self._full_screen:
            self._native.set_fullscreen(desktop=True)
        else:
            self._native.set_windowed()

    def _release_everything(self) -> None:
        self._switch_key = None
        self._keyboard.release_all()
        self._release_bar_key()
        self._point(self._pointer._replace(buttons=0))

    def _on_button_down(self, event: pygame.event.Event) -> None:
        button = self.bar.button_at(event.pos)
        if self.picture.rect.collidepoint(event.pos):
            self._move(event.pos, self._pointer.buttons | _MOUSE_BUTTONS.get(event.button, 0))
        elif button and event.button == pygame.BUTTON_LEFT:
            self._press_bar_key(button)
        elif self.rack and (operated := self.rack.click(event.pos)):
            if event.button == pygame.BUTTON_LEFT:
                self._events.append(operated)
        elif self.panel and event.button == pygame.BUTTON_LEFT:
            self._press_panel(self.panel, event.pos)

    def _on_button_up(self, event: pygame.event.Event) -> None:
        if event.button == pygame.BUTTON_LEFT:
            self._release_bar_key()
        self._move(event.pos, self._pointer.buttons & ~_MOUSE_BUTTONS.get(event.button, 0))

    def _move(self, position: tuple[int, int], buttons: int) -> None:
        self._over_picture = self.picture.rect.collidepoint(position)
        dragging = bool(self._pointer.buttons)
        if self._over_picture or dragging:
            self._point(Pointer(*self.picture.frame_position(position), buttons))
        self._light(None if dragging else self.bar.button_at(position), self._held)

    def _point(self, pointer: Pointer) -> None:
        if pointer != self._pointer:
            self._pointer = pointer
            self._events.append(pointer)

    def _press_panel(self, panel: TextPanel, position: tuple[int, int]) -> None:
        pressed = (each for each, rect in panel.controls().items() if rect.collidepoint(position))
        control = next(pressed, None)
        if control == "x":
            self.set_sheet(None)
            self._events.append(Dismissed())
        elif control:
            panel.turn_page(1 if control == "▼" else -1)
            self._draw_panel(panel)
        elif panel.sheet.is_a_choice and (line := panel.line_at(position)) is not None:
            self._events.append(Chosen(line))

    def _on_wheel(self, event: pygame.event.Event) -> None:
        if self.panel:
            self.panel.scroll(-_ROWS_A_NOTCH * event.y)
            self._draw_panel(self.panel)

    def _draw_panel(self, panel: TextPanel) -> None:
        panel.draw(_surface())
        pygame.display.update(panel.rect)

    def _press_bar_key(self, button: Button) -> None:
        """A key stays down for as long as its button does."""
        self._release_bar_key()
        key = button.key
        self._events.append(Key(key[0], True, key[1]) if key else Clicked(button.action))
        self._light(button, button)

    def _release_bar_key(self) -> None:
        if self._held and self._held.key:
            self._events.append(Key(self._held.key[0], False))
        self._light(self._hovered, None)

    def _light(self, hovered: Button | None, held: Button | None) -> None:
        if (hovered, held) != (self._hovered, self._held):
            self._hovered, self._held = hovered, held
            self.bar.draw(_surface(), hovered, held)
            pygame.display.update(self.bar.rect)


def _surface() -> pygame.Surface:
    surface = pygame.display.get_surface()
    assert surface is not None, "the window is closed"
    return surface
