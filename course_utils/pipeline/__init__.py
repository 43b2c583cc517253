"""A two-stage recommender for any table of interactions, and its evaluation."""

from course_utils.pipeline.comparison import compare_lists, is_repeat, source_recall
from course_utils.pipeline.evaluation import Evaluation, evaluate
from course_utils.pipeline.history import History
from course_utils.pipeline.sources import (
    Bpr,
    Content,
    CoOccurrence,
    Ease,
    Factors,
    GraphFilter,
    NextItems,
    Popular,
    RandomWalk,
    Repeats,
    SelfAttention,
    Source,
    Transitions,
    TwoTower,
)
from course_utils.pipeline.two_stage import TwoStage

__all__ = [
    "Bpr",
    "CoOccurrence",
    "Content",
    "Ease",
    "Evaluation",
    "Factors",
    "GraphFilter",
    "History",
    "NextItems",
    "Popular",
    "RandomWalk",
    "Repeats",
    "SelfAttention",
    "Source",
    "Transitions",
    "TwoStage",
    "TwoTower",
    "compare_lists",
    "evaluate",
    "is_repeat",
    "source_recall",
]
