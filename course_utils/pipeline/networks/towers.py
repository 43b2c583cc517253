"""Two towers: one makes a vector for an item, and the other for a user's latest items."""

from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from course_utils.core.pytorch import Tensor, nn, torch

# The share of the items that lose their id in a step, so that their terms learn to do without it.
ID_DROPOUT = 0.2


class Towers(nn.Module):
    """Vectors have length 1, so a score is a cosine similarity.

    Args:
        terms: a row of TF-IDF weights for each item. It may have no columns.
        shares: each item's share of the events, which is its chance to be in a batch.
    """

    shares: Tensor

    def __init__(
        self, terms: csr_array, shares: np.ndarray, k: int, max_length: int, temperature: float
    ) -> None:
        super().__init__()
        self.terms, self.temperature = terms, temperature
        self.register_buffer("shares", torch.tensor(shares, dtype=torch.float32))
        self.ids = nn.Parameter(0.1 * torch.randn(terms.shape[0], k))
        self.words = nn.Parameter(0.1 * torch.randn(terms.shape[1], k))
        # How much an event counts, by how many have come since.
        self.log_recency = nn.Parameter(torch.zeros(max_length))
        self.refine = nn.Sequential(
            nn.Linear(k, 2 * k), nn.GELU(), nn.Dropout(0.2), nn.Linear(2 * k, k)
        )

    def item_tower(self) -> Tensor:
        """A vector for every item: its id's, if it has events, plus those of its terms."""
        has_id = self.shares > 0
        if not self.terms.nnz:
            return nn.functional.normalize(has_id[:, None] * self.ids)
        if self.training:
            has_id &= torch.rand_like(self.shares) > ID_DROPOUT
        parts = self.terms.indices, self.terms.indptr[:-1], self.terms.data
        terms, starts, weights = (torch.as_tensor(part, device=has_id.device) for part in parts)
        described = nn.functional.embedding_bag(
            terms, self.words, starts, mode="sum", per_sample_weights=weights
        )
        return nn.functional.normalize(has_id[:, None] * self.ids + described)

    def user_tower(self, items: Tensor, item_vectors: Tensor) -> Tensor:
        """A vector for each row of `items`, which is padded with -1 at its end."""
        is_real = items >= 0
        n_since = is_real.sum(dim=1, keepdim=True) - is_real.cumsum(dim=1)
        weights = is_real * self.log_recency.exp()[n_since]
        total = nn.functional.embedding_bag(
            items.clamp(min=0), item_vectors, mode="sum", per_sample_weights=weights
        )
        mean = nn.functional.normalize(total)
        return nn.functional.normalize(mean + self.refine(mean))

    def loss(self, items: Tensor, targets: Tensor, weights: Tensor) -> Tensor:
        """The cross-entropy of each row's target among the targets of the whole batch."""
        item_vectors = self.item_tower()
        users = self.user_tower(items, item_vectors)
        logits = users @ nn.functional.embedding(targets, item_vectors).T / self.temperature
        # The logQ correction. A popular item is a negative more often, and is not to pay for it.
        logits = logits - self.shares[targets].log()
        own = torch.arange(len(targets), device=targets.device)
        return weights @ nn.functional.cross_entropy(logits, own, reduction="none") / weights.sum()

    def user_vectors(self, items: np.ndarray) -> np.ndarray:
        return self.user_tower(torch.as_tensor(items), self._trained_item_vectors).numpy()

    def item_vectors(self) -> np.ndarray:
        return self._trained_item_vectors.numpy()

    @cached_property
    def _trained_item_vectors(self) -> Tensor:
        return self.item_tower()
