"""The features of an experiment: learned from the history window, computed for either window."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from course_utils.core.ids import distinct, look_up, number, number_unsorted
from course_utils.core.validation import have_same_labels, require_columns
from course_utils.data import Shop
from course_utils.ranking.attributes import category_codes, lsi_vectors
from course_utils.ranking.representations import (
    REPRESENTATIONS,
    Evidence,
    LearnedEncoder,
    Representation,
)
from course_utils.ranking.scorers import Cosine, Counts, FeatureTables, Scorer
from course_utils.ranking.windows import Windows

WINDOWS = ("history", "train")


class FeatureStore:
    """Numbers the users and the items, and computes each of their tables once.

    Everything is fitted on the history window alone, so no label can reach a feature.
    """

    def __init__(
        self, shop: Shop, windows: Windows, dimensions: int, text: Sequence[str] | None, seed: int
    ) -> None:
        for name, rows in zip(windows._fields, windows, strict=True):
            require_columns(rows, f"the {name} window", "user", "item", "time")
            if rows.empty:
                raise ValueError(f"the {name} window is empty")
        self.user_ids, self.item_ids = (
            number(pd.concat([rows[column] for rows in windows]), column)[1].rename(column)
            for column in ("user", "item")
        )
        self.windows = Windows(*(self._numbered(rows) for rows in windows))
        history = self.windows.history
        self._items = _attributes(shop.items, self.item_ids, "items")
        self._known_items = self._items.iloc[np.unique(history["item"])]
        self.item_vectors = lsi_vectors(
            self._known_items, self._items, dimensions, text=text, seed=seed
        )
        users = _attributes(shop.users, self.user_ids, "users")
        self._evidence = Evidence(history, users, self.item_vectors, seed)
        shape = len(self.user_ids), len(self.item_ids)
        self.counts = {name: Counts(getattr(self.windows, name), shape) for name in WINDOWS}
        self._encoded: dict[str | Representation, dict[str, pd.DataFrame]] = {}
        self._learned_items: dict[str | Representation, np.ndarray] = {}

    def __setstate__(self, state: dict[str, Any]) -> None:
        if "_learned_items" not in state:
            # The first release kept no learned item vectors, so the users are encoded again.
            state |= {"_encoded": {}, "_learned_items": {}}
        vars(self).update(state)

    @cached_property
    def item_codes(self) -> pd.DataFrame:
        codes = category_codes(self._known_items, self._items)
        return codes.where(codes >= 0).add_prefix("item_")

    def user_vectors(self, representation: str | Representation, window: str) -> pd.DataFrame:
        """A row for each user id, from the purchases of the `history` or the `train` window."""
        if representation not in self._encoded:
            learn = (
                REPRESENTATIONS[representation]
                if isinstance(representation, str)
                else representation
            )
            encode = learn(self._evidence)
            tables = {name: _by_number(encode(getattr(self.windows, name))) for name in WINDOWS}
            if any(len(table) != len(self.user_ids) for table in tables.values()):
                raise ValueError(f"an encoder must return {len(self.user_ids)} rows, one a user")
            self._encoded[representation] = tables
            if isinstance(encode, LearnedEncoder):
                self._learned_items[representation] = encode.item_vectors
        return self._encoded[representation][window].set_axis(self.user_ids)

    def tables(
        self,
        window: str,
        representations: Sequence[str | Representation],
        pair_features: bool,
        items: str,
    ) -> FeatureTables:
        """The arguments are those of `Experiment.run`."""
        if items not in ("lsi", "codes"):
            raise ValueError(f"items must be 'lsi' or 'codes', not {items!r}")
        if window not in WINDOWS:
            raise ValueError(f"window must be one of {WINDOWS}, not {window!r}")
        blocks, columns = [np.empty((len(self.user_ids), 0), np.float32)], []
        for prefix, representation in _named(representations).items():
            vectors = self.user_vectors(representation, window)
            blocks.append(vectors.to_numpy(np.float32))
            columns += [f"{prefix}_{name}" for name in vectors]
        lsi = pd.DataFrame(self.item_vectors).add_prefix("lsi_")
        item_table = lsi if items == "lsi" else self.item_codes
        pairs: dict[str, Scorer] = {}
        if pair_features:
            item_table = item_table.assign(popularity=self.counts[window].popularity)
            means = self.user_vectors("mean", window).to_numpy()
            pairs = {
                "cosine": Cosine(means, self.item_vectors),
                "bought_before": self.counts[window],
            }
        return FeatureTables(
            np.hstack(blocks),
            np.ascontiguousarray(item_table, np.float32),
            list(pairs.values()),
            [*columns, *item_table, *pairs],
        )

    def cosine_tables(
        self, window: str, representations: Sequence[str | Representation]
    ) -> FeatureTables:
        """The features of `Experiment.run_on_cosines`: popularity, and a cosine for each."""
        cosines: dict[str, Scorer] = {}
        for name, representation in _named(representations).items():
            users = self.user_vectors(representation, window).to_numpy(np.float32)
            items = self._learned_items.get(representation, self.item_vectors)
            if representation == "raw" or users.shape[1] != items.shape[1]:
                raise ValueError(f"the vectors of {name!r} are not in the space of the items'")
            cosines[f"{name}_cosine"] = Cosine(users, items)
        return FeatureTables(
            np.empty((len(self.user_ids), 0), np.float32),
            self.counts[window].popularity[:, None],
            list(cosines.values()),
            ["popularity", *cosines],
        )

    def _numbered(self, rows: pd.DataFrame) -> pd.DataFrame:
        user = look_up(rows["user"], self.user_ids, "user")
        item = look_up(rows["item"], self.item_ids, "item")
        return pd.DataFrame({"user": user, "item": item, "time": rows["time"].array})


def _named(representations: Sequence[str | Representation]) -> dict[str, str | Representation]:
    """The distinct representations, under the names that their columns start with."""
    for given in representations:
        if not callable(given) and given not in list(REPRESENTATIONS):
            raise ValueError(f"{given!r} is none of {list(REPRESENTATIONS)}, nor a function")
    return {
        given if isinstance(given, str) else f"own{index}": given
        for index, given in enumerate(dict.fromkeys(representations))
    }


def _by_number(vectors: np.ndarray | pd.DataFrame) -> pd.DataFrame:
    """An encoder's rows, in order of their index if that holds the users' numbers."""
    table = pd.DataFrame(vectors)
    return table.sort_index() if have_same_labels(table.index, pd.RangeIndex(len(table))) else table


def _attributes(table: pd.DataFrame, ids: pd.Index, name: str) -> pd.DataFrame:
    """The rows of those ids. An id that the table lacks has missing attributes."""
    if not table.index.is_unique:
        raise ValueError(f"shop.{name} must be indexed by id, with each id once")
    _, described = number_unsorted(table.index, f"the index of shop.{name}")
    rows = look_up(ids, distinct(described), f"the {name} of the purchases, beside shop.{name}")
    if len(table) and (rows < 0).all():
        raise ValueError(f"the index of shop.{name} holds none of the ids, such as {ids[0]!r}")
    return table.reset_index(drop=True).reindex(rows).set_axis(ids)
