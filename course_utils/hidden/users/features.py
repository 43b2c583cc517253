"""Hidden cases of the raw attributes, the mean of purchases, and the cosine."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from course_utils.checking import EDGES, IDEA, Case
from course_utils.hidden import REFERENCE
from course_utils.hidden.awkward import (
    Computed,
    Draw,
    Ids,
    Indices,
    Number,
    Reals,
    Size,
    Times,
    Trait,
    drawn,
)
from course_utils.solutions import users as solutions

USUAL_VALUES: dict[str, list[Any]] = {
    "age": [18, 19, 21, 22, 23, 26, 31, 44, 57, 79, np.nan, np.nan],
    "FN": [1.0, np.nan],
    "Active": [1.0, np.nan, np.nan],
    "club_member_status": ["ACTIVE", "PRE-CREATE", "LEFT CLUB"],
    "fashion_news_frequency": ["Regularly", "Monthly", "NONE"],
}


def _customers(rng: np.random.Generator, n_rows: int, **values: list[Any]) -> pd.DataFrame:
    """Each column holds all its values, which are the usual ones unless they are given."""
    columns = {
        name: [pool[row % len(pool)] for row in rng.permutation(n_rows)]
        for name, pool in (USUAL_VALUES | values).items()
    }
    return pd.DataFrame(columns)


def _training_users(rng: np.random.Generator, customers: pd.DataFrame) -> np.ndarray:
    """Younger than the rest, and some without an age. Their mean age is no round number."""
    by_age = customers["age"].dropna().sort_values().index
    without = customers.index.difference(by_age)[::2]
    chosen = [by_age[0], *rng.choice(by_age[1 : len(by_age) * 7 // 8], 22, replace=False)]
    if customers.loc[chosen, "age"].sum() % 23 == 0:
        return _training_users(rng, customers)
    return rng.permutation([*chosen, *without])


def encode_customers(rng: np.random.Generator) -> Iterator[Case]:
    def indexed(draw: Draw) -> pd.DataFrame:
        customers = _customers(rng, draw["n"])
        if draw.trait is Trait.UNSORTED:
            return customers.sample(frac=1, random_state=rng)
        return customers if draw.trait is Trait.PLAIN else customers.set_axis(ids.pool(draw))

    ids = Ids("n")
    arguments = {
        "customers": Computed(indexed, [*ids.traits, Trait.UNSORTED]),
        "train_users": Computed(lambda draw: _training_users(rng, draw["customers"])),
    }
    yield from drawn(rng, {"n": Size(60)}, arguments, without=[Trait.SMALLEST])

    def case(about: str, customers: pd.DataFrame, train_users: Any = range(12)) -> Case:
        inputs = {"customers": customers, "train_users": np.array(train_users)}
        return Case(about, **inputs, expected=REFERENCE, criterion=EDGES)

    gaps, flags = [None, np.nan], [1.0, 0.0, 2.0, -1.0, 0.5, np.nan]
    statuses = ["ACTIVE", "active", "Active", "INACTIVE", "ACTIVE SOON", "", *gaps]
    news = ["Regularly", "Monthly", "None", "regularly", "MONTHLY", "Weekly", "Not Monthly", *gaps]
    yield case("flags of other values", _customers(rng, 24, FN=flags, Active=flags))
    yield case("other statuses, and gaps", _customers(rng, 24, club_member_status=statuses))
    yield case("other frequencies, and gaps", _customers(rng, 24, fashion_news_frequency=news))
    ages = [0, 3, 30.5, 30.5, 140, 300, np.nan]
    yield case("ages of any size", _customers(rng, 14, age=ages), range(14))
    yield case("no missing age", _customers(rng, 24, age=[20, 35, 61]))
    empty: dict[str, list[Any]] = {"FN": [np.nan], "Active": [np.nan]}
    empty |= {"club_member_status": [None], "fashion_news_frequency": [None]}
    yield case("columns of nothing but gaps", _customers(rng, 24, **empty))
    yield case("the columns in another order", _customers(rng, 24).iloc[:, ::-1])
    lone = _customers(rng, 5).assign(age=[41, np.nan, 70, np.nan, 20])
    yield case("only user 0 is in training", lone, [0])
    yield case("one training user with an age", lone, [3, 2])
    yield case("a single customer", lone[2:3], [2])


def _purchases(draw: Draw) -> pd.DataFrame:
    """Plainly each user has eight rows or more, of different items and times, in no order."""
    rng, n_users = draw.rng, draw["users"]
    lengths = np.minimum(rng.integers(8, 13, n_users), draw["items"])
    if draw.trait is Trait.EMPTY:
        lengths[[0, 3, -1]] = 0
    items = np.concatenate([rng.choice(draw["items"], n, replace=False) for n in lengths])
    times = rng.permutation(Times(len(items), gap=1)(draw))
    if draw.trait is Trait.NEGATIVE:
        times = -times
    elif draw.trait is Trait.LARGE:
        times += 17 * 10**17  # Nanoseconds, which floats cannot tell apart.
    elif draw.trait is Trait.REPEATS:
        items %= 3
    users = np.arange(n_users).repeat(lengths)
    table = pd.DataFrame({"user": users, "item": items, "time": times})
    table = table.sample(frac=1, random_state=rng)
    if draw.trait is Trait.UNSORTED:
        return table.set_axis(3 * table.index + 7)[["time", "item", "user"]]
    return table.reset_index(drop=True)


def _slips_of_the_mean(
    purchases: pd.DataFrame, item_vectors: np.ndarray, n_users: int, recent: int
) -> dict[str, np.ndarray]:
    def mean(times: Any = purchases["time"], n_rows: int = recent) -> np.ndarray:
        rows = purchases.assign(time=times)
        return solutions.mean_purchase_vectors(rows, item_vectors, n_users, n_rows)

    return {
        "oldest": mean(-purchases["time"]),
        "unsorted": mean(purchases.index),
        "summed": recent * mean(),
        "one_more": mean(n_rows=recent + 1),
    }


def mean_purchase_vectors(rng: np.random.Generator) -> Iterator[Case]:
    sizes = {"users": Size(12), "items": Size(30), "d": Size(3, wide=50)}
    arguments = {
        "purchases": Computed(_purchases, [Trait.EMPTY, Trait.UNSORTED]),
        "item_vectors": Reals("items", "d"),
        "n_users": Computed(lambda draw: draw["users"]),
        "recent": Number(2, 6, {Trait.LOWEST: 1, Trait.TOO_MANY: 20, Trait.REPEATS: 6}),
    }
    for case in drawn(rng, sizes, arguments, without=[Trait.TIES], n_defaults=1):
        if case.criterion == IDEA:
            case.facts = _slips_of_the_mean(**case.inputs)
        yield case

    vectors = rng.normal(size=(120, 3))

    def listed(
        about: str, rows: Any, recent: int, criterion: str = EDGES, vectors: np.ndarray = vectors
    ) -> Case:
        purchases = pd.DataFrame(np.reshape(rows, (-1, 3)).astype(int))
        purchases = purchases.set_axis(["user", "item", "time"], axis=1)
        inputs = {"purchases": purchases, "item_vectors": vectors, "n_users": 3, "recent": recent}
        return Case(about, **inputs, expected=REFERENCE, criterion=criterion)

    def for_all(events: Any) -> list[tuple[int, ...]]:
        return [(user, item, time) for user in range(3) for item, time in events]

    yield listed("no purchases at all", [], 2)
    yield listed("item 0 and time 0", for_all([(0, 0), (1, -1), (2, 1), (3, -2)]), 2)
    yield listed("identical rows", for_all([(4, 7), (4, 7), (5, 8), (6, 1)]), 3)
    yield listed("one item at different times", for_all([(4, 9), (5, 8), (4, 7), (6, 1)]), 3)
    yield listed("times of several lengths", for_all([(1, 100), (2, 9), (3, 20), (4, 3)]), 2)
    decades = [(item, item * 3 * 10**17) for item in range(1, 9)]
    yield listed("times in nanoseconds, years apart", for_all(decades), 2)
    yield listed("a long history", [(1, time % 120, time) for time in range(700)], 300)
    whole = np.array([[0, 0], [1, 0], [0, 4], [1, 0]])
    events = [(item, item + 1) for item in range(4)]
    yield listed("vectors of integers, of zeros, and alike", for_all(events), 4, vectors=whole)

    baskets = [(user, item, rng.integers(1, 3)) for user, item in np.ndindex(3, 120)]
    yield listed("large baskets", rng.permutation(baskets), 25, "baskets")
    basket = [(9, 5), (100, 5), (20, 5), (3, 5), (119, 4), (1, 6)]
    yield listed("a basket that counts in part", for_all(basket), 3, "baskets")


def _vectors(rows: str) -> Computed:
    def compute(draw: Draw) -> np.ndarray:
        # Plain vectors are long and positive, so that a guard against 0 or a clip does not show.
        vectors = draw.rng.uniform(10, 100, draw.shape([rows, "d"]))
        if draw.trait is Trait.PLAIN:
            return vectors
        vectors *= draw.rng.choice([-1, 1], vectors.shape)
        if draw.trait is Trait.ZERO:
            vectors[::3] = 0
        return vectors * {Trait.TINY: 2e-11, Trait.LARGE: 1e5}.get(draw.trait, 1)

    return Computed(compute, [Trait.NEGATIVE, Trait.ZERO, Trait.TINY, Trait.LARGE])


def cosine_feature(rng: np.random.Generator) -> Iterator[Case]:
    sizes = {"n": Size(10, wide=30), "m": Size(15), "d": Size(4, wide=80), "pairs": Size(50)}
    arguments = {
        "user_vectors": _vectors("n"),
        "item_vectors": _vectors("m"),
        "users": Indices("pairs", below="n"),
        "items": Indices("pairs", below="m"),
    }
    yield from drawn(rng, sizes, arguments)

    every_pair = list(np.ndindex(4, 4))

    def case(about: str, vectors: Any, pairs: Any = every_pair) -> Case:
        users, items = np.reshape(pairs, (-1, 2)).astype(int).T
        inputs = {"user_vectors": np.array(vectors), "item_vectors": np.array(vectors)[::-1].copy()}
        return Case(about, **inputs, users=users, items=items, expected=REFERENCE, criterion=EDGES)

    square = rng.normal(size=(4, 4))
    yield case("entries that are 0, or add up to 0", [[0.0, 0], [1, -1], [0, 2], [-3, 3]])
    yield case("vectors of integers", [[0, 0], [1, 2], [3, -1], [400, 300]])
    yield case("short vectors beside long ones", square * [[1e-8], [1e-4], [1], [1e6]])
    yield case("vectors of one number", [[2.0], [-3], [0], [0.5]])
    yield case("as many pairs as rows and columns", square, [(3, 1), (0, 2), (2, 2), (1, 0)])
    yield case("no pairs", square, [])
