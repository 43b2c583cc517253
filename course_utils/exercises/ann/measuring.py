"""Recall, the comparison of searches, and the choice of nprobe."""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from course_utils.checking import (
    Case,
    Exercise,
    Mistake,
    as_array,
    as_frame,
    as_number,
    close,
    criteria,
    gives,
    require,
)

MAX_EXPERIMENTS = 25
#: How long a search sleeps; and one whose name starts with "slow".
SEARCH_MS, SLOW_SEARCH_MS = 1, 12


def recall_cases() -> Iterator[Case]:
    yield Case(
        "one query finds three of its four neighbours, the other two",
        exact=np.array([[1, 2, 3, 4], [5, 6, 7, 8]]),
        found=np.array([[2, 1, 3, 6], [8, 0, 5, 4]]),
        expected=0.625,
        facts={"positions": 0.125, "pooled": 0.875, "first": 0.75, "count": 2.5, "sum": 1.25},
    )
    yield Case(
        "padding",
        exact=np.array([[0, 1, 2, 3]]),
        found=np.array([[3, -1, -1, -1]]),
        expected=0.25,
        facts={"padding": 1.0},
    )
    yield Case(
        "an index found twice",
        exact=np.array([[4, 5, 6, 7]]),
        found=np.array([[5, 5, 9, 8]]),
        expected=0.25,
        facts={"repeats": 0.5},
    )
    yield Case("nothing found", exact=np.array([[0, 1]]), found=np.array([[-1, -1]]), expected=0.0)


def judge_recall(case: Case, result: Any) -> None:
    require(close(as_number(result), case.expected), "That is not the mean share that was found.")


RECALL_AT_K = Exercise(
    name="recall_at_k",
    title="Recall",
    points=1,
    hints=[
        "Work on one query first: how many of the true indices are among the found ones? Sets "
        "or `np.isin` will tell you.",
        "Divide by k, not by how many were found. No true index is -1, so padding never matches.",
    ],
    cases=recall_cases,
    judge=judge_recall,
    criteria=criteria(
        idea="Averages, over the queries, the share of the true neighbours that were found.",
        edges="Counts padding as a miss, and an index that was found twice once.",
        form="Returns one number, from 0 to 1.",
    ),
    mistakes=[
        Mistake(name, advice, gives(name))
        for name, advice in {
            "positions": "this compares position by position, but order does not matter.",
            "pooled": "an index found for one query was credited to another: go row by row.",
            "first": "this is the first query's share alone: take the mean over all the rows.",
            "count": "this is the mean number found: divide by k to get a share.",
            "sum": "the queries' shares are added up: take their mean.",
            "padding": "this divides by how many were found. Padding is a miss: divide by k.",
            "repeats": "an index found twice was counted twice: go through the true indices "
            "and ask whether each was found.",
        }.items()
    ],
    off_limits=("faiss", "course_utils.ann"),
)


def run_comparison(
    answer: Callable[..., Any],
    indices_returned: dict[str, np.ndarray],
    vectors: np.ndarray,
    queries: np.ndarray,
    exact: np.ndarray,
) -> Any:
    """Hand the answer searches that return the given indices and claim a distance of 0."""
    all_queries = queries.copy()
    calls: list[tuple[str, float, float]] = []

    def search_for(name: str, indices: np.ndarray) -> Callable[..., tuple[np.ndarray, np.ndarray]]:
        def search(queries: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
            if np.ndim(queries) != 2:
                raise ValueError("search takes a 2-D array, with one query a row")
            if k != exact.shape[1]:
                raise ValueError(f"k should be the width of `exact`, which is {exact.shape[1]}")
            start = time.perf_counter()
            time.sleep((SLOW_SEARCH_MS if name.startswith("slow") else SEARCH_MS) / 1000)
            found = indices[[_row_of(query, all_queries) for query in queries]]
            calls.append((name, start, time.perf_counter()))
            return np.zeros(found.shape), found

        return search

    searches = {name: search_for(name, indices) for name, indices in indices_returned.items()}
    began = time.perf_counter()
    table = answer(searches, vectors, queries, exact)
    return _with_latency_judged(table, _possible_ms(calls, began, time.perf_counter()))


def _row_of(query: np.ndarray, queries: np.ndarray) -> int:
    return int(abs(queries - query).sum(axis=1).argmin())


def _possible_ms(
    calls: list[tuple[str, float, float]], began: float, ended: float
) -> dict[str, tuple[float, float]]:
    """For each search, the least and the most that a timer around its calls can have shown.

    The most is the gap between the other searches' calls, so a busy machine fails nobody.
    """
    bounds = {}
    for name in {name for name, _, _ in calls}:
        own = [(start, end) for other, start, end in calls if other == name]
        before = [end for other, _, end in calls if other != name and end <= own[0][0]]
        after = [start for other, start, _ in calls if other != name and start >= own[-1][1]]
        longest = min(after, default=ended) - max(before, default=began)
        bounds[name] = 1000 * min(end - start for start, end in own), 1000 * longest
    return bounds


def _with_latency_judged(table: Any, bounds: dict[str, tuple[float, float]]) -> Any:
    """The table, with a column that says of each row whether it has its search's time."""
    if not isinstance(table, pd.DataFrame) or "latency_ms" not in table:
        return table
    # Rounding to whole milliseconds is no fault.
    rows = zip(table.index, table["latency_ms"], strict=True)
    return table.assign(
        latency_is=[
            "too small" if ms < 0.5 * low else "too large" if ms > high + 0.5 else "right"
            for name, ms in rows
            for low, high in [bounds.get(name, (0, math.inf))]
        ]
    )


def comparison_cases() -> Iterator[Case]:
    data = {
        "vectors": np.array([[1.0, 0], [0, 2], [3, 4], [6, 8]]),
        "queries": np.array([[0.0, 0], [3, 8]]),
        "exact": np.array([[0, 1], [3, 2]]),
    }
    columns = ["mean_distance", "recall"]
    yield Case(
        "two searches that return these indices, and claim that every distance is 0",
        indices_returned={"good": np.array([[1, 0], [3, 2]]), "poor": np.array([[0, 3], [2, 3]])},
        **data,
        expected=pd.DataFrame([[2.5, 1.0], [4.5, 0.75]], ["good", "poor"], columns),
        facts={"trusted": [0, 0], "squared": [7.5, 31.5]},
    )
    yield Case(
        "a search that pads one row",
        indices_returned={"short": np.array([[1, -1], [3, 2]])},
        **data,
        expected=pd.DataFrame([[3.0, 0.75]], ["short"], columns),
        facts={"padding": [4.75], "mean_of_means": [2.75]},
    )
    yield Case(
        "a slow search and then a quick one, each to be timed by itself",
        indices_returned=dict.fromkeys(("slow", "quick"), data["exact"]),
        **data,
        expected=pd.DataFrame([[2.5, 1.0], [2.5, 1.0]], ["slow", "quick"], columns),
        criterion="latency",
    )


def judge_comparison(case: Case, result: Any) -> None:
    table = as_frame(result, ["latency_ms", "mean_distance", "recall"])
    names = list(case.expected.index)
    require(sorted(map(str, table.index)) == sorted(names), "The index should be the names.")
    as_array(table["latency_ms"], (None,), "latency_ms")
    if case.criterion == "latency":
        wrong = set(table.get("latency_is", ())) - {"right"}
        require(
            "too small" not in wrong, "latency_ms is too small. Is it in seconds, or for one query?"
        )
        require(
            not wrong,
            "latency_ms is too large. Start the timer anew for each search, and give milliseconds.",
        )
    order = [list(table.index).index(name) for name in names]
    for column in ("mean_distance", "recall"):
        values = as_array(table[column], (None,), column)[order]
        require(close(values, case.expected[column], rtol=1e-4), f"The {column} is not right.")


def _mean_distance_shows(slip: str) -> Callable[[Case, Any], bool]:
    return lambda case, result: close(result["mean_distance"].sort_index(), case.facts[slip])


COMPARE_SEARCHES = Exercise(
    name="compare_searches",
    title="Compare searches",
    points=2,
    hints=[
        "Read `time.perf_counter()` before and after `search(queries, k)`, where k is "
        "`exact.shape[1]`. You may call your `recall_at_k`.",
        "`vectors[found]` has shape (q, k, d), and `queries[:, None, :]` lines up with it.",
        "NumPy reads the index -1 as the last row, so mask the distances with `found >= 0` "
        'before the mean. `pd.DataFrame.from_dict(rows, orient="index")` makes the table.',
    ],
    cases=comparison_cases,
    judge=judge_comparison,
    criteria=criteria(
        idea="Gives each search's recall, and the true mean distance to what it found.",
        latency="Times each search by itself, in milliseconds for one call with all the queries.",
        edges="Leaves padding out of the mean, and counts an index that was found twice once.",
        form="Returns a frame with the names as its index, and the three columns.",
    ),
    mistakes=[
        Mistake(name, advice, _mean_distance_shows(name))
        for name, advice in {
            "trusted": "this averages the distances that the search reported: compute the true "
            "ones from `vectors` and the indices.",
            "squared": "the distances are squared: take each root before the mean.",
            "padding": "the padding -1 was read as the last row of `vectors`: leave it out.",
            "mean_of_means": "this averages each query first: take one mean over all the pairs.",
        }.items()
    ],
    off_limits=("course_utils.ann",),
    driver=run_comparison,
)


class TooManyExperiments(Exception):
    """The answer has used up its calls."""


def run_choice(answer: Callable[..., Any], recalls: Sequence[float], target: float) -> Any:
    """Hand the answer a `recall_of` that looks up `recalls`, the first being for nprobe 1."""
    calls: list[int] = []

    def recall_of(nprobe: int) -> float:
        calls.append(nprobe)
        if len(calls) > MAX_EXPERIMENTS:
            stuck = f", again and again with {nprobe}" if calls.count(nprobe) > 4 else ""
            raise TooManyExperiments(f"recall_of was called over {MAX_EXPERIMENTS} times{stuck}")
        if nprobe not in range(1, len(recalls) + 1):
            raise ValueError(f"nprobe is a whole number from 1 to {len(recalls)}, not {nprobe}")
        return float(recalls[int(nprobe) - 1])

    return answer(recall_of, len(recalls), target)


def choice_cases() -> Iterator[Case]:
    recalls = [0.3, 0.5, 0.7, 0.8, 0.8, 0.85, 0.9, 0.95, 0.95, 0.95]
    for about, target, nprobe in [
        ("the target lies between two recalls", 0.82, 6),
        ("the target is met exactly", 0.7, 3),
        ("two values give the same recall", 0.8, 4),
        ("one list is enough", 0.1, 1),
        ("the target is out of reach", 0.99, None),
    ]:
        yield Case(
            f"{about} (`recalls` is what recall_of gives for nprobe 1, 2, ...)",
            recalls=recalls,
            target=target,
            expected=nprobe,
        )
    for about, target, nprobe in [("1,000 lists", 0.6995, 700), ("every list is needed", 1, 1000)]:
        recall_by_list = np.arange(1, 1001) / 1000
        yield Case(about, recalls=recall_by_list, target=target, expected=nprobe)


def judge_choice(case: Case, result: Any) -> None:
    if case.expected is None:
        require(result is None, "No nprobe reaches this target, so the result should be None.")
        return
    require(
        as_number(result) == case.expected,
        "That is not the smallest nprobe that reaches the target.",
    )


CHOOSE_NPROBE = Exercise(
    name="choose_nprobe",
    title="Choose nprobe",
    points=2,
    hints=[
        "Recall never falls, so one experiment in the middle of a range rules out half of it.",
        "First try `n_lists`, to learn whether any answer exists. Then keep `low` and `high` so "
        "that the answer lies between them, and halve the gap until they meet.",
    ],
    cases=choice_cases,
    judge=judge_choice,
    criteria=criteria(
        idea="Finds the smallest nprobe that reaches the target, within 25 experiments.",
        edges="Copes with a target that is met exactly, met at either end, or out of reach.",
        form="Returns that nprobe as a number, counting from 1.",
    ),
    mistakes=[
        Mistake(
            "stuck",
            "the range has stopped shrinking. Move past a value that falls short.",
            lambda case, result: "again and again" in result.message,
        ),
        Mistake(
            "scan",
            "this tries too many values. Halve the range with each call: a binary search.",
            lambda case, result: result.kind == "TooManyExperiments",
            cost=0.75,
        ),
        Mistake(
            "strict",
            "a recall equal to the target is good enough: compare with >=.",
            lambda case, result: (
                case["target"] in case["recalls"]
                and result == np.searchsorted(case["recalls"], case["target"], "right") + 1
            ),
        ),
        Mistake(
            "not_the_first",
            "this meets the target, but a smaller nprobe has the same recall: keep searching.",
            lambda case, result: (
                result > case.expected
                and case["recalls"][result - 1] == case["recalls"][case.expected - 1]
            ),
        ),
        Mistake(
            "one_short",
            "this is the last nprobe that falls short: return the first that does not.",
            lambda case, result: result == case.expected - 1,
            cost=0.5,
        ),
        Mistake(
            "one_over",
            "this is one more than the smallest nprobe that reaches the target.",
            lambda case, result: result == case.expected + 1,
            cost=0.5,
        ),
        Mistake(
            "unreachable",
            "even n_lists falls short here: test that, and return None.",
            lambda case, result: case.expected is None and result > 0,
        ),
    ],
    driver=run_choice,
)
