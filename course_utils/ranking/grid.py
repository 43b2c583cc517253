"""Score every item for every user without building the rows.

A split on a user's feature rules out the same leaves for every item, and the other way round.
So each user and each item gets a bit for each leaf that it can still reach, once. The leaf of
a pair is the one bit that both keep. The idea of leaves as bits is QuickScorer's (Lucchese and
others, 2015).
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import lightgbm
import numba
import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

WORD = 64
ALL_LEAVES = np.uint64(2**WORD - 1)
ZERO = float(np.float32(1e-35))  # LightGBM counts anything this small as zero


class _Split(NamedTuple):
    node: dict[str, Any]
    # Leaves are numbered left to right: [first, middle) lie to the left, [middle, end) right.
    first: int
    middle: int
    end: int


class GridScorer:
    """Raw scores of a model whose columns are user features, item features and pair features."""

    def __init__(self, booster: lightgbm.Booster, n_user_columns: int, items: np.ndarray) -> None:
        self.splits: list[_Split] = []
        values: list[float] = []
        real: list[bool] = []
        for tree in booster.dump_model()["tree_info"]:
            self._walk(tree["tree_structure"], values)
            real += [True] * (len(values) - len(real)) + [False] * (-len(values) % WORD)
            values += [0.0] * (-len(values) % WORD)
        self.leaves = np.packbits(real, bitorder="little").view("<u8")
        # A word with no bit left has 64 trailing zeros, and adds this extra column's nothing.
        self.values = np.pad(np.reshape(values, (-1, WORD)), [(0, 0), (0, 1)])
        self.item_bits = self._reachable(items, n_user_columns)
        self.pair_bins = [
            self._bins(column)
            for column in range(n_user_columns + items.shape[1], booster.num_feature())
        ]

    def __call__(self, users: np.ndarray, pairs: Sequence[np.ndarray] = ()) -> np.ndarray:
        """Shape (users, items). `pairs` has a matrix of that shape, without NaN, a feature."""
        rows = np.empty((len(pairs), len(users), len(self.item_bits)), np.int32)
        pair_bits = np.empty((0, len(self.values)), np.uint64)
        for row, values, (edges, bits) in zip(rows, pairs, self.pair_bins, strict=True):
            _find_bins(edges, np.ascontiguousarray(values, np.float64), len(pair_bits), row)
            pair_bits = np.vstack([pair_bits, bits])
        return _add_leaves(self._reachable(users, 0), self.item_bits, pair_bits, rows, self.values)

    def _walk(self, node: dict[str, Any], values: list[float]) -> None:
        if "leaf_coeff" in node:
            raise ValueError("linear trees cannot be scored over the whole catalogue")
        if "leaf_value" in node:
            values.append(node["leaf_value"])
            return
        first = len(values)
        self._walk(node["left_child"], values)
        middle = len(values)
        self._walk(node["right_child"], values)
        self.splits.append(_Split(node, first, middle, len(values)))

    def _reachable(self, table: np.ndarray, first_column: int) -> np.ndarray:
        """For each row, the leaves that the splits on this table's columns leave open."""
        columns = np.array(table.T, np.float64, order="C")
        bits = np.repeat(self.leaves[:, None], len(table), axis=1)
        for node, first, middle, end in self.splits:
            if 0 <= (column := node["split_feature"] - first_column) < len(columns):
                left = _goes_left(node, columns[column])
                for word in range(first // WORD, (end - 1) // WORD + 1):
                    bits[word] &= np.where(
                        left, _clear(word, middle, end), _clear(word, first, middle)
                    )
        return np.ascontiguousarray(bits.T)

    def _bins(self, column: int) -> tuple[np.ndarray, np.ndarray]:
        """Upper edges between which a pair feature takes the same turns, and those bins' bits."""
        cuts = [s.node["threshold"] for s in self.splits if s.node["split_feature"] == column]
        edges = np.unique([*cuts, np.nextafter(-ZERO, -1), ZERO, np.inf])
        return edges, self._reachable(edges[:, None], column)


def _clear(word: int, first: int, end: int) -> np.uint64:
    """That word of the bits that are all set but for the leaves in [first, end)."""
    low, high = (min(max(leaf - word * WORD, 0), WORD) for leaf in (first, end))
    return ALL_LEAVES ^ np.uint64((1 << high) - (1 << low))


def _goes_left(node: dict[str, Any], values: np.ndarray) -> np.ndarray:
    if node["decision_type"] == "==":
        return np.isin(values, [int(code) for code in str(node["threshold"]).split("||")])
    gap = np.isnan(values)
    if node["missing_type"] == "None":
        return np.where(gap, node["threshold"] >= 0, values <= node["threshold"])
    if node["missing_type"] == "Zero":
        gap |= np.abs(values) <= ZERO
    return np.where(gap, node["default_left"], values <= node["threshold"])


@numba.njit(cache=True, parallel=True)
def _find_bins(edges: np.ndarray, values: np.ndarray, first: int, bins: np.ndarray) -> None:
    """`first + np.searchsorted(edges, values)`, by counting: there are few edges."""
    for user in numba.prange(len(values)):
        row, found = values[user], bins[user]
        found[:] = first
        for edge in edges:
            for item in range(len(row)):
                found[item] += edge < row[item]


@numba.njit(cache=True, parallel=True)
def _add_leaves(
    user_bits: np.ndarray,
    item_bits: np.ndarray,
    pair_bits: np.ndarray,
    pair_rows: np.ndarray,
    values: np.ndarray,
) -> np.ndarray:
    n_items, n_words = item_bits.shape
    scores = np.empty((len(user_bits), n_items))
    block = 64  # so many items' bits stay in the cache while all the users pass by
    for number in numba.prange(-(-n_items // block)):
        both = np.empty(n_words, np.uint64)
        for user in range(len(user_bits)):
            for item in range(number * block, min((number + 1) * block, n_items)):
                for word in range(n_words):
                    both[word] = user_bits[user, word] & item_bits[item, word]
                for feature in range(len(pair_rows)):
                    bits = pair_bits[pair_rows[feature, user, item]]
                    for word in range(n_words):
                        both[word] &= bits[word]
                total = 0.0
                for word in range(n_words):
                    leaf: int = trailing_zeros(both[word])
                    total += values[word, leaf]
                scores[user, item] = total
    return scores
