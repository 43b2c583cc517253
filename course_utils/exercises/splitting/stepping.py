"""A step of local search."""

import math
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from course_utils.checking import Case, Exercise, Mistake, as_parts, criteria, require
from course_utils.exercises.splitting.tables import TOOLKIT, as_list, table


class Move(NamedTuple):
    column: str
    to_test: bool


def step_cases() -> Iterator[Case]:
    def case(about: str, pairs: str, start: tuple, bounds: tuple, expected: tuple) -> Case:
        return Case(
            about,
            interactions=table(pairs),
            test_users=start[0],
            test_items=start[1],
            test_share=bounds,
            expected=expected,
        )

    wide = (0.1, 0.9)
    yield case(
        "two separate groups: nothing to gain",
        "1-1 1-2 2-1 2-2 3-3 3-4 4-3 4-4",
        ({3, 4}, {3, 4}),
        wide,
        ({3, 4}, {3, 4}),
    )
    yield case("a move that only ties", "1-1 2-1 2-2 3-2", ({3}, {2}), wide, ({3}, {2}))
    yield case(
        "a user should join the test side",
        "1-1 1-2 2-3 2-4 3-3 3-4",
        ({2}, {3, 4}),
        wide,
        ({2, 3}, {3, 4}),
    )
    yield case(
        "an item should join the test side",
        "1-1 2-2 2-3",
        ({2}, {2}),
        wide,
        ({2}, {2, 3}),
    )
    yield case(
        "a user should return to train",
        "1-1 1-2 2-1 2-2 3-3",
        ({2, 3}, {3}),
        wide,
        ({3}, {3}),
    )
    yield case(
        "three moves help, and one of them most",
        "1-1 1-2 2-0 2-3 2-4 2-9 3-3 3-4",
        ({2}, {3, 4}),
        wide,
        ({2, 3}, {3, 4}),
    )
    yield case(
        "the best move would break the share, and the next best lands on its bound",
        "1-1 1-2 1-5 2-3 2-4 2-6 3-3 3-4",
        ({2}, {3, 4}),
        (0.1, 0.5),
        ({2}, {3, 4, 6}),
    )
    yield case(
        "the only move that gains would take the share below its lower bound",
        "1-1 1-2 2-1 2-2 3-3 3-4",
        ({2, 3}, {3, 4}),
        (0.4, 0.9),
        ({2, 3}, {3, 4}),
    )
    yield case("any move would leave no row kept", "1-1", ({1}, {1}), (0.1, 1.0), ({1}, {1}))


def _sides(result: Any) -> list[set[int]]:
    parts = as_parts(result, "test_users", "test_items")
    return [set(as_list(part, "Each side")) for part in parts]


def _moves(case: Case, result: Any) -> list[Move]:
    starts = case["test_users"], case["test_items"]
    return [
        Move(column, node in side)
        for column, side, start in zip(("user", "item"), _sides(result), starts, strict=True)
        for node in side ^ start
    ]


def _tally(case: Case, result: Any) -> tuple[int, float]:
    """The rows that the sides keep, and their test share."""
    (users, items), rows = _sides(result), case["interactions"]
    votes = rows["user"].isin(users).astype(int) + rows["item"].isin(items)
    kept = int((votes != 1).sum())
    return kept, (votes == 2).sum() / kept if kept else math.nan


def _gain(case: Case, result: Any) -> int:
    return _tally(case, result)[0] - _tally(case, (case["test_users"], case["test_items"]))[0]


def judge_step(case: Case, result: Any) -> None:
    moves, (low, high) = len(_moves(case, result)), case["test_share"]
    require(moves <= 1, f"A step moves one user or one item, and this moves {moves}.")
    is_allowed = low <= _tally(case, result)[1] <= high
    require(is_allowed, "After this move the test share is out of bounds.")
    gain, best = _gain(case, result), _gain(case, case.expected)
    require(gain == best, f"This changes the rows kept by {gain:+}, and the best is {best:+}.")
    require(best > 0 or moves == 0, "No allowed move gains a row, so nothing should move.")


def _overlooks(case: Case, result: Any, kind: Callable[[Move], object]) -> bool:
    """Whether the best move is of this `kind`, and the result's is not."""
    made, best = _moves(case, result), _moves(case, case.expected)
    return len(made) <= 1 and any(map(kind, best)) and not any(map(kind, made))


def _never_tried(name: str, advice: str, kind: Callable[[Move], object]) -> Mistake:
    return Mistake(name, advice, lambda case, result: _overlooks(case, result, kind), cost=0.5)


def _past_a_bound(case: Case, result: Any, bound: int) -> bool:
    (low, high), share = case["test_share"], _tally(case, result)[1]
    return len(_moves(case, result)) == 1 and (share < low, share > high)[bound]


LOCAL_SEARCH_STEP = Exercise(
    name="local_search_step",
    title="A step of local search",
    points=2,
    hints=[
        "Write a helper that takes the two sets and counts the rows kept and the rows in test. "
        "`isin` tells each row's user side and item side.",
        "`test_users ^ {user}` is a new set with that user moved, in either direction. Try every "
        "user and every item, and remember the best; start from the split as it is.",
    ],
    cases=step_cases,
    judge=judge_step,
    criteria=criteria(
        idea="Tries every user and item, in both directions, and takes the move that gains most.",
        share="Takes only a move that leaves test rows / kept rows within both bounds, or on one.",
        edges="Stays put on a tie, and copes with an empty side, repeated rows and any ids.",
        form="Returns (test_users, test_items), also when nothing moves.",
    ),
    mistakes=[
        Mistake(
            "no_ceiling",
            "after this move, test rows / kept rows is above `high`: check that for each move.",
            lambda case, result: _past_a_bound(case, result, 1),
        ),
        Mistake(
            "no_floor",
            "after this move, test rows / kept rows is below `low`: check that for each move.",
            lambda case, result: _past_a_bound(case, result, 0),
        ),
        Mistake(
            "any_share",
            "a move was taken without checking the test share after it.",
            lambda case, result: any(_past_a_bound(case, result, bound) for bound in (0, 1)),
        ),
        Mistake(
            "downhill",
            "this move gains nothing: compare each move with staying put, which wins a tie.",
            lambda case, result: (
                len(_moves(case, result)) == 1
                and _gain(case, result) <= 0 == _gain(case, case.expected)
            ),
            cost=0.5,
        ),
        Mistake(
            "on_a_bound",
            "the best move puts the test share exactly on a bound, which is allowed.",
            lambda case, result: (
                len(_moves(case, result)) <= 1
                and _gain(case, result) < _gain(case, case.expected)
                and _tally(case, case.expected)[1] in case["test_share"]
            ),
        ),
        Mistake(
            "first",
            "this move helps, but another helps more: count the rows kept after each move, and "
            "look at them all before choosing.",
            lambda case, result: (
                len(_moves(case, result)) == 1
                and 0 < _gain(case, result) < _gain(case, case.expected)
            ),
            cost=0.75,
        ),
        _never_tried(
            "one_direction",
            "the best move is from test to train: try both ways.",
            lambda move: not move.to_test,
        ),
        _never_tried(
            "users_only",
            "the best move is an item's: try the items too.",
            lambda move: move.column == "item",
        ),
        _never_tried(
            "items_only",
            "the best move is a user's: try the users too.",
            lambda move: move.column == "user",
        ),
        Mistake(
            "nothing_kept",
            "a move may leave no row kept, and so no share: skip it before you divide.",
            lambda _, result: result.kind == "ZeroDivisionError",
        ),
        Mistake(
            "none_for_no_move",
            "if no move helps, return the two sets as they were, not None.",
            lambda case, result: result is None and not _moves(case, case.expected),
            cost=0.25,
        ),
    ],
    off_limits=TOOLKIT,
)
