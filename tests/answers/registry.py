"""Answers that prove an exercise's checks. Each chapter's module registers its own."""

import importlib
from collections import defaultdict

from course_utils.exercises import chapter_of

RIGHT = defaultdict(list)
WRONG = defaultdict(list)
READY_MADE = defaultdict(list)
EARNS = defaultdict(list)
LIBRARY_CALLS = set()


def _register(table, name, *details):
    def decorate(answer):
        table[name].append((answer, *details) if details else answer)
        return answer

    return decorate


def right(name):
    """A right answer, written differently from the reference."""
    return _register(RIGHT, name)


def wrong(name, mistake=None):
    """A wrong answer that shows the known `mistake`, or with None one that shows none."""
    return _register(WRONG, name, mistake)


def earns(name, share):
    """An imperfect answer, and the share of the points that it earns under every seed."""
    return _register(EARNS, name, share)


def ready_made(name):
    """An answer that calls something off limits."""
    return _register(READY_MADE, name)


def library_calls(*names):
    """Exercises that call a library or learn a model, and so need only one known mistake."""
    LIBRARY_CALLS.update(names)


def load(exercise):
    importlib.import_module(f"tests.answers.{chapter_of(exercise).name}")
