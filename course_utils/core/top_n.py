"""The best few of many scores. A tie goes to the earlier entry, so a list starts any longer one."""

import numpy as np
from numba import njit

# So many scores are compared with the threshold at once, which the processor does in a few steps.
BLOCK = 64


@njit(cache=True, nogil=True)
def best_entries(scores: np.ndarray, top_n: int) -> np.ndarray:
    """The indexes of the `top_n` highest scores, best first. NaN and -inf are never among them."""
    size = min(top_n, len(scores))
    # A heap with the worst of those kept at its root. An empty slot is worse than any entry.
    values, entries = np.empty(size, scores.dtype), np.empty(size, np.int64)
    for slot in range(size):
        values[slot], entries[slot] = -np.inf, -1
    n_found = 0
    for start in range(0, len(scores) if size else 0, BLOCK):
        block, threshold, n_above = scores[start : start + BLOCK], values[0], 0
        for offset in range(len(block)):
            n_above += block[offset] > threshold
        for offset in range(len(block) if n_above else 0):
            if block[offset] > values[0]:
                _replace_worst(values, entries, size, block[offset], start + offset)
                n_found += 1
    for last in range(size - 1, 0, -1):
        worst = entries[0]
        _replace_worst(values, entries, last, values[last], entries[last])
        entries[last] = worst
    return entries[:n_found]


@njit(cache=True, nogil=True, inline="always")
def _replace_worst(
    values: np.ndarray, entries: np.ndarray, size: int, value: float, entry: int
) -> None:
    """Put an entry at the root of a heap of that `size`, and let it sink to its place."""
    slot = 0
    while 2 * slot + 1 < size:
        child = 2 * slot + 1
        other = min(child + 1, size - 1)
        if _is_worse(values[other], entries[other], values[child], entries[child]):
            child = other
        if _is_worse(value, entry, values[child], entries[child]):
            break
        values[slot], entries[slot] = values[child], entries[child]
        slot = child
    values[slot], entries[slot] = value, entry


@njit(cache=True, nogil=True)
def _is_worse(value: float, entry: int, other_value: float, other_entry: int) -> bool:
    return (value < other_value) | ((value == other_value) & (entry > other_entry))


@njit(cache=True, nogil=True)
def best_columns(scores: np.ndarray, top_n: int) -> np.ndarray:
    """`best_entries` of each row, of shape (len(scores), top_n) and padded with -1."""
    columns = np.full((len(scores), top_n), -1)
    for row in range(len(scores)):
        for position, column in enumerate(best_entries(scores[row], top_n)):
            columns[row, position] = column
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
