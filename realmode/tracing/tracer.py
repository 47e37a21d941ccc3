"""Watches a computer, and writes down what it does.

A step, a service or an interrupt opens a record. Whatever changes until the next one opens is its
effect. What changes outside the records that are kept goes into a "state" record.

Records are only logged as they come, and written down in batches.

A reader follows addresses through the steps by itself. It cannot do so out of view, so in a
narrowed trace the tracer follows them too, and says in a "state" record what has become of them.
"""

from __future__ import annotations

import sys
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import lru_cache
from itertools import pairwise
from typing import TYPE_CHECKING

from emu import rom
from emu.engine.cpu import LOGGED, StepLog
from emu.events import Event, kind_of
from emu.memory import linear
from emu.state import State
from emu.stops import Stop
from realmode.analysis.instructions import INT_SIZE, LONGEST, decode, int_before
from realmode.analysis.instructions.instruction import size_of
from realmode.analysis.instructions.spelling import spell
from realmode.analysis.registers import PARTS, SEGMENTS
from realmode.computer.computer import Computer
from realmode.computer.views import NamedAddress
from realmode.history import container
from realmode.tracing import encoding
from realmode.tracing.addresses import STACK, AddressTracker, near_anchor
from realmode.tracing.batch import GAP, Batch, Effects, TraceSite
from realmode.tracing.dataflow import LOCATIONS, Values, data_flow
from realmode.tracing.encoding import CS_SHIFT, changes
from realmode.tracing.files import WITH_FILES, about_files
from realmode.tracing.format import TRACE, checked_size_limit, size_in_words
from realmode.tracing.selection import Selection

if TYPE_CHECKING:
    from realmode.tracing.bulk import BulkWriter

_FULL = container.line(type="end", full=True).encode()
_RECORDS_IN_A_BATCH, _BYTES_IN_A_BATCH = 8000, 1 << 18  # the bytes that services write
_FEW = 100  # records, which are quicker to write one by one
_RECORDS_WITHOUT_NUMPY = 12_000  # since a short trace would not earn back its import
_MOST_SITES = 50_000
_NEED_NO_STEPS = {"services", "output", *PARTS}
_READ_DISKS = 0x13, 0x19
_NO_EFFECTS = Effects()
_TRUTH = "false", "true"

_members = lru_cache(256)(encoding.members)


class Tracer:
    def __init__(
        self,
        computer: Computer,
        write: Callable[[bytes], object],
        only: Sequence[str] = (),
        size_limit: int | None = None,
    ) -> None:
        """`write` is given whole lines. Names in `only` that a program lacks select nothing.

        At `size_limit` bytes the trace closes itself, and the run goes on without it.
        """
        self._computer = computer
        self._machine = machine = computer.machine
        self._cpu, self._clock, self._ram = machine.cpu, machine.clock, machine.memory.ram
        self._regs, self._raw_registers = machine.regs, memoryview(machine.regs).tobytes
        self._write = write
        self._size_limit, self._size = checked_size_limit(size_limit), 0
        self._only = only
        self._selection = Selection(only, computer.source, strict=False)
        self._watches_steps = not only or bool(set(only) - _NEED_NO_STEPS)
        self._follows_addresses = self._watches_steps and bool(only)
        self._addresses = AddressTracker()
        self._lines = [TRACE.header_line(only=list(only))]
        self._told = self._now = 0  # the registers as a reader knows them, and in the last row
        self._sites: dict[tuple[int, int], TraceSite] = {}  # by segment and address
        make_log = self._cpu.log_all if self._watches_steps else StepLog
        self._log = make_log(_RECORDS_IN_A_BATCH, self._write_down)
        self._cursor = self._log.cursor
        self._events: dict[int, TraceSite] = {}  # as in a `Batch`
        self._effects: defaultdict[int, Effects] = defaultdict(Effects)
        self._outputs: dict[int, bytes] = {}
        self._weight = self._records_so_far = 0
        self._has_waited = False  # since the last input, and the last service that finished
        self._listeners, self._hooks = ExitStack(), ExitStack()
        self.closed = self.is_full = False
        self._hook()
        self._open(GAP)
        self.begin_anew()
        self.flush()

    def _hook(self) -> None:
        computer, machine, interrupts = self._computer, self._machine, self._machine.interrupts
        undos = [
            computer.on_start.add(self.begin_anew),
            computer.loader.on_change.add(self._on_other_source),
            computer.on_end.add(self._on_end),
            computer.on_edit.add(self._on_edit),
            computer.on_message.add(lambda message: self.flush()),  # it may be the last word
            computer.bios.video.on_output.add(self._on_output),
            computer.lab.on_change.add(self._on_device_change),
            machine.on_input.add(self._on_input),
            machine.memory.on_write.add(self._on_write),
            machine.ports.on_access.add(self._on_port),
            interrupts.on_service.add(self._on_service),
            interrupts.on_served.add(self._on_served),
        ]
        if self._watches_steps:
            undos.append(interrupts.on_enter.add(self._on_enter))
        self._hooks.callback(self._log.close)
        for undo in undos:
            self._listeners.callback(undo)

    def close(self) -> None:
        self._listeners.close()
        self._hooks.close()
        if not self.closed:
            self.settle()
            if self._selection.registers:
                self._tell_state(self._now)
            self.flush()
        if not self.closed:
            self.closed = True
            self._write(container.line(type="end").encode())

    def settle(self) -> None:
        """Finishes the open record after a run, so that a test's edits are not put in it."""
        self._open(GAP)
        self._write_down()

    def flush(self) -> None:
        self._write_down()
        self._send()

    def _send(self) -> None:
        text, self._lines = "".join(self._lines).encode(), []
        if self.closed or not text:
            return
        room = self._size_limit - self._size - len(_FULL)
        self._size += len(text)
        if len(text) <= room:
            self._write(text)
            return
        # The listeners stay until `close`, since one of their lists is being gone through.
        self.closed = self.is_full = True
        self._hooks.close()
        self._write(text[: text.rfind(b"\n", 0, room) + 1] + _FULL)
        self._machine.report(
            f"the trace ends here, at its limit of {size_in_words(self._size_limit)}:"
            " narrow it, or raise the limit (--trace-limit)"
        )

    def begin_anew(self) -> None:
        """A program or a stage was loaded, or a snapshot restored: say how everything stands."""
        self._is_outdated = False
        self._write_down()
        self._cursor.stores = 0
        self._effects.get(0, _NO_EFFECTS).writes.clear()  # the loader's
        self.settle()
        computer, source = self._computer, self._computer.source
        self._selection = Selection(self._only, source, strict=False)
        top_of_stack = linear(self._machine.regs.ss, self._machine.regs.sp - 1)
        path = computer.program and computer.program.path
        self._names = encoding.SourceTerms(source, path, top_of_stack)
        self._sites.clear()
        self._service_site = lru_cache(1 << 12)(self._make_service_site)
        self._bulk: BulkWriter | None = None
        self._addresses.keep_resident(source.base)
        self._names.tag_fields(self._addresses, self._ram)
        fields = self._addresses.take_changes()
        assembly = source.assembly if self._watches_steps else None
        self._lines.append(self._names.program(fields if assembly else None))
        self._addresses.begin(self._now)
        self._addresses.changed.clear()
        if assembly and assembly.dialect != "emu8086" and not self._cpu.executed:
            self._tag_what_dos_gives()
        extents = ((source.address_of(each), each.size) for each in self._names.variables())
        variables = [
            (address, bytes(self._ram[address : address + size]))
            for address, size in extents
            if self._selection.has_memory(address, size)
        ]
        variables += [(r.start, bytes(self._ram[r.start : r.stop])) for r in self._selection.ranges]
        self._told = encoding.unlike(self._now)
        self._tell_state(self._now, self._names.writes(variables) if variables else "")

    def _on_other_source(self) -> None:
        """A boot disk's next stage comes in the middle of a service, whose record goes first."""
        self._is_outdated = True

    def _tag_what_dos_gives(self) -> None:
        """DOS starts a program with SP in DI and IP in SI, and careless ones use them.

        A program for emu8086 gets zeros there instead.
        """
        regs = self._machine.regs
        if regs.di == regs.sp:
            self._addresses.mark(LOCATIONS["di"], STACK, regs.di)
        if regs.si == regs.ip:
            self._addresses.mark(LOCATIONS["si"], near_anchor(linear(regs.cs, regs.ip)), regs.si)

    @property
    def _last(self) -> int:
        """The row of the open record."""
        return int(self._cursor.steps) - 1

    def _open(self, site: TraceSite) -> None:
        regs, number, time = self._regs, 0, 0
        if site.type:
            number, time = self._cpu.instruction_number, self._clock.now
        address = (regs.cs << 4) + regs.ip
        row = self._log.add_step(self._raw_registers(), address, 0, number, time, b"")
        self._events[row] = site

    def _take(self) -> Batch:
        """The open record stays."""
        last, events, effects, outputs = self._last, self._events, self._effects, self._outputs
        rows, stores = self._log.take_all_but_last()
        self._events = {0: events.pop(last)} if last in events else {}
        self._effects = defaultdict(Effects, {0: effects.pop(last)} if last in effects else {})
        self._outputs = {0: outputs.pop(last)} if last in outputs else {}
        self._weight, self._now = 0, int.from_bytes(self._log.steps[0].registers, "little")
        return Batch(rows, stores, events, effects, outputs)

    def _write_down(self) -> None:
        is_told = self._told == self._now and not self._addresses.changed
        count, batch = self._last, self._take()
        if self.closed:
            return
        self._records_so_far += count
        has_numpy = self._records_so_far > _RECORDS_WITHOUT_NUMPY or "numpy" in sys.modules
        may_be_bulk = count > _FEW and has_numpy and is_told and not self._only
        if may_be_bulk and self._write_in_bulk(batch):
            self._send()
            return
        self._write_one_by_one(batch)
        if len(self._lines) >= _RECORDS_IN_A_BATCH // 2:
            self._send()

    def _write_in_bulk(self, batch: Batch) -> bool:
        from realmode.tracing.bulk import BulkWriter

        self._bulk = self._bulk or BulkWriter(self._step_site, self._names)
        if text := self._bulk.lines(batch):
            self._lines.append(text)
            self._told = self._now
        return bool(text)

    def _write_one_by_one(self, batch: Batch) -> None:
        batch.add_to_effects(batch.stores)
        batch.add_outputs_to_effects(list(batch.outputs))
        addresses, rows = self._addresses, [*LOGGED.iter_unpack(batch.rows)]
        values = pairwise(int.from_bytes(row[0], "little") for row in rows)
        for index, (before, now) in enumerate(values):
            _, address, size, number, time, code = rows[index]
            segment, effects = before >> CS_SHIFT & 0xFFFF, batch.effects.get(index, _NO_EFFECTS)
            site = batch.events.get(index) or self._sites.get((segment, address))
            if not (site and code.startswith(site.code)):
                site = self._step_site(segment, address, size, code)
            if not site.type:
                self._write_gap(site, before, now, effects)
                continue
            is_kept = site.kept or (effects is not _NO_EFFECTS and self._is_wanted(effects))
            if is_kept and (before != self._told or addresses.changed):
                self._tell_state(before)
            if site.flow:
                addresses.step(site.flow, before, now, effects.writes)
            elif self._follows_addresses:
                addresses.event(site.call, before, now, effects.writes)
            if is_kept:
                addresses.changed.clear()
                self._told, new_segment = now, now >> CS_SHIFT & 0xFFFF
                ip = rows[index + 1][1] - (new_segment << 4)
                following = address - (segment << 4) + len(site.code) & 0xFFFF
                jump = None if ip == following and new_segment == segment else ip
                rest = "}\n" if effects is _NO_EFFECTS else self._names.rest_of_line(effects)
                self._lines.append(
                    f'{{"type":"{site.type}","n":{number},"time":{time}{site.members}'
                    f"{changes(before, now, jump)}{rest}"
                )

    def _write_gap(self, site: TraceSite, before: Values, now: Values, effects: Effects) -> None:
        self._lines.append(site.members)
        if self._follows_addresses:
            self._addresses.edit(before, now, effects.writes)
        if self._is_wanted(effects):
            self._tell_state(now, self._names.effects(effects))

    def _step_site(self, segment: int, address: int, size: int, code: bytes) -> TraceSite:
        if len(self._sites) > _MOST_SITES:
            self._sites.clear()
        offset = address - (segment << 4) & 0xFFFF
        code = code[: size if 0 < size <= LONGEST else encoding.INVALID_SIZE]
        members = self._names.place(segment, offset) + encoding.members(
            bytes=code.hex().upper(), code=spell(decode(code, offset))
        )
        flow = data_flow(address, code) if self._follows_addresses else None
        site = TraceSite("step", members, self._selection.has_code(address), code, flow)
        self._sites[segment, address] = site
        return site

    def _on_service(self, vector: int) -> None:
        if self.closed:
            return
        regs = self._regs
        opcode = self._ram[linear(regs.cs, regs.ip - INT_SIZE)]
        site = self._service_site(vector, regs.ax, regs.cs, regs.ip, opcode)
        may_name_files = vector == 0x21 and regs.ah in WITH_FILES
        if may_name_files and (files := about_files(self._computer.dos)):
            site = site._replace(members=site.members + encoding.members(**files))
            self._weight += len(site.members)
        self._open(site)
        if vector in _READ_DISKS:  # a stage may take the place, and the names, of earlier steps
            self._write_down()

    def _make_service_site(self, vector: int, *_key: int) -> TraceSite:
        """For the present registers. `_key` is all else that the result depends on."""
        segment, offset = self._caller(False)
        table, selection = self._machine.interrupts.tables.get(vector, (None,))[0], self._selection
        call = table.label(self._regs) if table else f"INT {vector:02X}h"
        meaning = table.meaning(self._regs) if table else "not supported"
        members = self._names.place(segment, offset) + _members(call=call, meaning=meaning)
        is_wanted = selection.services and segment != rom.SEGMENT
        kept = is_wanted or selection.has_code(linear(segment, offset))
        return TraceSite("service", members, kept, call=call)

    def _on_enter(self, vector: int, hardware: bool) -> None:
        if self.closed:
            return
        caller, selection = self._caller(hardware), self._selection
        kept = selection.everything or (not hardware and selection.has_code(linear(*caller)))
        members = f',"vector":{vector},"hardware":{_TRUTH[hardware]}'
        self._open(TraceSite("interrupt", self._names.place(*caller) + members, kept))

    def _caller(self, by_hardware: bool) -> tuple[int, int]:
        """The INT that led to an event, or else the instruction that it interrupted."""
        segment, offset = self._regs.cs, self._regs.ip
        is_after_int = not by_hardware and int_before(self._ram, segment, offset) is not None
        return segment, offset - INT_SIZE & 0xFFFF if is_after_int else offset

    def _on_served(self, waits: bool) -> None:
        """How often a waiting service is called again is a matter of timing, so narrowed traces
        keep only the call that finishes."""
        if self.closed:
            return
        if waits and (site := self._events.get(self._last, GAP)).type:
            has_output = bool(self._outputs.get(self._last))
            kept = self._selection.everything or (site.kept and has_output)
            members = site.members + ',"waits":true'
            self._events[self._last] = site._replace(members=members, kept=kept)
        self._open(GAP)
        if self._is_outdated:
            self.begin_anew()
        if waits and not self._has_waited:
            self.flush()
        elif self._weight > _BYTES_IN_A_BATCH:
            self._write_down()
        self._has_waited = waits

    def _is_wanted(self, effects: Effects) -> bool:
        selection = self._selection
        if effects.output and (selection.output or selection.services):
            return True
        if not effects.writes or not (selection.memory or selection.everything):
            return False
        return any(selection.has_memory(address, len(data)) for address, data in effects.writes)

    def _tell_state(self, now: Values, effects: str = "") -> None:
        if self._addresses.changed:
            effects += encoding.members(addresses=self._addresses.take_changes())
        if effects := changes(self._told, now) + effects:
            self._lines.append(f'{{"type":"state"{effects}}}\n')
        self._told = now

    def _on_write(self, address: int, data: bytes) -> None:
        if not data or self.closed or not (self._watches_steps or self._is_in_a_record):
            return
        last, effects = self._cursor.steps - 1, self._effects
        # The writes among its effects must come after its stores.
        if len(data) <= 2 and not (last in effects and effects[last].writes):
            self._log.add_store(address, data)
        else:
            effects[last].writes.append((address, data))
            self._weight += len(data)

    def _on_output(self, data: bytes) -> None:
        if not self.closed:
            last = self._cursor.steps - 1
            self._outputs[last] = self._outputs.get(last, b"") + data

    @property
    def _is_in_a_record(self) -> bool:
        return self._events.get(self._last) is not GAP

    def _on_port(self, port: int, value: int, out: bool) -> None:
        if self._is_in_a_record and not self.closed:
            self._effects[self._last].ports += (
                f'{{"type":"port","n":{self._cpu.instruction_number},"time":{self._clock.now}'
                f',"port":{port},"value":{value},"out":{_TRUTH[out]}{self._device_at(port)}}}\n'
            )

    def _device_at(self, port: int) -> str:
        lab = self._computer.lab
        for name, slot in lab.bench.slots.items() if lab.has_devices else ():
            firsts = *slot.device.in_ports, *slot.device.out_ports
            if any(0 <= port - first < slot.device.port_size for first in firsts):
                return encoding.members(device=name)
        return ""

    def _on_device_change(self, device: str, values: State) -> None:
        if self.closed:
            return
        state = {name: encoding.shortened(value) for name, value in values.items()}
        record = self._event("change", device=device, state=state)
        if self._is_in_a_record:
            self._effects[self._last].device_changes += record
        elif self._selection.everything:
            self._write_down()
            self._lines.append(record)

    def _on_edit(self, place: str | int, value: int) -> None:
        """A test has set a register or a word of memory."""
        if self.closed or (isinstance(place, str) and place not in LOCATIONS):
            return
        self.settle()
        location = LOCATIONS[place] if isinstance(place, str) else place
        size = size_of(place) if isinstance(place, str) else 2
        if isinstance(value, NamedAddress) and size > 1:
            self._addresses.mark(location, self._names.anchor_of(value), value & 0xFFFF)
        elif place not in ("sp", "esp", *SEGMENTS):  # those hold an address, whatever is put there
            self._addresses.note_plain(range(location, location + min(size, 2)))

    def _on_input(self, event: Event) -> None:
        if not self.closed:
            self._has_waited = False
            self._open(GAP._replace(members=self._event(kind_of(event), **event._asdict())))
            self._open(GAP)

    def _on_end(self, stop: Stop) -> None:
        self.settle()
        if self._selection.registers:
            self._tell_state(self._now)
        cause = {"cause": stop.cause} if stop.reason == "limit" and stop.cause else {}
        self._lines.append(self._event("stop", reason=stop.reason, code=stop.code, **cause))
        self.flush()

    def _event(self, type: str, **fields: object) -> str:
        number = self._cpu.instruction_number
        return container.line(type=type, n=number, time=self._clock.now, **fields)
