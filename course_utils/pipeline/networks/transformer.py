"""SASRec's network: at each position of a sequence, a vector that scores the next item."""

from typing import Any

import numpy as np

from course_utils.core.pytorch import Tensor, nn, torch

# The scores of so many positions fit in the processor's cache, which those of a batch do not.
BLOCK_ROWS = 256


class Block(nn.Module):
    """Causal self-attention and then a small feed-forward network, each added to its input."""

    def __init__(self, k: int, n_heads: int, dropout: float) -> None:
        super().__init__()
        self.n_heads = n_heads
        self.project = nn.Sequential(nn.LayerNorm(k), nn.Linear(k, 3 * k))
        self.combine = nn.Sequential(nn.Linear(k, k), nn.Dropout(dropout))
        self.feed_forward = nn.Sequential(
            nn.LayerNorm(k),
            nn.Linear(k, 2 * k),
            nn.GELU(),
            nn.Linear(2 * k, k),
            nn.Dropout(dropout),
        )

    def forward(self, states: Tensor, mask: Tensor) -> Tensor:
        projected = self.project(states).unflatten(-1, (3, self.n_heads, -1))
        # Each has the axes: sequence, head, position, entry.
        queries, keys, values = projected.permute(2, 0, 3, 1, 4)
        attended = nn.functional.scaled_dot_product_attention(queries, keys, values, mask)
        states = states + self.combine(attended.transpose(1, 2).flatten(2))
        return states + self.feed_forward(states)


class Transformer(nn.Module):
    """One table of embeddings serves both to read the items and to score them."""

    def __init__(self, n_items: int, k: int, n_blocks: int, n_heads: int, dropout: float) -> None:
        super().__init__()
        self.n_heads = n_heads
        self.embeddings = nn.Parameter(0.02 * torch.randn(n_items, k))
        self.enter = nn.Sequential(nn.LayerNorm(k), nn.Dropout(dropout))
        self.blocks = nn.ModuleList(Block(k, n_heads, dropout) for _ in range(n_blocks))
        self.leave = nn.LayerNorm(k)

    def forward(self, items: Tensor) -> Tensor:
        """A vector for each position of each row of `items`, which is padded with -1 at its end."""
        states = self.enter(nn.functional.embedding(items.clamp(min=0), self.embeddings))
        mask = self._mask(items.shape[1])
        for block in self.blocks:
            states = block(states, mask)
        return self.leave(states)

    def loss(self, items: Tensor, weights: Tensor) -> Tensor:
        """The cross-entropy of each next item among all items, weighted by that item's event."""
        inputs, targets, weights = items[:, :-1], items[:, 1:], weights[:, 1:]
        is_real = targets >= 0
        shares = weights[is_real] / weights[is_real].sum()
        return FullSoftmax.apply(self(inputs)[is_real], self.embeddings, targets[is_real], shares)

    def user_vectors(self, items: np.ndarray) -> np.ndarray:
        """The vector at each row's last item."""
        last = (items >= 0).sum(axis=1) - 1
        return self(torch.as_tensor(items)).numpy()[np.arange(len(items)), last]

    def item_vectors(self) -> np.ndarray:
        return self.embeddings.numpy()

    def _mask(self, length: int) -> Tensor:
        """What is added to attention's scores: -inf for the future, and less the further back.

        This is ALiBi (Press and others, 2022), in place of learned positions. Each head has its
        own slope, so some look at the last few items and others at them all.
        """
        positions = torch.arange(length, device=self.embeddings.device)
        distance = positions[:, None] - positions
        heads = torch.arange(1, self.n_heads + 1, device=distance.device)
        slopes = 2.0 ** (-8 * heads / self.n_heads)
        return (-slopes[:, None, None] * distance).masked_fill(distance < 0, -torch.inf)[None]


class FullSoftmax(torch.autograd.Function):
    """Cross-entropy over all items. It takes the gradient block by block, and stores no scores."""

    @staticmethod
    def forward(
        context: Any, states: Tensor, embeddings: Tensor, targets: Tensor, shares: Tensor
    ) -> Tensor:
        by_state, by_embedding = torch.empty_like(states), torch.zeros_like(embeddings)
        weighted, of_target = shares[:, None] * states, torch.empty_like(shares)
        for rows in (slice(at, at + BLOCK_ROWS) for at in range(0, len(states), BLOCK_ROWS)):
            errors = torch.softmax(states[rows] @ embeddings.T, dim=1)
            of_target[rows] = errors.gather(1, targets[rows, None])[:, 0]
            errors.scatter_(1, targets[rows, None], of_target[rows, None] - 1)
            by_state[rows] = errors @ embeddings
            by_embedding.addmm_(errors.T, weighted[rows])
        context.save_for_backward(shares[:, None] * by_state, by_embedding)
        return -shares @ of_target.log()

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        by_state, by_embedding = context.saved_tensors
        return gradient * by_state, gradient * by_embedding, None, None
