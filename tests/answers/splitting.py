import time
from collections import Counter
from fractions import Fraction
from itertools import combinations

import igraph
import numpy as np
import pandas as pd
from ortools.linear_solver.python import model_builder
from ortools.linear_solver.pywraplp import Solver
from ortools.sat.python import cp_model
from scipy.optimize import Bounds, LinearConstraint, milp

from course_utils.splitting import Split, disjoint_split, soft_split
from tests.answers.registry import earns, ready_made, right, wrong


def variant(answer, slip):
    def attempt(*inputs):
        return answer(slip, *inputs)

    attempt.__name__ = f"{answer.__name__}_{slip}"
    return attempt


def with_slips(name, answer, known, shares):
    """Register `answer` as right, as wrong with each `known` slip, and with what others earn."""
    right(name)(variant(answer, None))
    for slip in known:
        wrong(name, slip)(variant(answer, slip))
    for slip, share in shares.items():
        earns(name, share)(variant(answer, slip))


RULES = ["shared_users", "shared_items", "test_share", "min_users", "min_items"]


def audit(slip, train, test, window, min_users, min_items):
    if slip == "deduplicates":
        train, test = train.drop_duplicates(), test.drop_duplicates()
    broken = []
    for column in ("user", "item"):
        ids = [part[column] for part in (train, test)]
        if slip == "ignores_case":
            ids = [some.astype(str).str.lower() for some in ids]
        shared = ids[0][ids[0].isin(ids[1])].tolist()
        if any(shared) if slip == "falsy_id" else shared:
            broken.append(f"shared_{column}s")
    share = Fraction(len(train if slip == "swapped" else test), len(train) + len(test))
    if slip == "ratio":
        share = Fraction(len(test), max(len(train), 1))
    if slip == "rounds":
        share = round(share, 3)
    low, high = (Fraction(str(end)) for end in window)
    if slip == "ceiling":
        high = 1 - high
    if share < low or share > high or (slip == "strict" and share in (low, high)):
        broken.append("test_share")
    for part in [test] if slip == "test_only" else [train, test]:
        if len(part if slip == "rows_for_users" else set(part["user"])) < min_users:
            broken.append("min_users")
        counted = part if slip == "rows_for_items" else part.drop_duplicates("item")
        counts = Counter(counted["category"])
        categories = counts if slip == "absent" else [*train["category"], *test["category"]]
        if slip == "categories_of_train":
            categories = train["category"]
        if any(counts[category] < min_items for category in categories):
            broken.append("min_items")
    broken = sorted({rule for rule in broken if slip != f"without_{rule}"})
    return {
        "none_for_empty": broken or None,
        "spelling": [rule.removesuffix("s") for rule in broken],
        "flags": {rule: rule not in broken for rule in RULES},
        "those_that_hold": set(RULES) - set(broken),
        "first_only": broken[:1],
    }.get(slip, broken)


with_slips(
    "audit_split",
    audit,
    ["swapped", "ratio", "ceiling", "strict", "rows_for_users", "rows_for_items", "absent"]
    + ["none_for_empty", "spelling", "flags", "those_that_hold"]
    + [f"without_{rule}" for rule in RULES],
    dict.fromkeys(["deduplicates", "ignores_case", "falsy_id", "rounds", "absent"], 0.875)
    | {"categories_of_train": 0.875, "spelling": 0.875, "test_only": 0.75, "first_only": 0},
)


@right("audit_split")
def audit_in_single_precision(train, test, window, min_users, min_items):
    rows = pd.concat([train.assign(side=0), test.assign(side=1)])
    users, items = (
        rows.groupby(keys)[column].nunique()
        for keys, column in [("side", "user"), (["side", "category"], "item")]
    )
    grid = pd.MultiIndex.from_product([[0, 1], rows["category"].unique()])
    low, high = np.float32(window)
    breaks = [
        *(rows.groupby(column)["side"].nunique().max() > 1 for column in ("user", "item")),
        not low <= rows["side"].to_numpy("float32").mean() <= high,
        users.reindex([0, 1], fill_value=0).min() < min_users,
        items.reindex(grid, fill_value=0).min() < min_items,
    ]
    return np.array(RULES)[breaks]


@ready_made("audit_split")
def audit_by_toolkit(train, test, *_):
    from course_utils.splitting.rules import audit

    return audit(train, test, None)


def project(slip, table, column):
    incidence = table.groupby(["user", "item"]).size().unstack(fill_value=0)
    incidence = incidence if column == "user" else incidence.T
    ids = np.arange(len(incidence)) if slip == "vertex_numbers" else incidence.index.to_numpy()
    counts = incidence.to_numpy("int8" if slip == "in_bytes" else int)
    joined = np.triu(counts @ counts.T, 1)
    if slip == "falsy_id":
        joined = joined * np.outer(ids != 0, ids != 0)
    if slip == "float_ids":
        ids = ids.astype(float)
    graph = igraph.Graph(len(ids), np.argwhere(joined).tolist())
    edges = ids[np.argwhere(joined)[:, ::-1]]
    cliques = {
        "largest": graph.largest_cliques,
        "not_maximal": graph.cliques,
        "singletons": lambda: graph.maximal_cliques(min=2),
        "no_pairs": lambda: graph.maximal_cliques(min=3),
        "clique_twice": lambda: 2 * graph.maximal_cliques(),
        "components": graph.connected_components,
    }.get(slip, graph.maximal_cliques)()
    cliques = [set(ids[list(clique)].tolist()) for clique in cliques]
    if slip == "audiences":
        groups = {frozenset(ids[incidence[other] > 0].tolist()) for other in incidence}
        cliques = [set(group) for group in groups if not any(group < more for more in groups)]
    if slip == "phantoms":
        cliques += [{number} for number in range(12) if number not in ids]
    if slip == "edge_twice":
        edges = np.vstack([edges, edges[:, ::-1]])
    if slip == "loops":
        edges = np.vstack([edges, np.column_stack([ids, ids])])
    if slip == "ids_as_text":
        return edges.astype(str), [list(map(str, clique)) for clique in cliques]
    return (cliques, edges) if slip == "cliques_first" else (edges, cliques)


with_slips(
    "cooccurrence_cliques",
    project,
    ["vertex_numbers", "largest", "not_maximal", "singletons", "audiences", "edge_twice", "loops"]
    + ["phantoms", "no_pairs", "clique_twice", "ids_as_text"],
    dict.fromkeys(["in_bytes", "falsy_id", "float_ids", "singletons", "cliques_first"], 0.75)
    | {"vertex_numbers": 0.75, "edge_twice": 0.75, "components": 0},
)


@right("cooccurrence_cliques")
def by_growing_cliques(table, column):
    other = "item" if column == "user" else "user"
    seen = table.groupby(column)[other].agg(set).to_dict()
    edges = {(a, b) for a, b in combinations(seen, 2) if seen[a] & seen[b]}
    cliques = [()]
    for node in seen:
        cliques += [(*c, node) for c in cliques if all((a, node) in edges for a in c)]
    return edges, [c for c in cliques if not any(set(c) < set(more) for more in cliques)]


class Model:
    """What both models have in common, for CP-SAT, with the slips that both invite."""

    def __init__(self, slip, table, window, min_items):
        self.slip, self.table, self.model = slip, table, cp_model.CpModel()
        self.rows = np.array([[self.model.new_bool_var("") for _ in "ab"] for _ in table.index])
        self.bits = {}
        self.members = {column: self.membership(column) for column in ("user", "item")}
        for side in [1] if slip == "items_in_test_only" else [0, 1]:
            for _, own in table.groupby("category"):
                items = [self.members["item"][item][side] for item in set(own["item"])]
                counted = self.rows[own.index, side] if slip == "rows_for_items" else items
                self.model.add(sum(counted) >= min_items)
        scale = 100 if slip == "whole_percent" else 1000
        low, high = (round(scale * end) for end in (WINDOW if slip == "fixed_share" else window))
        high = scale - high if slip == "ceiling" else high
        self.kept, test = sum(self.rows.ravel()), sum(self.rows[:, 1])
        total = len(table) if slip == "of_all_rows" else self.kept
        if slip != "floor":
            self.model.add(scale * test >= low * total)
        if slip != "no_ceiling":
            self.model.add(scale * test <= high * total)

    def membership(self, column):
        members = {}
        for name, own in self.table.groupby(column):
            key = name if self.slip == "one_namespace" else (column, name)
            members[name] = self.bits.setdefault(key, [self.model.new_bool_var("") for _ in "ab"])
            for side, bit in enumerate(members[name]):
                rows = self.rows[own.index, side].tolist()
                self.model.add(sum(rows) <= len(rows) * bit)
                if self.slip != "one_way":
                    self.model.add_bool_or(rows).only_enforce_if(bit)
        return members

    def labels(self, seconds=None):
        solver = cp_model.CpSolver()
        solver.parameters.num_workers = 1
        if seconds and self.slip != "no_limit":
            solver.parameters.max_time_in_seconds = seconds
        status = solver.Solve(self.model)
        is_enough = status == cp_model.FEASIBLE and self.slip != "needs_a_proof"
        if status != cp_model.OPTIMAL and not is_enough:
            return [] if self.slip == "empty_for_none" else None
        names = {"swapped": ["test", "train"], "other_labels": ["0", "1"]}
        placed = np.vectorize(solver.value)(self.rows).astype(bool)
        if self.slip == "not_labels":
            return self.table[placed[:, 0]], self.table[placed[:, 1]]
        return np.select(list(placed.T), names.get(self.slip, ["train", "test"]), "dropped")


WINDOW = (0.2, 0.4)
OF_BOTH = ["swapped", "ceiling", "floor", "rows_for_items", "one_way", "other_labels", "not_labels"]


def disjoint_model(slip, table, window, min_items, min_rows_per_user):
    built = Model(slip, table, window, min_items)
    for column in ["user"] if slip == "shares_items" else ["user", "item"]:
        for bits in built.members[column].values():
            built.model.add_at_most_one(bits)
    for user, bits in built.members["user"].items():
        own = built.rows if slip == "summed" else built.rows[table["user"] == user]
        for side in [1] if slip == "one_set" else [0, 1]:
            enough = built.model.add(sum(own[:, side]) >= min_rows_per_user + (slip == "one_over"))
            if slip != "too_strict":
                enough.only_enforce_if(bits[side])
    if slip != "no_objective":
        built.model.maximize(built.kept)
    return built.labels()


with_slips(
    "solve_disjoint",
    disjoint_model,
    [*OF_BOTH, "summed", "one_set", "too_strict"],
    dict.fromkeys(["whole_percent", "one_namespace", "empty_for_none", "other_labels"], 0.875)
    | dict.fromkeys(["of_all_rows", "no_ceiling", "fixed_share", "items_in_test_only"], 0.75)
    | {"one_over": 0.625, "shares_items": 0, "no_objective": 0},
)


@ready_made("solve_disjoint")
def disjoint_by_toolkit(table, window, *_):
    return disjoint_split(table, window)


def soft_model(slip, table, window, min_users, min_items, cliques=(), time_limit=10):
    built = Model(slip, table, window, min_items)
    for bits in built.rows.tolist():
        built.model.add_exactly_one(bits)
    for side in [1] if slip == "users_in_test_only" else [0, 1]:
        built.model.add(sum(bits[side] for bits in built.members["user"].values()) >= min_users)
    for column, names in {"untied": (), "first_clique": cliques[:1]}.get(slip, cliques):
        for a, b in combinations(names, 2):
            for side in [0, 1] if slip == "tied_in_test_too" else [0]:
                built.model.add(built.members[column][a][side] == built.members[column][b][side])
        if slip == "cliques_in_train":
            built.model.add(built.members[column][names[0]][0] == 1)
    counted = [built.members["user"]] if slip == "counts_users" else built.members.values()
    built.model.minimize(sum(sum(bits) for members in counted for bits in members.values()))
    return built.labels(time_limit)


with_slips(
    "solve_soft",
    soft_model,
    [*OF_BOTH, "untied", "no_limit", "needs_a_proof"],
    dict.fromkeys(["no_limit", "needs_a_proof", "whole_percent", "users_in_test_only"], 0.9)
    | dict.fromkeys(["first_clique", "tied_in_test_too", "cliques_in_train", "not_labels"], 0.9)
    | {"counts_users": 0},
)


def soft_constraints(table, window, min_users, min_items, cliques):
    """The soft model as (matrix, lower, upper). The rows' test bits are the first variables."""
    n = len(table)
    nodes = [(column, name) for column in ("user", "item") for name in table[column].unique()]
    unit = np.eye(n + 2 * len(nodes))
    bit = {node: unit[n + 2 * number :][:2] for number, node in enumerate(nodes)}
    rules = [(unit[:n].sum(axis=0), n * window[0], n * window[1])]
    for (column, name), (in_train, in_test) in bit.items():
        own = unit[:n][table[column] == name]
        rules += [(row - in_test, -1, 0) for row in own] + [(row + in_train, 1, 2) for row in own]
        rules += [(own.sum(axis=0) - in_test, 0, n), (own.sum(axis=0) + in_train, 0, len(own))]
    minimums = [("user", table, min_users)]
    minimums += [("item", own, min_items) for _, own in table.groupby("category")]
    for column, own, least in minimums:
        counts = sum(bit[column, name] for name in own[column].unique())
        rules += [(count, least, np.inf) for count in counts]
    for column, names in cliques:
        rules += [(bit[column, name][0] - bit[column, names[0]][0], 0, 0) for name in names]
    return map(np.array, zip(*rules, strict=True))


def with_highs(slip, table, window, min_users, min_items, cliques=(), time_limit=10):
    matrix, lower, upper = soft_constraints(table, window, min_users, min_items, cliques)
    found = milp(
        np.float32(np.arange(matrix.shape[1]) >= len(table)),
        integrality=1,
        bounds=Bounds(0, 1),
        constraints=LinearConstraint(*map(np.float32, (matrix, lower - 1e-4, upper + 1e-4))),
        options={} if slip == "no_limit" else {"time_limit": time_limit},
    )
    if found.x is None or (slip == "needs_a_proof" and not found.success):
        return None
    return pd.Series(found.x[: len(table)] > 0.5).map({False: "train", True: "test"})


with_slips("solve_soft", with_highs, ["no_limit", "needs_a_proof"], {})


def with_scip(slip, table, window, min_users, min_items, cliques=(), time_limit=10):
    began = time.monotonic()
    matrix, lower, upper = soft_constraints(table, window, min_users, min_items, cliques)
    solver = Solver.CreateSolver("SCIP")
    bits = [solver.BoolVar("") for _ in matrix.T]
    for row, least, most in zip(matrix, lower, upper, strict=True):
        constraint = solver.Constraint(least, most)
        for position in np.flatnonzero(row):
            constraint.SetCoefficient(bits[position], row[position])
    solver.Minimize(sum(bits[len(table) :]))
    # A right answer may count its own time against the limit.
    left = time_limit - (time.monotonic() - began)
    milliseconds = {
        "wrong_limit": int(time_limit),
        "float_limit": 1000 * time_limit,
        "fixed_limit": 10_000,
    }.get(slip, max(1, int(1000 * left)))
    if slip == "as_a_parameter":
        solver.SetSolverSpecificParametersAsString(f"limits/time = {time_limit}\nlimits/gap = 0")
    elif slip != "no_limit":
        solver.set_time_limit(milliseconds)
    refused = {
        "needs_a_proof": [Solver.FEASIBLE, Solver.INFEASIBLE, Solver.NOT_SOLVED],
        "reads_nothing": [Solver.INFEASIBLE],
    }.get(slip, [Solver.INFEASIBLE, Solver.NOT_SOLVED])
    if solver.Solve() in refused:
        return None
    return tuple(["train", "test"][round(bit.solution_value())] for bit in bits[: len(table)])


with_slips(
    "solve_soft",
    with_scip,
    ["wrong_limit", "float_limit", "reads_nothing"],
    dict.fromkeys(["no_limit", "needs_a_proof", "wrong_limit", "fixed_limit"], 0.9),
)
right("solve_soft")(variant(with_scip, "as_a_parameter"))


@right("solve_soft")
def with_an_unwatched_solver(table, window, min_users, min_items, cliques=(), seconds=10):
    matrix, lower, upper = soft_constraints(table, window, min_users, min_items, cliques)
    model, solver = model_builder.Model(), model_builder.Solver("sat")
    bits = [model.new_bool_var(f"b{number}") for number in range(matrix.shape[1])]
    for row, least, most in zip(matrix, lower, upper, strict=True):
        model.add_linear_constraint(model_builder.LinearExpr.weighted_sum(bits, row), least, most)
    model.minimize(sum(bits[len(table) :]))
    solver.set_time_limit_in_seconds(seconds)
    solver.set_solver_specific_parameters("num_workers: 1")
    if solver.solve(model).name not in ("OPTIMAL", "FEASIBLE"):
        return None
    return ["test" if solver.value(bit) > 0.5 else "train" for bit in bits[: len(table)]]


@earns("solve_soft", 0.9)
def unwatched_and_unlimited(table, window, min_users, min_items, cliques=(), time_limit=10):
    return with_an_unwatched_solver(table, window, min_users, min_items, cliques, 3600)


@ready_made("solve_soft")
def soft_by_toolkit(table, window, *_):
    return soft_split(table, window)


def step(slip, table, test_users, test_items, window):
    pairs = list(zip(table["user"], table["item"], strict=True))
    pairs = set(pairs) if slip == "deduplicates" else pairs
    low = 0 if slip in ("any_share", "no_floor") else window[0]
    high = 1 if slip in ("any_share", "no_ceiling") else window[1]

    def tally(users, items):
        votes = Counter((user in users) + (item in items) for user, item in pairs)
        return votes[0] + votes[2], votes[2]

    def is_allowed(kept, test):
        share = np.float32(test) / np.float32(len(pairs) if slip == "of_all_rows" else kept)
        share = round(share, 2) if slip == "rounds" else share
        return low < share < high if slip == "on_a_bound" else low <= share <= high

    best = sides = test_users, test_items
    most = 0 if slip == "downhill" else tally(*sides)[0] - (slip == "moves_on_a_tie") / 2
    for which in {"users_only": [0], "items_only": [1]}.get(slip, [1, 0]):
        for node in sorted({pair[which] for pair in pairs}, reverse=True):
            if slip == "one_direction" and node in sides[which]:
                continue
            if slip == "falsy_id" and not node:
                continue
            moved = list(sides)
            moved[which] = sides[which] ^ {node}
            kept, test = tally(*moved)
            if kept > most and is_allowed(kept, test):
                best, most = moved, kept
                if slip == "first":
                    return best
    if slip == "none_for_no_move" and best is sides:
        return None
    return tuple(map(sorted, best[::-1] if slip == "items_first" else best))


with_slips(
    "local_search_step",
    step,
    ["downhill", "users_only", "items_only", "one_direction", "first", "none_for_no_move"]
    + ["any_share", "no_floor", "no_ceiling", "on_a_bound"],
    dict.fromkeys(["no_floor", "no_ceiling", "of_all_rows", "rounds", "items_first"], 5 / 6)
    | dict.fromkeys(["deduplicates", "moves_on_a_tie", "falsy_id"], 5 / 6)
    | {"on_a_bound": 4 / 6},
)


def with_the_lectures_helper(slip, table, test_users, test_items, window):
    def split_by_sides(users, items):
        user_in_test, item_in_test = table["user"].isin(users), table["item"].isin(items)
        train, test = ~user_in_test & ~item_in_test, user_in_test & item_in_test
        return Split(table[train], table[test], dropped=table[~train & ~test])

    moves = [(test_users, test_items)]
    moves += [(test_users ^ {user}, test_items) for user in set(table["user"])]
    moves += [(test_users, test_items ^ {item}) for item in set(table["item"])]
    splits = [(split_by_sides(*move), move) for move in moves]
    if slip != "nothing_kept":
        splits = [pair for pair in splits if len(pair[0].dropped) < len(table)]
    allowed = [pair for pair in splits if window[0] <= pair[0].test_share <= window[1]]
    return min(allowed, key=lambda pair: len(pair[0].dropped))[1]


with_slips("local_search_step", with_the_lectures_helper, ["nothing_kept"], {"nothing_kept": 5 / 6})


@ready_made("local_search_step")
def step_by_toolkit(table, test_users, test_items, window):
    test = disjoint_split(table, window).test
    return set(test["user"]), set(test["item"])
