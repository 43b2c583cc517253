"""Backtest the sources, to tune them and to get the ranker's labelled candidates."""

from collections.abc import Sequence

import pandas as pd

from course_utils.core.progress import progress
from course_utils.pipeline.backtest import windows
from course_utils.pipeline.labels import as_table, label
from course_utils.pipeline.retrieval import Retrieval, fitted
from course_utils.pipeline.sources import Source
from course_utils.pipeline.sources.base import Columns
from course_utils.pipeline.tuning import Tuner

# In all windows together, the ranker learns from about so many lists.
N_LISTS = 16_000


def backtest_sources(
    plan: Retrieval, optional: Sequence[Source], n_windows: int, seed: int
) -> tuple[list[Source], pd.DataFrame]:
    """The sources of `plan` and the useful ones of `optional`, all tuned; and their candidates.

    The sources are fitted anew each time: one that had seen the window would look wiser than it
    will be in use.
    """
    sources, repeats = plan.sources, plan.repeats
    found = list(windows(plan.history, n_windows, repeats, seed))
    n_steps = sum(len(window.steps) for window in found)
    parts: list[Columns] = []
    for number, window in enumerate(progress(found, "Backtesting")):
        if number == 0:
            sources = Tuner(window, repeats, seed).choose(sources, optional)
        else:
            sources = [fitted(source, window.past, seed) for source in sources]
        retrieval = Retrieval(window.past, sources, repeats, plan.plans)
        for step in window.steps:
            parts += label(retrieval, step, N_LISTS // n_steps, seed + len(parts))
    return list(sources), as_table(parts)
