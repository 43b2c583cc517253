"""Bring a run's submissions into the record. Nothing that is there goes without a word."""

import copy
from collections.abc import Collection
from dataclasses import replace
from pathlib import PurePath

from course_utils.grading.entries import Earlier, Entry, Place, Submission
from course_utils.grading.record.from_results import recognise
from course_utils.grading.record.term import Term
from course_utils.grading.students import Class, Sheet, Student, may_be_same


def without_strays(students: Class, assigned: list[str], term: Term) -> Class:
    """Take another assignment's notebook among this one's for a wrong file, not for a new try."""
    own = {name for assignment in term.assignments(assigned) for name in assignment.setups}
    others = term.setups.keys() - own - set(assigned)
    graded = {entry.place: entry for entry in term.entries if entry.status == "graded"}

    def checked(student: Student, sheet: Sheet) -> Sheet:
        def is_stray(chapter: str) -> bool:
            if earlier := graded.get((chapter, student.identity)):
                return sheet.upload.name not in earlier.files + earlier.submission.other_files
            return bool(student.lms)

        strays = [chapter for chapter in sheet.chapters if chapter in others and is_stray(chapter)]
        kept = tuple(chapter for chapter in sheet.chapters if chapter not in strays)
        if kept or not strays:
            return replace(sheet, chapters=kept)
        problem = f"belongs to chapter {strays[0]}, not to {' or '.join(assigned)}"
        return replace(sheet, chapters=(), problem=problem)

    return {one: [checked(one, sheet) for sheet in sheets] for one, sheets in students.items()}


def take_in(
    term: Term, new: list[Entry], assigned: list[str]
) -> tuple[dict[Place, Submission], list[str]]:
    """Add or update entries. Return the submission that each had before, and warnings."""
    entries = {entry.place: entry for entry in term.entries}
    by_file = {
        (e.chapter, *e.files): e for e in term.entries if e.files and not e.submission.source
    }
    seen, warnings = {}, []
    _flag_strays(new, assigned, term)
    places = {entry.place for entry in new}
    for entry in new:
        known_as = [entry.place, *((entry.chapter, ("", key)) for key in entry.student.aliases)]
        found = (entries.get(p) for p in known_as if p == entry.place or p not in places)
        old = next(filter(None, found), None)
        # An entry of the first release may have been filed under another reading of its name.
        if not old and (old := by_file.get((entry.chapter, *entry.files))) and old.place in places:
            old = None
        if old and entries.pop(old.place, None):
            recognise(old, entry.submission)
            seen[entry.place] = old.submission
            warnings += _update(entry, old, term)
        if entry.chapter and (unplaced := entries.pop((None, entry.student.identity), None)):
            term.passed_over |= dict.fromkeys(unplaced.files, "unreadable, and since replaced")
        entries[entry.place] = entry
        for name in entry.files:
            term.passed_over.pop(name, None)
    term.entries = list(entries.values())
    return seen, warnings


def _flag_strays(new: list[Entry], assigned: list[str], term: Term) -> None:
    on_task = {entry.student.identity for entry in new if entry.chapter in assigned}
    for entry in new:
        if (
            entry.chapter
            and entry.chapter not in term.setups
            and entry.student.identity not in on_task
        ):
            entry.submission.flags.insert(
                0, f"This is {entry.chapter}; most handed in {assigned[0]}."
            )


def _update(entry: Entry, old: Entry, term: Term) -> list[str]:
    """Make `entry` the successor of `old`."""
    was, now = old.submission, entry.submission
    student = entry.student
    entry.student = student.also_called(old.student.key, *old.student.aliases)
    entry.earlier, entry.judged = list(old.earlier), dict(old.judged)
    if was.status == "missing":
        return []
    if was.status == now.status == "graded":
        _carry_over(was, now)
    if now.fingerprint() == was.fingerprint():
        return []
    if student.lms == "moodle" and not may_be_same(student.name, old.student.name):
        raise ValueError(
            f"{student.key} has the number of {old.student.key}, who is in the record. If this is "
            "another Moodle assignment, grade it into another folder."
        )
    if reason := _reason_to_keep(old, now):
        entry.submission = copy.copy(was)
        term.passed_over |= dict.fromkeys(now.files + now.other_files, reason)
        if now.status == "unreadable":
            entry.submission.flags = list(dict.fromkeys(was.flags + now.flags))
        return [
            f"{now.files[0]} is {reason}, so {student.key} keeps the grade for {was.files[0]}. "
            "To grade it all the same, --remove that entry first."
        ]
    entry.earlier.append(Earlier(was.fingerprint(), was.source, was.files, old.score))
    if _may_be_anothers(student, was, now):
        return [f"{now.files[0]} replaces {was.files[0]} as the work of {student.key}."]
    return []


def _carry_over(was: Submission, now: Submission) -> None:
    """Keep the answers of a file that the new ones only add to, such as a chapter's other page."""
    replaced = {*now.files, *now.other_files}
    replaced |= {attempt.file for name, attempt in was.attempts.items() if name in now.defined}
    for name, attempt in was.attempts.items():
        is_unchanged_but_dropped = (
            name not in now.outcomes
            and now.files == was.files
            and all(was.attempts.get(other) == own for other, own in now.attempts.items())
        )
        if attempt.file not in replaced or is_unchanged_but_dropped:
            now.attempts[name], now.outcomes[name] = attempt, was.outcomes[name]
            now.defined = sorted({*now.defined, name})
            if attempt.file not in now.files:
                now.files.append(attempt.file)
                now.late |= was.late


def _reason_to_keep(old: Entry, now: Submission) -> str:
    was = old.submission
    if was.status != "graded":
        return ""
    if now.status == "unreadable":
        return "unreadable"
    return "an earlier version" if _is_superseded(old, now) else ""


def _is_superseded(old: Entry, now: Submission) -> bool:
    was = old.submission
    if now.canvas_number and was.canvas_number:
        return now.canvas_number < was.canvas_number
    if (now.source, now.files) == (was.source, was.files) or now.modified > was.modified:
        return False
    # The first release kept no source and no digest, so any older file may be the one it had.
    had = [e for e in old.earlier if e.fingerprint == now.fingerprint() or not e.source]
    return any(e.source == now.source or now.modified < was.modified for e in had)


def _may_be_anothers(student: Student, was: Submission, now: Submission) -> bool:
    """Only a name ties a plain file to its student, and two students may share one."""
    if student.lms == "moodle" or PurePath(was.files[0]).suffix != PurePath(now.files[0]).suffix:
        return False
    return (now.source, now.files) != (was.source, was.files)


def remove(term: Term, students: Collection[str], chapter: str | None) -> set[str | None]:
    """Remove these students' entries, of one chapter or all. Return the chapters that lose any."""
    gone = []
    for key in students:
        among = [entry for entry in term.entries if chapter in (None, entry.chapter)]
        found = [e for e in among if e.student.key == key] or [
            e for e in among if key in e.student.keys
        ]
        if not found:
            raise ValueError(
                f"There is no entry for {key!r} to remove. Spell it as gradebook.csv does."
            )
        gone += found
    places = {entry.place for entry in gone}
    term.entries = [entry for entry in term.entries if entry.place not in places]
    return {entry.chapter for entry in gone}


def remove_chapters(term: Term, names: Collection[str]) -> None:
    for name in names:
        if name not in {*term.setups, *(entry.chapter for entry in term.entries)}:
            raise ValueError(f"There are no entries of {name!r} to remove.")
        term.setups.pop(name, None)
    term.entries = [entry for entry in term.entries if entry.chapter not in names]
