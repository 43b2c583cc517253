"""Hidden cases for merging lists, and for measuring their variety."""

import itertools
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd

from course_utils.checking import EDGES, IDEA, Case
from course_utils.hidden import REFERENCE
from course_utils.hidden.awkward import (
    Computed,
    Draw,
    HowMany,
    Ids,
    Items,
    Lists,
    Number,
    Size,
    Trait,
    drawn,
)
from course_utils.solutions import capstone as solutions

Rankings = list[list[Any]]
TOP_N = 12


def _totals(rankings: Rankings, earned: Callable[[int], float]) -> dict[Any, float]:
    """What each item earns from its ranks, the highest first."""
    totals: Counter[Any] = Counter()
    for ranking in rankings:
        totals.update({item: earned(rank) for rank, item in enumerate(ranking, start=1)})
    return dict(totals.most_common())


def _fused(rankings: Rankings, offset: float) -> list[Any]:
    return solutions.fuse_rankings(rankings, TOP_N, offset)


def _smallest_gap(rankings: Rankings, offset: float) -> float:
    totals = _totals(rankings, lambda rank: 1 / (offset + rank)).values()
    return min(higher - lower for higher, lower in itertools.pairwise(totals))


def _forgives_a_rank(rankings: Rankings, offset: float) -> bool:
    """Whether ranks that are all off by one give the same order."""
    orders = [solutions.fuse_rankings(rankings, 999, offset + step) for step in (-1, 0, 1)]
    return orders[0] == orders[1] == orders[2]


def _is_plain(rankings: Rankings, offset: float) -> bool:
    """No near ties and no harm from a rank that is off by one, but other formulas fail."""
    if _smallest_gap(rankings, offset) < 1e-3 or not _forgives_a_rank(rankings, offset):
        return False
    by_points = list(_totals(rankings, lambda rank: len(rankings[0]) + 1 - rank))[:TOP_N]
    rivals = [by_points, _fused(rankings, 0), _fused(rankings, 60), _fused(rankings, 1e6)]
    has_ties = min(_smallest_gap(rankings, 0), _smallest_gap(rankings, 60)) < 1e-6
    # A huge offset counts votes, which must not pass for the default offset.
    is_telling = _fused(rankings, offset) not in rivals and rivals[-2] != rivals[-1]
    return is_telling and not has_ties


def _random_rankings(
    rng: np.random.Generator, n_lists: int, length: int, n_items: int
) -> Iterator[Rankings]:
    while True:
        items = np.tile(100 + rng.choice(900, n_items, replace=False), (n_lists, 1))
        yield rng.permuted(items, axis=1)[:, :length].tolist()


def _forgiving_rankings(draw: Draw) -> Rankings:
    """Awkward lists on which a slip in the offset does not show: that is another criterion."""
    kind = Lists(Items(Ids("items", text=True), "length", [Trait.EMPTY]), "lists")
    while not _forgives_a_rank(rankings := kind(draw), 60):
        pass
    return rankings


def fuse_rankings(rng: np.random.Generator) -> Iterator[Case]:
    def case(about: str, rankings: Rankings, top_n: int, offset: float, criterion: str) -> Case:
        inputs = {"rankings": rankings, "top_n": top_n, "offset": offset}
        return Case(about, **inputs, expected=REFERENCE, criterion=criterion)

    for offset in (6, 8, 10):
        candidates = _random_rankings(rng, 4, 9, 14)
        rankings = next(each for each in candidates if _is_plain(each, offset))
        plain = case("ordinary lists", rankings, TOP_N, offset, IDEA)
        plain.facts = {
            "worst_first": solutions.fuse_rankings(rankings, 999, offset)[::-1][:TOP_N],
            "fixed_offset": _fused(rankings, 60),
            "no_offset": _fused(rankings, 0),
        }
        yield plain

    telling: list[tuple[str, float, list[float]]] = [
        ("an offset of 0", 0, [1, 60]),
        ("an offset that is not whole", 0.5, [-0.5, 0, 1, 1.5]),
        ("a small offset", 2, [1, 3]),
    ]
    for about, small, others in telling:
        for rankings in _random_rankings(rng, 5, 10, 16):
            is_telling = all(_fused(rankings, small) != _fused(rankings, o) for o in others)
            if is_telling and _smallest_gap(rankings, small) > 1e-3:
                yield case(about, rankings, TOP_N, small, "offset")
                break

    traits = Ids("items", text=True).traits | {Trait.EMPTY}
    arguments = {
        "rankings": Computed(_forgiving_rankings, traits),
        "top_n": Computed(_top_n, HowMany("items", may_exceed=True).traits),
        "offset": Number(60, 60),
    }
    sizes = {"items": Size(16), "length": Size(8), "lists": Size(4, wide=15)}
    yield from drawn(rng, sizes, arguments, n_defaults=2, n_plain=0)

    a, b, c, d = np.sort(100 + rng.choice(900, 4, replace=False)).tolist()
    long = (1_000 + rng.permutation(600)).tolist()
    for about, rankings, top_n in [
        ("equal and nearly equal totals", [[a, b, c], [c, b, a]], 3),
        ("the same list twice", [[a], [b, c], [b, c], [d, a]], 3),
        ("lists longer than `top_n`", [[a, b], [c, b], [d, b]], 1),
        ("lists of different lengths", [[a], [], [b, c, d, a], [c, d]], 3),
        ("a long list", [long, long[-1:]], 600),
        ("only empty lists", [[], [], []], 5),
        ("no items asked for", [[a, b], [b]], 0),
    ]:
        yield case(about, rankings, top_n, 60, EDGES)

    # Only at an offset of 60 do ranks 29 and 29 fall between ranks 1 and 104 and ranks 1 and 105.
    spare = iter(long)
    first, second = ([next(spare) for _ in range(105)] for _ in range(2))
    first[0], second[104], first[28], second[28], second[0], first[103] = a, a, b, b, c, c
    inputs = {"rankings": [first, second], "top_n": 3}
    yield Case("the default offset", **inputs, expected=REFERENCE, criterion=EDGES)


def _top_n(draw: Draw) -> int:
    """All the items where the ids are awkward, so that each of them must come back."""
    how_many = HowMany("items", may_exceed=True)
    return how_many(draw) if draw.trait in how_many.traits else draw["items"]


def _history(draw: Draw) -> pd.DataFrame:
    """Distinct pairs. Every user and item occurs, and some items have many more buyers."""
    users, items = (Ids(name, text=True).pool(draw) for name in ("users", "items"))
    bought = draw.rng.random((len(users), len(items))) < np.linspace(0.7, 0.1, len(items))
    steps = np.arange(max(bought.shape))
    bought[steps % len(users), steps % len(items)] = True
    rows, columns = np.nonzero(bought)
    history = pd.DataFrame({"user": users[rows], "item": items[columns]})
    history["time"] = pd.date_range("2018", periods=len(history))
    if draw.trait is Trait.UNSORTED:
        return history.set_axis(3 * history.index + 7).sample(frac=1, random_state=draw.rng)
    return history


def _recommended(draw: Draw) -> pd.DataFrame:
    """Lists of one length for all the users, from two thirds of the items. All hold the first."""
    users, items = draw.pools["users"], draw.pools["items"]
    others = items[1 : 2 * len(items) // 3]
    rows = [(u, item) for u in users for item in [items[0], *draw.rng.permutation(others)[:2]]]
    lists = pd.DataFrame(rows, columns=["user", "item"])
    return lists.sample(frac=1, random_state=draw.rng) if draw.trait is Trait.UNSORTED else lists


def _variety_slips(lists: pd.DataFrame, history: pd.DataFrame) -> dict[str, tuple[float, float]]:
    novelty = solutions.coverage_and_novelty(lists, history)[1]
    return {
        "distinct_items": solutions.coverage_and_novelty(lists.drop_duplicates("item"), history),
        "rows": (len(lists) / history["item"].nunique(), novelty),
    }


def coverage_and_novelty(rng: np.random.Generator) -> Iterator[Case]:
    def case(about: str, lists: pd.DataFrame, history: pd.DataFrame, criterion: str) -> Case:
        return Case(about, lists=lists, history=history, expected=REFERENCE, criterion=criterion)

    arguments = {
        "history": Computed(_history, Ids("items", text=True).traits | {Trait.UNSORTED}),
        "lists": Computed(_recommended),
    }
    sizes = {"users": Size(12), "items": Size(20, wide=150)}
    cases = list(drawn(rng, sizes, arguments, n_plain=4))
    for each in cases:
        each.inputs = {"lists": each["lists"], "history": each["history"]}
        each.facts = _variety_slips(**each.inputs) if each.criterion == IDEA else None
    yield from cases

    lists, history = cases[0].inputs.values()
    again = history.assign(time=history["time"] + pd.Timedelta(weeks=200))
    for about, more in [("purchases made again later", again), ("equal rows", history)]:
        repeated = pd.concat([history, more[1:]], ignore_index=True)
        yield case(about, lists, repeated, "buyers")

    catalogue = history.drop_duplicates("item")[["user", "item"]]
    for about, changed in [
        ("lists for a few of the users", lists[:6]),
        ("lists of different lengths", pd.concat([lists[:1], catalogue.assign(user=1)])),
        ("lists for users without a history", lists.assign(user=lists["user"] + 1_000)),
        ("lists that show every item", catalogue),
        ("a recommendation that is made twice", pd.concat([lists, lists[::3]])),
    ]:
        yield case(about, changed, history, EDGES)
    yield case("no other columns", lists, history[["item", "user"]], EDGES)
    yield case("another column, with gaps", lists, history.assign(rating=np.nan), EDGES)

    users = np.arange(1, rng.integers(40_000, 50_000))
    crowd = pd.DataFrame({"user": [*users, 1], "item": [101] * len(users) + [102]})
    yield case("an item that everybody bought, and a very rare one", crowd[-2:], crowd, EDGES)
