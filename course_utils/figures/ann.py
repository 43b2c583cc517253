"""Diagrams of chapter 1: each index, drawn on points in the plane."""

import itertools
from collections.abc import Mapping

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import ListedColormap
from matplotlib.patches import Circle, FancyBboxPatch
from scipy.cluster.vq import kmeans2, vq
from scipy.spatial import Delaunay, Voronoi, voronoi_plot_2d
from scipy.spatial.distance import cdist

from course_utils.figures.style import BLUE, GREEN, GREY, INK, ORANGE

POINTS = np.random.default_rng(3).random((400, 2))
#: Few enough for a reader to count, even in half of a phone's width.
FEW_POINTS = POINTS[:120]
#: Near a border of the inverted file, and with five neighbours that lie well apart.
QUERY = np.array([0.54, 0.31])
_PALE_BLUE, _PALE_GREY = "#D6E9F5", "#C8C8C8"


def _by_distance(points: np.ndarray, query: np.ndarray = QUERY) -> np.ndarray:
    """The row numbers of `points`, nearest to the query first."""
    return cdist([query], points)[0].argsort(kind="stable")


def _plane(ax: Axes, title: str, query: np.ndarray = QUERY) -> None:
    """Frame the unit square, and mark the query."""
    ax.scatter(*query, marker="*", s=130, color=INK, ec="white", lw=0.5, zorder=9, label="query")
    ax.set(xlim=(0, 1), ylim=(0, 1), aspect="equal", title=title, xticks=[], yticks=[])
    ax.spines[:].set(visible=True, color=GREY)


def _legend_below(ax: Axes, columns: int) -> None:
    entries = ax.get_legend_handles_labels()
    ax.figure.legend(*entries, loc="outside lower center", ncols=columns, columnspacing=0.8)


def draw_funnel() -> None:
    """Retrieval, then ranking."""
    _, ax = plt.subplots(figsize=(4.6, 3))
    stages = [("catalogue: 100 million items", 4.0), ("500 candidates", 2.2), ("10 shown", 1.2)]
    for level, (text, width) in enumerate(stages):
        box = FancyBboxPatch((-width / 2, level - 0.17), width, 0.34, "round,pad=0.04")
        ax.add_patch(box).set(facecolor=_PALE_BLUE, edgecolor=BLUE)
        ax.text(0, level, text, ha="center", va="center")
    steps = [
        ("retrieval", "this chapter:\nnear vectors"),
        ("ranking", "chapter 2:\na slower model"),
    ]
    for level, (name, how) in enumerate(steps):
        ax.annotate("", (0, level + 0.78), (0, level + 0.22), arrowprops={"arrowstyle": "->"})
        ax.text(-0.15, level + 0.5, name, ha="right", va="center", weight="bold")
        ax.text(0.15, level + 0.5, how, va="center")
    ax.set(xlim=(-2.1, 2.1), ylim=(2.3, -0.3))
    ax.axis("off")


def draw_flat() -> None:
    """Exact search computes every distance."""
    _, ax = plt.subplots(figsize=(4.4, 4.2))
    lines = [(QUERY, point) for point in FEW_POINTS]
    ax.add_collection(LineCollection(lines, colors=GREY, lw=0.4, alpha=0.6))
    ax.scatter(*FEW_POINTS.T, s=10, color=BLUE, zorder=2, label="stored vector")
    nearest = FEW_POINTS[_by_distance(FEW_POINTS)[:5]]
    ax.scatter(*nearest.T, s=45, color=ORANGE, ec=INK, zorder=3, label="5 nearest")
    _plane(ax, f"{len(FEW_POINTS)} distances to find 5 neighbours")
    _legend_below(ax, 3)


def _draw_inverted_file(ax: Axes, nprobe: int, n_lists: int = 9) -> None:
    """The cells, those that are opened, and the true neighbours that are found and missed."""
    centroids, homes = kmeans2(FEW_POINTS, FEW_POINTS[:n_lists], minit="matrix")
    opened = _by_distance(centroids)[:nprobe]
    grid = np.stack(np.meshgrid(*[np.linspace(0, 1, 300)] * 2), axis=-1).reshape(-1, 2)
    is_open = np.isin(vq(grid, centroids)[0], opened).reshape(300, 300)
    shades = ListedColormap(["white", _PALE_BLUE])
    ax.imshow(is_open, extent=(0, 1, 0, 1), origin="lower", cmap=shades, vmin=0, vmax=1)
    # Far corners close the outer cells, whose borders would otherwise be dashed.
    cells = Voronoi([*centroids, (-9, -9), (-9, 9), (9, -9), (9, 9)])
    voronoi_plot_2d(cells, ax, show_points=False, show_vertices=False, line_colors=GREY)

    scanned, nearest = np.isin(homes, opened), _by_distance(FEW_POINTS)[:5]
    others = np.delete(np.arange(len(FEW_POINTS)), nearest)
    ax.scatter(*FEW_POINTS[others].T, s=7, color=np.where(scanned[others], BLUE, _PALE_GREY))
    ax.scatter(*centroids.T, marker="+", color=INK, lw=1, label="centroid")
    found, missed = FEW_POINTS[nearest[scanned[nearest]]], FEW_POINTS[nearest[~scanned[nearest]]]
    ax.scatter(*found.T, s=40, color=ORANGE, ec=INK, zorder=3, label="found")
    ax.scatter(*missed.T, s=60, marker="X", color=INK, ec="white", lw=0.5, zorder=3, label="missed")
    _plane(ax, f"nprobe = {nprobe}\n{scanned.sum()} scanned, {len(found)} of 5 found")


def draw_inverted_files() -> None:
    """One list opened, beside three."""
    _, axes = plt.subplots(1, 2, figsize=(5.6, 3.6))
    for ax, nprobe in zip(axes, (1, 3), strict=True):
        _draw_inverted_file(ax, nprobe)
    _legend_below(axes[0], 4)


def _quantised(n_codewords: int) -> np.ndarray:
    """Each point with each of its two numbers replaced by the nearest of its codewords."""
    start = np.linspace(0.1, 0.9, n_codewords)
    trained = [kmeans2(column, start, minit="matrix") for column in POINTS.T]
    return np.column_stack([codebook[codes] for codebook, codes in trained])


def draw_product_quantiser() -> None:
    """Two codebooks of four codewords make sixteen possible vectors."""
    _, ax = plt.subplots(figsize=(4.4, 4.6))
    rebuilt, shown = _quantised(4), slice(0, 70)
    for draw_line, column, colour in [(ax.axvline, 0, GREEN), (ax.axhline, 1, ORANGE)]:
        for number, codeword in enumerate(np.unique(rebuilt[:, column])):
            label = None if number else f"codebook {column}"
            draw_line(codeword, color=colour, lw=1, ls="--" if column else "-", label=label)
    pulls = list(zip(POINTS[shown], rebuilt[shown], strict=True))
    ax.add_collection(LineCollection(pulls, colors=GREY, lw=0.8))
    ax.scatter(*POINTS[shown].T, s=12, color=BLUE, zorder=3, label="vector")
    ax.scatter(*np.unique(rebuilt, axis=0).T, marker="s", color=INK, zorder=3, label="as stored")
    ax.set(xlim=(0, 1), ylim=(0, 1), aspect="equal", xticks=[0, 1], yticks=[0, 1])
    ax.set_title("4 + 4 codewords give 4 × 4 vectors")
    ax.set_xlabel("subvector 0", labelpad=-8)
    ax.set_ylabel("subvector 1", labelpad=-8)
    _legend_below(ax, 2)


def draw_reranking() -> None:
    """A second code for what the first one missed brings the stored vectors near the true ones."""
    _, axes = plt.subplots(1, 2, figsize=(5.6, 3.8))
    coarse = _quantised(6)
    corrections, codes = kmeans2(POINTS - coarse, (POINTS - coarse)[:36], minit="matrix")
    query = np.array([0.74, 0.48])  # No point lies on the circle of its five neighbours.
    shortlist, true_order = _by_distance(coarse, query)[:40], _by_distance(POINTS, query)
    stages = {"First codes": coarse, "First and second codes": coarse + corrections[codes]}
    for ax, (name, stored) in zip(axes, stages.items(), strict=True):
        chosen = shortlist[_by_distance(stored[shortlist], query)[:5]]
        pulls = list(zip(POINTS[shortlist], stored[shortlist], strict=True))
        ax.add_collection(LineCollection(pulls, colors=GREY, lw=0.8))
        ax.scatter(*POINTS[shortlist].T, s=14, color=BLUE, zorder=3, label="shortlisted")
        ax.scatter(*stored[shortlist].T, s=8, marker="s", color=INK, zorder=4, label="as stored")
        ax.scatter(*POINTS[chosen].T, s=45, color=ORANGE, ec=INK, zorder=3, label="returned")
        radius = np.linalg.norm(POINTS[true_order[4:6]] - query, axis=1).mean()
        ax.add_patch(Circle(tuple(query), radius, fill=False, ls=":", label="true 5 nearest"))
        _plane(ax, f"{name}\n{np.isin(chosen, true_order[:5]).sum()} of 5 found", query)
        ax.set(xlim=query[0] + [-0.15, 0.15], ylim=query[1] + [-0.15, 0.15])
    _legend_below(axes[0], 3)


def draw_hnsw() -> None:
    """A greedy walk down three layers of a neighbourhood graph."""
    _, grid = plt.subplots(2, 2, figsize=(5.4, 5.7))
    *axes, key = grid.flat
    query = np.array([0.78, 0.76])  # Far from the top layer, so that every layer has work to do.
    to_query = cdist([query], POINTS)[0]
    here = int(to_query[:6].argmax())
    for ax, size, name in zip(axes, (6, 24, 120), ("Top", "Middle", "Bottom"), strict=True):
        # Delaunay's links stand in for HNSW's own: they too join near points in all directions.
        graph = Delaunay(POINTS[:size])
        starts, links = graph.vertex_neighbor_vertices
        ax.triplot(*POINTS[:size].T, graph.simplices, color=_PALE_GREY, lw=0.6, zorder=1)
        ax.scatter(*POINTS[:size].T, s=120 / size**0.6, color=BLUE, zorder=2)
        ax.scatter(*POINTS[here], s=45, color="white", ec=INK, zorder=4, label="enters here")
        while True:
            step = min(links[starts[here] : starts[here + 1]], key=lambda node: to_query[node])
            if to_query[step] >= to_query[here]:
                break
            arrow = {"arrowstyle": "->", "color": INK, "lw": 1.5, "shrinkA": 1, "shrinkB": 1}
            ax.annotate("", POINTS[step], POINTS[here], arrowprops=arrow, zorder=10)
            here = step
        ax.scatter(*POINTS[here], s=40, color=ORANGE, ec=INK, zorder=5, label="stops here")
        _plane(ax, f"{name} layer: {size} vectors", query)
    key.legend(*axes[0].get_legend_handles_labels(), loc="center")
    key.axis("off")


def plot_curves(curves: Mapping[str, pd.DataFrame]) -> None:
    """Recall and distance against time, from each index's `measure_index` table."""
    _, (top, bottom) = plt.subplots(2, figsize=(5.6, 5.2), sharex=True, height_ratios=[2, 1])
    for (name, curve), marker in zip(curves.items(), itertools.cycle("Do^vs")):
        latency = curve["latency_ms"]
        top.plot(latency, curve["recall"], marker=marker, label=name)
        top.vlines(latency, curve["recall_low"], curve["recall_high"], color=INK, lw=1, zorder=3)
        bottom.plot(latency, curve["mean_distance"], marker=marker)
    top.set(ylabel="recall@5", ylim=(0, 1.05), title="Higher is better")
    bottom.set(xscale="log", ylabel="true mean distance", title="Lower is better")
    bottom.set_xlabel("latency: milliseconds a batch (log scale)")
    bottom.xaxis.set_major_formatter("{x:g}")
    bottom.xaxis.set_minor_formatter("")
    _legend_below(top, len(curves))
