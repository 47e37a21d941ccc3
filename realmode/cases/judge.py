"""Runs a case on a program, as often as it takes to say what is wrong and why."""

from __future__ import annotations

import re
import time
from collections.abc import Callable, Set
from contextlib import suppress
from copy import deepcopy
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from realmode.cases import exits, expectations, inputs, restrictions
from realmode.cases.case import Case
from realmode.cases.checks import Mismatch
from realmode.cases.draws import Draw
from realmode.cases.explanation import explain_failure
from realmode.cases.outcome import INPUTS, TIME, Outcome, outcome_of, wrong_ending
from realmode.cases.series import Series
from realmode.cases.subject import Subject
from realmode.cases.verdict import CaseVerdict, Failure, refused
from realmode.errors import RealmodeError, UsageError

# Shrinking's cost is counted and not timed, so that every host shows the same input.
_MOST_SHRINKING_RUNS, _MOST_SHRINKING_INSTRUCTIONS = 250, 20_000_000
# While an endless run is shrunk, a run of this many emulated seconds counts as endless too.
_ENDLESS_SECONDS = 0.1
_MOST_ANSWERS = 2_000
_MOST_IN_A_FRAME = 50  # instructions that a program which does nothing may run
_IS_STARTUP = re.compile(r"\s*(\w+:\s*)?(\.startup|startupcode)", re.I).match

Answers = dict[tuple[str, Draw], dict[str, Any]]
"""What the reference leaves, as an `expect` table, by a case's name and its inputs."""


class _ShrinkingLimit(Exception):
    """Shrinking has used up its runs, its instructions or its time."""


class Tally(NamedTuple):
    """How a case's runs went, before anything is explained."""

    points: float
    right: set[str]  # the checks that held in every run
    wrong: set[str]
    failed: list[Outcome]  # each run in which a check was first wrong
    last: Outcome
    series: Series


class Judge:
    """`reference` is asked for only if an answer is needed that `answers` lacks."""

    def __init__(
        self,
        reference: Callable[[Case], Subject | None],
        answers: Answers | None = None,
        pictures: bool = False,
    ) -> None:
        self.answers = {} if answers is None else answers
        self._reference = reference
        self._pictures = pictures
        self._runaways: WeakKeyDictionary[Subject, set[object]] = WeakKeyDictionary()

    def learn(self, case: Case) -> None:
        """Keep the reference's answers to a case. Raises UsageError if it has none."""
        for number, draw in enumerate(case.draws if case.same else ()):
            answer = case.answers[number] if case.answers else self._ask(case, draw)
            try:
                expectations.checks(answer, case.context)
            except ValueError as error:
                raise UsageError(f"what the reference leaves cannot be compared: {error}") from None
            self.answers[case.name, draw] = answer

    def _ask(self, case: Case, draw: Draw) -> dict[str, Any]:
        if (reference := self._reference(case)) is None:
            raise UsageError("`same` needs a reference")
        try:
            with case.trial(reference, draw) as trial:
                trial.run(case.limit, case.timeout)
                trial.try_a_last_key(case.timeout)
                if not (wrong := wrong_ending(trial, case.table.get("expect", {}))):
                    return expectations.observe(trial, case.same, case.context)
                reason = wrong[1].text
        except RealmodeError as error:
            reason = str(error)
        given = "; ".join(inputs.described(case.given(draw)))
        given = given and f" with {given}"
        raise UsageError(f"the reference fails{given}: {reference.tidy(reason)}")

    def verdict(self, subject: Subject, case: Case) -> CaseVerdict:
        if broken := case.rules.broken_by_source(subject):
            return CaseVerdict(0, tuple(broken))
        points, _, wrong, failed, last, series = self.tally(subject, case)
        if not failed:
            if self._does_nothing(subject, case, last):
                return refused("it does nothing, and that earns nothing", "the work")
            return CaseVerdict(points, hints=last.warnings)
        has_credit = case.partial and not failed[-1].is_total_loss
        shown = failed[-1] if failed[-1].is_total_loss else failed[0]
        if shown.wrong.keys() & {TIME, INPUTS}:
            name, mismatch = next(iter(shown.wrong.items()))
            return refused(subject.tidy(mismatch.text), name)
        deadline = time.monotonic() + case.timeout
        shown = self._shrunk(subject, case, shown, deadline, series)
        with_hints = not shown.is_runaway or self._is_first_runaway(subject, case)
        verdict = explain_failure(subject, case, shown, deadline, self._pictures, with_hints)
        others = sorted(wrong - shown.wrong.keys()) if has_credit else []
        more = (Failure(f"with other inputs, {name} is wrong too", name) for name in others)
        return verdict._replace(points=points, failures=(*verdict.failures, *more))

    def tally(
        self, subject: Subject, case: Case, prints: str | None = None, until: Set[str] = frozenset()
    ) -> Tally:
        """With `prints`, the program only prints that text and leaves, and no rule is checked.

        The runs end once any of the checks `until` is wrong.
        """
        deadline = time.monotonic() + case.timeout
        failed, series, draws = list[Outcome](), Series(), case.draws
        checked, wrong = set[str](), set[str]()
        for draw in draws:
            series.is_last = draw == draws[-1]
            outcome = self._try(subject, case, draw, case.limit, deadline, series, prints)
            if outcome.wrong.keys() - wrong:
                failed.append(outcome)
            checked, wrong = checked | outcome.checked, wrong | outcome.wrong.keys()
            if outcome.is_total_loss or (wrong and not case.partial) or wrong & until:
                break
        right, points = checked - wrong, 0 if failed else case.points
        if failed and case.partial and not outcome.is_total_loss:
            points = round(case.points * len(right) / len(checked), 2)
            if points and case.context.version >= 3:
                idle = right if prints == "" else self.tally(subject, case, "", right).right
                points = points if right - idle else 0
        return Tally(points, right, wrong, failed, outcome, series)

    def _does_nothing(self, subject: Subject, case: Case, last: Outcome) -> bool:
        """A bare frame may meet a case, such as one that sorts a sorted list."""
        if case.context.version < 3 or last.instructions > _MOST_IN_A_FRAME:
            return False
        with case.trial(subject, last.draw, last.answer) as trial:
            source = trial.computer.source
            lines = ((site, source.line_of(site.address)) for site in trial.reach().reached)
            # A directive such as .STARTUP makes instructions of its own.
            own = [site for site, line in lines if not (line and _IS_STARTUP(line.statement))]
        return exits.only_leaves(own) and not self.tally(subject, case, "").failed

    def _is_first_runaway(self, subject: Subject, case: Case) -> bool:
        """The hint for an endless loop takes a second to find, so a student gets it only once."""
        seen, key = self._runaways.setdefault(subject, set()), (case.call, case.hidden)
        is_first = key not in seen
        seen.add(key)
        return is_first

    def _try(
        self,
        subject: Subject,
        case: Case,
        draw: Draw,
        seconds: float,
        deadline: float,
        series: Series,
        prints: str | None = None,
    ) -> Outcome:
        answer = self.answers.get((case.name, draw)) if case.same else {}
        if answer is None:
            answer = self._ask(case, draw)
            if len(self.answers) < _MOST_ANSWERS:  # Like mistakes are shrunk by like steps.
                self.answers[case.name, draw] = answer
        rules = [*case.rules.forbid, *case.rules.require] if prints is None else []
        rules += [restrictions.KEYS] if case.context.version >= 3 and prints is None else []
        checks = [*rules, *case.checks]
        checks += expectations.checks(answer, case.context) if answer else []
        try:
            with case.trial(subject, draw, answer) as trial:
                trial.series = series
                if prints is not None:
                    trial.do_nothing(prints)
                return outcome_of(trial, draw, checks, answer, seconds, deadline)
        except RealmodeError as error:
            return Outcome(draw, {INPUTS}, {INPUTS: Mismatch(str(error))}, True)

    def _shrunk(
        self, subject: Subject, case: Case, first: Outcome, deadline: float, series: Series
    ) -> Outcome:
        name, smallest = next(iter(first.wrong)), first
        seconds = min(case.limit, _ENDLESS_SECONDS) if first.is_runaway else case.limit
        runs, instructions = 0, 0

        def fails(draw: Draw) -> bool:
            nonlocal smallest, runs, instructions
            is_spent = runs >= _MOST_SHRINKING_RUNS or instructions > _MOST_SHRINKING_INSTRUCTIONS
            if is_spent or time.monotonic() > deadline:
                raise _ShrinkingLimit
            runs += 1
            try:
                outcome = self._try(subject, case, draw, seconds, deadline, deepcopy(series))
            except ValueError:  # the reference has no answer to that, or it does not fit
                return False
            instructions += outcome.instructions
            if name in outcome.wrong and outcome.wrong[name].is_by_itself:
                smallest = outcome
            return smallest is outcome

        with suppress(_ShrinkingLimit):
            case.template.shrunk(first.draw, fails)
        if seconds < case.limit and smallest is not first:
            smallest = self._try(subject, case, smallest.draw, case.limit, deadline, series)
        return smallest if name in smallest.wrong else first
