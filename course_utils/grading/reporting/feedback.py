"""A student's feedback: as a page, and in the zip that Canvas or Moodle imports."""

import io
import json
import re
import textwrap
import warnings
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import PurePath

from course_utils.exercises import get_chapter
from course_utils.grading.entries import Entry
from course_utils.grading.record.term import Assignment
from course_utils.grading.students import Lms
from course_utils.text import render

_A4_INCHES = (8.27, 11.69)
_PDF_COLUMNS, _PDF_LINES = 88, 62


def page(entry: Entry) -> bytes:
    title = get_chapter(entry.chapter).title if entry.chapter else "Your submission"
    return render("feedback.html", entry=entry, title=title)


def feedback_files(assignment: Assignment, lms: Lms) -> Iterator[tuple[str, bytes]]:
    """The name under which the LMS will know each student's feedback, and its content."""
    entries = [e for e in assignment.entries if e.student.lms == lms and e.has_feedback]
    if lms == "moodle":
        for entry in entries:
            number, roster = entry.student.lms_id, assignment.roster
            if number and not (roster and roster.lms == lms and number not in roster.rows):
                # Moodle splits the name at underscores, and ignores what looks like a hidden file.
                name = re.sub(r"[_/\\]", " ", entry.student.name).lstrip(".~")
                yield (
                    f"{name}_{number}_assignsubmission_file_{entry.chapter}_feedback.html",
                    page(entry),
                )
        return
    by_file: dict[str, dict[str | None, Entry]] = defaultdict(dict)
    for entry in entries:
        # Canvas shows a comment on a group's file to the member whose number it has.
        if (file := entry.submission.canvas_file) and (
            not entry.student.group or f"_{entry.student.lms_id}_" in file
        ):
            by_file[file][entry.chapter] = entry
    for file, own in by_file.items():
        if content := _opening_as(PurePath(file).suffix.lower(), list(own.values())):
            yield file, content


def zipped(files: Iterable[tuple[str, bytes]]) -> bytes:
    """The same files give the same zip, whatever the time."""
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, file in files:
            member = zipfile.ZipInfo(name)
            member.external_attr = 0o100644 << 16
            archive.writestr(member, file, zipfile.ZIP_DEFLATED)
    return content.getvalue()


def _opening_as(suffix: str, entries: list[Entry]) -> bytes | None:
    """Canvas names the feedback after the student's own file, so it must open as that does."""
    text = "\n\n".join(render("feedback.txt", entry=entry).decode() for entry in entries)
    match suffix:
        case ".ipynb":
            cell = {
                "cell_type": "markdown",
                "metadata": {},
                "source": textwrap.indent(text, "    "),
            }
            notebook = {"cells": [cell], "metadata": {}, "nbformat": 4, "nbformat_minor": 4}
            return json.dumps(notebook).encode()
        case ".py":
            return textwrap.indent(text, "# ").encode()
        case ".txt" | ".md" | ".json" | ".csv" | "":
            return text.encode()
        case ".html" | ".htm":
            return b"".join(map(page, entries))
        case ".zip":
            return zipped((f"{entry.chapter}_feedback.html", page(entry)) for entry in entries)
        case ".pdf":
            return _pdf(text)
    return None


def _pdf(text: str) -> bytes:
    from matplotlib import rc_context
    from matplotlib.backends.backend_pdf import PdfPages
    from matplotlib.figure import Figure

    lines = [
        part for line in text.splitlines() for part in textwrap.wrap(line, _PDF_COLUMNS) or [""]
    ]
    content = io.BytesIO()
    with (
        warnings.catch_warnings(action="ignore"),  # Of letters that the font lacks.
        rc_context({"pdf.fonttype": 42, "text.parse_math": False, "text.usetex": False}),
        PdfPages(content, metadata={"CreationDate": None}) as pdf,
    ):
        for start in range(0, len(lines), _PDF_LINES):
            sheet = Figure(figsize=_A4_INCHES)
            shown = "\n".join(lines[start : start + _PDF_LINES])
            sheet.text(0.08, 0.94, shown, family="monospace", size=9, verticalalignment="top")
            pdf.savefig(sheet)
    return content.getvalue()
