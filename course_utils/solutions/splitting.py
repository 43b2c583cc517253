"""Reference solutions of chapter 4."""

from collections.abc import Sequence
from itertools import combinations

import igraph
import pandas as pd
from ortools.linear_solver.pywraplp import Solver


def audit_split(
    train: pd.DataFrame,
    test: pd.DataFrame,
    test_share: tuple[float, float],
    min_users: int,
    min_items: int,
) -> set[str]:
    """Return the set of the names of the rules that a split breaks.

    train, test: frames with the columns user, item and category. One of them
                 may be empty. Each item has one category. Ids may be any
                 integers or strings, and a repeated row counts each time.
    test_share:  (low, high)

    The rules, by name:
      "shared_users": no user is in both sets
      "shared_items": no item is in both sets
      "test_share":   low <= test rows / (train rows + test rows) <= high
      "min_users":    each set has at least `min_users` distinct users
      "min_items":    each set has at least `min_items` distinct items of every
                      category that occurs in either set

    Off limits: the splitters of course_utils.splitting, and their inner parts.
    """
    low, high = test_share
    categories = set(train["category"]) | set(test["category"])
    holds = {
        "shared_users": set(train["user"]).isdisjoint(test["user"]),
        "shared_items": set(train["item"]).isdisjoint(test["item"]),
        "test_share": low <= len(test) / (len(train) + len(test)) <= high,
        "min_users": min(train["user"].nunique(), test["user"].nunique()) >= min_users,
        "min_items": all(
            part.loc[part["category"] == category, "item"].nunique() >= min_items
            for part in (train, test)
            for category in categories
        ),
    }
    return {name for name, held in holds.items() if not held}


def cooccurrence_cliques(
    interactions: pd.DataFrame, column: str
) -> tuple[list[tuple[int, int]], list[list[int]]]:
    """Project the interactions onto users or items, and find the maximal cliques.

    interactions: frame with the integer columns user and item. Ids may be any
                  integers, and a pair may be repeated.
    column:       "user" joins two different users who have an item in common;
                  "item" joins two different items that have a user in common

    Return (edges, cliques), in the ids of `column`:
      edges:   a list of pairs, with each edge once
      cliques: a list of the maximal cliques, each once, as a list of ids. An
               id with no edge is a maximal clique by itself.
    Any order will do, at every level. You may use igraph.
    """
    other = "item" if column == "user" else "user"
    edges: set[tuple[int, int]] = set()
    for _, group in interactions.groupby(other)[column]:
        edges.update(combinations(sorted(set(group)), 2))

    # igraph numbers its vertices from 0, so translate there and back.
    ids = sorted(set(interactions[column]))
    vertex = {name: number for number, name in enumerate(ids)}
    graph = igraph.Graph(len(ids), [(vertex[a], vertex[b]) for a, b in edges])
    cliques = [[ids[v] for v in clique] for clique in graph.maximal_cliques()]
    return sorted(edges), cliques


def solve_disjoint(
    interactions: pd.DataFrame,
    test_share: tuple[float, float],
    min_items: int,
    min_rows_per_user: int,
) -> list[str] | None:
    """Keep as many rows as possible in two sets that share no user and no item.

    interactions: frame with the columns user, item and category, indexed from 0.
                  Ids may be any integers or strings. A user and an item may have
                  the same id, and a repeated row counts each time.
    test_share:   (low, high), the bounds on test rows / (train rows + test rows)
    min_items:    each set has at least this many distinct items of every
                  category; 1 or more
    min_rows_per_user: a user who has a row in a set has at least this many rows
                  there; 1 or more. A user may be in neither set.

    Return one label for each row, in order: "train", "test" or "dropped". Any
    row may be dropped, and any optimal split will do. Return None if no split
    meets the rules.

    Off limits: the splitters of course_utils.splitting, and their inner parts.
    """
    solver = Solver.CreateSolver("SCIP")
    placed, member = {}, {}
    for side in ("train", "test"):
        placed[side] = rows = pd.Series([solver.BoolVar("") for _ in interactions.index])
        for column, fewest in [("user", min_rows_per_user), ("item", 1)]:
            for name, own_rows in rows.groupby(interactions[column]):
                member[side, column, name] = bit = solver.BoolVar("")
                for row in own_rows:
                    solver.Add(row <= bit)
                # The new rule: it binds only where the bit is 1.
                solver.Add(sum(own_rows) >= fewest * bit)
        for items in interactions.groupby("category")["item"].unique():
            solver.Add(sum(member[side, "item", item] for item in items) >= min_items)

    for column in ("user", "item"):
        for name in interactions[column].unique():
            solver.Add(member["train", column, name] + member["test", column, name] <= 1)

    low, high = test_share
    n_test = sum(placed["test"])
    n_kept = sum(placed["train"]) + n_test
    solver.Add(n_test >= low * n_kept)
    solver.Add(n_test <= high * n_kept)
    solver.Maximize(n_kept)
    if solver.Solve() != Solver.OPTIMAL:
        return None

    labels = ["dropped"] * len(interactions)
    for side, rows in placed.items():
        for position, row in enumerate(rows):
            if row.solution_value() > 0.5:
                labels[position] = side
    return labels


def solve_soft(
    interactions: pd.DataFrame,
    test_share: tuple[float, float],
    min_users: int,
    min_items: int,
    cliques: Sequence[tuple[str, list[int]]] = (),
    time_limit: float = 10,
) -> list[str] | None:
    """Split every row, with the fewest users plus items that are in both sets.

    interactions: frame with the columns user, item and category, indexed from 0.
                  Ids may be any integers or strings. A user and an item may have
                  the same id, and a repeated row counts each time.
    test_share:   (low, high), the bounds on test rows / all rows
    min_users:    each set has at least this many distinct users
    min_items:    each set has at least this many distinct items of every category
    cliques:      pairs (column, ids), such as ("user", [3, 8, 9]). In each, either
                  all the ids have a row in train, or none has.
    time_limit:   seconds for the solver, such as 2.5. When they run out, its best
                  split will do, even without a proof that it is optimal.

    Return one label for each row, in order: "train" or "test". Any optimal split
    will do. Return None if no split meets the rules, or none was found in time.

    Off limits: the splitters of course_utils.splitting, and their inner parts.
    """
    solver = Solver.CreateSolver("SCIP")
    in_test = pd.Series([solver.BoolVar("") for _ in interactions.index])
    placed = {"train": in_test.map(lambda bit: 1 - bit), "test": in_test}
    member = {}
    for side, rows in placed.items():
        for column in ("user", "item"):
            for name, own_rows in rows.groupby(interactions[column]):
                member[side, column, name] = bit = solver.BoolVar("")
                for row in own_rows:
                    solver.Add(row <= bit)
                solver.Add(sum(own_rows) >= bit)
        users = interactions["user"].unique()
        solver.Add(sum(member[side, "user", user] for user in users) >= min_users)
        for items in interactions.groupby("category")["item"].unique():
            solver.Add(sum(member[side, "item", item] for item in items) >= min_items)

    for column, names in cliques:
        all_in_train = solver.BoolVar("")
        for name in names:
            solver.Add(member["train", column, name] == all_in_train)

    low, high = test_share
    solver.Add(sum(in_test) >= low * len(interactions))
    solver.Add(sum(in_test) <= high * len(interactions))
    # Every node is in one set at least, so each further membership is a shared node.
    solver.Minimize(sum(member.values()))
    solver.SetTimeLimit(int(1000 * time_limit))
    if solver.Solve() not in (Solver.OPTIMAL, Solver.FEASIBLE):
        return None
    return ["test" if bit.solution_value() > 0.5 else "train" for bit in in_test]


def local_search_step(
    interactions: pd.DataFrame,
    test_users: set[int],
    test_items: set[int],
    test_share: tuple[float, float],
) -> tuple[set[int], set[int]]:
    """Move the one user or item whose change of side keeps the most rows.

    interactions:           frame with the columns user and item. Ids may be any
                            integers, and a repeated row counts each time.
    test_users, test_items: sets of the ids on the test side; all others are on
                            the train side. A row is kept, on that side, if its
                            user and its item are on the same side.
    test_share:             (low, high), the bounds on test rows / kept rows,
                            both allowed. The given split is within them.

    A move takes one user or one item to the other side, in either direction. It
    is allowed if afterwards some row is kept, and the test share is still within
    its bounds.

    Return (test_users, test_items) after the allowed move that keeps the most
    rows; ties may go either way. If no allowed move keeps more rows than the
    given split, return the two sets as they were.

    Off limits: the splitters of course_utils.splitting, and their inner parts.
    """
    low, high = test_share

    def rows_kept(sides: tuple[set[int], set[int]]) -> int:
        user_in_test = interactions["user"].isin(sides[0]).to_numpy()
        item_in_test = interactions["item"].isin(sides[1]).to_numpy()
        kept = (user_in_test == item_in_test).sum()
        test = (user_in_test & item_in_test).sum()
        return kept if kept > 0 and low <= test / kept <= high else -1

    # max takes the first of equals, so staying put wins a tie. ^ toggles a member.
    options = [(test_users, test_items)]
    options += [(test_users ^ {user}, test_items) for user in set(interactions["user"])]
    options += [(test_users, test_items ^ {item}) for item in set(interactions["item"])]
    return max(options, key=rows_kept)
