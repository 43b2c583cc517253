"""Maps by t-SNE. Each takes a fit, so a case has several awkward traits at once."""

from collections.abc import Iterator

import numpy as np

from course_utils.checking import EDGES, IDEA, Case
from course_utils.exercises.reduction.embedding import OTHER_SEED, OTHER_START


def reduce_tsne(rng: np.random.Generator) -> Iterator[Case]:
    def case(about: str, criterion: str, r: np.ndarray, **seed: int) -> Case:
        overlooked = () if criterion == "settings" else (OTHER_START, OTHER_SEED)
        return Case(about, r=r, **seed, facts=overlooked, criterion=criterion)

    def grouped(n: int, d: int) -> np.ndarray:
        return 12 * np.eye(4, d)[rng.permutation(np.arange(n) % 4)] + rng.normal(size=(n, d))

    yield case("planted groups", IDEA, grouped(int(rng.integers(52, 61)), 4), seed=5)
    yield case("the default seed", "settings", grouped(48, 4))
    yield case("a large seed", "settings", grouped(48, 4), seed=int(rng.integers(2**30, 2**31)))
    few = abs(rng.normal(size=(31, 2))) * [-5_000, -1]
    few[:4], few[-1] = few[4:8], 0
    yield case("the smallest input allowed, with repeats", EDGES, few, seed=0)
    yield case("more columns than rows", EDGES, grouped(64, 120), seed=1)
