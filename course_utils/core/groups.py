"""Rows that belong to groups, such as the entries of users' lists."""

import numpy as np


def rank_in_group(groups: np.ndarray) -> np.ndarray:
    """For each row, its rank from 1 among the rows of its group, in the order that they have."""
    order = np.argsort(groups, kind="stable")
    in_order, ranks = groups[order], np.empty(len(groups), np.int64)
    ranks[order] = np.arange(1, len(groups) + 1) - np.searchsorted(in_order, in_order)
    return ranks
