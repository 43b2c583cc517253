"""Find the header of a text table, its separator, and the columns that were asked for."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from course_utils.data.names import USUAL_NAMES, best_named

HEAD_LINES = 100
CSV_SEPARATORS = (",", ";", "\t", "|")
#: What stands for `::` or a run of spaces, since CSV readers take a single character.
STAND_IN = "\x1f"
NUMBER_OR_DATE = re.compile(r"[-+]?\d([\d\s.,:/TZ+-]|[eE][-+])*")


class Layout(NamedTuple):
    """A row that may be the header. `lines_above` counts the lines up to its end."""

    separator: str
    lines_above: int
    fields: list[str]


def locate(wanted: Sequence[str | int], header: Sequence[str]) -> list[int]:
    """Where each name or position stands in `header`. Letter case only tells two names apart."""
    names = [name.strip() for name in header]
    positions = []
    for column in wanted:
        if isinstance(column, str):
            found = [i for i, name in enumerate(names) if name == column.strip()] or [
                i for i, name in enumerate(names) if name.casefold() == column.strip().casefold()
            ]
        else:
            found = [column] if 0 <= column < len(names) else []
        if len(found) != 1:
            count = "more than one" if found else "no"
            raise ValueError(f"it has {count} column {column!r}; its columns are {names}")
        positions += found
    return positions


def as_csv(lines: Iterable[str], separator: str) -> tuple[Iterable[str], str]:
    """The lines with one character between their fields, and that character."""
    if separator == "::":
        return (line.replace("::", STAND_IN) for line in lines), STAND_IN
    if separator == " ":
        field = re.compile(r'(?:"[^"]*")+|\S+')
        return (STAND_IN.join(field.findall(line)) + "\n" for line in lines), STAND_IN
    return lines, separator


def split_rows(head: list[str], separator: str) -> list[Layout]:
    """The row that starts on each line, unless it is blank."""
    lines, delimiter = as_csv(head, separator)
    lines, rows = list(lines), []
    # Each line gets a fresh start, so that a quotation mark in a title hides nothing.
    for start in range(len(lines)):
        reader = csv.reader(lines[start:], delimiter=delimiter, skipinitialspace=True)
        if any(fields := [field.strip() for field in next(reader)]):
            rows.append(Layout(separator, start + reader.line_num, fields))
    return rows


def likely_separator(head: list[str]) -> str:
    """The separator that gives the most lines the same number of fields."""

    def fit(separator: str) -> tuple[float, int]:
        widths = Counter(len(row.fields) for row in split_rows(head, separator))
        n_rows, width = max(((n, w) for w, n in widths.items() if w > 1), default=(0, 0))
        return n_rows / 2 if separator == " " else n_rows, width  # Any text has spaces.

    return max(["\t", "::", ";", ",", "|", " "], key=fit)


def named_layout(
    head: list[str], wanted: Sequence[str], separators: Sequence[str] = CSV_SEPARATORS
) -> Layout:
    """The first row in `head` with every wanted name. An error describes the nearest miss."""

    def fit(row: Layout) -> tuple[int, bool, int, int]:
        fields = {field.casefold() for field in row.fields}
        n_found = sum(name.strip().casefold() in fields for name in wanted)
        return n_found, row.separator != " ", -row.lines_above, len(row.fields)

    header = max((row for one in separators for row in split_rows(head, one)), key=fit)
    locate(wanted, header.fields)
    return header


def n_usual_names(fields: list[str]) -> int:
    return sum(bool(best_named(role, fields)) for role in USUAL_NAMES)


def evident_header(rows: list[Layout]) -> Layout | None:
    """The row that has usual names, or else has words where the rows below it have numbers."""
    named = [index for index, row in enumerate(rows) if n_usual_names(row.fields) > 1]
    # Only titles, which have few cells, can stand above a header.
    fullest = max(rows, key=lambda row: sum(map(bool, row.fields)))
    upwards = range(rows.index(fullest), -1, -1)
    as_wide = [index for index in upwards if len(rows[index].fields) == len(fullest.fields)]
    return next((rows[i] for i in named + as_wide if _heads(rows[i], rows[i + 1 :])), None)


def _heads(row: Layout, rows_below: list[Layout]) -> bool:
    """Whether more of a row's cells look like names than like values."""
    n_names, n_values = n_usual_names(row.fields), 0
    for top, *cells in zip(row.fields, *(below.fields for below in rows_below), strict=False):
        if top and any(cells) and all(_numeric(top) < _numeric(cell) for cell in cells if cell):
            n_names += 1
        elif _numeric(top):
            n_values += 1
    return n_names > n_values


def _numeric(cell: str) -> int:
    """2 for a number or a date, 1 for other text with a digit, and 0 for the rest."""
    return 2 if NUMBER_OR_DATE.fullmatch(cell) else int(any(map(str.isdigit, cell)))
