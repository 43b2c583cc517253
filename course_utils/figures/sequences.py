"""Figures of chapter 5: sessions, a Markov chain, PrefixSpan, the profiles, and the scores."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import cycle, pairwise

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from IPython.display import HTML
from matplotlib.axes import Axes
from matplotlib.patches import Patch, Rectangle
from matplotlib.ticker import PercentFormatter
from numpy.typing import ArrayLike

from course_utils.figures.slider import slider
from course_utils.figures.style import BLUE, GREEN, GREY, INK, ORANGE
from course_utils.intervals import mean_interval
from course_utils.sequences import mine
from course_utils.sequences.evaluation import LookAhead, cut_points

_WIDTH = 5.6  # inches: the most that a phone can show
_PALE_BLUE = "#D6E9F5"
_TEXT_ON = {BLUE: "white", ORANGE: INK, _PALE_BLUE: INK, "white": "#767676"}
_METRIC_NAMES = {"precision": "precision", "recall": "recall", "mrr": "MRR"}


def _boxes(ax: Axes, y: float, labels: Sequence[object], fills: Sequence[str]) -> None:
    """A row of events, at x = 1, 2, ..."""
    for x, (label, fill) in enumerate(zip(labels, fills, strict=True), start=1):
        ax.add_patch(Rectangle((x - 0.44, y - 0.38), 0.88, 0.76, fc=fill, ec=GREY, lw=0.8))
        ax.text(x, y, str(label), ha="center", va="center", color=_TEXT_ON[fill], size=11)


def _key(meanings: dict[str, str]) -> None:
    patches = [Patch(fc=fill, ec=GREY, label=label) for fill, label in meanings.items()]
    plt.gcf().legend(handles=patches, loc="outside lower center", ncols=len(patches))


def _bare(ax: Axes) -> None:
    ax.spines[:].set_visible(False)
    ax.tick_params(length=0)


def draw_sessions() -> None:
    """One user's events on a time line, cut at two pauses."""
    sessions = [[0, 8, 30, 41], [110, 118, 140], [185]]
    _, ax = plt.subplots(figsize=(_WIDTH, 1.7))
    for number, times in enumerate(sessions, start=1):
        ax.axvspan(times[0] - 4, times[-1] + 4, 0.15, 0.65, color=_PALE_BLUE)
        ax.scatter(times, [0.4] * len(times), color=BLUE, zorder=3)
        ax.text(float(np.mean([times[0], times[-1]])), 0.75, f"session {number}", ha="center")
    for before, after in zip(sessions, sessions[1:], strict=False):
        start, end = before[-1], after[0]
        ax.annotate("", (end - 4, 0.4), (start + 4, 0.4), arrowprops={"arrowstyle": "<->"})
        ax.text((start + end) / 2, 0.47, f"{end - start} min", ha="center")
    ax.set(xlim=(-10, 200), ylim=(0, 1), yticks=[], xlabel="minutes since the first event")
    ax.spines["left"].set_visible(False)


def draw_chain(sequences: list[list[str]]) -> None:
    """The Markov chain of a few sequences of letters: an arrow for each transition."""
    counts = Counter(pair for sequence in sequences for pair in pairwise(sequence))
    totals = Counter(item for sequence in sequences for item in sequence[:-1])
    letters = sorted(set().union(*sequences))
    angles = np.pi - np.linspace(0, 2 * np.pi, len(letters), endpoint=False)
    centres = dict(zip(letters, np.c_[1.9 * np.cos(angles), np.sin(angles)], strict=True))
    bend = 0.16  # keeps the two directions between a pair of letters apart

    _, ax = plt.subplots(figsize=(_WIDTH, 3))
    for letter, (x, y) in centres.items():
        circle = {"boxstyle": "circle,pad=0.5", "fc": _PALE_BLUE, "ec": BLUE}
        ax.text(x, y, letter, ha="center", va="center", size=13, bbox=circle)
    for (before, after), count in counts.items():
        start, end = centres[before], centres[after]
        arrow = {"arrowstyle": "-|>", "connectionstyle": f"arc3,rad={bend}", "color": BLUE}
        sizes = {"lw": 3 * count / totals[before], "mutation_scale": 20}
        ax.annotate("", end, start, arrowprops=arrow | sizes | {"shrinkA": 20, "shrinkB": 20})
        dx, dy = end - start
        x, y = (start + end) / 2 + bend / 2 * np.array([dy, -dx])
        label = f"{count}/{totals[before]}"
        ground = {"fc": "white", "ec": "none", "pad": 1}
        ax.text(x, y, label, ha="center", va="center", size=11, bbox=ground)
    ax.set(xlim=(-2.2, 2.2), ylim=(-1.25, 1.25), aspect="equal")
    ax.axis("off")


def _match(sequence: list[str], prefix: str) -> list[int] | None:
    """Where the prefix first matches, or None if it does not."""
    events = enumerate(sequence)
    positions = [next((j for j, item in events if item == wanted), -1) for wanted in prefix]
    return None if -1 in positions else positions


def _draw_projection(ax: Axes, sequences: list[list[str]], prefix: str) -> list[list[str]]:
    rests = []
    for row, sequence in enumerate(sequences, start=1):
        fills = ["white"] * len(sequence)
        if (positions := _match(sequence, prefix)) is not None:
            start = max(positions, default=-1) + 1
            rests.append(sequence[start:])
            fills[start:] = [_PALE_BLUE] * len(rests[-1])
            fills = [
                ORANGE if position in positions else fill for position, fill in enumerate(fills)
            ]
        _boxes(ax, row, sequence, fills)
    ax.set(xlim=(0.5, max(map(len, sequences)) + 0.5), ylim=(len(sequences) + 0.5, 0.5))
    ax.set(xticks=[], yticks=range(1, len(sequences) + 1), ylabel="sequence")
    ax.set_title(f"1. Project on {' '.join(prefix)}" if prefix else "1. Start with everything")
    _bare(ax)
    return rests


def _draw_tree(ax: Axes, supports: dict[str, int], prefix: str) -> None:
    """The patterns found once `prefix` is extended. Alphabetical order is depth-first order."""
    nodes = ["", *supports]
    leaves = [node for node in nodes if not any(other[:-1] == node for other in supports)]
    height = {node: sum(leaf < node for leaf in leaves) for node in nodes}
    for node in (node for node in nodes if node[:-1] <= prefix):
        is_new = bool(node) and node[:-1] == prefix
        if node:
            x, y = len(node), height[node]
            ax.plot([x - 1, x - 1, x], [height[node[:-1]], y, y], color=GREY, lw=1)
        box = {"boxstyle": "round", "fc": ORANGE if node == prefix else "white"}
        ax.text(
            len(node),
            height[node],
            f"{' '.join(node)}: {supports[node]}" if node else "start",
            ha="center",
            va="center",
            weight="bold" if is_new else "normal",
            bbox=box | {"ec": GREEN if is_new else GREY, "lw": 2 if is_new else 0.8},
        )
    ax.set(xlim=(-0.5, max(map(len, nodes)) + 0.6), ylim=(len(leaves) - 0.5, -0.5))
    ax.set_title("3. Add the frequent ones")
    ax.axis("off")


def animate_prefixspan(sequences: list[list[str]], min_count: int) -> HTML:
    """PrefixSpan on a few sequences of letters, one prefix at a time."""
    supports = {"".join(p): count for p, count in sorted(mine(sequences, min_count).items())}
    letters = sorted(set().union(*sequences))

    def draw(shown: str) -> None:
        prefix = "" if shown == "none" else shown.replace(" ", "")
        _, axes = plt.subplot_mosaic(
            [["project", "count"], ["tree", "tree"]], figsize=(_WIDTH, 4.8)
        )
        rests = _draw_projection(axes["project"], sequences, prefix)
        counts = [sum(letter in rest for rest in rests) for letter in letters]
        bars = axes["count"]
        bars.bar(letters, counts, color=[GREEN if n >= min_count else GREY for n in counts])
        bars.axhline(min_count, color=INK, ls=":", lw=1)
        bars.set(ylim=(0, len(sequences) + 0.2), yticks=range(len(sequences) + 1))
        bars.set(title="2. Count", xlabel="item", ylabel="sequences with it")
        _draw_tree(axes["tree"], supports, prefix)
        _key({ORANGE: "prefix", _PALE_BLUE: "projection", "white": "ignored", GREEN: "frequent"})

    return slider(
        draw,
        ["none", *map(" ".join, supports)],
        label="prefix",
        alt="The sequences with the prefix and its projection marked, the count of each item in "
        "the projection, and the tree of the patterns found so far.",
        play=True,
    )


def animate_windows(given_k: int, look_ahead: LookAhead, step: int, length: int = 8) -> HTML:
    """The profile and the ground truth as a session of `length` events is evaluated."""
    cuts = cut_points(length, given_k, step, revealed=True)
    if not cuts:
        raise ValueError(f"a session of {length} events is skipped at given_k={given_k}")
    ahead = length if look_ahead == "all" else look_ahead

    def draw(turn: int) -> None:
        _, ax = plt.subplots(figsize=(_WIDTH, 2.1))
        for row, cut in enumerate([cuts[turn - 1], cuts[0]]):
            fills = [BLUE] * cut + [ORANGE] * ahead + ["white"] * length
            _boxes(ax, row, range(1, length + 1), fills[:length])
        ax.set(xlim=(0.5, length + 0.5), ylim=(1.5, -0.5), xticks=[], xlabel="events, in order")
        ax.set_yticks([0, 1], [f"revealed:\nlist {turn} of {len(cuts)}", "static:\none list"])
        ax.set_title(f"given_k={given_k}, look_ahead={look_ahead!r}, step={step}")
        _bare(ax)
        _key({BLUE: "profile", ORANGE: "ground truth", "white": "not used"})

    return slider(
        draw,
        range(1, len(cuts) + 1),
        label="list",
        alt="Two rows of events. In the revealed row the profile grows and the ground truth moves "
        "ahead of it; in the static row both stay where they began.",
        play=True,
    )


def plot_curves(
    results: dict[str, pd.DataFrame],
    xlabel: str,
    xscale: str = "linear",
    metrics: Sequence[str] = ("precision", "recall", "mrr"),
) -> None:
    """Each metric with its interval, against the first level of the scores' index."""
    height = 1.4 + 1.5 * len(metrics)
    figure, grid = plt.subplots(len(metrics), figsize=(_WIDTH, height), sharex=True, squeeze=False)
    axes = grid[:, 0]
    for ax, metric in zip(axes, metrics, strict=True):
        for (label, scores), style in zip(results.items(), cycle(["o-", "s--", "^:"])):
            groups = scores[metric].groupby(level=0)
            x = list(groups.groups)
            mean, low, high = np.transpose([mean_interval(group) for _, group in groups])
            ax.plot(x, mean, style, label=label, markersize=4)
            ax.fill_between(x, low, high, alpha=0.2)
        ax.set(xscale=xscale, ylabel=_METRIC_NAMES[metric], ylim=(0, None))
    axes[-1].set_xticks(x, map(str, x))
    axes[-1].minorticks_off()
    axes[-1].set_xlabel(xlabel)
    figure.align_ylabels()
    figure.legend(handles=axes[0].lines, loc="outside upper center", ncols=len(results))


def plot_means(
    panels: Mapping[str, Mapping[str, ArrayLike]], xlabel: str, same_scale: bool = True
) -> None:
    """A panel for each title, in which each row is the mean of some scores, with its interval."""
    height = 0.6 + sum(0.45 + 0.32 * len(rows) for rows in panels.values())
    _, grid = plt.subplots(len(panels), figsize=(_WIDTH, height), sharex=same_scale, squeeze=False)
    for ax, (title, rows) in zip(grid[:, 0], panels.items(), strict=True):
        mean, low, high = np.transpose([mean_interval(scores) for scores in rows.values()])
        ax.errorbar(mean, list(rows), xerr=[mean - low, high - mean], fmt="o", color=BLUE)
        ax.axvline(0, color=GREY, lw=1)
        ax.set(title=title, ylim=(len(rows) - 0.5, -0.5))
        ax.grid(axis="x")
        ax.spines["left"].set_visible(False)
        ax.tick_params(axis="y", length=0)
        ax.tick_params(axis="x", labelbottom=True)
    grid[-1, 0].set_xlabel(f"{xlabel}, with its 95% interval")


def plot_intervals(results: dict[str, pd.DataFrame]) -> None:
    """The MRR and recall of each recommender, with their intervals."""
    panels = {
        _METRIC_NAMES[metric]: {label: scores[metric] for label, scores in results.items()}
        for metric in ["mrr", "recall"]
    }
    plot_means(panels, "mean over the test sessions", same_scale=False)


def plot_support(count: int, lengths: dict[int, np.ndarray], scores: dict[int, pd.Series]) -> None:
    """The patterns at one minimum `count`, and where it lies on the curves of the mean scores."""
    _, axes = plt.subplot_mosaic([["bars", "bars"], ["coverage", "recall"]], figsize=(_WIDTH, 4.6))
    bars = axes["bars"]
    most = lengths[min(lengths)]
    bars.bar(*np.unique(lengths[count], return_counts=True), log=True)
    bars.set(xlabel="pattern length", xlim=(0.3, most.max() + 0.7))
    bars.set(ylabel="patterns (log scale)", ylim=(0.7, len(most)))
    bars.set(title=f"{len(lengths[count]):,} patterns", xticks=range(1, most.max() + 1))
    for metric in ["coverage", "recall"]:
        ax = axes[metric]
        ax.semilogx(list(scores), [means[metric] for means in scores.values()], color=GREY)
        ax.plot(count, scores[count][metric], "o", color=ORANGE, markersize=9, clip_on=False)
        ax.set(xlabel="min_count (log scale)", ylim=(0, None))
        ax.set_title(f"{metric} {scores[count][metric]:.1%}")
        ax.set_xticks(list(scores)[::2], map(str, list(scores)[::2]))
        ax.minorticks_off()
        ax.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
