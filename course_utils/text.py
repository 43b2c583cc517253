"""Keep what people wrote as text: in pages and in spreadsheets."""

import csv
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import jinja2

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__),
    autoescape=jinja2.select_autoescape(["html"]),
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_TEMPLATES.filters["points"] = "{:g}".format
# Some spreadsheets split cells at a semicolon. Moodle writes a lone dash for no date.
_CELL, _FORMULA = r"(^|[;\t\r\n])", r"(?=\s*[=+@]|\s*-.)"


def render(template: str, **values: Any) -> bytes:
    return _TEMPLATES.get_template(template).render(values).encode(errors="replace")


class Verbatim(str):
    """A cell that the LMS gave, and will read again."""


def write_table(path: Path, rows: Iterable[Iterable[object]], encoding: str = "utf-8") -> None:
    """Write a CSV file in which a spreadsheet will find no formula that a student wrote."""
    with path.open("w", encoding=encoding, newline="") as file:
        csv.writer(file).writerows(
            [as_text(cell) if type(cell) is str else cell for cell in row] for row in rows
        )


def as_text(cell: str) -> str:
    """The cell, with an apostrophe before anything that a spreadsheet would take for a formula."""
    return re.sub(_CELL + _FORMULA, r"\1'", cell)


def without_apostrophes(cell: str) -> str:
    """A cell as it was before `write_table` wrote it."""
    return re.sub(f"{_CELL}'{_FORMULA}", r"\1", cell)
