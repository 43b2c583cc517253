"""The one comparison: models against each other and the baselines, over the whole catalogue."""

import copy
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from course_utils.core.ids import is_among
from course_utils.core.progress import progress
from course_utils.core.validation import require_count
from course_utils.pipeline.comparison import compare_lists, is_repeat, require_metric
from course_utils.pipeline.events import read_events
from course_utils.pipeline.history import History
from course_utils.pipeline.sources import Factors, Popular, Repeats, Source
from course_utils.pipeline.splits import describe_held_out, held_out
from course_utils.pipeline.two_stage import TwoStage
from course_utils.ranking import list_metrics

if TYPE_CHECKING:
    from matplotlib.axes import Axes

type Model = TwoStage | Source


class NobodyToScoreError(ValueError):
    """Too few users have rows on both sides of the split."""


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation:
    """The result of `evaluate`. Printed, it says how the rows were split and who won.

    Attributes:
        table: the table of `compare_lists`, with gains over the baseline.
        split: a sentence on what was held out.
        verdict: for each model, a sentence on whether it beat the baseline.
        baseline: the name of the row that the gains are measured from.
        metric: what the gains are in, such as `"MAP@12"`.
    """

    table: pd.DataFrame
    split: str
    verdict: str
    baseline: str = "the baseline"
    metric: str = "MAP"

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw each row's gain over the baseline, with its paired 95% interval."""
        import matplotlib.pyplot as plt

        if ax is None:
            _, ax = plt.subplots(figsize=(5.6, 1.2 + 0.32 * len(self.table)), layout="constrained")
        gain, rows = self.table["gain"], np.arange(len(self.table))
        ax.axvline(0, color="grey", linewidth=1)
        ax.errorbar(gain, rows, xerr=self.table["gain_high"] - gain, fmt="o")
        ax.set_yticks(rows, self.table.index, parse_math=False)
        ax.set_xlabel(f"gain in {self.metric} over {self.baseline}\n(95% interval)")
        ax.locator_params(axis="x", nbins=5)
        ax.set_ylim(len(rows) - 0.5, -0.5)
        return ax

    def __repr__(self) -> str:
        return "\n\n".join([self.split, self.table.round(3).to_string(), self.verdict])


def evaluate(
    interactions: pd.DataFrame,
    model: Model | Mapping[str, Model] | None = None,
    top_n: int = 12,
    *,
    test: pd.DataFrame | None = None,
    baseline: str | None = None,
    metric: str = "MAP",
) -> Evaluation:
    """Fit copies of some models on part of a table, and compare their lists on the rest.

    With dates, the last `horizon_days` are held out. With only an order, each user's last visit
    is. With neither, a random fifth of each user's items is, which lets a model see the future.
    Users on both sides are scored, and unless repeats count, only on items that are new to them.

    Args:
        interactions: the table of `TwoStage.fit`.
        model: a `TwoStage`, a source to be used alone, or a dict of either by name. By default
            `TwoStage()`. Beside them stand the baselines, each alone and untuned: `Popular`,
            `Repeats` where repeats count, and for a single model `Factors`.
        top_n: the length of the lists.
        test: the `user` and `item` to predict. Then the models learn from all `interactions`.
        baseline: the name of the row to measure gains from. By default the best baseline.
        metric: what the gains are in: `"MAP"`, `"NDCG"` or `"recall"`.

    Raises:
        ValueError: if a column is missing, or fewer than two users can be scored.
    """
    require_count(top_n=top_n)
    require_metric(metric)
    models = _named(model)
    seed = next(iter(models.values())).seed
    horizon_days = _shared_horizon(models) if test is None else None
    history = History.of(interactions, horizon_days)
    for each in models.values():
        each.repeats = history.has_repeats if each.repeats is None else each.repeats
    if test is None:
        train, test, split = _split(interactions, history, seed)
        # Without an order an item is held out whole, so no repeat is left to predict.
        for each in models.values():
            each.repeats = each.repeats and history.has_order
    else:
        train, split = interactions, "Predicted the given test rows"
        test = _unseen_test(test, train)
    repeats = any(each.repeats for each in models.values())
    truth = test[is_among(test["user"], train["user"], "the users of test")]
    truth = truth if repeats else truth[~is_repeat(truth, train)]
    users = truth["user"].unique()
    if len(users) < 2:
        raise NobodyToScoreError(
            f"{split}, and fewer than two users have rows on both sides to score"
        )

    baselines: list[Source] = [Popular()] if isinstance(model, Mapping) else [Factors(), Popular()]
    if repeats:
        baselines.insert(0, Repeats())
    everyone = dict(models)
    for source in baselines:
        alone = TwoStage([source], repeats=repeats, horizon_days=horizon_days, n_trees=0, seed=seed)
        everyone.setdefault(source.name, alone)
    if baseline is not None and baseline not in everyone:
        raise ValueError(f"baseline must be one of {list(everyone)}, not {baseline!r}")
    lists, has_clock = {}, "time" in train and train["time"].nunique() > 1
    for name, each in progress(everyone.items(), "Evaluating"):
        each.horizon_days = each.horizon_days if has_clock else None
        # A copy is fitted and dropped, so that only one fitted model is in memory at a time.
        lists[name] = copy.copy(each).fit(train).recommend(users, top_n)

    means = {s.name: list_metrics(truth, lists[s.name], top_n)[metric].mean() for s in baselines}
    base = baseline or max(means, key=means.__getitem__)
    table = compare_lists(truth, lists, train, base, top_n, metric=metric)
    rival = base if baseline else f"the best baseline, {base}"
    verdicts = [
        f"On {metric}@{top_n}, the {name} model {_outcome(table.loc[name])} {rival} (95% interval)."
        for name in models
        if name != base
    ]
    return Evaluation(
        table.dropna(axis=1, how="all"),
        f"{split}.\nScored {len(users):,} of its {test['user'].nunique():,} users: those with "
        f"earlier rows{'' if repeats else ' and an item that is new to them'}.",
        "\n".join(verdicts),
        base,
        f"{metric}@{top_n}",
    )


def _named(model: Model | Mapping[str, Model] | None) -> dict[str, TwoStage]:
    """A copy of each model by its name, where a source stands alone in a model of its own."""
    if not isinstance(model, Mapping):
        model = {model.name if isinstance(model, Source) else "two-stage": model or TwoStage()}
    if not model or not all(isinstance(each, TwoStage | Source) for each in model.values()):
        raise TypeError("model must be a TwoStage, a source such as Ease(), or a dict of those")
    return {
        name: TwoStage([each], n_trees=0) if isinstance(each, Source) else copy.copy(each)
        for name, each in model.items()
    }


def _shared_horizon(models: Mapping[str, TwoStage]) -> float | None:
    horizons = {model.horizon_days for model in models.values() if model.horizon_days}
    if len(horizons) > 1:
        raise ValueError(f"the models' horizons differ, {sorted(horizons)}: pass the test rows")
    return horizons.pop() if horizons else None


def _split(
    interactions: pd.DataFrame, history: History, seed: int
) -> tuple[pd.DataFrame, pd.DataFrame, str]:
    assert history.row is not None
    held = held_out(history, np.random.default_rng(seed))
    train, test = (interactions.iloc[history.row[side]] for side in (~held, held))
    return train, test, describe_held_out(history)


def _unseen_test(test: pd.DataFrame, train: pd.DataFrame) -> pd.DataFrame:
    """The events of `test`, unless the models would be trained on them."""
    test, train = read_events(test, "test"), read_events(train, "interactions")
    keys = test.columns.intersection(train.columns).drop("weight", errors="ignore").tolist()
    suspects = test[is_repeat(test, train)]
    # Without a time or an order, a pair on both sides may be a repeat.
    if len(keys) > 2 and (n_shared := len(suspects.merge(train[keys].drop_duplicates(), on=keys))):
        raise ValueError(f"{n_shared:,} rows of test are in interactions too: take them out")
    return test


def _outcome(row: pd.Series) -> str:
    if row["gain_low"] > 0:
        return "beats"
    return "loses to" if row["gain_high"] < 0 else "cannot be told from"
