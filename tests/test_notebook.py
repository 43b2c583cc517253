"""What a learner sees."""

import subprocess
import sys

import pytest

from course_utils import check, hint, notebook, ready, solution
from course_utils.exercises import get_exercise
from course_utils.solutions._source import solution_source, stub_source

EXERCISE = get_exercise("find_top_k_nn")
RIGHT, STUB = solution_source(EXERCISE), stub_source(EXERCISE)


def run(source):
    namespace = {"__name__": "learner"}
    exec(f"from course_utils import *\n{source}", namespace)
    return namespace.get("find_top_k_nn")


def test_the_three_outcomes_are_told_apart(capsys):
    assert check(run(STUB)).status == "not_attempted"
    assert check(run(RIGHT)).status == "passed"
    assert check(run(RIGHT.replace("[nearest],", "[nearest] ** 2,"))).status == "failed"
    printed = capsys.readouterr().out
    for text in ("not attempted", "right.", "query = [1., 1.]", "expected =", "take the root"):
        assert text in printed


@pytest.mark.parametrize(
    ("body", "text"),
    [
        ("return 1 / 0", "ZeroDivisionError: division by zero\n  in find_top_k_nn, line 3"),
        ("exit()", "SystemExit"),
        ("vectors.sum()", "Is a `return` missing?"),
        ("return [1], [2], [3]", "2 things: (distances, indices)"),
        ("return [[1, 2, 3]], [1, 2, 3]", "should have shape (3,), not shape (1, 3)"),
        ("return len", "returned a builtin_function_or_method object"),
        ("k += 1; raise NotImplementedError", "TODO that is still open"),
    ],
)
def test_a_slip_is_explained_and_nothing_is_raised(body, text, capsys):
    answer = run(
        f"def find_top_k_nn(vectors, query, k=5):\n    {body}".replace("exit()", "raise SystemExit")
    )
    assert check(answer).status in ("failed", "error")
    assert text in capsys.readouterr().out
    with pytest.raises(AssertionError, match="find_top_k_nn"):
        check(answer, strict=True)


def test_an_endless_loop_is_stopped(monkeypatch):
    monkeypatch.setattr(notebook, "CPU_SECONDS", 0.05)
    endless = run("def find_top_k_nn(vectors, query, k=5):\n    while k:\n        pass")
    assert check(endless).status == "timeout"


def test_an_answer_that_changes_its_input_spoils_nothing():
    spoiler = run(RIGHT.replace("    return", "    vectors[:] = 0\n    return"))
    assert [check(spoiler).status, check(run(RIGHT)).status] == ["passed", "passed"]


def test_an_answer_goes_by_the_name_it_was_assigned_to(capsys):
    run(RIGHT.replace("def find_top_k_nn", "def mine") + "\nfind_top_k_nn = mine\ncheck(mine)")
    assert "find_top_k_nn: right" in capsys.readouterr().out
    with pytest.raises(ValueError, match="Did you mean find_top_k_nn"):
        hint("find_topk_nn")
    with pytest.raises(TypeError, match="without calling it"):
        check((1, 2))


def test_the_guard_opens_only_for_a_right_answer(capsys):
    assert ready(run(RIGHT)) and not ready(run(STUB))
    assert capsys.readouterr().out == "Skipped until find_top_k_nn passes.\n"


def test_hints_come_one_at_a_time_and_the_solution_runs(capsys, monkeypatch):
    monkeypatch.delitem(notebook._hints_shown, "find_top_k_nn", raising=False)
    for shown in (1, 2, 2):
        hint(run(STUB))
        assert capsys.readouterr().out.count("**Hint") == shown
    solution(run(STUB))
    code = capsys.readouterr().out.strip().removeprefix("```python").removesuffix("```")
    assert check(run(code)).status == "passed"


def test_progress_counts_the_answers_in_the_notebook(capsys):
    run(f"{RIGHT}\nprogress('ann')")
    printed = capsys.readouterr().out
    assert "find_top_k_nn: right" in printed and "their cells: recall_at_k" in printed
    assert "2 of 14 points" in printed


@pytest.mark.slow
def test_checking_imports_no_solution_and_no_chapters_library():
    code = "import sys, course_utils; course_utils.hint('recall_at_k'); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    heavy = {"faiss", "gensim", "igraph", "lightgbm", "numba", "ortools", "sklearn", "torch"}
    assert not {*heavy, "course_utils.solutions", "course_utils.hidden"} & set(loaded)


def test_the_verdict_and_the_cause_come_first_in_colour_and_then_the_smallest_input(
    capsys, monkeypatch
):
    monkeypatch.setattr(notebook, "get_ipython", object)
    monkeypatch.delenv("NO_COLOR", raising=False)
    check(run(RIGHT.replace("[nearest],", "[nearest] ** 2,")))
    verdict, cause, *rest = capsys.readouterr().out.split("\n\n")
    assert verdict == "\x1b[1;31m✗ find_top_k_nn: not right yet.\x1b[0m"
    assert cause.startswith("\x1b[1;31mLikely cause: these distances are squared")
    assert "Case: k is larger than the number of rows" in rest and "\x1b" not in "".join(rest)


@pytest.mark.parametrize(
    ("source", "mistake"),
    [
        ("def pq_encode(v, books):\n    return [[0] * len(books)] * len(v)", None),
        (
            "import bisect\ndef choose_nprobe(recall_of, n, target):\n"
            "    found = bisect.bisect_left(range(1, n + 1), target, key=recall_of)\n"
            "    return found + 2 if found < n else None",
            "one_over",
        ),
    ],
)
def test_a_chance_match_on_one_case_names_no_mistake(source, mistake):
    namespace = {"__name__": "learner"}
    exec(source, namespace)
    assert check(list(namespace.values())[-1]).mistake == mistake
