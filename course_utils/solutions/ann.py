"""Solutions of chapter 1."""

import time
from collections.abc import Callable

import numpy as np
import pandas as pd

Neighbours = tuple[np.ndarray, np.ndarray]


def find_top_k_nn(vectors: np.ndarray, query: np.ndarray, k: int = 5) -> Neighbours:
    """Find the k rows of `vectors` that are nearest to `query`.

    vectors: float array of shape (n, d), with n >= 1
    query:   float array of shape (d,)
    k:       how many neighbours to find, at least 1; it may exceed n

    Return (distances, indices), both of length min(k, n): the Euclidean
    distances in ascending order, and the row numbers that they belong to.
    A row equal to the query counts, at distance 0. Ties may go either way.

    Off limits: ready-made neighbour searches (Faiss, sklearn.neighbors,
    SciPy's k-d trees, course_utils.ann).
    """
    distances = np.linalg.norm(vectors - query, axis=1)
    nearest = np.argsort(distances)[:k]
    return distances[nearest], nearest


def recall_at_k(exact: np.ndarray, found: np.ndarray) -> float:
    """Measure the share of the true neighbours that a search found.

    exact: integer array of shape (queries, k); each row holds the indices of
           one query's k true neighbours, all different
    found: integer array of the same shape, from the search; -1 is padding,
           where it found fewer than k

    Return the mean, over the queries, of the share of each row of `exact`
    that occurs in the same row of `found`, in any order. An index that was
    found twice counts once.

    Off limits: Faiss and course_utils.ann.
    """
    shares = [np.isin(true, got).mean() for true, got in zip(exact, found, strict=True)]
    return float(np.mean(shares))


def compare_searches(
    searches: dict[str, Callable[[np.ndarray, int], Neighbours]],
    vectors: np.ndarray,
    queries: np.ndarray,
    exact: np.ndarray,
) -> pd.DataFrame:
    """Compare search functions on speed and on the quality of what they find.

    searches: dict from a name to a function. search(queries, k) returns
              (distances, indices), both of shape (len(queries), k). An index
              of -1 is padding; each query has at least one real index. The
              distances are the search's own claim: do not trust them.
    vectors:  float array of shape (n, d), the rows that the indices refer to
    queries:  float array of shape (q, d)
    exact:    integer array of shape (q, k), each query's true neighbours;
              its width is the k to search with

    Return a DataFrame with the names as its index, in any order, and columns
      latency_ms:    wall-clock milliseconds of one call with all the queries
      mean_distance: true Euclidean distance from a query to a row found for
                     it, as one mean over all such pairs; padding is no pair
      recall:        as in recall_at_k

    Off limits: course_utils.ann.
    """
    rows = {}
    for name, search in searches.items():
        start = time.perf_counter()
        _, found = search(queries, exact.shape[1])
        seconds = time.perf_counter() - start

        distances = np.linalg.norm(vectors[found] - queries[:, None, :], axis=2)
        is_found = (exact[:, :, None] == found[:, None, :]).any(axis=2)
        rows[name] = {
            "latency_ms": 1000 * seconds,
            "mean_distance": distances[found >= 0].mean(),
            "recall": is_found.mean(),
        }
    return pd.DataFrame.from_dict(rows, orient="index")


def search_ivf(
    vectors: np.ndarray,
    centroids: np.ndarray,
    assignments: np.ndarray,
    query: np.ndarray,
    k: int = 5,
    nprobe: int = 1,
) -> Neighbours:
    """Search only the lists whose centroids are nearest to `query`.

    vectors:     float array of shape (n, d)
    centroids:   float array of shape (n_lists, d)
    assignments: integer array of shape (n,), the list that each vector is in
    query:       float array of shape (d,)
    nprobe:      how many lists to open, from 1 to n_lists. No two centroids
                 are equally far from the query. A list may be empty.

    Return (distances, indices) for the k nearest vectors in the opened lists:
    Euclidean distances, ascending, and row numbers in `vectors`. If those lists
    hold fewer than k vectors, return them all, with no padding. Ties between
    vectors may go either way.

    Off limits: ready-made neighbour searches, as in find_top_k_nn.
    """
    opened = np.argsort(np.linalg.norm(centroids - query, axis=1))[:nprobe]
    candidates = np.flatnonzero(np.isin(assignments, opened))
    distances = np.linalg.norm(vectors[candidates] - query, axis=1)
    nearest = np.argsort(distances)[:k]
    return distances[nearest], candidates[nearest]


def choose_nprobe(recall_of: Callable[[int], float], n_lists: int, target: float) -> int | None:
    """Find the smallest nprobe that is good enough.

    recall_of: function from an nprobe, a whole number from 1 to n_lists, to
               the recall that it gives. Recall never falls as nprobe grows.

    Return the smallest nprobe whose recall is at least `target`, or None if
    even n_lists falls short.

    Each call of recall_of is a whole experiment, so do not try every value:
    you may make 25 calls, and n_lists is at most 1,024.
    """
    if recall_of(n_lists) < target:
        return None
    low, high = 1, n_lists  # The answer always lies in low..high.
    while low < high:
        middle = (low + high) // 2
        if recall_of(middle) >= target:
            high = middle
        else:
            low = middle + 1
    return low


def pq_encode(vectors: np.ndarray, codebooks: np.ndarray) -> np.ndarray:
    """Compress each vector to one code for each of its m subvectors.

    vectors:   float array of shape (n, m * s). Subvector 0 of a vector is its
               first s numbers, subvector 1 the next s, and so on.
    codebooks: float array of shape (m, c, s); codebooks[j] holds the c
               codewords for subvector j

    Return an integer array of shape (n, m). Entry [i, j] is the number of the
    codeword in codebooks[j] that is nearest, in Euclidean distance, to
    subvector j of vector i. Ties may go either way.

    Off limits: Faiss.
    """
    m, _, s = codebooks.shape
    subvectors = vectors.reshape(len(vectors), m, s)
    codes = np.empty((len(vectors), m), dtype=int)
    for j in range(m):
        differences = subvectors[:, j, None, :] - codebooks[j]  # shape (n, c, s)
        codes[:, j] = (differences**2).sum(axis=2).argmin(axis=1)
    return codes


def pq_distances(query: np.ndarray, codes: np.ndarray, codebooks: np.ndarray) -> np.ndarray:
    """Estimate the distance from `query` to every compressed vector, by ADC.

    query:     float array of shape (m * s,); it is not compressed
    codes:     integer array of shape (n, m), as from pq_encode
    codebooks: float array of shape (m, c, s)

    Return an array of shape (n,): the Euclidean distance (not its square) from
    the query to each vector as its codewords rebuild it. A look-up table gets
    you there without rebuilding any vector.

    Off limits: Faiss.
    """
    m, _, s = codebooks.shape
    table = ((codebooks - query.reshape(m, 1, s)) ** 2).sum(axis=2)  # shape (m, c)
    return np.sqrt(table[np.arange(m), codes].sum(axis=1))
