"""The three metrics, and the evaluation with revealed profiles."""

from collections.abc import Iterator
from statistics import fmean
from typing import Any

import numpy as np

from course_utils.checking import EDGES, IDEA, Case
from course_utils.hidden import REFERENCE
from course_utils.hidden.awkward import Ids, Items, Size, drawn
from course_utils.hidden.sequences._alphabet import Alphabet, awkward_alphabets, distinct_ids


def _lists(about: str, truth: list[Any], recommended: list[Any], **more: Any) -> Case:
    return Case(about, ground_truth=truth, recommended=recommended, expected=REFERENCE, **more)


def _awkward_lists(rng: np.random.Generator) -> Iterator[Case]:
    """The cases beyond the idea, which are the same for the three metrics."""
    ids = Ids("items", text=True)
    sizes = {"items": Size(30), "truth": Size(6, wide=20), "list": Size(12)}
    arguments = {"ground_truth": Items(ids, "truth"), "recommended": Items(ids, "list")}
    yield from drawn(rng, sizes, arguments, n_plain=0)
    for criterion, about, truth, recommended in [
        ("repeats", "a miss that is recommended twice", "abc", "xxyxaz"),
        ("repeats", "a hit that is recommended twice", "abc", "xabyaa"),
        ("repeats", "a hit that is twice in the truth", "aabac", "xyaz"),
        ("repeats", "a miss that is twice in the truth", "cacc", "xyaz"),
        (EDGES, "a list shorter than the truth", "abcdefg", "xgy"),
        (EDGES, "nothing but hits", "abc", "cab"),
        (EDGES, "a single item", "a", "a"),
        (EDGES, "a hit at the last rank", "ab", "xyb"),
        (EDGES, "no hit", "ab", "xyz"),
        (EDGES, "an empty list", "ab", ""),
        (EDGES, "an empty truth", "", "ab"),
        (EDGES, "two empty lists", "", ""),
    ]:
        alphabet = Alphabet(rng)
        yield _lists(about, alphabet.items(truth), alphabet.items(recommended), criterion=criterion)
    # `np.isin` takes another way with many ids that lie far apart.
    miss, *sparse = (10**6 * item for item in distinct_ids(rng, 60))
    yield _lists("repeats, and a long truth", sparse, [miss, miss, sparse[0]], criterion="repeats")
    many = distinct_ids(rng, 2_500)
    yield _lists("long lists with few hits", many[1_297:][::-1], many[:1_300], criterion=EDGES)
    yield _lists("long lists with many hits", many[100:500], many[:450], criterion=EDGES)
    for about, alphabet in awkward_alphabets(rng):
        yield _lists(about, alphabet.items("fag"), alphabet.items("bdace"), criterion=EDGES)
    # `any` takes a list of the id 0 alone for an empty one.
    yield _lists("only an id of 0", [0], [0], criterion=EDGES)


def _overlaps(rng: np.random.Generator) -> Iterator[Case]:
    # Lengths that give no round share, and no share that is the same in all the cases.
    for n_truth, n_recommended, most_hits in [(3, 7, 2), (7, 9, 5), (7, 9, 3), (6, 7, 5)]:
        ids = distinct_ids(rng, n_truth + n_recommended)
        n_hits = rng.integers(most_hits - 1, most_hits + 1)
        truth, misses = ids[:n_truth], ids[n_truth + n_hits :]
        # The hits are neither at the top, nor at the positions that they have in the truth.
        yield _lists("some hits", truth, misses[:-1] + truth[:n_hits][::-1] + misses[-1:])
    yield from _awkward_lists(rng)


precision = recall = _overlaps


def reciprocal_rank(rng: np.random.Generator) -> Iterator[Case]:
    for position in (2, 3, int(rng.integers(4, 6)), int(rng.integers(6, 8))):
        unfound, first, second, *misses = distinct_ids(rng, position + 4)
        recommended = [*misses[2:], first, misses[0], second, misses[1]]
        facts = {"from_zero": 1 / (position - 1), "from_two": 1 / (position + 1), "rank": position}
        yield _lists("two hits", [second, unfound, first], recommended, facts=facts)
    yield from _awkward_lists(rng)


def _slipped_means(rows: np.ndarray, given_k: int) -> dict[str, float]:
    """What known slips give for sequences of one length, revealed an event at a time."""
    cuts = np.arange(given_k, rows.shape[1])
    recommended, truth = 10 * rows.cumsum(axis=1), rows[:, cuts]
    scores = recommended[:, cuts - 1] - truth
    windows = [10 * rows[:, cut - given_k : cut].sum(axis=1).mean() for cut in cuts]
    return {
        "last_lost": scores[:, :-1].mean(),
        "first_lost": scores[:, 1:].mean(),
        "sliding": fmean(windows) - truth.mean(),
        "peeks": (recommended[:, cuts] - truth).mean(),
        "long_truth": scores.mean() - truth[:, 1:].sum() / truth.size,
        "swapped": -scores.mean(),
        "scores_summed": scores.sum(axis=1).mean(),
        "averages_summed": scores.mean(axis=1).sum(),
        "carried_over": fmean(scores[: row + 1].mean() for row in range(len(rows))),
    }


def evaluate_revealed(rng: np.random.Generator) -> Iterator[Case]:
    def case(about: str, sequences: list[list[int]], protocol: tuple, **more: Any) -> Case:
        given_k, look_ahead, step = protocol
        inputs = {"given_k": given_k, "look_ahead": look_ahead, "step": step}
        return Case(about, sequences=sequences, **inputs, expected=REFERENCE, **more)

    def rows(*lengths: int) -> list[list[int]]:
        return [distinct_ids(rng, length) for length in lengths]

    for given_k in (1, 2, 3):
        sequences = rows(*[given_k + 5] * 4)
        facts = _slipped_means(np.array(sequences), given_k)
        yield case("one event at a time", sequences, (given_k, 1, 1), criterion=IDEA, facts=facts)
    for about, protocol in [
        ("a longer truth", (2, 3, 1)),
        ('a look_ahead of "all"', (2, "all", 1)),
        ("larger steps", (1, 1, 3)),
        ("steps that end on the last event", (2, 1, 2)),
        ("a negative given_k", (-3, 1, 1)),
        ("a negative given_k, a longer truth and larger steps", (-5, 4, 2)),
    ]:
        yield case(about, rows(9, 9, 9), protocol, criterion="settings")
    yield case("sequences of several lengths", rows(3, 14, 4), (1, 1, 1), criterion="averaging")
    for about, sequences, protocol in [
        ("sequences to skip", rows(3, 0, 6, 1, 6, 2), (3, 1, 1)),
        ("sequences to skip, with a negative given_k", rows(3, 0, 4, 1, 4, 2), (-3, 1, 1)),
        ("a single profile", rows(2), (1, 1, 1)),
        ("a given_k of -1, and several lengths", rows(2, 9, 5), (-1, 1, 1)),
        ('"all", and several lengths', rows(3, 12, 5), (1, "all", 20)),
        ("a look_ahead beyond the end", rows(3, 12, 5), (1, 9, 20)),
        ("a long sequence", rows(300), (2, "all", 1)),
        ("equal sequences", rows(4) * 3 + [[1, 2, 3, 4]], (1, 1, 1)),
        ("repeated items", [[7, 7, 3, 7, 3, 3, 7]], (1, 3, 1)),
        ("ids and scores of 0", [[0, 0, 0], [1, 10, 0], [0, 4, 3]], (1, 1, 1)),
        ("nothing is recommended", [[0, 0, 7, 5], [0, 3, 8, 1]], (1, 1, 1)),
        ("negative scores", [[1, 500, 9_000], [-3, -1, 2]], (1, 1, 1)),
        ("a small mean", [[1, 9], [2, 20], [3, 30]], (1, 1, 1)),
    ]:
        yield case(about, sequences, protocol, criterion=EDGES)
    about, sequences = "a metric that depends on order", [[50, 2, 900, 31, 7, 400, 12]]
    yield case(about, sequences, (1, 3, 1), by_position=True, criterion=EDGES)
