"""Arguments that are ids, times, lists of items, or tables of them."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd

from course_utils.hidden.awkward.drawing import Draw, Kind, Trait

_HOUR, _DAY = 3_600, 86_400


class Ids(Kind):
    """An array of `length` ids out of the size `of`. Kinds with the same `of` share their ids.

    They are plainly whole numbers of three digits, with gaps. With `text` they may be strings.
    """

    def __init__(self, of: str, length: str | int = "rows", *, text: bool = False):
        self.of, self.length = of, length
        as_text = {Trait.LETTER_CASE} if text else set()
        self.traits = frozenset({Trait.ZERO, Trait.NEGATIVE, Trait.LONG_IDS, Trait.LARGE, *as_text})

    def __call__(self, draw: Draw) -> np.ndarray:
        pool, length = self.pool(draw), draw.length(self.length)
        # The awkward ids come first in the pool, and must occur.
        more = draw.rng.choice(pool, max(0, length - len(pool)))
        return draw.rng.permutation(np.concatenate([pool[:length], more]))

    def pool(self, draw: Draw) -> np.ndarray:
        """The distinct ids."""
        if self.of not in draw.pools:
            draw.pools[self.of] = self._new_pool(draw, draw.length(self.of))
        return draw.pools[self.of]

    def _new_pool(self, draw: Draw, n_ids: int) -> np.ndarray:
        ids = 100 + draw.rng.choice(max(900, 2 * n_ids), n_ids, replace=False)
        match draw.trait if draw.trait in self.traits else Trait.PLAIN:
            case Trait.ZERO:
                return np.arange(n_ids)
            case Trait.NEGATIVE:
                return np.outer(np.arange(1, n_ids + 1), [-1, 1]).ravel()[:n_ids]
            case Trait.LONG_IDS:
                # As text these sort otherwise, and one is part of another.
                return np.concatenate([[1, 12, 2, 11, 21, 9, 10], ids + 1_000])[:n_ids]
            case Trait.LARGE:
                return 2**60 + ids  # Floats cannot tell these apart.
            case Trait.LETTER_CASE:
                return np.array([f"{'aA'[i % 2]}{ids[i // 2]}" for i in range(n_ids)], dtype=object)
        return ids


class Times(Kind):
    """Ascending times, plainly all different: whole seconds, or with `dates` timestamps."""

    traits = frozenset({Trait.ZERO, Trait.TIES, Trait.LARGE})

    def __init__(self, length: str | int = "rows", *, gap: int = _HOUR, dates: bool = False):
        self.length, self.gap, self.dates = length, gap, dates

    def __call__(self, draw: Draw) -> Any:
        gaps = draw.rng.integers(1, 2 * self.gap + 1, draw.length(self.length))
        if draw.trait is Trait.TIES:
            gaps[1::2] = 0
        elif draw.trait is Trait.ZERO:
            gaps[:1] = 0
        start = {Trait.ZERO: 0, Trait.LARGE: 2**32}.get(draw.trait, _DAY)
        seconds = start + gaps.cumsum()
        return pd.to_datetime(seconds, unit="s") if self.dates else seconds


class Items(Kind):
    """A list of some of the ids `of`. It has repeats, or is empty, only if `may` says so."""

    def __init__(self, of: Ids, length: str | int, may: Collection[Trait] = ()):
        self.ids, self.length = of, length
        self.traits = of.traits | frozenset(may)

    def __call__(self, draw: Draw) -> list[Any]:
        pool = self.ids.pool(draw)
        items = draw.rng.permutation(pool)[: draw.length(self.length)].tolist()
        if draw.trait in self.ids.traits and items:
            awkward = pool[:2].tolist()
            rest = [item for item in items if item not in awkward]
            chosen = [*awkward, *rest][: len(items)]
            items = [chosen[i] for i in draw.rng.permutation(len(chosen))]
        if draw.trait is Trait.REPEATS and draw.trait in self.traits:
            return items[:1] + items + items[::2]
        return [] if draw.trait is Trait.EMPTY and draw.trait in self.traits else items


class Lists(Kind):
    """A list of `count` values of one kind. In the case of an empty part, only the first has it."""

    def __init__(self, kind: Kind, count: str | int):
        self.kind, self.count, self.traits = kind, count, kind.traits

    def __call__(self, draw: Draw) -> list[Any]:
        trait = Trait.PLAIN if draw.trait is Trait.EMPTY else draw.trait
        later = Draw(draw.rng, trait, draw.sizes, draw.arguments, draw.pools)
        return [self.kind(later if number else draw) for number in range(draw.length(self.count))]


class Table(Kind):
    """A frame with a kind for each column. Rows repeat, or are unsorted, only if `may` says so.

    Unsorted rows keep their old labels, as rows taken from a larger table do.
    """

    def __init__(self, may: Collection[Trait] = (), **columns: Kind):
        self.may, self.columns = frozenset(may), columns
        self.traits = self.may.union(*(kind.traits for kind in columns.values()))

    def __call__(self, draw: Draw) -> pd.DataFrame:
        table = pd.DataFrame({name: kind(draw) for name, kind in self.columns.items()})
        match draw.trait if draw.trait in self.may else Trait.PLAIN:
            case Trait.REPEATS:
                return pd.concat([table, table[::2]]).sort_index().reset_index(drop=True)
            case Trait.UNSORTED:
                return table.set_axis(3 * table.index + 7).sample(frac=1, random_state=draw.rng)
            case Trait.EMPTY:
                return table[:0]
        return table
