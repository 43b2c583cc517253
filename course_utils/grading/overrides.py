"""Which entry each override belongs to, and whether that is still the work that it judged."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from course_utils.exercises import all_exercises
from course_utils.grading.entries import Entry, Judged, Place, Submission
from course_utils.grading.record.term import Term
from course_utils.grading.settings import Override, Settings

#: These are about the student's circumstances, whatever the work.
_OF_ANY_WORK = ("late", "overwrite", "work")


class NoEntry(LookupError):
    """The student has no entry of that chapter, so far."""


def allot(settings: Settings, term: Term) -> tuple[dict[Place, Override], list[str]]:
    """The override of each entry; and why the other overrides have no entry."""
    exact, loose = defaultdict(list), defaultdict(list)
    for entry in term.entries:
        for key in entry.student.keys:
            exact[key].append(entry)
            loose[key.casefold()].append(entry)
    of_students: dict[Place, Override] = defaultdict(dict)
    of_groups: dict[Place, Override] = defaultdict(dict)
    waiting, warnings = set(term.waiting), []
    for key, chapter, name, value in _values(settings):
        theirs, label = exact.get(key) or loose[key.casefold()], ascii([key, chapter, name, value])
        try:
            if not theirs:
                raise NoEntry("it matches no student")
            found = (
                _in_chapter(theirs, key, chapter)
                if chapter
                else _meant(theirs, key, name, settings.overrides[key])
            )
        except LookupError as cause:
            waiting |= {label} if isinstance(cause, NoEntry) else set()
            warnings.append(f"The override for {key!r} is not applied: {cause.args[0]}.")
            continue
        for entry in found:
            allotted = of_groups if len(found) > 1 and entry.student.group else of_students
            if allotted[entry.place].setdefault(name, value) != value:
                raise ValueError(f"Two overrides set {name} for {entry.student.key!r}.")
            if label in waiting and entry.files:
                entry.judged[name] = Judged(value, "")  # It was written before there was any work.
        waiting.discard(label)
    term.waiting = sorted(waiting)
    merged = {place: of_groups[place] | of_students[place] for place in {*of_students, *of_groups}}
    return merged, list(dict.fromkeys(warnings))


def _values(settings: Settings) -> Iterator[tuple[str, str | None, str, Any]]:
    for key, by_chapter in settings.overrides.items():
        for chapter, override in by_chapter.items():
            yield from ((key, chapter, name, value) for name, value in override.items())


def _in_chapter(theirs: list[Entry], key: str, chapter: str | None) -> list[Entry]:
    found = [entry for entry in theirs if entry.chapter == chapter]
    found = [
        entry for entry in found if entry.student.key == key and not entry.student.group
    ] or found
    if not found:
        raise NoEntry(f"no entry of {chapter} has that name, so far")
    if len(found) > 1 and len({entry.student.group or entry.student.key for entry in found}) > 1:
        raise LookupError(f"it could be {' or '.join(entry.student.key for entry in found)}")
    return found


def _meant(
    theirs: list[Entry], key: str, name: str, by_chapter: dict[str | None, Override]
) -> list[Entry]:
    """The entries for a `comment` or a `late` that was written without its chapter."""
    free = [e for e in theirs if e.chapter is None or name not in by_chapter.get(e.chapter, ())]
    value = by_chapter[None][name]
    if had_it := [e for e in free if name in e.judged and e.judged[name].value == value]:
        return had_it
    for chapters in (by_chapter.keys() - {None}, {entry.chapter for entry in theirs}):
        if len(chapters) == 1 and (found := [e for e in free if e.chapter in chapters]):
            return _in_chapter(found, key, found[0].chapter)
    raise LookupError(
        f'{name} could be for any of their chapters. Put it under [overrides."{key}".CHAPTER]'
    )


def bind(entry: Entry, override: Override, seen: Submission) -> set[str]:
    """Note what work each new value judged, and return the names that judged other work.

    `seen` is the work that the instructor had to go by: the entry's, before this run.
    """
    work, judged = entry.submission, {}
    for name, value in override.items():
        exercise = name if name in all_exercises() else None
        if "work" in override:
            is_this = override["work"] == work.fingerprint()
            judged[name] = Judged(value, work.fingerprint(exercise) if is_this else "")
        elif name in entry.judged and entry.judged[name].value == value:
            judged[name] = entry.judged[name]
        else:
            looked_at = work if exercise and exercise not in seen.outcomes else seen
            judged[name] = Judged(value, looked_at.fingerprint(exercise))
    entry.judged = judged
    return {
        name
        for name, (_, fingerprint) in judged.items()
        if name not in _OF_ANY_WORK
        and fingerprint != work.fingerprint(name if name in all_exercises() else None)
    }


def is_pending(entry: Entry, override: Override) -> bool:
    """Whether the settings have changed since the entry's points were put."""
    return override != {name: judged.value for name, judged in entry.judged.items()}
