"""Next-item recommenders that share one interface: `fit`, `recommend` and `recommend_many`."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array

from course_utils.core.ids import require_like
from course_utils.core.top_n import best_entries
from course_utils.core.validation import require_count
from course_utils.sequences._inputs import Encoded, Item, Pattern, Sequences, as_lists, encode
from course_utils.sequences.mining import MAX_PATTERNS, mine_encoded

Lists = list[list[Item]]


class Recommender(ABC):
    """What every next-item recommender offers.

    A *profile* is the list of a session's items so far, oldest first. A recommended list holds
    distinct items, best first, with ties by ascending id. It may be short or empty, and a shorter
    list is always the start of a longer one.
    """

    @abstractmethod
    def fit(self, sequences: Sequences) -> Self:
        """Learn from lists of items, forgetting any earlier fit."""

    @abstractmethod
    def recommend_many(self, profiles: Sequences, top_n: int = 10) -> Lists:
        """A list of at most `top_n` items for each profile."""

    def recommend(self, profile: Sequence[Item], top_n: int = 10) -> list[Item]:
        """At most `top_n` items to follow `profile`."""
        return self.recommend_many([profile], top_n)[0]


class _Model(Recommender):
    """A recommender that learns from item codes."""

    _fitted = False

    def fit(self, sequences: Sequences) -> Self:
        data = encode(sequences, ascending=True)
        if not data.items:
            raise ValueError("there is nothing to learn from: the sequences hold no events")
        self._fitted = False
        self._items = data.items
        self._code_of = {item: code for code, item in enumerate(data.items)}
        self._fit(data)
        self._fitted = True
        return self

    def recommend_many(self, profiles: Sequences, top_n: int = 10) -> Lists:
        return self._recommend(self._checked(profiles, top_n), top_n)

    def _checked(self, profiles: Sequences, top_n: int) -> Lists:
        if not self._fitted:
            raise RuntimeError(f"call fit(sequences) on this {type(self).__name__} first")
        require_count(top_n=top_n)
        rows = as_lists(profiles)
        require_like(set().union(*rows).difference(self._code_of), self._items, "the profiles")
        return rows

    def _decode(self, codes: np.ndarray) -> list[Item]:
        return [self._items[code] for code in codes.tolist()]

    @abstractmethod
    def _fit(self, data: Encoded) -> None: ...

    @abstractmethod
    def _recommend(self, profiles: Lists, top_n: int) -> Lists: ...


class Rule(NamedTuple):
    """`item` followed `context` in `support` sequences: a share `confidence` of those with it."""

    context: Pattern
    item: Item
    support: int
    confidence: float


@dataclass(eq=False)
class PatternRecommender(_Model):
    """Recommend from the frequent patterns that continue the end of the profile.

    The context is the profile's last `max_context` items. It is shortened from its old end, down
    to `min_context` items, until some item extends it with a confidence, support(context + item)
    / support(context), of at least `min_confidence`. Those items are ranked by confidence, and
    may include the profile's own. `min_count`, `min_share`, `max_gap` and `max_patterns` are as
    in `mine`. After `fit`, the attribute `patterns` holds what was mined.
    """

    min_count: int | None = None
    min_share: float | None = None
    min_confidence: float = 0.1
    min_context: int = 1
    max_context: int = 10
    max_gap: int | None = None
    max_patterns: int = MAX_PATTERNS

    def _fit(self, data: Encoded) -> None:
        require_count(min_context=self.min_context, max_context=self.max_context)
        if self.min_context > self.max_context:
            raise ValueError(f"min_context, {self.min_context}, is above max_context")
        if not 0 <= self.min_confidence <= 1:
            raise ValueError(f"min_confidence must be from 0 to 1, not {self.min_confidence}")
        limits = self.max_gap, self.max_context + 1, self.max_patterns
        self.patterns = mine_encoded(data, self.min_count, self.min_share, *limits)
        self._rules_of: dict[Pattern, list[Rule]] = {}

    def explain(self, profile: Sequence[Item], top_n: int = 10) -> list[Rule]:
        """The rule behind each item of `recommend(profile, top_n)`, in the same order."""
        return self._matching_rules(self._checked([profile], top_n)[0])[:top_n]

    def _recommend(self, profiles: Lists, top_n: int) -> Lists:
        return [[rule.item for rule in self._matching_rules(p)[:top_n]] for p in profiles]

    def _matching_rules(self, profile: list[Item]) -> list[Rule]:
        # Growing the context finds the same rules as shortening it, and can stop sooner: once a
        # context is rare, so is every longer one.
        best: list[Rule] = []
        for length in range(self.min_context, min(self.max_context, len(profile)) + 1):
            context = tuple(profile[-length:])
            if context not in self._rules_of:
                if not (support := self.patterns.get(context)):
                    break
                self._rules_of[context] = self._rank_rules(context, support)
            best = self._rules_of[context] or best
        return best

    def _rank_rules(self, context: Pattern, context_support: int) -> list[Rule]:
        rules = [
            Rule(context, item, support, support / context_support)
            for item, support in self.patterns.extensions(context).items()
            if support / context_support >= self.min_confidence
        ]
        return sorted(rules, key=lambda rule: (-rule.support, rule.item))


@dataclass(eq=False)
class Popularity(_Model):
    """Recommend the items with the most events, whatever the profile."""

    def _fit(self, data: Encoded) -> None:
        self._ranking = self._decode(np.argsort(-np.bincount(data.codes), kind="stable"))

    def _recommend(self, profiles: Lists, top_n: int) -> Lists:
        return [self._ranking[:top_n] for _ in profiles]


@dataclass(eq=False)
class MarkovChain(_Model):
    """Recommend what most often came straight after the profile's last item.

    With a `window` above 1, an item that came d <= `window` positions later counts 1/d.
    """

    window: int = 1

    def _fit(self, data: Encoded) -> None:
        require_count(window=self.window)
        codes, owners, shape = data.codes, data.owners, (len(data.items),) * 2
        self._transitions = csr_array(shape)
        for distance in range(1, min(self.window + 1, data.lengths.max())):
            before = np.flatnonzero(owners[:-distance] == owners[distance:])
            pairs = codes[before], codes[before + distance]
            self._transitions += csr_array((np.ones(len(before)), pairs), shape) / distance

    def _recommend(self, profiles: Lists, top_n: int) -> Lists:
        lasts = [self._code_of.get(profile[-1]) if profile else None for profile in profiles]
        followers = {
            code: self._decode(_best_in_row(self._transitions, code, top_n)[0])
            for code in set(lasts)
            if code is not None
        }
        return [[] if code is None else followers[code][:] for code in lasts]


@dataclass(eq=False)
class SessionKNN(_Model):
    """Recommend the items of the `k` training sessions that are most similar to the profile.

    Sessions are sets of items, compared by cosine similarity. An item scores the summed similarity
    of the neighbours that contain it; among equally similar sessions the earlier ones are taken. A
    profile's item has the weight `decay ** age`, where the last has age 0, so `decay=1` ignores
    order. The profile's own items tend to come first: see `WithoutRepeats`.
    """

    k: int = 100
    decay: float = 1.0

    def _fit(self, data: Encoded) -> None:
        require_count(k=self.k)
        if not 0 < self.decay <= 1:
            raise ValueError(f"decay must be above 0 and at most 1, not {self.decay}")
        shape = len(data.lengths), len(data.items)
        self._sessions = csr_array((np.ones(len(data.codes)), (data.owners, data.codes)), shape)
        self._sessions.data[:] = 1
        sizes = np.diff(self._sessions.indptr)
        self._unit_columns = self._sessions.T.tocsr()
        self._unit_columns.data /= np.sqrt(sizes[self._unit_columns.indices])

    def _recommend(self, profiles: Lists, top_n: int) -> Lists:
        batch = max(1, 4_000_000 // max(self._sessions.shape))  # bounds both products' memory
        lists = []
        for start in range(0, len(profiles), batch):
            rows = [self._weights(profile) for profile in profiles[start : start + batch]]
            # The profile's own norm would scale all its scores alike, so it is left out.
            similarity = _product(rows, self._unit_columns)
            nearest = [_best_in_row(similarity, row, self.k) for row in range(len(rows))]
            scores = _product(nearest, self._sessions)
            lists += [self._decode(_best_in_row(scores, row, top_n)[0]) for row in range(len(rows))]
        return lists

    def _weights(self, profile: list[Item]) -> tuple[np.ndarray, np.ndarray]:
        ages = {
            self._code_of[item]: len(profile) - position
            for position, item in enumerate(profile, start=1)
            if item in self._code_of
        }
        return np.fromiter(ages, np.int32), self.decay ** np.fromiter(ages.values(), float)


def _product(rows: list[tuple[np.ndarray, np.ndarray]], matrix: csr_array) -> csr_array:
    """Sparse `rows`, each as its columns and values, times `matrix`, with ascending columns."""
    columns, values = zip(*rows, strict=True)
    ends = np.cumsum([0, *map(len, columns)], dtype=np.int32)
    shape = len(rows), matrix.shape[0]
    stacked = csr_array((np.concatenate(values), np.concatenate(columns), ends), shape)
    return (stacked @ matrix).tocsc().tocsr()  # There and back sorts faster than `sort_indices`.


def _best_in_row(matrix: csr_array, row: int, n: int) -> tuple[np.ndarray, np.ndarray]:
    """The columns and values of a row's `n` largest entries, with ties to the earlier one."""
    span = slice(matrix.indptr[row], matrix.indptr[row + 1])
    columns, values = matrix.indices[span], matrix.data[span]
    # Sums that differ only by rounding are ties. Single precision hides that at any magnitude.
    best = best_entries(values.astype(np.float32), int(min(n, matrix.shape[1])))
    return columns[best], values[best]
