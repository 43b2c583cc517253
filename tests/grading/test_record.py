"""The grades folder is the term's record, and a run harms nothing that it did not write."""

import errno
import os
import resource
import subprocess
import sys

import pytest

from course_utils.cli import main
from course_utils.exercises import get_exercise
from course_utils.grading.memory import folders_memory
from course_utils.solutions._source import solution_source
from tests.grading.helpers import (
    ONE_POINT,
    SESSIONS,
    SESSIONS_POINTS,
    THREE_POINTS,
    nearest,
    notebook,
    results,
    snapshot,
    with_nearest,
)

pytestmark = pytest.mark.slow

WEEK_1 = {"w1/al_1_10_01_ann.ipynb": ONE_POINT, "w1/bo_2_11_01_ann.ipynb": THREE_POINTS}
WEEK_2 = {"w2/al_1_20_05.ipynb": SESSIONS, "w2/bo_LATE_2_21_05.ipynb": SESSIONS}


@pytest.fixture
def week_1(desk):
    desk.write(WEEK_1 | WEEK_2)
    desk.grade("w1")
    return desk


def test_a_second_week_leaves_the_first_whole(desk):
    desk.write(WEEK_1 | WEEK_2)
    desk.settings('assignment = "Homework 1"')
    desk.grade("w1")
    first = [desk.entry("al_1"), desk.text("feedback/al_1_ann.html"), desk.canvas()]
    desk.settings('assignment = "Homework 1"\nlate_penalty = 0.5\npoints.recall_at_k = 9')
    printed = desk.grade("w2")
    assert "Added 2, changed 0, removed 0, kept 2." in printed and "is the column of ann" in printed
    now = [desk.entry("al_1"), desk.text("feedback/al_1_ann.html")]
    assert [*now, desk.canvas("ann/canvas_grades.csv")] == first
    title, grades = desk.canvas("sequences/canvas_grades.csv")
    assert title != "Homework 1" and grades == {
        "1": f"{SESSIONS_POINTS}",
        "2": f"{SESSIONS_POINTS / 2:g}",
    }
    assert not desk.entry("bo_2")["late"] and not (desk.out / "canvas_grades.csv").exists()


def test_a_late_notebook_updates_its_entry_and_the_old_download_does_not_undo_that(week_1):
    week_1.write({"al_LATE_1_30_01_ann.ipynb": THREE_POINTS})
    printed = week_1.grade("al_LATE_1_30_01_ann.ipynb")
    assert "changed  al_1 in ann: from 1 of 14 to 3 of 14 (new work)" in printed
    assert "al_1_10_01_ann.ipynb is an earlier version" in week_1.grade("w1")
    assert week_1.canvas()[1] == {"1": "3", "2": "3"} and week_1.entry("al_1")["late"]


def test_plain_files_are_followed_in_place_and_not_rolled_back_from_elsewhere(desk):
    for content, score in ((ONE_POINT, 1), (THREE_POINTS, 3), (ONE_POINT, 1)):
        desk.write({"in/al.ipynb": content})
        desk.grade("in")
        assert desk.entry("al")["score"] == score
    desk.write({"late/al.ipynb": with_nearest(nearest("k += 0"))})
    assert "replaces" in desk.grade("late") and "an earlier version" in desk.grade("in")
    assert desk.entry("al")["score"] == 3
    desk.write({"again/al.ipynb": ONE_POINT})
    desk.grade("again")
    assert desk.entry("al")["score"] == 1


def test_an_unreadable_file_or_another_weeks_notebook_costs_no_grade(week_1):
    week_1.write({"al_1_31_a.pdf": "%PDF", "w2/cy_3_22_05.ipynb": SESSIONS})
    week_1.write({"w2/bo_LATE_2_21_05.ipynb": ONE_POINT})
    week_1.grade("al_1_31_a.pdf")
    week_1.grade("w2")
    assert week_1.canvas("ann/canvas_grades.csv")[1] == {"1": "1", "2": "3"}
    assert "is a PDF" in week_1.entry("al_1")["flags"][0]
    assert "belongs to chapter ann" in week_1.entry("bo_2", "sequences")["message"]


def test_a_file_with_other_exercises_adds_to_the_entry(week_1):
    more = notebook(solution_source(get_exercise("choose_nprobe")))
    week_1.write({"bo_2_40_more.ipynb": more})
    week_1.grade("bo_2_40_more.ipynb")
    assert week_1.entry("bo_2")["score"] == 3 + get_exercise("choose_nprobe").points


def test_settings_apply_without_files_and_a_dropped_exercise_can_come_back(week_1):
    before = snapshot(week_1.out)
    assert "changed 0, removed 0, kept 2" in week_1.grade()
    assert snapshot(week_1.out).keys() == before.keys()
    assert week_1.text("results.json").encode() == before[week_1.out / "results.json"]
    week_1.settings('drop = ["find_top_k_nn"]')
    week_1.grade()
    assert week_1.entry("bo_2")["score"] == 1
    week_1.settings("")
    week_1.grade()
    assert week_1.entry("bo_2")["score"] == 3


def test_an_exercise_that_was_never_run_is_no_silent_zero(desk):
    desk.write(WEEK_1)
    desk.settings('drop = ["find_top_k_nn"]')
    desk.grade("w1")
    desk.settings("")
    assert "was not run" in desk.refusal()


def test_removing_is_explicit(week_1):
    week_1.grade("w2")
    assert "no entry for 'cy'" in week_1.refusal("--remove", "cy")
    assert "removed  al_1 in ann: it was 1 of 14" in week_1.grade(
        "--remove", "al_1", "--chapter", "ann"
    )
    assert not (week_1.out / "feedback/al_1_ann.html").exists() and len(week_1.scores()) == 3
    week_1.grade("--remove-chapter", "sequences")
    assert week_1.scores() == {("bo_2", "ann"): 3} and week_1.canvas()[1] == {"2": "3"}
    assert not (week_1.out / "sequences").exists()


def test_two_chapters_in_one_assignment_name_who_lacks_one(desk):
    desk.write({f"in/{name[3:]}": text for name, text in (WEEK_1 | WEEK_2).items()})
    desk.write({"in/cy_3_30_a.ipynb": THREE_POINTS, "in/di_4_31_a.ipynb": THREE_POINTS})
    desk.write({"in/di_4_32_b.ipynb": "{", "in/ed_5_33_b.ipynb": SESSIONS})
    printed = desk.grade("in")
    both = {"1": 1 + SESSIONS_POINTS, "2": 3 + SESSIONS_POINTS, "3": 3, "5": SESSIONS_POINTS}
    assert desk.canvas()[1] == {number: str(grade) for number, grade in both.items()}
    assert "leaves out di_4" in printed and results(desk.out)["missing"] == ["ed_5", "cy_3"]
    assert "Handed in no sequences" in desk.text("report.html")
    desk.settings("chapters.ann.assignment = 'A'\nchapters.sequences.assignment = 'B'")
    desk.grade()
    assert desk.canvas("ann/canvas_grades.csv") == ("A", {"1": "1", "2": "3", "3": "3", "4": "3"})


def test_the_seed_is_never_lost(week_1):
    seed = results(week_1.out)["seed"]
    (week_1.out / "seed.txt").unlink()
    assert "Ran 0 new answers" in week_1.grade("w1") and week_1.text("seed.txt") == f"{seed}\n"
    week_1.grade("w2", "--seed", "5")
    assert "Ran 0 new answers" in week_1.grade("w1")
    week_1.write({"grades/seed.txt": "6"})
    assert "the grades were made with 5" in week_1.refusal("w1")


def test_a_refused_run_changes_nothing(week_1):
    week_1.write({"roster.csv": "Student,ID,Section,HW (5)\nAl,1,A,"})
    week_1.settings('assignment = "Misspelt"')
    assert "one of the roster's" in week_1.refusal("w1", "--seed", "1", "--roster", "roster.csv")
    week_1.settings("overrides.al_1.ann = 135")
    assert "from 0 to 14" in week_1.refusal("w1")


def test_a_run_does_not_forget_the_settings_file(desk):
    desk.write(WEEK_1 | {"mine.toml": "overrides.al_1.ann = 9"})
    desk.grade("w1", "--settings", "mine.toml")
    assert "--settings mine.toml" in desk.refusal("w1")


@pytest.mark.parametrize(
    "name",
    ["gradebook.csv", "canvas_grades.csv", "results.json", "record.json", "feedback/al_1_ann.html"],
)
def test_a_file_of_the_instructors_own_is_not_overwritten(desk, name):
    desk.write(WEEK_1 | {f"grades/{name}": "mine"})
    assert name in desk.refusal("w1")


def test_an_edited_file_stays_and_other_files_are_left_alone(week_1):
    mine = {"grades/feedback/bo_2_ann.html": "edited", "grades/moodle_grades.csv": "mine"}
    week_1.write(mine)
    week_1.grade("w2")
    week_1.settings("overrides.bo_2.ann = 5")
    assert "has been edited" in week_1.refusal("w1")
    week_1.grade("--remove", "bo_2")
    assert {name: (week_1.folder / name).read_text() for name in mine} == mine


def test_a_folder_copied_without_its_hidden_files_goes_on(week_1):
    for path in week_1.out.glob(".*"):
        path.unlink()
    week_1.write({"grades/gradebook.csv": "edited"})
    week_1.grade("w2")
    assert len(week_1.scores()) == 4 and week_1.text("earlier/gradebook.csv") == "edited"


def test_a_failure_half_way_through_the_writing_is_undone(week_1, monkeypatch):
    replace = os.replace

    def fail_at_the_report(source, target):
        if str(target).endswith("report.html"):
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        replace(source, target)

    monkeypatch.setattr(os, "replace", fail_at_the_report)
    assert "No space left" in week_1.refusal("w2")


@pytest.mark.parametrize(
    "command", [["notebooks"], ["grade", "w1", "--trust-code"], ["sample-class"]]
)
def test_a_full_disk_leaves_nothing_and_no_traceback(desk, command):
    desk.write(WEEK_1)
    done = subprocess.run(
        [sys.executable, "-m", "course_utils", *command, "--out", "new"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (9000, 9000)),
        capture_output=True,
        text=True,
    )
    assert done.returncode == 2 and "Traceback" not in done.stderr
    assert not (desk.folder / "new").exists()


def test_two_runs_cannot_share_a_folder(week_1):
    with folders_memory(week_1.out), pytest.raises(SystemExit, match="2"):
        week_1.grade("w2")
    assert len(week_1.scores()) == 2


def test_the_sample_class_spares_real_grades_and_can_be_repeated(week_1):
    before = snapshot(week_1.folder)
    with pytest.raises(SystemExit, match="2"):
        main(["sample-class", "--out", ".", "--students", "2", "--trust-code"])
    assert snapshot(week_1.folder) == before
    for n_students in "23":
        assert (
            main(["sample-class", "--out", "demo", "--students", n_students, "--trust-code"]) == 0
        )


def test_every_file_is_in_the_report(desk):
    names = ["al/01_ann.ipynb", "al/old.ipynb", "al/notes.pdf", ".bo/01_ann.ipynb", ".DS_Store"]
    desk.write({f"in/{name}": "%PDF" if "pdf" in name else THREE_POINTS for name in names})
    desk.grade("in")
    assert all(name in desk.text("report.html") for name in names) and len(desk.scores()) == 2


def test_feedback_is_about_the_newest_file(desk):
    broken = with_nearest(nearest("pass\nif True"))
    desk.write({"in/al_1_9_a.ipynb": "{", "in/al_1_10_a.ipynb": broken})
    desk.write({"in/al_1_11_a.ipynb": THREE_POINTS})
    desk.grade("in")
    assert desk.entry("al_1")["message"] == "" and "Syntax" not in desk.text(
        "feedback/al_1_ann.html"
    )
