"""A straight line by stochastic gradient descent.

The order of the rows and the loss's factor 1/2 are the learner's to choose. So a short run lists
every point that some choice reaches, and a long run must end near the least-squares line. A third
kind of run, on rows at x = 1 and x = -1, shows how often each of the two groups was visited.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from course_utils.checking import (
    IDEA,
    Case,
    Exercise,
    Mistake,
    as_array,
    as_number,
    as_parts,
    close,
    criteria,
    require,
)

LONG_RUN_TOLERANCE = 0.15
SIX_POINTS = [(0.2, 0.52), (0.5, 1.36), (0.9, 1.00), (1.3, 1.69), (1.5, 2.58), (2.8, 2.34)]


def sgd_case(
    about: str,
    data: Any,
    start: Any,
    n_steps: int,
    alpha: float,
    expected: Any = None,
    criterion: str = IDEA,
    **facts: Any,
) -> Case:
    """A short run, with the points that are `reachable`, or a long one, with its `expected` end.

    A long run that `counts_visits` is judged by those, and not by its end.
    """
    return Case(
        about,
        data=np.array(data, dtype=float),
        theta_0_init=float(start[0]),
        theta_1_init=float(start[1]),
        n_steps=n_steps,
        alpha=alpha,
        expected=facts["reachable"][0] if expected is None else expected,
        facts=facts,
        criterion=criterion,
    )


def sgd_cases() -> Iterator[Case]:
    yield sgd_case(
        "one step on one row, whose error is 5",
        [(2, 8)], (1, 1), 1, 0.1,
        reachable=[(1.5, 2), (2, 3)],
        uphill=[(0.5, 0), (0, -1)],
        no_x=[(1.5, 1.5), (2, 2)],
        one_by_one=[(1.5, 1.9), (2, 2.6), (1.3, 2), (1.2, 3)],
        miscounted=[(1.75, 2.5), (1, 1)],
        start_ignored=[(0.8, 1.6), (1.6, 3.2)],
    )  # fmt: skip
    yield sgd_case(
        "one step, on either of two rows",
        [(1, 4), (-2, 1)], (0, 1), 1, 0.1,
        reachable=[(0.3, 1.3), (0.3, 0.4), (0.6, 1.6), (0.6, -0.2)],
        full_batch=[(0.3, 0.85), (0.6, 0.7), (1.2, 0.4)],
        passes=[(0.63, 0.64), (0.63, 0.73), (1.32, 0.16), (1.32, 0.52), (0, 1)],
        divided=[(0.15, 1.15), (0.15, 0.7)],
    )  # fmt: skip
    yield sgd_case(
        "one step, on any of four equal rows",
        [(2, 8)] * 4, (1, 1), 1, 0.1,
        reachable=[(1.5, 2), (2, 3)],
        divided=[(1.125, 1.25), (1.25, 1.5)],
    )  # fmt: skip
    yield sgd_case(
        "three steps on one row",
        [(3, 2)], (1, 2), 3, 0.025,
        reachable=[(0.7109375, 1.1328125), (0.5625, 0.6875)],
        single_pass=[(0.875, 1.625), (0.75, 1.25)],
    )  # fmt: skip
    yield sgd_case("no steps", SIX_POINTS, (2, -1), 0, 0.1, reachable=[(2, -1)])
    yield sgd_case("a long run", SIX_POINTS, (-1, 2), 12_000, 0.003, expected=(0.7567, 0.6875))


def _start(case: Case) -> np.ndarray:
    return np.array([case["theta_0_init"], case["theta_1_init"]])


def _among(case: Case, result: Any, points: Any) -> bool:
    """Whether the result is one of the points, to within a small share of the way there."""
    theta, points = as_array(result, (2,)), np.array(points, float)
    slack = 3e-4 * abs(points - _start(case)).max(axis=1) + 2e-6 * abs(points).max(axis=1)
    return bool((abs(points - theta).max(axis=1) <= slack).any())


def _judge_visits(case: Case, theta: list[float]) -> None:
    """A step at x = 1 shrinks the error there by a fixed factor, and leaves that at x = -1 alone.

    The same holds the other way round. So the logarithms of the two errors count the visits.
    """
    x, y = case["data"].T
    left = (y - theta[0] - theta[1] * x) / (y - case["theta_0_init"] - case["theta_1_init"] * x)
    visits = -np.log([left[x == 1][0], left[x == -1][0]])
    share, n_steps = np.mean(x == 1), case["n_steps"]
    require(
        abs(visits[0] / visits.sum() - share) < 6 * np.sqrt(share * (1 - share) / n_steps),
        "Some rows are visited more often than others.",
    )


def judge_sgd(case: Case, result: Any) -> None:
    theta = [as_number(part, "Each parameter") for part in as_parts(result, "theta_0", "theta_1")]
    if "reachable" in case.facts:
        require(
            _among(case, theta, case.facts["reachable"]),
            "These steps do not lead here, with or without the loss's factor 1/2.",
        )
    elif "counts_visits" in case.facts:
        _judge_visits(case, theta)
    else:
        require(
            close(theta, case.expected, rtol=0, atol=LONG_RUN_TOLERANCE),
            f"So many small steps should end within {LONG_RUN_TOLERANCE} of the best line. "
            "Does every row get its turn?",
        )


def _lands(slip: str, advice: str, cost: float | None = None) -> Mistake:
    return Mistake(
        slip, advice, lambda case, result: _among(case, result, case.facts[slip]), cost=cost
    )


def _before_rounding(case: Case, result: Any) -> list[Any]:
    points = np.array(case.facts["reachable"])
    return [
        point
        for decimals in range(2, 7)
        for point in points[(abs(points.round(decimals) - result) < 1e-12).all(axis=1)]
    ]


def _fits_one_row(case: Case, result: Any) -> bool:
    x, y = case["data"].T
    return "reachable" not in case.facts and abs(y - result[0] - result[1] * x).min() < 1e-4


PERFORM_SGD = Exercise(
    name="perform_sgd",
    title="Stochastic gradient descent",
    points=3,
    hints=[
        "Loop `n_steps` times. `step % len(data)` takes the rows in turn, and starts again "
        "after the last.",
        "Work out the row's error, y minus the prediction, once, and use it for both parameters.",
        "A positive error means that the line is too low there, so the intercept should rise. "
        "The slope's move is the intercept's, times x.",
    ],
    cases=sgd_cases,
    judge=judge_sgd,
    criteria=criteria(
        idea="Steps down the gradient of one row's squared error, row after row, to the best line.",
        steps="Takes exactly n_steps plain steps, all at the rate alpha, and returns the last.",
        shares="Visits every row equally often, or draws every row with the same chance.",
        edges="Steps in full whatever the row: with an error of 0, a tiny one or a huge one.",
        form="Returns (theta_0, theta_1), unrounded.",
    ),
    mistakes=[
        _lands("uphill", "this step goes uphill. Check the sign of the error, and of the move."),
        _lands("no_x", "both parameters moved alike, but the slope's gradient has a factor x."),
        _lands(
            "one_by_one",
            "the error was worked out again after one parameter had moved. Use one error for both.",
            cost=0.25,
        ),
        Mistake(
            "swapped",
            "the slope comes first here: return (theta_0, theta_1).",
            mends=lambda case, result: [result[::-1]],
        ),
        _lands("start_ignored", "this starts from (0, 0), not from the given parameters.", 0.5),
        _lands(
            "miscounted", "take exactly n_steps steps, of one row each: no more, no fewer.", 0.5
        ),
        _lands("full_batch", "this step uses all the rows. A stochastic step uses one."),
        _lands(
            "passes", "this makes whole passes over the data, but n_steps counts single rows.", 0.5
        ),
        _lands("divided", "the step was divided by the number of rows, but it uses only one.", 0.5),
        _lands("single_pass", "this stops at the last row: start again, until n_steps.", 0.5),
        Mistake(
            "one_row",
            "this line passes exactly through one row: every step seems to use the same one.",
            _fits_one_row,
        ),
        Mistake(
            "runs_out",
            "n_steps may exceed the number of rows: start again after the last one.",
            lambda case, result: (
                case["n_steps"] > len(case["data"]) and result.kind == "IndexError"
            ),
            cost=0.5,
        ),
        Mistake(
            "rounded",
            "the parameters are right, but rounded: return them as they are.",
            mends=_before_rounding,
        ),
    ],
    off_limits=[
        "sklearn.linear_model",
        ".polyfit",
        "numpy.polyfit",
        "numpy.linalg.lstsq",
        "scipy.linalg.lstsq",
        "scipy.stats.linregress",
    ],
)
