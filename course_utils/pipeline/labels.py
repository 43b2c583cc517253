"""The backtest's candidates as one table, each marked with whether it was then chosen."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from course_utils.pipeline.backtest import Step
from course_utils.pipeline.batches import batches, in_threads
from course_utils.pipeline.events import run_starts
from course_utils.pipeline.history import History
from course_utils.pipeline.retrieval import Proposals, Retrieval
from course_utils.pipeline.sources.base import Columns

# `list` numbers each user at each step, and `n_possible` is the most hits that it could hold.
NOT_FEATURES = ("list", "user", "item", "chosen", "n_possible")
USUAL_TOP_N = 12


def label(retrieval: Retrieval, step: Step, n_lists: int, seed: int) -> list[Columns]:
    """The candidates of about `n_lists` random users of a step, or of all, in parts.

    A list without a hit says nothing about order, and is left out.
    """
    n_possible = possible_hits(step.future)

    def labelled(users: np.ndarray) -> Columns:
        proposals = Proposals(retrieval, step.known.batch(users))
        found = proposals.candidates()
        chosen = step.future.find(users[found["user"]], found["item"]) >= 0
        kept = np.isin(found["user"], found["user"][chosen])
        table = proposals.describe({name: values[kept] for name, values in found.items()})
        owners = users[table["user"]]
        return table | {"user": owners, "chosen": chosen[kept], "n_possible": n_possible[owners]}

    parts: list[Columns] = []
    waiting, n_missing = np.random.default_rng(seed).permutation(step.users), n_lists
    while len(waiting) and n_missing > 0:
        users, waiting = np.split(waiting, [max(n_missing, n_lists // 5)])
        found = in_threads(labelled, batches(users, step.known.shape[1]), "Labelling candidates")
        n_missing -= sum(run_starts(part["user"]).sum() for part in found)
        parts += found
    return parts


def as_table(parts: Sequence[Columns]) -> pd.DataFrame:
    """The parts from `label` as one table. They are emptied, to spare memory."""
    if not parts:
        return pd.DataFrame({"chosen": []})
    lists = np.concatenate([run_starts(part["user"]) for part in parts]).cumsum() - 1
    table = {name: np.concatenate([part.pop(name) for part in parts]) for name in list(parts[0])}
    return pd.DataFrame(table | {"list": lists}, copy=False)


def restricted(table: pd.DataFrame, retrieval: Retrieval) -> pd.DataFrame:
    """The candidates and the columns that are left if `retrieval` has only some of the sources."""
    if table.empty:
        return table
    ranks = [f"{name}_rank" for name in retrieval.names]
    columns = table.columns.intersection([*retrieval.columns(), *NOT_FEATURES])
    return table[columns].dropna(subset=ranks, how="all", ignore_index=True)


def possible_hits(future: History) -> np.ndarray:
    """For each user, the most hits that a list of the usual length could hold."""
    n_chosen = np.bincount(future.user[future.first], minlength=future.shape[0])
    return np.minimum(n_chosen, USUAL_TOP_N)
