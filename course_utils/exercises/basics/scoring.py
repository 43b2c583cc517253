"""The metrics of one list: precision and recall, average precision, and NDCG."""

import math
from collections.abc import Iterator
from typing import Any

from course_utils.checking import (
    Case,
    Exercise,
    Mistake,
    Raised,
    as_number,
    as_parts,
    close,
    criteria,
    gives,
    require,
)

READY_MADE = (
    "course_utils.pipeline",
    "course_utils.ranking",
    "course_utils.sequences",
    "sklearn.metrics",
)
EDGES_TEXT = "Looks only at the first k items, and copes with empty lists and with any ids."

#: The inputs that the three exercises share: what each is about, `relevant`, `recommended` and k.
LISTS = {
    "plain": ("hits at ranks 1 and 3", "Alien Jaws Up", "Alien Heat Jaws", 3),
    "few": ("fewer relevant items than k", "Jaws Up", "Heat Jaws Big Up", 4),
    "many": ("more relevant items than k", "Alien Big Jaws Rocky Up", "Heat Up", 2),
    "long": ("a hit after rank k does not count", "Jaws Up", "Heat Up Jaws", 2),
    "repeats": ("a relevant item that repeats", "Up Up Jaws", "Up Heat Big Rocky", 4),
    "short": ("a list that is shorter than k", "Alien Jaws Up", "Up", 5),
    "misses": ("no hits", "Up", "Heat", 1),
    "nothing": ("nothing is relevant", "", "Heat Up", 2),
    "empty": ("an empty list", "Up", "", 1),
}


def _case(name: str, expected: Any, **slips: Any) -> Case:
    about, relevant, recommended, k = LISTS[name]
    inputs = {"relevant": relevant.split(), "recommended": recommended.split(), "k": k}
    return Case(about, **inputs, expected=expected, facts=slips)


def _slips(cost: float | None = None, **advice: str) -> list[Mistake]:
    return [Mistake(name, text, gives(name), cost=cost) for name, text in advice.items()]


def _divides_by_zero(result: Any) -> bool:
    if isinstance(result, Raised):
        return result.kind == "ZeroDivisionError"
    return not math.isfinite(result)


SHARED_SLIPS = [
    *_slips(
        no_cut="hits after rank k are counted: look only at `recommended[:k]`.",
        repeats="a relevant item that repeats is counted twice: use `set(relevant)`.",
    ),
    Mistake(
        "nothing_relevant",
        "with no relevant item, this divides by 0: return early in that case.",
        lambda case, result: not case["relevant"] and _divides_by_zero(result),
    ),
    Mistake(
        "past_the_end",
        "the list may be shorter than k: loop over `recommended[:k]`, not over `range(k)`.",
        lambda case, result: len(case["recommended"]) < case["k"] and result.kind == "IndexError",
    ),
]


def _starts_at_zero(case: Case, result: Any) -> bool | None:
    """Only a hit at the first rank makes this slip divide by 0."""
    return _divides_by_zero(result) if case["recommended"][0] in case["relevant"] else None


FROM_ZERO = Mistake(
    "from_zero",
    "this divides by 0 at the first item. Its rank is 1, not 0: use `enumerate(..., start=1)`.",
    _starts_at_zero,
)


def pair_cases() -> Iterator[Case]:
    yield _case("few", (2 / 4, 1.0), counts=(2, 2))
    yield _case("many", (1 / 2, 1 / 5), capped=(1 / 2, 1 / 2))
    yield _case("long", (1 / 2, 1 / 2), no_cut=(1, 1))
    yield _case("repeats", (1 / 4, 1 / 2), repeats=(1 / 4, 1 / 3))
    yield _case("short", (1 / 5, 1 / 3), short_list=(1, 1 / 3))
    for name in ("misses", "nothing", "empty"):
        yield _case(name, (0, 0))


def judge_pair(case: Case, result: Any) -> None:
    names = "precision", "recall"
    for name, value, expected in zip(names, as_parts(result, *names), case.expected, strict=True):
        require(close(as_number(value, f"The {name}"), expected), f"The {name} is not right.")


PRECISION_AND_RECALL = Exercise(
    name="precision_and_recall",
    title="Precision and recall",
    points=1,
    hints=[
        "`set(relevant)` holds each relevant item once, and `recommended[:k]` is the first k.",
        "Count the hits once, and divide that number in two ways. `return x, y` returns a pair.",
    ],
    cases=pair_cases,
    judge=judge_pair,
    criteria=criteria(
        idea="Counts the hits, and gives them as a share of the list and of the relevant items.",
        divisor="Divides by k even for a short list, and counts each relevant item once.",
        edges=EDGES_TEXT,
        form="Returns (precision, recall), each a share from 0 to 1.",
    ),
    mistakes=[
        *_slips(
            cost=1 / 6,
            capped="recall divides by all the distinct relevant items, even if they exceed k.",
        ),
        *_slips(
            counts="these are numbers of hits: divide them, to get shares.",
            short_list="precision divides by k, even if the list is shorter.",
        ),
        *SHARED_SLIPS,
    ],
    off_limits=READY_MADE,
)


def average_precision_cases() -> Iterator[Case]:
    total = 1 + 2 / 3
    yield _case(
        "plain",
        total / 3,
        over_hits=total / 2,
        not_divided=total,
        one_over_rank=(1 + 1 / 3) / 3,
        every_rank=(total + 1 / 2) / 3,
    )
    yield _case("few", 1 / 2, over_k=1 / 4)
    yield _case("many", 1 / 4, over_relevant=1 / 10)
    yield _case("long", 1 / 4, no_cut=(1 / 2 + 2 / 3) / 2)
    yield _case("repeats", 1 / 2, repeats=1 / 3)
    yield _case("short", 1 / 3, short_list=1)
    for name in ("misses", "nothing", "empty"):
        yield _case(name, 0)


def judge_average_precision(case: Case, result: Any) -> None:
    require(close(as_number(result), case.expected), "That is not the average precision.")


AVERAGE_PRECISION = Exercise(
    name="average_precision",
    title="Average precision",
    points=2,
    hints=[
        "`for rank, item in enumerate(recommended[:k], start=1):` gives each item with its rank.",
        "Keep two running numbers: the hits so far, and a total. At a hit, add 1 to the hits, "
        "and then add `hits / rank` to the total.",
        "Divide the total by `min(k, len(set(relevant)))`, unless nothing is relevant.",
    ],
    cases=average_precision_cases,
    judge=judge_average_precision,
    criteria=criteria(
        idea="Adds up the precision at each hit, and divides by the most hits possible.",
        divisor="Divides by the smaller of k and the number of distinct relevant items.",
        edges=EDGES_TEXT,
        form="Returns one number from 0 to 1, unrounded.",
    ),
    mistakes=[
        *_slips(
            cost=0.5,
            over_hits="this divides by the hits found: divide by the most hits possible.",
            not_divided="the sum is right: divide it by the most hits possible.",
        ),
        *_slips(
            one_over_rank="each hit adds 1 / rank here: add the hits so far, divided by the rank.",
            every_rank="the precision is added at every rank here: add it only at a hit.",
            over_k="this divides by k, even if fewer items than that are relevant.",
            over_relevant="this divides by all the relevant items, even if they exceed k.",
            short_list="the divisor depends on k, not on the length of the list.",
        ),
        *SHARED_SLIPS,
        FROM_ZERO,
    ],
    off_limits=READY_MADE,
)


def ndcg_cases() -> Iterator[Case]:
    # What a hit gains at these ranks. At the first it gains 1.
    second, third, fourth, fifth = 0.63092975, 0.5, 0.43067656, 0.38685281
    two, three = 1 + second, 1 + second + third
    yield _case(
        "plain",
        (1 + third) / three,
        best_of_hits=(1 + third) / two,
        one_short=(1 + third) / two,
        not_divided=1 + third,
        from_two=(second + fourth) / (second + third + fourth),
    )
    gain = second + fourth
    yield _case("few", gain / two, all_ranks=gain / (three + fourth), one_short=gain)
    yield _case("many", second / two, all_relevant=second / (three + fourth + fifth))
    yield _case("long", second / two, no_cut=(second + third) / two)
    yield _case("repeats", 1 / two, repeats=1 / three)
    yield _case("short", 1 / three, short_list=1, one_short=1 / two)
    for name in ("misses", "nothing", "empty"):
        yield _case(name, 0)


def judge_ndcg(case: Case, result: Any) -> None:
    require(close(as_number(result), case.expected), "That is not the NDCG.")


NDCG = Exercise(
    name="ndcg",
    title="NDCG",
    points=2,
    hints=[
        "Use the same loop as for average precision. A hit adds `1 / math.log2(rank + 1)`.",
        "The best list has `min(k, len(set(relevant)))` hits, at ranks 1, 2, 3 and so on. "
        "Add up their gains in a second loop.",
    ],
    cases=ndcg_cases,
    judge=judge_ndcg,
    criteria=criteria(
        idea="Adds up 1 / log2(rank + 1) over the hits, and divides by the best possible gain.",
        divisor="Gives the best list k hits, or one for each distinct relevant item if fewer.",
        edges=EDGES_TEXT,
        form="Returns one number from 0 to 1, unrounded.",
    ),
    mistakes=[
        *_slips(one_short="the best list here lacks its last hit: `range(1, n)` stops before n."),
        *_slips(
            cost=0.5,
            best_of_hits="the best list here has only the hits that were found: it should also "
            "have the relevant items that were missed.",
            not_divided="the gain is right: divide it by the best possible gain.",
        ),
        *_slips(
            from_two="the ranks are one too high: a hit at the first rank gains 1 / log2(2).",
            all_ranks="the best list here has k hits, even if fewer items are relevant.",
            all_relevant="the best list here has every relevant item, even if they exceed k.",
            short_list="the best list has k ranks, however short `recommended` is.",
        ),
        *SHARED_SLIPS,
        FROM_ZERO,
    ],
    off_limits=READY_MADE,
)
