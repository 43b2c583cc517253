"""From a submission's outcomes, the settings and the overrides to an entry's points."""

from course_utils.checking import Exercise
from course_utils.exercises import all_exercises
from course_utils.grading.entries import Entry, Score, Submission
from course_utils.grading.overrides import bind
from course_utils.grading.settings import Override, Settings, rounded


def put_points(
    entry: Entry,
    settings: Settings,
    override: Override | None = None,
    seen: Submission | None = None,
    is_late: bool = False,
) -> list[str]:
    """Fill in the entry. Return why any part of its override is not applied.

    `seen` is its submission before this run, and `is_late` what the roster says.
    """
    submission, wanted = entry.submission, override or {}
    stale = bind(entry, wanted, seen or submission)
    applied = {name: value for name, value in wanted.items() if name not in stale}
    entry.late = applied.get("late", submission.late or is_late)
    entry.overwrite = applied.get("overwrite", False)
    entry.notes, entry.flags = list(submission.notes), list(submission.flags)
    if "comment" in wanted:
        when = ", before you handed in this work" if "comment" in stale else ""
        entry.notes.insert(0, f"From your instructor{when}: {wanted['comment']}")

    unused = []
    if scores := sorted(stale - {"comment"}):
        unused.append(
            f"{' and '.join(scores)} judged other work, or none. To keep that for "
            f'this work, add: work = "{submission.fingerprint()}"'
        )
    if entry.chapter is not None:
        worth = settings.worth(entry.chapter)
        entry.max_score = settings.max_score(entry.chapter)
        _put_marks(entry, worth, applied)
        unused += _put_total(entry, applied, settings.penalty(entry.chapter))
        for name in sorted(applied.keys() & all_exercises().keys() - entry.scores.keys()):
            no_marks = "there are no marks to change. Set a `total`"
            unused.append(
                f"{name} is dropped" if name in settings.drop else f"{name} is set, but {no_marks}"
            )
    entry.flags += [f"An override is not applied: {cause}" for cause in unused]
    return unused


def _put_marks(entry: Entry, worth: dict[Exercise, float], applied: Override) -> None:
    submission, entry.scores = entry.submission, {}
    if entry.status != "graded":
        return
    for exercise, points in worth.items():
        name = exercise.name
        if outcome := submission.outcomes.get(name):
            score = rounded(applied.get(name, outcome.share * points))
            entry.scores[name] = Score(score, points, name in applied)
            if outcome.doubt and name not in applied:
                entry.flags.append(f"{name} {outcome.doubt}.")
        elif "total" not in applied:
            raise ValueError(
                f"{name} did not count when {entry.student.key!r} was graded, and so was not run. "
                f"Pass {entry.files[0]} again, with the rest of the class."
            )
    required = {exercise.name for exercise in worth if not exercise.optional}
    if not submission.attempts:
        entry.flags.append("No exercise is attempted. Is it the right copy?")
    elif required.isdisjoint(submission.defined):
        entry.flags.append("Only the optional notebook was handed in.")
    told = "".join(mark.outcome.message for mark in entry.marks)
    entry.notes = [note for note in entry.notes if note not in told]


def _put_total(entry: Entry, applied: Override, late_penalty: float) -> list[str]:
    entry.score = None
    if "total" in applied:
        entry.score = applied["total"]
        entry.notes.append("Your instructor has set the total.")
    elif entry.status == "graded":
        total = sum(mark.score for mark in entry.marks if not mark.exercise.optional)
        penalty = late_penalty * entry.late
        entry.score = rounded(total * (1 - penalty))
        if penalty:
            entry.notes.append(f"It came late, which costs {penalty * 100:g}% of {total:g} points.")
    if bonus := applied.get("bonus"):
        if entry.score is None:
            return ["there is no score to add the bonus to. Set a `total`"]
        entry.score = rounded(entry.score + bonus)
        entry.notes.append(f"The total includes a bonus of {bonus:g} from your instructor.")
    return []
