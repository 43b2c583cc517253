"""The half of a check that holds the expected values: from results to a verdict."""

import warnings
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Literal

from course_utils.checking.calling import outcome
from course_utils.checking.form import FORM_SLIPS
from course_utils.checking.inspecting import is_open, off_limits_used
from course_utils.checking.records import Case, Exercise, Mistake, Raised, Wrong
from course_utils.checking.showing import labelled, size

Status = Literal["passed", "failed", "error", "timeout", "not_attempted"]
LIKELY_CAUSE = "Likely cause:"


@dataclass(frozen=True)
class Failure:
    """A case that an answer failed, what came back, and why that is not right."""

    case: Case
    result: Any
    reason: str

    def report(self, mistake: Mistake | None) -> str:
        """The diagnosis, and then the inputs that show it: for visible cases only."""
        lines = [f"{LIKELY_CAUSE} {mistake.advice}", ""] if mistake else []
        lines += [self.reason, "", f"Case: {self.case.about}", ""]
        lines += [labelled(name, value) for name, value in self.case.inputs.items()]
        lines.append("")
        if self.case.expected is not None:
            lines.append(labelled("expected", self.case.expected))
        if not isinstance(self.result, Raised):
            lines.append(labelled("returned", self.result))
        return "\n".join(lines).replace("\n\n\n", "\n\n").strip()


@dataclass(frozen=True)
class Verdict:
    """How an answer did. `mistake` is the name of the known mistake that it shows, if any."""

    status: Status
    message: str = ""
    mistake: str | None = None

    def _ipython_display_(self) -> None:
        """Show nothing at the end of a cell: `check` has printed the verdict already."""


NOT_ATTEMPTED = Verdict("not_attempted", "Replace the TODO with your code and run its cell again.")


def ready_made(name: str) -> Verdict:
    """The verdict on an answer that uses the off-limits `name`."""
    return Verdict(
        "failed",
        f"This uses {name}, which does the job that the exercise asks you to write, "
        "so it earns nothing here. The docstring says what you may use.",
    )


def judge_case(exercise: Exercise, case: Case, result: Any) -> Failure | None:
    """None if `result` is right for `case`."""
    reason = _reason(exercise, case, result)
    return None if reason is None else Failure(case, result, reason)


def likely_mistake(exercise: Exercise, failures: Iterable[Failure | None]) -> Mistake | None:
    """The known mistake that the evidence singles out, if one does.

    It must show on the first case that fails, since a match on a later one alone may be chance.
    And more of the failed cases must speak for it than against it.
    """
    failed = list(filter(None, failures))
    likely = []
    for mistake in [*exercise.mistakes, *FORM_SLIPS] if failed else ():
        if shows(exercise, mistake, failed[0].case, failed[0].result):
            votes = [shows(exercise, mistake, f.case, f.result) for f in failed]
            # A slip that the exercise does not list itself takes more than one case to believe.
            if votes.count(True) > max(votes.count(False), mistake not in exercise.mistakes):
                if mistake.mends and all(votes):
                    return mistake  # Mending it leaves nothing for another mistake to explain.
                likely.append(mistake)
    return likely[0] if likely else None


def conclude(exercise: Exercise, failures: Iterable[Failure | None]) -> Verdict:
    """Report the likely mistake, on the smallest input that shows it."""
    failed = list(filter(None, failures))
    if not failed:
        return Verdict("passed")
    mistake = likely_mistake(exercise, failed)
    showing = [f for f in failed if not mistake or shows(exercise, mistake, f.case, f.result)]
    # A smaller case that fails in another way would tell another story.
    alike = [f for f in showing if _kind(f) == _kind(showing[0])]
    shown = min(alike, key=lambda failure: size(failure.case.inputs))
    status: Status = "error" if isinstance(shown.result, Raised) else "failed"
    return Verdict(status, shown.report(mistake), mistake.name if mistake else None)


def _kind(failure: Failure) -> str:
    return failure.result.kind if isinstance(failure.result, Raised) else failure.reason


def failures_of(
    exercise: Exercise, answer: Callable[..., Any], cases: Iterable[Case]
) -> Iterator[Failure | None]:
    """Call and judge an answer in this process, a case at a time."""
    for case in cases:
        yield judge_case(exercise, case, outcome(exercise, answer, case.inputs.values()))


def try_cases(exercise: Exercise, answer: Callable[..., Any], cases: Iterable[Case]) -> Verdict:
    return conclude(exercise, failures_of(exercise, answer, cases))


def try_answer(exercise: Exercise, answer: Callable[..., Any]) -> Verdict:
    """The verdict of the visible checks."""
    if is_open(answer):
        return NOT_ATTEMPTED
    if name := off_limits_used(exercise, answer):
        return ready_made(name)
    return try_cases(exercise, answer, exercise.cases())


def _reason(exercise: Exercise, case: Case, result: Any) -> str | None:
    if isinstance(result, Raised):
        place = f"\n  {result.where}" if result.where else ""
        if result.kind == "NotImplementedError":
            return f"The call reached a TODO that is still open: write it, or return first.{place}"
        if result.kind == "NotPlain":
            return f"The function returned {result.message}. See the docstring for what to return."
        return f"The call raised {result.kind}: {result.message}{place}"
    try:
        # A wrong result may overflow or divide by zero in the judge; that is no news to anyone.
        with warnings.catch_warnings(action="ignore"):
            exercise.judge(case, result)
    except Exception as error:
        if result is None:
            return "The function returned None. Is a `return` missing?"
        if isinstance(error, Wrong):
            return str(error)
        return f"The result does not have the form that the docstring describes ({error!r})."
    return None


def shows(exercise: Exercise, mistake: Mistake, case: Case, result: Any) -> bool | None:
    """Whether a wrong result is what `mistake` would give; None if this case cannot tell."""
    try:
        with warnings.catch_warnings(action="ignore"):
            if mistake.symptom:
                found = mistake.symptom(case, result)
                return None if found is None else bool(found)
            if not mistake.mends or isinstance(result, Raised) or result is None:
                return None
            meant = (one for one in mistake.mends(case, result) if one is not result)
            return any(_reason(exercise, case, one) is None for one in meant)
    except Exception:
        return None
