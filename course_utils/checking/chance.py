"""Whether counts could have come from fair draws, for answers that draw at random.

A false alarm is so rare that only a clear bias shows: about 7 standard deviations. So plant inputs
on which a biased answer is off by 12 or more. Draw them from a fixed generator, and pass the answer
a fixed seed: then even a faint bias gets the same verdict whatever the instructor's seed.
"""

from collections import Counter
from collections.abc import Hashable, Iterable

import numpy as np
from numpy.typing import ArrayLike

#: At most this share of the calls on fair draws return False.
FALSE_ALARM = 1e-12


def could_be_chance(counts: ArrayLike, trials: ArrayLike, probabilities: ArrayLike) -> bool:
    """Whether each count is plausible as the successes in its trials, each with its probability.

    The arguments broadcast, and the counts may depend on each other. Where one count's trials
    have unequal probabilities, or draw without replacement, pass the mean probability: such a
    count varies less than a binomial one (Hoeffding, 1956).
    """
    from scipy.special import bdtr

    k, n, p = np.broadcast_arrays(
        np.asarray(counts, int), np.asarray(trials, int), np.asarray(probabilities, float)
    )
    tails = np.array([bdtr(k, n, p), bdtr(n - k, n, 1 - p)])
    # Bonferroni's correction: all the tails share one allowance.
    return bool((tails * tails.size >= FALSE_ALARM).all())


def looks_uniform(draws: Iterable[Hashable], n_outcomes: int) -> bool:
    """Whether independent `draws` are plausible, if `n_outcomes` outcomes are equally likely.

    An outcome that is never drawn shows only with some 40 draws for each outcome.
    """
    seen = Counter(draws)
    counts = [*seen.values(), *[0] * (n_outcomes - len(seen))]
    return len(seen) <= n_outcomes and could_be_chance(counts, seen.total(), 1 / n_outcomes)
