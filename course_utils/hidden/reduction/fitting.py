"""A straight line by SGD.

Rows at x = 1 and x = -1 are used often, since a step on one leaves the error of the other as it is.
What such a run shows then holds for any order of the rows.
"""

from collections.abc import Iterator
from itertools import permutations, product
from typing import Any

import numpy as np

from course_utils.checking import EDGES, IDEA, Case
from course_utils.exercises.reduction.fitting import sgd_case
from course_utils.solutions import reduction as solutions

# Without its factor 1/2, a loss has twice the gradient.
LOSS_SCALES = (1, 2)


def _ends(orders: Any, start: Any, alpha: float) -> list[tuple[float, float]]:
    """Where each sequence of rows leads, with either loss."""
    return [
        solutions.perform_sgd(np.array(rows), start[0], start[1], len(rows), scale * alpha)
        for rows in orders
        for scale in LOSS_SCALES
    ]


def _reachable(data: Any, start: Any, n_steps: int, alpha: float) -> list[tuple[float, float]]:
    return _ends(product(np.unique(data, axis=0), repeat=n_steps), start, alpha)


def _short_run(about: str, criterion: str, *run: Any, **slips: Any) -> Case:
    return sgd_case(about, *run, criterion=criterion, reachable=_reachable(*run), **slips)  # type: ignore[misc]


def _rows(start: Any, x: Any, errors: Any) -> np.ndarray:
    """Rows on which the starting line has these errors."""
    return np.c_[x, start[0] + start[1] * np.asarray(x) + errors]


def _one_by_one(start: Any, x: float, y: float, rate: float) -> list[np.ndarray]:
    """After a step that works out the error anew for the second parameter, whichever that is."""
    move = rate * (y - start[0] - start[1] * x) * np.array([1, x])
    return [start + move * [1, 1 - rate], start + move * [1 - rate * x**2, 1]]


def _one_step(rng: np.random.Generator, sign: int) -> Case:
    """The errors and gradients are below 1, so that an answer that clips them is not shown yet."""
    start, alpha = rng.uniform(0.3, 0.6, 2), rng.uniform(0.12, 0.18)
    x = rng.permutation([0.4, 0.6, 0.8]) + rng.uniform(0, 0.1, 3)
    data = _rows(start, x, sign * rng.uniform(0.3, 0.45, 3))
    return _short_run(
        "one step", IDEA, data, start, 1, alpha,
        one_by_one=[
            end
            for (x, y), scale in product(data, LOSS_SCALES)
            for end in _one_by_one(start, x, y, scale * alpha)
        ],
        start_ignored=_reachable(data, (0, 0), 1, alpha),
        miscounted=[start, *_reachable(data, start, 2, alpha)],
        passes=_ends(permutations(data), start, alpha),
        divided=_reachable(data, start, 1, alpha / len(data)),
    )  # fmt: skip


def _long_run(about: str, criterion: str, data: np.ndarray, start: Any, **slips: Any) -> Case:
    best = np.polyfit(data[:, 0], data[:, 1], 1)[::-1]
    return sgd_case(about, data, start, 1200, 0.03, best, criterion, **slips)


def _idea_cases(rng: np.random.Generator) -> Iterator[Case]:
    yield from (_one_step(rng, sign) for sign in (1, -1))
    start, x = rng.uniform(0.3, 0.6, 2), np.array([-1, 1, 1, -1])
    data = _rows(start, x, rng.uniform(0.4, 0.6) - rng.uniform(1.5, 2) * x)
    single_pass = _reachable(data, start, len(data), 0.03)
    yield _long_run("a long run", IDEA, data, start, single_pass=single_pass)


def _step_cases(rng: np.random.Generator) -> Iterator[Case]:
    start = rng.uniform(0.1, 0.3, 2)
    data = _rows(start, rng.uniform(0.3, 0.9, 4), rng.uniform(0.3, 0.45, 4) * [1, -1, 1, -1])
    for about, rows, n_steps, alpha in [
        ("no steps", data, 0, 0.1),
        ("fewer steps than rows", data, 2, 0.1),
        ("more steps than rows", data[:3], 4, 0.1),
        ("several passes and a part of one", data[[0, 0, 0]], 11, 0.03),
        ("very many steps", data[[0, 0]], 10_500, 3e-5),
    ]:
        yield _short_run(about, "steps", rows, start, n_steps, alpha)
    # From the best line every step is for the worse, so the last point is not the best one.
    around = _rows(start, [0.5, 0.5], [0.4, -0.4])
    yield _short_run("steps that make the fit worse", "steps", around, start, 3, 0.1)


def _share_cases(rng: np.random.Generator) -> Iterator[Case]:
    for about, n_rows, n_steps, watched in [
        ("the first row's share", 5, 3000, np.s_[:1]),
        ("the last row's share", 5, 3000, np.s_[-1:]),
        ("the shares of every other row", 6, 1200, np.s_[::2]),
        ("the shares of the last of many rows", 300, 600, np.s_[-40:]),
    ]:
        x = -np.ones(n_rows)
        x[watched] = 1
        # The errors differ, so that an answer that favours the larger one is shown.
        y = np.where(x == 1, rng.uniform(0.2, 0.25), rng.uniform(0.4, 0.45))
        data, alpha = np.c_[x, y], 0.5 / n_steps
        end = solutions.perform_sgd(data, 0, 0, n_steps, alpha)
        yield sgd_case(about, data, (0, 0), n_steps, alpha, end, "shares", counts_visits=True)


def _edge_cases(rng: np.random.Generator) -> Iterator[Case]:
    u, v = rng.uniform(1, 2, 2)
    for about, data, start, alpha in [
        ("a single row", [(u, 3 * v)], (-u, 0.5), 0.05),
        ("a row at x = 0", [(0, 3 * v)] * 2, (u, v), 0.1),
        ("a row at y = 0", [(u, 0)] * 2, (u, v), 0.05),
        ("a start with a 0 in it", [(u, v)] * 2, (0, -v), 0.05),
        ("negative values", [(-u, -9 * v)] * 2, (-v, -u), 0.05),
        ("a huge error", [(u, 2e7 * v)] * 2, (0, 0), 0.01),
        ("a huge negative error", [(u, -2e7 * v)] * 2, (0, 0), 0.01),
        ("a tiny error", [(u, 1e-13 * v)] * 2, (0, 0), 0.05),
        ("a large x, and a tiny rate", [(5e3 * u, v)] * 2, (0, 0), 1e-9),
        ("a rate so large that the steps overshoot", [(u, v)] * 2, (-u, 0), 1.5),
        ("two rows with one x", [(u, 2 * v), (u, 5 * v)], (v, 0), 0.05),
    ]:
        yield _short_run(about, EDGES, data, start, 3, alpha)
    # The rows at x = -1 keep an error of exactly 0, while the others have far to go.
    rows = np.array([(-1, 0), (1, 3 * u), (-1, 0), (1, 3 * u), (-1, 0)])
    yield _long_run("rows whose error is 0 from the start", EDGES, rows, (0, 0))


def perform_sgd(rng: np.random.Generator) -> Iterator[Case]:
    for cases in (_idea_cases, _step_cases, _share_cases, _edge_cases):
        yield from cases(rng)
