"""What a run has added to the record, changed in it, removed from it and kept."""

from collections.abc import Iterable
from typing import NamedTuple

from course_utils.grading.entries import Entry, Place, Submission

#: More new entries than this are only counted.
MAX_ADDED_SHOWN = 10


class State(NamedTuple):
    """All of an entry that counts as a change."""

    label: str
    submission: Submission
    grade: str
    marks: tuple[float, ...]

    @property
    def work(self) -> str:
        return self.submission.fingerprint()


class Changes(NamedTuple):
    added: list[State]
    changed: list[tuple[State, State]]
    removed: list[State]
    n_kept: int

    def lines(self) -> list[str]:
        added = self.added if len(self.added) <= MAX_ADDED_SHOWN else []
        return [
            f"Added {len(self.added)}, changed {len(self.changed)}, "
            f"removed {len(self.removed)}, kept {self.n_kept}.",
            *(f"  added    {new.label}: {new.grade}" for new in added),
            *(
                f"  changed  {new.label}: from {old.grade} to {new.grade}"
                + (" (new work)" if old.work != new.work else "")
                for old, new in self.changed
            ),
            *(f"  removed  {old.label}: it was {old.grade}" for old in self.removed),
        ]


def states(entries: Iterable[Entry]) -> dict[Place, State]:
    """Of each entry that has work or a score."""
    return {
        entry.place: State(
            f"{entry.student.key} in {entry.chapter or 'no chapter'}",
            entry.submission,
            entry.status if entry.score is None else f"{entry.score:g} of {entry.max_score:g}",
            tuple(score for score, *_ in entry.scores.values()),
        )
        for entry in entries
        if entry.status != "missing" or entry.score is not None
    }


def compare(before: dict[Place, State], after: dict[Place, State]) -> Changes:
    pairs = [(before[place], state) for place, state in after.items() if place in before]
    changed = [(old, new) for old, new in pairs if _differ(old, new)]
    return Changes(
        [state for place, state in after.items() if place not in before],
        changed,
        [state for place, state in before.items() if place not in after],
        len(pairs) - len(changed),
    )


def _differ(old: State, new: State) -> bool:
    return (old.work, old.grade, old.marks) != (new.work, new.grade, new.marks)
