"""RP3beta: a random walk from a user to their items, to those items' users, and on to theirs."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from course_utils.core.validation import require_positive
from course_utils.pipeline.history import History
from course_utils.pipeline.kernels import nearest, product
from course_utils.pipeline.sources.item_based import ItemBased, inverse_power, scaled, strengths

USUAL_BETA = 0.3


@dataclass(eq=False, kw_only=True)
class RandomWalk(ItemBased):
    """RP3beta (Paudel and others, 2016): where a walk from item to user to item tends to end.

    Each step's probability is raised to the power `alpha`. The chance of reaching an item is
    divided by its popularity to the power `beta`, so a higher `beta` favours rarer items. By
    default it is 0.3, or what `TwoStage` finds best. Each item keeps its `k` likeliest ends.
    """

    name = "random_walk"
    k: int = 200
    alpha: float = 1.0
    beta: float | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        require_positive(alpha=self.alpha)

    def fit(self, history: History, seed: int) -> None:
        super().fit(history, seed)
        by_user = strengths(history)
        to_users, to_items = self._steps(by_user.T.tocsr()), self._steps(by_user)
        beta = USUAL_BETA if self.beta is None else self.beta
        rarity = inverse_power(by_user.sum(axis=0), beta)
        self._similarity = nearest(to_users, scaled(to_items, columns=rarity), self.k)

    def spread(self, profiles: csr_array) -> np.ndarray:
        return product(profiles, self._similarity)

    def choices(self, history: History) -> dict[str, list[Any]]:
        betas = {"beta": [USUAL_BETA, 0.6, 0.0]} if self.beta is None else {}
        return super().choices(history) | betas

    def _steps(self, links: csr_array) -> csr_array:
        return scaled(links, rows=inverse_power(links.sum(axis=1), 1)).power(self.alpha)
