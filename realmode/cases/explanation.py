"""Runs a failed case once more, watched, to find the lines at fault and the hints."""

from __future__ import annotations

import os
import time
from typing import Any

from emu.clock import NEVER
from realmode.analysis.sourcemap import outermost
from realmode.cases import inputs
from realmode.cases.blame import Blame
from realmode.cases.case import Case
from realmode.cases.checks import BlameTarget, Mismatch
from realmode.cases.outcome import BUDGET, ENDING, Outcome, wrong_ending
from realmode.cases.subject import Subject
from realmode.cases.trial import Trial
from realmode.cases.verdict import CaseVerdict, Failure
from realmode.computer import cells
from realmode.messages import Message

_FOLLOWED = 20_000  # instructions: all of a short run, and the last of a long one
_RUNAWAY_SECONDS = 0.5  # An endless run is watched for so much emulated time.
_LONGEST_TEXT = 4_000
_MOST_FAILURES, _MOST_HINTS = 12, 5
_ROLES = {"register": "last written at", "memory": "last written at", "output": "printed at"}
_NEVER_WRITTEN = {
    "register": "no line of yours writes to it",
    "memory": "no line of yours writes to the first place that is wrong",
}


def explain_failure(
    subject: Subject,
    case: Case,
    outcome: Outcome,
    deadline: float,
    pictures: bool,
    with_hints: bool,
) -> CaseVerdict:
    wrong = dict(list(outcome.wrong.items())[:_MOST_FAILURES])
    said: list[Message] = []
    is_short = outcome.instructions <= _FOLLOWED
    is_orderly = is_short and not outcome.wrong.keys() & {ENDING, BUDGET}
    watched_as = "orderly" if is_orderly else object()  # The others get a PC each.
    with case.trial(subject, outcome.draw, outcome.answer, watched_as) as trial:
        blame = Blame(trial, {each.target for each in wrong.values() if each.target})
        explainer = trial.pc.begin_hints(check=is_short) if with_hints else None
        if explainer:
            trial.cleanup.callback(trial.computer.on_message.add(said.append))
            trial.cleanup.callback(explainer.stop_checking)
        _run_again(trial, outcome, blame, deadline)
        is_at_rest = trial.invocation.has_returned if trial.invocation else trial.has_arrived
        is_at_rest |= case.ending == "key" and ENDING not in wrong and not trial.stop.is_own_ending
        if explainer and not is_at_rest:
            explainer.explain(
                trial.stop._replace(reason="limit") if BUDGET in wrong else trial.stop
            )
        found = blame.finish() if not trial.timed_out else {}
        if trial.stop.address is not None and ENDING in wrong:  # only now do we know the line
            wrong |= [wrong_ending(trial, {}) or (ENDING, wrong[ENDING])]
            found[BlameTarget("code", trial.stop.address)] = trial.stop.address
        failures = [_failure(trial, name, each, found) for name, each in wrong.items()]
        screen = cells.screenshot(trial.computer) if pictures else b""
    given: dict[str, Any] = {"call": case.call} if case.call else {}
    given |= case.given(outcome.draw)
    given |= {"files": case.table["files"]} if "files" in case.table else {}
    hints = [*dict.fromkeys(subject.tidy(str(each)) for each in said)][:_MOST_HINTS]
    expected = next((each.picture for each in wrong.values() if each.picture and pictures), b"")
    described = tuple(inputs.described(given))
    given |= _setting(case)
    return CaseVerdict(0, (*failures,), given, described, (*hints,), screen, expected)


def _setting(case: Case) -> dict[str, Any]:
    """The keys, other than the inputs, that it takes to start the case again."""
    names = {name: [*others] for name, others in case.context.names.items()}
    then = [os.path.relpath(each.path, case.context.files.folder) for each in case.then]
    setting: dict[str, Any] = {"main": [*case.main], "names": names, "at": case.at, "then": then}
    setting["cycles"] = case.cycles
    setting["ending"] = "key" if case.call and case.ending == "key" else ""
    return {key: value for key, value in setting.items() if value}


def _run_again(trial: Trial, outcome: Outcome, blame: Blame, deadline: float) -> None:
    limit = trial.case.limit
    seconds = min(limit, _RUNAWAY_SECONDS) if outcome.is_runaway else limit
    if outcome.instructions > _FOLLOWED:
        trial.run(seconds, deadline - time.monotonic(), outcome.instructions - _FOLLOWED)
    if trial.stop.reason == "pause":
        blame.follow_registers()
        left = outcome.instructions - trial.instructions if BUDGET in outcome.wrong else NEVER
        trial.run(seconds, deadline - time.monotonic(), left)


def _failure(trial: Trial, name: str, mismatch: Mismatch, found: dict[BlameTarget, int]) -> Failure:
    subject, target = trial.subject, mismatch.target
    expected, actual = (each[:_LONGEST_TEXT] for each in (mismatch.expected, mismatch.actual))
    failure = Failure(subject.tidy(mismatch.text), name, expected, actual)
    if target is None:
        return failure
    span = trial.computer.source.span_at(found[target]) if target in found else None
    if span and trial.is_students(outermost(span.location)):
        return failure._replace(line=subject.line(span.location), role=_ROLES.get(target.kind, ""))
    is_all_seen = target.kind == "memory" or trial.instructions <= _FOLLOWED
    if target.kind in _NEVER_WRITTEN and is_all_seen and not trial.timed_out:
        is_known = trial.computer.source.spans and name != ENDING
        return failure._replace(role=_NEVER_WRITTEN[target.kind] if is_known else "")
    return failure
