"""The records that describe a chapter's exercises."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

#: The names of the criteria that every exercise has.
IDEA, EDGES, FORM = "idea", "edges", "form"


class Wrong(Exception):
    """Raised by a judge, with one sentence that tells the learner what is wrong."""


class Case:
    """One call of an answer.

    `about` says in a few words what the case tests. The inputs are written in the order of the
    signature and are passed by position, so a learner may rename the parameters. `expected` is
    a right result, shown when a visible case fails; `facts` is anything else the judge needs.
    A hidden case counts towards its `criterion`.
    """

    def __init__(
        self,
        about: str,
        /,
        *,
        expected: Any = None,
        facts: Any = None,
        criterion: Any = IDEA,
        **inputs: Any,
    ):
        self.about = about
        self.criterion: str = criterion
        self.expected = expected
        self.facts = facts
        self.inputs = inputs

    def __getitem__(self, name: str) -> Any:
        return self.inputs[name]

    def get(self, name: str, default: Any) -> Any:
        """The input `name`, or `default` in a case that leaves it to the signature."""
        return self.inputs.get(name, default)


@dataclass(frozen=True)
class Raised:
    """What stands for the result of a call that ended in an exception."""

    kind: str
    message: str
    where: str = ""


@dataclass(frozen=True)
class Mistake:
    """A common slip: `symptom(case, result)` recognises it on a failed case, `advice` mends it.

    The result is a `Raised` if the call failed. A false symptom is evidence against the slip; one
    that raises or returns None says nothing of that case. A slip of form has `mends(case, result)`
    instead, which gives the results that may have been meant.
    """

    name: str
    advice: str
    symptom: Callable[[Case, Any], object] | None = None
    mends: Callable[[Case, Any], Iterable[Any]] | None = None
    #: The share of the points that it costs, in place of the criteria that it makes an answer
    #: miss. It must then show on every hidden case of the idea that the answer fails.
    cost: float | None = None


class Criterion(NamedTuple):
    """Something that an answer is judged on, in a sentence that starts with a verb: "Finds ..."."""

    name: str
    weight: float
    text: str


def criteria(idea: str, edges: str, form: str, **parts: str) -> list[Criterion]:
    """Half of the points for the idea. The others, with any further `parts`, share the rest."""
    others = {**parts, EDGES: edges, FORM: form}
    return [
        Criterion(IDEA, 0.5, idea),
        *(Criterion(n, 0.5 / len(others), t) for n, t in others.items()),
    ]


@dataclass(frozen=True)
class Standing:
    """How good an open-ended answer is: its `value` of `metric` earns a `share` of the points."""

    metric: str
    value: float
    share: float
    summary: str


@dataclass(frozen=True, eq=False)
class Exercise:
    """All that a learner's copy of the course knows about one exercise."""

    name: str
    title: str
    points: int
    hints: Sequence[str]
    cases: Callable[[], Iterable[Case]]
    #: Raises `Wrong` unless the result is right for the case, visible or hidden.
    judge: Callable[[Case, Any], None]
    mistakes: Sequence[Mistake]
    #: What partial credit is given for. A project that has a `standing` has none.
    criteria: Sequence[Criterion] = ()
    #: Dotted names of the ready-made versions; ".name" stands for a method of any object.
    off_limits: Sequence[str] = ()
    #: `driver(answer, *inputs)` runs beside the answer, in place of a plain call.
    driver: Callable[..., Any] | None = None
    optional: bool = False
    #: Libraries from the package's extras that an answer needs, such as "torch".
    extras: Sequence[str] = ()
    #: Training or solving, which may take seconds: the grader allows it more time.
    slow: bool = False
    #: For a project scored in tiers. It raises as `judge` does, which passes only a full share.
    standing: Callable[[Case, Any], Standing] | None = None

    @property
    def worth(self) -> str:
        """Its points, in words."""
        return "optional" if self.optional else f"{self.points} point{'s' * (self.points != 1)}"


@dataclass(frozen=True, eq=False)
class Chapter:
    """A chapter's exercises in the order of its pages, and what they need."""

    number: int
    name: str
    title: str
    exercises: Sequence[Exercise]
    #: What the pages need beyond a Colab runtime's packages, by distribution name.
    packages: Sequence[str] = ()
    #: Likewise, the packages that hold the pages' data. No answer may read them as it is graded.
    data: Sequence[str] = ()
    #: Modules that answers usually import; the grader loads them once, before it forks.
    preload: Sequence[str] = ()
