"""The result of mining: a prefix tree that reads like a dictionary."""

from collections.abc import Callable, ItemsView, Iterator, Mapping
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from course_utils.core.ids import require_like
from course_utils.sequences._inputs import Item, Pattern


class Patterns(Mapping[Pattern, int]):
    """A read-only mapping from each frequent pattern, a tuple of items, to its support.

    `mine` makes it. It holds 12 bytes a pattern, and makes tuples only when asked for them.

    Attributes:
        min_count: The least support that was asked for, as a number of sequences.
        n_sequences: How many sequences were mined.
    """

    def __init__(self, nodes: np.ndarray, items: list[Item], min_count: int) -> None:
        # Node 0 is the empty pattern. Parents precede children, and siblings lie side by side.
        self._parents, self._codes, self._supports = nodes
        self._items = items
        self._children_of: dict[int, dict[Item, int]] = {}
        self.min_count = min_count
        self.n_sequences = int(self._supports[0])

    def __len__(self) -> int:
        return len(self._parents) - 1

    def __repr__(self) -> str:
        least = f"{self.min_count:,} of {self.n_sequences:,}"
        return f"<{len(self):,} patterns, each in at least {least} sequences>"

    def __getitem__(self, pattern: Pattern) -> int:
        if isinstance(pattern, tuple) and (node := self._find(pattern)):
            return int(self._supports[node])
        raise KeyError(pattern)

    def __iter__(self) -> Iterator[Pattern]:
        return iter(self._tuples())

    def items(self) -> ItemsView[Pattern, int]:
        """The pairs of pattern and support."""
        return self.to_dict().items()

    def values(self) -> Any:
        """The supports, as a list."""
        return self._supports[1:].tolist()

    def to_dict(self) -> dict[Pattern, int]:
        """The same as a plain dictionary, which takes well over ten times the memory."""
        return dict(zip(self._tuples(), self.values(), strict=True))

    def to_frame(self) -> pd.DataFrame:
        """A table of `pattern`, `length` and `support`, with the highest support first."""
        columns = {"pattern": self._tuples(), "length": self.lengths, "support": self._supports[1:]}
        return pd.DataFrame(columns).sort_values(
            "support", ascending=False, kind="stable", ignore_index=True
        )

    @property
    def lengths(self) -> np.ndarray:
        """The number of items in each pattern, in the order of iteration."""
        lengths = np.ones(len(self._parents), np.int32)
        lengths[0] = 0
        ancestors = self._parents
        while ancestors.any():  # each round doubles the distance covered
            lengths += lengths[ancestors]
            ancestors = ancestors[ancestors]
        return lengths[1:]

    def extensions(self, pattern: Pattern) -> dict[Item, int]:
        """Each item that makes a frequent pattern after `pattern`, with that pattern's support."""
        node = self._find(pattern)
        if node is None:
            require_like(pattern, self._items, "pattern")
            return {}
        return {item: int(self._supports[child]) for item, child in self._children(node).items()}

    def _tuples(self) -> list[Pattern]:
        return self._spell((), lambda item: (item,))

    def _spell(self, empty: Any, part_for: Callable[[Item], Any]) -> list[Any]:
        """Each pattern as the sum of its items' parts, built on its parent's in one step."""
        parts = {int(self._codes[node]): part_for(item) for item, node in self._children(0).items()}
        spelled = [empty]
        for parent, code in zip(self._parents[1:].tolist(), self._codes[1:].tolist(), strict=True):
            spelled.append(spelled[parent] + parts[code])
        return spelled[1:]

    def _find(self, pattern: Pattern) -> int | None:
        node = 0
        for item in pattern:
            if not (node := self._children(node).get(item, 0)):
                return None
        return node

    def _children(self, node: int) -> dict[Item, int]:
        if node not in self._children_of:
            first, last = self._child_ranges[:, node].tolist()
            items = map(self._items.__getitem__, self._codes[first:last].tolist())
            self._children_of[node] = dict(zip(items, range(first, last), strict=True))
        return self._children_of[node]

    @cached_property
    def _child_ranges(self) -> np.ndarray:
        parents = self._parents[1:]
        edges = 1 + np.flatnonzero(np.diff(parents, prepend=-1, append=-1))
        ranges = np.zeros((2, len(self._parents)), np.int32)
        ranges[:, self._parents[edges[:-1]]] = edges[:-1], edges[1:]
        return ranges
