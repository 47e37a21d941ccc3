"""Run the cases of a TOML specification over a class, or over your own work.

The exit status is 0 if every case passed, 1 if some failed, and 2 for a mistake in the command
or the specification, a report that cannot be written, or a failure of this computer.
"""

from __future__ import annotations

import argparse
import glob
import os
import signal
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

from asm.sources import canonical
from realmode.cases import spec as specs
from realmode.cli import options as shared
from realmode.cli import terminal
from realmode.cli.progress import PROGRESS
from realmode.errors import USAGE_STATUS, LoadError, UsageError
from realmode.files import check_outputs, write_whole
from realmode.grading import handout, outputs, reports, roster, source_texts, tables, worksheets
from realmode.grading.course import Course
from realmode.grading.grader import ClassGrader
from realmode.grading.marks import Assignment, Marks
from realmode.grading.outputs import Destinations, Outputs
from realmode.grading.pool import STOPPING_SIGNALS
from realmode.grading.roster import Submission
from realmode.grading.workspace import GradingWorkspace, private_paths
from realmode.lab import catalogue

_EXAMPLE = Path(roster.__file__).with_name("example")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("spec", metavar="SPEC", type=Path, nargs="?", help="the cases, in TOML")
    add("files", metavar="PATH", nargs="*",
        help="programs, students' folders or zips, or a class: a folder, or an export")  # fmt: skip
    add("--each", choices=("student", "class"), help="what a folder or zip is, if we guess wrongly")
    add("--encoding", metavar="NAME", type=_encoding,
        help="of zips' names and of tables that are not Unicode, such as gbk")  # fmt: skip
    add("--visible", action="store_true", help="leave out the hidden cases")
    add("--case", metavar="NAME", action="append", default=[], help="run only this case")
    add("--timeout", metavar="SECONDS", type=shared.seconds, help="real time for each case")
    add("--jobs", metavar="N", type=int, default=os.cpu_count() or 1, help="workers (all cores)")
    shared.add_device_option(add)
    add = parser.add_argument_group("the class").add_argument
    add(
        "--worksheet",
        metavar="F",
        type=Path,
        help="Moodle's grading worksheet or Canvas's gradebook",
    )
    add("--assignment", metavar="NAME", help="its column in Canvas's gradebook")
    add("--adjust", metavar="F", type=Path, help="your table of points by hand and comments")
    add("--student", metavar="NAME", action="append", default=[],
        help="regrade only this one, and keep the others' results")  # fmt: skip
    add = parser.add_argument_group("results").add_argument
    add(
        "--upload", metavar="DIR", type=Path, help="the worksheet filled in, and a zip of the pages"
    )
    add("--feedback", metavar="DIR", type=Path, help="an HTML page for each student, and an index")
    add("--csv", metavar="F", type=Path, help="the points as CSV")
    add("--junit", metavar="F", type=Path, help="JUnit XML")
    add("--json", metavar="F", type=Path, help="everything, as JSON")
    add("--gradescope", metavar="F", type=Path, help="one student's results.json")
    add = parser.add_argument_group("in place of grading").add_argument
    add("--example", metavar="DIR", type=Path, help="write a small assignment to start from")
    add("--handout", metavar="DIR", type=Path, help="write the visible cases, for students to run")
    add("--audit", action="store_true", help="try the cases on programs that should fail them")


def _encoding(name: str) -> str:
    try:
        "a".encode(name)
    except (LookupError, ValueError):
        raise argparse.ArgumentTypeError("use a name such as gbk, cp932 or cp1251") from None
    return name


def execute(options: argparse.Namespace) -> int:
    if options.example:
        return _write_example(options)
    if options.spec is None or sum(map(bool, (options.files, options.handout, options.audit))) != 1:
        raise UsageError("give SPEC with PATH..., --handout DIR or --audit; or --example DIR")
    if options.jobs < 1:
        raise UsageError("--jobs must be at least 1")
    if (options.upload or options.assignment) and not options.worksheet:
        raise UsageError("give --worksheet too, with the file from Moodle or Canvas")
    if options.upload and (options.visible or options.case):
        raise UsageError("--upload is for whole marks: leave out --visible and --case")
    assignment = _assignment(options)
    with _ending_on_signals() as received, ExitStack() as resources:
        paths = [Path(each) for name in options.files for each in _expanded(name)]
        workspace = _workspace(options, assignment, paths, resources)
        if options.handout:
            return _write_handout(assignment, workspace, options.handout)
        if options.audit:
            return _audit(ClassGrader(assignment, workspace))
        submissions = _submissions(options, assignment, paths, workspace, resources)
        course = _course(options, assignment, submissions)
        return _Grading(options, assignment, course, workspace).run()
    return 128 + received[0]


def _assignment(options: argparse.Namespace) -> Assignment:
    spec = specs.read(options.spec)
    names = {spec.named(name).name for name in options.case}
    cases = [
        replace(case, timeout=options.timeout or case.timeout)
        for case in spec.cases
        if (case.name in names or not names)
        and not (case.hidden and (options.visible or options.handout))
    ]
    if not cases:
        raise UsageError(f"{options.spec} has no visible case to run")
    return Assignment(spec, options.spec, cases)


def _workspace(
    options: argparse.Namespace, assignment: Assignment, paths: list[Path], resources: ExitStack
) -> GradingWorkspace:
    teachers = options.spec, options.worksheet, options.adjust, *_destinations(options).earlier()
    withheld = private_paths(assignment.spec, *teachers)
    try:
        return GradingWorkspace.create(assignment.spec, resources, withheld, options.device, paths)
    except LoadError as error:
        reason = f"{options.spec}: reference: {error}"
        if (reference := assignment.spec.reference) and reference in paths:
            reason += "\nIt cannot use a file that is given as a submission: leave its modules out."
        raise UsageError(reason) from None


def _destinations(options: argparse.Namespace) -> Destinations:
    files = {kind: path for kind in outputs.REPORTS if (path := getattr(options, kind))}
    return Destinations(files, options.feedback, options.upload)


def _submissions(
    options: argparse.Namespace,
    assignment: Assignment,
    paths: list[Path],
    workspace: GradingWorkspace,
    resources: ExitStack,
) -> list[Submission]:
    each = options.each or ("student" if options.gradescope else None)
    try:
        found = roster.find(
            paths, resources, workspace.withheld, assignment.spec.mains, each, options.encoding
        )
    except LoadError as error:
        raise UsageError(str(error)) from None
    if not found:
        raise UsageError(f"there is no submission in {paths[0]}")
    if options.gradescope and len(found) > 1:
        raise UsageError(f"--gradescope is for one student, and there are {len(found)}")
    for who in found:
        if not who.student.isascii() and who.uploads and who.uploads[0].is_name_guessed:
            _warn(
                f"{who.path} does not say how its names are encoded. If "
                f"{who.student} is wrong, give --encoding: gbk for Chinese, cp932 for Japanese, "
                "cp949 for Korean, cp866 for Russian, cp850 for Western Europe"
            )
            break
    return found


def _course(
    options: argparse.Namespace, assignment: Assignment, submissions: list[Submission]
) -> Course:
    encoding, title = options.encoding, assignment.spec.title
    if options.worksheet and options.gradescope:
        raise UsageError("--gradescope is for one student, so leave out --worksheet")
    worksheet = options.worksheet and worksheets.read(
        options.worksheet, encoding, options.assignment, title
    )
    table = options.adjust and tables.read(options.adjust, encoding)
    course = Course(assignment, submissions, worksheet, table)
    _warn(*course.warnings)
    return course


def _warn(*warnings: str) -> None:
    for each in warnings:
        terminal.say(f"realmode: warning: {each}")


def _expanded(name: str) -> list[str]:
    """Windows' shells leave wildcards to the program."""
    return [name] if os.path.lexists(name) else sorted(glob.glob(name)) or [name]


@contextmanager
def _ending_on_signals() -> Iterator[list[int]]:
    """Each acts as Ctrl+C does, so that the workers are ended and the workspace is removed."""
    received: list[int] = []

    def on_signal(number: int, _frame: object) -> None:
        received.append(number)
        if len(received) == 1:  # a run holds Ctrl+C back until an instruction has ended
            handler = signal.getsignal(signal.SIGINT)
            (handler if callable(handler) else signal.default_int_handler)(number, None)

    heeded = [each for each in STOPPING_SIGNALS if signal.getsignal(each) != signal.SIG_IGN]
    before = {each: signal.signal(each, on_signal) for each in heeded}
    try:
        yield received
    except KeyboardInterrupt:
        received.append(signal.SIGINT)
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


class _Grading:
    def __init__(
        self,
        options: argparse.Namespace,
        assignment: Assignment,
        course: Course,
        workspace: GradingWorkspace,
    ) -> None:
        self._options = options
        self._assignment = assignment
        self._course = course
        self._workspace = workspace
        self._by_work = course.by_work(options.student)
        self._results: dict[int, Marks] = {}
        inputs = [
            *_teachers_inputs(assignment, workspace),
            *filter(None, (options.worksheet, options.adjust)),
        ]
        self._outputs = Outputs(
            _destinations(options), assignment, course.students, inputs, bool(options.student)
        )

    def run(self) -> int:
        try:
            self._grade(ClassGrader(self._assignment, self._workspace))
        except (OSError, MemoryError, ImportError) as error:
            raise UsageError(
                f"no marks are given, as this computer failed: {outputs.reason_of(error)}"
            ) from None
        results = [marks for _, marks in sorted(self._results.items())]
        self._outputs.write_reports(results)
        warnings = self._upload() if self._options.upload else []
        print(reports.table(self._assignment, results), flush=True)
        _warn(*warnings)
        self._warn_of_references_includes(results)
        for reason in self._outputs.errors:
            terminal.say(f"realmode: error: {reason}")
        has_failed = any(not each.passed for marks in results for each in marks.verdicts)
        return USAGE_STATUS if self._outputs.errors else int(has_failed)

    def _upload(self) -> list[str]:
        """Returns warnings."""
        worksheet = self._course.worksheet
        assert worksheet
        results, warnings = self._course.going_back(self._results)
        without_page = self._outputs.write_upload(worksheet, results)
        if with_work := [each for each in without_page if each.name]:
            warnings.append(
                "Canvas takes a page only for a file that was uploaded to the assignment, so there "
                f"is none for {roster.listed(with_work)}"
            )
        unrun = [each.submission for each in results.values() if each.problem and not each.changes]
        if with_work := [each for each in unrun if each.name]:
            warnings.append(
                f"0 goes back for work that we could not run: {roster.listed(with_work)}"
            )
        if worksheet.maximum is None:
            warnings.append(f"{worksheet.table.path} has no points possible, so nothing is scaled")
        return warnings

    def _warn_of_references_includes(self, results: list[Marks]) -> None:
        """A course's library that the reference uses could cost every student the build."""
        unbuilt = [each.submission for each in results if each.problem]
        folders = {canonical(each.path.parent) for each in unbuilt if each.uploads is None}
        private = self._workspace.private
        for path in dict.fromkeys(private.reference_sources):
            if path.parent in folders and str(path) not in private.teachers:
                _warn(
                    f"{path.name} is part of the reference, so no submission "
                    "may use it; an include for everybody goes in the specification's `include`"
                )

    def _grade(self, grader: ClassGrader) -> None:
        _warn(*grader.warnings())
        options, course, total = self._options, self._course, sum(map(len, self._by_work))

        def tick() -> None:
            PROGRESS.show(lambda: f"Graded {len(self._results):,} of {total:,}")

        works = [course.students[first] for first, *_ in self._by_work]
        sources = (
            partial(source_texts.read, encoding=options.encoding) if options.feedback else None
        )
        arriving = grader.grade(works, options.jobs, self._outputs.has_pages, tick, sources)
        with closing(arriving), ExitStack() as stack:
            stack.callback(PROGRESS.clear)
            for number, of_the_work in arriving:
                for student in self._by_work[number]:
                    marks = course.marks_of(student, of_the_work)
                    self._outputs.add(student, marks)
                    light = [v._replace(screen=b"", expected_screen=b"") for v in marks.verdicts]
                    self._results[student] = marks._replace(verdicts=light)


def _teachers_inputs(assignment: Assignment, workspace: GradingWorkspace) -> list[Path]:
    references = (Path(each) for each in workspace.private.reference)
    return [
        assignment.path,
        *assignment.spec.paths,
        *(path for path in references if not reports.is_report(path)),
        *catalogue.files_read(workspace.kinds),
    ]


def _write_example(options: argparse.Namespace) -> int:
    folder = options.example
    if options.spec:
        raise UsageError("--example takes a folder, and nothing else")
    paths = (path for path in sorted(_EXAMPLE.rglob("*")) if path.is_file())
    files = {path.relative_to(_EXAMPLE): path.read_bytes() for path in paths}
    if taken := [name for name in files if os.path.lexists(folder / name)]:
        raise UsageError(f"{folder / taken[0]} is there already: name a new folder")
    _write_all(folder, files, [])
    spec, students = folder / "largest.toml", folder / "class"
    print(f"Now try: realmode grade {spec} {students} --feedback {folder / 'feedback'}")
    return 0


def _audit(grader: ClassGrader) -> int:
    def tick(done: int, total: int) -> None:
        PROGRESS.show(lambda: f"Tried {done} of {total} mutants")

    _warn(*grader.failures_of_the_reference())
    with closing(grader.audit()) as audit:
        found = [*audit.of_an_empty_program(), *audit.of_a_fixed_program()]
        print("\n".join(found) or "No empty or fixed program earns points.", flush=True)
        for line in audit.of_mutants(tick):
            PROGRESS.clear()
            print(line, flush=True)
    return int(bool(found))


def _write_handout(assignment: Assignment, workspace: GradingWorkspace, folder: Path) -> int:
    files = handout.files(assignment, ClassGrader(assignment, workspace).judge.answers)
    _write_all(folder, files, _teachers_inputs(assignment, workspace))
    print(f"{folder}: {', '.join(map(str, files))}")
    return 0


def _write_all(folder: Path, files: Mapping[Path, bytes], inputs: Sequence[Path]) -> None:
    """A file that is there already, just as it would be written, is left alone."""
    changed = {
        folder / name: content
        for name, content in files.items()
        if not ((folder / name).is_file() and (folder / name).read_bytes() == content)
    }
    for path in changed:
        path.parent.mkdir(parents=True, exist_ok=True)
    check_outputs(changed, inputs)
    for path, content in changed.items():
        write_whole(path, content)
