"""A map of the rows by t-SNE."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from course_utils.checking import (
    Case,
    Exercise,
    Mistake,
    as_array,
    close,
    criteria,
    require,
)
from course_utils.exercises.reduction.mapping import RETURNED_MODEL

NO_TSNE = "no TSNE was fitted"
FEWER_COLUMNS = "TSNE saw fewer columns than r has"
CHANGED_ROWS = "TSNE saw a changed copy of r"
OTHER_ROWS = "TSNE saw other rows than r's"
OTHER_POINTS = "these are not the points that TSNE placed in the plane"
OTHER_START = "TSNE did not start from PCA's map"
OTHER_SEED = "TSNE's random_state was not the seed"


def _kept_in_span(columns: Any, values: np.ndarray) -> float:
    """The sum of squares of the centred `values` that the centred `columns` account for."""
    columns = np.asarray(columns, float)
    basis = np.linalg.qr(columns - columns.mean(axis=0))[0]
    return float(np.square(basis.T @ values).sum())


def _starts_from_pca(init: Any, r: np.ndarray) -> bool:
    if isinstance(init, str):
        return init == "pca"
    most = np.square(np.linalg.svd(r - r.mean(axis=0), compute_uv=False)[:2]).sum()
    return np.shape(init) == (len(r), 2) and _kept_in_span(init, r) >= 0.999 * most


def _remarks_on_fit(model: Any, seen: Any, r: np.ndarray, seed: int) -> Iterator[str]:
    from sklearn.metrics import pairwise_distances

    # t-SNE sees only distances, so a copy of r that keeps them is as good as r.
    distances = pairwise_distances(r)
    given = seen if model.metric == "precomputed" else pairwise_distances(seen)
    if not close(given, distances, 0, 1e-3 * distances.max()):
        is_alike = (
            given.shape == distances.shape
            and np.corrcoef(given.ravel(), distances.ravel())[0, 1] > 0.5
        )
        changed = CHANGED_ROWS if is_alike else OTHER_ROWS
        yield FEWER_COLUMNS if np.shape(seen)[1] < r.shape[1] else changed
    if not _starts_from_pca(model.init, r):
        yield OTHER_START
    state = model.random_state
    if isinstance(state, np.random.RandomState):
        state = state.get_state()[1][0]  # type: ignore[index]  # A fresh one holds its seed.
    if state != seed:
        yield OTHER_SEED


def _is_drawn_from(points: Any, placed: np.ndarray) -> bool:
    """Whether the points are TSNE's. Moving, turning or scaling a whole map does no harm."""
    spread = len(placed) * placed.var(axis=0, dtype=float).sum()
    return placed.shape == np.shape(points) and _kept_in_span(points, placed) >= 0.999 * spread


def run_tsne(answer: Callable[..., Any], r: np.ndarray, seed: int | None = None) -> Any:
    """The answer's map. As a map does not show how it was made, a fault comes as a remark."""
    from unittest.mock import patch

    from sklearn.manifold import TSNE
    from threadpoolctl import threadpool_limits

    remarks, placed = [NO_TSNE], []
    fit_transform = TSNE.fit_transform

    def watched(model: TSNE, X: Any, y: Any = None) -> np.ndarray:
        remarks[:] = _remarks_on_fit(model, X, r, seed or 0)
        placed.append(fit_transform(model, X, y))
        return placed[-1]

    # Threads only slow a problem this small, and badly so on a busy machine.
    with patch.object(TSNE, "fit_transform", watched), threadpool_limits(1):
        points = answer(r.copy()) if seed is None else answer(r.copy(), seed)
    if not hasattr(points, "__len__"):
        return points
    has_the_form = len(points) == len(r) and np.shape(points) == (len(r), 2)
    if placed and has_the_form and not _is_drawn_from(points, placed[-1]):
        remarks.append(OTHER_POINTS)
    return {"remarks": remarks, "points": points} if remarks else points


def tsne_cases() -> Iterator[Case]:
    groups = np.arange(48) % 4
    r = 10 * np.eye(4)[groups] + np.random.default_rng(0).normal(size=(48, 4)).round(1)
    yield Case("four groups, and the default seed", r=r)
    yield Case("repeated rows, and another seed", r=r[np.arange(48) % 40], seed=7)


def _remarks(case: Case, result: Any) -> list[str]:
    """Those that count: a case's facts are the remarks that it leaves for another to judge."""
    remarks = result.get("remarks", []) if isinstance(result, dict) else []
    return [remark for remark in remarks if remark not in (case.facts or ())]


def judge_tsne(case: Case, result: Any) -> None:
    remarks = _remarks(case, result)
    require(
        not remarks,
        f"Fit a TSNE on `r`, from PCA's map, with `seed`. Here {', and '.join(remarks)}.",
    )
    as_array(result.get("points") if isinstance(result, dict) else result, (len(case["r"]), 2))


def _remarked(remark: str) -> Callable[[Case, Any], bool]:
    return lambda case, result: remark in _remarks(case, result)


REDUCE_TSNE = Exercise(
    name="reduce_tsne",
    title="A map by t-SNE",
    points=1,
    hints=[
        "The class is `sklearn.manifold.TSNE`, and it is used as `PCA` is.",
        "Look up its arguments `init` and `random_state`.",
    ],
    cases=tsne_cases,
    judge=judge_tsne,
    criteria=criteria(
        idea="Fits a TSNE on `r` itself, and returns its points in the order of the rows.",
        settings="Starts the search from PCA's map, and gives TSNE the seed, even if that is 0.",
        edges="Copes with repeated rows, as few as 31 of them, and few or many columns.",
        form="Returns an array of shape (n, 2).",
    ),
    driver=run_tsne,
    slow=True,
    mistakes=[
        RETURNED_MODEL,
        Mistake(
            "fitted_on_pca",
            'TSNE saw only a reduced copy. Give it `r` itself: init="pca" does the rest.',
            _remarked(FEWER_COLUMNS),
        ),
        Mistake(
            "preprocessed",
            "`r` was changed before TSNE saw it, which changes the distances: pass it as it is.",
            lambda case, result: _remarks(case, result) == [CHANGED_ROWS],
            cost=0.5,
        ),
        Mistake(
            "random_start",
            'this TSNE starts from other points than PCA\'s: pass init="pca".',
            _remarked(OTHER_START),
        ),
        Mistake(
            "seed_unused",
            "the seed does not reach TSNE: pass random_state=seed.",
            _remarked(OTHER_SEED),
        ),
    ],
)
