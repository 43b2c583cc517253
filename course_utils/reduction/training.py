"""Stochastic gradient descent on several cores, with the same result on any number of them."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
from numba import config

from course_utils.reduction.kernels import descend

# Blocks this large repay the hand-over to a thread.
RATINGS_A_BLOCK = 60_000
MAX_BANDS = 8
N_THREADS = config.NUMBA_NUM_THREADS


class Parameters(NamedTuple):
    """What training changes, in single precision."""

    user_bias: np.ndarray
    item_bias: np.ndarray
    p: np.ndarray
    q: np.ndarray


def _bands(indices: np.ndarray, n_bands: int) -> np.ndarray:
    """Cut the indices into runs that hold about as many ratings each; give each rating's run."""
    counts = np.bincount(indices)
    return ((counts.cumsum() - counts) * n_bands // len(indices)).astype(np.uint8)[indices]


def epochs(
    users: np.ndarray,
    items: np.ndarray,
    targets: np.ndarray,
    parameters: Parameters,
    alpha: float,
    penalty: float,
    rng: np.random.Generator,
) -> Iterator[None]:
    """Train `parameters` in place without end, pausing after each pass over the ratings.

    The matrix is cut into a grid of blocks. Blocks on one diagonal share no user and no item, so
    they can be trained at the same time (Gemulla and others, 2011).
    """
    n_bands = int(np.clip(2 * (np.sqrt(len(targets) / RATINGS_A_BLOCK) // 2), 1, MAX_BANDS))
    block_of = _bands(users, n_bands) * n_bands + _bands(items, n_bands)
    ends = np.bincount(block_of, minlength=n_bands**2).cumsum()
    blocks = []
    for rows in np.split(np.argsort(block_of, kind="stable"), ends[:-1]):
        rng.shuffle(rows)
        # Unsigned indices spare the compiled loop its test for negative ones.
        blocks.append((users[rows].view(np.uint32), items[rows].view(np.uint32), targets[rows]))

    def train(block: int) -> None:
        descend(*blocks[block], *parameters, np.float32(alpha), np.float32(penalty))

    bands = np.arange(n_bands)
    with ThreadPoolExecutor(min(n_bands, N_THREADS)) as pool:
        while True:
            for shift in rng.permutation(n_bands):
                list(pool.map(train, bands * n_bands + (bands + shift) % n_bands))
            yield
