"""An interactions table as a weighted bipartite graph of integers."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from course_utils.core.ids import number_unsorted
from course_utils.core.validation import require_columns

TRAIN, TEST, DROPPED = 0, 1, 2
MAX_ROWS = 100_000_000


@dataclass(frozen=True)
class Graph:
    """Nodes are the users and then the items. An edge is a distinct pair, weighted by its rows.

    A node's `group` is 0 for a user, 1 + c for an item of the category c, and the last one for
    an item without a category. The edges of the node v are `incident[starts[v]:starts[v + 1]]`,
    and `neighbours` holds their other ends.
    """

    n_users: int
    users: np.ndarray
    items: np.ndarray
    weights: np.ndarray
    degrees: np.ndarray
    starts: np.ndarray
    incident: np.ndarray
    neighbours: np.ndarray
    groups: np.ndarray
    categories: list
    edge_of_row: np.ndarray

    @property
    def n_nodes(self) -> int:
        return len(self.degrees)

    @property
    def n_edges(self) -> int:
        return len(self.weights)

    @property
    def n_rows(self) -> int:
        return len(self.edge_of_row)

    def edges_of(self, node: int) -> np.ndarray:
        return self.incident[self.starts[node] : self.starts[node + 1]]

    def node_rows(self, edge_rows: np.ndarray) -> np.ndarray:
        """Each node's total of a count that is given for each edge."""
        return np.add.reduceat(edge_rows[self.incident], self.starts[:-1], dtype=np.int32)

    def group_sizes(self, present: np.ndarray) -> np.ndarray:
        """How many of the nodes marked `present` each group has."""
        return np.bincount(self.groups[present], minlength=len(self.categories) + 2)


def build_graph(interactions: pd.DataFrame, with_categories: bool) -> Graph:
    require_columns(interactions, "interactions", "user", "item")
    if not 0 < len(interactions) <= MAX_ROWS:
        raise ValueError(f"interactions must have 1 to {MAX_ROWS:,} rows: {len(interactions):,}")
    row_users, row_items = _ids(interactions, "user"), _ids(interactions, "item")
    ones = np.ones(len(interactions), np.int32)
    counts = sparse.csr_array((ones, (row_users, row_items)))
    n_users, n_items = counts.shape
    edges = np.arange(counts.nnz, dtype=np.int32)
    by_user = sparse.csr_array((edges, counts.indices, counts.indptr), shape=counts.shape)
    by_item = by_user.tocsc()
    items = (counts.indices + n_users).astype(np.int32)
    item_groups, categories = (
        _item_groups(interactions, row_items)
        if with_categories
        else (np.ones(n_items, np.int32), [])
    )
    return Graph(
        n_users=n_users,
        users=np.repeat(np.arange(n_users, dtype=np.int32), np.diff(counts.indptr)),
        items=items,
        weights=counts.data,
        degrees=np.concatenate([np.bincount(row_users), np.bincount(row_items)], dtype=np.int32),
        starts=np.concatenate([counts.indptr, by_item.indptr[1:] + counts.nnz], dtype=np.int32),
        incident=np.concatenate([edges, by_item.data]),
        neighbours=np.concatenate([items, by_item.indices], dtype=np.int32),
        groups=np.concatenate([np.zeros(n_users, np.int32), item_groups]),
        categories=categories,
        edge_of_row=by_user[row_users, row_items],
    )


def _ids(interactions: pd.DataFrame, column: str) -> np.ndarray:
    return number_unsorted(interactions[column], f"interactions[{column!r}]")[0].astype(np.int32)


def _item_groups(interactions: pd.DataFrame, row_items: np.ndarray) -> tuple[np.ndarray, list]:
    require_columns(interactions.head(0), "interactions", "category")  # it may have gaps
    filled = interactions["category"].notna().to_numpy()
    codes, categories = number_unsorted(
        interactions["category"][filled], "interactions['category']"
    )
    if categories.empty:
        raise ValueError("min_items_per_category needs categories, and that column is empty")
    row_groups = np.full(len(filled), len(categories) + 1)
    row_groups[filled] = codes + 1
    groups = np.empty(row_items.max() + 1, np.int32)
    groups[row_items] = row_groups
    if (clashes := np.flatnonzero(groups[row_items] != row_groups)).size:
        item = interactions["item"].iloc[clashes[0]]
        raise ValueError(f"the rows of item {item} disagree on its category: give each item one")
    return groups, categories.tolist()
