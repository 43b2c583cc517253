"""Matrix factorisation by SGD. A case lists the end of every run that the docstring allows."""

from collections.abc import Iterable, Iterator
from itertools import permutations, product
from typing import Any

import numpy as np

from course_utils.checking import EDGES, IDEA, Case
from course_utils.hidden.reduction.fitting import LOSS_SCALES

Inputs = dict[str, Any]
Factors = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]

#: Too faint to show, so that a slip in the penalty costs only the penalty's criterion.
FAINT = 1e-9
#: Users and items of four ratings, each of which shares one of the two with the next.
CHAIN = [0, 0, 1, 1], [0, 1, 1, 2]


def _run(inputs: Inputs, visits: Iterable[int], scale: int, slip: str = "") -> Factors:
    """The end of a run that visits the ratings in this order, which the solution cannot be told."""
    p, q = inputs["p_init"].copy(), inputs["q_init"].copy()
    user_bias, item_bias = np.zeros(len(p)), np.zeros(len(q))
    mu = 0 if slip == "no_mean" else inputs["ratings"].mean()
    rate, penalty = scale * inputs["alpha"], inputs["penalty"]
    for j in visits:
        u, i = inputs["users"][j], inputs["items"][j]
        error = inputs["ratings"][j] - (mu + user_bias[u] + item_bias[i] + p[u] @ q[i])
        if slip != "biases_stuck":
            user_bias[u] += rate * (error - penalty * user_bias[u])
            item_bias[i] += rate * (error - penalty * item_bias[i])
        new_p = p[u] + rate * (error * q[i] - penalty * p[u])
        new_q = q[i] + rate * (error * (new_p if slip == "p_first" else p[u]) - penalty * q[i])
        if slip == "q_first":
            new_p = p[u] + rate * (error * new_q - penalty * p[u])
        p[u], q[i] = new_p, new_q
    return user_bias, item_bias, p, q


def _ends(inputs: Inputs, orders: Iterable[Any], slip: str = "") -> list[Factors]:
    return [_run(inputs, order, scale, slip) for order in orders for scale in LOSS_SCALES]


def _orders(inputs: Inputs) -> list[tuple[int, ...]]:
    """Every order of the visits; or one, where no two ratings share a user or an item."""
    rows = range(len(inputs["ratings"]))
    is_unrelated = len(set(inputs["users"])) == len(set(inputs["items"])) == len(rows)
    passes = [tuple(rows)] if is_unrelated else permutations(rows)
    return [sum(chosen, ()) for chosen in product(passes, repeat=inputs["n_epochs"])]


def _slips(inputs: Inputs) -> dict[str, list[Factors]]:
    """Where the slips lead that keep a share of the points, in a single pass."""
    orders, n_ratings = _orders(inputs), len(inputs["ratings"])
    return {
        "no_mean": _ends(inputs, orders, "no_mean"),
        "biases_stuck": _ends(inputs, orders, "biases_stuck"),
        "one_by_one": _ends(inputs, orders, "p_first") + _ends(inputs, orders, "q_first"),
        "with_replacement": _ends(inputs, product(range(n_ratings), repeat=n_ratings)),
    }


def _case(about: str, criterion: str, inputs: Inputs) -> Case:
    reachable = _ends(inputs, _orders(inputs))
    facts = {"reachable": reachable, "slips": _slips(inputs) if criterion == IDEA else {}}
    return Case(about, **inputs, expected=reachable[0], facts=facts, criterion=criterion)


def _inputs(rng: np.random.Generator, users: Any, items: Any, k: int = 2, **given: Any) -> Inputs:
    """Plain values for all that is not given: errors below 1, and a mean that is the median too."""
    gaps = rng.uniform([0.45, 0.25], [0.5, 0.3]).repeat(2) * [1, -1, 1, -1]
    n_odd = len(users) % 2

    def vectors(ids: Any) -> np.ndarray:
        shape = max(ids) + 1, k
        return rng.uniform(0.2, 0.3, shape) * rng.choice([-1, 1], shape)

    return {
        "users": np.array(users),
        "items": np.array(items),
        "ratings": rng.uniform(2.6, 2.9) + np.r_[np.resize(gaps, len(users) - n_odd), [0] * n_odd],
        "p_init": vectors(users),
        "q_init": vectors(items),
        "n_epochs": 1,
        "alpha": rng.uniform(0.1, 0.12),
        "penalty": FAINT,
    } | given


def _edge_cases(rng: np.random.Generator) -> Iterator[Case]:
    def case(about: str, users: Any = CHAIN[0], items: Any = CHAIN[1], **given: Any) -> Case:
        return _case(about, EDGES, _inputs(rng, users, items, **given))

    spare = {"p_init": rng.normal(size=(6, 2)), "q_init": rng.normal(size=(7, 2))}
    yield case("users and items without a rating", [3, 1, 3], [2, 4, 4], **spare)
    yield case("a rating of 0", ratings=np.array([0.0, 4, 1, 0]))
    yield case("negative ratings", ratings=-rng.uniform(1, 9, 4))
    yield case("large ratings", ratings=np.array([1e4, 30, 900, 4e3]), alpha=1e-4)
    yield case("ratings that are integers", ratings=np.array([1, 5, 5, 4]))
    yield case("ratings that are all equal", ratings=np.full(4, 4.0))
    yield case("a pair that is rated twice", [0, 1, 0], [1, 0, 1])
    yield case("a rating that is repeated", [0, 1, 0], [1, 0, 1], ratings=np.array([5.0, 2, 5]))
    yield case("the smallest input allowed", [0], [0], k=1)
    yield case("long vectors", k=70)
    large, signed = rng.uniform(20, 30, (2, 2)), rng.uniform(0.2, 0.3, (3, 2)) * [[1], [-1], [1]]
    yield case("large vectors", p_init=large, q_init=signed, alpha=1e-3)
    yield case("vectors of zeros", p_init=np.zeros((2, 2)))
    yield case("no regularisation", penalty=0.0)
    # The products are 0, and so is the error of each rating that is the mean.
    exact: Inputs = {
        "ratings": 3.0 + np.array([0, 0, 0, 1, 0, -1, 0, 0.5, 0, -0.5, 0, 0]),
        "p_init": np.tile([0.5, 0], (12, 1)),
        "q_init": np.tile([0, 0.5], (12, 1)),
    }
    yield case("errors of 0", range(12), range(12), **exact)
    inputs = _inputs(rng, range(12), range(12), penalty=0.4, **exact)
    yield _case("errors of 0, where regularisation alone pulls", "penalty", inputs)


def factorise_ratings(rng: np.random.Generator) -> Iterator[Case]:
    def unrelated(n: int, **given: Any) -> Inputs:
        return _inputs(rng, rng.permutation(n), rng.permutation(n), **given)

    # An answer that draws its ratings passes each of these one time in eleven.
    for users, items in [CHAIN, CHAIN[::-1], ([1, 1, 0, 2], [3, 0, 2, 1]), ([0] * 4, [2, 0, 3, 1])]:
        yield _case("one pass", IDEA, _inputs(rng, users, items))

    spare = {"p_init": rng.uniform(0.2, 0.3, (4, 2)), "q_init": rng.uniform(-0.3, -0.2, (5, 2))}
    penalties: dict[str, Inputs] = {
        "ratings that share users and items": {"penalty": rng.uniform(0.3, 0.6)},
        "users and items without a rating": {"penalty": 0.3, **spare},
        "strong regularisation": {"penalty": 12.0},
    }
    for about, given in penalties.items():
        yield _case(about, "penalty", _inputs(rng, *CHAIN, **given))

    near = {"ratings": 3 + np.array([0.01, -0.01]), "p_init": np.full((2, 2), 0.01)}
    for about, inputs in {
        "no passes": unrelated(4, n_epochs=0),
        "several passes": unrelated(4, n_epochs=int(rng.integers(3, 7))),
        "passes over ratings that share a user": _inputs(rng, [0] * 3, [1, 0, 2], n_epochs=2),
        "many passes that change little": unrelated(2, n_epochs=250, alpha=5e-4, **near),
        "a pass over many ratings": unrelated(1101),
    }.items():
        yield _case(about, "passes", inputs)

    yield from _edge_cases(rng)
