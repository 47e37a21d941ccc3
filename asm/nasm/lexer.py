"""The tokens of NASM: its numbers and strings."""

from __future__ import annotations

import re

from asm.decoding import encode
from asm.errors import SourceError
from asm.sources import check_length
from asm.tokens import Cursor, Line

_LETTER = r"[^\s\x00-\"%-\-/:->\[-^`{-}\x7f]"  # of any alphabet, digits, and _ $ # @ ~ . ?
STRING = r"""'[^']*'|"[^"]*"|`(?:[^`\\]|\\.)*`"""
TOKEN = re.compile(
    rf"\d[\d_]*\.[\d_]*(?:[eE][-+]?\d+)?|\d+[eE][-+]\d+(?!\w)|(?!~){_LETTER}+|;.*|{STRING}"
    r"|<=>|<<<?|>>>?|[=!<>]=|<>|&&|\|\||\^\^|//|%[%+]|\S"
)
_RADIXES = {"b": 2, "y": 2, "o": 8, "q": 8, "d": 10, "t": 10, "h": 16, "x": 16}
_ESCAPES = dict(zip("abtnvfre", b"\a\b\t\n\v\f\r\x1b", strict=True))


def words_of(text: str, is_as_written: bool = False) -> list[str]:
    """A line of a file may be of any length, as where a tool has written a picture into it."""
    words = TOKEN.findall(text if is_as_written else check_length(text))
    if words and words[-1][0] == ";":
        words.pop()
    return words


def tokenize(line: Line) -> Cursor:
    return Cursor(line, words_of(line.text, line.text is line.source and not line.caller))


def directive_name(line: Line) -> str:
    """The word after the % that starts a line, if one does."""
    text = line.text.lstrip()
    return "".join(words_of(text[:40])[1:2]).lower() if text.startswith("%") else ""


def is_number(word: str) -> bool:
    return word.removeprefix("$")[:1].isdigit()


def is_real(key: str) -> bool:
    return "." in key or ("e" in key and key.replace("e", "", 1).translate(_NO_SIGNS).isdigit())


_NO_SIGNS = str.maketrans("", "", "+-")


def integer(key: str, at: int) -> int:
    """Where both a prefix and a suffix could give the radix, as in 0bh, the larger one does."""
    prefix = 16 if key[0] == "$" else _RADIXES.get(key[1], 0) if key[0] == "0" and key[2:] else 0
    suffix = _RADIXES.get(key[-1], 0)
    if prefix > suffix:
        digits, radix = key[1 if key[0] == "$" else 2 :], prefix
    elif suffix > prefix:
        digits, radix = key[:-1], suffix
    else:
        digits, radix = key, 10
    try:
        if len(digits) <= 80:
            return int("00" + digits.replace("_", ""), radix)
    except ValueError:
        pass
    raise SourceError(f"'{key[:40]}' is not a number", at)


def string(word: str) -> tuple[bytes, str]:
    """A string's bytes, and the characters that code page 437 lacks."""
    if word[0] != "`":
        return encode(word[1:-1])
    data, missing = b"", ""
    escape = r"\\([0-7]{1,3}|[xX][\da-fA-F]{1,2}|u[\da-fA-F]{4}|.)"
    for position, part in enumerate(re.split(escape, word[1:-1])):
        if position % 2 and part[0] in "01234567":
            data += bytes([int(part, 8) & 0xFF])
        elif position % 2 and len(part) > 1:
            code = int(part[1:], 16)
            data += chr(code).encode("utf-8", "replace") if part[0] == "u" else bytes([code])
        elif position % 2 and part in _ESCAPES:
            data += bytes([_ESCAPES[part]])
        else:
            encoded, lacking = encode(part)
            data, missing = data + encoded, missing + lacking
    return data, missing


def split_arguments(words: list[str]) -> list[list[str]]:
    """Splits at the commas outside braces, and takes the braces off."""
    arguments: list[list[str]] = [[]]
    depth = 0
    for word in words:
        depth -= word == "}"
        if word == "," and depth <= 0:
            arguments.append([])
        elif depth or word not in ("{", "}"):
            arguments[-1].append(word)
        depth += word == "{"
    return arguments if words else []
