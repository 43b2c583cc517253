"""Find an answer that is in a file but cannot run: in a text cell, or under a nearly right name."""

import difflib
import functools
import re
from collections.abc import Sequence

from course_utils.exercises import all_exercises
from course_utils.grading.reading.cells import Cell

# A definition, though it be commented out, and the lines that are indented further.
_DEFINITION = re.compile(
    r"^(?P<margin>[#> \t]*+|r?\"\"\")(?P<word>def +)?(?P<name>\w+) *(?(word)\(|= *lambda\b).*"
    r"(?:\n(?:(?P=margin)[ \t].*|[ \t]{2}.*|[#> \t]*$))*",
    re.MULTILINE,
)
_DOCSTRING = re.compile(r'"""(?:.|\n)*?"""')
_MIN_SIMILARITY = 0.85


def misplaced_answers(cells: Sequence[Cell]) -> dict[str, str]:
    """For each exercise with such an answer: where it is, and why it does not count."""
    found = {}
    for cell in cells:
        for definition in (
            _DEFINITION.finditer(cell.source)
            if "def " in cell.source or "lambda" in cell.source
            else ()
        ):
            name, margin = definition["name"], definition["margin"]
            body = _DOCSTRING.sub("", definition[0].removeprefix(margin))
            exercise = _meant(name)
            if not exercise or not re.search(r"^[^\n]*\b(return|yield|lambda)\b", body, re.M):
                continue
            if not cell.is_code:
                why = "in a text cell, which is not run"
            elif name != exercise:
                why = f"under the name {name}"
            elif "#" in margin:
                why = "commented out"
            else:
                why = "inside a string, another definition or a cell that is not run as Python"
            line = cell.source.count("\n", 0, definition.start()) + 1
            found[exercise] = f"in {cell.label}, line {line}, {why}"
    return found


@functools.lru_cache(maxsize=1024)
def _meant(name: str) -> str | None:
    """The exercise that a function's name is nearly, or wholly, the name of."""
    exercises = {_letters(exercise): exercise for exercise in all_exercises()}
    near = difflib.get_close_matches(_letters(name), exercises, 1, _MIN_SIMILARITY)
    within = [
        e for e in all_exercises() if re.fullmatch(rf"(my_?)?{e}_?(v?\d+|new|final|fixed)?", name)
    ]
    return exercises[near[0]] if near else next(iter(within), None)


def _letters(name: str) -> str:
    return name.replace("_", "").casefold()
