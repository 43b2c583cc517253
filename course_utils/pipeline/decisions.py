"""What a fitted model decided, in words."""

from course_utils.pipeline.backtest import describe_windows
from course_utils.pipeline.retrieval import Retrieval
from course_utils.pipeline.training import PULLS, Ranking


def decisions(retrieval: Retrieval, ranking: Ranking, n_trees: int) -> dict[str, str]:
    """A few words on each topic."""
    history, days = retrieval.history, retrieval.history.horizon_days
    found = {
        "sources": ", ".join(retrieval.names),
        "repeats": "recommended" if retrieval.repeats else "left out",
        "horizon": f"{days:g} days" if days else "none, as there are no times",
    }
    if history.has_order and not days:
        found["horizon"] = "none, as the events have only an order"
    elif days and not history.follows_calendar:
        found["horizon"] += ", but the calendar says little in this log"
    if ranking.ranker is None:
        reason = " (too few hits to learn from)" if n_trees else ""
        return found | {"ranker": f"rank fusion{reason}"}
    found["ranker"] = f"LightGBM, from {ranking.n_rows:,} labelled candidates"
    found["labels"] = describe_windows(history)
    if ranking.pull == PULLS[-1]:
        found["order"] = f"that of {ranking.lead}, as the ranker did no better on validation"
    elif ranking.pull:
        found["order"] = f"the ranker's, blended with that of {ranking.lead}"
    return found
