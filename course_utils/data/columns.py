"""Find a log's columns of users, items and times by itself."""

import re
from itertools import islice
from pathlib import Path

from course_utils.data.layout import HEAD_LINES
from course_utils.data.names import USUAL_NAMES, best_named
from course_utils.data.tables import GIVE_POSITIONS, Table, explained, open_table

RATING = re.compile(r"\d([.,]\d+)?|10([.,]0+)?")
UNIX_TIME = re.compile(r"\d{9,10}(\d{3})?(\.0)?")
AMAZON_ITEM_AND_USER = re.compile(r"(B[0-9A-Z]{9}|\d{9}[\dX]) A[0-9A-Z]+")


def find_columns(
    path: str | Path, *, encoding: str = "utf-8", **named: str | int | None
) -> dict[str, str | int]:
    """The columns of a file that have the usual names, as arguments for `read_interactions`.

    A file without a header is recognised only if its fields are user, item, rating and Unix time.

    Args:
        path: A file that `read_interactions` can read.
        encoding: The encoding of a text file.
        **named: The columns that are settled, such as `user="Kunde"` or `weight=2`. One that is
            None is not settled.

    Returns:
        The settled columns, and `user`, `item` and, if there is one, `time`.

    Raises:
        FileNotFoundError: If there is no such file.
        ValueError: If two columns fit a role equally well, or none fits `user` or `item`.
    """
    settled = {role: column for role, column in named.items() if column is not None}
    table = open_table(path, list(settled.values()), encoding)
    open_roles = [role for role in USUAL_NAMES if role not in settled]
    with explained(table.path, encoding):
        find = _by_name if table.has_header else _by_position
        return find(table, open_roles) | settled


def _by_name(table: Table, roles: list[str]) -> dict[str, str | int]:
    found: dict[str, str | int] = {}
    for role in roles:
        names = best_named(role, table.unused_names())
        if len(names) > 1:
            raise ValueError(f"each of the columns {names} could be the {role}: name one of them")
        if names:
            found[role] = names[0]
        elif role != "time":
            raise ValueError(
                f"no column has a usual name for the {role}: name one of {table.header}"
            )
    return found


def _by_position(table: Table, roles: list[str]) -> dict[str, str | int]:
    head = islice(table.records(), HEAD_LINES)
    known = _known_positions([[field.strip() for field in fields] for _, fields in head])
    free = {role: position for role, position in known.items() if position not in table.positions}
    for role in roles:
        if role not in free and role != "time":
            raise ValueError(
                f"its first line, {table.header}, does not show which column is the {role}: "
                f"name the columns or, {GIVE_POSITIONS}"
            )
    return {role: free[role] for role in roles if role in free}


def _known_positions(rows: list[list[str]]) -> dict[str, int]:
    """The positions in MovieLens's and Amazon's ratings, if the rows have that form."""
    for row in rows:
        has_four_fields = len(row) >= 4 and not any(row[4:])
        if not (has_four_fields and RATING.fullmatch(row[2]) and UNIX_TIME.fullmatch(row[3])):
            return {}
    # Amazon's release of 2018 puts the item first.
    if all(AMAZON_ITEM_AND_USER.fullmatch(" ".join(row[:2])) for row in rows):
        return {"user": 1, "item": 0, "time": 3}
    return {"user": 0, "item": 1, "time": 3}
