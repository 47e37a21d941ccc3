"""The keys under the screen, for a mouse or a finger."""

from __future__ import annotations

from collections.abc import Sequence

from video.window.events import Button
from video.window.sdl import pygame

BACKGROUND = (24, 26, 32)
_EDGE, _LABEL = (10, 11, 14), (232, 234, 240)
_FACE, _ACCENT_FACE = (58, 62, 74), (36, 84, 184)
_HOVER_LIGHT = 0.14
_UP = ((5, 0), (10, 5), (6.2, 5), (6.2, 10), (3.8, 10), (3.8, 5), (0, 5))
_OUTLINES: dict[str, Sequence[tuple[float, float]]] = {  # the font lacks these, so they are drawn
    "↵": ((0, 6), (4, 2.5), (4, 5), (9, 5), (9, 0), (11, 0), (11, 7), (4, 7), (4, 9.5)),
    "↑": _UP,
    "↓": [(x, 10 - y) for x, y in _UP],
    "←": [(y, x) for x, y in _UP],
    "→": [(10 - y, x) for x, y in _UP],
}
_OVERSAMPLING = 3  # pygame's shapes have jagged edges
_MOST_OF_THE_WIDTH = 0.97
# In heights of the bar:
_KEY_HEIGHT, _GAP, _GROUP_GAP, _PADDING, _FONT_SIZE = 0.66, 0.11, 0.4, 0.25, 0.42


def height_for(width: int, height: int) -> int:
    """The bar's height in a window of this size."""
    return max(1, min(width // 15, height // 9, 80))


class KeyBar:
    """Groups of buttons in a row."""

    def __init__(self, groups: Sequence[Sequence[Button]], rect: pygame.Rect) -> None:
        self.rect = rect
        self._images: dict[tuple[Button, bool, bool], pygame.Surface] = {}
        self._unit: float = rect.height
        width = self._lay_out(groups)
        if width > rect.width * _MOST_OF_THE_WIDTH:
            self._unit *= rect.width * _MOST_OF_THE_WIDTH / width
            width = self._lay_out(groups)
        for _, key in self.keys:
            key.move_ip(rect.centerx - width // 2, rect.centery - key.height // 2)

    def _lay_out(self, groups: Sequence[Sequence[Button]]) -> int:
        """Place the buttons from the left edge, and return their whole width."""
        self.keys: list[tuple[Button, pygame.Rect]] = []
        self._font = pygame.font.Font(None, max(2, self._pixels(_FONT_SIZE)) * _OVERSAMPLING)
        left = 0
        for group in groups:
            for button in group:
                label_width = self._label(button.label).get_width() // _OVERSAMPLING
                width = max(
                    self._pixels(_KEY_HEIGHT * 1.1), label_width + 2 * self._pixels(_PADDING)
                )
                self.keys.append((button, pygame.Rect(left, 0, width, self._pixels(_KEY_HEIGHT))))
                left += width + self._pixels(_GAP)
            left += self._pixels(_GROUP_GAP - _GAP)
        return left - self._pixels(_GROUP_GAP)

    def _pixels(self, share: float) -> int:
        return max(1, round(share * self._unit))

    def button_at(self, position: tuple[int, int]) -> Button | None:
        """The gaps count too, since a finger is not precise."""
        for button, key in self.keys:
            reach = key.inflate(self._pixels(_GAP), self.rect.height - key.height)
            if reach.collidepoint(position):
                return button
        return None

    def draw(self, surface: pygame.Surface, hovered: Button | None, held: Button | None) -> None:
        surface.fill(BACKGROUND, self.rect)
        for button, key in self.keys:
            look = button, button == hovered, button == held
            if look not in self._images:
                self._images[look] = self._key_cap(button, key, *look[1:])
            surface.blit(self._images[look], key)

    def _key_cap(self, button: Button, key: pygame.Rect, lit: bool, sunk: bool) -> pygame.Surface:
        image = pygame.Surface((key.width * _OVERSAMPLING, key.height * _OVERSAMPLING), 0, 32)
        whole = image.get_rect()
        depth, radius = whole.height // 12, whole.height // 6
        face = pygame.Rect(0, depth if sunk else 0, whole.width, whole.height - depth)
        side = pygame.Rect(0, depth, *face.size)
        colour = pygame.Color(_ACCENT_FACE if button.accented else _FACE)
        image.fill(BACKGROUND)
        pygame.draw.rect(image, _EDGE, side, border_radius=radius)
        pygame.draw.rect(
            image, colour.lerp("white", _HOVER_LIGHT if lit else 0), face, border_radius=radius
        )
        label = self._label(button.label)
        image.blit(label, label.get_rect(center=face.center))
        return pygame.transform.smoothscale(image, key.size)

    def _label(self, text: str) -> pygame.Surface:
        if text[-1] not in _OUTLINES:
            return self._font.render(text, True, _LABEL)
        words = self._font.render(text[:-1], True, _LABEL)
        left, unit = words.get_width() if text[:-1] else 0, self._font.get_height() / 13
        label = pygame.Surface((left + round(12 * unit), self._font.get_height()), pygame.SRCALPHA)
        label.blit(words, (0, 0))
        outline = [(left + x * unit, (y + 1) * unit) for x, y in _OUTLINES[text[-1]]]
        pygame.draw.polygon(label, _LABEL, outline)
        return label
