"""Exact nearest neighbours in bounded memory."""

import functools
from concurrent.futures import ThreadPoolExecutor

import numba
import numpy as np
from numpy.typing import ArrayLike
from threadpoolctl import ThreadpoolController

from course_utils.ann import kernels
from course_utils.core.progress import progress
from course_utils.core.validation import require_count

QUERY_BLOCK = 256
# Below these sizes a matrix product, or a second thread, costs more than it saves.
MIN_QUERIES_FOR_PRODUCTS = 12
MIN_WORK_FOR_THREADS = 20_000_000
MAX_RESULTS = 500_000_000


def exact_search(
    vectors: ArrayLike, queries: ArrayLike, k: int = 5
) -> tuple[np.ndarray, np.ndarray]:
    """Find each query's `k` nearest rows of `vectors`, by Euclidean distance.

    Args:
        vectors: shape (n, d). A C-ordered float32 or float64 array is not copied.
        queries: shape (q, d), or (d,) for one query.
        k: neighbours a query. With fewer than `k` rows, all are returned.

    Returns:
        (distances, indices), each of shape (q, min(k, n)), or (min(k, n),) for one query.
        Distances are true, not squared, and ascending; a tie goes to the lower index.

    Raises:
        ValueError: if the shapes do not fit, a value is NaN or infinite, or there would be more
            than 500 million results.
    """
    vectors = np.asarray(vectors)
    dtype = np.float32 if vectors.dtype in (np.float16, np.float32) else np.float64
    vectors, queries = np.ascontiguousarray(vectors, dtype), np.ascontiguousarray(queries, dtype)
    _validate(vectors, queries, k)
    batch = queries.reshape(-1, vectors.shape[1])
    k = min(k, len(vectors))
    distances, indices = np.empty((len(batch), k), dtype), np.empty((len(batch), k), np.int64)
    if vectors.size * len(batch) < MIN_WORK_FOR_THREADS:
        distances[:], indices[:] = _merge([_search_shard(vectors, batch, k)], [0], k)
    else:
        _search_in_threads(vectors, batch, distances, indices)
    return (distances[0], indices[0]) if queries.ndim == 1 else (distances, indices)


def _validate(vectors: np.ndarray, queries: np.ndarray, k: int) -> None:
    if vectors.ndim != 2 or vectors.size == 0:
        raise ValueError(f"vectors must have shape (n, d) and not be empty, got {vectors.shape}")
    d = vectors.shape[1]
    if queries.ndim > 2 or queries.shape[-1] != d:
        raise ValueError(f"queries must have shape ({d},) or (q, {d}), got {queries.shape}")
    require_count(k=k)
    if queries.size // d * min(k, len(vectors)) > MAX_RESULTS:
        raise ValueError(f"more than {MAX_RESULTS:,} results: lower k, or split the queries")


@functools.cache
def _blas() -> ThreadpoolController:
    import scipy.linalg  # noqa: F401  Numba multiplies with SciPy's BLAS, which must be loaded.

    return ThreadpoolController().select(user_api="blas")


def _search_in_threads(
    vectors: np.ndarray, queries: np.ndarray, distances: np.ndarray, indices: np.ndarray
) -> None:
    """Each thread takes one shard of the rows, so that a single query gains too."""
    k = indices.shape[1]
    shard_rows = -(-len(vectors) // numba.config.NUMBA_NUM_THREADS)
    starts = list(range(0, len(vectors), shard_rows))
    shards = [vectors[start : start + shard_rows] for start in starts]
    blocks = range(0, len(queries), QUERY_BLOCK)
    with ThreadPoolExecutor(len(shards)) as pool, _blas().limit(limits=1):
        for first in progress(blocks, "Searching") if blocks[1:] else blocks:
            block = slice(first, first + QUERY_BLOCK)
            search = functools.partial(_search_shard, queries=queries[block], k=k)
            others = pool.map(search, shards[1:])
            distances[block], indices[block] = _merge([search(shards[0]), *others], starts, k)


def _search_shard(
    vectors: np.ndarray, queries: np.ndarray, k: int
) -> tuple[np.ndarray, np.ndarray]:
    best = np.full((len(queries), k), np.inf, vectors.dtype)
    rows = np.zeros((len(queries), k), np.int64)
    search = kernels.scan if len(queries) < MIN_QUERIES_FOR_PRODUCTS else kernels.scan_by_products
    if not search(vectors, queries, best, rows):
        raise ValueError(
            "vectors and queries must hold no NaN, infinity or value too large to square"
        )
    return best, rows


def _merge(
    found: list[tuple[np.ndarray, np.ndarray]], starts: list[int], k: int
) -> tuple[np.ndarray, np.ndarray]:
    squared = np.concatenate([best for best, _ in found], axis=1)
    indices = np.concatenate([rows + s for (_, rows), s in zip(found, starts, strict=True)], axis=1)
    nearest = np.arange(len(squared))[:, None], np.lexsort((indices, squared))[:, :k]
    return np.sqrt(squared[nearest]), indices[nearest]
