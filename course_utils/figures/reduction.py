"""Diagrams of chapter 3."""

from collections.abc import Mapping, Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.patheffects import withStroke

from course_utils.figures.style import BLUE, COLOURS, GREY, INK, ORANGE
from course_utils.intervals import Estimate
from course_utils.reduction import merge_points

SIGNED: dict[str, Any] = {"cmap": "RdBu", "vmin": -1.5, "vmax": 1.5}
LABEL: dict[str, Any] = {
    "textcoords": "offset points",
    "va": "center",
    "color": INK,
    "path_effects": [withStroke(linewidth=2.5, foreground="white")],
}
MARKERS = "osD^v"
WIDTH = 5.6


def draw_rows(rows: pd.DataFrame) -> None:
    """Some users' rows of a binary matrix, side by side."""
    _, ax = plt.subplots(figsize=(WIDTH, 1.3 + 0.27 * len(rows)))
    sns.heatmap(rows, cmap=["#F2F2F2", BLUE], vmin=0, vmax=1, annot=True, cbar=False, lw=1, ax=ax)
    ax.set(xlabel="film", ylabel="user")
    plt.setp(ax.get_xticklabels(), rotation=40, ha="right", rotation_mode="anchor")
    plt.setp(ax.get_yticklabels(), rotation=0)
    plt.show()


def cloud() -> np.ndarray:
    """Sixteen centred points in the plane, in a long, tilted cloud."""
    along, across = np.array([0.8, 0.6]), np.array([-0.6, 0.8])
    spread = np.random.default_rng(3).uniform(-1, 1, (16, 2)) * [3, 0.9]
    return (spread - spread.mean(axis=0)) @ [along, across]


def _shadows(ax: Axes, points: np.ndarray, direction: np.ndarray) -> float:
    """Project centred points onto a line. Return the share of their variance that it keeps."""
    shadows = np.outer(points @ direction, direction)
    ax.axline((0, 0), tuple(direction), color=INK, lw=1)
    ax.plot(*np.stack([points, shadows]).transpose(2, 0, 1), color=GREY, lw=0.7, zorder=1)
    ax.scatter(*points.T, color=BLUE, s=22, label="point")
    ax.scatter(*shadows.T, color=ORANGE, s=16, marker="s", zorder=3, label="its shadow")
    ax.set(xlabel="column 1", ylabel="column 2", xlim=(-3.4, 3.4), ylim=(-2.8, 2.8), aspect=1)
    return (shadows**2).sum() / (points**2).sum()


def draw_shadows() -> None:
    """One cloud of points, projected onto a poor line and onto its first principal component."""
    points = cloud()
    lines = {"A poor line": np.array([-0.28, 0.96]), "The best line": np.linalg.svd(points)[2][0]}
    figure, axes = plt.subplots(1, 2, figsize=(WIDTH, 3.2), sharey=True)
    for ax, (name, direction) in zip(axes, lines.items(), strict=True):
        ax.set_title(f"{name} keeps\n{_shadows(ax, points, direction):.0%} of the variance")
        ax.label_outer()
    figure.legend(*ax.get_legend_handles_labels(), loc="outside lower center", ncols=2)
    plt.show()


def draw_guess(points: np.ndarray, direction: np.ndarray) -> None:
    """The shadows of centred points on one line: a frame for a slider."""
    _, ax = plt.subplots(figsize=(4.4, 3.6))
    ax.set_title(f"This line keeps {_shadows(ax, points, direction):.0%} of the variance")


def _frame(ax: Axes, name: str) -> None:
    ax.set(title=name, xlabel="first axis", ylabel="second axis")
    ax.set_aspect("equal", adjustable="datalim")


def draw_map(name: str, points: np.ndarray, n_rated: np.ndarray, tolerance: float) -> None:
    """Users on a map. Those within `tolerance` are one spot, labelled with how many they are."""
    spots, counts, spot_of = merge_points(points, tolerance)
    figure, ax = plt.subplots(figsize=(WIDTH, 4.6))
    shades = np.bincount(spot_of, n_rated) / counts
    dots = ax.scatter(*spots.T, s=10 + 5 * counts, c=shades, alpha=0.85, lw=0)
    # Where labels would collide, the most crowded spot gets one.
    by_size = np.argsort(-counts, kind="stable")
    areas = merge_points(spots[by_size], np.ptp(spots, axis=0).max() / 7).spot_of
    for spot in by_size[np.unique(areas, return_index=True)[1]]:
        if counts[spot] > 1:
            offset = (2 + np.sqrt(10 + 5 * counts[spot]) / 2, 0)
            ax.annotate(f"×{counts[spot]}", spots[spot], offset, **LABEL)
    figure.colorbar(dots, label="films rated, of the ten", shrink=0.8)
    _frame(ax, f"{name}: {len(points)} users on {len(spots)} spots")
    plt.show()


def draw_weights(weights: pd.DataFrame) -> None:
    """Each film's weight in the principal components, which are the columns of `weights`."""
    _, axes = plt.subplots(1, weights.shape[1], figsize=(WIDTH, 3.2), sharex=True, sharey=True)
    for ax, (name, column) in zip(axes, weights.items(), strict=True):
        ax.barh(column.index, column, color=[BLUE if weight > 0 else ORANGE for weight in column])
        ax.axvline(0, color=INK, lw=0.8)
        ax.set(title=f"The {name} component", xlabel="weight")
    plt.show()


def _three_panels() -> tuple[Figure, np.ndarray, Axes]:
    """A grid of two by two: three panels, and a blank corner for their key."""
    figure, axes = plt.subplots(2, 2, figsize=(WIDTH, 5.2))
    axes[1, 1].set_axis_off()
    return figure, axes.ravel()[:3], axes[1, 1]


def draw_marked(maps: Mapping[str, np.ndarray], marked: Mapping[str, int]) -> None:
    """Three maps, with the same few rows marked on each."""
    _, axes, corner = _three_panels()
    for ax, (name, points) in zip(axes, maps.items(), strict=True):
        ax.scatter(*merge_points(points).spots.T, s=6, color="#CCCCCC", lw=0)
        for (label, row), marker, colour in zip(marked.items(), MARKERS, COLOURS, strict=False):
            ax.plot(*points[row], marker, ms=9, mfc="none", mew=1.8, color=colour, label=label)
        _frame(ax, name)
    corner.legend(*ax.get_legend_handles_labels(), loc="center")
    plt.show()


def draw_shaded(maps: Mapping[str, np.ndarray], n_rated: np.ndarray) -> None:
    """Three maps, shaded by each user's number of ratings."""
    figure, axes, corner = _three_panels()
    for ax, (name, points) in zip(axes, maps.items(), strict=True):
        dots = ax.scatter(*points.T, s=7, c=n_rated, norm="log", lw=0)
        _frame(ax, name)
    bar = corner.inset_axes((0.3, 0.05, 0.08, 0.9))
    figure.colorbar(dots, bar, label="films rated", ticks=[30, 100, 300, 1000], format="%d")
    plt.show()


def draw_distances(original: np.ndarray, reduced: Mapping[str, np.ndarray]) -> None:
    """For a sample of pairs, the distance on each of three maps against the true one."""
    pairs = np.random.default_rng(0).permutation(len(original))[:6000]
    _, axes, corner = _three_panels()
    for ax, (name, distances) in zip(axes, reduced.items(), strict=True):
        ax.scatter(original[pairs], distances[pairs], s=5, alpha=0.25, lw=0)
        ax.axline((0, 0), slope=1, color=INK, ls="--", lw=1.2, label="distance kept exactly")
        ax.set(title=name, xlabel="true distance", ylabel="distance on the map")
        ax.set_ylim(0, max(original.max(), distances.max()))
    corner.legend(*ax.get_legend_handles_labels(), loc="center")
    plt.show()


def draw_product(r: np.ndarray, a: np.ndarray, b: np.ndarray, genres: Sequence[str]) -> None:
    """A small matrix, with its users' factors to the left and its films' factors above."""
    _, axes = plt.subplots(2, 2, figsize=(4.8, 4.8), width_ratios=[2, 6], height_ratios=[2, 7])
    axes[0, 0].set_axis_off()
    panels = [
        (axes[0, 1], pd.DataFrame(b.T, index=genres), "genres.T", "", ""),
        (axes[1, 0], pd.DataFrame(a, columns=genres), "tastes", "", "user"),
        (axes[1, 1], pd.DataFrame(r), "toy", "film", ""),
    ]
    for ax, cells, title, xlabel, ylabel in panels:
        sns.heatmap(cells, **SIGNED, annot=True, cbar=False, lw=1, ax=ax)
        ax.set(title=title, xlabel=xlabel, ylabel=ylabel)
        plt.setp(ax.get_yticklabels(), rotation=0)
    plt.setp(axes[1, 0].get_xticklabels(), rotation=40, ha="right", rotation_mode="anchor")
    plt.show()


def draw_reconstructions(r: np.ndarray, rebuilt: Mapping[int, np.ndarray]) -> None:
    """For each rank, the approximation of `r` above its difference from `r`."""
    figure, axes = plt.subplots(2, len(rebuilt), figsize=(WIDTH, 3.3))
    for (top, bottom), (k, matrix) in zip(axes.T, rebuilt.items(), strict=True):
        for ax, cells in [(top, matrix), (bottom, r - matrix)]:
            image = ax.imshow(cells, SIGNED["cmap"], Normalize(SIGNED["vmin"], SIGNED["vmax"]))
            ax.set(xticks=[], yticks=[])
            ax.spines[:].set(visible=True, color=GREY)
        top.set_title(f"k = {k}")
    axes[0, 0].set_ylabel("rebuilt matrix")
    axes[1, 0].set_ylabel("its error")
    figure.colorbar(image, ax=axes, label="value of the cell", shrink=0.8, pad=0.02)
    plt.show()


def _mean_loss(data: np.ndarray, theta_0: np.ndarray, theta_1: np.ndarray) -> np.ndarray:
    x, y = data.T
    return ((y - theta_0[..., None] - theta_1[..., None] * x) ** 2).mean(axis=-1) / 2


def _best_line(data: np.ndarray) -> np.ndarray:
    return np.polyfit(data[:, 0], data[:, 1], deg=1)[::-1]


def _contours(ax: Axes, data: np.ndarray, paths: Mapping[str, np.ndarray]) -> None:
    grid = np.meshgrid(np.linspace(-1.5, 3, 120), np.linspace(-1.5, 3, 120))
    levels = np.geomspace(0.09, 20, 9)
    ax.contour(*grid, _mean_loss(data, *grid), levels, colors="#C8C8C8", linewidths=0.8)
    for (label, path), colour in zip(paths.items(), COLOURS, strict=False):
        ax.plot(*path.T, color=colour, lw=1, label=label)
        ax.plot(*path[0], "o", color=colour, mfc="white", ms=6)
        ax.plot(*path[-1], "o", color=colour, ms=6)
    ax.plot(*_best_line(data), "*", color=INK, ms=9)
    ax.set(xlabel=r"intercept $\theta_0$", ylabel=r"slope $\theta_1$", aspect=1)
    ax.set(xlim=(-1.5, 3), ylim=(-1.5, 3))


def draw_landscape(data: np.ndarray, lines: Mapping[str, tuple[float, float]]) -> None:
    """Some lines through the data, and each as a point on the contours of the loss."""
    _, (left, right) = plt.subplots(1, 2, figsize=(WIDTH, 3))
    left.scatter(*data.T, color=INK, zorder=3)
    for (label, (theta_0, theta_1)), colour in zip(lines.items(), COLOURS, strict=False):
        left.axline((0, theta_0), slope=theta_1, color=colour, label=label)
    left.set(title="Lines through the data", xlabel="x", ylabel="y", xlim=(0, 3), ylim=(-1, 4))
    left.legend(loc="upper left")
    _contours(right, data, {label: np.array([theta]) for label, theta in lines.items()})
    right.set_title("The same lines, as points")
    plt.show()


def draw_paths(data: np.ndarray, panels: Mapping[str, Mapping[str, np.ndarray]]) -> None:
    """Paths of (theta_0, theta_1) over the contours of the loss, a row for each comparison."""
    _, axes = plt.subplots(len(panels), figsize=(4.8, 2.5 * len(panels)), sharex=True)
    for ax, (title, paths) in zip(axes, panels.items(), strict=True):
        _contours(ax, data, paths)
        ax.set_title(title)
        ax.legend(loc="center left", bbox_to_anchor=(1, 0.5))
        ax.label_outer()
    plt.show()


def draw_descent(data: np.ndarray, path: np.ndarray) -> None:
    """One path over the contours, beside its loss at each step: a frame for a slider."""
    _, (left, right) = plt.subplots(1, 2, figsize=(WIDTH, 2.9))
    _contours(left, data, {"": path})
    left.set_title("The path")
    right.plot(_mean_loss(data, *path.T), lw=1.2)
    lowest = _mean_loss(data, *_best_line(data))
    right.axhline(float(lowest), color=INK, ls=":", lw=1.2, label="lowest possible")
    right.set(title="The loss", xlabel="step", ylabel="mean loss", yscale="log", ylim=(0.04, 1e3))
    right.legend(loc="upper right")


def draw_gains(gains: Mapping[str, Estimate], title: str, xlabel: str) -> None:
    """Gains over a baseline: a dot for each mean, a bar for its interval, and a line at 0."""
    _, ax = plt.subplots(figsize=(WIDTH, 1.1 + 0.45 * len(gains)))
    means, lows, highs = np.array(list(gains.values())).T
    ax.errorbar(means, list(gains), xerr=[means - lows, highs - means], fmt="o", capsize=4)
    ax.axvline(0, color=INK, ls="--", lw=1)
    ax.set(title=title, xlabel=xlabel, ylim=(len(gains) - 0.5, -0.5))
    plt.show()
