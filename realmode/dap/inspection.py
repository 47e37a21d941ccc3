"""The requests that look at a stopped program, or change it."""

from __future__ import annotations

import base64
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Annotated, NamedTuple

from asm.sources import Sources
from emu.memory import MEGABYTE, linear
from emu.registers import FLAG_BITS
from realmode.analysis import values
from realmode.dap.arguments import Count, Handler
from realmode.dap.client import Client
from realmode.dap.wire import Json
from realmode.debugger import commands, operands, pointing, rows
from realmode.debugger.code import DisassemblyRow
from realmode.debugger.operands import Value
from realmode.debugger.places import Place, peek, segment_for
from realmode.debugger.session import Debugger
from realmode.debugger.watches import Watch
from realmode.errors import UsageError

_SCOPES = ("Variables", "Registers", "Flags", "Stack", "Screen", "Devices")  # references 1 and up
_MOST_ROWS = 4096


def address_of(reference: str, offset: int) -> int:
    """A memory reference is a linear address."""
    if not re.fullmatch(r"0[xX][0-9a-fA-F]{1,8}|[0-9]{1,10}", reference):
        raise UsageError(f"{reference[:40]!r} is not an address such as 0xB8000")
    return int(reference, 16 if "x" in reference.lower() else 10) + offset


def _reference(address: int) -> str:
    return f"0x{address:05X}"


def _parts(place: Place, filter: str, start: int, count: int) -> dict[str, Place]:
    if filter == ("named" if place.length > 1 else "indexed"):
        return {}
    return dict(map(place.part, range(place.part_count)[start:][: count or None]))


@dataclass
class Source:
    path: str = ""


class _Locals(NamedTuple):
    frame: int


class _InBase(NamedTuple):
    """One of the rows under a register."""

    register: Value
    base: values.Base


_Member = Value | _InBase | str
_Group = Place | _Locals | str  # what has members; a string is a register


def _by_name(registers: Iterable[rows.RegisterRow]) -> dict[str, _Member]:
    return {row.name.upper(): row.value for row in registers}


class Inspection:
    def __init__(self, debugger: Debugger, client: Client) -> None:
        self._debugger = debugger
        self._computer = debugger.computer
        self._client = client
        self._groups: dict[_Group, int] = {}  # with their references

    def _number_of(self, group: _Group) -> int:
        return self._groups.setdefault(group, len(_SCOPES) + len(self._groups) + 1)

    def stack_trace(self, startFrame: Count = 0, levels: Count = 0) -> Json:
        frames, routines = [], self._debugger.frames()
        for index, (name, location, number) in enumerate(self._debugger.calls()):
            where: Json = {"line": 0, "column": 0}
            if location:
                where = self._client.line(location.file, location.line)
                where["column"] = self._client.first_column
            pointer = _reference(linear(routines[number].segment, routines[number].offset))
            frames.append(
                {"id": index + 1, "name": name, "instructionPointerReference": pointer} | where
            )
        return {"stackFrames": frames[startFrame:][: levels or None], "totalFrames": len(frames)}

    def scopes(self, frameId: int = 1) -> Json:
        numbers = {name: number for number, name in enumerate(_SCOPES, 1)}
        if self._slots(frame := _Locals(frameId - 1)):
            numbers = {"Locals": self._number_of(frame)} | numbers
        return {
            "scopes": [
                {"name": name, "variablesReference": number, "expensive": False}
                | ({"presentationHint": name.lower()} if name in ("Locals", "Registers") else {})
                for name, number in numbers.items()
                if name != "Devices" or self._computer.lab.has_devices
            ]
        }

    def _slots(self, of: _Locals) -> dict[str, Place]:
        debugger, calls = self._debugger, self._debugger.calls()
        if not 0 <= of.frame < len(calls):
            return {}
        return dict(debugger.stack.slots(debugger.frames(), calls[of.frame].frame))

    def _members(
        self, number: int, filter: str = "", start: int = 0, count: int = 0
    ) -> dict[str, _Member]:
        computer = self._computer
        debugger, regs = self._debugger, computer.machine.regs
        scope = _SCOPES[number - 1] if 1 <= number <= len(_SCOPES) else None
        group = next((each for each, known in self._groups.items() if known == number), None)
        if scope in ("Registers", "Flags"):
            listed = rows.flags(debugger) if scope == "Flags" else rows.registers(debugger)
            return _by_name(listed.values())
        if isinstance(group, str):
            register = rows.register(debugger, group)
            in_bases = {str(base): _InBase(register.value, base) for base in values.BASES}
            return _by_name(register.halves) | in_bases
        if scope == "Screen":
            lines = computer.bios.video.text()
            return {f"{index:02}": line.rstrip() for index, line in enumerate(lines)}
        if scope == "Devices":
            return {**computer.lab.readings()}
        if scope == "Variables":
            places = {row.name: row.place for row in rows.global_variables(computer.source)}
        elif scope == "Stack":
            places = {
                f"[sp+{word.place.offset - regs.sp}] {word.text}".strip(): word.place
                for word in debugger.stack.words(debugger.frames())
            }
        elif isinstance(group, _Locals):
            places = self._slots(group)
        elif group:
            places = _parts(group, filter, start, count)
        else:
            raise UsageError(f"there are no variables numbered {number}")
        return {name: operands.stored(computer, each, "contents") for name, each in places.items()}

    def _described(self, value: _Member, key: str = "value") -> Json:
        if isinstance(value, _InBase):
            value = values.digits(value.register.number, value.register.bits, value.base)
        if isinstance(value, str):
            return {key: value, "variablesReference": 0}
        found: Json = {key: operands.show(self._computer, value), "variablesReference": 0}
        if value.kind == "register" and value.name not in FLAG_BITS:
            found["variablesReference"] = self._number_of(value.name)
        if place := value.place:
            found["type"] = values.type_of(place.shape)
            found["memoryReference"] = _reference(place.address)
            if place.part_count:
                found["variablesReference"] = self._number_of(place)
                kind = "indexedVariables" if place.length > 1 else "namedVariables"
                found[kind] = place.part_count
        return found

    def variables(
        self, variablesReference: int, filter: str = "", start: Count = 0, count: Count = 0
    ) -> Json:
        members = self._members(variablesReference, filter, start, count)
        return {"variables": [{"name": n, **self._described(v)} for n, v in members.items()]}

    def _member(self, number: int, name: str) -> Value | _InBase:
        value = self._members(number).get(name, "")
        if isinstance(value, str):
            raise UsageError(f"{name} is not a variable or a register")
        return value

    def _evaluate(self, text: str, frame_id: int) -> Value:
        """A parameter or a local by itself is that of the frame which the user has chosen."""
        slots = self._slots(_Locals(frame_id - 1))
        place = next((slots[name] for name in slots if name.lower() == text.lower()), None)
        if place:
            return operands.stored(self._computer, place, "contents")
        return self._debugger.evaluate(text)

    def _changed(self) -> None:
        if self._client.takes_invalidated:
            self._client.event("invalidated", {"areas": ["stacks", "variables"]})

    def _assign(self, find: Callable[[], Value | _InBase], value: str) -> Json:
        # Editors offer the old value for editing, as in "0041h (65) 'A'".
        text = re.sub(r"^(\w+h) \(-?[0-9]+(, -[0-9]+)?\)( '.')?$", r"\1", value)
        if isinstance(target := find(), _InBase):
            text = values.as_expression(text, target.register.bits, target.base)
            target = target.register
        self._debugger.assign(target, text)
        self._changed()
        return self._described(find())

    def set_variable(self, variablesReference: int, name: str, value: str) -> Json:
        return self._assign(lambda: self._member(variablesReference, name), value)

    def set_expression(self, expression: str, value: str, frameId: int = 0) -> Json:
        return self._assign(lambda: self._evaluate(expression, frameId), value)

    def _hover(self, word: str, path: str, line: int, column: int) -> Json | None:
        """Editors send one word of an operand such as `[bx+si]`, but they say where it stands."""
        client = self._client
        lines = Sources().peek(Path(client.path(path)))
        if not 0 <= line - client.first_line < len(lines):
            return None
        text, column = lines[line - client.first_line], column - client.first_column
        if pointing.operand_at(text, column, self._computer.source.is_nasm) in ("", word):
            return None
        operand, value = pointing.value_at(self._debugger, text, column)
        found = self._described(value, "result")
        return found | {"result": f"{operand} = {found['result']}"}

    def evaluate(
        self, text: str, frame_id: int, context: str, source: Source | None, line: int, column: int
    ) -> Json:
        path = source.path if source and context == "hover" else ""
        if path and (found := self._hover(text, path, line, column)):
            return found
        if context != "repl":
            watch = Watch.parse(text)
            value = self._evaluate(watch.expression, frame_id)
            value = watch.subject(self._computer, value) if watch.length else value
            return self._described(value, "result") | {"result": watch.show(self._computer, value)}
        answer = commands.execute(self._debugger, text)
        if "=" in text:
            self._changed()
        return self._described(answer, "result")

    def data_breakpoint_info(
        self, name: str, variablesReference: int = 0, frameId: int = 0
    ) -> Json:
        scope = variablesReference
        try:
            value = self._member(scope, name) if scope else self._evaluate(name, frameId)
        except UsageError as error:
            return {"dataId": None, "description": str(error)}
        value = value.register if isinstance(value, _InBase) else value
        if not (place := value.place):
            text = value.name or name
            return {"dataId": f"={text}", "description": text, "accessTypes": ["write"]}
        label = self._computer.source.name_of(place.address) or str(place)
        data_id = f"{place.address}/{place.size}/{label}"
        return {"dataId": data_id, "description": label, "accessTypes": ["write"]}

    def read_memory(self, memoryReference: str, offset: int = 0, count: Count = 0) -> Json:
        start = address_of(memoryReference, offset)
        if start < 0:
            raise UsageError("there is no memory before address 0")
        data = peek(self._computer, start, max(0, min(count, MEGABYTE - start)))
        return {"address": _reference(start), "data": base64.b64encode(data).decode()}

    def write_memory(self, memoryReference: str, data: str, offset: int = 0) -> Json:
        start = address_of(memoryReference, offset)
        try:
            content = base64.b64decode(data, validate=True)
        except ValueError:
            raise UsageError('"data" must be in base64') from None
        if not 0 <= start <= MEGABYTE - len(content):
            raise UsageError("that is outside the first megabyte")
        self._debugger.change(lambda: self._computer.machine.memory.write(start, content))
        self._changed()
        return {"bytesWritten": len(content)}

    def disassemble(
        self,
        memoryReference: str,
        offset: int = 0,
        instructionOffset: Annotated[int, range(-_MOST_ROWS, _MOST_ROWS + 1)] = 0,
        instructionCount: Annotated[int, range(_MOST_ROWS + 1)] = 0,
    ) -> Json:
        """Editors count on exactly as many rows as they ask for, so filler stands past the ends."""
        code, address = self._debugger.code, address_of(memoryReference, offset)
        if not 0 <= address < MEGABYTE:
            raise UsageError("that is outside the first megabyte")
        first, end = instructionOffset, instructionOffset + instructionCount
        segment = segment_for(self._computer, address)
        offset = address - (segment << 4)
        before = code.rows_before(segment, offset, max(0, -first))
        after = islice(code.rows_from(segment, offset), max(0, end))
        found = dict(enumerate([*before, *after], -len(before)))
        filler = {"address": "-1", "instruction": "", "presentationHint": "invalid"}
        listed = [self._row(found[at]) if at in found else filler for at in range(first, end)]
        return {"instructions": listed}

    def _row(self, row: DisassemblyRow) -> Json:
        found: Json = {
            "address": _reference(row.address),
            "instructionBytes": row.data.hex(" ").upper(),
            "instruction": row.text,
        }
        if symbol := self._computer.source.symbol_starting_at(row.address):
            found["symbol"] = symbol.name
        if line := self._debugger.code.line_at(row.address):
            place = self._client.line(*line)
            found |= {"location": place["source"], "line": place["line"]}
        return found


REQUESTS: dict[str, Handler] = {
    "stackTrace": Inspection.stack_trace,
    "scopes": Inspection.scopes,
    "variables": Inspection.variables,
    "setVariable": Inspection.set_variable,
    "evaluate": Inspection.evaluate,
    "setExpression": Inspection.set_expression,
    "dataBreakpointInfo": Inspection.data_breakpoint_info,
    "readMemory": Inspection.read_memory,
    "writeMemory": Inspection.write_memory,
    "disassemble": Inspection.disassemble,
}
