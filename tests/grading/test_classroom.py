"""What the instructor gets: LMS files, settings, seeds, and runs that resume."""

import json
import signal
import subprocess
import sys
import time
import zipfile

import nbformat
import psutil
import pytest

from course_utils.cli import main
from course_utils.grading.classroom import grade
from course_utils.grading.running import confinement, launching
from tests.grading.helpers import (
    FULL_MARKS,
    ONE_POINT,
    SOLVED,
    THREE_POINTS,
    entries,
    grade_files,
    nearest,
    needs_confinement,
    notebook,
    results,
    table,
    with_nearest,
    write_files,
    write_zip,
)

pytestmark = pytest.mark.slow

CANVAS_ROSTER = """\
Student,ID,SIS User ID,SIS Login ID,Section,Homework (55),Current Score
    Points Possible,,,,,28.00,(read only)
"Doe, Jane",42,007,jd,A,,
"王, 芳",43,008,wf,A,,
"Cut, Off",44,009,co,B,,
"Away, Al",45,010,aa,B,,
"Stray, Sam",47,011,ss,B,,
"""
WORKSHEET = """\
\ufeffID,Vollständiger Name,Status,Bewertung,Bestwertung,Zuletzt geändert (Bewertung)
Teilnehmer/in31,Zoë Müller,Abgegeben,,"28,00",-
Teilnehmer/in32,Al Away,Keine Abgabe,,"28,00",-
"""


def test_canvas_from_the_download_to_the_import(tmp_path):
    files = {
        "doejane_42_900_01_ann.ipynb": ONE_POINT,
        "doejane_42_1000_01_ann-1.ipynb": THREE_POINTS,
        "doejane_42_1001_notes.pdf": "%PDF",
        "王芳_LATE_43_901_01_ann.ipynb": THREE_POINTS,
        "cutoff_44_902_01_ann.ipynb": THREE_POINTS[:50],
        "guest_46_903_01_ann.py": SOLVED["recall_at_k"],
        "straysam_47_904_05.ipynb": notebook("def cut_sessions(a): pass"),
    }
    out = tmp_path / "out"
    settings = 'assignment = "Homework"\nlate_penalty = 0.5\n[overrides.45]\nann = 7'
    write_files(tmp_path, {"roster.csv": CANVAS_ROSTER, "out/settings.toml": settings})
    download = write_zip(tmp_path / "submissions.zip", files)
    arguments = [download, "--out", out, "--roster", tmp_path / "roster.csv", "--trust-code"]
    assert main(["grade", *map(str, arguments)]) == 0

    rows = table(out / "canvas_grades.csv")
    assert list(rows[0]) == [*CANVAS_ROSTER.split(",")[:6]]
    assert {row["ID"]: row["Homework (55)"] for row in rows} == {
        **{"": "28", "42": "6", "43": "3", "45": "14", "46": "2"}
    }
    assert {"Student": "王, 芳", "SIS User ID": "008"}.items() <= next(
        row for row in rows if row["ID"] == "43"
    ).items()
    graded = entries(out)
    assert graded["doejane_42"]["file"] == "doejane_42_1000_01_ann-1.ipynb"
    assert "newest" in graded["doejane_42"]["flags"][1] and graded["王芳_43"]["late"]
    assert graded["guest_46"]["flags"] == ["Not on the roster."]
    assert "most handed in ann" in graded["straysam_47"]["flags"][0]
    assert results(out)["missing"] == ["Away, Al_45"]
    with zipfile.ZipFile(out / "canvas_feedback.zip") as feedback:
        assert set(feedback.namelist()) == {
            e["file"] for e in graded.values() if e["chapter"] == "ann"
        }
        page = nbformat.reads(feedback.read("王芳_LATE_43_901_01_ann.ipynb").decode(), 4)
    nbformat.validate(page)
    assert f"1.5 of {FULL_MARKS} points" in page.cells[0].source


def test_moodle_with_and_without_its_worksheet(tmp_path):
    files, out = {"Zoë Müller_31_assignsubmission_file/a.ipynb": THREE_POINTS}, tmp_path / "out"
    grade_files(tmp_path, files)
    [row] = table(out / "moodle_grades.csv")
    assert (row["Identifier"], row["Grade"]) == ("Participant 31", "3")
    assert "Last modified (grade)" in row
    with zipfile.ZipFile(out / "moodle_feedback.zip") as feedback:
        assert feedback.namelist() == ["Zoë Müller_31_assignsubmission_file_ann_feedback.html"]

    worksheet = write_files(tmp_path, {"worksheet.csv": WORKSHEET}) / "worksheet.csv"
    grade_files(tmp_path, files, roster_file=worksheet)
    expected = table(worksheet)
    expected[0]["Bewertung"] = "6"
    assert table(out / "moodle_grades.csv") == expected
    assert "Al Away" in (out / "report.html").read_text(encoding="utf-8")

    worksheet.write_text(
        "Identifier,Full name,Status,Grade,Maximum Grade\n"
        "Participant 31,Z,Submitted for grading - 2 hours late,,14.00"
    )
    assert grade_files(tmp_path, files, roster_file=worksheet)["Zoë Müller_31"]["late"]


def test_settings_survive_and_a_rerun_runs_only_what_changed(tmp_path):
    folder = write_files(tmp_path, {"a.ipynb": THREE_POINTS, "b.ipynb": ONE_POINT, "c.ipynb": ""})
    out = folder / "grades"
    first = grade([folder], out, trust_code=True)
    settings = """
        drop = ["search_ivf"]
        points.find_top_k_nn = 5
        overrides.b = { find_top_k_nn = 0.5, comment = "Close." }
        overrides.c.ann = 9
        overrides.nobody.ann = 1
        """
    (out / "settings.toml").write_text(settings)
    second = grade([folder], out, trust_code=True)
    assert (second.seed, second.n_run) == (first.seed, 0) and "'nobody'" in second.warnings[0]
    assert [row["score"] for row in table(out / "gradebook.csv")] == ["6", "1.5", "9"]
    assert "search_ivf" not in entries(out)["a"]["exercises"]
    assert entries(out)["a"]["max_score"] == FULL_MARKS - 3 + 3
    assert "Close." in entries(out)["b"]["message"]

    (folder / "a.ipynb").write_text(with_nearest(nearest("k += 0")))
    (folder / "b.ipynb").unlink()
    assert grade([folder], out, trust_code=True).n_run == 1
    assert sorted(page.name for page in (out / "feedback").iterdir()) == [
        "a_ann.html",
        "b_ann.html",
        "c_ann.html",
    ]
    assert (out / "settings.toml").read_text() == settings
    assert grade([folder], out, seed=3, trust_code=True).n_run == 2 and results(out)["seed"] == 3


def test_the_same_seed_gives_the_same_results_for_random_answers(tmp_path):
    draws = """
        import os, random, numba
        draws = [random.random(), random.Random().random(), np.random.rand(), os.urandom(4)]
        draws += [np.random.default_rng().random(), hash("a")]
        draws += [numba.njit(lambda: np.random.rand())()]
        raise ValueError(draws)
        """
    files = {"s.ipynb": with_nearest(nearest(draws))}
    once, again = (grade_files(tmp_path / name, files) for name in "ab")
    assert once == again and "ValueError: [0." in once["s"]["exercises"]["find_top_k_nn"]["message"]


def test_names_and_messages_stay_text(tmp_path):
    answer = with_nearest(nearest("raise ValueError('<script>alert(1)</script> \\ud800')"))
    names = [
        "=1+1",
        "@SUM(1)",
        "-2+3",
        "a;=1",
        "<img src=x onerror=alert(1)>",
        "Al",
        "al",
        "é" * 200,
    ]
    download = write_zip(tmp_path / "a.zip", {f"{name}.ipynb": answer for name in names})
    grade([download], out := tmp_path / "out", trust_code=True)
    assert set(entries(out)) == set(names)
    assert {"'=1+1", "'@SUM(1)", "'-2+3", "a;'=1"} < {
        r["student"] for r in table(out / "gradebook.csv")
    }
    assert len({page.name.casefold() for page in (out / "feedback").iterdir()}) == len(names)
    for page in out.rglob("*.html"):
        assert b"<script" not in page.read_bytes() and b"<img" not in page.read_bytes()


@needs_confinement
@pytest.mark.parametrize("interruption", ["SIGINT", "SIGKILL"])
def test_an_interrupted_run_leaves_no_process_and_resumes(interruption, tmp_path):
    stuck = notebook("import numpy as np", nearest("open('stuck', 'w')\nwhile True: pass"))
    write_files(tmp_path, {"in/a.ipynb": THREE_POINTS, "in/b.ipynb": stuck, "temporary/.keep": ""})
    command = [sys.executable, "-m", "course_utils", "grade", "in", "--out", "out", "--jobs", "1"]
    with subprocess.Popen(
        command,
        cwd=tmp_path,
        env={"TMPDIR": str(tmp_path / "temporary")},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as run:
        while not any(tmp_path.glob("temporary/*/*/stuck")):
            assert run.poll() is None
            time.sleep(0.05)
        started = psutil.Process(run.pid).children(recursive=True)
        run.send_signal(getattr(signal, interruption))
    assert run.returncode == {"SIGINT": 130, "SIGKILL": -9}[interruption] and len(started) == 2
    for _ in range(600):
        if not any(tmp_path.glob("temporary/*/*")):
            break
        time.sleep(0.1)
    assert not started[1].is_running() and not any(tmp_path.glob("temporary/*/*"))
    (tmp_path / "in/b.ipynb").unlink()
    assert grade([tmp_path / "in"], tmp_path / "out").n_run == 0
    assert entries(tmp_path / "out")["a"]["score"] == 3


def test_trusted_code_is_graded_where_nothing_forks(tmp_path, monkeypatch):
    monkeypatch.setattr(confinement, "obstacle", lambda: "only Linux has the means")
    monkeypatch.setattr(launching, "CAN_FORK", False)
    files = {"a.ipynb": with_nearest(nearest("while True: pass"))}
    graded = grade_files(tmp_path, files, limits={"cpu_seconds": 1})
    assert graded["a"]["exercises"]["find_top_k_nn"]["status"] == "timeout"
    assert graded["a"]["score"] == 1 and results(tmp_path / "out")["confined"] is False


def test_the_sample_class_is_one_command(tmp_path):
    assert main(["sample-class", "--out", str(tmp_path), "--students", "7", "--trust-code"]) == 0
    found = json.loads((tmp_path / "grades/results.json").read_bytes())["submissions"]
    assert [entry["status"] for entry in found].count("graded") == 6
    assert all(entry["name"].startswith("Generated") for entry in found)
    assert len({entry["score"] for entry in found}) > 3
