"""Figures of chapter 0."""

from collections.abc import Mapping

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import FancyBboxPatch, Rectangle

from course_utils.figures.style import BLUE, GREY, INK, ORANGE
from course_utils.intervals import Estimate, mean_interval

_PALE_BLUE, _PALE_ORANGE, _PALE_GREY = "#D6E9F5", "#FBE7BF", "#EEEEEE"


def plot_long_tail(popularity: pd.Series) -> None:
    """Each film's likes, from the most liked to the least."""
    likes = np.sort(popularity.to_numpy())[::-1]
    ranks, n_head = np.arange(1, len(likes) + 1), len(likes) // 10
    _, ax = plt.subplots(figsize=(5.6, 3))
    ax.plot(ranks, likes, color=INK, lw=1)
    parts = [
        (slice(n_head), ORANGE, "the head: a tenth of the films", (n_head / 4, likes[0] / 5), 0.75),
        (slice(n_head, None), BLUE, "the long tail: all the others", (3 * n_head, 3), 0.3),
    ]
    for part, colour, name, target, height in parts:
        ax.fill_between(ranks[part], likes[part], color=colour, lw=0)
        ax.annotate(
            f"{name},\nwith {likes[part].sum() / likes.sum():.0%} of the likes",
            target,
            (target[0] + 1.5 * n_head, height * likes[0]),
            arrowprops={"arrowstyle": "->", "relpos": (0, 0)},
        )
    ax.set(xlabel="films, from the most liked to the least", ylabel="likes")
    ax.set(xlim=(-n_head / 10, len(likes)), ylim=(0, None))


def plot_sparsity(matrix: pd.DataFrame, n_users: int = 60, n_films: int = 120) -> None:
    """A random part of the interaction matrix, with a dark square for each like."""
    part = matrix.sample(n_users, random_state=0).sample(n_films, axis=1, random_state=0)
    _, ax = plt.subplots(figsize=(5.6, 3.1))
    ax.imshow(part, cmap="Greys", interpolation="nearest")
    ax.spines[:].set_visible(True)
    ax.set(xticks=[], yticks=[], xlabel=f"{n_films} random films", ylabel=f"{n_users} random users")


def _box(ax: Axes, x: float, y: float, text: str, fill: str, edge: str) -> None:
    ax.add_patch(Rectangle((x - 0.44, y - 0.36), 0.88, 0.72, facecolor=fill, edgecolor=edge))
    ax.text(x, y, text, ha="center", va="center")


def draw_split(n_held_out: int = 5) -> None:
    """Three users' likes in order of time, with the latest held out."""
    _, ax = plt.subplots(figsize=(5.6, 2))
    lengths = {"Ana": 22, "Ben": 15, "Cleo": 19}
    parts = [
        ("training set", GREY, "o", -99, -2 * n_held_out),
        ("validation set", ORANGE, "s", -2 * n_held_out, -n_held_out),
        ("test set", BLUE, "D", -n_held_out, 0),
    ]
    for name, colour, marker, start, stop in parts:
        for row, length in enumerate(lengths.values()):
            steps = np.arange(max(start, -length), stop)
            ax.scatter(steps, np.full(len(steps), row), s=50, color=colour, marker=marker)
        middle = (max(start, -max(lengths.values())) + stop - 1) / 2
        ax.text(middle, -0.75, name, ha="center", weight="bold")
    ax.set_yticks(range(len(lengths)), list(lengths))
    ax.set(xticks=[], ylim=(2.6, -1.2), xlabel="each user's likes, from the first to the latest →")
    ax.tick_params(left=False)
    ax.spines["left"].set_visible(False)


def draw_one_hit(rank: int, k: int = 10) -> None:
    """A list whose one relevant item is at `rank`, and its four metrics."""
    _, (top, bottom) = plt.subplots(2, figsize=(5.6, 3), height_ratios=[1, 3])
    for position in range(1, k + 1):
        if position == rank:
            _box(top, position, 0, "hit", _PALE_ORANGE, ORANGE)
        else:
            _box(top, position, 0, str(position), _PALE_GREY, GREY)
    top.set(xlim=(0.5, k + 0.5), ylim=(-0.5, 0.5), title=f"The hit is at rank {rank}")
    top.axis("off")
    values = {
        "precision": 1 / k,
        "recall": 1,
        "average\nprecision": 1 / rank,
        "NDCG": 1 / np.log2(rank + 1),
    }
    bars = bottom.barh(list(values), list(values.values()), color=[GREY, GREY, BLUE, BLUE])
    bottom.bar_label(bars, fmt="%.2f", padding=3)
    bottom.set(xlim=(0, 1.15), ylim=(3.6, -0.6), xticks=[0, 0.5, 1])


def plot_samples(scores: pd.Series, n_samples: int = 20, size: int = 200) -> int:
    """The intervals of random samples of users. Returns how many hold the mean of all the users."""
    rng, truth = np.random.default_rng(0), scores.mean()
    _, ax = plt.subplots(figsize=(5.6, 3))
    ax.axhline(truth, color=INK, ls="--", lw=1, label="the true mean")
    n_holding = 0
    for number in range(1, n_samples + 1):
        mean, low, high = mean_interval(rng.choice(scores, size))
        holds = low <= truth <= high
        n_holding += int(holds)
        style = {"fmt": "o", "color": BLUE} if holds else {"fmt": "X", "color": ORANGE, "ms": 9}
        ax.errorbar(number, mean, [[mean - low], [high - mean]], **style)
    ax.set(xlabel=f"sample of {size} users", ylabel="mean NDCG@10", ylim=(0, None))
    ax.set(xticks=[1, *range(5, n_samples + 1, 5)])
    ax.set_title(f"{n_holding} of the {n_samples} intervals hold the true mean")
    ax.legend(loc="lower right")
    return n_holding


def plot_gains(gains: Mapping[int, Estimate]) -> None:
    """The gain over popularity, with its interval, for each number of recent likes."""
    means, lows, highs = np.transpose(list(gains.values()))
    _, ax = plt.subplots(figsize=(5.6, 3))
    ax.axhline(0, color=INK, ls="--", lw=1, label="no better than popularity")
    ax.errorbar(list(map(str, gains)), means, [means - lows, highs - means], fmt="o-", capsize=4)
    ax.set(xlabel="how many recent likes are used", ylabel="gain in NDCG@10")
    ax.set_title("Gain over popularity, on the validation set")
    ax.legend(loc="lower right", bbox_to_anchor=(1, 0.1))


def plot_scores(scores: Mapping[str, pd.Series], title: str) -> None:
    """Each recommender's mean NDCG, with its interval. The first is the baseline."""
    means, lows, highs = np.transpose([mean_interval(each) for each in scores.values()])
    _, ax = plt.subplots(figsize=(5.6, 1.1 + 0.5 * len(scores)))
    colours = [GREY, BLUE, ORANGE][: len(scores)]
    ax.barh(list(scores), means, 0.6, xerr=[means - lows, highs - means], color=colours, capsize=4)
    for row, (mean, high) in enumerate(zip(means, highs, strict=True)):
        ax.text(high, row, f"  {mean:.3f}", va="center")
    ax.invert_yaxis()
    ax.set(xlim=(0, 1.2 * highs.max()), xlabel="mean NDCG@10, with its 95% interval", title=title)


def draw_stages() -> None:
    """Retrieval and then ranking, from the catalogue down to one list."""
    _, ax = plt.subplots(figsize=(4.8, 3))
    stages = [
        ("the catalogue: millions of items", 1.0, _PALE_BLUE, BLUE),
        ("hundreds of candidates", 0.6, _PALE_BLUE, BLUE),
        ("a list of ten", 0.3, _PALE_ORANGE, ORANGE),
    ]
    for row, (text, width, fill, edge) in enumerate(stages):
        box = FancyBboxPatch((-width / 2, row - 0.2), width, 0.4, "square,pad=0")
        ax.add_patch(box).set(facecolor=fill, edgecolor=edge)
        ax.text(0, row, text, ha="center", va="center")
    for row, (name, how) in enumerate(
        [("retrieval", "quick and rough"), ("ranking", "slow and careful")]
    ):
        ax.annotate("", (0, row + 0.8), (0, row + 0.2), arrowprops={"arrowstyle": "->"})
        ax.text(-0.03, row + 0.5, name, ha="right", va="center", weight="bold")
        ax.text(0.03, row + 0.5, how, va="center")
    ax.set(xlim=(-0.52, 0.52), ylim=(2.25, -0.25))
    ax.axis("off")
