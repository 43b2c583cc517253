"""Measure a Faiss index by what it finds, never by the distances that it claims."""

import itertools
import time
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from threadpoolctl import threadpool_limits

from course_utils.ann.exact import exact_search
from course_utils.core.progress import progress
from course_utils.intervals import mean_interval

TIE_TOLERANCE = 1e-5


def measure_index(
    index: Any,
    vectors: ArrayLike,
    queries: ArrayLike,
    k: int = 5,
    batch_size: int = 25,
    threads: int = 1,
    **settings: int | Sequence[int],
) -> pd.DataFrame:
    """Measure a Euclidean Faiss index at each combination of its search hyperparameters.

    Args:
        index: a Faiss index that holds exactly `vectors`, in order. It is left unchanged.
        vectors: shape (n, d).
        queries: shape (q, d), preferably not in the index. They are searched in batches.
        k: neighbours a query.
        batch_size: queries a call.
        threads: how many Faiss may use. One gives times that compare across machines and loads.
        **settings: one value or several for Faiss's parameters, as in `nprobe=[1, 4, 16]` or
            `efSearch=64`.

    Returns:
        A row for each combination: its values; `memory_mb`, the saved size of the index;
        `latency_ms`, the median time of a batch, with its quartiles `latency_low` and
        `latency_high`; `mean_distance`, the true distance to what was found; and `recall`, with
        the ends of its 95% interval, `recall_low` and `recall_high`. A row that ties with the
        k-th true neighbour counts as found.
    """
    import faiss

    vectors, queries = np.asarray(vectors, np.float32), np.ascontiguousarray(queries, np.float32)
    if index.metric_type != faiss.METRIC_L2:
        raise ValueError("the index must be Euclidean; for cosine, normalise the vectors first")
    if (index.ntotal, index.d) != vectors.shape:
        raise ValueError(
            f"the index holds {(index.ntotal, index.d)} but vectors is {vectors.shape}"
        )
    if queries.ndim != 2 or not len(queries) or batch_size < 1:
        raise ValueError("queries must have shape (q, d), and q and batch_size must be at least 1")
    true_distances, _ = exact_search(vectors, queries, k)
    k, reach = true_distances.shape[1], true_distances[:, -1:] * (1 + TIE_TOLERANCE)

    saved = faiss.serialize_index(index)
    copy, memory_mb = faiss.deserialize_index(saved), saved.nbytes / 1e6
    del saved
    combinations = list(itertools.product(*map(np.atleast_1d, settings.values())))
    rows = []
    for values in progress(combinations, "Measuring"):
        chosen = dict(zip(settings, values, strict=True))
        for name, value in chosen.items():
            try:
                faiss.ParameterSpace().set_index_parameter(copy, name, float(value))
            except RuntimeError:
                raise ValueError(f"{type(index).__name__} has no setting {name!r}") from None
        with threadpool_limits(threads):
            milliseconds, found = _search_in_batches(copy, queries, k, batch_size)
        distances = np.linalg.norm(vectors[found] - queries[:, None], axis=2)
        recall = mean_interval(((distances <= reach) & (found >= 0)).mean(axis=1))
        low, median, high = np.percentile(milliseconds, [25, 50, 75])
        rows.append(
            chosen
            | {"memory_mb": memory_mb, "latency_ms": median}
            | {"latency_low": low, "latency_high": high}
            | {"mean_distance": pd.Series(distances[found >= 0], dtype=float).mean()}
            | {"recall": recall.mean}
            | {"recall_low": max(recall.low, 0), "recall_high": min(recall.high, 1)}
        )
    return pd.DataFrame(rows)


def _search_in_batches(
    index: Any, queries: np.ndarray, k: int, batch_size: int
) -> tuple[list[float], np.ndarray]:
    index.search(queries[:batch_size], k)  # The first call pays for cold caches.
    milliseconds, found = [], []
    for first in range(0, len(queries), batch_size):
        start = time.perf_counter()
        found.append(index.search(queries[first : first + batch_size], k)[1])
        milliseconds.append(1000 * (time.perf_counter() - start))
    # A short last batch is searched, but its time is not comparable.
    return milliseconds[: max(1, len(queries) // batch_size)], np.vstack(found)
