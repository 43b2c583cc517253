"""Splits to improve by one move."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from course_utils.checking import EDGES, IDEA, Case
from course_utils.hidden import REFERENCE
from course_utils.hidden.awkward import Trait
from course_utils.hidden.splitting.tables import INTEGER_IDS, Planted

WIDE = (0.05, 0.95)
#: A group of 16 rows on the test side, and the symbols for one of any size on the train side.
TEST_GROUP = {"user": "ABCD", "item": "abcd"}
TRAIN_GROUP = {"user": "KLMNOP", "item": "klmnopqrs"}
OTHER = {"user": "item", "item": "user"}


class Stray(NamedTuple):
    """A user or item beside the two groups, and the rows that its move would win and lose."""

    column: str
    to_test: bool
    wins: int
    loses: int = 0


def _case(
    about: str,
    criterion: str,
    planted: Planted,
    test_users: str,
    test_items: str,
    bounds: tuple[float, float],
) -> Case:
    return Case(
        about,
        interactions=planted.table()[["user", "item"]],
        test_users=set(planted.ids("user", test_users)),
        test_items=set(planted.ids("item", test_items)),
        test_share=bounds,
        expected=REFERENCE,
        criterion=criterion,
    )


def _with_strays(
    rng: np.random.Generator,
    about: str,
    criterion: str,
    strays: list[Stray],
    bounds: tuple[float, float] = WIDE,
    train: tuple[int, int] = (6, 6),
    trait: Trait = Trait.PLAIN,
) -> Case:
    """Two groups that no move improves, and `strays`. The first has the most awkward id."""
    train_group = {c: TRAIN_GROUP[c][:size] for c, size in zip(TRAIN_GROUP, train, strict=True)}
    groups, in_test = [TEST_GROUP, train_group], dict(TEST_GROUP)
    for number, (column, to_test, wins, loses) in reversed(list(enumerate(strays))):
        symbol = str(number)
        there, here = (TEST_GROUP, train_group) if to_test else (train_group, TEST_GROUP)
        other = OTHER[column]
        group = {column: symbol, other: there[other][:wins] + here[other][:loses]}
        groups.insert(0 if column == "user" else len(groups), group)
        in_test[column] += "" if to_test else symbol
    shape = " ".join(f"{group['user']}-{group['item']}" for group in groups)
    planted = Planted(rng, shape, trait)
    return _case(about, criterion, planted, in_test["user"], in_test["item"], bounds)


def _best_in_the_middle(rng: np.random.Generator) -> Case:
    """Three users can gain. The best is neither first nor last, by its id or by its rows."""
    a, b, c, d = (100 + rng.choice(900, 4, replace=False)).tolist()
    items_of = {1: [a, b], 2: [a, b], 3: [a], 4: [a, b], 5: [b], 6: [c, d], 7: [c, d]}
    rows = [(user, item) for user, items in items_of.items() for item in items]
    return Case(
        "several moves of one kind gain",
        interactions=pd.DataFrame(rows, columns=["user", "item"]),
        test_users={1, 2},
        test_items={a, b},
        test_share=WIDE,
        expected=REFERENCE,
    )


def _plain(rng: np.random.Generator) -> Iterator[Case]:
    kinds = [(column, to_test) for column in OTHER for to_test in (True, False)]
    yield _with_strays(rng, "nothing to gain", IDEA, [Stray(*kind, 1, 2) for kind in kinds])
    for best in kinds:
        yield _with_strays(rng, "one move gains", IDEA, [Stray(*best, 2, 1)])
        # The others win more rows than the best, and lose more.
        others = [Stray(*kind, 4, 2) for kind in kinds if kind != best]
        yield _with_strays(rng, "several moves gain", IDEA, [Stray(*best, 3), *others])
    yield _best_in_the_middle(rng)


def _shares(rng: np.random.Generator) -> Iterator[Case]:
    low, high = (0.25, 0.9), (0.1, 0.375)
    situations: list[tuple[str, tuple[float, float], tuple[int, int], list[tuple]]] = [
        # A move that wins 3 rows lands on the lower bound, and one that wins 2 on the upper.
        ("the lower bound stops the best move", low, (5, 9), [(False, n) for n in (4, 3, 1)]),
        ("the upper bound stops the best move", high, (5, 6), [(True, n) for n in (3, 2, 1)]),
        ("the lower bound stops the only gain", low, (5, 9), [(False, 4, 2)]),
        ("the upper bound stops the only gain", high, (5, 6), [(True, 3, 2)]),
        ("a start on the lower bound", low, (6, 8), [(False, 3), (True, 1)]),
        ("a start on the lower bound", low, (6, 8), [(False, 1)]),
        ("a start on the upper bound", (0.1, 0.25), (6, 8), [(True, 1)]),
        ("more in test than in train", (0.6, 0.75), (2, 3), [(True, 3), (True, 2)]),
    ]
    for column in OTHER:
        for about, bounds, train, moves in situations:
            strays = [Stray(column, *move) for move in moves]
            yield _with_strays(rng, about, "share", strays, bounds, train)


def _awkward(rng: np.random.Generator) -> Iterator[Case]:
    for column in OTHER:
        for to_test in (True, False):
            tie, best = Stray(column, to_test, 2, 2), Stray(column, to_test, 3)
            yield _with_strays(rng, "a move that only ties", EDGES, [tie])
            for trait in (*INTEGER_IDS, Trait.UNSORTED):
                strays = [best, Stray(OTHER[column], not to_test, 2)]
                yield _with_strays(rng, trait.value, EDGES, strays, trait=trait)
        equals = [Stray(column, True, 2), Stray(column, False, 2), Stray(OTHER[column], True, 2)]
        yield _with_strays(rng, "several best moves", EDGES, equals)
    for about, shape, users, items in [
        ("repeated rows", "01-abc 23-xyz 4-aaa 5-bc", "01", "abc"),
        ("repeated rows", "012-abc 345-xyz 000-d 12-e", "012", "abc"),
        ("a move that keeps no row", "0-a", "0", "a"),
        ("an empty test side", "01-ab", "", ""),
        ("an empty train side", "01-ab", "01", "ab"),
        ("the best move empties the test side", "012-abc", "0", ""),
        ("the best move empties the test side", "012-abc", "", "a"),
        ("the best move empties the train side", "012-abc", "01", "abc"),
        ("a gain from one kept row to two", "0-ab", "0", "a"),
    ]:
        yield _case(about, EDGES, Planted(rng, shape), users, items, (0.0, 1.0))
    many = f"0-{'a' * 300} 1-{'a' * 299} 2-{'a' * 900} 3-{'b' * 900}"
    yield _case("large counts", EDGES, Planted(rng, many), "2", "a", WIDE)


def local_search_step(rng: np.random.Generator) -> Iterator[Case]:
    for cases in (_plain, _shares, _awkward):
        yield from cases(rng)
