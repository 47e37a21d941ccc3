"""Turns a picture into pixels, line by line as the adapter scans it, but all lines at once."""

from __future__ import annotations

from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from video.picture import Lettering, MouseCursor, Picture, PictureLayout
from video.planes import GLYPH_SLOT

Frame = NDArray[np.uint8]
"""Height by width by red, green and blue."""

_Array = NDArray[Any]

# Each byte as eight bytes of 0 or 1, leftmost pixel first, packed in one number.
_BITS = np.unpackbits(np.arange(256, dtype=np.uint8)).view(np.uint64)
_EIGHT_TIMES = np.uint64(0x0101010101010101)
_PIXELS_FETCHED = {"256 colours": 4, "15 bits": 2, "16 bits": 2, "24 bits": 1}
_WHITE = {"2 colours": 1, "4 colours": 3, "15 bits": 0x7FFF, "16 bits": 0xFFFF, "24 bits": 0xFFFFFF}


def render(picture: Picture) -> Frame:
    return _coloured(_pixels(picture), picture)


class Renderer:
    """Remembers the last frame, and looks up colours only for the lines that have changed."""

    def __init__(self) -> None:
        self._picture: Picture | None = None
        self._pixels: _Array = np.empty((0, 0), np.uint8)
        self._frame: Frame = np.empty((0, 0, 3), np.uint8)

    def render(self, picture: Picture) -> Frame:
        last, self._picture = self._picture, picture
        if picture != last:
            before, self._pixels = self._pixels, _pixels(picture)
            self._colour(picture, before if last and _same_colours(last, picture) else None)
        return self._frame.copy()

    def _colour(self, picture: Picture, before: _Array | None) -> None:
        pixels = self._pixels
        if before is not None and before.shape == pixels.shape:
            changed = np.flatnonzero((pixels.view("u4") != before.view("u4")).any(axis=1))
            if len(changed) < len(pixels) * 3 // 4:
                self._frame[changed] = _coloured(pixels[changed], picture)
                return
        self._frame = _coloured(pixels, picture)


def _same_colours(one: Picture, other: Picture) -> bool:
    return one.colours == other.colours and one.layout.kind == other.layout.kind


def _pixels(picture: Picture) -> _Array:
    """The value of each pixel, before it is given a colour."""
    layout = picture.layout
    addresses, scans = _scan(layout)
    if picture.lettering:
        pixels = _text(picture, picture.lettering, addresses, scans)
    elif layout.kind == "2 colours":
        pixels = _two_colours(picture.memory, addresses, scans)
    elif layout.kind == "4 colours":
        pixels = _four_colours(picture.memory, addresses, scans)
    elif layout.kind == "16 colours":
        pixels = _sixteen_colours(picture.memory, addresses)
    else:  # the four bytes at an address are whole pixels
        pixel_size = 4 // _PIXELS_FETCHED[layout.kind]
        pixels = _fetch(picture.memory, "<u4", addresses).view(f"<u{pixel_size}")
    pixels = np.concatenate(
        (
            pixels[: layout.split, layout.panning :][:, : layout.width],
            pixels[layout.split :, layout.split_panning :][:, : layout.width],
        )
    )
    if picture.pointer and not picture.lettering:
        _draw_pointer(pixels, picture.pointer, _WHITE.get(layout.kind, 15))
    return pixels


@lru_cache(maxsize=2)
def _scan(layout: PictureLayout) -> tuple[_Array, _Array]:
    """The addresses that each line fetches, with one to spare for panning; its line in its row."""
    lines = np.arange(layout.height)
    above = lines < layout.split
    rows, scans = np.divmod(
        np.where(above, lines + layout.first_scan, lines - layout.split), layout.row_height
    )
    starts = above * layout.start + rows * layout.pitch
    fetches = layout.width // _PIXELS_FETCHED.get(layout.kind, 8) + 1
    return starts[:, None] + np.arange(fetches), scans[:, None]


def _fetch(memory: bytes, kind: str, addresses: _Array) -> _Array:
    return np.frombuffer(memory, kind).take(addresses, mode="wrap")


def _text(picture: Picture, lettering: Lettering, addresses: _Array, scans: _Array) -> _Array:
    cells = _fetch(picture.memory, "<u2", addresses)
    if pointer := picture.pointer:
        height = picture.layout.row_height
        if pointer.x >= 0 and pointer.y >= 0:
            cell = cells[pointer.y * height : (pointer.y + 1) * height, pointer.x : pointer.x + 1]
            cell[:] = cell & pointer.keep[0] ^ pointer.invert[0]
    attributes = cells >> 8
    glyphs = cells & 0xFF | (attributes & 8) << 5
    bits = _fetch(b"".join(lettering.fonts), "u1", glyphs * GLYPH_SLOT + scans)
    if lettering.underline < picture.layout.row_height:
        bits[(scans == lettering.underline) & (attributes & 0x77 == 1)] = 0xFF
    if lettering.blinked_off:
        bits[attributes >= 0x80] = 0
    if lettering.cursor:
        address, top, bottom = lettering.cursor
        bits[(addresses == address) & (scans >= top) & (scans <= bottom)] = 0xFF
    background = attributes >> 4 & (7 if lettering.blinks else 15)
    contrast = attributes & 15 ^ background  # the bits in which the foreground differs
    pixels: _Array = _BITS.take(bits) * contrast ^ _EIGHT_TIMES * background.astype("u8")
    return pixels.view(np.uint8)


def _two_colours(memory: bytes, addresses: _Array, scans: _Array) -> _Array:
    return np.unpackbits(_fetch(memory, "u1", addresses & 0x1FFF | (scans & 1) << 13), axis=1)


def _four_colours(memory: bytes, addresses: _Array, scans: _Array) -> _Array:
    words = _fetch(memory, "<u2", addresses & 0xFFF | (scans & 1) << 12)
    bits = np.unpackbits(words.view(np.uint8), axis=1)
    return bits[:, ::2] * 2 + bits[:, 1::2]


def _sixteen_colours(memory: bytes, addresses: _Array) -> _Array:
    planes = _fetch(memory, "<u4", addresses).view(np.uint8)
    pixels = _BITS.take(planes[:, ::4])
    for plane in 1, 2, 3:
        pixels |= (_BITS << np.uint64(plane)).take(planes[:, plane::4])
    return pixels.view(np.uint8)


def _draw_pointer(pixels: _Array, pointer: MouseCursor, white: int) -> None:
    height, width = pixels.shape
    columns = [x for x in range(16) if 0 <= pointer.x + x < width]
    rows = [y for y in range(16) if 0 <= pointer.y + y < height]
    if rows and columns:
        keep, invert = (
            np.unpackbits(np.array(mask, ">u2").view(np.uint8)).reshape(16, 16)[rows][:, columns]
            for mask in (pointer.keep, pointer.invert)
        )
        under = pixels[pointer.y + rows[0] :, pointer.x + columns[0] :][: len(rows), : len(columns)]
        under[:] = under * keep ^ invert.astype(pixels.dtype) * white


def _coloured(pixels: _Array, picture: Picture) -> Frame:
    if pixels.itemsize == 4:
        return pixels.view(np.uint8).reshape(*pixels.shape, 4).take((2, 1, 0), axis=2)
    if pixels.itemsize == 2:
        return _high_colours(6 if picture.layout.kind == "16 bits" else 5).take(pixels, axis=0)
    levels = np.frombuffer(picture.colours, np.uint8).reshape(-1, 3)
    colours: _Array = levels << 2 | levels >> 4
    if len(colours) > 16:
        return _two_at_a_time(pixels, colours.tobytes())
    quads = pixels.view("<u4")
    quads = quads | quads >> 4
    runs = quads & 0xFF | quads >> 8 & 0xFF00  # four pixels of four bits each
    frame: Frame = _four_at_a_time(colours.tobytes()).take(runs, axis=0)
    return frame.reshape(*pixels.shape, 3)


def _two_at_a_time(pixels: _Array, colours: bytes) -> Frame:
    """Look up two pixels as one 8-byte number, for speed. The next pair covers the spare bytes."""
    pairs = _pairs(colours).take(pixels.view("<u2").ravel())
    frame = np.empty(len(pairs) * 6 + 2, np.uint8)
    np.ndarray(len(pairs), "<u8", frame, strides=(6,))[:] = pairs
    return frame[:-2].reshape(*pixels.shape, 3)


@lru_cache(maxsize=1)
def _pairs(colours: bytes) -> _Array:
    single = np.frombuffer(colours, np.uint8).reshape(-1, 3) @ np.array((1, 1 << 8, 1 << 16), "<u8")
    pairs: _Array = (single | single[:, None] << np.uint64(24)).ravel()
    return pairs


@lru_cache(maxsize=2)
def _high_colours(green_bits: int) -> Frame:
    """The colour of each word: five bits of red, then green, then five of blue."""
    words = np.arange(0x10000)
    fields = (5 + green_bits, 5), (5, green_bits), (0, 5)
    guns = [(words >> shift << 8 - bits & 0xFF, bits) for shift, bits in fields]
    return np.stack([gun | gun >> bits for gun, bits in guns], axis=1).astype(np.uint8)


@lru_cache(maxsize=1)
def _four_at_a_time(sixteen_colours: bytes) -> _Array:
    """The colours of every run of four pixels, because look-ups are the slowest step."""
    table = np.frombuffer(sixteen_colours, "V3")
    for _ in range(2):
        pairs = np.empty((len(table), len(table), 2), table.dtype)
        pairs[:, :, 0], pairs[:, :, 1] = table, table[:, None]
        table = pairs.reshape(-1).view(f"V{table.itemsize * 2}")
    return table.view(np.uint8).reshape(-1, 12)
