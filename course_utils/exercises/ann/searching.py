"""Exact search, and search in an inverted file."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from course_utils.checking import (
    Case,
    Exercise,
    Mistake,
    as_array,
    as_indices,
    as_parts,
    close,
    criteria,
    require,
)

READY_MADE = (
    "faiss",
    "sklearn.neighbors",
    "scipy.spatial.KDTree",
    "scipy.spatial.cKDTree",
    "course_utils.ann",
)
NEIGHBOURS_FORM = "Returns (distances, indices): Euclidean distances, and row numbers as integers."

POINTS = np.array([[7.0, 9], [1, 3], [13, 6], [4, 5], [1, 1.5], [-5, 1], [1, -2], [10, 13]])


def _true_distances(case: Case, indices: Any) -> np.ndarray:
    return np.hypot.reduce(case["vectors"][np.asarray(indices, int)] - case["query"], 1, initial=0)


def _all_distances(case: Case) -> np.ndarray:
    return np.sort(_true_distances(case, range(len(case["vectors"]))))


def close_distances(actual: Any, expected: Any, *points: np.ndarray) -> bool:
    """Loose enough for single precision, where a square's error grows with the points' lengths."""
    scale = max(np.square(some).sum(axis=-1).max() for some in points)
    return close(np.multiply(actual, np.abs(actual)), np.square(expected), 2e-5, 2e-6 * scale)


def judge_neighbours(case: Case, result: Any) -> None:
    """Any rows will do that really lie at the expected distances."""
    distances, indices = as_parts(result, "distances", "indices")
    shape = (len(case.expected[0]),)
    distances = as_array(distances, shape, "The distances")
    indices = as_indices(indices, shape, "The indices")
    in_range = (indices >= 0) & (indices < len(case["vectors"]))
    require(in_range.all(), "The indices should be row numbers of `vectors`.")
    require(len(set(indices)) == len(indices), "No row should be returned twice.")
    points = case["vectors"], case["query"]
    require(
        close_distances(distances, _true_distances(case, indices), *points),
        "These are not the Euclidean distances from the query to the rows that you returned.",
    )
    is_sorted = close_distances(distances, np.sort(distances), *points)
    require(is_sorted, "The distances should be in ascending order.")
    require(
        close_distances(distances, case.expected[0], *points), "These are not the rows asked for."
    )


SQUARED = Mistake(
    "squared",
    "these distances are squared: take the root.",
    mends=lambda case, result: [(np.sqrt(result[0]), result[1])],
)
SWAPPED = Mistake(
    "swapped",
    "the indices come first here: return (distances, indices).",
    mends=lambda case, result: [result[::-1]],
)
UNSORTED = Mistake(
    "unsorted",
    "these are the right rows, but not in order of distance. np.argpartition, for one, "
    "does not sort the rows that it picks.",
    mends=lambda case, result: [[np.take(part, np.argsort(result[0])) for part in result]],
)
ONLY_INDICES = Mistake(
    "only_indices",
    "these are the right rows, but their distances are missing: return (distances, indices).",
    mends=lambda case, result: [(_true_distances(case, result), result)],
    cost=0.5,
)


def nearest_cases() -> Iterator[Case]:
    query = np.array([1.0, 1])
    yield Case(
        "the three nearest of eight points",
        vectors=POINTS,
        query=query,
        k=3,
        expected=([0.5, 2.0, 3.0], [4, 1, 6]),
    )
    yield Case(
        "k left at its default",
        vectors=POINTS,
        query=query,
        expected=([0.5, 2.0, 3.0, 5.0, 6.0], [4, 1, 6, 3, 5]),
    )
    yield Case(
        "the query is one of the rows, and two rows tie",
        vectors=np.array([[2.0, 1, 2], [0, 0, 0], [0, 0, 7], [0, 3, 0]]),
        query=np.zeros(3),
        k=3,
        expected=([0.0, 3.0, 3.0], [1, 0, 3]),
    )
    yield Case(
        "k is larger than the number of rows",
        vectors=POINTS[:2],
        query=query,
        k=4,
        expected=([2.0, 10.0], [1, 0]),
    )
    # np.argpartition happens to sort short arrays, so only a long one shows a missing sort.
    positions = np.arange(1000) * 37 % 1000
    yield Case(
        "many neighbours among 1,000 points on a line",
        vectors=positions[:, None].astype(float),
        query=np.array([-1.0]),
        k=300,
        expected=(np.arange(1.0, 301), np.arange(300) * 973 % 1000),
    )


FIND_TOP_K_NN = Exercise(
    name="find_top_k_nn",
    title="Exact search",
    points=2,
    hints=[
        "`vectors - query` subtracts the query from every row at once. You want one distance a "
        "row, so reduce along `axis=1`.",
        "`np.argsort` gives the row numbers in order of distance. A slice `[:k]` is safe even "
        "when k exceeds the length.",
    ],
    cases=nearest_cases,
    judge=judge_neighbours,
    criteria=criteria(
        idea="Finds the k rows nearest to the query, by Euclidean distance.",
        edges="Copes with ties, a row equal to the query, any k, and values of any size.",
        form=NEIGHBOURS_FORM,
    ),
    mistakes=[
        SQUARED,
        SWAPPED,
        UNSORTED,
        ONLY_INDICES,
        Mistake(
            "unpaired",
            "the indices are right, but these distances are not theirs: index by them.",
            lambda case, result: (
                close(result[1], case.expected[1])
                and close(result[0], _true_distances(case, range(len(result[1]))))
            ),
            cost=0.5,
        ),
        Mistake(
            "farthest",
            "these are the farthest rows: keep the smallest distances.",
            lambda case, result: close(
                np.sort(result[0]), _all_distances(case)[-case.get("k", 5) :]
            ),
        ),
        Mistake(
            "skips_itself",
            "the nearest row was left out. Even one that equals the query counts, at distance 0.",
            lambda case, result: close(result[0], _all_distances(case)[1 : case.get("k", 5) + 1]),
            cost=0.5,
        ),
        Mistake(
            "manhattan",
            "these distances add up absolute differences. Euclidean distance is the root of the "
            "sum of the squared differences.",
            lambda case, result: (
                not close(result[0], _true_distances(case, result[1]))
                and close(result[0], abs(case["vectors"][result[1]] - case["query"]).sum(axis=1))
            ),
            cost=0.75,
        ),
        Mistake(
            "k_exceeds_n",
            "there are fewer than k rows here: ask for min(k, n) neighbours.",
            lambda case, result: "kth" in result.message,
        ),
    ],
    off_limits=READY_MADE,
)


def ivf_cases() -> Iterator[Case]:
    index = {
        "vectors": np.array([[12.0, 0], [0, 0], [6, 0], [4, 3], [0, 12], [3, 0], [10, 8]]),
        "centroids": np.array([[10.0, 0], [0, 10], [0, 0], [-20, -20]]),
        "assignments": np.array([0, 2, 0, 2, 1, 2, 0]),
    }
    query = np.array([4.0, 0])
    yield Case(
        "one list is opened, and a near vector lies just outside it",
        **index,
        query=query,
        k=2,
        nprobe=1,
        expected=([1.0, 3.0], [5, 3]),
    )
    yield Case(
        "two lists are opened",
        **index,
        query=query,
        k=4,
        nprobe=2,
        expected=([1.0, 2.0, 3.0, 4.0], [5, 2, 3, 1]),
        facts={"one_list": [1, 3, 4]},
    )
    yield Case(
        "k and nprobe left at their defaults, and the list holds fewer than k",
        **index,
        query=query,
        expected=([1.0, 3.0, 4.0], [5, 3, 1]),
    )
    yield Case(
        "the only list opened is empty",
        **index,
        query=np.array([-19.0, -19]),
        k=2,
        nprobe=1,
        expected=([], []),
    )


def _is_opened(case: Case) -> np.ndarray:
    to_centroids = np.hypot.reduce(case["centroids"] - case["query"], 1, initial=0)
    nearer_lists = (to_centroids < to_centroids[:, None]).sum(axis=1)
    return nearer_lists[case["assignments"]] < case.get("nprobe", 1)


def _among_candidates(case: Case, rows: Any) -> np.ndarray:
    return _is_opened(case).cumsum()[np.asarray(rows, int)] - 1


def judge_ivf(case: Case, result: Any) -> None:
    judge_neighbours(case, result)
    require(
        _is_opened(case)[np.asarray(result[1], int)].all(),
        "One of these rows is in a list that should have stayed closed.",
    )


SEARCH_IVF = Exercise(
    name="search_ivf",
    title="Search an inverted file",
    points=3,
    hints=[
        "This is two exact searches: one among the centroids for `nprobe` neighbours, then one "
        "among the vectors of those lists. You may call your `find_top_k_nn` for both.",
        "`np.flatnonzero(np.isin(assignments, opened))` gives the row numbers of the vectors in "
        "the opened lists.",
        "The second search returns positions among the candidates. Index the candidates' row "
        "numbers with those positions to get back to rows of `vectors`.",
    ],
    cases=ivf_cases,
    judge=judge_ivf,
    criteria=criteria(
        idea="Opens the nprobe nearest lists, and finds the k nearest vectors in those alone.",
        edges="Copes with empty lists, too few vectors, ties, and a vector equal to the query.",
        form=NEIGHBOURS_FORM,
    ),
    mistakes=[
        SQUARED,
        SWAPPED,
        UNSORTED,
        ONLY_INDICES,
        Mistake(
            "local_indices",
            "the distances are right, but the indices count within the candidates: map them "
            "back to row numbers of `vectors`.",
            lambda case, result: (
                close(result[0], case.expected[0])
                and close(result[1], _among_candidates(case, case.expected[1]))
            ),
            cost=0.5,
        ),
        Mistake(
            "all_lists",
            "this searches more lists than nprobe. An inverted file misses what lies in a closed "
            "list, and here so should you.",
            lambda case, result: close(result[0], _all_distances(case)[: case.get("k", 5)]),
        ),
        Mistake(
            "one_list",
            "only the nearest list was searched: open nprobe of them, and pool their vectors.",
            lambda case, result: close(result[0], case.facts["one_list"]),
        ),
    ],
    off_limits=READY_MADE,
)
