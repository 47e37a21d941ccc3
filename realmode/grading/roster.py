"""Turns the paths of a command line into one submission for each student."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Collection, Sequence
from contextlib import ExitStack
from difflib import get_close_matches
from fnmatch import fnmatch
from functools import lru_cache, partial
from pathlib import Path, PureWindowsPath
from typing import NamedTuple
from zipfile import ZipFile

from asm.decoding import decode
from asm.scanner import NAME, included_names, statements
from asm.sources import canonical
from realmode.errors import LoadError, UsageError
from realmode.files import is_host_failure
from realmode.grading import exports, names, tidying, uploads
from realmode.grading.exports import Owner, System
from realmode.grading.uploads import Upload, is_zip

_PROGRAM = re.compile(r"(.+?)\.(asm(\.txt)?|com|exe)", re.I)
_SOURCE = re.compile(r".+\.asm(\.txt)?", re.I)
_DECLARED = re.compile(r"\b(?:extrn|extern|global)[ \t]+(.*)")
_DEFINED = re.compile(rf"^(?:proc\s+)?({NAME})", re.M)
_USUAL_FOLDERS = re.compile(
    r"src|sources?|code|data|inc|includes?|libs?|bin|obj|out|output|build|docs?|assets|res|images"
    r"|img|levels|old|backups?|tests?|tools|feedback",
    re.I,
)
_TEACHERS_FILE = re.compile(r"readme.*|index\.html?|.*\.(toml|csv|xlsx?|ods|xml|json|md|inc)", re.I)
_MOST_SOURCES_OF_ONE = 15  # A folder with more sources side by side is a class.
_MOST_OPEN_ZIPS = 4  # A Mac lets a process have only 256 open files.
_MOST_NAMED = 10
_LOOKED_AT = 1 << 16  # bytes of a source


class Submission(NamedTuple):
    name: str  # where it is, for the first column
    student: str
    id: str = ""
    path: Path = Path()  # as it was named on the command line
    uploads: Sequence[Upload] | None = None  # None for a plain file, which is built where it is
    one_of_many: bool = False  # `path` is a whole class
    system: System = ""  # that exported it; Canvas's uploads are listed oldest first
    attachment: int = 0  # Canvas's number for one of its files, which a feedback page must name
    days_late: int | None = 0  # None if it is late, and we do not know by how much
    known_as: str = ""  # in `path`, if a worksheet has given it another name or id
    aliases: Sequence[str] = ()  # other names for the student, such as an email address
    notes: Sequence[str] = ()

    @property
    def identity(self) -> list[str]:
        return [self.name, self.student, self.id]

    @property
    def title(self) -> str:
        """The name that reports show."""
        if self.uploads is None:
            return self.name
        return (
            f"{self.student} ({self.id})" if self.student and self.id else self.student or self.id
        )


class Directory:
    """Finds students by an id, a name or an alias, whatever its case and the order of its words."""

    def __init__(self, submissions: Sequence[Submission]) -> None:
        self._submissions = submissions
        self._exactly: dict[str, set[int]] = {}
        self._by_words: dict[str, set[int]] = {}
        for at, each in enumerate(submissions):
            self._exactly.setdefault(each.id or each.student, set()).add(at)
            self._exactly.setdefault(each.name, set()).add(at)
            for name in each.title, *names.readings(each.student), *each.aliases:
                self._by_words.setdefault(_sorted_words(name), set()).add(at)
        self._by_words.pop("", None)

    def matches(self, name: str) -> list[int]:
        """Their indexes."""
        return sorted(self._exactly.get(name) or self._by_words.get(_sorted_words(name)) or ())

    def one(self, name: str) -> int:
        found = self.matches(name)
        if len(found) > 1:
            ids = ", ".join(self._submissions[at].id or self._submissions[at].name for at in found)
            raise UsageError(f"{len(found)} students are called {name}: give one of {ids}")
        if not found:
            near = get_close_matches(name, [each.student for each in self._submissions], 1)
            advice = f"; did you mean {near[0]}?" if near else ""
            raise UsageError(f"there is no student {name}{advice}")
        return found[0]


def listed(submissions: Sequence[Submission]) -> str:
    return names.listed([each.title for each in submissions], _MOST_NAMED)


def _sorted_words(name: str) -> str:
    return " ".join(sorted(names.words(name)))


def find(
    paths: Sequence[Path],
    resources: ExitStack,
    withheld: Collection[str] = (),
    mains: Collection[str] = (),
    each: str | None = None,
    encoding: str | None = None,
) -> list[Submission]:
    """`each` says whether a folder or a zip is a "student" or a "class"; with None, we guess."""
    open_zip = lru_cache(_MOST_OPEN_ZIPS)(uploads.open_zip)  # A zip closes when it is dropped.
    resources.callback(open_zip.cache_clear)
    listings = {path: _listing(path, open_zip, withheld, encoding) for path in dict.fromkeys(paths)}
    for path, listing in listings.items():
        if listing and each != "student":  # Windows unpacks a zip into one more folder
            listings[path] = _unwrapped(listing, lambda inner: _is_class(inner, mains, False))
    owners = exports.owners([path.name for path in listings])
    unnamed = [
        listing
        for path, listing in listings.items()
        if listing is not None and not _is_export(listing) and path.name not in owners
    ]
    are_classes = each == "class" or (
        each is None and all(_is_class(listing, mains, len(listings) == 1) for listing in unnamed)
    )
    found: list[Submission] = []
    for path, listing in listings.items():
        owner = owners.get(path.name)
        if listing is None:
            found.append(Submission(str(path), _stem(path.name), path=path))
        elif each != "student" and (_is_export(listing) or (are_classes and not owner)):
            found += _students(path, listing)
        else:
            found.append(_submission(path, path, owner or Owner(_own_name(path)), listing))
    return _with_groups(_latest(_merged(found)))


def is_plain_file(path: Path) -> bool:
    return not (os.path.isdir(path) or is_zip(path.name))


def _listing(
    path: Path,
    open_zip: Callable[[Path, str], ZipFile],
    withheld: Collection[str],
    encoding: str | None,
) -> list[Upload] | None:
    if is_plain_file(path):
        return None
    if os.path.isdir(path):
        # A teacher may grade the reference's own folder. A link to it is no student's work.
        is_teachers = str(canonical(path)) in withheld and not os.path.islink(path)
        listing = uploads.in_folder(path, withheld, encoding)
        return listing or (uploads.in_folder(path) if is_teachers else [])
    try:
        if path.stat().st_size > uploads.LARGEST_CLASS_ZIP:
            raise LoadError(f"{path} is larger than {uploads.LARGEST_CLASS_ZIP >> 30} GiB")
        archive = partial(open_zip, path, path.name)
        if len(archive().infolist()) > uploads.MOST_IN_A_CLASS:
            raise LoadError(f"{path} has more than {uploads.MOST_IN_A_CLASS:,} files")
    except (LoadError, OSError) as error:  # The student's row will give the reason.
        if is_host_failure(error):
            raise
        reason = f"{path}: {error.strerror}" if isinstance(error, OSError) else str(error)
        return [Upload((path.name,), partial(uploads.refuse, reason))]
    return uploads.in_zip(archive, encoding)


def _unwrapped(listing: list[Upload], suits: Callable[[list[Upload]], bool]) -> list[Upload]:
    """What is inside the one folder that holds everything, if there is such a folder."""
    tops = _by_top(listing)
    is_wrapped = (
        len(tops) == 1 and max(len(each.parts) for each in listing) <= uploads.MOST_FOLDERS_DEEP
    )
    if not is_wrapped or exports.owners(tops) or _is_file(listing):
        return listing
    inner = _unwrapped([upload.below() for upload in listing if upload.parts[1:]], suits)
    return inner if suits(inner) else listing


def _by_top(listing: Sequence[Upload]) -> dict[str, list[Upload]]:
    tops: dict[str, list[Upload]] = {}
    for upload in listing:
        tops.setdefault(upload.parts[0], []).append(upload)
    return tops


def _is_file(group: Sequence[Upload]) -> bool:
    return all(len(upload.parts) == 1 and upload.open for upload in group)


def _is_export(listing: list[Upload]) -> bool:
    tops = _by_top(listing)
    return 2 * len(exports.owners(tops)) > len(tops)


def _is_class(listing: list[Upload], mains: Collection[str], is_alone: bool) -> bool:
    if _is_export(listing):
        return True
    tops = _by_top(listing)
    loose = [name for name, group in tops.items() if _is_file(group) and _is_source(group[0])]
    people = [
        group
        for name, group in tops.items()
        if is_zip(name) or not (_is_file(group) or _USUAL_FOLDERS.fullmatch(name))
    ]
    if not loose:
        has_others = any(_USUAL_FOLDERS.fullmatch(n) or _PROGRAM.fullmatch(n) for n in tops)
        return len(people) >= (1 if is_alone and not has_others else 2)
    with_work = [group for group in people if any(_is_work(each.parts[-1]) for each in group)]
    if len(with_work) > 1 or len(loose) > _MOST_SOURCES_OF_ONE:
        return True
    if any(fnmatch(name.lower(), main.lower()) for name in loose for main in mains):
        return False
    sources = [tops[name][0] for name in loose]
    return len(loose) + len(with_work) > 1 and not _are_parts(sources, listing)


def _is_work(name: str) -> bool:
    return is_zip(name) or bool(_PROGRAM.fullmatch(name))


def _is_source(upload: Upload) -> bool:
    name = upload.parts[-1]
    is_text = name.lower().endswith(".txt") and not _TEACHERS_FILE.fullmatch(name)
    return bool(_SOURCE.fullmatch(name)) or (is_text and tidying.is_assembly(_start_of(upload)))


def _start_of(upload: Upload) -> bytes:
    try:
        return uploads.read(upload, _LOOKED_AT)
    except LoadError:
        return b""


def _are_parts(sources: list[Upload], listing: list[Upload]) -> bool:
    """Whether one of the sources includes another, or declares a name that only another has."""
    codes = [[*statements(decode(_start_of(each)) or [])] for each in sources]
    everything = (each.parts[-1].lower() for each in listing)
    files = {name for name in everything if name.endswith((".asm", ".txt"))}
    texts = ["\n".join(code).lower() for code in codes]
    defined = {name for text in texts for name in _DEFINED.findall(text)}
    for code, text in zip(codes, texts, strict=True):
        declared = {*re.findall(NAME, " ".join(_DECLARED.findall(text)))}
        included = {PureWindowsPath(name).name.lower() for name in included_names(code)}
        if included & files or declared & defined - {*_DEFINED.findall(text)}:
            return True
    return False


def _stem(name: str) -> str:
    return re.sub(r"(?i)(?<=.)\.(asm\.txt|tar\.gz|[a-z7]\w{1,4})$", "", name)


def _own_name(path: Path) -> str:
    return canonical(path).name if os.path.isdir(path) else _stem(path.name)


def _submission(name: Path, path: Path, owner: Owner, files: list[Upload]) -> Submission:
    return Submission(
        str(name), owner.student, owner.id, path, files, name != path, owner.system,
        attachment=0 if owner.is_from_quiz else owner.upload,
        days_late=None if owner.is_late else 0,
    )  # fmt: skip


def _students(path: Path, listing: list[Upload]) -> list[Submission]:
    tops = _by_top(listing)
    owners = exports.owners(tops)
    found = []
    for name in sorted(tops, key=lambda name: owners[name].upload if name in owners else 0):
        group, owner = tops[name], owners.get(name)
        is_file = _is_file(group)
        if is_file and not owner and _TEACHERS_FILE.fullmatch(name):
            continue
        owner = owner or (Owner(_stem(name), file=name) if is_file else Owner(name))
        own = (owner.file,) if owner.file else ()
        files = [each._replace(parts=(*own, *each.parts[1:])) for each in group]
        found.append(_submission(path / name, path, owner, files))
    return sorted(found, key=lambda each: (each.student.casefold(), each.id))


def _place(submission: Submission) -> Path:
    """The export that it came in, which a shell may have spelt out folder by folder."""
    is_entry = submission.system == "Moodle" and not submission.one_of_many
    return submission.path.parent if is_entry else submission.path


def _merged(found: list[Submission]) -> list[Submission]:
    """One hand-in may be several files or folders."""
    merged: dict[object, Submission] = {}
    for each in found:
        key = each.student, each.id, _place(each)
        if first := merged.get(key):
            files = [*(first.uploads or ()), *(each.uploads or ())]
            each = first._replace(uploads=files, attachment=first.attachment or each.attachment)
        merged[key] = each
    return list(merged.values())


def _latest(found: list[Submission]) -> list[Submission]:
    """Of a student who is in several exports, the one that is named last counts."""
    # A student's own lab_1_2_a.asm looks like Canvas's, but then no folder has two such owners.
    canvas = [each.path for each in found if each.system == "Canvas"]
    systems = ("Moodle", "Canvas") if len(canvas) > len(set(canvas)) else ("Moodle",)
    latest: dict[object, Submission] = {}
    for at, each in enumerate(found):
        key = (each.system, each.student, each.id) if each.system in systems else at
        latest[key] = replacing(latest[key], each) if key in latest else each
    return list(latest.values())


def replacing(earlier: Submission, later: Submission) -> Submission:
    """The later hand-in, with a note that nothing of the earlier one counts."""
    counted, dropped = (_place(each).name or str(_place(each)) for each in (later, earlier))
    if counted == dropped:
        counted, dropped = later.name, earlier.name
    note = f"of two hand-ins, the one in {counted} counts, and not the one in {dropped}"
    return later._replace(notes=[*later.notes, note])


def _with_groups(found: list[Submission]) -> list[Submission]:
    """Only Moodle's default group has no id, so beside it the ids are those of groups."""
    places = {_place(each) for each in found if each.system == "Moodle" and not each.id}
    return [
        each._replace(id=f"group {each.id}")
        if each.system == "Moodle" and each.id and _place(each) in places
        else each
        for each in found
    ]
