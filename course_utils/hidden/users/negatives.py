"""Hidden cases of negative sampling."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from course_utils.checking import EDGES, IDEA, Case
from course_utils.exercises.users._shared import SEED
from course_utils.hidden.awkward import Computed, Draw, Ids, Number, Size, Table, Trait, drawn

USERS, ITEMS = Ids("users"), Ids("items")


def _case(about: str, criterion: str, baskets: dict[int, Any], items: Any, **settings: int) -> Case:
    rows = [(user, item) for user, basket in baskets.items() for item in basket]
    positives = pd.DataFrame(rows, columns=["user", "item"])
    return Case(about, positives=positives, items=np.array(items), **settings, criterion=criterion)


def _crowds() -> Iterator[Case]:
    """The same under every seed, so that a faint bias cannot show under one and not another."""
    users = range(101, 1101)
    yield _case(
        "many users who each draw one of three items",
        IDEA,
        dict.fromkeys(users, [12]),
        [11, 12, 13, 14],
        per_positive=1,
        seed=3,
    )
    yield _case(
        "many users who each draw two of five items",
        IDEA,
        dict.fromkeys(users[:400], [23]),
        [25, 21, 23, 26, 22, 24],
        per_positive=2,
        seed=5,
        second_seed=6,
    )
    # Positives in a run show an answer that steps from a positive to the next item.
    items = 5 + 3 * np.arange(1200)
    yield _case(
        "a large catalogue, with some popular items",
        IDEA,
        {user: items[300 + 500 * (user % 2) :][:20] for user in users[:76]},
        items,
        per_positive=2,
        seed=7,
    )


def _positives(draw: Draw) -> pd.DataFrame:
    table = Table([Trait.UNSORTED], user=USERS, item=ITEMS)(draw).drop_duplicates()
    if draw.trait is Trait.UNSORTED:
        return table
    return table.sort_values("user", ignore_index=True)


def sample_negatives(rng: np.random.Generator) -> Iterator[Case]:
    sizes = {"users": Size(6), "items": Size(200, least=2), "rows": Size(18)}
    traits = (Trait.ZERO, Trait.LONG_IDS, Trait.LARGE, Trait.UNSORTED)
    arguments = {
        "positives": Computed(_positives, traits),
        "items": Computed(lambda draw: draw.rng.permutation(ITEMS.pool(draw))),
        "per_positive": Number(2, 3, {Trait.LOWEST: 1, Trait.HIGHEST: 11}),
        "seed": Number(1, 1000),
    }
    yield from drawn(rng, sizes, arguments, n_defaults=2, n_plain=2)
    yield from _crowds()

    few = dict.fromkeys(range(1, 21), [1])
    for about, seed, second_seed in [
        ("two calls with the same seed", 8, 8),
        ("two calls with a seed of 0", 0, 0),
        ("two calls with different seeds", 0, 1),
    ]:
        settings = {"per_positive": 1, "seed": seed, "second_seed": second_seed}
        yield _case(about, SEED, few, range(1, 60), **settings)

    # Where a user gets all that is left, an item that is wrongly allowed or barred must show.
    many = range(1, 1201)
    planted: list[tuple[str, dict[int, Any], Any, int]] = [
        ("repeated pairs", {1: [5, 6, 5, 5], 2: [6, 6], 3: [5]}, range(1, 30), 2),
        ("repeated pairs, and few items left", {1: [1, 2, 1, 1, 2]}, range(1, 7), 2),
        ("positives that are not on offer", {1: [90], 2: [5, 91, 92], 3: [93]}, range(1, 30), 2),
        ("few items, and positives not on offer", {1: [1, 90, 91], 2: [92, 93]}, range(1, 6), 2),
        ("too few items left", {1: [1], 2: [1, 2, 3], 3: [4, 5], 4: [5]}, range(1, 6), 2),
        ("just enough items left", {1: [1, 2], 2: [5, 6]}, range(1, 7), 2),
        ("a user who bought everything", {1: [1], 2: [1, 2, 3], 3: [3]}, range(1, 4), 1),
        ("nothing left for anyone", {1: [1, 2], 2: [2, 1]}, [1, 2], 2),
        ("a handful left of many items", {1: many[3:]}, many, 1),
        ("an item 0, and negative ids", {0: [0, -2], 1: [-1, 2], 2: [1, -2]}, range(-2, 3), 3),
        ("ids that run together as text", {1: [12, 2], 11: [2, 1]}, [1, 2, 11, 12, 21], 2),
        ("no negatives asked for", {1: [1], 2: [2]}, range(1, 9), 0),
    ]
    for about, baskets, items, per_positive in planted:
        yield _case(about, EDGES, baskets, items, per_positive=per_positive, seed=2)
