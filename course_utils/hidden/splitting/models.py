"""Tables for the two integer programmes.

Each case is built so that breaking its rule would pay. It waives the rules of the other criteria:
otherwise a solver's choice among equal splits would decide what a slip costs.
"""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from course_utils.checking import EDGES, IDEA, Case
from course_utils.exercises.splitting.watching import BEFORE_ANY_SPLIT, BEFORE_THE_PROOF
from course_utils.hidden import REFERENCE
from course_utils.hidden.awkward import Trait
from course_utils.hidden.splitting.tables import ANY_IDS, Planted

WINDOW, WIDE = (0.2, 0.4), (0.15, 0.45)
BOTH = ("share", "minimums")

#: A small group and a large one, joined by a user, by an item, or by two rows.
BY_A_USER, BY_AN_ITEM = "012-ab 2345-cde", "01-abc 234-cdef"
BY_TWO_ROWS = "01-abc 2345-defg 0-d 3-b"

SHARES = [
    ("the upper bound binds", "0-abcd 12345-e", WINDOW),
    ("the upper bound binds", "0-abcdefg 123456-h", (0.2, 0.25)),
    ("the lower bound binds", "0-ab 123456789-c", WINDOW),
    ("the lower bound binds", "0-abcdefghi 12-j", (0.25, 0.5)),
    ("just one share is allowed", "0-abc 12345-d", (0.375, 0.375)),
    ("more in test than in train", "0-abc 1234567-d", (0.6, 0.75)),
    ("a small test set", "0-a 123-bcd", (0.05, 0.15)),
]

#: Two groups would part at no cost, but for this minimum of items.
CATEGORIES = [
    ("a category that the small group lacks", "01-ab 234-cdAB", 1),
    ("a category that the large group lacks", "01-aAB 2345-bcd", 1),
    ("a category that the small group lacks", "01-AB 234-CDab", 1),
    ("the small group has one popular item", "0123-a 456-bcde", 2),
    ("the large group has few items", "01-abcd 2345678-ef", 3),
    ("just enough items", "01-abAB 234-cdCD", 2),
]


def _case(
    about: str,
    criterion: str,
    planted: Planted,
    waived: tuple[str, ...],
    test_share: tuple[float, float],
    **rules: Any,
) -> Case:
    inputs = {"interactions": planted.table(), "test_share": test_share, **rules}
    return Case(about, **inputs, expected=REFERENCE, facts=waived, criterion=criterion)


def solve_disjoint(rng: np.random.Generator) -> Iterator[Case]:
    def case(
        criterion: str,
        waived: tuple[str, ...],
        about: str,
        shape: str,
        bounds: tuple[float, float] = WIDE,
        items: int = 1,
        rows: int = 1,
        trait: Trait = Trait.PLAIN,
    ) -> Case:
        rules = {"min_items": items, "min_rows_per_user": rows}
        return _case(about, criterion, Planted(rng, shape, trait), waived, bounds, **rules)

    plain = partial(case, IDEA, BOTH)
    yield plain("two groups that are joined", BY_TWO_ROWS)
    yield plain("a user in two groups", BY_A_USER)
    yield plain("an item in two groups", BY_AN_ITEM)
    yield plain("light users in both groups", "01-abc 2-a 3456-defg 7-d", rows=2)
    yield plain("a user whom the cut leaves too light", "01-abc 2345-defg 6-ad", rows=2)

    for about, shape, bounds in SHARES:
        yield case("share", ("minimums",), about, shape, bounds)
    yield case("share", ("minimums",), "some copies of a row must go", "0-aaaaaa 1-b", WINDOW)
    for about, shape, items in CATEGORIES:
        yield case("categories", ("share",), about, shape, WINDOW, items)

    awkward = partial(case, EDGES, BOTH)
    for trait in ANY_IDS:
        yield awkward(trait.value, "0-abc 1234-defg 5-abcd", trait=trait)
        yield case(EDGES, ("share",), trait.value, "01-ab 234-cdAB", trait=trait)
    yield awkward("users with just enough rows", "01-abc 2-ab 345-defgh 7-de 8-def", rows=3)
    yield awkward("an item with fewer rows than a user needs", "01-ab 0-c 234-def 4-g", rows=2)
    yield awkward("the minimum for users moves the best cut", "01-ax 234-bcdex", rows=2)
    yield awkward("repeated rows", "0-aa 1-aab 2-cdd 345-cd 6-c", rows=2)
    yield awkward("any share is allowed", "01-ab 23-bc", (0.0, 1.0))
    yield awkward("one row for each set", "0-a 1-b", (0.25, 0.75))
    impossible = partial(case, EDGES, (), "no split meets the rules")
    yield impossible("012-a")
    yield impossible("01-ab 234-cd", rows=3)
    yield impossible("01-ab 234-cdA")
    yield impossible("0-a 1-b", WINDOW)


def solve_soft(rng: np.random.Generator) -> Iterator[Case]:
    def case(
        criterion: str,
        waived: tuple[str, ...],
        about: str,
        shape: str,
        bounds: tuple[float, float] = WIDE,
        users: int = 1,
        items: int = 1,
        trait: Trait = Trait.PLAIN,
        cliques: list[tuple[str, str]] | None = None,
        **timing: Any,
    ) -> Case:
        planted = Planted(rng, shape, trait)
        rules: dict[str, Any] = {"min_users": users, "min_items": items}
        if cliques is not None:
            rules["cliques"] = [(column, planted.ids(column, ids)) for column, ids in cliques]
        return _case(about, criterion, planted, waived, bounds, **rules, **timing)

    plain = partial(case, IDEA, BOTH)
    yield plain("a user in two groups", BY_A_USER)
    yield plain("an item in two groups", BY_AN_ITEM)
    yield plain("two groups that are joined", BY_TWO_ROWS)
    yield plain("separate groups", "01-ab 2-c 345-defg")
    yield plain("more users than items", "0123-abc")
    yield plain("more items than users", "012-abcd")

    rule = partial(case, "rules", ())
    for about, shape, bounds in SHARES:
        yield rule(about, shape, bounds)
    for about, shape, items in CATEGORIES:
        yield rule(about, shape, WINDOW, items=items)
    yield rule("the small group has one busy user", "0-abcd 1234-efg", WINDOW, users=2)
    yield rule("the large group has few users", "0123-a 45-bcdef", WINDOW, users=3)
    yield rule("just enough users", "01-ab 23-cdef", WINDOW, users=2)

    # The small group would go to test, but a clique holds a member of it in train.
    tied = partial(case, "cliques", BOTH, shape="01-ab 2345-cde")
    for column, symbols in [("user", "0123"), ("item", "abcd")]:
        small, other_small, large, other_large = list(symbols)
        for about, groups in [
            ("one long clique", [large + other_large + small]),
            ("several cliques", [large, small + large, other_large]),
            ("cliques that overlap", [small + large, large + other_large]),
            ("cliques that overlap", [large + other_large, small + large]),
            ("a clique that may go to test whole", [small + other_small, large + other_large]),
        ]:
            yield tied(about, cliques=[(column, group) for group in groups])
    yield tied("a clique that is partly in test too", shape=BY_A_USER, cliques=[("user", "23")])
    yield tied("a clique that is partly in test too", shape=BY_AN_ITEM, cliques=[("item", "cd")])
    both_kinds = [("user", "01"), ("item", "ae")]
    yield tied("users and items with the same ids", trait=Trait.ZERO, cliques=both_kinds)

    timed = partial(case, "time_limit", BOTH, "time runs out before the proof", BY_TWO_ROWS)
    for seconds in (40.5, 3, 0.75, None):
        yield timed(cliques=[], time_limit=seconds, time_runs_out=BEFORE_THE_PROOF)
    # No split exists here, so one that is made up cannot be right by luck.
    about, stop = "time runs out before any split is found", BEFORE_ANY_SPLIT
    yield case("time_limit", (), about, "0-a", cliques=[], time_limit=3, time_runs_out=stop)

    awkward = partial(case, EDGES, BOTH)
    for trait in ANY_IDS:
        yield awkward(trait.value, "0-abc 1234-defg 5-abc", trait=trait)
        yield case(EDGES, ("share",), trait.value, "01-ab 234-cdAB", trait=trait)
    yield awkward("repeated rows", "0-aaaa 123-bcd 1-b", WINDOW)
    yield awkward("repeated rows", "0-aaaaaa 12-bc", (0.55, 0.65))
    yield awkward("copies of a row must be parted", "0-aaaa", WINDOW)
    yield awkward("minimums of 0", "01-aA 234-bcd", users=0, items=0)
    yield awkward("a set may be empty", "01-ab", (0.0, 1.0), users=0, items=0)
    yield awkward("one row for each set", "0-a 1-b", (0.25, 0.75))
    impossible = partial(case, EDGES, (), "no split meets the rules")
    yield impossible("0-a")
    yield impossible("01-abc", users=3)
    yield impossible("01-ab 234-cd 2-A")
    yield impossible("0123-a", cliques=[("user", "0123")])
