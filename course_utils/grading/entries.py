"""One student's result for one chapter: the work that was handed in, and the points put to it."""

import hashlib
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from course_utils.checking import Exercise
from course_utils.exercises import get_exercise
from course_utils.grading.scoring import Outcome
from course_utils.grading.students import Student

#: A chapter and a student's identity. No two entries of a term have the same.
Place = tuple[str | None, tuple[str, str]]


class Attempt(NamedTuple):
    """The file that an answer is in, and a digest of its code."""

    file: str
    fingerprint: str


@dataclass
class Submission:
    """What was handed in and how it did. No setting changes this."""

    status: Literal["graded", "unreadable", "missing"]
    #: The student or the group, as the files' names have it.
    sender: Student | None = None
    #: The files that answers were taken from, newest first; or those that could not be read.
    files: list[str] = field(default_factory=list)
    other_files: list[str] = field(default_factory=list)
    #: A digest of the name of the folder or zip that the first of them came in, and its time.
    source: str = ""
    modified: float = 0
    #: The name under which Canvas takes feedback on it, and Canvas's number for it.
    canvas_file: str = ""
    canvas_number: int = 0
    late: bool = False
    #: The exercises that the files define, if only as stubs.
    defined: list[str] = field(default_factory=list)
    attempts: dict[str, Attempt] = field(default_factory=dict)
    outcomes: dict[str, Outcome] = field(default_factory=dict)
    seed: int | None = None
    confined: bool = True
    #: For the learner, about the whole file; and for the instructor, why to look at it.
    notes: list[str] = field(default_factory=list)
    flags: list[str] = field(default_factory=list)

    def fingerprint(self, exercise: str | None = None) -> str:
        """A digest of one answer, or of all the work."""
        codes = sorted(
            (n, a.fingerprint) for n, a in self.attempts.items() if exercise in (n, None)
        )
        work = codes if self.status == "graded" else self.files
        return hashlib.sha256(ascii([self.status, work]).encode()).hexdigest()[:8]


class Score(NamedTuple):
    score: float
    max_score: float
    overridden: bool


class Judged(NamedTuple):
    """An override's value, and the fingerprint of the work that it was set for."""

    value: bool | float | str
    fingerprint: str


class Earlier(NamedTuple):
    """Work that newer work has replaced."""

    fingerprint: str
    source: str
    files: list[str]
    score: float | None


class Mark(NamedTuple):
    exercise: Exercise
    outcome: Outcome
    score: float
    max_score: float
    overridden: bool

    @property
    def result(self) -> str:
        """The status, in a learner's words."""
        if self.overridden:
            return "set by your instructor"
        failed = "partly right" if self.outcome.share else "not right"
        return {
            "passed": "right",
            "failed": failed,
            "error": "stopped with an error",
            "timeout": "out of time",
            "not_attempted": "not attempted",
        }[self.outcome.status]

    @property
    def explanation(self) -> str:
        """The outcome's message, unless it only says that the stub is untouched."""
        is_untouched = self.outcome.status == "not_attempted" and not self.outcome.doubt
        return "" if is_untouched else self.outcome.message


@dataclass
class Entry:
    student: Student
    chapter: str | None
    submission: Submission
    earlier: list[Earlier] = field(default_factory=list)
    #: By the override's name.
    judged: dict[str, Judged] = field(default_factory=dict)

    # `put_points` makes the rest from the submission and the settings.
    late: bool = False
    scores: dict[str, Score] = field(default_factory=dict)
    #: None leaves the gradebook blank.
    score: float | None = None
    max_score: float | None = None
    #: Whether the grade may replace one that somebody entered in the LMS.
    overwrite: bool = False
    notes: list[str] = field(default_factory=list)
    flags: list[str] = field(default_factory=list)

    @property
    def place(self) -> Place:
        return self.chapter, self.student.identity

    @property
    def sender(self) -> Student:
        return self.submission.sender or self.student

    @property
    def status(self) -> str:
        return self.submission.status

    @property
    def files(self) -> list[str]:
        return self.submission.files

    @property
    def marks(self) -> list[Mark]:
        outcomes = self.submission.outcomes
        return [Mark(get_exercise(n), outcomes[n], *score) for n, score in self.scores.items()]

    @property
    def has_feedback(self) -> bool:
        return self.status != "missing" or bool(self.notes)
