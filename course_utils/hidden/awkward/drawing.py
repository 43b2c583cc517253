"""The awkward traits that inputs can have, and the drawing of a case for each."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from enum import Enum
from typing import Any, NamedTuple

import numpy as np

from course_utils.checking import EDGES, IDEA, Case
from course_utils.hidden import REFERENCE


class Trait(Enum):
    """The value is what feedback calls the case."""

    PLAIN = "ordinary inputs"
    ZERO = "an id, a time or a value of 0"
    NEGATIVE = "negative values"
    TIES = "ties"
    NEAR_TIES = "values that are nearly equal"
    REPEATS = "repeats"
    EMPTY = "an empty part"
    SMALLEST = "the smallest input allowed"
    WIDE = "other proportions: wide, not tall"
    TOO_MANY = "more asked for than there is"
    LONG_IDS = "ids of several lengths"
    LETTER_CASE = "ids that differ only in letter case"
    LARGE = "large values"
    TINY = "very small values"
    FRACTIONS = "values that are not whole"
    LOWEST = "a setting at its lowest"
    HIGHEST = "a setting at its highest"
    UNSORTED = "rows in no order"
    DEFAULTS = "arguments left at their defaults"


class Size(NamedTuple):
    """A length that several arguments share. `wide` is its value in the case of that trait."""

    usual: int
    least: int = 1
    wide: int | None = None


@dataclass
class Draw:
    """One case in the making: its trait, its sizes and the arguments drawn so far."""

    rng: np.random.Generator
    trait: Trait
    sizes: dict[str, int]
    arguments: dict[str, Any] = field(default_factory=dict)
    #: The ids that arguments share, by name.
    pools: dict[str, np.ndarray] = field(default_factory=dict)

    def __getitem__(self, name: str) -> Any:
        return self.arguments[name] if name in self.arguments else self.sizes[name]

    def length(self, size: str | int) -> int:
        """A number, a size's name, or a product of names such as "m * s"."""
        if isinstance(size, int):
            return size
        return int(np.prod([self.sizes[name.strip()] for name in size.split("*")]))

    def shape(self, sizes: Collection[str | int]) -> tuple[int, ...]:
        return tuple(map(self.length, sizes))


class Kind:
    """What an argument is. It draws plain values, unless the draw has one of its `traits`."""

    traits: frozenset[Trait] = frozenset()

    def __call__(self, draw: Draw) -> Any:
        raise NotImplementedError


def drawn(
    rng: np.random.Generator,
    sizes: Mapping[str, Size],
    arguments: Mapping[str, Kind],
    *,
    without: Collection[Trait] = (),
    n_defaults: int = 0,
    n_plain: int = 3,
) -> Iterator[Case]:
    """Cases that expect the reference's result, with `arguments` in the signature's order.

    `without` are the traits that the docstring does not admit. The last `n_defaults` arguments
    have defaults.
    """
    traits = {Trait.SMALLEST}.union(*(kind.traits for kind in arguments.values()))
    traits |= {Trait.WIDE for size in sizes.values() if size.wide}
    traits |= {Trait.DEFAULTS} if n_defaults else set()
    for trait in [*[Trait.PLAIN] * n_plain, *(t for t in Trait if t in traits - set(without))]:
        draw = Draw(rng, trait, {name: _length(size, trait, rng) for name, size in sizes.items()})
        for name, kind in arguments.items():
            draw.arguments[name] = kind(draw)
        n_given = len(arguments) - n_defaults * (trait is Trait.DEFAULTS)
        inputs = dict(list(draw.arguments.items())[:n_given])
        criterion = IDEA if trait is Trait.PLAIN else EDGES
        yield Case(trait.value, criterion=criterion, expected=REFERENCE, **inputs)


def _length(size: Size, trait: Trait, rng: np.random.Generator) -> int:
    if trait is Trait.SMALLEST:
        return size.least
    usual = size.wide if trait is Trait.WIDE and size.wide else size.usual
    return usual + int(rng.integers(1 + usual // 4))
