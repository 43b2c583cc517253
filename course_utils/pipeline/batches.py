"""Work in pieces that fit in memory, on all the cores."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from threadpoolctl import threadpool_limits

from course_utils.core.progress import progress

# A source scores the whole catalogue for each user of a batch: so many scores, or so many users.
SCORES_PER_BATCH, MAX_BATCH_USERS = 4_000_000, 256
# Beyond this, threads only wait for the interpreter.
MAX_THREADS = 8


def batches(users: np.ndarray, n_items: int) -> list[np.ndarray]:
    """`users`, cut into batches."""
    size = min(max(SCORES_PER_BATCH // n_items, 1), MAX_BATCH_USERS)
    return [users[start : start + size] for start in range(0, len(users), size)]


def in_threads[P, R](work: Callable[[P], R], pieces: Sequence[P], task: str) -> list[R]:
    """The result of `work` on each piece, in order."""
    if len(pieces) < 2:
        return [work(piece) for piece in pieces]
    pool = ThreadPoolExecutor(min(os.process_cpu_count() or 1, MAX_THREADS))
    try:
        with threadpool_limits(1, "blas"):
            pending = [pool.submit(work, piece) for piece in pieces]
            return [each.result() for each in progress(pending, task)]
    finally:
        pool.shutdown(cancel_futures=True)
