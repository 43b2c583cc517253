"""A learner's file as a list of statements, each known as the lecture's or the learner's own."""

import contextlib
import functools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from course_utils.checking import Chapter
from course_utils.exercises import all_exercises, chapters
from course_utils.grading.reading.cells import Cell, Unreadable
from course_utils.grading.reading.misplaced import misplaced_answers
from course_utils.grading.reading.names import NOT_PYTHON, Names, names_in
from course_utils.grading.reading.parsing import Piece, pieces, reason
from course_utils.publishing.pages import pages

MAX_STATEMENTS = 20_000


@dataclass(frozen=True, eq=False)
class Statement:
    position: int
    cell: Cell
    line: int
    text: str
    names: Names
    in_lecture: bool


class Fault(NamedTuple):
    """A syntax error, and the names that the text around it seems to define."""

    position: int
    defines: frozenset[str]
    message: str
    text: str


class Dropped(NamedTuple):
    """A magic or a shell command that is not run, and the names that it seems to define."""

    cell: Cell
    line: int
    text: str
    defines: frozenset[str]


class Work(NamedTuple):
    """All that was read from one file."""

    statements: list[Statement]
    faults: list[Fault]
    dropped: list[Dropped]
    cells: Sequence[Cell]
    #: The version of the course that the set-up cell names, if it is still there.
    version: str | None


def read_work(cells: Sequence[Cell], chapter: str) -> Work:
    """Read the cells of a file that belongs to `chapter`."""
    statements: list[Statement] = []
    faults, dropped = [], []
    for cell, piece in _all_pieces(cells):
        position = len(statements)
        if piece.is_dropped:
            dropped.append(Dropped(cell, piece.line, piece.text, _seems_to_define(piece.text)))
            continue
        if not piece.error:
            try:
                names = names_in(piece.text)
            except NOT_PYTHON as error:
                line = piece.line + (getattr(error, "lineno", None) or 1) - 1
                piece = piece._replace(error=reason(error), error_line=line)
        if piece.error:
            defines = _seems_to_define(piece.text)
            faults.append(Fault(position, defines, _describe(cell, piece), piece.text))
        elif names.kind != "stub" or not names.binds <= all_exercises().keys():
            in_lecture = names.fingerprint in _lecture(chapter)
            statements.append(Statement(position, cell, piece.line, piece.text, names, in_lecture))
    set_ups = (re.match(r"""set_up\(\s*version=["']([\w.+]{1,30})""", s.text) for s in statements)
    version = next((found[1] for found in set_ups if found), None)
    return Work(statements, faults, dropped, cells, version)


def exercises_named(cells: Sequence[Cell]) -> frozenset[str]:
    """The exercises that a file seems to define, solved or not. This parses nothing."""
    code = "\n".join(cell.source for cell in cells if cell.is_code)
    found = _seems_to_define(code) & all_exercises().keys()
    # Any notebook may have a variable called `recall`.
    if named := frozenset(name for name in found if "_" in name or f"def {name}" in code):
        return named
    places = (f"; {name} is {place}" for name, place in misplaced_answers(cells).items())
    raise Unreadable(f"defines none of the course's exercises{''.join(places)}")


def chapters_of(exercises: frozenset[str], wanted: str | None = None) -> list[str]:
    """The chapters to grade in a file that defines `exercises`; `Unreadable` if not `wanted`."""
    found = {c: len(exercises & {exercise.name for exercise in c.exercises}) for c in chapters()}
    best = max(found, key=lambda chapter: _evidence(chapter, found[chapter]))
    # A function or two borrowed from an earlier chapter do not make this that chapter's notebook.
    names = [c.name for c, count in found.items() if c is best or count > len(c.exercises) / 2]
    as_likely = [c.name for c, count in found.items() if count >= found[best]]
    if wanted and wanted not in names + as_likely:
        raise Unreadable(f"belongs to chapter {best.name}, not to {wanted}")
    return [wanted] if wanted else names


def _evidence(chapter: Chapter, count: int) -> float:
    """How strongly `count` of a chapter's exercises suggest that a file is that chapter's."""
    # Any chapter's answers may have helpers named as chapter 0's are, such as `ndcg`. So a few
    # of those weigh less than one exercise of another chapter.
    if chapter.number == 0 and count <= len(chapter.exercises) / 2:
        return count / len(chapter.exercises)
    return count


def _all_pieces(cells: Sequence[Cell]) -> Iterator[tuple[Cell, Piece]]:
    count = 0
    for cell in cells:
        for piece in pieces(cell.source) if cell.is_code else ():
            if (count := count + 1) > MAX_STATEMENTS:
                raise Unreadable(f"has more than {MAX_STATEMENTS:,} top-level statements")
            yield cell, piece


def _seems_to_define(text: str) -> frozenset[str]:
    pattern = r"\b(?:def|class|as) +(\w+)|^(?:from \S+ import (\w+)|(\w+) *[=(].*:$|(\w+) *=)"
    return frozenset("".join(groups) for groups in re.findall(pattern, text, re.MULTILINE))


def _describe(cell: Cell, piece: Piece) -> str:
    shown = "".join(cell.source.split("\n")[piece.error_line - 1 : piece.error_line]).strip()
    return f"Syntax error in {cell.label}, line {piece.error_line}: {piece.error}\n  {shown[:200]}"


@functools.cache
def _lecture(chapter: str) -> frozenset[bytes]:
    """The fingerprints of the statements in a chapter's pages."""
    fingerprints = set()
    for page in pages():
        if page.chapter_name == chapter:
            for piece in pieces(page.script.read_text(encoding="utf-8")):
                with contextlib.suppress(SyntaxError):
                    fingerprints.add(names_in(piece.text).fingerprint)
    return frozenset(fingerprints)
