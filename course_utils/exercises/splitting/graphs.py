"""The projected graph and its cliques."""

from collections.abc import Callable, Iterator
from typing import Any

from course_utils.checking import Case, Exercise, Mistake, as_parts, criteria, require
from course_utils.exercises.splitting.tables import as_list, table


def clique_cases() -> Iterator[Case]:
    # Three items join the users 10, 20 and 30 in pairs: a clique that is no item's audience.
    interactions = table("10-1 20-1 20-2 30-2 30-3 10-3 30-4 40-4 50-5")
    yield Case(
        "a triangle of users, a pair and a loner",
        interactions=interactions,
        column="user",
        expected=([(10, 20), (10, 30), (20, 30), (30, 40)], [[10, 20, 30], [30, 40], [50]]),
    )
    yield Case(
        "two maximal cliques of different sizes",
        interactions=table("1-5 2-5 3-5 4-5 4-6 7-6 8-6"),
        column="user",
        expected=(
            [(1, 2), (1, 3), (1, 4), (2, 3), (2, 4), (3, 4), (4, 7), (4, 8), (7, 8)],
            [[1, 2, 3, 4], [4, 7, 8]],
        ),
    )
    yield Case(
        "items with two users in common, and a repeated row",
        interactions=table("1-7 1-9 2-7 2-9 2-9 3-9 3-4"),
        column="item",
        expected=([(4, 9), (7, 9)], [[4, 9], [7, 9]]),
    )


def _groups(value: Any, what: str = "") -> list[list[int]]:
    """A collection of collections of ids, in an order that can be compared."""
    return sorted(sorted(as_list(group, f"Each of the {what}")) for group in as_list(value, what))


def judge_cliques(case: Case, result: Any) -> None:
    parts = as_parts(result, "edges", "cliques")
    for what, part, expected in zip(("edges", "cliques"), parts, case.expected, strict=True):
        found, wanted = _groups(part, what), _groups(expected)
        for group in found:
            require(group in wanted, f"{list(map(int, group))} does not belong among the {what}.")
        for group in wanted:
            require(group in found, f"{list(map(int, group))} is missing from the {what}.")
        require(len(found) == len(wanted), f"One of the {what} is listed more than once.")


def _sets(groups: Any) -> set[frozenset[int]]:
    return set(map(frozenset, groups))


def _clique_slip(
    name: str, advice: str, shows: Callable[[set, set, Case], object], cost: float | None
) -> Mistake:
    """A slip in the cliques alone. `shows` gets those found, those wanted and the case."""

    def symptom(case: Case, result: Any) -> object:
        has_the_edges = _sets(result[0]) == _sets(case.expected[0])
        return has_the_edges and shows(_sets(result[1]), _sets(case.expected[1]), case)

    return Mistake(name, advice, symptom, cost=cost)


def _are_audiences(found: set, wanted: set, case: Case) -> bool:
    other = "item" if case["column"] == "user" else "user"
    audiences = _sets(case["interactions"].groupby(other)[case["column"]].unique())
    return {clique for clique in wanted & audiences if len(clique) > 1} <= found <= audiences


def _renamed(result: Any, rename: Callable[[Any], Any]) -> list[Any]:
    return [[[rename(node) for node in group] for group in part] for part in result]


def _as_ids(case: Case, result: Any) -> Iterator[Any]:
    """The result with vertex numbers read as ids, in both its parts or in the cliques alone."""
    ids = case["interactions"][case["column"]].unique()
    for numbered in (sorted(ids), ids):
        edges, cliques = _renamed(result, dict(enumerate(numbered)).get)
        yield result[0], cliques
        yield edges, cliques


def _without_phantoms(case: Case, result: Any) -> list[Any]:
    ids = set(case["interactions"][case["column"]])
    return [(result[0], [clique for clique in result[1] if len(clique) > 1 or set(clique) <= ids])]


COOCCURRENCE_CLIQUES = Exercise(
    name="cooccurrence_cliques",
    title="The co-occurrence graph and its cliques",
    points=2,
    hints=[
        "Group by the other column. Every two different ids in a group make an edge: "
        "`itertools.combinations` lists them, and a set of sorted pairs removes repeats.",
        "`igraph.Graph(n, edges)` wants vertices numbered 0 to n - 1. Number all the ids, with or "
        "without an edge, call `.maximal_cliques()`, and turn the numbers back into ids.",
    ],
    cases=clique_cases,
    judge=judge_cliques,
    criteria=criteria(
        idea="Joins the ids that co-occur, and finds all the maximal cliques of that graph.",
        edges="Copes with an id that has no edge, repeated rows, any row order and any integers.",
        form="Returns (edges, cliques), in the ids of `column`, with each edge and clique once.",
    ),
    mistakes=[
        Mistake(
            "vertex_numbers",
            "these are igraph's vertex numbers, which start at 0: turn them back into ids.",
            mends=_as_ids,
        ),
        Mistake(
            "phantoms",
            "some of these ids are not in the table. igraph makes a vertex of every number up to "
            "the largest: number only the ids that occur, and turn the numbers back into ids.",
            mends=_without_phantoms,
        ),
        Mistake(
            "loops",
            "an id is joined to itself: an edge joins two different ids.",
            mends=lambda _, result: [([(a, b) for a, b in result[0] if a != b], result[1])],
        ),
        Mistake(
            "edge_twice",
            "an edge is listed again, perhaps as (b, a): sort each pair and keep them in a set.",
            mends=lambda _, result: [(_sets(result[0]), result[1])],
        ),
        Mistake(
            "clique_twice",
            "a clique is listed again, perhaps in another order: keep each once.",
            mends=lambda _, result: [(result[0], _sets(result[1]))],
        ),
        Mistake(
            "ids_as_text",
            "the ids have become strings: return them as integers.",
            mends=lambda _, result: [_renamed(result, int)],
        ),
        _clique_slip(
            "singletons",
            "an id with no edge is missing: add every id to the graph.",
            lambda found, wanted, _: found == {clique for clique in wanted if len(clique) > 1},
            cost=None,
        ),
        _clique_slip(
            "largest",
            "these are only the largest cliques. A maximal one may be small.",
            lambda found, wanted, _: (
                found == {clique for clique in wanted if len(clique) == max(map(len, wanted))}
            ),
            cost=0.5,
        ),
        _clique_slip(
            "no_pairs",
            "the small cliques are missing: two ids, or even one, can be a maximal clique.",
            lambda found, wanted, _: found == {clique for clique in wanted if len(clique) > 2},
            cost=0.5,
        ),
        _clique_slip(
            "audiences",
            "these are the groups around single items. Users can be joined in pairs by different "
            "items, so search the graph for its cliques.",
            _are_audiences,
            cost=0.75,
        ),
        _clique_slip(
            "not_maximal",
            "a clique lies inside another: keep only those that cannot grow.",
            lambda found, wanted, _: (
                wanted < found and all(any(part <= whole for whole in wanted) for part in found)
            ),
            cost=0.5,
        ),
    ],
)
