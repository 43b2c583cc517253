"""Candidate sources: cheap ways to cut the catalogue down to a few dozen items for a user."""

from course_utils.pipeline.sources.base import Source
from course_utils.pipeline.sources.bpr import Bpr
from course_utils.pipeline.sources.co_occurrence import CoOccurrence
from course_utils.pipeline.sources.content import Content
from course_utils.pipeline.sources.ease import Ease
from course_utils.pipeline.sources.factors import Factors
from course_utils.pipeline.sources.graph_filter import GraphFilter
from course_utils.pipeline.sources.next_items import NextItems
from course_utils.pipeline.sources.popular import Popular
from course_utils.pipeline.sources.random_walk import RandomWalk
from course_utils.pipeline.sources.repeats import Repeats
from course_utils.pipeline.sources.self_attention import SelfAttention
from course_utils.pipeline.sources.transitions import Transitions
from course_utils.pipeline.sources.two_tower import TwoTower

__all__ = [
    "Bpr",
    "CoOccurrence",
    "Content",
    "Ease",
    "Factors",
    "GraphFilter",
    "NextItems",
    "Popular",
    "RandomWalk",
    "Repeats",
    "SelfAttention",
    "Source",
    "Transitions",
    "TwoTower",
]
