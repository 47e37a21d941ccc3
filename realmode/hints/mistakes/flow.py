"""Running into data, and falling out of one procedure into the next."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property, partial

from asm.program import Symbol
from emu.memory import linear
from emu.stops import Stop
from realmode.analysis.flow import is_taken
from realmode.analysis.instructions import decode, may_be_direct_call
from realmode.analysis.values import has_quotes
from realmode.hints.mistakes import Rule, RuleContext
from realmode.hints.steps import Check, Step

_SAYS_SO = re.compile(r";.*\b(fall|drop)s?[- ]?(through|thru|into)\b", re.IGNORECASE)


class FallThroughRule(Rule):
    def __init__(self, context: RuleContext) -> None:
        super().__init__(context)
        self._fell: tuple[int, Symbol] | None = None  # from where, into a routine without PROC
        self._said_of_main = False
        self._fallen: set[int] = set()  # the instructions after which a routine was run into

    @cached_property
    def _called(self) -> set[int | None]:
        """The targets of the source's CALLs."""
        source = self.watched.source
        code = (span for span in source.all_spans if span.is_code and may_be_direct_call(span.data))
        calls = ((span, decode(span.data, span.offset)) for span in code)
        return {call.destination(source.segment_of(span)) for span, call in calls if call.is_call}

    def checks_for(self, step: Step) -> Iterator[Check]:
        if step.span and not step.span.is_code:
            yield self._in_data
        elif self._starts_routine(step.address):
            yield self._at_routine
        if step.flow == "branch" and self._starts_routine(step.end):
            yield lambda step: self.context.guard(step, "falls", partial(self._goes_on, step))
        if step.flow == "return":
            yield self._at_return

    def _starts_routine(self, address: int) -> bool:
        source = self.watched.source
        if not source.symbol_starting_at(address):
            return False
        ends_another = source.procedure_at(address - 1) != source.procedure_at(address)
        return bool(ends_another and source.procedure_at(address)) or address in self._called

    def _goes_on(self, branch: Step) -> bool:
        return branch.address not in self._fallen and not is_taken(branch.instruction, self.regs)

    def _fell_from(self, step: Step) -> int | None:
        """The instruction above, if the program came from there without a jump."""
        previous, source = self.context.previous, self.watched.source
        above = source.span_at(step.address - 1)
        if not (previous and above and above.is_code):
            return None
        if previous.end == step.address and previous.flows_on:
            return previous.address
        came_back = previous.flow == "return"
        return source.address_of(above) if came_back and decode(above.data).is_call else None

    def _in_data(self, step: Step) -> None:
        watched, previous = self.watched, self.context.previous
        variable = watched.variable_at(step.address)
        # A far jump or call with a variable for its operand has to be spelt as data.
        if variable is None or step.instruction.target_segment is not None:
            return
        if watched.source.address_of(variable) != step.address or self._was_patched(step):
            return
        if self._is_prefix(step):
            return
        ran = f"the processor runs the bytes of `{variable.name}` as if they were instructions"
        if (above := self._fell_from(step)) is not None:
            watched.hint(
                "data",
                above,
                f"after this line {ran}. Add {self.context.missing_return}, or jump over the data.",
            )
        elif previous is None and self.origins.complete:
            watched.hint(
                "data",
                step.address,
                f"the program starts here, so {ran}. Put the data after the code, or jump over it.",
            )
        elif previous and previous.target == step.address and not self._may_be_code(step, variable):
            watched.hint(
                "data", previous.address, f"this jumps to data, so {ran}. Give it a label on code."
            )
        else:
            return
        watched.given.astray = True

    def _is_prefix(self, step: Step) -> bool:
        """Whether the data only qualifies the instruction on the next line, as `db 66h` does."""
        assert step.span
        source = self.watched.source
        span = source.span_at(step.address + step.span.size)
        if not (span and span.is_code and source.address_of(span) + span.size == step.end):
            return False
        return decode(span.data).mnemonic == step.mnemonic

    def _was_patched(self, step: Step) -> bool:
        """Whether the program has filled zeros or reserved space with code."""
        assert step.span
        return not any(step.span.data) and any(step.code) and self._fell_from(step) is None

    @staticmethod
    def _may_be_code(step: Step, variable: Symbol) -> bool:
        assert step.span
        return variable.element_size == 1 and not has_quotes(step.span.location.statement)

    def _at_routine(self, step: Step) -> None:
        above = self._fell_from(step)
        if above is None:
            return
        self._fallen.add(above)
        watched, source = self.watched, self.watched.source
        entered, left = source.symbol_at(step.address), source.procedure_at(above)
        assert entered
        if self._is_said_to_fall(above, step.address):
            return
        if left and watched.end_of(left) == step.address:
            watched.hint(
                "fall",
                above,
                f"`{left.name}` ends here without {self.context.missing_return}, so the processor"
                f" runs on into `{entered.name}`.",
            )
            self._said_of_main |= self.context.is_in_main
        elif self.context.is_in_main and step.address in self._called:
            self._fell = self._fell or (above, entered)

    def _is_said_to_fall(self, above: int, below: int) -> bool:
        """By a comment between the two instructions, which is what C compilers go by too."""
        source = self.watched.source
        first, last = source.line_of(above), source.line_of(below)
        if not (source.assembly and first and last):
            return False
        lines = dict(source.assembly.sources).get(first.file, ())
        end = last.line - 1 if first.file == last.file else None
        return any(map(_SAYS_SO.search, lines[first.line - 1 : end]))

    def _at_return(self, _step: Step) -> None:
        """Falling into a routine is a trick to save a call, unless its RET has nowhere to go."""
        if self._said_of_main and self.context.is_in_main:
            self.watched.given.astray = True
        elif self._fell and self.context.is_in_main:
            above, entered = self._fell
            self.watched.hint(
                "fall",
                above,
                f"after this line the program runs on into `{entered.name}`, which nothing has"
                f" called this time. Add {self.context.missing_return}.",
            )
            self.watched.given.astray = True

    def conclude(self, stop: Stop) -> None:
        previous, here = self.context.previous, linear(self.regs.cs, self.regs.ip)
        ran_off = stop.reason == "halt" and not self.watched.is_code(here)
        if not (ran_off and previous and self.context.calls) or previous.mnemonic in (
            "hlt",
            "int3",
        ):
            return
        self.watched.hint(
            "fall",
            previous.address,
            "the code ends here, in the middle of a routine that has not returned."
            f" Add {self.context.missing_return}.",
        )
