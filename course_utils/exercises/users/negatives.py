"""Drawing negatives: judged by the rules that each draw keeps, and by their distribution."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd

from course_utils.checking import (
    Case,
    Exercise,
    Mistake,
    Raised,
    as_frame,
    as_integers,
    criteria,
    require,
)
from course_utils.checking.chance import could_be_chance, looks_uniform
from course_utils.exercises.users._shared import (
    SAME_SEED,
    SEED,
    TOOLKIT,
    has_note,
    keeping_notes,
    noted,
    own,
)

Pairs = list[tuple[int, int]]
COLUMNS = ["user", "item"]
OTHER_SEED = "again with another seed"


def draw_and_repeat(
    answer: Callable[..., Any],
    positives: pd.DataFrame,
    items: np.ndarray,
    per_positive: int | None = None,
    seed: int | None = None,
    second_seed: int | None = None,
) -> Any:
    """The answer's rows; and those of a call with `second_seed`, if they show a mishandled seed."""
    settings = [setting for setting in (per_positive, seed) if setting is not None]
    rows = answer(positives.copy(), items.copy(), *settings)
    if second_seed is None or not isinstance(rows, pd.DataFrame):
        return rows
    again = answer(positives, items, per_positive, second_seed)
    first, second = (sorted(map(str, frame.to_numpy().tolist())) for frame in (rows, again))
    if (first == second) == (seed == second_seed):
        return rows
    return noted(rows, SAME_SEED if seed == second_seed else OTHER_SEED, again)


def negative_cases() -> Iterator[Case]:
    def case(about: str, users: Any, bought: Any, items: Any, n: int, **second: int) -> Case:
        return Case(
            about,
            positives=pd.DataFrame({"user": users, "item": bought}),
            items=np.array(items),
            per_positive=n,
            seed=0,
            **second,
            criterion=SEED,
        )

    yield case("two users", [7, 3, 7], [10, 11, 12], range(10, 17), 2, second_seed=0)
    yield case("a repeated pair, and an item not on offer", [1, 1, 1], [5, 5, 99], range(9), 3)
    yield case("many users who bought item 0", range(300), 0, range(6), 2, second_seed=1)
    yield case("the same seed twice, for many users", range(20), 0, range(6), 2, second_seed=0)
    yield case("too few items left", [1, 1, 2, 2, 2], [0, 1, 0, 1, 2], range(3), 2)


def pairs_in(result: Any) -> Pairs:
    rows = as_frame(own(result), COLUMNS)[COLUMNS]
    as_integers(rows, (None, 2))  # Only as a check: it goes through floats, which blur long ids.
    return sorted(zip(map(int, rows["user"]), map(int, rows["item"]), strict=True))


def by_user(table: Any) -> defaultdict[int, list[int]]:
    items = defaultdict(list)
    for user, item in pairs_in(table):
        items[user].append(item)
    return items


def surplus(case: Case, result: Any, repeats_count: bool = False) -> dict[int, int]:
    """For each user who has the wrong number of negatives, how many too many."""
    counts, items = Counter(user for user, _ in pairs_in(result)), set(case["items"].tolist())
    for user, bought in by_user(case["positives"]).items():
        n_positives = len(bought if repeats_count else set(bought))
        counts[user] -= min(case.get("per_positive", 2) * n_positives, len(items - set(bought)))
    return {user: count for user, count in counts.items() if count}


def strangers(case: Case, result: Any) -> set[int]:
    return {item for _, item in pairs_in(result)} - set(case["items"].tolist())


def clashes(case: Case, result: Any) -> Pairs:
    return sorted(set(pairs_in(result)) & set(pairs_in(case["positives"])))


def repeats(case: Case, result: Any) -> Pairs:
    return [pair for pair, count in Counter(pairs_in(result)).items() if count > 1]


def faults(case: Case, result: Any) -> list[Callable[..., Any]]:
    return [fault for fault in (strangers, clashes, repeats, surplus) if fault(case, result)]


def _marked(case: Case, table: Any) -> np.ndarray:
    """Users by items: whether the pair is in the table."""
    items = by_user(table)
    users = np.unique(case["positives"]["user"]).tolist()
    return np.array([(case["items"][:, None] == items[user]).any(axis=1) for user in users])


def favours_no_item(bought: np.ndarray, drawn: np.ndarray) -> bool:
    """Whether each item gets its share. So must groups of items, where a faint bias adds up."""
    n_items = bought.shape[1]
    places = np.arange(n_items)
    groups = np.array(
        [bought.any(axis=0), *(places * n // n_items == i for n in (2, 8) for i in range(n))]
    )
    on_offer, hits = (
        np.hstack([marks, marks @ groups.T.astype(int)]) for marks in (~bought, drawn)
    )
    n_drawn, n_left = drawn.sum(axis=1, keepdims=True), (~bought).sum(axis=1, keepdims=True)
    expected = (on_offer * n_drawn / np.maximum(n_left, 1)).sum(axis=0)
    trials = np.minimum(on_offer, n_drawn).sum(axis=0)
    return could_be_chance(hits.sum(axis=0), trials, expected / np.maximum(trials, 1))


def favours_no_set(bought: np.ndarray, drawn: np.ndarray) -> bool:
    """Where all users have one choice: is every set as likely, whatever the last user got?"""
    n_sets = math.comb((~bought[0]).sum(), drawn[0].sum())
    if (bought != bought[0]).any() or n_sets > len(drawn):
        return True
    alike = (drawn[:-1:2] == drawn[1::2]).all(axis=1)
    return looks_uniform(map(tuple, drawn.tolist()), n_sets) and could_be_chance(
        alike.sum(), len(alike), 1 / n_sets
    )


def judge_negatives(case: Case, result: Any) -> None:
    require(not strangers(case, result), "Some of the negatives are not among `items`.")
    require(not (both := clashes(case, result)), f"These pairs are positives: {both[:3]}.")
    require(not (twice := repeats(case, result)), f"These pairs occur twice: {twice[:3]}.")
    for user, count in surplus(case, result).items():
        amount = f"{abs(count)} too {'many' if count > 0 else 'few'}"
        require(False, f"User {user} has the wrong number of negatives: {amount}.")
    marks = _marked(case, case["positives"]), _marked(case, result)
    require(favours_no_item(*marks), "Some items are drawn far more often than others.")
    require(favours_no_set(*marks), "The draws follow a pattern, within a user or between users.")
    if case.criterion == SEED:
        require(
            not has_note(result, SAME_SEED), "A second call with the same seed gave other rows."
        )
        require(not has_note(result, OTHER_SEED), "Another seed gave the very same rows.")


def _is_biased(case: Case, result: Any) -> bool:
    """Whether the draws are random and keep every rule, but are not uniform."""
    if faults(case, result) or has_note(result, OTHER_SEED):
        return False
    marks = _marked(case, case["positives"]), _marked(case, result)
    return not (favours_no_item(*marks) and favours_no_set(*marks))


def _is_one_draw(case: Case, result: Any) -> bool:
    bought, drawn = by_user(case["positives"]), by_user(result)
    choices = {tuple(items) for items in bought.values()}
    draws = {(tuple(items), tuple(drawn[user])) for user, items in bought.items()}
    return len(draws) == len(choices) < len(bought) and _is_biased(case, result)


def _is_a_little_short(case: Case, result: Any) -> bool:
    lacking = [-count for count in surplus(case, result).values()]
    # Leaving `per_positive` out of the count loses a third or more.
    is_little = 0 < sum(lacking) < 0.4 * len(pairs_in(result))
    return is_little and min(lacking) > 0 and faults(case, result) == [surplus]


def _shuns_others_items(case: Case, result: Any) -> bool | None:
    bought = _marked(case, case["positives"])
    if (bought == bought[0]).all():
        return None
    unbought = case["items"][~bought.any(axis=0)]
    narrowed = Case(case.about, **case.inputs | {"items": unbought})
    return not faults(narrowed, result) and bool(faults(case, result) or _is_biased(case, result))


@keeping_notes
def _without_positives(case: Case, rows: Any) -> Iterator[pd.DataFrame]:
    negatives = Counter(pairs_in(rows)) - Counter(pairs_in(case["positives"]))
    yield pd.DataFrame(negatives.elements(), columns=COLUMNS)


@keeping_notes
def _as_table(_: Case, rows: Any) -> Iterator[pd.DataFrame]:
    if isinstance(rows, dict | pd.Series) and "user" not in rows:
        rows = [(user, item) for user, items in rows.items() for item in np.ravel(items)]
    table = pd.DataFrame(rows)
    table = table.set_axis(COLUMNS, axis=1) if len(table) else pd.DataFrame(columns=COLUMNS)
    yield table.explode("item").dropna()


SAMPLE_NEGATIVES = Exercise(
    name="sample_negatives",
    title="Negative sampling",
    points=2,
    hints=[
        "Make one generator, `np.random.default_rng(seed)`, and then loop over "
        '`positives.groupby("user")`.',
        "For each user, first work out which items are allowed (`np.isin` helps) and how many to "
        "draw. Then one call of `rng.choice(..., replace=False)` does it, and always ends.",
    ],
    cases=negative_cases,
    judge=judge_negatives,
    driver=draw_and_repeat,
    criteria=criteria(
        idea="Draws each user's share of different items, uniformly from those they did not buy.",
        seed="Gives the same rows for the same seed, 0 included, and other rows for another.",
        edges="Copes with repeated pairs, items not on offer, too few items left, and any ids.",
        form="Returns a frame of the negatives alone, with the ids in the columns user and item.",
    ),
    mistakes=[
        Mistake(
            "not_the_table",
            "the draws are right: return them as a DataFrame with a row for each negative, and "
            "the columns `user` and `item`.",
            mends=_as_table,
        ),
        Mistake(
            "with_positives",
            "the positives are returned too: return the negatives alone.",
            mends=_without_positives,
        ),
        Mistake(
            "positions",
            "these are positions in `items`: return the ids that stand there.",
            mends=keeping_notes(lambda case, rows: [rows.assign(item=case["items"][rows["item"]])]),
        ),
        Mistake("own_items", "a user's own items can be drawn: take them out first.", clashes),
        Mistake(
            "replacement",
            "a user can get an item twice: draw all theirs at once, with `replace=False`.",
            lambda case, result: faults(case, result) == [repeats],
            cost=0.5,
        ),
        Mistake(
            "repeated_pairs",
            "a pair that is in `positives` twice earned negatives twice: count distinct items.",
            lambda case, result: surplus(case, result) and not surplus(case, result, True),
        ),
        Mistake(
            "others_items",
            "an item that anyone bought is never drawn: rule out only the user's own.",
            _shuns_others_items,
            cost=0.5,
        ),
        Mistake(
            "falls_short",
            "some users get too few. If you drop draws that are positives or repeats, draw again "
            "until there are enough.",
            _is_a_little_short,
            cost=0.5,
        ),
        Mistake(
            "same_draw",
            "all users get the same draw: make one generator before the loop, and draw from it "
            "anew for each user.",
            _is_one_draw,
            cost=0.5,
        ),
        Mistake(
            "biased",
            "the draw is random, but not uniform: every set of a user's allowed items must be as "
            "likely as any other. `rng.choice(allowed, size, replace=False)` sees to that.",
            _is_biased,
            cost=0.5,
        ),
        Mistake(
            "unseeded",
            "the draws do not come from `seed`.",
            lambda case, result: (
                not faults(case, result)
                and (has_note(result, SAME_SEED) or has_note(result, OTHER_SEED))
            ),
        ),
        Mistake(
            "too_few_left",
            "more items are asked for than a user has left: take the smaller number.",
            lambda case, result: isinstance(result, Raised) and "larger" in result.message.lower(),
        ),
    ],
    off_limits=TOOLKIT,
)
