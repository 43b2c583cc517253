"""A chapter may have the number 0, and exercises whose names any notebook may use."""

import pytest

from course_utils.exercises import get_chapter, get_exercise
from course_utils.grading.reading.cells import Unreadable
from course_utils.grading.reading.work import chapters_of
from course_utils.solutions._source import solution_source
from tests.grading.helpers import THREE_POINTS, grade_files, notebook

ALL = [exercise.name for exercise in get_chapter("basics").exercises]
METRICS = notebook(*(solution_source(get_exercise(n)) for n in ("average_precision", "ndcg")))


@pytest.mark.parametrize(
    ("defined", "chapter"),
    [
        (["ndcg"], "basics"),
        ([*ALL, "precision", "recall"], "basics"),
        (["ndcg", "find_top_k_nn"], "ann"),
        (["ndcg", "average_precision", "recommend_next_week"], "capstone"),
    ],
)
def test_helpers_do_not_move_a_file_to_another_chapter(defined, chapter):
    assert chapters_of(frozenset(defined)) == [chapter]


def test_the_instructors_word_settles_only_a_doubtful_file():
    assert chapters_of(frozenset({"ndcg", "average_precision", "recall"}), "basics") == ["basics"]
    with pytest.raises(Unreadable, match="belongs to chapter ann"):
        chapters_of(frozenset({"ndcg", "find_top_k_nn", "recall_at_k"}), "basics")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("pattern", "students"),
    [
        ("{name}/00_basics.ipynb", ["doejane", "rayomar"]),
        ("{name}_{number}_9{number}_00_basics.ipynb", ["doejane_42", "rayomar_43"]),
        ("{name}_{number}_assignsubmission_file/00_basics.ipynb", ["doejane_42", "rayomar_43"]),
    ],
)
def test_the_notebooks_own_name_tells_no_student(pattern, students, tmp_path):
    people = {"doejane": 42, "rayomar": 43}
    files = {pattern.format(name=name, number=number): METRICS for name, number in people.items()}
    graded = grade_files(tmp_path, files)
    assert {key: (e["chapter"], e["score"]) for key, e in graded.items()} == dict.fromkeys(
        students, ("basics", 4)
    )


@pytest.mark.slow
def test_it_joins_a_term_that_has_begun_and_changes_no_other_grade(desk):
    desk.write({"week1/jane.ipynb": THREE_POINTS, "week2/jane.ipynb": METRICS})
    desk.grade("week1")
    assert "Added 1, changed 0, removed 0" in desk.grade("week2")
    assert list(desk.scores().items()) == [(("jane", "basics"), 4), (("jane", "ann"), 3)]
