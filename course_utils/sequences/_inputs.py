"""Turning lists of items into arrays of codes."""

import itertools
from collections.abc import Iterable, Mapping, Sequence, Set
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from course_utils.core.ids import number, number_unsorted

Item = Any
Pattern = tuple[Item, ...]
Sequences = Iterable[Sequence[Item]]


class Encoded(NamedTuple):
    """Sequences laid end to end: `items[codes[j]]` is the item of event j."""

    codes: np.ndarray
    lengths: np.ndarray
    items: list[Item]

    @property
    def owners(self) -> np.ndarray:
        """The number of the sequence that each event belongs to."""
        return np.repeat(np.arange(len(self.lengths)), self.lengths)


def as_lists(sequences: Sequences) -> list[list[Item]]:
    """Refuse what can be iterated but is no list of items: it would give a wrong result."""
    if isinstance(sequences, pd.DataFrame | Mapping):
        raise TypeError(
            f"sequences must be a list of lists, not a {type(sequences).__name__}: pass its "
            "values, or for a table of events group_sessions(events)['sequence']"
        )
    rows: list[Any] = list(sequences)
    for kind in set(map(type, rows)):
        if issubclass(kind, str | bytes | Set | Mapping) or not issubclass(kind, Iterable):
            raise TypeError(f"each sequence must be a list of items, not of type {kind.__name__}")
    return [row if type(row) is list else _as_list(row) for row in rows]


def _as_list(row: Any) -> list[Item]:
    return row.tolist() if isinstance(row, np.ndarray) else list(row)


def encode(sequences: Sequences, ascending: bool = False) -> Encoded:
    """Number the items as they first appear, or so that a tie between codes is one between ids."""
    rows = as_lists(sequences)
    lengths = np.fromiter(map(len, rows), np.int64, len(rows))
    events = np.fromiter(itertools.chain.from_iterable(rows), object, lengths.sum())
    numbering = number if ascending else number_unsorted
    codes, items = numbering(events, "sequences")
    return Encoded(codes.astype(np.int32), lengths, items.tolist())
