"""Diagrams and plots of chapter 6."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.dates import DateFormatter
from matplotlib.patches import FancyBboxPatch

from course_utils.figures.style import BLUE, GREY, INK, ORANGE


def _box(ax: Axes, x: float, y: float, width: float, height: float, text: str) -> None:
    box = FancyBboxPatch((x - width / 2, y - height / 2), width, height, "round,pad=0.03")
    ax.add_patch(box).set(facecolor="#D6E9F5", edgecolor=BLUE)
    ax.text(x, y, text, ha="center", va="center")


def _arrow(ax: Axes, start: tuple[float, float], end: tuple[float, float]) -> None:
    ax.annotate("", end, start, arrowprops={"arrowstyle": "->", "color": INK})


def draw_design() -> None:
    """From top to bottom: the sources, their candidates, the ranker and the list."""
    _, ax = plt.subplots(figsize=(5.6, 3.8))
    _box(ax, 0, 4, 3.6, 0.4, "all purchases so far")
    sources = ["repeats", "popular", "co-occur-\nrence", "latent\nfactors", "next\nitems"]
    for x, name in zip(np.linspace(-2.2, 2.2, len(sources)), sources, strict=True):
        _arrow(ax, (x / 2, 3.77), (x, 3.33))
        _box(ax, x, 3, 0.92, 0.6, name)
        _arrow(ax, (x, 2.67), (x / 2, 2.23))
    steps = ["about 100 candidates for a household", "the ranker scores each", "the top 12"]
    for y, text in zip((2, 1.2, 0.4), steps, strict=True):
        _box(ax, 0, y, 3.6, 0.4, text)
    for y in (2, 1.2):
        _arrow(ax, (0, y - 0.23), (0, y - 0.57))
    for y, stage in {3: "retrieval", 0.8: "ranking"}.items():
        ax.text(-2.95, y, stage, ha="center", va="center", rotation=90, weight="bold")
    ax.set(xlim=(-3.1, 2.75), ylim=(0.1, 4.3))
    ax.axis("off")


def draw_backtest() -> None:
    """The two weeks from which the ranker learns, and the one on which it is validated."""
    _, ax = plt.subplots(figsize=(5.6, 2.5))
    ends = np.array([-3, -2, -1])
    ax.barh(range(3), ends + 9, 0.6, left=-9, color=BLUE, label="history")
    ax.barh(range(2), 1, 0.6, left=ends[:2], color=ORANGE, label="labels")
    ax.barh(2, 1, 0.6, left=ends[2], color=GREY, hatch="//", label="validation week")
    ax.set_yticks(range(3), ["learn", "learn", "validate"])
    ax.set_xticks(range(-8, 1), [str(week) for week in range(8, -1, -1)])
    ax.set(xlim=(-8.6, 0), ylim=(2.5, -0.5), xlabel="weeks before the test week", ylabel="used to")
    ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3)


def draw_decay(half_life_days: float, scores: pd.Series) -> None:
    """The weight of a purchase by its age, beside `scores`: the MAP of each half-life."""
    _, (left, right) = plt.subplots(1, 2, figsize=(5.6, 2.7))
    ages = np.arange(341)
    left.fill_between(ages, 0.5 ** (ages / half_life_days), color=BLUE, alpha=0.2, linewidth=0)
    left.plot(ages, 0.5 ** (ages / half_life_days))
    left.set(xlim=(0, 340), ylim=(0, 1.05), xlabel="age of purchase (days)", ylabel="its weight")
    right.plot(scores, "o-", color=GREY, markersize=4)
    right.plot(half_life_days, scores[half_life_days], "o", color=ORANGE, markersize=9)
    right.set(xscale="log", xlabel="half-life (days)", ylabel="MAP@12")
    ticks = scores.index[::2]
    right.set_xticks(ticks, ticks)
    right.minorticks_off()


def draw_recall(recalls: pd.DataFrame) -> None:
    """Each source's candidate recall from `source_recall`, split by who else finds it."""
    _, ax = plt.subplots(figsize=(5.6, 3))
    sources = 100 * recalls.drop("all")
    own, shared = sources["only_here"], sources["recall"] - sources["only_here"]
    ax.barh(sources.index, own, color=ORANGE, hatch="//", label="by this source only")
    bars = ax.barh(sources.index, shared, left=own, color=BLUE, label="by others too")
    ax.bar_label(bars, sources["recall"].map("{:.0f}%".format), padding=3)
    bars = ax.barh("all five", 100 * recalls["recall"]["all"], color=GREY)
    ax.bar_label(bars, fmt="{:.0f}%", padding=3)
    ax.set(xlabel="purchases found (%)", ylabel="source", xlim=(0, 112 * recalls["recall"].max()))
    ax.invert_yaxis()
    ax.legend(loc="center right")


def draw_variety(table: pd.DataFrame) -> None:
    """Bars of `coverage` and `novelty`, a row for each recommender."""
    _, axes = plt.subplots(1, 2, figsize=(5.6, 2.6), sharey=True)
    values = 100 * table["coverage"], table["novelty"]
    labels = "coverage (%)", "novelty (bits)"
    for ax, column, label in zip(axes, values, labels, strict=True):
        ax.bar_label(ax.barh(table.index, column), fmt="%.2f", padding=3)
        ax.set(xlabel=label, xlim=(0, 1.35 * column.max()))
    axes[0].set(ylabel="recommender", ylim=(len(table) - 0.5, -0.5))


def weekly_sales(purchases: pd.DataFrame, promotions: pd.DataFrame) -> tuple[pd.Series, np.ndarray]:
    """One item's purchases in each whole week, and whether it was on the flyer's cover then."""
    # Until 5 in the morning UTC it is still Sunday in the shop.
    sales = purchases.resample("7D", on="time", origin="2017-01-02 05:00").size().iloc[1:-1]
    covers = pd.DatetimeIndex(promotions.loc[promotions["cover"] > 0, "start"])
    return sales, pd.DatetimeIndex(sales.index).normalize().isin(covers.normalize())


def draw_promotion(purchases: pd.DataFrame, promotions: pd.DataFrame) -> None:
    """One item's weekly sales, with the weeks in which it was on the flyer's cover."""
    sales, on_cover = weekly_sales(purchases, promotions)
    _, ax = plt.subplots(figsize=(5.6, 2.8))
    for label, weeks, colour in (
        ("on the cover", on_cover, ORANGE),
        ("other weeks", ~on_cover, BLUE),
    ):
        ax.bar(sales.index[weeks], sales[weeks], width=6, color=colour, label=label)
    ax.set(xlabel="week", ylabel="purchases", ylim=(0, 1.25 * sales.max()))
    ax.xaxis.set_major_formatter(DateFormatter("%b"))
    ax.legend(ncols=2, loc="upper left")
    plt.show()
