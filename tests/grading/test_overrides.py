"""An override belongs to a student, a chapter and the work that it judged."""

import re

import pytest

from tests.grading.helpers import ONE_POINT, SESSIONS, THREE_POINTS, nearest, with_nearest

pytestmark = pytest.mark.slow

ROSTER = 'Student,ID,Section,HW (5)\n"Doe, Al",1,A,\n"Away, Bo",2,A,\n'


@pytest.fixture
def graded(desk):
    desk.write({"w1/doeal_1_10_a.ipynb": ONE_POINT, "w2/doeal_1_20_b.ipynb": SESSIONS})
    desk.write({"roster.csv": ROSTER, "doeal_1_30_a.ipynb": THREE_POINTS})
    desk.grade("w1", "--roster", "roster.csv")
    return desk


@pytest.mark.parametrize("was_applied", [True, False])
@pytest.mark.parametrize("override", ["find_top_k_nn = 0.5", "ann = 1.5"])
def test_it_does_not_lower_a_resubmission(graded, override, was_applied):
    settings = f'[overrides.doeal_1]\n{override}\ncomment = "No result."\n'
    graded.settings(settings)
    if was_applied:
        graded.grade("w1")
        assert graded.entry("doeal_1")["score"] == 1.5
    for _ in range(2):
        printed, entry = graded.grade("doeal_1_30_a.ipynb"), graded.entry("doeal_1")
        assert entry["score"] == 3 and "judged other work" in entry["flags"][0]
        assert "before you handed in this work: No result." in entry["message"]
    graded.settings(settings + re.search(r'work = "\w+"', printed)[0])
    graded.grade()
    assert graded.entry("doeal_1")["score"] == 1.5 and not graded.entry("doeal_1")["flags"]


def test_it_holds_while_its_own_answer_is_the_same(graded):
    graded.settings("overrides.doeal_1.find_top_k_nn = 0.5")
    moved = with_nearest("# More work", nearest("# A remark\nreturn None"))
    graded.write({"doeal_1_31_a.ipynb": moved.replace("def recall_at_k", "def other")})
    graded.grade("doeal_1_31_a.ipynb")
    assert graded.entry("doeal_1")["score"] == 0.5


def test_it_follows_a_student_who_had_handed_in_nothing(graded):
    graded.settings("""
        late_penalty = 0.5
        [overrides."Away, Bo_2"]
        ann = 0
        late = false
        comment = "You have until Friday."
        """)
    graded.grade()
    assert "until Friday" in graded.text("feedback/Away, Bo_2_ann.html")
    graded.write({"awaybo_LATE_2_40_a.ipynb": THREE_POINTS})
    printed, entry = graded.grade("awaybo_LATE_2_40_a.ipynb"), graded.entry("awaybo_2")
    assert entry["score"] == 3 and "until Friday" in entry["message"]
    assert "total judged other work, or none" in printed and "matches no" not in printed


@pytest.mark.parametrize(
    ("settings", "why"),
    [
        ("drop = ['search_ivf']\noverrides.1.search_ivf = 1", "search_ivf is dropped"),
        ("overrides.1.cut_sessions = 1", "no entry of sequences"),
        ("overrides.2.search_ivf = 1", "there are no marks to change"),
        ("overrides.2.ann.bonus = 1", "no score to add the bonus to"),
        ("overrides.doeal_2.ann = 1", "matches no student"),
    ],
)
def test_one_that_cannot_apply_says_why(graded, settings, why):
    graded.settings(settings)
    assert why in graded.grade("w1") and graded.scores() == {("doeal_1", "ann"): 1}


def test_a_comment_and_a_late_mark_stay_with_their_chapter(graded):
    graded.settings("late_penalty = 0.5\noverrides.1 = {late = true, comment = 'For week 1.'}")
    graded.grade("w1")
    graded.grade("w2")
    graded.grade()
    first, second = graded.entry("doeal_1"), graded.entry("doeal_1", "sequences")
    assert first["score"] == 0.5 and "For week 1." in first["message"]
    assert not second["late"] and not second["message"]

    graded.settings("overrides.1.comment = 'For which?'")
    assert "could be for any of their chapters" in graded.grade()
    graded.settings("overrides.1.ann.comment = 'For week 1.'")
    assert "this run is not for that chapter" in graded.grade("w2")
    graded.grade("--chapter", "ann")
    assert "For week 1." in graded.entry("doeal_1")["message"]


def test_a_bonus_is_asked_for_by_name(graded):
    graded.settings("overrides.1.ann = {total = 14, bonus = 1.5}")
    graded.grade()
    assert graded.canvas()[1] == {"1": "15.5"}


def test_two_overrides_that_disagree_are_refused(graded):
    graded.settings("overrides.1.ann = 5\noverrides.doeal_1.ann = 6")
    assert "Two overrides set total" in graded.refusal()


def test_one_written_before_there_was_an_entry_judged_no_work(desk):
    desk.write({"al.ipynb": ONE_POINT, "bo.ipynb": THREE_POINTS})
    desk.settings("overrides.bo.ann = 0")
    assert "matches no student" in desk.grade("al.ipynb")
    assert "judged other work, or none" in desk.grade("bo.ipynb")
    assert desk.entry("bo")["score"] == 3
