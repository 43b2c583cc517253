"""A whole recommender.

`TwoStage()` with its defaults on Complete Journey. Each of the last four weeks is predicted from
all that came before it, over the whole catalogue, for the returning households that shop in it.
The defaults were chosen on earlier weeks. Only the row that says so is told the shop's promotions,
as `plans`. The four weeks follow Thanksgiving and hold Christmas, so the weeks that the ranker
learns from are unlike them.
MAP@12 is the mean of the four weeks' means. A gain is paired by household: it has each household's
mean over its weeks, so it differs a little from the difference of the two MAPs, and comes with a
95% interval.

`implicit`'s ALS is tuned in the same run, on the fifth week from the end, over 32, 128 and 512
factors and three pairs of confidence and penalty: once on plain counts, and once on counts
with a half-life of 30 or 60 days. It may recommend repeats, and with enough factors it starts to
memorise them. For "new items", the truth is what a household had never bought.

Ten times the size is ten copies of every household. The peak memory includes the table.
"""

import itertools
import math
import time
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from implicit.cpu.als import AlternatingLeastSquares
from scipy.sparse import csr_matrix
from threadpoolctl import threadpool_limits

from benchmarks.harness import Row, duration, in_fresh_process, seconds
from course_utils.data import load_complete_journey, load_promotions
from course_utils.exercises.capstone.project import without_last_weeks
from course_utils.intervals import paired_interval
from course_utils.pipeline import History, Popular, Repeats, Source, TwoStage, is_repeat
from course_utils.ranking import list_metrics, split_in_time

N_WEEKS = 4
ALS_ITEMS = 20_000


class Als(NamedTuple):
    k: int
    gamma: float
    penalty: float
    half_life_days: float

    def lists(self, train: pd.DataFrame, users: np.ndarray) -> pd.DataFrame:
        history = History.of(train)
        weights = history.weights(self.half_life_days)
        items = np.argsort(-history.by_item(weights))[:ALS_ITEMS]
        counts = csr_matrix(history.matrix(weights)[:, items])
        rows = history.user_ids.get_indexer(users)
        with threadpool_limits(1, "blas"):
            model = AlternatingLeastSquares(
                self.k, self.penalty, self.gamma, iterations=8, random_state=0
            )
            model.fit(counts, show_progress=False)
            best, _ = model.recommend(rows, counts[rows], 12, filter_already_liked_items=False)
        return pd.DataFrame(
            {"user": users.repeat(12), "item": history.item_ids[items[best.ravel()]]}
        )


def week(purchases: pd.DataFrame, weeks_back: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    return split_in_time(without_last_weeks(purchases, weeks_back), None, 7)


def tuned_als(purchases: pd.DataFrame, half_lives: list[float]) -> Als:
    train, test = week(purchases, N_WEEKS)
    grid = itertools.product([32, 128, 512], [(1, 10), (1, 30), (3, 30)], half_lives)
    return max(
        (Als(k, *weights, days) for k, weights, days in grid),
        key=lambda als: list_metrics(test, als.lists(train, test["user"].unique()))["MAP"].mean(),
    )


def alone(source: Source, repeats: bool = True) -> TwoStage:
    return TwoStage([source], repeats=repeats, n_trees=0)


def accuracy(purchases: pd.DataFrame) -> Iterator[Row]:
    plain, decayed = tuned_als(purchases, [math.inf]), tuned_als(purchases, [30, 60])
    peers = {
        "popularity": (alone(Popular()), None),
        "most often bought": (alone(Repeats(half_life_days=math.inf)), None),
        "decayed repeats": (alone(Repeats(half_life_days=60)), 1.024),
        f"tuned ALS, {plain.k} factors, plain counts": (plain, None),
        f"tuned ALS, {decayed.k} factors, half-life {decayed.half_life_days} days": (decayed, None),
    }
    models = {name: model for name, (model, _) in peers.items()} | {
        "ours": TwoStage(),
        "ours, plans": TwoStage(plans=load_promotions()),
        "ours, new": TwoStage(repeats=False),
        "popular new items": alone(Popular(), repeats=False),
    }
    measured = {}
    for weeks_back in range(N_WEEKS):
        train, test = week(purchases, weeks_back)
        users, repeat = test["user"].unique(), is_repeat(test, train)
        for name, model in models.items():
            if isinstance(model, Als):
                lists = model.lists(train, users)
            else:
                assert isinstance(model, TwoStage)
                lists = model.fit(train).recommend(users)
            for part, truth in {"all": test, "repeat": test[repeat], "new": test[~repeat]}.items():
                measured[name, part, weeks_back] = list_metrics(truth, lists)["MAP"]
    scores = pd.concat(measured, names=["model", "part", "week"]).sort_index()

    def row(task: str, part: str, peer: str, target: float | None = None, us: str = "ours") -> Row:
        pair = scores[us, part], scores[peer, part]
        ours, theirs = (each.groupby("week").mean().mean() for each in pair)
        gain = paired_interval(*(each.groupby("user").mean() for each in pair))
        ratio = f"{ours / theirs:.3f}x; gain {gain:+.4f}"
        line = Row(task, f"{ours:.4f}", f"{peer}: {theirs:.4f}", ratio)
        return line._replace(target=f"{target:g}x", met=ours >= target * theirs) if target else line

    for name, (_, target) in peers.items():
        yield row("MAP@12", "all", name, target)
    yield row("MAP@12, told the promotions", "all", "decayed repeats", 1.05, us="ours, plans")
    yield row("MAP@12 on repeats", "repeat", "decayed repeats")
    yield row("MAP@12 on new items, same lists", "new", "popularity")
    yield row("MAP@12 on new items, `repeats=False`", "new", "popular new items", us="ours, new")


def costs(copies: int) -> tuple[int, int, float, float, float]:
    once = load_complete_journey().interactions[["user", "item", "time"]]
    purchases = pd.concat(once.assign(user=once["user"] * copies + n) for n in range(copies))
    start = time.perf_counter()
    model = TwoStage().fit(purchases)
    fitting = time.perf_counter() - start
    users = purchases["user"].unique()
    everybody = seconds(model.recommend, repeat=1)
    one = np.median([seconds(partial(model.recommend, [user]), repeat=1) for user in users[:200]])
    return len(purchases), len(users), fitting, everybody, float(one)


def run() -> Iterator[Row]:
    yield from accuracy(load_complete_journey().interactions)
    for copies in (1, 10):
        (n_rows, n_users, fitting, everybody, one), peak = in_fresh_process(costs, copies)
        yield Row(f"fit on {n_rows:,} rows", f"{duration(fitting)}, peak {peak:.1f} GB")
        yield Row(f"lists for all {n_users:,} households", duration(everybody))
        row = Row(f"the list of one of {n_users:,} households, median", duration(one))
        yield row._replace(target="3 ms", met=one < 0.003)
