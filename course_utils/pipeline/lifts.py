"""How much more an item is chosen in some group of events than its usual share would give."""

import numpy as np
from scipy.sparse import csr_array

from course_utils.pipeline.history import History
from course_utils.pipeline.kernels import arrays, entries

# Added above and below, so that one sale of a rare item does not look like a boom.
SHRINKAGE = 2


class Lifts:
    """For each item and group, such as a week or a town's users, its events over those expected."""

    def __init__(self, history: History, groups: np.ndarray, shares: np.ndarray):
        """`groups` has a number for each event, and `shares` is what is usual by item."""
        self._groups, columns = np.unique(groups, return_inverse=True)
        self._sizes, self._shares = np.bincount(columns), shares
        shape = history.shape[1], len(self._groups)
        self._counts = arrays(csr_array((np.ones(len(groups)), (history.item, columns)), shape))

    def of(self, items: np.ndarray, groups: np.ndarray) -> np.ndarray:
        """The lift of each item in its group, which is 1 in a group with no events."""
        columns = np.minimum(np.searchsorted(self._groups, groups), len(self._groups) - 1)
        counts = entries(self._counts, items.astype(np.int64), columns)
        lifts = (counts + SHRINKAGE) / (self._shares[items] * self._sizes[columns] + SHRINKAGE)
        return np.where(self._groups[columns] == groups, lifts, 1).astype(np.float32)
