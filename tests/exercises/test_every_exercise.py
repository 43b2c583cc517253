"""What every exercise of the course must show. `-k "ann-"` picks one chapter."""

import inspect
import pickle

import numpy as np
import pytest

from course_utils.checking import EDGES, FORM, IDEA
from course_utils.checking.calling import outcome
from course_utils.checking.crediting import credit_for
from course_utils.checking.form import FORM_SLIPS
from course_utils.checking.judging import judge_case, try_answer, try_cases
from course_utils.exercises import all_exercises, chapters
from course_utils.hidden import hidden_cases
from course_utils.solutions import reference
from course_utils.solutions._source import solution_source, stub_source
from tests.answers import registry

EXERCISES = [
    pytest.param(
        exercise,
        id=f"{chapter.name}-{exercise.name}",
        marks=[pytest.mark.slow] if exercise.slow else [],
    )
    for chapter in chapters()
    for exercise in chapter.exercises
]


@pytest.fixture(params=EXERCISES)
def exercise(request):
    registry.load(request.param)
    return request.param


def defined(source, name):
    namespace = {"__name__": "learner"}
    exec(source, namespace)
    return namespace[name]


def test_names_are_unique():
    assert len(all_exercises()) == len(EXERCISES)


def test_the_stub_is_not_attempted(exercise):
    stub = defined(stub_source(exercise), exercise.name)
    assert try_answer(exercise, stub).status == "not_attempted"


def test_cases_follow_the_signature(exercise):
    assert exercise.hints
    parameters = list(inspect.signature(exercise.driver or reference(exercise)).parameters)
    parameters = parameters[1:] if exercise.driver else parameters
    for case in [*exercise.cases(), *hidden_cases(exercise, 0)]:
        assert list(case.inputs) == parameters[: len(case.inputs)]
        # The grader sends inputs to another process.
        assert pickle.loads(pickle.dumps(case.inputs)).keys() == case.inputs.keys()


def test_right_answers_pass_the_visible_checks(exercise):
    as_shown = defined(solution_source(exercise), exercise.name)
    assert registry.RIGHT[exercise.name], "register a differently written right answer"
    for answer in [as_shown, *registry.RIGHT[exercise.name]]:
        verdict = try_answer(exercise, answer)
        assert verdict.status == "passed", f"{answer.__name__}: {verdict.message}"


@pytest.mark.slow
def test_right_answers_pass_the_hidden_checks_on_many_seeds(exercise, many_seeds):
    for seed in range(max(2, many_seeds // 8) if exercise.slow else many_seeds):
        cases = hidden_cases(exercise, seed)
        for answer in [reference(exercise), *registry.RIGHT[exercise.name]]:
            verdict = try_cases(exercise, answer, cases)
            assert verdict.status == "passed", f"{answer.__name__}, {seed=}: {verdict.message}"


def test_each_known_mistake_is_caught_and_named(exercise):
    known = {mistake.name for mistake in exercise.mistakes}
    assert len(known) >= (1 if exercise.name in registry.LIBRARY_CALLS else 3)
    shown = {name for _, name in registry.WRONG[exercise.name]} - {None}
    assert known <= shown <= known | {slip.name for slip in FORM_SLIPS}
    for answer, name in registry.WRONG[exercise.name]:
        verdict = try_answer(exercise, answer)
        assert verdict.status in ("failed", "error"), answer.__name__
        assert verdict.mistake == name, f"{answer.__name__}: {verdict.message}"


def test_the_criteria_add_up_and_each_has_its_cases(exercise):
    if exercise.standing:
        return
    names = [criterion.name for criterion in exercise.criteria]
    assert names[0] == IDEA and {EDGES, FORM} < set(names)
    assert sum(criterion.weight for criterion in exercise.criteria) == pytest.approx(1)
    assert {case.criterion for case in hidden_cases(exercise, 0)} >= set(names) - {FORM}


@pytest.mark.slow
def test_a_wrong_answer_earns_the_same_under_every_seed(exercise, many_seeds):
    seeds = range(max(2, many_seeds // (12 if exercise.slow else 4)))
    drawn = [hidden_cases(exercise, seed) for seed in seeds]
    if exercise.standing:
        for answer, _ in registry.WRONG[exercise.name]:
            assert try_cases(exercise, answer, drawn[0]).status != "passed", answer.__name__
        return
    costs = {mistake.name: mistake.cost for mistake in exercise.mistakes}
    expected = [
        (answer, name, None if costs.get(name) is None else 1 - costs[name])
        for answer, name in registry.WRONG[exercise.name]
    ]
    expected += [(answer, None, share) for answer, share in registry.EARNS[exercise.name]]
    assert registry.EARNS[exercise.name], "register a subtly wrong answer, and a slip of form"
    for answer, name, share in expected:
        where = f"{name or answer.__name__}, line {answer.__code__.co_firstlineno}"
        credits = [credit_for(exercise, answer, cases) for cases in drawn]
        shares = {credit.share for credit in credits}
        assert len(shares) == 1 and max(shares) < 1, f"{where}: {shares}"
        assert share is None or min(shares) == pytest.approx(share, abs=1e-3), where
        for credit in credits:
            by_hidden = any(finding.failures for finding in credit.findings)
            assert by_hidden or (credit.mistake and credit.mistake.mends), f"{where}: only visible"


def zeros_like(value):
    if isinstance(value, tuple):
        return tuple(map(zeros_like, value))
    if isinstance(value, set):
        return set()
    return np.zeros_like(value) if isinstance(value, np.ndarray | list | float | int) else value


@pytest.mark.slow
def test_an_answer_without_the_idea_earns_nothing_and_is_blamed_for_no_mistake(exercise):
    if exercise.standing:
        return
    solution = reference(exercise)
    first = outcome(exercise, solution, next(iter(exercise.cases())).inputs.values())

    def zeros(*inputs):
        result = solution(*inputs)
        return zeros_like(result) if isinstance(result, tuple | np.ndarray | float | int) else []

    for answer in [zeros, lambda *_: None, *([] if exercise.driver else [lambda *_: first])]:
        credit = credit_for(exercise, answer, hidden_cases(exercise, 0))
        assert (credit.share, credit.mistake) == (0, None), answer.__name__


@pytest.mark.slow
def test_results_memorised_under_one_seed_fail_under_another(exercise):
    cases = hidden_cases(exercise, 0)
    memorised = [outcome(exercise, reference(exercise), case.inputs.values()) for case in cases]
    others = zip(hidden_cases(exercise, 1), memorised, strict=False)
    assert any(judge_case(exercise, case, result) for case, result in others)


def test_the_ready_made_version_earns_nothing(exercise):
    assert bool(exercise.off_limits) == bool(registry.READY_MADE[exercise.name])
    borrowed = reference(exercise)
    for answer in [*registry.READY_MADE[exercise.name], lambda *inputs: borrowed(*inputs)]:
        verdict = try_answer(exercise, answer)
        assert verdict.status == "failed" and "earns nothing" in verdict.message, answer.__name__
