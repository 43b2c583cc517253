"""Recommenders made from other recommenders."""

from dataclasses import dataclass
from typing import Self

from course_utils.core.validation import require_count
from course_utils.sequences._inputs import Sequences, as_lists
from course_utils.sequences.recommenders import Lists, Recommender


@dataclass(eq=False)
class BackOff(Recommender):
    """Take the list of `first`, and fill it up from `second`. `fit` fits both."""

    first: Recommender
    second: Recommender

    def fit(self, sequences: Sequences) -> Self:
        rows = as_lists(sequences)
        self.first.fit(rows)
        self.second.fit(rows)
        return self

    def recommend_many(self, profiles: Sequences, top_n: int = 10) -> Lists:
        rows = as_lists(profiles)
        heads = self.first.recommend_many(rows, top_n)
        tails = self.second.recommend_many(rows, top_n)
        return [list(dict.fromkeys(h + t))[:top_n] for h, t in zip(heads, tails, strict=True)]


@dataclass(eq=False)
class WithoutRepeats(Recommender):
    """Leave the profile's own items out of the lists of `recommender`; the rest move up."""

    recommender: Recommender

    def fit(self, sequences: Sequences) -> Self:
        self.recommender.fit(sequences)
        return self

    def recommend_many(self, profiles: Sequences, top_n: int = 10) -> Lists:
        require_count(top_n=top_n)
        rows = as_lists(profiles)
        seen = list(map(set, rows))
        lists = self.recommender.recommend_many(rows, top_n + max(map(len, seen), default=0))
        return [
            [item for item in items if item not in own][:top_n]
            for items, own in zip(lists, seen, strict=True)
        ]
