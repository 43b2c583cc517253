"""The compiled loops that sources share. A sparse matrix is passed as the three arrays of CSR."""

import numpy as np
from numba import njit
from scipy.sparse import csr_array

from course_utils.core.top_n import best_entries
from course_utils.pipeline.batches import in_threads

# Sums may be reordered, so that they vectorise; NaN and infinity keep their meaning.
compiled = njit(cache=True, nogil=True, fastmath={"reassoc", "contract"})
ROWS_PER_TASK = 512

type Sparse = tuple[np.ndarray, np.ndarray, np.ndarray]


def arrays(matrix: csr_array) -> Sparse:
    """The values, columns and row bounds of a matrix, in the types that the loops are built for."""
    # An unsigned index spares the loops the check for a negative one.
    columns = matrix.indices.astype(np.int32, copy=False).view(np.uint32)
    bounds = matrix.indptr.astype(np.int32, copy=False).view(np.uint32)
    return matrix.data.astype(np.float32, copy=False), columns, bounds


def product(left: csr_array, right: csr_array | np.ndarray) -> np.ndarray:
    """`left @ right` as a dense array, without the cost of a sparse result."""
    result = np.zeros((left.shape[0], right.shape[1]), np.float32)
    if isinstance(right, np.ndarray):
        _add_dense_rows(arrays(left), right, result)
    else:
        _add_sparse_rows(arrays(left), arrays(right), result)
    return result


def nearest(left: csr_array, right: csr_array, k: int) -> csr_array:
    """The `k` largest entries in each row of the square `left @ right`, off its diagonal."""
    n_items = left.shape[0]
    columns = np.zeros((n_items, min(k, n_items)), np.int32)
    values = np.zeros(columns.shape, np.float32)
    factors = arrays(left), arrays(right)

    def fill(start: int) -> None:
        _fill_nearest(*factors, start, min(start + ROWS_PER_TASK, n_items), columns, values)

    in_threads(fill, range(0, n_items, ROWS_PER_TASK), "Finding similar items")
    found = values != 0
    bounds = np.append(0, found.sum(axis=1).cumsum()).astype(np.int32)
    return csr_array((values[found], columns[found], bounds), (n_items, n_items))


@compiled
def propose(scores: np.ndarray, blocked: np.ndarray, rows: np.ndarray, top_n: int) -> np.ndarray:
    """For each of `rows`, the best columns that are neither blocked nor 0, padded with -1."""
    found = np.full((len(rows), top_n), -1)
    open_scores = np.empty(scores.shape[1], np.float32)
    for number, row in enumerate(rows):
        own, is_blocked = scores[row], blocked[row]
        for column in range(len(own)):
            is_out = is_blocked[column] | (own[column] == 0)
            open_scores[column] = np.float32(-np.inf) if is_out else own[column]
        for position, column in enumerate(best_entries(open_scores, top_n)):
            found[number, position] = column
    return found


@compiled
def entries(matrix: Sparse, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """`matrix[rows, columns]`, which SciPy is slow to look up for a few."""
    values, stored, bounds = matrix
    found = np.zeros(len(rows), np.float32)
    for number, row in enumerate(rows):
        low, high = np.int64(bounds[row]), np.int64(bounds[row + 1])
        while high - low > 1:  # A row's columns are sorted.
            middle = (low + high) // 2
            low, high = (middle, high) if stored[middle] <= columns[number] else (low, middle)
        if low < high and stored[low] == columns[number]:
            found[number] = values[low]
    return found


@compiled
def _add_dense_rows(left: Sparse, right: np.ndarray, result: np.ndarray) -> None:
    weights, middles, bounds = left
    for row in range(len(result)):
        total = result[row]
        for entry in range(bounds[row], bounds[row + 1]):
            weight, other = weights[entry], right[middles[entry]]
            for column in range(len(total)):
                total[column] += weight * other[column]


@compiled
def _add_sparse_rows(left: Sparse, right: Sparse, result: np.ndarray) -> None:
    for row in range(len(result)):
        _add_row(left, right, row, result[row])


@compiled
def _add_row(left: Sparse, right: Sparse, row: int, total: np.ndarray) -> None:
    weights, middles, bounds = left
    values, columns, ends = right
    for entry in range(bounds[row], bounds[row + 1]):
        weight, middle = weights[entry], middles[entry]
        for other in range(ends[middle], ends[middle + 1]):
            total[columns[other]] += weight * values[other]


@compiled
def _fill_nearest(
    left: Sparse, right: Sparse, start: int, stop: int, columns: np.ndarray, values: np.ndarray
) -> None:
    total = np.zeros(len(columns), np.float32)
    for row in range(start, stop):
        if left[2][row] == left[2][row + 1]:
            continue
        _add_row(left, right, row, total)
        total[row] = 0
        for position, column in enumerate(best_entries(total, columns.shape[1])):
            columns[row, position], values[row, position] = column, total[column]
        total[:] = 0
