"""One case of a specification: its keys, and how they are read."""

from __future__ import annotations

import re
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from realmode.cases import expectations, inputs, readers, restrictions
from realmode.cases.checks import Check
from realmode.cases.draws import Draw, InputTemplate
from realmode.cases.expectations import answer as answers
from realmode.cases.inputs import Inputs
from realmode.cases.readers import MistakeCollector, Reader, SpecFiles
from realmode.cases.restrictions import CaseRules
from realmode.cases.settings import BEFORE_EXIT, CaseSettings, Context
from realmode.cases.subject import Subject
from realmode.cases.trial import Trial, trial_of
from realmode.computer.settings import FASTEST

_USUAL_REPEAT = 20
_LIMIT_OF_A_CALL = 2  # emulated seconds, which is six million instructions
_MOST_PARSED = 100

_OF_THE_CONTEXT: dict[str, Reader] = {
    "answer": answers.form,
    "base": lambda value: tuple(readers.listed(value or 0, readers.number(2, 36, whole=True))),
    "ignore": lambda value: tuple(readers.listed(value, readers.one_of("case", "spacing"))),
    "names": lambda value: readers.named(value, lambda _name, each: readers.names(each)),
}
DEFAULTS: dict[str, Reader] = {
    "limit": readers.number(0, 86_400),
    "cycles": readers.number(1, FASTEST // 1000, whole=True),
    "timeout": readers.number(0.1, 3_600),
    "max_output": readers.number(0, 32 << 20, whole=True),
    "max_disk": readers.number(0, 1 << 30, whole=True),
    "ending": readers.one_of("end", "exit", "key", "any"),
    "at": lambda value: value if value == BEFORE_EXIT else readers.extent(value)[0],
    "echo": readers.truth,
    "partial": readers.truth,
    "seed": readers.number(0, 1 << 63, whole=True),
    **_OF_THE_CONTEXT,
}
"""The keys that may also stand at the top, for all cases. So may `rules`, `files` and `then`."""


@dataclass(frozen=True, kw_only=True)
class Case(CaseSettings):
    name: str
    template: InputTemplate  # of its inputs
    checks: list[Check]
    rules: CaseRules
    parsed: dict[Draw, Inputs]  # a cache, since every student gets the same draws
    main: tuple[str, ...] = ()  # on a sheet, the names that its program's file may have
    points: float = 1
    partial: bool = False
    hidden: bool = False
    message: str = ""
    same: tuple[str, ...] = ()
    answers: tuple[dict[str, Any], ...] = ()  # for each draw, in place of the reference
    repeat: int = _USUAL_REPEAT
    seed: int = 0

    @cached_property
    def draws(self) -> list[Draw]:
        return self.template.draws(f"{self.seed} {self.name}", self.repeat)

    def given(self, draw: Draw) -> dict[str, Any]:
        return inputs.with_lengths(self.template.filled(draw))

    def inputs(self, draw: Draw) -> Inputs:
        found = self.parsed.get(draw) or Inputs(**readers.table(self.given(draw), inputs.READERS))
        if len(self.parsed) < _MOST_PARSED:
            self.parsed[draw] = found
        return found

    def trial(
        self,
        subject: Subject,
        draw: Draw,
        answer: dict[str, Any] | None = None,
        watched_as: object = None,
    ) -> AbstractContextManager[Trial]:
        """Prepares one run. `answer` is what the reference leaves, as an `expect` table."""
        tables, given = (self.table.get("expect", {}), answer or {}), self.inputs(draw)
        results = [name for table in tables for name in table.get("files", ())]
        drive = subject.drive(self.files, results)
        return trial_of(subject, self, drive, given.args, given.give, watched_as)


def drive_files(files: SpecFiles, value: Any) -> dict[str, bytes]:
    return readers.named(value, files.on_drive)


def read(
    table: Any, defaults: dict[str, Any], files: SpecFiles, version: int, must_check: bool = True
) -> Case:
    """`defaults` are the fields that the top of the specification gives, and a name."""
    if not isinstance(table, dict):
        raise ValueError("must be a table")
    mistakes = MistakeCollector()
    own = {key: each for key, each in table.items() if key in _OF_THE_CONTEXT}
    own = mistakes.read("", readers.table, own, _OF_THE_CONTEXT) or {}
    shared = {key: each for key, each in defaults.items() if key in _OF_THE_CONTEXT}
    own["names"] = shared.get("names", {}) | own.get("names", {})
    context = Context(
        files, version, "call" in table, tuple(inputs.buffers_in(table)), **shared | own
    )
    keys: dict[str, Reader] = {
        **DEFAULTS,
        **dict.fromkeys(inputs.READERS, lambda value: value),
        **dict.fromkeys(("name", "message"), readers.text),
        "points": readers.number(0, 1_000_000),
        "hidden": readers.truth,
        "main": readers.names,
        "call": _callee,
        "then": files.programs,
        "repeat": readers.number(1, 10_000, whole=True),
        "rules": restrictions.read,
        "files": lambda value: drive_files(files, value),
        "expect": lambda value: expectations.checks(value, context),
        "same": lambda value: tuple(readers.listed(value, expectations.same_word)),
        "answers": lambda value: tuple(readers.listed(value, lambda each: _answer(each, context))),
    }
    fields = mistakes.read("", readers.table, table, keys)
    template = mistakes.read("", _template, {k: table[k] for k in inputs.READERS if k in table})
    mistakes.finish()
    rules = defaults.get("rules", {}) | fields.get("rules", {})
    fields["max_instructions"] = rules.pop("max_instructions", None)
    fields["rules"] = CaseRules(**rules)
    fields["files"] = defaults.get("files", {}) | fields.get("files", {})
    defaults = {"limit": _LIMIT_OF_A_CALL} | defaults if context.is_call else defaults
    fields |= {"checks": fields.pop("expect", []), "parsed": {}}
    taken = *inputs.READERS, *_OF_THE_CONTEXT
    fields = {key: each for key, each in (defaults | fields).items() if key not in taken}
    case = Case(table=table, context=context, template=template, **fields)
    _require_sense(case, must_check)
    return case


def _callee(value: Any) -> str:
    if not readers.text(value).lower().startswith("int "):
        return readers.extent(value)[0]
    if match := re.fullmatch(r"int +(?:0x([0-9a-f]{1,2})|0?([0-9a-f]{1,2})h)", value, re.I):
        return f"INT {int(match[1] or match[2], 16):02X}h"
    raise ValueError('must name an interrupt in hexadecimal, as in "int 60h"')


def _answer(table: Any, context: Context) -> Any:
    expectations.checks(table, context)
    return table


def _template(table: dict[str, Any]) -> InputTemplate:
    template = InputTemplate(table)
    for draw in template.extremes():
        readers.table(inputs.with_lengths(template.filled(draw)), inputs.READERS)
    return template


def _require_sense(case: Case, must_check: bool) -> None:
    table, found = case.table, []
    if must_check and not (case.checks or case.same or table.get("rules")):
        found.append((".expect", "is missing or empty, so the case checks nothing"))
    if "repeat" in table and case.repeat > 1 and not case.template.slots:
        found.append((".repeat", "needs a random input, such as { random = [0, 99] }"))
    if "stack" in table.get("set", {}) and not case.call:
        found.append((".set.stack", "is about a procedure, so the case needs `call`"))
    if case.call and "exit_code" in case.same:
        found.append((".same", "has exit_code, and this case calls a procedure"))
    if case.then and (case.call or case.at):
        found.append((".then", "runs whole programs, so the case can have neither `call` nor `at`"))
    if case.at and "exit_code" in (*case.same, *table.get("expect", ())):
        found.append((".at", "ends the run before there is an exit code"))
    if "answer" in table and "answer" not in (*case.same, *table.get("expect", ())):
        found.append((".answer", 'says where to look: add expect.answer, or same = ["answer"]'))
    if case.answers and len(case.answers) != len(case.draws):
        found.append((".answers", "are not for these inputs: write the handout again"))
    if found:
        raise readers.Mistakes(found)
    if any(slot.choices for slot in case.template.slots):
        for draw in case.draws:
            case.inputs(draw)
