"""Matrix factorisation of the known ratings, by SGD."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from course_utils.checking import (
    Case,
    Exercise,
    Mistake,
    as_array,
    as_parts,
    close,
    criteria,
    require,
)


def _planted_case(about: str, rng: np.random.Generator) -> Case:
    """Ratings made of biases and two tastes, of which some are held out."""
    n_users, n_items = 30, 24
    tastes = rng.choice([-0.8, 0.8], (n_users, 2)) @ rng.choice([-0.8, 0.8], (2, n_items))
    truth = (3 + rng.normal(0, 0.3, (n_users, 1)) + rng.normal(0, 0.3, n_items) + tastes).round(2)
    known = rng.random(truth.shape) < 0.7
    users, items = np.nonzero(known)
    return Case(
        about,
        users=users,
        items=items,
        ratings=truth[known],
        p_init=rng.normal(0, 0.1, (n_users, 3)),
        q_init=rng.normal(0, 0.1, (n_items, 3)),
        n_epochs=30,
        alpha=0.03,
        penalty=0.02,
        facts={"truth": truth, "held_out": ~known, "baseline": np.sqrt(np.mean(tastes**2))},
    )


def factorising_cases() -> Iterator[Case]:
    """The short runs have ratings that share no user and no item, so order cannot matter."""

    def case(about: str, n_epochs: int, *reachable: tuple[list[Any], ...]) -> Case:
        return Case(
            about,
            users=np.array([0, 1]),
            items=np.array([1, 0]),
            ratings=np.array([5.0, 2]),
            p_init=np.array([[1.0, 0], [0.5, -1]]),
            q_init=np.array([[1.0, 1], [0.5, 2]]),
            n_epochs=n_epochs,
            alpha=0.1,
            penalty=0.5,
            expected=reachable[0],
            facts={"reachable": reachable},
        )

    yield case(
        "one pass over two ratings, whose errors are 1 and -1",
        1,
        ([0.1, -0.1], [-0.1, 0.1], [[1, 0.2], [0.375, -1.05]], [[0.9, 1.05], [0.575, 1.9]]),
        ([0.2, -0.2], [-0.2, 0.2], [[1, 0.4], [0.25, -1.1]], [[0.8, 1.1], [0.65, 1.8]]),
    )
    yield case(
        "two passes, so that the biases count in the error and in the regularisation",
        2,
        (
            [0.1295, -0.1485],
            [-0.1485, 0.1295],
            [[0.969838, 0.25555], [0.3081, -1.053675]],
            [[0.834938, 1.053675], [0.58075, 1.8119]],
        ),
        (
            [0.126, -0.198],
            [-0.198, 0.126],
            [[0.8649, 0.2628], [0.2106, -1.0098]],
            [[0.7155, 1.0098], [0.531, 1.5984]],
        ),
    )
    reachable = [
        ([0, -0.1, 0], [0, -0.1, 0, 0], [[1], [1.95], [3]], [[4], [0.3], [6], [7]]),
        ([0, -0.2, 0], [0, -0.2, 0, 0], [[1], [1.9], [3]], [[4], [0.1], [6], [7]]),
    ]
    yield Case(
        "users and items without a rating stay as they were",
        users=np.array([1]),
        items=np.array([1]),
        ratings=np.array([4.0]),
        p_init=np.array([[1.0], [2], [3]]),
        q_init=np.array([[4.0], [0.5], [6], [7]]),
        n_epochs=1,
        alpha=0.1,
        penalty=0.0,
        expected=reachable[0],
        facts={"reachable": reachable},
    )
    yield _planted_case("ratings with two planted tastes", np.random.default_rng(0))


PARTS = ("user_bias", "item_bias", "p", "q")


def _right_parts(result: Any, runs: Any) -> set[str]:
    """The parts that agree with whichever of the runs the result is most like."""
    agreements = []
    for part, candidates in zip(result, zip(*runs, strict=True), strict=True):
        near = np.isclose(part, candidates, 1e-4, 1e-5 * max(1, np.abs(candidates).max()))
        agreements.append(near.reshape(len(runs), -1).all(axis=1))
    best = np.sum(agreements, axis=0).argmax()
    return {name for name, agrees in zip(PARTS, agreements, strict=True) if agrees[best]}


def judge_factors(case: Case, result: Any) -> None:
    p_shape, q_shape = case["p_init"].shape, case["q_init"].shape
    shapes = (p_shape[:1], q_shape[:1], p_shape, q_shape)
    parts = list(map(as_array, as_parts(result, *PARTS), shapes, PARTS))
    if "reachable" in case.facts:
        right = _right_parts(parts, case.facts["reachable"])
        wrong = ", ".join(name for name in PARTS if name not in right)
        require(not wrong, f"Wrong, with or without the loss's factor 1/2: {wrong}.")
        return
    user_bias, item_bias, p, q = parts
    predicted = case["ratings"].mean() + user_bias[:, None] + item_bias + p @ q.T
    rmse = np.sqrt(np.mean((predicted - case.facts["truth"])[case.facts["held_out"]] ** 2))
    require(
        rmse < case.facts["baseline"] / 2,
        f"The RMSE on held-out ratings is {rmse:.2f}. It should be under half of the "
        f"{case.facts['baseline']:.2f} that biases alone would leave.",
    )


def _first_bias_is(case: Case, result: Any, error: float) -> bool | None:
    """Whether the first step, with either loss, took this for the first rating's error."""
    if case["n_epochs"] != 1 or len(case["users"]) != 2:
        return None
    return bool(np.isclose(result[0][0], case["alpha"] * error * np.array([1, 2])).any())


def _penalty_is_off_by(case: Case, result: Any, times: float) -> bool | None:
    """Whether p is right but for `times` the pull of regularisation."""
    if case["n_epochs"] != 1:
        return None
    pull = times * case["alpha"] * case["penalty"] * case["p_init"]
    runs = enumerate(case.facts["reachable"], start=1)
    return pull.any() and any(close(result[2], run[2] + scale * pull) for scale, run in runs)


def _one_vector_is_a_little_off(case: Case, result: Any) -> bool | None:
    if case["n_epochs"] != 1:
        return None
    runs = case.facts["reachable"]
    return set(PARTS) - _right_parts(result, runs) in ({"p"}, {"q"}) and any(
        close(result[2], run[2], atol=0.1) and close(result[3], run[3], atol=0.1) for run in runs
    )


def _slip(
    name: str, advice: str, clue: Callable[[Case, Any], object], cost: float | None = None
) -> Mistake:
    """A slip known by its `clue` on a short visible run. A hidden one lists where slips lead."""

    def symptom(case: Case, result: Any) -> object:
        if "slips" in case.facts:
            return _right_parts(result, case.facts["slips"][name]) == set(PARTS)
        return clue(case, result) if "reachable" in case.facts else None

    return Mistake(name, advice, symptom, cost=cost)


FACTORISE_RATINGS = Exercise(
    name="factorise_ratings",
    title="Matrix factorisation by SGD",
    points=4,
    hints=[
        "This is `perform_sgd` with more parameters: an outer loop over the epochs, an inner "
        "one over the ratings, one error a rating.",
        "Each move is alpha times (error times the parameter's partner, minus `penalty` times the "
        "parameter). The partner of p[u] is q[i], and that of a bias is 1.",
        "`p[u]` is a view: it changes when p does. Copy it before the update if q's update needs "
        "its old value.",
    ],
    cases=factorising_cases,
    judge=judge_factors,
    criteria=criteria(
        idea="Moves a rating's two biases and two vectors at once, down the gradient of its error.",
        penalty="Pulls those four towards 0 by regularisation at each step, and nothing else.",
        passes="Makes n_epochs passes at one rate, each of which visits every rating once.",
        edges="Copes with ratings of any value, errors of 0, repeats, and rows with no rating.",
        form="Returns (user_bias, item_bias, p, q), in the docstring's shapes.",
    ),
    slow=True,
    mistakes=[
        Mistake(
            "biases_sized",
            "every row of p_init and q_init needs a bias, whether or not it has a rating.",
            lambda case, result: (
                len(result[0]) < len(case["p_init"]) or len(result[1]) < len(case["q_init"])
            ),
        ),
        _slip(
            "biases_stuck",
            "the biases are still 0. Are they updated, and do their arrays hold floats?",
            lambda case, result: not np.any(result[0]) and np.any(result[2]),
            cost=0.5,
        ),
        _slip(
            "with_replacement",
            "a rating was never visited. Each pass takes every rating once: shuffle, do not draw.",
            lambda case, result: 0 < np.count_nonzero(result[0]) < len(case["users"]),
            cost=0.5,
        ),
        _slip(
            "one_pass",
            "this is the state after one pass. Is the `return` inside the loop over epochs?",
            lambda case, result: (
                case["n_epochs"] == 2
                and any(close(result[0], [step, -step]) for step in (0.1, 0.2))
            ),
        ),
        _slip(
            "half_on_one_term",
            "the error's term has a factor 2 that the regularisation term lacks. Give it to both "
            "or neither.",
            lambda case, result: _penalty_is_off_by(case, result, times=0.5),
        ),
        _slip(
            "uphill",
            "these steps go uphill. Check the sign of the error, and of the move.",
            lambda case, result: _first_bias_is(case, result, error=-1),
        ),
        _slip(
            "no_mean",
            "the prediction lacks mu, the mean rating.",
            lambda case, result: _first_bias_is(case, result, error=4.5),
            cost=0.5,
        ),
        _slip(
            "no_penalty",
            "the vectors' moves lack the regularisation term, which pulls them towards 0.",
            lambda case, result: _penalty_is_off_by(case, result, times=1),
        ),
        _slip(
            "penalty_pushes",
            "the regularisation term pushes the vectors away from 0: check its sign.",
            lambda case, result: _penalty_is_off_by(case, result, times=2),
        ),
        _slip(
            "one_by_one",
            "one vector's move seems to use the other's new value. `p[u]` is a view that changes "
            "with p: copy it first, or work out both moves before you make either.",
            _one_vector_is_a_little_off,
            cost=0.25,
        ),
        _slip(
            "biases_unpenalised",
            "the biases' moves lack the regularisation term, which applies to them too.",
            lambda case, result: (
                case["n_epochs"] == 2
                and _right_parts(result, case.facts["reachable"]) == {"p", "q"}
            ),
        ),
    ],
    off_limits=["course_utils.reduction", "surprise", "cornac", "implicit"],
)
