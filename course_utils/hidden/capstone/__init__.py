"""Hidden cases of chapter 6."""

from course_utils.hidden.capstone.lists import coverage_and_novelty, fuse_rankings
from course_utils.hidden.capstone.project import recommend_next_week
from course_utils.hidden.capstone.sources import als_step, decayed_counts, item_likeness

__all__ = [
    "als_step",
    "coverage_and_novelty",
    "decayed_counts",
    "fuse_rankings",
    "item_likeness",
    "recommend_next_week",
]
