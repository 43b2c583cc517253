"""The pair that a map stretches most."""

from collections.abc import Iterator

import numpy as np
from scipy.spatial.distance import pdist

from course_utils.checking import EDGES, IDEA, Case
from course_utils.exercises.reduction.stretching import FLOOR
from course_utils.hidden import REFERENCE
from course_utils.hidden.awkward import Reals, Size, Trait, drawn


def _case(about: str, criterion: str, before: np.ndarray, after: np.ndarray) -> Case:
    return Case(
        about, orig_data=before, reduced_data=after, expected=REFERENCE, criterion=criterion
    )


def _decisive(rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Rows well apart, with one clear winner that no likely slip picks."""
    while True:
        rows, points = rng.normal(size=(14, 4)), 3 * rng.normal(size=(14, 3))
        before, after = pdist(rows), pdist(points)
        stretch = after / before
        slips = [
            after,
            -before,
            after - before,
            abs(np.log(stretch)),
            after**2 / before,
            after / before**2,
            pdist(points, "cityblock") / pdist(rows, "cityblock"),
            pdist(points[:, :2]) / before,
            after / pdist(rows[:, :3]),
        ]
        i, j = np.transpose(np.triu_indices(len(rows), 1))[stretch.argmax()]
        # A slip of the loops' bounds, or of the floor, is for other cases to show.
        is_plain = i > 0 and i + 1 < j < len(rows) - 1 and before.min() > 0.2
        is_clear = stretch.max() > 1.03 * np.sort(stretch)[-2] and stretch.max() < 10
        if is_plain and is_clear and all(slip.argmax() != stretch.argmax() for slip in slips):
            return rows, points


def _pairs(rng: np.random.Generator, *gaps: tuple[float, float]) -> tuple[np.ndarray, np.ndarray]:
    """Pairs of rows with these distances before and after, far from the other pairs.

    The closest pair lies at the origin, where single precision can still tell its rows apart.
    """
    before, after = np.transpose(gaps)
    places = 10.0 * (1 + rng.permutation(len(gaps))) * max(1, after.max())
    places[before.argmin()] = 0
    rows, points = np.zeros((2 * len(gaps), 3)), np.zeros((2 * len(gaps), 2))
    rows[:, 0] = points[:, 0] = places.repeat(2)
    rows[1::2, 1:], points[1::2, 1] = np.outer(before, [0.6, -0.8]), after
    return rows, points


def _floor_cases(rng: np.random.Generator) -> Iterator[Case]:
    for about, gap in {
        "equal rows": 0,
        "rows closer than the floor": 0.4 * FLOOR,
        "rows as close as the floor": FLOOR,
        "rows just beyond the floor": 1.2 * FLOOR,
    }.items():
        # Against a rival of 2% less and one of 2% more, only the right divisor wins both.
        for margin in (0.98, 1.02):
            stretch = rng.uniform(2, 4)
            gaps = (gap, stretch * max(gap, FLOOR)), (1, margin * stretch)
            yield _case(about, "floor", *_pairs(rng, *gaps))
    yield _case("equal rows that stay equal", "floor", *_pairs(rng, (1, 2), (0, 0), (1, 3)))
    yield _case("equal rows that part", "floor", *_pairs(rng, (0, 0.2), (0, 0.3), (0, 0.1)))
    # For some of these, |u|² - 2 u·v + |v|² rounds to below 0.
    rows = rng.uniform(0.1, 0.8, (30, 3)).repeat(2, axis=0) + 1e-10 * rng.normal(size=(60, 3))
    yield _case("rows that are all but equal", "floor", rows, rng.normal(size=(60, 2)))


def find_poorest_reduction(rng: np.random.Generator) -> Iterator[Case]:
    for _ in range(2):
        yield _case("ordinary inputs", IDEA, *_decisive(rng))
    yield from _floor_cases(rng)
    sizes = {"n": Size(12, least=2), "d": Size(4, wide=40), "k": Size(2)}
    arguments = {"orig_data": Reals("n", "d"), "reduced_data": Reals("n", "k")}
    # Equal rows and tiny distances are the floor's to judge.
    at_the_floor = [Trait.TIES, Trait.NEAR_TIES, Trait.REPEATS, Trait.TINY]
    yield from drawn(rng, sizes, arguments, without=at_the_floor, n_plain=0)
    planted: dict[str, list[tuple[float, float]]] = {
        "the pair is the first two rows": [(1, 3), (1, 2), (2, 5)],
        "the pair is the last two rows": [(1, 2), (2, 5), (1, 3)],
        "ties": [(1, 2), (1, 3), (2, 6), (1, 3)],
        "ratios that are nearly equal": [(1, 2), (1, 2.0004), (1, 2)],
        "huge ratios": [(0.01, 2e4), (0.01, 3e4), (0.01, 1e4)],
        "rows that the map joins": [(1, 0), (1, 2), (2, 0)],
    }
    for about, gaps in planted.items():
        yield _case(about, EDGES, *_pairs(rng, *gaps))
    rows, points = _decisive(rng)
    yield _case("every pair is squeezed", EDGES, rows, 1e-5 * points)
    yield _case("a map that is one point", EDGES, rows, np.ones_like(points))
    many = rng.normal(size=(280, 6))
    many[-1] = many[0] + 0.02
    points = many[:, :2].copy()
    points[-1] += 1
    yield _case("many rows, and the pair is the first and the last", EDGES, many, points)
