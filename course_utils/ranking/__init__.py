"""Rank items for users: splits in time, negatives, representations, LightGBM and metrics."""

from course_utils.ranking.attributes import category_codes, lsi_vectors, raw_attributes
from course_utils.ranking.experiment import Experiment
from course_utils.ranking.metrics import list_metrics, reciprocal_ranks, top_lists
from course_utils.ranking.negatives import add_negatives
from course_utils.ranking.ranker import Ranker, train_ranker
from course_utils.ranking.representations import (
    Evidence,
    LearnedEncoder,
    doc2vec,
    lstm,
    recent_mean,
)
from course_utils.ranking.results import Result
from course_utils.ranking.rows import PairRows
from course_utils.ranking.windows import Windows, cut_latest, cut_windows, split_in_time

__all__ = [
    "Evidence",
    "Experiment",
    "LearnedEncoder",
    "PairRows",
    "Ranker",
    "Result",
    "Windows",
    "add_negatives",
    "category_codes",
    "cut_latest",
    "cut_windows",
    "doc2vec",
    "list_metrics",
    "lsi_vectors",
    "lstm",
    "raw_attributes",
    "recent_mean",
    "reciprocal_ranks",
    "split_in_time",
    "top_lists",
    "train_ranker",
]
