"""A temporary folder in which each submission is unpacked and built, apart from all others."""

from __future__ import annotations

import os
import re
import shutil
import tempfile
from collections import Counter
from collections.abc import Collection, Container, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path, PurePath
from typing import NamedTuple

from asm.sources import canonical
from realmode.cases.case import Case
from realmode.cases.devices import named_in
from realmode.cases.spec import Spec
from realmode.cases.subject import Subject
from realmode.computer import program as programs
from realmode.computer.program import BuildOptions, Program
from realmode.errors import LoadError
from realmode.files import is_host_failure, read_within, write_whole
from realmode.grading import names, roster, tidying, uploads
from realmode.grading.privacy import OutOfReach, PrivateFiles, names_in
from realmode.grading.roster import Submission
from realmode.lab import catalogue
from realmode.lab.catalogue import Choice

_MOST_NAMED = 6
_OTHER_ARCHIVES = (".rar", ".7z", ".tar", ".gz", ".tgz")


class Copy(NamedTuple):
    """A submission in the workspace. It is plain data, for a worker process."""

    folder: Path  # in the workspace
    file: Path | None = None  # a plain file, which stays where it is
    is_alone: bool = False  # no other submission lies beside that file
    from_canvas: Sequence[str] = ()
    is_reference: bool = False  # so it may use the reference's files
    unreadable: Sequence[str] = ()  # why files were left out
    unsaved: Mapping[Path, bytes] | None = None  # if the plain file is a student's, in an editor
    project: Path | None = None  # the folder that is open there


class BuiltSubmission(NamedTuple):
    subject: Subject
    main: str  # the student's main file, as they know it
    notes: list[str]
    files_read: list[Path]  # outside the workspace


class Work:
    """A submission's program, or one for each question. Each is built when it is first needed."""

    def __init__(self, workspace: GradingWorkspace, copy: Copy) -> None:
        self.copy = copy
        self._workspace = workspace
        self._built: dict[tuple[str, ...], BuiltSubmission | LoadError] = {}

    def built(self, question: tuple[str, ...] = ()) -> BuiltSubmission:
        """Raises LoadError with the reason why there is nothing to run."""
        if question not in self._built:
            try:
                self._built[question] = self._workspace.ready(self.copy, question)
            except LoadError as error:
                self._built[question] = error
        if isinstance(found := self._built[question], LoadError):
            raise found
        return found

    def close(self) -> None:
        for each in self._built.values():
            if isinstance(each, BuiltSubmission):
                each.subject.close()


def private_paths(spec: Spec, *more: Path | None) -> set[str]:
    """The canonical names of the teacher's files, which no student's build or program reaches."""
    return {str(canonical(path)) for path in (*spec.paths, *filter(None, more))}


class GradingWorkspace:
    def __init__(
        self, spec: Spec, root: Path, private: PrivateFiles, devices: Sequence[Choice] = ()
    ) -> None:
        """`devices` come from the command line, since a specification must not run code."""
        self.devices = devices
        self.kinds = catalogue.chosen(devices)
        for name in (name for case in spec.cases for name in named_in(case.table)):
            catalogue.required(name, self.kinds)  # Without it, every student would fail.
        self._spec = spec
        self.root = root
        self.private = private
        self.reference: Work | None = None
        self._teachers = root / "teacher"
        self._files_in = Counter[Path]()

    @classmethod
    def create(
        cls,
        spec: Spec,
        resources: ExitStack,
        withheld: Collection[str],
        devices: Sequence[Choice] = (),
        submitted: Collection[Path] = (),
        root: Path | None = None,
    ) -> GradingWorkspace:
        """Builds the reference, to learn which files are its own. Raises LoadError if that fails.

        `submitted` are the paths of all the work that will be graded. A `root` is the caller's own.
        """
        if root is None:
            temporary = tempfile.TemporaryDirectory(prefix="realmode-", ignore_cleanup_errors=True)
            root = canonical(resources.enter_context(temporary))
        workspace = cls(spec, root, PrivateFiles({*withheld, str(root)}), devices)
        workspace._teachers.mkdir(exist_ok=True)
        for name, content in spec.teachers_sources.items():
            write_whole(workspace._teachers / name, content)
        workspace._keep_apart(submitted)
        if spec.reference:
            workspace.private.reference = names_in([spec.reference])
            workspace.reference = reference = Work(workspace, workspace.copy_of(spec.reference))
            resources.callback(reference.close)
            for question in spec.questions:
                workspace._withhold(spec.reference, reference.built(question).subject.program)
        return workspace

    @property
    def withheld(self) -> set[str]:
        """What is left out when a folder of submissions is listed."""
        return self.private.teachers | self.private.reference

    def _keep_apart(self, paths: Collection[Path]) -> None:
        """Plain files may share a folder, with each other and with students' folders."""
        if any(map(roster.is_plain_file, paths)):
            self.private.submitted = names_in(paths)
        self._files_in.update(canonical(path.parent) for path in set(paths))

    def reference_for(self, case: Case) -> Subject | None:
        return self.reference.built(case.main).subject if self.reference else None

    def _withhold(self, path: Path, reference: Program) -> None:
        assembly = reference.assembly
        used = [*dict(assembly.sources), *assembly.binary_includes] if assembly else []
        sources = [path, *(Path(each) for each in used if not Path(each).is_relative_to(self.root))]
        if self._spec.driver:  # A program that is built from the two has the driver's name.
            sources.append(self._spec.files.path(self._spec.driver))
        self.private.add_reference(sources, reference.image)

    def _is_reference(self, path: Path) -> bool:
        """A teacher may grade the reference itself. A link to it is no work of a student's."""
        is_part = str(canonical(path)) in self.private.reference and not os.path.islink(path)
        return is_part or path == self._spec.reference

    def copy(self, submission: Submission) -> Copy:
        folder, path = Path(tempfile.mkdtemp(dir=self.root), "files"), submission.path
        try:
            unreadable = uploads.Unpacker(folder).unpack(submission.uploads or ())
        except LoadError:
            self.remove(Copy(folder))
            raise
        if submission.uploads is not None:
            is_renamed = submission.system == "Canvas" and submission.one_of_many
            tops = [names.on_disk(each.parts[0]) for each in submission.uploads if each.parts]
            return Copy(folder, from_canvas=tops if is_renamed else (), unreadable=unreadable)
        _require_readable(path)
        is_reference = self._is_reference(path)
        if not is_reference and str(canonical(path)) in self.private.reference:
            raise LoadError(f"{path} is a link to a file of the teacher's")
        is_alone = self._files_in[canonical(path.parent)] <= 1
        return Copy(folder, path, is_alone, is_reference=is_reference)

    def copy_of(self, path: Path) -> Copy:
        """One file, folder or zip."""
        with ExitStack() as resources:
            withheld = () if self._is_reference(path) else self.withheld
            return self.copy(roster.find([path], resources, withheld, each="student")[0])

    def in_place(
        self, file: Path, unsaved: Mapping[Path, bytes], project: Path | None, resources: ExitStack
    ) -> Copy:
        """A program that is being edited. In a project, drive C: is a copy of its folder."""
        project = project if project and file.is_relative_to(project) else None
        folder = Path(tempfile.mkdtemp(dir=self.root), "files")
        copy = Copy(folder, file, is_alone=not project, unsaved=unsaved, project=project)
        resources.callback(self.remove, copy)
        data = uploads.in_folder(file.parent, self.withheld) if project else ()
        uploads.Unpacker(folder).unpack(data)
        return copy

    def remove(self, copy: Copy) -> None:
        shutil.rmtree(copy.folder.parent, ignore_errors=True)

    def ready(self, copy: Copy, question: Sequence[str] = ()) -> BuiltSubmission:
        """Raises LoadError with the reason why there is nothing to run.

        On a sheet, `question` has the names that the main file may have.
        """
        spec, teachers = self._spec, [*self._teachers.iterdir()]
        build = BuildOptions(spec.dialect, [self._teachers] if teachers else [])
        if copy.file:
            notes, found, data = [], answering(question, [copy.file], spec.mains), copy.folder
            withheld = self._out_of_reach(copy.file, copy.is_reference)
            build = build._replace(confine_to=[copy.project or copy.file.parent], withheld=withheld)
            build = build._replace(unsaved=copy.unsaved, project=copy.project)
        else:
            mains = [*spec.mains, *question]
            notes = [f"{each}; it is left out" for each in copy.unreadable[:_MOST_NAMED]]
            notes += tidying.tidy(copy.folder, copy.from_canvas, spec.teachers_sources, mains)
            build = build._replace(confine_to=[copy.folder], project=copy.folder)
            found = self._programs(copy, build, notes, question)
            data = _gather_data(found[0].parent, copy.folder)
        main, scratch = found[0], [copy.folder, self._teachers, copy.folder.parent]
        if copy.unsaved is not None:
            scratch.append(main.parent)
        if spec.driver:
            main, build = self._driven(copy, found, build, question)
            teachers.append(main)
        subject = Subject(main, build, data, scratch, teachers)
        subject.devices = self.kinds
        files_read = [each for each in subject.program.files if not each.is_relative_to(self.root)]
        if copy.file and copy.is_alone and spec.version > 1:
            named = [*_named_in(subject.program.image, copy.file.parent, build.withheld)]
            uploads.Unpacker(data).unpack(named)
            files_read += [Path(each.path) for each in named if each.open]
        if not (copy.file or spec.main or question) and (
            unused := _unused(copy.folder, subject.program)
        ):
            notes.append(f"{found[0].name} is taken for the program, and not {_listed(unused)}")
        warnings = subject.program.assembly.warnings if subject.program.assembly else ()
        notes += [subject.tidy(str(each)) for each in warnings[:_MOST_NAMED]]
        return BuiltSubmission(subject, subject.tidy(str(found[0])), notes, files_read)

    def _out_of_reach(self, file: Path, is_reference: bool) -> Container[str]:
        folder, teachers = canonical(file.parent), self._spec.teachers_sources
        replaced = frozenset(str(canonical(folder / name)) for name in teachers)
        if is_reference:
            return self.private.teachers | self.private.submitted | replaced
        return OutOfReach(self.private, folder, replaced)

    def _programs(
        self, copy: Copy, build: BuildOptions, notes: list[str], question: Sequence[str]
    ) -> list[Path]:
        """Finds the one program or, if there is a driver, the modules of one folder."""
        folder, main = copy.folder, self._spec.main
        files = tidying.files_in(folder)
        named = [p for p in files if main and p.as_posix().lower().endswith(f"/{main}".lower())]
        try:
            named = answering(question, files, self._spec.mains) if question else named
        except LoadError:
            if any(path.suffix.lower() in (".asm", ".com", ".exe") for path in files):
                raise
            raise _nothing_to_run(copy, files) from None
        highest = [path for path in named if len(path.parts) == min(len(p.parts) for p in named)]
        found = highest or programs.candidates(folder, build)
        found = found or [path for path in files if path.suffix.lower() in (".com", ".exe")]
        if not found:
            raise _nothing_to_run(copy, files)
        found = sorted({path.read_bytes(): path for path in reversed(found)}.values())
        called = {case.call for case in self._spec.cases if case.call}
        if len(found) > 1 and called:
            found = [path for path in found if _mentions(path, called)] or found
        if len(found) > 1 and not (self._spec.driver and len({p.parent for p in found}) == 1):
            listed = _listed([path.relative_to(folder) for path in found])
            if not (latest := tidying.latest_version(found, copy.from_canvas)):
                raise LoadError(
                    f"there are {len(found)} programs, and we cannot tell which: {listed}"
                )
            notes.append(f"of {listed}, the last that was uploaded counts: {latest.name}")
            found = [latest]
        if main and not named:
            notes.append(f"there is no {main}, so {found[0].name} is taken in its place")
        return found

    def _driven(
        self, copy: Copy, found: list[Path], build: BuildOptions, question: Sequence[str]
    ) -> tuple[Path, BuildOptions]:
        """The teacher's driver is the main source. It includes the student's, or links to it."""
        spec = self._spec
        driver = self._teachers / spec.files.path(spec.driver or "").name
        name = Path(question[0] if question else spec.main or "").name
        includes = rb"(?im)^[ \t]*(%?include)\s+\W?" + re.escape(name.encode())
        if name and (line := re.search(includes, driver.read_bytes())):
            alias = copy.folder.parent
            if copy.unsaved is None or not found[0].is_file():
                (alias / name).write_bytes(programs.sources_of(build).read_bytes(found[0]))
            elif name.lower() != found[0].name.lower():  # A debugger is to show the file itself.
                (alias / name).write_bytes(line[1] + f' "{found[0].name}"'.encode())
            return driver, build._replace(include_dirs=[self._teachers, alias, found[0].parent])
        if copy.file or found[0].name.lower() == name.lower():
            return driver, build._replace(modules=found[:1])
        return Path(shutil.copy(driver, found[0].parent)), build  # beside the modules that it needs


def answering(question: Sequence[str], files: list[Path], mains: Sequence[str]) -> list[Path]:
    """The files that have the first of a question's names that any has. No other will do."""

    def is_called(path: Path, name: str) -> bool:
        return PurePath(str(path).lower()).match(name.lower())

    for name in question:
        if found := [each for each in files if is_called(each, name)]:
            return found
    if not question:
        return files
    sources = (each for each in files if each.suffix.lower() == ".asm")
    others = [Path(each.name) for each in sources if not any(is_called(each, n) for n in mains)]
    advice = f"; the work has {_listed(others)}, which no question names" if others else ""
    raise LoadError(f"{' or '.join(question)} is missing{advice}")


def _named_in(image: bytes, folder: Path, withheld: Container[str]) -> Iterator[uploads.Upload]:
    """The data files and folders beside a plain file whose names are in its program."""
    words = {each.lower() for each in re.findall(rb"[\w~$.-]{2,}", image)}
    for path in sorted(canonical(folder).iterdir()):
        is_named = os.fsencode(path.name).lower() in words and not path.is_symlink()
        if is_named and str(path) not in withheld:
            if path.is_file():
                yield uploads.of_file(path)
            elif re.search(re.escape(os.fsencode(path.name)) + rb"[\\/]", image, re.I):
                for each in uploads.in_folder(path, withheld):
                    yield each._replace(parts=(path.name, *each.parts))


def _require_readable(path: Path) -> None:
    """The assembler would report a file that this computer cannot read as a mistake in it."""
    try:
        if path.is_file():
            read_within(path, 0)
    except OSError as error:
        if is_host_failure(error):
            raise


def _mentions(path: Path, names: Iterable[str]) -> bool:
    text = path.read_bytes().replace(b"\0", b"").lower()
    return all(name.lower().encode() in text for name in names)


def _unused(folder: Path, program: Program) -> list[Path]:
    """The sources that are no part of the build, nor a copy of a part."""
    used = program.assembly.sources if program.assembly else ()
    contents = {Path(file).read_bytes() for file, _ in used}
    sources = (path for path in tidying.files_in(folder) if path.suffix.lower() == ".asm")
    return [path.relative_to(folder) for path in sources if path.read_bytes() not in contents]


def _gather_data(home: Path, top: Path) -> Path:
    """A program in a subfolder or an inner zip also gets the files that lie above it."""
    for folder in home.parents:
        if folder.is_relative_to(top):
            for path in folder.iterdir():
                is_data = path.is_file() and path.suffix.lower() not in (".asm", ".inc")
                if is_data and not (home / path.name).exists():
                    shutil.copy2(path, home)
    return home


def _listed(paths: Sequence[Path]) -> str:
    return names.listed([path.as_posix() for path in paths], _MOST_NAMED)


def _nothing_to_run(copy: Copy, paths: Sequence[Path]) -> LoadError:
    if copy.unreadable:
        return LoadError(copy.unreadable[0])
    files = [path.relative_to(copy.folder) for path in paths]
    reason = f"no .asm, .com or .exe file among {_listed(files)}"
    if not files:
        reason = "no file was handed in"
    elif fakes := [path for path in files if path.suffix.lower() == ".asm"]:
        reason = f"{_listed(fakes)} is empty, or is not plain text"
    elif any(path.suffix.lower() in _OTHER_ARCHIVES for path in files):
        reason += "; of archives, only zip files are opened"
    return LoadError(f"there is nothing to run: {reason}")
