"""Frequent sequential patterns, by PrefixSpan."""

import math

from tqdm import tqdm

from course_utils.core.validation import require_count, require_optional_count
from course_utils.sequences._inputs import Encoded, Sequences, encode
from course_utils.sequences._search import ArenaFull, Search
from course_utils.sequences.patterns import Patterns

MAX_PATTERNS = 20_000_000
MAX_EVENTS = 50_000_000
_SLICE = 5_000_000  # events scanned between two chances to interrupt: some tens of milliseconds
_FORECAST_AFTER = {40, 400, 4_000}  # slices


class TooManyPatterns(ValueError):
    """Mining stopped at a limit. The message says what to change."""


def mine(
    sequences: Sequences,
    min_count: int | None = None,
    *,
    min_share: float | None = None,
    max_gap: int | None = None,
    max_length: int | None = None,
    max_patterns: int = MAX_PATTERNS,
) -> Patterns:
    """Find every frequent pattern, single items included.

    A pattern's support is the number of sequences that contain its items in order, gaps allowed.
    Ctrl-C interrupts a long run.

    Args:
        sequences: Lists of item ids, with at most 50 million events in all.
        min_count: The least support. Give this or `min_share`.
        min_share: The least support as a share of the sequences, rounded up.
        max_gap: How many positions apart a pattern's neighbouring items may lie. As in SPMF,
            1 means adjacent. None sets no limit.
        max_length: The most items in a pattern. None sets no limit.
        max_patterns: The most patterns to return. Each takes 12 bytes.

    Raises:
        TooManyPatterns: If there are more than `max_patterns`, or the search itself would need
            more than 2 GB. No partial result is returned.

    Example:
        >>> mine([["a", "b", "c"], ["a", "c"]], min_count=2)["a", "c"]
        2
    """
    return mine_encoded(encode(sequences), min_count, min_share, max_gap, max_length, max_patterns)


def mine_encoded(
    data: Encoded,
    min_count: int | None,
    min_share: float | None,
    max_gap: int | None,
    max_length: int | None,
    max_patterns: int,
) -> Patterns:
    min_count = _least_support(min_count, min_share, len(data.lengths))
    require_optional_count(max_gap=max_gap, max_length=max_length)
    require_count(max_patterns=max_patterns)
    if len(data.codes) + len(data.lengths) > MAX_EVENTS:
        raise ValueError(f"at most {MAX_EVENTS:,} events can be mined: keep the recent ones")

    search = Search(data, min_count, max_length, max_gap)
    advice = f"Raise min_count (now {min_count}) or min_share, or set a lower max_length or max_gap"
    try:
        complete = _run(search, max_patterns)
    except ArenaFull:
        raise TooManyPatterns(f"The patterns are too long to mine in 2 GB. {advice}.") from None
    if not complete:
        raise TooManyPatterns(
            f"There are more than {max_patterns:,} frequent patterns. {advice}. "
            "If you do want them all, raise max_patterns."
        )
    return Patterns(search.nodes[:, : search.n_patterns + 1].copy(), data.items, min_count)


def _least_support(min_count: int | None, min_share: float | None, n_sequences: int) -> int:
    if min_share is None and min_count is not None:
        if isinstance(min_count, float) and 0 < min_count < 1:
            raise ValueError(f"min_count counts sequences: for a share, give min_share={min_count}")
        require_count(min_count=min_count)
        return min_count
    if min_share is None or min_count is not None:
        raise ValueError("give either min_count or min_share, and not both")
    if not 0 < min_share <= 1:
        raise ValueError(f"min_share must be above 0 and at most 1, not {min_share}")
    # 0.07 * 100 is a hair over 7 in floating point, and must not round up to 8.
    return max(1, math.ceil(min_share * n_sequences * (1 - 1e-12)))


def _run(search: Search, limit: int) -> bool:
    """Finish the search, or return False as soon as it is known to pass `limit` patterns."""
    slices = 0
    with tqdm(desc="Mining", unit=" patterns", unit_scale=True, delay=5, leave=False) as progress:
        while search.n_tasks:
            search.advance(_SLICE)
            slices += 1
            if search.n_patterns > limit or search.implies_more_than(limit):
                return False
            if slices in _FORECAST_AFTER and search.forecasts_more_than(limit):
                return False
            progress.update(search.n_patterns - progress.n)
    return True
