"""Hidden cases of chapter 5."""

from course_utils.hidden.sequences.patterns import mine_patterns, recommend_from_rules, support
from course_utils.hidden.sequences.scoring import (
    evaluate_revealed,
    precision,
    recall,
    reciprocal_rank,
)
from course_utils.hidden.sequences.sessions import cut_sessions, hold_out_last_session

__all__ = [
    "cut_sessions",
    "evaluate_revealed",
    "hold_out_last_session",
    "mine_patterns",
    "precision",
    "recall",
    "reciprocal_rank",
    "recommend_from_rules",
    "support",
]
