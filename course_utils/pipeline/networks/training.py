"""Train a network, on a GPU if there is one, and keep its weights as plain arrays."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from course_utils.core.progress import progress
from course_utils.core.pytorch import torch

type Batch = tuple[np.ndarray, ...]
type Weights = dict[str, np.ndarray]

# The learning rate rises over this share of the training, and then falls to 0.
WARM_UP = 0.03
WEIGHT_DECAY = 0.1


def trained(
    build: Callable[[], Any],
    draw_epoch: Callable[[], Sequence[Batch]],
    n_epochs: int,
    learning_rate: float,
    seed: int,
) -> Weights:
    """The weights of a new network, after AdamW has lowered its method `loss` on each batch."""
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    # The caller's own random numbers are left as they were.
    with torch.random.fork_rng([device] if device.type == "cuda" else []), torch.enable_grad():
        torch.manual_seed(seed)
        network = build().to(device)
        optimiser = torch.optim.AdamW(network.parameters(), weight_decay=WEIGHT_DECAY, fused=True)
        for epoch in progress(range(n_epochs), "Training the network"):
            batches = draw_epoch()
            for number, batch in enumerate(batches):
                done = (epoch + (number + 0.5) / len(batches)) / n_epochs
                optimiser.param_groups[0]["lr"] = learning_rate * min(done / WARM_UP, 1 - done)
                optimiser.zero_grad()
                network.loss(*(torch.as_tensor(part, device=device) for part in batch)).backward()
                optimiser.step()
    weights = {name: values.cpu().numpy() for name, values in network.state_dict().items()}
    if not all(np.isfinite(values).all() for values in weights.values()):
        raise ValueError(f"training diverged: lower the learning_rate from {learning_rate:g}")
    return weights


def restored[N: torch.nn.Module](build: Callable[[], N], weights: Weights) -> N:
    """A network with these weights, on the CPU and ready to predict."""
    with torch.device("meta"):  # Draws no random weights, which would only be replaced.
        network = build()
    state = {name: torch.tensor(values) for name, values in weights.items()}
    network.load_state_dict(state, assign=True)
    return network.requires_grad_(False).eval()
