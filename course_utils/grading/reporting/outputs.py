"""Make every file of a grades folder from the record."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from course_utils import __version__
from course_utils.exercises import all_exercises, get_chapter
from course_utils.grading.entries import Entry
from course_utils.grading.record.term import Term
from course_utils.grading.reporting import feedback, imports, names
from course_utils.grading.reporting.summary import Summary
from course_utils.text import render, write_table
from course_utils.writing import Rewrite


def stage_outputs(folder: Rewrite, term: Term, warnings: list[str]) -> dict[str, list[str]]:
    """Stage the files, and return the names of each assignment's files for the LMS."""
    pages = names.feedback_pages(term)
    for entry in term.entries:
        if entry.place in pages:
            folder.stage(pages[entry.place]).write_bytes(feedback.page(entry))
    summary = Summary(term, pages, warnings)
    _write_results(folder.stage(names.RESULTS_FILE), term, summary)
    # Without the byte-order mark, Excel garbles names that are not ASCII.
    write_table(folder.stage(names.GRADEBOOK_FILE), _gradebook(term), "utf-8-sig")

    for assignment in term.assignments():
        written = summary.import_files[assignment.name] = []
        for lms in imports.systems(assignment):
            written.append(names.import_file(f"{lms}_grades.csv", assignment, term))
            write_table(folder.stage(written[-1]), imports.rows(assignment, lms))
        for lms in sorted({entry.student.lms for entry in assignment.entries} - {""}):
            if files := list(feedback.feedback_files(assignment, lms)):
                written.append(names.import_file(f"{lms}_feedback.zip", assignment, term))
                folder.stage(written[-1]).write_bytes(feedback.zipped(files))
    report = render("report.html", summary=summary, get_chapter=get_chapter)
    folder.stage(names.REPORT_FILE).write_bytes(report)
    return summary.import_files


def as_json(entry: Entry) -> dict[str, Any]:
    """An entry of results.json."""
    return {
        "student": entry.student.key,
        "name": entry.student.name,
        "file": entry.files[0],
        "files": entry.files,
        "chapter": entry.chapter,
        "status": entry.status,
        "message": "\n".join(entry.notes),
        "late": entry.late,
        "score": _number(entry.score),
        "max_score": _number(entry.max_score),
        "flags": entry.flags,
        "exercises": {
            exercise.name: {
                "status": outcome.status,
                "score": _number(score),
                "max_score": _number(max_score),
                "message": outcome.message,
                "mistake": outcome.mistake,
                "optional": exercise.optional,
                "overridden": overridden,
                **(
                    {"criteria": [m._asdict() for m in outcome.criteria]}
                    if outcome.criteria
                    else {}
                ),
                **({"metric": outcome.metric, "value": outcome.value} if outcome.metric else {}),
            }
            for exercise, outcome, score, max_score, overridden in entry.marks
        },
    }


def _write_results(path: Path, term: Term, summary: Summary) -> None:
    head = {"format": 1, "seed": term.seed, "version": __version__, "confined": summary.confined}
    with path.open("w", encoding="utf-8", newline="") as file:
        file.write(f'{json.dumps(head)[:-1]}, "submissions": [')
        for number, entry in enumerate(summary.handed_in):
            stored = as_json(entry) | {"feedback": summary.pages[entry.place]}
            file.write(("," if number else "") + "\n" + json.dumps(stored, ensure_ascii=False))
        missing = list(dict.fromkeys(line.student.key for line in summary.missing))
        file.write(f'\n], "missing": {json.dumps(missing, ensure_ascii=False)}}}\n')


def _gradebook(term: Term) -> Iterator[list[object]]:
    marked = {name for entry in term.entries for name in entry.scores}
    columns = [name for name in all_exercises() if name in marked]
    yield ["student", "name", "chapter", "status", "late", "score", "max_score", *columns, "flags"]
    for entry in term.entries:
        scores = {name: score for name, (score, *_) in entry.scores.items()}
        numbers = [entry.score, entry.max_score, *map(scores.get, columns)]
        who = [entry.student.key, entry.student.name, entry.chapter, entry.status]
        yield [*who, "late" * entry.late, *map(_number, numbers), " ".join(entry.flags)]


def _number(points: float | None) -> float | None:
    """14 and not 14.0, whether the record was just made or read back."""
    return int(points) if points is not None and points == int(points) else points
