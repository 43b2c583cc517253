"""Arguments that are numbers, or arrays of them."""

from collections.abc import Callable, Collection
from typing import Any

import numpy as np

from course_utils.hidden.awkward.drawing import Draw, Kind, Trait


class Reals(Kind):
    """A float array of any signs. Its first axis holds rows, which may repeat or tie."""

    traits = frozenset(
        {
            Trait.ZERO,
            Trait.NEGATIVE,
            Trait.TIES,
            Trait.NEAR_TIES,
            Trait.REPEATS,
            Trait.LARGE,
            Trait.TINY,
        }
    )

    def __init__(self, *shape: str | int):
        self.shape = shape

    def __call__(self, draw: Draw) -> np.ndarray:
        values = draw.rng.normal(size=draw.shape(self.shape))
        half = len(values) // 2
        match draw.trait:
            case Trait.ZERO:
                values[0] = 0
            case Trait.NEGATIVE:
                return -abs(values) - 1
            case Trait.TIES:
                return np.sign(values)
            case Trait.NEAR_TIES:
                return values.round() + 0.01 * draw.rng.normal(size=values.shape)
            case Trait.REPEATS:
                values[len(values) - half :] = values[:half]
            case Trait.LARGE:
                return 5_000 * values
            case Trait.TINY:
                return values / 5_000
        return values


class Point(Reals):
    """One more row like those of the argument `rows`, and sometimes one of them."""

    def __init__(self, rows: str):
        self.rows = rows

    def __call__(self, draw: Draw) -> np.ndarray:
        if draw.trait in (Trait.ZERO, Trait.REPEATS):
            return draw[self.rows][0].copy()
        return Reals(2, *draw[self.rows].shape[1:])(draw)[0]


class Counts(Kind):
    """A matrix of counts, 0 or more. Plainly they are small, and no row or column is all 0."""

    traits = frozenset({Trait.EMPTY, Trait.LARGE, Trait.FRACTIONS, Trait.REPEATS})

    def __init__(self, rows: str | int, columns: str | int):
        self.shape = rows, columns

    def __call__(self, draw: Draw) -> np.ndarray:
        counts = draw.rng.poisson(0.8, draw.shape(self.shape))
        steps = np.arange(max(counts.shape))
        counts[steps % counts.shape[0], steps % counts.shape[1]] += 1
        match draw.trait:
            case Trait.EMPTY:
                counts[0], counts[:, -1] = 0, 0
            case Trait.LARGE:
                return 256 * counts
            case Trait.FRACTIONS:
                return counts * draw.rng.uniform(0.05, 0.9, counts.shape)
            case Trait.REPEATS:
                counts[-1], counts[:, -1] = counts[0], counts[:, 0]
        return counts


class Indices(Kind):
    """An integer array of values from 0 to the size `below`, less 1."""

    traits = frozenset({Trait.ZERO, Trait.HIGHEST, Trait.REPEATS})

    def __init__(self, *shape: str | int, below: str | int):
        self.shape, self.below = shape, below

    def __call__(self, draw: Draw) -> np.ndarray:
        n_values = draw.length(self.below)
        indices = draw.rng.integers(n_values, size=draw.shape(self.shape))
        if draw.trait in (Trait.ZERO, Trait.HIGHEST):
            indices[:1] = 0 if draw.trait is Trait.ZERO else n_values - 1
        elif draw.trait is Trait.REPEATS:
            indices[1::2] = indices[:-1:2]
        return indices


class HowMany(Kind):
    """How many to take of the size `of`: plainly from 2 to a third of it."""

    def __init__(self, of: str | int, *, may_exceed: bool = False, least: int = 1):
        self.of, self.least = of, least
        self.traits = frozenset({Trait.LOWEST, Trait.HIGHEST, *[Trait.TOO_MANY] * may_exceed})

    def __call__(self, draw: Draw) -> int:
        available = draw.length(self.of)
        if draw.trait in self.traits:
            edges = {Trait.LOWEST: self.least, Trait.HIGHEST: available}
            return edges.get(draw.trait, available + 3)
        return min(available, int(draw.rng.integers(2, max(3, available // 3 + 1))))


class Number(Kind):
    """A number from `low` to `high`, whole if they are. `awkward` has its value for some traits."""

    def __init__(self, low: float, high: float, awkward: dict[Trait, Any] | None = None):
        self.low, self.high, self.awkward = low, high, awkward or {}
        self.traits = frozenset(self.awkward)

    def __call__(self, draw: Draw) -> Any:
        if draw.trait in self.awkward:
            return self.awkward[draw.trait]
        if isinstance(self.low, int) and isinstance(self.high, int):
            return int(draw.rng.integers(self.low, self.high + 1))
        return draw.rng.uniform(self.low, self.high)


class Computed(Kind):
    """An argument that follows from earlier ones. It brings about the `traits` itself."""

    def __init__(self, compute: Callable[[Draw], Any], traits: Collection[Trait] = ()):
        self.compute, self.traits = compute, frozenset(traits)

    def __call__(self, draw: Draw) -> Any:
        return self.compute(draw)
