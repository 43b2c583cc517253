"""From a table of interactions to consecutive indices and a sparse matrix."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from course_utils.core.ids import number
from course_utils.core.validation import finite_numbers, require_columns


class InteractionMatrix(NamedTuple):
    """A sparse matrix with the ids of its rows and columns.

    Attributes:
        matrix: A CSR array of shape (users, items).
        users: The id of each row, ascending; `users.get_indexer(ids)` leads from ids to rows.
        items: The id of each column, ascending.
    """

    matrix: sparse.csr_array
    users: pd.Index
    items: pd.Index


def indexed_ids(interactions: pd.DataFrame, column: str) -> tuple[np.ndarray, pd.Index]:
    """Each row's index among the distinct ids in a column, and those ids in ascending order."""
    require_columns(interactions, "interactions", column)
    if interactions.empty:
        raise ValueError("interactions has no rows")
    indices, ids = number(interactions[column], f"interactions[{column!r}]")
    return indices.astype(np.int32), ids.rename(column)


def interaction_matrix(interactions: pd.DataFrame, values: str | None = None) -> InteractionMatrix:
    """The users-by-items matrix of a table with `user` and `item`.

    Args:
        interactions: The table, in any order.
        values: A column of numbers, such as `"rating"`, to fill the cells with; a pair that occurs
            more than once gets its mean. By default a cell is 1 if the pair occurs at all.

    Raises:
        ValueError: If the table is empty, or a column is absent, has gaps or mixes types of id.
    """
    rows, users = indexed_ids(interactions, "user")
    columns, items = indexed_ids(interactions, "item")

    def summed(entries: np.ndarray) -> sparse.csr_array:
        return sparse.csr_array((entries, (rows, columns)), shape=(len(users), len(items)))

    matrix = summed(np.ones(len(rows)))
    if values is None:
        matrix.data[:] = 1
    else:
        matrix.data = (
            summed(finite_numbers(interactions, "interactions", values)).data / matrix.data
        )
    return InteractionMatrix(matrix, users, items)
