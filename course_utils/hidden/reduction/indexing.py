"""Ids to indices, and indices to the interaction matrix."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from course_utils.checking import EDGES, Case
from course_utils.hidden import REFERENCE
from course_utils.hidden.awkward import Computed, Draw, Ids, Size, Trait, drawn


def index_ids(rng: np.random.Generator) -> Iterator[Case]:
    yield from drawn(
        rng, {"rows": Size(60), "distinct": Size(15)}, {"ids": Ids("distinct", text=True)}
    )
    numbers = rng.choice(1000, 8, replace=False)
    texts = ["", " a", "a", "a ", "A", "Z", "é", "nan", "None", "0", "00", "7", "07", "10"]
    for about, ids in {
        "no repeats": rng.choice(1000, 50, replace=False),
        "ids in descending order": np.sort(numbers).repeat(2)[::-1],
        "ids that are their own indices": rng.permutation(20),
        "ids from 1, without gaps": rng.permutation(20) + 1,
        "ids that look like indices, but for a gap": rng.permutation([0, 0, 1, 3, 4]),
        "one id, repeated": numbers[:1].repeat(5),
        "many distinct ids": rng.permutation(rng.choice(10**6, 700, replace=False).repeat(2)),
        "digits as text": rng.permutation(np.r_[numbers, 9, 10, 100, 9]).astype(str),
        "text that is easily confused": rng.permutation(2 * texts),
        "long text": np.array([f"{'catalogue/' * 8}{number}" for number in numbers]),
    }.items():
        yield Case(about, ids=ids, expected=REFERENCE, criterion=EDGES)


def _cells(draw: Draw) -> np.ndarray:
    """Distinct cells, as rows of (user, item). Plainly every user and every item has one."""
    is_met = draw.rng.random(draw.shape(["n_users", "n_items"])) < 0.4
    steps = np.arange(max(is_met.shape))
    is_met[steps % is_met.shape[0], steps % is_met.shape[1]] = True
    if draw.trait is Trait.EMPTY:
        is_met[[0, 3, -1]] = is_met[:, [0, 3, -1]] = False
    cells = np.argwhere(is_met)
    if draw.trait is Trait.REPEATS:
        # A byte that counts them overflows, to below 0 or to 0.
        times = np.r_[128, 256, draw.rng.integers(1, 4, len(cells) - 2)]
        cells = cells.repeat(times, axis=0)
    return draw.rng.permutation(cells)


def build_interaction_matrix(rng: np.random.Generator) -> Iterator[Case]:
    def case(about: str, cells: Any, n_users: int, n_items: int, criterion: str = EDGES) -> Case:
        users, items = np.array(cells, int).reshape(-1, 2).T.copy()
        inputs = {"users": users, "items": items, "n_users": n_users, "n_items": n_items}
        return Case(about, **inputs, expected=REFERENCE, criterion=criterion)

    arguments = {
        "cells": Computed(_cells, [Trait.EMPTY, Trait.REPEATS]),
        "n_users": Computed(lambda draw: draw["n_users"]),
        "n_items": Computed(lambda draw: draw["n_items"]),
    }
    for one in drawn(rng, {"n_users": Size(16), "n_items": Size(7, wide=40)}, arguments):
        yield case(one.about, **one.inputs, criterion=one.criterion)
    yield case("no interactions at all", [], 3, 4)
    yield case("only the first user and item", [(0, 0)], 3, 2)
    yield case("a single user", [(0, 4), (0, 1)], 1, 6)
    yield case("a single item", [(4, 0), (1, 0)], 6, 1)
    yield case("a square matrix", rng.permutation(np.argwhere(np.tri(12))), 12, 12)
    yield case("every user with every item", np.argwhere(np.ones((23, 24))), 23, 24)
    yield case("many users and items", [(299, 399), *rng.integers(300, size=(2500, 2))], 300, 400)
