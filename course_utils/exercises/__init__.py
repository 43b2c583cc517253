"""The exercises' records. Each module here is one chapter, and defines `CHAPTER`."""

import difflib
import functools
import importlib
import pkgutil

from course_utils.checking import Chapter, Exercise


def chapter_names() -> list[str]:
    """The chapters' names, in no particular order, without importing any."""
    return [module.name for module in pkgutil.iter_modules(__path__)]


def get_chapter(name: str) -> Chapter:
    """The chapter called `name`; `ValueError` if there is none."""
    if name not in chapter_names():
        raise ValueError(f"There is no chapter {name!r}. Choose from {', '.join(chapter_names())}.")
    return importlib.import_module(f"{__name__}.{name}").CHAPTER


@functools.cache
def chapters() -> tuple[Chapter, ...]:
    """Every chapter, in the order of the book."""
    return tuple(sorted(map(get_chapter, chapter_names()), key=lambda chapter: chapter.number))


@functools.cache
def all_exercises() -> dict[str, Exercise]:
    """Every exercise of the course by name, in the order of the book."""
    return {exercise.name: exercise for chapter in chapters() for exercise in chapter.exercises}


def data_packages() -> list[str]:
    """The import names of the packages that hold any chapter's data."""
    return sorted({name.replace("-", "_") for chapter in chapters() for name in chapter.data})


def get_exercise(name: str) -> Exercise:
    """The exercise called `name`; `ValueError` if there is none."""
    if name not in all_exercises():
        near = difflib.get_close_matches(name, all_exercises(), n=1)
        advice = f"Did you mean {near[0]}?" if near else "Keep the name that the stub has."
        raise ValueError(f"There is no exercise called {name!r}. {advice}")
    return all_exercises()[name]


def chapter_of(exercise: Exercise) -> Chapter:
    """The chapter that sets `exercise`."""
    return next(chapter for chapter in chapters() if exercise in chapter.exercises)
