"""An operand that misses the variable it is meant for: by its segment, its stride or its end."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack
from functools import cached_property

from asm.program import Symbol
from emu.memory import linear
from realmode.analysis.instructions.instruction import Access
from realmode.hints.mistakes import Rule, RuleContext
from realmode.hints.steps import Check, Step, words_in
from realmode.hints.watched import counted

READ_FILE = 0x21, 0x3F
_BYTES = re.compile(r"""\b(db|byte|resb)\b|['"]""", re.IGNORECASE)


class VariableAccessRule(Rule):
    def __init__(self, context: RuleContext) -> None:
        super().__init__(context)
        self._ds_was_right = not self.origins.complete or self.watched.format != "exe"
        self._filling: dict[Step, Symbol] = {}  # what each store last wrote inside

    def before_service(self, vector: int) -> None:
        """It listens to stores for this call alone, as that slows every service."""
        if (vector, self.regs.ah) == READ_FILE and self.regs.bx:
            undo, machine = ExitStack(), self.watched.machine
            undo.callback(machine.memory.on_write.add(self._on_service_write))
            undo.callback(machine.interrupts.on_served.add(lambda _waits: undo.close()))

    def checks_for(self, step: Step) -> Iterator[Check]:
        if step.accesses:
            yield self._check

    def _check(self, step: Step) -> None:
        regs = self.regs
        if step.instruction.repeats and regs.cx == 0:
            return
        for access in step.accesses:
            if variable := self.origins.variable_meant(step, access):
                if getattr(regs, access.place.segment) != self.watched.source.segment_of(variable):
                    self._check_segment(step, access, variable)
                else:
                    self._ds_was_right |= access.place.segment == "ds"
                    has_stride = 1 < access.place.size == variable.element_size < variable.size
                    if (has_stride or access.writes) and variable.size:
                        self._guard(step, access, variable, has_stride)
                    if has_stride:
                        self._check_stride(step, access, variable)
                    if access.writes:
                        self._check_store(step, access, variable)

    def _guard(self, step: Step, access: Access, variable: Symbol, has_stride: bool) -> None:
        place, regs = access.place, self.regs
        stride = place.size if has_stride else 1
        end = variable.offset + variable.size - place.size + 1 if access.writes else 0x10000
        right, offset = range(variable.offset % stride, end, stride), place.offset

        def misses() -> bool:
            return offset(regs) not in right

        if (place.base or place.indexer) and not misses():
            self.context.guard(step, (place, variable.name), misses)

    def _check_segment(self, step: Step, access: Access, variable: Symbol) -> None:
        watched, name = self.watched, access.place.segment
        inside = 0 <= access.place.offset(self.regs) - variable.offset < variable.size
        if not (inside and watched.format == "exe" and name in ("ds", "es")):
            return
        if getattr(self.regs, name) == watched.psp or not (name == "es" or self._ds_was_right):
            watched.unloaded(name, step.address, variable)

    def _check_stride(self, step: Step, access: Access, variable: Symbol) -> None:
        watched, place = self.watched, access.place
        address, size = place.address(self.regs), place.size
        start = watched.source.address_of(variable)
        if (address - start) % size == 0 or not start < address < start + variable.size:
            return
        # Lines of other sizes may follow under the same name, as in a table of records.
        span, register = watched.source.span_at(address), place.indexer or place.base
        if not (register and span) or (watched.source.address_of(span) - start) % size:
            return
        if _BYTES.search(span.location.statement) or step.instruction.is_string:
            return
        writer = self.origins.writer(register)
        cause = (
            f" {register.upper()} was last set by {watched.quote(writer.address)}."
            if writer
            else ""
        )
        watched.hint(
            f"stride in {variable.name}",
            step.address,
            f"this {'stores' if access.writes else 'reads'} across two elements of"
            f" `{variable.name}`, at byte {address - start}.{cause} Each element has {size} bytes:"
            f" step with `add {register}, {size}`, or multiply the index by {size}.",
            most=1,
        )

    def _check_store(self, step: Step, access: Access, variable: Symbol) -> None:
        watched = self.watched
        address, end = access.place.address(self.regs), watched.end_of(variable)
        if address + access.place.size <= end:
            self._filling[step] = variable
            return
        victim = watched.occupant(max(address, end))
        if victim is None or self._is_one_record(variable, max(address, end)):
            return
        if watched.is_alias(variable) or (address < end and self._sets_several(step, access)):
            return
        size = counted(variable.size, "byte")
        if address < end:
            problem = f"this stores {access.place.size} bytes, of which only {end - address} fit in"
            advice = "Store less, or declare it larger"
        elif step.instruction.is_string and self._are_a_row(variable, address):
            return
        elif self._filling.get(step) == variable or self._is_indexed(step, access, variable):
            problem = "this store has run past the end of"
            advice = "Check the count and the index, or declare it larger"
        else:
            return
        self._filling.pop(step, None)
        watched.hint(
            "store",
            step.address,
            f"{problem} `{variable.name}` ({size}), and overwrites {victim}. {advice}.",
        )

    def _sets_several(self, step: Step, access: Access) -> bool:
        """Whether PTR is there to give whole neighbours a constant in one go."""
        end = access.place.address(self.regs) + access.place.size
        last, register = self.watched.variable_at(end - 1), step.registers[-1]
        source = self.origins.writer(register) if register else step
        if not (step.span and source and last and self.watched.end_of(last) == end):
            return False
        is_for_one = source.constant is None or 0 < source.constant <= 0xFF
        return not is_for_one and "ptr" in map(str.lower, words_in(step.span.location))

    def _is_one_record(self, variable: Symbol, address: int) -> bool:
        """Whether they form one record: two names share a start, or no code names the second."""
        part = self.watched.variable_at(address)
        if part is None:
            return False
        if self._heads_a_line_buffer(variable, part):
            return True
        return self._names_by_place[variable.segment, variable.offset] > 1 or (
            part.name.lower() not in self._words_in_code
        )

    def _heads_a_line_buffer(self, variable: Symbol, text: Symbol) -> bool:
        """Whether it is the two-byte header for INT 21h/0Ah, whose text has another name."""
        start = self.watched.source.address_of(variable)
        is_next = self.watched.source.address_of(text) == start + 2
        is_header = is_next and (variable.size, variable.element_size) == (2, 1)
        return is_header and text.size > 1 and 0 <= text.size - self.watched.ram[start] <= 2

    def _are_a_row(self, variable: Symbol, address: int) -> bool:
        """Whether both are single values of one type, which STOS may fill one after the other."""
        following = self.watched.variable_at(address)
        return following is not None and following.size == variable.size == variable.element_size

    @cached_property
    def _names_by_place(self) -> Counter[tuple[int, int]]:
        return Counter((each.segment, each.offset) for each in self.watched.source.variables)

    @cached_property
    def _words_in_code(self) -> set[str]:
        code = (span for span in self.watched.source.all_spans if span.is_code)
        return {word.lower() for span in code for word in words_in(span.location)}

    @staticmethod
    def _is_indexed(step: Step, access: Access, variable: Symbol) -> bool:
        is_array = variable.size > variable.element_size
        return is_array and step.variable_near(access.place.displacement) == variable

    def _on_service_write(self, address: int, data: bytes) -> None:
        watched, regs = self.watched, self.regs
        variable = watched.variable_at(address) if address == linear(regs.ds, regs.dx) else None
        if variable and address + len(data) > (end := watched.end_of(variable)):
            # A record is often read into one name for each of its fields.
            last = watched.variable_at(address + len(data) - 1)
            is_record = last is not None and watched.end_of(last) == address + len(data)
            if (victim := watched.occupant(end)) and not is_record:
                watched.hint(
                    "buffer",
                    linear(regs.cs, regs.ip - 2),
                    f"INT 21h/3Fh reads {counted(len(data), 'byte')} into `{variable.name}`, which"
                    f" has room for {end - address}, and overwrites {victim}. Lower CX.",
                )
