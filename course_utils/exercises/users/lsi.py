"""Latent semantic indexing."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd

from course_utils.checking import (
    Case,
    Exercise,
    Mistake,
    Raised,
    as_array,
    close,
    criteria,
    require,
)
from course_utils.exercises.users._shared import (
    SAME_SEED,
    SEED,
    TOOLKIT,
    has_note,
    noted,
    unit_rows,
)


def project_and_repeat(
    answer: Callable[..., Any],
    train_texts: pd.Series,
    texts: pd.Series,
    dimensions: int | None = None,
    seed: int | None = None,
) -> Any:
    """The answer's vectors; and with a `seed` those of a second call, if they differ."""
    settings = [setting for setting in (dimensions, seed) if setting is not None]
    vectors = answer(train_texts.copy(), texts.copy(), *settings)
    if seed is None:
        return vectors
    again = answer(train_texts, texts, *settings)
    is_same = close(np.abs(vectors), np.abs(again), atol=1e-3)
    return vectors if is_same else noted(vectors, SAME_SEED, again)


def lsi_cases() -> Iterator[Case]:
    train = ["red wine"] * 3 + ["white wine", "white bread", "white bread", "bread"]
    yield Case(
        "a word that training lacks",
        train_texts=pd.Series(train),
        texts=pd.Series(
            ["red wine", "red wine tea", "white wine tea", "white bread tea", "white bread"]
        ),
        dimensions=2,
        expected=np.array(
            [
                [0.9045, -0.405],
                [0.9045, -0.405],
                [0.6892, 0.2551],
                [0.4099, 0.9021],
                [0.4099, 0.9021],
            ]
        ),
        facts={"alike": [0, 1]},
    )
    yield Case(
        "a rare word",
        train_texts=pd.Series([*train, "rye bread", "rye bread"]),
        texts=pd.Series(["wine wine bread", "rye"]),
        dimensions=2,
        expected=np.array([[0.4848, 0.5624], [0.0, 0.0]]),
        facts={"rare": 1},
    )
    yield Case(
        "missing texts",
        train_texts=pd.Series([*train, None, None, None, None]),
        texts=pd.Series(["red wine", None]),
        dimensions=2,
        expected=np.array([[0.9077, -0.397], [0.0, 0.0]]),
        facts={"missing": 1},
    )


def same_geometry(vectors: Any, expected: np.ndarray) -> bool:
    """Whether the rows have the same lengths and angles, which no column's sign changes."""
    vectors = as_array(vectors, expected.shape)
    return close(vectors @ vectors.T, expected @ expected.T, atol=3e-4)


def judge_lsi(case: Case, result: Any) -> None:
    if case.criterion == SEED:
        # Here a randomised SVD is not exact, so there are no right values to compare with.
        require(not has_note(result, SAME_SEED), "The same seed gave other vectors.")
        return
    require(
        same_geometry(result, case.expected),
        "The vectors' lengths or angles differ from those expected (a column's sign is free).",
    )


def _is_rescaled(case: Case, result: Any) -> bool:
    """Whether each row, or each column, is right but for a factor."""
    vectors = as_array(result, case.expected.shape)
    columns, expected = unit_rows(vectors.T), unit_rows(case.expected.T)
    by_column = close(abs((columns * expected).sum(axis=1)), np.ones(len(columns)))
    return by_column or same_geometry(vectors, unit_rows(case.expected))


def is_not_zero(row: str) -> Callable[[Case, Any], bool]:
    """The symptom that the text in row `case.facts[row]`, which has no known word, got a vector."""
    return lambda case, result: np.abs(np.asarray(result)[case.facts[row]]).max() > 1e-6


LSI_TEXT_VECTORS = Exercise(
    name="lsi_text_vectors",
    title="Latent semantic indexing",
    points=2,
    hints=[
        "`TfidfVectorizer` is in `sklearn.feature_extraction.text`, and `TruncatedSVD` in "
        "`sklearn.decomposition`. The vectoriser's parameter is `min_df`.",
        'Fill the gaps of both Series with `""`. Only the training texts ever go to `fit` or '
        "`fit_transform`; `texts` go through both steps' `transform`.",
    ],
    cases=lsi_cases,
    judge=judge_lsi,
    driver=project_and_repeat,
    criteria=criteria(
        idea="Fits TF-IDF and the SVD on the training texts alone, and projects the others.",
        vocabulary="Keeps just the words of 3 or more training texts, as the vectoriser's "
        "defaults read and count them.",
        seed="Passes the seed on, so that a second call gives the same vectors.",
        edges="Counts a missing text as an empty one, and copes with repeats and any sizes.",
        form="Returns a row for each text, in their order, and a column for each dimension.",
    ),
    mistakes=[
        Mistake(
            "fitted_on_texts",
            "a word that is in no training text changed a vector: fit on `train_texts` alone.",
            lambda case, result: not close(*np.asarray(result)[case.facts["alike"]]),
        ),
        Mistake(
            "rare_words",
            "a word of only two training texts got a vector: set `min_df=3`.",
            is_not_zero("rare"),
        ),
        Mistake(
            "gaps",
            'a missing text reached the vectoriser, as itself or as a word: use `fillna("")`.',
            lambda case, result: (
                any(sign in result.message for sign in ("np.nan", "'lower'"))
                if isinstance(result, Raised)
                else is_not_zero("missing")(case, result)
            ),
        ),
        Mistake(
            "rescaled",
            "the vectors are rescaled, by their lengths or by the singular values: return the "
            "projection as it is.",
            _is_rescaled,
            cost=0.5,
        ),
    ],
    off_limits=TOOLKIT,
)
