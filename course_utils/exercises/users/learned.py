"""Doc2Vec, judged by what it recovers from planted groups of users."""

from collections.abc import Callable, Iterator, Sequence
from itertools import permutations
from typing import Any

import numpy as np
import pandas as pd

from course_utils.checking import Case, Exercise, Mistake, as_array, criteria, require
from course_utils.exercises.users._shared import BY_USER, TOOLKIT, has_note, noted, own, unit_rows

PASS_MARK = 0.9
N_TASTES = 4
# All have the same digits, so that reading the ids character by character learns nothing.
ITEM_IDS = [int("".join(digits)) for digits in permutations("12345")]
N_TRAINED = "Doc2Vec models trained"


def all_cosines(vectors: np.ndarray) -> np.ndarray:
    unit = unit_rows(vectors)
    return unit @ unit.T


def nearest_others(vectors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each row, the most similar other row and their cosine."""
    cosines = all_cosines(vectors)
    np.fill_diagonal(cosines, -np.inf)
    return cosines.argmax(axis=1), cosines.max(axis=1)


def share_with_own_kind(vectors: np.ndarray, tastes: np.ndarray) -> float:
    return float(np.mean(tastes[nearest_others(vectors)[0]] == tastes))


def planted_groups(
    rng: np.random.Generator, buyers: np.ndarray, item_ids: Sequence[int] = ITEM_IDS
) -> tuple[pd.DataFrame, dict[str, Any]]:
    """Purchases and facts: each buyer makes 30, in no order, among the 15 items of their taste."""
    tastes = rng.permutation(len(buyers)) % N_TASTES
    shelves = rng.choice(item_ids, (N_TASTES, 15), replace=False)
    rows = rng.permutation(np.arange(len(buyers)).repeat(30))
    items = shelves[tastes[rows], rng.integers(15, size=len(rows))]
    facts = {"buyers": buyers, "tastes": tastes, "pass_mark": PASS_MARK}
    return pd.DataFrame({"user": buyers[rows], "item": items}), facts


def group_cases() -> Iterator[Case]:
    rng = np.random.default_rng(0)
    purchases, facts = planted_groups(rng, np.sort(rng.permutation(60)[3:]))
    about = "four groups of users, each with items of its own"
    yield Case(about, purchases=purchases, n_users=60, dimensions=16, facts=facts)


def watch_training(
    answer: Callable[..., Any], purchases: pd.DataFrame, n_users: int, dimensions: int | None = None
) -> Any:
    """The answer's vectors, with a note if it trained no Doc2Vec: plain counts find groups too."""
    from unittest import mock

    from gensim.models.doc2vec import Doc2Vec

    with mock.patch.object(Doc2Vec, "train", autospec=True, side_effect=Doc2Vec.train) as train:
        vectors = answer(purchases, n_users, *([] if dimensions is None else [dimensions]))
    return vectors if train.called else noted(vectors, N_TRAINED, 0)


def judge_groups(case: Case, result: Any) -> None:
    vectors = as_array(own(result), (case["n_users"], case.get("dimensions", 16)))
    share = share_with_own_kind(vectors[case.facts["buyers"]], case.facts["tastes"])
    require(
        share >= case.facts["pass_mark"],
        f"Only {share:.0%} of the users are closest to their own group, not {PASS_MARK:.0%}.",
    )
    has_bought = np.isin(np.arange(len(vectors)), case["purchases"]["user"])
    require(not vectors[~has_bought].any(), "A user with no purchase needs zeros.")
    require(vectors[has_bought].any(axis=1).all(), "A user who has bought needs a vector.")
    require(not has_note(result, N_TRAINED), "The vectors should come from gensim's `Doc2Vec`.")


def _of_buyers(case: Case, result: Any) -> np.ndarray:
    return np.asarray(own(result))[case.facts["buyers"]]


def is_clustered(case: Case, result: Any) -> bool:
    """Whether the rows fall into tight groups, be they the right ones or not."""
    return bool(np.median(nearest_others(_of_buyers(case, result))[1]) > 0.9)


def are_all_alike(case: Case, result: Any) -> bool:
    return bool(np.quantile(all_cosines(_of_buyers(case, result)), 0.1) > 0.9)


def is_scrambled(case: Case, result: Any) -> bool:
    """Whether there are vectors, but they tell next to nothing of the groups."""
    vectors = _of_buyers(case, result)
    return bool(vectors.any()) and share_with_own_kind(vectors, case.facts["tastes"]) < 0.6


DOC2VEC_USER_VECTORS = Exercise(
    name="doc2vec_user_vectors",
    title="Doc2Vec",
    points=2,
    hints=[
        "`from gensim.models.doc2vec import Doc2Vec, TaggedDocument`. A document is "
        "`TaggedDocument(words, [tag])`, where `words` is a list of strings.",
        "Tag each document with `str(user)`. `Doc2Vec(documents, vector_size=..., ...)` trains at "
        "once, and `model.dv[tag]` is that document's vector. Copy those into an array of zeros.",
    ],
    cases=group_cases,
    judge=judge_groups,
    driver=watch_training,
    criteria=criteria(
        idea="Trains Doc2Vec on each user's items, so that users of one taste end up close.",
        edges="Gives zeros to just the users who bought nothing, whatever the ids and row order.",
        form="Returns an array with user u's vector in row u.",
    ),
    mistakes=[
        BY_USER,
        Mistake(
            "characters",
            "all the users look alike. A document's words must be a list of strings, one for each "
            "purchase: gensim reads a single string character by character.",
            lambda case, result: is_scrambled(case, result) and are_all_alike(case, result),
        ),
        Mistake(
            "misplaced_rows",
            "the vectors are alike but not in the right groups. Put each in its user's row, by "
            "its tag; if they are there already, train for longer.",
            lambda case, result: is_scrambled(case, result) and is_clustered(case, result),
        ),
        Mistake(
            "untrained",
            "the vectors still look random: see that the model is trained, for enough epochs.",
            is_scrambled,
        ),
    ],
    off_limits=TOOLKIT,
    slow=True,
)
