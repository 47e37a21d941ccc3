"""From the bytes of a file, however it was saved, to lines of text; and strings back to bytes.

A file that is not Unicode is read as code page 437, whatever it really is. That maps all 256
bytes one to one, so its strings come out as the bytes that went in.
"""

from __future__ import annotations

import codecs

CODE_PAGE = "cp437"
MARK = "\ufeff"
_MARKS = {
    "utf-32-le": codecs.BOM_UTF32_LE,  # It begins with the mark of UTF-16, so it comes first.
    "utf-32-be": codecs.BOM_UTF32_BE,
    "utf-16-le": codecs.BOM_UTF16_LE,
    "utf-16-be": codecs.BOM_UTF16_BE,
    "utf-8": codecs.BOM_UTF8,
}
_CONTROLS = bytes([*range(7), *range(14, 26), *range(28, 32)])
_CONTROL_GLYPHS = "\0☺☻♥♦♣♠•◘○◙♂♀♪♫☼►◄↕‼¶§▬↨↑↓→←∟↔▲▼"
_LOOKALIKES = {"⌂": 0x7F, "β": 0xE1, "μ": 0xE6, "\u2126": 0xEA, "∑": 0xE4, "∈": 0xEE}


def decode(data: bytes) -> list[str] | None:
    """The lines of a source file, or None if it is not text."""
    encoding = encoding_of(data)
    text = data.decode(encoding, "replace").removeprefix(MARK)
    text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    before, _, after = text.partition("\n\x1a")
    if "\n" not in after.rstrip():  # MASM and TASM read on, if more lines follow a Ctrl-Z.
        text = before.rstrip("\0\x1a")
    sample = text[:4096].encode("ascii", "replace")
    controls = len(sample) - len(sample.translate(None, _CONTROLS))
    if controls * 25 > len(sample):
        return None
    lines = text.removesuffix("\n").split("\n")
    if text.isascii() and "\x1a" not in text:
        return lines
    from asm.typography import plain_lines  # Its patterns would slow every start.

    return plain_lines(lines, is_unicode=encoding != CODE_PAGE)


def encoding_of(data: bytes) -> str:
    """The codec that a source is read with. It leaves a byte order mark in the text."""
    for codec, mark in _MARKS.items():
        if data.startswith(mark):
            return codec
    even, odd = data[0:512:2], data[1:512:2]  # In UTF-16, every other byte of ASCII text is zero.
    for low, high, codec in ((even, odd, "utf-16-le"), (odd, even, "utf-16-be")):
        if high.count(0) * 2 > len(high) and low.count(0) * 20 < len(low):
            return codec
    try:
        data.decode("utf-8")
    except UnicodeDecodeError:
        return CODE_PAGE
    return "utf-8"


def encode(text: str) -> tuple[bytes, str]:
    """A string's bytes in code page 437, and the characters that it lacks."""
    if text.isascii():
        return text.encode(), ""
    from unicodedata import normalize

    from asm.typography import PLAIN

    data = bytearray()
    missing = ""
    for character in normalize("NFC", text):
        if encoded := character.encode("cp437", "ignore"):
            data += encoded
        elif character in _CONTROL_GLYPHS:
            data.append(_CONTROL_GLYPHS.index(character))
        elif character in _LOOKALIKES:
            data.append(_LOOKALIKES[character])
        else:
            nearest = PLAIN.get(ord(character)) or normalize("NFD", character)[0]
            data += nearest.encode("cp437", "replace")
            missing += character
    return bytes(data), missing
