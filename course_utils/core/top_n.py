"""The best few of many scores. A tie goes to the earlier entry, so a list starts any longer one."""

import numpy as np
from numba import njit

# So many scores are compared with the threshold at once, which the processor does in a few steps.
BLOCK = 64


@njit(cache=True, nogil=True)
def best_entries(scores: np.ndarray, top_n: int) -> np.ndarray:
    """The indexes of the `top_n` highest scores, best first. NaN and -inf are never among them."""
    kept = np.empty(min(2 * top_n + BLOCK, len(scores)), np.int64)
    n_kept, threshold = 0, scores.dtype.type(-np.inf)
    for start in range(0, len(scores), BLOCK):
        block = scores[start : start + BLOCK]
        n_above = 0
        for offset in range(len(block)):
            n_above += block[offset] > threshold
        if not n_above:
            continue
        for offset in range(len(block)):
            kept[n_kept] = start + offset
            n_kept += block[offset] > threshold
        if n_kept >= 2 * top_n:
            threshold = np.partition(scores[kept[:n_kept]], n_kept - top_n)[n_kept - top_n]
            n_kept = _keep_best(scores, kept[:n_kept], threshold, top_n)
    kept = kept[:n_kept]
    return kept[np.argsort(-scores[kept], kind="mergesort")[:top_n]]


@njit(cache=True, nogil=True)
def _keep_best(scores: np.ndarray, kept: np.ndarray, threshold: float, top_n: int) -> int:
    """Move to the front, in their order, the `top_n` entries that reach the threshold first."""
    n_ties = top_n
    for entry in kept:
        n_ties -= scores[entry] > threshold
    n_kept = 0
    for entry in kept:
        is_tie = scores[entry] == threshold and n_ties > 0
        if is_tie or scores[entry] > threshold:
            kept[n_kept] = entry
            n_kept, n_ties = n_kept + 1, n_ties - is_tie
    return n_kept


@njit(cache=True, nogil=True)
def best_columns(scores: np.ndarray, top_n: int) -> np.ndarray:
    """`best_entries` of each row, of shape (len(scores), top_n) and padded with -1."""
    columns = np.full((len(scores), top_n), -1)
    for row in range(len(scores)):
        for place, column in enumerate(best_entries(scores[row], top_n)):
            columns[row, place] = column
    return columns


@njit(cache=True, nogil=True)
def best_in_groups(scores: np.ndarray, bounds: np.ndarray, top_n: int) -> np.ndarray:
    """`best_entries` of each group `scores[bounds[g] : bounds[g + 1]]`, as indexes of `scores`."""
    entries, n_found = np.empty(len(scores), np.int64), 0
    for group in range(len(bounds) - 1):
        for entry in best_entries(scores[bounds[group] : bounds[group + 1]], top_n):
            entries[n_found] = bounds[group] + entry
            n_found += 1
    return entries[:n_found]
