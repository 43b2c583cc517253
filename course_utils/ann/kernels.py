"""Compiled inner loops of the exact search. Each query keeps its best rows in a max-heap."""

import numba
import numpy as np

# A tile of rows and its products with the queries stay in a core's cache.
TILE_ROWS = 256

# Sums may be reordered, so that they vectorise, but NaN and infinity must stay visible.
compiled = numba.njit(cache=True, nogil=True, fastmath={"reassoc", "contract"})


@compiled
def _replace_worst(best: np.ndarray, rows: np.ndarray, query: int, value: float, row: int) -> None:
    heap, owners, place = best[query], rows[query], 0
    while 2 * place + 1 < len(heap):
        child = 2 * place + 1
        other = min(child + 1, len(heap) - 1)
        if heap[other] > heap[child] or (
            heap[other] == heap[child] and owners[other] > owners[child]
        ):
            child = other
        # Rows come in ascending order, so the newcomer is the worse of any tie.
        if heap[child] <= value:
            break
        heap[place], owners[place] = heap[child], owners[child]
        place = child
    heap[place], owners[place] = value, row


@compiled
def _squared_distance(vectors: np.ndarray, row: int, queries: np.ndarray, query: int) -> float:
    total = vectors.dtype.type(0)
    for column in range(vectors.shape[1]):
        difference = vectors[row, column] - queries[query, column]
        total += difference * difference
    return total


@compiled
def scan(vectors: np.ndarray, queries: np.ndarray, best: np.ndarray, rows: np.ndarray) -> bool:
    """Offer every row to every query. Return whether all the distances were finite."""
    checksum = 0.0
    for row in range(len(vectors)):
        for query in range(len(queries)):
            squared = _squared_distance(vectors, row, queries, query)
            checksum += squared
            if squared < best[query, 0]:
                _replace_worst(best, rows, query, squared, row)
    return np.isfinite(checksum)


@compiled
def _query_terms(queries: np.ndarray, slack: float) -> tuple[np.ndarray, np.ndarray]:
    """For each query, -2w and a lower bound of |w|² + 2o·w, where o is the first and w = q - o."""
    weights, floors = np.empty_like(queries), np.empty(len(queries), queries.dtype)
    for query in range(len(queries)):
        squared = along = origin_squared = np.float64(0)
        for column in range(queries.shape[1]):
            origin = np.float64(queries[0, column])
            offset = queries[query, column] - queries[0, column]
            weights[query, column] = -2 * offset
            squared += offset * np.float64(offset)
            along += offset * origin
            origin_squared += origin * origin
        error = slack * (squared + np.sqrt(squared * origin_squared))
        floors[query] = squared + 2 * along - error
    return weights, floors


@compiled
def scan_by_products(
    vectors: np.ndarray, queries: np.ndarray, best: np.ndarray, rows: np.ndarray
) -> bool:
    """As `scan`, but rule rows out by a matrix product, and measure only the few that remain.

    |x - q|² = |x - o|² - 2x·w + |w|² + 2o·w is fast but loses digits to cancellation. Less its
    worst rounding error it is a safe lower bound, which an origin o among the queries keeps tight.
    """
    limits = np.finfo(vectors.dtype)
    slack = 4 * (vectors.shape[1] + 4) * limits.eps
    weights, query_floors = _query_terms(queries, slack)
    finite = True
    for floor in query_floors:
        finite &= abs(floor) < limits.max / 8
    floors = np.empty(TILE_ROWS, vectors.dtype)
    for first in range(0, len(vectors), TILE_ROWS):
        tile = vectors[first : first + TILE_ROWS]
        for row in range(len(tile)):
            squared = _squared_distance(tile, row, queries, 0)
            finite &= squared < limits.max / 8
            floors[row] = squared * (1 - slack)
        products = np.dot(weights, tile.T)
        for query in range(len(queries)):
            limit = best[query, 0] - query_floors[query]
            promising = False
            for row in range(len(tile)):
                promising |= floors[row] + products[query, row] <= limit
            for row in range(len(tile) if promising else 0):
                if floors[row] + products[query, row] <= limit:
                    squared = _squared_distance(tile, row, queries, query)
                    if squared < best[query, 0]:
                        _replace_worst(best, rows, query, squared, first + row)
                        limit = best[query, 0] - query_floors[query]
    return finite
