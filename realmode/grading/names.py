"""The names of students and of their files: read from bytes, shown, compared and put on a disk."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress

from asm.decoding import CODE_PAGE
from asm.program import printable
from dos.names import FORBIDDEN, device_named

# The code pages in which Windows writes a zip's names, and those in which it saves a text.
_CODE_PAGES = (
    "gbk", "cp932", "cp949", "cp950", "cp866", "cp1251", "cp850", "cp1252", "cp852", "cp1250",
    "cp737", "cp1253", "cp857", "cp1254", "cp862", "cp1255", "cp720", "cp1256", "cp874",
)  # fmt: skip
_JOINERS = "\u200c\u200d"  # They are part of the spelling in Persian and in Indian scripts.
_LONGEST_ON_DISK = 60  # characters, of up to four bytes each


def decoded(raw: bytes, encoding: str | None) -> tuple[str, bool]:
    """A name that does not state its encoding, and whether the reading is a guess.

    macOS writes UTF-8 without saying so. Code page 437 keeps different bytes different.
    """
    for codec in filter(None, ("utf-8", encoding)):
        with suppress(UnicodeError):
            return raw.decode(codec), False
    return raw.decode(CODE_PAGE), True


def readings(name: str) -> set[str]:
    """What a name may really be, if it was read as code page 437. All are in lower case."""
    found = {name}
    for codec in () if name.isascii() else _CODE_PAGES:
        with suppress(UnicodeError):
            found.add(name.encode(CODE_PAGE).decode(codec))
    return {unicodedata.normalize("NFC", each).lower() for each in found}


def words(name: str) -> list[str]:
    """What is left of a name when case, punctuation and the width of characters do not count."""
    return re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", name).casefold())


def shown(text: str) -> str:
    """As `printable`, but the spaces and joiners of other scripts stay."""
    if text.isprintable():
        return text
    return "".join(
        c if c in _JOINERS or unicodedata.category(c) == "Zs" else printable(c) for c in text
    )


def listed(names: Sequence[str], most: int) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if names[most:] else "")


def on_disk(name: str) -> str:
    """A name that every host takes for a file, Windows included."""
    name = shortened(name, _LONGEST_ON_DISK)
    name = "".join(c if shown(c) == c and c not in FORBIDDEN else "_" for c in name)
    prefix = "_" if device_named(name) or name.startswith(".") else ""
    return prefix + name.rstrip(". ") or "_"


def shortened(name: str, longest: int) -> str:
    return name if len(name) <= longest else name[: longest // 2] + name[-longest // 2 :]
