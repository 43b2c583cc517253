"""The LSTM representation. It needs PyTorch, so it is imported only when it is asked for."""

import numpy as np
import pandas as pd

from course_utils.core.progress import progress
from course_utils.core.pytorch import torch
from course_utils.ranking.representations import Encoder, Evidence, LearnedEncoder, in_time_order

BATCH_SIZE = 256


class _Network(torch.nn.Module):
    def __init__(self, item_vectors: np.ndarray) -> None:
        super().__init__()
        dimensions = item_vectors.shape[1]
        self.item_vectors = torch.tensor(item_vectors, dtype=torch.float32)
        self.reader = torch.nn.LSTM(dimensions, dimensions, batch_first=True)
        self.taste = torch.nn.Linear(dimensions, dimensions)
        # What appeals to everybody is learned here, so that the state is free to be personal.
        self.appeal = torch.nn.Linear(dimensions, 1)

    def state(self, items: np.ndarray, start: np.ndarray, stop: np.ndarray) -> torch.Tensor:
        """The hidden state after reading `items[start:stop]`, for each start and stop."""
        lengths = stop - start
        rows = np.minimum(start[:, None] + np.arange(lengths.max()), stop[:, None] - 1)
        states, _ = self.reader(self.item_vectors[items[rows]])
        return states[np.arange(len(lengths)), lengths - 1]

    def forward(self, state: torch.Tensor, candidates: np.ndarray) -> torch.Tensor:
        vectors = self.item_vectors[candidates]
        return (self.taste(vectors) * state[:, None]).sum(-1) + self.appeal(vectors)[..., 0]


def train_encoder(evidence: Evidence, recent: int, n_steps: int) -> Encoder:
    """Train the network of `representations.lstm`, and return its encoder."""
    history = in_time_order(evidence.history)
    users, items = history["user"].to_numpy(), history["item"].to_numpy(np.int64)
    # A purchase is predicted from the rows before its basket, never from the basket itself.
    baskets = history.groupby(["user", "time"]).ngroup().to_numpy()
    stop = np.searchsorted(baskets, baskets)
    start = np.maximum(np.searchsorted(users, users), stop - recent)
    examples = np.flatnonzero(start < stop)
    if not len(examples):
        raise ValueError("the LSTM needs a user with purchases at two different times")

    rng, catalogue = np.random.default_rng(evidence.seed), np.unique(items)
    n_items = len(evidence.item_vectors)
    bought = np.unique(users.astype(np.int64) * n_items + items)
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(evidence.seed)
        network = _Network(evidence.item_vectors)
    optimiser = torch.optim.Adam(network.parameters(), lr=0.01)
    labels = torch.tensor([1.0, 0.0, 0.0]).expand(BATCH_SIZE, 3)
    for _ in progress(range(n_steps), "LSTM"):
        rows = rng.choice(examples, BATCH_SIZE)
        candidates = np.column_stack([items[rows], rng.choice(catalogue, (BATCH_SIZE, 2))])
        pairs = users[rows, None].astype(np.int64) * n_items + candidates
        counts = bought.take(np.searchsorted(bought, pairs), mode="clip") != pairs
        counts[:, 0] = True  # a drawn item that the user did buy is no negative, and has no weight
        logits = network(network.state(items, start[rows], stop[rows]), candidates)
        loss = torch.nn.functional.binary_cross_entropy_with_logits(
            logits, labels, torch.tensor(counts, dtype=torch.float32)
        )
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()

    @torch.no_grad()
    def encode(purchases: pd.DataFrame) -> np.ndarray:
        ordered = in_time_order(purchases)
        buyers, first, n_rows = np.unique(ordered["user"], return_index=True, return_counts=True)
        sequence, last = ordered["item"].to_numpy(np.int64), first + n_rows
        first = np.maximum(first, last - recent)
        states = np.zeros((len(evidence.users), evidence.item_vectors.shape[1]), np.float32)
        for offset in progress(range(0, len(buyers), BATCH_SIZE), "LSTM"):
            batch = slice(offset, offset + BATCH_SIZE)
            states[buyers[batch]] = network.state(sequence, first[batch], last[batch]).numpy()
        return states

    return LearnedEncoder(encode, network.taste(network.item_vectors).detach().numpy())
