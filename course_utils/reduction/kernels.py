"""The compiled loop of matrix factorisation."""

import numpy as np
from numba import njit

# Sums may be reordered, so that they vectorise; NaN and infinity must still show divergence.
VECTORISED = {"reassoc", "contract"}


@njit(cache=True, nogil=True, fastmath=VECTORISED)
def descend(
    users: np.ndarray,
    items: np.ndarray,
    targets: np.ndarray,
    user_bias: np.ndarray,
    item_bias: np.ndarray,
    p: np.ndarray,
    q: np.ndarray,
    alpha: np.float32,
    penalty: np.float32,
) -> None:
    """One step of SGD for each target in turn, in place. Targets are ratings less their mean."""
    keep = np.float32(1) - alpha * penalty
    for row in range(len(targets)):
        u, i = users[row], items[row]
        product = np.float32(0)
        for f in range(p.shape[1]):
            product += p[u, f] * q[i, f]
        step = alpha * (targets[row] - user_bias[u] - item_bias[i] - product)
        user_bias[u] = keep * user_bias[u] + step
        item_bias[i] = keep * item_bias[i] + step
        for f in range(p.shape[1]):
            p_uf, q_if = p[u, f], q[i, f]
            p[u, f] = keep * p_uf + step * q_if
            q[i, f] = keep * q_if + step * p_uf
