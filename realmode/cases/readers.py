"""Small readers of a specification's values, which combine and report each mistake by its key."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Collection, Mapping
from difflib import get_close_matches
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from dos import names as dos_names
from realmode.analysis.registers import BITS
from realmode.computer import program as programs
from realmode.computer.program import BuildOptions, Program
from realmode.computer.views import FLAGS, PLACE, fitted, packed
from realmode.errors import LoadError
from realmode.files import read_within

LARGEST_FILE = 16 << 20
_LONGEST_PATH = 255
WIDTHS = {"bytes": 1, "words": 2, "dwords": 4}

Reader = Callable[[Any], Any]
"""Checks a TOML value and returns what it stands for, or raises ValueError."""


class Mistakes(ValueError):
    def __init__(self, found: list[tuple[str, str]]) -> None:
        super().__init__("\n".join(f"{at.lstrip('.')}: {what}" for at, what in found))
        self.found = found


class MistakeCollector:
    """Goes on after a mistake, so that all are reported at once."""

    def __init__(self) -> None:
        self.found: list[tuple[str, str]] = []

    def read(self, at: str, reader: Callable[..., Any], *values: Any) -> Any:
        try:
            return reader(*values)
        except Mistakes as error:
            self.found += [(at + below, what) for below, what in error.found]
        except ValueError as error:
            self.found.append((at, str(error)))
        return None

    def finish(self) -> None:
        if self.found:
            raise Mistakes(list(dict.fromkeys(self.found)))


def nearest(word: str, known: Collection[str]) -> str:
    near = get_close_matches(word.lower(), known, 1)
    return f"did you mean {near[0]}?" if near else f"use {', '.join(known)}"


def named(value: Any, reader: Callable[[str, Any], Any]) -> dict[str, Any]:
    """A table whose keys are the user's."""
    if not isinstance(value, dict):
        raise ValueError("must be a table")
    mistakes = MistakeCollector()
    result = {key: mistakes.read(f".{key}", reader, key, each) for key, each in value.items()}
    mistakes.finish()
    return result


def table(value: Any, readers: Mapping[str, Reader], *required: str) -> dict[str, Any]:
    def read_key(key: str, each: Any) -> Any:
        if key not in readers:
            raise ValueError(f"is not a key here; {nearest(key, readers)}")
        return readers[key](each)

    result = named(value, read_key)
    if missing := [key for key in required if key not in result]:
        raise ValueError(f"needs {' and '.join(missing)}")
    return result


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def listed(value: Any, reader: Reader) -> list[Any]:
    """A list, or its only item."""
    if not isinstance(value, list):
        return [reader(value)]
    mistakes = MistakeCollector()
    result = [mistakes.read(f"[{at}]", reader, each) for at, each in enumerate(value, 1)]
    mistakes.finish()
    return result


def text(value: Any) -> str:
    if not isinstance(value, str):
        raise ValueError("must be text in quotes")
    return value


def names(value: Any) -> tuple[str, ...]:
    """Any of them will do. In each, * stands for any characters."""
    if not all(found := listed(value, text)) or not found:
        raise ValueError("must be a name, or a list of names")
    return tuple(found)


def truth(value: Any) -> bool:
    if not isinstance(value, int) or value not in (0, 1):
        raise ValueError("must be true or false")
    return bool(value)


def number(lowest: float, highest: float, whole: bool = False) -> Reader:
    def check(value: Any) -> Any:
        if type(value) not in ((int,) if whole else (int, float)) or not lowest <= value <= highest:
            kind = "whole number" if whole else "number"
            advice = ", without quotes" if isinstance(value, str) else ""
            raise ValueError(f"must be a {kind} from {lowest:,} to {highest:,}{advice}")
        return value

    return check


def one_of(*choices: str) -> Reader:
    def check(value: Any) -> str:
        if str(value).lower() not in choices:
            raise ValueError(f"must be one of {', '.join(choices)}")
        return str(value).lower()

    return check


def in_code_page(value: str) -> bytes:
    try:
        return value.encode("cp437")
    except UnicodeEncodeError as error:
        raise ValueError(f"code page 437 has no {value[error.start]!r}") from None


def register_name(value: Any) -> str:
    """A register or a flag, as `pc.regs` spells it."""
    name = text(value).lower()
    name = "if_" if name == "if" else name
    if name not in BITS and name not in FLAGS:
        raise ValueError("is not a register")
    return name


def flag(name: str, value: Any) -> bool:
    if name.lower() != "if" and name.lower() not in FLAGS:
        raise ValueError(f"is not a flag; use {', '.join(FLAGS).replace('_', '')}")
    return truth(value)


def register(name: str, value: Any) -> int | str:
    """A number, or a name that stands for its offset. In a byte register, a character."""
    if register_name(name) in FLAGS:
        return truth(value)
    bits = BITS[name.lower()]
    if isinstance(value, str) and bits == 8 and len(value) == 1:
        return in_code_page(value)[0]
    if isinstance(value, str) and bits > 8 and value:
        return _not_a_number(value)
    return fitted(value, bits, name.upper())


def word(value: Any) -> int | str:
    return _not_a_number(value) if isinstance(value, str) else fitted(value, 16, "a stack word")


def _not_a_number(name: str) -> str:
    if name[:1].isdigit():
        raise ValueError("is a number in quotes; write it without them, as in 4660 or 0x1234")
    return name


def variable(_name: str, value: Any) -> bytes | list[int]:
    """The numbers are not packed yet, since only the program knows a variable's width."""
    if isinstance(value, str) and value:
        return in_code_page(value)
    if isinstance(value, dict) and set(value) == {"hex"}:
        return _hex(value["hex"])
    numbers = as_list(value)
    if not numbers or any(type(each) is not int for each in numbers):
        raise ValueError("must be a whole number, a list of them, or text")
    return numbers


class TypedBytes(NamedTuple):
    content: bytes
    width: int = 1
    is_text: bool = False


def data(value: Any) -> TypedBytes:
    """Text, or a table such as { words = [1, 2], size = 16 }. `size` adds zeros."""
    readers: dict[str, Reader] = {
        **{kind: partial(_numbers, kind) for kind in WIDTHS},
        "text": lambda each: TypedBytes(in_code_page(text(each)), is_text=True),
        "hex": lambda each: TypedBytes(_hex(each)),
        "size": number(0, 0xFFFF, whole=True),
    }
    if not isinstance(value, (str, dict)):
        raise ValueError("must be text, or a table such as { words = [1, 2] }")
    fields = table({"text": value} if isinstance(value, str) else value, readers)
    size = fields.pop("size", None)
    if len(fields) > 1 or (not fields and size is None):
        raise ValueError("needs one of bytes, words, dwords, text and hex, or a size")
    found: TypedBytes = next(iter(fields.values()), TypedBytes(b""))
    if size is not None and size < len(found.content):
        raise ValueError(f"has {len(found.content)} bytes, which is more than its size")
    return found._replace(content=found.content.ljust(size or 0, b"\0"))


def _numbers(kind: str, value: Any) -> TypedBytes:
    return TypedBytes(packed(as_list(value), WIDTHS[kind], f"a {kind[:-1]}"), WIDTHS[kind])


def unpacked(content: bytes, width: int, signed: bool = False) -> list[int]:
    starts = range(0, len(content), width)
    return [int.from_bytes(content[at : at + width], "little", signed=signed) for at in starts]


def _hex(value: Any) -> bytes:
    try:
        return bytes.fromhex(text(value))
    except ValueError:
        raise ValueError('must be pairs of hexadecimal digits, as in "0D 0A"') from None


class SpecFiles:
    """The files that a specification names, each read once."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.read: dict[str, bytes] = {}
        self._built: dict[str, Program] = {}

    def programs(self, value: Any) -> tuple[Program, ...]:
        return tuple(listed(value, self._program))

    def _program(self, name: Any) -> Program:
        self.at(name)
        if name not in self._built:
            try:
                self._built[name] = built = programs.read(self.path(name), BuildOptions())
                programs.check_loadable(built)
            except LoadError as error:
                raise ValueError(str(error)) from None
            for include in built.files[1:]:
                self.at(Path(os.path.relpath(include, self.folder)).as_posix())
        return self._built[name]

    def at(self, value: Any) -> bytes:
        if text(value) not in self.read:
            try:
                if self.path(value).exists() and not self.path(value).is_file():
                    raise ValueError(f"{value} is not a file")
                content = read_within(self.path(value), LARGEST_FILE)
            except OSError as error:
                raise ValueError(f"cannot read {value}: {error.strerror}") from None
            if content is None:
                raise ValueError(f"{value} has more than {LARGEST_FILE >> 20} MiB")
            self.read[value] = content
        return self.read[value]

    def path(self, name: str) -> Path:
        return self.folder / name.replace("\\", "/")

    def content(self, value: Any) -> bytes:
        if isinstance(value, str):
            return in_code_page(re.sub(r"\r?\n", "\r\n", value))
        if isinstance(value, dict) and set(value) == {"path"}:
            return self.at(value["path"])
        if isinstance(value, dict) and value and set(value) <= {*WIDTHS, "hex"}:
            return data(value).content
        raise ValueError('must be text or { path = "..." }; a name with a dot goes in quotes')

    def on_drive(self, name: str, value: Any) -> bytes:
        drive_name(name)
        return self.content(value)


def drive_name(name: Any) -> str:
    for part in text(name).split("/"):
        if not part.strip(". ") or dos_names.FORBIDDEN & set(part) or dos_names.device_named(part):
            raise ValueError("is not the name of a file on drive C:, such as DATA/IN.TXT")
    if len(name.encode("utf-8", "replace")) > _LONGEST_PATH:
        raise ValueError(f"is longer than {_LONGEST_PATH} characters")
    return str(name)


def is_register(name: str) -> bool:
    return name.lower() in (*BITS, *FLAGS, "if")


def place(value: Any) -> str:
    if not PLACE.fullmatch(text(value)):
        raise ValueError('is not a place such as "B800:0000", "DS:0200" or "Table+4"')
    return str(value)


def memory(at: str, value: Any) -> TypedBytes:
    place(at)
    if not (found := data(value)).content:
        raise ValueError("is empty")
    return found


def extent(value: Any) -> tuple[str, int | None]:
    """A name, or a range such as "DS:0200-020F" as its start and its size."""
    if match := re.fullmatch(r"(\w+:([0-9a-f]{1,4})h?)-([0-9a-f]{1,4})h?", text(value), re.I):
        if (size := int(match[3], 16) - int(match[2], 16) + 1) < 1:
            raise ValueError("ends before it starts")
        return place(match[1]), size
    if not re.fullmatch(r"[^\W\d][\w.@$?]*|[.@$?][\w.@$?]+", value):
        raise ValueError('is neither a name nor a range such as "DS:0200-020F"')
    return value, None
