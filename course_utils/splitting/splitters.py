"""The two splitters: a heuristic first, then a proof where the graph is small, then an audit."""

import numpy as np
import pandas as pd

from course_utils.core.validation import require_whole
from course_utils.splitting import exact
from course_utils.splitting.budget import Budget
from course_utils.splitting.graph import DROPPED, TEST, TRAIN, Graph, build_graph
from course_utils.splitting.result import Split
from course_utils.splitting.rules import Rules, SplitError, audit, cost, refuse_impossible

# Proofs take seconds at 200 distinct pairs, and more than minutes at 400.
MAX_EDGES_TO_PROVE = 250
# Where the heuristic cannot meet the rules, the solver may still settle whether anything does.
MAX_EDGES_TO_SETTLE = 5_000


def disjoint_split(
    interactions: pd.DataFrame,
    test_share: tuple[float, float] = (0.19, 0.21),
    min_users: int = 0,
    min_rows: int = 0,
    min_items_per_category: int = 0,
    seed: int = 0,
    time_limit: float = 60.0,
) -> Split:
    """Split so that train and test share no user and no item, keeping as many rows as possible.

    Up to 250 distinct pairs of user and item are solved exactly, and more by a heuristic.

    Args:
        interactions: A frame with `user`, `item` and, for the minimum on items, `category`.
            Repeated pairs and other columns are kept.
        test_share: The lowest and highest test / (train + test), in rows, both allowed.
        min_users: The fewest distinct users in each set.
        min_rows: The fewest rows in each set.
        min_items_per_category: The fewest distinct items of every category in each set. An item
            has one category, or none where that column is empty.
        seed: The same seed gives the same split, unless the time limit is reached.
        time_limit: Seconds after which the best split so far is returned. Reading the table
            and writing the result cannot be cut short.

    Returns:
        A `Split` whose `train`, `test` and `dropped` together are exactly the input's rows.

    Raises:
        SplitError: If no split meets the rules, or none was found. It names the rule.
        ValueError: If a column or an id is missing, a column mixes types of id, or an argument
            is out of range.
    """
    rules = Rules(True, test_share, min_users, min_rows, min_items_per_category)
    return _split(interactions, rules, seed, time_limit)


def soft_split(
    interactions: pd.DataFrame,
    test_share: tuple[float, float] = (0.19, 0.21),
    min_users: int = 0,
    min_rows: int = 0,
    min_items_per_category: int = 0,
    seed: int = 0,
    time_limit: float = 60.0,
) -> Split:
    """Split every row, so that as few users and items as possible appear in both sets.

    The arguments and errors are those of `disjoint_split`. The result's `dropped` is empty, and
    its `n_shared` is what was minimised. The rows of a repeated pair stay on one side. On dense
    data the few shared users and items can be the busiest, so that most test rows are not new:
    `disjoint_split` is the strict test.
    """
    rules = Rules(False, test_share, min_users, min_rows, min_items_per_category)
    return _split(interactions, rules, seed, time_limit)


def _split(interactions: pd.DataFrame, rules: Rules, seed: int, time_limit: float) -> Split:
    require_whole(0, seed=seed)
    # Importing compiles. A reader who only wants `Split` is spared that, and so is the time limit.
    from course_utils.splitting.heuristic import disjoint_heuristic, soft_heuristic

    heuristic = disjoint_heuristic if rules.disjoint else soft_heuristic
    budget = Budget(time_limit)
    graph = build_graph(interactions, with_categories=rules.min_items_per_category > 0)
    refuse_impossible(graph, rules)
    budget.reserve_for_finishing()
    placed, optimal = _settle(graph, rules, heuristic(graph, rules, seed, budget), budget)
    labels = _label_rows(graph, placed)
    train, test, dropped = (interactions[labels == part] for part in (TRAIN, TEST, DROPPED))
    return Split(train, test, dropped, optimal)


def _settle(
    graph: Graph, rules: Rules, placed: np.ndarray, budget: Budget
) -> tuple[np.ndarray, bool]:
    """The heuristic's split or a better one, audited, and whether it is proven optimal."""
    broken = audit(graph, rules, placed)
    known = None if broken else cost(graph, rules, placed)
    if known == 0:
        return placed, True

    better, proven = None, False
    if graph.n_edges <= MAX_EDGES_TO_PROVE:
        better, proven = exact.improve(graph, rules, known, budget)
    elif broken and graph.n_edges <= MAX_EDGES_TO_SETTLE:
        better, proven = exact.find_any(graph, rules, budget)
    if better is not None:
        placed, broken = better, audit(graph, rules, better)
    elif broken and proven:
        names = exact.conflict(graph, rules, budget)
        raise SplitError(f"{rules.quote(names)} is impossible: no split of these rows meets it")
    if broken:
        advice = "raise time_limit" if budget.spent() else "try another seed"
        raise SplitError(
            f"found no split that meets {rules.quote(broken)}, though one may exist: "
            f"loosen the rules or {advice}"
        )
    return placed, proven


def _label_rows(graph: Graph, placed: np.ndarray) -> np.ndarray:
    """Each row's part. Of a repeated pair that is partly dropped, the first rows are kept."""
    edges = graph.edge_of_row
    whole = placed == graph.weights
    labels = np.select(list(whole), [TRAIN, TEST], DROPPED).astype(np.int8)[edges]
    divided = np.flatnonzero((placed.any(axis=0) & ~whole.any(axis=0))[edges])
    rank = pd.Series(divided).groupby(edges[divided]).cumcount().to_numpy()
    labels[divided] = (rank >= placed[:, edges[divided]].cumsum(axis=0)).sum(axis=0)
    return labels
