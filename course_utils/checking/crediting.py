"""From an answer's results to the criteria that it meets, and its share of the points."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from course_utils.checking.form import FORM_SLIPS
from course_utils.checking.judging import Failure, failures_of, likely_mistake, shows
from course_utils.checking.records import EDGES, FORM, IDEA, Case, Criterion, Exercise, Mistake

Failures = Sequence[Failure | None]


class Finding(NamedTuple):
    """A criterion, and whether it is met. None: it cannot be judged while the idea is missed."""

    criterion: Criterion
    is_met: bool | None
    failures: list[Failure]


class Credit(NamedTuple):
    share: float
    findings: list[Finding]
    mistake: Mistake | None
    #: Whether the share is what the mistake's record says, and not the criteria's sum.
    is_by_record: bool = False


def credit(exercise: Exercise, visible: Failures, hidden: Failures) -> Credit:
    """A criterion is met if all its hidden cases pass, so that the seed decides nothing."""
    failed = list(filter(None, hidden))
    slip = _slip_of_form(exercise, failed)
    if slip:
        failed = [f for f in failed if not shows(exercise, slip, f.case, f.result)]
    missed = {failure.case.criterion for failure in failed} | ({FORM} if slip else set())
    if not missed and any(visible):
        missed = {EDGES}
    findings = [
        Finding(
            criterion,
            None if IDEA in missed and criterion.name != IDEA else criterion.name not in missed,
            [failure for failure in failed if failure.case.criterion == criterion.name],
        )
        for criterion in exercise.criteria
    ]
    share = sum(finding.criterion.weight for finding in findings if finding.is_met)
    mistake = slip or likely_mistake(exercise, visible) or _explaining(exercise, failed)

    # Memorised outputs can imitate a slip on the visible cases, so it must show on these too.
    of_the_idea = [failure for failure in failed if failure.case.criterion == IDEA]
    if slip and slip.cost is not None:
        form = next(criterion for criterion in exercise.criteria if criterion.name == FORM)
        return Credit(round(max(share + form.weight - slip.cost, 0), 4), findings, slip, True)
    if (known := _explaining(exercise, of_the_idea)) and known.cost is not None:
        return Credit(round(1 - known.cost, 4), findings, known, True)
    return Credit(round(share, 4), findings, mistake)


def _slip_of_form(exercise: Exercise, failed: list[Failure]) -> Mistake | None:
    """The one slip whose mending makes the idea's cases pass, or else several other criteria.

    A faint slip, such as rounding, may pass the idea's cases. It is still paid for only once.
    """
    missed = {failure.case.criterion for failure in failed}
    if IDEA in missed:
        failed = [failure for failure in failed if failure.case.criterion == IDEA]
    elif len(missed) < 2:
        return None
    slips = [slip for slip in [*exercise.mistakes, *FORM_SLIPS] if slip.mends]
    return next((s for s in slips if _shows_on_all(exercise, s, failed)), None)


def _explaining(exercise: Exercise, failed: list[Failure]) -> Mistake | None:
    known = exercise.mistakes if failed else ()
    return next((mistake for mistake in known if _shows_on_all(exercise, mistake, failed)), None)


def _shows_on_all(exercise: Exercise, mistake: Mistake, failed: list[Failure]) -> bool:
    return all(shows(exercise, mistake, failure.case, failure.result) for failure in failed)


def credit_for(
    exercise: Exercise, answer: Callable[..., Any], hidden_cases: Sequence[Case]
) -> Credit:
    """Call an answer in this process, and credit it as the grader would."""
    visible, hidden = (
        list(failures_of(exercise, answer, cases)) for cases in (exercise.cases(), hidden_cases)
    )
    return credit(exercise, visible, hidden)
