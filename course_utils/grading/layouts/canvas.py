"""Canvas's download: files called `NAME_[LATE_]USER_ATTACHMENT_` and the student's own name.

People give their files such names too, as in `lab_2_40012345_kim.ipynb`. And a group's name may
end in a number, as in `team_2_1042_77_01_ann.ipynb`. So no name is read alone.
"""

import itertools
import re
import statistics
from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import replace
from pathlib import PurePath

from course_utils.grading.layouts.words import (
    is_coursework,
    is_generic,
    is_group,
    without_copy_marks,
)
from course_utils.grading.students import CanvasName, Class, Sheet, Student, may_be_same

_NAME = re.compile(r"[\w\x80-\U0010ffff]*")  # \w lacks the vowel signs of Indian scripts.
_TAIL = re.compile(
    r"(?<![^_])(?=(?P<late>LATE_)?(?P<user>[1-9]\d{0,19}|anon_[a-zA-Z0-9]{5})_"
    r"(?:(?P<attachment>[1-9]\d{0,19})_(?=.)|(?=(?:text|link)\.html$))(?P<own>.*))"
)
#: One student seldom hands in more notebooks of one chapter at once.
_MAX_VERSIONS = 3

Readings = dict[Sheet, list[CanvasName]]


def sort_out(
    sheets: list[Sheet], listed: Collection[Student], recorded: Collection[Student]
) -> tuple[Class, list[Sheet], list[str]]:
    """Canvas's users with their files, the files that are not Canvas's, and warnings."""
    roster = {student.lms_id: student.name for student in listed if student.lms == "canvas"}
    known = {student.lms_id: student.name for student in recorded if student.lms == "canvas"}
    plain_prefixes = {
        name[:3] for student in recorded if not student.lms for name in _readings(f"{student.key}.")
    }
    readings = {sheet: _readings(_given_name(sheet)) for sheet in sheets}
    names = _likeliest({sheet: found for sheet, found in readings.items() if found}, known | roster)
    names = {
        sheet: name
        for sheet, name in names.items()
        if _is_listed(name, roster) or not (is_coursework(name.name) or name[:3] in plain_prefixes)
    }
    names = _in_canvas_downloads(names, sheets, known | roster)

    if objection := _objection(names, roster):
        warning = (
            f"The files' names look like Canvas's, but {objection}. So each file is taken for "
            "another student. If they are from Canvas, pass its gradebook export as --roster."
        )
        return {}, sheets, [warning]
    students: Class = defaultdict(list)
    for sheet, name in names.items():
        students[_student(name)].append(replace(sheet, canvas=name))
    guessed = [
        s for s, name in names.items() if readings[s][1:] and name.user not in known | roster
    ]
    warnings = [
        f"{sheet.upload.name} is taken for Canvas user {names[sheet].user}, though other numbers "
        f"in its name could be the user's. Pass --roster to be sure."
        for sheet in guessed[:1]
    ]
    return students, [sheet for sheet in sheets if sheet not in names], warnings


def _given_name(sheet: Sheet) -> str:
    """The name of the file, or of the zip that Canvas had it in."""
    *folders, last = sheet.upload.parts
    zips = [name for name in [sheet.upload.source.name, *folders] if name.lower().endswith(".zip")]
    return next(filter(_readings, zips), last)


def _readings(text: str) -> list[CanvasName]:
    found = [
        CanvasName(
            text[: tail.start()].removesuffix("_"),
            bool(tail["late"]),
            tail["user"],
            int(tail["attachment"] or 0),
            tail["own"],
        )
        for tail in _TAIL.finditer(text)
        if _NAME.fullmatch(text, 0, tail.start())
    ]
    sure = [name for name in found if name.late or name.user.startswith("anon_")]
    # The numbers in question follow one another; any further on are in the student's own name.
    return sure[:1] or [n for n in found if re.fullmatch(r"[\d_]*", n.name[len(found[0].name) :])]


def _likeliest(readings: Readings, known: dict[str, str]) -> dict[Sheet, CanvasName]:
    lengths = [len(found[0].user) for found in readings.values() if len(found) == 1]
    usual_length = statistics.median(lengths) if lengths else None
    users = Counter(name for name, _ in {(r[0].name, r[0].user) for r in readings.values()})

    def evidence(name: CanvasName) -> tuple[bool, bool, bool, float]:
        lacks_number = not name.name[-1:].isdigit()
        is_cut_short = lacks_number and (
            users[name.name] > 1 or is_group(name.name) or is_coursework(name.name)
        )
        unusual = abs(len(name.user) - usual_length) if usual_length else 0
        return _is_listed(name, known), name.user in known, not is_cut_short, -unusual

    return {sheet: max(found, key=evidence) for sheet, found in readings.items()}


def _is_listed(name: CanvasName, roster: dict[str, str]) -> bool:
    return name.user in roster and may_be_same(name.name, roster[name.user])


def _in_canvas_downloads(
    names: dict[Sheet, CanvasName], sheets: list[Sheet], known: Collection[str]
) -> dict[Sheet, CanvasName]:
    """Where most files have other names, one that looks like Canvas's does so by chance."""
    balance = Counter[object]()
    for sheet in sheets:
        balance[sheet.upload.source] += 1 if sheet in names else -bool(sheet.chapters)
    return {s: n for s, n in names.items() if balance[s.upload.source] >= 0 or n.user in known}


def _objection(names: dict[Sheet, CanvasName], roster: dict[str, str]) -> str:
    """Why these cannot well be Canvas's names, if different people would be merged by them."""
    unlisted = {sheet: name for sheet, name in names.items() if not _is_listed(name, roster)}
    distinct = sorted(set(unlisted.values()), key=lambda name: (name.user, name.attachment))
    for one, other in itertools.pairwise(distinct):
        if one.user == other.user and one.name != other.name:
            return f"{one.name} and {other.name} would both be user {one.user}"
        if (one.user, one.attachment) == (other.user, other.attachment) and one.attachment:
            return f"{one.own_name} and {other.own_name} would both be file {one.attachment}"

    by_user: dict[str, dict[CanvasName, Sheet]] = defaultdict(dict)
    for sheet, name in unlisted.items():
        if sheet.chapters:
            by_user[name.user][name] = sheet
    contested = [user for user, files in by_user.items() if _seem_of_several_people(files)]
    if contested and 2 * len(contested) >= len({name.user for name in names.values()}):
        own_names = ", ".join(name.own_name for name in list(by_user[contested[0]])[:3])
        return f"{own_names} would all be by user {contested[0]}"
    return ""


def _seem_of_several_people(files: dict[CanvasName, Sheet]) -> bool:
    stems = {without_copy_marks(PurePath(name.own_name).stem).casefold() for name in files}
    versions = Counter(sheet.exercises for sheet in files.values())
    return sum(not is_generic(stem) for stem in stems) > 1 or max(versions.values()) > _MAX_VERSIONS


def _student(name: CanvasName) -> Student:
    if name.user.startswith("anon_"):
        return Student(name.user, name.user, "canvas")
    key = f"{name.name}_{name.user}".lstrip("_")
    return Student(key, name.name or key, "canvas", name.user)
