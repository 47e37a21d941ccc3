"""Joins the submissions to the students on a worksheet, so that no mark goes to the wrong one."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from realmode.errors import UsageError
from realmode.grading import names, roster
from realmode.grading.roster import Submission, listed
from realmode.grading.worksheets import Entry, Worksheet


class Enrolment(NamedTuple):
    submissions: list[Submission]  # the worksheet's students in its order, and then the strangers
    left_alone: dict[str, str]  # by id, why the grade on the worksheet is to stay as it is
    warnings: list[str]


def enrol(worksheet: Worksheet, submissions: Sequence[Submission]) -> Enrolment:
    path, work = worksheet.table.path, dict[str, Submission]()
    found = max(_by_student(worksheet, submissions), *_by_group(worksheet, submissions), key=len)
    strangers = [each for at, each in enumerate(submissions) if at not in found]
    if not found:
        reason = (
            f"nobody who handed in, such as {strangers[0].title}, is on {path}: "
            "is it for this assignment?"
        )
        raise UsageError("\n".join([reason, *worksheet.table.warnings]))
    for at, entries in sorted(found.items()):
        for entry in entries:
            own = _enrolled(worksheet, entry, submissions[at])
            work[entry.id] = roster.replacing(work[entry.id], own) if entry.id in work else own
    # Canvas exports a group's work under the group's name, with the id of just one member.
    are_groups = worksheet.system == "Canvas" and not any(
        not submissions[at].system or _is_name_of(submissions[at].student, entries[0])
        for at, entries in found.items()
    )
    everybody, left_alone = [], {}
    for entry in worksheet.entries:
        nothing = Submission("", entry.name, entry.id, path, [], aliases=_aliases(entry))
        everybody.append(work.get(entry.id, nothing))
        if entry.is_exempt or entry.id not in work:
            left_alone[entry.id] = _reason_against_zero(entry, are_groups)
    warnings = [*worksheet.table.warnings]
    if strangers:
        warnings.append(f"these are not on {path}, so no mark goes back: {listed(strangers)}")
    left_alone = {number: reason for number, reason in left_alone.items() if reason}
    return Enrolment([*everybody, *strangers], left_alone, warnings)


def _reason_against_zero(entry: Entry, are_groups: bool) -> str:
    if entry.is_exempt:
        return "they are excused, or do not have this assignment"
    if entry.grade:
        return "they have a grade already, and no work here"
    if entry.has_handed_in:
        return "their work is missing here, though the worksheet says that they handed it in"
    return "they have no work here, but may be in a group that has" if are_groups else ""


def _aliases(entry: Entry) -> list[str]:
    return [entry.name, *entry.details, *(each.partition("@")[0] for each in entry.details)]


def _enrolled(worksheet: Worksheet, entry: Entry, submission: Submission) -> Submission:
    """Moodle's export spells a name as well as its worksheet does, and no spreadsheet saved it."""
    is_named = submission.system == "Moodle" and _is_own(submission, entry)
    is_shared = submission.system == "Moodle" and not is_named
    return submission._replace(
        student=submission.student if is_named else entry.name,
        id=entry.id,
        known_as=submission.id or submission.student,
        aliases=[submission.student, *_aliases(entry)],
        days_late=entry.days_late if worksheet.system == "Moodle" else submission.days_late,
        notes=[*submission.notes, f"this is the work of the group {submission.student}"]
        if is_shared
        else submission.notes,
    )


def _by_student(worksheet: Worksheet, submissions: Sequence[Submission]) -> dict[int, list[Entry]]:
    """Work that is from no export goes by a name, an email address or the like."""
    entries, found = worksheet.entries, {}
    by_id = {entry.id: entry for entry in entries}
    directory = roster.Directory([Submission("", "", aliases=_aliases(each)) for each in entries])
    for at, each in enumerate(submissions):
        if not each.system:
            matches = {n for name in names.readings(each.student) for n in directory.matches(name)}
            if each.student and len(matches) == 1:
                found[at] = [entries[matches.pop()]]
        elif each.system == worksheet.system and each.id in by_id:
            entry = by_id[each.id]
            found |= {at: [entry]} if each.system == "Canvas" or _is_own(each, entry) else {}
    return found


def _by_group(
    worksheet: Worksheet, submissions: Sequence[Submission]
) -> Iterator[dict[int, list[Entry]]]:
    """For each column that may have Moodle's groups, the members of each submission's group."""
    yield {}
    exported = {at: each for at, each in enumerate(submissions) if each.system == "Moodle"}
    ids: dict[str, set[str]] = {}
    for each in exported.values():
        ids.setdefault(_letters(each.student), set()).add(each.id)
    everybody = tuple(entry.name for entry in worksheet.entries)
    for column in zip(*(entry.details for entry in worksheet.entries), strict=True):
        if column == everybody:
            continue
        members: dict[str, list[Entry]] = {}
        for entry, group in zip(worksheet.entries, column, strict=True):
            if len(ids.get(_letters(group), ())) == 1:
                members.setdefault(_letters(group), []).append(entry)
        groups = {at: members.get(_letters(each.student)) for at, each in exported.items()}
        yield {at: entries for at, entries in groups.items() if entries}


def _is_own(submission: Submission, entry: Entry) -> bool:
    """A group's id, or one from another assignment, may be a participant's by chance."""
    identifiers = {_letters(each) for each in entry.details}
    is_anonymous = _letters(submission.student + submission.id) in identifiers
    return submission.id == entry.id and (is_anonymous or _is_name_of(submission.student, entry))


def _is_name_of(name: str, entry: Entry) -> bool:
    """An export may add a user name, leave out blanks, or have the words in another order."""
    if "?" in entry.name:  # A spreadsheet has saved it in a code page that lacks its letters.
        return (
            re.sub(r"[^!-~\s]", "?", name).split() == re.sub(r"[^!-~\s]", "?", entry.name).split()
        )
    words = names.words(entry.name)
    return bool(words) and any(
        all(word in _letters(reading) for word in words) for reading in names.readings(name)
    )


def _letters(name: str) -> str:
    return "".join(names.words(name))
