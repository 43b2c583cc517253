"""The three metrics, and the evaluation with revealed profiles."""

from collections.abc import Callable, Iterator
from math import isnan
from statistics import fmean
from typing import Any

from course_utils.checking import (
    Case,
    Exercise,
    Mistake,
    Raised,
    as_number,
    close,
    criteria,
    gives,
    require,
)
from course_utils.exercises.sequences._shared import TOOLKIT

_NO_TRUTH = "metric was given an empty ground truth after a profile of length {}"
_METRIC_EDGES = "Copes with empty lists, no hit, lists of any length, and any ids."
_METRIC_FORM = "Returns one number from 0 to 1, not rounded."


def _lists(about: str, truth: str, recommended: str, expected: float, **slips: float) -> Case:
    return Case(
        about,
        ground_truth=list(truth),
        recommended=list(recommended),
        expected=expected,
        facts=slips,
    )


def _empty_lists() -> Iterator[Case]:
    yield _lists("no hit", "ab", "cd", 0.0)
    yield _lists("an empty list", "a", "", 0.0)
    yield _lists("an empty truth", "", "a", 0.0)


def judge_metric(case: Case, result: Any) -> None:
    require(close(as_number(result), case.expected), "That is not the score of this list.")


def _mistakes(cost: float | None = None, /, **advice: str) -> list[Mistake]:
    return [Mistake(name, text, gives(name), cost=cost) for name, text in advice.items()]


def _divides_by_zero(advice: str) -> Mistake:
    return Mistake(
        "empty",
        advice,
        lambda case, result: isinstance(result, Raised) and result.kind == "ZeroDivisionError",
    )


def precision_cases() -> Iterator[Case]:
    yield _lists("two hits in five", "abc", "xbyaz", 2 / 5, recall=2 / 3, count=2)
    yield _lists("repeats", "aa", "axay", 1 / 3, length=1 / 4, repeats=2 / 4)
    yield from _empty_lists()


PRECISION = Exercise(
    name="precision",
    title="Precision",
    points=1,
    hints=["Make both lists sets; `&` gives the hits. Deal with an empty list before you divide."],
    cases=precision_cases,
    judge=judge_metric,
    criteria=criteria(
        idea="Divides the number of hits by the number of items recommended.",
        repeats="Counts a repeated item once.",
        edges=_METRIC_EDGES,
        form=_METRIC_FORM,
    ),
    mistakes=[
        *_mistakes(
            recall="this divides by the size of the truth, which is recall.",
            count="this is the number of hits: divide by the number of items recommended.",
            length="this divides by the list's length: divide by its distinct items.",
            repeats="an item that is recommended twice is counted twice: use sets.",
        ),
        _divides_by_zero("nothing was recommended: return 0 before you divide."),
    ],
)


def recall_cases() -> Iterator[Case]:
    yield _lists("two of three found", "abc", "xbyaz", 2 / 3, precision=2 / 5, count=2)
    yield _lists("repeats in the truth", "abac", "a", 1 / 3, length=1 / 4, repeats=2 / 4)
    yield _lists("repeats in the list", "ab", "aa", 1 / 2, repeats=1)
    yield from _empty_lists()


RECALL = Exercise(
    name="recall",
    title="Recall",
    points=1,
    hints=["The hits are the same as for precision. Only what you divide by differs."],
    cases=recall_cases,
    judge=judge_metric,
    criteria=criteria(
        idea="Divides the number of hits by the number of items in the truth.",
        repeats="Counts a repeated item once.",
        edges=_METRIC_EDGES,
        form=_METRIC_FORM,
    ),
    mistakes=[
        *_mistakes(
            precision="this divides by the number of items recommended, which is precision.",
            count="this is the number of hits: divide by the number of items in the truth.",
            length="this divides by the truth's length: divide by its distinct items.",
            repeats="an item that occurs twice is counted twice: use sets.",
        ),
        _divides_by_zero("the truth is empty: return 0 before you divide."),
    ],
)


def rank_cases() -> Iterator[Case]:
    yield _lists(
        "hits at ranks 3 and 5",
        "ab",
        "xybza",
        1 / 3,
        from_zero=1 / 2,
        from_two=1 / 4,
        truth_order=1 / 5,
        summed=1 / 3 + 1 / 5,
        rank=3,
        early_return=0,
    )
    yield _lists("a hit at rank 1", "a", "ax", 1.0, early_return=1)
    yield _lists("repeats before the hit", "a", "xxxya", 1 / 5, distinct=1 / 3, from_zero=1 / 4)
    yield from _empty_lists()


RECIPROCAL_RANK = Exercise(
    name="reciprocal_rank",
    title="Reciprocal rank",
    points=1,
    hints=["Loop over `enumerate(recommended, start=1)`, and return at the first hit."],
    cases=rank_cases,
    judge=judge_metric,
    criteria=criteria(
        idea="Finds the first recommended item that is in the truth, and inverts its position.",
        repeats="Lets a repeated item take up a position each time, and scores the first hit.",
        edges=_METRIC_EDGES,
        form=_METRIC_FORM,
    ),
    mistakes=[
        *_mistakes(
            0.5,
            from_zero="positions are counted from 0: count from 1.",
            from_two="each position is one too high: the top of the list is position 1.",
            rank="this is the position itself: return 1 over it.",
        ),
        *_mistakes(
            truth_order="this is not the first hit: walk down the recommended list, and stop at "
            "the first item that is anywhere in the truth.",
            summed="every hit adds to the score, but only the first counts.",
            early_return="the search ends at the first miss: return 0 only after the loop.",
            distinct="repeats were removed first, but each takes up a position.",
        ),
    ],
)


def run_evaluation(
    answer: Callable[..., Any],
    sequences: list[list[int]],
    given_k: int,
    look_ahead: Any,
    step: int,
    by_position: bool = False,
) -> Any:
    """Run the answer with a made-up metric, which depends on all of the profile and the truth.

    With `by_position` it depends on their order too. A profile of zeros gets an empty list.
    """

    def recommend(profile: list[int]) -> list[int]:
        return [10 * item for item in profile] if any(profile) else []

    def total(items: list[int]) -> int:
        return sum(item * (place if by_position else 1) for place, item in enumerate(items, 1))

    def metric(ground_truth: list[int], recommended: list[int]) -> float:
        if len(ground_truth) == 0:
            raise ValueError(_NO_TRUTH.format(len(recommended)))
        return total(recommended) - total(ground_truth)

    return answer(recommend, metric, sequences, given_k, look_ahead, step)


def evaluation_cases() -> Iterator[Case]:
    def case(about: str, rows: list, protocol: tuple, *scores: list, **slips: float) -> Case:
        return Case(
            f"{about}. Here recommend multiplies the profile's items by 10, and metric is "
            "sum(recommended) - sum(ground_truth). "
            f"Its scores should be {' and '.join(map(str, scores))}",
            sequences=rows,
            given_k=protocol[0],
            look_ahead=protocol[1],
            step=protocol[2],
            expected=fmean(map(fmean, scores)),
            facts=slips,
        )

    first = {"static": 8, "last_lost": 17.5, "sliding": 17, "peeks": 181 / 3, "swapped": -91 / 3}
    first |= {"first_lost": 41.5, "long_truth": 28, "scores_summed": 91}
    second = {"pooled": 80 / 3, "averages_summed": 62.5, "carried_over": (17.5 + 80 / 3) / 2}
    yield case("one event at a time", [[1, 2, 3, 4]], (1, 1, 1), [8, 27, 56], **first)
    yield case("two sequences", [[1, 2, 3], [5, 5]], (1, 1, 1), [8, 27], [45], **second)
    yield case("a sequence to skip", [[4], [1, 2]], (1, 1, 1), [8], short_counted=4)
    yield case("a step and a look_ahead of 2", [[1, 2, 3, 4]], (1, 2, 2), [5, 56])
    yield case("a negative given_k", [[1, 2, 3, 4, 5], [6, 7]], (-2, "all", 1), [51, 95])
    uneven = [[1, 2], [1, 2, 3, 4]]
    yield case("a negative given_k, twice", uneven, (-1, 1, 1), [8], [56], overwritten=115 / 6)
    yield case('"all", twice', uneven, (1, "all", 5), [8], [1], overwritten=6.5)


def judge_evaluation(case: Case, result: Any) -> None:
    require(close(as_number(result), case.expected), "That is not the mean of the averages.")


def _averages_nothing(case: Case, result: Any) -> bool | None:
    if case["given_k"] < 0:
        return None  # A short sequence that is kept then has an empty profile, and so a score.
    if isinstance(result, Raised):
        failed = result.kind in ("ZeroDivisionError", "StatisticsError")
    else:
        failed = isnan(result)
    return failed and case["given_k"] in map(len, case["sequences"])


EVALUATE_REVEALED = Exercise(
    name="evaluate_revealed",
    title="Evaluate with revealed profiles",
    points=3,
    hints=[
        "Think of a cut: the profile is `sequence[:cut]`, and the truth starts at `sequence[cut]`.",
        "The first cut is `given_k`, or `len(sequence) + given_k` if that is negative. Then "
        "`range(first, len(sequence), step)` gives them all.",
        "Keep two lists: the scores of the present sequence, and the average of each sequence.",
    ],
    cases=evaluation_cases,
    judge=judge_evaluation,
    driver=run_evaluation,
    criteria=criteria(
        idea="Scores each profile, from the first given_k events on, against what follows it.",
        settings="Follows look_ahead and step, and counts a negative given_k from the end.",
        averaging="Averages within each sequence first, so that all sequences weigh the same.",
        edges="Skips short sequences, keeps repeats and order, and scores every profile, even with "
        "nothing recommended.",
        form="Returns one number, not rounded.",
    ),
    mistakes=[
        *_mistakes(
            0.5,
            last_lost="the last profile is not scored: it is all but the last event.",
            first_lost="the first profile is not scored: it has exactly given_k events.",
            peeks="the profile contains the event that it is to predict: end it one sooner.",
            long_truth="the ground truth is one event too long: it has look_ahead events.",
            swapped="the metric takes the ground truth first.",
            scores_summed="the scores of a sequence are added up: divide by their number.",
            averages_summed="the averages of the sequences are added up: return their mean.",
            carried_over="one sequence's scores count for the next too: start a new list for each.",
        ),
        *_mistakes(
            0.75, sliding="the profile loses its oldest events: it always starts at the first."
        ),
        *_mistakes(
            static="only the first profile is scored: go on while an event follows the profile.",
            pooled="all profiles are averaged together, so long sequences weigh more: average "
            "within each sequence first.",
            short_counted="a skipped sequence still counts, as 0: leave it out of the mean.",
            overwritten="given_k or look_ahead is overwritten in the loop, so one sequence's "
            "value is used for the next: give the result a new name.",
        ),
        Mistake(
            "too_far",
            "the whole sequence is taken as a profile: stop while an event still follows.",
            lambda case, result: any(
                result.message == _NO_TRUTH.format(len(row)) for row in case["sequences"] if row
            ),
            cost=0.5,
        ),
        Mistake(
            "not_averaged",
            "these are the averages of the sequences: return their mean.",
            mends=lambda case, result: [fmean(result)],
        ),
        Mistake(
            "short_kept",
            "a sequence of exactly abs(given_k) events has no profile to average: skip it.",
            _averages_nothing,
        ),
    ],
    off_limits=TOOLKIT,
)
