"""An LSTM, judged by what it learns of users whose taste changes."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from course_utils.checking import (
    IDEA,
    Case,
    Exercise,
    Mistake,
    as_array,
    as_parts,
    close,
    criteria,
    require,
)
from course_utils.exercises.users._shared import (
    SAME_SEED,
    SEED,
    TOOLKIT,
    has_note,
    keeping_notes,
    noted,
    own,
)
from course_utils.exercises.users.learned import N_TASTES, PASS_MARK, share_with_own_kind

#: The name of the criterion that the states are right.
STATES = "states"
LAST_STATES = "your LSTM's last hidden states"
NO_LSTM = "PyTorch's functions that predict called"


def changing_tastes(
    rng: np.random.Generator,
    length: int = 6,
    dimensions: int = 5,
    *,
    n_train: int = 1_000,
    n_new: int = 300,
    about: str = "users whose taste changes",
    criterion: str = IDEA,
    pass_mark: float = PASS_MARK,
) -> Case:
    """Half a history of one taste, then half of another. Only the later one is bought.

    Every history ends with the same item, so that the last step alone tells nothing.
    """
    n_rows = n_train + n_new
    centres = np.linalg.qr(rng.normal(size=(dimensions, N_TASTES)))[0].T
    later = rng.integers(N_TASTES, size=n_rows)
    earlier, unwanted = (later + rng.integers(1, N_TASTES, size=(2, n_rows))) % N_TASTES
    labels = rng.integers(2, size=n_rows).astype(np.float32)
    offered = np.where(labels == 1, later, np.where(rng.random(n_rows) < 0.5, earlier, unwanted))
    tastes = np.column_stack([np.column_stack([earlier, later]).repeat(length // 2, 1), offered])
    vectors = (centres[tastes] + rng.normal(0, 0.1, (*tastes.shape, dimensions))).astype(np.float32)
    carrier_bag = np.zeros_like(vectors[:, :1])
    histories, candidates = np.hstack([vectors[:, :-1], carrier_bag]), vectors[:, -1]
    return Case(
        about,
        histories=histories[:n_train],
        candidates=candidates[:n_train],
        labels=labels[:n_train],
        new_histories=histories[n_train:],
        new_candidates=candidates[n_train:],
        facts={
            "labels": labels[n_train:],
            "later": later[n_train:],
            "earlier": earlier[n_train:],
            "pass_mark": pass_mark,
        },
        criterion=criterion,
    )


def trained_twice(rng: np.random.Generator, seed: int) -> Case:
    about = "two trainings with one seed"
    case = changing_tastes(rng, 2, n_train=300, n_new=4, about=about, criterion=SEED, pass_mark=0)
    case.inputs["seed"] = seed
    return case


def taste_cases() -> Iterator[Case]:
    rng = np.random.default_rng(0)
    yield changing_tastes(rng, criterion=STATES)
    yield trained_twice(rng, seed=0)


def _predict_watched(
    predict: Callable[..., Any], histories: np.ndarray, candidates: np.ndarray
) -> Any:
    """The result, with a note if no LSTM ran, or one read all the histories and ended elsewhere."""
    import torch

    ends, called = [], set()

    class Calls(torch.overrides.TorchFunctionMode):
        def __torch_function__(self, func: Any, _: Any, args: Any = (), kwargs: Any = None) -> Any:
            called.add(getattr(func, "__name__", "").strip("_"))
            return func(*args, **kwargs or {})

    def watch(module: Any, _: Any, output: Any) -> None:
        if isinstance(module, torch.nn.LSTM):
            ends.append(output[1][0].detach().cpu().numpy())

    with torch.nn.modules.module.register_module_forward_hook(watch), Calls():
        result = predict(histories, candidates)
    # One that is written out by hand shows in its gates.
    if not called & {"lstm", "lstm_cell", "tanh"}:
        return noted(result, NO_LSTM, sorted(called))
    try:
        [layers], states = ends, as_array(result[0], (len(histories), None))
        # The states of several layers, or of both directions, may stand side by side.
        gaps = abs(layers[..., None] - states[:, None]).max(axis=1).min(axis=2)
    except Exception:
        return result  # A network of another build, or a result that the judge will refuse.
    is_last = (gaps < 1e-4).all(axis=1).any()
    return result if is_last else noted(result, LAST_STATES, layers[-1])


def train_and_predict(
    answer: Callable[..., Any],
    histories: np.ndarray,
    candidates: np.ndarray,
    labels: np.ndarray,
    new_histories: np.ndarray,
    new_candidates: np.ndarray,
    seed: int | None = None,
) -> Any:
    """What the trained model predicts; and with a `seed` what a second one does, if it differs."""
    if seed is None:
        return _predict_watched(
            answer(histories, candidates, labels), new_histories, new_candidates
        )
    first, again = (
        answer(histories.copy(), candidates.copy(), labels.copy(), seed)(
            new_histories.copy(), new_candidates.copy()
        )
        for _ in range(2)
    )
    is_same = all(close(a, b, atol=1e-3) for a, b in zip(first, again, strict=True))
    return first if is_same else noted(first, SAME_SEED, again)


def tells(states: Any, tastes: np.ndarray) -> bool:
    return share_with_own_kind(np.asarray(states), tastes) >= PASS_MARK


def judge_lstm(case: Case, result: Any) -> None:
    require(not has_note(result, NO_LSTM), "No LSTM ran when `predict` was called.")
    labels = case.facts["labels"]
    states, probabilities = as_parts(own(result), "states", "probabilities")
    states = as_array(states, (len(labels), None), "`states`")
    probabilities = as_array(probabilities, labels.shape, "`probabilities`")
    require(((probabilities >= 0) & (probabilities <= 1)).all(), "A probability is from 0 to 1.")
    is_decided = len(labels) > 100 and not (probabilities % 1).any()
    require(not is_decided, "These are decisions, 0 or 1, and not probabilities.")
    right = np.mean((probabilities > 0.5) == labels)
    require(
        right >= case.facts["pass_mark"],
        f"Only {right:.0%} of the new examples are predicted rightly.",
    )
    require(not has_note(result, SAME_SEED), "A second training with the same seed differs.")
    if case.criterion == STATES:
        require(
            tells(states, case.facts["later"]), "Users with similar states differ in later taste."
        )
        require(
            not has_note(result, LAST_STATES),
            "These are not the LSTM's last hidden states, or dropout is still on.",
        )


@keeping_notes
def _with_sigmoid(_: Case, result: Any) -> list[Any]:
    states, logits = result
    return [(states, 1 / (1 + np.exp(np.negative(logits))))]


@keeping_notes
def _without_extra_axes(case: Case, result: Any) -> list[Any]:
    states, probabilities = map(np.asarray, result)
    if states.ndim == 3:
        is_every_step = states.shape[:2] == case["new_histories"].shape[:2]
        states = states[:, -1] if is_every_step else states[-1]
    return [(states, probabilities.ravel())]


@keeping_notes
def _undecided(_: Case, result: Any) -> list[Any]:
    states, decisions = result
    return [(states, 0.1 + 0.8 * np.asarray(decisions))] if set(decisions) <= {0, 1} else []


def _of_states(symptom: Callable[[np.ndarray, dict[str, Any]], bool]) -> Callable[..., bool | None]:
    """A symptom of the states and the facts, on cases that are large enough to learn from."""

    def shown(case: Case, result: Any) -> bool | None:
        states = as_array(own(result)[0], (len(case["new_histories"]), None))
        return symptom(states, case.facts) if case.facts["pass_mark"] and states.any() else None

    return shown


TRAIN_LSTM = Exercise(
    name="train_lstm",
    title="An LSTM",
    points=3,
    hints=[
        "`torch.nn.LSTM(d, 16, batch_first=True)` returns `(outputs, _)`, where `outputs` has "
        "shape (n, length, 16). The last hidden state is its last step.",
        "Map the candidate to 16 numbers with a `torch.nn.Linear`. Its dot product with the state "
        "is the logit, which goes to `torch.nn.BCEWithLogitsLoss`. "
        "Give Adam both layers' parameters.",
        "In `predict`, compute the same under `torch.no_grad()`, apply the sigmoid, and "
        "call `.numpy()`.",
    ],
    cases=taste_cases,
    judge=judge_lstm,
    driver=train_and_predict,
    criteria=criteria(
        idea="Learns from the order of a history whether its user buys the candidate.",
        states="Returns the last hidden states of the LSTM, which tell the later taste.",
        seed="Gives the same results when it is trained again with the same seed.",
        edges="Copes with any length of history or of vector, few examples, and a single new one.",
        form="Returns (states, probabilities): a row and a number from 0 to 1 for each example.",
    ),
    mistakes=[
        Mistake(
            "extra_axis",
            "a result has an axis too many: the states are (m, any), the probabilities (m,).",
            mends=_without_extra_axes,
        ),
        Mistake(
            "decisions",
            "the probabilities are rounded to 0 or 1: return the sigmoid's values as they are.",
            mends=_undecided,
        ),
        Mistake("logits", "these are logits: apply the sigmoid.", mends=_with_sigmoid),
        Mistake(
            "first_state",
            "the states tell only the earlier taste: take the last step's, not the first's.",
            _of_states(
                lambda states, facts: (
                    tells(states, facts["earlier"]) and not tells(states, facts["later"])
                )
            ),
        ),
        Mistake(
            "batch_second",
            "the states tell nothing of the histories. Unless it is given `batch_first=True`, an "
            "LSTM takes the first axis for time.",
            _of_states(lambda states, facts: share_with_own_kind(states, facts["later"]) < 0.4),
        ),
        Mistake(
            "unseeded",
            "something random does not come from `seed`: call `torch.manual_seed(seed)` before "
            "you make the layers, and seed whatever draws the batches.",
            lambda case, result: has_note(result, SAME_SEED),
        ),
    ],
    off_limits=TOOLKIT,
    optional=True,
    extras=["torch"],
    slow=True,
)
