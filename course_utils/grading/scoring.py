"""From what an answer's process sent back to a verdict and a share of the points."""

import builtins
import errno
import os
import pickle
import re
import threading
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from course_utils.checking import IDEA, Case, Exercise, Raised, plain
from course_utils.checking.crediting import credit
from course_utils.checking.inspecting import banned_names
from course_utils.checking.judging import (
    LIKELY_CAUSE,
    Failure,
    Status,
    Verdict,
    conclude,
    judge_case,
    ready_made,
)
from course_utils.grading.doubts import surroundings_doubt
from course_utils.grading.reading.program import Answer
from course_utils.grading.running.launching import Launcher
from course_utils.grading.running.protocol import Job
from course_utils.grading.running.trial import Trial, run_trial

_ADVICE = {
    "EOFError": "Nobody is there to answer input(): take what you need as an argument.",
    "SystemExit": "exit() ends the answer without a result: return the result instead.",
    "PermissionError": "An answer cannot use the network, programs, or files outside its folder.",
    "FileNotFoundError": "Only the notebook is handed in: an answer gets its data as arguments.",
}
# Judges silence warnings, which threads cannot do side by side.
_JUDGING = threading.Lock()
#: In place of the result of the case that an answer was stopped on, and of those after it.
_STOPPED, _NOT_TRIED = Raised("Stopped", ""), Raised("NotTried", "")
_SYNTAX_DOUBT = "has a syntax error, in it or in what it uses"
_CASES_NAMED = 3


class CriterionMark(NamedTuple):
    """A criterion, whether it is met (None if it was not judged), and the cases that failed."""

    name: str
    weight: float
    text: str
    is_met: bool | None
    cases_missed: tuple[str, ...]

    @property
    def verdict(self) -> str:
        return {True: "Met", False: "Missed", None: "Not judged"}[self.is_met]

    @property
    def evidence(self) -> str:
        """A sentence that names the first few cases that failed, if any did."""
        named, others = self.cases_missed[:_CASES_NAMED], self.cases_missed[_CASES_NAMED:]
        more = f"; and {len(others)} more" if others else ""
        return f"Not right on: {'; '.join(named)}{more}." if self.is_met is False and named else ""


@dataclass(frozen=True)
class Outcome:
    """How one answer did, before points are put to it."""

    status: Status
    share: float = 0.0
    #: For the learner. It holds nothing that the answer made while it had a hidden input.
    message: str = ""
    mistake: str | None = None
    #: Why the instructor should look, if the answer may have deserved more.
    doubt: str = ""
    #: Whether a run on a less busy machine might end otherwise.
    is_provisional: bool = False
    metric: str | None = None
    value: float | None = None
    criteria: tuple[CriterionMark, ...] = ()


class Checks:
    """An exercise's cases, visible first, with their inputs ready to send."""

    def __init__(self, exercise: Exercise, hidden: Sequence[Case]):
        self.exercise, self.visible, self.hidden = exercise, list(exercise.cases()), hidden
        self.inputs = [pickle.dumps(list(c.inputs.values())) for c in [*self.visible, *hidden]]


def without_running(answer: Answer) -> Outcome:
    """The outcome of an answer that has no program."""
    if answer.faults:
        return Outcome("error", message="\n\n".join(answer.faults), doubt=_SYNTAX_DOUBT)
    if answer.misplaced:
        doubt = f"seems to be answered {answer.misplaced}"
        message = f"It {doubt}. Only a function with the exercise's name, in a code cell, counts."
        return Outcome("not_attempted", message=message, doubt=doubt)
    return Outcome("not_attempted", message="The function is still the stub, or is not there.")


def score(
    answer: Answer, checks: Checks, job: Job, launcher: Launcher, cancelled: threading.Event
) -> Outcome:
    """Run an answer. Its second reading counts only if it passes where the first does not."""
    outcomes = []
    for steps in answer.readings:
        trial = run_trial(launcher, job._replace(steps=steps), checks.inputs, cancelled)
        results = _all_results(checks, trial, job._replace(steps=steps), launcher, cancelled)
        with _JUDGING:
            outcome, passes_visible = _judge(checks, trial, results)
        outcomes.append(_with_root_causes(outcome, answer, trial, passes_visible))
        if passes_visible:
            return outcomes[-1]
    return outcomes[0]


def _all_results(
    checks: Checks, trial: Trial, job: Job, launcher: Launcher, cancelled: threading.Event
) -> list[bytes | Raised]:
    """A result for every case. A loop or a crash on one costs only that case's criterion."""
    groups = [None] * len(checks.visible) + [case.criterion for case in checks.hidden]
    results = list(trial.results)
    while (stopped := len(results)) < len(groups):
        is_hopeless = groups[stopped] == IDEA or not any(isinstance(r, bytes) for r in results)
        later = (i for i in range(stopped, len(groups)) if groups[i] != groups[stopped])
        start = len(groups) if is_hopeless else next(later, len(groups))
        results += [_STOPPED, *[_NOT_TRIED] * (start - stopped - 1)]
        if start < len(groups):
            results += run_trial(launcher, job, checks.inputs[start:], cancelled).results
    return results


def _judge(checks: Checks, trial: Trial, sent: list[bytes | Raised]) -> tuple[Outcome, bool]:
    """The outcome, and whether the answer passed the visible cases."""
    exercise, n_visible = checks.exercise, len(checks.visible)
    if trial.obstacle in banned_names(exercise):
        message = ready_made(trial.obstacle).message
        return Outcome("failed", message=message, doubt=f"uses {trial.obstacle}"), False
    if trial.obstacle:
        message = f"After its cells have run, {exercise.name} is not a function."
        return Outcome("error", message=message, doubt="could not be defined"), False

    cases, results = [*checks.visible, *checks.hidden], list(map(_decoded, sent))
    failures = [judge_case(exercise, *pair) for pair in zip(cases, results, strict=True)]
    visible = conclude(exercise, failures[: min(n_visible, len(trial.results))])
    if exercise.standing and checks.hidden:
        outcome = _by_standing(checks, results[n_visible:], visible)
    else:
        outcome = _by_criteria(checks, failures, visible)
    if not outcome.share and all(
        isinstance(result, Raised) for result in results[n_visible:] or [0]
    ):
        outcome = replace(outcome, status="error")
    if stop := trial.stop:
        reached = len(trial.results)
        where = f' on the case "{cases[reached].about}"' if reached < len(cases) else ""
        cause = f"The answer was stopped{'' if trial.running else where}. It {stop.cause}"
        outcome = replace(
            outcome,
            status="failed" if outcome.share else "timeout" if stop.is_timeout else "error",
            message=_paragraphs(cause if cause.endswith("?") else f"{cause}.", outcome.message),
            doubt=stop.cause.partition(". ")[0],
            is_provisional=stop.is_doubtful,
        )
    return outcome, not any(failures[:n_visible])


def _by_criteria(checks: Checks, failures: list[Failure | None], visible: Verdict) -> Outcome:
    n_visible = len(checks.visible)
    if not checks.hidden:
        status: Status = (
            "failed" if any(failures) and visible.status == "passed" else visible.status
        )
        return Outcome(
            status, float(not any(failures)), _with_advice(visible.message), visible.mistake
        )
    earned = credit(checks.exercise, failures[:n_visible], failures[n_visible:])
    marks = tuple(
        CriterionMark(*criterion, is_met, _cases_missed(missed))
        for criterion, is_met, missed in earned.findings
    )
    if not any(failures):
        return Outcome("passed", 1.0, criteria=marks)
    mistake, shown = earned.mistake, _with_advice(visible.message)
    if mistake and mistake.name != visible.mistake:
        shown = _paragraphs(f"{LIKELY_CAUSE} {mistake.advice}", _without_cause(shown))
    if earned.is_by_record:
        shown = _paragraphs(f"This slip costs {1 - earned.share:.0%} of the points.", shown)
    if not (shown or any(failures[:n_visible])):
        shown = "It passes the visible checks, but not all the hidden ones."
    return Outcome("failed", earned.share, shown, mistake.name if mistake else None, criteria=marks)


def _cases_missed(failures: list[Failure]) -> tuple[str, ...]:
    tried = [failure for failure in failures if failure.result is not _NOT_TRIED]
    return tuple(dict.fromkeys(f"{f.case.about}{_what_was_raised(f)}" for f in tried))


def _by_standing(checks: Checks, results: list[Any], visible: Verdict) -> Outcome:
    """A project's tier. With a failed visible check it earns half at most."""
    standing, shown = checks.exercise.standing, _with_advice(visible.message)
    assert standing is not None
    try:
        standings = [standing(*pair) for pair in zip(checks.hidden, results, strict=True)]
    except Exception:
        message = shown or "On the hidden data it stopped, or its result had another form."
        return Outcome("failed", message=message, mistake=visible.mistake)
    share = min(sum(one.share for one in standings) / len(standings), 0.5 if shown else 1)
    return Outcome(
        "passed" if share == 1 else "failed",
        share,
        _paragraphs(shown, " ".join(one.summary for one in standings)),
        visible.mistake,
        metric=standings[0].metric,
        value=sum(one.value for one in standings) / len(standings),
    )


def _without_cause(message: str) -> str:
    return re.sub(rf"(?m)^{LIKELY_CAUSE} .*\n*", "", message)


def _decoded(result: bytes | Raised) -> Any:
    try:
        return result if isinstance(result, Raised) else plain.loads(result)
    except ValueError as error:
        return Raised("ValueError", str(error))


def _what_was_raised(failure: Failure) -> str:
    """The answer wrote this text with a hidden input at hand, so only a fixed form of it shows."""
    if not isinstance(raised := failure.result, Raised):
        return ""
    if raised is _STOPPED:
        return " (stopped)"
    kind = raised.kind if raised.kind in vars(builtins) else "an error"
    line = re.match(r"in \S+, line (\d{1,4})\b", raised.where)
    return f" (raised {kind}{f' at line {line[1]}' if line else ''})"


def _with_advice(message: str) -> str:
    advice = (text for kind, text in _ADVICE.items() if f"The call raised {kind}:" in message)
    return "\n".join([message, *advice])


def _with_root_causes(
    outcome: Outcome, answer: Answer, trial: Trial, passes_visible: bool
) -> Outcome:
    """Put first what went wrong before the answer was called."""
    if outcome.status == "passed":
        return outcome
    causes = [
        f"The statement in {step.label}, line {step.line} failed, and was left out. {cause}\n"
        f"  {step.text.splitlines()[0][:200]}"
        for step, cause in trial.failed_steps[:3]
    ]
    message = _paragraphs(*answer.faults, *causes, outcome.message)
    if doubt := surroundings_doubt(answer, trial, passes_visible):
        cause = f"The cause may lie with the grader, and not with the answer. It {doubt}."
        message = _paragraphs(cause, _without_cause(message))
        is_provisional = outcome.is_provisional or os.strerror(errno.ENOSPC) in message
        return replace(
            outcome, message=message, mistake=None, doubt=doubt, is_provisional=is_provisional
        )
    doubt = _SYNTAX_DOUBT if answer.faults else outcome.doubt
    return replace(
        outcome, message=message, doubt=doubt or "uses a statement that failed" * bool(causes)
    )


def _paragraphs(*texts: str) -> str:
    return "\n\n".join(filter(None, texts))
