"""Popularity, co-occurrence and cosine similarity."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from course_utils.checking import (
    Case,
    Exercise,
    Mistake,
    Raised,
    as_number,
    close,
    criteria,
    gives,
    require,
)

READY_MADE = ("course_utils.basics", "course_utils.pipeline", "course_utils.sequences")


def _likes(**liked: str) -> pd.DataFrame:
    rows = [(user, item) for user, items in liked.items() for item in items.split()]
    return pd.DataFrame(rows, columns=["user", "item"])


def _small() -> pd.DataFrame:
    return _likes(Ana="Jaws Heat Up", Ben="Alien Heat Up", Cleo="Jaws Heat Up", Dev="Up")


def _raises(result: Any, *kinds: str) -> bool:
    return isinstance(result, Raised) and result.kind in kinds


def popular_cases() -> Iterator[Case]:
    yield Case(
        "Dev has liked the most popular film already",
        likes=_small(),
        user="Dev",
        k=2,
        expected=["Heat", "Jaws"],
        facts={"cut_first": ["Heat"], "rarest": ["Alien", "Jaws"]},
    )
    yield Case(
        "Ben has liked the two most popular films",
        likes=_small(),
        user="Ben",
        k=1,
        expected=["Jaws"],
    )
    yield Case(
        "a new user",
        likes=_small(),
        user="Eva",
        k=3,
        expected=["Up", "Heat", "Jaws"],
        facts={"rarest": ["Alien", "Jaws", "Heat"]},
    )
    yield Case("fewer than k films are left", likes=_small(), user="Ana", k=3, expected=["Alien"])
    yield Case("no film is left", likes=_likes(Ana="Up"), user="Ana", k=2, expected=[])


def _holds_seen(case: Case, items: Any) -> bool:
    pairs = set(zip(case["likes"]["user"], case["likes"]["item"], strict=True))
    return any((case["user"], item) in pairs for item in items)


def judge_popular(case: Case, result: Any) -> None:
    is_ordered = isinstance(result, list | tuple | np.ndarray | pd.Series)
    require(is_ordered, "The result should be a list of items.")
    likes, items = case["likes"], list(result)
    n_likes = Counter(likes["item"])
    require(
        all(item in n_likes for item in items),
        "The list should hold only items of the `likes` that was passed in. Use the arguments, "
        "and none of the notebook's variables.",
    )
    require(
        not _holds_seen(case, items), "The list holds an item that this user has liked already."
    )
    require(len(set(items)) == len(items), "An item is listed twice.")
    require(
        len(items) == len(case.expected),
        f"The list's length should be {len(case.expected)}, not {len(items)}.",
    )
    require(
        [n_likes[item] for item in items] == [n_likes[item] for item in case.expected],
        "These are not the most liked items, with the most liked first.",
    )


def _lists(slip: str) -> Callable[[Case, Any], bool]:
    return lambda case, result: list(result) == case.facts[slip]


POPULAR = Exercise(
    name="most_popular_unseen",
    title="Recommend by popularity",
    points=1,
    hints=[
        'First find what the user has liked: `likes.loc[likes["user"] == user, "item"]`.',
        '`likes["item"].value_counts()` is sorted already, and has the items as its index. '
        "Its `drop` method takes the items to leave out.",
        "Drop first, then keep the `head(k)`. `.index.tolist()` gives the items as a list.",
    ],
    cases=popular_cases,
    judge=judge_popular,
    criteria=criteria(
        idea="Lists the k most liked items that the user has not liked, the most liked first.",
        edges="Copes with a new user, with ties, with any ids and with fewer than k items left.",
        form="Returns a list of the items alone.",
    ),
    mistakes=[
        Mistake(
            "seen_kept",
            "the items that the user has liked are still in: drop those items from the counts.",
            _holds_seen,
        ),
        *(
            Mistake(name, advice, _lists(name))
            for name, advice in {
                "cut_first": "the list is cut to k before the user's items are dropped: cut last.",
                "rarest": "the least liked items come first here: sort the other way.",
            }.items()
        ),
        Mistake(
            "with_counts",
            "these are the right items, but with their counts: return only the index, as a list.",
            mends=lambda case, result: [result.index.tolist()],
        ),
        Mistake(
            "new_user",
            "a new user has no row to look up in `likes`: filter the rows with `==`.",
            lambda case, result: (
                _raises(result, "KeyError") and case["user"] not in set(case["likes"]["user"])
            ),
        ),
    ],
    off_limits=READY_MADE,
)


def also_liked_cases() -> Iterator[Case]:
    yield Case(
        "Ana and Cleo liked Jaws",
        likes=_likes(Ana="Jaws Heat Up", Ben="Alien Heat Up", Cleo="Jaws Up", Dev="Up"),
        item="Jaws",
        expected={"Up": 2, "Heat": 1},
        facts={
            "everyone": {"Up": 4, "Heat": 2, "Alien": 1},
            "shares": {"Up": 1, "Heat": 0.5},
        },
    )
    yield Case(
        "everyone liked Up",
        likes=_small(),
        item="Up",
        expected={"Heat": 3, "Jaws": 2, "Alien": 1},
    )
    yield Case(
        "other films have just the same fans",
        likes=_likes(Ana="Alien Heat Up"),
        item="Heat",
        expected={"Alien": 1, "Up": 1},
    )
    yield Case(
        "its one fan liked nothing else",
        likes=_likes(Ana="Up", Ben="Heat"),
        item="Up",
        expected={},
    )
    yield Case("a film that nobody liked", likes=_small(), item="Big", expected={})


def _counts(result: Any) -> dict[Any, Any]:
    return {item: count for item, count in result.items() if count != 0}


def judge_also_liked(case: Case, result: Any) -> None:
    require(isinstance(result, Mapping | pd.Series), "The result should be a Series or a dict.")
    require(len(set(result.keys())) == len(result), "An item is in the result twice.")
    counts, expected = _counts(result), _counts(case.expected)
    require(case["item"] not in counts, "The result should leave out `item` itself.")
    require(counts.keys() == expected.keys(), "These are not the items that its fans also liked.")
    require(counts == expected, "The items are right, but a count is not.")


ALSO_LIKED = Exercise(
    name="count_also_liked",
    title="People who liked this also liked",
    points=1,
    hints=[
        'First find the users who liked the item: `likes.loc[likes["item"] == item, "user"]`.',
        'If you call those `fans`, then `likes["user"].isin(fans)` picks all of their rows.',
        "Of those rows, keep the ones for other items, and count them with `value_counts()`.",
    ],
    cases=also_liked_cases,
    judge=judge_also_liked,
    criteria=criteria(
        idea="Counts, for each other item, the users who liked both it and `item`.",
        edges="Copes with an item that nobody liked, with any ids and with any row labels.",
        form="Returns a Series or a dict from item to count, without `item` itself.",
    ),
    mistakes=[
        Mistake(
            "itself",
            "the counts are right, but `item` is among them: leave it out.",
            mends=lambda case, result: [{i: n for i, n in result.items() if i != case["item"]}],
        ),
        Mistake(
            "everyone",
            "this counts everyone's likes: count only those of the users who liked `item`.",
            lambda case, result: _counts(result) == case.facts["everyone"],
        ),
        Mistake(
            "shares",
            "these are shares of the item's fans: return the numbers of users.",
            lambda case, result: _counts(result) == case.facts["shares"],
        ),
        Mistake(
            "nobody",
            "if nobody liked `item`, there is nothing to look up or drop: filter the rows with "
            '`==` and `!=`, or pass `errors="ignore"` to `drop`.',
            lambda case, result: (
                _raises(result, "KeyError") and case["item"] not in set(case["likes"]["item"])
            ),
        ),
    ],
    off_limits=READY_MADE,
)


def cosine_cases() -> Iterator[Case]:
    yield Case(
        "films with four and three fans, two of them shared",
        a=np.array([1, 1, 1, 1, 0]),
        b=np.array([1, 1, 0, 0, 1]),
        expected=2 / 12**0.5,
        facts={"not_divided": 2, "no_root": 2 / 12, "brackets": 3**0.5},
    )
    yield Case(
        "numbers other than 0 and 1",
        a=np.array([3, 4]),
        b=np.array([4, 3]),
        expected=0.96,
        facts={"no_squares": 24 / 7, "not_divided": 24, "no_root": 24 / 625, "brackets": 24},
    )
    yield Case("opposite directions", a=np.array([0.5, -0.5]), b=np.array([-2, 2]), expected=-1)
    yield Case("no entry above 0", a=np.array([-1, 0]), b=np.array([-3, 0]), expected=1)
    yield Case("no fan in common", a=np.array([1, 0, 0]), b=np.array([0, 1, 1]), expected=0)
    yield Case("`a` is all zeros", a=np.array([0, 0]), b=np.array([1, 1]), expected=0)
    yield Case("`b` is all zeros", a=np.array([1, 1]), b=np.array([0, 0]), expected=0)


def judge_cosine(case: Case, result: Any) -> None:
    require(close(as_number(result), case.expected), "That is not the cosine similarity.")


def _divides_by_zero(case: Case, result: Any) -> bool:
    has_zeros = not (case["a"].any() and case["b"].any())
    return has_zeros and (_raises(result, "ZeroDivisionError") or np.isnan(result))


COSINE = Exercise(
    name="cosine_between",
    title="Cosine similarity",
    points=1,
    hints=[
        "`a * b` multiplies two arrays entry by entry, so `(a * b).sum()` is the dot product.",
        "The length of `a` is the square root of its dot product with itself. Work out both "
        "lengths first, and return 0 if either is 0.",
    ],
    cases=cosine_cases,
    judge=judge_cosine,
    criteria=criteria(
        idea="Divides the dot product by the product of the two lengths.",
        numbers="Works for entries of any size and sign, not only for 0 and 1.",
        edges="Returns 0 if either vector is all zeros.",
        form="Returns one number, unrounded.",
    ),
    mistakes=[
        *(
            Mistake(name, advice, gives(name))
            for name, advice in {
                "not_divided": "this is the dot product: divide it by both lengths.",
                "no_root": "a length is the square root of the sum of squares: take the root.",
                "brackets": "`x / y * z` multiplies by z: put the two lengths in brackets.",
                "no_squares": "square the entries before you add them up for a length.",
            }.items()
        ),
        Mistake(
            "zero_length",
            "a vector of zeros has length 0, so this divides by 0: return 0 before you divide.",
            _divides_by_zero,
        ),
    ],
    off_limits=("sklearn", "scipy.spatial"),
)
