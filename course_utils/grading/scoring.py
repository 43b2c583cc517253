"""From what an answer's process sent back to a verdict and a share of the points."""

import builtins
import errno
import os
import pickle
import re
import sys
import threading
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from course_utils.checking import Case, Exercise, Raised, plain
from course_utils.checking.inspecting import ALWAYS_OFF_LIMITS
from course_utils.checking.judging import Failure, Status, conclude, judge_case, ready_made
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


class Checks:
    """An exercise's cases, visible first, with their inputs ready to send."""

    def __init__(self, exercise: Exercise, hidden: Sequence[Case]):
        self.exercise, self.visible, self.hidden = exercise, list(exercise.cases()), hidden
        self.inputs = [pickle.dumps(list(c.inputs.values())) for c in [*self.visible, *hidden]]


def without_running(answer: Answer) -> Outcome:
    """The outcome of an answer that has no program."""
    if answer.faults:
        return Outcome("error", message="\n\n".join(answer.faults), doubt=_syntax_doubt(answer))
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
        with _JUDGING:
            outcome, passes_visible = _judge(checks, trial)
        outcomes.append(_with_root_causes(outcome, answer, trial, passes_visible))
        if passes_visible:
            return outcomes[-1]
    return outcomes[0]


def _judge(checks: Checks, trial: Trial) -> tuple[Outcome, bool]:
    """The outcome, and whether the answer passed the visible cases."""
    exercise, n_visible = checks.exercise, len(checks.visible)
    if trial.obstacle in (*exercise.off_limits, *ALWAYS_OFF_LIMITS):
        message = ready_made(trial.obstacle).message
        return Outcome("failed", message=message, doubt=f"uses {trial.obstacle}"), False
    if trial.obstacle:
        message = f"After its cells have run, {exercise.name} is not a function."
        return Outcome("error", message=message, doubt="could not be defined"), False

    cases = [*checks.visible, *checks.hidden]
    results = [_decoded(result) for result in trial.results]
    failures = [judge_case(exercise, *pair) for pair in zip(cases, results, strict=False)]
    visible = conclude(failures[:n_visible])
    passes_visible = visible.status == "passed" and len(results) >= n_visible
    shown = _with_advice(visible.message)
    if stop := trial.stop:
        where = f' on the case "{cases[len(results)].about}"' if len(results) < len(cases) else ""
        cause = f"The answer was stopped{'' if trial.running else where}. It {stop.cause}"
        return Outcome(
            "timeout" if stop.is_timeout else "error",
            message=_paragraphs(cause if cause.endswith("?") else f"{cause}.", shown),
            mistake=visible.mistake,
            doubt=stop.cause.partition(". ")[0],
            is_provisional=stop.is_doubtful,
        ), passes_visible

    outcome = _on_hidden(checks, trial, results[n_visible:], failures[n_visible:])
    if not passes_visible:
        # A failed visible case costs as much as one more hidden case would.
        share = min(outcome.share, len(checks.hidden) / (len(checks.hidden) + 1))
        hidden = (
            outcome.message.partition("\nLikely cause")[0] if visible.mistake else outcome.message
        )
        outcome = replace(
            outcome,
            status="failed" if share else visible.status,
            share=share,
            message=_paragraphs(shown, hidden),
            mistake=visible.mistake or outcome.mistake,
        )
    return outcome, passes_visible


def _on_hidden(
    checks: Checks, trial: Trial, results: list[Any], failures: list[Failure | None]
) -> Outcome:
    if not checks.hidden:
        return Outcome("passed", 1.0)
    if standing := checks.exercise.standing:
        try:
            standings = [standing(*pair) for pair in zip(checks.hidden, results, strict=True)]
        except Exception:
            pass  # A malformed result, which the judge has failed too.
        else:
            share = sum(one.share for one in standings) / len(standings)
            return Outcome(
                "passed" if share == 1 else "failed",
                share,
                " ".join(one.summary for one in standings),
                metric=standings[0].metric,
                value=sum(one.value for one in standings) / len(standings),
            )
    failed = list(filter(None, failures))
    if not failed:
        return Outcome("passed", 1.0)
    n_passed = len(failures) - len(failed)
    lines = [f"Hidden checks: {n_passed} of {len(failures)} passed. Not passed:"]
    lines += [f"  {failure.case.about}{_what_was_raised(failure)}" for failure in failed]
    mistake = next((failure.mistake for failure in failed if failure.mistake), None)
    returned = {r for r in trial.results[-len(failures) :] if isinstance(r, bytes)}
    if n_passed and len(returned) == 1 and any(not isinstance(f.result, Raised) for f in failed):
        lines.append("The result is the same whatever the input, which earns nothing.")
        n_passed = 0
    elif mistake:
        lines.append(f"Likely cause: {mistake.advice}")
    only_errors = all(isinstance(result, Raised) for result in results)
    return Outcome(
        "error" if only_errors else "failed",
        n_passed / len(failures),
        "\n".join(lines),
        mistake.name if mistake else None,
    )


def _decoded(result: bytes | Raised) -> Any:
    try:
        return result if isinstance(result, Raised) else plain.loads(result)
    except ValueError as error:
        return Raised("ValueError", str(error))


def _what_was_raised(failure: Failure) -> str:
    """The answer wrote this text with a hidden input at hand, so only a fixed form of it shows."""
    if not isinstance(raised := failure.result, Raised):
        return ""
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
        message = _paragraphs(cause, re.sub(r"\nLikely cause: .*", "", message))
        is_provisional = outcome.is_provisional or os.strerror(errno.ENOSPC) in message
        return replace(
            outcome, message=message, mistake=None, doubt=doubt, is_provisional=is_provisional
        )
    doubt = _syntax_doubt(answer) if answer.faults else outcome.doubt
    return replace(
        outcome, message=message, doubt=doubt or "uses a statement that failed" * bool(causes)
    )


def _syntax_doubt(answer: Answer) -> str:
    if sys.version_info < (3, 12) and any("f-string" in fault for fault in answer.faults):
        return "has an f-string that Colab may accept: grade with Python 3.12 or later"
    return "has a syntax error, in it or in what it uses"


def _paragraphs(*texts: str) -> str:
    return "\n\n".join(filter(None, texts))
