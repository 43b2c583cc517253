"""Hidden cases for the three personal sources of candidates."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from course_utils.checking import EDGES, IDEA, Case
from course_utils.hidden import REFERENCE
from course_utils.hidden.awkward import (
    Computed,
    Counts,
    Draw,
    Ids,
    Number,
    Reals,
    Size,
    Table,
    Trait,
    drawn,
)
from course_utils.solutions import capstone as solutions

DAY = pd.Timedelta(days=1)


def _days(draw: Draw) -> pd.DatetimeIndex:
    """Ascending midnights, so that every age is a whole number of days."""
    days = draw.rng.integers(1, 3, draw["rows"]).cumsum()
    if draw.trait is Trait.TIES:
        days //= 8
    start = {Trait.ZERO: "1970", Trait.LARGE: "2200"}.get(draw.trait, "2018")
    return pd.Timestamp(start) + pd.to_timedelta(days - days[0], "D")


def _now(draw: Draw) -> pd.Timestamp:
    wait = 0 if draw.trait is Trait.ZERO else int(draw.rng.integers(2, 9))
    return draw["history"]["time"].max() + wait * DAY


def _decay_slips(history: pd.DataFrame, now: pd.Timestamp, half_life_days: float) -> dict[str, Any]:
    slips = {
        "growing": (now, -half_life_days),
        "base_e": (now, half_life_days * np.log(2)),
        "last_row": (history["time"].max(), half_life_days),
    }
    return {name: solutions.decayed_counts(history, *slips[name])["weight"] for name in slips}


def decayed_counts(rng: np.random.Generator) -> Iterator[Case]:
    arguments = {
        "history": Table(
            [Trait.REPEATS, Trait.UNSORTED],
            user=Ids("users", text=True),
            item=Ids("items", text=True),
            time=Computed(_days, [Trait.TIES]),
        ),
        "now": Computed(_now),
        "half_life_days": Number(25, 55),
    }
    # More rows than pairs in the plain cases, and fewer in the wide one.
    sizes = {"rows": Size(40), "users": Size(3, wide=30), "items": Size(5, wide=30)}
    for case in drawn(rng, sizes, arguments):
        if case.criterion == IDEA:
            # A pair that never occurs, although its user and its item do.
            history = case["history"]
            history.loc[0, "user"] = history["user"].max() + 1
            case.facts = _decay_slips(**case.inputs)
        yield case

    now = pd.Timestamp("2018-03-01") + int(rng.integers(500)) * DAY
    hours, old = np.sort(rng.uniform(0.02, 3, 6))[::-1], rng.integers(60, 70)
    one_each, one_pair = np.arange(101, 107), np.full(400, 101)
    for about, items, ages, half_life, criterion in [
        ("ages that are not whole days", one_each, hours, 2, "fractions"),
        ("ages of some seconds", one_each, hours / 2_000, 0.01, "fractions"),
        ("a half-life that is not whole days", one_each, np.arange(6, 0, -1), 2.5, "fractions"),
        ("very old purchases", one_each, old * np.array([4, 3, 2, 1, 1, 1]), 3, EDGES),
        ("weights that round to 0", one_each, old * np.array([90, 60, 30, 9, 6, 1]), 1, EDGES),
        ("purchases of years ago", one_each, old * np.arange(60, 0, -10), 1_000, EDGES),
        ("a pair with many purchases", one_pair, np.arange(400, 0, -1), 5_000, EDGES),
    ]:
        times = (now - pd.to_timedelta(ages, "D")).round("s")
        history = pd.DataFrame({"user": 205, "item": items, "time": times})
        inputs = {"history": history, "now": now, "half_life_days": half_life}
        yield Case(about, **inputs, expected=REFERENCE, criterion=criterion)

    for unit in ("s", "us", "ns"):
        times = pd.date_range(end=now - DAY, periods=3, unit=unit)
        history = pd.DataFrame({"user": 205, "item": one_each[:3], "time": times})
        inputs = {"history": history, "now": now, "half_life_days": 7}
        yield Case("times in any of pandas' units", **inputs, expected=REFERENCE, criterion=EDGES)

    # Written one after the other, or added up, these pairs of ids run together.
    history = pd.DataFrame({"user": [1, 11, 1, 12], "item": [12, 2, 11, 1]}, index=[0, 1, 0, 1])
    history["time"] = pd.date_range(end=now - DAY, periods=4)
    inputs = {"history": history, "now": now, "half_life_days": 7}
    yield Case("two tables joined end to end", **inputs, expected=REFERENCE, criterion=EDGES)


def _bought(rng: np.random.Generator, n_users: int, n_items: int) -> np.ndarray:
    """Ones and zeros. Items differ in their buyers, and all of them share the first two users."""
    bought = rng.random((n_users, n_items)) < np.linspace(0.15, 0.7, n_items)
    bought[:2] = True
    bought[2:, 0], bought[2:, -1] = np.arange(2, n_users) % 3 == 0, np.arange(2, n_users) % 3 > 0
    return bought.astype(int)


def item_likeness(rng: np.random.Generator) -> Iterator[Case]:
    def case(about: str, counts: np.ndarray, damping: float, criterion: str = EDGES) -> Case:
        return Case(about, counts=counts, damping=damping, expected=REFERENCE, criterion=criterion)

    for n_items in (5, 7, 9):
        counts = _bought(rng, 20, n_items)
        similarity, together = solutions.item_likeness(counts), counts.T @ counts
        plain = case("each item bought once at most", counts, 0.0, IDEA)
        plain.facts = {"no_root": similarity**2 / together, "booleans": similarity / together}
        yield plain
    for damping in (rng.uniform(0.1, 0.9), int(rng.integers(2, 15)), rng.uniform(100, 200)):
        yield case("with shrinkage", _bought(rng, 20, 6), damping, "damping")

    sizes = {"users": Size(14), "items": Size(6, wide=80)}
    arguments = {"counts": Counts("users", "items"), "damping": Number(0, 0)}
    yield from drawn(rng, sizes, arguments, n_defaults=1, n_plain=0)
    yield case("as many users as items", rng.poisson(1, (7, 7)), 0.0)
    yield case("very small counts", 1e-9 * _bought(rng, 12, 5), 0.0)
    yield case("no purchases at all", np.zeros((4, 3), int), 0.0)
    yield case("one user", np.array([[1, 0, 2, 1]]), 0.0)
    yield case("an unbought item, with shrinkage", np.array([[1, 0], [1, 0], [0, 0]]), 3.0)
    # The products of these items' buyers overflow 32 bits, and the last one's similarity is tiny.
    crowd = (rng.random((60_000, 3)) < [0.9, 0.9, 0]).astype(int)
    crowd[0] = 1
    yield case("very many users", crowd, 0.0)


def _als_slips(
    counts: np.ndarray, item_vectors: np.ndarray, gamma: float, penalty: float
) -> dict[str, np.ndarray]:
    q, bought, confidence = item_vectors, counts > 0, 1 + gamma * counts
    diagonal, targets = penalty * np.eye(q.shape[1]), confidence * bought

    def solved(weights: np.ndarray, right: np.ndarray, added: Any = diagonal) -> np.ndarray:
        left = np.einsum("ui,ij,ik->ujk", weights, q, q) + added
        return np.linalg.solve(left, (right @ q)[..., None])[..., 0]

    return {
        "bought_only": solved(targets, targets),
        "unregularised": solved(confidence, targets, 0),
        "unweighted_right": solved(confidence, bought),
        "without_the_one": solved(confidence - bought, targets - bought),
        "one_counted_twice": solved(confidence + bought, targets),
        "penalty_everywhere": solved(confidence, targets, penalty),
    }


def als_step(rng: np.random.Generator) -> Iterator[Case]:
    def case(about: str, counts: np.ndarray, criterion: str, k: int = 3, **changed: Any) -> Case:
        vectors = rng.normal(size=(counts.shape[1], k))
        inputs = {"item_vectors": vectors, "gamma": rng.uniform(2, 6), "penalty": 1.0} | changed
        return Case(about, counts=counts, **inputs, expected=REFERENCE, criterion=criterion)

    def bought() -> np.ndarray:
        return _bought(rng, 16, 11).astype(float)

    for k in (2, 3, 4):
        plain = case("each item bought once at most", bought(), IDEA, k)
        plain.facts = _als_slips(**plain.inputs)
        yield plain
    for about, low, high, gamma in [
        ("counts above 1", 2, 9, 2.0),
        ("counts below 1", 0.05, 0.9, 3.0),
        ("very small counts", 1e-10, 1e-9, 3.0),
        ("large counts", 300, 900, 0.2),
    ]:
        yield case(about, bought() * rng.uniform(low, high, (16, 11)), "counts", gamma=gamma)

    def once_at_most(draw: Draw) -> np.ndarray:
        return Counts("users", "items")(draw).clip(max=1)

    arguments = {
        "counts": Computed(once_at_most, [Trait.EMPTY]),
        "item_vectors": Reals("items", "k"),
        "gamma": Number(1, 4, {Trait.LOWEST: 0.0, Trait.HIGHEST: 60}),
        "penalty": Number(2.0, 5.0, {Trait.LOWEST: 0.001, Trait.HIGHEST: 500}),
    }
    sizes = {"users": Size(16, wide=4), "items": Size(11), "k": Size(3, wide=20)}
    yield from drawn(rng, sizes, arguments, without=[Trait.TIES, Trait.NEAR_TIES], n_plain=0)
    yield case("as many users as items and factors", _bought(rng, 5, 5), EDGES, k=5)
    yield case("one factor", bought(), EDGES, k=1)
    yield case("many items", _bought(rng, 4, 1_500), EDGES)
    yield case("many users", _bought(rng, 300, 6), EDGES)
    whole = rng.integers(-3, 4, (11, 3))
    yield case("integers only", _bought(rng, 16, 11), EDGES, item_vectors=whole, gamma=2, penalty=3)
