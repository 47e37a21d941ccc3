"""A program to try a case on when there is no reference. It has each name that the case uses."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from asm.program import COM_ORIGIN, Assembly, Symbol
from realmode.cases.case import Case
from realmode.cases.readers import as_list
from realmode.cases.subject import Subject
from realmode.computer.program import BuildOptions
from realmode.files import write_whole

_RET = b"\xc3"
_ROOM, _FIRST_SEGMENT, _PLACES = 0x4000, 0x1000, 30  # for the variables, which hold zeros


def stand_in(cases: Sequence[Case], folder: Path) -> Subject:
    """`folder` is a new one, in a workspace."""
    (folder / "drive").mkdir()
    write_whole(folder / "empty.com", _RET)
    subject = Subject(folder / "empty.com", BuildOptions(), folder / "drive")
    code = {name for case in cases for name in (case.call, case.at) if name}
    data = sorted({name for case in cases for name in _names(case)} - code)
    symbols = [Symbol(name, "label", 0, COM_ORIGIN, "near", 0, 0, None) for name in code]
    for number, name in enumerate(data):
        segment = _FIRST_SEGMENT + number % _PLACES * (_ROOM >> 4)
        symbols.append(Symbol(name, "variable", segment, 0, "dword", 4, _ROOM, None))
    assembly = Assembly("com", _RET, tuple(symbols), (), "nasm", ())
    subject.program = subject.program._replace(assembly=assembly)
    return subject


def _names(case: Case) -> Iterator[str]:
    tables: list[dict[str, Any]] = [case.table.get(key, {}) for key in ("set", "expect")]
    for table in *tables, *case.answers[:1]:
        words = [*table.get("variables", ()), *table.get("memory", ())]
        words += table.get("registers", {}).values()
        for word in *words, *as_list(table.get("stack")), *as_list(table.get("writes_only")):
            if isinstance(word, str) and word not in case.context.buffers:
                yield re.split(r" *\+", word)[0]
