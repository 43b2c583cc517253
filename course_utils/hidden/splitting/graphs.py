"""Tables to project."""

import itertools
import string
from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd

from course_utils.checking import EDGES, IDEA, Case
from course_utils.hidden import REFERENCE
from course_utils.hidden.awkward import Trait
from course_utils.hidden.splitting.tables import INTEGER_IDS, Planted

#: A triangle that no one item explains, a pair, and cliques of 4 and 3 that overlap.
MIXED = "01-a 12-b 02-c 23-d 3456-e 567-f 56-g"


def _shape(audiences: Iterable[Iterable[str]]) -> str:
    """An item of its own for each group of users."""
    items = map(chr, itertools.count(0x100))  # There are too few plain letters.
    return " ".join(f"{''.join(users)}-{next(items)}" for users in audiences)


def _many_cliques() -> str:
    """Four triples, with each user joined to all the other triples: 81 cliques on 54 edges."""
    users = string.hexdigits[:12]
    pairs = itertools.combinations(range(12), 2)
    edges = [users[a] + users[b] for a, b in pairs if a // 3 != b // 3]
    return _shape(edges)


def _cases(about: str, rows: pd.DataFrame, criterion: str) -> Iterator[Case]:
    """The projection onto the users, and the same graph with users and items exchanged."""
    rows = rows[["user", "item"]]
    exchanged = rows.assign(user=rows["item"], item=rows["user"])
    for column, table in [("user", rows), ("item", exchanged)]:
        yield Case(
            about, interactions=table, column=column, expected=REFERENCE, criterion=criterion
        )


def cooccurrence_cliques(rng: np.random.Generator) -> Iterator[Case]:
    def cases(about: str, shape: str, criterion: str, trait: Trait = Trait.PLAIN) -> Iterator[Case]:
        return _cases(about, Planted(rng, shape, trait).table(), criterion)

    audiences = [rng.choice(list(string.digits), 2 + n % 3, replace=False) for n in range(8)]
    yield from cases("cliques of several sizes", MIXED, IDEA)
    yield from cases("many cliques that overlap", _many_cliques(), IDEA)
    yield from cases("a random table", _shape(audiences), IDEA)

    for about, shape in [
        ("an id with no edge", f"{MIXED} 8-hi"),
        ("repeated rows", f"{MIXED} 01-a 3-e 88-h"),
        ("no edge at all", "0-a 1-bc 2-d"),
        ("a single row", "0-a"),
        ("one large clique", "0123456789-a"),
        ("separate groups", "012-a 34-b 567-cd"),
    ]:
        yield from cases(about, shape, EDGES)
    for trait in (*INTEGER_IDS, Trait.UNSORTED):
        yield from cases(trait.value, MIXED, EDGES, trait)
    yield from cases("an id of 0 with no edge", "0-a 12-b", EDGES, Trait.ZERO)

    # 256 is 0 in a byte. And these two ids collide in a set, which so keeps their order of entry.
    users = np.tile([1024, 2048, 2048, 1024], 128)
    rows = pd.DataFrame({"user": users, "item": np.arange(512) // 2})
    yield from _cases("two ids with very much in common", rows, EDGES)
