"""Both models as integer programmes, for SCIP, which is single-threaded and repeatable."""

from dataclasses import replace
from fractions import Fraction
from math import ceil, floor
from typing import Any, NamedTuple

import numpy as np
from ortools.linear_solver.pywraplp import LinearExpr, MPSolverParameters, Solver

from course_utils.splitting.budget import Budget
from course_utils.splitting.graph import TEST, TRAIN, Graph
from course_utils.splitting.rules import MINIMUMS, Rules

# Cuts, restarts and look-ahead cost more than they save here: plain branching closes the gap.
SCIP_SETTINGS = """
separating/maxrounds = 0
separating/maxroundsroot = 0
presolving/maxrestarts = 0
conflict/enable = FALSE
branching/pscost/priority = 100000
"""


class Outcome(NamedTuple):
    """The best split found, if any, and whether it is proven that there is no better one."""

    placed: np.ndarray | None
    proven: bool


def improve(graph: Graph, rules: Rules, known: int | None, budget: Budget) -> Outcome:
    """The cheapest split, among those that cost less than a `known` one."""
    solver, rows, cost = _build(graph, rules)
    if known is not None:
        solver.Add(cost <= known - 1)
    solver.Minimize(cost)
    return _solve(solver, rows, budget)


def find_any(graph: Graph, rules: Rules, budget: Budget) -> Outcome:
    """A split that meets the rules, at whatever cost."""
    solver, rows, _ = _build(graph, rules)
    placed, proven = _solve(solver, rows, budget)
    return Outcome(placed, proven and placed is None)


def conflict(graph: Graph, rules: Rules, budget: Budget) -> list[str]:
    """Of rules that no split meets, some that conflict: each is left out if the rest still do."""
    lenient: dict[str, Any] = {**dict.fromkeys(MINIMUMS, 0), "test_share": (0, 1)}
    names = []
    for name, value in lenient.items():
        if not np.array_equal(getattr(rules, name), value):
            without = replace(rules, **{name: value})
            if not budget.spent() and find_any(graph, without, budget).proven:
                rules = without
            else:
                names.append(name)
    return sorted(names, key=list(lenient).index)


def _build(graph: Graph, rules: Rules) -> tuple[Solver, list, LinearExpr]:
    """The solver, its counts of each edge's rows in each set, and the cost."""
    solver = Solver.CreateSolver("SCIP")
    weights = graph.weights.tolist()
    rows = [[solver.IntVar(0, weight, "") for weight in weights] for _ in (TRAIN, TEST)]
    in_test = [solver.BoolVar("") for _ in range(graph.n_nodes)]
    in_train = [1 - bit if rules.disjoint else solver.BoolVar("") for bit in in_test]
    members = in_train, in_test
    # Deciding the busiest nodes first tightens the bound soonest, and the rows then follow.
    for bits in [in_test] if rules.disjoint else members:
        for bit, degree in zip(bits, graph.degrees.tolist(), strict=True):
            bit.SetBranchingPriority(degree)
    for edge, weight in enumerate(weights):
        if not rules.disjoint:
            solver.Add(rows[TRAIN][edge] + rows[TEST][edge] == weight)
            if weight > 1:  # A pair on both sides would be tested after it was learned.
                solver.Add(rows[TEST][edge] == weight * solver.BoolVar(""))
        for side in (TRAIN, TEST):
            for node in (graph.users[edge], graph.items[edge]):
                solver.Add(rows[side][edge] <= weight * members[side][node])

    train, test = solver.Sum(rows[TRAIN]), solver.Sum(rows[TEST])
    low, high = _attainable(rules, graph.n_rows)
    solver.Add(low.denominator * test >= low.numerator * (train + test))
    solver.Add(high.denominator * test <= high.numerator * (train + test))
    solver.Add(train + test >= 1)
    for side in (TRAIN, TEST):
        solver.Add(solver.Sum(rows[side]) >= rules.min_rows)
        for group, need in enumerate(rules.needs(graph).tolist()):
            if need:
                nodes = np.flatnonzero(graph.groups == group).tolist()
                present = [solver.NumVar(0, 1, "") for _ in nodes]
                for node, bit in zip(nodes, present, strict=True):
                    solver.Add(bit <= members[side][node])
                    solver.Add(bit <= solver.Sum(rows[side][edge] for edge in graph.edges_of(node)))
                solver.Add(solver.Sum(present) >= need)

    shared = solver.Sum(in_train + in_test) - graph.n_nodes
    return solver, rows, graph.n_rows - train - test if rules.disjoint else shared


def _attainable(rules: Rules, n_rows: int) -> tuple[Fraction, Fraction]:
    """The same window in ratios of small numbers, which the solver's tolerance cannot blur."""
    low, high = rules.window
    totals = range(1, n_rows + 1)
    if low.denominator > n_rows:
        low = min(Fraction(ceil(low * total), total) for total in totals)
    if high.denominator > n_rows:
        high = max(Fraction(floor(high * total), total) for total in totals)
    return low, high


def _solve(solver: Solver, rows: list, budget: Budget) -> Outcome:
    if budget.spent():
        return Outcome(None, False)
    solver.SetTimeLimit(ceil(1000 * min(budget.remaining(), 1e9)))
    solver.SetSolverSpecificParametersAsString(SCIP_SETTINGS)
    no_gap = MPSolverParameters()
    no_gap.SetDoubleParam(no_gap.RELATIVE_MIP_GAP, 0)
    status = solver.Solve(no_gap)
    placed = None
    if status in (Solver.OPTIMAL, Solver.FEASIBLE):
        placed = np.array([[round(n.solution_value()) for n in side] for side in rows], np.int32)
    return Outcome(placed, status in (Solver.OPTIMAL, Solver.INFEASIBLE))
