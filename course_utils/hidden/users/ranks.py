"""Hidden cases of the mean reciprocal rank."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from course_utils.checking import EDGES, IDEA, Case
from course_utils.hidden import REFERENCE
from course_utils.hidden.awkward import Computed, Draw, Ids, Size, Trait, drawn

_SCORE_TRAITS = (Trait.ZERO, Trait.NEGATIVE, Trait.NEAR_TIES, Trait.LARGE, Trait.TINY)


def _users(draw: Draw) -> np.ndarray:
    """Each user's rows are together, and at most nine."""
    ids = np.sort(Ids("n").pool(draw))
    users = ids.repeat(draw.rng.integers(4, 10, len(ids)))
    if draw.trait is Trait.SMALLEST:
        return ids
    return draw.rng.permutation(users) if draw.trait is Trait.UNSORTED else users


def _labels(draw: Draw) -> np.ndarray:
    """One or two positives for each user, or in the case of an empty part often none."""
    labels = np.zeros(len(draw["users"]), int)
    for number, user in enumerate(np.unique(draw["users"])):
        rows = draw.rng.permutation(np.flatnonzero(draw["users"] == user))
        labels[rows[: number % 3 if draw.trait is Trait.EMPTY else 1 + number % 2]] = 1
    return labels


def _scores(draw: Draw) -> np.ndarray:
    """All different, in single precision too."""
    n_rows = len(draw["users"])
    steps = 1.0 + draw.rng.permutation(n_rows)
    return {
        Trait.NEGATIVE: -steps,
        Trait.NEAR_TIES: 0.5 + steps * 2**-23,
        Trait.LARGE: 1e12 * steps,
        Trait.TINY: 1e-20 * steps,
    }.get(draw.trait, steps / (n_rows + 1))


def _with_slips(case: Case) -> Case:
    """Add what the slips that keep the idea give on a case without ties."""
    users, labels, scores = case.inputs.values()
    is_rival = users == users[:, None]
    ranks, from_below = (1 + (is_rival & (s > s[:, None])).sum(axis=1) for s in (scores, -scores))
    positives = [(users == user) & (labels == 1) for user in np.unique(users)]
    best = np.array([ranks[rows].min() for rows in positives])
    case.facts = {
        "ascending": np.mean([1 / from_below[rows].min() for rows in positives]),
        "mean_rank": 1 / best.mean(),
        "one_too_low": np.mean(1 / (best + 1)),
        "every_positive": np.mean([np.mean(1 / ranks[rows]) for rows in positives]),
    }
    return case


def _listed(about: str, criterion: str, *lists: tuple[Any, Any]) -> Case:
    """A case from each user's labels and scores."""
    labels, scores = map(np.concatenate, zip(*lists, strict=True))
    users = np.repeat(1 + np.arange(len(lists)), [len(own) for own, _ in lists])
    inputs = {"users": users, "labels": labels, "scores": scores}
    return Case(about, **inputs, expected=REFERENCE, criterion=criterion)


def mean_reciprocal_rank(rng: np.random.Generator) -> Iterator[Case]:
    arguments = {
        "users": Computed(_users, [*Ids("n").traits, Trait.UNSORTED]),
        "labels": Computed(_labels, [Trait.EMPTY]),
        "scores": Computed(_scores, _SCORE_TRAITS),
    }
    for case in drawn(rng, {"n": Size(40)}, arguments):
        yield _with_slips(case) if case.criterion == IDEA else case

    def at(rank: int, n_rows: int) -> tuple[np.ndarray, np.ndarray]:
        return (np.arange(n_rows) == rank - 1).astype(int), np.linspace(0.9, 0.1, n_rows)

    # Its mean is far from any with five decimals, so rounding always shows.
    yield _with_slips(_listed("two users", IDEA, at(3, 8), at(7, 8)))
    yield _listed("positives far down long lists", EDGES, at(300, 400), at(1100, 1100))
    yield _listed("a user with no negative", EDGES, ([1, 1], [0.2, 0.4]), ([1], [0.3]), at(3, 4))
    yield _listed("a score of 0", EDGES, ([1, 0, 0], [0.0, -1, 2]), ([0, 1], [0.0, -3]))
    yield _listed("whole scores", EDGES, ([0, 1, 0], [3, 2, 1]), ([0, 0, 1, 1], [9, 8, 7, -2]))
    yield _listed("one user with a positive", EDGES, ([0], [0.7]), at(2, 3), ([0, 0], [0.2, 0.8]))

    coarse = [(rng.permutation(30) // 26, rng.integers(1, 5, 30) / 5) for _ in range(12)]
    yield _listed("many ties", "ties", *coarse)
    yield _listed(
        "equal scores", "ties", *((np.roll([1, 1, 0, 0], n), [0.5] * 4) for n in range(4))
    )
    yield _listed("tied positives", "ties", ([1, 0, 1, 1, 0], [0.5, 0.9, 0.5, 0.5, 0.1]))
    yield _listed("tied negatives ahead", "ties", ([0, 0, 1, 0], [0.9, 0.9, 0.5, 0.1]))
    yield _listed("a tie of large scores", "ties", ([1, 0, 1], [1e20] * 3), ([0, 1], [1e20] * 2))
    yield _listed("a tie between users", "ties", ([1, 0], [0.5, 0.1]), ([1, 0], [0.1, 0.5]))
