"""The plain part of a case. Its runs and its checks read this, and need not know each other."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from realmode.cases.readers import SpecFiles
from realmode.computer.program import Program

BEFORE_EXIT = "before exit"


class Context(NamedTuple):
    """What the meaning of an expectation depends on."""

    files: SpecFiles
    version: int = 2
    is_call: bool = False
    buffers: Collection[str] = ()
    answer: str = "last number"
    base: tuple[int, ...] = (10,)
    ignore: tuple[str, ...] = ()
    names: Mapping[str, tuple[str, ...]] = {}

    def require_call(self) -> None:
        if not self.is_call:
            raise ValueError("is about a procedure, so the case needs `call`")


@dataclass(frozen=True, kw_only=True)
class CaseSettings:
    table: dict[str, Any]  # as it was written
    context: Context
    files: dict[str, bytes]
    call: str = ""
    at: str = ""
    then: tuple[Program, ...] = ()
    ending: str = "end"
    echo: bool = True
    limit: float = 10  # emulated seconds
    cycles: int = 0  # as in `Settings`
    timeout: float = 30  # seconds of the host's time
    max_instructions: int | None = None
    max_output: int = 1 << 20
    max_disk: int = 4 << 20

    @property
    def vector(self) -> int | None:
        """Of the interrupt that it calls, if it calls one."""
        return int(self.call[4:6], 16) if self.call.startswith("INT ") else None

    @property
    def start(self) -> tuple[object, ...]:
        """Is the same for two cases that enter a program at the same place."""
        return self.call, self.call and self.at, *self.context.names.items()

    @property
    def given_variables(self) -> dict[str, Any]:
        return dict(self.table.get("set", {}).get("variables", ()))

    @property
    def has_negative_inputs(self) -> bool:
        """A case with a negative input is likely to mean all its numbers as signed."""
        return any(type(each) is int and each < 0 for each in _leaves(self.table.get("set")))


def _leaves(value: Any) -> Iterator[Any]:
    if isinstance(value, (dict, list)):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _leaves(each)
    else:
        yield value
