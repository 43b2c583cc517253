"""The default model on published splits.

The same `TwoStage()`, with no settings, ranks the whole catalogue less each user's own items. Its
defaults were chosen on validation data: the item before each user's last, and a random tenth of
Gowalla's training pairs. The peers' figures are not measured here. They come from the README of
antklen/sasrec-bert4rec-recsys23 (SASRec with a full softmax) and from `gowalla_m1.csv` of
reczoo/BARS (LightGCN).

MovieLens 1M and Beauty have an order and no times, and each user's last item is the test. The
paper does not train on the item before it, and gives it only as input. "As in the paper" does the
same, through `history=`. "All rows" trains on it too, as one would in use. Time and memory are for
fitting and for every user's list, in a fresh process.

Name the folder of the files in `PUBLISHED_FOLDER`. Each may be compressed with xz. `ml-1m.txt`
(from kang205/SASRec) and `beauty.txt` (from the first repository above) have `user item` on each
line, in order. `gowalla-train.txt` and `gowalla-test.txt` (from kuandeng/LightGCN) have a user and
all their items on each line.
"""

import os
import time
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from benchmarks.harness import Row, accuracy_row, duration, in_fresh_process
from course_utils.pipeline import TwoStage
from course_utils.ranking import list_metrics

MAX_SECONDS, MAX_GB = 300, 6
# For each set: its title, SASRec's NDCG@10, and our target.
SEQUENCES = {"ml-1m": ("MovieLens 1M", 0.1821, 0.185), "beauty": ("Beauty", 0.0327, 0.040)}


def read(name: str) -> pd.DataFrame:
    """A file's pairs, in its order."""
    path = next(Path(os.environ["PUBLISHED_FOLDER"]).glob(f"{name}.txt*"))
    lines = pd.read_table(path, header=None, dtype=str)[0].str.split()
    pairs = pd.DataFrame({"user": lines.str[0], "item": lines.str[1:]}).explode("item")
    return pairs.dropna().astype(int).reset_index(drop=True)


def scored(
    train: pd.DataFrame, test: pd.DataFrame, top_n: int, fresh: pd.DataFrame | None = None
) -> tuple[pd.Series, float]:
    start = time.perf_counter()
    lists = TwoStage().fit(train).recommend(test["user"].unique(), top_n, history=fresh)
    elapsed = time.perf_counter() - start
    return list_metrics(test, lists, top_n).mean(), elapsed


def last_item(name: str, as_in_paper: bool) -> tuple[pd.Series, float]:
    log = read(name)
    log["order"] = log.groupby("user").cumcount()
    n_later = log.groupby("user").cumcount(ascending=False)
    if as_in_paper:
        return scored(log[n_later > 1], log[n_later == 0], 10, log[n_later == 1])
    return scored(log[n_later > 0], log[n_later == 0], 10)


def gowalla() -> tuple[pd.Series, float]:
    return scored(read("gowalla-train"), read("gowalla-test"), 20)


def cost_row(title: str, elapsed: float, peak: float) -> Row:
    row = Row(f"{title}, time and memory", f"{duration(elapsed)}, peak {peak:.1f} GB")
    met = elapsed < MAX_SECONDS and peak < MAX_GB
    return row._replace(target=f"{MAX_SECONDS} s, {MAX_GB} GB", met=met)


def run() -> Iterator[Row]:
    if "PUBLISHED_FOLDER" not in os.environ:
        print("Name the folder of the published splits in PUBLISHED_FOLDER, to measure them.")
        return
    for name, (title, sasrec, target) in SEQUENCES.items():
        (means, elapsed), peak = in_fresh_process(last_item, name, False)
        yield accuracy_row(f"{title}, NDCG@10, all rows", means["NDCG"], "SASRec", sasrec, target)
        yield cost_row(title, elapsed, peak)
        means, _ = last_item(name, as_in_paper=True)
        task = f"{title}, NDCG@10, as in the paper"
        yield accuracy_row(task, means["NDCG"], "SASRec", sasrec, target)
    (means, elapsed), peak = in_fresh_process(gowalla)
    yield accuracy_row("Gowalla, Recall@20", means["recall"], "LightGCN", 0.1820, 0.187)
    yield accuracy_row("Gowalla, NDCG@20", means["NDCG"], "LightGCN", 0.1547)
    yield cost_row("Gowalla", elapsed, peak)
