"""The audit of a split."""

import difflib
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import pandas as pd

from course_utils.checking import Case, Exercise, Mistake, criteria, require
from course_utils.exercises.splitting.tables import TOOLKIT, as_list, table

RULES = ("shared_users", "shared_items", "test_share", "min_users", "min_items")

rows = partial(table, categories="aaaaaabbbb")


def case(
    about: str, train: str, test: str, rules: tuple[tuple[float, float], int, int], *broken: str
) -> Case:
    inputs = dict(zip(("test_share", "min_users", "min_items"), rules, strict=True))
    return Case(about, train=rows(train), test=rows(test), **inputs, expected=set(broken))


def cases() -> Iterator[Case]:
    train, share = "0-0 0-1 1-1", "test_share"
    yield case("a good split, with a quarter in test", train, "2-2", ((0.2, 0.45), 1, 1))
    yield case("a quarter is below 0.3", train, "2-2", ((0.3, 0.45), 1, 1), share)
    yield case("a half is above 0.4", train, "2-2 2-3 3-3", ((0.2, 0.4), 1, 1), share)
    yield case("a share at its upper bound", train, "2-2 3-3", ((0.2, 0.4), 2, 2))
    yield case("a share at its lower bound", train, "2-2", ((0.25, 0.4), 1, 1))
    wide = (0.0, 0.5)
    yield case("a user in both sets", train, "1-2", (wide, 1, 1), "shared_users")
    yield case("an item in both sets", train, "2-0", (wide, 1, 1), "shared_items")
    yield case("user 2 and item 2 are different things", "2-0", "0-2", (wide, 1, 1))
    yield case("two rows of one user", train, "2-2 2-3", (wide, 2, 1), "min_users")
    yield case("two rows of one item", train, "2-2 3-2", (wide, 1, 2), "min_items")
    yield case("a category that train lacks", train, "2-2 2-6", (wide, 1, 1), "min_items")
    yield case("too few of everything", train, "2-2", (wide, 4, 4), "min_users", "min_items")
    yield case("an empty test set", train, "", ((0.2, 0.4), 1, 1), share, "min_users", "min_items")


def judge(case: Case, result: Any) -> None:
    named = set(as_list(result, "The result"))
    require(named <= case.expected, f"No rule in {sorted(named - case.expected)} is broken here.")
    require(named == case.expected, f"The split also breaks {sorted(case.expected - named)}.")


def _misjudges(rule: str, holds: Callable[[Case], object]) -> Callable[[Case, Any], bool]:
    """The symptom that `rule` alone is wrong, and just as it would be if `holds` decided it."""

    def symptom(case: Case, result: Any) -> bool:
        named = set(as_list(result, ""))
        return named ^ case.expected == {rule} and (rule in named) != bool(holds(case))

    return symptom


def _share_slip(
    name: str, advice: str, holds: Callable[..., bool], cost: float | None = None
) -> Mistake:
    """`holds` gets the rows in train, the rows in test, low and high."""

    def on_counts(case: Case) -> bool:
        return holds(len(case["train"]), len(case["test"]), *case["test_share"])

    return Mistake(name, advice, _misjudges("test_share", on_counts), cost=cost)


def _enough_rows(case: Case) -> bool:
    return min(len(case["train"]), len(case["test"])) >= case["min_users"]


def _enough_rows_by_category(case: Case) -> bool:
    counts = pd.DataFrame(
        {part: case[part]["category"].value_counts() for part in ("train", "test")}
    )
    return counts.fillna(0).to_numpy().min() >= case["min_items"]


def _skips_an_absent_category(case: Case, result: Any) -> bool:
    lacks_one = set(case["train"]["category"]) != set(case["test"]["category"])
    return _misjudges("min_items", lambda _: True)(case, result) and lacks_one


def _left_out(rule: str) -> Mistake:
    advice = f'"{rule}" is not reported where it is broken: is all of that rule in your code?'
    return Mistake(f"without_{rule}", advice, _misjudges(rule, lambda _: True), cost=0.5)


def _respelled(_: Case, result: Any) -> list[set[str]]:
    names = as_list(result, "")
    return [{difflib.get_close_matches(name.lower(), RULES, 1)[0] for name in names}]


AUDIT_SPLIT = Exercise(
    name="audit_split",
    title="Audit a split",
    points=2,
    hints=[
        'Take one rule at a time. `set(train["user"]) & set(test["user"])` holds the shared '
        "users, and `.nunique()` counts distinct values.",
        "Collect the categories from both frames first. Grouping one frame by category skips "
        "a category that it lacks, which is the worst way to break the rule.",
    ],
    cases=cases,
    judge=judge,
    criteria=criteria(
        idea="Names each of the five rules that a split plainly breaks, and no other.",
        share="Compares test rows / all rows with both bounds, and allows the bounds themselves.",
        minimums="Counts distinct users, and distinct items of each category, in both sets.",
        edges="Copes with an empty set, a category that one set lacks, and ids of any kind.",
        form="Returns a set of the names of the broken rules, spelled as in the docstring.",
    ),
    mistakes=[
        _share_slip(
            "strict",
            "a share that equals a bound is allowed: compare with <=.",
            lambda train, test, low, high: low < test / (train + test) < high,
        ),
        _share_slip(
            "swapped",
            "this is the share of the rows in train: the rule is about test.",
            lambda train, test, low, high: low <= train / (train + test) <= high,
            cost=0.5,
        ),
        _share_slip(
            "ratio",
            "this divides test by train: divide by train plus test.",
            lambda train, test, low, high: low <= test / train <= high,
        ),
        _share_slip(
            "ceiling",
            "the ceiling on the test share is `high` itself. Is yours 1 - `high`, or missing?",
            lambda train, test, low, high: low <= test / (train + test) <= 1 - high,
            cost=0.5,
        ),
        Mistake(
            "rows_for_users",
            "this counts rows, but the rule is on distinct users.",
            _misjudges("min_users", _enough_rows),
        ),
        Mistake(
            "rows_for_items",
            "this counts a category's rows, but the rule is on distinct items.",
            _misjudges("min_items", _enough_rows_by_category),
        ),
        Mistake(
            "absent",
            "a category with no row in a set was skipped, but it has 0 items there.",
            _skips_an_absent_category,
        ),
        *map(_left_out, RULES),
        Mistake(
            "none_for_empty",
            "a split that breaks no rule gives an empty set, not None.",
            lambda case, result: result is None and not case.expected,
            cost=0.25,
        ),
        Mistake("spelling", "a rule's name is not spelled as in the docstring.", mends=_respelled),
        Mistake(
            "flags",
            "this gives True or False for each rule: return the names of the broken ones.",
            mends=lambda _, result: [
                {rule for rule, flag in result.items() if flag == broken}
                for broken in (True, False)
            ],
        ),
        Mistake(
            "those_that_hold",
            "these are the rules that hold: return those that are broken.",
            mends=lambda _, result: [set(RULES) - set(as_list(result, ""))],
        ),
    ],
    off_limits=TOOLKIT,
)
