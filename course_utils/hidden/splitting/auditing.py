"""Splits to audit."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from course_utils.checking import EDGES, IDEA, Case
from course_utils.hidden import REFERENCE
from course_utils.hidden.awkward import Trait
from course_utils.hidden.splitting.tables import ANY_IDS, Planted

#: 30 rows and 12, which keep every rule with room to spare.
TRAIN, TEST = "01234-abcABC", "567-deDE"


def _case(
    rng: np.random.Generator,
    criterion: str,
    about: str,
    train: str = TRAIN,
    test: str = TEST,
    trait: Trait = Trait.PLAIN,
    **changes: Any,
) -> Case:
    planted = Planted(rng, f"{train} {test}", trait)
    sets = {
        name: planted.table(part) if part else planted.table()[:0]
        for name, part in [("train", train), ("test", test)]
    }
    rules = {"test_share": (0.15, 0.45), "min_users": 2, "min_items": 1} | changes
    return Case(about, **sets, **rules, expected=REFERENCE, criterion=criterion)


def _plain(rng: np.random.Generator) -> Iterator[Case]:
    case = partial(_case, rng, IDEA)
    yield case("a good split")
    yield case("a user in both sets", test="456-deDE")
    yield case("an item in both sets", test="567-ceDE")
    yield case("several users and items in both sets", test="346-bcDE")
    yield case("far too much in test", test_share=(0.05, 0.15))
    yield case("far too little in test", test_share=(0.45, 0.5))
    yield case("far too few users", min_users=50)
    yield case("far too few items", min_items=50)
    yield case(
        "every rule broken", test="456-ceDE", test_share=(0.05, 0.15), min_users=50, min_items=50
    )


def _shares(rng: np.random.Generator) -> Iterator[Case]:
    case = partial(_case, rng, "share")
    for bounds in [(0.25, 0.5), (0.125, 0.25), (0.25, 0.25)]:
        yield case("a share on a bound", "012348-abcABC", test_share=bounds)
    for bound in (0.33331, 0.33336):
        for bounds in [(bound, 0.6), (0.1, bound)]:
            yield case("a share very near a bound", "0123-abcABC", test_share=bounds)
    yield case("more in test than in train", TEST, TRAIN, test_share=(0.6, 0.75))
    for bounds in [(0.4, 0.5), (0.2, 0.3)]:
        yield case("repeated rows in test", test=f"{TEST} {TEST}", test_share=bounds)
    yield case("repeated rows in train", f"{TRAIN} {TRAIN}", test_share=(0.1, 0.2))


def _minimums(rng: np.random.Generator) -> Iterator[Case]:
    case = partial(_case, rng, "minimums", test_share=(0.1, 0.9))
    for least in (3, 4):
        yield case("few users in test", min_users=least)
        yield case("few users in train", "012-abcfgABCFG", "5679-dD 8-eE", min_users=least)
    for least in (2, 3):
        for test in ("567-deDEF", "567-defDE"):
            yield case("few items of one category in test", test=test, min_items=least)
        for train in ("012389-abABCG", "012389-abcgAB"):
            yield case("few items of one category in train", train, "56-defDEF", min_items=least)


def _awkward(rng: np.random.Generator) -> Iterator[Case]:
    case = partial(_case, rng, EDGES)
    for least in (0, 1):
        rules: dict[str, Any] = {"min_users": least, "min_items": least}
        for train, test in [(TRAIN, ""), ("", TEST)]:
            yield case("an empty set", train, test, test_share=(0.0, 1.0), **rules)
        yield case("a category that test lacks", test="567-defg", **rules)
        yield case("a category that train lacks", "01234-abcfgh", **rules)
    yield case("an empty set", test="")
    yield case("an empty set", train="")
    yield case("one category", "01234-abcfgh", "567-deij", min_items=4)
    yield case("the same rows in both sets", TEST, TEST)
    yield case("one row in each set", "0-a", "1-b", test_share=(0.25, 0.75), min_users=1)
    for trait in (*ANY_IDS, Trait.UNSORTED):
        awkward = partial(case, trait.value, trait=trait, min_users=3, min_items=2)
        yield awkward()
        yield awkward(test="067-deDE")
    for trait in ANY_IDS:
        rules = {"test_share": (0.1, 0.9), "min_users": 1}
        yield case(trait.value, "0-a", "1-b", trait, **rules)
        yield case(trait.value, "0-a", "1-a", trait, **rules)
        yield case(trait.value, "0-aA", "1-bc", trait, **rules)
        yield case(trait.value, "0-aA", "1-BC", trait, **rules)


def audit_split(rng: np.random.Generator) -> Iterator[Case]:
    cases = [case for some in (_plain, _shares, _minimums, _awkward) for case in some(rng)]
    # The results are the same under every seed, so their order must not be.
    yield from (cases[position] for position in rng.permutation(len(cases)))
