"""The drivers of the two integer programmes."""

import dis
import inspect
import math
import time
from collections.abc import Callable
from typing import Any

import pandas as pd

from course_utils.exercises.splitting.watching import BEFORE_THE_PROOF, Watch, watching

#: Stands for a None that follows a fruitless solve, and so is no missing `return`.
NO_SOLUTION = "None, after the solver found no solution"
DEFAULT_SECONDS = 10
_LIMIT_POSITION = 5
_ROUNDING_SECONDS = 0.01


class NoTimeLimit(Exception):
    """The solver could have run for ever."""


class WrongTimeLimit(Exception):
    """The solver was given far less time than `time_limit`, or more."""


class SplitDiscarded(Exception):
    """The solver had a split when its time ran out, and the answer returned None."""


def run_disjoint(
    answer: Callable[..., Any],
    interactions: pd.DataFrame,
    test_share: tuple[float, float],
    min_items: int,
    min_rows_per_user: int,
) -> Any:
    with watching(watch := Watch(), answer):
        result = answer(interactions, test_share, min_items, min_rows_per_user)
    return _explained(result, watch)


def run_soft(
    answer: Callable[..., Any],
    interactions: pd.DataFrame,
    test_share: tuple[float, float],
    min_users: int,
    min_items: int,
    cliques: list[tuple[str, list[int]]] | None = None,
    time_limit: float | None = None,
    time_runs_out: str | None = None,
) -> Any:
    """With `time_runs_out`, the solver stops at that point, and its time limit is checked."""
    optional = [argument for argument in (cliques, time_limit) if argument is not None]
    with watching(watch := Watch(time_runs_out), answer):
        began = time.perf_counter()
        result = answer(interactions, test_share, min_users, min_items, *optional)
        elapsed = time.perf_counter() - began
    if time_runs_out and not watch.limits and _never_reads_the_limit(answer):
        raise NoTimeLimit("`time_limit` is never used")
    if time_runs_out == BEFORE_THE_PROOF and watch.limits:
        _check_limits(watch.limits, time_limit or DEFAULT_SECONDS, elapsed)
        if result is None and watch.has_found:
            raise SplitDiscarded("time ran out after the solver had a split, but None came back")
    return _explained(result, watch)


def _check_limits(limits: list[float], allowed: float, elapsed: float) -> None:
    """An answer may take its own running time off the limit, so the clock can only excuse it."""
    left = allowed - elapsed
    if left < _ROUNDING_SECONDS:
        return
    if math.inf in limits:
        raise NoTimeLimit("the solver was started with no time limit")
    if max(limits) > allowed + _ROUNDING_SECONDS or sum(limits) < left / 2:
        raise WrongTimeLimit(f"the solver was given {max(limits):g} seconds, not {allowed:g}")


def _never_reads_the_limit(answer: Callable[..., Any]) -> bool:
    """All that can be told of a search that the watch does not know."""
    code = getattr(inspect.unwrap(answer), "__code__", None)
    if code is None or code.co_argcount <= _LIMIT_POSITION:
        return False
    name = code.co_varnames[_LIMIT_POSITION]
    # Python fuses two steps on local variables into one, with both names.
    return name not in code.co_cellvars and not any(
        name in (step.argval if isinstance(step.argval, tuple) else [step.argval])
        for step in dis.get_instructions(code)
        if "LOAD_FAST" in step.opname
    )


def _explained(result: Any, watch: Watch) -> Any:
    return NO_SOLUTION if result is None and watch.limits and not watch.has_found else result
