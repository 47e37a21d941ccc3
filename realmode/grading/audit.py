"""Tests a specification with programs that should not pass: empty ones, fixed ones and mutants."""

from __future__ import annotations

import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from asm.program import printable
from asm.scanner import without_comment
from realmode.cases import exits, expectations, mutants
from realmode.cases.case import Case
from realmode.cases.draws import Draw
from realmode.cases.expectations.answer import spelt
from realmode.cases.judge import Judge
from realmode.cases.mutants import Mutation
from realmode.cases.patterns import likely_match
from realmode.cases.readers import as_list
from realmode.cases.stand_in import stand_in
from realmode.cases.subject import Subject
from realmode.computer.computer import Computer
from realmode.computer.reporter import status_of
from realmode.errors import RealmodeError
from realmode.grading.marks import number
from realmode.grading.workspace import GradingWorkspace

_MOST_MUTANTS = 200  # of one program
_MOST_COMPARED = 20  # runs of a case, in the search for what a mutant does otherwise
# A mutant that takes so many times the reference's instructions, and so many more, is endless.
_SLOWER, _SPARE_INSTRUCTIONS = 50, 200_000
_PRESERVED = ("ax", "bx", "cx", "dx", "si", "di", "bp", "ds", "es", "df")
_TEXT_MEMORY = 0xB8000, 4000


class _Footprint(NamedTuple):
    """What one run leaves, each part under the advice for a case that overlooks it."""

    parts: dict[str, object]
    instructions: int


class Audit:
    """`judge` has learnt the reference's answers to the cases."""

    def __init__(self, cases: Sequence[Case], workspace: GradingWorkspace, judge: Judge) -> None:
        self._cases, self._workspace, self._judge = cases, workspace, judge
        self._stand_in = stand_in(cases, Path(tempfile.mkdtemp(dir=workspace.root)))

    def _earned(self, case: Case, text: str) -> float:
        """By a program that prints this text and does no more."""
        if case.rules.require:
            return 0
        subject = self._workspace.reference_for(case) or self._stand_in
        return self._judge.tally(subject, case, text).points

    def close(self) -> None:
        self._stand_in.close()

    def of_an_empty_program(self) -> Iterator[str]:
        for case in self._cases:
            is_strict = case.context.version >= 3
            if (is_strict and case.table.get("keys")) or not (points := self._earned(case, "")):
                continue
            if is_strict:
                yield (
                    f"an empty program meets all that case {case.name!r} expects, "
                    "so one that does next to nothing passes it"
                )
            elif points == case.points:
                yield f"an empty program passes case {case.name!r}"
            else:
                yield f"an empty program earns {_share(points, case)}; version 3 gives it none"

    def of_a_fixed_program(self) -> Iterator[str]:
        """It may read its keys, but takes no notice of them."""
        for case in self._cases:
            is_known = self._earned(case, "") if not case.table.get("keys") else 0
            points = max((self._earned(case, text) for text in self._texts(case)), default=0)
            if points > is_known:
                if case.template.slots:
                    advice = "its random inputs hardly change what it expects"
                elif {"keys", "args", "set", "files"} & {*case.table}:
                    advice = "random inputs with `same` would catch it"
                else:
                    advice = (
                        "if the text is to be computed, give the case inputs or `rules.require`"
                    )
                yield f"a program that prints a fixed text earns {_share(points, case)}: {advice}"

    def _texts(self, case: Case) -> set[str]:
        draw = case.draws[0]
        tables = case.table.get("expect", {}), self._judge.answers.get((case.name, draw), {})
        texts = {"\n".join(text for table in tables for text in _expected_texts(table, case))}
        if reference := self._workspace.reference_for(case):
            # The reference's own verdict has warned of any error.
            with suppress(RealmodeError), case.trial(reference, draw) as trial:
                trial.run(case.limit, case.timeout)
                texts.add(trial.output)
        return texts

    def of_mutants(self, on_tick: Callable[[int, int], object]) -> Iterator[str]:
        for question in dict.fromkeys(case.main for case in self._cases):
            cases = [case for case in self._cases if case.main == question]
            reference = self._workspace.reference_for(cases[0])
            if not (reference and reference.program.assembly):
                yield "No mutants are tried: that takes a reference, with its source."
                return
            with closing(reference.rebuilt({})) as fresh:
                yield from _MutantTrials(fresh, cases, self._judge).report(on_tick)


def _share(points: float, case: Case) -> str:
    return f"{number(points)}/{number(case.points)} in case {case.name!r}"


def _expected_texts(expect: dict[str, Any], case: Case) -> Iterator[str]:
    for key in "output", "screen", "output_contains", "screen_contains", "cells":
        for each in as_list(expect.get(key, [])):
            yield from filter(None, [each.get("text") if isinstance(each, dict) else each])
    if "output_matches" in expect:
        yield likely_match(expect["output_matches"])
    yield from map(str, as_list(expect.get("output_numbers", [])))
    yield from (
        str(spelt(each, case.context.base[0])) for each in as_list(expect.get("answer", []))
    )


class _MutantTrials:
    def __init__(self, reference: Subject, cases: list[Case], judge: Judge) -> None:
        self._reference, self._judge = reference, judge
        self._lines_run: set[tuple[str, int]] = set()
        reference.on_computer.add(self._note_lines)
        self._cases = [case for case in cases if self._passes(reference, case)]
        self._name = Path(reference.program.path).name
        self._footprints = {
            (case.name, draw): _footprint(reference, case, draw)
            for case in self._cases
            for draw in case.draws[:_MOST_COMPARED]
        }

    def _note_lines(self, computer: Computer) -> None:
        def on_block(start: int, end: int) -> None:
            spans = filter(None, map(computer.source.span_at, range(start, end)))
            self._lines_run.update((span.location.file, span.location.line) for span in spans)

        computer.machine.cpu.on_new_code.add(on_block)

    def _passes(self, subject: Subject, case: Case) -> bool:
        return not self._judge.tally(subject, case).failed

    def _mutations(self) -> list[Mutation]:
        assembly, found = self._reference.program.assembly, list[Mutation]()
        assert assembly
        places = (s.location for s in assembly.spans if s.is_code and self._reference.owns(s))
        lines, leaving = [(each.file, each.line) for each in places], self._lines_of_exits()
        for file, line in dict.fromkeys(each for each in lines if each not in leaving):
            statement = without_comment(dict(assembly.sources)[file][line - 1])
            changes = [*mutants.of_line(file, line, statement)]
            found += changes if (file, line) in self._lines_run else changes[:1]
        return found

    def _lines_of_exits(self) -> set[tuple[str, int]]:
        """Their mutants would be in every list, and few cases care for the exit code."""
        with self._cases[0].trial(self._reference, self._cases[0].draws[0]) as trial:
            found = [each for each in exits.preparations(trial.reach()) if not each.is_for_a_key]
            addresses = [address for each in found for address in (each.start, each.interrupt)]
            spans = filter(None, map(trial.computer.source.span_at, addresses))
            return {(span.location.file, span.location.line) for span in spans}

    def _with_a_budget(self, case: Case) -> Case:
        """It spares the wait for each endless mutant's limit."""
        if case.max_instructions or "limit" in case.table or len(case.draws) > _MOST_COMPARED:
            return case
        most = max(self._footprints[case.name, draw].instructions for draw in case.draws)
        return replace(case, max_instructions=_SLOWER * most + _SPARE_INSTRUCTIONS)

    def report(self, on_tick: Callable[[int, int], object]) -> Iterator[str]:
        if not self._cases:
            yield f"{self._name}: no mutants are tried, as the reference passes no case."
            return
        every, cases = self._mutations(), [*map(self._with_a_budget, self._cases)]
        count = min(len(every), _MOST_MUTANTS)
        built, survivors = 0, []
        for at in range(count):
            on_tick(at, count)
            mutation = every[at * len(every) // count]
            if mutant := mutation.applied_to(self._reference):
                built += 1
                with closing(mutant):
                    if all(self._passes(mutant, case) for case in cases):
                        survivors.append((mutation, self._advice(mutation, mutant)))
        sample = f", sampled from {len(every):,}," if count < len(every) else ""
        yield f"{self._name}: {len(survivors)} of {built} mutants{sample} keep full marks."
        for mutation, advice in survivors:
            before, after = (" ".join(each.split()) for each in (mutation.before, mutation.after))
            yield printable(f"  {Path(mutation.file).name}:{mutation.number}: {before} -> {after}")
            yield printable(f"    {advice}")

    def _advice(self, mutation: Mutation, mutant: Subject) -> str:
        if (mutation.file, mutation.number) not in self._lines_run:
            return "no case runs this line: one whose input or `call` leads here would catch it"
        for case in self._cases:
            for draw in case.draws[:_MOST_COMPARED]:
                right, found = self._footprints[case.name, draw], _footprint(mutant, case, draw)
                for advice, part in right.parts.items():
                    if found.parts.get(advice) != part:
                        return f"in case {case.name!r}, {advice} would catch it"
        return mutation.advice


def _footprint(subject: Subject, case: Case, draw: Draw) -> _Footprint:
    with case.trial(subject, draw) as trial:
        trial.run(case.limit, case.timeout)
        trial.try_a_last_key(case.timeout)
        parts: dict[str, object] = {
            "the output differs: an expectation of that text": trial.output,
            "the screen differs: `expect.cells`": trial.mem.read(*_TEXT_MEMORY),
            "a file differs: `expect.files`": expectations.OBSERVERS["files"](trial),
        }
        for name in _PRESERVED if case.call else ():
            if getattr(trial.regs, name) == getattr(trial.before, name):
                parts[f"{name.upper()} is not preserved: `expect.preserved`"] = True
        for each in trial.computer.source.variables:
            advice = f"{each.name} differs: an expectation of its value"
            parts[advice] = trial.mem.read(trial.computer.source.address_of(each), each.size)
        if not (case.call or case.at):
            parts["the exit code differs: `expect.exit_code`"] = status_of(trial.stop)
        return _Footprint(parts, trial.instructions)
