"""The one file in which an instructor changes points, limits and grades."""

import difflib
import math
import tomllib
import unicodedata
from collections.abc import Collection
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from course_utils.checking import Exercise
from course_utils.exercises import (
    all_exercises,
    chapter_names,
    chapter_of,
    get_chapter,
    get_exercise,
)
from course_utils.grading.running.protocol import Allowance

SETTINGS_FILE = "settings.toml"


@dataclass(frozen=True)
class Limits:
    cpu_seconds: float = 10
    memory_mb: float = 2048
    slow_cpu_seconds: float = 120
    slow_memory_mb: float = 4096
    output_mb: float = 50
    file_mb: float = 250
    zip_mb: float = 1024

    def allowance(self, exercise: Exercise) -> Allowance:
        if exercise.slow:
            return Allowance(self.slow_cpu_seconds, self.slow_memory_mb, self.output_mb)
        return Allowance(self.cpu_seconds, self.memory_mb, self.output_mb)


#: What is set by hand for one student in one chapter: exercises' scores, and `_OVERRIDABLE`.
Override = dict[str, Any]
_OVERRIDABLE = {
    "total": float,
    "bonus": float,
    "late": bool,
    "comment": str,
    "work": str,
    "overwrite": bool,
}
_FOR_A_CHAPTER = ("assignment", "late_penalty")


@dataclass(frozen=True)
class Settings:
    drop: Collection[str] = ()
    late_penalty: float = 0
    assignment: str = ""
    #: By chapter: its own `assignment` and `late_penalty`.
    chapters: dict[str, dict[str, Any]] = field(default_factory=dict)
    points: dict[str, float] = field(default_factory=dict)
    limits: Limits = field(default_factory=Limits)
    #: By student, then by chapter. Under None is what was written without a chapter.
    overrides: dict[str, dict[str | None, Override]] = field(default_factory=dict)

    def worth(self, chapter: str) -> dict[Exercise, float]:
        """The points of each exercise that is not dropped."""
        exercises = (e for e in get_chapter(chapter).exercises if e.name not in self.drop)
        return {exercise: self.points.get(exercise.name, exercise.points) for exercise in exercises}

    def max_score(self, chapter: str) -> float:
        return rounded(sum(points for e, points in self.worth(chapter).items() if not e.optional))

    def penalty(self, chapter: str) -> float:
        return self.chapters.get(chapter, {}).get("late_penalty", self.late_penalty)


TEMPLATE = """\
# Remove a line's "#" to use it, and run the command again. No run changes this file.

# drop = ["choose_nprobe"]          # exercises that count for nobody
# late_penalty = 0.1                # the share of its score that a late submission loses

# [chapters.ann]
# assignment = "Homework 1"         # the Canvas column to fill
# late_penalty = 0.2                # in place of the one above

[points]
# find_top_k_nn = 4

[limits]
{limits}

# [overrides."doejane_1042".ann]    # the student, as gradebook.csv has it, and the chapter
# search_ivf = 2.5                  # the score of an exercise
# total = 12                        # or of the whole chapter
# bonus = 1                         # added to the total, even beyond full marks
# late = false
# comment = "Shown on the feedback page."
""".format(limits="\n".join(f"# {limit.name} = {limit.default}" for limit in fields(Limits)))


def rounded(points: float) -> float:
    return int(points) if points == int(points) else round(points, 2)


def read_settings(path: Path) -> Settings:
    """Read a settings file. A name or value that makes no sense is a `ValueError`."""
    try:
        return _settings(tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except ValueError as error:
        cause = "save it as UTF-8" if isinstance(error, UnicodeError) else error
        raise ValueError(f"Cannot read {path}: {cause}") from None


def _settings(table: dict[str, Any]) -> Settings:
    _known(table, [part.name for part in fields(Settings)], "a setting")
    drop = _of_type(table.get("drop", []), list, "drop")
    _known(drop, all_exercises(), "an exercise")
    chapters, points, limits, overrides = (
        _of_type(table.get(name, {}), dict, name)
        for name in ("chapters", "points", "limits", "overrides")
    )
    _known(chapters, chapter_names(), "a chapter")
    _known(points, all_exercises(), "an exercise")
    _known(limits, [limit.name for limit in fields(Limits)], "a limit")
    for name, own in chapters.items():
        _known(_of_type(own, dict, f"chapters.{name}"), _FOR_A_CHAPTER, "a chapter's setting")
    for own in (table, *chapters.values()):
        _number(own.get("late_penalty", 0), "late_penalty", high=1)
        _of_type(own.get("assignment", ""), str, "assignment")
    settings = Settings(
        drop=tuple(drop),
        **{name: table[name] for name in _FOR_A_CHAPTER if name in table},
        chapters=chapters,
        points={name: _number(value, name) for name, value in points.items()},
        limits=Limits(**{name: _number(value, name, low=0.1) for name, value in limits.items()}),
    )
    for student, changes in overrides.items():
        try:
            by_chapter = _by_chapter(_of_type(changes, dict, "it"))
            for chapter, override in by_chapter.items():
                _check_override(override, chapter, settings)
        except ValueError as error:
            raise ValueError(f"in the override for {student!r}, {error}") from None
        settings.overrides[unicodedata.normalize("NFC", student)] = by_chapter
    return settings


def _by_chapter(changes: dict[str, Any]) -> dict[str | None, Override]:
    """A student's table, in which an exercise tells its chapter and `CHAPTER = 12` is a total."""
    _known(changes, [*all_exercises(), *chapter_names(), *_OVERRIDABLE], "an exercise or a chapter")
    found: dict[str | None, Override] = {}
    chapter: str | None
    for name, value in changes.items():
        if name in chapter_names():
            chapter, part = name, value if isinstance(value, dict) else {"total": value}
        else:
            chapter = chapter_of(get_exercise(name)).name if name in all_exercises() else None
            part = {name: value}
        if twice := part.keys() & found.setdefault(chapter, {}).keys():
            raise ValueError(f"{twice.pop()} is set twice")
        found[chapter] |= part
    return found


def _check_override(override: Override, chapter: str | None, settings: Settings) -> None:
    exercises = get_chapter(chapter).exercises if chapter else ()
    maxima = {e.name: settings.points.get(e.name, e.points) for e in exercises}
    _known(override, [*maxima, *_OVERRIDABLE], f"an exercise of {chapter}")
    for name, value in override.items():
        if (kind := _OVERRIDABLE.get(name, float)) is not float:
            _of_type(value, kind, name)
        elif chapter is None:
            raise ValueError(f'{name} needs a chapter, as in [overrides."STUDENT".CHAPTER]')
        elif _number(value, name) > (maximum := maxima.get(name, settings.max_score(chapter))):
            what = name if name in maxima else f"the {name} of {chapter}"
            advice = "" if name == "bonus" else " For more than full marks, give a `bonus`."
            raise ValueError(f"{what} must be from 0 to {maximum:g}, not {value:g}.{advice}")


def _known(names: Collection[Any], known: Collection[str], what: str) -> None:
    for name in map(str, names):
        if name not in known:
            near = difflib.get_close_matches(name, known, n=1)
            raise ValueError(f"{name!r} is not {what}." + "".join(f" Is it {n}?" for n in near))


def _of_type(value: Any, kind: type, name: str) -> Any:
    forms = {list: "a list in [ ]", dict: "a table", str: "text in quotes", bool: "true or false"}
    if not isinstance(value, kind):
        raise ValueError(f"{name} must be {forms[kind]}, not {value!r}")
    return value


def _number(value: Any, name: str, low: float = 0, high: float = 1e6) -> float:
    if type(value) not in (int, float) or not math.isfinite(value) or not low <= value <= high:
        raise ValueError(f"{name} must be a number from {low:g} to {high:,.0f}, not {value!r}")
    return value
