"""Two towers, trained with in-batch negatives."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from course_utils.core.validation import require_positive
from course_utils.pipeline.history import History
from course_utils.pipeline.sources.neural import Neural, Sequences
from course_utils.pipeline.sources.terms import term_matrix

# An epoch has so many steps, as long as that leaves a batch between these numbers of events.
STEPS_PER_EPOCH, MIN_BATCH, MAX_BATCH = 200, 128, 1_024
MAX_TERMS = 20_000


@dataclass(eq=False, kw_only=True)
class TwoTower(Neural):
    """A two-tower model (Yi and others, 2019). It needs PyTorch.

    One tower makes an item's vector from its id and, with `TwoStage(items=...)`, from its
    attributes and text, so that an item with no events has one too. The other makes a user's from
    their last `max_length` items. Training raises each next item above the others of its batch,
    with the logQ correction. A lower `temperature` lets the model be surer. It trains on a GPU if
    there is one.
    """

    name = "two_tower"
    max_length: int = 20
    n_epochs: int = 6
    learning_rate: float = 0.005
    temperature: float = 0.1

    def __post_init__(self) -> None:
        super().__post_init__()
        require_positive(temperature=self.temperature)

    def choose_items(self, history: History) -> np.ndarray:
        return np.arange(history.shape[1])

    def new_network(self) -> Any:
        from course_utils.pipeline.networks.towers import Towers

        history = self.history
        terms = csr_array((history.shape[1], 0))
        if history.item_attributes is not None:
            terms = term_matrix(history.item_attributes, MAX_TERMS)
        shares = np.bincount(history.item, minlength=history.shape[1]) / len(history.item)
        return Towers(terms, shares, self.k, self.max_length, self.temperature)

    def epoch(self, sequences: Sequences, rng: np.random.Generator) -> list[tuple[np.ndarray, ...]]:
        """Each event but a user's first is predicted from those just before it."""
        firsts = np.repeat(sequences.bounds[:-1], np.diff(sequences.bounds))
        events = rng.permutation(np.flatnonzero(firsts < np.arange(len(firsts))))
        size = np.clip(len(events) // STEPS_PER_EPOCH, MIN_BATCH, MAX_BATCH)
        batches: list[tuple[np.ndarray, ...]] = []
        for at in range(0, len(events), size):
            stops = events[at : at + size]
            before, _ = sequences.pieces(np.maximum(firsts[stops], stops - self.max_length), stops)
            batches.append((before, sequences.items[stops], sequences.weights[stops]))
        return batches
