"""A watch on an answer's solvers: what time they are given, and what they report.

The watch notes each time limit and lifts it, and itself says when time has run out. So the speed
of the machine decides nothing. It knows OR-Tools' `pywraplp` and CP-SAT, and SciPy's `milp`.
"""

import math
import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from typing import Any

BEFORE_THE_PROOF, BEFORE_ANY_SPLIT = "before the proof", "before any split is found"

# An answer that tries again until its own clock runs out must not be kept waiting.
_MOST_STOPS = 3
_LIMIT_AS_TEXT = re.compile(r"(?:limits/time\s*=|max_time_in_seconds\s*:)\s*([\d.e+]+)[,;]?")


@dataclass
class Watch:
    """The solves of one call of an answer, and when, if ever, time is to run out in them."""

    time_runs_out: str | None = None
    #: The seconds that each solve was given; infinity for no limit.
    limits: list[float] = field(default_factory=list)
    has_found: bool = False

    def begin(self, seconds: float) -> str | None:
        """Note a solve, and say when its time runs out."""
        self.limits.append(seconds)
        return self.time_runs_out if len(self.limits) <= _MOST_STOPS else None


@contextmanager
def watching(watch: Watch, answer: Callable[..., Any]) -> Iterator[None]:
    with ExitStack() as stack:
        for owner, name, stand_in in [*_pywraplp(watch), *_cp_sat(watch), *_milp(watch, answer)]:
            if isinstance(owner, dict):
                stack.callback(owner.__setitem__, name, owner[name])
                owner[name] = stand_in
            else:
                stack.callback(setattr, owner, name, getattr(owner, name))
                setattr(owner, name, stand_in)
        yield


#: A class, module or namespace, a name in it, and what stands in for that.
Replacements = Iterator[tuple[Any, str, Callable[..., Any]]]


def _pywraplp(watch: Watch) -> Replacements:
    from ortools.linear_solver.pywraplp import Solver

    real_limit, real_solve = Solver.SetTimeLimit, Solver.Solve
    real_parameters = Solver.SetSolverSpecificParametersAsString

    def set_limit(solver: Any, time_limit_milliseconds: int) -> None:
        real_limit(solver, time_limit_milliseconds)  # It refuses a float, as it does unwatched.
        real_limit(solver, 0)  # To OR-Tools, 0 is no limit.
        solver.watched_seconds = time_limit_milliseconds / 1000 or math.inf

    def set_parameters(solver: Any, parameters: str) -> bool:
        if limit := _LIMIT_AS_TEXT.search(parameters):
            solver.watched_seconds = float(limit[1])
        return real_parameters(solver, _LIMIT_AS_TEXT.sub("", parameters))

    def solve(solver: Any, *arguments: Any) -> int:
        stop = watch.begin(getattr(solver, "watched_seconds", math.inf))
        if stop == BEFORE_ANY_SPLIT:
            return Solver.NOT_SOLVED
        status = real_solve(solver, *arguments)
        watch.has_found |= status in (Solver.OPTIMAL, Solver.FEASIBLE)
        # Without an objective there is nothing to prove.
        has_objective = any(map(solver.Objective().GetCoefficient, solver.variables()))
        return Solver.FEASIBLE if stop and has_objective and status == Solver.OPTIMAL else status

    yield Solver, "SetTimeLimit", set_limit
    yield Solver, "set_time_limit", set_limit
    yield Solver, "SetSolverSpecificParametersAsString", set_parameters
    yield Solver, "Solve", solve


def _cp_sat(watch: Watch) -> Replacements:
    from ortools.sat.python import cp_model

    real_solve = cp_model.CpSolver.solve

    def solve(solver: Any, model: Any, *arguments: Any, **keywords: Any) -> Any:
        settings = solver.parameters
        limits = settings.max_time_in_seconds, settings.max_deterministic_time
        stop = watch.begin(min(limits))
        lifted = 0 if stop == BEFORE_ANY_SPLIT else math.inf
        settings.max_time_in_seconds = settings.max_deterministic_time = lifted
        status = real_solve(solver, model, *arguments, **keywords)
        settings.max_time_in_seconds, settings.max_deterministic_time = limits
        if stop == BEFORE_ANY_SPLIT:
            return cp_model.UNKNOWN
        watch.has_found |= status in (cp_model.OPTIMAL, cp_model.FEASIBLE)
        is_unproven = stop and model.has_objective() and status == cp_model.OPTIMAL
        return cp_model.FEASIBLE if is_unproven else status

    yield cp_model.CpSolver, "solve", solve


def _milp(watch: Watch, answer: Callable[..., Any]) -> Replacements:
    from scipy import optimize

    real_milp = optimize.milp

    def milp(c: Any, *, options: dict[str, Any] | None = None, **keywords: Any) -> Any:
        others = dict(options or {})
        seconds = others.pop("time_limit", None)
        stop = watch.begin(math.inf if seconds is None else seconds)
        result = real_milp(c, options=others, **keywords)
        if stop == BEFORE_ANY_SPLIT:
            result.update(x=None, fun=None)
        if stop == BEFORE_ANY_SPLIT or (stop and any(c) and result.success):
            result.update(status=1, success=False, message="Time limit reached.")
        watch.has_found |= result.x is not None
        return result

    # The answer may have imported the function itself, under any name.
    for namespace in (vars(optimize), getattr(answer, "__globals__", {})):
        for name, value in namespace.items():
            if value is real_milp:
                yield namespace, name, milp
