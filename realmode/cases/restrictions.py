"""A case's `rules` restrict the instructions and services that a program may use."""

from __future__ import annotations

import re
from functools import cache, partial
from typing import Any, NamedTuple

from asm.x86 import forms
from bios.data_area import KEY_HEAD
from realmode.analysis.instructions import decode
from realmode.cases import readers
from realmode.cases.checks import BlameTarget, Check, Mismatch, Test
from realmode.cases.reach import Site
from realmode.cases.subject import Subject
from realmode.cases.trial import Trial
from realmode.cases.verdict import Failure
from realmode.computer.program import CPUS

_SERVICE = re.compile(r"(?:int\s*)?(?:0x)?([0-9a-f]{1,2})h?(?:\s*/\s*(?:0x)?([0-9a-f]{1,4})h?)?")
_MOST_LINES_NAMED = 3


class Use(NamedTuple):
    """An instruction or a service."""

    title: str
    mnemonics: frozenset[str]  # as the decoder spells them, and its repeat prefixes
    vector: int | None = None
    ah: int | None = None
    al: int | None = None

    def might_be(self, site: Site) -> bool:
        instruction = site.instruction
        if self.vector is None:
            return not self.mnemonics.isdisjoint((instruction.mnemonic, instruction.repeat))
        vector = {"int": instruction.immediate, "int3": 3}.get(instruction.mnemonic)
        return vector == self.vector

    def is_made_with(self, ah: int | None, al: int | None = None) -> bool:
        return self.ah in (None, ah) and self.al in (None, al)


@cache
def _spellings() -> dict[str, frozenset[str]]:
    found = {name: {forms.SYNONYMS.get(name, name)} for name in forms.MNEMONICS}
    for condition, code in forms.CONDITIONS.items():
        usual = decode(bytes((0x70 + code, 0))).mnemonic[1:]
        found |= {stem + condition: {stem + usual} for stem in ("j", "set", "cmov")}
    found |= {stem: {stem + size for size in "bwd"} for stem in forms.STRINGS}
    found |= {"shl": {"shl", "sal"}, "sal": {"shl", "sal"}, "ret": {"ret", "retf"}}
    found |= {"int": {"int", "int3"}, "rep": {"rep", "repe", "repne"}}
    found |= {name: {name.replace("z", "e")} for name in ("repe", "repz", "repne", "repnz")}
    return {name: frozenset(each) for name, each in found.items()}


def _use(word: str) -> Use:
    word = word.strip().lower()
    if word in _spellings():
        return Use(word.upper(), _spellings()[word])
    if match := _SERVICE.fullmatch(word):
        vector, function = int(match[1], 16), match[2]
        if not function:
            return Use(f"INT {vector:02X}h", frozenset(), vector)
        numbers = bytes.fromhex(function.zfill(len(function) + len(function) % 2))
        return Use(f"INT {vector:02X}h/{function.upper():0>2}h", frozenset(), vector, *numbers)
    near = readers.nearest(word, _spellings())
    advice = near if near.endswith("?") else 'write them as "mul" or "int 21h/09h"'
    raise ValueError(f"{word!r} is no instruction or service; {advice}")


def _uses(value: Any) -> list[list[Use]]:
    return readers.listed(value, lambda each: [*map(_use, readers.text(each).split(" or "))])


def _sites(trial: Trial, use: Use, only_reached: bool) -> list[Site]:
    subject, source = trial.subject, trial.computer.source
    if (key := (trial.case.start, use, only_reached)) not in subject.sites:
        sites = filter(use.might_be, trial.reach().reached if only_reached else trial.reach().all)
        subject.sites[key] = [each for each in sites if subject.owns(source.span_at(each.address))]
    return subject.sites[key]


def _find(trial: Trial, uses: list[Use], must_run: bool = False) -> list[tuple[Use, int]]:
    """Where the case uses any of them. The list may grow while the trial runs."""
    reached = ((use, site) for use in uses for site in _sites(trial, use, only_reached=True))
    found = [(use, site.address) for use, site in reached if use.is_made_with(site.ah)]
    found = [] if must_run else found
    computer, cpu = trial.computer, trial.computer.machine.cpu

    def on_arrival(use: Use, address: int, _size: int) -> None:
        is_replaced = computer.batch.started > 1 and not computer.source.is_resident(address)
        if not (found or is_replaced) and use.is_made_with(cpu.load_registers().ah, cpu.regs.al):
            found.append((use, address))

    for use in [] if found else uses:
        for site in _sites(trial, use, only_reached=False):
            trial.cleanup.callback(cpu.watch(site.address, partial(on_arrival, use)))
    return found


def _forbidden(use: Use, trial: Trial) -> Test:
    found = _find(trial, [use])

    def test() -> Mismatch | None:
        text = f"it uses {use.title}, which is forbidden"
        return Mismatch(text, BlameTarget("code", found[0][1])) if found else None

    return test


def _required(title: str, uses: list[Use], trial: Trial) -> Test:
    """From version 3 on it has to run, for at least one of the case's inputs."""
    series, must_run = trial.series, trial.case.context.version >= 3
    if title in series.seen:
        return lambda: None
    found, entry = _find(trial, uses, must_run), trial.mem.address((trial.regs.cs, trial.regs.ip))
    verb = "never runs" if must_run else "does not use"
    text = f"{trial.case.call or 'the program'} {verb} {title}, which is required"

    def test() -> Mismatch | None:
        if must_run and found:
            series.seen.add(title)
        is_settled = series.is_last or not must_run
        return Mismatch(text, BlameTarget("code", entry)) if is_settled and not found else None

    return test


def _reads_its_keys(trial: Trial) -> Test:
    """A key is pressed when the program asks for it, has a handler for it, or is very slow."""
    computer, asked = trial.computer, set[bool]()
    typist, keyboard, memory = computer.host.typist, computer.bios.keyboard, computer.machine.memory
    given, head = sum(step[0] == "key" for step in typist.steps), memory.get16(KEY_HEAD)
    if not given:
        return lambda: None
    trial.cleanup.callback(keyboard.on_wanted.add(asked.add))
    trial.cleanup.callback(computer.machine.keyboard.on_poll.add(lambda: asked.add(False)))

    def test() -> Mismatch | None:
        is_pressed = sum(step[0] == "key" for step in typist.steps) < given
        is_taken = asked or keyboard.empty or memory.get16(KEY_HEAD) != head
        is_read = is_pressed and is_taken
        return None if is_read else Mismatch("it reads none of the keys that are typed")

    return test


KEYS = Check("the keys", _reads_its_keys, True)


def _forbid(value: Any) -> list[Check]:
    uses = [use for group in _uses(value) for use in group]
    return [Check(f"no {use.title}", partial(_forbidden, use), True) for use in uses]


def _require(value: Any) -> list[Check]:
    groups = {" or ".join(use.title for use in group): group for group in _uses(value)}
    return [Check(f"use of {t}", partial(_required, t, uses), True) for t, uses in groups.items()]


def _cpu(value: Any) -> str:
    name = str(value).removeprefix("80") if str(value) not in ("8086", "8088") else "8086"
    return str(readers.one_of(*CPUS)(name))


class CaseRules(NamedTuple):
    forbid: list[Check] = []  # noqa: RUF012
    require: list[Check] = []  # noqa: RUF012
    cpu: str | None = None
    strict: bool = False

    def broken_by_source(self, subject: Subject) -> list[Failure]:
        if not (self.cpu or self.strict):
            return []
        name = "the processor" if self.cpu else "strict"
        if subject.program.assembly is None:
            return [Failure(f"{name} cannot be checked without the source: hand that in", name)]
        if (error := subject.refusal(self.cpu, self.strict)) is None:
            return []
        return [
            Failure(
                subject.tidy(each.text), name, line=each.location and subject.line(each.location)
            )
            for each in error.messages
            if each.severity == "error" and subject.owns(each.location)
        ][:_MOST_LINES_NAMED]


def read(value: Any) -> dict[str, Any]:
    """Reads the fields of `CaseRules`, and `max_instructions`."""
    keys: dict[str, readers.Reader] = {
        "forbid": _forbid,
        "require": _require,
        "cpu": _cpu,
        "strict": readers.truth,
        "max_instructions": readers.number(1, 10**12, whole=True),
    }
    return readers.table(value, keys)
