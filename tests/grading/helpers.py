"""Build submissions of chapter `ann`, grade them, and read what was written."""

import csv
import json
import textwrap
import zipfile

import pytest

from course_utils.cli import main
from course_utils.exercises import get_chapter, get_exercise
from course_utils.grading.classroom import grade
from course_utils.grading.running import confinement
from course_utils.solutions._source import solution_source

EXERCISES = {exercise.name: exercise for exercise in get_chapter("ann").exercises}
SOLVED = {name: solution_source(exercise) for name, exercise in EXERCISES.items()}
FULL_MARKS = sum(exercise.points for exercise in EXERCISES.values())

needs_confinement = pytest.mark.skipif(
    confinement.obstacle() is not None, reason="this machine cannot confine code"
)


def nearest(first=""):
    """A right `find_top_k_nn`, which needs `np`, and which does `first` before it answers."""
    return (
        "def find_top_k_nn(vectors, query, k=5):\n"
        + textwrap.indent(textwrap.dedent(first).strip("\n") or "pass", "    ")
        + "\n    distances = np.sqrt(((vectors - query) ** 2).sum(axis=1))"
        + "\n    order = np.argsort(distances)[:k]"
        + "\n    return distances[order], order"
    )


def notebook(*cells):
    """The barest notebook: no metadata, no ids, no outputs."""
    code = [{"cell_type": "code", "source": textwrap.dedent(cell)} for cell in cells]
    return json.dumps({"cells": code, "nbformat": 4, "nbformat_minor": 0})


def with_nearest(*cells):
    """A notebook whose `find_top_k_nn` is in `cells`, and whose `recall_at_k` is right."""
    return notebook("import numpy as np", *cells, SOLVED["recall_at_k"])


#: Chapter `ann` with 3 and with 1 of its 14 points, and chapter `sequences` with one right answer.
THREE_POINTS, ONE_POINT = with_nearest(nearest()), with_nearest(nearest("return None"))
SESSIONS = notebook(solution_source(get_exercise("cut_sessions")))
SESSIONS_POINTS = get_exercise("cut_sessions").points


class Desk:
    """An instructor's folder, in which `course grade` is run again and again into `grades`."""

    def __init__(self, folder, capsys):
        self.folder, self.out, self._capsys = folder, folder / "grades", capsys

    def write(self, files):
        write_files(self.folder, files)

    def settings(self, text):
        self.write({"grades/settings.toml": textwrap.dedent(text)})

    def grade(self, *arguments):
        """What the command printed."""
        assert main(["grade", "--out", "grades", "--trust-code", *arguments]) == 0
        return self._capsys.readouterr().out

    def refusal(self, *arguments):
        """Why the command refused, which must have changed nothing."""
        before = snapshot(self.folder)
        with pytest.raises(SystemExit, match="2"):
            self.grade(*arguments)
        assert snapshot(self.folder) == before
        return self._capsys.readouterr().err

    def entry(self, student, chapter="ann"):
        found = results(self.out)["submissions"]
        return next(e for e in found if (e["student"], e["chapter"]) == (student, chapter))

    def scores(self):
        rows = table(self.out / "gradebook.csv")
        return {(r["student"], r["chapter"]): float(r["score"]) for r in rows if r["score"]}

    def canvas(self, name="canvas_grades.csv"):
        """The import file's column, and its grades by number."""
        rows = table(self.out / name)
        title = list(rows[0])[-1]
        return title, {row["ID"]: row[title] for row in rows if row["ID"]}

    def text(self, name):
        return (self.out / name).read_text(encoding="utf-8")


def snapshot(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def write_files(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def write_zip(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path


def grade_files(folder, files, **choices):
    """Write `files` to `folder`/in, grade them into `folder`/out, and return the entries."""
    choices = {"seed": 7, "trust_code": True} | choices
    grade([write_files(folder / "in", files)], folder / "out", **choices)
    return entries(folder / "out")


def results(out):
    return json.loads((out / "results.json").read_text(encoding="utf-8"))


def entries(out):
    return {entry["student"]: entry for entry in results(out)["submissions"]}


def table(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))
