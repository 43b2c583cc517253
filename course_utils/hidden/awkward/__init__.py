"""Hidden cases from a description of an exercise's arguments.

`drawn` yields a few plain cases for the idea. Then, for each `Trait` that some argument can have,
it yields a case in which all such arguments have it.
"""

from course_utils.hidden.awkward.drawing import Draw, Kind, Size, Trait, drawn
from course_utils.hidden.awkward.numbers import (
    Computed,
    Counts,
    HowMany,
    Indices,
    Number,
    Point,
    Reals,
)
from course_utils.hidden.awkward.tables import Ids, Items, Lists, Table, Times

__all__ = [
    "Computed",
    "Counts",
    "Draw",
    "HowMany",
    "Ids",
    "Indices",
    "Items",
    "Kind",
    "Lists",
    "Number",
    "Point",
    "Reals",
    "Size",
    "Table",
    "Times",
    "Trait",
    "drawn",
]
