"""What the record holds."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Literal

from course_utils.exercises import chapters
from course_utils.grading.entries import Entry
from course_utils.grading.roster import Roster


@dataclass
class Setup:
    """How a chapter is graded and imported. A later run needs to be told none of it again."""

    #: The first of the chapters that were handed in together with this one.
    first_chapter: str
    seed: int
    #: The settings file, unless it is the folder's own.
    settings_file: str = ""
    #: The assignment's title in the LMS.
    title: str = ""
    roster: Roster | None = None
    #: By the LMS's number: the grades that import files have held, which may be replaced.
    exported: dict[str, list[float]] = field(default_factory=dict)


@dataclass
class Assignment:
    """The chapters that make one grade in the LMS, and their entries."""

    setups: dict[str, Setup]
    entries: list[Entry]

    @property
    def name(self) -> str:
        return "+".join(self.setups)

    @property
    def title(self) -> str:
        return next(iter(self.setups.values())).title

    @property
    def roster(self) -> Roster | None:
        return next((setup.roster for setup in self.setups.values() if setup.roster), None)


@dataclass
class Term:
    #: The seed for chapters that are yet to be graded.
    seed: int
    setups: dict[str, Setup] = field(default_factory=dict)
    entries: list[Entry] = field(default_factory=list)
    #: The files that are in no entry, each with the reason.
    passed_over: dict[str, str] = field(default_factory=dict)
    #: The overrides that were written before their entries existed.
    waiting: list[str] = field(default_factory=list)
    format: Literal[1] = 1

    def assignments(self, of: Collection[str | None] | None = None) -> list[Assignment]:
        """Those that hold any of the chapters `of`, or all. Chapters of one title make one."""
        together: dict[tuple[str, str], dict[str, Setup]] = defaultdict(dict)
        for name in in_order(self.setups):
            setup = self.setups[name]
            together[setup.title, "" if setup.title else setup.first_chapter][name] = setup
        return [
            Assignment(setups, [entry for entry in self.entries if entry.chapter in setups])
            for setups in together.values()
            if of is None or any(name in of for name in setups)
        ]

    def sort(self) -> None:
        order = [None, *(chapter.name for chapter in chapters())]
        self.entries.sort(key=lambda e: (order.index(e.chapter), e.status == "missing", e.student))


def in_order(names: Collection[str | None]) -> list[str]:
    """The chapters among `names`, in the order of the book."""
    return [chapter.name for chapter in chapters() if chapter.name in names]
