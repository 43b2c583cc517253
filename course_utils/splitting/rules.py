"""What a split must satisfy, and the audit that says whether it does."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from math import ceil, floor
from numbers import Real

import numpy as np

from course_utils.core.validation import require_whole
from course_utils.splitting.graph import TEST, TRAIN, Graph

MINIMUMS = ("min_users", "min_rows", "min_items_per_category")


class SplitError(ValueError):
    """No split meets the rules, or none was found. The message names the rule that fails."""


@dataclass(frozen=True)
class Rules:
    disjoint: bool
    test_share: tuple[float, float]
    min_users: int
    min_rows: int
    min_items_per_category: int

    def __post_init__(self) -> None:
        share = self.test_share
        is_pair = np.shape(share) == (2,) and all(isinstance(end, Real) for end in share)
        if not (is_pair and 0 <= share[0] <= share[1] <= 1):
            raise ValueError(
                f"test_share must be (low, high) with 0 <= low <= high <= 1, not {share!r}"
            )
        require_whole(0, **{name: getattr(self, name) for name in MINIMUMS})

    @cached_property
    def window(self) -> tuple[Fraction, Fraction]:
        """The test share as exact ratios, so that 2 rows in 5 are within a ceiling of 0.4."""
        low, high = (Fraction(float(end)).limit_denominator(10**9) for end in self.test_share)
        return low, high

    def test_rows(self, kept: int) -> range:
        """The sizes that the test set may have when `kept` rows are kept."""
        low, high = self.window
        fewest = max(ceil(low * kept), self.min_rows)
        return range(fewest, min(floor(high * kept), kept - self.min_rows) + 1)

    def needs(self, graph: Graph) -> np.ndarray:
        """How many nodes of each of the graph's groups each set must have."""
        per_category = [self.min_items_per_category] * len(graph.categories)
        return np.array([self.min_users, *per_category, 0], np.int64)

    def fewest_rows(self, graph: Graph) -> int:
        """The rows that the minimums take in each set: a user or an item needs one."""
        n_items = self.min_items_per_category * len(graph.categories)
        return max(self.min_rows, self.min_users, n_items)

    def quote(self, names: list[str]) -> str:
        return " together with ".join(f"{name}={getattr(self, name)}" for name in names)


def refuse_impossible(graph: Graph, rules: Rules) -> None:
    """Raise at once where counting alone shows that a rule cannot be met."""

    def require(name: str, needed: int, available: int, what: str) -> None:
        if needed > available:
            raise SplitError(
                f"{rules.quote([name])} is impossible: "
                f"it takes {needed:,} {what}, and there are {available:,}"
            )

    copies = 2 if rules.disjoint else 1
    require("min_rows", 2 * rules.min_rows, graph.n_rows, "rows")
    require("min_users", copies * rules.min_users, graph.n_users, "users")
    sizes = np.bincount(graph.groups)[1:]
    for category, size in zip(graph.categories, sizes, strict=False):
        needed = copies * rules.min_items_per_category
        require("min_items_per_category", needed, size, f"items of the category {category!r}")

    low, high = rules.window
    room = floor(min(high, 1 - low) * graph.n_rows)
    what = f"rows of the smaller set that {rules.quote(['test_share'])} allows"
    require("min_rows", rules.min_rows, room, what)
    require("min_users", rules.min_users, room, what)
    n_items = rules.min_items_per_category * len(graph.categories)
    require("min_items_per_category", n_items, room, what)
    if rules.disjoint and low > 0 and high < 1:
        require("test_share", 2, graph.n_users, "users")
        require("test_share", 2, graph.n_nodes - graph.n_users, "items")
    if not rules.disjoint and not rules.test_rows(graph.n_rows):
        raise SplitError(
            f"{rules.quote(['test_share'])} is impossible: "
            f"no whole number of the {graph.n_rows:,} rows is such a share"
        )


def presence(graph: Graph, placed: np.ndarray) -> np.ndarray:
    """Whether each node has a row in each set, shape (2, nodes).

    `placed`, of shape (2, edges), counts each edge's rows in train and in test.
    """
    return np.array([graph.node_rows(rows) > 0 for rows in placed])


def cost(graph: Graph, rules: Rules, placed: np.ndarray) -> int:
    """What the model minimises: the rows dropped, or the nodes shared."""
    if rules.disjoint:
        return graph.n_rows - int(placed.sum())
    return int(presence(graph, placed).all(axis=0).sum())


def audit(graph: Graph, rules: Rules, placed: np.ndarray) -> list[str]:
    """The names of the rules that are broken, from a recount that trusts no solver."""
    rows = placed.sum(axis=1).tolist()
    present = presence(graph, placed)
    sizes = np.minimum(graph.group_sizes(present[TRAIN]), graph.group_sizes(present[TEST]))
    short = sizes < rules.needs(graph)
    low, high = rules.window
    leaks = present.all(axis=0).any() if rules.disjoint else sum(rows) != graph.n_rows
    broken = {
        "disjoint": leaks,
        "test_share": sum(rows) == 0 or not low <= Fraction(rows[TEST], sum(rows)) <= high,
        "min_users": short[0],
        "min_rows": min(rows) < rules.min_rows,
        "min_items_per_category": short[1:].any(),
    }
    return [name for name, is_broken in broken.items() if is_broken]
