"""The pair that a map stretches most."""

from collections.abc import Iterator

import numpy as np

from course_utils.checking import EDGES, IDEA, Case
from course_utils.exercises.reduction.stretching import FLOOR
from course_utils.hidden import REFERENCE
from course_utils.hidden.awkward import Reals, Size, Trait, drawn


def _case(about: str, criterion: str, before: np.ndarray, after: np.ndarray) -> Case:
    return Case(
        about, orig_data=before, reduced_data=after, expected=REFERENCE, criterion=criterion
    )


#: From one row of a pair to the other, before and after. The first pair is stretched most.
_WINNER_AND_DECOYS = [
    ((0.5, 0.5, 0.5, 0.5), (0, 0, 3)),
    ((1, 0, 0, 0), (1.4, 1.4, 1.4)),  # The winner by absolute differences.
    ((0.5, 0.5, 0.5, 0.5), (2.6, 0, 0)),  # ... without the map's last column.
    ((0.1, 0.1, 0.1, 1), (0, 0, 2)),  # ... without the data's last column.
    ((0, 0.25, 0, 0), (0, 0.6, 0)),  # The closest pair.
    ((0, 3, 0, 0), (0, 7, 0)),  # The one that grows most.
    ((0, 0, 3, 0), (0, 0, 0.3)),  # The one that is squeezed most.
]


def _decisive(rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Pairs far from one another, with one clear winner that no likely slip picks."""
    n_pairs = len(_WINNER_AND_DECOYS)
    places = 20.0 * (rng.permutation(n_pairs) - n_pairs // 2)
    # A slip of the loops' bounds is for other cases to show: the winner lies inside, and apart.
    order = rng.permutation(np.arange(2, 2 * n_pairs))
    order = np.insert(order, [rng.integers(1, 6), rng.integers(6, 12)], [0, 1])

    def laid_out(gaps: np.ndarray) -> np.ndarray:
        rows = np.zeros((2 * n_pairs, gaps.shape[1]))
        rows[:, 0] = places.repeat(2)
        rows[1::2] += gaps * rng.uniform(0.98, 1.02, gaps.shape) * rng.choice([-1, 1], gaps.shape)
        return rows[order]

    before, after = map(np.array, zip(*_WINNER_AND_DECOYS, strict=True))
    return laid_out(before), laid_out(after)


def _pairs(rng: np.random.Generator, *gaps: tuple[float, float]) -> tuple[np.ndarray, np.ndarray]:
    """Pairs of rows with these distances before and after, far from the other pairs.

    The closest pair lies at the origin, where single precision can still tell its rows apart.
    """
    before, after = np.transpose(gaps)
    places = 10.0 * (1 + rng.permutation(len(gaps)))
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
    line = np.c_[np.r_[0:12, 100:112], np.zeros(24)]
    yield _case("only rows far apart are parted", EDGES, line, 1.0 * (line > 50))
    for about, first in [("the first and the last", 0), ("among the last", -3)]:
        many = rng.normal(size=(280, 6))
        many[-1] = many[first] + 0.02
        points = many[:, :2].copy()
        points[-1] += 1
        yield _case(f"many rows, and the pair is {about}", EDGES, many, points)
