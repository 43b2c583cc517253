"""Hidden cases of chapter 0."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd

from course_utils.checking import EDGES, IDEA, Case
from course_utils.hidden import REFERENCE
from course_utils.hidden.awkward import Draw, Ids, Reals, Size, Trait, drawn
from course_utils.solutions import basics as solutions

ID_TRAITS = (Trait.ZERO, Trait.NEGATIVE, Trait.LONG_IDS, Trait.LARGE, Trait.LETTER_CASE)
N_USERS, N_ITEMS = 14, 11


def _case(about: str, criterion: str, **inputs: Any) -> Case:
    return Case(about, **inputs, expected=REFERENCE, criterion=criterion)


def _ids(rng: np.random.Generator, count: int, trait: Trait = Trait.PLAIN) -> list[Any]:
    """Distinct ids, with the awkward ones first."""
    return Ids("ids", text=True).pool(Draw(rng, trait, {"ids": count})).tolist()


def _likes(rng: np.random.Generator, users: list[Any], items: list[Any]) -> pd.DataFrame:
    """Each item has one like more than the next.

    The first user likes just the second and the fourth item. The second user likes just the first.
    """
    rows = [(users[0], items[1]), (users[0], items[3]), (users[1], items[0])]
    for position, item in enumerate(items):
        n_more = len(items) - position - (position in (0, 1, 3))
        rows += [(users[2 + other], item) for other in rng.permutation(len(users) - 2)[:n_more]]
    table = pd.DataFrame(rows, columns=["user", "item"])
    return table.sample(frac=1, random_state=rng).reset_index(drop=True)


def _awkward_tables(likes: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    yield "rows with the labels of a larger table", likes.set_axis(3 * likes.index[::-1] + 7)
    yield "columns in another order", likes[["item", "user"]]


def most_popular_unseen(rng: np.random.Generator) -> Iterator[Case]:
    for k in (3, 4, 6):
        users, items = _ids(rng, N_USERS), _ids(rng, N_ITEMS)
        likes = _likes(rng, users, items)
        yield _case("ordinary likes", IDEA, likes=likes, user=users[0], k=k)
    for trait in ID_TRAITS:
        names = _ids(rng, N_USERS, trait)
        table = _likes(rng, names, _ids(rng, N_ITEMS, trait))
        for user in names[:2]:
            yield _case(trait.value, EDGES, likes=table, user=user, k=4)
    user = users[0]
    everything = pd.DataFrame({"user": 1_000, "item": items})
    for about, table, who, k in [
        *((about, table, user, 4) for about, table in _awkward_tables(likes)),
        ("a new user", likes, 1_000, 4),
        ("a list of one", likes, user, 1),
        ("more asked for than there is", likes, user, N_ITEMS + 3),
        ("a user who has liked every item", pd.concat([likes, everything]), 1_000, 3),
        ("items with equally many likes", likes.groupby("item").head(3), 1_000, 5),
    ]:
        yield _case(about, EDGES, likes=table.copy(), user=who, k=k)
    many = _likes(rng, _ids(rng, 44), _ids(rng, 40))
    yield _case("a long list", EDGES, likes=many, user=1_000, k=30)


def count_also_liked(rng: np.random.Generator) -> Iterator[Case]:
    for position in (1, 2, 3):
        users, items = _ids(rng, N_USERS), _ids(rng, N_ITEMS)
        likes = _likes(rng, users, items)
        yield _case("ordinary likes", IDEA, likes=likes, item=items[position])
    for trait in ID_TRAITS:
        names = _ids(rng, N_ITEMS, trait)
        table = _likes(rng, _ids(rng, N_USERS, trait), names)
        for item in names[:2]:
            yield _case(trait.value, EDGES, likes=table, item=item)
    alone = pd.concat([likes, pd.DataFrame({"user": [1_000], "item": [1_000]})], ignore_index=True)
    alike = pd.concat([likes, pd.DataFrame({"user": 1_000, "item": [1_000, 1_001, 1_002]})])
    for about, table, item in [
        *((about, table, items[2]) for about, table in _awkward_tables(likes)),
        ("an item with one like", likes, items[-1]),
        ("an item that nobody liked", likes, 1_000),
        ("an item whose fan liked nothing else", alone, 1_000),
        ("other items with just the same fans", alike.reset_index(drop=True), 1_001),
    ]:
        yield _case(about, EDGES, likes=table, item=item)
    items = _ids(rng, 40)
    yield _case("many items", EDGES, likes=_likes(rng, _ids(rng, 44), items), item=items[0])


def cosine_between(rng: np.random.Generator) -> Iterator[Case]:
    for n_both, n_a, n_b in rng.integers([2, 1, 5], [9, 5, 12], size=(3, 3)):
        pairs = np.repeat([[1, 1], [1, 0], [0, 1], [0, 0]], [n_both, n_a, n_b, 3], axis=0)
        a, b = rng.permutation(pairs).T.astype(float)
        yield _case("vectors of zeros and ones", IDEA, a=a, b=b)
    for about, first, second in [
        ("a first vector of zeros", 0 * a, b),
        ("a second vector of zeros", a, 0 * b),
        ("two vectors of zeros", 0 * a, 0 * b),
        ("vectors that share nothing", a, 1 - a),
        ("the same vector twice", a, a),
    ]:
        yield _case(about, EDGES, a=first, b=second)
    stars = rng.integers(2, 6, size=(2, 8))
    for about, first, second in [
        ("whole numbers above 1", stars[0], stars[1]),
        ("opposite vectors", stars[0], -stars[0]),
        ("no entry above 0", -a, -b),
        ("entries that add up to 0", np.array([2.0, -2.0, 0.0]), np.array([3.0, -1.0, -2.0])),
        ("vectors of length 1", np.array([1.0, 0.0]), np.array([1.0, 0.0])),
    ]:
        yield _case(about, "numbers", a=first, b=second)
    arguments = {"a": Reals("entries"), "b": Reals("entries")}
    for case in drawn(rng, {"entries": Size(12)}, arguments, without=[Trait.ZERO]):
        case.criterion = "numbers"
        yield case


def _lists(
    rng: np.random.Generator,
    n_relevant: int,
    length: int,
    hits: list[int],
    trait: Trait = Trait.PLAIN,
) -> dict[str, list[Any]]:
    """`relevant`, and a `recommended` of `length` items whose hits are at the ranks `hits`."""
    ids = _ids(rng, 2 * max(n_relevant, length), trait)
    # Awkward ids come in pairs that look alike, so one of each pair is relevant.
    relevant, others = ids[::2][:n_relevant], ids[1::2]
    found, missed = iter(relevant), iter(others)
    recommended = [next(found if rank in hits else missed) for rank in range(1, length + 1)]
    shuffled = [relevant[position] for position in rng.permutation(n_relevant)]
    return {"relevant": shuffled, "recommended": recommended}


def _some_ranks(rng: np.random.Generator, k: int) -> list[int]:
    """From two to k - 3 ranks, none of them the first or the last."""
    return rng.choice(np.arange(2, k), rng.integers(2, k - 2), replace=False).tolist()


def _metric_cases(rng: np.random.Generator, surplus: int = 0) -> Iterator[Case]:
    """What the three metrics share. A plain case has `surplus` relevant items more than k."""

    def case(about: str, criterion: str, k: int, *shape: Any) -> Case:
        return _case(about, criterion, **_lists(rng, *shape), k=k)

    for k in (7, 9, 12):
        yield case("an ordinary list", IDEA, k, k + surplus, k, _some_ranks(rng, k))

    yield case("fewer relevant items than k", "divisor", 10, 4, 10, [1, 4, 9])
    yield case("more relevant items than k", "divisor", 6, 15, 6, _some_ranks(rng, 6))
    yield case("one relevant item", "divisor", 10, 1, 10, [int(rng.integers(2, 10))])
    yield case("a list that is shorter than k", "divisor", 10, 12, 4, [2, 3])
    yield case("a short list, and few relevant items", "divisor", 10, 6, 3, [1, 3])
    yield case("a perfect list", "divisor", 8, 3, 8, [1, 2, 3])
    repeated = case("relevant items that repeat", "divisor", 10, 4, 10, [2, 5, 6])
    repeated["relevant"].extend(repeated["relevant"] * 2)
    yield repeated

    for trait in ID_TRAITS:
        yield case(trait.value, EDGES, 6, 6, 6, [2, 3, 5], trait)
    yield case("hits at rank k and after it", EDGES, 5, 5, 12, [2, 5, 6, 11])
    yield case("hits only after rank k", EDGES, 3, 3, 8, [4, 7])
    yield case("a hit at every rank", EDGES, 4, 4, 4, [1, 2, 3, 4])
    yield case("a k of 1, and a hit", EDGES, 1, 1, 1, [1])
    yield case("a k of 1, and a miss", EDGES, 1, 1, 3, [2])
    yield case("a long list", EDGES, 300, 300, 300, _some_ranks(rng, 300))
    yield case("no hits", EDGES, 5, 5, 5, [])
    yield case("nothing relevant", EDGES, 5, 0, 5, [])
    yield case("an empty list", EDGES, 5, 5, 0, [])
    yield case("nothing relevant, and an empty list", EDGES, 5, 0, 0, [])


def _with_slips(
    cases: Iterator[Case], slips: Callable[[list[Any], list[Any], int], dict[str, Any]]
) -> Iterator[Case]:
    """Note on the idea's cases what the slips with a cost of their own give."""
    for case in cases:
        case.facts = slips(*case.inputs.values()) if case.criterion == IDEA else None
        yield case


def _hits(relevant: list[Any], recommended: list[Any]) -> list[Any]:
    return [item for item in recommended if item in relevant]


def precision_and_recall(rng: np.random.Generator) -> Iterator[Case]:
    def slips(relevant: list[Any], recommended: list[Any], k: int) -> dict[str, Any]:
        return {"capped": (len(_hits(relevant, recommended)) / k,) * 2}

    return _with_slips(_metric_cases(rng, surplus=4), slips)


def average_precision(rng: np.random.Generator) -> Iterator[Case]:
    def slips(relevant: list[Any], recommended: list[Any], k: int) -> dict[str, float]:
        return {
            "over_hits": solutions.average_precision(_hits(relevant, recommended), recommended, k),
            "not_divided": k * solutions.average_precision(relevant, recommended, k),
        }

    return _with_slips(_metric_cases(rng), slips)


def ndcg(rng: np.random.Generator) -> Iterator[Case]:
    def slips(relevant: list[Any], recommended: list[Any], k: int) -> dict[str, float]:
        hits = _hits(relevant, recommended)
        return {
            "best_of_hits": solutions.ndcg(hits, recommended, k),
            "not_divided": sum(solutions.ndcg([hit], recommended, k) for hit in hits),
        }

    return _with_slips(_metric_cases(rng), slips)
