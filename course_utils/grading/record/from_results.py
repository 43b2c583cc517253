"""Make the record of a folder that has only a `results.json`, as the first release left them."""

import csv
import json
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from course_utils.exercises import all_exercises, get_chapter
from course_utils.grading.entries import Attempt, Entry, Judged, Score, Submission
from course_utils.grading.layouts.words import is_generic
from course_utils.grading.record.term import Setup, Term, in_order
from course_utils.grading.reporting.names import (
    CLASS_FILES,
    GRADEBOOK_FILE,
    LMS_FILES,
    RESULTS_FILE,
)
from course_utils.grading.roster import Roster, as_number, read_roster
from course_utils.grading.scoring import CriterionMark, Outcome
from course_utils.grading.settings import SETTINGS_FILE, Settings, read_settings
from course_utils.grading.students import Lms, Student
from course_utils.text import without_apostrophes

#: In place of the digest of an answer, which `results.json` lacks.
_UNKNOWN = "unknown"
_FROM_SETTINGS = re.compile(r"(?m)\n?^(Your instructor has set the total|It came late, which).*")
_COMMENT = re.compile(
    r"(?s)From your instructor: (.*?)(?:\n(?=Syntax error in |\S+\.\w+ (?:is|de|be))|\Z)"
)
_REMADE_FLAGS = (
    "Not on the roster.",
    "No exercise is attempted",
    "Only the optional",
    "There are no ex",
)
_BAREST_WORKSHEET = ["Identifier", "Full name", "Grade", "Maximum Grade", "Last modified (grade)"]


def term_from_results(out: Path) -> tuple[Term, list[str]]:
    """The record, and the names of the files that were written along with `results.json`."""
    try:
        results = json.loads((out / RESULTS_FILE).read_bytes())
        if results["format"] != 1:
            raise ValueError
        stored = results["submissions"]
        entries = [_entry(one, results) for one in stored]
        pages = [
            one["feedback"] for one in stored if re.fullmatch(r"feedback/[^/\\]+", one["feedback"])
        ]
        term = Term(int(results["seed"]), entries=entries)
    except (ValueError, KeyError, TypeError, AttributeError):
        raise ValueError(
            f"{out / RESULTS_FILE} is not one that this grader wrote, or is damaged, and would be "
            "overwritten. Move it, or choose another --out."
        ) from None
    lms: Lms = next((entry.student.lms for entry in entries if entry.student.lms), "")
    roster = _import_file(out, lms)
    term.entries += _absent(out, lms if roster else "")
    # A chapter that the first release did not count has this flag on every entry.
    counted = {e.chapter for e in term.entries if not any("most handed in" in f for f in e.flags)}
    names = in_order(counted)
    setup = _setup(term, roster)
    if _had_settings(entries) and not _has_settings(out):
        setup.settings_file = "and a file of its own"
    term.setups = {name: replace(setup, first_chapter=names[0]) for name in names}
    term.sort()
    imports = [name for name in LMS_FILES if lms and name.startswith(lms)]
    return term, [*CLASS_FILES, *imports, *pages]


def recognise(old: Entry, new: Submission) -> None:
    """Give digests to an entry that has none, where the same files have come out as before."""
    was = old.submission
    if was.files != new.files or _UNKNOWN not in {a.fingerprint for a in was.attempts.values()}:
        return
    before = {name: was.fingerprint(name) for name in [None, *was.outcomes]}
    for name in was.attempts.keys() & new.attempts.keys():
        if was.outcomes[name].status == new.outcomes[name].status:
            was.attempts[name] = new.attempts[name]
    renamed = {fingerprint: was.fingerprint(name) for name, fingerprint in before.items()}
    for name, (value, fingerprint) in old.judged.items():
        old.judged[name] = Judged(value, renamed.get(fingerprint, fingerprint))


def _entry(stored: dict[str, Any], results: dict[str, Any]) -> Entry:
    student, files, marks = _student(stored), stored["files"], stored["exercises"]
    message = _FROM_SETTINGS.sub("", stored["message"]).strip()
    comment = _COMMENT.match(message)
    doubts = {
        f.partition(" ")[0]: f for f in stored["flags"] if f.partition(" ")[0] in all_exercises()
    }
    canvas = _canvas_name(student, files[0])
    submission = Submission(
        stored["status"],
        _sender(student),
        files,
        canvas_file=canvas.string if canvas else "",
        canvas_number=int(canvas["number"] or 0) if canvas else 0,
        late=bool(canvas and canvas["late"]),
        defined=list(marks),
        attempts={
            n: Attempt(files[0], _UNKNOWN)
            for n, m in marks.items()
            if m["status"] != "not_attempted"
        },
        outcomes={name: _outcome(mark, doubts.get(name, "")) for name, mark in marks.items()},
        seed=results["seed"],
        confined=results["confined"],
        notes=list(filter(None, [message[comment.end() :] if comment else message])),
        flags=[
            f
            for f in stored["flags"]
            if f not in doubts.values() and not f.startswith(_REMADE_FLAGS)
        ],
    )
    by_hand = {name: mark["score"] for name, mark in marks.items() if mark["overridden"]}
    if "Your instructor has set the total." in stored["message"]:
        by_hand["total"] = stored["score"]
    if comment:
        by_hand["comment"] = comment[1]
    if stored["late"] != submission.late:
        by_hand["late"] = stored["late"]
    return Entry(
        student,
        stored["chapter"],
        submission,
        judged={
            n: Judged(v, submission.fingerprint(n if n in marks else None))
            for n, v in by_hand.items()
        },
        late=stored["late"],
        scores={n: Score(m["score"], m["max_score"], m["overridden"]) for n, m in marks.items()},
        score=stored["score"],
        max_score=stored["max_score"],
        notes=list(filter(None, [stored["message"]])),
        flags=stored["flags"],
    )


def _outcome(mark: dict[str, Any], flag: str) -> Outcome:
    share = mark["score"] / mark["max_score"] if mark["max_score"] else 0
    doubt = flag.partition(" ")[2].removesuffix(".")
    if mark["status"] != "failed":
        share = float(mark["status"] == "passed")
    elif mark["overridden"]:
        share, doubt = (
            min(share, 1),
            "still has the score that was set by hand: grade its file again",
        )
    return Outcome(
        mark["status"],
        share,
        mark["message"],
        mark["mistake"],
        doubt,
        False,
        mark.get("metric"),
        mark.get("value"),
        tuple(
            CriterionMark(**m | {"cases_missed": tuple(m["cases_missed"])})
            for m in mark.get("criteria", ())
        ),
    )


def _student(stored: dict[str, Any]) -> Student:
    key, file = stored["student"], stored["files"][0]
    student = Student(key, stored["name"])
    folder, _, stem = key.rpartition("/")
    if folder and is_generic(stem):
        return student.also_called(folder)
    number = key.rpartition("_")[2]
    if f"{key}_assignsubmission_" in file:
        return student._replace(lms="moodle", lms_id=number)
    if key.startswith("anon_") and f"{key}_" in file:
        return student._replace(lms="canvas")
    in_canvas = student._replace(lms="canvas", lms_id=number)
    return in_canvas if number.isdecimal() and _canvas_name(in_canvas, file) else student


def _sender(student: Student) -> Student:
    """The name may be the roster's. The key has the one in the file's name."""
    name = student.key.removesuffix(f"_{student.lms_id}")
    return student._replace(name=name, aliases=()) if student.lms_id else student


def _canvas_name(student: Student, file: str) -> re.Match[str] | None:
    if student.lms != "canvas":
        return None
    user = student.lms_id or student.key
    name = re.escape(student.key.removesuffix(user))
    pattern = rf"_?{name}(?P<late>LATE_)?{re.escape(user)}_(?:(?P<number>\d+)_.|text|link)"
    return next(filter(None, (re.match(pattern, part) for part in file.split("/"))), None)


def _had_settings(entries: list[Entry]) -> bool:
    """Whether an override, a penalty, a dropped exercise or other points show in the entries."""
    for entry in (entry for entry in entries if entry.status == "graded" and entry.chapter):
        points = {e.name: e.points for e in get_chapter(entry.chapter or "").exercises}
        has_other_points = {name: s.max_score for name, s in entry.scores.items()} != points
        is_penalised = any("It came late" in note for note in entry.notes)
        if has_other_points or is_penalised or entry.judged.keys() - {"late"}:
            return True
    return False


def _has_settings(out: Path) -> bool:
    return (out / SETTINGS_FILE).exists() and read_settings(out / SETTINGS_FILE) != Settings()


def _import_file(out: Path, lms: Lms) -> Roster | None:
    """The import file has the roster's rows, and the assignment's title and points."""
    try:
        roster = read_roster(out / f"{lms}_grades.csv")
    except (ValueError, OSError):
        return None
    rows = {key: list(map(without_apostrophes, row)) for key, row in roster.rows.items()}
    return replace(roster, rows=rows)


def _absent(out: Path, lms: Lms) -> list[Entry]:
    """Only the gradebook has the scores of those who handed in nothing."""
    try:
        with (out / GRADEBOOK_FILE).open(encoding="utf-8-sig", newline="") as file:
            rows = [row for row in csv.DictReader(file) if row.get("status") == "missing"]
    except (OSError, ValueError, csv.Error):
        rows = []
    entries = []
    for row in rows:
        key, name = without_apostrophes(row["student"]), without_apostrophes(row["name"])
        is_numbered = lms and key != name
        student = (
            Student(key, name, lms, key.rpartition("_")[2]) if is_numbered else Student(key, name)
        )
        entry = Entry(student, row["chapter"] or None, Submission("missing"))
        entry.score, entry.max_score = as_number(row["score"]), as_number(row["max_score"])
        if entry.score is not None:
            entry.judged["total"] = Judged(entry.score, entry.submission.fingerprint())
        entries.append(entry)
    return entries


def _setup(term: Term, roster: Roster | None) -> Setup:
    setup = Setup("", term.seed)
    absent = [entry.student for entry in term.entries if entry.status == "missing"]
    if roster is None:
        return setup
    column = roster.grade_columns()[0] if roster.lms == "moodle" else -1
    graded = {entry.student.lms_id for entry in term.entries if entry.score is not None}
    grades = {key: as_number(row[column]) for key, row in roster.rows.items() if key in graded}
    setup.exported = {key: [grade] for key, grade in grades.items() if grade is not None}
    for key in graded & roster.rows.keys():
        roster.rows[key][column] = ""  # The LMS did not have it: it was the grader's own.
    has_column = roster.lms == "canvas" and re.search(r" \(\d+\)$", roster.header[-1])
    setup.title = roster.header[-1].rpartition(" (")[0] if has_column else ""
    if absent or has_column or (roster.lms == "moodle" and roster.header != _BAREST_WORKSHEET):
        setup.roster = roster
    return setup
