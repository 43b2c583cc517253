"""What the sources share whose vectors come from a neural network."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from course_utils.core.validation import require_count, require_positive
from course_utils.pipeline.history import History
from course_utils.pipeline.sources.vectors import VectorBased

USERS_AT_ONCE = 256


@dataclass(frozen=True)
class Sequences:
    """Events by user and then in order. User u's are those from `bounds[u]` to `bounds[u + 1]`."""

    items: np.ndarray
    weights: np.ndarray
    bounds: np.ndarray

    def pieces(self, starts: np.ndarray, stops: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The items and the weights from each start up to its stop. Item -1 pads a short row."""
        events = starts[:, None] + np.arange((stops - starts).max())
        is_real, events = events < stops[:, None], events.clip(max=len(self.items) - 1)
        return np.where(is_real, self.items[events], -1), self.weights[events]


@dataclass(eq=False, kw_only=True)
class Neural(VectorBased):
    """A network reads a user's last `max_length` items, and makes a vector of `k` entries.

    The fitted users' vectors are stored, so a model that was saved needs PyTorch only for fresh
    events.
    """

    k: int = 64
    max_length: int
    n_epochs: int
    learning_rate: float

    def __post_init__(self) -> None:
        super().__post_init__()
        require_count(max_length=self.max_length, n_epochs=self.n_epochs)
        require_positive(learning_rate=self.learning_rate)

    def choose_items(self, history: History) -> np.ndarray:
        """The sorted items that the network is to know. Events of others are passed over."""
        raise NotImplementedError

    def new_network(self) -> Any:
        """An untrained network, with the methods `loss`, `user_vectors` and `item_vectors`."""
        raise NotImplementedError

    def epoch(
        self, sequences: Sequences, rng: np.random.Generator
    ) -> Sequence[tuple[np.ndarray, ...]]:
        """The batches of one epoch, each as the arguments of the network's `loss`."""
        raise NotImplementedError

    def fit(self, history: History, seed: int) -> None:
        from course_utils.pipeline.networks.training import trained

        super().fit(history, seed)
        vars(self).pop("_network", None)
        self._items, rng = self.choose_items(history), np.random.default_rng(seed)

        def draw_epoch() -> Sequence[tuple[np.ndarray, ...]]:
            return self.epoch(self._sequences(history, rng.random(len(history.item))), rng)

        self._weights = trained(
            self.new_network, draw_epoch, self.n_epochs, self.learning_rate, seed
        )
        item_vectors = np.zeros((history.shape[1], self.k), np.float32)
        item_vectors[self._items] = self._network.item_vectors()
        self._keep(self.fold_in(history), item_vectors)

    def fold_in(self, batch: History) -> np.ndarray:
        # Events that share a time get an order that is arbitrary, but the same in every batch.
        sequences = self._sequences(batch, np.sin(batch.item.astype(float) * 12_345))
        stops = sequences.bounds[1:]
        starts = np.maximum(sequences.bounds[:-1], stops - self.max_length)
        users = np.flatnonzero(starts < stops)
        vectors = np.zeros((len(stops), self.k), np.float32)
        for at in range(0, len(users), USERS_AT_ONCE):
            some = users[at : at + USERS_AT_ONCE]
            items, _ = sequences.pieces(starts[some], stops[some])
            vectors[some] = self._network.user_vectors(items)
        return vectors

    @cached_property
    def _network(self) -> Any:
        from course_utils.pipeline.networks.training import restored

        return restored(self.new_network, self._weights)

    def _sequences(self, history: History, tie_breaks: np.ndarray) -> Sequences:
        """The events of the network's items, which are numbered as in the network."""
        events = np.lexsort((tie_breaks, history.visit, history.user))
        events = events[np.isin(history.item[events], self._items)]
        return Sequences(
            np.searchsorted(self._items, history.item[events]),
            history.weights(None)[events].astype(np.float32),
            np.searchsorted(history.user[events], np.arange(history.shape[0] + 1)),
        )
