"""Measure lists and candidates against what was really chosen."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from course_utils.core.ids import distinct, is_among, look_up, number_unsorted
from course_utils.core.validation import require_columns
from course_utils.intervals import paired_interval
from course_utils.ranking import list_metrics

PAIR = ["user", "item"]
METRICS = ("MAP", "NDCG", "recall")


def compare_lists(
    truth: pd.DataFrame,
    lists: Mapping[str, pd.DataFrame],
    train: pd.DataFrame,
    baseline: str,
    top_n: int = 12,
    *,
    metric: str = "MAP",
) -> pd.DataFrame:
    """A row of measures for each named table of lists, as `TwoStage.recommend` returns them.

    Returns:
        `MAP`, `recall` and `NDCG` are means over the users of `truth`. `gain` is the `metric` less
        that of `baseline`, and `gain_low` and `gain_high` its paired 95% interval. `MAP_repeat`
        counts only the true items that the user has in `train`, and `MAP_new` only the others,
        each over the users who have such an item. `coverage` is the share of `train`'s items in
        any list. `novelty` is the mean of -log2(the share of `train`'s users who chose the item).
    """
    if baseline not in lists:
        raise ValueError(f"baseline must be one of {list(lists)}, not {baseline!r}")
    require_metric(metric)
    base = list_metrics(truth, lists[baseline], top_n)[metric]
    repeat = is_repeat(truth, train)
    parts = {"MAP_repeat": truth[repeat], "MAP_new": truth[~repeat]}
    audience = train.groupby("item", observed=True)["user"].nunique() / train["user"].nunique()
    rows = {}
    for name, recommended in lists.items():
        scores = list_metrics(truth, recommended, top_n)
        gain = paired_interval(scores[metric], base)
        shown = recommended[is_among(recommended["user"], scores.index, "the users of the lists")]
        if "rank" in shown:
            shown = shown.sort_values("rank", kind="stable")
        shown = shown.groupby("user", observed=True).head(top_n)
        shares = audience.reindex(shown["item"]).dropna()
        rows[name] = {
            "MAP": scores["MAP"].mean(),
            "gain": gain.mean,
            "gain_low": gain.low,
            "gain_high": gain.high,
            **{
                column: list_metrics(part, shown, top_n)["MAP"].mean() if len(part) else np.nan
                for column, part in parts.items()
            },
            "recall": scores["recall"].mean(),
            "NDCG": scores["NDCG"].mean(),
            "coverage": shares.index.nunique() / len(audience),
            "novelty": -np.log2(shares).mean(),
        }
    return pd.DataFrame.from_dict(rows, orient="index")


def source_recall(
    truth: pd.DataFrame, candidates: pd.DataFrame, train: pd.DataFrame
) -> pd.DataFrame:
    """How much of `truth` each source finds, from the table of `TwoStage.candidates`.

    Returns:
        A row for each source and one for `all`. `size` is the mean number of candidates, and
        `recall` the mean share of a user's true items among them. `recall_new` counts only the
        items that the user lacks in `train`. `only_here` is the part of `recall` that no other
        source finds.
    """
    candidates = candidates[is_among(candidates["user"], truth["user"], "the candidates' users")]
    proposed = candidates.filter(regex="_rank$").notna()
    proposed.columns = proposed.columns.str.removesuffix("_rank")
    alone = proposed.sum(axis=1) == 1
    new = truth[~is_repeat(truth, train)]

    def recall(wanted: pd.DataFrame, rows: pd.Series) -> float:
        if wanted.empty:
            return np.nan
        return list_metrics(wanted, candidates.loc[rows, PAIR], len(rows) + 1)["recall"].mean()

    table = {
        name: {
            "size": rows.sum() / truth["user"].nunique(),
            "recall": recall(truth, rows),
            "recall_new": recall(new, rows),
            "only_here": np.nan if name == "all" else recall(truth, rows & alone),
        }
        for name, rows in proposed.assign(all=True).items()
    }
    return pd.DataFrame.from_dict(table, orient="index")


def is_repeat(truth: pd.DataFrame, train: pd.DataFrame) -> np.ndarray:
    """For each row of `truth`, whether `train` has that user with that item."""
    require_columns(truth, "truth", *PAIR)
    require_columns(train, "train", *PAIR)
    if truth.empty:
        return np.zeros(0, bool)
    user, users = number_unsorted(truth["user"], "the column 'user'")
    item, items = number_unsorted(truth["item"], "the column 'item'")
    owners = look_up(train["user"], distinct(users), "the users of train")
    chosen = look_up(train["item"], distinct(items), "the items of train")
    seen = (owners * len(items) + chosen)[(owners >= 0) & (chosen >= 0)]
    return np.isin(user * len(items) + item, seen)


def require_metric(metric: str) -> None:
    if metric not in METRICS:
        raise ValueError(f"metric must be one of {list(METRICS)}, not {metric!r}")
