"""Tables of a planted shape, with drawn ids."""

from typing import Any

import numpy as np
import pandas as pd

from course_utils.hidden.awkward import Draw, Ids, Trait

#: The awkward ids that are integers, and those of any kind.
INTEGER_IDS = (Trait.ZERO, Trait.NEGATIVE, Trait.LONG_IDS, Trait.LARGE)
ANY_IDS = (*INTEGER_IDS, Trait.LETTER_CASE)


class Planted:
    """Ids for the symbols of a shape, and the tables that are written in those symbols.

    A shape such as "01-ab 2-C" is a list of groups. In each, every user before the dash has every
    item after it. A capital is an item of a second category.

    Plain ids differ between users and items. Awkward ones come from one pool: the first users get
    the most awkward, and the last items get the same ones.
    """

    def __init__(self, rng: np.random.Generator, shape: str, trait: Trait = Trait.PLAIN):
        self.rng, self.shape, self.trait = rng, shape, trait
        users, items = (list(dict.fromkeys(side)) for side in zip(*_pairs(shape), strict=True))
        draw = Draw(rng, trait, {"ids": len(users) + len(items)})
        pool = Ids("ids", text=True).pool(draw).tolist()
        for_items = pool if trait in ANY_IDS else pool[len(users) :]
        self.id_of = {
            "user": dict(zip(users, pool, strict=False)),
            "item": dict(zip(reversed(items), for_items, strict=False)),
        }

    def ids(self, column: str, symbols: str) -> list[Any]:
        return [self.id_of[column][symbol] for symbol in symbols]

    def table(self, part: str | None = None) -> pd.DataFrame:
        """The shuffled rows of the shape, or of a `part` of it."""
        categories = {Trait.ZERO: (0, 1), Trait.LETTER_CASE: ("tea", "Tea")}
        category = categories.get(self.trait, ("tea", "coffee"))
        rows = [
            (self.id_of["user"][user], self.id_of["item"][item], category[item.isupper()])
            for user, item in _pairs(part or self.shape)
        ]
        table = pd.DataFrame(rows, columns=["user", "item", "category"])
        # Chance must not decide what it costs to pin the first row to a set.
        first = table.index[-1:] if self.trait is Trait.PLAIN else table.index[:1]
        others = table.drop(first).sample(frac=1, random_state=self.rng)
        table = table.loc[first.append(others.index)]
        # Rows taken from a larger table keep their old labels.
        is_taken = self.trait is Trait.UNSORTED
        return table.set_axis(3 * table.index + 7) if is_taken else table.reset_index(drop=True)


def _pairs(shape: str) -> list[tuple[str, str]]:
    groups = (group.split("-") for group in shape.split())
    return [(user, item) for users, items in groups for user in users for item in items]
