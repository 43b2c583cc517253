"""A student, and the student's files gathered by chapter."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

from course_utils.grading.reading.cells import Unreadable, read_cells
from course_utils.grading.reading.work import chapters_of, exercises_named
from course_utils.grading.settings import Limits
from course_utils.grading.uploads import Upload

Lms = Literal["canvas", "moodle", ""]


class Student(NamedTuple):
    """`key` is unique in the class: a file's or folder's name, or the LMS's name and number."""

    key: str
    name: str
    lms: Lms = ""
    lms_id: str = ""
    #: Other keys that the student has had, or has on the roster.
    aliases: tuple[str, ...] = ()
    #: The group whose work this student is graded on.
    group: str = ""

    @property
    def identity(self) -> tuple[str, str]:
        """What stays the same when the LMS spells the name otherwise."""
        return (self.lms, self.lms_id) if self.lms_id else ("", self.key)

    @property
    def keys(self) -> set[str]:
        """All that an instructor may call this student."""
        return {self.key, self.lms_id, *self.aliases} - {""}

    def also_called(self, *keys: str) -> "Student":
        return self._replace(aliases=tuple(sorted({*self.aliases, *keys} - {self.key})))


class CanvasName(NamedTuple):
    """The parts of the name that Canvas gives to a file. A text or a link has no `attachment`."""

    name: str
    late: bool
    user: str
    attachment: int
    own_name: str


@dataclass(frozen=True, slots=True)
class Sheet:
    """An upload after a first look: its chapters, or why it has none."""

    upload: Upload
    exercises: frozenset[str]
    chapters: tuple[str, ...]
    problem: str = ""
    canvas: CanvasName | None = None

    @property
    def age(self) -> tuple[int, int, float, str]:
        """Canvas's numbers rise with time; a browser or Jupyter numbers a second copy."""
        copy = re.search(r"(?:\((\d{1,3})\)|-(?:Copy)?(\d{1,3}))\.\w+$", self.upload.name)
        return (
            self.canvas.attachment if self.canvas else 0,
            int(copy[1] or copy[2]) if copy else 0,
            self.upload.modified,
            self.upload.name,
        )


Class = dict[Student, list[Sheet]]


class Bundle(NamedTuple):
    """One student's files for one chapter, newest first. They become one entry."""

    student: Student
    chapter: str | None
    sheets: list[Sheet]


def first_look(uploads: Iterable[Upload], limits: Limits, chapter: str | None) -> Iterator[Sheet]:
    shared: dict[frozenset[str], frozenset[str]] = {}
    for upload in uploads:
        try:
            exercises = exercises_named(read_cells(upload.name, upload.read(limits)))
            exercises = shared.setdefault(exercises, exercises)
            yield Sheet(upload, exercises, tuple(chapters_of(exercises, chapter)))
        except Unreadable as problem:
            yield Sheet(upload, frozenset(), (), str(problem))


def assigned_chapters(students: Class, recorded: Collection[str] = ()) -> list[str]:
    """The chapters that most handed in; or else those that are `recorded`, or the commonest."""
    handed_in = [{c for sheet in own for c in sheet.chapters} for own in students.values()]
    counts = Counter(chapter for own in handed_in for chapter in sorted(own))
    most = [name for name, count in counts.items() if count > sum(map(bool, handed_in)) / 2]
    known = [name for name in counts if name in recorded]
    return most or known or [name for name, _ in counts.most_common(1)]


def bundles(students: Class, assigned: list[str]) -> Iterator[Bundle]:
    """A bundle for each chapter of each student. Unreadable files go where one is lacking."""
    for student, sheets in students.items():
        own = sorted(sheets, key=lambda sheet: sheet.age, reverse=True)
        unreadable = [sheet for sheet in own if sheet.problem]
        chapters = {chapter for sheet in own for chapter in sheet.chapters}
        lacking = [chapter for chapter in assigned if chapter not in chapters] if unreadable else []
        for chapter in chapters:
            mine = [s for s in own if chapter in s.chapters or (s.problem and not lacking)]
            yield Bundle(student, chapter, mine)
        yield from (Bundle(student, chapter, unreadable) for chapter in lacking)
        if not chapters and not lacking:
            yield Bundle(student, None, unreadable)


def squeezed(name: str) -> str:
    """A name's letters and digits: all that is sure to survive in a file's name."""
    folded = unicodedata.normalize("NFKC", name).casefold()
    return "".join(letter for letter in folded if letter.isalnum())


def may_be_same(name: str, other: str) -> bool:
    """Whether two spellings may be of one name: every word of one is in the other."""

    def is_within(short: str, long: str) -> bool:
        words = [word for word in map(squeezed, re.split(r"[\s,]+", short)) if word]
        return all(word in squeezed(long) for word in words)

    return is_within(name, other) or is_within(other, name)
