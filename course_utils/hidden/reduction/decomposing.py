"""PCA and the SVD."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from course_utils.checking import EDGES, IDEA, Case
from course_utils.hidden import REFERENCE
from course_utils.hidden.awkward import Computed, Draw, HowMany, Reals, Size, drawn
from course_utils.solutions import reduction as solutions


def _with_singular_values(rng: np.random.Generator, m: int, n: int, values: Any) -> np.ndarray:
    """A matrix whose columns have mean 0."""
    p = np.linalg.qr(np.c_[np.ones(m), rng.normal(size=(m, len(values)))])[0][:, 1:]
    q = np.linalg.qr(rng.normal(size=(n, len(values))))[0]
    return p * values @ q.T


def _with_clear_axes(draw: Draw) -> np.ndarray:
    """Rows whose first variances are well apart, which leaves each component free only in sign."""
    while True:
        r = Reals("n", "d")(draw)
        spreads = np.linalg.svd(r - r.mean(axis=0), compute_uv=False)[:3]
        if (spreads[1:] < 0.95 * spreads[:-1]).all():
            return r


def reduce_pca(rng: np.random.Generator) -> Iterator[Case]:
    def planted(m: int, n: int, *values: float) -> np.ndarray:
        return _with_singular_values(rng, m, n, values) + rng.normal(0, 3, n)

    sizes = {"n": Size(20, least=3, wide=6), "d": Size(5, least=2, wide=25)}
    for case in drawn(rng, sizes, {"r": Computed(_with_clear_axes, Reals.traits)}):
        if case.criterion == IDEA:
            r = case.inputs["r"] = case["r"] + rng.uniform(2, 4, case["r"].shape[1])
            case.facts = [solutions.reduce_pca(r / r.std(axis=0))]
        yield case
    for about, r in {
        "two columns": planted(20, 2, 30, 14),
        "a square matrix": planted(6, 6, 30, 14, 5),
        "rows on one line": planted(10, 4, 20),
        "a faint second component": planted(10, 4, 100, 1),
        "variances that are nearly equal": planted(30, 6, 10, 9.8, 9.6),
        "a constant column": np.insert(planted(12, 3, 9, 4, 2), 1, 7, axis=1),
        "an outlier": np.r_[planted(40, 4, 9, 4, 2), 30 * np.eye(4)[:1]],
        "many rows": planted(1500, 12, 300, 110, *np.linspace(100, 90, 10)),
        "many columns": planted(10, 300, 30, 14, 5),
    }.items():
        yield Case(about, r=r, expected=REFERENCE, criterion=EDGES)


def perform_svd(rng: np.random.Generator) -> Iterator[Case]:
    def case(about: str, r: np.ndarray, **k: int | None) -> Case:
        return Case(about, r=r, **k, expected=REFERENCE, criterion=EDGES)

    sizes = {"m": Size(16), "n": Size(9)}
    yield from drawn(rng, sizes, {"r": Reals("m", "n"), "k": HowMany("n")}, n_defaults=1)
    wide, square = rng.normal(size=(5, 12)), rng.normal(size=(6, 6))
    yield case("a wide matrix", wide, k=2)
    yield case("a wide matrix, with k at its largest", wide, k=5)
    yield case("a wide matrix, whole", wide, k=None)
    yield case("a square matrix, with k at its largest", square, k=6)
    yield case("a symmetric matrix", square + square.T - 2 * np.eye(6), k=3)
    yield case("a matrix of integers", rng.integers(6, size=(9, 4)), k=3)
    yield case("a single row", wide[:1])
    yield case("a single column", wide[:, :1], k=1)
    yield case("a matrix of zeros", np.zeros((4, 3)), k=2)
    yield case("an empty row and column", np.pad(square, ((1, 0), (0, 1))), k=7)
    yield case("values that are all but 0", 1e-9 * square, k=4)
    yield case("a few of many similar singular values", rng.normal(size=(100, 80)), k=3)
    yield case("many singular values, all kept", rng.normal(size=(120, 110)))
    for about, values, k in [
        ("tied singular values", [7, 3, 3, 1], 2),
        ("singular values that are nearly equal", [5, 4.98, 4.96, 1], 2),
        ("a rank below k", [7, 3], 5),
    ]:
        yield case(about, _with_singular_values(rng, 8, 6, values), k=k)
    yield case("a tiny singular value", _with_singular_values(rng, 8, 3, [100, 3, 0.05]))
