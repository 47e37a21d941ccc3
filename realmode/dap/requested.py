"""The breakpoints that an editor has asked for. Each request replaces one group of them."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, count
from pathlib import Path

from asm.sources import Sources, canonical
from emu.memory import MEGABYTE
from realmode.dap.arguments import Handler
from realmode.dap.client import Client
from realmode.dap.inspection import address_of
from realmode.dap.wire import Json
from realmode.debugger import commands
from realmode.debugger.breakpoints import Breakpoint, at_address, at_line, with_condition
from realmode.debugger.session import Debugger
from realmode.errors import UsageError
from realmode.language.edits import moved_lines


@dataclass
class _Source:
    path: str


@dataclass
class _Fields:
    """A breakpoint in a request. Each of the protocol's four kinds has its own for the place."""

    line: int = 0
    name: str = ""
    instructionReference: str = ""
    offset: int = 0
    dataId: str = ""
    accessType: str = "write"
    condition: str = ""
    hitCondition: str = ""
    logMessage: str = ""


_Maker = Callable[[Debugger, _Fields], Breakpoint]


@dataclass
class _Request:
    number: int
    reason: str  # as a `stopped` event gives it
    make: _Maker
    fields: _Fields


class RequestedBreakpoints:
    """Requests may come before the launch, and then wait for the program."""

    def __init__(self, client: Client) -> None:
        self._client = client
        self._debugger: Debugger | None = None
        self._groups: dict[tuple[str, str], list[_Request]] = {}
        self._numbers = count(1)
        self.requests: dict[str, Handler] = {
            "setBreakpoints": self._set_lines,
            "setFunctionBreakpoints": self._setter("function breakpoint", _named),
            "setInstructionBreakpoints": self._setter("instruction breakpoint", _at_instruction),
            "setDataBreakpoints": self._setter("data breakpoint", _on_data),
        }

    def _all(self) -> Iterator[_Request]:
        return chain.from_iterable(self._groups.values())

    def attach(self, debugger: Debugger) -> None:
        self._debugger = debugger
        for request in self._all():
            changed = {"reason": "changed", "breakpoint": self._grant(request)}
            self._client.event("breakpoint", changed)

    def own_of(self, debugger: Debugger) -> list[Breakpoint]:
        """The breakpoints that were typed in the console, which the editor does not know of."""
        return [each for each in debugger.breakpoints if not each.request]

    def describe_hit(self, breakpoint: Breakpoint) -> Json:
        """The fields of a `stopped` event."""
        for request in self._all():
            if request.number == breakpoint.request:
                return {"reason": request.reason, "hitBreakpointIds": [request.number]}
        is_data = breakpoint.kind in ("change", "write", "value")
        return {"reason": "data breakpoint" if is_data else "breakpoint"}

    def _setter(self, reason: str, make: _Maker) -> Handler:
        def set_all(breakpoints: Sequence[_Fields] = ()) -> Json:
            return self._replace(reason, "", make, breakpoints)

        return set_all

    def _set_lines(
        self, source: _Source, breakpoints: Sequence[_Fields] = (), lines: Sequence[int] = ()
    ) -> Json:
        path = self._client.path(source.path)
        text = Sources().peek(Path(path))  # The program may be built from another version.

        def make(debugger: Debugger, each: _Fields) -> Breakpoint:
            file = debugger.code.find_file(path)
            line = each.line + 1 - self._client.first_line
            return at_line(debugger.code, file, _moved(line, text, debugger.code.files[file]))

        wanted = breakpoints or [_Fields(line) for line in lines]
        return self._replace("breakpoint", str(canonical(path)), make, wanted)

    def _replace(self, reason: str, path: str, make: _Maker, wanted: Sequence[_Fields]) -> Json:
        old = {request.number for request in self._groups.get((reason, path), ())}
        if debugger := self._debugger:
            debugger.breakpoints = [
                each for each in debugger.breakpoints if each.request not in old
            ]
        group = [_Request(next(self._numbers), reason, make, each) for each in wanted]
        self._groups[reason, path] = group
        return {"breakpoints": [self._grant(request) for request in group]}

    def _grant(self, request: _Request) -> Json:
        refused = {"id": request.number, "verified": False}
        if not (debugger := self._debugger):
            return refused | {"reason": "pending", "message": "the program is not loaded yet"}
        try:
            if request.fields.hitCondition or request.fields.logMessage:
                raise UsageError("hit counts and log messages are not supported")
            plain = request.make(debugger, request.fields)
            whole = with_condition(debugger.computer, plain, request.fields.condition)
        except UsageError as error:
            return refused | {"reason": "failed", "message": str(error)}
        debugger.breakpoints.append(whole._replace(request=request.number))
        granted = {"id": request.number, "verified": True}
        if not plain.line:
            return granted
        file, line = plain.line
        line = _moved(line, debugger.code.files.get(file, ()), Sources().peek(Path(file)))
        return granted | self._client.line(file, line)


def _moved(line: int, old: Sequence[str], new: Sequence[str]) -> int:
    return moved_lines(old, new)[line - 1] + 1 if new and 0 < line <= len(old) else line


def _named(debugger: Debugger, fields: _Fields) -> Breakpoint:
    return commands.parse_breakpoint(debugger, fields.name)


def _at_instruction(debugger: Debugger, fields: _Fields) -> Breakpoint:
    address = address_of(fields.instructionReference, fields.offset)
    if not 0 <= address < MEGABYTE:
        raise UsageError("that is outside the first megabyte")
    return at_address(debugger.code, address, f"{address:05X}h")


def _on_data(debugger: Debugger, fields: _Fields) -> Breakpoint:
    if fields.accessType != "write":
        raise UsageError("stopping at a read is not supported")
    if fields.dataId.startswith("="):
        return commands.parse_watchpoint(debugger, fields.dataId[1:])
    match = re.fullmatch(r"([0-9]{1,7})/([1-9][0-9]{0,6})/(.*)", fields.dataId)
    if not match:
        raise UsageError('"dataId" must come from a dataBreakpointInfo request')
    address, size = int(match[1]), int(match[2])
    return Breakpoint("change", match[3], range(address, address + size))
