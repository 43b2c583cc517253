"""The two integer programmes, judged by the split that they return."""

import itertools
import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from course_utils.checking import Case, Exercise, Mistake, Wrong, criteria, require
from course_utils.exercises.splitting.solving import (
    NO_SOLUTION,
    NoTimeLimit,
    SplitDiscarded,
    WrongTimeLimit,
    run_disjoint,
    run_soft,
)
from course_utils.exercises.splitting.tables import TOOLKIT, as_list, table
from course_utils.exercises.splitting.watching import BEFORE_ANY_SPLIT, BEFORE_THE_PROOF

SETS = ("train", "test")
LABELS = (*SETS, "dropped")
WINDOW = (0.2, 0.4)
Judge = Callable[[Case, Any], None]


def labels(letters: str) -> list[str]:
    return [{"R": "train", "T": "test", "-": "dropped"}[letter] for letter in letters]


def disjoint_cases() -> Iterator[Case]:
    def case(about: str, rows: pd.DataFrame, rules: tuple, best: str) -> Case:
        inputs = dict(zip(("test_share", "min_items", "min_rows_per_user"), rules, strict=True))
        return Case(about, interactions=rows, **inputs, expected=labels(best) or None)

    one = "a" * 6
    yield case(
        "the ceiling on the test share binds",
        table("0-2 1-0 1-2 1-3 2-1 2-2 3-0", one),
        (WINDOW, 1, 1),
        "RT-TRR-",
    )
    yield case(
        "each set needs an item of both categories",
        table("0-3 0-4 0-5 2-2 3-1 3-3 3-4 4-3", "aaabbb"),
        ((0.0, 0.5), 1, 1),
        "R-RRT-TR",
    )
    yield case(
        "each set needs two different items",
        table("0-2 0-3 1-3 2-2 2-4 3-0 3-2 4-2", one),
        ((0.2, 0.5), 2, 1),
        "-TT-TRRR",
    )
    yield case(
        "each set has a user with too few rows",
        table("0-0 0-1 1-0 1-1 2-0 3-2 3-3 4-2", one),
        (WINDOW, 1, 2),
        "RRRR-TT-",
    )
    yield case(
        "a user needs two rows, or none",
        table("0-1 0-4 1-0 1-4 2-0 3-0 3-2 4-0 4-2", one),
        (WINDOW, 1, 2),
        "TT---RRRR",
    )
    yield case(
        "a row is dropped just to reach the lowest share",
        table("0-0 0-1 0-2 0-3 0-4 1-5", one),
        (WINDOW, 1, 1),
        "RRRR-T",
    )
    yield case(
        "one user cannot fill two sets, so the answer is None",
        table("0-0 0-1 0-2", one),
        (WINDOW, 1, 1),
        "",
    )


def soft_cases() -> Iterator[Case]:
    def case(about: str, rows: pd.DataFrame, rules: tuple, best: str) -> Case:
        names = ("min_users", "min_items", "cliques", "time_limit", "time_runs_out")
        inputs = dict(zip(names, rules, strict=False))
        return Case(
            about, interactions=rows, test_share=WINDOW, **inputs, expected=labels(best) or None
        )

    one = "a" * 6
    yield case(
        "the ceiling on the test share binds",
        table("0-1 1-1 1-2 2-0 2-3 3-0 3-3", one),
        (1, 1),
        "TTRRRRR",
    )
    yield case(
        "each set needs two users",
        table("0-0 0-1 1-2 1-3 2-3 2-4 3-4 3-2", one),
        (2, 1),
        "TTRRTRRR",
    )
    yield case(
        "each set needs two different items",
        table("0-3 1-3 2-0 2-2 2-4 3-2 3-4 4-2", one),
        (1, 2),
        "TTTRRRRR",
    )
    yield case(
        "each set needs an item of both categories",
        table("0-0 0-1 1-2 1-3 2-3 2-2 2-4", "aaabb"),
        (1, 1),
        "TRRRRRT",
    )
    chain = table("0-0 0-1 1-1 1-2 2-2 2-3 3-3 3-4", one)
    yield case(
        "a clique of users and one of items",
        chain,
        (1, 1, [("user", [0, 1]), ("item", [3, 4]), ("user", [2, 3])]),
        "RRRTTRRR",
    )
    yield case(
        "a clique that may go to test whole",
        table("0-0 1-0 2-1 2-2 3-1 3-2", one),
        (1, 1, [("user", [0, 1])]),
        "TTRRRR",
    )
    yield case(
        "a clique cuts off every split, so the answer is None",
        table("0-0 1-0 2-0 3-0", one),
        (1, 1, [("user", [0, 1, 2, 3])]),
        "",
    )
    for when, best in [(BEFORE_THE_PROOF, "TTRRRRRR"), (BEFORE_ANY_SPLIT, "")]:
        about = f"the check stops your solver {when}, as if its time had run out"
        yield case(about, chain, (1, 1, [], 30.5, when), best)


def _sets(case: Case, result: Any) -> list[pd.DataFrame]:
    rows = case["interactions"]
    return [rows[np.array(list(result)) == name] for name in SETS]


def _test_share(case: Case, result: Any) -> float:
    train, test = _sets(case, result)
    return len(test) / max(1, len(train) + len(test))


def _per_category(case: Case, part: pd.DataFrame, count: str) -> pd.Series:
    counts = part.groupby("category")["item"].agg(count)
    return counts.reindex(case["interactions"]["category"].unique(), fill_value=0)


def _fewest(case: Case, result: Any, count: str) -> int:
    """The least `count` of items, "nunique" or "size", over the sets and the categories."""
    return min(_per_category(case, part, count).min() for part in _sets(case, result))


def _fewest_users(case: Case, result: Any) -> int:
    return min(part["user"].nunique() for part in _sets(case, result))


def _sets_with_light_users(case: Case, result: Any) -> int:
    fewest = (part["user"].value_counts().min() for part in _sets(case, result))
    return sum(rows < case["min_rows_per_user"] for rows in fewest)


def _shared(case: Case, result: Any) -> int:
    train, test = _sets(case, result)
    return sum(len(set(train[column]) & set(test[column])) for column in ("user", "item"))


def _torn_cliques(case: Case, result: Any) -> list[tuple[str, list[int]]]:
    train, _ = _sets(case, result)
    return [
        (column, ids)
        for column, ids in case.get("cliques", ())
        if 0 < len(set(ids) & set(train[column])) < len(ids)
    ]


def _applies(case: Case, rule: str) -> bool:
    """A hidden case waives the rules of other criteria, so that a slip is paid for once."""
    return rule not in (case.facts or ())


def _is_none(result: Any) -> bool:
    return result is None or (isinstance(result, str) and result == NO_SOLUTION)


def _judge_common(case: Case, result: Any, allowed: tuple[str, ...]) -> None:
    require(not _is_none(result), "Your model has no solution, but a split meets the rules.")
    given, n_rows = as_list(result, "The result"), len(case["interactions"])
    require(len(given) == n_rows, f"There are {n_rows} rows, and {len(given)} labels.")
    require(set(given) <= set(allowed), f"Each label should be one of {allowed}.")
    (low, high), share = case["test_share"], _test_share(case, result)
    require(
        low <= share <= high or not _applies(case, "share"),
        f"The test share is {share:.3g}, outside {low} to {high}.",
    )
    for name, part in zip(SETS, _sets(case, result), strict=True):
        counts = _per_category(case, part, "nunique")
        require(
            counts.min() >= case["min_items"] or not _applies(case, "minimums"),
            f"The distinct items of the category {counts.idxmin()} in {name} number "
            f"{counts.min()}, and should be at least {case['min_items']}.",
        )
        require(len(part) or not case["min_items"], f"No row is in {name}.")


def judge_disjoint(case: Case, result: Any) -> None:
    if _is_none(result) and _is_none(case.expected):
        return
    _judge_common(case, result, LABELS)
    require(_shared(case, result) == 0, "A user or an item is in both sets.")
    require(
        not _sets_with_light_users(case, result),
        f"A user has rows in a set, but fewer than {case['min_rows_per_user']}.",
    )
    kept, best = (sum(map(len, _sets(case, split))) for split in (result, case.expected))
    require(kept >= best, f"This meets the rules and keeps {kept} rows, but {best} can be kept.")


def judge_soft(case: Case, result: Any) -> None:
    is_cut_short = "time_runs_out" in case.inputs
    # The driver has already refused a None that throws a split away.
    if _is_none(result) and (is_cut_short or _is_none(case.expected)):
        return
    _judge_common(case, result, SETS)
    users, torn = _fewest_users(case, result), _torn_cliques(case, result)
    require(
        users >= case["min_users"] or not _applies(case, "minimums"),
        f"A set has too few distinct users: {users}.",
    )
    require(not torn, f"Only a part of the clique {torn[:1]} has a row in train.")
    if not is_cut_short:
        shared, best = _shared(case, result), _shared(case, case.expected)
        require(shared <= best, f"This meets the rules, but shares {shared} where {best} will do.")


def _with_our_labels(_: Case, result: Any) -> Iterator[list[str]]:
    """Each way to read the result's own labels, such as 0 and 1, as the docstring's."""
    given = as_list(result, "")
    ours, foreign = [name for name in LABELS if name not in given], set(given) - set(LABELS)
    for names in itertools.permutations(ours, len(foreign)) if foreign else ():
        meaning = dict(zip(foreign, names, strict=True))
        yield [meaning.get(label, label) for label in given]


def _as_labels(case: Case, result: Any) -> Iterator[Any]:
    """The labels in a frame's column or a dict's values, or those of the sets themselves."""
    positions = range(len(case["interactions"]))
    if isinstance(result, pd.DataFrame):
        yield from (result[column] for column in result)
    elif isinstance(result, Mapping) and set(result) == set(positions):
        yield [result[position] for position in positions]
    else:
        parts = result.items() if isinstance(result, Mapping) else zip(LABELS, result, strict=False)
        label = {
            row: name
            for name, part in parts
            for row in (part.index if isinstance(part, pd.DataFrame) else part)
        }
        yield [label.get(position, "dropped") for position in positions]


def _common_mistakes(judge: Judge) -> list[Mistake]:
    def passes_swapped(case: Case, result: Any) -> bool:
        try:
            judge(case, [{"train": "test", "test": "train"}.get(name, name) for name in result])
        except Wrong:
            return False
        return True

    def over_the_ceiling(case: Case, result: Any) -> bool:
        return case["test_share"][1] < _test_share(case, result) < 1

    def under_the_floor(case: Case, result: Any) -> bool:
        return 0 < _test_share(case, result) < case["test_share"][0]

    def enough_rows_only(case: Case, result: Any) -> bool:
        return _fewest(case, result, "nunique") < case["min_items"] <= _fewest(case, result, "size")

    def counted_without_a_row(case: Case, result: Any) -> bool | None:
        low, high = case["test_share"]
        if not low <= _test_share(case, result) <= high:
            return None if set(result) == {"dropped"} else False
        lacks_users = _fewest_users(case, result) < case.get("min_users", 0)
        # A member without a row can also tear a clique, so other faults do not speak against it.
        return lacks_users or _fewest(case, result, "size") < case["min_items"] or None

    return [
        Mistake("swapped", "the labels train and test are swapped.", passes_swapped),
        Mistake(
            "ceiling",
            "test may have at most `high` of the kept rows. Is your ceiling 1 - `high`, a share "
            "of something else, or missing?",
            over_the_ceiling,
        ),
        Mistake(
            "floor",
            "test needs at least `low` of the kept rows. Is that bound rounded down, or missing?",
            under_the_floor,
        ),
        Mistake(
            "rows_for_items",
            "the category minimum counts rows: add up the items' membership variables instead.",
            enough_rows_only,
        ),
        Mistake(
            "one_way",
            "if the minimum is in your model, membership is linked one way only: a node's y can "
            "be 1 with no row in the set. Add that its rows there sum to at least y.",
            counted_without_a_row,
        ),
        Mistake(
            "other_labels",
            "the split is right, but its labels are not the docstring's words.",
            mends=_with_our_labels,
        ),
        Mistake(
            "not_labels",
            "the split is right, but return it as a list with one label for each row.",
            mends=_as_labels,
        ),
    ]


def _light_in(n_sets: int) -> Callable[[Case, Any], bool]:
    """The symptom that up to `n_sets` sets have a user with too few rows, and nothing is shared."""
    return lambda case, result: (
        _sets_with_light_users(case, result) in range(1, n_sets + 1)
        and _shared(case, result) == 0
        and all(map(len, _sets(case, result)))
    )


def _raises(kind: type[Exception]) -> Callable[[Case, Any], bool]:
    return lambda _, result: getattr(result, "kind", None) == kind.__name__


SOLVE_DISJOINT = Exercise(
    name="solve_disjoint",
    title="The disjoint model, with a new rule",
    points=3,
    hints=[
        "Start from the chapter's model, and take the share and the minimum from the arguments. "
        "Multiply the share out: test rows >= low * kept rows, and likewise for high.",
        "The new rule is one constraint for each user and set. It must ask for nothing when the "
        "user's y is 0. Which constraint of the chapter says this for a minimum of one row?",
        "`solver.Solve()` returns a status. Read `solution_value()` only if it is "
        "`Solver.OPTIMAL`, and compare the value with 0.5: a solver's 1 may be 0.999999.",
    ],
    cases=disjoint_cases,
    judge=judge_disjoint,
    criteria=criteria(
        idea="Keeps the most rows in disjoint sets, in which every user has enough rows.",
        share="Keeps test rows / kept rows within both bounds, dropping rows for that if it must.",
        categories="Gives each set enough distinct items of every category.",
        edges="Returns None if no split meets the rules, and copes with repeats and any ids.",
        form='Returns "train", "test" or "dropped" for each row, in order.',
    ),
    mistakes=[
        Mistake(
            "one_set",
            "one of the sets has a user with too few rows: the rule holds in train and in test.",
            _light_in(1),
            cost=0.5,
        ),
        Mistake(
            "summed",
            "the rule on a user's rows is missing, or its sum runs over all users' rows: it needs "
            "one constraint for each user, over that user's rows.",
            _light_in(2),
            cost=0.75,
        ),
        *_common_mistakes(judge_disjoint),
        Mistake(
            "too_strict",
            "some constraint asks for too much. Often it is a user's minimum, which holds only in "
            "a set that the user is in: multiply it by the user's membership variable.",
            lambda _, result: result is not None and _is_none(result),
        ),
    ],
    off_limits=TOOLKIT,
    driver=run_disjoint,
    slow=True,
)

SOLVE_SOFT = Exercise(
    name="solve_soft",
    title="The soft model",
    points=3,
    hints=[
        "One variable a row will do: if x says that it is in test, 1 - x says it is in train. "
        "Keep two membership variables for each user and item, linked to its rows both ways.",
        "Every user and item is in one set or in two. So minimising the sum of all membership "
        "variables minimises the number that are in two.",
        "Give each clique a binary variable, and make each member's y for train equal to it. "
        "`SetTimeLimit` takes whole milliseconds, and the status may then be `Solver.FEASIBLE`.",
    ],
    cases=soft_cases,
    judge=judge_soft,
    criteria=criteria(
        idea="Splits every row so that the fewest users plus items are in both sets.",
        rules="Keeps the test share within both bounds, and meets both minimums in both sets.",
        cliques="Gives a row in train to all the members of each clique, or to none.",
        time_limit="Gives the solver `time_limit` seconds, and returns its best split after them.",
        edges="Returns None if no split meets the rules, and copes with repeats and any ids.",
        form='Returns "train" or "test" for each row, in order.',
    ),
    mistakes=[
        *_common_mistakes(judge_soft),
        Mistake(
            "untied",
            "the cliques do not bind: all the members of one need the same y for train.",
            _torn_cliques,
        ),
        Mistake(
            "no_limit",
            "the solver is not told of `time_limit`: set it before you solve. A limit of 0 "
            "milliseconds means none.",
            _raises(NoTimeLimit),
        ),
        Mistake(
            "wrong_limit",
            "the solver's limit is not `time_limit`. That is in seconds, and `SetTimeLimit` takes "
            "milliseconds.",
            _raises(WrongTimeLimit),
        ),
        Mistake(
            "float_limit",
            "`SetTimeLimit` takes whole milliseconds, and `time_limit` may be 2.5: use `int`.",
            lambda _, result: re.search("(?i)time_?limit', argument 2", result.message) is not None,
        ),
        Mistake(
            "needs_a_proof",
            "a split without a proof will do once time is up: accept the status FEASIBLE too.",
            _raises(SplitDiscarded),
        ),
        Mistake(
            "reads_nothing",
            "time ran out before the solver had a split, so there are no values to read: return "
            "None unless the status is OPTIMAL or FEASIBLE.",
            lambda case, _: case.get("time_runs_out", None) == BEFORE_ANY_SPLIT,
        ),
    ],
    off_limits=TOOLKIT,
    driver=run_soft,
    slow=True,
)
