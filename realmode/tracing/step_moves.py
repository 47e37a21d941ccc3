"""What a move accounts for in each pair of records, when two traces are read in step."""

from __future__ import annotations

from emu.memory import GRAPHICS, linear
from realmode.analysis.registers import PARTS
from realmode.history.container import Record
from realmode.tracing.addresses import (
    BOOKKEEPING,
    INTERRUPT_FRAME,
    WITH_ADDRESSES,
    Writes,
    are_one_word,
    changed_bytes,
    value_at,
)
from realmode.tracing.dataflow import (
    FIRST_REGISTER,
    FLAGS,
    LOCATIONS,
    MASKS,
    Place,
    Values,
    stack,
)
from realmode.tracing.moves import Moves
from realmode.tracing.reader import Reader, writes_of
from realmode.tracing.steps import SAVING, StepSite
from realmode.tracing.translation import Translation

_Side = tuple[Translation, Record, Record]  # with its own record, and then the other's

_CS = MASKS["cs"]
_TOP_OF_STACK = stack(0).start
_RESTORING = "pop", "popa", "popad", "leave"
_RESTORING_FLAGS = "popf", "popfd", "iret", "iretd"
_FILLS = b"\xf3\xaa", b"\xf3\xab"  # REP STOSB and REP STOSW
_AX_AND_CX = [LOCATIONS[name] + byte for name in ("ax", "cx") for byte in (0, 1)]
_BUFFERS = ("ds", "dx"), ("es", "di"), ("es", "bx"), ("es", "dx"), ("ds", "si")  # of services


class StepMoves(Moves):
    """`note` takes each pair of records, and the rest then answers about that pair."""

    def __init__(self, first: Reader, second: Reader) -> None:
        super().__init__(first, second)
        self.writes_are_exempt = False  # it saves registers, or DOS notes where its blocks lie
        self.is_plain = False  # both are steps that take no address, other than to point with
        self.exempt_flags: Values = 0
        self.new_addresses: Values = 0  # the bits of the registers that were given one
        self._restored: set[str] = set()
        self._saved: set[tuple[str, int, int]] = set()  # registers that differed when pushed
        self._moved_flags: Values = 0  # last written by arithmetic on a moved address
        self._aims: dict[Translation, tuple[int, bool]] = {}
        # Plain since the last `note`, and so still, as no plain step gives a register a tag.
        self._passed: set[tuple[StepSite, StepSite]] = set()
        # Since then too: the addresses at which two steps that name a variable were found to meet.
        self._met: dict[tuple[StepSite, StepSite], tuple[int, int]] = {}

    def note(self, first: Record, second: Record) -> None:
        self.writes_are_exempt, self.is_plain = False, first["type"] == "step"
        self.exempt_flags = self.new_addresses = 0
        self._restored, self._aims, self._passed, self._met = set(), {}, set(), {}
        for each in self._informed:
            each.align()
            self.is_plain = self.is_plain and each.tracker.is_plain(each.own.site.flow, each.before)
        if self.is_plain:
            self._note_plain_step("writes" in first or "writes" in second)
            return
        sides = [
            (each, first, second) if each.own is self.readers[0] else (each, second, first)
            for each in self._informed
        ]
        if first["type"] == "step":
            self._note_step(sides)
        else:
            self._note_event(first.get("call", ""), sides)

    def _note_plain_step(self, stores: bool) -> None:
        one, other = self.readers[0].site, self.readers[1].site
        if self._moved_flags:
            self._moved_flags &= ~one.written_flags
        if (stores or self._saved) and one.code == other.code:
            self._note_saving(one)
        for each in self._informed:
            if stores and not self.writes_are_exempt and one.control != "call":
                _learn_place(each)
                self._aims[each] = _aim(each)
            each.catch_up()

    @property
    def may_pass(self) -> bool:
        """Whether `align` would have nothing to do next, and a plain step may well come."""
        first, second = self.readers
        changed = first.before ^ first.after | second.before ^ second.after
        if changed & _CS or (first.site.instruction.repeat and not self.is_plain):
            return False
        return all(each.own.knows_addresses and not each.was_out_of_view for each in self._informed)

    @property
    def is_filling(self) -> bool:
        """Whether both are in one REP STOS, with an address in DI and none in AX or CX."""
        one, other = (reader.site for reader in self.readers)
        if self.is_plain or one.code not in _FILLS or one.code != other.code:
            return False
        return all(map(_has_only_a_target, self._informed))

    def pass_if_one_round(self, ours: Writes, theirs: Writes) -> bool:
        """Takes the place of `note` while `is_filling`."""
        if not (ours and theirs and self._is_one_store(ours, theirs)):
            return False
        for each in self._informed:
            writes = ours if each.own is self.readers[0] else theirs
            each.tracker.step(each.own.site.flow, each.before, each.after, writes)
        return True

    def pass_if_plain(self, writes: tuple[Writes, Writes] | None) -> bool:
        """Takes the place of `note`, for steps that leave the same in the registers."""
        first, second = self.readers
        one, other = pair = first.site, second.site
        if not writes and pair in self._passed:
            return True
        for each in self._informed:
            own = each.own
            if own.site.is_int and own.before == own.after and not writes:  # its service comes next
                _learn_place(each)
            elif not each.tracker.is_plain(own.site.flow, own.before):
                return False
        if writes and not self._is_one_store(*writes):
            return False
        if self._moved_flags:
            self._moved_flags &= ~one.written_flags
        for each in self._informed:
            own, tracker = each.own, each.tracker
            if writes or not tracker.tags.keys().isdisjoint(own.site.flow.overwritten):
                its_writes = writes[own is second] if writes else []
                tracker.plain_step(own.site.flow, own.before, own.after, its_writes)
        if one.has_fixed_flow and other.has_fixed_flow:
            self._passed.add(pair)
        return True

    def pass_if_plain_service(self, call: str, changed: Values, writes: Writes) -> bool:
        """Takes the place of `note`, for a call that does just the same in both."""
        if call in WITH_ADDRESSES:
            return False
        for start, data in writes:
            for each in self._both:
                if each.own.may_have_variable_in(start, len(data)):
                    return False
        for each in self._informed:
            each.tracker.plain_event(call, changed, writes)
        return True

    def _is_one_store(self, ours: Writes, theirs: Writes) -> bool:
        one, other = self.readers[0].site, self.readers[1].site
        if not (ours and theirs) or "call" in (one.control, other.control):
            return bool(ours and theirs) and one.control == other.control
        if one.mnemonic in SAVING and one.read_registers and one.code == other.code:
            return True
        (start, data), (their_start, their_data) = ours[0], theirs[0]
        if self._met.get((one, other)) == (start, their_start):
            return data == their_data
        for each in self._informed:
            each.before, each.after = each.own.before, each.own.after
            _learn_place(each)
        self._aims = {each: _aim(each) for each in self._informed}
        is_one = data == their_data and self._is_one_run(start, their_start, len(data))
        if is_one and not any(site.target.base or site.target.indexer for site in (one, other)):
            self._met[one, other] = start, their_start
        return is_one

    def _note_event(self, call: str, sides: list[_Side]) -> None:
        self.writes_are_exempt = call in BOOKKEEPING
        for translation, ours, theirs in sides:
            # The service gave a result there, though on this side it was what stood there.
            other = translation.other
            translation.tracker.forget(changed_bytes(other.before, other.after))
            _learn(translation, translation.catch_up(), ours, theirs)
            translation.tracker.refresh(translation.after)

    def _note_step(self, sides: list[_Side]) -> None:
        informed, site = self._informed, self._informed[0].own.site
        for each in informed:
            _learn_place(each)
            if each.own.site.flow.reads_sp_or_cs:
                each.tracker.refresh(each.before)
        is_same = all(map(_is_same_instruction, informed))
        has_same_inputs = (
            is_same
            and (site.written_flags != 0 or not site.accesses_memory)  # or else nothing asks
            and all(map(self._is_same_input, site.read_registers))
            and all(map(self._is_same_flag, site.read_flags))
        )
        if is_same and _restores_flags(site):
            self.exempt_flags = FLAGS
        elif has_same_inputs and site.written_flags and any(map(_has_moved_input, informed)):
            self.exempt_flags = site.written_flags
        self._moved_flags = self._moved_flags & ~site.written_flags | self.exempt_flags
        for side in sides:
            self._follow(side, is_same, has_same_inputs)
        if is_same:
            self._note_saving(site)

    def _follow(self, side: _Side, is_same: bool, has_same_inputs: bool) -> None:
        translation, ours, theirs = side
        site = translation.own.site
        if "writes" in ours and site.control != "interrupt":
            self._aims[translation] = _aim(translation)
        computed = translation.catch_up()
        # A trace does not show what is read from memory, so that cannot be known to be equal.
        if computed and has_same_inputs and not site.accesses_memory:
            _learn(translation, computed, ours, theirs)
        for place, _ in site.flow.copies if is_same else ():
            if place.size > 1 and translation.is_first_sight(place.start(translation.before)):
                _learn(translation, [place], ours, theirs)
        for name in site.written_registers:
            if LOCATIONS[name] in translation.tracker.tags:
                self.new_addresses |= MASKS[name] & MASKS[PARTS[name].whole]

    def _note_saving(self, site: StepSite) -> None:
        """A register was compared when it got its value, unless that came from out of view."""
        if site.mnemonic in SAVING:
            self._saved.update(filter(_differs, map(self._before, site.read_registers)))
            pushes_a_value = site.mnemonic == "push" and not site.read_registers
            self.writes_are_exempt = not pushes_a_value
        elif site.mnemonic in _RESTORING:
            names = (PARTS[name].whole for name in site.written_registers)
            self._restored = {name for name in names if self._after(name) in self._saved}

    def _is_same_input(self, name: str) -> bool:
        for each in self._informed:
            if each.register(name, before=True) != each.other.value(name, before=True):
                return False
        return True

    def _is_same_flag(self, name: str) -> bool:
        first, second = self.readers
        return not (first.before ^ second.before) & MASKS[name] & ~self._moved_flags

    def _before(self, name: str) -> tuple[str, int, int]:
        (first, second), whole = self.readers, PARTS[name].whole
        return whole, first.value(whole, before=True), second.value(whole, before=True)

    def _after(self, name: str) -> tuple[str, int, int]:
        first, second = self.readers
        return name, first.value(name), second.value(name)

    def was_restored(self, name: str) -> bool:
        """Whether the register has got back what it held when it was pushed, on both sides."""
        return name in self._restored

    def are_same_numbers(self, ours: Writes, theirs: Writes) -> bool:
        """Whether the latest records wrote the same to the same places, and no address."""
        if [data for _, data in ours] != [data for _, data in theirs]:
            return False
        first, second = (each.tracker for each in self._both)
        return all(
            not first.tagged(range(one, one + len(data)))
            and not second.tagged(range(other, other + len(data)))
            and self._is_one_run(one, other, len(data))
            for (one, data), (other, _) in zip(ours, theirs, strict=True)
        )

    def _is_one_run(self, one: int, other: int, size: int) -> bool:
        last = size - 1
        return self.is_one_place(one, other) and (
            not last or self.is_one_place(one + last, other + last)
        )

    def is_one_place(self, one: int, other: int) -> bool:
        """Both are linear addresses that the latest records wrote to."""
        first, second = self._both
        theirs, ours = first.counterpart(one), second.counterpart(other)
        has_name = theirs is not None or ours is not None
        is_same_by_name = theirs in (None, other) and ours in (None, one)
        if not self._aims:  # a service wrote them
            if 0 <= _depth(first.own, one) == _depth(second.own, other) < INTERRUPT_FRAME:
                return True
            return is_same_by_name if has_name else self._is_one_buffer(one, other)
        is_any_aimed = False
        for translation, (distance, is_aimed) in self._aims.items():
            is_any_aimed |= is_aimed
            found = one - other if translation is first else other - one
            if (is_aimed or not has_name) and distance != found:
                return False
        return is_same_by_name or (
            is_any_aimed and _depth(first.own, one) == _depth(second.own, other)
        )

    def _is_one_buffer(self, one: int, other: int) -> bool:
        """Both are addresses outside the variables that a service wrote to."""
        first, second = (each.own for each in self._both)
        if one == other or not first.base << 4 <= one < GRAPHICS.start:
            return one == other
        for pointer in _BUFFERS:
            ours, theirs = (
                linear(*(reader.value(name, before=True) for name in pointer))
                for reader in (first, second)
            )
            if one - ours == other - theirs >= 0:
                return True
        twins = self._both[0].twins
        symbol = twins.before(one)
        return symbol is not None and twins.counterpart(one, symbol) == other


def _has_only_a_target(translation: Translation) -> bool:
    tags, di = translation.tracker.tags, LOCATIONS["di"]
    is_pointer = di in tags and are_one_word(tags[di], tags.get(di + 1))
    return translation.own.knows_addresses and is_pointer and tags.keys().isdisjoint(_AX_AND_CX)


def _restores_flags(site: StepSite) -> bool:
    return site.is_trap or site.mnemonic in _RESTORING_FLAGS


def _learn_place(translation: Translation) -> None:
    """An unnamed address that is anchored to this instruction has moved as it has."""
    ours, theirs = translation.own.site, translation.other.site
    translation.learned[ours.anchor] = ours.offset - theirs.offset


def _has_moved_input(translation: Translation) -> bool:
    return any(map(translation.has_moved, translation.own.site.flow.inputs))


def _differs(register: tuple[str, int, int]) -> bool:
    return register[1] != register[2]


def _depth(reader: Reader, address: int) -> int:
    return address - _TOP_OF_STACK(reader.after)


def _is_same_instruction(translation: Translation) -> bool:
    """The addresses in it must have moved just as their anchors have."""
    ours, theirs = translation.own.site, translation.other.site
    if translation.tracker.tags.keys().isdisjoint(ours.locations):
        return ours.code == theirs.code
    size = len(ours.code)
    moved = translation.translated(ours.address, int.from_bytes(ours.code, "little"), size)
    return moved.to_bytes(size, "little") == theirs.code


def _aim(translation: Translation) -> tuple[int, bool]:
    """How much further on a step should write here, and whether its offset is an address."""
    site = translation.own.site
    operand, flow = site.target, site.flow
    if operand.base != "sp" and translation.tracker.tags.keys().isdisjoint(site.pointer_bytes):
        return translation.segment_move(operand.segment) << 4, False
    offset = operand.displacement & 0xFFFF
    if flow.displacement is not None and operand.base != "sp":
        offset = translation.translated(flow.displacement, offset, 2)
    if operand.base:
        offset += translation.register(operand.base, before=True)
    if operand.indexer:
        offset += translation.register(operand.indexer, before=True) * operand.scale
    theirs = linear(translation.register(operand.segment, before=True), offset & 0xFFFF)
    is_aimed = operand.base == "sp" or not translation.tracker.tags.keys().isdisjoint(site.pointers)
    return site.target_place.start(translation.before) - theirs, is_aimed


def _their_result(
    translation: Translation, place: Place, ours: Record, theirs: Record
) -> tuple[int, int]:
    """The location of a result here, and what the same instruction gave in the other trace."""
    location, other = place.start(translation.before), translation.other
    if location >= FIRST_REGISTER:
        return location, value_at(location, place.size, other.after, [])
    here, there = writes_of(ours), writes_of(theirs)
    distance = there[0][0] - here[0][0] if here and there else 0
    return location, value_at(location + distance, place.size, 0, there)


def _learn(translation: Translation, results: list[Place], ours: Record, theirs: Record) -> None:
    """The same operation on the same inputs is right, whatever it gives."""
    for place in results:
        location, value = _their_result(translation, place, ours, theirs)
        tag = translation.tracker.tags[location]
        translation.learned[tag.anchor] = tag.word - value
