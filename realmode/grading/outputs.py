"""Every file that grading writes: where it may go, and what an earlier run left there."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from asm.sources import canonical
from realmode.errors import UsageError
from realmode.files import check_outputs, write_whole
from realmode.grading import feedback, gradebook, regrading, reports, summaries
from realmode.grading.marks import Assignment, Marks
from realmode.grading.roster import Submission
from realmode.grading.summaries import Summary
from realmode.grading.worksheets import Worksheet

REPORTS = {
    "csv": reports.as_csv,
    "junit": reports.as_junit,
    "json": reports.as_json,
    "gradescope": reports.as_gradescope,
}
_MERGERS = {"csv": regrading.in_csv, "junit": regrading.in_junit, "json": regrading.in_json}


class Destinations(NamedTuple):
    reports: Mapping[str, Path]  # by their kinds
    feedback: Path | None
    upload: Path | None

    @property
    def uploads(self) -> list[Path]:
        return [self.upload / gradebook.MARKS, self.upload / gradebook.PAGES] if self.upload else []

    def earlier(self) -> list[Path]:
        """What the same command left the last time, which may lie among the submissions."""
        found = [*filter(reports.is_report, self.reports.values())]
        if self.upload and gradebook.is_upload(self.upload):
            found += self.uploads
        if self.feedback and self.feedback.is_dir():
            found += filter(reports.is_report, self.feedback.glob("*.html"))
            if self.feedback / feedback.INDEX in found:
                teachers = self.feedback / feedback.TEACHERS_FOLDER
                found += [self.feedback, teachers, *filter(reports.is_report, teachers.glob("*"))]
        for folder in filter(None, (self.upload, self.feedback)):
            if folder.is_dir() and {*folder.iterdir()} <= {*found}:
                found.append(folder)
        return found


class Outputs:
    """`everybody` is the whole class. If only some are regraded, the others' results are kept."""

    def __init__(
        self,
        destinations: Destinations,
        assignment: Assignment,
        everybody: Sequence[Submission],
        inputs: Iterable[Path],
        is_regrading: bool,
    ) -> None:
        self.errors: list[str] = []
        self._to = destinations
        self._assignment = assignment
        self._is_regrading = is_regrading
        self._read_by_builds: set[Path] = set()
        self._names = feedback.page_names(everybody) if destinations.feedback else []
        self._summaries: dict[int, Summary] = {}
        self._earlier: list[Summary] = []
        self._pages: dict[int, bytes] = {}  # to be uploaded
        self._check(everybody, inputs)
        if is_regrading and (folder := self._to.feedback) and (folder / feedback.INDEX).exists():
            self._earlier = summaries.read(folder / feedback.RECORD, assignment)
            self._names = feedback.page_names(everybody, self._earlier)

    def _check(self, everybody: Sequence[Submission], inputs: Iterable[Path]) -> None:
        paths = [*self._to.reports.values(), *self._to.uploads]
        if folder := self._to.feedback:
            paths += [folder / name for name in (feedback.INDEX, feedback.RECORD, *self._names)]
        _require_apart(paths, everybody, self._to.earlier())
        for each in filter(None, (self._to.upload, folder and folder / feedback.TEACHERS_FOLDER)):
            each.mkdir(parents=True, exist_ok=True)
        check_outputs(paths, [*inputs, *{each.path for each in everybody}])

    @property
    def has_pages(self) -> bool:
        return bool(self._to.feedback or self._to.upload)

    def add(self, number: int, marks: Marks) -> None:
        """Makes one student's pages, so that their pictures need not be kept."""
        self._read_by_builds.update(set(marks.files_read) - {marks.submission.path})
        page = feedback.students_page(self._assignment, marks) if self.has_pages else b""
        if self._to.upload:
            self._pages[number] = page
        if folder := self._to.feedback:
            name = self._names[number]
            self._write(folder / name, page)
            for_teacher = feedback.teachers_page(self._assignment, marks, name)
            self._write(folder / feedback.TEACHERS_FOLDER / name, for_teacher)
            self._summaries[number] = summaries.of(marks, name)

    def write_reports(self, results: Sequence[Marks]) -> None:
        assignment = self._assignment
        for kind, path in self._to.reports.items():
            fresh = REPORTS[kind](assignment, results)
            is_merged = kind in _MERGERS and self._has_earlier(path)
            self._write(path, partial(_MERGERS[kind], path, fresh) if is_merged else fresh)
        if folder := self._to.feedback:
            added = [each for _, each in sorted(self._summaries.items())]
            rows = [*{each.page: each for each in (*self._earlier, *added)}.values()]
            self._write(folder / feedback.RECORD, summaries.written(rows, assignment))
            self._write(folder / feedback.INDEX, feedback.index_page(assignment, rows))

    def write_upload(self, worksheet: Worksheet, results: Mapping[int, Marks]) -> list[Submission]:
        """`results` are those that go back. Returns the students who can get no page."""
        marks_path, pages_path = self._to.uploads
        by_id = {marks.submission.id: marks for marks in results.values()}
        names = {at: gradebook.page_name(worksheet, m.submission) for at, m in results.items()}

        def marks() -> bytes:
            is_merged = self._has_earlier(marks_path)
            earlier = gradebook.rows_in(marks_path, worksheet) if is_merged else {}
            return gradebook.filled_in(worksheet, by_id, self._assignment.points, earlier)

        def pages() -> bytes:
            is_merged = self._has_earlier(pages_path)
            kept = gradebook.pages_of_others(pages_path, {*by_id}) if is_merged else {}
            return gradebook.packed(kept | {n: self._pages[at] for at, n in names.items() if n})

        self._write(marks_path, marks)
        self._write(pages_path, pages)
        return [results[at].submission for at, name in names.items() if not name]

    def _has_earlier(self, path: Path) -> bool:
        return self._is_regrading and path.is_file() and path.stat().st_size > 0

    def _write(self, path: Path, content: bytes | Callable[[], bytes]) -> None:
        """One report that cannot be written costs none of the others."""
        try:
            if self._read_by_builds:
                check_outputs([path], self._read_by_builds)
            write_whole(path, content() if callable(content) else content)
        except (OSError, UsageError) as error:
            self.errors.append(reason_of(error))


def _require_apart(
    outputs: Sequence[Path], submissions: Sequence[Submission], earlier: Sequence[Path]
) -> None:
    """Nothing is added to the work of a student of a class. Other work may be the current folder,
    so a report may be added to it, and may replace an earlier report."""
    in_classes = {
        Path(upload.path)
        for each in submissions
        for upload in each.uploads or ()
        if each.one_of_many and upload.path
    }
    others = {canonical(each.path) for each in submissions if not each.one_of_many}
    ours = {*earlier}
    for path in outputs:
        real = canonical(path)
        is_work = path.is_file() and path not in ours and not reports.is_report(path)
        if in_classes & {real, *real.parents} or (is_work and others & {*real.parents}):
            raise UsageError(f"{path} is among a student's files")


def reason_of(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return "it is out of memory" if isinstance(error, MemoryError) else str(error)
