"""Open a `TwoStage` that the first release pickled."""

from dataclasses import replace
from typing import Any

import numpy as np

from course_utils.pipeline import sources as kinds
from course_utils.pipeline.history import History
from course_utils.pipeline.retrieval import Retrieval
from course_utils.pipeline.server import Server
from course_utils.pipeline.training import Ranking


def upgraded(state: dict[str, Any]) -> dict[str, Any]:
    """The attributes of a pickled `TwoStage`, as this version has them."""
    if "_server" in state:
        return state
    names = "sources", "repeats", "horizon_days", "plans", "n_windows", "n_trees", "seed"
    current = {name: state[name] for name in names}
    current |= {"items": None, "users": None, "_server": None, "_labelled": None}
    if (stored := state["_retrieval"]) is None:
        return current
    # Then, every log with dates followed the calendar.
    history = replace(stored.history, follows_calendar=stored.history.now is not None)
    for source in stored.sources:
        _upgrade_source(source, history, state["seed"])
    ranking = Ranking()
    if ranker := state["ranker"]:
        ranking = Ranking(ranker, ranker.booster.feature_name(), n_rows=len(state["_labelled"]))
    retrieval = Retrieval(history, stored.sources, stored.repeats, stored.plans)
    return current | {"_server": Server(retrieval, ranking)}


def _upgrade_source(source: kinds.Source, history: History, seed: int) -> None:
    vars(source).setdefault("history", history)
    # Two models in one pickle may share a source, so all this must be safe to do twice.
    stored = vars(source)
    if isinstance(source, kinds.Repeats):
        stored.pop("_counts", None)
    elif isinstance(source, kinds.Popular):
        source._shares = source._shares.astype(np.float32)
    elif isinstance(source, kinds.CoOccurrence) and "_likeness" in stored:
        source._similarity = stored.pop("_likeness")
        del stored["_profiles"]
    elif isinstance(source, kinds.Factors):
        source._prepare_fold_in(source._confidence(history)[:, source._items])
        stored.pop("_index", None)
    elif isinstance(source, kinds.NextItems):
        source._seed = seed
