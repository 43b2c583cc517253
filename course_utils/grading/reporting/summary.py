"""What the page on the class shows."""

import statistics
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from course_utils.checking import Exercise
from course_utils.checking.form import FORM_SLIPS
from course_utils.grading.entries import Entry, Place, Submission
from course_utils.grading.record.term import Term
from course_utils.grading.students import Student

N_BINS = 10


class Line(NamedTuple):
    """A student in a list, with the name of the feedback page."""

    student: Student
    chapter: str | None
    page: str
    score: float | None
    flags: list[str]
    submission: Submission


@dataclass
class ChapterSummary:
    max_score: float = 0
    scores: list[float] = field(default_factory=list)
    statuses: dict[Exercise, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    #: By exercise and criterion: how many answers met it (True) and missed it (False).
    criteria: dict[tuple[str, str], Counter[bool | None]] = field(
        default_factory=lambda: defaultdict(Counter)
    )
    mistakes: Counter[tuple[str, str]] = field(default_factory=Counter)
    #: By metric: the values of the open-ended exercise, and whose they are.
    leaders: dict[str, list[tuple[float, Line]]] = field(default_factory=lambda: defaultdict(list))

    @property
    def median(self) -> float:
        return round(statistics.median(self.scores), 2)

    @property
    def mean(self) -> float:
        return round(statistics.fmean(self.scores), 2)

    @property
    def histogram(self) -> list[int]:
        """How many scores lie in each tenth of the maximum."""
        tenths = (int(round(N_BINS * score / (self.max_score or 1), 6)) for score in self.scores)
        counts = Counter(min(tenth, N_BINS - 1) for tenth in tenths)
        return [counts[tenth] for tenth in range(N_BINS)]

    def ranking(self, metric: str) -> list[tuple[int, float, Line]]:
        """Places, values and students, best first. Equal values share a place."""
        places: dict[float, int] = {}
        ranked = enumerate(sorted(self.leaders[metric], key=lambda pair: -pair[0]), 1)
        return [(places.setdefault(value, place), value, line) for place, (value, line) in ranked]


class Summary:
    def __init__(self, term: Term, pages: dict[Place, str], warnings: list[str]):
        self.pages, self.warnings, self.passed_over = pages, warnings, term.passed_over
        self.handed_in = [entry for entry in term.entries if entry.status != "missing"]
        self.confined = all(entry.submission.confined for entry in self.handed_in)
        self.counts = count(term.entries)
        self.lines = [self._line(entry) for entry in self.handed_in]
        self.flagged = [self._line(entry) for entry in term.entries if entry.flags]
        self.missing = [self._line(entry) for entry in absentees(term)]
        self.has_several_chapters = len({entry.chapter for entry in term.entries}) > 1
        #: By assignment: the files to upload.
        self.import_files: dict[str, list[str]] = {}
        self.chapters: dict[str, ChapterSummary] = defaultdict(ChapterSummary)
        for entry in term.entries:
            self._add(entry)

    def _line(self, entry: Entry) -> Line:
        page = self.pages.get(entry.place, "")
        return Line(entry.student, entry.chapter, page, entry.score, entry.flags, entry.submission)

    def _add(self, entry: Entry) -> None:
        if entry.score is None or entry.chapter is None:
            return
        chapter = self.chapters[entry.chapter]
        chapter.max_score = entry.max_score or 0
        chapter.scores.append(entry.score)
        for exercise, outcome, *_ in entry.marks:
            chapter.statuses[exercise][outcome.status] += 1
            for criterion in outcome.criteria:
                chapter.criteria[exercise.name, criterion.text][criterion.is_met] += 1
            advice = {mistake.name: mistake.advice for mistake in [*FORM_SLIPS, *exercise.mistakes]}
            if outcome.mistake in advice:
                chapter.mistakes[exercise.name, advice[outcome.mistake]] += 1
            if outcome.metric and outcome.value is not None:
                chapter.leaders[outcome.metric].append((outcome.value, self._line(entry)))


def count(entries: list[Entry]) -> Counter[str]:
    """How many entries have each status, and how many are "late" or "flagged"."""
    counts = Counter(entry.status for entry in entries)
    counts["late"] = sum(entry.late for entry in entries)
    counts["flagged"] = sum(bool(entry.flags) for entry in entries)
    return counts


def absentees(term: Term) -> list[Entry]:
    """The entries without work, but for those who handed in a chapter that is no assignment's."""
    strays = {e.student.identity for e in term.entries if e.chapter not in term.setups}
    return [e for e in term.entries if e.status == "missing" and e.student.identity not in strays]
