"""The panels of devices, in columns beside the screen."""

from __future__ import annotations

import io
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from video.panel import Panel, PanelText
from video.window.events import Operated
from video.window.sdl import pygame
from video.window.text_panel import dots_of

_GAP = 8  # in a panel's own units
_SHARE_OF_ONE, _SHARE_OF_MORE = 0.36, 0.52  # of the window's width, for so many columns
_OVERSAMPLING = 3  # drawn at their own size, small letters are unevenly spaced
_FONT_SHARE = 0.72  # pygame's own font comes out at about this share of the size asked for

Size = tuple[int, int]


def _stacked(sizes: Sequence[Size], columns: int) -> tuple[list[Size], Size]:
    """Put each panel under the shortest column. Returns their corners, and the size of it all."""
    pitch, heights, corners = max(width for width, _ in sizes) + _GAP, [_GAP] * columns, []
    for _, height in sizes:
        column = heights.index(min(heights))
        corners.append((_GAP + column * pitch, heights[column]))
        heights[column] += height + _GAP
    return corners, (_GAP + columns * pitch, max(heights))


class DeviceRack:
    """The rack stands at the right of `area`, in as many columns as make the panels largest."""

    def __init__(self, sizes: Sequence[Size], area: pygame.Rect) -> None:
        def scale_in(columns: int) -> float:
            width, height = _stacked(sizes, columns)[1]
            share = _SHARE_OF_ONE if columns == 1 else _SHARE_OF_MORE
            return min(area.width * share / width, area.height / height)

        columns = max(range(1, len(sizes) + 1), key=scale_in)
        corners, (width, height) = _stacked(sizes, columns)
        self._scale = scale = max(scale_in(columns), 0.01)
        self.rect = pygame.Rect(0, 0, width * scale, height * scale)
        self.rect.midright = area.midright
        self._corners = [
            (self.rect.left + round(x * scale), self.rect.top + round(y * scale))
            for x, y in corners
        ]
        self._shown: list[Panel] = []

    def draw(
        self, surface: pygame.Surface, panels: Sequence[Panel], behind: tuple[int, int, int]
    ) -> list[pygame.Rect]:
        """Bring the surface up to date, and return what changed."""
        changed = []
        for panel, corner in zip(panels, self._corners, strict=True):
            if panel not in self._shown:
                image = image_of(panel, self._scale)
                surface.fill(behind, image.get_rect(topleft=corner))
                changed.append(surface.blit(image, corner))
        self._shown = list(panels)
        return changed

    def png(self) -> bytes:
        image, file = pygame.Surface(self.rect.size, pygame.SRCALPHA), io.BytesIO()
        for panel, (left, top) in zip(self._shown, self._corners, strict=True):
            image.blit(image_of(panel, self._scale), (left - self.rect.left, top - self.rect.top))
        pygame.image.save(image, file, "devices.png")
        return file.getvalue()

    def click(self, position: tuple[int, int]) -> Operated | None:
        for panel, (left, top) in zip(self._shown, self._corners, strict=True):
            x, y = (position[0] - left) / self._scale, (position[1] - top) / self._scale
            if control := panel.control_at(x, y):
                return Operated(panel, control)
        return None


def image_of(panel: Panel, scale: float) -> pygame.Surface:
    image = pygame.image.load(io.BytesIO(panel.svg(scale)), "panel.svg")
    for text in panel.texts:
        words = _written(text._replace(x=0, y=0), scale)
        share_to_the_left = {"left": 0, "centre": 0.5, "right": 1}[text.align]
        left = text.x * scale - words.get_width() * share_to_the_left
        image.blit(words, (round(left), round(text.y * scale - words.get_height() / 2)))
    return image


@lru_cache(maxsize=16)
def _font(size: int) -> pygame.font.Font:
    return pygame.font.Font(None, size)


@lru_cache(maxsize=512)
def _written(text: PanelText, scale: float) -> pygame.Surface:
    size = min(max(text.size * scale, 2), 200)
    if not text.fixed_width:
        font = _font(round(_OVERSAMPLING * size / _FONT_SHARE))
        large = font.render(text.text, True, text.colour)
        return pygame.transform.smoothscale_by(large, 1 / _OVERSAMPLING)
    dots = dots_of(text.text)
    image = pygame.Surface(dots.shape, pygame.SRCALPHA)
    image.fill(text.colour)
    pygame.surfarray.pixels_alpha(image)[:] = dots * np.uint8(255)
    return pygame.transform.smoothscale(image, (0.6 * size * len(text.text), 1.2 * size))
