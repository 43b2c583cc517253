"""Chapter 4's diagrams."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

import igraph
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Rectangle
from matplotlib.ticker import PercentFormatter
from scipy.optimize import linprog

from course_utils.figures.style import BLUE, GREEN, GREY, INK, ORANGE, PINK, SKY

if TYPE_CHECKING:
    from course_utils.splitting import Split

PART_COLOURS = {"train": BLUE, "test": ORANGE, "dropped": GREY}
CATEGORY_COLOURS = (SKY, PINK, GREEN)
FAINT = "#BBBBBB"


def draw_blocks() -> None:
    """The four blocks that a random third of the users and of the items cut a table into."""
    _, ax = plt.subplots(figsize=(5.2, 3.9))
    for part, left, top, width, height, label in [
        ("train", 0, 0, 2, 2, "train\n4/9 of the rows"),
        ("dropped", 2, 0, 1, 2, "dropped\n2/9"),
        ("dropped", 0, 2, 2, 1, "dropped\n2/9"),
        ("test", 2, 2, 1, 1, "test\n1/9"),
    ]:
        ax.add_patch(
            Rectangle((left, top), width, height, fc=PART_COLOURS[part], ec="w", alpha=0.4)
        )
        ax.text(left + width / 2, top + height / 2, label, ha="center", va="center")
    ax.set(xlim=(0, 3), ylim=(3, 0), xlabel="items", ylabel="users")
    ax.set_xticks([1, 2.5], ["train side: 2/3", "test side: 1/3"])
    ax.set_yticks([1, 2.5], ["train side: 2/3", "test side: 1/3"])
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)


def _plot(graph: igraph.Graph, ax: Axes, **style: object) -> None:
    """Lay out the largest component so that joined nodes are near, and the others in a row."""
    components = sorted(graph.connected_components(), key=len, reverse=True)
    positions = np.empty((graph.vcount(), 2))
    giant = np.array(graph.subgraph(components[0]).layout_kamada_kawai().coords)
    positions[components[0]] = (giant - giant.min(axis=0)) / np.ptp(giant, axis=0)
    others = [node for component in components[1:] for node in component]
    positions[others] = np.column_stack(
        [0.05 * np.arange(len(others)), np.full(len(others), -0.07)]
    )
    defaults = {"edge_color": FAINT, "edge_width": 0.8, "vertex_frame_width": 0, "vertex_size": 9}
    igraph.plot(graph, target=ax, layout=positions.tolist(), **defaults | style)
    ax.set(aspect="auto", xlim=(-0.04, 1.04), ylim=(-0.11, 1.04))


def _legend(entries: Iterable[tuple[str, str, str]]) -> None:
    """A key from (label, colour, marker), where no marker stands for an edge."""
    handles = [
        Line2D([], [], label=label, color=colour, marker=marker, ls="" if marker else "-")
        for label, colour, marker in entries
    ]
    columns = 2 if len(handles) > 3 else len(handles)  # Four in a row are too wide for a phone.
    plt.gcf().legend(handles=handles, loc="outside lower center", ncols=columns)


def _shapes(graph: igraph.Graph) -> list[str]:
    return ["square" if column == "user" else "circle" for column, _ in graph.vs["name"]]


def _item_colours(feedback: pd.DataFrame) -> dict[int, str]:
    categories = feedback.groupby("item")["category"].first()
    return {item: CATEGORY_COLOURS[category] for item, category in categories.items()}


def _category_key() -> list[tuple[str, str, str]]:
    items = [(f"item of category {n}", colour, "o") for n, colour in enumerate(CATEGORY_COLOURS)]
    return [("user", INK, "s"), *items]


def draw_feedback(graph: igraph.Graph, feedback: pd.DataFrame) -> None:
    """The bipartite graph, whose vertices are named (column, id), coloured by category."""
    _, ax = plt.subplots(figsize=(5.6, 4.8))
    of_item = _item_colours(feedback)
    colours = [INK if column == "user" else of_item[name] for column, name in graph.vs["name"]]
    _plot(graph, ax, vertex_color=colours, vertex_shape=_shapes(graph))
    _legend(_category_key())


def draw_projections(feedback: pd.DataFrame, edges: Mapping[str, Iterable[Iterable[int]]]) -> None:
    """The graph of users and the graph of items, from the `edges` of each."""
    _, axes = plt.subplots(1, 2, figsize=(5.6, 3.7))
    of_item = _item_colours(feedback)
    for ax, column, title in zip(
        axes, ("user", "item"), ("Users who share an item", "Items that share a user"), strict=True
    ):
        ids = pd.Index(feedback[column].unique())
        graph = igraph.Graph(len(ids), [ids.get_indexer(list(edge)) for edge in edges[column]])
        colours = INK if column == "user" else [of_item[item] for item in ids]
        shape = "square" if column == "user" else "circle"
        _plot(graph, ax, vertex_color=colours, vertex_shape=shape, vertex_size=6, edge_width=0.5)
        ax.set_title(title)
    _legend(_category_key())


def draw_split(graph: igraph.Graph, split: "Split") -> None:
    """The bipartite graph, whose edges are the table's rows in order, coloured by set."""
    _, ax = plt.subplots(figsize=(5.6, 4.8))
    parts = {"train": split.train, "test": split.test}
    colours = [
        next((PART_COLOURS[s] for s, rows in parts.items() if name in rows[column].array), GREY)
        for column, name in graph.vs["name"]
    ]
    dropped = np.isin(np.arange(graph.ecount()), split.dropped.index)
    _plot(
        graph,
        ax,
        vertex_color=colours,
        vertex_shape=_shapes(graph),
        edge_color=np.where(dropped, INK, FAINT).tolist(),
        edge_width=np.where(dropped, 1.6, 0.8).tolist(),
    )
    sets = [(name, PART_COLOURS[name], "o") for name in parts]
    _legend([*sets, ("kept row", FAINT, ""), ("dropped row", INK, "")])


def draw_interviews() -> None:
    """The feasible region of the chapter's first programme, with its whole-number points."""
    _, ax = plt.subplots(figsize=(5.6, 4))
    ax.fill([0, 5, 7 / 3, 0], [0, 0, 8 / 3, 4], color=SKY, alpha=0.25, label="the relaxation")
    ax.plot([0, 5], [5, 0], color=GREY, lw=1)
    ax.plot([0, 7], [4, 0], color=GREY, lw=1)
    ax.text(0.55, 4.55, "$a + b = 5$")
    ax.text(5.2, 1.15, "$4a + 7b = 28$")
    points = [(a, b) for a in range(6) for b in range(5) if a + b <= 5 and 4 * a + 7 * b <= 28]
    ax.scatter(*zip(*points, strict=True), color=BLUE, s=22, label="feasible plans", zorder=3)
    ax.scatter(7 / 3, 8 / 3, color=INK, marker="D", s=50, label="best with fractions", zorder=3)
    ax.scatter(0, 4, color=ORANGE, ec=INK, marker="*", s=260, label="best plan", zorder=4)
    ax.set(xlim=(-0.3, 7.2), ylim=(-0.3, 5.2))
    ax.set(xlabel="short interviews, $a$", ylabel="long interviews, $b$")
    ax.legend(loc="upper right")


def _relax(a: tuple[int, int], b: tuple[int, int]) -> str:
    """The best fractional plan of interviews within these ranges, in words."""
    best = linprog([-3, -5], [[1, 1], [4, 7]], [5, 28], bounds=[a, b])
    if not best.success:
        return "infeasible"
    short, long = np.abs(best.x)
    return f"$a$ = {short:.3g}, $b$ = {long:.3g}\n{-best.fun:.4g} ratings"


def draw_branching() -> None:
    """Branch and bound on the interviews: each box is a relaxation, under those it divides."""
    _, ax = plt.subplots(figsize=(5.4, 4.6))
    # The new constraint, the ranges of a and b, the box's position, its parent's, and its fate.
    boxes = [
        ("", (0, 5), (0, 5), (0, 0), None, ""),
        (r"$b \leq 2$", (0, 5), (0, 2), (-1, 1), (0, 0), "best so far"),
        (r"$b \geq 3$", (0, 5), (3, 5), (1, 1), (0, 0), ""),
        (r"$a \leq 1$", (0, 1), (3, 5), (0, 2), (1, 1), ""),
        (r"$a \geq 2$", (2, 5), (3, 5), (2, 2), (1, 1), "pruned"),
        (r"$b \leq 3$", (0, 1), (3, 3), (-1, 3), (0, 2), "pruned"),
        (r"$b \geq 4$", (0, 1), (4, 5), (1, 3), (0, 2), "optimal"),
    ]
    borders = {"": BLUE, "best so far": ORANGE, "optimal": ORANGE, "pruned": GREY}
    for constraint, a, b, position, parent, fate in boxes:
        frame = {"boxstyle": "round,pad=0.4", "fc": "white", "ec": borders[fate], "lw": 1.5}
        text = f"{_relax(a, b)}\n{fate}".strip()
        ax.text(*position, text, ha="center", va="center", bbox=frame)
        if parent is not None:
            ax.plot(*zip(parent, position, strict=True), color=GREY, lw=1)
            x, y = np.mean([parent, position], axis=0)
            is_left = position[0] < parent[0]
            ax.text(x, y - 0.03, constraint, ha="right" if is_left else "left")
    ax.set(xlim=(-1.8, 2.6), ylim=(3.4, -0.3))
    ax.axis("off")


def draw_test_share(split: "Split", kept: pd.Series, share: float) -> None:
    """One split's table, sorted by side, above the rows `kept` at each test share."""
    _, (top, bottom) = plt.subplots(2, figsize=(5.6, 5.8), height_ratios=[3, 2])
    parts = {"train": split.train, "test": split.test, "dropped": split.dropped}
    rows = pd.concat(parts)
    for column in ("user", "item"):
        counts = rows[column].value_counts()
        order = counts.index[np.argsort(counts.index.isin(split.test[column]), kind="stable")]
        rows[column] = order.get_indexer(rows[column])
    for name, colour in PART_COLOURS.items():
        top.plot("item", "user", ".", ms=1, mew=0, color=colour, data=rows.loc[name])
    top.set(xlim=(0, rows["item"].max()), ylim=(rows["user"].max(), 0))
    top.set(xlabel="films, train side first", ylabel="users, train side first")
    top.set_title(f"{split.kept_share:.0%} kept")
    key = [Rectangle((0, 0), 1, 1, color=colour) for colour in PART_COLOURS.values()]
    top.legend(key, PART_COLOURS, loc="lower right", bbox_to_anchor=(1, 1), ncols=3, borderpad=0)

    shares = kept.index.to_numpy()
    at_random = 1 / (np.sqrt(shares) + np.sqrt(1 - shares)) ** 2
    bottom.plot(shares, kept.to_numpy(), color=GREEN, label="optimised")
    bottom.plot(shares, at_random, color=INK, ls="--", lw=1.2, label="random sides, expected")
    bottom.scatter(share, split.kept_share, color=GREEN, s=60, zorder=3)
    bottom.set(xlabel="test share", ylabel="ratings kept", xlim=(0, 0.52), ylim=(0, 1))
    for axis in (bottom.xaxis, bottom.yaxis):
        axis.set_major_formatter(PercentFormatter(1, decimals=0))
    bottom.legend(loc="lower left")
