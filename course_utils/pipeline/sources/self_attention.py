"""SASRec: a small transformer that predicts each user's next item."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from course_utils.core.groups import rank_in_group
from course_utils.core.validation import require_count
from course_utils.pipeline.history import History
from course_utils.pipeline.sources.item_based import heaviest
from course_utils.pipeline.sources.neural import Neural, Sequences

# An epoch has so many steps, as long as that leaves a batch between these numbers of events.
STEPS_PER_EPOCH, MIN_BATCH, MAX_BATCH = 250, 256, 4_096


@dataclass(eq=False, kw_only=True)
class SelfAttention(Neural):
    """SASRec (Kang and McAuley, 2018) with a full softmax. It needs PyTorch, and times or an order.

    The user's last `max_length` items pass through `n_blocks` blocks of causal self-attention,
    each with `n_heads` heads, as vectors of `k` entries. The vector at the last item scores the
    next. Only the `max_items` most chosen items are read and scored. It trains on a GPU if there
    is one.
    """

    name = "self_attention"
    n_candidates: int = 80
    max_length: int = 100
    n_epochs: int = 10
    learning_rate: float = 0.005
    n_blocks: int = 2
    n_heads: int = 2
    dropout: float = 0.1
    max_items: int = 20_000

    def __post_init__(self) -> None:
        super().__post_init__()
        require_count(n_blocks=self.n_blocks, n_heads=self.n_heads)
        if self.k % self.n_heads:
            raise ValueError(f"k must be a multiple of n_heads, {self.n_heads}, not {self.k}")
        if not 0 <= self.dropout < 1:
            raise ValueError(f"dropout must be in [0, 1), not {self.dropout}")

    def choose_items(self, history: History) -> np.ndarray:
        if not history.has_order:
            raise ValueError("SelfAttention needs a column 'time' or 'order'")
        return heaviest(history.by_item(history.weights(None)), self.max_items)

    def new_network(self) -> Any:
        from course_utils.pipeline.networks.transformer import Transformer

        return Transformer(len(self._items), self.k, self.n_blocks, self.n_heads, self.dropout)

    def epoch(self, sequences: Sequences, rng: np.random.Generator) -> list[tuple[np.ndarray, ...]]:
        """Histories are cut into pieces. Those of a like length share a batch, to spare padding."""
        starts, stops = self._cuts(sequences.bounds, rng)
        lengths = stops - starts
        by_length = np.argsort(lengths + rng.random(len(lengths)))
        size = np.clip(lengths.sum() // STEPS_PER_EPOCH, MIN_BATCH, MAX_BATCH)
        ends = np.flatnonzero(np.diff(lengths[by_length].cumsum() // size)) + 1
        groups = [group for group in np.split(by_length, ends) if len(group)]
        rng.shuffle(groups)
        return [sequences.pieces(starts[group], stops[group]) for group in groups]

    def _cuts(self, bounds: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """Pieces that hold `max_length` inputs at most, and overlap by one event.

        So each event but a user's first is predicted once.
        """
        n_pieces = np.ceil((np.diff(bounds) - 1).clip(min=0) / self.max_length).astype(int)
        users = np.repeat(np.arange(len(n_pieces)), n_pieces)
        stops = bounds[users + 1] - self.max_length * (rank_in_group(users) - 1)
        return np.maximum(stops - self.max_length - 1, bounds[users]), stops
