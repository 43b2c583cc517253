"""Evaluation with sequentially revealed and with static profiles."""

from collections.abc import Iterable
from numbers import Integral
from typing import Literal

import numpy as np
import pandas as pd

from course_utils.core.ids import require_like
from course_utils.core.progress import progress
from course_utils.core.validation import require_count
from course_utils.sequences._inputs import Sequences, as_lists, encode
from course_utils.sequences.recommenders import Lists, Recommender

LookAhead = int | Literal["all"]
_METRICS = ["precision", "recall", "mrr", "precision_over_n", "coverage"]
_BATCH = 1024  # profiles held at once


def evaluate(
    recommender: Recommender,
    sequences: Sequences,
    *,
    given_k: int = 1,
    look_ahead: LookAhead = 1,
    step: int = 1,
    top_n: int = 10,
    revealed: bool = True,
) -> pd.DataFrame:
    """Score a fitted recommender on held-out sequences; `.mean()` gives the overall figures.

    Each sequence is cut into a profile, which the recommender sees, and the ground truth after
    it. Sequences that are no longer than `abs(given_k)` are left out.

    Args:
        recommender: Anything with the `recommend_many` of `Recommender`.
        sequences: Lists of items.
        given_k: The first profile's length. If negative, the first profile is all but the last
            `-given_k` events.
        look_ahead: How many events after the profile are the ground truth, or "all".
        step: How many events are revealed at a time.
        top_n: The length of list to ask for.
        revealed: Whether the profile grows through the sequence. If False it is static: only the
            first profile is scored.

    Returns:
        A row for each sequence, indexed by its position in `sequences`, with the means over its
        profiles of `precision` (hits over the items recommended), `recall` (hits over the
        distinct items of the truth), `mrr` (one over the first hit's rank), `precision_over_n`
        (precision@N: hits over `top_n`) and `coverage` (1 unless the list is empty). An empty list
        scores 0.
    """
    return evaluate_list_lengths(
        recommender,
        sequences,
        [top_n],
        given_k=given_k,
        look_ahead=look_ahead,
        step=step,
        revealed=revealed,
    ).droplevel("top_n")


def evaluate_list_lengths(
    recommender: Recommender,
    sequences: Sequences,
    top_ns: Iterable[int],
    *,
    given_k: int = 1,
    look_ahead: LookAhead = 1,
    step: int = 1,
    revealed: bool = True,
) -> pd.DataFrame:
    """`evaluate` for each list length in `top_ns`, indexed by `top_n` and `sequence`.

    It recommends once for each profile, at the greatest length.
    """
    top_ns = list(top_ns)
    _check_protocol(top_ns, given_k, look_ahead, step)
    rows = as_lists(sequences)
    cuts = [
        (number, cut)
        for number, row in enumerate(rows)
        for cut in cut_points(len(row), given_k, step, revealed)
    ]
    if not cuts:
        raise ValueError(f"no sequence is longer than {abs(given_k)}, so none can be evaluated")

    known = encode(rows).items
    scores = np.empty((len(top_ns), len(cuts), len(_METRICS)))
    ahead = max(map(len, rows)) if look_ahead == "all" else look_ahead
    for start in progress(range(0, len(cuts), _BATCH), "Evaluating"):
        batch = cuts[start : start + _BATCH]
        lists = recommender.recommend_many([rows[n][:cut] for n, cut in batch], max(top_ns))
        require_like({items[0] for items in lists if len(items)}, known, "the recommended items")
        truths = [set(rows[n][cut : cut + ahead]) for n, cut in batch]
        scores[:, start : start + _BATCH] = _score(truths, lists, np.array(top_ns))

    numbers, firsts, counts = np.unique([n for n, _ in cuts], return_index=True, return_counts=True)
    means = np.add.reduceat(scores, firsts, axis=1) / counts[:, None]
    index = pd.MultiIndex.from_product([top_ns, numbers], names=["top_n", "sequence"])
    return pd.DataFrame(means.reshape(len(index), -1), index, _METRICS)


def _check_protocol(top_ns: list[int], given_k: int, look_ahead: LookAhead, step: int) -> None:
    for top_n in top_ns:
        require_count(top_n=top_n)
    if not top_ns or len(set(top_ns)) < len(top_ns):
        raise ValueError(f"top_ns must be one or more different list lengths, not {top_ns}")
    require_count(step=step)
    if not isinstance(given_k, Integral) or given_k == 0:
        raise ValueError(f"given_k must be a whole number other than 0, not {given_k!r}")
    if look_ahead != "all" and not (isinstance(look_ahead, Integral) and look_ahead > 0):
        raise ValueError(f'look_ahead must be "all" or a whole number above 0, not {look_ahead!r}')


def cut_points(length: int, given_k: int, step: int, revealed: bool) -> range:
    """The lengths of the profiles that are scored in a sequence of `length` events."""
    if length <= abs(given_k):
        return range(0)
    points = range(given_k % length, length, step)
    return points if revealed else points[:1]


def _score(truths: list[set], lists: Lists, top_ns: np.ndarray) -> np.ndarray:
    """The metrics, of shape (list lengths, profiles, metrics), from a table of hits by rank."""
    sizes = np.fromiter(map(len, lists), int)
    hit = np.zeros((len(lists), max(1, sizes.max())), bool)
    for row, (truth, items) in enumerate(zip(truths, lists, strict=True)):
        if len(set(items)) < len(items):
            raise ValueError(f"a recommended list holds an item twice: {items}")
        if not truth.isdisjoint(items):
            hit[row, : len(items)] = [item in truth for item in items]
    hits = hit.cumsum(axis=1).T[np.minimum(top_ns, hit.shape[1]) - 1]
    shown = np.minimum(sizes, top_ns[:, None])
    precision = hits / np.maximum(shown, 1)
    recall = hits / np.fromiter(map(len, truths), int)
    reciprocal_rank = (hits > 0) / (hit.argmax(axis=1) + 1)
    return np.stack([precision, recall, reciprocal_rank, hits / top_ns[:, None], shown > 0], -1)
