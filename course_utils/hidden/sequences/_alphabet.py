"""Sequences written in letters, so that a case has a planned shape and ids drawn from the seed."""

from collections.abc import Iterator
from string import ascii_lowercase
from typing import Any

import numpy as np

from course_utils.hidden.awkward import Draw, Ids, Trait


def distinct_ids(rng: np.random.Generator, n_ids: int, trait: Trait = Trait.PLAIN) -> list[Any]:
    """The awkward ones come first."""
    if trait is Trait.LARGE:
        return [2**60 + number for number in range(n_ids)]  # As floats they are all the same.
    return Ids("ids", text=True).pool(Draw(rng, trait, {"ids": n_ids})).tolist()


class Alphabet:
    """An id for each letter. Plain ids ascend with the letters; awkward ones start at "a"."""

    def __init__(self, rng: np.random.Generator, trait: Trait = Trait.PLAIN):
        ids = distinct_ids(rng, len(ascii_lowercase), trait)
        ids = sorted(ids) if trait is Trait.PLAIN else ids
        self.ids = dict(zip(ascii_lowercase, ids, strict=True))

    def items(self, word: str) -> list[Any]:
        return [self.ids[letter] for letter in word]

    def sequences(self, words: str) -> list[list[Any]]:
        """A list for each word. A dash is an empty one."""
        return [self.items(word.strip("-")) for word in words.split()]


def awkward_alphabets(rng: np.random.Generator) -> Iterator[tuple[str, Alphabet]]:
    """An alphabet for each way in which ids can be awkward, and what feedback calls it."""
    for trait in (Trait.ZERO, Trait.NEGATIVE, Trait.LONG_IDS, Trait.LETTER_CASE, Trait.LARGE):
        yield trait.value, Alphabet(rng, trait)
