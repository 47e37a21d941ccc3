"""Reads a specification, and reports each mistake in it by key."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any, NamedTuple

from asm.program import DIALECTS
from realmode import toml_files
from realmode.cases import case as cases
from realmode.cases import readers, restrictions, versions
from realmode.cases.case import Case
from realmode.cases.readers import MistakeCollector, Mistakes, Reader, SpecFiles
from realmode.errors import UsageError

LARGEST_SPEC = 4 << 20


class Spec(NamedTuple):
    document: dict[str, Any]  # as it was written, so that a worker can read it again with `of`
    files: SpecFiles
    version: int
    cases: list[Case]
    defaults: dict[str, Any]  # for `cases.read`
    title: str = ""
    dialect: str | None = None
    reference: Path | None = None
    main: str | None = None
    driver: str | None = None
    include: tuple[str, ...] = ()
    starter: tuple[str, ...] = ()  # what students begin from
    late_penalty: tuple[float, ...] = ()  # in percent, by the day; the last is for all later days

    @property
    def teachers_sources(self) -> dict[str, bytes]:
        """The driver and the includes, by the names under which a build finds them."""
        named = [*self.include, *filter(None, [self.driver])]
        return {self.files.path(each).name: self.files.at(each) for each in named}

    @property
    def paths(self) -> list[Path]:
        """All the files that it names."""
        return [*map(self.files.path, self.files.read), *filter(None, [self.reference])]

    @property
    def questions(self) -> list[tuple[str, ...]]:
        """Each case's `main`, once. Unless this is a sheet, there is one, and it is empty.

        Without cases, as in pytest, version 3 has yet to tell whether it is a sheet.
        """
        unknown = [] if self.version >= 3 else [()]
        return [*dict.fromkeys(case.main for case in self.cases)] or [*unknown]

    @property
    def mains(self) -> list[str]:
        """Every name that a student's main file is to have."""
        return [*filter(None, [self.main]), *(name for each in self.questions for name in each)]

    def named(self, name: str) -> Case:
        cases = {case.name: case for case in self.cases}
        if name not in cases:
            raise UsageError(f"there is no case {name!r}; {readers.nearest(name, cases)}")
        return cases[name]

    def with_case(self, table: dict[str, Any], must_check: bool = True) -> Case:
        """A case that is not in the document, under the keys at its top.

        A key of version 3 makes it a case of that version.
        """
        version = 3 if 3 in versions.of_case(table).values() else self.version
        try:
            defaults = {"name": "case"} | self.defaults
            return cases.read(table, defaults, self.files, version, must_check)
        except Mistakes as error:
            raise UsageError(str(error)) from None


def read(path: Path) -> Spec:
    document = toml_files.read(path, LARGEST_SPEC >> 20, "a specification")
    document.setdefault("case", [])
    return of(document, SpecFiles(path.parent), f"{path}: ")


def of(document: dict[str, Any], files: SpecFiles, origin: str = "") -> Spec:
    try:
        return _spec(document, files)
    except Mistakes as error:
        raise UsageError("\n".join(origin + line for line in str(error).split("\n"))) from None
    except RecursionError:
        raise UsageError(f"{origin}its brackets are nested too deeply") from None


def _version(value: Any) -> int:
    if type(value) is not int or not 1 <= value <= versions.LATEST:
        raise ValueError(f"is {value!r}, and this release of realmode reads 1 to {versions.LATEST}")
    return value


def _tables(value: Any) -> list[Any]:
    if not value or not isinstance(value, list):
        raise ValueError("there must be at least one [[case]] table")
    return value


def _top_keys(files: SpecFiles) -> dict[str, Reader]:
    def source(value: Any) -> str:
        files.at(value)
        return str(value)

    def reference(value: Any) -> Path:
        if not os.path.exists(path := files.path(readers.text(value))):
            raise ValueError(f"there is no file {value}")
        return path

    return {
        **cases.DEFAULTS,
        "version": _version,
        "title": readers.text,
        "dialect": readers.one_of(*DIALECTS),
        "reference": reference,
        "main": readers.text,
        "driver": source,
        "include": lambda value: tuple(readers.listed(value, source)),
        "starter": lambda value: tuple(readers.listed(value, source)),
        "late_penalty": lambda value: tuple(readers.listed(value, readers.number(0, 100))),
        "rules": restrictions.read,
        "files": lambda value: cases.drive_files(files, value),
        "then": files.programs,
        "case": _tables,
    }


def _spec(document: dict[str, Any], files: SpecFiles) -> Spec:
    mistakes, keys = MistakeCollector(), _top_keys(files)
    top: dict[str, Any] = {}
    for key, value in document.items():
        top |= mistakes.read("", readers.table, {key: value}, keys) or {}
    tables = top.pop("case", [])
    needed = versions.of_document(document, tables)
    version = top.pop("version", max([1 if "case" in document else 2, *needed.values()]))
    for_cases = *cases.DEFAULTS, "rules", "files", "then"
    defaults = {key: top.pop(key) for key in for_cases if key in top}
    if is_sheet := any(isinstance(table, dict) and "main" in table for table in tables):
        defaults["main"] = (top["main"],) if "main" in top else ()
    found, first_with = [], dict[str, int]()
    for number, table in enumerate(tables, 1):
        at, named = f"case[{number}]", {"name": f"case {number}"} | defaults
        if case := mistakes.read(at, cases.read, table, named, files, version):
            found.append(case)
            if (first := first_with.setdefault(case.name, number)) != number:
                mistakes.found.append((f"{at}.name", f"case {first} has the same name"))
            if case.same and not ("reference" in document or case.answers):
                mistakes.found.append((f"{at}.same", "needs `reference` at the top"))
            if is_sheet and not case.main:
                mistakes.found.append((at, "needs `main`, as other cases have one"))
    mistakes.finish()
    if new := {key: since for key, since in needed.items() if since > version}:
        advice = f"so write version = {max(new.values())}"
        raise Mistakes([(key, f"is new in version {new[key]}, {advice}") for key in new])
    return Spec(document, files, version, found, defaults, **top)
