"""Product quantisation: encoding, and distances from codes."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from course_utils.checking import (
    Case,
    Exercise,
    Mistake,
    as_array,
    as_indices,
    criteria,
    gives,
    require,
)
from course_utils.exercises.ann.searching import close_distances

CODEBOOKS = np.array([[[0.0, 0], [3, 4], [9, 0]], [[0, 12], [0, 0], [8, 6]]])


def encoding_cases() -> Iterator[Case]:
    yield Case(
        "two subvectors of two numbers, with three codewords each",
        vectors=np.array([[1.0, 1, 1, 11], [8, 1, 7, 7], [3, 5, 1, 0], [0, 1, 9, 5]]),
        codebooks=CODEBOOKS,
        expected=np.array([[0, 0], [2, 2], [1, 1], [0, 2]]),
        facts={
            "one_codebook": [[0, 1], [2, 1], [1, 0], [0, 2]],
            "interleaved": [[0, 0], [1, 0], [1, 1], [1, 1]],
            "farthest": [[2, 1], [0, 1], [2, 0], [2, 0]],
            "distances": [[2, 2], [2, 2], [1, 1], [1, 2]],
            "dot_product": [[2, 0], [2, 2], [1, 2], [1, 2]],
        },
    )
    yield Case(
        "three subvectors of one number",
        vectors=np.array([[0.9, 12, -3]]),
        codebooks=np.array([[[0.0], [1]], [[10], [20]], [[5], [-5]]]),
        expected=np.array([[1, 0, 1]]),
    )
    yield Case(
        "one codeword lies along an axis, the other along the diagonal",
        vectors=np.zeros((1, 2)),
        codebooks=np.array([[[5.0, 0], [3, 3]]]),
        expected=np.array([[1]]),
        facts={"manhattan": [[0]]},
    )


def judge_encoding(case: Case, result: Any) -> None:
    codebooks, vectors = case["codebooks"], case["vectors"]
    codes = as_indices(result, (len(vectors), len(codebooks)))
    n_codewords = codebooks.shape[1]
    require(
        ((codes >= 0) & (codes < n_codewords)).all(),
        f"A code is a codeword's number, from 0 to {n_codewords - 1}.",
    )

    def squared_error(codes: np.ndarray) -> np.ndarray:
        rebuilt = np.hstack([book[code] for book, code in zip(codebooks, codes.T, strict=True)])
        return np.square(vectors - rebuilt).sum(axis=1)

    slack = 2e-6 * np.square(vectors).sum(axis=1).max()  # For single precision.
    worse = np.flatnonzero(squared_error(codes) > squared_error(case.expected) * 1.00001 + slack)
    require(not worse.size, f"A nearer codeword exists in the rows {worse[:5].tolist()}.")


PQ_ENCODE = Exercise(
    name="pq_encode",
    title="Encode with a product quantiser",
    points=2,
    hints=[
        "Read m and s from `codebooks.shape`. Subvector j of all the vectors is "
        "`vectors[:, j * s : (j + 1) * s]`. A loop over the m subvectors is fine.",
        "For one subvector, `subvector[:, None, :] - codebooks[j]` has shape (n, c, s). "
        "Reduce the last axis to a squared distance, then take the `argmin` over the codewords.",
    ],
    cases=encoding_cases,
    judge=judge_encoding,
    criteria=criteria(
        idea="Gives each subvector of each vector the number of its nearest codeword.",
        edges="Copes with ties, one subvector, hundreds of codewords, and values of any size.",
        form="Returns an array of integers, with a row for each vector.",
    ),
    mistakes=[
        Mistake(name, advice, gives(name))
        for name, advice in {
            "one_codebook": "only codebooks[0] was used, but subvector j has codebooks[j].",
            "interleaved": "this takes every m-th number, but a subvector is s numbers in a row.",
            "farthest": "these are the farthest codewords: take the argmin.",
            "distances": "these are the smallest distances: argmin, not min, says whose they are.",
            "manhattan": "this adds absolute differences: Euclidean distance adds their squares.",
            "dot_product": "these codewords have the largest dot product: use the distance.",
        }.items()
    ],
    off_limits=("faiss",),
)


def distance_cases() -> Iterator[Case]:
    yield Case(
        "three vectors of two subvectors",
        query=np.array([0.0, 0, 0, 12]),
        codes=np.array([[1, 1], [2, 1], [1, 0]]),
        codebooks=CODEBOOKS,
        expected=np.array([13.0, 15, 5]),
        facts={"added_roots": [17, 21, 5]},
    )
    yield Case(
        "a query that is no codeword",
        query=np.array([3.0, 0, 0, 4]),
        codes=np.array([[0, 1], [1, 1]]),
        codebooks=CODEBOOKS,
        expected=np.array([5.0, 32**0.5]),
        facts={"compressed_query": [0, 5]},
    )


def judge_distances(case: Case, result: Any) -> None:
    distances = as_array(result, (len(case["codes"]),))
    require(
        close_distances(distances, case.expected, case["query"], case["codebooks"]),
        "These are not the distances from the query to the rebuilt vectors.",
    )


PQ_DISTANCES = Exercise(
    name="pq_distances",
    title="Distances by table look-up",
    points=2,
    hints=[
        "First fill a table of shape (m, c): entry [j, w] is the squared distance from "
        "subvector j of the query to codeword w of `codebooks[j]`.",
        "`table[j, codes[:, j]]` is what subvector j adds for every vector. "
        "Add up all m, and take the root last.",
    ],
    cases=distance_cases,
    judge=judge_distances,
    criteria=criteria(
        idea="Adds up the squared distances from the query's subvectors to the stored codewords.",
        edges="Copes with a distance of 0, a single subvector, and values of any size.",
        form="Returns one Euclidean distance for each vector, not its square.",
    ),
    mistakes=[
        Mistake(
            "squared",
            "these distances are squared: take the root of each sum.",
            mends=lambda case, result: [np.sqrt(result)],
        ),
        Mistake(
            "sorted",
            "the distances are right, but sorted: keep them in the order of `codes`.",
            mends=lambda case, result: [np.take(result, case.expected.argsort().argsort())],
        ),
        Mistake(
            "added_roots",
            "the subvectors' distances were added, but only their squares add up.",
            gives("added_roots"),
        ),
        Mistake(
            "compressed_query",
            "the query was replaced by its nearest codewords: use it as it is.",
            gives("compressed_query"),
        ),
    ],
    off_limits=("faiss",),
)
