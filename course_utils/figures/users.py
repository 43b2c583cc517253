"""Chapter 2's diagrams and charts."""

from collections.abc import Mapping, Sequence

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.patches import Rectangle

from course_utils.figures.style import BLUE, GREEN, GREY, INK, ORANGE
from course_utils.intervals import Estimate, mean_interval
from course_utils.ranking import Ranker, Result

WIDTH = 5.6
ARROW = {"arrowstyle": "-|>", "color": INK, "shrinkA": 0, "shrinkB": 0}


def _box(ax: Axes, x: float, y: float, width: float, text: str, colour: str) -> None:
    ax.add_patch(Rectangle((x, y - 0.35), width, 0.7, fc=to_rgba(colour, 0.25), ec=colour))
    ax.text(x + width / 2, y, text, ha="center", va="center")


def _canvas(width: float, low: float, high: float, height: float) -> Axes:
    _, ax = plt.subplots(figsize=(WIDTH, height))
    ax.set(xlim=(-0.1, width + 0.1), ylim=(low, high))
    ax.set_axis_off()
    return ax


def draw_windows() -> None:
    """The default windows on a line of days, for training and for testing."""
    _, ax = plt.subplots(figsize=(WIDTH, 1.9))
    _box(ax, 0, 1, 38, "history: the features", BLUE)
    _box(ax, 38, 1, 7, "labels", ORANGE)
    _box(ax, 0, 0, 45, "training window: the features", BLUE)
    _box(ax, 45, 0, 7, "test", GREEN)
    ax.set(xlim=(-0.5, 52.5), ylim=(-0.6, 1.5), xlabel="Day", xticks=[0, 38, 45, 52])
    ax.set_yticks([1, 0], ["To train", "To test"])
    ax.spines["left"].set_visible(False)
    ax.tick_params(axis="y", length=0)


def draw_row() -> None:
    """One row of the ranker's input, from its sources to its score."""
    ax = _canvas(10, -0.5, 3.1, 2.5)
    parts = [
        ("the user's details\nor past purchases", "user vector $p_u$", ORANGE),
        ("the item's details\nand description", "item vector $q_i$", BLUE),
        ("both\ntogether", "pair features", GREEN),
    ]
    for index, (source, part, colour) in enumerate(parts):
        x = index * 10 / 3
        ax.text(x + 5 / 3, 2.7, source, ha="center", va="center")
        ax.annotate("", (x + 5 / 3, 1.75), (x + 5 / 3, 2.25), arrowprops=ARROW)
        _box(ax, x, 1.4, 10 / 3, part, colour)
    ax.annotate("", (5, 0.35), (5, 1.05), arrowprops=ARROW)
    _box(ax, 3.5, 0, 3, "LightGBM", GREY)
    ax.annotate("", (7.2, 0), (6.5, 0), arrowprops=ARROW)
    ax.text(7.3, 0, "will $u$ buy $i$?", va="center")


def _grid_of_numbers(table: pd.DataFrame, height: float) -> Axes:
    """A table of numbers from 0 to 1, each on a cell that is darker the larger it is."""
    _, ax = plt.subplots(figsize=(WIDTH, height))
    ax.imshow(table, cmap="Blues", vmin=0, vmax=1, aspect="auto")
    for (row, column), value in np.ndenumerate(table.to_numpy()):
        colour = "white" if value > 0.6 else INK
        text = f"{value:.2f}" if value else "0"
        ax.text(column, row, text, ha="center", va="center", color=colour)
    ax.set_xticks(range(table.shape[1]), table.columns)
    ax.set_yticks(range(len(table)), table.index)
    return ax


def draw_tfidf(weights: pd.DataFrame) -> None:
    """The TF-IDF weights, with a row for each text and a column for each word."""
    _grid_of_numbers(weights, 3.2).set(xlabel="Word", title="The TF-IDF matrix $X$")


def draw_lsi(texts: Sequence[str], vectors: np.ndarray) -> None:
    """The texts' two-dimensional vectors, as arrows."""
    _, ax = plt.subplots(figsize=(WIDTH, 3.4))
    for tip in vectors:
        ax.annotate("", tip, (0, 0), arrowprops=ARROW | {"color": BLUE})
    # Arrows that point nearly the same way share one list of names.
    directions = np.round(np.arctan2(vectors[:, 1], vectors[:, 0]) / (np.pi / 4))
    for _, tips in pd.DataFrame(vectors, texts).groupby(directions):
        ax.text(tips[0].max() + 0.04, tips[1].mean(), "\n".join(tips.index), va="center")
    ax.set(title="The nine products after LSI", xlabel="Dimension 1", ylabel="Dimension 2")
    ax.set(xlim=(-0.05, 1.25), ylim=(-1, 1))


def draw_doc2vec(probabilities: pd.DataFrame, baskets: Mapping[str, Sequence[str]]) -> None:
    """The model's probability for each user and product, with a frame around each purchase."""
    ax = _grid_of_numbers(probabilities, 2.9)
    users, products = list(probabilities.index), list(probabilities.columns)
    for user, basket in baskets.items():
        for product in basket:
            corner = products.index(product) - 0.44, users.index(user) - 0.4
            ax.add_patch(Rectangle(corner, 0.88, 0.8, fill=False, ec=ORANGE, linewidth=2))
    ax.set_title(r"$\sigma(p_u \cdot w_i)$, with the purchases framed")


def draw_tree() -> None:
    """A made-up decision tree with two questions and three leaves."""
    ax = _canvas(10, -0.5, 3.5, 2.4)
    _box(ax, 1.7, 3, 4, "popularity > 0.001?", BLUE)
    _box(ax, 4.6, 1.5, 3.4, "cosine > 0.5?", BLUE)
    for x, y, value in [(0.4, 1.5, "−1.0"), (3.3, 0, "+0.2"), (7.7, 0, "+1.5")]:
        _box(ax, x, y, 1.6, value, ORANGE)
    for start, end, y in [(3.7, 1.2, 3), (3.7, 6.3, 3), (6.3, 4.1, 1.5), (6.3, 8.5, 1.5)]:
        ax.annotate("", (end, y - 1.15), (start, y - 0.35), arrowprops=ARROW)
        ax.text(end, y - 0.75, "yes" if end > start else "no", ha="center", va="center")


def plot_scores(ranker: Ranker) -> None:
    """The scores of a ranker whose two features are popularity and one cosine."""
    popularity, cosine = np.geomspace(1e-5, 3e-3, 120), np.linspace(-0.2, 1, 120)
    rows = np.stack(np.meshgrid(popularity, cosine), axis=-1).reshape(-1, 2)
    scores = ranker.predict(rows).reshape(len(cosine), -1)
    figure, ax = plt.subplots(figsize=(WIDTH, 3.2))
    mesh = ax.pcolormesh(popularity, cosine, scores, cmap="Blues", vmin=0, vmax=1)
    ax.set(xscale="log", xlabel="Popularity: the film's share of all ratings", ylabel="Cosine")
    ax.set_xticks([1e-5, 1e-4, 1e-3], ["0.001%", "0.01%", "0.1%"])
    figure.colorbar(mesh, label="The ranker's score")


def _dots(ax: Axes, estimates: Mapping[str, Estimate]) -> None:
    for row, (mean, low, high) in enumerate(estimates.values()):
        ax.errorbar(mean, row, xerr=[[mean - low], [high - mean]], fmt="o", color=BLUE, capsize=3)
    ax.set_yticks(range(len(estimates)), list(estimates))
    ax.set_ylim(len(estimates) - 0.5, -0.5)
    ax.grid(axis="x")


def plot_gains(
    results: Mapping[str, Result], baseline: str, metrics: Sequence[str] = ("NDCG",)
) -> None:
    """Each method's paired gain on `baseline`, with its interval, in a panel for each metric."""
    others = {name: result for name, result in results.items() if name != baseline}
    size = WIDTH, 1.2 + 0.32 * len(others)
    figure, axes = plt.subplots(1, len(metrics), figsize=size, sharey=True, squeeze=False)
    for ax, metric in zip(axes[0], metrics, strict=True):
        _dots(ax, {name: result.gain(results[baseline], metric) for name, result in others.items()})
        ax.axvline(0, color=INK, linewidth=1)
        ax.set_title(f"Gain in {metric}")
        ax.locator_params(axis="x", nbins=6 // len(metrics))
    levels = ", ".join(f"{name} {results[baseline].mean(name).mean:.3f}" for name in metrics)
    figure.supxlabel(f"The line is “{baseline}”: {levels}", fontsize=10)


def plot_mrr(ranks: pd.DataFrame, negatives: int) -> None:
    """Bars of each method's MRR against so many negatives, from `reciprocal_ranks_by_negatives`."""
    methods = ranks.columns.unique("method")
    mean, _, high = np.transpose([mean_interval(ranks[name, negatives]) for name in methods])
    _, ax = plt.subplots(figsize=(WIDTH, 2.7))
    bars = ax.barh(methods, mean, xerr=high - mean, color=BLUE, height=0.6, capsize=3)
    ax.bar_label(bars, fmt="%.2f", padding=4)
    ax.set(xlim=(0, 1.15), xlabel="MRR, with its 95% interval", xticks=np.linspace(0, 1, 6))
    ax.set_title(f"Negatives to positives, {negatives}:1")
    ax.invert_yaxis()


def plot_train_and_test(results: Mapping[str, Result]) -> None:
    """Each model's AUC on its training rows and on the test rows."""
    _, ax = plt.subplots(figsize=(WIDTH, 1.2 + 0.4 * len(results)))
    train, test = np.transpose([(result.train_auc, result.auc) for result in results.values()])
    ax.hlines(list(results), train, test, color=GREY, zorder=1)
    ax.scatter(test, list(results), color=BLUE, label="test rows")
    ax.scatter(train, list(results), color=ORANGE, marker="s", label="training rows")
    ax.set(xlabel="AUC", ylim=(len(results) - 0.5, -0.5))
    ax.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=2)
    ax.grid(axis="x")


def draw_lstm() -> None:
    """An LSTM unrolled over three purchases, and the candidate that its last state meets."""
    ax = _canvas(10, -0.4, 3, 2.5)
    for step, item in enumerate(["pasta", "tomatoes", "basil"]):
        x = step * 2.3
        ax.text(x + 0.7, 0, item, ha="center", va="center")
        ax.annotate("", (x + 0.7, 0.95), (x + 0.7, 0.25), arrowprops=ARROW)
        _box(ax, x, 1.3, 1.4, "LSTM", ORANGE)
        ax.annotate("", (x + 2.3, 1.3), (x + 1.4, 1.3), arrowprops=ARROW)
        ax.text(x + 1.85, 1.45, f"$h_{step + 1}$", ha="center")
    _box(ax, 6.9, 1.3, 2.6, "compare", GREY)
    ax.text(8.2, 0, "parmesan?", ha="center", va="center")
    ax.annotate("", (8.2, 0.95), (8.2, 0.25), arrowprops=ARROW)
    ax.annotate("", (8.2, 2.35), (8.2, 1.65), arrowprops=ARROW)
    ax.text(8.2, 2.6, "bought or not?", ha="center", va="center")
