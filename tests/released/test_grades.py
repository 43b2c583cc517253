"""Grades folders as release 0.1.0 wrote them, each beside its download and its roster."""

import shutil
from pathlib import Path

import pytest

from tests.grading.helpers import SESSIONS, THREE_POINTS, results, table

pytestmark = pytest.mark.slow

GRADES = Path(__file__).with_name("grades")


def unpack(desk, kind):
    shutil.copytree(GRADES / kind, desk.folder, dirs_exist_ok=True)
    (desk.folder / "out").rename(desk.out)
    return results(desk.out), desk.scores()


@pytest.mark.parametrize("kind", ["canvas", "moodle", "plain"])
def test_it_stays_whole_under_the_next_week_and_its_own_download(desk, kind):
    stored, scores = unpack(desk, kind)
    gradebook = (desk.out / "gradebook.csv").read_bytes()
    (desk.out / "seed.txt").unlink()
    desk.write({"next/zed.ipynb": SESSIONS})
    assert "Added 1, changed 0, removed 0" in desk.grade("next")
    now = results(desk.out)
    assert now | {"submissions": now["submissions"][:-1]} == stored
    assert (desk.out / "earlier/gradebook.csv").read_bytes() == gradebook

    for arguments in (["--chapter", "ann"], ["in"]):
        printed = desk.grade(*arguments)
        assert "Added 0, changed 0, removed 0" in printed and "not applied" not in printed
        assert desk.scores().items() > scores.items()


def test_canvas_keeps_its_column_its_scale_and_what_each_override_judged(desk):
    unpack(desk, "canvas")
    desk.write({"doejane_42_950_01_ann.ipynb": THREE_POINTS})
    assert "judged other work" in desk.grade("doejane_42_950_01_ann.ipynb")
    assert desk.canvas() == ("Homework 1 (55)", {"42": "6", "43": "3", "44": "6", "45": "14"})


def test_moodle_gets_its_comment_back(desk):
    unpack(desk, "moodle")
    desk.grade()
    rows = table(desk.out / "moodle_grades.csv")
    assert [(row["Grade"], row["Feedback comments"]) for row in rows] == [
        ("6", "- good start"),
        ("9.00", ""),
    ]


def test_settings_that_were_in_another_file_are_asked_for(desk):
    _, scores = unpack(desk, "canvas")
    (desk.out / "settings.toml").rename(desk.folder / "mine.toml")
    assert "was graded with --settings" in desk.refusal("in")
    desk.grade("in", "--settings", "mine.toml")
    assert desk.scores() == scores


def test_a_students_folder_finds_the_entry_that_was_named_after_the_file(desk):
    unpack(desk, "plain")
    desk.write({"late/jane/fixed.ipynb": THREE_POINTS})
    desk.grade("late")
    assert desk.scores() == {("jane/hw", "ann"): 3, ("omar/hw", "ann"): 3}
    assert "an earlier version" in desk.grade("in") and desk.entry("jane/hw")["score"] == 3
